/* checker.h - checks one launch of an instrumented kernel on the CPU.
 *
 * The first attempt runs on all workers, with checks that are cheap and only notice that something needs a closer look:
 * an unwritten byte was loaded, or two threads touched the same global bytes. Then memory is put back and the launch
 * runs again with taint tracking, or on one worker with exact race detection. So a sound kernel pays little, and no
 * finding depends on the schedule. */
#ifndef HEDDLE_CHECK_CPU_CHECKER_H
#define HEDDLE_CHECK_CPU_CHECKER_H

#include "check/exchange.h"
#include "check/faults/findings.h"
#include "check/following.h"
#include "ir/summary.h"

typedef struct Checker Checker;
typedef struct BlockChecker BlockChecker; /* for one block at a time, on one worker */

typedef struct {
    const Site *sites;
    const Origin *origins;
    uint32_t site_count, origin_count;
    uint64_t stack_bytes;
    unsigned workers;
    bool tracks_taint, exact;
    const struct Proof *proof; /* that the code was compiled for, or NULL */
    const KernelSummary *summary;
    unsigned follows;    /* FOLLOW_* bits */
    struct Relay *relay; /* if it is exact and has several workers */
} Attempt;

typedef enum { VERDICT_FINAL, VERDICT_NEEDS_TRACE, VERDICT_NEEDS_EXACT, VERDICT_NEEDS_RETRY } Verdict;

/* `is_irrevocable`: there can be only one attempt, which must be exact. */
Checker *checker_new(const CheckedKernel *kernel, const Launch *launch, bool is_irrevocable);
/* Whether the next attempt has conflicts to judge, going by the earlier ones or by the kernel's last launch. */
bool checker_needs_exact(const Checker *checker);
/* Puts back what an earlier attempt wrote, and forgets what it found. */
void checker_begin(Checker *checker, const Attempt *attempt);
void checker_bounds(const Checker *checker, SiteLimit bounds[MAX_BOUNDED_ORIGINS]); /* of each origin's object */
/* How many bytes another attempt would need back, of those that no guard will keep a copy of. */
uint64_t checker_proved_input(const Checker *checker);
/* Copies one of `shares` parts of them. */
void checker_keep_proved_input(Checker *checker, unsigned share, unsigned shares);
/* `abandoned`: the attempt stopped early, at a point that the schedule decided. */
Verdict checker_verdict(Checker *checker, bool abandoned);
/* Submits the findings, fills in the footprints and frees the checker. */
void checker_finish(Checker *checker, LaunchResult *result);
void checker_ask_to_follow(Checker *checker, unsigned kinds);
/* After VERDICT_NEEDS_TRACE: the FOLLOW_* bits that the next attempt must add. */
unsigned checker_kinds_wanted(const Checker *checker);
/* Whether a closer look is already due, so that the attempt may as well stop. */
bool checker_wants_trace(const Checker *checker);
/* Whether the host, too, could change memory that the kernel uses. */
bool checker_shares_with_host(Checker *checker);
/* false: all its accesses to global memory came before all its launches. */
bool checker_may_race_children(const Checker *checker);

BlockChecker *block_checker_new(Checker *checker, unsigned worker, uint8_t *shared, Exchange *exchange);
const SiteLimit *block_checker_limits(const BlockChecker *block);
void check_block_start(BlockChecker *block, uint64_t number);
void check_block_pause(BlockChecker *block, bool finished);
void check_block_resume(BlockChecker *block);
bool check_block_stored(const BlockChecker *block); /* to global memory, since it last resumed */

uint32_t check_access(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t mask); /* the lanes that may go on */
/* For lanes that lie in runs of `run`, at consecutive addresses or all at one. The exchange has the address of each
 * run's first lane, and no values. false: it needs check_access. */
bool check_runs(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t mask, uint32_t run, bool repeats);
bool check_use(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t mask); /* whether it is a fault */
/* Outside a trace, the use may be one element of a store. */
void check_stored_taints(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t mask);
void check_used_hazards(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t mask); /* see ir/hazards.h */
void check_printed(BlockChecker *block, uint32_t thread, uint32_t site, uint64_t address);
void check_fence(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t mask);
/* A commit of asynchronous copies, or a wait for them. The exchange says how many groups each lane's wait leaves. */
void check_copy_order(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t mask);
void check_grid_arrival(BlockChecker *block, bool waits_at_once);
void check_barrier(BlockChecker *block);
void check_launch(BlockChecker *block, uint32_t thread);
/* A barrier that only some warps meet at has PTX's number, or this one. Those in `warps` waited for it to open; others
 * may have arrived and gone on. */
enum { UNNUMBERED_BARRIER = 16 };
void check_arrival(BlockChecker *block, uint32_t barrier, uint32_t warp);
void check_partial_barrier(BlockChecker *block, uint32_t barrier, uint32_t warps);
void check_syncwarp(BlockChecker *block, uint32_t warp, uint32_t mask);
/* The taint for a shuffle's result from a lane that took no part. */
uint32_t check_absent_source(BlockChecker *block, uint32_t thread, uint32_t site, uint32_t source_lane);

/* If set, it is told of each fault as it happens: the block's number, and the first thread's in it. */
extern void (*fault_observer)(FaultKind kind, uint64_t block, uint32_t thread);

/* For what the scheduler and the services find. `text` is copied. */
void check_fault(BlockChecker *block, FaultKind kind, uint32_t warp, uint32_t mask, uint32_t site, uint32_t other_site,
                 uint64_t detail, const char *text);

/* The listener hears of each fault of this block as it is recorded. */
typedef void FaultListener(void *data, FaultKind kind, uint32_t warp, uint32_t site, uint32_t mask);
void block_checker_listen(BlockChecker *block, FaultListener *listener, void *data);

#endif
