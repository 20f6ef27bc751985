#include "support/command.h"

#include "base/file.h"
#include "system/folder.h"
#include "system/process.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NOT_FOUND_STATUS = 127,
    SIGNAL_STATUS = 128,
};

void write_file_bytes(const char *path, const void *bytes, size_t count)
{
    folder_make(path_folder(path));
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, count, file) != count || fclose(file) != 0) {
        FAIL("cannot write %s", path);
    }
}

void write_file(const char *path, const char *text)
{
    write_file_bytes(path, text, strlen(text));
}

const char *read_file(const char *path)
{
    const FileContents contents = file_map(path);
    return string_copy(contents.bytes, contents.length);
}

static const char *captured(FILE *file)
{
    Text text = {0};
    char buffer[4096];
    rewind(file);
    for (size_t count = 1; count > 0;) {
        count = fread(buffer, 1, sizeof buffer, file);
        text_add_bytes(&text, buffer, count);
    }
    (void)fclose(file);
    return text_string(&text);
}

Outcome run_words(const char *const *words)
{
    FILE *out = tmpfile();
    FILE *err = tmpfile();
    CHECK(out && err);
    (void)fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        (void)dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        (void)dup2(fileno(out), STDOUT_FILENO);
        (void)dup2(fileno(err), STDERR_FILENO);
        (void)execvp(words[0], (char *const *)words);
        perror(words[0]);
        _exit(NOT_FOUND_STATUS);
    }
    int status = 0;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    return (Outcome){WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status),
                     captured(out), captured(err)};
}

const char *run_successfully(const char *file, int line, const char *const *words)
{
    const Outcome outcome = run_words(words);
    if (outcome.status != 0) {
        test_fail(file, line, "%s exited with %d:\n%s%s", words[0], outcome.status, outcome.out,
                  outcome.err);
    }
    return outcome.out;
}

void need_program(const char *name)
{
    if (!program_find(name)) {
        test_skip(string_format("needs %s", name));
    }
}
