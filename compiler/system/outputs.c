#include "system/outputs.h"

#include "base/diagnostic.h"
#include "base/file.h"
#include "system/folder.h"
#include "system/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGEST_WRITE = 1 << 26,
    QUOTED_BYTES = 100,
};

struct Output {
    Outputs *outputs;
    const char *path; /* where it belongs in the end */
    int file;

    /* When comparing. */
    bool is_text;
    bool differs;
    FileContents existing;
    size_t position;
    long line;
};

Outputs *outputs_compared(const char *folder)
{
    Outputs *outputs = NEW(Outputs);
    outputs->folder = folder;
    return outputs;
}

Outputs *outputs_private(const char *folder)
{
    Outputs *outputs = outputs_compared(folder);
    outputs->staging = folder;
    return outputs;
}

Outputs *outputs_staged(const char *folder, const char *name)
{
    Outputs *outputs = outputs_compared(folder);
    outputs->staging = folder_claim(folder, name)->folder;
    return outputs;
}

static _Noreturn void fail_to_write(const char *path)
{
    fail("cannot write '%s': %s", path, strerror(errno));
}

static void add_name(Outputs *outputs, const char *name)
{
    if (!table_get(&outputs->has_name, name)) {
        table_set(&outputs->has_name, name, name);
        LIST_PUSH(outputs->names, name);
    }
}

const char *outputs_reserve(Outputs *outputs, const char *name)
{
    const char *path = path_join(outputs->folder, name);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        fail("cannot write '%s': it is %s", path,
             S_ISDIR(status.st_mode) ? "a folder" : "a pipe, socket or device");
    }
    add_name(outputs, name);
    const char *staged = path_join(outputs->staging, name);
    if (strchr(name, '/')) {
        folder_make(path_folder(staged));
    }
    return staged;
}

static void add_difference(Outputs *outputs, const char *line)
{
    LIST_PUSH(outputs->differences, line);
}

Output *output_open(Outputs *outputs, const char *name, bool is_text)
{
    Output *output = NEW(Output);
    *output = (Output){outputs, path_join(outputs->folder, name), .is_text = is_text, .line = 1};
    if (outputs->staging) {
        output->file =
            open(outputs_reserve(outputs, name), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        if (output->file < 0) {
            fail_to_write(output->path);
        }
        return output;
    }
    add_name(outputs, name);
    const char *refusal = file_try_map(output->path, &output->existing);
    if (refusal) {
        output->differs = true;
        add_difference(outputs, string_format("%s %s", output->path, refusal));
    }
    return output;
}

/* The start of the line that holds `position`. */
static const char *line_around(FileContents text, size_t position)
{
    size_t start = position;
    while (start > 0 && text.bytes[start - 1] != '\n') {
        start--;
    }
    size_t end = start;
    while (end < text.length && end - start < QUOTED_BYTES && !strchr("\r\n", text.bytes[end])) {
        end++;
    }
    return string_copy(text.bytes + start, end - start);
}

static void found_difference(Output *output, const char *wanted_line)
{
    Outputs *outputs = output->outputs;
    output->differs = true;
    if (!output->is_text) {
        add_difference(outputs, string_format("%s has other contents", output->path));
        return;
    }
    add_difference(outputs, string_format("%s differs from line %ld", output->path, output->line));
    add_difference(outputs,
                   string_format("  - %s", line_around(output->existing, output->position)));
    add_difference(outputs, string_format("  + %s", wanted_line));
}

static void compare_text(Output *output, FileContents wanted)
{
    const FileContents existing = output->existing;
    for (size_t i = 0; i < wanted.length; i++, output->position++) {
        if (wanted.bytes[i] == '\n' && output->position < existing.length &&
            existing.bytes[output->position] == '\r') {
            output->position++;
        }
        if (output->position == existing.length ||
            existing.bytes[output->position] != wanted.bytes[i]) {
            found_difference(output, line_around(wanted, i));
            return;
        }
        output->line += wanted.bytes[i] == '\n';
    }
}

static void compare(Output *output, FileContents wanted)
{
    if (output->is_text) {
        compare_text(output, wanted);
    } else if (wanted.length > output->existing.length - output->position ||
               memcmp(output->existing.bytes + output->position, wanted.bytes, wanted.length) !=
                   0) {
        found_difference(output, "");
    } else {
        output->position += wanted.length;
    }
}

void output_write(Output *output, const void *bytes, size_t count)
{
    if (!output->outputs->staging) {
        if (!output->differs && count > 0) {
            compare(output, (FileContents){bytes, count});
        }
        return;
    }
    for (size_t done = 0; done < count;) {
        interrupt_check();
        const size_t piece = count - done < LARGEST_WRITE ? count - done : LARGEST_WRITE;
        const ssize_t written = write(output->file, (const char *)bytes + done, piece);
        if (written < 0 && errno != EINTR) {
            fail_to_write(output->path);
        }
        done += written < 0 ? 0 : (size_t)written;
    }
}

void output_close(Output *output)
{
    if (output->outputs->staging) {
        if (close(output->file) != 0) {
            fail_to_write(output->path);
        }
    } else if (!output->differs && output->position < output->existing.length) {
        found_difference(output, "");
    }
}

void outputs_add_text(Outputs *outputs, const char *name, const char *text)
{
    Output *output = output_open(outputs, name, true);
    output_write(output, text, strlen(text));
    output_close(output);
}

void outputs_retire(Outputs *outputs, const char *name, const char *mark)
{
    const char *path = path_join(outputs->folder, name);
    FileContents contents;
    if (!file_try_map(path, &contents) && contents.length >= strlen(mark) &&
        memcmp(contents.bytes, mark, strlen(mark)) == 0) {
        LIST_PUSH(outputs->obsolete, path);
        add_difference(outputs, string_format("%s is left over from other options", path));
    }
}

static bool is_unchanged(const char *staged, const char *path)
{
    FileContents fresh;
    FileContents existing;
    return !file_try_map(path, &existing) && !file_try_map(staged, &fresh) &&
           existing.length == fresh.length &&
           memcmp(existing.bytes, fresh.bytes, fresh.length) == 0 &&
           (access(staged, X_OK) != 0 || access(path, X_OK) == 0);
}

void outputs_commit(Outputs *outputs)
{
    /* All that is slow or likely to fail comes before the first file moves. */
    StringList changed = {0};
    for (int i = 0; i < outputs->names.count; i++) {
        const char *name = outputs->names.items[i];
        const char *path = path_join(outputs->folder, name);
        if (!is_unchanged(path_join(outputs->staging, name), path)) {
            folder_make(path_folder(path));
            LIST_PUSH(changed, name);
        }
    }
    interrupt_check();
    for (int i = 0; i < changed.count; i++) {
        const char *path = path_join(outputs->folder, changed.items[i]);
        if (rename(path_join(outputs->staging, changed.items[i]), path) != 0) {
            fail_to_write(path);
        }
    }
    for (int i = 0; i < outputs->obsolete.count; i++) {
        (void)unlink(outputs->obsolete.items[i]);
    }
}
