#include "system/process.h"

#include "base/diagnostic.h"
#include "base/file.h"
#include "base/hash.h"
#include "system/interrupt.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

struct Process {
    StringList words;
    pid_t id; /* 0 once it has been waited for */
};

void words_add(StringList *words, const char *word)
{
    LIST_PUSH(*words, word);
}

void words_add_all(StringList *words, const StringList *more)
{
    for (int i = 0; i < more->count; i++) {
        words_add(words, more->items[i]);
    }
}

/* Returns the end of the word that starts at `next`. */
static const char *read_word(const char *next, Text *word)
{
    char quote = '\0';
    for (; *next && (quote || !isspace((unsigned char)*next)); next++) {
        if (*next == quote) {
            quote = '\0';
        } else if (!quote && (*next == '"' || *next == '\'')) {
            quote = *next;
        } else {
            if (*next == '\\' && quote != '\'' && next[1]) {
                next++;
            }
            text_add_bytes(word, next, 1);
        }
    }
    return next;
}

void words_split(StringList *words, const char *line)
{
    while (*line) {
        if (isspace((unsigned char)*line)) {
            line++;
        } else {
            Text word = {0};
            line = read_word(line, &word);
            words_add(words, text_string(&word));
        }
    }
}

static bool is_program(const char *path)
{
    return access(path, X_OK) == 0 && !path_is_folder(path);
}

const char *program_find(const char *name)
{
    if (strchr(name, '/')) {
        return is_program(name) ? name : NULL;
    }
    const char *folders = getenv("PATH");
    for (const char *next = folders ? folders : "/usr/bin:/bin"; *next;) {
        const size_t length = strcspn(next, ":");
        const char *path = path_join(length > 0 ? string_copy(next, length) : ".", name);
        if (is_program(path)) {
            return path;
        }
        next += next[length] ? length + 1 : length;
    }
    return NULL;
}

uint64_t hash_file_status(uint64_t hash, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return hash;
    }
#ifdef __APPLE__
    const long nanoseconds = status.st_ctimespec.tv_nsec;
#else
    const long nanoseconds = status.st_ctim.tv_nsec;
#endif
    /* Unlike the time of modification, the time of change cannot be set back. */
    hash = hash_integer(hash, (uint64_t)status.st_ctime);
    hash = hash_integer(hash, (uint64_t)nanoseconds);
    hash = hash_integer(hash, (uint64_t)status.st_ino);
    return hash_integer(hash, (uint64_t)status.st_size);
}

static void end_process(void *resource)
{
    const Process *process = resource;
    if (process->id != 0) {
        (void)kill(process->id, SIGTERM);
        (void)waitpid(process->id, NULL, 0);
    }
}

static Process *start(const StringList *words, int output, int errors)
{
    char **arguments = NEW_ARRAY(char *, words->count + 1);
    memcpy(arguments, words->items, (size_t)words->count * sizeof *arguments);
    Process *process = NEW(Process);
    process->words = *words;
    memory_adopt(process, end_process);
    interrupt_defer();

    posix_spawn_file_actions_t actions;
    (void)posix_spawn_file_actions_init(&actions);
    (void)posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    (void)posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    const int error = posix_spawnp(&process->id, arguments[0], &actions, NULL, arguments, environ);
    (void)posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        process->id = 0;
        fail("cannot run '%s': %s", arguments[0], strerror(error));
    }
    return process;
}

static int wait_for(Process *process)
{
    const char *name = process->words.items[0];
    int status = 0;
    interrupt_check();
    while (waitpid(process->id, &status, 0) < 0) {
        if (errno != EINTR) {
            fail("cannot wait for '%s': %s", name, strerror(errno));
        }
        interrupt_check();
    }
    process->id = 0;
    interrupt_check();
    if (WIFSIGNALED(status)) {
        fail("'%s' was ended by a signal: %s", name, strsignal(WTERMSIG(status)));
    }
    return WEXITSTATUS(status);
}

Process *tool_start(const StringList *words)
{
    return start(words, STDERR_FILENO, STDERR_FILENO);
}

void tool_finish(Process *process)
{
    const int status = wait_for(process);
    if (status != 0) {
        report_error((Place){0}, "'%s' failed with status %d", process->words.items[0], status);
        report_note((Place){0}, "the command was: %s", string_join(&process->words, " "));
        fail_reported();
    }
}

void tool_run(const StringList *words)
{
    tool_finish(tool_start(words));
}

int program_run(const StringList *words)
{
    return wait_for(start(words, STDOUT_FILENO, STDERR_FILENO));
}

int program_run_logged(const StringList *words, const char *log)
{
    const int file = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) {
        fail("cannot write '%s': %s", log, strerror(errno));
    }
    Process *process = start(words, file, file);
    (void)close(file);
    return wait_for(process);
}
