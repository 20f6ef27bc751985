/* UTF-8, which every string in a Model is. */
#ifndef MILC_READ_UNICODE_H
#define MILC_READ_UNICODE_H

#include "base/text.h"

#include <stdint.h>

/* A copy in which each null, and each byte that is not part of valid UTF-8, has become '?'. */
const char *unicode_copy(const char *bytes, size_t count);

void unicode_add(Text *text, uint32_t code_point);

#endif
