/* shadow.h - what the checker keeps beside a global allocation: the bytes that the launch has touched, and a copy of
 * what it overwrote. All of it is in proportion to the allocation, and is cleared after each attempt. */
#ifndef HEDDLE_CHECK_CPU_SHADOW_H
#define HEDDLE_CHECK_CPU_SHADOW_H

#include "check/cpu/context.h"

/* A line's bytes have one word in an InitMap, and a tile's granules have one in a shadow. A granule is as wide as the
 * narrowest access. */
enum { LINE_BYTES = 64, TILE_GRANULES = 64, CHUNK_BYTES = 4096, CHUNK_LINES = CHUNK_BYTES / LINE_BYTES };

typedef enum { TOUCH_READ, TOUCH_WRITE, TOUCH_ATOMIC, TOUCH_COUNT } Touch;

/* What the tiles do not tell of a granule: a signal read it, or wrote it; or it is there as written only because one
 * block both loaded it and used it atomically. */
typedef enum { DETAIL_POLLED, DETAIL_SIGNALLED, DETAIL_MIXED, DETAIL_COUNT } Detail;

enum { CHUNK_TOUCHED = 1, CHUNK_SAVING = 2, CHUNK_SAVED = 4, CHUNK_WAS_UNWRITTEN = 8, CHUNK_WAS_WRITTEN = 16 };

typedef struct BufferShadow {
    _Atomic uint64_t serial; /* of the attempt that it was last made ready for */
    uint64_t launch;
    bool may_write, is_tracked; /* if the kernel cannot write it, its reads matter only to other streams and the host */
    bool may_conflict;          /* false: the kernel only loads it, or only updates it with atomics */
    bool is_all_written;        /* when the attempt began */
    bool is_only_output;        /* another attempt would store to the same bytes, so they need not be put back */
    bool is_free_to_poll;       /* all that changes it is the stores of flags */
    bool stores_once;           /* see single_stores.h */
    atomic_bool stored_twice;   /* in this launch */
    uint8_t shift;              /* the logarithm of the bytes in a granule */
    atomic_bool was_read, was_changed, has_details;
    _Atomic uint64_t proxies; /* see cluster_global.c */
    const Function *raced_in; /* the last kernel whose race on it was reported, and need not be found again */
    unsigned raced_round;     /* until that round ends; see diag/inbox.h */
    struct Doubt *_Atomic doubt;

    _Atomic uint64_t (*tiles)[TOUCH_COUNT]; /* the granules that finished blocks touched */
    _Atomic uint64_t (*details)[DETAIL_COUNT];
    _Atomic uint64_t (*epoch_tiles[2])[TOUCH_COUNT]; /* see epochs.h */
    _Atomic uint8_t *chunks;
    _Atomic uint64_t first_chunk, end_chunk;
    uint8_t *saved;
    uint64_t *saved_init;
} BufferShadow;

/* Makes the allocation's shadow ready for this attempt. Safe from any worker. */
BufferShadow *shadow_enlist(Checker *c, Allocation *allocation);
void shadow_allow_writes(Allocation *allocation);
/* Once the attempt's origins are enlisted. */
void shadow_plan(Checker *c);
void shadow_touch_chunk(Allocation *allocation, uint64_t chunk, bool will_write);
void shadow_mark_written(Allocation *allocation, uint64_t tile, uint64_t granules);
void shadow_undo(Allocation *allocation);
Footprint shadow_footprint(Allocation *allocation);
void shadow_clear(Allocation *allocation, bool launch_is_over);

/* Must come before a tile's first touch, and its first write. Returns whether it is ready for the latter. */
static inline bool shadow_prepare_tile(Allocation *allocation, uint64_t tile, bool will_write) {
    const BufferShadow *shadow = allocation->shadow;
    uint64_t chunk = (tile * TILE_GRANULES << shadow->shift) / CHUNK_BYTES;
    uint8_t state = atomic_load_explicit(&shadow->chunks[chunk], memory_order_acquire);
    if (!(state & (will_write ? CHUNK_SAVED : CHUNK_TOUCHED))) shadow_touch_chunk(allocation, chunk, will_write);
    return will_write || state & CHUNK_SAVED;
}

