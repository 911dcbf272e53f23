/* cluster.h - the checks of kernels that use the units of sm_90, for the blocks of one cluster, which share a worker.
 *
 * Each thread has a vector clock, which barriers of every kind pass on. An asynchronous access belongs to a flight,
 * which ends at the wait for its group or with a phase of its mbarrier. These clocks judge shared memory, in place of
 * races.c; for global memory, the barriers are handed to order.c as flags, and the clocks judge only what is
 * asynchronous. */
#ifndef HEDDLE_CHECK_CPU_CLUSTER_H
#define HEDDLE_CHECK_CPU_CLUSTER_H

#include "check/cpu/checker.h"
#include "ir/units.h"

/* Stands for the cluster's own barrier where the address of an mbarrier is asked for. */
enum { CLUSTER_BARRIER = 0 };

/* Once all the blocks have started. `shared` is where each has its memory. */
void check_cluster_start(BlockChecker *const *blocks, uint8_t *const *shared, uint32_t count);

void check_phase_arrival(BlockChecker *block, uint32_t warp, uint32_t lanes, uint64_t barrier, Ordering ordering);
void check_phase_end(BlockChecker *block, uint64_t barrier);
void check_phase_seen(BlockChecker *block, uint32_t warp, uint32_t lanes, uint64_t barrier, Ordering ordering);

/* These two say which flight the block's next asynchronous accesses belong to. */
void check_flight_in_group(BlockChecker *block, uint32_t thread, GroupQueue queue);
void check_flight_in_phase(BlockChecker *block, uint32_t thread, uint64_t barrier);
void check_group_commit(BlockChecker *block, uint32_t thread, GroupQueue queue);
void check_group_wait(BlockChecker *block, uint32_t thread, GroupQueue queue, uint32_t groups_left,
                      bool only_for_reads);
void check_copies_tied(BlockChecker *block, uint32_t thread, uint64_t barrier);

/* The same for a wgmma. Returns its flight, which check/instrument/products.h hands back with its registers. */
uint32_t check_product_start(BlockChecker *block, uint32_t warp, uint32_t site);
void check_product_registers(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t lanes);

void check_unit_fence(BlockChecker *block, uint32_t warp, uint32_t lanes, unsigned kinds); /* FENCE_* bits */
void check_grid_wait(BlockChecker *block, uint32_t warp, uint32_t lanes);

/* A unit's access, with its addresses in the exchange, to the object that holds `start`. Returns the lanes that may go
 * on. A load leaves its taints in the exchange, where a store finds them. */
uint32_t check_unit_access(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t lanes, uint64_t start);
/* The quick forms, which report nothing. The first takes pieces of shared memory, and returns how many it has entered.
 * The second takes up to 32 pieces in a row that are loaded from global memory. */
uint32_t check_unit_pieces(BlockChecker *block, uint32_t thread, uint32_t site, uint64_t start, const uint32_t *places,
                           uint32_t count);
bool check_unit_run(BlockChecker *block, uint32_t warp, uint32_t site, uint64_t start, uint64_t address,
                    uint32_t count);

#endif
