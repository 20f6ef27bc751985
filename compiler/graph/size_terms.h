/* The normal form of a run-time size: a sum of terms, each a coefficient times a product of
 * atoms. Terms and atoms are sorted by their hashes, which stand in for their structure. */
#ifndef MILC_GRAPH_SIZE_TERMS_H
#define MILC_GRAPH_SIZE_TERMS_H

#include "graph/size.h"

typedef enum {
    ATOM_VARIABLE,
    ATOM_SUM, /* keeps a product of sums from being multiplied out */
    ATOM_QUOTIENT,
    ATOM_SMALLER,
    ATOM_LARGER,
    ATOM_POSITIVE, /* 1 if its operand is above zero */
    ATOM_ZERO,     /* 1 if its operand is zero */
    ATOM_SELECT,
} AtomKind;

typedef struct {
    int64_t lower;
    int64_t upper;
} Bounds;

typedef struct {
    AtomKind kind;
    const char *name; /* of a variable; otherwise of one that it depends on */
    int operand_count;
    Size operands[3];
    Bounds bounds;
    bool from_data;
    int depth;
    uint64_t hash;
} SizeAtom;

typedef struct {
    int64_t coefficient;
    int count;
    const SizeAtom *const *atoms;
    uint64_t hash; /* of the atoms alone */
} SizeTerm;

typedef struct SizeSum {
    int count;
    const SizeTerm *terms;
    const char *name; /* of a variable that it depends on */
    Bounds bounds;
    bool from_data;
    int depth;
    uint64_t hash;
} SizeSum;

/* Completes an atom whose kind, operands and bounds are set. */
Size size_from_atom(SizeAtom atom);

/* The atom that `a` consists of, or NULL if it is anything more. */
const SizeAtom *size_as_atom(Size a);

Size size_from_term(SizeTerm term);

#endif
