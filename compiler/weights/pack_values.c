/* Writing a matrix's codes or values in each packing of runtime/steps/matrix.h. */
#include "weights/pack_parts.h"

#include <string.h>

/* A few rows, as the runtime stores each element: unsigned codes, or floats of the stored type. */
typedef struct {
    int64_t first;
    int64_t rows;
    int64_t element_bytes;
    uint8_t *elements;
    uint8_t *mask;
    float *floats;
} Band;

static Band band_new(const Packing *packing)
{
    const PackedMatrix *matrix = packing->matrix;
    const int64_t count = pack_smaller(matrix->source.rows, PACK_BAND_ROWS) * matrix->source.depth;
    Band band = {0};
    band.element_bytes =
        matrix->fields.bits != 0 ? 1 : (int64_t)milrt_type_bytes(milrt_float_type(&matrix->fields));
    band.elements = evaluator_scratch(packing->evaluator, count, (size_t)band.element_bytes);
    if (matrix->from_floats) {
        band.floats = evaluator_scratch(packing->evaluator, count, sizeof(float));
    }
    band.mask = evaluator_scratch(packing->evaluator, matrix->source.sparse ? count : 0, 1);
    return band;
}

/* Judges by the exponents, as there may be billions. */
static void judge_halves(Packing *packing, const uint8_t *elements, int64_t count)
{
    unsigned carries = 0;
    for (int64_t i = 0; i < count; i++) {
        carries |= (elements[2 * i + 1] & 0x7CU) + 4U;
    }
    if (carries & 0x80U) {
        packing->verdict |= MILRT_NEEDS_FLOATS;
    }
}

static void read_numbers(Packing *packing, Band *band, int64_t count)
{
    const Dtype dtype = packing->matrix->fields.is_fp32 ? DTYPE_FP32 : DTYPE_FP16;
    if (band->floats) {
        matrix_read_floats(packing->reader, band->first, band->rows, band->floats);
        for (int64_t i = 0; i < count; i++) {
            element_set_number(dtype, band->elements, i, band->floats[i]);
        }
    } else {
        matrix_read_raw(packing->reader, band->first, band->rows, band->elements);
    }
    if (packing->matrix->fields.prepared_for == MILRT_FLOATS) {
        return;
    }
    if (dtype == DTYPE_FP16) {
        judge_halves(packing, band->elements, count);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        pack_judge_number(packing, (float)element_number(dtype, band->elements, i));
    }
}

/* Returns false after the last band. */
static bool band_next(Packing *packing, Band *band)
{
    const milrt_matrix *fields = &packing->matrix->fields;
    band->first += band->rows;
    band->rows = pack_smaller(packing->matrix->source.rows - band->first, PACK_BAND_ROWS);
    const int64_t count = band->rows * packing->matrix->source.depth;
    if (packing->matrix->source.sparse) {
        matrix_read_mask(packing->reader, band->first, band->rows, band->mask);
    }
    if (fields->bits == 0) {
        read_numbers(packing, band, count);
        return count > 0;
    }
    uint8_t *codes = band->elements;
    matrix_read_codes(packing->reader, band->first, band->rows, codes);
    const uint8_t half_range = (uint8_t)(1U << (fields->bits - 1));
    for (int64_t i = 0; fields->is_signed && i < count; i++) {
        codes[i] = (uint8_t)(codes[i] + half_range);
    }
    return count > 0;
}

/* Copies element `from` of the band to place `index` of the stream. */
static void put_element(Packing *packing, const Band *band, int64_t from, int64_t index)
{
    const int bits = packing->matrix->fields.bits;
    if (bits == 0) {
        memcpy(packing->bytes + index * band->element_bytes,
               band->elements + from * band->element_bytes, (size_t)band->element_bytes);
        return;
    }
    const unsigned shifted = (unsigned)band->elements[from] << (index * bits % 8);
    packing->bytes[index * bits / 8] |= (uint8_t)shifted;
    packing->bytes[index * bits / 8 + 1] |= (uint8_t)(shifted >> 8);
}

