#include "toolchain/elf.h"

#include "base/memory.h"

#include <string.h>

enum {
    SEGMENT_LOADED = 1,
    /* The largest page size of any target. */
    PAGE_BYTES = 1 << 16,
};

typedef struct {
    char identity[16];
    uint16_t type;
    uint16_t machine;
    uint32_t version;
    uint64_t entry;
    uint64_t segments_offset;
    uint64_t sections_offset;
    uint32_t flags;
    uint16_t header_bytes;
    uint16_t segment_bytes;
    uint16_t segment_count;
    uint16_t section_bytes;
    uint16_t section_count;
    uint16_t names_section;
} ElfHeader;

typedef struct {
    uint32_t type;
    uint32_t flags;
    uint64_t offset;
    uint64_t address;
    uint64_t physical_address;
    uint64_t file_bytes;
    uint64_t memory_bytes;
    uint64_t alignment;
} ElfSegment;

typedef struct {
    uint32_t name;
    uint32_t type;
    uint64_t flags;
    uint64_t address;
    uint64_t offset;
    uint64_t bytes;
    uint32_t link;
    uint32_t info;
    uint64_t alignment;
    uint64_t entry_bytes;
} ElfSection;

static bool holds_table(size_t length, uint64_t offset, size_t count, size_t entry_bytes)
{
    return offset % sizeof(uint64_t) == 0 && offset <= length &&
           count * entry_bytes <= length - offset;
}

static bool is_elf64(const ElfHeader *header, size_t length)
{
    static const char identity[] = {0x7F, 'E', 'L', 'F', 2, 1};
    return length >= sizeof *header && memcmp(header->identity, identity, sizeof identity) == 0 &&
           holds_table(length, header->segments_offset, header->segment_count,
                       sizeof(ElfSegment)) &&
           holds_table(length, header->sections_offset, header->section_count, sizeof(ElfSection));
}

/* NULL if there is none. */
static ElfSegment *last_segment(char *image)
{
    const ElfHeader *header = (const ElfHeader *)image;
    ElfSegment *segments = (ElfSegment *)(image + header->segments_offset);
    for (int i = header->segment_count - 1; i >= 0; i--) {
        if (segments[i].type == SEGMENT_LOADED) {
            return &segments[i];
        }
    }
    return NULL;
}

bool elf_make_room(FileContents *program, uint64_t address, uint64_t bytes)
{
    const ElfHeader *header = (const ElfHeader *)program->bytes;
    if (!is_elf64(header, program->length)) {
        return false;
    }
    const ElfSegment *placeholder = last_segment((char *)program->bytes);
    if (!placeholder || placeholder->address != address || placeholder->memory_bytes != 1) {
        return false;
    }
    const size_t length = (program->length / PAGE_BYTES + 1) * PAGE_BYTES;
    char *image = memcpy(allocate(length, 1), program->bytes, program->length);
    ElfSegment *segment = last_segment(image);
    segment->offset = length;
    segment->file_bytes = bytes;
    segment->memory_bytes = bytes;
    segment->alignment = PAGE_BYTES;
    /* Tools such as strip go by the sections. */
    ElfSection *sections = (ElfSection *)(image + header->sections_offset);
    for (int i = 0; i < header->section_count; i++) {
        if (sections[i].address == address) {
            sections[i].offset = length;
            sections[i].bytes = bytes;
        }
    }
    *program = (FileContents){image, length};
    return true;
}
