/* Constant nodes: what they are made from, and their values. */
#ifndef MILC_WEIGHTS_CONSTANT_H
#define MILC_WEIGHTS_CONSTANT_H

#include "weights/elements.h"
#include "weights/evaluator.h"

/* The i-th thing that `node` reads, as a walk over the node returned. A view reads one thing. */
const Node *constant_operand(const Node *node, int index, Walk *walk);

/* Lists `node` and what it is made from, operands first and each once, leaving out nodes that are
 * in `seen`. Each node listed is entered there, under constant_key, as itself. */
NodeList constant_parts(const Node *node, Table *seen);
const char *constant_key(const Node *node);

/* The model's name for the largest literal or compressed node near the top of `node`, or NULL. */
const char *constant_name(const Node *node);

/* Dense and row-major: a literal's own bytes, and otherwise unrounded lanes. */
Elements constant_evaluate(Evaluator *evaluator, const Node *node);

#endif
