/* report_arithmetic.c - words for the hazards of ir/hazards.h. */
#include "check/faults/wording.h"
#include "ir/hazards.h"

static const char *type_in_source(Type type) {
    static const char *const names[] = {"unsigned char", "unsigned short", "unsigned", "unsigned long long",
                                        "signed char",   "short",          "int",      "long long"};
    return names[type - TY_U8];
}

static const char *headline_for(const Site *site) {
    switch (site->index) {
    case HAZARD_OFFSET: return _("kernel `%s` computes an offset that wraps around in 32 bits");
    case HAZARD_DIVISION: return _("kernel `%s` makes an integer division that has no result");
    case HAZARD_SHIFT: return _("kernel `%s` shifts an integer by its width or more");
    case HAZARD_CONVERSION: return _("kernel `%s` converts a float to an integer type that cannot hold it");
    default: return _("kernel `%s` overflows a signed integer");
    }
}

static void describe(Finding *finding, const Site *site) {
    const char *type = type_in_source(site->type);
    switch (site->index) {
    case HAZARD_OFFSET:
        finding_label(finding, 0, _("this product is 2^32 or more, and loses its high bits"));
        finding_help(finding, _("multiply in 64 bits, as in `(size_t)row * width`"));
        break;
    case HAZARD_DIVISION:
        finding_label(finding, 0, "%s",
                      site->op == OP_DIV && type_is_signed(site->type)
                          ? _("the divisor is zero, or it is -1 and the dividend is the least number")
                          : _("the divisor is zero"));
        finding_help(finding,
                     _("a GPU does not stop here, but goes on with a meaningless value; test the divisor first"));
        break;
    case HAZARD_SHIFT:
        finding_label(finding, 0, _("the count is not between 0 and %u"), type_bits(site->type) - 1);
        finding_help(finding, _("C++ leaves the result undefined; test the count first, or shift a wider type"));
        break;
    case HAZARD_CONVERSION:
        finding_label(finding, 0, _("the value is a NaN, or outside the range of `%s`"), type);
        finding_help(finding, _("clamp the float before it is converted, with fminf and fmaxf"));
        break;
    default:
        finding_label(finding, 0, _("the result is outside the range of `%s`"), type);
        finding_help(finding, _("test the operands first or compute in a wider type; if it is meant to wrap, use an "
                                "unsigned type"));
    }
}

void report_arithmetic(Wording *w, const Fault *fault) {
    static const char *const ends[] = {[REACHED_MEMORY] = N_("the result reaches memory"),
                                       [REACHED_BRANCH] = N_("the result decides a branch"),
                                       [REACHED_ADDRESS] = N_("the result forms an address"),
                                       [REACHED_CALL] = N_("the result passes to another function")};
    const Site *site = site_of(w, fault->site);
    SrcLoc at = location_of(w, fault->site), used = location_of(w, fault->other_site);
    const char *end = _(ends[site_of(w, fault->other_site)->index]);
    Finding *finding = finding_new(KIND_BAD_ARITHMETIC, at, headline_for(site), w->kernel);
    describe(finding, site);
    note_threads(w, finding, fault);
    if (same_line(at, used))
        finding_fact(finding, "note", "%s", end);
    else
        finding_related(finding, used, "%s", end);
    note_launch(w, finding, NULL);
    finding_submit(finding, NULL);
}
