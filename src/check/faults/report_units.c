#include "check/faults/report_units.h"

#include "ir/units.h"

static bool is_unit(const Site *site) { return site->mods & MOD_UNIT; }
static bool is_in_flight(const Site *site) { return is_unit(site) && site->mods & MOD_ASYNC; }
static bool is_product(const Site *site) { return is_unit(site) && site->index == UNIT_PRODUCT; }

static const char *agent_of(const Site *site) {
    if (is_product(site)) return "wgmma";
    if (site->mods & MOD_ASYNC) return _("an asynchronous copy");
    return is_unit(site) ? _("an operation on an mbarrier") : _("an ordinary access");
}

static const char *advice_for(const Site *earlier, const Site *later) {
    if (is_product(earlier))
        return _("run wgmma.commit_group and wgmma.wait_group before handing its operands' memory on");
    if (is_in_flight(earlier) && (earlier->kind != SITE_LOAD || earlier->index == UNIT_BULK_SEND))
        return _("first wait for the phase of the mbarrier that the copy reports to, and flip the parity each time "
                 "round; __syncthreads() waits for no copy");
    if (is_in_flight(earlier))
        return _("the thread that started the copy must commit it and run cp.async.bulk.wait_group.read before any "
                 "thread changes its source");
    if (is_in_flight(later))
        return _("each thread must arrive at a barrier only after its last use of these bytes, and the asynchronous "
                 "operation must wait for that barrier");
    return _("between mbarrier.init and the first use, put __syncthreads(), or the cluster's barrier if other blocks "
             "use it");
}

static Finding *describe(Wording *w, const Fault *fault, bool *told, bool lacks_fence) {
    FOR_EACH (other, *w->faults)
        told[other - w->faults->items] |= other->kind == fault->kind && other->object.base == fault->object.base;
    const Site *site = site_of(w, fault->site), *earlier = site_of(w, fault->other_site);
    Subject subject = subject_of(w, fault);
    SrcLoc at = access_location(w, fault->site, &subject);
    Finding *finding = finding_new(KIND_DATA_RACE, at,
                                   lacks_fence ? _("in kernel `%s`, %s %s %s with no proxy fence after %s")
                                               : _("in kernel `%s`, %s %s %s while %s may still be using it"),
                                   w->kernel, agent_of(site), verb_of(site), subject.quoted, agent_of(earlier));
    finding_label(finding, access_width(at), _("%s %s %s of %s"), thread_phrase(w, fault->first), verb_of(site),
                  elements_phrase(w, &subject, fault->offset, fault->offset), subject.quoted);
    note_threads(w, finding, fault);
    finding_related(finding, location_of(w, fault->other_site), _("%s %s the same bytes"),
                    thread_phrase(w, fault->other_thread), verb_of(earlier));
    note_launch(w, finding, NULL);
    return finding;
}

bool report_unit_race(Wording *w, const Fault *fault, bool *told) {
    FOR_EACH (race, *w->faults) {
        if (race->kind != FAULT_RACE || race->object.kind != OBJECT_SHARED || race->object.base != fault->object.base)
            continue;
        const Site *site = site_of(w, race->site), *earlier = site_of(w, race->other_site);
        if (!is_unit(site) && !is_unit(earlier)) continue;
        Finding *finding = describe(w, race, told, false);
        finding_help(finding, "%s", advice_for(earlier, site));
        finding_submit(finding, NULL);
        return true;
    }
    return false;
}

void report_missing_proxy_fence(Wording *w, const Fault *fault, bool *told) {
    Finding *finding = describe(w, fault, told, true);
    finding_help(finding, "%s",
                 _("each thread that stores there must run fence.proxy.async before the barrier; without it the "
                   "asynchronous unit may see older bytes"));
    finding_submit(finding, NULL);
}

void report_absent_peer(Wording *w, const Fault *fault) {
    bool is_early = fault->detail;
    Finding *finding = finding_new(is_early ? KIND_INVALID_POINTER : KIND_USE_AFTER_FREE, location_of(w, fault->site),
                                   is_early ? _("kernel `%s` %s the shared memory of a block that may not have started")
                                            : _("kernel `%s` %s the shared memory of a block that may have exited"),
                                   w->kernel, verb_of(site_of(w, fault->site)));
    finding_label(finding, 0, _("%s reaches into block %" PRIu64 " of the grid"), thread_phrase(w, fault->first),
                  fault->other_thread >> THREAD_BITS);
    note_threads(w, finding, fault);
    note_launch(w, finding, NULL);
    finding_help(finding, "%s",
                 is_early ? _("call cluster.sync() before the first access to another block")
                          : _("call cluster.sync() in every block after the last access to another"));
    finding_submit(finding, NULL);
}
