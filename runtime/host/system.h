/* All that the per-model program needs beyond ISO C. A port supplies these and nothing else.
 * Functions that fail leave the reason in errno. */
#ifndef MILRT_HOST_SYSTEM_H
#define MILRT_HOST_SYSTEM_H

#include "../milrt.h"

/* From any fixed moment. */
double milrt_system_milliseconds(void);

/* Aligned to 64 bytes; NULL on failure. Where the system allows, it costs nothing until used. */
void *milrt_system_allocate(size_t bytes, bool zeroed);
void milrt_system_free(void *memory, size_t bytes);

/* A whole file that is not empty, read-only and aligned to 64 bytes; NULL on failure. */
const void *milrt_system_map(const char *path, size_t *bytes);
void milrt_system_unmap(const void *memory, size_t bytes);

/* The program's own file, to be freed; NULL if it is not known. */
char *milrt_system_program_path(const char *argv0);

/* Also succeeds if the folder exists. */
bool milrt_system_make_folder(const char *path);

/* Waits until no other run holds the folder. The result is for milrt_system_unlock. */
int milrt_system_lock(const char *folder);
void milrt_system_unlock(int lock);

/* Differs among runs that overlap in time. */
unsigned long milrt_system_run_number(void);

/* The cores that this run may use. */
int milrt_system_cores(void);

/* Sets the context's `parallel_for` and `pool` to suit its `threads`. */
bool milrt_system_start_threads(milrt_context *context);
void milrt_system_stop_threads(milrt_context *context);

#endif
