/* footprints.c - tells the ledger what a launch did to each allocation: exactly where that was proved, and else by the
 * samples that its guards took. */
#include "base/i18n.h"
#include "check/gpu/run.h"
#include "report/groups.h"

static void list_samples(const Run *run, const Item *item, Footprint *footprint) {
    uint64_t samples[USE_KINDS][SAMPLES];
    ByteRanges *lists[] = {
        [USE_LOADED] = &footprint->read, [USE_STORED] = &footprint->written, [USE_UPDATED] = &footprint->updated};
    if (!run->station->machine->download(samples, item->shadows.samples, sizeof samples)) return;
    for (unsigned use = 0; use < USE_KINDS; use++)
        for (unsigned i = 0; i < SAMPLES; i++)
            if (samples[use][i]) VEC_ADD(*lists[use], (ByteRange){~samples[use][i], ~samples[use][i] + 1});
}

static void account_for_guarded(const Run *run, const Item *item, const Setup *setup, const DeviceObject *used,
                                Footprint *footprint) {
    footprint->may_read |= (used->uses & ~(1U << USE_STORED)) != 0;
    footprint->may_write |= setup->written & item->origins || used->uses & ~(1U << USE_LOADED);
    if (item->shadows.bits) mirror_read_back(run->station, footprint->allocation, used);
    if (item->is_sampled && (footprint->may_read || footprint->may_write)) list_samples(run, item, footprint);
}

void account_for_run(const Run *run, const Setup *setup, const DeviceObject *objects, LaunchResult *result) {
    const Features *features = &run->shape->features;
    bool is_unseen = !objects && !is_wholly_proved(run);
    if (is_unseen && run->launch->concurrent)
        note_unchecked_in(run, _("races between streams with kernel %s, which heddle did not wait for"));
    result->reads_unseen = features->reads_anywhere || (is_unseen && run->inventory.has_everything);
    result->writes_unseen = features->writes_anywhere || (is_unseen && run->inventory.writes_anywhere);
    result->talks_to_host = features->talks_to_host;
    result->printed_elsewhere = setup && setup->has_printed;
    result->has_printed = !setup && features->prints; /* or may yet */
    FOR_EACH (item, run->inventory.items) {
        if (item->object.kind != OBJECT_GLOBAL) continue;
        Footprint footprint = {.allocation = item->object.allocation, .may_read = item->may_read};
        if (run->proof) proof_account(run->proof, &footprint);
        footprint.may_write |= (features->writes & item->origins) != 0;
        if (setup && objects && !item->is_proved)
            account_for_guarded(run, item, setup, &objects[item - run->inventory.items.items], &footprint);
        bool is_unmarked = is_unseen || !(run->checks & CHECK_INIT);
        if (is_unmarked && !item->is_proved && item->may_write) init_map_fill(&footprint.allocation->init);
        if (footprint.may_read || footprint_writes(&footprint) || item->origins) VEC_ADD(result->footprints, footprint);
    }
    if (!is_unseen) return;
    FOR_EACH (footprint, result->footprints)
        footprint->may_read = true; /* an earlier result may have been overwritten */
}
