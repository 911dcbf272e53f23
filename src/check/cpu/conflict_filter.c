/* conflict_filter.c - a worker has a tile for each stretch of 64 granules that its block touches. A tile has a bit for
 * each granule and kind of touch, and knows which thread touched each granule since the last barrier. Tiles of global
 * memory are then merged into the allocation's shadow, where blocks meet. */
#include "check/cpu/conflict_filter.h"

#include "check/cpu/doubts.h"
#include "check/cpu/epochs.h"
#include "check/cpu/single_stores.h"
#include "check/signals.h"

#include <string.h>

enum { FIRST_CAPACITY = 256, MIN_LIMIT = 1 << 13, TOTAL_LIMIT = 1 << 17, SLOTS_PER_TILE = 4 };
enum {
    MERGED_TOGETHER = 64
}; /* a locked instruction waits for the kernel's stores, so it pays to have many in a row */
enum { MANY_THREADS = MAX_THREADS };

/* A tile's stamp is the time at which its phase began, and one of two ways to find a granule's thread. In a formula,
 * that is (granule + bias - TILE_GRANULES) >> width. */
enum { BIAS_MASK = (1 << 17) - 1, WIDTH_SHIFT = 17, IS_LISTED = 1 << 22, IS_WRITABLE = 1 << 23, TIME_SHIFT = 24 };

typedef uint16_t Threads __attribute__((vector_size(32)));
enum { VECTOR_THREADS = sizeof(Threads) / sizeof(uint16_t) };

typedef struct Tile {
    _Alignas(64) uint64_t key; /* its allocation's base plus its number */
    uint64_t stamp;
    uint64_t by_phase[TOUCH_COUNT], by_block[TOUCH_COUNT]; /* the latter has only the earlier phases */
    union {
        uint16_t threads[TILE_GRANULES];
        Threads vectors[TILE_GRANULES / VECTOR_THREADS];
    };
} Tile;

typedef struct {
    Allocation *allocation;
    uint32_t *slot;
} TileOwner;

/* Scattered lanes find the tiles that are ready for them in a cache. Its keys have an epoch above the address. */
enum { CACHE_BITS = 9, EPOCH_SHIFT = 52 };
typedef struct {
    uint64_t key;
    Tile *tile;
} CachedTile;

typedef struct ConflictFilter {
    Tile *tiles;     /* the first matches no key */
    uint32_t *slots; /* a hash table of indices */
    TileOwner *owners;
    uint32_t count, capacity, hash_shift;
    uint64_t epoch, epoch_stamp;           /* it ends with the phase, or when tiles move */
    CachedTile (*caches)[1 << CACHE_BITS]; /* for loads, and for writes */
    SingleStores *single_stores;
} ConflictFilter;

static Tile *allocate_tiles(size_t count) {
    Tile *tiles = aligned_alloc(_Alignof(Tile), count * sizeof *tiles);
    if (!tiles) out_of_memory();
    return tiles;
}

Tile *shared_tiles_new(const Checker *c) {
    size_t count = c->shared_bytes / c->shared_granule / TILE_GRANULES + 1;
    return memset(allocate_tiles(count), 0, count * sizeof(Tile));
}

void conflict_filter_free(ConflictFilter *filter) {
    if (!filter) return;
    free(filter->tiles);
    free(filter->slots);
    free(filter->owners);
    free(filter->single_stores);
    free(filter->caches);
    free(filter);
}

static uint64_t hash(const ConflictFilter *f, uint64_t key) { return scramble(key) >> f->hash_shift; }

static uint32_t *find_slot(const ConflictFilter *f, uint64_t key) {
    uint64_t slot = hash(f, key);
    while (f->slots[slot] && f->tiles[f->slots[slot]].key != key) slot = (slot + 1) & UINT64_MAX >> f->hash_shift;
    return &f->slots[slot];
}

