/* races.c - judges each access against the access records in its shadow cells; see layout.h. An access first leaves its
 * own record and then reads the others, so of two that come at once at least one sees the other. Where an order is in
 * doubt it is taken to hold, and the gap is noted. */
#include "check/gpu/device/routines.h"

enum { STEP_MASK = (1 << STEP_BITS) - 1 };

INLINE uint32_t thread_in(uint64_t record) { return (uint32_t)record % MAX_THREADS; }
INLINE uint32_t time_in(uint64_t record) { return (uint32_t)(record >> THREAD_BITS) & ((1U << TIME_BITS) - 1); }
INLINE uint32_t class_in(uint64_t record) {
    const uint32_t *entry = &variant_classes()[(uint32_t)(record >> THREAD_BITS) >> TIME_BITS];
    return LOAD_FIXED(*entry);
}
/* A count that is full says nothing. */
INLINE bool is_full(uint32_t time) { return time >= LAST_EPOCH || (time & STEP_MASK) == STEP_MASK; }

INLINE BlockFences *fences_of(Results *results, uint64_t block) {
    return (BlockFences *)LOAD_FIXED(results->setup.fences) + ((uint32_t)block & LOAD_FIXED(results->setup.fence_mask));
}

INLINE bool flag_may_order(Results *results, uint32_t conflict, uint64_t block, uint32_t then, bool is_same_block) {
    const BlockFences *mine = fences_of(results, block_number()), *theirs = fences_of(results, block);
    if (!LOAD_FRESH(mine->has_read_flag) || conflict & LATER_IS_UNCONDITIONAL) return false;
    /* An atomic or a raised flag that may have been seen is over, fence or no fence. */
    if (conflict & EARLIER_IS_FLAG) return true;
    const uint32_t *fenced = is_same_block ? &theirs->fenced_in_block : &theirs->fenced_for_all;
    return LOAD_FRESH(*fenced) > then || is_full(then);
}

/* Two accesses that only a fence and a flag could order. */
ROUTINE void heddle_conflict(Results *results, ThreadState *state, const DeviceObject *object, uint64_t offset,
                             uint64_t me, uint64_t other, uint32_t are_stores) {
    uint64_t block_mask = LOAD_FIXED(results->setup.block_mask), block = (other & block_mask) >> BLOCK_SHIFT;
    bool is_same_block = !((me ^ other) & block_mask), is_same_value = !(((me ^ other) & ~block_mask) >> BLOCK_SHIFT);
    uint32_t mine = class_in(me), theirs = class_in(other);
    const uint8_t *entry =
        &variant_conflicts()[(mine >> MANNER_SHIFT) * variant_manner_count() + (theirs >> MANNER_SHIFT)];
    uint32_t conflict = PTX("ld.global.nc.u8 %0, [%1];", "l"(entry));
    if (!(conflict & (is_same_block ? CONFLICT_IN_BLOCK : CONFLICT_ACROSS_BLOCKS)) ||
        (mine == theirs && conflict & SAME_CLASS_AGREES))
        return;
    if (are_stores && is_same_value) {
        if (!LOAD_CACHED(results->setup.has_equal_stores)) STORE(results->setup.has_equal_stores, 1);
        return;
    }
    if (flag_may_order(results, conflict, block, time_in(other), is_same_block)) {
        heddle_gap(results, GAP_FLAGS); /* nothing says whether that flag was the one that the other thread raised */
        return;
    }
    heddle_fault(results, state, FAULT_RACE, mine & TAINT_SITE, theirs & TAINT_SITE, object, offset, 0,
                 block * MAX_THREADS + thread_in(other));
}

typedef struct {
    uint64_t record, block_mask;
    uint32_t warp_floor, block_floor; /* earlier than these times, an access of this warp or this block is over */
    bool is_in_slot;
} Accessor;

/* Whether a barrier, a __syncwarp or the thread's own order puts the other first. */
INLINE bool comes_after(const Accessor *me, uint64_t other) {
    uint32_t apart = thread_in(other ^ me->record), then = time_in(other);
    if ((other ^ me->record) & me->block_mask) return me->is_in_slot; /* which may hold a record of the block before */
    return !apart | (then < me->block_floor) | ((apart < 32) & (then < me->warp_floor));
}

