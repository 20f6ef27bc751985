/* A pool of POSIX threads for milrt_context. A caller with threads of its own does not need it.
 *
 *     milrt_thread_pool *pool = milrt_pool_create(4);
 *     context.threads = 4;
 *     context.parallel_for = milrt_pool_parallel_for;
 *     context.pool = pool;
 */
#ifndef MILRT_POOL_H
#define MILRT_POOL_H

#include "milrt.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MILRT_MAX_THREADS 1024

typedef struct milrt_thread_pool milrt_thread_pool;

/* `threads` counts the caller, and is from 1 to MILRT_MAX_THREADS. NULL on failure. */
milrt_thread_pool *milrt_pool_create(int threads);

/* Accepts NULL. No call may be using the pool. */
void milrt_pool_destroy(milrt_thread_pool *pool);

/* The caller is worker 0. If calls overlap in time, one gets the pool's threads and the others
 * run on their own. */
milrt_parallel_for milrt_pool_parallel_for;

#ifdef __cplusplus
}
#endif

#endif
