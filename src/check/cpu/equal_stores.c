/* equal_stores.c - clears conflicts that are harmless in whichever order the threads run, on all workers at once.
 * That holds for a chunk in which each byte is only loaded, or only stored and always with one value, or only updated
 * by atomics and watched by volatile loads. Any other use makes the chunk suspect, and leaves it to races.c. */
#include "check/cpu/conflict_filter.h"
#include "check/cpu/doubts.h"
#include "check/signals.h"

#include <sched.h>
#include <string.h>

typedef enum { USE_STORE, USE_LOAD, USE_VOLATILE_LOAD, USE_ATOMIC, USE_COUNT } Use;

/* For each use, a bit for each that it must not meet. */
static const unsigned opposed[USE_COUNT] = {
    [USE_STORE] = 1U << USE_LOAD | 1U << USE_VOLATILE_LOAD | 1U << USE_ATOMIC,
    [USE_LOAD] = 1U << USE_STORE | 1U << USE_ATOMIC,
    [USE_VOLATILE_LOAD] = 1U << USE_STORE,
    [USE_ATOMIC] = 1U << USE_STORE | 1U << USE_LOAD,
};

typedef struct Comparison {
    _Atomic uint64_t *used[USE_COUNT]; /* a bit for each byte, set under its chunk's lock */
    atomic_bool *locks;
    _Atomic uint32_t store_bytes; /* of the first store. Those of two widths are not compared */
    uint64_t first_value;
    atomic_bool has_many_values; /* set before the bits of a store that differs from the first */
} Comparison;

/* Lanes that touch consecutive bytes of one line. */
typedef struct {
    uint32_t lane, count;
    uint64_t offset, bits;
} Piece;

Comparison *comparison_new(const Allocation *allocation) {
    Comparison *comparison = xcalloc(1, sizeof *comparison);
    for (Use use = 0; use < USE_COUNT; use++)
        comparison->used[use] = xcalloc(allocation->size / LINE_BYTES + 1, sizeof(uint64_t));
    comparison->locks = xcalloc(allocation->size / CHUNK_BYTES + 1, sizeof *comparison->locks);
    return comparison;
}

void comparison_free(Comparison *comparison) {
    if (!comparison) return;
    for (Use use = 0; use < USE_COUNT; use++) free((void *)comparison->used[use]);
    free((void *)comparison->locks);
    free(comparison);
}

static void lock(atomic_bool *flag) {
    while (atomic_exchange_explicit(flag, true, memory_order_acquire)) sched_yield();
}

static void unlock(atomic_bool *flag) { atomic_store_explicit(flag, false, memory_order_release); }

static inline Piece take_piece(const Access *a, uint64_t base, uint32_t *lanes) {
    uint32_t lane = (uint32_t)__builtin_ctz(*lanes);
    uint64_t offset = a->addresses[lane] - base;
    uint32_t count = 1 + (uint32_t)__builtin_ctzll(~((uint64_t)(*lanes & a->follows) >> (lane + 1)));
    count = MIN(count, (uint32_t)(LINE_BYTES - offset % LINE_BYTES) >> __builtin_ctz(a->bytes));
    *lanes &= (uint32_t)(UINT64_MAX << (lane + count));
    return (Piece){lane, count, offset, UINT64_MAX >> (LINE_BYTES - count * a->bytes) << offset % LINE_BYTES};
}

static inline uint64_t used_bits(const Comparison *comparison, Use use, Piece piece) {
    return atomic_load_explicit(&comparison->used[use][piece.offset / LINE_BYTES], memory_order_acquire) & piece.bits;
}

static inline bool same_element(const uint8_t *a, const uint8_t *b, size_t size) {
    return size == 4 ? !memcmp(a, b, 4) : size == 1 ? *a == *b : size == 8 ? !memcmp(a, b, 8) : !memcmp(a, b, 2);
}

static inline bool is_in_memory(const Access *a, const LaneValues *values, Piece piece) {
    const uint8_t *memory = device_bytes(a->addresses[piece.lane]);
    size_t elements = a->site->elements, size = a->bytes >> __builtin_ctz(a->site->elements);
    if (elements == 1 && piece.count > 1)
        return !memcmp(memory, (const uint8_t *)values + piece.lane * size, piece.count * size);
    for (size_t lane = piece.lane; lane < piece.lane + piece.count; lane++)
        for (size_t i = 0; i < elements; i++, memory += size)
            if (!same_element(memory, (const uint8_t *)&values[i] + lane * size, size)) return false;
    return true;
}

static void put_in_memory(const Access *a, const LaneValues *values, Piece piece) {
    uint8_t *memory = device_bytes(a->addresses[piece.lane]);
    size_t elements = a->site->elements, size = a->bytes / elements;
    if (elements == 1) {
        memcpy(memory, (const uint8_t *)values + piece.lane * size, piece.count * size);
        return;
    }
    for (size_t lane = piece.lane; lane < piece.lane + piece.count; lane++)
        for (size_t i = 0; i < elements; i++, memory += size)
            memcpy(memory, (const uint8_t *)&values[i] + lane * size, size);
}

/* The first store to a byte is made here, ahead of the kernel's own, so that whoever sees its bit sees its value. That
 * changes no result, since nothing has used the byte before. */
static bool store_agrees(const Access *a, const LaneValues *values, Piece piece, uint64_t stored) {
    if (!stored) put_in_memory(a, values, piece);
    for (uint32_t i = 0; stored && i < piece.count; i++) {
        Piece one = {.lane = piece.lane + i, .count = 1};
        if (!(stored >> (piece.offset + (uint64_t)i * a->bytes) % LINE_BYTES & 1))
            put_in_memory(a, values, one);
        else if (!is_in_memory(a, values, one))
            return false;
    }
    return true;
}

