#include "check/faults/report_copies.h"

static bool is_race_on(const Fault *fault, const Object *object) {
    return fault->kind == FAULT_RACE && fault->object.base == object->base;
}

static const char *advice_for(const Site *copy, const Site *access) {
    if (copy->kind == SITE_LOAD) return _("wait for the copy before changing its source");
    if (access->kind != SITE_LOAD)
        return _("wait for the copy before writing there again; two copies can end in either order");
    return _("commit the copy and wait for it, and only then call __syncthreads(), which waits for no copy. A wait "
             "for all but N groups leaves the last N in flight, and also the copies that are not committed");
}

bool report_copy_in_flight(Wording *w, const Fault *fault, bool *told) {
    const Fault *race = NULL;
    FOR_EACH (other, *w->faults) { /* a missing wait also lets the next copy meet this one, but a read says more */
        bool is_better =
            !race || (site_of(w, race->site)->kind != SITE_LOAD && site_of(w, other->site)->kind == SITE_LOAD);
        if (is_better && is_race_on(other, &fault->object) && other->detail & RACE_WITH_COPY_IN_FLIGHT) race = other;
    }
    if (!race) return false;
    FOR_EACH (other, *w->faults) told[other - w->faults->items] |= is_race_on(other, &race->object);
    const Site *access = site_of(w, race->site), *copy = site_of(w, race->other_site);
    Subject subject = subject_of(w, race);
    SrcLoc at = access_location(w, race->site, &subject);
    Finding *finding = finding_new(KIND_DATA_RACE, at, _("kernel `%s` %s %s while an asynchronous copy is in flight"),
                                   w->kernel, verb_of(access), subject.quoted);
    finding_label(finding, access_width(at), _("%s %s %s of %s"), thread_phrase(w, race->first), verb_of(access),
                  elements_phrase(w, &subject, race->offset, race->offset), subject.quoted);
    note_threads(w, finding, race);
    if (race->stopped_counting)
        finding_fact(finding, "note",
                     _("there were so many that heddle stopped counting, so more threads and elements may race"));
    finding_related(finding, location_of(w, race->other_site),
                    copy->kind == SITE_LOAD ? _("no wait has covered the copy from there, which %s started")
                                            : _("no wait has covered the copy to there, which %s started"),
                    thread_phrase(w, race->other_thread));
    note_launch(w, finding, NULL);
    finding_help(finding, "%s", advice_for(copy, access));
    finding_submit(finding, NULL);
    return true;
}
