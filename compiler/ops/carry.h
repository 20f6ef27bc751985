/* Carrying values through loops and out of branches, whose nodes must keep one shape. A value whose
 * extents change travels padded, followed by each such extent as an int32 scalar. */
#ifndef MILC_OPS_CARRY_H
#define MILC_OPS_CARRY_H

#include "ops/lowering.h"

/* How one value travels. */
typedef struct {
    Shape shape;
    AxisSet varying; /* padded to a constant extent */
    bool is_list;
    bool has_length;
} Carrier;

/* Whether values of this type can differ in shape. */
bool type_is_flexible(const MilType *type);

/* One that fits just this value. */
Carrier carrier_of(const Value *value);

/* Makes room for `value` too, and returns whether that took a change. An axis that outgrows its
 * padding gets the default bound, and no more after that. */
bool carrier_widen(const Op *op, Carrier *carrier, const Value *value);

/* Appends the nodes that carry `value`. */
void carrier_pack(const Op *op, const Carrier *carrier, const Value *value, NodeList *nodes);

/* The reverse, which advances `*nodes`. */
Value *carrier_unpack(const Op *op, const Carrier *carrier, Node *const **nodes);

#endif
