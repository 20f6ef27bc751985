/* Numbers in text, read alike in every locale. Each function takes one whole token. */
#ifndef MILC_READ_NUMBER_H
#define MILC_READ_NUMBER_H

#include "mil/dtype.h"

/* 16 for a character that is no hexadecimal digit. */
unsigned digit_value(char character);

/* A decimal integer that `dtype` can hold. A large uint64 keeps its bits. */
bool parse_integer(const char *token, Dtype dtype, int64_t *value);

/* Decimal, C's hexadecimal, "inf" or "nan", each with an optional sign. */
bool parse_float(const char *token, double *value);

#endif
