/* values.c - which bytes are written, and the taints of values that pass through memory. `which` has a bit for each
 * byte of an access or an element. */
#include "check/gpu/device/routines.h"

/* The bits of some bytes, in one word and the next. */
typedef struct {
    bool are_kept;
    uint32_t *word, low, high;
} Bits;

INLINE Bits find_bits(uint64_t slot, const DeviceObject *object, uint64_t offset, uint32_t which) {
    Pair map = LOAD_FIXED_PAIR(object->bits);
    uint64_t mask = (uint64_t)which << offset % 32;
    Bits bits = {map.first != 0, (uint32_t *)(map.first + (map.second & slot)) + offset / 32, (uint32_t)mask,
                 (uint32_t)(mask >> 32)};
    return bits;
}

/* Where shared memory keeps the taint of this word, or NULL. */
INLINE uint32_t *kept_taint(uint64_t slot, const DeviceObject *object, uint64_t offset) {
    uint64_t taints = LOAD_FIXED(object->taints);
    return taints ? (uint32_t *)(taints + slot) + offset / sizeof(uint32_t) : NULL;
}

/* The word before a shared array's bits counts those that are set. */
INLINE uint32_t *written_count(uint64_t slot, const DeviceObject *object) {
    return (uint32_t *)(LOAD_FIXED(object->bits) + slot) - 1;
}

INLINE void note_change(DeviceObject *object, uint64_t offset) {
    uint32_t unit = (uint32_t)(offset >> CHANGE_SHIFT);
    RAISE(object->past_changed, unit + 1);
    RAISE(object->first_changed, ~unit);
}

/* Not 0 if any may be unwritten. Bytes whose bits are in two words always look so. */
ROUTINE uint32_t doubt_bytes(uint64_t slot, const DeviceObject *object, uint64_t offset, uint32_t which) {
    Bits bits = find_bits(slot, object, offset, which);
    return bits.are_kept ? (bits.low & ~LOAD_CACHED(*bits.word)) | bits.high : 0;
}

ROUTINE void heddle_write(uint64_t slot, DeviceObject *object, uint64_t offset, uint32_t which) {
    Bits bits = find_bits(slot, object, offset, which);
    if (bits.high) REDUCE("or.b", bits.word[1], bits.high);
    if (LOAD_FIXED(object->slot_mask)) {
        uint32_t added = count_bits(bits.low & ~ATOMIC("or.b", *bits.word, bits.low)),
                 *count = written_count(slot, object);
        REDUCE("add.u", *count, added);
    } else {
        REDUCE("or.b", *bits.word, bits.low);
        note_change(object, offset);
    }
}

/* After a barrier. Once a shared array is all written, its bits need no more looks. */
ROUTINE OriginSet note_filled(uint64_t slot, const DeviceObject *object, OriginSet filled, OriginSet origin) {
    if (filled & origin) return filled;
    const uint32_t *count = written_count(slot, object);
    return LOAD_FRESH(*count) == (uint32_t)LOAD_FIXED(object->size) ? filled | origin : filled;
}

/* The taint of one loaded element. The caller's look at its bits came through a cache, and may have been stale. */
ROUTINE uint32_t heddle_loaded(Results *results, ThreadState *state, uint64_t slot, const DeviceObject *object,
                               uint64_t offset, uint32_t which, uint32_t site) {
    const uint32_t *word = find_bits(slot, object, offset, which).word;
    uint64_t low = LOAD_FRESH(word[0]), high = LOAD_FRESH(word[1]);
    uint32_t missing = which & ~(uint32_t)((high << 32 | low) >> offset % 32);
    if (!missing) return 0;
    if (!(variant_flags() & VARIANT_TAINT)) {
        STORE(results->setup.wants_trace, 1);
        return 0;
    }
    /* A value that was copied into shared memory keeps the blame of its first load. */
    const uint32_t *kept = kept_taint(slot, object, offset);
    uint32_t taint = kept ? LOAD_FRESH(*kept) : 0;
    if (!taint) heddle_fault(results, state, FAULT_UNWRITTEN, site, 0, object, offset, 0, 0);
    return taint_with_bytes(taint ? taint : site | TAINT_UNDEFINED, missing, which);
}

ROUTINE void leave_taint(ThreadState *state, uint32_t i, uint32_t taint) { STORE_LOCAL(state->taints[i], taint); }
ROUTINE uint32_t take_taint(ThreadState *state, uint32_t i) { return LOAD_LOCAL(state->taints[i]); }

ROUTINE void report_use(Results *results, ThreadState *state, uint32_t kind, uint32_t taint, uint32_t site) {
    heddle_fault(results, state, kind, taint, site, NULL, 0, 0, 0);
}

INLINE void copy_undefined(uint64_t slot, DeviceObject *object, uint64_t offset, uint32_t which, uint32_t taint) {
    Bits bits = find_bits(slot, object, offset, undefined_bytes(taint, which));
    if (!bits.are_kept) return;
    REDUCE("and.b", bits.word[0], ~bits.low);
    REDUCE("and.b", bits.word[1], ~bits.high);
    note_change(object, offset);
    uint32_t *kept = kept_taint(slot, object, offset);
    if (kept) STORE(*kept, taint);
}

/* One stored element that has a taint, after its bytes were marked as written. A proved store has no object. */
ROUTINE void heddle_stored(Results *results, ThreadState *state, uint64_t slot, DeviceObject *object, uint64_t offset,
                           uint32_t which, uint32_t site, uint32_t taint, uint64_t value, uint64_t address) {
    const uint32_t *infos = variant_site_infos();
    uint32_t source = LOAD_FRESH(infos[taint & TAINT_SITE]); /* see routines.h */
    bool is_undefined = taint & TAINT_UNDEFINED;
    if (store_passes_on(taint, source & SITE_INFO_COLLECTIVE, IS_IN("shared", address))) {
        if (object) copy_undefined(slot, object, offset, which, taint);
        return;
    }
    uint32_t store = site_info(site);
    Holding held = nonfinite_held(value, store & SITE_INFO_DOUBLE, store >> SITE_INFO_HALF_SHIFT & BF16_EXPONENT);
    if (is_undefined || (source & SITE_INFO_FLOAT && held != HOLDS_NEITHER))
        heddle_fault(results, state, is_undefined ? FAULT_UNDEFINED_USE : FAULT_NONFINITE, taint, site, NULL, 0,
                     !is_undefined && held == HOLDS_NAN, 0);
}

/* Local arrays have no shadow. Each starts out filled with a pattern, in words if `step` allows. */
ROUTINE void poison_array(uint64_t address, uint32_t size, uint32_t step) {
    uint64_t start = 0;
    __asm__ volatile("cvta.to.local.u64 %0, %1;" : "=l"(start) : "l"(address));
#pragma unroll 1
    for (uint64_t at = start; at < start + size; at += step) {
        if (step == sizeof(uint32_t))
            STORE_LOCAL(*(uint32_t *)at, POISON & UINT32_MAX);
        else
            __asm__ volatile("st.local.u8 [%0], %1;" : : "l"(at), "r"((uint32_t)(POISON & UINT8_MAX)));
    }
}
