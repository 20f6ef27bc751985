#include "base/identifier.h"

#include "base/hash.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_LENGTH = 96,
};

/* Keywords, the lower-case macros of compilers and standard headers, and generated code's names. */
static const char RESERVED[] =
    " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class"
    " compl complex concept const const_cast consteval constexpr constinit continue co_await"
    " co_return co_yield decltype default delete do double dynamic_cast else enum errno explicit"
    " export extern false far float for friend goto i386 if imaginary inline int interface linux"
    " long math_errhandling mips mutable namespace near new noexcept noreturn not not_eq nullptr"
    " offsetof operator or or_eq pascal private protected public register reinterpret_cast requires"
    " restrict return short signed sizeof small sparc static static_assert static_cast stderr stdin"
    " stdout struct sun switch template this thread_local throw true try typedef typeid typename"
    " typeof typeof_unqual union unix unsigned using virtual void volatile while xor xor_eq"
    " arguments context header status ";

/* milc never calls setlocale, so <ctype.h> knows ASCII alone. */
static const char *convert_case(const char *string, int (*convert)(int))
{
    char *result = duplicate(string, strlen(string) + 1);
    for (char *next = result; *next; next++) {
        *next = (char)convert((unsigned char)*next);
    }
    return result;
}

const char *identifier_words(const char *name)
{
    Text words = {0};
    bool gap = false;
    for (const char *next = name; *next; next++) {
        const bool kept = isalnum((unsigned char)*next) && (unsigned char)*next < 0x80;
        if (kept) {
            text_add(&words, gap && words.length > 0 ? "_" : "");
            text_add_bytes(&words, next, 1);
        }
        gap = !kept;
    }
    if (words.length > MAX_LENGTH) {
        return string_format("%.*s%08x", MAX_LENGTH - 8, words.bytes,
                             (unsigned)(hash_string(0, name) >> 32));
    }
    return words.length > 0 ? words.bytes : "unnamed";
}

bool identifier_is_reserved(const char *identifier)
{
    return strstr(RESERVED, string_format(" %s ", identifier)) ||
           string_ends_with(identifier, "_t");
}

const char *identifier_alone(const char *name)
{
    const char *words = identifier_lower(identifier_words(name));
    if (isdigit((unsigned char)words[0]) || string_starts_with(words, "milrt") ||
        string_starts_with(words, "run_")) {
        return string_format("the_%s", words);
    }
    return identifier_is_reserved(words) ? string_format("%s_value", words) : words;
}

const char *identifier_upper(const char *identifier)
{
    return convert_case(identifier, toupper);
}

const char *identifier_lower(const char *identifier)
{
    return convert_case(identifier, tolower);
}

const char *unique_name(Table *taken, const char *name)
{
    /* Each name remembers its last suffix, so that many alike take linear time. */
    int *last_suffix = table_get(taken, name);
    const char *unique = name;
    while (last_suffix && table_get(taken, unique)) {
        unique = string_format("%s_%d", name, ++*last_suffix);
    }
    table_set(taken, unique, duplicate(&(int){1}, sizeof(int)));
    return unique;
}
