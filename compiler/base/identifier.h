/* Turning a model's names into C identifiers. */
#ifndef MILC_BASE_IDENTIFIER_H
#define MILC_BASE_IDENTIFIER_H

#include "base/table.h"
#include "base/text.h"

/* The letters and digits of `name`, as words joined by single underscores, and of bounded length.
 * It is safe after a prefix, but may start with a digit or be a keyword. */
const char *identifier_words(const char *name);

/* The same in lower case, and safe on its own in C and C++ and beside the standard headers. */
const char *identifier_alone(const char *name);

/* Whether C, C++ or their headers may have a use for this very name. */
bool identifier_is_reserved(const char *identifier);

const char *identifier_upper(const char *identifier);
const char *identifier_lower(const char *identifier);

/* `name`, or if `taken` has it the first free one of name_2, name_3 and so on. It is then taken. */
const char *unique_name(Table *taken, const char *name);

#endif
