/* Sums and products of sizes, in normal form. */
#include "graph/size_terms.h"

#include "base/diagnostic.h"
#include "base/hash.h"
#include "base/integer.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_TERMS = 256,
    MAX_DEPTH = 1024,
};

/* Small enough that the sum of two checked values cannot overflow. */
static const int64_t LIMIT = INT64_C(1) << 61;

static int64_t checked(int64_t value)
{
    if (value > LIMIT || value < -LIMIT) {
        fail("a size or position in this model can exceed 2^61; if it has flexible inputs, "
             "narrow them with --shape");
    }
    return value;
}

static int64_t checked_product(int64_t a, int64_t b)
{
    int64_t product = 0;
    return checked(__builtin_mul_overflow(a, b, &product) ? INT64_MAX : product);
}

static Bounds multiply_bounds(Bounds a, Bounds b)
{
    const int64_t corners[] = {checked_product(a.lower, b.lower), checked_product(a.lower, b.upper),
                               checked_product(a.upper, b.lower),
                               checked_product(a.upper, b.upper)};
    Bounds result = {corners[0], corners[0]};
    for (int i = 1; i < COUNT_OF(corners); i++) {
        result.lower = corners[i] < result.lower ? corners[i] : result.lower;
        result.upper = corners[i] > result.upper ? corners[i] : result.upper;
    }
    return result;
}

static Size make_sum(int64_t constant, const SizeTerm *terms, int count)
{
    if (count == 0) {
        return size_of(constant);
    }
    SizeSum *sum = NEW(SizeSum);
    sum->count = count;
    sum->terms = terms;
    for (int i = 0; i < count; i++) {
        Bounds bounds = {terms[i].coefficient, terms[i].coefficient};
        for (int j = 0; j < terms[i].count; j++) {
            const SizeAtom *atom = terms[i].atoms[j];
            bounds = multiply_bounds(bounds, atom->bounds);
            sum->name = sum->name ? sum->name : atom->name;
            sum->from_data |= atom->from_data;
            sum->depth = atom->depth > sum->depth ? atom->depth : sum->depth;
        }
        sum->bounds.lower = checked(sum->bounds.lower + bounds.lower);
        sum->bounds.upper = checked(sum->bounds.upper + bounds.upper);
        sum->hash = hash_integer(sum->hash ^ terms[i].hash, (uint64_t)terms[i].coefficient);
    }
    if (count > MAX_TERMS || sum->depth > MAX_DEPTH) {
        fail("the arithmetic on this model's run-time sizes is too involved; pin its inputs with "
             "--shape");
    }
    return (Size){checked(constant), sum};
}

Size size_of(int64_t constant)
{
    return (Size){checked(constant), NULL};
}

Size size_from_term(SizeTerm term)
{
    if (term.count == 0 || term.coefficient == 0) {
        return size_of(term.coefficient);
    }
    if (term.count == 1 && term.atoms[0]->kind == ATOM_SUM) {
        return size_times(term.atoms[0]->operands[0], term.coefficient);
    }
    term.hash = 0;
    for (int i = 0; i < term.count; i++) {
        term.hash = hash_integer(term.hash, term.atoms[i]->hash);
    }
    return make_sum(0, duplicate(&term, sizeof term), 1);
}

static const SizeAtom *const *complete_atom(SizeAtom atom)
{
    atom.hash = atom.kind == ATOM_VARIABLE ? hash_string(0, atom.name) : (uint64_t)atom.kind;
    for (int i = 0; i < atom.operand_count; i++) {
        const SizeSum *sum = atom.operands[i].sum;
        atom.hash = hash_integer(atom.hash, size_hash(atom.operands[i]));
        if (sum) {
            atom.name = atom.name ? atom.name : sum->name;
            atom.from_data |= sum->from_data;
            atom.depth = sum->depth >= atom.depth ? sum->depth + 1 : atom.depth;
        }
    }
    const SizeAtom **list = NEW(const SizeAtom *);
    list[0] = duplicate(&atom, sizeof atom);
    return list;
}

Size size_from_atom(SizeAtom atom)
{
    if (atom.bounds.lower >= atom.bounds.upper) {
        return size_of(atom.bounds.lower);
    }
    return size_from_term((SizeTerm){.coefficient = 1, .count = 1, .atoms = complete_atom(atom)});
}

const SizeAtom *size_as_atom(Size a)
{
    const bool single = a.sum && a.constant == 0 && a.sum->count == 1 &&
                        a.sum->terms[0].coefficient == 1 && a.sum->terms[0].count == 1;
    return single ? a.sum->terms[0].atoms[0] : NULL;
}

Size size_variable(const char *name, int64_t lower, int64_t upper, bool from_data)
{
    return size_from_atom((SizeAtom){
        .kind = ATOM_VARIABLE, .name = name, .bounds = {lower, upper}, .from_data = from_data});
}

Size size_add(Size a, Size b)
{
    const int64_t constant = checked(a.constant + b.constant);
    if (!a.sum || !b.sum) {
        return (Size){constant, a.sum ? a.sum : b.sum};
    }
    SizeTerm *terms = NEW_ARRAY(SizeTerm, a.sum->count + b.sum->count);
    int count = 0;
    int i = 0;
    int j = 0;
    while (i < a.sum->count || j < b.sum->count) {
        const SizeTerm *left = i < a.sum->count ? &a.sum->terms[i] : NULL;
        const SizeTerm *right = j < b.sum->count ? &b.sum->terms[j] : NULL;
        int64_t coefficient = 0;
        if (left && (!right || left->hash <= right->hash)) {
            terms[count] = a.sum->terms[i++];
            coefficient += left->coefficient;
        }
        if (right && (!left || right->hash <= left->hash)) {
            terms[count] = b.sum->terms[j++];
            coefficient += right->coefficient;
        }
        terms[count].coefficient = checked(coefficient);
        count += coefficient != 0;
    }
    return make_sum(constant, terms, count);
}

