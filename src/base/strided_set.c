#include "base/strided_set.h"

#include <string.h>

enum { LINE = 64 };

/* The offsets in a range whose bit, modulo 64, is in the mask. Unless that is full, the range is whole lines. */
typedef struct {
    ByteRange range;
    uint64_t mask;
} MaskedRange;

typedef struct BytePattern {
    unsigned holders, repeat_count;
    VEC(MaskedRange) runs;
    Repeat repeats[MAX_REPEATS]; /* forwards, and the shortest step first */
} BytePattern;

static BytePattern *add_pattern(StridedSet *set) {
    BytePattern *pattern = xcalloc(1, sizeof *pattern);
    pattern->holders = 1;
    return *VEC_PUSH(set->patterns, pattern);
}

static void spell_out(StridedSet *set) {
    if (set->patterns.count || strided_set_is_empty(set)) return;
    BytePattern *pattern = add_pattern(set);
    VEC_ADD(pattern->runs, (MaskedRange){set->hull, UINT64_MAX});
}

static uint64_t reach_of(Repeat repeat) { return (uint64_t)repeat.step * (repeat.count - 1); }

static int compare_steps(const void *a, const void *b) {
    return (((const Repeat *)a)->step > ((const Repeat *)b)->step) -
           (((const Repeat *)a)->step < ((const Repeat *)b)->step);
}

void strided_set_add(StridedSet *set, const ByteRanges *ranges, const Repeat *repeats, unsigned repeat_count) {
    if (!ranges->count) return;
    Repeat forwards[MAX_REPEATS];
    unsigned count = 0, joined = 0;
    uint64_t back = 0, reach = 0, width = VEC_LAST(*ranges).end - ranges->items->begin;
    for (unsigned i = 0; i < repeat_count; i++) {
        if (!repeats[i].step || repeats[i].count < 2) continue;
        forwards[count] = (Repeat){llabs(repeats[i].step), repeats[i].count};
        back += repeats[i].step < 0 ? reach_of(forwards[count]) : 0;
        reach += reach_of(forwards[count++]);
    }
    ByteRange hull = {ranges->items->begin - back, VEC_LAST(*ranges).end - back + reach};
    qsort(forwards, count, sizeof *forwards, compare_steps);
    while (ranges->count == 1 && joined < count && (uint64_t)forwards[joined].step <= width)
        width += reach_of(forwards[joined++]);
    if (ranges->count > 1 || joined < count || !strided_set_is_empty(set)) {
        spell_out(set);
        BytePattern *pattern = add_pattern(set);
        FOR_EACH (range, *ranges)
            VEC_ADD(pattern->runs, (MaskedRange){{range->begin - back, range->end - back}, UINT64_MAX});
        VEC_LAST(pattern->runs).range.end = hull.begin + width;
        pattern->repeat_count = count - joined;
        memcpy(pattern->repeats, forwards + joined, pattern->repeat_count * sizeof *forwards);
    }
    set->hull = range_around(set->hull, hull);
}

void strided_set_unite(StridedSet *set, const StridedSet *more) {
    if (!more->patterns.count) {
        ByteRange all = more->hull;
        strided_set_add(set, &(ByteRanges){&all, all.end != 0, 1}, NULL, 0);
        return;
    }
    spell_out(set);
    FOR_EACH (pattern, more->patterns) (*VEC_PUSH(set->patterns, *pattern))->holders++;
    set->hull = range_around(set->hull, more->hull);
}

/* The lowest stretch of set bits, of which there are some. */
static ByteRange first_stretch(uint64_t offset, uint64_t bits) {
    uint64_t after = bits + (bits & -bits);
    return (ByteRange){offset + (uint64_t)__builtin_ctzll(bits),
                       offset + (after ? (uint64_t)__builtin_ctzll(after) : LINE)};
}

void strided_set_add_lines(StridedSet *set, uint64_t offset, uint64_t count, uint64_t bits) {
    if (!bits) return;
    uint64_t end = offset + count * LINE;
    ByteRange first = first_stretch(offset, bits), all = {first.begin, end - (uint64_t)__builtin_clzll(bits)};
    bool is_solid = first.end == all.end || bits == UINT64_MAX;
    MaskedRange run = is_solid ? (MaskedRange){all, UINT64_MAX} : (MaskedRange){{offset, end}, bits};
    if (set->patterns.count || !is_solid || (set->hull.end && set->hull.end != all.begin)) {
        spell_out(set);
        BytePattern *pattern = set->patterns.count ? set->patterns.items[0] : add_pattern(set);
        MaskedRange *last = pattern->runs.count ? &VEC_LAST(pattern->runs) : NULL;
        if (last && last->range.end == run.range.begin && last->mask == run.mask)
            last->range.end = run.range.end;
        else
            VEC_ADD(pattern->runs, run);
    }
    set->hull = range_around(set->hull, all);
}

