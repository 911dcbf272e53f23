/* symbolic.c - built with wrapping arithmetic. Interpreted values stay far enough from the ends of 64 bits that their
 * sums and differences never wrap. */
#include "check/prove/symbolic.h"

#include "base/vectorised.h"

#include <string.h>

#define GREATEST_TERM (1LL << 56)

bool slopes_are_level(const int64_t *slopes, unsigned count) {
    int64_t any = 0;
    for (unsigned i = 0; i < count; i++) any |= slopes[i];
    return !any;
}

bool symbolic_has_slope(const Symbolic *a) { return !slopes_are_level(a->slopes, ALL_AXES); }

void symbolic_forget(Symbolic *a) { *a = (Symbolic){.at = a->at}; }

void symbolic_set(Symbolic *a, Interval values) {
    *a = (Symbolic){.is_known = true, .spread = values.high - values.low, .stride = 1, .at = a->at};
    a->at[0] = values.low;
}

void symbolic_copy(const Scope *s, Symbolic *to, const Symbolic *from) {
    int64_t *at = to->at;
    *to = *from;
    to->at = at;
    if (from->varies)
        memcpy(at, from->at, s->threads * sizeof *at);
    else if (from->is_known)
        at[0] = from->at[0];
}

VECTORISED static void fill(int64_t *values, unsigned count, int64_t value) {
    for (unsigned t = 0; t < count; t++) values[t] = value;
}

void symbolic_vary(const Scope *s, Symbolic *a) {
    if (!a->varies) fill(a->at, s->threads, a->at[0]);
    a->varies = true;
}

VECTORISED static Interval active_interval(const int64_t *values, const uint8_t *active, unsigned count) {
    int64_t low = INT64_MAX, high = INT64_MIN;
    for (unsigned t = 0; t < count; t++) {
        int64_t on = -(int64_t)active[t];
        low = MIN(low, (values[t] & on) | (INT64_MAX & ~on));
        high = MAX(high, (values[t] & on) | (INT64_MIN & ~on));
    }
    return (Interval){low, high};
}

static Interval first_block_interval(const Scope *s, const Symbolic *a) {
    return a->varies ? active_interval(a->at, s->active, s->threads) : (Interval){a->at[0], a->at[0]};
}

Interval symbolic_reach(const Partition *part, const Symbolic *a) {
    Interval reach = {0, a->spread};
    for (unsigned i = 0; i < ALL_AXES; i++)
        *(a->slopes[i] < 0 ? &reach.low : &reach.high) += a->slopes[i] * (part->axes[i].count - 1);
    return reach;
}

Interval symbolic_interval(const Scope *s, const Symbolic *a) {
    Interval first = first_block_interval(s, a), reach = symbolic_reach(s->part, a);
    return (Interval){first.low + reach.low, first.high + reach.high};
}

static bool straddles(const Scope *s, const Partition *part, const Symbolic *a, int64_t threshold) {
    Interval reach = symbolic_reach(part, a);
    bool found = false;
    for (unsigned t = 0; t < symbolic_count(s, a); t++)
        found |=
            (!a->varies || s->active[t]) & (a->at[t] + reach.low < threshold) & (a->at[t] + reach.high >= threshold);
    return found;
}

bool symbolic_cut_at(const Scope *s, const Symbolic *a, int64_t threshold) {
    if (a->spread || !symbolic_has_slope(a) || !straddles(s, s->part, a, threshold)) return false;
    Partition shorter = *s->part;
    unsigned steepest = 0;
    for (unsigned i = 1; i < MAX_AXES; i++)
        if (llabs(a->slopes[i]) * (shorter.axes[i].count - 1) >
            llabs(a->slopes[steepest]) * (shorter.axes[steepest].count - 1))
            steepest = i;
    for (unsigned i = MAX_AXES; i < ALL_AXES; i++) /* to take fewer turns costs least */
        if (a->slopes[i]) steepest = i;
    uint32_t longest = 1;
    for (uint32_t too_long = shorter.axes[steepest].count; too_long - longest > 1;) {
        uint32_t middle = shorter.axes[steepest].count = longest + (too_long - longest) / 2;
        *(straddles(s, &shorter, a, threshold) ? &too_long : &longest) = middle;
    }
    if (!s->cut->count) *s->cut = (Cut){steepest, longest, false};
    return true;
}

static bool is_moderate(int64_t value) { return value > -GREATEST_TERM && value < GREATEST_TERM; }

/* Brings the first block's values and the slopes into the type. false: they are too great to reckon with. */
VECTORISED static bool reduce(const Scope *s, Symbolic *a, unsigned bits, Interval range) {
    int64_t *at = a->at, mask = range.high - range.low;
    for (unsigned t = 0, count = bits < 64 ? symbolic_count(s, a) : 0; t < count; t++)
        at[t] = ((at[t] - range.low) & mask) + range.low;
    for (unsigned i = 0; i < ALL_AXES; i++) {
        int64_t reach = 0;
        if (!a->slopes[i]) continue;
        a->slopes[i] = sign_extend((uint64_t)a->slopes[i], bits);
        if (__builtin_mul_overflow(a->slopes[i], s->part->axes[i].count, &reach) || !is_moderate(reach)) return false;
    }
    return true;
}

