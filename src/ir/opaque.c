#include "ir/opaque.h"

#include <string.h>

enum { UPDATES = OPAQUE_READS | OPAQUE_WRITES, UNHEARD_OF = UPDATES | OPAQUE_ORDERS };

/* The first row that fits counts. */
static const struct {
    const char *name;
    unsigned effects;
} families[] = {
    {"cp.async.bulk", UNHEARD_OF | OPAQUE_ANYWHERE},
    {"cp.reduce.async", UNHEARD_OF | OPAQUE_ANYWHERE},
    {"cp.async.mbarrier", UNHEARD_OF},
    {"cp.async.ca", UPDATES},
    {"cp.async.cg", UPDATES},
    {"cp.async", 0},
    {"wmma.load", OPAQUE_READS | OPAQUE_JOINS_WARP},
    {"wmma.store", OPAQUE_WRITES | OPAQUE_JOINS_WARP},
    {"wmma.mma", OPAQUE_JOINS_WARP},
    {"ldmatrix", OPAQUE_READS | OPAQUE_JOINS_WARP},
    {"stmatrix", OPAQUE_WRITES | OPAQUE_JOINS_WARP},
    {"mma", OPAQUE_JOINS_WARP},
    {"movmatrix", OPAQUE_JOINS_WARP},
    {"tex", OPAQUE_READS | OPAQUE_ANYWHERE},
    {"tld4", OPAQUE_READS | OPAQUE_ANYWHERE},
    {"suld", OPAQUE_READS | OPAQUE_ANYWHERE},
    {"sust", UPDATES | OPAQUE_ANYWHERE},
    {"sured", UPDATES | OPAQUE_ANYWHERE},
    {"ld", OPAQUE_READS},
    {"st", OPAQUE_WRITES},
    {"atom", UPDATES},
    {"red", UPDATES},
};

static const char computing[] =
    "abs add bmsk cvt ex2 fma fns getctarank isspacep lop3 max min mov mul neg prmt rcp set "
    "setp sub szext tanh createpolicy txq suq vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 "
    "vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 vmin4 vset vset2 vset4 vshl vshr vsub "
    "vsub2 vsub4 ";
static const char hinting[] = "applypriority discard griddepcontrol nanosleep pmevent prefetch prefetchu setmaxnreg ";

static bool is_listed(const char *text, const char *names) {
    size_t length = strcspn(text, ". ");
    for (; *names; names = strchr(names, ' ') + 1)
        if (strncmp(names, text, length) == 0 && names[length] == ' ') return true;
    return false;
}

static size_t family_of(const char *text) {
    size_t i = 0;
    while (i < COUNT_OF(families) &&
           !(starts_with(text, families[i].name) && strchr(". ", text[strlen(families[i].name)])))
        i++;
    return i;
}

unsigned opaque_effects(const Inst *inst) {
    const char *text = inst->text;
    if (is_listed(text, computing) || is_listed(text, hinting)) return 0;
    if (family_of(text) == COUNT_OF(families)) return UNHEARD_OF;
    unsigned effects = families[family_of(text)].effects;
    static const char *const ordering[] = {".acquire", ".release", ".acq_rel", ".relaxed", ".volatile", "cluster"};
    for (size_t i = 0; i < COUNT_OF(ordering); i++) effects |= strstr(text, ordering[i]) ? OPAQUE_ORDERS : 0;
    return effects;
}

bool opaque_only_assigns(const char *text) {
    return is_listed(text, computing) || family_of(text) < COUNT_OF(families);
}

int opaque_name_length(const Inst *inst) {
    size_t family = family_of(inst->text);
    bool is_plain = family < COUNT_OF(families) && strlen(families[family].name) <= strlen("atom") &&
                    !(families[family].effects & OPAQUE_ANYWHERE);
    if (is_plain) return (int)strcspn(inst->text, " "); /* only this form of it is unknown */
    return (int)(family < COUNT_OF(families) ? strlen(families[family].name) : strcspn(inst->text, ". "));
}
