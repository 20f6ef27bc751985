/* The C names of a model's functions and tensors, which the header and the source agree on. */
#ifndef MILC_EMIT_INTERFACE_H
#define MILC_EMIT_INTERFACE_H

#include "compile.h"

typedef struct {
    const Feature *feature;
    BufferKind role;
    Dtype dtype;
    const Shape *shape;
    int64_t elements; /* at the upper bounds */
    bool flexible;
    const char *parameter;
    const char *shape_parameter; /* if it is flexible */
    const char *slot;            /* its position in the call's table of memory */
    const char *macro;           /* the prefix of its macro */
    const char *shapes_table;    /* the array of its enumerated shapes */
} Tensor;

typedef struct {
    const Procedure *procedure;
    const char *name;   /* unique within the model, and safe after a prefix */
    const char *symbol; /* of the entry point */
    const char *macro;  /* the prefix of its macros */
    const char *runner; /* the static function that runs the steps */
    const char *tensors_table;
    LIST(Tensor) tensors; /* states, then inputs, then outputs */
} Entry;

typedef struct {
    const Compilation *compilation;
    const char *name;
    const char *macro;
    LIST(Entry) entries;
} Interface;

Interface interface_of(const Compilation *compilation);

const Tensor *entry_tensor(const Entry *entry, BufferKind role, int feature);

/* Adds the entry point's declarator, followed by `ending`. */
void add_signature(Text *out, const Entry *entry, const char *ending);

/* The first lines of each generated file. */
void add_banner(Text *out, const Interface *interface);

#endif
