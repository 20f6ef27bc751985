#include "read/scanner.h"

#include "read/number.h"
#include "read/unicode.h"

#include <string.h>

enum {
    QUOTED_BYTES = 40, /* of an unexpected token */
};

static inline bool starts_name(char character)
{
    const int lower = character | 0x20;
    return (lower >= 'a' && lower <= 'z') || character == '_';
}

static inline bool continues_name(char character)
{
    return starts_name(character) || (character >= '0' && character <= '9') || character == '@';
}

static bool continues_literal(char character)
{
    return continues_name(character) || character == '.' || character == '-' || character == '+';
}

static size_t bytes_left(const Scanner *scanner)
{
    return (size_t)(scanner->end - scanner->next);
}

static bool looks_at(const Scanner *scanner, const char *text, size_t length)
{
    return bytes_left(scanner) >= length && memcmp(scanner->next, text, length) == 0;
}

static void skip_spaces(Scanner *scanner)
{
    for (;;) {
        const char character = scanner_peek(scanner);
        if (character == '\n') {
            scanner->line++;
            scanner->line_start = ++scanner->next;
        } else if (character == ' ' || (character >= '\t' && character <= '\r')) {
            scanner->next++;
        } else if (character == '/' && looks_at(scanner, "//", 2)) {
            const char *line_end = memchr(scanner->next, '\n', bytes_left(scanner));
            scanner->next = line_end ? line_end : scanner->end;
        } else {
            return;
        }
    }
}

static void advance(Scanner *scanner, size_t bytes)
{
    scanner->next += bytes;
    skip_spaces(scanner);
}

Scanner scanner_start(Place origin, FileContents text)
{
    Scanner scanner = {text.bytes, text.bytes + text.length, text.bytes, 1, origin};
    if (looks_at(&scanner, "\xEF\xBB\xBF", 3)) {
        scanner.next += 3;
        scanner.line_start += 3;
    }
    skip_spaces(&scanner);
    return scanner;
}

Place scanner_place(const Scanner *scanner)
{
    if (scanner->origin.line > 0) {
        return scanner->origin;
    }
    const int column = (int)(scanner->next - scanner->line_start) + 1;
    return (Place){scanner->origin.file, scanner->line, column};
}

static inline size_t run_length(const Scanner *scanner, bool (*continues)(char))
{
    const char *end = scanner->next;
    while (end < scanner->end && continues(*end)) {
        end++;
    }
    return (size_t)(end - scanner->next);
}

static const char *next_token_in_words(const Scanner *scanner)
{
    if (bytes_left(scanner) == 0) {
        return "the end of the text; is the file cut short?";
    }
    const unsigned char first = (unsigned char)*scanner->next;
    if (first == '"') {
        return "a string";
    }
    if (first < ' ' || first > '~') {
        return string_format("the byte 0x%02x", first);
    }
    const size_t length = starts_name(*scanner->next) ? run_length(scanner, continues_name)
                                                      : run_length(scanner, continues_literal);
    const int shown = length > QUOTED_BYTES ? QUOTED_BYTES : (int)length;
    return string_format("'%s'", string_copy(scanner->next, shown > 0 ? (size_t)shown : 1));
}

void scan_fail(const Scanner *scanner, const char *wanted)
{
    fail_at(scanner_place(scanner), "expected %s, but found %s", wanted,
            next_token_in_words(scanner));
}

bool scan_accept(Scanner *scanner, char punctuation)
{
    if (scanner_peek(scanner) != punctuation) {
        return false;
    }
    advance(scanner, 1);
    return true;
}

bool scan_accept_word(Scanner *scanner, const char *word)
{
    if (scanner_peek(scanner) != word[0]) {
        return false;
    }
    const size_t length = strlen(word);
    if (!looks_at(scanner, word, length) || run_length(scanner, continues_name) > length) {
        return false;
    }
    advance(scanner, length);
    return true;
}

