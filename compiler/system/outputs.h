/* A set of files for one folder. They are staged beside it and moved in once all are whole,
 * or else only compared with what the folder holds. */
#ifndef MILC_SYSTEM_OUTPUTS_H
#define MILC_SYSTEM_OUTPUTS_H

#include "base/table.h"
#include "base/text.h"

typedef struct {
    const char *folder;
    const char *staging; /* NULL when comparing */
    StringList names;
    Table has_name;
    StringList obsolete;
    StringList differences; /* lines for people, found by comparing */
} Outputs;

typedef struct Output Output;

/* Runs that stage files under the same `name` for one folder take turns. */
Outputs *outputs_staged(const char *folder, const char *name);
Outputs *outputs_compared(const char *folder);

/* For a folder that nobody else sees yet. These need no commit. */
Outputs *outputs_private(const char *folder);

/* Text is compared line by line, whatever its line ends. `name` may have folders in it. */
Output *output_open(Outputs *outputs, const char *name, bool is_text);
void output_write(Output *output, const void *bytes, size_t count);
void output_close(Output *output);
void outputs_add_text(Outputs *outputs, const char *name, const char *text);

/* Adds a file that a tool will write, and returns where it must do so. */
const char *outputs_reserve(Outputs *outputs, const char *name);

/* Has the file `name` removed, if it is there and starts with `mark`, as milc's own would. */
void outputs_retire(Outputs *outputs, const char *name, const char *mark);

/* Moves the staged files into place, in order. A file that would not change is left alone. */
void outputs_commit(Outputs *outputs);

#endif
