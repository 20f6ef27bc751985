#include "deliver/depfile.h"

#include "base/diagnostic.h"

#include <string.h>

static void add_path(Text *text, const char *path)
{
    if (strpbrk(path, "\n\r\t;|")) {
        fail("a depfile has no way to spell the path '%s'", path);
    }
    for (const char *next = path; *next; next++) {
        if (*next == '$') {
            text_add(text, "$");
        } else if (strchr(" #:", *next)) {
            text_add(text, "\\");
        }
        text_add_bytes(text, next, 1);
    }
}

const char *depfile_text(const char *target, const StringList *inputs)
{
    Text text = {0};
    add_path(&text, target);
    text_add(&text, ":");
    for (int i = 0; i < inputs->count; i++) {
        text_add(&text, " \\\n  ");
        add_path(&text, inputs->items[i]);
    }
    text_add(&text, "\n");
    /* With a rule of its own, an input that has gone does not stop Make. */
    for (int i = 0; i < inputs->count; i++) {
        add_path(&text, inputs->items[i]);
        text_add(&text, ":\n");
    }
    return text_string(&text);
}
