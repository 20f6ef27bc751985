/* Element types, numbers in text, and UTF-8. */
#include "fixtures.h"

#include "read/number.h"
#include "read/unicode.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

TEST(integers_of_every_width_pack_without_touching_their_neighbours)
{
    for (Dtype dtype = DTYPE_INT4; dtype < DTYPE_COUNT; dtype++) {
        Dtype named = DTYPE_BOOL;
        CHECK(dtype_from_name(dtype_name(dtype), &named) && named == dtype);
        const int bits = dtype_bits(dtype) < 31 ? dtype_bits(dtype) : 31;
        const int64_t least = dtype_is_signed(dtype) ? -(INT64_C(1) << (bits - 1)) : 0;
        int64_t values[11];
        void *data = allocate((size_t)dtype_bytes(dtype, 11), 1);
        for (int i = 10; i >= 0; i--) {
            values[i] = least + random_below(1U << bits);
            element_set_integer(dtype, data, i, values[i]);
        }
        for (int i = 0; i < 11; i++) {
            CHECK_INTEGER(element_integer(dtype, data, i), values[i]);
            CHECK_NEAR(element_number(dtype, data, i), values[i], 0);
        }
    }
}

TEST(sub_byte_elements_start_at_the_low_bit)
{
    const unsigned char stream[] = {0xD1, 0x58};
    for (int i = 0; i < 5; i++) {
        CHECK_INTEGER(element_integer(DTYPE_UINT3, stream, i), i + 1);
    }
    CHECK_INTEGER(element_integer(DTYPE_INT4, stream, 1), -3);
    CHECK_INTEGER(dtype_bytes(DTYPE_UINT6, 5), 4);
}

static double stored_as(Dtype dtype, double value)
{
    uint64_t data = 0;
    element_set_number(dtype, &data, 0, value);
    return element_number(dtype, &data, 0);
}

TEST(numbers_round_to_their_type)
{
    CHECK_NEAR(stored_as(DTYPE_FP16, 2049), 2048, 0);
    CHECK_NEAR(stored_as(DTYPE_BF16, 259), 260, 0);
    CHECK_NEAR(stored_as(DTYPE_BF16, NAN), NAN, 0);
    CHECK_NEAR(stored_as(DTYPE_FP32, 0.1), 0.1F, 0);
    CHECK_NEAR(stored_as(DTYPE_FP64, 0.1), 0.1, 0);
    CHECK_NEAR(stored_as(DTYPE_BOOL, 0.5), 1, 0);
    CHECK_NEAR(stored_as(DTYPE_INT64, -INFINITY), -0x1p63, 0);
    CHECK_NEAR(stored_as(DTYPE_INT32, NAN), 0, 0);
}

TEST(floats_in_text_equal_strtod)
{
    static const char *const good[] = {"0x1.8p-3",
                                       "-0x0p+0",
                                       "0x1p-24",
                                       "0X.8P1",
                                       "inf",
                                       "-inf",
                                       "nan",
                                       "2.5",
                                       "1",
                                       "+1.e3",
                                       "1e-999999",
                                       "0x1p+2147483647",
                                       "0.000000000000000000000001",
                                       "1234567890123456789012345.5"};
    double value = 0;
    for (int i = 0; i < COUNT_OF(good); i++) {
        const double want = strtod(good[i], NULL);
        CHECK(parse_float(good[i], &value));
        CHECK_NEAR(value, want, isfinite(want) ? fabs(want) * 2e-16 : 0);
        CHECK(!signbit(value) == !signbit(want));
    }
    for (int i = 0; i < 1000; i++) {
        const double scale = ldexp(1, (int)random_below(200) - 100);
        const double want = scale * random_normal();
        CHECK(parse_float(string_format(i % 2 ? "%a" : "%.17g", want), &value) && value == want);
    }
    static const char *const bad[] = {"-", ".", "0x", "1e", "1.2.3", "1f", "infinite", "--1"};
    for (int i = 0; i < COUNT_OF(bad); i++) {
        CHECK(!parse_float(bad[i], &value));
    }
}

TEST(integers_in_text_must_fit)
{
    int64_t value = 0;
    CHECK(parse_integer("-128", DTYPE_INT8, &value) && value == -128);
    CHECK(parse_integer("18446744073709551615", DTYPE_UINT64, &value) && value == -1);
    CHECK(parse_integer("-9223372036854775808", DTYPE_INT64, &value) && value == INT64_MIN);
    CHECK(!parse_integer("128", DTYPE_INT8, &value));
    CHECK(!parse_integer("-1", DTYPE_UINT4, &value));
    CHECK(!parse_integer("18446744073709551616", DTYPE_UINT64, &value));
    CHECK(!parse_integer("", DTYPE_INT32, &value));
}

TEST(bytes_that_are_not_utf8_are_replaced)
{
    static const char text[] = "\xC3\xA9\0\xC0\x80 \xED\xA0\x80 \xE2\x82x \xF0\x9F\x98\x80\xF0";
    CHECK_STRING(unicode_copy(text, sizeof text - 1), "\xC3\xA9??? ??? ??x \xF0\x9F\x98\x80?");
}