static void pack_plain(Packing *packing)
{
    const Matrix *source = &packing->matrix->source;
    int64_t index = 0;
    for (Band band = band_new(packing); band_next(packing, &band);) {
        if (packing->matrix->fields.bits == 0) {
            const int64_t row_bytes = source->depth * band.element_bytes;
            memcpy(packing->bytes + band.first * row_bytes, band.elements,
                   (size_t)(band.rows * row_bytes));
            continue;
        }
        for (int64_t r = 0; r < band.rows; r++) {
            const bool starts_vectors = (band.first + r) % source->vector.rows == 0;
            for (int64_t k = 0; starts_vectors && k < source->depth; k += source->vector.depth) {
                put_element(packing, &band, r * source->depth + k, index++);
            }
        }
    }
}

static void pack_sparse(Packing *packing)
{
    const PackedMatrix *matrix = packing->matrix;
    const int64_t depth = matrix->source.depth;
    const bool listed = matrix->packing == MILRT_LISTED;
    const int64_t span = listed ? depth : MILRT_MASK_SPAN;
    uint8_t *places = packing->bytes + matrix->layout.places;
    uint8_t *counts = packing->bytes + matrix->layout.counts;
    int64_t kept = 0;
    int64_t spans = 0;
    for (Band band = band_new(packing); band_next(packing, &band);) {
        for (int64_t i = 0; i < band.rows * depth; i++) {
            const int64_t position = band.first * depth + i;
            if (position == spans * span) {
                element_set_integer(DTYPE_UINT32, counts, spans++, kept);
            }
            if (!band.mask[i] || kept == matrix->fields.kept) {
                continue;
            }
            if (listed) {
                element_set_integer(DTYPE_UINT16, places, kept, i % depth);
            } else {
                places[position / 8] |= (uint8_t)(1U << position % 8);
            }
            put_element(packing, &band, i, kept++);
        }
    }
    if (listed) {
        element_set_integer(DTYPE_UINT32, counts, spans, kept);
    }
}

/* Adds a plane of `bits` to each run of a row, with the codes' bits from `lowest` up. A piece of
 * eight codes moves at once. */
static void put_plane(const Packing *packing, uint8_t *row, const uint8_t *codes, int lowest,
                      int bits)
{
    const int64_t runs = (packing->matrix->source.depth + MILRT_RUN - 1) / MILRT_RUN;
    const int64_t run_bytes = (int64_t)8 * packing->matrix->fields.bits;
    const uint64_t mask = ((1U << bits) - 1U) * UINT64_C(0x0101010101010101);
    for (int piece = 0; piece < 8 && bits > 0; piece++) {
        const int position = milrt_piece_position(piece);
        const int shift = position / bits * bits;
        const uint8_t *from = codes + (ptrdiff_t)8 * piece;
        uint8_t *to = row + (ptrdiff_t)8 * (lowest + position % bits);
        for (int64_t run = 0; run < runs; run++) {
            uint64_t eight;
            uint64_t fields;
            memcpy(&eight, from + run * MILRT_RUN, sizeof eight);
            memcpy(&fields, to + run * run_bytes, sizeof fields);
            fields |= (eight >> lowest & mask) << shift;
            memcpy(to + run * run_bytes, &fields, sizeof fields);
        }
    }
}

static void pack_planes(Packing *packing)
{
    const PackedMatrix *matrix = packing->matrix;
    const int64_t depth = matrix->source.depth;
    const int bits = matrix->fields.bits;
    uint8_t *codes = evaluator_scratch(packing->evaluator, depth + MILRT_RUN, 1);
    LevelFinder *levels = matrix->layout.level_bytes != 0 ? levels_start(packing) : NULL;
    const int low = milrt_low_bits(bits);
    for (Band band = band_new(packing); band_next(packing, &band);) {
        for (int64_t r = 0; r < band.rows; r++) {
            memcpy(codes, band.elements + r * depth, (size_t)depth);
            if (levels) {
                levels_add_row(levels, band.first + r, codes);
            }
            uint8_t *row = packing->bytes + (uint64_t)(band.first + r) * matrix->layout.row_bytes;
            put_plane(packing, row, codes, 0, low);
            put_plane(packing, row, codes, low, bits - low);
        }
    }
    if (levels) {
        levels_finish(levels);
    }
}

void pack_values(Packing *packing)
{
    if (packing->matrix->packing == MILRT_IN_PLANES) {
        pack_planes(packing);
    } else if (packing->matrix->packing == MILRT_PLAIN) {
        pack_plain(packing);
    } else {
        pack_sparse(packing);
    }
}
