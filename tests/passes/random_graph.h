/* Seeded random MIL functions, each with its results worked out by plain loops. */
#ifndef MILC_TESTS_RANDOM_GRAPH_H
#define MILC_TESTS_RANDOM_GRAPH_H

#include "support/test.h"

enum {
    GRAPH_MAX_RANK = 4,
};

typedef struct {
    const char *name;
    int rank;
    int32_t dims[GRAPH_MAX_RANK];
    double *elements;
} GraphValue;

typedef LIST(GraphValue) GraphValues;

typedef struct {
    const char *text; /* of one `func` */
    GraphValues inputs;
    GraphValues outputs;
} RandomGraph;

/* With `flexible`, the compiler is told only bounds for the inputs' sizes. */
RandomGraph random_graph(const char *name, int op_count, bool flexible);

int graph_value_count(const GraphValue *value);

#endif