void strided_set_shift(StridedSet *set, uint64_t by) {
    if (strided_set_is_empty(set)) return;
    set->hull = (ByteRange){set->hull.begin + by, set->hull.end + by};
    set->shift += by;
}

void strided_set_free(StridedSet *set) {
    FOR_EACH (pattern, set->patterns) {
        if (--(*pattern)->holders) continue;
        VEC_FREE((*pattern)->runs);
        free(*pattern);
    }
    VEC_FREE(set->patterns);
    *set = (StridedSet){0};
}

static ByteRange next_in_runs(const BytePattern *pattern, uint64_t from) {
    size_t low = 0;
    for (size_t high = pattern->runs.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (pattern->runs.items[middle].range.end <= from)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < pattern->runs.count; low++) {
        MaskedRange run = pattern->runs.items[low];
        uint64_t at = MAX(from, run.range.begin), line = at / LINE * LINE, bits = run.mask & UINT64_MAX << at % LINE;
        if (run.mask == UINT64_MAX) return (ByteRange){at, run.range.end};
        if (bits) return first_stretch(line, bits);
        if (line + LINE < run.range.end) return first_stretch(line + LINE, run.mask);
    }
    return (ByteRange){0};
}

static ByteRange earlier_of(ByteRange a, ByteRange b) { return !a.end || (b.end && b.begin < a.begin) ? b : a; }

/* In the copy at `base` of what the first `levels` repeats make. */
static ByteRange next_in_copy(const BytePattern *pattern, unsigned levels, uint64_t base, uint64_t from) {
    if (!levels) {
        ByteRange found = next_in_runs(pattern, from - MIN(from, base));
        return found.end ? (ByteRange){base + found.begin, base + found.end} : found;
    }
    uint64_t step = (uint64_t)pattern->repeats[levels - 1].step, end = base + VEC_LAST(pattern->runs).range.end;
    for (unsigned i = 0; i + 1 < levels; i++) end += reach_of(pattern->repeats[i]);
    ByteRange best = {0};
    for (uint64_t i = from < end ? 0 : (from - end) / step + 1; i < pattern->repeats[levels - 1].count; i++) {
        if (best.end && best.begin <= MAX(from, base + i * step + pattern->runs.items->range.begin)) break;
        best = earlier_of(best, next_in_copy(pattern, levels - 1, base + i * step, from));
    }
    return best;
}

ByteRange strided_set_next(const StridedSet *set, uint64_t from) {
    if (!set->patterns.count) return range_overlap(set->hull, (ByteRange){from, UINT64_MAX});
    ByteRange best = {0};
    FOR_EACH (pattern, set->patterns)
        best = earlier_of(best, next_in_copy(*pattern, (*pattern)->repeat_count, set->shift, from));
    return best;
}

ByteRange strided_set_overlap(const StridedSet *a, const StridedSet *b) {
    ByteRange hull = range_overlap(a->hull, b->hull);
    for (uint64_t at = hull.begin; at < hull.end;) {
        ByteRange first = strided_set_next(a, at), second = first.end ? strided_set_next(b, first.begin) : first;
        if (!second.end || second.begin < first.end) return range_overlap(first, second);
        at = second.begin;
    }
    return (ByteRange){0};
}

static bool is_same_pattern(const BytePattern *a, const BytePattern *b) {
    return a == b || (a->runs.count == b->runs.count && !memcmp(a->repeats, b->repeats, sizeof a->repeats) &&
                      !memcmp(a->runs.items, b->runs.items, a->runs.count * sizeof(MaskedRange)));
}

bool strided_set_is_same(const StridedSet *a, const StridedSet *b) {
    if (a->hull.begin != b->hull.begin || a->hull.end != b->hull.end || a->patterns.count != b->patterns.count)
        return false;
    for (size_t i = 0; i < a->patterns.count; i++)
        if (a->shift != b->shift || !is_same_pattern(a->patterns.items[i], b->patterns.items[i])) return false;
    return true;
}

size_t strided_set_weight(const StridedSet *set) {
    size_t bytes = 0;
    FOR_EACH (pattern, set->patterns) bytes += sizeof **pattern + (*pattern)->runs.capacity * sizeof(MaskedRange);
    return bytes;
}
