/* filter.c - the conflict filter of an optimistic variant. It keeps one word for each granule, which says whether two
 * threads may have raced there, but not at which sites. The launch is then made again with access records.
 *
 * From its lowest bit, a word is a use, MIXED, a member, a time and a group. In global memory those three are a thread,
 * its barriers and its block. In shared memory they are a lane, its steps and its warp, and the word starts afresh at
 * each barrier. A word always covers every access that led to it, so one that is stale may still excuse an access. */
#include "check/gpu/device/routines.h"

/* A word that several members use in one way has that use in place of the member, and may have EVERYWHERE there. */
enum { MIXED = 4, EVERYWHERE = 4 << FILTER_MEMBER_SHIFT };

enum { LANE_BITS = 5, SHARED_STEP_SHIFT = FILTER_MEMBER_SHIFT + LANE_BITS, WARP_SHIFT = 15, EPOCH_SHIFT = 20 };
enum {
    LANE_MASK = (1 << SHARED_STEP_SHIFT) - (1 << FILTER_MEMBER_SHIFT),
    SHARED_STEP_MASK = (1 << WARP_SHIFT) - (1 << SHARED_STEP_SHIFT),
    EPOCH_MASK = FILTER_WRITTEN - (1 << EPOCH_SHIFT)
};

INLINE uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }

/* Whether another group has used the word. */
INLINE bool is_foreign(uint32_t old, uint32_t me, uint32_t members, uint32_t times) {
    return ((old ^ me) > (times | members | MIXED | FILTER_STORES)) |
           ((old & (EVERYWHERE | FILTER_STORES)) == EVERYWHERE);
}

INLINE bool is_own(uint32_t old, uint32_t me, uint32_t members) {
    return ((old & FILTER_STORES) != 0) & !((old ^ me) & members);
}

/* The word after a load or an update, or 0 if that may race. MIXED: the group's earlier uses exclude other groups. */
INLINE uint32_t merge_access(uint32_t old, uint32_t me, uint32_t members, uint32_t times) {
    uint32_t use = me & FILTER_STORES, before = old & FILTER_STORES ? old : old >> FILTER_MEMBER_SHIFT;
    bool excludes = ((before | use) & FILTER_STORES) == FILTER_STORES;
    uint32_t shared = (old & ~(members | FILTER_STORES)) | use << FILTER_MEMBER_SHIFT;
    if (is_foreign(old, me, members, times)) return excludes || old & MIXED ? 0 : shared | EVERYWHERE;
    if ((me & times) > (old & times)) return me | (old & MIXED) | (excludes ? MIXED : 0);
    return is_own(old, me, members) ? old | use : excludes ? 0 : shared;
}

/* A store covers all that is ordered before it, so it simply replaces the word. */
INLINE bool store_may_race(uint32_t old, uint32_t me, uint32_t members, uint32_t times) {
    return is_foreign(old, me, members, times) || ((me & times) <= (old & times) && !is_own(old, me, members));
}

ROUTINE void suspect(Results *results, OriginSet origins) {
    if (!(origins & ~LOAD_CACHED(results->setup.suspects))) return;
    Signals *signals = signals_of(results);
    if (!ATOMIC("or.b", results->setup.suspects, origins)) STORE(signals->has_faults, 1);
}

/* The bits of a global word that the grid leaves for times. A time that is too late for them counts as the last. */
ROUTINE uint32_t filter_times(uint32_t members) {
    uint32_t last_block = SPECIAL("nctaid.x") * SPECIAL("nctaid.y") * SPECIAL("nctaid.z") - 1;
    return (1U << PTX("clz.b32 %0, %1;", "r"(last_block | 1))) - 1 - (members | MIXED | FILTER_STORES);
}

/* These two give the thread's word, without a use. */
ROUTINE uint32_t global_stamp(uint32_t time, uint32_t members, uint32_t times) {
    uint32_t below_times = members | MIXED | FILTER_STORES;
    return (uint32_t)block_number() * ((times | below_times) + 1) |
           least((time >> STEP_BITS) * (below_times + 1), times) | thread_number() << FILTER_MEMBER_SHIFT;
}

/* Barriers are only compared for being the same, so their count may wrap. */
ROUTINE uint32_t shared_stamp(uint32_t time) {
    uint32_t thread = thread_number(), steps = time % (1 << STEP_BITS);
    return (time >> STEP_BITS << EPOCH_SHIFT & EPOCH_MASK) | thread >> LANE_BITS << WARP_SHIFT |
           least(steps << SHARED_STEP_SHIFT, SHARED_STEP_MASK) | (thread << FILTER_MEMBER_SHIFT & LANE_MASK);
}

/* All of these say whether the access may race. */
INLINE bool enter_global(uint32_t *word, uint32_t me, uint32_t members, uint32_t times, bool is_store) {
    /* Many threads may load one word, and need not queue for it. */
    uint32_t old = is_store ? ATOMIC("exch.b", *word, me) : LOAD_CACHED(*word);
    if (is_store) return old && store_may_race(old, me, members, times);
    for (;;) {
        uint32_t next = old ? merge_access(old, me, members, times) : me;
        uint32_t seen = next && next != old ? SWAP_IF(*word, old, next) : old;
        if (seen == old) return !next;
        old = seen;
    }
}

INLINE uint32_t *global_word(const DeviceObject *object, uint64_t granule) {
    return (uint32_t *)LOAD_FIXED(object->cells) + granule;
}

ROUTINE uint32_t filter_global(const DeviceObject *object, uint64_t granule, uint32_t me, uint32_t members,
                               uint32_t times, uint32_t is_store) {
    return enter_global(global_word(object, granule), me, members, times, is_store);
}

