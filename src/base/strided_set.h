/* strided_set.h - a set of offsets that stays small however many pieces it has: a pattern is kept once with the strides
 * that repeat it, and scattered bytes as a mask for each line of 64. Copies share their patterns, so they are all for
 * one thread at a time. */
#ifndef HEDDLE_BASE_STRIDED_SET_H
#define HEDDLE_BASE_STRIDED_SET_H

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t begin, end;
} ByteRange;
typedef VEC(ByteRange) ByteRanges; /* sorted and disjoint */

/* Empty, with an end of 0, if they do not overlap. */
static inline ByteRange range_overlap(ByteRange a, ByteRange b) {
    ByteRange both = {MAX(a.begin, b.begin), MIN(a.end, b.end)};
    return both.begin < both.end ? both : (ByteRange){0};
}

static inline ByteRange range_around(ByteRange a, ByteRange b) {
    return !a.end ? b : !b.end ? a : (ByteRange){MIN(a.begin, b.begin), MAX(a.end, b.end)};
}

typedef struct {
    int64_t step;
    uint64_t count;
} Repeat;
enum { MAX_REPEATS = 6 };

/* All zeroes is empty. */
typedef struct {
    ByteRange hull;
    uint64_t shift;                     /* of its patterns */
    VEC(struct BytePattern *) patterns; /* none: it is all of its hull */
} StridedSet;

static inline StridedSet strided_set_of(ByteRange range) { return (StridedSet){.hull = range_overlap(range, range)}; }

static inline bool strided_set_is_empty(const StridedSet *set) { return !set->hull.end; }

/* These three are for a set that has not been shifted. The first adds the ranges at every sum of the repeats' steps. */
void strided_set_add(StridedSet *set, const ByteRanges *ranges, const Repeat *repeats, unsigned repeat_count);
void strided_set_unite(StridedSet *set, const StridedSet *more);
/* For a set that is built by this alone, in ascending order. `offset` is a multiple of 64. */
void strided_set_add_lines(StridedSet *set, uint64_t offset, uint64_t count, uint64_t bits);
static inline void strided_set_add_line(StridedSet *set, uint64_t offset, uint64_t bits) {
    strided_set_add_lines(set, offset, 1, bits);
}

void strided_set_shift(StridedSet *set, uint64_t by);
void strided_set_free(StridedSet *set);

/* A stretch of the set that starts at its first byte from `from` on. Empty if there is none. */
ByteRange strided_set_next(const StridedSet *set, uint64_t from);
/* The first stretch that both hold. */
ByteRange strided_set_overlap(const StridedSet *a, const StridedSet *b);
/* false also for equal sets that were built differently. */
bool strided_set_is_same(const StridedSet *a, const StridedSet *b);
/* The memory that it holds on to. */
size_t strided_set_weight(const StridedSet *set);

#endif
