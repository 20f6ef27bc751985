#include "read/unicode.h"

/* The least code point that needs this many bytes. */
static const uint32_t least_of_length[] = {0, 1, 0x80, 0x800, 0x10000};

/* Of the character at `bytes`; 0 if it is invalid. */
static size_t character_length(const unsigned char *bytes, size_t left)
{
    if (bytes[0] < 0x80) {
        return bytes[0] != 0;
    }
    const size_t length = 2U + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8 || length > left) {
        return 0;
    }
    uint32_t code_point = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        code_point = (code_point << 6) | (bytes[i] & 0x3FU);
    }
    const bool surrogate = code_point >= 0xD800 && code_point < 0xE000;
    return code_point < least_of_length[length] || code_point > 0x10FFFF || surrogate ? 0 : length;
}

const char *unicode_copy(const char *bytes, size_t count)
{
    unsigned char *copy = (unsigned char *)string_copy(bytes, count);
    for (size_t at = 0; at < count;) {
        const size_t length = character_length(copy + at, count - at);
        if (length == 0) {
            copy[at++] = '?';
        }
        at += length;
    }
    return (const char *)copy;
}

void unicode_add(Text *text, uint32_t code_point)
{
    static const uint32_t first_byte_marks[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t length = 1;
    while (length < 4 && code_point >= least_of_length[length + 1]) {
        length++;
    }
    unsigned char bytes[4];
    for (size_t i = length - 1; i > 0; i--) {
        bytes[i] = (unsigned char)(0x80 | (code_point & 0x3F));
        code_point >>= 6;
    }
    bytes[0] = (unsigned char)(first_byte_marks[length] | code_point);
    text_add_bytes(text, bytes, length);
}
