/* The contents of a model's weights file. Items are recipes: their sizes follow from the program
 * text alone, and no value is read until the file is written. */
#ifndef MILC_WEIGHTS_STORE_H
#define MILC_WEIGHTS_STORE_H

#include "base/options.h"
#include "graph/graph.h"

typedef struct WeightItem WeightItem;

/* Fills `bytes`, which are zeroed and aligned, for an item. */
typedef void WeightPacker(const WeightItem *item, uint8_t *bytes);

struct WeightItem {
    const Node *node;   /* the constant that it holds */
    const char *format; /* for people, and part of the layout's hash: "fp16", "4-bit palettes" */
    int64_t bytes;
    int64_t alignment; /* at most the target's */
    WeightPacker *pack;
    const void *recipe;          /* for `pack` */
    struct Evaluator *evaluator; /* set while `pack` runs: it reads values through this */

    /* The model's name for the literal or compressed node at its heart, or NULL. */
    const char *source_name;
    const char *name; /* set by planning: its member of the layout struct */
    int64_t offset;   /* set by store_finish */
};

typedef struct {
    const Options *options;
    LIST(WeightItem *) items;
    Table by_identity;
    struct Identities *identities;

    /* Set by store_finish. */
    int64_t bytes;
    uint64_t layout;
} WeightStore;

WeightStore *store_new(const Options *options);

/* Adds a copy of `item`, unless one with the same format holds the same constant already.
 * Constants are the same if they are made alike from the same blobs, in whichever function. */
WeightItem *store_add(WeightStore *store, const WeightItem *item);

/* A constant node's elements, dense and row-major, as `dtype`. */
WeightItem *store_add_tensor(WeightStore *store, const Node *node, Dtype dtype);

/* Lays the items out, in order, after a milrt_weights_header. Each must have its name by now. */
void store_finish(WeightStore *store);

/* Hands the whole file to `sink`, piece by piece. With `random`, blobs are replaced by seeded
 * stand-ins and no weight file is opened. */
typedef void WeightSink(void *context, const void *bytes, size_t count);
void store_write(const WeightStore *store, bool random, WeightSink *sink, void *context);

#endif