/* Returns the load that gave way, which is kept too. One of another block is not given up for one of this. */
INLINE uint64_t record_load(const Accessor *me, ShadowCell *cell) {
    Pair loads = LOAD_FRESH_PAIR(cell->load);
    bool has_two_blocks = (loads.first ^ loads.second) & me->block_mask && loads.second && !me->is_in_slot;
    if (has_two_blocks || loads.first == me->record) return 0; /* those are enough to conflict with any store */
    uint64_t displaced = ATOMIC("exch.b", cell->load, me->record);
    if (displaced && (displaced ^ me->record) & me->block_mask)
        STORE_AT_ONCE(cell->other_load, displaced);
    else if (displaced && thread_in(displaced ^ me->record))
        (void)SWAP_IF(cell->other_load, loads.second, displaced);
    return displaced;
}

INLINE bool all_match(uint32_t lanes, uint64_t value) {
    return PTX("match.all.sync.b64 %0, %1, %2;", "l"(value), "r"(lanes));
}

/* Lanes that write one word alike cannot race with each other. So the first meets the record that was there, and leaves
 * the last one's. */
INLINE uint64_t record_write(uint64_t *field, uint64_t record) {
    uint32_t lanes = active_lanes();
    if (all_match(lanes, (uint64_t)field) && all_match(lanes, record >> THREAD_BITS)) {
        if (!is_first_of(lanes)) return 0;
        record += last_lane(lanes) - SPECIAL("laneid");
    }
    return ATOMIC("exch.b", *field, record);
}

INLINE uint64_t hash_offset(uint64_t offset) {
    offset *= GOLDEN_RATIO;
    return (offset ^ offset >> 32) * GOLDEN_RATIO;
}

INLINE bool has_stored(const OwnStores *own, uint64_t key, uint64_t begin, uint64_t end) {
    if (LOAD_LOCAL(own->key) != key) return false;
    uint64_t least = LOAD_LOCAL(own->least), greatest = LOAD_LOCAL(own->greatest);
    return (begin >= LOAD_LOCAL(own->from) && end <= LOAD_LOCAL(own->to)) ||
           (begin >= least && end <= greatest && LOAD_LOCAL(own->sum) == hash_offset(greatest) - hash_offset(least));
}

INLINE void remember_store(OwnStores *own, uint64_t key, uint64_t begin, uint64_t end) {
    OwnStores now = {key, begin, end, begin, end, hash_offset(end) - hash_offset(begin)};
    if (LOAD_LOCAL(own->key) == key) {
        uint64_t from = LOAD_LOCAL(own->from), to = LOAD_LOCAL(own->to);
        uint64_t least = LOAD_LOCAL(own->least), greatest = LOAD_LOCAL(own->greatest);
        if (begin <= to && from <= end) now.from = from < begin ? from : begin, now.to = to > end ? to : end;
        now.least = least < begin ? least : begin, now.greatest = greatest > end ? greatest : end;
        now.sum += LOAD_LOCAL(own->sum);
    }
    STORE_LOCAL(own->key, now.key), STORE_LOCAL(own->from, now.from), STORE_LOCAL(own->to, now.to);
    STORE_LOCAL(own->least, now.least), STORE_LOCAL(own->greatest, now.greatest), STORE_LOCAL(own->sum, now.sum);
}

