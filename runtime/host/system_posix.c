/* The per-model program's needs on Linux, macOS and the BSDs. */
#undef _XOPEN_SOURCE /* it would hide anonymous mappings and flock */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "system.h"

#include "../milrt_pool.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#if defined(__SANITIZE_ADDRESS__)
#define EXACT_ALLOCATIONS
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define EXACT_ALLOCATIONS
#endif
#endif

#ifndef MAP_NORESERVE
#define MAP_NORESERVE 0
#endif

double milrt_system_milliseconds(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

#ifdef EXACT_ALLOCATIONS

/* AddressSanitizer guards each buffer's ends, and what is read before it is written is NaN. */
void *milrt_system_allocate(size_t bytes, bool zeroed)
{
    void *memory = NULL;
    errno = bytes > PTRDIFF_MAX ? ENOMEM : posix_memalign(&memory, 64, bytes);
    return memory ? memset(memory, zeroed ? 0 : 0xFF, bytes) : NULL;
}

void milrt_system_free(void *memory, size_t bytes)
{
    (void)bytes;
    free(memory);
}

#else

void *milrt_system_allocate(size_t bytes, bool zeroed)
{
    (void)zeroed;
    void *memory = mmap(NULL, bytes > 0 ? bytes : 1, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    if (bytes >= (size_t)2 << 20) {
        (void)madvise(memory, bytes, MADV_HUGEPAGE);
    }
#endif
    return memory;
}

void milrt_system_free(void *memory, size_t bytes)
{
    milrt_system_unmap(memory, bytes > 0 ? bytes : 1);
}

#endif

const void *milrt_system_map(const char *path, size_t *bytes)
{
    const int file = open(path, O_RDONLY);
    if (file < 0) {
        return NULL;
    }
    struct stat status;
    void *memory = MAP_FAILED;
    if (fstat(file, &status) == 0) {
        *bytes = (size_t)status.st_size;
        memory = mmap(NULL, *bytes, PROT_READ, MAP_PRIVATE, file, 0);
    }
    const int reason = errno;
    (void)close(file);
    errno = reason;
    return memory == MAP_FAILED ? NULL : memory;
}

void milrt_system_unmap(const void *memory, size_t bytes)
{
    if (memory) {
        (void)munmap((void *)memory, bytes);
    }
}

char *milrt_system_program_path(const char *argv0)
{
    return realpath(strchr(argv0, '/') ? argv0 : "/proc/self/exe", NULL);
}

bool milrt_system_make_folder(const char *path)
{
    struct stat status;
    if (mkdir(path, 0777) == 0) {
        return true;
    }
    const int reason = errno == EEXIST ? ENOTDIR : errno;
    const bool exists = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    errno = reason;
    return exists;
}

int milrt_system_lock(const char *folder)
{
    const int lock = open(folder, O_RDONLY);
    if (lock >= 0) {
        (void)flock(lock, LOCK_EX);
    }
    return lock;
}

void milrt_system_unlock(int lock)
{
    if (lock >= 0) {
        (void)close(lock);
    }
}

unsigned long milrt_system_run_number(void)
{
    return (unsigned long)getpid();
}

int milrt_system_cores(void)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        cores = CPU_COUNT(&allowed);
    }
#endif
    cores = cores < MILRT_MAX_THREADS ? cores : MILRT_MAX_THREADS;
    return cores > 1 ? (int)cores : 1;
}

/* Steps divide their work as for the count asked for, but threads beyond the cores would only
 * take turns. */
bool milrt_system_start_threads(milrt_context *context)
{
    const int cores = milrt_system_cores();
    context->parallel_for = milrt_pool_parallel_for;
    context->pool = milrt_pool_create(context->threads < cores ? context->threads : cores);
    return context->pool != NULL;
}

void milrt_system_stop_threads(milrt_context *context)
{
    milrt_pool_destroy(context->pool);
}
