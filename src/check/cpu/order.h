/* order.h - happens-before between the threads of a launch.
 * Barriers and __syncwarp are times on the worker's clock. Fences and flags make a graph whose nodes stand for sets of
 * earlier accesses; a thread's knowledge is one node, searched only when two accesses conflict. */
#ifndef HEDDLE_CHECK_CPU_ORDER_H
#define HEDDLE_CHECK_CPU_ORDER_H

#include "check/cpu/context.h"

/* Whether an access by another thread, at that time, comes before what `thread` does now at `site`. */
bool happened_before(BlockChecker *b, const Site *site, uint32_t thread, ThreadId earlier, uint64_t time);
/* Under --strict: whether it would, had `thread` run a fence since it heard of a flag. */
bool needs_only_a_fence(BlockChecker *b, const Site *site, uint32_t thread, ThreadId earlier, uint64_t time);
/* An atomic, or an access that may be to a flag: it passes on what its thread has fenced, and learns what others have.
 */
void order_by_flag(BlockChecker *b, const Site *site, uint32_t thread, uint64_t address);
void order_begin(Checker *c, bool follows_flags);             /* an attempt */
uint64_t last_syncwarp(const BlockChecker *b, uint32_t warp); /* of all its lanes; 0 if there was none */
void start_phase(BlockChecker *b, uint64_t time);             /* all of the block's earlier accesses are over */
void order_start_block(BlockChecker *b);
void block_order_free(struct BlockOrder *order);
void sync_graph_free(struct SyncGraph *graph);

#endif
