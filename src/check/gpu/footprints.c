/* footprints.c - tells the access history what a launch did to each allocation: exactly where that was proved, and else
 * by the first and last byte that its guards saw in each part. */
#include "check/gpu/plan.h"
#include "check/prove/ranges.h"
#include "check/signals.h"
#include "options/groups.h"
#include "os/i18n.h"

static void add_samples(StridedSet *set, const Sample *samples, bool only_ends) {
    ByteRanges ranges = {0};
    for (const Sample *sample = samples; sample < samples + SAMPLES; sample++) {
        if (!sample->end) continue;
        ranges_append(&ranges, (ByteRange){~sample->not_begin, only_ends ? ~sample->not_begin + 1 : sample->end});
        ranges_append(&ranges, (ByteRange){sample->end - 1, sample->end});
    }
    ranges_tidy(&ranges);
    strided_set_add(set, &ranges, NULL, 0);
    VEC_FREE(ranges);
}

static void list_samples(const LaunchPlan *plan, const TableEntry *entry, Footprint *footprint) {
    Samples fetched;
    const Samples *samples = entry->samples ? entry->samples : (const Samples *)&fetched;
    StridedSet *sure[] = {
        [USE_LOADED] = &footprint->read, [USE_STORED] = &footprint->written, [USE_UPDATED] = &footprint->updated};
    StridedSet *unsure[] = {[USE_LOADED] = &footprint->maybe_read,
                            [USE_STORED] = &footprint->maybe_written,
                            [USE_UPDATED] = &footprint->maybe_updated};
    if (!entry->samples && !plan->checker->machine->download(fetched, entry->shadows.samples, sizeof fetched)) return;
    for (unsigned use = 0; use < USE_KINDS; use++) {
        add_samples(sure[use], (*samples)[false][use], true);
        add_samples(unsure[use], (*samples)[false][use], false);
        if (use != USE_STORED) add_samples(&footprint->polled, (*samples)[true][use], false);
        if (use != USE_LOADED) add_samples(&footprint->signalled, (*samples)[true][use], false);
    }
}

static void account_for_guarded(const LaunchPlan *plan, const TableEntry *entry, const Setup *setup,
                                const DeviceObject *used, Footprint *footprint) {
    footprint->may_read |= (used->uses & ~(1U << USE_STORED)) != 0;
    footprint->may_write |= setup->written & entry->origins || used->uses & ~(1U << USE_LOADED);
    if (entry->shadows.bits) mirror_read_back(plan->checker, footprint->allocation, used);
    if (!footprint->may_read && !footprint->may_write) return;
    if (entry->is_sampled)
        list_samples(plan, entry, footprint);
    else if (plan->launch->concurrent) /* one of very many that a loaded pointer could reach */
        *(footprint->may_write ? &footprint->maybe_written : &footprint->maybe_read) =
            strided_set_of((ByteRange){0, entry->object.size});
}

/* There is a footprint for each allocation, until the guards have told which were used. */
void account_for_proof(const LaunchPlan *plan) {
    FOR_EACH (entry, plan->table.entries) {
        if (entry->object.kind != OBJECT_GLOBAL) continue;
        Footprint footprint = {.allocation = entry->object.allocation, .may_read = entry->may_read};
        if (plan->proof) proof_account(plan->proof, &footprint);
        footprint.may_write |= (plan->prepared->features.writes & entry->origins) != 0;
        VEC_ADD(plan->queued.result->footprints, footprint);
    }
}

void account_for_guards(const LaunchPlan *plan, const Setup *setup, const DeviceObject *objects) {
    LaunchResult *result = plan->queued.result;
    const Features *features = &plan->prepared->features;
    bool is_unseen = !objects && !is_wholly_proved(plan);
    if (is_unseen && plan->launch->concurrent)
        note_unchecked_in(plan, _("races between streams with kernel %s, which heddle did not wait for"));
    result->reads_unseen = features->reads_anywhere || (is_unseen && plan->table.has_everything);
    result->writes_unseen = features->writes_anywhere || (is_unseen && plan->table.writes_anywhere);
    result->signalling = signalling_of(plan->prepared->module->sites.items, plan->prepared->module->sites.count);
    result->printed_elsewhere = setup && setup->has_printed;
    result->has_printed = !setup && features->summary.prints; /* or may yet */
    const Footprint *next = result->footprints.items;
    result->footprints.count = 0;
    FOR_EACH (entry, plan->table.entries) {
        if (entry->object.kind != OBJECT_GLOBAL) continue;
        Footprint footprint = *next++;
        if (setup && objects && !entry->is_proved)
            account_for_guarded(plan, entry, setup, &objects[entry - plan->table.entries.items], &footprint);
        bool is_unmarked = is_unseen || !(plan->checks & CHECK_INIT);
        if (is_unmarked && !entry->is_proved && entry->may_write) init_map_fill(&footprint.allocation->init);
        if (footprint.may_read || footprint_writes(&footprint) || entry->origins)
            VEC_ADD(result->footprints, footprint);
    }
    if (!is_unseen) return;
    FOR_EACH (footprint, result->footprints)
        footprint->may_read = true; /* an earlier result may have been overwritten */
}
