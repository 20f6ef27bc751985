/* Calls the sample model, compiled under the name `scale`, and prints its factor. */
#include "scale.h"

#include <stdio.h>

int main(void)
{
    static _Alignas(SCALE_ALIGNMENT) char arena[SCALE_ARENA_BYTES(1) + 1];
    const milrt_context context = {
        .weights = scale_weights, .arena = arena, .arena_bytes = sizeof arena};
    const float x[64] = {[63] = 1};
    float y[64] = {0};
    const milrt_status status = scale_main(&context, x, y);
    printf("%g\n", (double)y[63]);
    return status != MILRT_OK;
}