void symbolic_interpret(const Scope *s, Symbolic *a, Type type) {
    unsigned bits = type_bits(type);
    int64_t size = bits < 64 ? 1LL << bits : 2 * GREATEST_TERM, least = type_is_signed(type) ? -size / 2 : 0;
    Interval range = {least, least + size - 1};
    if (a->is_known && reduce(s, a, bits, range)) {
        if (bits < 64 && symbolic_is_fixed(a)) return;
        Interval first = first_block_interval(s, a), reach = symbolic_reach(s->part, a);
        bool is_sane = is_moderate(first.low) && is_moderate(first.high);
        if (is_sane && first.low + reach.low >= range.low && first.high + reach.high <= range.high) return;
        /* An index may wrap once, at the grid's edge. A hash wraps all over it, and no cut helps. */
        if (is_sane && reach.high - reach.low < size / 2 && !symbolic_cut_at(s, a, range.low) && bits < 64)
            symbolic_cut_at(s, a, range.high + 1);
    }
    if (bits < 64)
        symbolic_set(a, range);
    else
        symbolic_forget(a);
}

static int64_t stride_of(const Symbolic *a) { return a->spread ? a->stride : 0; }

VECTORISED void symbolic_add(const Scope *s, Symbolic *a, Symbolic *b) {
    if (!a->is_known || !b->is_known || !is_moderate(a->spread + b->spread) || (a->origin && b->origin)) {
        symbolic_forget(a);
        return;
    }
    if (b->varies) symbolic_vary(s, a);
    if (a->varies) symbolic_vary(s, b);
    int64_t *restrict sums = a->at, *restrict terms = b->at;
    for (unsigned t = 0, count = symbolic_count(s, a); t < count; t++) sums[t] += terms[t];
    for (unsigned i = 0; i < ALL_AXES; i++) a->slopes[i] += b->slopes[i];
    a->stride = common_divisor(stride_of(a), stride_of(b));
    a->spread += b->spread;
    a->origin |= b->origin;
}

VECTORISED void symbolic_scale(const Scope *s, Symbolic *a, int64_t factor) {
    int64_t spread = 0, *at = a->at;
    if (!a->is_known || __builtin_mul_overflow(a->spread, factor, &spread) || !is_moderate(spread)) {
        symbolic_forget(a);
        return;
    }
    for (unsigned t = 0, count = symbolic_count(s, a); t < count; t++) at[t] = at[t] * factor + MIN(spread, 0);
    for (unsigned i = 0; i < ALL_AXES; i++) a->slopes[i] *= factor;
    a->stride = spread ? a->stride * llabs(factor) : 0;
    a->spread = llabs(spread);
    a->origin = 0;
}

/* The bits in which some of its values may differ from `base`, or at least the lowest of those. */
static int64_t changing_bits(const Scope *s, const Symbolic *a, int64_t base) {
    int64_t bits = stride_of(a);
    for (unsigned i = 0; i < ALL_AXES; i++) bits |= a->slopes[i];
    for (unsigned t = 0; t < symbolic_count(s, a); t++)
        bits |= (a->at[t] - base) & -(int64_t)(!a->varies || s->active[t]);
    return bits;
}

bool symbolic_is_aligned(const Scope *s, const Symbolic *a, unsigned bytes) {
    return !(changing_bits(s, a, 0) & (bytes - 1));
}

static void merge_intervals(const Scope *s, Symbolic *a, const uint8_t *kept, Symbolic *more, Type type) {
    Scope keeping = *s;
    keeping.active = kept;
    Type as_signed = type_bits(type) == 64 ? TY_S64 : type_bits(type) == 32 ? TY_S32 : type;
    symbolic_interpret(&keeping, a, as_signed);
    symbolic_interpret(s, more, as_signed);
    uint32_t origin = a->origin;
    if (!a->is_known || !more->is_known || origin != more->origin) {
        symbolic_forget(a);
        return;
    }
    Interval old = symbolic_interval(&keeping, a), new = symbolic_interval(s, more);
    int64_t low = MIN(old.low, new.low), bits = changing_bits(&keeping, a, low) | changing_bits(s, more, low);
    symbolic_set(a, (Interval){low, MAX(old.high, new.high)});
    a->stride = bits & -bits;
    a->origin = origin;
}

void symbolic_merge(const Scope *s, Symbolic *a, const uint8_t *kept, Symbolic *more, Type type) {
    if (!memchr(kept, true, s->threads)) {
        symbolic_copy(s, a, more);
        return;
    }
    if (type == TY_PRED && !a->is_known) symbolic_set(a, (Interval){TRUTH_MAYBE, TRUTH_MAYBE});
    bool are_alike = a->is_known && more->is_known && a->origin == more->origin && a->spread == more->spread &&
                     memcmp(a->slopes, more->slopes, sizeof a->slopes) == 0;
    for (unsigned t = 0; t < s->threads && are_alike && type != TY_PRED; t++)
        are_alike = !(kept[t] && s->active[t]) || symbolic_at(a, t) == symbolic_at(more, t);
    if (!are_alike) {
        merge_intervals(s, a, kept, more, type);
        return;
    }
    a->stride = common_divisor(stride_of(a), stride_of(more));
    symbolic_vary(s, a);
    for (unsigned t = 0; t < s->threads; t++)
        if (s->active[t]) a->at[t] = kept[t] && a->at[t] != symbolic_at(more, t) ? TRUTH_MAYBE : symbolic_at(more, t);
}
