#include "check/cpu/routes.h"

#include "check/cpu/copies.h"
#include "check/cpu/doubts.h"
#include "check/cpu/meetings.h"
#include "check/cpu/shared_log.h"
#include "check/cpu/single_stores.h"
#include "check/signals.h"

static bool suits_route(const Checker *c, const Site *site, const Object *object) {
    if (c->attempt.tracks_taint || object->base % site->bytes || site->mods & MOD_MBARRIER ||
        starts_flight(site, object))
        return false;
    if (object->kind == OBJECT_SHARED) return object->variable && !may_order(c, site);
    if (object->kind != OBJECT_GLOBAL || object->allocation->kind == MEMORY_HEAP || c->attempt.summary->launches)
        return false;
    const Doubt *doubt = object->allocation->shadow->doubt;
    if ((doubt && doubt->comparison) || may_be_watched(c, object->allocation)) return false;
    return (site->kind == SITE_LOAD || object->allocation->kind != MEMORY_CONSTANT) &&
           !site_is_signal(site, c->signalling) && !((c->shared_bytes || c->attempt.exact) && may_order(c, site));
}

static inline void enter_block(const BlockChecker *b, Route *r) {
    if (r->block == b->number + 1) return;
    r->block = b->number + 1;
    r->is_spent = false;
    r->written_to = r->base - SHARED_WINDOW;
}

static inline bool needs_filter(const Route *r) { return r->filters && !r->is_spent; }

void route_open(BlockChecker *b, const Access *a, const Object *object, bool filters) {
    const Site *site = a->site;
    Route *r = &b->routes[a->site_id];
    bool is_shared = object->kind == OBJECT_SHARED;
    if (r->is_open && r->base == object->base) {
        if (is_shared) enter_block(b, r);
        r->is_spent = is_shared && filters && !seeks_shared_races(b, object);
        return;
    }
    if (!suits_route(b->checker, site, object)) return;
    *r = (Route){.base = object->base,
                 .last = (object->size - site->bytes) / site->bytes * site->bytes,
                 .toucher = is_shared ? shared_toucher(b->checker, site) : global_toucher(b, site, object->allocation),
                 .bytes = site->bytes,
                 .is_open = true,
                 .filters = filters,
                 .loads = site->kind != SITE_STORE,
                 .seeks_limit = is_shared && !filters && site->kind == SITE_LOAD && site->origin,
                 .has_met = r->has_met};
    if (site->flags & SITE_HAS_ANCHOR) r->anchors = is_shared ? 1 : object->size;
    if (is_shared)
        r->written = b->shared_init.bits;
    else if (!object->allocation->shadow->is_all_written && !r->toucher.single_stores)
        r->written = object->allocation->init.bits;
    r->only_filters = !is_shared && filters && !r->written && !r->anchors;
}

/* These two say whether all that was loaded had been written, and mark what was stored. */
static inline bool word_is_sound(const Route *r, uint64_t *word, uint64_t bits) {
    if (!(bits & ~__atomic_load_n(word, __ATOMIC_RELAXED))) return true;
    if (!r->loads) set_written(word, bits, !r->toucher.allocation);
    return !r->loads;
}

static inline bool bytes_are_sound(const Route *r, uint64_t address, uint64_t size) {
    uint64_t offset = address - r->toucher.base, *word = r->written + offset / LINE_BYTES;
    uint64_t bits = UINT64_MAX << offset % LINE_BYTES, end = offset % LINE_BYTES + size;
    for (; end > LINE_BYTES; end -= LINE_BYTES, bits = UINT64_MAX)
        if (!word_is_sound(r, word++, bits)) return false;
    return word_is_sound(r, word, bits & UINT64_MAX >> (LINE_BYTES - end));
}

static inline bool pass_run(BlockChecker *b, const Route *r, uint64_t address, uint32_t thread, uint32_t count) {
    return (!needs_filter(r) || filter_run(b, &r->toucher, address, thread, count)) &&
           (!r->written || bytes_are_sound(r, address, (uint64_t)count * r->bytes));
}

/* Of a shared array. The search goes on where it last stopped. */
static bool is_all_written(const BlockChecker *b, Route *r) {
    uint64_t end = r->base - SHARED_WINDOW + r->last + r->bytes;
    if (r->written_to < end && !(b->checker->attempt.follows & FOLLOW_COPIES))
        r->written_to = init_map_next(&b->shared_init, r->written_to, end, false);
    return r->written_to == end;
}

