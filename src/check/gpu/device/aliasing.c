/* aliasing.c - watches an object that is loaded through one pointer and stored through another. A granule of a buffer
 * keeps its last store's site, and above that its origin. One of dynamic shared memory keeps a NameCell. */
#include "check/gpu/device/routines.h"

enum { ORIGIN_SHIFT = 20 };

/* These two give the site of the store that makes the access a fault, or 0. */
INLINE uint32_t touch_buffer(uint32_t *last_store, uint32_t site, uint32_t use, uint32_t origin, OriginSet rivals) {
    uint32_t store = use == USE_LOADED ? LOAD_FRESH(*last_store) : 0;
    if (use != USE_LOADED) STORE_AT_ONCE(*last_store, origin << ORIGIN_SHIFT | site);
    return rivals >> (store >> ORIGIN_SHIFT) & 1 ? store & TAINT_SITE : 0;
}

INLINE uint32_t touch_shared(Pair *kept, uint32_t site, uint32_t use, OriginSet name) {
    Pair words = LOAD_FRESH_PAIR(*kept);
    NameCell cell = {(uint32_t)words.first, (uint32_t)(words.first >> 32), (uint32_t)words.second,
                     (uint32_t)(words.second >> 32)};
    if (use == USE_LOADED) {
        if (!(cell.readers & name)) REDUCE("or.b", kept->first, (uint64_t)name << 32);
        return cell.robbed & name ? cell.robbed_at : 0;
    }
    if (use == USE_UPDATED) cell.readers |= name;
    store_under_name(&cell, name, site);
    STORE_AT_ONCE(kept->second, (uint64_t)cell.robbed_at << 32 | cell.robbed);
    STORE_AT_ONCE(kept->first, cell.holder);
    return 0;
}

ROUTINE void heddle_alias(Results *results, ThreadState *state, uint64_t slot, const DeviceObject *object,
                          uint64_t offset, uint32_t bytes, uint32_t site, uint32_t use, uint32_t origin,
                          OriginSet rivals) {
    uint64_t names = LOAD_FIXED(object->names), is_shared = LOAD_FIXED(object->slot_mask);
    uint32_t shift = LOAD_FIXED(object->granule_shift), store = 0;
#pragma unroll 1
    for (uint64_t i = offset >> shift; i << shift < offset + bytes; i++) {
        uint32_t found = is_shared ? touch_shared((Pair *)(names + slot) + i, site, use, 1U << origin)
                                   : touch_buffer((uint32_t *)names + i, site, use, origin, rivals);
        if (!store) store = found;
    }
    if (store) heddle_fault(results, state, FAULT_ALIASING, site, store, object, offset, 0, 0);
}
