#include "device/cpu/units.h"

#include "base/vectorised.h"

#include <string.h>

void unit_fail(const UnitCall *call, uint32_t lanes, const char *why) {
    Resident *r = call->r;
    if (r->checker) check_fault(r->checker, FAULT_TRAP, call->warp, lanes, call->site, 0, 0, why);
    worker_stop(r->worker, LAUNCH_TRAP);
}

uint8_t *unit_access(const UnitCall *call, unsigned which, uint32_t lanes, uint64_t address, uint64_t start,
                     uint32_t bytes) {
    Resident *r = call->r;
    const Execution *run = r->worker->run;
    if (r->checker) {
        FOR_EACH_LANE (lane, lanes) r->context.exchange->addresses[lane] = address;
        if (check_unit_access(r->checker, call->warp, call->accesses + which, lanes, start) != lanes) return NULL;
    }
    if (address % bytes) worker_stop(r->worker, LAUNCH_MISALIGNED);
    if (address >> WINDOW_SHIFT != SHARED_WINDOW >> WINDOW_SHIFT) return device_bytes(address);
    if (rank_tag(address) > (r->cluster->size > 1 ? r->cluster->size : 0) ||
        shared_offset(address) + bytes > run->kernel->dynamic_offset + run->launch->dynamic_shared)
        worker_stop(r->worker, LAUNCH_ILLEGAL_ADDRESS);
    return r->context.shared + (uint32_t)address;
}

VECTORISED static uint32_t highest_place(const uint32_t *places, uint32_t count, uint32_t first) {
    uint32_t highest = 0;
    for (uint32_t i = 0; i < count; i++) highest = MAX(highest, places[i] - first);
    return highest;
}

uint32_t unit_clear_pieces(const UnitCall *call, unsigned which, uint32_t lane, uint64_t start, const uint32_t *places,
                           uint32_t count) {
    const Resident *r = call->r;
    const Execution *run = r->worker->run;
    uint32_t first = (uint32_t)start - shared_offset(start), highest = highest_place(places, count, first);
    if (start >> WINDOW_SHIFT != SHARED_WINDOW >> WINDOW_SHIFT || places[0] % PIECE_BYTES ||
        rank_tag(start) > (r->cluster->size > 1 ? r->cluster->size : 0) ||
        (uint64_t)highest + PIECE_BYTES > run->kernel->dynamic_offset + run->launch->dynamic_shared)
        return 0;
    if (!r->checker) return count;
    return check_unit_pieces(r->checker, call->warp * WARP_SIZE + lane, call->accesses + which, start, places, count);
}

static void use_mbarriers(const UnitCall *call, uint32_t mask, uint64_t *results) {
    const uint64_t *addresses = call->operands[0].u64;
    while (mask) {
        uint32_t lanes = 0;
        FOR_EACH_LANE (lane, mask) lanes |= (uint32_t)(addresses[lane] == addresses[__builtin_ctz(mask)]) << lane;
        mask &= ~lanes;
        if (call->operation == UNIT_BARRIER_INIT) mbarrier_init(call, lanes);
        if (call->operation == UNIT_BARRIER_UPDATE) mbarrier_update(call, lanes, results);
        if (call->operation == UNIT_BARRIER_TEST) mbarrier_test(call, lanes, results);
    }
}

static uint64_t perform_for_lane(const UnitCall *call, uint32_t lane) {
    const Resident *r = call->r;
    uint64_t first = call->operands[0].u64[lane];
    uint32_t second = (uint32_t)call->operands[1].u64[lane], thread = call->warp * WARP_SIZE + lane;
    switch (call->operation) {
    case UNIT_CLUSTER_REGISTER: return cluster_register(r, (ClusterRegister)first, second);
    case UNIT_MAP_ADDRESS: return cluster_address(r, first, second);
    case UNIT_RANK_OF_ADDRESS: return rank_tag(first) ? rank_tag(first) - 1 : r->rank;
    case UNIT_BARRIER_TIE:
        if (r->checker) check_copies_tied(r->checker, thread, first);
        break;
    case UNIT_COMMIT:
        if (r->checker) check_group_commit(r->checker, thread, (GroupQueue)first);
        break;
    case UNIT_WAIT:
        if (r->checker) check_group_wait(r->checker, thread, (GroupQueue)first, second, call->operands[2].u64[lane]);
        break;
    default:
        (call->operation < UNIT_TENSOR_LOAD  ? copy_in_bulk
         : call->operation < UNIT_STORE_WORD ? copy_tensor
                                             : store_asynchronously)(call, lane);
    }
    return 0;
}

void perform_unit(Resident *r, uint32_t warp, uint32_t site, uint32_t mask, uint32_t accesses) {
    LaneValues copy[UNIT_OPERANDS], results; /* the checks need the exchange */
    memcpy(copy, r->context.exchange->values, sizeof copy);
    memset(&results, 0, sizeof results);
    UnitCall call = {r, r->worker->run->code->sites[site].index - SERVICE_UNIT, warp, site, accesses, copy};
    uint32_t *arrived = &r->cluster->arrived[r->rank][warp];
    uint32_t first = (uint32_t)call.operands[0].u64[__builtin_ctz(mask | 1U << (WARP_SIZE - 1))];
    switch (call.operation) {
    case UNIT_CLUSTER_ARRIVE:
        *arrived |= mask;
        r->context.changed_memory = true;
        if (r->checker) check_phase_arrival(r->checker, warp, mask, CLUSTER_BARRIER, (Ordering)first);
        break;
    case UNIT_CLUSTER_TEST:
        FOR_EACH_LANE (lane, mask & ~*arrived) results.u64[lane] = true;
        if (r->checker && mask & ~*arrived)
            check_phase_seen(r->checker, warp, mask & ~*arrived, CLUSTER_BARRIER, ORDERING_CLUSTER);
        break;
    case UNIT_BARRIER_INIT:
    case UNIT_BARRIER_UPDATE:
    case UNIT_BARRIER_TEST: use_mbarriers(&call, mask, results.u64); break;
    case UNIT_PRODUCT: multiply_in_warpgroup(&call, mask, results.u64); break;
    case UNIT_FENCE:
        if (r->checker) check_unit_fence(r->checker, warp, mask, first);
        break;
    case UNIT_GRID_WAIT:
        if (r->checker) check_grid_wait(r->checker, warp, mask);
        break;
    default: FOR_EACH_LANE (lane, mask) results.u64[lane] = perform_for_lane(&call, lane);
    }
    r->context.exchange->values[0] = results;
}
