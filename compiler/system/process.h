/* Running other programs. Words reach them as they are: no shell is involved. */
#ifndef MILC_SYSTEM_PROCESS_H
#define MILC_SYSTEM_PROCESS_H

#include "base/text.h"

#include <stdint.h>

typedef struct Process Process;

void words_add(StringList *words, const char *word);
void words_add_all(StringList *words, const StringList *more);

/* Adds the words of `line`, which spaces separate unless quotes or a backslash protect them. */
void words_split(StringList *words, const char *line);

/* Where a shell would find the program `name`; NULL if nowhere. */
const char *program_find(const char *name);

/* Continues `hash` with what changes whenever the file at `path` is rewritten or replaced. */
uint64_t hash_file_status(uint64_t hash, const char *path);

/* Starts a tool, whose stdout goes to stderr. memory_release() ends it if it still runs. */
Process *tool_start(const StringList *words);

/* Waits for it, and fails unless it succeeded. */
void tool_finish(Process *process);
void tool_run(const StringList *words);

/* Runs a program on milc's own streams. Returns its exit status; fails if a signal ended it. */
int program_run(const StringList *words);

/* The same, but all that it prints goes to a new file at `log`. */
int program_run_logged(const StringList *words, const char *log);

#endif
