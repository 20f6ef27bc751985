/* The thread pool. A call deals its items out as one range for each worker. A worker takes from
 * the front of its own range and then from the backs of the others, so it reads memory in order,
 * and a worker that is asleep or has no core holds nothing up. */
#ifndef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700
#endif

#include "../isa/relax.h"
#include "../milrt_pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    CACHE_LINE = 128,
    /* A waiting thread spins for some microseconds, then offers its core to others for about a
     * millisecond, and then sleeps. */
    SPINS = 256,
    YIELDS = 2048,
    SPINS_PER_YIELD = 8,
    /* A range is one word: its first batch of items, its end, and how many workers may take from
     * it. With the last there, a worker that comes late cannot join a call that has no room. */
    FIELD_BITS = 16,
    FIELD_MASK = (1 << FIELD_BITS) - 1,
};

typedef struct {
    _Alignas(CACHE_LINE) _Atomic uint64_t range;
    milrt_thread_pool *pool;
    pthread_t thread;
} Worker;

struct milrt_thread_pool {
    /* The current call. A worker reads the plain members only while it holds a batch. */
    _Alignas(CACHE_LINE) atomic_uint generation;
    atomic_int taking_part; /* 0 tells the threads to end */
    milrt_task *task;
    const void *job;
    int32_t count;
    int32_t batch_items;

    _Alignas(CACHE_LINE) atomic_int batches_left;

    _Alignas(CACHE_LINE) atomic_bool busy;
    atomic_bool has_sleepers;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    int threads;
    Worker workers[];
};

/* Returns -1 if there is none. */
static int32_t take_batch(Worker *owner, int worker, bool from_front)
{
    uint64_t range = atomic_load_explicit(&owner->range, memory_order_relaxed);
    for (;;) {
        const int32_t first = (int32_t)(range & FIELD_MASK);
        const int32_t end = (int32_t)(range >> FIELD_BITS & FIELD_MASK);
        if (first == end || (uint64_t)worker >= range >> 2 * FIELD_BITS) {
            return -1;
        }
        const uint64_t rest = from_front ? range + 1 : range - (1 << FIELD_BITS);
        if (atomic_compare_exchange_weak_explicit(&owner->range, &range, rest, memory_order_acquire,
                                                  memory_order_relaxed)) {
            return from_front ? first : end - 1;
        }
    }
}

static void run_batch(const milrt_thread_pool *pool, int32_t batch, int worker)
{
    const int32_t first = batch * pool->batch_items;
    const int32_t left = pool->count - first;
    const int32_t end = first + (left < pool->batch_items ? left : pool->batch_items);
    for (int32_t item = first; item < end; item++) {
        pool->task(pool->job, item, worker);
    }
}

static void work(milrt_thread_pool *pool, int worker, int workers)
{
    int done = 0;
    for (int i = 0; i < workers && worker < workers; i++) {
        Worker *owner = &pool->workers[(worker + i) % workers];
        for (int32_t batch = 0; (batch = take_batch(owner, worker, i == 0)) >= 0; done++) {
            run_batch(pool, batch, worker);
        }
    }
    if (done > 0) {
        atomic_fetch_sub_explicit(&pool->batches_left, done, memory_order_release);
    }
}

static void pass_time(unsigned round)
{
    if (round < SPINS) {
        milrt_relax();
        return;
    }
    (void)sched_yield();
    for (int i = 0; i < SPINS_PER_YIELD; i++) {
        milrt_relax();
    }
}

/* The sleeper sets its flag and then reads the generation, and the waker does the reverse, so one
 * of them sees the other. */
static void sleep_through(milrt_thread_pool *pool, unsigned generation)
{
    (void)pthread_mutex_lock(&pool->lock);
    atomic_store(&pool->has_sleepers, true);
    while (atomic_load(&pool->generation) == generation) {
        (void)pthread_cond_wait(&pool->wake, &pool->lock);
        atomic_store(&pool->has_sleepers, true);
    }
    (void)pthread_mutex_unlock(&pool->lock);
}