static void enter_tiles(ConflictFilter *f) {
    f->epoch_stamp = 0;
    for (uint32_t i = 1; i < f->count; i++) *(f->owners[i].slot = find_slot(f, f->tiles[i].key)) = i;
}

static void grow(ConflictFilter *f) {
    f->capacity = MAX(2 * f->capacity, FIRST_CAPACITY);
    Tile *tiles = allocate_tiles(f->capacity);
    if (f->tiles) memcpy(tiles, f->tiles, f->count * sizeof *tiles);
    tiles->key = UINT64_MAX;
    free(f->tiles);
    f->tiles = tiles;
    f->count = MAX(f->count, 1);
    f->owners = xrealloc(f->owners, f->capacity, sizeof *f->owners);
    free(f->slots);
    f->slots = xcalloc(SLOTS_PER_TILE * (size_t)f->capacity, sizeof *f->slots);
    f->hash_shift = 64 - (uint32_t)__builtin_ctz(SLOTS_PER_TILE * f->capacity);
    enter_tiles(f);
}

static uint64_t offset_of(const Allocation *allocation, uint64_t number, uint64_t granules) {
    return (number * TILE_GRANULES + (uint64_t)__builtin_ctzll(granules)) << allocation->shadow->shift;
}

static void note_detail(BufferShadow *shadow, uint64_t number, Detail which, uint64_t granules) {
    if (!shadow->has_details) shadow->has_details = true;
    if (granules & ~shadow->details[number][which]) shadow->details[number][which] |= granules;
}

/* Each granule is entered under one kind of touch, and the other kinds are read afterwards, so that of two workers that
 * merge at once at least one sees the other. */
static void merge_tile(Checker *c, WorkerChecker *worker, Allocation *allocation, const Tile *tile) {
    uint64_t number = tile->key - allocation->base;
    _Atomic uint64_t *all = allocation->shadow->tiles[number];
    uint64_t read = tile->by_block[TOUCH_READ] | tile->by_phase[TOUCH_READ];
    uint64_t atomic = tile->by_block[TOUCH_ATOMIC] | tile->by_phase[TOUCH_ATOMIC];
    uint64_t write = tile->by_block[TOUCH_WRITE] | tile->by_phase[TOUCH_WRITE], met = 0;
    if (read & atomic & ~write) note_detail(allocation->shadow, number, DETAIL_MIXED, read & atomic & ~write);
    write |= read & atomic;
    read &= ~write;
    atomic &= ~write;
    if (c->has_epochs) {
        uint64_t touched[] = {[TOUCH_READ] = read, [TOUCH_WRITE] = write, [TOUCH_ATOMIC] = atomic};
        for (Touch touch = 0; touch < TOUCH_COUNT; touch++)
            if (touched[touch] & ~all[touch]) atomic_fetch_or(&all[touch], touched[touch]);
        all = epoch_tile(c, worker, allocation, number);
    }
    if (write) met = atomic_fetch_or(&all[TOUCH_WRITE], write) & write;
    if (read & ~all[TOUCH_READ]) atomic_fetch_or(&all[TOUCH_READ], read);
    if (atomic & ~all[TOUCH_ATOMIC]) atomic_fetch_or(&all[TOUCH_ATOMIC], atomic);
    met |= (all[TOUCH_WRITE] & (read | atomic)) | (all[TOUCH_READ] & (write | atomic)) |
           (all[TOUCH_ATOMIC] & (write | read));
    if (met) note_crossing(c, allocation, offset_of(allocation, number, met));
}

/* The oldest, up to `end`. */
static void retire_tiles(Checker *c, WorkerChecker *worker, uint32_t end) {
    ConflictFilter *f = worker->filter;
    for (uint32_t i = 1; i < f->count; i++) *f->owners[i].slot = 0;
    for (uint32_t i = 1; i < end; i++) merge_tile(c, worker, f->owners[i].allocation, &f->tiles[i]);
    uint32_t kept = f->count - end;
    memmove(f->tiles + 1, f->tiles + end, kept * sizeof *f->tiles);
    memmove(f->owners + 1, f->owners + end, kept * sizeof *f->owners);
    f->count = 1 + kept;
    enter_tiles(f);
}

