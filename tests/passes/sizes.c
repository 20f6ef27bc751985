/* The algebra of run-time sizes, and strided views. */
#include "graph/build.h"
#include "graph/view.h"
#include "support/test.h"

TEST(sizes_cancel_and_divide_exactly)
{
    const Size n = size_variable("n", 1, 100, false);
    const Size m = size_variable("m", 0, 7, true);
    CHECK(size_is(size_sub(size_plus(n, 1), n), 1));
    CHECK(size_same(size_div(size_times(n, 6), size_of(6)), n));
    CHECK(size_same(size_mul(n, m), size_mul(m, n)));

    const Size padded = size_plus(n, 2);
    Size quotient = {0};
    CHECK(size_divides(size_times(padded, 2), size_mul(size_times(padded, 8), m), &quotient));
    CHECK(size_same(quotient, size_times(m, 4)));
    CHECK(size_divides(m, size_mul(padded, m), &quotient) && size_same(quotient, padded));
    CHECK(!size_divides(n, padded, &quotient));
    CHECK(!size_divides(size_of(4), size_times(n, 6), &quotient));
    CHECK(size_is_from_data(size_add(n, m)) && !size_is_from_data(padded));
}

TEST(sizes_keep_bounds)
{
    const Size n = size_variable("n", 1, 100, false);
    const Size signed_n = size_variable("s", -5, 9, true);
    CHECK_STRING(size_string(size_div(size_plus(n, 1), size_of(2))), "1..50");
    CHECK_STRING(size_string(size_div_up(n, size_of(8))), "1..13");
    CHECK_STRING(size_string(size_div(signed_n, size_of(-2))), "-5..2");
    CHECK_STRING(size_string(size_div(size_of(200), n)), "2..200");
    CHECK_STRING(size_string(size_div(n, signed_n)), "-100..100");
    CHECK_STRING(size_string(size_mul(n, signed_n)), "-500..900");
    CHECK_STRING(size_string(size_clamp(signed_n, size_of(0), n)), "0..9");
    CHECK(size_is(size_variable("one", 3, 3, false), 3));
    CHECK(size_is(size_div(size_of(-7), size_of(2)), -4));
    CHECK(size_is(size_div(n, size_of(0)), 0));
}

TEST(comparisons_of_sizes_are_settled_when_they_can_be)
{
    const Size n = size_variable("n", 1, 100, false);
    const Size m = size_variable("m", 1, 100, false);
    CHECK(size_is(size_less(n, size_plus(n, 1)), 1));
    CHECK(size_is(size_less_equal(size_min(n, m), n), 1));
    CHECK(size_is(size_less(size_max(n, m), m), 0));
    CHECK(size_is(size_equals(n, size_of(0)), 0));
    CHECK(size_same(size_equals(n, m), size_equals(m, n)));
    CHECK(size_same(size_max(size_max(n, m), n), size_max(m, n)));
    CHECK(!size_is_constant(size_less(n, m)));
    CHECK(size_same(size_select(size_less(n, m), n, n), n));
}

static void overflow_a_size(void *unused)
{
    (void)unused;
    const Size huge = size_variable("huge", 0, INT32_MAX, true);
    size_mul(size_mul(huge, huge), huge);
}

TEST(a_size_that_could_overflow_is_refused)
{
    CHECK_CONTAINS(attempt(overflow_a_size, NULL), "can exceed 2^61");
}

static Shape fixed_shape(int rank, int64_t a, int64_t b, int64_t c)
{
    return shape_of(rank, (int64_t[]){a, b, c});
}

TEST(merging_transposed_axes_needs_no_copy)
{
    const Shape shape = fixed_shape(3, 2, 3, 4);
    const View dense = view_dense(NULL, &shape, NULL);
    View view = view_transpose(&dense, (int[]){1, 0, 2});
    const Shape merged = fixed_shape(2, 6, 4, 0);
    CHECK(view_reshape(&view, &merged));
    CHECK(!view_is_dense(&view));
    const int64_t rows[] = {0, 12, 4, 16, 8, 20};
    for (int i = 0; i < COUNT_OF(rows); i++) {
        CHECK_INTEGER(view_axis_offset(&view.axes[0], i), rows[i]);
    }

    /* Two rows of three cut across runs of two. */
    const Shape crosswise = fixed_shape(3, 2, 3, 4);
    CHECK(!view_reshape(&view, &crosswise));
    CHECK(shape_same(&view.shape, &merged));

    Range ranges[2];
    ranges_along(&merged, 0, (Range){size_of(1), size_of(2), 1}, ranges);
    CHECK(!view_slice(&view, ranges));
    ranges_along(&merged, 0, (Range){size_of(2), size_of(4), 1}, ranges);
    CHECK(view_slice(&view, ranges));
    CHECK_INTEGER(view.offset.constant + view_axis_offset(&view.axes[0], 3), 20);
}

TEST(views_split_axes_of_run_time_extent)
{
    const Size n = size_variable("n", 1, 100, false);
    const Shape shape = SHAPE(size_of(8), size_times(n, 4));
    const View dense = view_dense(NULL, &shape, NULL);
    View view = view_transpose(&dense, (int[]){1, 0});
    CHECK(view_reshape(&view, &SHAPE(n, size_of(4), size_of(2), size_of(4))));
    CHECK(size_is(view_inner_stride(&view, 0), 4));
    CHECK(size_same(view_inner_stride(&view, 2), size_times(n, 16)));
}
