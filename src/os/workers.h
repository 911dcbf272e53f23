/* workers.h - the threads that share out a launch or a large copy. For one caller at a time. */
#ifndef HEDDLE_OS_WORKERS_H
#define HEDDLE_OS_WORKERS_H

#include <stdbool.h>
#include <stdint.h>

enum { MIN_BYTES_PER_WORKER = 512 << 10 }; /* of a copy that is worth sharing */

/* Calls work(context, i) for each i below `count`, all at once: 0 on this thread, each other on a thread of its own,
 * unless that has not started by the time this one is free. Returns when all have.
 * The result of workers_available(count) is the most that `count` may be. */
void workers_run(unsigned count, void (*work)(void *context, unsigned index), void *context);
/* Starts threads until `wanted` calls can run at once, and returns how many can: at least 1. */
unsigned workers_available(unsigned wanted);

/* Whether this thread does floating-point arithmetic as the workers do. */
bool workers_could_include_caller(void);
/* Makes this thread's arithmetic take subnormal operands and results as zero, or no longer. */
void workers_flush_to_zero(bool on);

/* Starts a thread that can run kernels, and takes none of the program's signals. false, with errno. */
bool workers_start_thread(void *(*run)(void *), void *argument);

/* What each such thread takes of `ulimit -v`. */
uint64_t worker_addresses(void);

#endif
