/* copies.c - finds accesses to what an asynchronous copy has yet to deliver. A granule keeps its latest copy: from the
 * lowest bit, the number of its group, its thread, its site and the barriers before it. A thread's word says how many
 * of its groups it has waited for, how many it had at its last barrier, and which barrier that was. A count that is
 * full passes any access. */
#include "check/gpu/device/routines.h"

enum { GROUP_BITS = 20, LAST_GROUP = (1 << GROUP_BITS) - 1, SITE_SHIFT = 30, BARRIERS_SHIFT = 50 };

INLINE uint32_t capped(uint32_t groups) { return groups < LAST_GROUP ? groups : (uint32_t)LAST_GROUP; }

INLINE uint64_t *waits_of(Results *results, uint64_t slot, uint32_t thread) {
    return (uint64_t *)(slot + LOAD_FIXED(results->setup.copy_waits)) + thread;
}

/* Returns the thread's new word. */
ROUTINE uint64_t wait_for_copies(Results *results, uint64_t slot, uint64_t waits, uint32_t committed, uint32_t left,
                                 uint32_t time) {
    uint64_t epoch = time >> STEP_BITS, done = waits & LAST_GROUP,
             now = committed > left ? capped(committed - left) : 0;
    uint64_t at_barrier = waits >> 2 * GROUP_BITS == epoch ? waits >> GROUP_BITS & LAST_GROUP : done;
    waits = (epoch << GROUP_BITS | at_barrier) << GROUP_BITS | (now > done ? now : done);
    uint64_t *own = waits_of(results, slot, thread_number());
    STORE_AT_ONCE(*own, waits);
    return waits;
}

INLINE uint32_t thread_of(uint64_t copy) { return (uint32_t)(copy >> GROUP_BITS) % MAX_THREADS; }

/* Between the same two barriers, only races.c knows whether another thread's copy matters. */
INLINE bool is_rival(uint64_t copy, uint32_t time) {
    return copy && copy >> BARRIERS_SHIFT == time >> STEP_BITS && thread_of(copy) != thread_number();
}

/* Threads may copy the same values to one place, and each may then read them. So such a granule gets no group. */
ROUTINE void heddle_start_copy(uint64_t slot, const DeviceObject *object, uint64_t offset, uint32_t bytes,
                               uint32_t site, uint32_t committed, uint32_t time) {
    uint64_t *copies = (uint64_t *)(LOAD_FIXED(object->copies) + slot);
    uint64_t copy =
        (uint64_t)(time >> STEP_BITS) << BARRIERS_SHIFT | (uint64_t)site << SITE_SHIFT | thread_number() << GROUP_BITS;
    uint32_t shift = LOAD_FIXED(object->granule_shift);
#pragma unroll 1
    for (uint64_t i = offset >> shift; i << shift < offset + bytes; i++)
        if (is_rival(ATOMIC("exch.b", copies[i], copy | capped(committed + 1)), time)) STORE_AT_ONCE(copies[i], copy);
}

/* Another thread's wait counts from the next barrier on, unless a __syncwarp or a flag may tell of it. */
ROUTINE void heddle_use_copied(Results *results, ThreadState *state, uint64_t slot, const DeviceObject *object,
                               uint64_t offset, uint32_t bytes, uint32_t site, uint32_t time, uint32_t uses_flags) {
    const uint64_t *copies = (const uint64_t *)(LOAD_FIXED(object->copies) + slot);
    uint32_t shift = LOAD_FIXED(object->granule_shift);
#pragma unroll 1
    for (uint64_t i = offset >> shift; i << shift < offset + bytes; i++) {
        uint64_t copy = LOAD_FRESH(copies[i]);
        uint32_t thread = thread_of(copy);
        const uint64_t *theirs = waits_of(results, slot, thread);
        uint64_t waits = LOAD_FRESH(*theirs);
        uint32_t apart = thread ^ thread_number(), steps = time % (1 << STEP_BITS) - (time >> STEP_BITS == 0);
        if (apart >= (steps ? 32 : 1) && time < LAST_EPOCH && !uses_flags &&
            waits >> 2 * GROUP_BITS == time >> STEP_BITS)
            waits >>= GROUP_BITS;
        if ((copy & LAST_GROUP) <= (waits & LAST_GROUP) || is_rival(copy, time)) continue;
        heddle_fault(results, state, FAULT_RACE, site, (uint32_t)(copy >> SITE_SHIFT) & TAINT_SITE, object, i << shift,
                     RACE_WITH_COPY_IN_FLIGHT, block_number() * MAX_THREADS + thread);
        return;
    }
}