/* In global memory, neighbours that share a word of the map share its atomic operation. */
static void mark_lanes_written(const Route *r, const uint64_t *addresses, uint32_t lanes) {
    uint64_t *written = r->written, base = r->toucher.base, bits = (1ULL << r->bytes) - 1, line = 0, pending = 0;
    if (!r->toucher.allocation) {
        FOR_EACH_LANE (lane, lanes) {
            uint64_t offset = addresses[lane] - base;
            written[offset / LINE_BYTES] |= bits << offset % LINE_BYTES;
        }
        return;
    }
    FOR_EACH_LANE (lane, lanes) {
        uint64_t offset = addresses[lane] - base;
        if (pending && offset / LINE_BYTES != line) {
            set_written(&written[line], pending, false);
            pending = 0;
        }
        line = offset / LINE_BYTES;
        pending |= bits << offset % LINE_BYTES;
    }
    set_written(&written[line], pending, false);
}

static bool pass_lanes(BlockChecker *b, Route *r, const uint64_t *addresses, uint32_t warp, uint32_t lanes) {
    if (needs_filter(r) && !filter_lanes(b, &r->toucher, addresses, warp, lanes)) return false;
    if (!r->written || (!r->toucher.allocation && is_all_written(b, r))) return true;
    uint64_t *written = r->written, base = r->toucher.base, bits = (1ULL << r->bytes) - 1;
    uint64_t missing = 0;
    FOR_EACH_LANE (lane, lanes) {
        uint64_t offset = addresses[lane] - base;
        missing |= ~__atomic_load_n(&written[offset / LINE_BYTES], __ATOMIC_RELAXED) >> offset % LINE_BYTES;
    }
    if (missing & bits && !r->loads) mark_lanes_written(r, addresses, lanes);
    return !(missing & bits) || !r->loads;
}

/* Of lanes at one address, the first and the last stand for all. */
static inline uint32_t ends_of(uint32_t lanes) {
    return (lanes & -lanes) | 1U << (WARP_SIZE - 1 - __builtin_clz(lanes));
}

VECTORISED static bool anchors_agree(const Route *r, const uint64_t *anchors, uint64_t mask) {
    uint64_t first = anchors[__builtin_ctzll(mask)], differences = 0;
    for (uint64_t lane = 0; lane < WARP_SIZE; lane++) differences |= (anchors[lane] ^ first) & -(mask >> lane & 1);
    return !differences && first - r->base < r->anchors;
}

static inline bool may_change_source(const BlockChecker *b, uint32_t site) {
    return b->copies_from_written && b->checker->attempt.sites[site].kind != SITE_LOAD;
}

static inline bool may_enter(BlockChecker *b, Route *r, uint32_t site, uint32_t mask) {
    if (!r->is_open || !mask || (r->anchors && !anchors_agree(r, b->exchange->anchors, mask))) return false;
    if (r->toucher.allocation) return !may_change_source(b, site);
    enter_block(b, r);
    return needs_filter(r) ? shared_log_is_open(b, site) : !r->seeks_limit || b->limit_tried[site] == b->barrier_time;
}

/* The long way is also the way out of an attempt that cannot count. */
static inline bool may_go_on(const BlockChecker *b) {
    return !atomic_load_explicit(&b->checker->is_superseded, memory_order_relaxed);
}

static inline bool leave(BlockChecker *b, const Route *r, uint32_t warp, uint32_t site, uint32_t mask, uint32_t run,
                         uint32_t step) {
    if (b->copies && !r->toucher.allocation && needs_filter(r) &&
        may_meet_copies(b, site, mask, b->exchange->addresses, run, step))
        return false;
    leave_meeting(b, warp, mask);
    if (r->toucher.allocation)
        b->stored_globally |= !r->loads;
    else if (needs_filter(r))
        shared_log_add(b, site, warp, mask, b->exchange->addresses, run, step);
    return !r->toucher.allocation || may_go_on(b);
}

typedef enum { SOME_OUTSIDE, SCATTERED, CONSECUTIVE, ALL_EQUAL } Layout;

