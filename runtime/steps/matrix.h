/* Weight matrices: how each format lies in the weights. The compiler packs what the runtime
 * decodes, so both work from this file. NUMBERS.md gives the reasons. */
#ifndef MILRT_STEPS_MATRIX_H
#define MILRT_STEPS_MATRIX_H

#include "run.h"

/* Sets up the decoder of one format; see kernels/contraction/decoder.h. */
typedef struct milrt_decoder milrt_decoder;
typedef void milrt_format(const milrt_run *run, milrt_decoder *decoder);

/* clang-format off */
#define MILRT_WEIGHT_FORMATS(X)                                                                  \
    X(dense) X(computed) X(packed) X(masked) X(scattered) X(quantized4) X(quantized8)            \
    X(palette1) X(palette2) X(palette3) X(palette4) X(palette6) X(palette8)
/* clang-format on */

#define MILRT_DECLARE_FORMAT(name) milrt_format milrt_##name;
MILRT_WEIGHT_FORMATS(MILRT_DECLARE_FORMAT)

/* What is multiplied. A kernel may fall back from bytes on words, and from either on floats. */
typedef enum {
    MILRT_WORDS, /* int16, scaled so that int32 sums cannot overflow */
    MILRT_FLOATS,
    MILRT_BYTES /* int8 */
} milrt_arithmetic;

/* The part of a matrix that shares a parameter. Without rows, there is no such parameter. */
typedef struct {
    int32_t rows;
    int32_t depth;
} milrt_group;

/* An element is (v - zero) * scale. Without `bits`, v is stored as a float. Otherwise a code is
 * stored: with a palette v is its entry, and without one v is the code, less half of its range if
 * `is_signed`. Floats are fp16 unless a flag says otherwise. */
typedef struct {
    milrt_format *format;
    size_t offset;   /* in the weights */
    milrt_view view; /* for milrt_computed, which uses nothing else */
    uint8_t bits;    /* a format in planes supplies its own */
    bool is_signed;
    bool is_fp32;
    bool has_fp32_scales;
    bool has_zero;
    uint8_t zero_type;
    uint8_t prepared_for; /* a milrt_arithmetic: which levels and verdicts are stored */
    milrt_group palette;
    milrt_group vector; /* shares a code, which selects that many entries */
    milrt_group scale;
    uint32_t kept; /* the room for values in a sparse matrix */
} milrt_matrix;

typedef enum {
    MILRT_PLAIN,    /* values or codes in one stream of bits, row after row */
    MILRT_MASKED,   /* a bit for each element, and a stream of those that are kept */
    MILRT_LISTED,   /* a stream of the kept values, and the uint16 column of each */
    MILRT_IN_PLANES /* rows of whole runs of codes, and palettes in planes of bytes */
} milrt_packing;

enum {
    MILRT_RUN = 64,         /* codes that are stored together in planes */
    MILRT_BLOCK = 256,      /* elements of a line that share a scale in integer arithmetic */
    MILRT_MASK_SPAN = 1024, /* bits of a mask between two stored counts */
    /* Blocks of words keep their Euclidean norms and their magnitudes under these. So the dot
     * product of two fits in an int32, and the sum of two words in an int16. */
    MILRT_WORD_NORM = 46000,
    MILRT_WORD_LIMIT = 16383,
    MILRT_BYTE_LIMIT = 126, /* so that four rounded bytes sum to at most 128 */
    MILRT_BYTE_ZERO = 128   /* weights as bytes are unsigned */
};

/* What the packer found out about the values. */
enum {
    MILRT_NEEDS_FLOATS = 1, /* not finite, or a few columns far outweigh the rest */
    MILRT_COARSE_LEVELS = 2 /* a palette spans too much for one scale */
};

/* A palette rounded to integers. Its planes follow: the words' low bytes, their high bytes, and
 * for MILRT_BYTES the bytes. */
typedef struct {
    float word_scale;
    float byte_scale;
} milrt_levels;

/* Byte offsets from the start of a matrix, where its values or codes lie. */
typedef struct {
    uint64_t row_bytes;     /* unless rows may start within a byte */
    uint64_t palette_bytes; /* of one */
    uint64_t level_bytes;   /* of one palette's; 0 if there are none */
    uint64_t palettes;
    uint64_t levels;
    uint64_t scales;
    uint64_t zeros;
    uint64_t places; /* the mask, or the columns */
    uint64_t counts; /* uint32: the values kept before each span of the mask, or each row */
    uint64_t verdict;
    uint64_t bytes;
} milrt_matrix_layout;

/* A run of codes is a plane of their low bits, and then one of any further bits. In a plane of p
 * bits, position i is the field i / 8p of byte i % 8p, so that a shift and a mask unpack many. */
static inline int milrt_low_bits(int bits)
{
    return bits % 3 == 0 ? bits / 3 * 2 : bits;
}

/* Where the codes from 8 * piece on lie among the eight pieces of a run. Interleaving bytes into
 * words, which CPUs do within 16 bytes, then restores the order. */
static inline int milrt_piece_position(int piece)
{
    return piece % 4 * 2 + piece / 4;
}

