/* Extents, strides and positions: each a constant, or a run-time integer with bounds.
 * Sizes are kept in a normal form, so that (n + 1) - n is 1 and (6 * n) / 6 is n. */
#ifndef MILC_GRAPH_SIZE_H
#define MILC_GRAPH_SIZE_H

#include <stdbool.h>
#include <stdint.h>

/* `constant` plus, unless `sum` is NULL, terms known at run time. */
typedef struct {
    int64_t constant;
    const struct SizeSum *sum;
} Size;

Size size_of(int64_t constant);

/* A new unknown. Generated code defines it, and checks its bounds, before anything uses it.
 * `from_data` tells a value read from a tensor from the size of an input. */
Size size_variable(const char *name, int64_t lower, int64_t upper, bool from_data);

Size size_add(Size a, Size b);
Size size_sub(Size a, Size b);
Size size_mul(Size a, Size b);
Size size_div(Size a, Size b); /* rounds down; by zero gives zero */
Size size_div_up(Size a, Size b);
Size size_min(Size a, Size b);
Size size_max(Size a, Size b);
Size size_clamp(Size a, Size lower, Size upper);
Size size_plus(Size a, int64_t b);
Size size_times(Size a, int64_t b);

/* These give 1 or 0. Combine such truths with size_mul (and) and size_max (or). */
Size size_less(Size a, Size b);
Size size_less_equal(Size a, Size b);
Size size_equals(Size a, Size b);
Size size_select(Size truth, Size if_true, Size if_false);

/* What is known now. An answer of false may mean "not provably". */
bool size_is_constant(Size a);
bool size_is(Size a, int64_t constant);
bool size_same(Size a, Size b);
bool size_divides(Size divisor, Size a, Size *quotient);
bool size_is_from_data(Size a);
int64_t size_lower(Size a);
int64_t size_upper(Size a);
uint64_t size_hash(Size a);

/* For messages: "64", or "1..448". */
const char *size_string(Size a);

#endif
