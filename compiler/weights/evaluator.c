/* Short-lived memory, and the choice between blobs and stand-ins. */
#include "weights/evaluator.h"

#include "read/blob.h"

#include <stdlib.h>

enum {
    ALIGNMENT = 64,
};

/* Lies just before each piece of scratch, in a ring with the others. */
typedef struct Piece {
    struct Piece *previous;
    struct Piece *next;
    void *allocation;
} Piece;

struct Evaluator {
    Piece ring;
    bool random;
};

static void clear_on_release(void *evaluator)
{
    evaluator_clear(evaluator);
}

Evaluator *evaluator_new(bool random)
{
    Evaluator *evaluator = NEW(Evaluator);
    *evaluator = (Evaluator){{&evaluator->ring, &evaluator->ring, NULL}, random};
    memory_adopt(evaluator, clear_on_release);
    return evaluator;
}

const void *evaluator_literal(Evaluator *evaluator, const MilValue *literal, StandIn stand_in)
{
    if (!evaluator->random || !literal->blob_file) {
        return mil_value_data(literal);
    }
    const int64_t bytes = dtype_bytes(literal->type->dtype, mil_type_elements(literal->type));
    uint8_t *data = evaluator_scratch(evaluator, bytes, 1);
    stand_in_fill(&stand_in, literal, data);
    return data;
}

void *evaluator_scratch(Evaluator *evaluator, int64_t count, size_t size)
{
    const bool fits = (uint64_t)count <= SIZE_MAX / 2 / size;
    char *allocation = fits ? calloc(1, sizeof(Piece) + ALIGNMENT + (size_t)count * size) : NULL;
    if (!allocation) {
        fail("out of memory while writing the weights");
    }
    char *scratch = allocation + sizeof(Piece);
    scratch += (ALIGNMENT - (uintptr_t)scratch % ALIGNMENT) % ALIGNMENT;
    Piece *piece = (Piece *)(void *)scratch - 1;
    *piece = (Piece){&evaluator->ring, evaluator->ring.next, allocation};
    piece->previous->next = piece;
    piece->next->previous = piece;
    return scratch;
}

void evaluator_release(void *scratch)
{
    const Piece *piece = (Piece *)scratch - 1;
    piece->previous->next = piece->next;
    piece->next->previous = piece->previous;
    free(piece->allocation);
}

void evaluator_clear(Evaluator *evaluator)
{
    Piece *ring = &evaluator->ring;
    for (Piece *piece = ring->next; piece != ring;) {
        void *allocation = piece->allocation;
        piece = piece->next;
        free(allocation);
    }
    ring->previous = ring;
    ring->next = ring;
}
