/* Rounding palettes to words and bytes. A palette's scale keeps its largest entry under
 * MILRT_WORD_LIMIT, and the norm of every block that uses it under MILRT_WORD_NORM. */
#include "weights/pack_parts.h"

#include <math.h>

enum {
    MOST_ENTRIES = 256,
    /* Words of a smaller root mean square leave less than 68 dB. */
    FINE_WORDS = 725,
};

struct LevelFinder {
    Packing *packing;
    int entries;
    float palette[MOST_ENTRIES];
    double largest;
    /* Of the entries scaled to MILRT_WORD_LIMIT, rounded up, so that sums are exact. */
    uint32_t squares[MOST_ENTRIES];
    uint64_t worst_block;
    double palette_squares;

    /* Over the whole matrix. */
    double signal;
    double squared_steps;
};

LevelFinder *levels_start(Packing *packing)
{
    LevelFinder *finder = evaluator_scratch(packing->evaluator, 1, sizeof *finder);
    finder->packing = packing;
    finder->entries = 1 << packing->matrix->fields.bits;
    return finder;
}

static void start_palette(LevelFinder *finder, int64_t row)
{
    matrix_read_palette(finder->packing->reader, row, 0, finder->palette);
    finder->largest = 0;
    for (int i = 0; i < finder->entries; i++) {
        if (!isfinite(finder->palette[i])) {
            finder->palette[i] = 0; /* the verdict will keep these levels from being used */
        }
        finder->largest = fmax(finder->largest, fabsf(finder->palette[i]));
    }
    const double gain = finder->largest > 0 ? MILRT_WORD_LIMIT / finder->largest : 0;
    for (int i = 0; i < finder->entries; i++) {
        const double word = finder->palette[i] * gain;
        finder->squares[i] = (uint32_t)ceil(word * word);
    }
    finder->worst_block = 0;
    finder->palette_squares = 0;
}

static long level(float entry, double step)
{
    return step > 0 ? lround(entry / step) : 0;
}

static void finish_palette(LevelFinder *finder, int64_t group)
{
    const PackedMatrix *matrix = finder->packing->matrix;
    const double finest = finder->largest / MILRT_WORD_LIMIT;
    const double word_step = finest * fmax(1, sqrt((double)finder->worst_block) / MILRT_WORD_NORM);
    const double byte_step = finder->largest / MILRT_BYTE_LIMIT;
    uint8_t *record = finder->packing->bytes + matrix->layout.levels +
                      (uint64_t)group * matrix->layout.level_bytes;
    element_set_number(DTYPE_FP32, record, 0, word_step);
    element_set_number(DTYPE_FP32, record, 1, byte_step);

    uint8_t *planes = record + sizeof(milrt_levels);
    const int plane = milrt_plane_bytes(matrix->fields.bits);
    for (int i = 0; i < finder->entries; i++) {
        const uint16_t word = (uint16_t)level(finder->palette[i], word_step);
        planes[i] = (uint8_t)word;
        planes[plane + i] = (uint8_t)(word >> 8);
        if (matrix->fields.prepared_for == MILRT_BYTES) {
            planes[2 * plane + i] =
                (uint8_t)(level(finder->palette[i], byte_step) + MILRT_BYTE_ZERO);
        }
    }
    finder->signal += finder->palette_squares * finest * finest;
    finder->squared_steps +=
        word_step * word_step * matrix->fields.palette.rows * matrix->fields.palette.depth;
}

/* Eight squares fit in 32 bits. */
static uint64_t run_squares(const uint32_t *squares, const uint8_t *codes)
{
    uint64_t sum = 0;
    for (const uint8_t *c = codes; c < codes + MILRT_RUN; c += 8) {
        sum += (squares[c[0]] + squares[c[1]]) + (squares[c[2]] + squares[c[3]]) +
               (squares[c[4]] + squares[c[5]]) + (squares[c[6]] + squares[c[7]]);
    }
    return sum;
}

void levels_add_row(LevelFinder *finder, int64_t row, const uint8_t *codes)
{
    const milrt_group group = finder->packing->matrix->fields.palette;
    if (row % group.rows == 0) {
        start_palette(finder, row);
    }
    for (int64_t first = 0; first < group.depth; first += MILRT_BLOCK) {
        uint64_t block = 0;
        for (int64_t k = first; k < pack_smaller(first + MILRT_BLOCK, group.depth);
             k += MILRT_RUN) {
            block += run_squares(finder->squares, codes + k);
        }
        finder->worst_block = block > finder->worst_block ? block : finder->worst_block;
        finder->palette_squares += (double)block;
    }
    if ((row + 1) % group.rows == 0) {
        finish_palette(finder, row / group.rows);
    }
}

void levels_finish(LevelFinder *finder)
{
    if (finder->signal < finder->squared_steps * FINE_WORDS * FINE_WORDS) {
        finder->packing->verdict |= MILRT_COARSE_LEVELS;
    }
}
