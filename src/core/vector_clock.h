/* vector_clock.h - vector clocks over streams. Operations are numbered from 1 in the order they were enqueued, and a
 * clock holds, for each lane, the latest operation that is known to be over. A clock owns memory once it has many
 * lanes, so it is copied by clock_copy. All zeroes covers nothing. */
#ifndef HEDDLE_CORE_VECTOR_CLOCK_H
#define HEDDLE_CORE_VECTOR_CLOCK_H

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

enum { INLINE_LANES = 8 };

typedef struct {
    uint64_t first[INLINE_LANES];
    uint64_t *rest;
    unsigned rest_count;
} Clock;

/* One operation's place in the order. */
typedef struct {
    uint64_t number;
    unsigned lane;
} Epoch;

static inline unsigned clock_lanes(const Clock *clock) { return INLINE_LANES + clock->rest_count; }

static inline uint64_t clock_at(const Clock *clock, unsigned lane) {
    return lane < INLINE_LANES ? clock->first[lane] : lane < clock_lanes(clock) ? clock->rest[lane - INLINE_LANES] : 0;
}

static inline bool clock_covers(const Clock *clock, Epoch epoch) { return clock_at(clock, epoch.lane) >= epoch.number; }

static inline void clock_widen(Clock *clock, unsigned lanes) {
    if (lanes > clock_lanes(clock)) clock->rest = xrealloc(clock->rest, lanes - INLINE_LANES, sizeof *clock->rest);
    while (lanes > clock_lanes(clock)) clock->rest[clock->rest_count++] = 0;
}

static inline void clock_advance(Clock *clock, Epoch epoch) {
    clock_widen(clock, epoch.lane + 1);
    *(epoch.lane < INLINE_LANES ? &clock->first[epoch.lane] : &clock->rest[epoch.lane - INLINE_LANES]) = epoch.number;
}

void clock_join_rest(Clock *clock, const Clock *other);

static inline void clock_join(Clock *clock, const Clock *other) {
    for (unsigned i = 0; i < INLINE_LANES; i++) clock->first[i] = MAX(clock->first[i], other->first[i]);
    if (other->rest_count) clock_join_rest(clock, other);
}

/* Not by memcpy: a program's ThreadSanitizer would see that call, but not the atomics that order it. */
static inline Clock clock_copy(const Clock *clock) {
    if (!clock->rest) return *clock;
    Clock copy = {0};
    clock_join(&copy, clock);
    return copy;
}

static inline void clock_free(Clock *clock) {
    free(clock->rest);
    *clock = (Clock){0};
}

static inline void clock_assign(Clock *clock, const Clock *other) {
    clock_free(clock);
    *clock = clock_copy(other);
}

static inline uint64_t clock_latest(const Clock *clock) {
    uint64_t latest = 0;
    for (unsigned i = 0; i < clock_lanes(clock); i++) latest = MAX(latest, clock_at(clock, i));
    return latest;
}

#endif