/* Blocks on other workers may be writing the same word of a global map. */
static inline void set_written(uint64_t *word, uint64_t more, bool is_private) {
    uint64_t before = __atomic_load_n(word, __ATOMIC_RELAXED);
    if (!(more & ~before)) return;
    if (is_private || more == UINT64_MAX)
        __atomic_store_n(word, before | more, __ATOMIC_RELAXED);
    else
        __atomic_fetch_or(word, more, __ATOMIC_RELAXED);
}

/* Lanes that touch consecutive bytes. */
typedef struct {
    uint32_t lane, count;
} Span;

static inline Span take_span(uint32_t *lanes, uint32_t follows) {
    uint32_t lane = (uint32_t)__builtin_ctz(*lanes);
    uint32_t count = 1 + (uint32_t)__builtin_ctzll(~((uint64_t)(*lanes & follows) >> (lane + 1)));
    *lanes &= (uint32_t)(UINT64_MAX << (lane + count));
    return (Span){lane, count};
}

/* Else it is quicker to take one lane at a time. */
static inline bool has_few_spans(uint32_t lanes, uint32_t follows) {
    uint32_t starts = lanes & ~(follows & lanes << 1);
    for (int i = 0; i < 4; i++) starts &= starts - 1;
    return !starts && lanes & follows & lanes << 1;
}

/* Goes through an access a line at a time, taking together the lanes whose addresses are in step, with any gaps. */
typedef struct {
    const Access *access;
    uint64_t base;
    uint32_t lanes;      /* that are left */
    uint32_t lane;       /* the first of those in `bits` */
    uint64_t line, bits; /* the line's number from `base`, and its bytes that were touched */
    uint64_t overhang;   /* into the next line, since registered memory may start anywhere */
} LineWalk;

static inline uint64_t each_bit_twice(uint64_t bits) {
    bits = (bits | bits << 16) & 0x0000ffff0000ffffULL;
    bits = (bits | bits << 8) & 0x00ff00ff00ff00ffULL;
    bits = (bits | bits << 4) & 0x0f0f0f0f0f0f0f0fULL;
    bits = (bits | bits << 2) & 0x3333333333333333ULL;
    return ((bits | bits << 1) & 0x5555555555555555ULL) * 3;
}

static inline bool walk_lines(LineWalk *w) {
    const Access *a = w->access;
    if (w->overhang) {
        w->line++;
        w->bits = w->overhang;
        w->overhang = 0;
        return true;
    }
    if (!w->lanes) return false;
    w->lane = (uint32_t)__builtin_ctz(w->lanes);
    uint64_t offset = a->addresses[w->lane] - w->base, first = offset % LINE_BYTES;
    uint64_t in_step = 1 + (uint64_t)__builtin_ctzll(~((uint64_t)a->follows >> (w->lane + 1)));
    uint64_t count = MIN(in_step, (LINE_BYTES - first + a->bytes - 1) >> __builtin_ctz(a->bytes));
    uint64_t all = (1ULL << count) - 1, bits = w->lanes >> w->lane & all;
    if (bits == all)
        bits = UINT64_MAX >> (LINE_BYTES - count * a->bytes);
    else
        for (uint32_t width = 1; width < a->bytes; width *= 2) bits = each_bit_twice(bits);
    w->lanes &= (uint32_t)~(all << w->lane);
    w->line = offset / LINE_BYTES;
    w->bits = bits << first;
    w->overhang = bits >> 1 >> (LINE_BYTES - 1 - first);
    return true;
}

static inline bool cannot_race(const Site *site, const BufferShadow *shadow) {
    return site->flags & SITE_CANNOT_RACE || (shadow->is_free_to_poll && site->kind == SITE_LOAD &&
                                              site_is_atomic(site) && !(site->mods & MOD_BLOCK_SCOPE));
}

#endif
