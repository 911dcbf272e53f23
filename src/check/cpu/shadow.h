/* shadow.h - what the checker keeps beside a global allocation: the bytes that the launch has touched, and a copy of
 * what it overwrote. All of it is in proportion to the allocation, and is cleared after each attempt. */
#ifndef HEDDLE_CHECK_CPU_SHADOW_H
#define HEDDLE_CHECK_CPU_SHADOW_H

#include "check/cpu/context.h"

enum { LINE_BYTES = 64, CHUNK_BYTES = 4096, CHUNK_LINES = CHUNK_BYTES / LINE_BYTES };

typedef enum { TOUCH_READ, TOUCH_WRITE, TOUCH_ATOMIC, TOUCH_COUNT } Touch;

enum { CHUNK_TOUCHED = 1, CHUNK_SAVING = 2, CHUNK_SAVED = 4, CHUNK_WAS_UNWRITTEN = 8 };

typedef struct BufferShadow {
    _Atomic uint64_t serial; /* of the attempt that it was last made ready for */
    uint64_t launch;
    bool may_write, is_tracked; /* if the kernel cannot write it, its reads matter only to other streams and the host */
    bool may_conflict;          /* false: the kernel only loads it, or only updates it with atomics */
    atomic_bool was_read, was_changed, has_signals;
    const Function *raced_in; /* the last kernel whose race on it was reported, and need not be found again */
    struct Doubt *_Atomic doubt;

    _Atomic uint64_t (*lines)[TOUCH_COUNT]; /* a bit for each byte that finished blocks touched */
    _Atomic uint64_t (*signals)[2];         /* those that signals read, and those that they wrote */
    _Atomic uint8_t *chunks;
    _Atomic uint64_t first_chunk, end_chunk;
    uint8_t *saved;
    uint64_t *saved_init;
} BufferShadow;

/* Makes the allocation's shadow ready for this attempt. Safe from any worker. */
BufferShadow *shadow_enlist(Checker *c, Allocation *allocation);
void shadow_allow_writes(Allocation *allocation);
void shadow_touch_chunk(Allocation *allocation, uint64_t chunk, bool will_write);
/* Adds a block's touches of one line, and says whether another block's conflict with them. */
bool shadow_merge_line(BufferShadow *shadow, uint64_t line, const uint64_t touches[TOUCH_COUNT]);
void shadow_undo(Allocation *allocation);
Footprint shadow_footprint(Allocation *allocation);
void shadow_clear(Allocation *allocation, bool launch_is_over);

/* conflict_filter.c */
void conflict_filter_access(BlockChecker *b, const Access *a, Allocation *allocation, uint32_t lanes);
void conflict_filter_flush(Checker *c, WorkerChecker *worker);
void conflict_filter_free(struct ConflictFilter *filter);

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

#endif
