/* definedness.c - which bytes have been written, and the taints of the values that pass through memory.
 * An untraced kernel only asks for a trace when it meets anything suspect. */
#include "check/cpu/shadow.h"
#include "check/instrument/instrument.h"

#include <string.h>

static uint64_t load_word(const uint64_t *word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }

/* For lanes that are scattered. An aligned access never straddles two words. */
static bool each_written(const uint64_t *bits, const Access *a, uint64_t base, uint32_t lanes) {
    uint64_t missing = 0;
    FOR_EACH_LANE (lane, lanes) {
        uint64_t offset = a->addresses[lane] - base;
        missing |= ~load_word(&bits[offset / LINE_BYTES]) >> offset % LINE_BYTES;
    }
    return !(missing & ((1ULL << a->bytes) - 1));
}

static uint32_t unwritten_bytes(const uint64_t *bits, uint64_t offset, uint32_t size) {
    return (uint32_t)(~load_word(&bits[offset / LINE_BYTES]) >> offset % LINE_BYTES) & ((1U << size) - 1);
}

/* Takes out of `lanes` the first, and all that have the same taint. */
VECTORISED static uint32_t take_alike(const uint32_t *taints, uint32_t *lanes) {
    uint32_t taint = taints[__builtin_ctz(*lanes)], alike = 0;
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) alike |= (uint32_t)(taints[lane] == taint) << lane;
    alike &= *lanes;
    *lanes &= ~alike;
    return alike;
}

static void use_in_lanes(BlockChecker *b, uint32_t warp, uint32_t lanes, uint32_t taint, uint32_t site) {
    if (!(taint & TAINT_UNDEFINED)) return;
    want_trace(b->checker);
    if (b->checker->attempt.tracks_taint)
        check_fault(b, FAULT_UNDEFINED_USE, warp, lanes, taint & TAINT_SITE, site, 0, NULL);
}

static void use_taint(BlockChecker *b, uint32_t thread, uint32_t taint, uint32_t site) {
    use_in_lanes(b, thread / WARP_SIZE, 1U << thread % WARP_SIZE, taint, site);
}

uint32_t use_taints(BlockChecker *b, uint32_t warp, uint32_t lanes, const uint32_t *taints, uint32_t site) {
    uint32_t undefined = 0;
    while (lanes) {
        uint32_t taint = taints[__builtin_ctz(lanes)], alike = take_alike(taints, &lanes);
        use_in_lanes(b, warp, alike, taint, site);
        if (taint & TAINT_UNDEFINED) undefined |= alike;
    }
    return undefined;
}

/* A matrix is often padded with rows that nobody wrote and nobody keeps, and taints do not follow them. */
bool check_use(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t mask) {
    if (block->checker->attempt.sites[site].elements) {
        check_stored_taints(block, warp, site, mask);
        return block->checker->wants_trace;
    }
    if (block->checker->attempt.sites[site].op == OP_UNSET) { /* garbage in a local array that has no shadow yet */
        want_to_follow(block->checker, FOLLOW_UNWRITTEN);
        return true;
    }
    if (block->checker->attempt.sites[site].op == OP_MATRIX) {
        give_up_on(block->checker, GAP_FACTORS);
        return false;
    }
    use_taints(block, warp, mask, block->exchange->taints[0], site);
    return true;
}

uint32_t check_absent_source(BlockChecker *block, uint32_t thread, uint32_t site, uint32_t source_lane) {
    if (!(block->checker->checks & CHECK_SYNC)) return 0;
    Checker *c = block->checker;
    if (c->attempt.tracks_taint)
        check_fault(block, FAULT_ABSENT_SOURCE, thread / WARP_SIZE, 1U << thread % WARP_SIZE, site, 0, source_lane,
                    NULL);
    else if (!(c->attempt.sites[site].index & SHUFFLE_TAINTS_ABSENT))
        want_to_follow(c,
                       c->attempt.sites[site].index & SHUFFLE_NAMES_WARP ? FOLLOW_WHOLE_MASKS : FOLLOW_PARTIAL_MASKS);
    return TAINT_UNDEFINED | (site & TAINT_SITE);
}

