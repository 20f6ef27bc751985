/* Prints this machine's limits for a number of threads: fp32 Gop/s, then GB/s read from memory.
 * It is compiled for the host's own instruction set. */
#include "milrt_pool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

typedef float Vector __attribute__((vector_size(VECTOR_BYTES)));

enum {
    CHAINS = 12,
    ROUNDS = 20000000,
    STREAMS = 4,
    BYTES_PER_THREAD = 512 << 20,
    TRIALS = 5,
};

typedef struct {
    const Vector *memory;
    float *results; /* so that the work cannot be left out */
} Job;

static void multiply(const void *shared, int32_t item, int worker)
{
    (void)worker;
    const Job *job = shared;
    const Vector factor = job->memory[0];
    Vector sums[CHAINS];
    memcpy(sums, job->memory, sizeof sums);
    for (int round = 0; round < ROUNDS; round++) {
#pragma GCC unroll 12
        for (int i = 0; i < CHAINS; i++) {
            sums[i] = sums[i] * factor + factor;
        }
    }
#pragma GCC unroll 12
    for (int i = 0; i < CHAINS; i++) {
        job->results[item] += sums[i][0] + sums[i][1];
    }
}

static void read_memory(const void *shared, int32_t item, int worker)
{
    (void)worker;
    const Job *job = shared;
    const size_t length = BYTES_PER_THREAD / STREAMS / sizeof(Vector);
    const Vector *first = job->memory + (size_t)item * STREAMS * length;
    Vector sums[STREAMS] = {{0}};
    for (size_t i = 0; i < length; i++) {
#pragma GCC unroll 4
        for (size_t stream = 0; stream < STREAMS; stream++) {
            sums[stream] += first[stream * length + i];
        }
    }
    const Vector total = sums[0] + sums[1] + sums[2] + sums[3];
    job->results[item] += total[0] + total[1];
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double best_seconds(milrt_thread_pool *pool, int threads, milrt_task *task, const Job *job)
{
    double best = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const double start = now();
        milrt_pool_parallel_for(pool, threads, task, job, threads);
        const double seconds = now() - start;
        best = trial == 0 || seconds < best ? seconds : best;
    }
    return best;
}

int main(int argc, char **argv)
{
    const int threads = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;
    milrt_thread_pool *pool = milrt_pool_create(threads);
    const size_t bytes = (size_t)threads * BYTES_PER_THREAD;
    Vector *memory = pool ? aligned_alloc(VECTOR_BYTES, bytes) : NULL;
    if (!memory) {
        (void)fputs("usage: limits THREADS\n", stderr);
        return 2;
    }
    /* Each float is about 0.75. */
    memset(memory, 0x3F, bytes);
    static float results[MILRT_MAX_THREADS];
    const Job job = {memory, results};
    const double operations = 2.0 * CHAINS * ROUNDS * VECTOR_BYTES / sizeof(float) * threads;
    const double multiplying = best_seconds(pool, threads, multiply, &job);
    const double reading = best_seconds(pool, threads, read_memory, &job);
    printf("%.1f %.1f\n", operations / multiplying / 1e9, (double)bytes / reading / 1e9);
    free(memory);
    milrt_pool_destroy(pool);
    return 0;
}
