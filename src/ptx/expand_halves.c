/* expand_halves.c - instructions on 16-bit floats and their pairs, and conversions to narrow formats. A float has over
 * twice their precision, so computing in floats and rounding again is exact. A fused product and sum needs more. */
#include "ptx/compound.h"

#include <string.h>

#define HALF_TYPES "f16 bf16 f16x2 bf16x2"
#define COMPARISONS "eq ne lt le gt ge equ neu ltu leu gtu geu num nan"

typedef struct {
    const char *type; /* of one element */
    unsigned count, exponent_mask, one;
    bool flushes;
} Format;

static Format format_named(const char *name) {
    bool is_brain = *name == 'b';
    return (Format){is_brain ? "bf16" : "f16", 1U + ends_with(name, "x2"), is_brain ? 0x7f80 : 0x7c00,
                    is_brain ? 0x3f80 : 0x3c00, false};
}

static Format take_format(Compound *c) {
    const char *name = compound_choose(c, HALF_TYPES);
    compound_require(c, *name);
    Format format = format_named(name);
    format.flushes = compound_take(c, "ftz");
    return format;
}

static const char *flushed(Compound *c, Format format, const char *half, const char *copy) {
    if (!format.flushes) return half;
    compound_emit(c, "and.b16 $h, %s, %u; setp.eq.b16 $p, $h, 0; and.b16 $h, %s, 0x8000; selp.b16 %s, $h, %s, $p;",
                  half, format.exponent_mask, half, copy, half);
    return copy;
}

/* One element of a source, as a float or a double. */
static const char *widened(Compound *c, Format format, const char *source, unsigned element, const char *as) {
    const char *half = source, *wide = compound_text(c, "$%c%u", strcmp(as, "f64") ? 'f' : 'd', ++c->temporaries);
    if (format.count == 2) {
        half = compound_text(c, "$h%u", c->temporaries);
        compound_emit(c, element ? "mov.b32 {_, %s}, %s;" : "mov.b32 {%s, _}, %s;", half, source);
    }
    half = flushed(c, format, half, compound_text(c, "$hflushed%u", c->temporaries));
    compound_emit(c, "cvt.%s.%s %s, %s;", as, format.type, wide, half);
    return wide;
}

static void join(Compound *c, Format format, const char *result, const char *const *halves) {
    if (format.count == 2)
        compound_emit(c, "mov.b32 %s, {%s, %s};", result, halves[0], halves[1]);
    else
        compound_emit(c, "mov.b16 %s, %s;", result, halves[0]);
}

/* A product of halves is exact as a float. The sum is made odd if it is inexact, so that it can be rounded again. */
static void fuse_in_floats(Compound *c, const char *result, const char *const *sources) {
    compound_emit(c, "mul.rn.f32 $fproduct, %s, %s; add.rn.f32 $fsum, $fproduct, %s;", sources[0], sources[1],
                  sources[2]);
    compound_emit(c, "sub.rn.f32 $fadded, $fsum, $fproduct; sub.rn.f32 $fkept, $fsum, $fadded;");
    compound_emit(c, "sub.rn.f32 $fleft, $fproduct, $fkept; sub.rn.f32 $fright, %s, $fadded;", sources[2]);
    compound_emit(c, "add.rn.f32 $flost, $fleft, $fright; setp.ne.f32 $pinexact, $flost, 0.0;");
    compound_emit(c, "xor.b32 $rsigns, $fsum, $flost; shr.u32 $rover, $rsigns, 31; sub.u32 $rdown, $fsum, $rover;");
    compound_emit(c, "or.b32 $rodd, $rdown, 1; selp.b32 %s, $rodd, $fsum, $pinexact;", result);
}

