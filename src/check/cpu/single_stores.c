#include "check/cpu/single_stores.h"

enum { CACHE_BITS = 10, QUEUE_LENGTH = 64 };
enum { LAST_HOPEFUL_ATTEMPT = 3 };

/* The granules of one tile that are stored and not yet merged into the shadow. */
typedef struct {
    uint64_t key, granules; /* the key is the allocation's base plus the tile's number; 0 is none */
} Stored;

typedef struct {
    Stored stored;
    Allocation *allocation;
} Queued;

struct SingleStores {
    Stored cache[1 << CACHE_BITS];
    Allocation *allocations[1 << CACHE_BITS];
    Queued queue[QUEUE_LENGTH];
    uint32_t queued;
    Checker *checker;
};

static Table repeaters; /* (kernel, origin) to 1. A stale entry costs time and nothing else */

void single_stores_plan(Checker *c) {
    const Attempt *attempt = &c->attempt;
    bool is_hopeful = !attempt->exact && !c->has_epochs && !attempt->tracks_taint &&
                      !(attempt->follows & FOLLOW_COPIES) && !attempt->origins[0].is_read &&
                      c->attempts <= LAST_HOPEFUL_ATTEMPT;
    for (uint32_t i = 0; i < attempt->origin_count; i++)
        if (c->origins[i].kind == OBJECT_GLOBAL)
            c->origins[i].allocation->shadow->stores_once = is_hopeful && !c->origins[i].allocation->shadow->was_read;
    for (uint32_t i = 0; i < attempt->origin_count; i++) {
        if (c->origins[i].kind != OBJECT_GLOBAL) continue;
        BufferShadow *shadow = c->origins[i].allocation->shadow;
        if (shadow->stored_twice) table_set(&repeaters, (uintptr_t)c->kernel.function, i, 1);
        if (table_get(&repeaters, (uintptr_t)c->kernel.function, i)) shadow->stores_once = false;
    }
}

SingleStores *single_stores_new(Checker *c) {
    SingleStores *s = xcalloc(1, sizeof *s);
    s->checker = c;
    return s;
}

static void note_repeat(Checker *c, const Allocation *allocation) {
    if (allocation->shadow->stored_twice) return;
    allocation->shadow->stored_twice = true;
    c->is_superseded = true;
}

/* Some sites may use tiles all the same, as for an atomic store. Each side looks at the other after it has merged. */
static void merge_queue(SingleStores *s) {
    for (const Queued *each = s->queue; each < s->queue + s->queued; each++) {
        uint64_t number = each->stored.key - each->allocation->base, granules = each->stored.granules;
        _Atomic uint64_t *all = each->allocation->shadow->tiles[number];
        uint64_t before = atomic_fetch_or(&all[TOUCH_WRITE], granules);
        if ((before | all[TOUCH_READ] | all[TOUCH_ATOMIC]) & granules) note_repeat(s->checker, each->allocation);
        if (!each->allocation->shadow->is_all_written) shadow_mark_written(each->allocation, number, granules);
    }
    s->queued = 0;
}

static inline void evict(SingleStores *s, size_t place) {
    if (!s->cache[place].key) return;
    s->queue[s->queued++] = (Queued){s->cache[place], s->allocations[place]};
    if (s->queued == QUEUE_LENGTH) merge_queue(s);
}

void single_stores_flush(SingleStores *s) {
    for (size_t place = 0; place < COUNT_OF(s->cache); place++) {
        evict(s, place);
        s->cache[place].key = 0;
    }
    merge_queue(s);
}

static inline size_t place_of(uint64_t key) { return scramble(key) >> (64 - CACHE_BITS); }

__attribute__((noinline)) static void add_uncached(const Toucher *t, uint64_t number, uint64_t granules) {
    SingleStores *s = t->single_stores;
    size_t place = place_of(t->base + number);
    if (s->cache[place].key == t->base + number) {
        note_repeat(s->checker, t->allocation);
        s->cache[place].granules |= granules;
        return;
    }
    evict(s, place);
    __builtin_prefetch((const void *)t->allocation->shadow->tiles[number], 1);
    s->cache[place] = (Stored){t->base + number, granules};
    s->allocations[place] = t->allocation;
    shadow_prepare_tile(t->allocation, number, true);
}

static inline void add_granules(const Toucher *t, uint64_t number, uint64_t granules) {
    Stored *stored = &t->single_stores->cache[place_of(t->base + number)];
    if (stored->key == t->base + number && !(stored->granules & granules))
        stored->granules |= granules;
    else
        add_uncached(t, number, granules);
}

void single_stores_add_run(const Toucher *t, uint64_t address, uint32_t count) {
    uint64_t granule = (address - t->base) >> t->shift, number = granule / TILE_GRANULES;
    uint64_t granules = UINT64_MAX << granule % TILE_GRANULES,
             end = granule % TILE_GRANULES + ((uint64_t)count << t->width);
    for (; end > TILE_GRANULES; end -= TILE_GRANULES, granules = UINT64_MAX) add_granules(t, number++, granules);
    add_granules(t, number, granules & UINT64_MAX >> (TILE_GRANULES - end));
}

static inline bool add_if_cached(Stored *cache, uint64_t base, uint64_t granule) {
    uint64_t key = base + granule / TILE_GRANULES;
    Stored *stored = &cache[place_of(key)];
    if (stored->key != key || stored->granules >> granule % TILE_GRANULES & 1) return false;
    stored->granules |= 1ULL << granule % TILE_GRANULES;
    return true;
}

/* Returns the lanes that are left. With no call in them, the loops keep all in registers. */
__attribute__((noinline)) static uint32_t add_while_cached(const Toucher *t, const uint64_t *addresses,
                                                           uint32_t lanes) {
    Stored *cache = t->single_stores->cache;
    uint64_t base = t->base, shift = t->shift;
    if (lanes == UINT32_MAX) {
#pragma GCC unroll 32
        for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
            if (!add_if_cached(cache, base, (addresses[lane] - base) >> shift)) return UINT32_MAX << lane;
        return 0;
    }
    while (lanes && add_if_cached(cache, base, (addresses[__builtin_ctzll(lanes)] - base) >> shift)) lanes &= lanes - 1;
    return lanes;
}

/* How many lanes there are, if they fill neighbouring places, as after taking tickets. Else 0. */
static uint32_t packed_count(const uint64_t *addresses, uint32_t lanes, uint64_t bytes) {
    uint64_t first = addresses[__builtin_ctz(lanes)], count = 0;
    FOR_EACH_LANE (lane, lanes)
        if (addresses[lane] != first + count++ * bytes) return 0;
    return (uint32_t)count;
}

void single_stores_add_lanes(const Toucher *t, const uint64_t *addresses, uint32_t lanes) {
    uint32_t packed = lanes ? packed_count(addresses, lanes, 1ULL << (t->shift + t->width)) : 0;
    if (packed) {
        single_stores_add_run(t, addresses[__builtin_ctz(lanes)], packed);
        return;
    }
    for (; lanes && (t->width || (lanes = add_while_cached(t, addresses, lanes))); lanes &= lanes - 1)
        single_stores_add_run(t, addresses[__builtin_ctz(lanes)], 1);
}
