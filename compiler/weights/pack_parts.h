/* What the files that fill a packed matrix share. */
#ifndef MILC_WEIGHTS_PACK_PARTS_H
#define MILC_WEIGHTS_PACK_PARTS_H

#include "weights/pack.h"

enum {
    PACK_BAND_ROWS = 16, /* read at once */
};

typedef struct {
    const PackedMatrix *matrix;
    Evaluator *evaluator;
    const MatrixReader *reader;
    uint8_t *bytes;
    uint8_t verdict;
} Packing;

static inline int64_t pack_smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* pack_values.c: the codes or values, with a sparse matrix's places and counts. Codes in planes
 * bring their levels. */
void pack_values(Packing *packing);

/* pack_parameters.c */

void pack_palettes(Packing *packing);
void pack_scales(Packing *packing);

/* Notes that integers cannot stand for a matrix that holds `number`. */
void pack_judge_number(Packing *packing, float number);

/* And likewise if a few of its columns far outweigh the rest. */
void pack_judge_columns(Packing *packing);

/* pack_levels.c: rounds each palette as finely as the rows that use it allow. */
typedef struct LevelFinder LevelFinder;

LevelFinder *levels_start(Packing *packing);

/* Takes the rows in order. Padding counts in a norm, so this pads `codes`, by up to a run, with the
 * code of the smallest entry. */
void levels_add_row(LevelFinder *finder, int64_t row, uint8_t *codes);
void levels_finish(LevelFinder *finder);

#endif
