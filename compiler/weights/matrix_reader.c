/* Reading a matrix's values, a run at a time. */
#include "weights/constant.h"
#include "weights/decoder.h"
#include "weights/matrix.h"
#include "weights/matrix_source.h"

/* A transposed source is read in bands of so many columns, whose cache lines serve every row. */
enum {
    BAND_COLUMNS = 64,
    CACHE_LINE_ELEMENTS = 32,
};

struct MatrixReader {
    Matrix matrix;
    Elements elements; /* v or the codes, if they lie in memory as they are */
    const Decoder *whole;
    const Decoder *masked;
    const Decoder *affine;
    const Decoder *palette;
    const Decoder *values;
};

typedef void RunReader(const MatrixReader *reader, Run run, void *out);

static const Decoder *decoder_of(const Decoder *decoder, const Compressed *link)
{
    while (decoder && decoder->link != link) {
        decoder = decoder->data;
    }
    return decoder;
}

MatrixReader *matrix_open(const Matrix *matrix, Evaluator *evaluator)
{
    const MatrixSource *source = matrix->source;
    MatrixReader *reader = evaluator_scratch(evaluator, 1, sizeof *reader);
    reader->matrix = *matrix;
    if (source->base->kind != NODE_COMPRESSED) {
        reader->elements = constant_evaluate(evaluator, source->base);
        return reader;
    }
    reader->whole = decoder_open(evaluator, source->base->as.compressed);
    reader->masked = decoder_of(reader->whole, source->masked);
    reader->affine = decoder_of(reader->whole, source->affine);
    reader->palette = decoder_of(reader->whole, source->palette);
    reader->values = decoder_of(reader->whole, source->values);
    if (!source->masked && (!source->palette || source->palette->vectors.size == 1)) {
        reader->elements = reader->values->stored;
    }
    return reader;
}

static Run run_at(const MatrixReader *reader, int64_t index, int64_t limit)
{
    const MatrixSource *source = reader->matrix.source;
    Run run = {index, 1, limit};
    for (int i = 0; i < source->walks.count; i++) {
        run = walk_run(source->walks.items[i], run.offset, run.stride == 1 ? run.count : 1);
    }
    return run;
}

static int64_t position_of(const MatrixReader *reader, int64_t row, int64_t column)
{
    return run_at(reader, row * reader->matrix.depth + column, 1).offset;
}

static void read_range(const MatrixReader *reader, int64_t index, int64_t count, RunReader *read,
                       int64_t size, uint8_t *out)
{
    for (int64_t done = 0; done < count;) {
        const Run run = run_at(reader, index + done, count - done);
        read(reader, run, out + done * size);
        done += run.count;
    }
}

static void read_rows(const MatrixReader *reader, int64_t first, int64_t count, RunReader *read,
                      int64_t size, uint8_t *out)
{
    const int64_t depth = reader->matrix.depth;
    if (count == 0 || depth == 0) {
        return;
    }
    const int64_t stride = run_at(reader, 0, 1).stride;
    if (stride > -CACHE_LINE_ELEMENTS && stride < CACHE_LINE_ELEMENTS) {
        read_range(reader, first * depth, count * depth, read, size, out);
        return;
    }
    for (int64_t column = 0; column < depth; column += BAND_COLUMNS) {
        const int64_t width = depth - column < BAND_COLUMNS ? depth - column : BAND_COLUMNS;
        for (int64_t row = 0; row < count; row++) {
            const int64_t index = row * depth + column;
            read_range(reader, first * depth + index, width, read, size, out + index * size);
        }
    }
}

/* v or the code, where they have to be decoded. */
static float value_at(const MatrixReader *reader, int64_t position)
{
    if (reader->masked && !decoder_keeps(reader->masked, position)) {
        return 0;
    }
    if (reader->palette) {
        position = vector_position(&reader->palette->link->vectors, position);
    }
    return decoder_value(reader->values, position);
}

static void read_codes(const MatrixReader *reader, Run run, void *out)
{
    if (reader->elements.data) {
        elements_read_codes(reader->elements, run, out);
        return;
    }
    for (int64_t i = 0; i < run.count; i++) {
        ((uint8_t *)out)[i] = (uint8_t)(int)value_at(reader, run.offset + i * run.stride);
    }
}

static void read_raw(const MatrixReader *reader, Run run, void *out)
{
    const Dtype dtype = reader->matrix.dtype;
    if (reader->elements.data) {
        elements_read(reader->elements, run, dtype, out);
        return;
    }
    for (int64_t i = 0; i < run.count; i++) {
        element_set_number(dtype, out, i, value_at(reader, run.offset + i * run.stride));
    }
}

static void read_floats(const MatrixReader *reader, Run run, void *out)
{
    if (!reader->whole) {
        elements_read(reader->elements, run, DTYPE_FP32, out);
        return;
    }
    for (int64_t i = 0; i < run.count; i++) {
        ((float *)out)[i] = decoder_value(reader->whole, run.offset + i * run.stride);
    }
}

static void read_mask(const MatrixReader *reader, Run run, void *out)
{
    for (int64_t i = 0; i < run.count; i++) {
        ((uint8_t *)out)[i] = decoder_keeps(reader->masked, run.offset + i * run.stride);
    }
}

void matrix_read_codes(const MatrixReader *reader, int64_t first, int64_t count, uint8_t *out)
{
    read_rows(reader, first, count, read_codes, 1, out);
}

void matrix_read_raw(const MatrixReader *reader, int64_t first, int64_t count, void *out)
{
    read_rows(reader, first, count, read_raw, dtype_bytes(reader->matrix.dtype, 1), out);
}

void matrix_read_floats(const MatrixReader *reader, int64_t first, int64_t count, float *out)
{
    read_rows(reader, first, count, read_floats, sizeof *out, (uint8_t *)out);
}

void matrix_read_mask(const MatrixReader *reader, int64_t first, int64_t count, uint8_t *out)
{
    read_rows(reader, first, count, read_mask, 1, out);
}

void matrix_read_palette(const MatrixReader *reader, int64_t row, int64_t column, float *out)
{
    const MatrixTile vector = reader->matrix.vector;
    const int64_t size = vector.rows * vector.depth;
    const int64_t first =
        position_of(reader, row - row % vector.rows, column - column % vector.depth);
    const int64_t stride = reader->palette->link->vectors.stride;
    for (int code = 0; code < 1 << reader->matrix.bits; code++) {
        for (int64_t place = 0; place < size; place++) {
            out[code * size + place] = decoder_entry(reader->palette, first + place * stride, code);
        }
    }
}

float matrix_scale(const MatrixReader *reader, int64_t row, int64_t column)
{
    return reader->affine ? decoder_scale(reader->affine, position_of(reader, row, column)) : 1;
}

float matrix_offset(const MatrixReader *reader, int64_t row, int64_t column)
{
    return reader->affine ? decoder_offset(reader->affine, position_of(reader, row, column)) : 0;
}
