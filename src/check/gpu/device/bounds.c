/* bounds.c - which object an access is in, and what the launch did to each. */
#include "check/gpu/device/routines.h"

enum { GRID_BARRIER_BYTES = 256 };

/* Counts a skipped access, and says whether to give up. A loop that reads on until it finds something would never end,
 * since it finds zeroes. */
INLINE uint32_t count_skipped(Results *results, ThreadState *state) {
    uint64_t skipped = LOAD_LOCAL(state->skipped) + 1;
    STORE_LOCAL(state->skipped, skipped);
    if (skipped > MAX_SKIPPED) {
        STORE_AT_ONCE(results->setup.has_given_up, 1);
        STORE_AT_ONCE(results->setup.is_ending, 1);
    }
    return LOAD_FRESH(results->setup.has_given_up);
}

/* An address that is undefined was reported as that. */
ROUTINE uint32_t heddle_out_of_bounds(Results *results, ThreadState *state, uint32_t site, const DeviceObject *object,
                                      int64_t offset, uint64_t size, uint32_t bytes, uint32_t taint) {
    if (!(variant_flags() & VARIANT_PROTECTS)) return false;
    if (!(taint & TAINT_UNDEFINED)) {
        bool has_wrapped = may_have_wrapped(offset) && !(site_info(taint) & SITE_INFO_FLOAT);
        if (may_have_wrapped(offset)) STORE(results->setup.wants_trace, 1);
        heddle_fault(results, state, bounds_fault(offset, bytes, size), site, has_wrapped ? taint & TAINT_SITE : 0,
                     object, (uint64_t)offset, 0, 0);
    }
    return count_skipped(results, state);
}

ROUTINE void skip_access(Results *results, ThreadState *state, uint32_t site, const DeviceObject *object,
                         int64_t offset, uint64_t size, uint32_t bytes, uint32_t taint) {
    if (heddle_out_of_bounds(results, state, site, object, offset, size, bytes, taint)) exit_thread();
}

/* The allocation with base <= address <= base + size, or 0. */
ROUTINE uint32_t heddle_search(Results *results, uint64_t address) {
    const DeviceObject *objects = objects_of(results);
    uint32_t low = LOAD_FIXED(results->setup.first_sorted), high = LOAD_FIXED(results->setup.object_count), found = 0;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        Pair bounds = LOAD_FIXED_PAIR(objects[middle].base);
        if (address < bounds.first) {
            high = middle;
            continue;
        }
        found = address - bounds.first <= bounds.second ? middle : 0;
        if (address - bounds.first < bounds.second) break;
        low = middle + 1;
    }
    return found;
}

/* These two are left out of a kernel that has no use for them, whose PTX may be too old for them. */
ROUTINE uint32_t is_in_parameters(uint64_t address) { return IS_IN("param", address); }
ROUTINE uint32_t is_in_grid_barrier(uint64_t address) {
    uint64_t counter = (uint64_t)SPECIAL("envreg1") << 32 | SPECIAL("envreg2"); /* in memory of the driver's */
    return counter && address - counter < GRID_BARRIER_BYTES;
}

INLINE bool is_untracked(Results *results, uint64_t address) {
    const Pair *heap = (const Pair *)LOAD_FIXED(results->setup.heap);
    Pair hull = LOAD_FRESH_PAIR(*heap);
    return is_in_grid_barrier(address) || is_in_parameters(address) ||
           (address >= ~hull.first && address <= hull.second) ||
           (LOAD_FIXED(results->setup.trusts_untracked) && (int64_t)address > (int64_t)UINT32_MAX);
}

ROUTINE void note_heap(Results *results, uint64_t pointer, uint64_t size) {
    Pair *heap = (Pair *)LOAD_FIXED(results->setup.heap);
    if (!pointer) return;
    REDUCE("max.u", heap->first, ~pointer);
    REDUCE("max.u", heap->second, pointer + size);
}

/* Its anchor says which object a pointer belongs to; failing that, its address does. 0: none. */
INLINE uint32_t find_object(Results *results, uint64_t anchor, uint64_t address, uint64_t *base) {
    uint32_t number = (uint32_t)(variant_shared_at(anchor) >> OFFSET_BITS);
    *base = anchor;
    if (number) return number;
    if (anchor > ANCHOR_MIXED && IS_IN("global", anchor)) number = heddle_search(results, anchor);
    if (!number && IS_IN("local", address)) return NO_OBJECT;
    if (!number && IS_IN("shared", address)) {
        uint64_t located = variant_shared_around(address), offset = located & OFFSET_MASK;
        if (!located) __asm__ volatile("cvta.to.shared.u64 %0, %1;" : "=l"(offset) : "l"(address));
        *base = address - offset;
        return located ? (uint32_t)(located >> OFFSET_BITS) : (uint32_t)ALL_SHARED;
    }
    if (!number) number = heddle_search(results, address);
    const DeviceObject *objects = objects_of(results);
    *base = LOAD_FIXED(objects[number].base);
    return number;
}

/* For a pointer whose origin is not always the same. See LOCATED_NOWHERE. */
ROUTINE uint64_t heddle_locate(Results *results, ThreadState *state, uint32_t site, uint64_t anchor, uint64_t address,
                               uint32_t bytes, uint32_t use, uint32_t taint) {
    uint64_t base = 0, number = find_object(results, anchor, address, &base);
    if (!number) {
        if (!(variant_flags() & VARIANT_PROTECTS) || IS_IN("local", address) || is_untracked(results, address))
            return LOCATED_NOWHERE;
        if (!(taint & TAINT_UNDEFINED))
            heddle_fault(results, state, FAULT_INVALID_POINTER, site, 0, NULL, address, 0, 0);
        return LOCATED_OUTSIDE + count_skipped(results, state);
    }
    DeviceObject *object = &objects_of(results)[number];
    uint64_t size = LOAD_FIXED(object->size), offset = address - base;
    if (address & (bytes - 1) || offset >= size || offset + bytes > size)
        return LOCATED_OUTSIDE +
               heddle_out_of_bounds(results, state, site, object, (int64_t)offset, size, bytes, taint);
    if (LOAD_FIXED(object->forbidden_uses) & use)
        heddle_fault(results, state, FAULT_INVALID_POINTER, site, 0, object, offset, 0, 0);
    if (!(LOAD_CACHED(object->uses) & use)) REDUCE("or.b", object->uses, use);
    return number << OFFSET_BITS | offset;
}

ROUTINE DeviceObject *find_objects(Results *results) { return objects_of(results); }

ROUTINE void report_written(Results *results, OriginSet written) {
    if (written & ~LOAD_CACHED(results->setup.written)) REDUCE("or.b", results->setup.written, written);
}

ROUTINE void sample_access(const DeviceObject *object, uint64_t offset, uint32_t bytes, uint32_t first) {
    Sample *samples = (Sample *)LOAD_FIXED(object->samples);
    if (!samples) return;
    Sample *sample = &samples[first + (offset >> LOAD_FIXED(object->sample_shift))];
    RAISE(sample->not_begin, ~offset);
    RAISE(sample->end, offset + bytes);
}
