/* The per-model program's needs on a board whose files are those of QEMU's host. */
#include "../host/system.h"

#include "board.h"

#ifdef MILRT_ON_BOARD

#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Nothing else would notice a stray write here, so buffers start dirty, between two guards. */
enum {
    ALIGNMENT = 64,
    GUARD_BYTES = ALIGNMENT,
    GUARD = 0xA5,
    DIRT = 0xFF,
};

double milrt_system_milliseconds(void)
{
    return milrt_board_milliseconds();
}

void *milrt_system_allocate(size_t bytes, bool zeroed)
{
    char *block = bytes < PTRDIFF_MAX ? memalign(ALIGNMENT, bytes + 2 * GUARD_BYTES) : NULL;
    if (!block) {
        errno = ENOMEM;
        return NULL;
    }
    memset(block, GUARD, GUARD_BYTES);
    memset(block + GUARD_BYTES + bytes, GUARD, GUARD_BYTES);
    return memset(block + GUARD_BYTES, zeroed ? 0 : DIRT, bytes);
}

void milrt_system_free(void *memory, size_t bytes)
{
    if (!memory) {
        return;
    }
    unsigned char *block = (unsigned char *)memory - GUARD_BYTES;
    for (size_t i = 0; i < GUARD_BYTES; i++) {
        if (block[i] != GUARD || block[GUARD_BYTES + bytes + i] != GUARD) {
            (void)fputs("error: the model wrote outside a buffer\n", stderr);
            exit(EXIT_FAILURE);
        }
    }
    free(block);
}

static void *read_whole(FILE *stream, size_t *bytes)
{
    const long length = fseek(stream, 0, SEEK_END) == 0 ? ftell(stream) : -1;
    if (length <= 0) {
        errno = EINVAL;
        return NULL;
    }
    rewind(stream);
    *bytes = (size_t)length;
    void *memory = milrt_system_allocate(*bytes, false);
    if (memory && fread(memory, 1, *bytes, stream) != *bytes) {
        milrt_system_free(memory, *bytes);
        errno = EIO;
        return NULL;
    }
    return memory;
}

const void *milrt_system_map(const char *path, size_t *bytes)
{
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        return NULL;
    }
    const void *memory = read_whole(stream, bytes);
    (void)fclose(stream);
    return memory;
}

void milrt_system_unmap(const void *memory, size_t bytes)
{
    milrt_system_free((void *)memory, bytes);
}

char *milrt_system_program_path(const char *argv0)
{
    char *path = malloc(strlen(argv0) + 1);
    return path ? strcpy(path, argv0) : NULL;
}

/* Semihosting cannot make a folder, so qemu.sh does. It can open one. */
bool milrt_system_make_folder(const char *path)
{
    FILE *stream = fopen(path, "rb");
    return stream && fclose(stream) == 0;
}

/* Semihosting has no locks either: runs that overlap need folders of their own. */
int milrt_system_lock(const char *folder)
{
    (void)folder;
    return 0;
}

void milrt_system_unlock(int lock)
{
    (void)lock;
}

unsigned long milrt_system_run_number(void)
{
    return 0;
}

int milrt_system_cores(void)
{
    return 1;
}

/* A context without a parallel-for runs on one thread. */
bool milrt_system_start_threads(milrt_context *context)
{
    (void)context;
    return true;
}

void milrt_system_stop_threads(milrt_context *context)
{
    (void)context;
}

#endif