void conflict_filter_flush(Checker *c, WorkerChecker *worker) {
    if (!worker->filter) return;
    retire_tiles(c, worker, worker->filter->count);
    if (worker->filter->single_stores) single_stores_flush(worker->filter->single_stores);
}

void conflict_filter_between_blocks(Checker *c, WorkerChecker *worker) {
    if (worker->filter && worker->filter->count > MERGED_TOGETHER) retire_tiles(c, worker, worker->filter->count);
}

/* A block that outgrows the list retires its older half. To touch those granules again then looks like a conflict,
 * which costs time and nothing else. */
static Tile *find_or_add_tile(BlockChecker *b, Allocation *allocation, uint64_t number) {
    ConflictFilter *f = b->worker->filter;
    uint64_t key = allocation->base + number;
    uint32_t *slot = find_slot(f, key);
    if (*slot) return &f->tiles[*slot];
    if (f->count == f->capacity) {
        if (f->capacity > MAX(MIN_LIMIT - 1, TOTAL_LIMIT / b->checker->attempt.workers / 2))
            retire_tiles(b->checker, b->worker, f->count / 2);
        else
            grow(f);
        slot = find_slot(f, key);
    }
    __builtin_prefetch((const void *)allocation->shadow->tiles[number], 1);
    f->owners[f->count] = (TileOwner){allocation, slot};
    Tile *tile = &f->tiles[ *slot = f->count++];
    memset(tile, 0, offsetof(Tile, threads));
    tile->key = key;
    return tile;
}

/* Without a search, so it may be another. */
static inline Tile *likely_tile(const BlockChecker *b, uint64_t key, bool is_shared) {
    if (is_shared) return &b->shared_tiles[key - SHARED_WINDOW];
    const ConflictFilter *f = b->worker->filter;
    return &f->tiles[f->slots[hash(f, key)]];
}

/* A block that has waited finds other blocks' times in the worker's tiles, so there it counts as a new one. */
static inline uint64_t phase_stamp(const BlockChecker *b, bool is_shared) {
    return (is_shared ? b->barrier_time : MAX(b->barrier_time, b->resume_time)) << TIME_SHIFT;
}

static inline bool is_ready(const Tile *tile, uint64_t key, uint64_t stamp, bool writes, bool is_shared) {
    if (is_shared) return tile->stamp == stamp;
    return tile->key == key && (tile->stamp | (writes ? 0 : IS_WRITABLE)) == (stamp | IS_WRITABLE);
}

/* Makes the tile this phase's. If it was not, it gets this stamp. */
static inline Tile *open_tile(BlockChecker *b, const Toucher *t, uint64_t number, uint64_t stamp) {
    Tile *tile = t->allocation ? find_or_add_tile(b, t->allocation, number) : &b->shared_tiles[number];
    if ((tile->stamp ^ stamp) >> TIME_SHIFT) {
        bool is_of_other_block = t->allocation && tile->stamp && tile->stamp >> TIME_SHIFT < b->resume_time;
        if (is_of_other_block) merge_tile(b->checker, b->worker, t->allocation, tile);
        for (Touch touch = 0; touch < TOUCH_COUNT && tile->stamp; touch++) {
            tile->by_block[touch] = is_of_other_block ? 0 : tile->by_block[touch] | tile->by_phase[touch];
            tile->by_phase[touch] = 0;
        }
        tile->stamp = stamp | (tile->stamp & IS_WRITABLE);
    }
    if (t->allocation && !(tile->stamp & IS_WRITABLE) && shadow_prepare_tile(t->allocation, number, t->writes))
        tile->stamp |= IS_WRITABLE;
    return tile;
}

