/* The tokens that MIL text and JSON share: punctuation, words, numbers and strings. */
#ifndef MILC_READ_SCANNER_H
#define MILC_READ_SCANNER_H

#include "base/diagnostic.h"
#include "base/file.h"
#include "read/limits.h"

/* It always rests on the first byte of a token, past any spaces and comments. A copy of it is a
 * mark to come back to. */
typedef struct {
    const char *next;
    const char *end;
    const char *line_start;
    int line;
    Place origin; /* with a line, every token's place: for text that is itself inside a string */
} Scanner;

typedef struct {
    char text[READ_MAX_NAME_BYTES + 1];
    size_t length;
    Place place;
} Word;

Scanner scanner_start(Place origin, FileContents text);
Place scanner_place(const Scanner *scanner);

/* The first byte of the next token; 0 at the end. */
static inline char scanner_peek(const Scanner *scanner)
{
    return (char)(scanner->next < scanner->end ? *scanner->next : 0);
}

bool scan_accept(Scanner *scanner, char punctuation);
bool scan_accept_word(Scanner *scanner, const char *word);
void scan_expect(Scanner *scanner, char punctuation);
void scan_expect_end(const Scanner *scanner);

/* Drives a loop over items with commas between them: false once it has taken `closer`. */
bool scan_another(Scanner *scanner, char closer, int64_t items_so_far);

/* `wanted` completes "expected ...". A literal is a word or a number. */
void scan_name(Scanner *scanner, const char *wanted, Word *name);
void scan_literal(Scanner *scanner, const char *wanted, Word *literal);
const char *scan_string(Scanner *scanner);

_Noreturn void scan_fail(const Scanner *scanner, const char *wanted);

#endif
