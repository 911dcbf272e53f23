/* faults.c - records what goes wrong, and ends a launch early. */
#include "check/gpu/device/routines.h"

ROUTINE void heddle_gap(Results *results, uint32_t gap) {
    if (LOAD_FRESH(results->setup.gaps) & gap) return;
    Signals *signals = signals_of(results);
    REDUCE("or.b", results->setup.gaps, gap);
    STORE_AT_ONCE(signals->has_faults, 1);
}

/* MAX_RECORDS: all are taken. */
INLINE uint32_t find_record(Results *results, uint64_t key) {
    uint32_t start = (uint32_t)(key * GOLDEN_RATIO >> 56);
#pragma unroll 1
    for (uint32_t i = start; i < start + MAX_RECORDS; i++) {
        FaultRecord *record = &results->records[i % MAX_RECORDS];
        uint64_t held = LOAD_FRESH(record->key);
        if (!held) held = SWAP_IF(record->key, 0, key);
        Signals *signals = signals_of(results);
        if (!held) STORE_AT_ONCE(signals->has_faults, 1);
        if (!held || held == key) return i % MAX_RECORDS;
    }
    return MAX_RECORDS;
}

INLINE void count_thread(ThreadState *state, FaultRecord *record, uint32_t index) {
    uint64_t counted = LOAD_LOCAL(state->counted), bit = 1ULL << index % 64;
    if (counted & bit) return;
    STORE_LOCAL(state->counted, counted | bit);
    uint32_t lanes = lanes_matching(active_lanes(), index), count = count_bits(lanes);
    if (is_first_of(lanes)) REDUCE("add.u", record->count, count);
}

/* Returns what the field held. */
INLINE uint64_t raise_to(uint64_t *field, uint64_t value) {
    uint64_t before = LOAD_FRESH(*field);
    return value > before ? ATOMIC("max.u", *field, value) : before;
}

ROUTINE void heddle_fault(Results *results, ThreadState *state, uint32_t kind, uint32_t site, uint32_t other_site,
                          const DeviceObject *object, uint64_t offset, uint64_t detail, uint64_t other_thread) {
    uint64_t key = (uint64_t)(kind + 1) << KEY_KIND_SHIFT | (uint64_t)(site_info(site) & TAINT_SITE) << KEY_SITE_SHIFT |
                   (uint64_t)(kind == FAULT_RACE ? other_site : 0) << KEY_OTHER_SHIFT |
                   (uint64_t)(object ? object - objects_of(results) : 0);
    uint32_t index = find_record(results, key);
    if (index == MAX_RECORDS) {
        heddle_gap(results, GAP_FAULTS);
        return;
    }
    FaultRecord *record = &results->records[index];
    count_thread(state, record, index);
    uint64_t me = block_number() * MAX_THREADS + thread_number();
    raise_to(&record->high, offset ^ SIGN_BIT);
    raise_to(&record->low, ~(offset ^ SIGN_BIT));
    raise_to(&record->last, me);
    uint64_t before = raise_to(&record->first, ~me);
    if (~me <= before) return;

    uint32_t later = before ? ATOMIC("add.u", results->setup.witness_count, 1) : 0;
    if (later >= MAX_WITNESSES) return;
    Witness *witness = before ? &results->witnesses[later] : &record->witness;
    STORE(witness->thread, me + 1);
    STORE(witness->offset, offset);
    STORE(witness->detail, detail);
    STORE(witness->other_thread, other_thread);
    STORE(witness->other_site, other_site);
    STORE(witness->record, index);
}

ROUTINE void clear_state(ThreadState *state, uint32_t owns) {
    STORE_LOCAL(state->counted, 0);
    STORE_LOCAL(state->skipped, 0);
    for (OwnStores *own = (OwnStores *)(state + 1); owns--; own++) STORE_LOCAL(own->key, 0);
}

/* It only looks as if it might; see routines.h. */
ROUTINE void may_part_lanes(Results *results) {
    if (!results) (void)LOAD_FRESH(((Results *)sizeof *results)->setup.gaps);
}

/* A real assertion or trap would take the findings with it, so the host stands in for those. */
ROUTINE void record_stop(Results *results, ThreadState *state, uint32_t kind, uint32_t site, uint64_t condition,
                         uint64_t file, uint64_t function) {
    STORE_AT_ONCE(results->setup.is_ending, 1);
    heddle_fault(results, state, kind, site, 0, NULL, file, condition, function);
}

ROUTINE void end_thread(void) { exit_thread(); }

/* A launch ends early after an assertion or a trap, or because the host asks. */
ROUTINE uint32_t heddle_must_end(Results *results, uint32_t site) {
    if (LOAD_FRESH(results->setup.is_ending)) return true;
    Signals *signals = signals_of(results);
    if (!(variant_flags() & VARIANT_INTERRUPTIBLE) || !LOAD_FRESH(signals->must_stop)) return false;
    STORE_AT_ONCE(signals->stopped_at, site);
    STORE_AT_ONCE(results->setup.is_ending, 1);
    return true;
}

ROUTINE void poll_for_end(Results *results, uint32_t site) {
    if (heddle_must_end(results, site)) exit_thread();
}
