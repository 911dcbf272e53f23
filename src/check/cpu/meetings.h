/* meetings.h - notices a phase of an mbarrier that is no different from __syncthreads(): each thread of the block
 * arrived, and then did nothing but wait. That is how most are used, and a barrier costs far less than their flags. */
#ifndef HEDDLE_CHECK_CPU_MEETINGS_H
#define HEDDLE_CHECK_CPU_MEETINGS_H

#include "check/cpu/context.h"

/* Of the phase that an mbarrier in shared memory is in. */
static inline bool mbarrier_parity(const BlockChecker *b, uint64_t address) {
    return b->shared[address - SHARED_WINDOW + sizeof(uint64_t) - 1] >> 7;
}

/* For any other access to shared or global memory. */
static inline void leave_meeting(BlockChecker *b, uint32_t warp, uint32_t lanes) {
    if (b->meeting.barrier) b->meeting.arrived[warp] &= ~lanes;
}

/* Whether the access in the exchange is one more test by lanes that wait, and tells the checks nothing new. */
bool waits_again(const BlockChecker *b, uint32_t warp, uint32_t site, uint32_t lanes);

/* For an access to an mbarrier in shared memory, after the other checks have seen it. */
void follow_meeting(BlockChecker *b, const Access *a, uint32_t lanes);

#endif