static inline uint64_t touched_in_phase(const Tile *tile) {
    return tile->by_phase[TOUCH_READ] | tile->by_phase[TOUCH_WRITE] | tile->by_phase[TOUCH_ATOMIC];
}

/* The granules in which such a touch must not meet another thread. */
static inline uint64_t opposed_to(const Tile *tile, Touch touch) {
    return tile->by_phase[TOUCH_WRITE] | (touch != TOUCH_READ ? tile->by_phase[TOUCH_READ] : 0) |
           (touch != TOUCH_ATOMIC ? tile->by_phase[TOUCH_ATOMIC] : 0);
}

#define THREADS_BY_FORMULA(stamp, vector)                                                                              \
    (((Threads){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} +                                                \
      (uint16_t)(((stamp) & BIAS_MASK) + VECTOR_THREADS * (vector) - TILE_GRANULES)) >>                                \
     (uint16_t)((stamp) >> WIDTH_SHIFT & 7))

#define SPREAD(bits, vector)                                                                                           \
    ((Threads)(((Threads){1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768} &               \
                (uint16_t)((bits) >> VECTOR_THREADS * (vector))) != 0))

static inline void list_threads(Tile *tile) {
    if (tile->stamp & IS_LISTED) return;
    for (uint64_t i = 0; i < COUNT_OF(tile->vectors); i++) tile->vectors[i] = THREADS_BY_FORMULA(tile->stamp, i);
    tile->stamp = (tile->stamp & -(uint64_t)IS_WRITABLE) | IS_LISTED;
}

/* Gives these granules to the threads of a formula, and says whether that is a conflict. */
VECTORISED static bool claim_granules(Tile *tile, uint64_t granules, uint64_t formula, Touch touch) {
    list_threads(tile);
    uint64_t known = touched_in_phase(tile) & granules, opposed = opposed_to(tile, touch);
    Threads met = {0};
    for (uint64_t i = 0; i < COUNT_OF(tile->vectors); i++) {
        if (!(uint16_t)(granules >> VECTOR_THREADS * i)) continue;
        Threads own = THREADS_BY_FORMULA(formula, i), before = tile->vectors[i], on = SPREAD(granules, i);
        Threads others = SPREAD(known, i) & (Threads)(before != own);
        tile->vectors[i] = (before & ~on) | (own & on) | (others & MANY_THREADS);
        met |= others & SPREAD(opposed, i);
    }
    uint64_t words[sizeof met / sizeof(uint64_t)];
    memcpy(words, &met, sizeof met);
    return words[0] | words[1] | words[2] | words[3];
}

static bool report(BlockChecker *b, const Toucher *t, uint64_t number, uint64_t granules) {
    if (t->allocation) note_conflict(b->checker, t->allocation, offset_of(t->allocation, number, granules));
    return t->allocation != NULL;
}

__attribute__((noinline)) static bool touch_tile(BlockChecker *b, const Toucher *t, uint64_t number, uint64_t granules,
                                                 uint64_t stamp) {
    Tile *tile = open_tile(b, t, number, stamp);
    bool meets = (tile->stamp ^ stamp) & ~(uint64_t)IS_WRITABLE && claim_granules(tile, granules, stamp, t->touch);
    tile->by_phase[t->touch] |= granules;
    if (t->has_block_scope) tile->by_block[TOUCH_WRITE] |= granules;
    return !meets || report(b, t, number, granules);
}

static inline void mark_granules(const Toucher *t, uint64_t number, uint64_t granules) {
    _Atomic uint64_t *touched = &t->allocation->shadow->tiles[number][t->touch];
    if (!(granules & ~atomic_load_explicit(touched, memory_order_acquire))) return;
    shadow_prepare_tile(t->allocation, number, t->writes);
    atomic_fetch_or(touched, granules);
}

