#include "graph/shape.h"

#include "base/diagnostic.h"

static void append(Shape *shape, Size extent)
{
    if (shape->rank == MAX_RANK) {
        fail("an op in this model needs a tensor of more than %d axes", MAX_RANK);
    }
    shape->dims[shape->rank++] = extent;
}

Shape shape_of(int rank, const int64_t *dims)
{
    Shape shape = {0};
    for (int i = 0; i < rank; i++) {
        append(&shape, size_of(dims[i]));
    }
    return shape;
}

Shape shape_with(const Shape *shape, int axis, Size extent)
{
    Shape result = *shape;
    result.dims[axis] = extent;
    return result;
}

Shape shape_insert(const Shape *shape, int axis, Size extent)
{
    Shape outer = shape_part(shape, 0, axis);
    append(&outer, extent);
    const Shape inner = shape_part(shape, axis, shape->rank);
    return shape_join(&outer, &inner);
}

Shape shape_remove(const Shape *shape, int axis)
{
    const Shape outer = shape_part(shape, 0, axis);
    const Shape inner = shape_part(shape, axis + 1, shape->rank);
    return shape_join(&outer, &inner);
}

Shape shape_part(const Shape *shape, int first, int end)
{
    Shape result = {0};
    for (int i = first; i < end; i++) {
        append(&result, shape->dims[i]);
    }
    return result;
}

Shape shape_join(const Shape *outer, const Shape *inner)
{
    Shape result = *outer;
    for (int i = 0; i < inner->rank; i++) {
        append(&result, inner->dims[i]);
    }
    return result;
}

Shape shape_permute(const Shape *shape, const int *permutation)
{
    Shape result = {0};
    for (int i = 0; i < shape->rank; i++) {
        append(&result, shape->dims[permutation[i]]);
    }
    return result;
}

void invert_permutation(const int *permutation, int rank, int *inverse)
{
    for (int i = 0; i < rank; i++) {
        inverse[permutation[i]] = i;
    }
}

Size shape_product(const Shape *shape, int first, int end)
{
    Size product = size_of(1);
    for (int i = first; i < end; i++) {
        product = size_mul(product, shape->dims[i]);
    }
    return product;
}

Size shape_elements(const Shape *shape)
{
    return shape_product(shape, 0, shape->rank);
}

bool shape_same(const Shape *a, const Shape *b)
{
    bool same = a->rank == b->rank;
    for (int i = 0; same && i < a->rank; i++) {
        same = size_same(a->dims[i], b->dims[i]);
    }
    return same;
}

bool shape_is_constant(const Shape *shape)
{
    bool constant = true;
    for (int i = 0; i < shape->rank; i++) {
        constant &= size_is_constant(shape->dims[i]);
    }
    return constant;
}

const char *shape_string(const Shape *shape)
{
    StringList dims = {0};
    for (int i = 0; i < shape->rank; i++) {
        LIST_PUSH(dims, size_string(shape->dims[i]));
    }
    return string_format("[%s]", string_join(&dims, ", "));
}

int64_t constant_elements(const Shape *shape)
{
    return shape_elements(shape).constant;
}
