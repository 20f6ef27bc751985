/* Reading single elements of a compressed constant, with no dense copy. */
#ifndef MILC_WEIGHTS_DECODER_H
#define MILC_WEIGHTS_DECODER_H

#include "graph/compressed.h"
#include "weights/elements.h"
#include "weights/evaluator.h"

/* One link of a description, with its values at hand. */
typedef struct Decoder {
    const Compressed *link;
    Elements stored;
    const struct Decoder *data;
    const struct Decoder *palette;
    const struct Decoder *scale;
    const struct Decoder *offset;
    const uint64_t *mask;
    const int32_t *ones_before; /* each word of the mask, and its end */
} Decoder;

/* Fails if a blob cannot be read, or a mask disagrees with the count of its values. */
const Decoder *decoder_open(Evaluator *evaluator, const Compressed *compressed);

float decoder_value(const Decoder *decoder, int64_t position);

/* These take the decoder of a link that has what they read. */
bool decoder_keeps(const Decoder *decoder, int64_t position);
float decoder_scale(const Decoder *decoder, int64_t position);
float decoder_offset(const Decoder *decoder, int64_t position);
float decoder_entry(const Decoder *decoder, int64_t position, int code);

/* The position in `data` of the vector that holds `position`. */
int64_t vector_position(const Vectors *vectors, int64_t position);

#endif