Size size_sub(Size a, Size b)
{
    return size_add(a, size_times(b, -1));
}

Size size_plus(Size a, int64_t b)
{
    return size_add(a, size_of(b));
}

/* a * multiplier / divisor, where the division is exact. */
static Size rescale(Size a, int64_t multiplier, int64_t divisor)
{
    const int count = a.sum && multiplier != 0 ? a.sum->count : 0;
    SizeTerm *terms = count > 0 ? duplicate(a.sum->terms, (size_t)count * sizeof *terms) : NULL;
    for (int i = 0; i < count; i++) {
        terms[i].coefficient = checked_product(terms[i].coefficient / divisor, multiplier);
    }
    return make_sum(checked_product(a.constant / divisor, multiplier), terms, count);
}

Size size_times(Size a, int64_t b)
{
    return b == 1 ? a : rescale(a, b, 1);
}

/* `a` as one term, with a sum wrapped in an atom after its common factor is taken out. */
static SizeTerm as_term(Size a)
{
    if (!a.sum) {
        return (SizeTerm){.coefficient = a.constant};
    }
    if (a.constant == 0 && a.sum->count == 1) {
        return a.sum->terms[0];
    }
    int64_t factor = a.constant;
    for (int i = 0; i < a.sum->count; i++) {
        factor = greatest_common_divisor(llabs(a.sum->terms[i].coefficient), llabs(factor));
    }
    factor = a.sum->terms[0].coefficient < 0 ? -factor : factor;
    const Size rest = rescale(a, 1, factor);
    const SizeAtom sum = {.kind = ATOM_SUM,
                          .operand_count = 1,
                          .operands = {rest},
                          .bounds = {size_lower(rest), size_upper(rest)}};
    return (SizeTerm){.coefficient = factor, .count = 1, .atoms = complete_atom(sum)};
}

Size size_mul(Size a, Size b)
{
    if (!a.sum || !b.sum) {
        return a.sum ? size_times(a, b.constant) : size_times(b, a.constant);
    }
    const SizeTerm left = as_term(a);
    const SizeTerm right = as_term(b);
    const int count = left.count + right.count;
    if (count > MAX_TERMS) {
        fail("a product of this model's run-time sizes has over %d factors", MAX_TERMS);
    }
    const SizeAtom **atoms = NEW_ARRAY(const SizeAtom *, count);
    for (int i = 0, j = 0; i + j < count;) {
        if (j == right.count || (i < left.count && left.atoms[i]->hash <= right.atoms[j]->hash)) {
            atoms[i + j] = left.atoms[i];
            i++;
        } else {
            atoms[i + j] = right.atoms[j];
            j++;
        }
    }
    const int64_t coefficient = checked_product(left.coefficient, right.coefficient);
    return size_from_term((SizeTerm){.coefficient = coefficient, .count = count, .atoms = atoms});
}

bool size_divides(Size divisor, Size a, Size *quotient)
{
    const SizeTerm below = as_term(divisor);
    const SizeTerm above = as_term(a);
    if (below.coefficient == 0 || above.coefficient % below.coefficient != 0) {
        return false;
    }
    if (!a.sum) {
        *quotient = size_of(a.constant / below.coefficient);
        return !divisor.sum || a.constant == 0;
    }
    const SizeAtom **atoms = NEW_ARRAY(const SizeAtom *, above.count);
    int count = 0;
    int cancelled = 0;
    for (int i = 0; i < above.count; i++) {
        if (cancelled < below.count && below.atoms[cancelled]->hash == above.atoms[i]->hash) {
            cancelled++;
        } else {
            atoms[count++] = above.atoms[i];
        }
    }
    *quotient = size_from_term((SizeTerm){
        .coefficient = above.coefficient / below.coefficient, .count = count, .atoms = atoms});
    return cancelled == below.count;
}

bool size_is_constant(Size a)
{
    return !a.sum;
}

bool size_is(Size a, int64_t constant)
{
    return !a.sum && a.constant == constant;
}

bool size_same(Size a, Size b)
{
    return a.constant == b.constant &&
           (a.sum == b.sum || (a.sum && b.sum && a.sum->hash == b.sum->hash));
}

bool size_is_from_data(Size a)
{
    return a.sum && a.sum->from_data;
}

int64_t size_lower(Size a)
{
    return a.constant + (a.sum ? a.sum->bounds.lower : 0);
}

int64_t size_upper(Size a)
{
    return a.constant + (a.sum ? a.sum->bounds.upper : 0);
}

uint64_t size_hash(Size a)
{
    return hash_integer(a.sum ? a.sum->hash : 0, (uint64_t)a.constant);
}

const char *size_string(Size a)
{
    if (!a.sum) {
        Text text = {0};
        text_add_integer(&text, a.constant);
        return text_string(&text);
    }
    return string_format("%" PRId64 "..%" PRId64, size_lower(a), size_upper(a));
}
