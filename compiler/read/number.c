#include "read/number.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LARGEST_EXPONENT = 100000, /* far past both ends of a double */
};

unsigned digit_value(char character)
{
    if (character >= '0' && character <= '9') {
        return (unsigned)(character - '0');
    }
    const int lower = character | 0x20;
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10) : 16;
}

static const char *after_sign(const char *token)
{
    return token + (*token == '-' || *token == '+');
}

bool parse_integer(const char *token, Dtype dtype, int64_t *value)
{
    const char *next = after_sign(token);
    uint64_t magnitude = 0;
    do {
        const unsigned digit = digit_value(*next);
        if (digit > 9 || magnitude > (UINT64_MAX - digit) / 10) {
            return false;
        }
        magnitude = 10 * magnitude + digit;
    } while (*++next);

    const bool is_signed = dtype_is_signed(dtype);
    const uint64_t largest = UINT64_MAX >> (64 - dtype_bits(dtype) + is_signed);
    if (*token == '-') {
        *value = (int64_t)(0 - magnitude);
        return magnitude <= (is_signed ? largest + 1 : 0);
    }
    *value = (int64_t)magnitude;
    return magnitude <= largest;
}

/* The number `mantissa` * base^`scale`. */
typedef struct {
    uint64_t mantissa;
    int scale;
} Digits;

/* Returns the end of the digits, or NULL if there are none. Those past 59 bits are dropped. */
static const char *read_digits(const char *next, unsigned base, Digits *digits)
{
    bool any = false;
    bool in_fraction = false;
    for (;; next++) {
        const unsigned digit = digit_value(*next);
        if (*next == '.' && !in_fraction) {
            in_fraction = true;
            continue;
        }
        if (digit >= base) {
            return any ? next : NULL;
        }
        any = true;
        if (digits->mantissa >> 59 == 0) {
            digits->mantissa = base * digits->mantissa + digit;
            digits->scale -= in_fraction;
        } else {
            digits->scale += !in_fraction;
        }
    }
}

static bool parse_magnitude(const char *token, double *value)
{
    const bool hexadecimal = token[0] == '0' && (token[1] | 0x20) == 'x';
    Digits digits = {0};
    const char *rest = read_digits(hexadecimal ? token + 2 : token, hexadecimal ? 16 : 10, &digits);
    if (!rest) {
        *value = token[0] == 'n' ? NAN : INFINITY;
        return string_equal(token, "inf") || string_equal(token, "nan");
    }
    int64_t stated = 0;
    const char marker = hexadecimal ? 'p' : 'e';
    if (*rest && ((*rest | 0x20) != marker || !parse_integer(rest + 1, DTYPE_INT32, &stated))) {
        return false;
    }
    const int exponent = (int)fmax(-LARGEST_EXPONENT, fmin((double)stated, LARGEST_EXPONENT));
    if (hexadecimal) {
        *value = ldexp((double)digits.mantissa, exponent + 4 * digits.scale);
        return true;
    }
    /* With no decimal point, the locale has no say. */
    char plain[48];
    (void)snprintf(plain, sizeof plain, "%" PRIu64 "e%d", digits.mantissa, exponent + digits.scale);
    *value = strtod(plain, NULL);
    return true;
}

bool parse_float(const char *token, double *value)
{
    if (!parse_magnitude(after_sign(token), value)) {
        return false;
    }
    *value = *token == '-' ? -*value : *value;
    return true;
}
