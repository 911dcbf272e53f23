#include "check/faults/report_names.h"

#include <string.h>

static const Variable *variable_behind(const Wording *w, uint32_t site) {
    Origin origin = w->scene->origins[site_of(w, site)->origin];
    return origin.kind == ORIGIN_VARIABLE ? &w->scene->kernel->module->variables.items[origin.index] : NULL;
}

static const Variable *range_tested(const Wording *w, uint32_t site) {
    const Variable *variable = variable_behind(w, site);
    return variable && variable->is_index_range ? variable : NULL;
}

static bool share_place(const Wording *w, uint32_t a, uint32_t b) {
    return memcmp(&site_of(w, a)->place, &site_of(w, b)->place, sizeof(Place)) == 0;
}

/* Of the access that a test stands before. A local that is kept in registers has none. */
static const char *tested_verb(const Wording *w, uint32_t test) {
    for (uint32_t site = test + 1; site < w->scene->site_count && share_place(w, site, test); site++)
        if (site_of(w, site)->elements && !range_tested(w, site)) return verb_of(site_of(w, site));
    return _("uses");
}

static Finding *member_overrun(Wording *w, const Fault *fault, const Variable *member) {
    Subject subject = {member->name, phrase(w, "`%s`", member->name), .element_size = 1};
    SrcLoc at = access_location(w, fault->site, &subject);
    const char *verb = tested_verb(w, fault->site);
    Finding *finding = finding_new(KIND_OUT_OF_BOUNDS, at,
                                   fault->kind == FAULT_PAST_END
                                       ? _("kernel `%s` %s past the end of %s, an array inside a struct")
                                       : _("kernel `%s` %s before the start of %s, an array inside a struct"),
                                   w->kernel, verb, subject.quoted);
    finding_label(finding, access_width(at), _("%s %s of %s; %s"), verb,
                  elements_phrase(w, &subject, fault->low, fault->high), subject.quoted,
                  fault->kind == FAULT_PAST_END ? phrase(w, _("the last valid one is %" PRIu64), member->size - 1)
                                                : _("the first valid one is 0"));
    note_threads(w, finding, fault);
    finding_fact(finding, "note", _("a GPU uses the neighbouring members without a word"));
    finding_help(
        finding,
        _("keep the index from 0 to %" PRIu64 "; to go through the whole struct, cast the struct's own address"),
        member->size - 1);
    return finding;
}

static Finding *dead_local(Wording *w, const Fault *fault, const Variable *local) {
    const char *name = *local->name ? phrase(w, "`%s`", local->name) : _("a temporary value");
    SrcLoc at = access_location(w, fault->site, &(Subject){0});
    Finding *finding = finding_new(KIND_USE_AFTER_FREE, at, _("kernel `%s` uses a local of `%s` after it has returned"),
                                   w->kernel, local->returned_from);
    finding_label(finding, access_width(at), _("this goes through a pointer or a reference to %s"), name);
    note_threads(w, finding, fault);
    finding_related(finding, module_location(w->scene->kernel->module, local->place),
                    _("%s lasts only until `%s` returns, and is declared"), name, local->returned_from);
    finding_help(finding, _("return the value itself, or let the caller pass in the memory for it"));
    return finding;
}

void report_failed_index_tests(Wording *w, bool *told) {
    FOR_EACH (fault, *w->faults) {
        const Variable *range = fault->kind <= FAULT_BEFORE_START ? range_tested(w, fault->site) : NULL;
        if (!range || told[fault - w->faults->items]) continue;
        Finding *finding = (range->returned_from ? dead_local : member_overrun)(w, fault, range);
        note_launch(w, finding, NULL);
        finding_submit(finding, NULL);
        FOR_EACH (other, *w->faults) { /* the same range again, and an access that leaves its whole object too */
            if (other->kind > FAULT_BEFORE_START || range_tested(w, other->site) != range) continue;
            FOR_EACH (same, *w->faults)
                told[same - w->faults->items] |=
                    same->kind <= FAULT_BEFORE_START && share_place(w, same->site, other->site);
        }
    }
}

static const char *pointer_name(Wording *w, uint32_t site) {
    const ArgumentNote *argument = argument_behind(w, site);
    const Variable *variable = variable_behind(w, site);
    const char *name = argument ? argument->name : variable ? variable->name : NULL;
    return name && *name ? phrase(w, "`%s`", name) : _("another pointer");
}

static Finding *aliased_load(Wording *w, const Fault *fault, const Subject *subject, SrcLoc at) {
    const char *other = pointer_name(w, fault->other_site);
    Finding *finding = NULL;
    if (fault->object.kind == OBJECT_SHARED) {
        finding =
            finding_new(KIND_ALIASING, at, _("in kernel `%s`, %s overwrites %s, since they are the same shared memory"),
                        w->kernel, other, subject->quoted);
        finding_help(finding,
                     _("all `extern __shared__` arrays start at one address; declare one, and point the others at "
                       "its later parts"));
    } else if (site_of(w, fault->site)->is_read_only) {
        finding = finding_new(KIND_ALIASING, at,
                              _("kernel `%s` reads through the read-only cache what it has itself stored"), w->kernel);
        finding_help(finding, _("that cache may keep the old value, even after a barrier; use a plain load"));
    } else {
        finding = finding_new(KIND_ALIASING, at,
                              _("kernel `%s` reads through %s, which is `__restrict__`, what it stored through %s"),
                              w->kernel, subject->quoted, other);
        finding_help(finding, _("a GPU may give the old value; pass different buffers, or remove `__restrict__`"));
    }
    finding_label(finding, access_width(at), _("reads %s of %s"),
                  elements_phrase(w, subject, fault->low, fault->high + site_of(w, fault->site)->bytes - 1),
                  subject->quoted);
    finding_related(finding, location_of(w, fault->other_site), _("it was stored through %s"), other);
    return finding;
}

/* Where the load races, that says enough. */
void report_aliasing(Wording *w, const Fault *fault, bool *told) {
    FOR_EACH (other, *w->faults)
        if (other->kind == FAULT_RACE && other->object.base == fault->object.base &&
            (other->site == fault->site || other->other_site == fault->site) && fault->object.kind != OBJECT_SHARED)
            return;
    FOR_EACH (other, *w->faults)
        told[other - w->faults->items] |= other->kind == FAULT_ALIASING && other->object.base == fault->object.base;
    Subject subject = subject_of(w, fault);
    Finding *finding = aliased_load(w, fault, &subject, access_location(w, fault->site, &subject));
    note_threads(w, finding, fault);
    note_launch(w, finding, NULL);
    finding_submit(finding, NULL);
}
