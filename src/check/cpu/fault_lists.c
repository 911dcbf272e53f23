/* fault_lists.c - records each block's faults, and merges them. */
#include "check/cpu/doubts.h"
#include "check/cpu/shadow.h"

#include <string.h>

enum { MAX_FAULTS = 512 };

void (*fault_observer)(FaultKind kind, uint64_t block, uint32_t thread);

Fault *record_fault(BlockChecker *b, Fault fault, uint32_t warp, uint32_t mask, const uint64_t *addresses) {
    if (!mask) return NULL;
    if (b->listener) b->listener(b->listener_data, fault.kind, warp, fault.site, mask);
    uint32_t lowest = (uint32_t)__builtin_ctz(mask);
    if (fault_observer) fault_observer(fault.kind, b->number, warp * WARP_SIZE + lowest);
    fault.first = thread_id(b, warp * WARP_SIZE + lowest);
    fault.last = thread_id(b, warp * WARP_SIZE + WARP_SIZE - 1 - (uint32_t)__builtin_clz(mask));
    if (addresses) {
        fault.offset = fault.low = fault.high = (int64_t)(addresses[lowest] - fault.object.base);
        FOR_EACH_LANE (lane, mask) {
            fault.low = MIN(fault.low, (int64_t)(addresses[lane] - fault.object.base));
            fault.high = MAX(fault.high, (int64_t)(addresses[lane] - fault.object.base));
        }
    }
    if (b->faults.count >= MAX_FAULTS && fault.object.base &&
        !faults_find(&b->faults, &fault)) { /* one site that overruns very many buffers */
        FOR_EACH (other, b->faults)
            if (other->kind == fault.kind && other->site == fault.site) return NULL;
    }
    Fault *known = faults_add(&b->faults, &fault);
    if (known->counted_block != b->number) memset(known->counted, 0, sizeof known->counted);
    known->counted_block = b->number;
    known->count += (uint64_t)__builtin_popcount(mask & ~known->counted[warp]);
    known->counted[warp] |= mask;
    return known;
}

/* Most only add to the numbers of a fault that an earlier thread of the block had. NULL if this is not one. */
static Fault *repeat_fault(BlockChecker *b, FaultKind kind, uint32_t site, uint32_t other_site, uint64_t base,
                           uint32_t warp, uint32_t mask) {
    for (size_t tried = 0; tried < b->faults.count; tried++, b->recent_fault++) {
        if (b->recent_fault >= b->faults.count) b->recent_fault = 0;
        Fault *known = &b->faults.items[b->recent_fault];
        if (known->site != site || known->kind != kind || known->object.base != base || known->excuse ||
            (fault_pairs_sites(kind) && known->other_site != other_site))
            continue;
        ThreadId first = thread_id(b, warp * WARP_SIZE);
        if (known->first > first + (uint32_t)__builtin_ctz(mask) || known->counted_block != b->number || b->listener ||
            fault_observer)
            return NULL;
        known->last = MAX(known->last, first + WARP_SIZE - 1 - (uint32_t)__builtin_clz(mask));
        if (mask & ~known->counted[warp]) known->count += (uint64_t)__builtin_popcount(mask & ~known->counted[warp]);
        known->counted[warp] |= mask;
        return known;
    }
    return NULL;
}

void record_race_of_lane(BlockChecker *b, const Access *a, uint32_t lane, const Object *object, uint32_t other_site,
                         ThreadId other_thread) {
    uint64_t reach = reach_between(thread_id(b, a->warp * WARP_SIZE + lane), other_thread);
    Fault *known = repeat_fault(b, FAULT_RACE, a->site_id, other_site, object->base, a->warp, 1U << lane);
    if (!known) {
        record_fault(
            b, (Fault){FAULT_RACE, a->site_id, other_site, *object, .other_thread = other_thread, .detail = reach},
            a->warp, 1U << lane, a->addresses);
        return;
    }
    int64_t offset = (int64_t)(a->addresses[lane] - object->base);
    known->low = MIN(known->low, offset);
    known->high = MAX(known->high, offset);
    known->detail |= reach;
}

void check_fault(BlockChecker *block, FaultKind kind, uint32_t warp, uint32_t mask, uint32_t site, uint32_t other_site,
                 uint64_t detail, const char *text) {
    Fault *fault = mask && !text ? repeat_fault(block, kind, site, other_site, 0, warp, mask) : NULL;
    if (fault) return;
    fault = record_fault(block, (Fault){.kind = kind, .site = site, .other_site = other_site, .detail = detail}, warp,
                         mask, NULL);
    if (fault && !fault->text) fault->text = xstrdup(text);
}

void block_checker_listen(BlockChecker *block, FaultListener *listener, void *data) {
    block->listener = listener;
    block->listener_data = data;
}

Faults merge_faults(Checker *c) {
    Faults all = {0};
    for (unsigned w = 0; w < c->attempt.workers; w++) {
        FOR_EACH (block, c->workers[w].blocks)
            FOR_EACH (fault, (*block)->faults) faults_add(&all, fault);
    }
    FOR_EACH (fault, all)
        fault->object_may_be_written =
            fault->object.kind == OBJECT_GLOBAL && fault->object.allocation->shadow->may_write;
    FOR_EACH (fault, all)
        if (fault->kind == FAULT_RACE) fault->stopped_counting = stopped_seeking_races(c, &fault->object);
    trim_repeated_races(c, &all);
    faults_sort(&all);
    return all;
}
