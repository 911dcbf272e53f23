/* precedent.c - a GPU's part in check/prove/precedents.h. */
#include "check/gpu/plan.h"
#include "check/prove/precedents.h"

void note_planned_writes(const LaunchPlan *plan) {
    if (plan->prepared->features.writes_anywhere) changes_note(NULL);
    FOR_EACH (entry, plan->table.entries)
        if (entry->object.kind == OBJECT_GLOBAL &&
            (entry->may_write || plan->prepared->features.writes & entry->origins))
            changes_note(entry->object.allocation);
}

void offer_as_precedent(const LaunchPlan *plan, const Setup *setup, bool has_faults) {
    LaunchResult *result = plan->queued.result;
    result->conduct.settles_accesses = !has_faults && !setup->wants_trace && !setup->gaps && !setup->suspects &&
                                       !setup->is_ending && !result->found_errors &&
                                       plan->checks == plan->launch->checks && !plan->checker->failure;
    result->conduct.equal_stores = setup->has_equal_stores ? ALL_ORIGINS : 0;
    if (!is_wholly_proved(plan)) precedents_add(prover_precedents(plan->kernel->prover), plan->launch, result, 0);
}
