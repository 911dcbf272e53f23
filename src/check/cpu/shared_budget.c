/* shared_budget.c - ends the search for races on a shared array once more would add nothing but numbers.
 * Where it ends must not depend on the workers. So the whole launch is counted only by an exact attempt, and an array
 * whose race an earlier launch has reported is counted only in the first block that has it. */
#include "check/cpu/doubts.h"
#include "check/cpu/relay.h"
#include "check/cpu/shadow.h"
#include "diag/inbox.h"

enum { MAX_REPEATED_RACES = WARP_SIZE };

static Table reported; /* (kernel, array's address) to 1. A stale entry only lowers a count */

static Table flagged; /* (kernel, 0) to 1, if its shared memory is ordered by flags or has a race */

bool has_needed_flags(const Checker *c) {
    if (c->needs_flags) table_set(&flagged, (uintptr_t)c->kernel.function, 0, 1);
    return table_get(&flagged, (uintptr_t)c->kernel.function, 0);
}

static bool was_reported(const Checker *c, const Object *object) {
    return table_get(&reported, (uintptr_t)c->kernel.function, object->base);
}

void note_shared_race(BlockChecker *b, const Object *object) {
    Checker *c = b->checker;
    if (c->has_flags && !c->follows_flags) {
        c->needs_flags = c->is_superseded = true;
        return;
    }
    if (c->attempt.relay) {
        relay_give_up(c);
        return;
    }
    bool is_repeat = was_reported(c, object);
    if (!is_repeat && !c->attempt.exact) {
        if (++c->shared_races >= MAX_RACES) c->is_superseded = true;
        return;
    }
    Table *counts = is_repeat ? &b->race_counts : &c->race_counts;
    uint64_t key = is_repeat ? b->number + 1 : 0;
    table_set(counts, object->base, key, table_get(counts, object->base, key) + 1);
    if (is_repeat) table_set(counts, object->base, 0, key); /* the lowest yet, since higher ones are not searched */
}

bool shared_budget_is_spent(const BlockChecker *b, const Object *object) {
    uint64_t lowest = table_get(&b->race_counts, object->base, 0);
    return (lowest && lowest <= b->number) ||
           table_get(&b->race_counts, object->base, b->number + 1) >= MAX_REPEATED_RACES ||
           table_get(&b->checker->race_counts, object->base, 0) >= MAX_RACES;
}

bool stopped_seeking_races(const Checker *c, const Object *object) {
    if (object->kind == OBJECT_GLOBAL) return is_known_to_race(c, object->allocation);
    return was_reported(c, object) || table_get(&c->race_counts, object->base, 0) >= MAX_RACES;
}

static bool is_repeated_race(const Checker *c, const Fault *fault) {
    return fault->kind == FAULT_RACE && fault->object.kind == OBJECT_SHARED && was_reported(c, &fault->object);
}

static bool has_earlier_block(const Faults *faults, const Fault *race) {
    FOR_EACH (fault, *faults)
        if (fault->kind == FAULT_RACE && fault->object.base == race->object.base &&
            fault->first >> THREAD_BITS < race->first >> THREAD_BITS)
            return true;
    return false;
}

/* Other workers may have searched later blocks, and what they found there must not show. */
void trim_repeated_races(const Checker *c, Faults *faults) {
    for (size_t i = faults->count; i--;) {
        Fault *fault = &faults->items[i];
        if (!is_repeated_race(c, fault)) continue;
        fault->last = fault->first;
        fault->low = fault->high = fault->offset;
        fault->count = 1;
        if (has_earlier_block(faults, fault)) *fault = faults->items[--faults->count];
    }
}

void note_reported_race(const Checker *c, const Object *object) {
    if (!object->allocation) {
        table_set(&reported, (uintptr_t)c->kernel.function, object->base, 1);
        return;
    }
    object->allocation->shadow->raced_in = c->kernel.function;
    object->allocation->shadow->raced_round = inbox_round();
}