ROUTINE uint32_t heddle_filter_global(const DeviceObject *object, uint64_t granule, uint32_t count, uint32_t me,
                                      uint32_t members, uint32_t times) {
    uint32_t *word = global_word(object, granule), may_race = false;
#pragma unroll 1
    do may_race |= enter_global(word++, me, members, times, (me & FILTER_STORES) == FILTER_STORES);
    while (--count);
    return may_race;
}

/* A mark says how a granule was used but not by whom, so even one thread's second store may race. Neighbours are in
 * different words, since the atomics of a warp would queue for one. */
INLINE bool enter_mark(const DeviceObject *object, uint64_t granule, uint32_t use) {
    enum { WORDS = 1 << LANE_BITS };
    uint32_t *word = global_word(object, granule / MARKS_IN_TILE * WORDS + granule % WORDS);
    uint32_t shift = (uint32_t)granule % MARKS_IN_TILE / WORDS * MARK_BITS;
    if (use != FILTER_STORES && (LOAD_CACHED(*word) >> shift & FILTER_STORES) == use) return false;
    uint32_t old = ATOMIC("or.b", *word, use << shift) >> shift & FILTER_STORES;
    return old && (old | use) == FILTER_STORES;
}

ROUTINE uint32_t mark_global(const DeviceObject *object, uint64_t granule, uint32_t use) {
    return enter_mark(object, granule, use);
}

ROUTINE uint32_t heddle_mark_global(const DeviceObject *object, uint64_t granule, uint32_t count, uint32_t use) {
    uint32_t may_race = false;
#pragma unroll 1
    do may_race |= enter_mark(object, granule++, use);
    while (--count);
    return may_race;
}

INLINE uint32_t load_shared(uint32_t address) { return PTX("ld.volatile.shared.u32 %0, [%1];", "r"(address)); }
INLINE void store_shared(uint32_t address, uint32_t value) {
    __asm__ volatile("st.volatile.shared.u32 [%0], %1;" : : "r"(address), "r"(value));
}

/* What it replaces may be of an earlier barrier's, or say only that it is written. */
INLINE bool is_current(uint32_t old, uint32_t me) { return old & ~FILTER_WRITTEN && !((old ^ me) & EPOCH_MASK); }

/* A shared array's filter starts with a count of its written granules. `steps` is a set of FILTER_JUDGES and so on. */
INLINE bool enter_shared(Results *results, uint32_t filter, uint32_t granule, uint32_t me, uint32_t steps) {
    uint32_t word = filter + (1 + granule) * (uint32_t)sizeof word, mark = steps & FILTER_MARKS ? FILTER_WRITTEN : 0;
    uint32_t old = steps & FILTER_REPLACES ? PTX("atom.shared.exch.b32 %0, [%1], %2;", "r"(word), "r"(me | mark))
                   : mark                  ? PTX("atom.shared.or.b32 %0, [%1], %2;", "r"(word), "r"(mark))
                                           : load_shared(word);
    if (steps & FILTER_READS && !(old & FILTER_WRITTEN)) STORE(results->setup.wants_trace, 1);
    if (mark & ~old) __asm__ volatile("red.shared.add.u32 [%0], 1;" : : "r"(filter));
    if (steps & FILTER_REPLACES)
        return is_current(old, me) && store_may_race(old & ~FILTER_WRITTEN, me, LANE_MASK, SHARED_STEP_MASK);
    if (!(steps & FILTER_JUDGES)) return false;
    for (old |= mark;;) {
        uint32_t next = is_current(old, me) ? merge_access(old & ~FILTER_WRITTEN, me, LANE_MASK, SHARED_STEP_MASK) : me;
        uint32_t kept = next | (old & FILTER_WRITTEN), seen = old;
        if (next && kept != old) seen = PTX("atom.shared.cas.b32 %0, [%1], %2, %3;", "r"(word), "r"(old), "r"(kept));
        if (seen == old) return !next;
        old = seen;
    }
}

ROUTINE uint32_t filter_shared(Results *results, uint32_t filter, uint32_t granule, uint32_t me, uint32_t steps) {
    return enter_shared(results, filter, granule, me, steps);
}

ROUTINE uint32_t heddle_filter_shared(Results *results, uint32_t filter, uint32_t granule, uint32_t count, uint32_t me,
                                      uint32_t steps) {
    uint32_t may_race = false;
#pragma unroll 1
    do may_race |= enter_shared(results, filter, granule++, me, steps);
    while (--count);
    return may_race;
}

/* After a barrier. */
ROUTINE uint32_t granules_written(uint32_t filter) { return load_shared(filter); }

/* All threads of the block come here first. */
ROUTINE void clear_filters(uint32_t filters, uint32_t bytes, uint32_t threads) {
#pragma unroll 1
    for (uint32_t at = thread_number() * (uint32_t)sizeof(Pair); at < bytes; at += threads * (uint32_t)sizeof(Pair))
        __asm__ volatile("st.shared.v2.u64 [%0], {%1, %1};" : : "r"(filters + at), "l"((uint64_t)0));
    sync_block();
}

/* A barrier. Each thread leaves the number of its own, so if they differ, some thread finds another's. Successive
 * barriers need different words. */
ROUTINE uint32_t meets_other_barrier(uint32_t word, uint32_t number) {
    store_shared(word, number);
    sync_block();
    return load_shared(word) != number;
}

/* At the end of a loop's turn, in a thread that has skipped accesses; see count_skipped. */
ROUTINE void limit_skipping(Results *results, uint32_t skipped) {
    if (skipped > MAX_SKIPPED) STORE_AT_ONCE(results->setup.is_ending, 1);
    if (!LOAD_FRESH(results->setup.is_ending)) return;
    suspect(results, ALL_ORIGINS);
    exit_thread();
}