static void enter_use(BlockChecker *b, const Access *a, Allocation *allocation, Use use, Piece piece, bool is_sound) {
    Comparison *comparison = allocation->shadow->doubt->comparison;
    lock(&comparison->locks[piece.offset / CHUNK_BYTES]);
    FOR_EACH_LANE (other, opposed[use]) is_sound &= !used_bits(comparison, other, piece);
    _Atomic uint64_t *word = &comparison->used[use][piece.offset / LINE_BYTES];
    uint64_t before = atomic_load_explicit(word, memory_order_relaxed);
    if (is_sound && use == USE_STORE) is_sound = store_agrees(a, b->exchange->values, piece, before & piece.bits);
    atomic_store_explicit(word, before | piece.bits, memory_order_release);
    unlock(&comparison->locks[piece.offset / CHUNK_BYTES]);
    if (!is_sound) note_suspect(b->checker, allocation, piece.offset);
}

#define LANES_HOLDING(field)                                                                                           \
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++)                                                                  \
    lanes |= (uint32_t)(values->field[lane] == (__typeof__(*values->field))value) << lane

VECTORISED static uint32_t lanes_holding(const LaneValues *values, uint32_t size, uint64_t value) {
    uint32_t lanes = 0;
    switch (size) {
    case 1: LANES_HOLDING(u8); break;
    case 2: LANES_HOLDING(u16); break;
    case 4: LANES_HOLDING(u32); break;
    default: LANES_HOLDING(u64); break;
    }
    return lanes;
}

static void note_first_store(Comparison *comparison, const Access *a, uint64_t value) {
    lock(&comparison->locks[0]);
    if (!comparison->store_bytes) {
        comparison->first_value = value;
        comparison->store_bytes = a->bytes;
    }
    unlock(&comparison->locks[0]);
}

/* While all stores have had one value, a repeat need not look at the memory, which other cores are writing. */
static uint32_t drop_known_repeats(const Access *a, const Allocation *allocation, uint32_t lanes) {
    const Doubt *doubt = allocation->shadow->doubt;
    const _Atomic uint64_t *stored = doubt->comparison->used[USE_STORE];
    const _Atomic uint8_t *chunks = doubt->chunks;
    if (doubt->comparison->has_many_values || !(a->site->flags & SITE_SCATTERS)) return lanes;
    uint64_t base = allocation->base;
    uint32_t repeats = 0;
    FOR_EACH_LANE (lane, lanes) {
        uint64_t offset = a->addresses[lane] - base;
        repeats |=
            (uint32_t)(atomic_load_explicit(&stored[offset / LINE_BYTES], memory_order_relaxed) >> offset % LINE_BYTES &
                       atomic_load_explicit(&chunks[offset / CHUNK_BYTES], memory_order_relaxed) & CONTENDED)
            << lane;
    }
    atomic_thread_fence(memory_order_acquire);
    return doubt->comparison->has_many_values ? lanes : lanes & ~repeats;
}

/* A store of what is there already tells the filter nothing but that threads may have met. Returns the other lanes.
 * `alike` are those that store the same as the first. */
static uint32_t drop_repeats(BlockChecker *b, const Access *a, Allocation *allocation, uint32_t lanes, uint32_t alike) {
    const Comparison *comparison = allocation->shadow->doubt->comparison;
    uint32_t copies = alike & a->repeats & alike << 1, fresh = 0;
    settle_equal_store(b, a, allocation, lanes);
    lanes = drop_known_repeats(a, allocation, lanes);
    for (lanes &= ~copies; lanes;) {
        uint32_t before = lanes;
        Piece piece = take_piece(a, allocation->base, &lanes);
        bool is_repeat =
            used_bits(comparison, USE_STORE, piece) == piece.bits && is_in_memory(a, b->exchange->values, piece);
        if (!is_repeat) fresh |= before & ~lanes;
        if (is_repeat || (before & ~lanes) << 1 & copies) note_conflict(b->checker, allocation, piece.offset);
    }
    return fresh;
}

void compare_access(BlockChecker *b, const Access *a, Allocation *allocation, uint32_t lanes) {
    Comparison *comparison = allocation->shadow->doubt->comparison;
    const Site *site = a->site;
    Use use = site_is_atomic(site)        ? USE_ATOMIC
              : site->kind == SITE_STORE  ? USE_STORE
              : site->mods & MOD_VOLATILE ? USE_VOLATILE_LOAD
                                          : USE_LOAD;
    bool is_sound = !(site->mods & MOD_BLOCK_SCOPE);
    if (use == USE_STORE) {
        const LaneValues *values = b->exchange->values;
        uint32_t size = a->bytes >> __builtin_ctz(site->elements), lead = (uint32_t)__builtin_ctz(lanes), alike = lanes;
        for (uint32_t i = 0; i < site->elements; i++)
            alike &= lanes_holding(&values[i], size, lane_value(&values[i], size, lead));
        uint64_t value = lane_value(values, size, lead);
        if (!comparison->store_bytes) note_first_store(comparison, a, value);
        if (!comparison->has_many_values && (site->elements > 1 || alike != lanes || value != comparison->first_value))
            comparison->has_many_values = true;
        is_sound &= comparison->store_bytes == a->bytes;
        if (is_sound && !site_is_signal(site, b->checker->signalling))
            lanes = drop_repeats(b, a, allocation, lanes, alike);
    }
    if (lanes) conflict_filter_access(b, a, allocation, lanes);
    while (lanes) {
        Piece piece = take_piece(a, allocation->base, &lanes);
        if (use == USE_STORE || !is_sound || used_bits(comparison, use, piece) != piece.bits)
            enter_use(b, a, allocation, use, piece, is_sound);
    }
}