/* `use` is a USE_*, and `hash` that of the value stored. `own` is the offset of an OwnStores in the state, or 0. */
ROUTINE void heddle_race(Results *results, ThreadState *state, uint64_t slot, const DeviceObject *object,
                         uint64_t offset, uint32_t bytes, uint32_t site_class, uint32_t use, uint32_t time,
                         uint64_t hash, uint32_t own) {
    uint64_t cells = LOAD_FIXED(object->cells), key = (uint64_t)object << 32 | time, end = offset + bytes;
    OwnStores *stores = (OwnStores *)((char *)state + own);
    if (!cells || (own && use == USE_LOADED && has_stored(stores, key, offset, end))) return;
    if (own && use == USE_STORED) remember_store(stores, key, offset, end);
    uint64_t slot_mask = LOAD_FIXED(object->slot_mask), block_mask = LOAD_FIXED(results->setup.block_mask);
    uint64_t zero = LOAD_FIXED(results->setup.zero), block = block_number();
    uint32_t granule_shift = LOAD_FIXED(object->granule_shift), cell_shift = LOAD_FIXED(object->cell_shift);
    if (block >> MAX_BLOCK_BITS && !slot_mask) heddle_gap(results, GAP_BLOCKS);
    if (is_full(time)) heddle_gap(results, GAP_TIMES);
    Accessor me = {(block << BLOCK_SHIFT & block_mask) | (hash >> BLOCK_SHIFT << BLOCK_SHIFT & ~block_mask) |
                       (uint64_t)(site_class << TIME_BITS | time) << THREAD_BITS | thread_number(),
                   block_mask, (time & STEP_MASK) == STEP_MASK ? UINT32_MAX : time,
                   time >= LAST_EPOCH ? UINT32_MAX : time & LAST_EPOCH, slot_mask != 0};
    do {
        ShadowCell *cell = (ShadowCell *)(cells + (slot_mask & slot) + (offset >> granule_shift << cell_shift));
        uint64_t *field = use == USE_STORED ? &cell->store : &cell->atomic;
        uint64_t displaced = use == USE_LOADED ? record_load(&me, cell) : record_write(field, me.record);
        cell = (ShadowCell *)((uint64_t)cell + (displaced & zero)); /* so that the loads wait for the exchange */
        Pair writes = {0, 0}, loads = {0, 0};
        if (cell_shift != NARROW_CELL_SHIFT) writes = LOAD_FRESH_PAIR(cell->store);
        if (cell_shift != NARROW_CELL_SHIFT && use != USE_LOADED) loads = LOAD_FRESH_PAIR(cell->load);
        /* The four go through one variable, so that the code stands once. */
        uint64_t other = use == USE_STORED ? displaced : writes.first,
                 next = use == USE_UPDATED ? displaced : writes.second;
        uint32_t are_stores = use == USE_STORED;
#pragma unroll 1
        do {
            if (other && !comes_after(&me, other))
                heddle_conflict(results, state, object, offset, me.record, other, are_stores);
            other = next, next = loads.first, loads.first = loads.second, loads.second = are_stores = 0;
        } while (other | next | loads.first);
        offset += 1ULL << granule_shift;
    } while (offset < end);
}

/* These three return the thread's new time. */
INLINE uint32_t next_step(uint32_t time) { return time + ((time & STEP_MASK) != STEP_MASK); }

ROUTINE uint32_t pass_barrier(uint32_t time) {
    uint32_t next = (time | STEP_MASK) + 1;
    return next < LAST_EPOCH ? next : LAST_EPOCH;
}

/* Lanes that meet go on from the latest of their times, which they find a bit at a time. */
ROUTINE uint32_t join_times(uint32_t time, uint32_t lanes) {
    if (PTX("match.all.sync.b32 %0, %1, %2;", "r"(time), "r"(lanes))) return next_step(time);
    uint32_t latest = time & LAST_EPOCH;
#pragma unroll 1
    for (uint32_t bit = 1 << (STEP_BITS - 1); bit; bit /= 2) latest |= ballot(lanes, time >= (latest | bit)) ? bit : 0;
    return next_step(latest);
}

/* A fence for all passes on what other threads of the block have fenced among themselves. */
ROUTINE uint32_t pass_fence(Results *results, uint32_t time, uint32_t is_for_all) {
    BlockFences *fences = fences_of(results, block_number());
    uint32_t now = next_step(time), latest = ATOMIC("max.u", fences->fenced_in_block, now);
    if (is_for_all) REDUCE("max.u", fences->fenced_for_all, latest > now ? latest : now);
    return now;
}

ROUTINE void read_flag(Results *results) {
    BlockFences *fences = fences_of(results, block_number());
    if (!LOAD_CACHED(fences->has_read_flag)) STORE_AT_ONCE(fences->has_read_flag, 1);
}
