/* ranges.h - finds the hazards that cannot occur, from a range for each integer. The blocks must be ordered. */
#ifndef HEDDLE_IR_RANGES_H
#define HEDDLE_IR_RANGES_H

#include "ir/hazards.h"

/* Inputs start with the extents of the block and of the grid. An OP_ARGUMENT may name a later one as its `site`. */
enum { GRID_AXES = 3, FIRST_ARGUMENT = 2 * GRID_AXES };

#define EMPTY_RANGE ((Range){1, 0})
static inline bool range_is_empty(Range a) { return a.low > a.high; }
static inline Range range_join(Range a, Range b) {
    return range_is_empty(a) ? b : range_is_empty(b) ? a : (Range){MIN(a.low, b.low), MAX(a.high, b.high)};
}
static inline Range signed_range(unsigned bits) {
    __int128 half = (__int128)1 << (MAX(bits, 1) - 1);
    return (Range){-half, half - 1};
}

typedef struct RangeAnalysis RangeAnalysis;

RangeAnalysis *range_analysis_new(Function *function); /* which must then stay as it is */
void range_analysis_free(RangeAnalysis *p);
HazardSet find_safe_hazards(const RangeAnalysis *analysis, const Range *inputs);

/* Those that no launch can cause. Unrolling leaves many, as in a sum of bytes times constants. */
void drop_impossible_hazards(Function *function);

#endif