__attribute__((always_inline)) static inline bool touch_run(BlockChecker *b, const Toucher *t, uint64_t address,
                                                            uint32_t thread, uint32_t count, bool is_shared) {
    uint64_t granule = (address - t->base) >> t->shift, number = granule / TILE_GRANULES;
    uint64_t first = granule % TILE_GRANULES, end = first + ((uint64_t)count << t->width);
    uint64_t stamp = phase_stamp(b, is_shared) + ((uint64_t)t->width << WIDTH_SHIFT) + ((uint64_t)thread << t->width) +
                     TILE_GRANULES - first;
    for (uint64_t granules = UINT64_MAX << first;; granules = UINT64_MAX) {
        if (end < TILE_GRANULES) granules &= (1ULL << end) - 1;
        Tile *tile = likely_tile(b, t->base + number, is_shared);
        if (!is_shared && !t->may_conflict)
            mark_granules(t, number, granules);
        else if (is_ready(tile, t->base + number, stamp, t->writes, is_shared) && !t->has_block_scope)
            tile->by_phase[t->touch] |= granules;
        else if (!touch_tile(b, t, number, granules, stamp))
            return false;
        if (end <= TILE_GRANULES) return true;
        number++, end -= TILE_GRANULES, stamp += TILE_GRANULES;
    }
}

bool filter_run(BlockChecker *b, const Toucher *toucher, uint64_t address, uint32_t thread, uint32_t count) {
    if (toucher->single_stores) {
        single_stores_add_run(toucher, address, count);
        return true;
    }
    return toucher->allocation ? touch_run(b, toucher, address, thread, count, false)
                               : touch_run(b, toucher, address, thread, count, true);
}

/* Returns whether that was no conflict. */
static inline bool claim_granule(Tile *tile, uint64_t granule, uint16_t thread, Touch touch) {
    uint64_t at = granule % TILE_GRANULES;
    if (__builtin_expect((long)(touched_in_phase(tile) >> at & 1), touch != TOUCH_WRITE) &&
        tile->threads[at] != thread) {
        if (opposed_to(tile, touch) >> at & 1) return false;
        thread = MANY_THREADS;
    }
    tile->threads[at] = thread;
    tile->by_phase[touch] |= 1ULL << at;
    return true;
}

/* One granule for each lane. `from` is the address that granule 0 has. */
typedef struct {
    const uint64_t *addresses;
    uint64_t from, shift;
    uint32_t first_thread;
    uint64_t key;      /* the first tile's in the cache; in shared memory, the stamp of a tile that is ready */
    CachedTile *cache; /* NULL in shared memory */
    Tile *tiles;
} Scatter;

__attribute__((always_inline)) static inline bool claim_if_easy(Scatter s, uint64_t lane, Touch touch, bool is_shared) {
    uint64_t granule = (s.addresses[lane] - s.from) >> s.shift, key = s.key + granule / TILE_GRANULES;
    const CachedTile *cached = is_shared ? NULL : &s.cache[scramble(key) >> (64 - CACHE_BITS)];
    Tile *tile = is_shared ? &s.tiles[granule / TILE_GRANULES] : cached->tile;
    return (is_shared ? tile->stamp == s.key : cached->key == key) &&
           claim_granule(tile, granule, (uint16_t)(s.first_thread + lane), touch);
}

/* Stops at a lane whose tile is not ready or that conflicts, and returns the lanes from there on. With no call in them,
 * the loops keep all in registers. */
__attribute__((always_inline)) static inline uint32_t claim_while_easy(Scatter s, uint32_t lanes, Touch touch,
                                                                       bool is_shared) {
    if (lanes + (lanes & -lanes)) {
        while (lanes && claim_if_easy(s, (uint64_t)__builtin_ctz(lanes), touch, is_shared)) lanes &= lanes - 1;
        return lanes;
    }
    for (uint64_t lane = (uint64_t)__builtin_ctz(lanes); lane < WARP_SIZE; lane++)
        if (!claim_if_easy(s, lane, touch, is_shared)) return UINT32_MAX << lane;
    return 0;
}

