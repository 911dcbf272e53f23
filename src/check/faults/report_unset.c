#include "check/faults/report_unset.h"

static const Variable *variable_of(const Wording *w, const Fault *fault) {
    const Site *site = site_of(w, fault->site);
    bool is_unset = fault->kind == FAULT_UNDEFINED_USE && site->op == OP_UNSET && site->index != NO_VARIABLE;
    return is_unset ? &w->scene->kernel->module->local_arrays.items[site->index] : NULL;
}

/* The site of garbage that has only been copied so far has no place. */
static SrcLoc first_use(const Wording *w, const Fault *use) {
    return location_of(w, site_of(w, use->site)->place.line ? use->site : use->other_site);
}

static const char *advice(Wording *w, const Variable *variable) {
    if (variable->element.name && starts_with(variable->element.name, "fragment<"))
        return _("a fragment starts as garbage; set it with fill_fragment or load_matrix_sync first");
    if (variable->size > variable->element.size)
        return _(
            "a local array starts as garbage, not as zeroes; declare it with `= {}`, or set each element that is read");
    if (variable->element.has_padding)
        return phrase(w,
                      _("a local struct starts as garbage, not as zeroes; declare it as `%s = {}`, or set each member "
                        "that is read"),
                      variable->name);
    return phrase(w, _("a local variable starts as garbage, not as zero; give it a first value, as in `%s = 0`"),
                  variable->name);
}

/* nvcc's PTX has only a register that nothing assigned. */
static void report_unassigned(Wording *w, const Fault *use) {
    SrcLoc at = location_of(w, use->site), sink = location_of(w, use->other_site);
    Finding *finding =
        finding_new(KIND_UNINITIALIZED_READ, at, _("kernel `%s` uses a local variable before it is set"), w->kernel);
    finding_label(finding, 0, _("an operand has no value here"));
    note_threads(w, finding, use);
    if (!same_line(at, sink)) finding_related(finding, sink, _("it is stored"));
    note_launch(w, finding, NULL);
    finding_help(finding, _("a local variable starts as garbage, not as zero; give it a first value, and set a "
                            "fragment with fill_fragment"));
    finding_submit(finding, NULL);
}

void report_unset(Wording *w, const Fault *use) {
    const Variable *variable = variable_of(w, use);
    if (!variable && site_of(w, use->site)->op == OP_UNSET) report_unassigned(w, use);
    if (!variable) return;
    SrcLoc at = first_use(w, use);
    FOR_EACH (other, *w->faults) {
        if (!variable_of(w, other) || !same_declaration(variable, variable_of(w, other))) continue;
        uint32_t line = first_use(w, other).line;
        if (line < at.line || (line == at.line && other < use)) return;
    }
    Finding *finding = finding_new(KIND_UNINITIALIZED_READ, at, _("kernel `%s` uses `%s` before it is set"), w->kernel,
                                   variable->name);
    bool is_whole = variable->size == variable->element.size && !variable->element.has_padding;
    finding_label(finding, 0, is_whole ? _("`%s` has no value here") : _("this part of `%s` has no value here"),
                  variable->name);
    note_threads(w, finding, use);
    SrcLoc declared = module_location(w->scene->kernel->module, variable->place),
           sink = location_of(w, use->other_site);
    if (!same_line(at, declared))
        finding_related(finding, declared, _("`%s` is declared without a value"), variable->name);
    if (!same_line(at, sink)) finding_related(finding, sink, _("the value is used"));
    note_launch(w, finding, NULL);
    finding_help(finding, "%s", advice(w, variable));
    finding_submit(finding, NULL);
}
