/* Quotients, extremes and comparisons of sizes: worked out where bounds allow, else atoms. */
#include "graph/size_terms.h"

#include "steps/sizes.h"

#include <stdlib.h>

enum {
    PROOF_DEPTH = 4,
};

static Size binary_atom(AtomKind kind, Size a, Size b, int64_t lower, int64_t upper)
{
    return size_from_atom(
        (SizeAtom){.kind = kind, .operand_count = 2, .operands = {a, b}, .bounds = {lower, upper}});
}

static Size truth_atom(AtomKind kind, Size a)
{
    return size_from_atom(
        (SizeAtom){.kind = kind, .operand_count = 1, .operands = {a}, .bounds = {0, 1}});
}

static Size divide_by_positive(Size a, int64_t divisor)
{
    Size whole = size_of(milrt_quotient(a.constant, divisor));
    for (int i = 0; a.sum && i < a.sum->count; i++) {
        SizeTerm term = a.sum->terms[i];
        if (term.coefficient % divisor == 0) {
            term.coefficient /= divisor;
            whole = size_add(whole, size_from_term(term));
        }
    }
    const Size rest = size_sub(a, size_times(whole, divisor));
    return size_add(whole, binary_atom(ATOM_QUOTIENT, rest, size_of(divisor),
                                       milrt_quotient(size_lower(rest), divisor),
                                       milrt_quotient(size_upper(rest), divisor)));
}

Size size_div(Size a, Size b)
{
    if (!a.sum && !b.sum) {
        return size_of(milrt_quotient(a.constant, b.constant));
    }
    Size quotient = size_of(0);
    if (size_is(b, 0) || size_divides(b, a, &quotient)) {
        return quotient;
    }
    if (!b.sum) {
        return divide_by_positive(size_times(a, b.constant < 0 ? -1 : 1), llabs(b.constant));
    }
    if (size_lower(a) >= 0 && size_lower(b) >= 0) {
        const int64_t lower = size_lower(b) > 0 ? size_lower(a) / size_upper(b) : 0;
        return binary_atom(ATOM_QUOTIENT, a, b, lower,
                           size_upper(a) / milrt_larger(size_lower(b), 1));
    }
    const int64_t magnitude = milrt_larger(llabs(size_lower(a)), llabs(size_upper(a)));
    return binary_atom(ATOM_QUOTIENT, a, b, -magnitude, magnitude);
}

Size size_div_up(Size a, Size b)
{
    if (size_lower(b) > 0) {
        return size_div(size_add(a, size_plus(b, -1)), b);
    }
    return size_times(size_div(size_times(a, -1), b), -1);
}

/* Whether a <= b always. Bounds alone would miss that min(n, 5) <= n. */
static bool is_at_most(Size a, Size b, int depth)
{
    if (size_lower(size_sub(b, a)) >= 0) {
        return true;
    }
    if (depth == 0) {
        return false;
    }
    const SizeAtom *left = size_as_atom(size_plus(a, -a.constant));
    if (left && (left->kind == ATOM_SMALLER || left->kind == ATOM_LARGER)) {
        const Size limit = size_plus(b, -a.constant);
        const bool first = is_at_most(left->operands[0], limit, depth - 1);
        const bool second = is_at_most(left->operands[1], limit, depth - 1);
        if (left->kind == ATOM_SMALLER ? first || second : first && second) {
            return true;
        }
    }
    const SizeAtom *right = size_as_atom(size_plus(b, -b.constant));
    if (right && (right->kind == ATOM_SMALLER || right->kind == ATOM_LARGER)) {
        const Size value = size_plus(a, -b.constant);
        const bool first = is_at_most(value, right->operands[0], depth - 1);
        const bool second = is_at_most(value, right->operands[1], depth - 1);
        return right->kind == ATOM_LARGER ? first || second : first && second;
    }
    return false;
}

static Size extreme(AtomKind kind, Size a, Size b)
{
    if (is_at_most(a, b, PROOF_DEPTH)) {
        return kind == ATOM_SMALLER ? a : b;
    }
    if (is_at_most(b, a, PROOF_DEPTH)) {
        return kind == ATOM_SMALLER ? b : a;
    }
    int64_t (*const pick)(int64_t, int64_t) = kind == ATOM_SMALLER ? milrt_smaller : milrt_larger;
    const bool swap = !a.sum || (b.sum && size_hash(b) < size_hash(a));
    return binary_atom(kind, swap ? b : a, swap ? a : b, pick(size_lower(a), size_lower(b)),
                       pick(size_upper(a), size_upper(b)));
}

Size size_min(Size a, Size b)
{
    return extreme(ATOM_SMALLER, a, b);
}

Size size_max(Size a, Size b)
{
    return extreme(ATOM_LARGER, a, b);
}

Size size_clamp(Size a, Size lower, Size upper)
{
    return size_min(size_max(a, lower), upper);
}

Size size_less(Size a, Size b)
{
    if (is_at_most(b, a, PROOF_DEPTH)) {
        return size_of(0);
    }
    if (is_at_most(size_plus(a, 1), b, PROOF_DEPTH)) {
        return size_of(1);
    }
    return truth_atom(ATOM_POSITIVE, size_sub(b, a));
}

Size size_less_equal(Size a, Size b)
{
    return size_less(a, size_plus(b, 1));
}

Size size_equals(Size a, Size b)
{
    const Size difference = size_sub(a, b);
    if (size_lower(difference) > 0 || size_upper(difference) < 0 || !difference.sum) {
        return size_of(size_is(difference, 0));
    }
    const int64_t sign = difference.sum->terms[0].coefficient < 0 ? -1 : 1;
    return truth_atom(ATOM_ZERO, size_times(difference, sign));
}

Size size_select(Size truth, Size if_true, Size if_false)
{
    if (!truth.sum || size_same(if_true, if_false)) {
        return size_is(truth, 0) ? if_false : if_true;
    }
    return size_from_atom((SizeAtom){
        .kind = ATOM_SELECT,
        .operand_count = 3,
        .operands = {truth, if_true, if_false},
        .bounds = {milrt_smaller(size_lower(if_true), size_lower(if_false)),
                   milrt_larger(size_upper(if_true), size_upper(if_false))},
    });
}
