#include "check/faults/report_units.h"

#include "ir/units.h"

static bool is_unit(const Site *site) { return site->mods & MOD_UNIT; }
static bool is_in_flight(const Site *site) {
    return is_unit(site) && (site->mods & MOD_ASYNC || site->spaces == SPACE_GLOBAL);
}
static bool is_product(const Site *site) { return is_unit(site) && site->index == UNIT_PRODUCT; }

static const char *agent_of(const Site *site) {
    if (is_product(site)) return "wgmma";
    if (site->mods & MOD_ASYNC || is_in_flight(site)) return _("an asynchronous copy");
    return is_unit(site) ? _("an operation on an mbarrier") : _("an ordinary access");
}

static const char *advice_for(const Site *earlier, const Site *later) {
    if (is_product(earlier))
        return _("run wgmma.commit_group and wgmma.wait_group before handing its operands' memory on");
    if (!is_unit(earlier) && earlier->mods & MOD_ASYNC)
        return _("cp.async.wait_group waits only for the thread's own copies; put a barrier after it");
    if (is_in_flight(earlier) && earlier->spaces == SPACE_GLOBAL && earlier->kind != SITE_LOAD)
        return _("the thread that started the copy must commit it and run cp.async.bulk.wait_group, without .read, "
                 "before any thread uses its target");
    if (is_in_flight(earlier) &&
        (earlier->kind != SITE_LOAD || earlier->index == UNIT_BULK_SEND || earlier->spaces == SPACE_GLOBAL))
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

static Finding *describe(Wording *w, const Fault *fault, bool *told) {
    FOR_EACH (other, *w->faults)
        told[other - w->faults->items] |= other->kind == fault->kind && other->object.base == fault->object.base;
    const Site *site = site_of(w, fault->site), *earlier = site_of(w, fault->other_site);
    Subject subject = subject_of(w, fault);
    SrcLoc at = access_location(w, fault->site, &subject);
    Finding *finding =
        finding_new(KIND_DATA_RACE, at,
                    fault->kind == FAULT_NO_PROXY_FENCE ? _("in kernel `%s`, %s %s %s with no proxy fence after %s")
                    : fault->kind == FAULT_WEAK_ARRIVAL
                        ? _("in kernel `%s`, %s %s %s, but too weak an arrival or wait orders it after %s")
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
        if (race->kind != FAULT_RACE || race->object.base != fault->object.base ||
            (race->object.kind != OBJECT_SHARED && race->detail != RACE_WITH_COPY_IN_FLIGHT))
            continue;
        const Site *site = site_of(w, race->site), *earlier = site_of(w, race->other_site);
        if (!is_unit(site) && !is_unit(earlier)) continue;
        Finding *finding = describe(w, race, told);
        finding_help(finding, "%s", advice_for(earlier, site));
        finding_submit(finding, NULL);
        return true;
    }
    return false;
}

static const char *fence_advice(const Site *earlier, const Site *later) {
    if (later->flags & SITE_READS_MAP)
        return _("after changing a tensor map, run fence.proxy.tensormap::generic.release, and then its .acquire form "
                 "before the copy");
    if (later->spaces == SPACE_GLOBAL)
        return _("run fence.proxy.async, or its .global form, between the two; the .shared forms do not cover global "
                 "memory");
    if (earlier->kind == SITE_LOAD || earlier->mods & MOD_ASYNC)
        return _(
            "only --strict reports this: run fence.proxy.async after the load, or after the wait for the cp.async");
    return _("each thread that stores there must run fence.proxy.async before the barrier; without it the "
             "asynchronous unit may see older bytes");
}

void report_missing_proxy_fence(Wording *w, const Fault *fault, bool *told) {
    Finding *finding = describe(w, fault, told);
    finding_help(finding, "%s", fence_advice(site_of(w, fault->other_site), site_of(w, fault->site)));
    finding_submit(finding, NULL);
}

void report_weak_arrival(Wording *w, const Fault *fault, bool *told) {
    Finding *finding = describe(w, fault, told);
    finding_help(finding, "%s",
                 _("arrive with .release and wait with .acquire, and between blocks give both the scope .cluster; an "
                   "mbarrier's default is .cta"));
    finding_submit(finding, NULL);
}

static Finding *describe_early_use(Wording *w, const Fault *fault) {
    bool reads = site_of(w, fault->site)->index == USES_SUM;
    Finding *finding = finding_new(KIND_DATA_RACE, location_of(w, fault->site),
                                   reads ? _("kernel `%s` uses the accumulators of a wgmma before its wait")
                                         : _("kernel `%s` changes the A registers of a wgmma before its wait"),
                                   w->kernel);
    finding_label(finding, 0, "%s", _("the wgmma may still be running"));
    note_threads(w, finding, fault);
    finding_related(finding, location_of(w, fault->other_site), "%s", _("the wgmma starts"));
    return finding;
}

void report_product_registers(Wording *w, const Fault *fault, bool *told) {
    FOR_EACH (other, *w->faults)
        told[other - w->faults->items] |= other->kind == fault->kind && !other->other_site == !fault->other_site &&
                                          site_of(w, other->site)->index == site_of(w, fault->site)->index;
    Finding *finding = fault->other_site
                           ? describe_early_use(w, fault)
                           : finding_new(KIND_DATA_RACE, location_of(w, fault->site),
                                         _("kernel `%s` starts a wgmma with no wgmma.fence before it"), w->kernel);
    note_launch(w, finding, NULL);
    finding_help(finding, "%s",
                 fault->other_site
                     ? _("first run wgmma.commit_group, and a wgmma.wait_group whose count does not leave that group")
                     : _("run wgmma.fence once its registers are set"));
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
