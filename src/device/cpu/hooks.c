/* hooks.c - the runtime's side of each call that a compiled kernel makes. */
#include "device/cpu/debugger.h"
#include "device/cpu/observing.h"
#include "device/cpu/units.h"
#include "os/clock.h"
#include "os/workers.h"

#include <string.h>

enum { MAX_BLOCK_FAULTS = 1 << 22 };  /* for a block */
enum { TO_KNOW, TO_ARRIVE, TO_SYNC }; /* why cooperative_groups.h asks whether the launch is cooperative */

#define HOOK(name)                                                                                                     \
    static uint64_t name(__attribute__((unused)) BlockContext *block, __attribute__((unused)) uint32_t warp,           \
                         __attribute__((unused)) uint32_t site, __attribute__((unused)) uint32_t mask,                 \
                         __attribute__((unused)) uint32_t extra)

static Resident *resident_of(BlockContext *block) { return (Resident *)block; }

static const Site *site_at(BlockContext *block, uint32_t site) {
    return &resident_of(block)->worker->run->code->sites[site];
}

/* A search that runs off its buffer finds only zeroes, and might never end. A GPU would have stopped it long before. */
static void count_fault(Resident *r) {
    if (checker_wants_trace(r->worker->run->checker)) worker_stop(r->worker, LAUNCH_OK);
    if (++r->fault_count > MAX_BLOCK_FAULTS) worker_stop(r->worker, LAUNCH_ILLEGAL_ADDRESS);
}

HOOK(retry) {
    Worker *worker = resident_of(block)->worker;
    worker->run->needs_masks = true;
    worker_stop(worker, LAUNCH_OK);
}

HOOK(barrier) {
    check_barrier(resident_of(block)->checker);
    return 0;
}

HOOK(guard) {
    Resident *r = resident_of(block);
    if (extra) return check_runs(r->checker, warp, site, mask, extra & ~RUNS_REPEAT, extra & RUNS_REPEAT);
    if ((r->worker->run->follows & (FOLLOW_UNWRITTEN | FOLLOW_ALL)) == FOLLOW_UNWRITTEN) /* most loads set none */
        memset(block->exchange->taints, 0, site_at(block, site)->elements * sizeof *block->exchange->taints);
    uint32_t allowed = check_access(r->checker, warp, site, mask);
    if (allowed != mask && is_optimistic(r->worker->run->code->variant)) return retry(block, warp, site, mask, extra);
    if (allowed != mask || checker_wants_trace(r->worker->run->checker)) count_fault(r);
    return allowed;
}

HOOK(use) {
    if (site_at(block, site)->op == OP_HAZARD)
        check_used_hazards(resident_of(block)->checker, warp, site, mask);
    else if (site_at(block, site)->mods & MOD_UNIT)
        check_product_registers(resident_of(block)->checker, warp, site, mask);
    else if (check_use(resident_of(block)->checker, warp, site, mask))
        count_fault(resident_of(block));
    return 0;
}

HOOK(fence) {
    check_fence(resident_of(block)->checker, warp, site, mask);
    return 0;
}

HOOK(copies) {
    if (resident_of(block)->checker) check_copy_order(resident_of(block)->checker, warp, site, mask);
    return 0;
}

HOOK(collective) { return collective_arrive(resident_of(block), warp, site, mask, extra); }

HOOK(service) {
    BlockChecker *checker = resident_of(block)->checker;
    if (checker && site_at(block, site)->index == SERVICE_IS_COOPERATIVE) {
        uint64_t purpose = block->exchange->values[0].u64[__builtin_ctz(mask | 1U << (WARP_SIZE - 1))];
        if (purpose != TO_KNOW) check_grid_arrival(checker, purpose == TO_SYNC);
    }
    if (site_at(block, site)->index >= SERVICE_UNIT)
        perform_unit(resident_of(block), warp, site, mask, extra);
    else if (site_at(block, site)->index != SERVICE_MARK)
        perform_service(resident_of(block), warp, site, mask);
    else if (cpu_debugger)
        cpu_debugger->mark(block, warp, mask);
    return 0;
}

HOOK(rounded) {
    compute_rounded(block->exchange, site_at(block, site), mask, extra & UINT8_MAX, extra >> 8);
    return 0;
}

HOOK(private_sum) {
    private_sums_add(&resident_of(block)->worker->private_sums, block->exchange, mask, extra);
    return 0;
}

HOOK(settle) {
    private_sums_settle_for(&resident_of(block)->worker->private_sums, block->exchange, mask, extra);
    return 0;
}

HOOK(flush_mode) {
    workers_flush_to_zero(extra);
    return 0;
}

HOOK(read_clock) { return clock_nanoseconds(); }

HOOK(probe) {
    trace_probe(resident_of(block)->trace, warp, site, mask, block->exchange->addresses);
    return 0;
}

HOOK(stop) {
    Resident *r = resident_of(block);
    Op op = site_at(block, site)->op;
    if (op == OP_POLL && !(stop_request & STOP_INTERRUPT)) worker_stop(r->worker, LAUNCH_OK);
    if (op == OP_POLL)
        describe_thread_states(r->worker, warp, site, mask);
    else if (r->checker)
        check_fault(r->checker, op == OP_TRAP ? FAULT_TRAP : FAULT_STACK_OVERFLOW, warp, mask, site, 0, 0, NULL);
    worker_stop(r->worker, op == OP_POLL ? LAUNCH_INTERRUPTED : op == OP_TRAP ? LAUNCH_TRAP : LAUNCH_ILLEGAL_ADDRESS);
}

HookFunction *const kernel_hooks[HOOK_COUNT] = {
    [HOOK_GUARD] = guard,      [HOOK_USE] = use,
    [HOOK_FENCE] = fence,      [HOOK_COLLECTIVE] = collective,
    [HOOK_SERVICE] = service,  [HOOK_ROUNDED] = rounded,
    [HOOK_CLOCK] = read_clock, [HOOK_STOP] = stop,
    [HOOK_PROBE] = probe,      [HOOK_PRIVATE_SUM] = private_sum,
    [HOOK_SETTLE] = settle,    [HOOK_FLUSH] = flush_mode,
    [HOOK_BARRIER] = barrier,  [HOOK_RETRY] = retry,
    [HOOK_COPIES] = copies,
};
