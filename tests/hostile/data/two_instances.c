/* Two instances of one model, called at once from two threads: first with a pool of threads each,
 * then with one pool between them. Their results must have the bits of a call on one thread. */
#include "busy.h"
#include "milrt_pool.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    THREADS = 3,
    CALLS = 2,
};

typedef struct {
    milrt_context context;
    milrt_status status;
    milrt_f16 state[BUSY_MAIN_TOTAL_ELEMENTS];
    milrt_f16 output[BUSY_MAIN_Y_ELEMENTS];
} Instance;

static float input[BUSY_MAIN_X_ELEMENTS];

static Instance *new_instance(milrt_thread_pool *pool)
{
    Instance *instance = calloc(1, sizeof *instance);
    instance->context = (milrt_context){
        .weights = busy_weights,
        .arena = aligned_alloc(BUSY_ALIGNMENT, BUSY_ARENA_BYTES(THREADS)),
        .arena_bytes = BUSY_ARENA_BYTES(THREADS),
        .threads = pool ? THREADS : 1,
        .parallel_for = pool ? milrt_pool_parallel_for : NULL,
        .pool = pool,
    };
    return instance;
}

static void *call_model(void *argument)
{
    Instance *instance = argument;
    for (int call = 0; call < CALLS && instance->status == MILRT_OK; call++) {
        instance->status = busy_main(&instance->context, instance->state, input, instance->output);
    }
    return NULL;
}

static bool pair_agrees(const Instance *alone, milrt_thread_pool *first, milrt_thread_pool *second)
{
    Instance *instances[] = {new_instance(first), new_instance(second)};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        if (pthread_create(&threads[i], NULL, call_model, instances[i]) != 0) {
            abort();
        }
    }
    bool agrees = true;
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        agrees &= instances[i]->status == MILRT_OK &&
                  memcmp(instances[i]->output, alone->output, sizeof alone->output) == 0;
    }
    return agrees;
}

int main(void)
{
    for (int i = 0; i < BUSY_MAIN_X_ELEMENTS; i++) {
        input[i] = (float)(i * 37 % 101) / 50 - 1;
    }
    Instance *alone = new_instance(NULL);
    call_model(alone);
    milrt_thread_pool *first = milrt_pool_create(THREADS);
    milrt_thread_pool *second = milrt_pool_create(THREADS);
    const bool agrees = first && second && alone->status == MILRT_OK &&
                        pair_agrees(alone, first, second) && pair_agrees(alone, first, first);
    milrt_pool_destroy(first);
    milrt_pool_destroy(second);
    puts(agrees ? "two instances agree with one" : "two instances DIFFER from one");
    return agrees ? 0 : 1;
}