static void announce(milrt_thread_pool *pool, int workers)
{
    atomic_store_explicit(&pool->taking_part, workers, memory_order_relaxed);
    atomic_fetch_add(&pool->generation, 1);
    if (atomic_load(&pool->has_sleepers)) {
        (void)pthread_mutex_lock(&pool->lock);
        atomic_store(&pool->has_sleepers, false);
        (void)pthread_mutex_unlock(&pool->lock);
        (void)pthread_cond_broadcast(&pool->wake);
    }
}

static unsigned await_generation(milrt_thread_pool *pool, unsigned last)
{
    for (unsigned round = 0;; round++) {
        const unsigned generation = atomic_load_explicit(&pool->generation, memory_order_acquire);
        if (generation != last) {
            return generation;
        }
        if (round < SPINS + YIELDS) {
            pass_time(round);
        } else {
            sleep_through(pool, last);
        }
    }
}

static void *serve(void *argument)
{
    Worker *self = argument;
    milrt_thread_pool *pool = self->pool;
    for (unsigned generation = 0;;) {
        generation = await_generation(pool, generation);
        const int workers = atomic_load_explicit(&pool->taking_part, memory_order_relaxed);
        if (workers == 0) {
            return NULL;
        }
        work(pool, (int)(self - pool->workers), workers);
    }
}

static void deal_out(milrt_thread_pool *pool, int workers)
{
    pool->batch_items = (pool->count - 1) / FIELD_MASK + 1;
    const int32_t batches = (pool->count - 1) / pool->batch_items + 1;
    atomic_store_explicit(&pool->batches_left, batches, memory_order_relaxed);
    uint64_t first = 0;
    for (int i = 0; i < workers; i++) {
        /* Rounding up favours the caller, which starts first. */
        const uint64_t end = (uint64_t)((batches * (i + 1) + workers - 1) / workers);
        const uint64_t range = first | end << FIELD_BITS | (uint64_t)workers << 2 * FIELD_BITS;
        atomic_store_explicit(&pool->workers[i].range, range, memory_order_release);
        first = end;
    }
}

void milrt_pool_parallel_for(void *thread_pool, int workers, milrt_task *task, const void *job,
                             int32_t count)
{
    milrt_thread_pool *pool = thread_pool;
    if (pool && workers > pool->threads) {
        workers = pool->threads;
    }
    if (!pool || workers < 2 || count < 2 ||
        atomic_exchange_explicit(&pool->busy, true, memory_order_acquire)) {
        for (int32_t item = 0; item < count; item++) {
            task(job, item, 0);
        }
        return;
    }
    pool->task = task;
    pool->job = job;
    pool->count = count;
    deal_out(pool, workers);
    announce(pool, workers);
    work(pool, 0, workers);
    for (unsigned round = 0; atomic_load_explicit(&pool->batches_left, memory_order_acquire) > 0;
         round++) {
        pass_time(round);
    }
    atomic_store_explicit(&pool->busy, false, memory_order_release);
}

static milrt_thread_pool *new_pool(int threads)
{
    const size_t bytes = sizeof(milrt_thread_pool) + (size_t)threads * sizeof(Worker);
    milrt_thread_pool *pool = aligned_alloc(CACHE_LINE, bytes);
    if (!pool) {
        return NULL;
    }
    *pool = (milrt_thread_pool){
        .lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER, .threads = 1};
    for (int i = 0; i < threads; i++) {
        pool->workers[i] = (Worker){.pool = pool};
    }
    return pool;
}

milrt_thread_pool *milrt_pool_create(int threads)
{
    milrt_thread_pool *pool =
        threads >= 1 && threads <= MILRT_MAX_THREADS ? new_pool(threads) : NULL;
    for (; pool && pool->threads < threads; pool->threads++) {
        Worker *worker = &pool->workers[pool->threads];
        if (pthread_create(&worker->thread, NULL, serve, worker) != 0) {
            milrt_pool_destroy(pool);
            return NULL;
        }
    }
    return pool;
}

void milrt_pool_destroy(milrt_thread_pool *pool)
{
    if (!pool) {
        return;
    }
    announce(pool, 0);
    for (int i = 1; i < pool->threads; i++) {
        (void)pthread_join(pool->workers[i].thread, NULL);
    }
    (void)pthread_cond_destroy(&pool->wake);
    (void)pthread_mutex_destroy(&pool->lock);
    free(pool);
}