void expand_half_arithmetic(Compound *c) {
    Format format = take_format(c);
    bool fuses = compound_is(c, "fma"), needs_double = fuses && *format.type == 'b';
    const char *variant = compound_choose(c, "rn approx NaN"), *as = needs_double ? "f64" : "f32", *halves[2] = {0};
    bool saturates = compound_take(c, "sat"), rectifies = compound_take(c, "relu");
    if (!compound_require(c, fuses ? c->argument_count == 4 : c->argument_count >= 2 && c->argument_count <= 4)) return;
    for (unsigned element = 0; element < format.count; element++) {
        const char *list = "", *sources[3] = {0},
                   *wide = compound_text(c, "$%cresult%u", needs_double ? 'd' : 'f', element);
        for (unsigned i = 1; i < c->argument_count; i++) {
            sources[i - 1] = widened(c, format, c->arguments[i].items[0], element, as);
            list = compound_text(c, "%s, %s", list, sources[i - 1]);
        }
        if (fuses && !needs_double)
            fuse_in_floats(c, wide, sources);
        else
            compound_emit(c, "%s%s%s.%s %s%s;", c->name, *variant ? "." : "", variant, as, wide, list);
        if (rectifies) compound_emit(c, "max.NaN.%s %s, %s, 0.0;", as, wide, wide);
        halves[element] = compound_text(c, "$hresult%u", element);
        compound_emit(c, "cvt.rn.NaN%s.%s.%s %s, %s;", saturates ? ".sat" : "", format.type, as, halves[element], wide);
        flushed(c, format, halves[element], halves[element]);
    }
    join(c, format, compound_text(c, "#0"), halves);
}

/* Sets $ptest0, and for pairs $ptest1. */
static void compare(Compound *c, Format format, const char *other_type) {
    const char *relation = compound_choose(c, COMPARISONS), *combine = compound_choose(c, "and or xor");
    for (unsigned element = 0; element < format.count; element++) {
        const char *a = compound_text(c, "#1"), *b = compound_text(c, "#2");
        if (!*other_type) {
            a = widened(c, format, a, element, "f32");
            b = widened(c, format, b, element, "f32");
        }
        compound_require(c, *relation);
        compound_emit(c, "setp.%s.%s $ptest%u, %s, %s;", relation, *other_type ? other_type : "f32", element, a, b);
        if (*combine) compound_emit(c, "%s.pred $ptest%u, $ptest%u, #3;", combine, element, element);
    }
}

static void expand_set(Compound *c) {
    const char *types = HALF_TYPES " b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64";
    const char *to = compound_choose(c, types), *from = compound_choose(c, types), *halves[2] = {0};
    bool from_half = strstr(from, "f16") != NULL, to_half = strstr(to, "f16") != NULL;
    Format format = format_named(from);
    format.flushes = from_half && compound_take(c, "ftz");
    if (!compound_require(c, *from && (from_half || to_half))) return;
    compare(c, format, from_half ? "" : from);
    if (!to_half && format.count == 1) {
        compound_emit(c, "selp.%s #0, -1, 0, $ptest0;", to);
        return;
    }
    for (unsigned element = 0; element < format.count; element++) {
        halves[element] = compound_text(c, "$hresult%u", element);
        compound_emit(c, "selp.b16 %s, %u, 0, $ptest%u;", halves[element], to_half ? format_named(to).one : UINT16_MAX,
                      element);
    }
    join(c, format, compound_text(c, "#0"), halves);
}

void expand_half_comparison(Compound *c) {
    if (compound_is(c, "set")) {
        expand_set(c);
        return;
    }
    Format format = take_format(c);
    compare(c, format, "");
    if (!compound_require(c, c->arguments[0].count == format.count)) return;
    for (unsigned element = 0; element < format.count; element++)
        compound_emit(c, "mov.pred %s, $ptest%u;", c->arguments[0].items[element], element);
}