/* The bytes in one plane of a palette. */
static inline int milrt_plane_bytes(int bits)
{
    return bits < 4 ? 16 : 1 << bits;
}

/* Of values or entries. */
static inline uint8_t milrt_float_type(const milrt_matrix *matrix)
{
    return matrix->is_fp32 ? MILRT_F32 : MILRT_F16;
}

static inline uint8_t milrt_scale_type(const milrt_matrix *matrix)
{
    return matrix->has_fp32_scales ? MILRT_F32 : MILRT_F16;
}

static inline uint64_t milrt_type_bytes(uint8_t type)
{
    if (type == MILRT_F32) {
        return 4;
    }
    return type == MILRT_F16 ? 2 : 1;
}

static inline uint64_t milrt_group_count(milrt_group group, int32_t rows, int32_t depth)
{
    return group.rows == 0 ? 0 : (uint64_t)(rows / group.rows) * (uint64_t)(depth / group.depth);
}

static inline int32_t milrt_vector_size(const milrt_matrix *matrix)
{
    return matrix->vector.rows == 0 ? 1 : matrix->vector.rows * matrix->vector.depth;
}

/* Adds a section, and returns its offset. */
static inline uint64_t milrt_add_section(milrt_matrix_layout *layout, uint64_t bytes)
{
    const uint64_t offset = layout->bytes;
    layout->bytes += (bytes + 3U) / 4U * 4U;
    return offset;
}

/* Levels are stored where one palette serves whole rows and they add little. */
static inline uint64_t milrt_level_bytes(const milrt_matrix *matrix, uint64_t row_bytes,
                                         int32_t depth)
{
    const uint64_t planes = matrix->prepared_for == MILRT_BYTES ? 3 : 2;
    const uint64_t bytes =
        sizeof(milrt_levels) + planes * (uint64_t)milrt_plane_bytes(matrix->bits);
    const bool worthwhile = matrix->prepared_for != MILRT_FLOATS &&
                            matrix->palette.depth == depth &&
                            bytes * 16U <= row_bytes * (uint64_t)matrix->palette.rows;
    return worthwhile ? bytes : 0;
}

static inline void milrt_lay_out(milrt_matrix_layout *layout, const milrt_matrix *matrix,
                                 milrt_packing packing, int32_t rows, int32_t depth)
{
    const uint64_t type_bytes = milrt_type_bytes(milrt_float_type(matrix));
    const uint64_t bits = matrix->bits != 0 ? matrix->bits : 8U * type_bytes;
    const uint64_t elements = (uint64_t)rows * (uint64_t)depth;
    const uint64_t palettes = milrt_group_count(matrix->palette, rows, depth);
    const uint64_t scales = milrt_group_count(matrix->scale, rows, depth);
    uint64_t values =
        matrix->vector.rows == 0 ? elements : milrt_group_count(matrix->vector, rows, depth);
    uint64_t place_bytes = 0;
    uint64_t counts = 0;

    layout->bytes = 0;
    layout->row_bytes = (uint64_t)depth * bits / 8U;
    layout->palette_bytes = ((uint64_t)milrt_vector_size(matrix) << matrix->bits) * type_bytes;
    layout->level_bytes = 0;
    if (packing == MILRT_IN_PLANES) {
        const uint64_t padded = ((uint64_t)depth + MILRT_RUN - 1U) / MILRT_RUN * MILRT_RUN;
        values = (uint64_t)rows * padded;
        layout->row_bytes = padded * bits / 8U;
        layout->palette_bytes = (uint64_t)milrt_plane_bytes(matrix->bits) * type_bytes;
        layout->level_bytes = milrt_level_bytes(matrix, layout->row_bytes, depth);
    } else if (packing == MILRT_MASKED) {
        values = matrix->kept;
        place_bytes = (elements + 7U) / 8U;
        counts = (elements + MILRT_MASK_SPAN - 1U) / MILRT_MASK_SPAN;
    } else if (packing == MILRT_LISTED) {
        values = matrix->kept;
        place_bytes = 2U * values;
        counts = (uint64_t)rows + 1U;
    }
    /* Codes in a stream are read four bytes at a time. */
    const uint64_t slack = matrix->bits != 0 && packing != MILRT_IN_PLANES ? 3 : 0;
    (void)milrt_add_section(layout, (values * bits + 7U) / 8U + slack);
    layout->palettes = milrt_add_section(layout, palettes * layout->palette_bytes);
    layout->levels = milrt_add_section(layout, palettes * layout->level_bytes);
    layout->scales = milrt_add_section(layout, scales * milrt_type_bytes(milrt_scale_type(matrix)));
    layout->zeros = milrt_add_section(
        layout, matrix->has_zero ? scales * milrt_type_bytes(matrix->zero_type) : 0);
    layout->places = milrt_add_section(layout, place_bytes);
    layout->counts = milrt_add_section(layout, 4U * counts);
    layout->verdict = milrt_add_section(layout, matrix->prepared_for != MILRT_FLOATS ? 1 : 0);
}

#endif