static uint32_t *local_taint(const BlockChecker *b, uint32_t thread, uint64_t address) {
    uint64_t unit = (address - LOCAL_WINDOW) / LOCAL_TAINT_BYTES, units = b->checker->local_units;
    return b->local_taints && unit < units ? &b->local_taints[thread * units + unit] : NULL;
}

void check_printed(BlockChecker *block, uint32_t thread, uint32_t site, uint64_t address) {
    const uint32_t *taint = local_taint(block, thread, address);
    if (taint) use_taint(block, thread, *taint, site);
}

/* A value is undefined only if all its parts are, but one half of a pair is enough to hold an infinity. */
static uint32_t joined_taint(const uint32_t *low, const uint32_t *high) {
    uint32_t least = UINT32_MAX, greatest_defined = 0;
    for (; low <= high; low++) {
        least = MIN(least, *low);
        if (!(*low & TAINT_UNDEFINED)) greatest_defined = MAX(greatest_defined, *low);
    }
    return least & TAINT_UNDEFINED ? least : greatest_defined;
}

/* A single byte, or a value that is partly undefined, counts as sound. */
static void pass_local_taints(BlockChecker *b, const Access *a, uint32_t lanes) {
    uint32_t size = a->bytes / a->site->elements;
    FOR_EACH_LANE (lane, lanes) {
        for (uint32_t i = 0; i < a->site->elements; i++) {
            uint64_t address = a->addresses[lane] + (uint64_t)i * size;
            uint32_t *taint = &b->exchange->taints[i][lane], *low = local_taint(b, a->warp * WARP_SIZE + lane, address);
            uint32_t *high = local_taint(b, a->warp * WARP_SIZE + lane, address + size - 1);
            if (!high && a->site->kind != SITE_LOAD && *taint & TAINT_UNDEFINED)
                give_up_on(b->checker, GAP_LARGE_LOCALS);
            if (!low || !high) continue;
            if (a->site->kind == SITE_LOAD)
                *taint = joined_taint(low, high);
            else
                while (low <= high) *low++ = size < LOCAL_TAINT_BYTES || *taint & TAINT_BYTES ? 0 : *taint;
        }
    }
}

/* A value that was copied into shared memory keeps the blame of its first load. */
static void taint_loaded(BlockChecker *b, const Access *a, const Object *object, const uint64_t *bits, uint64_t base,
                         uint32_t lanes) {
    uint32_t size = a->bytes / a->site->elements, blamed = 0;
    bool uses = a->site->kind != SITE_LOAD && a->site->mode != MODE_EXCH;
    const uint32_t *copied = object->kind == OBJECT_SHARED ? b->shared_taints : NULL;
    const uint32_t own = TAINT_UNDEFINED | (a->site_id & TAINT_SITE), elements = a->site->elements;
    for (uint32_t i = 0; i < elements; i++, base -= size) {
        FOR_EACH_LANE (lane, lanes) {
            uint64_t offset = a->addresses[lane] - base;
            uint32_t missing = unwritten_bytes(bits, offset, size);
            if (!missing) continue;
            uint32_t inherited = copied ? copied[offset / sizeof(uint32_t)] : 0;
            uint32_t taint = taint_with_bytes(inherited ? inherited : own, missing, (1U << size) - 1);
            blamed |= (uint32_t)!inherited << lane;
            if (uses)
                use_taint(b, a->warp * WARP_SIZE + lane, taint, a->site_id);
            else
                b->exchange->taints[i][lane] = taint;
        }
    }
    if (blamed && b->checker->attempt.tracks_taint)
        record_fault(b, (Fault){.kind = FAULT_UNWRITTEN, .site = a->site_id, .object = *object}, a->warp, blamed,
                     a->addresses);
}

static bool passes_on(const BlockChecker *b, const Object *object, uint32_t taint) {
    return store_passes_on(taint, b->checker->attempt.sites[taint & TAINT_SITE].kind == SITE_COLLECTIVE,
                           object->kind == OBJECT_SHARED);
}

