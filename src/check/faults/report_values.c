/* report_values.c - words for values that nothing wrote, and for infinities and NaNs. */
#include "check/faults/slips.h"

/* Known only if the launch itself has not been writing there. */
static bool has_written_between(const Fault *load) {
    const Allocation *allocation = load->object.allocation;
    return allocation && !load->object_may_be_written &&
           init_map_next(&allocation->init, (uint64_t)load->low, (uint64_t)load->high, true) < (uint64_t)load->high;
}

static void advise_on_unwritten_buffer(Wording *w, Finding *finding, const Fault *load, const Subject *subject) {
    const Allocation *allocation = load->object.allocation;
    uint64_t size = allocation->size, written = (uint64_t)load->low;
    bool is_prefix = written && (uint64_t)load->high + site_of(w, load->site)->bytes == size &&
                     !has_written_between(load) && init_map_next(&allocation->init, 0, written, false) == written;
    bool is_updated = site_of(w, load->site)->kind == SITE_ATOMIC;
    if (is_prefix)
        finding_fact(finding, "note", _("only the first %s of %" PRIu64 " were written"), bytes_phrase(w, written),
                     size);
    if (is_prefix && written == subject->count && subject->element_size > 1)
        finding_help(finding, _("a copy or memset was given a count of elements, but it takes bytes; multiply by the "
                                "size of an element"));
    else if (is_prefix && size == 2 * written && subject->element_size == sizeof(double))
        finding_help(finding,
                     _("exactly half arrived: check that the copy uses the size of this type, %" PRIu64 " bytes"),
                     subject->element_size);
    else if (language_of(w) == KERNEL_CPP && (is_updated || site_of(w, load->site)->flags & SITE_UPDATES))
        finding_help(finding,
                     _("new device memory is not zero; set it with cudaMemset or hipMemset, or copy data to it, "
                       "before the launch"));
    else
        finding_help(
            finding,
            _("new device memory holds garbage; copy the data to it, or set it with a memset, before the launch"));
}

void report_unwritten(Wording *w, const Fault *use, const Fault *load) {
    Subject subject = subject_of(w, load);
    const Site *site = site_of(w, load->site);
    SrcLoc at = access_location(w, load->site, &subject);
    Finding *finding =
        finding_new(KIND_UNINITIALIZED_READ, at,
                    load->object.allocation ? _("kernel `%s` uses device memory that nothing has written")
                                            : _("kernel `%s` uses shared memory that nothing has written"),
                    w->kernel);
    finding_label(finding, access_width(at),
                  has_written_between(load) ? _("%s some of %s of %s, never written") : _("%s %s of %s, never written"),
                  verb_of(site), elements_phrase(w, &subject, load->low, load->high), subject.quoted);
    note_threads(w, finding, load);
    if (!same_line(at, location_of(w, use->other_site)))
        finding_related(finding, location_of(w, use->other_site), _("the value is used"));
    note_object(w, finding, load, &subject);
    note_launch(w, finding, NULL);
    if (load->object.allocation)
        advise_on_unwritten_buffer(w, finding, load, &subject);
    else if (!hint_at_early_return(w, finding, load, &subject))
        advise(w, finding,
               _("shared memory starts as garbage in every block; write each element that will be read "
                 "(threads without data can write a neutral value), then __syncthreads()"));
    finding_submit(finding, NULL);
}

static const char *operation_phrase(Wording *w, const Site *site) {
    switch (site->op) {
    case OP_MATH: return phrase(w, "`%s`", math_functions[site->index].name);
    case OP_DIV:
    case OP_RCP: return _("division");
    case OP_SQRT:
    case OP_RSQRT: return _("square root");
    case OP_CVT:
        return site->type == TY_F16    ? _("rounding to half precision")
               : site->type == TY_BF16 ? _("rounding to bfloat16")
                                       : _("conversion to float");
    default: return _("arithmetic");
    }
}

static Finding *made_from_infinities(Wording *w, const Site *site, SrcLoc at) {
    Finding *finding =
        finding_new(KIND_NAN, at, _("kernel `%s` turns an infinity into a NaN, which reaches memory"), w->kernel);
    finding_label(finding, 0, _("this %s is the first to give a NaN"), operation_phrase(w, site));
    finding_help(finding, _("inf - inf, inf / inf and 0 * inf are NaN; treat the infinite case by itself, such as a "
                            "row that is wholly masked"));
    return finding;
}

static Finding *made_from_finite_values(Wording *w, const Site *site, SrcLoc at, bool is_nan) {
    Finding *finding = finding_new(KIND_NAN, at,
                                   is_nan ? _("kernel `%s` turns finite values into a NaN, which reaches memory")
                                          : _("kernel `%s` turns finite values into an infinity, which reaches memory"),
                                   w->kernel);
    finding_label(finding, 0, _("this %s is the first to give a result that is not finite"), operation_phrase(w, site));
    const char *name = site->op == OP_MATH ? math_functions[site->index].name : "";
    if (starts_with(name, "exp"))
        finding_help(finding, _("exp overflows above about %s; in a softmax, subtract the largest value first"),
                     site->type == TY_F32 ? "88.7" : "709.8");
    else if (starts_with(name, "log"))
        finding_help(finding, _("a logarithm needs an argument above zero"));
    else if (site->op == OP_DIV || site->op == OP_RCP)
        finding_help(finding, _("see whether the divisor can be zero"));
    else if (site->op == OP_SQRT || site->op == OP_RSQRT)
        finding_help(finding, site->op == OP_SQRT ? _("see whether the argument can be negative")
                                                  : _("see whether the argument can be zero or negative"));
    else if (site->type == TY_F16)
        finding_help(finding,
                     _("a half holds at most 65504; keep sums in float, and scale or clamp before converting"));
    return finding;
}

void report_nonfinite(Wording *w, const Fault *fault) {
    const Site *site = site_of(w, fault->site);
    SrcLoc at = location_of(w, fault->site);
    Finding *finding = site->mode == MODE_INFINITE ? made_from_infinities(w, site, at)
                                                   : made_from_finite_values(w, site, at, fault->detail);
    note_threads(w, finding, fault);
    if (!same_line(at, location_of(w, fault->other_site)))
        finding_related(finding, location_of(w, fault->other_site), _("it is stored"));
    note_launch(w, finding, NULL);
    finding_submit(finding, NULL);
}
