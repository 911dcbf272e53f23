/* regions.h - the blocks that a branch controls: those between it and its join, which is its immediate post-dominator.
 * The blocks may be in any order. */
#ifndef HEDDLE_IR_REGIONS_H
#define HEDDLE_IR_REGIONS_H

#include "ir/bitset.h"
#include "ir/ir.h"

#define NO_JOIN UINT32_MAX

/* By block: the first that all its ways to the function's end pass through. That is the count of blocks if they meet
 * only at the end, and NO_JOIN if there is no such way. The caller frees the table. */
uint32_t *find_joins(const Function *function);
/* Adds what `block` can reach before `join`. That includes itself if it can end a loop. */
void add_region(const Function *function, uint32_t block, uint32_t join, Bitset region);

#endif