#define CLAIM_WHILE_EASY(touch)                                                                                        \
    (s->cache ? claim_while_easy(*s, lanes, touch, false) : claim_while_easy(*s, lanes, touch, true))

__attribute__((noinline)) static uint32_t claim_easy_lanes(const Scatter *s, uint32_t lanes, Touch touch) {
    if (touch == TOUCH_READ) return CLAIM_WHILE_EASY(TOUCH_READ);
    return touch == TOUCH_WRITE ? CLAIM_WHILE_EASY(TOUCH_WRITE) : CLAIM_WHILE_EASY(TOUCH_ATOMIC);
}

static inline void find_cache(ConflictFilter *f, const Toucher *t, uint64_t stamp, Scatter *s) {
    if (f->epoch_stamp != stamp) {
        if (!f->caches || !(f->epoch += 1ULL << EPOCH_SHIFT)) {
            free(f->caches);
            f->caches = xcalloc(2, sizeof *f->caches);
        }
        f->epoch_stamp = stamp;
    }
    s->cache = f->caches[t->writes];
    s->key = f->epoch + t->base;
}

static bool claim_lanes(BlockChecker *b, const Toucher *t, Scatter *s, uint32_t lanes) {
    uint64_t stamp = s->key = phase_stamp(b, !t->allocation) | IS_LISTED;
    if (t->allocation) find_cache(b->worker->filter, t, stamp, s);
    for (; lanes && (lanes = claim_easy_lanes(s, lanes, t->touch)); lanes &= lanes - 1) {
        uint32_t lane = (uint32_t)__builtin_ctz(lanes);
        uint64_t granule = (s->addresses[lane] - s->from) >> s->shift, number = granule / TILE_GRANULES;
        Tile *tile = open_tile(b, t, number, stamp);
        list_threads(tile);
        if (t->allocation) {
            find_cache(b->worker->filter, t, stamp, s);
            s->cache[scramble(s->key + number) >> (64 - CACHE_BITS)] = (CachedTile){s->key + number, tile};
        }
        if (claim_granule(tile, granule, (uint16_t)(s->first_thread + lane), t->touch)) continue;
        tile->threads[granule % TILE_GRANULES] = MANY_THREADS;
        tile->by_phase[t->touch] |= 1ULL << granule % TILE_GRANULES;
        if (!report(b, t, number, 1ULL << granule % TILE_GRANULES)) return false;
    }
    return true;
}

/* Most often every granule has its mark already. */
static void mark_lanes(const Toucher *t, const Scatter *s, uint32_t lanes) {
    _Atomic uint64_t(*tiles)[TOUCH_COUNT] = t->allocation->shadow->tiles;
    uint64_t from = s->from, shift = s->shift, touch = t->touch, all = 1;
    const uint64_t *addresses = s->addresses;
    FOR_EACH_LANE (lane, lanes) {
        uint64_t granule = (addresses[lane] - from) >> shift;
        all &= atomic_load_explicit(&tiles[granule / TILE_GRANULES][touch], memory_order_acquire) >>
               granule % TILE_GRANULES;
    }
    FOR_EACH_LANE (lane, all ? 0 : lanes) {
        uint64_t granule = (addresses[lane] - from) >> shift;
        mark_granules(t, granule / TILE_GRANULES, 1ULL << granule % TILE_GRANULES);
    }
}

bool filter_lanes(BlockChecker *b, const Toucher *toucher, const uint64_t *addresses, uint32_t warp, uint32_t lanes) {
    const Toucher *t = toucher;
    if (t->single_stores) {
        single_stores_add_lanes(t, addresses, lanes);
        return true;
    }
    if (t->width > 2 || t->has_block_scope) {
        FOR_EACH_LANE (lane, lanes)
            if (!filter_run(b, t, addresses[lane], warp * WARP_SIZE + lane, 1)) return false;
        return true;
    }
    for (uint64_t piece = 0; piece < 1U << t->width; piece++) {
        Scatter s = {addresses, t->base - (piece << t->shift), t->shift, warp * WARP_SIZE, .tiles = b->shared_tiles};
        if (!t->may_conflict)
            mark_lanes(t, &s, lanes);
        else if (!claim_lanes(b, t, &s, lanes))
            return false;
    }
    return true;
}

