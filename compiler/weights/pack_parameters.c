/* Writing a matrix's palettes, scales and zeros, and judging whether integers can stand for it. */
#include "weights/pack_parts.h"

#include <math.h>

enum {
    SAMPLED_BANDS = 3,
    /* The columns' root mean square over their mean magnitude. Beyond it the tokens are likely to
     * be tiny where it matters, and would be rounded too coarsely. */
    UNEVEN_COLUMNS = 4,
};

#define LARGEST_FOR_INTEGERS 1e6F

static Dtype dtype_for(uint8_t type)
{
    static const Dtype dtypes[] = {[MILRT_F32] = DTYPE_FP32,
                                   [MILRT_F16] = DTYPE_FP16,
                                   [MILRT_I8] = DTYPE_INT8,
                                   [MILRT_U8] = DTYPE_UINT8};
    return dtypes[type];
}

void pack_judge_number(Packing *packing, float number)
{
    if (!(fabsf(number) <= LARGEST_FOR_INTEGERS)) {
        packing->verdict |= MILRT_NEEDS_FLOATS;
    }
}

static void put_number(Packing *packing, uint8_t type, uint8_t *numbers, int64_t index,
                       float number)
{
    pack_judge_number(packing, number);
    element_set_number(dtype_for(type), numbers, index, number);
}

static void put_palette(Packing *packing, uint8_t *palette, const float *entries, int64_t count)
{
    const milrt_matrix *fields = &packing->matrix->fields;
    const uint8_t type = milrt_float_type(fields);
    const int64_t plane = milrt_plane_bytes(fields->bits);
    for (int64_t i = 0; i < count; i++) {
        if (packing->matrix->packing != MILRT_IN_PLANES) {
            put_number(packing, type, palette, i, entries[i]);
            continue;
        }
        uint8_t bytes[sizeof(float)];
        put_number(packing, type, bytes, 0, entries[i]);
        for (int64_t b = 0; b < (int64_t)milrt_type_bytes(type); b++) {
            palette[b * plane + i] = bytes[b];
        }
    }
}

void pack_palettes(Packing *packing)
{
    const PackedMatrix *matrix = packing->matrix;
    const milrt_group group = matrix->fields.palette;
    if (group.rows == 0) {
        return;
    }
    const int64_t count = (int64_t)milrt_vector_size(&matrix->fields) << matrix->fields.bits;
    float *entries = evaluator_scratch(packing->evaluator, count, sizeof(float));
    uint8_t *palette = packing->bytes + matrix->layout.palettes;
    for (int64_t row = 0; row < matrix->source.rows; row += group.rows) {
        for (int64_t column = 0; column < matrix->source.depth; column += group.depth) {
            matrix_read_palette(packing->reader, row, column, entries);
            put_palette(packing, palette, entries, count);
            palette += matrix->layout.palette_bytes;
        }
    }
}

void pack_scales(Packing *packing)
{
    const PackedMatrix *matrix = packing->matrix;
    const milrt_matrix *fields = &matrix->fields;
    int64_t index = 0;
    for (int64_t row = 0; fields->scale.rows != 0 && row < matrix->source.rows;
         row += fields->scale.rows) {
        for (int64_t column = 0; column < matrix->source.depth; column += fields->scale.depth) {
            put_number(packing, milrt_scale_type(fields), packing->bytes + matrix->layout.scales,
                       index, matrix_scale(packing->reader, row, column));
            if (fields->has_zero) {
                put_number(packing, fields->zero_type, packing->bytes + matrix->layout.zeros, index,
                           matrix_offset(packing->reader, row, column));
            }
            index++;
        }
    }
}

/* The sum of squares of each column, over a few bands of rows. */
static const double *sample_columns(const Packing *packing)
{
    const Matrix *source = &packing->matrix->source;
    const int64_t rows = pack_smaller(source->rows, PACK_BAND_ROWS / 2);
    float *band = evaluator_scratch(packing->evaluator, rows * source->depth, sizeof(float));
    double *squares = evaluator_scratch(packing->evaluator, source->depth, sizeof(double));
    for (int64_t b = 0; b < SAMPLED_BANDS; b++) {
        const int64_t first = (source->rows - rows) * b / (SAMPLED_BANDS - 1);
        matrix_read_floats(packing->reader, first, rows, band);
        for (int64_t r = 0; r < rows; r++) {
            for (int64_t k = 0; k < source->depth; k++) {
                const double element = band[r * source->depth + k];
                squares[k] += element * element;
            }
        }
    }
    return squares;
}

void pack_judge_columns(Packing *packing)
{
    const double *squares = sample_columns(packing);
    double total = 0;
    double magnitudes = 0;
    double columns = 0;
    for (int64_t k = 0; k < packing->matrix->source.depth; k++) {
        total += squares[k];
        magnitudes += sqrt(squares[k]);
        columns += squares[k] > 0 ? 1 : 0;
    }
    if (total * columns > UNEVEN_COLUMNS * UNEVEN_COLUMNS * magnitudes * magnitudes) {
        packing->verdict |= MILRT_NEEDS_FLOATS;
    }
}
