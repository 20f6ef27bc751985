/* Pieces of C. */
#ifndef MILC_EMIT_SYNTAX_H
#define MILC_EMIT_SYNTAX_H

#include "base/text.h"
#include "mil/dtype.h"

/* A string literal that holds exactly these bytes. */
const char *c_string(const char *text);

/* `text`, changed so that it cannot end, nest or continue a comment. */
const char *c_comment_text(const char *text);

/* The shortest decimal that gives this float exactly. */
const char *c_float(double number);
const char *c_integer(int64_t number);

/* "milrt_f16", and "F16": the runtime's name without its prefix. */
const char *c_type(Dtype dtype);
const char *runtime_type(Dtype dtype);

/* Adds one line, indented by `depth` levels. */
void add_line(Text *out, int depth, const char *pattern, ...) PRINTF_LIKE(3);

/* Adds `opening`, the items with commas between, and `closing`, on as few lines as fit. Further
 * lines are indented by one more level. */
void add_wrapped(Text *out, int depth, const char *opening, const StringList *items,
                 const char *closing);

#endif
