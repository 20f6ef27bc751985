/* Rounding palettes to words and bytes. A palette's scale keeps its largest entry under
 * MILRT_WORD_LIMIT, and the norm of every block that uses it under MILRT_WORD_NORM. */
#include "weights/pack_parts.h"

#include <math.h>
#include <string.h>

enum {
    MOST_ENTRIES = 256,
    /* The least mean magnitude of words. It leaves normal weights 67 dB, and unlike a root mean
     * square it is not propped up by a few huge ones. */
    FINE_WORDS = 512,
    MAGNITUDE_BITS = 24, /* hold the sum of a block's */
};

struct LevelFinder {
    Packing *packing;
    int entries;
    float palette[MOST_ENTRIES];
    double largest;
    uint8_t smallest_code;
    /* For each entry scaled to MILRT_WORD_LIMIT: its square, rounded up, above its magnitude.
     * One sum then gives both. */
    uint64_t sizes[MOST_ENTRIES];
    uint64_t worst_block;
    double palette_magnitudes;

    /* Summed over the whole matrix. */
    double magnitudes;
    double steps;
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
        finder->sizes[i] = (uint64_t)ceil(word * word) << MAGNITUDE_BITS | (uint64_t)fabs(word);
        if (i == 0 || finder->sizes[i] < finder->sizes[finder->smallest_code]) {
            finder->smallest_code = (uint8_t)i;
        }
    }
    finder->worst_block = 0;
    finder->palette_magnitudes = 0;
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
    finder->magnitudes += finder->palette_magnitudes * finest;
    finder->steps += word_step * matrix->fields.palette.rows * matrix->fields.palette.depth;
}

static uint64_t run_size(const uint64_t *sizes, const uint8_t *codes)
{
    uint64_t sum = 0;
    for (const uint8_t *c = codes; c < codes + MILRT_RUN; c += 8) {
        sum += (sizes[c[0]] + sizes[c[1]]) + (sizes[c[2]] + sizes[c[3]]) +
               (sizes[c[4]] + sizes[c[5]]) + (sizes[c[6]] + sizes[c[7]]);
    }
    return sum;
}

void levels_add_row(LevelFinder *finder, int64_t row, uint8_t *codes)
{
    const milrt_group group = finder->packing->matrix->fields.palette;
    if (row % group.rows == 0) {
        start_palette(finder, row);
    }
    memset(codes + group.depth, finder->smallest_code, MILRT_RUN);
    for (int64_t first = 0; first < group.depth; first += MILRT_BLOCK) {
        uint64_t block = 0;
        for (int64_t k = first; k < pack_smaller(first + MILRT_BLOCK, group.depth);
             k += MILRT_RUN) {
            block += run_size(finder->sizes, codes + k);
        }
        const uint64_t squares = block >> MAGNITUDE_BITS;
        finder->worst_block = squares > finder->worst_block ? squares : finder->worst_block;
        finder->palette_magnitudes += (double)(block - (squares << MAGNITUDE_BITS));
    }
    if ((row + 1) % group.rows == 0) {
        finish_palette(finder, row / group.rows);
    }
}

void levels_finish(LevelFinder *finder)
{
    if (finder->magnitudes < finder->steps * FINE_WORDS) {
        finder->packing->verdict |= MILRT_COARSE_LEVELS;
    }
}
