/* Finding the runtime's routines by name. */
#include "weights/routines.h"

#include "core/arrays.h"

#include <assert.h>

typedef struct {
    const char *name;
    milrt_unary *unary;
    milrt_binary *binary;
    milrt_ternary *ternary;
    milrt_with_number *with_number;
} Routine;

#define UNARY(routine) {.name = #routine, .unary = milrt_##routine},
#define BINARY(routine) {.name = #routine, .binary = milrt_##routine},
#define TERNARY(routine) {.name = #routine, .ternary = milrt_##routine},
#define WITH_NUMBER(routine) {.name = #routine, .with_number = milrt_##routine},

/* clang-format off */
static const Routine routines[] = {
    MILRT_UNARY_ROUTINES(UNARY)
    MILRT_BINARY_ROUTINES(BINARY)
    MILRT_TERNARY_ROUTINES(TERNARY)
    MILRT_NUMBER_ROUTINES(WITH_NUMBER)
};
/* clang-format on */

static const Routine *find_routine(const Node *map)
{
    const Node *last = map->inputs.items[map->inputs.count - 1];
    const char *name = operator_routine(map->as.op, dtype_is_float(last->dtype));
    name = name ? name : operator_info(map->as.op)->with_number;
    assert(name);
    int index = 0;
    while (!string_equal(routines[index].name, name)) {
        index++;
        assert(index < COUNT_OF(routines));
    }
    return &routines[index];
}

void routine_apply(const Node *map, float *lanes, int32_t count)
{
    if (map->as.op == OP_RETYPE) {
        return;
    }
    const milrt_strips strips = milrt_scalar_strips(lanes, FOLD_LANES, count);
    const Routine *routine = find_routine(map);
    if (routine->unary) {
        routine->unary(&strips, 0, 0);
    } else if (routine->binary) {
        routine->binary(&strips, 0, 0, 1);
    } else if (routine->ternary) {
        routine->ternary(&strips, 0, 0, 1, 2);
    } else {
        routine->with_number(&strips, 0, 0, lanes[FOLD_LANES]);
    }
}