__attribute__((always_inline)) static inline Layout find_layout(const Route *r, const uint64_t *addresses,
                                                                uint64_t mask) {
    uint64_t lead = (uint64_t)__builtin_ctzll(mask), first = addresses[lead], shift = (uint64_t)__builtin_ctz(r->bytes);
    uint64_t base = r->base, last = r->base + r->last, start = first - (lead << shift);
    uint64_t distances = 0, from_first = 0, from_run = 0;
    for (uint64_t lane = 0; lane < WARP_SIZE; lane++) {
        uint64_t on = mask == UINT32_MAX ? UINT64_MAX : -(mask >> lane & 1), address = addresses[lane];
        distances |= ((address - base) | (last - address)) & on;
        from_first |= (address ^ first) & on;
        from_run |= (address ^ (start + (lane << shift))) & on;
    }
    if (distances & (1ULL << 63 | (r->bytes - 1))) return SOME_OUTSIDE;
    return !from_run ? CONSECUTIVE : !from_first ? ALL_EQUAL : SCATTERED;
}

VECTORISED static Layout layout_of(const Route *r, const uint64_t *addresses, uint32_t mask) {
    return mask == UINT32_MAX ? find_layout(r, addresses, UINT32_MAX) : find_layout(r, addresses, mask);
}

bool route_lanes(BlockChecker *b, uint32_t warp, uint32_t site, uint32_t mask) {
    Route *r = &b->routes[site];
    const uint64_t *addresses = b->exchange->addresses;
    if (!may_enter(b, r, site, mask)) return b->meeting.barrier && waits_again(b, warp, site, mask);
    Layout layout = layout_of(r, addresses, mask);
    if (layout == SOME_OUTSIDE) return false;
    if (layout == CONSECUTIVE && has_few_spans(mask, UINT32_MAX)) {
        for (uint32_t lanes = mask; lanes;) {
            Span span = take_span(&lanes, UINT32_MAX);
            if (!pass_run(b, r, addresses[span.lane], warp * WARP_SIZE + span.lane, span.count)) return false;
        }
    } else if (!pass_lanes(b, r, addresses, warp, layout == ALL_EQUAL ? ends_of(mask) : mask)) {
        return false;
    }
    return leave(b, r, warp, site, mask, 1, 0);
}

static inline bool holds(const Route *r, uint64_t first, uint64_t last) {
    return first - r->base <= r->last && last - r->base <= r->last && !(first & (r->bytes - 1));
}

__attribute__((noinline)) static bool route_runs(BlockChecker *b, uint32_t warp, uint32_t site, uint32_t mask,
                                                 uint32_t run, bool repeats) {
    Route *r = &b->routes[site];
    const uint64_t *starts = b->exchange->addresses;
    if (!may_enter(b, r, site, mask)) return false;
    uint32_t step = repeats ? 0 : r->bytes;
    for (uint32_t rest = mask; rest;) {
        uint32_t start = (uint32_t)__builtin_ctz(rest) & -run, lanes = rest & UINT32_MAX >> (WARP_SIZE - run - start);
        uint32_t first = (uint32_t)__builtin_ctz(lanes), last = WARP_SIZE - 1 - (uint32_t)__builtin_clz(lanes);
        uint64_t zeroth = starts[start] - (uint64_t)start * step, address = zeroth + (uint64_t)first * step;
        rest &= ~lanes;
        if (!holds(r, address, zeroth + (uint64_t)last * step)) return false;
        if (!repeats && !(lanes & (lanes + (lanes & -lanes)))) {
            if (!pass_run(b, r, address, warp * WARP_SIZE + first, last - first + 1)) return false;
            continue;
        }
        uint64_t addresses[WARP_SIZE];
        if (repeats) lanes = ends_of(lanes);
        FOR_EACH_LANE (lane, lanes) addresses[lane] = zeroth + (uint64_t)lane * step;
        if (!pass_lanes(b, r, addresses, warp, lanes)) return false;
    }
    return leave(b, r, warp, site, mask, run, step);
}

/* The most usual case comes first, and saves no registers: a whole warp in a row, which needs only the filter. */
bool check_runs(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t mask, uint32_t run, bool repeats) {
    const Route *r = &block->routes[site];
    uint64_t address = block->exchange->addresses[0];
    if (mask != UINT32_MAX || run != WARP_SIZE || repeats || !r->only_filters || block->copies_from_written ||
        !holds(r, address, address + (uint64_t)(WARP_SIZE - 1) * r->bytes) || !may_go_on(block))
        return route_runs(block, warp, site, mask, run, repeats);
    leave_meeting(block, warp, mask);
    block->stored_globally |= !r->loads;
    if (!r->toucher.single_stores) return filter_run(block, &r->toucher, address, warp * WARP_SIZE, WARP_SIZE);
    single_stores_add_run(&r->toucher, address, WARP_SIZE);
    return true;
}
