/* Following a description link by link. Its size is limited, and so is the recursion. */
#include "weights/decoder.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    WORD_BITS = 64,
};

/* Reading. */

static int64_t block_of(const Blocks *blocks, int64_t position)
{
    int64_t block = 0;
    for (int i = 0; i < blocks->rank; i++) {
        const int64_t count = blocks->axes[i].count;
        block = block * count + position / blocks->axes[i].unit % count;
    }
    return block;
}

int64_t vector_position(const Vectors *vectors, int64_t position)
{
    if (vectors->size == 1) {
        return position;
    }
    const int64_t outer = position / (vectors->stride * vectors->size);
    return outer * vectors->stride + position % vectors->stride;
}

bool decoder_keeps(const Decoder *decoder, int64_t position)
{
    return decoder->mask[position / WORD_BITS] >> (position % WORD_BITS) & 1;
}

static int64_t ones_before(const Decoder *decoder, int64_t position)
{
    const uint64_t below = (UINT64_C(1) << (position % WORD_BITS)) - 1;
    const int64_t word = position / WORD_BITS;
    return decoder->ones_before[word] + __builtin_popcountll(decoder->mask[word] & below);
}

/* The last position that has no more than `rank` ones before it. */
static int64_t position_of_one(const Decoder *decoder, int64_t rank)
{
    int64_t low = 0;
    int64_t high = constant_elements(&decoder->link->mask->shape);
    while (high - low > 1) {
        const int64_t middle = low + (high - low) / 2;
        if (ones_before(decoder, middle) <= rank) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

float decoder_scale(const Decoder *decoder, int64_t position)
{
    return decoder_value(decoder->scale, block_of(&decoder->link->scale.blocks, position));
}

float decoder_offset(const Decoder *decoder, int64_t position)
{
    if (!decoder->offset) {
        return 0;
    }
    return decoder_value(decoder->offset, block_of(&decoder->link->offset.blocks, position));
}

float decoder_entry(const Decoder *decoder, int64_t position, int code)
{
    const Compressed *link = decoder->link;
    const int64_t block = block_of(&link->palette.blocks, position);
    const int64_t entry = (block << dtype_bits(link->data->dtype)) + code;
    const int64_t size = link->vectors.size;
    const int64_t place = size == 1 ? 0 : position / link->vectors.stride % size;
    return decoder_value(decoder->palette, entry * size + place);
}

static float stored_value(Elements stored, int64_t position)
{
    const Run run = {position, 1, 1};
    if (dtype_is_float(stored.dtype)) {
        float value = 0;
        elements_read(stored, run, DTYPE_FP32, &value);
        return value;
    }
    uint8_t code = 0;
    elements_read_codes(stored, run, &code);
    return dtype_is_signed(stored.dtype) ? (float)(int8_t)code : (float)code;
}

float decoder_value(const Decoder *decoder, int64_t position)
{
    const Compressed *link = decoder->link;
    const Decoder *data = decoder->data;
    switch (link->kind) {
    case COMPRESSED_STORED:
        return stored_value(decoder->stored, position);
    case COMPRESSED_PALETTE:
        return decoder_entry(decoder, position,
                             (int)decoder_value(data, vector_position(&link->vectors, position)));
    case COMPRESSED_AFFINE:
        return (decoder_value(data, position) - decoder_offset(decoder, position)) *
               decoder_scale(decoder, position);
    case COMPRESSED_SPREAD:
        return decoder_keeps(decoder, position)
                   ? decoder_value(data, ones_before(decoder, position))
                   : 0;
    case COMPRESSED_MASKED:
        return decoder_keeps(decoder, position) ? decoder_value(data, position) : 0;
    case COMPRESSED_PICKED:
        return decoder_value(data, position_of_one(decoder, position));
    case COMPRESSED_REPEAT:
        break;
    }
    return decoder_value(data, vector_position(&link->vectors, position));
}

/* Opening. Each part is told what a stand-in for it should look like. */

static const Decoder *open_link(Evaluator *evaluator, const Compressed *link, StandIn stand_in);

/* Integers span their type, and floats are of order 1. */
static const Decoder *open_codes(Evaluator *evaluator, const Compressed *codes)
{
    const StandIn floats = {.low = -1, .high = 1};
    const StandIn integers = {.kind = STAND_IN_CODES};
    return open_link(evaluator, codes, dtype_is_float(codes->dtype) ? floats : integers);
}

static void open_affine(Evaluator *evaluator, Decoder *decoder, StandIn result)
{
    const Compressed *link = decoder->link;
    const Dtype codes = link->data->dtype;
    const double half_range = dtype_is_float(codes) ? 1 : ldexp(1, dtype_bits(codes) - 1);
    const double scale = fabs(result.high) / half_range;
    decoder->data = open_codes(evaluator, link->data);
    decoder->scale =
        open_link(evaluator, link->scale.values, (StandIn){.low = scale / 2, .high = scale});
    if (link->offset.values) {
        /* Weights are centred on zero, but what must be positive stays so. */
        const double lowest = dtype_is_signed(codes) ? -half_range : 0;
        const double zero = result.low > 0 ? lowest : lowest + half_range;
        decoder->offset =
            open_link(evaluator, link->offset.values, (StandIn){.low = zero, .high = zero});
    }
}

static uint64_t *read_mask(Evaluator *evaluator, const Compressed *link, int64_t bits)
{
    const int64_t repeats = link->mask->kind == COMPRESSED_REPEAT ? link->mask->vectors.size : 1;
    const StandIn stand_in = {
        .kind = STAND_IN_MASK, .bits = bits / repeats, .ones = link->ones / repeats};
    const Decoder *source = open_link(evaluator, link->mask, stand_in);
    uint64_t *words = evaluator_scratch(evaluator, bits / WORD_BITS + 1, sizeof *words);
    if (source->link->kind != COMPRESSED_STORED) {
        for (int64_t i = 0; i < bits; i++) {
            words[i / WORD_BITS] |= (uint64_t)(decoder_value(source, i) != 0) << (i % WORD_BITS);
        }
    } else if (bits > 0) {
        memcpy(words, source->stored.data, (size_t)dtype_bytes(DTYPE_UINT1, bits));
        words[bits / WORD_BITS] &= (UINT64_C(1) << (bits % WORD_BITS)) - 1;
    }
    return words;
}

static void open_mask(Evaluator *evaluator, Decoder *decoder)
{
    const Compressed *link = decoder->link;
    const int64_t bits = constant_elements(&link->mask->shape);
    const int64_t words = bits / WORD_BITS + 1;
    int32_t *before = evaluator_scratch(evaluator, words + 1, sizeof *before);
    decoder->mask = read_mask(evaluator, link, bits);
    decoder->ones_before = before;
    for (int64_t i = 0; i < words; i++) {
        before[i + 1] = before[i] + __builtin_popcountll(decoder->mask[i]);
    }
    if (before[words] != link->ones) {
        fail_at(link->origin->place,
                "%s '%s': the mask keeps %" PRId32 " elements, but there are values for %" PRId64,
                link->origin->op, link->origin->name, before[words], link->ones);
    }
}

static const Decoder *open_link(Evaluator *evaluator, const Compressed *link, StandIn stand_in)
{
    Decoder *decoder = evaluator_scratch(evaluator, 1, sizeof *decoder);
    decoder->link = link;
    if (link->kind == COMPRESSED_STORED) {
        decoder->stored.dtype = link->stored;
        decoder->stored.data = evaluator_literal(evaluator, link->literal, stand_in);
    } else if (link->kind == COMPRESSED_PALETTE) {
        decoder->data = open_codes(evaluator, link->data);
        decoder->palette = open_link(evaluator, link->palette.values, stand_in);
    } else if (link->kind == COMPRESSED_AFFINE) {
        open_affine(evaluator, decoder, stand_in);
    } else {
        if (link->mask) {
            open_mask(evaluator, decoder);
        }
        decoder->data = open_link(evaluator, link->data, stand_in);
    }
    return decoder;
}

const Decoder *decoder_open(Evaluator *evaluator, const Compressed *compressed)
{
    return open_link(evaluator, compressed, stand_in_for(compressed->dtype, &compressed->shape));
}