static void round_to_tf32(Compound *c, const char *rounding, const char *source) {
    compound_emit(c, "bfe.u32 $rodd, %s, 13, 1; add.u32 $rbias, $rodd, 0xfff;", source);
    const char *bias = strcmp(rounding, "rn") == 0 ? compound_text(c, "$rbias")
                       : strcmp(rounding, "rz")    ? "0x1000"
                                                   : "0";
    compound_emit(c, "add.u32 $rsum, %s, %s; testp.number.f32 $p, %s; selp.b32 $r, $rsum, 0x7fffffff, $p;", source,
                  bias, source);
    compound_emit(c, "and.b32 #0, $r, 0xffffe000;");
}

static const char *limited(Compound *c, const char *source, bool rectifies, const char *greatest) {
    const char *value = compound_text(c, "$f%u", ++c->temporaries);
    compound_emit(c, "mov.f32 %s, %s;", value, source);
    if (rectifies) compound_emit(c, "max.NaN.f32 %s, %s, 0.0;", value, value);
    if (greatest)
        compound_emit(c, "min.NaN.f32 $f, %s, %s; max.NaN.f32 %s, $f, -%s;", value, greatest, value, greatest);
    return value;
}

void expand_conversion(Compound *c) {
    if (expand_byte_conversion(c)) return;
    const char *rounding = compound_choose(c, "rn rz rna"), *to = compound_choose(c, HALF_TYPES " tf32"),
               *halves[2] = {0};
    bool rectifies = compound_take(c, "relu"), stays_finite = compound_take(c, "satfinite");
    Format format = format_named(to);
    if (!compound_require(c, *rounding && *to && compound_take(c, "f32") && c->argument_count == 1 + format.count))
        return;
    const char *greatest = !stays_finite ? NULL : *to == 't' ? "0f7f7fe000" : *to == 'b' ? "0f7f7f0000" : "65504.0";
    if (*to == 't') {
        round_to_tf32(c, rounding, limited(c, compound_text(c, "#1"), rectifies, greatest));
        return;
    }
    if (!compound_require(c, strcmp(rounding, "rna") != 0)) return;
    for (unsigned element = 0; element < format.count; element++) { /* the first source goes on top */
        halves[element] = compound_text(c, "$hresult%u", element);
        compound_emit(c, "cvt.%s.%s.f32 %s, %s;", rounding, format.type, halves[element],
                      limited(c, c->arguments[format.count - element].items[0], rectifies, greatest));
    }
    join(c, format, compound_text(c, "#0"), halves);
}

static const char *dotted(Compound *c, const char *choices) {
    const char *word = compound_choose(c, choices);
    return *word ? compound_text(c, ".%s", word) : "";
}

/* The first guess is no plain load, which would race with the other threads' atomics. */
void expand_half_atomic(Compound *c) {
    const char *type = compound_choose(c, HALF_TYPES), *order = dotted(c, "relaxed acquire release acq_rel");
    const char *scope = dotted(c, "cta cluster gpu sys"), *space = dotted(c, "global shared shared::cta");
    unsigned has_result = compound_is(c, "atom"), bits = 16 * format_named(type).count;
    if (!compound_require(c, *type && compound_take(c, "add") && compound_take(c, "noftz") &&
                                 c->argument_count == 2 + has_result))
        return;
    char size = bits == 16 ? 'h' : 'r';
    const char *seen = compound_text(c, "$%cseen", size), *guess = compound_text(c, "$%cguess", size),
               *sum = compound_text(c, "$%csum", size);
    compound_emit(c, "mov.b%u %s, 0; $Again: mov.b%u %s, %s;", bits, seen, bits, guess, seen);
    compound_emit(c, "add.%s %s, %s, %s;", type, sum, guess, c->arguments[has_result + 1].items[0]);
    compound_emit(c, "atom%s%s%s.cas.b%u %s, [%s], %s, %s;", order, scope, space, bits, seen,
                  c->arguments[has_result].items[0], guess, sum);
    compound_emit(c, "setp.ne.b%u $p, %s, %s; @$p bra $Again;", bits, seen, guess);
    if (has_result) compound_emit(c, "mov.b%u #0, %s;", bits, seen);
}