bool filter_spans(BlockChecker *b, const Toucher *toucher, const Access *a, uint32_t lanes) {
    if (!has_few_spans(lanes, a->follows)) return filter_lanes(b, toucher, a->addresses, a->warp, lanes);
    while (lanes) {
        Span span = take_span(&lanes, a->follows);
        if (!filter_run(b, toucher, a->addresses[span.lane], a->warp * WARP_SIZE + span.lane, span.count)) return false;
    }
    return true;
}

static Toucher toucher_of(const Site *site, uint64_t base, uint32_t shift, bool is_atomic) {
    bool writes = site->kind != SITE_LOAD;
    return (Toucher){.base = base,
                     .shift = (uint8_t)shift,
                     .width = (uint8_t)((uint32_t)__builtin_ctz(site->bytes) - shift),
                     .touch = is_atomic ? TOUCH_ATOMIC
                              : writes  ? TOUCH_WRITE
                                        : TOUCH_READ,
                     .writes = writes,
                     .may_conflict = true};
}

Toucher shared_toucher(const Checker *c, const Site *site) {
    bool is_atomic = site->kind == SITE_ATOMIC || (site->kind == SITE_LOAD && site->mods & MOD_MBARRIER);
    return toucher_of(site, SHARED_WINDOW, (uint32_t)__builtin_ctz(c->shared_granule), is_atomic);
}

/* To other blocks, an access whose scope is its block is a plain one. */
Toucher global_toucher(BlockChecker *b, const Site *site, Allocation *allocation) {
    if (!b->worker->filter) grow(b->worker->filter = xcalloc(1, sizeof(ConflictFilter)));
    bool is_scoped = site->mods & MOD_BLOCK_SCOPE;
    Toucher t = toucher_of(site, allocation->base, allocation->shadow->shift,
                           site_is_atomic(site) && !(is_scoped && site->kind == SITE_LOAD));
    t.allocation = allocation;
    t.has_block_scope = is_scoped && t.touch == TOUCH_ATOMIC;
    t.may_conflict = allocation->shadow->may_conflict;
    const Doubt *doubt = allocation->shadow->doubt;
    if (allocation->shadow->stores_once && t.touch == TOUCH_WRITE && !(doubt && doubt->comparison)) {
        ConflictFilter *f = b->worker->filter;
        if (!f->single_stores) f->single_stores = single_stores_new(b->checker);
        t.single_stores = f->single_stores;
    }
    return t;
}

static void note_signal(const Access *a, const Toucher *t, uint32_t lanes) {
    BufferShadow *shadow = t->allocation->shadow;
    FOR_EACH_LANE (lane, lanes) {
        for (uint64_t granule = (a->addresses[lane] - t->base) >> t->shift, end = granule + (1U << t->width);
             granule < end; granule++) {
            uint64_t number = granule / TILE_GRANULES, bit = 1ULL << granule % TILE_GRANULES;
            if (a->site->kind != SITE_STORE) note_detail(shadow, number, DETAIL_POLLED, bit);
            if (a->site->kind != SITE_LOAD) note_detail(shadow, number, DETAIL_SIGNALLED, bit);
        }
    }
}

void conflict_filter_access(BlockChecker *b, const Access *a, Allocation *allocation, uint32_t lanes) {
    Toucher toucher = global_toucher(b, a->site, allocation);
    if (toucher.writes && !allocation->shadow->was_changed) allocation->shadow->was_changed = true;
    if (site_is_signal(a->site, b->checker->signalling)) note_signal(a, &toucher, lanes);
    filter_spans(b, &toucher, a, lanes);
}
