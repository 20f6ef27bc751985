/* All the ops that milc knows. */
#ifndef MILC_OPS_TABLE_H
#define MILC_OPS_TABLE_H

#include "ops/op.h"

/* In the manual's order, ending with NULL. */
extern const OpFamily *const op_families[];

typedef struct {
    Table by_name;
} OpTable;

OpTable op_table(void);

/* NULL if there is none for the op's opset. */
const OpRow *op_table_find(const OpTable *table, const MilOp *op);

/* The first opset in which a parameter exists. */
Opset parameter_since(const Parameter *parameter);

/* For messages: "conv 'stem'", "a, b or c" and "fp16 or fp32". */
const char *op_title(const MilOp *op);
const char *alternatives_string(StringList names);
const char *type_set_string(TypeSet types);

bool type_set_has(TypeSet types, const MilType *type);

#endif