void scan_expect(Scanner *scanner, char punctuation)
{
    if (!scan_accept(scanner, punctuation)) {
        scan_fail(scanner, string_format("'%c'", punctuation));
    }
}

void scan_expect_end(const Scanner *scanner)
{
    if (bytes_left(scanner) > 0) {
        scan_fail(scanner, "the end of the text");
    }
}

bool scan_another(Scanner *scanner, char closer, int64_t items_so_far)
{
    if (scan_accept(scanner, closer)) {
        return false;
    }
    if (items_so_far > 0 && !scan_accept(scanner, ',')) {
        scan_fail(scanner, string_format("',' or '%c'", closer));
    }
    return true;
}

static void take_word(Scanner *scanner, size_t length, const char *wanted, Word *word)
{
    word->place = scanner_place(scanner);
    if (length == 0) {
        scan_fail(scanner, wanted);
    }
    if (length > READ_MAX_NAME_BYTES) {
        fail_at(word->place, "a name or number has %zu characters; the limit is %d", length,
                READ_MAX_NAME_BYTES);
    }
    memcpy(word->text, scanner->next, length);
    word->text[length] = '\0';
    word->length = length;
    advance(scanner, length);
}

void scan_name(Scanner *scanner, const char *wanted, Word *name)
{
    const bool is_name = starts_name(scanner_peek(scanner));
    take_word(scanner, is_name ? run_length(scanner, continues_name) : 0, wanted, name);
}

void scan_literal(Scanner *scanner, const char *wanted, Word *literal)
{
    take_word(scanner, run_length(scanner, continues_literal), wanted, literal);
}

static uint32_t scan_code_unit(Scanner *scanner)
{
    uint32_t unit = 0;
    for (int i = 0; i < 4; i++, scanner->next++) {
        const unsigned digit = digit_value(scanner_peek(scanner));
        if (digit > 15) {
            scan_fail(scanner, "four hexadecimal digits after \\u");
        }
        unit = 16 * unit + digit;
    }
    return unit;
}

/* What follows a backslash. */
static uint32_t scan_escape(Scanner *scanner)
{
    static const char letters[] = "\"\\/'bfnrtu";
    static const char meanings[] = "\"\\/'\b\f\n\r\t";
    const char *letter = memchr(letters, scanner_peek(scanner), sizeof letters - 1);
    if (!letter) {
        scan_fail(scanner, "an escape such as \\\" or \\\\");
    }
    scanner->next++;
    if (*letter != 'u') {
        return (uint32_t)meanings[letter - letters];
    }
    const uint32_t unit = scan_code_unit(scanner);
    if (unit >> 10 != 0xD800 >> 10 || !looks_at(scanner, "\\u", 2)) {
        return unit;
    }
    scanner->next += 2;
    return 0x10000 + ((unit & 0x3FF) << 10) + (scan_code_unit(scanner) & 0x3FF);
}

static bool is_plain_in_string(char character)
{
    return character != '"' && character != '\\' && character != '\n';
}

const char *scan_string(Scanner *scanner)
{
    if (scanner_peek(scanner) != '"') {
        scan_fail(scanner, "a string in double quotes");
    }
    const Place start = scanner_place(scanner);
    scanner->next++;
    Text unescaped = {0};
    for (;;) {
        const char *plain = scanner->next;
        const size_t length = run_length(scanner, is_plain_in_string);
        scanner->next += length;
        const bool closed = scan_accept(scanner, '"');
        if (closed && unescaped.length == 0) {
            return unicode_copy(plain, length);
        }
        text_add_bytes(&unescaped, plain, length);
        if (closed) {
            return unicode_copy(unescaped.bytes, unescaped.length);
        }
        if (scanner_peek(scanner) != '\\') {
            fail_at(start, "this string has no closing quote on its line");
        }
        scanner->next++;
        unicode_add(&unescaped, scan_escape(scanner));
    }
}