static inline void set_unwritten(uint64_t *word, uint64_t bits, bool is_private) {
    if (is_private)
        *word &= ~bits;
    else
        __atomic_fetch_and(word, ~bits, __ATOMIC_RELAXED);
}

void leave_unwritten(BlockChecker *b, const Access *a, const Object *object, uint32_t element, uint32_t taint,
                     uint32_t lanes) {
    bool is_shared = object->kind == OBJECT_SHARED;
    uint64_t *bits = is_shared ? b->shared_init.bits : object->allocation->init.bits, line = 0, pending = 0;
    uint32_t size = a->bytes / a->site->elements;
    uint64_t start = (is_shared ? SHARED_WINDOW : object->base) - (uint64_t)element * size,
             missing = undefined_bytes(taint, (1U << size) - 1);
    if (!bits) return;
    FOR_EACH_LANE (lane, lanes) {
        uint64_t offset = a->addresses[lane] - start;
        if (pending && offset / LINE_BYTES != line) {
            set_unwritten(&bits[line], pending, is_shared);
            pending = 0;
        }
        line = offset / LINE_BYTES;
        pending |= missing << offset % LINE_BYTES;
        if (is_shared)
            b->shared_taints[offset / sizeof(uint32_t)] = b->shared_taints[(offset + size - 1) / sizeof(uint32_t)] =
                taint;
    }
    set_unwritten(&bits[line], pending, is_shared);
    if (is_shared) forget_shared_limits(b);
}

static void copy_undefined(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes) {
    for (uint32_t i = 0; i < a->site->elements; i++) {
        for (uint32_t rest = lanes; rest;) {
            uint32_t taint = b->exchange->taints[i][__builtin_ctz(rest)],
                     alike = take_alike(b->exchange->taints[i], &rest);
            if (passes_on(b, object, taint)) leave_unwritten(b, a, object, i, taint, alike);
        }
    }
}

/* An atomic update leaves unwritten bytes unwritten, so that every thread that makes one is counted. */
void track_definedness(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes) {
    bool tracks_taint = b->checker->attempt.tracks_taint, is_shared = object->kind == OBJECT_SHARED;
    if (object->kind == OBJECT_LOCAL) {
        if (tracks_taint) pass_local_taints(b, a, lanes);
        return;
    }
    uint64_t *bits = is_shared ? b->shared_init.bits : object->allocation->init.bits,
             base = is_shared ? SHARED_WINDOW : object->base;
    bool only_reads = a->site->kind != SITE_STORE && a->site->mode != MODE_EXCH;
    if (!bits) return;
    uint32_t unsure =
        !a->site->run && (only_reads || !(base % LINE_BYTES)) && each_written(bits, a, base, lanes) ? 0 : lanes;
    for (LineWalk w = {a, base, .lanes = unsure}; a->site->kind != SITE_STORE && walk_lines(&w);) {
        if (!(w.bits & ~load_word(&bits[w.line]))) continue;
        want_to_follow(b->checker, FOLLOW_UNWRITTEN);
        uint32_t rest = tracks_taint ? lanes : 0;
        if (!tracks_taint && follows_unwritten(b->checker)) rest = taint_followed_load(b, a, object, bits, base, lanes);
        taint_loaded(b, a, object, bits, base, rest);
        break;
    }
    for (LineWalk w = {a, base, .lanes = unsure}; !only_reads && walk_lines(&w);)
        set_written(&bits[w.line], w.bits, is_shared);
    if (tracks_taint && a->site->kind == SITE_STORE) copy_undefined(b, a, object, lanes);
}

void track_stored_values(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes) {
    if (object->kind == OBJECT_LOCAL) return;
    for (uint32_t i = 0; i < a->site->elements; i++) {
        for (uint32_t rest = lanes; rest;) {
            uint32_t taint = b->exchange->taints[i][__builtin_ctz(rest)],
                     alike = take_alike(b->exchange->taints[i], &rest);
            if (!taint || passes_on(b, object, taint)) continue;
            if (!(taint & TAINT_UNDEFINED)) store_nonfinite(b, a, i, taint, alike);
            use_in_lanes(b, a->warp, alike, taint, a->site_id);
        }
    }
}
