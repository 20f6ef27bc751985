/* The thread pool's promises. */
#include "milrt_pool.h"
#include "support/test.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>

enum {
    MOST_WORKERS = 7,
};

typedef struct {
    int workers;
    int *visits; /* plain, so that ThreadSanitizer checks the pool's ordering */
    atomic_int *active;
} Job;

static void visit(const void *opaque, int32_t item, int worker)
{
    const Job *job = opaque;
    CHECK(worker >= 0 && worker < job->workers);
    CHECK(atomic_fetch_add_explicit(&job->active[worker], 1, memory_order_relaxed) == 0);
    job->visits[item]++;
    atomic_fetch_sub_explicit(&job->active[worker], 1, memory_order_relaxed);
}

static void check_call(milrt_thread_pool *pool, int workers, int *visits, int32_t count)
{
    atomic_int active[MOST_WORKERS] = {0};
    const Job job = {workers, visits, active};
    milrt_pool_parallel_for(pool, workers, visit, &job, count);
    for (int32_t i = 0; i < count; i++) {
        CHECK_INTEGER(visits[i], 1);
        visits[i] = 0;
    }
}

TEST(pool_runs_each_item_once_on_the_workers_allowed)
{
    int *visits = NEW_ARRAY(int, 200001);
    for (int threads = 1; threads <= 5; threads += 2) {
        milrt_thread_pool *pool = milrt_pool_create(threads);
        CHECK(pool);
        for (int call = 0; call < 3000; call++) {
            const int workers = 1 + (int)random_below(MOST_WORKERS);
            check_call(pool, workers, visits, (int32_t)random_below(300));
        }
        check_call(pool, threads, visits, 65535);
        check_call(pool, threads, visits, 200001);
        milrt_pool_destroy(pool);
    }
}

/* No item ends until all have started, so each needs a thread of its own. */
static void meet(const void *job, int32_t item, int worker)
{
    atomic_int *waiting = *(atomic_int *const *)job;
    CHECK(item < 3 && worker < 3);
    atomic_fetch_add(waiting, 1);
    while (atomic_load(waiting) < 3) {
        (void)sched_yield();
    }
}

TEST(pool_wakes_threads_that_have_gone_to_sleep)
{
    milrt_thread_pool *pool = milrt_pool_create(3);
    for (int round = 0; round < 4; round++) {
        atomic_int waiting = 0;
        atomic_int *job = &waiting;
        milrt_pool_parallel_for(pool, 3, meet, (const void *)&job, 3);
        CHECK_INTEGER(waiting, 3);
        (void)nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL);
    }
    milrt_pool_destroy(pool);
}

static void *call_often(void *pool)
{
    int visits[100] = {0};
    for (int call = 0; call < 2000; call++) {
        check_call(pool, 3, visits, 100);
    }
    return NULL;
}

TEST(pool_serves_callers_that_overlap)
{
    milrt_thread_pool *pool = milrt_pool_create(3);
    pthread_t other;
    CHECK(pthread_create(&other, NULL, call_often, pool) == 0);
    call_often(pool);
    CHECK(pthread_join(other, NULL) == 0);
    milrt_pool_destroy(pool);
}

TEST(pool_refuses_counts_out_of_range)
{
    CHECK(!milrt_pool_create(0) && !milrt_pool_create(MILRT_MAX_THREADS + 1));
    milrt_pool_destroy(NULL);
    check_call(NULL, 2, (int[3]){0}, 3);
}
