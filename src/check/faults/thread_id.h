/* thread_id.h - how both checkers number a launch's threads. */
#ifndef HEDDLE_CHECK_FAULTS_THREAD_ID_H
#define HEDDLE_CHECK_FAULTS_THREAD_ID_H

#include <stdint.h>

enum { THREAD_BITS = 10, MAX_THREADS = 1 << THREAD_BITS };

/* Its block's number, then its own in that block. */
typedef uint64_t ThreadId;

/* How far apart two racing threads are. Those of two blocks have REACH_GRID alone only if their threadIdx is the same.
 * On the CPU, a race's detail has the bits of all its pairs. */
enum { REACH_WARP = 1 << 8, REACH_BLOCK = 1 << 9, REACH_GRID = 1 << 10, REACH_ANY = 7 << 8 };

static inline unsigned reach_between(ThreadId a, ThreadId b) {
    uint64_t difference = (a ^ b) % MAX_THREADS;
    return (difference >= 32 ? REACH_BLOCK : difference ? REACH_WARP : 0) | ((a ^ b) >> THREAD_BITS ? REACH_GRID : 0);
}

#endif
