/* Writing NumPy's .npy files. */
#include "formats.h"

#include <stdlib.h>
#include <string.h>

enum {
    PREFIX_BYTES = 10,
    DATA_ALIGNMENT = 64,
    REPLACEMENT_CHARACTER = 0xFFFD,
    LAST_CHARACTER = 0x10FFFF,
};

static void put_word(FILE *stream, uint64_t word, int bytes)
{
    for (int i = 0; i < bytes; i++) {
        (void)putc((int)(word >> 8 * i & 0xFF), stream);
    }
}

static void put_header(FILE *stream, char kind, size_t size, const int32_t *shape, int rank)
{
    milrt_phrase header = {""};
    milrt_phrase_add(&header, "{'descr': '%c%c%lu', 'fortran_order': False, 'shape': (",
                     size == 1 && kind != 'U' ? '|' : '<', kind, (unsigned long)size);
    for (int axis = 0; axis < rank; axis++) {
        milrt_phrase_add(&header, "%s%ld", axis > 0 ? ", " : "", (long)shape[axis]);
    }
    milrt_phrase_add(&header, "%s), }", rank == 1 ? "," : "");
    const size_t end = (PREFIX_BYTES + strlen(header.text)) / DATA_ALIGNMENT + 1;
    const size_t length = end * DATA_ALIGNMENT - PREFIX_BYTES;
    (void)fputs("\x93NUMPY", stream);
    put_word(stream, 1, 2);
    put_word(stream, length, 2);
    (void)fprintf(stream, "%-*s\n", (int)length - 1, header.text);
}

void milrt_write_npy(FILE *stream, const milrt_array *array)
{
    const milrt_type_info *type = milrt_type_of(array->tensor);
    put_header(stream, type->kind, type->bytes, array->shape, array->tensor->rank);
    (void)fwrite(array->data, type->bytes, milrt_array_count(array), stream);
}

/* Takes one character of UTF-8 from a text that has not ended. */
static uint32_t take_character(const char **text)
{
    const unsigned char lead = (unsigned char)*(*text)++;
    if (lead < 0x80) {
        return lead;
    }
    const int following = (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
    uint32_t character = lead & (0x3FU >> following);
    for (int i = 0; i < following; i++) {
        if ((**text & 0xC0) != 0x80) {
            return REPLACEMENT_CHARACTER;
        }
        character = character << 6 | ((unsigned char)*(*text)++ & 0x3FU);
    }
    return following == 0 || character > LAST_CHARACTER ? REPLACEMENT_CHARACTER : character;
}

void milrt_write_npy_label(FILE *stream, const char *label, bool is_integer)
{
    if (is_integer) {
        put_header(stream, 'i', sizeof(int64_t), NULL, 0);
        put_word(stream, (uint64_t)strtoll(label, NULL, 10), sizeof(int64_t));
        return;
    }
    size_t length = 0;
    for (const char *rest = label; *rest; length++) {
        (void)take_character(&rest);
    }
    /* NumPy has no strings of width 0. */
    put_header(stream, 'U', length > 0 ? length : 1, NULL, 0);
    do {
        put_word(stream, *label ? take_character(&label) : 0, sizeof(uint32_t));
    } while (*label);
}
