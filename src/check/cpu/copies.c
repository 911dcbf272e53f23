#include "check/cpu/copies.h"

#include "check/cpu/cluster_state.h"
#include "check/cpu/doubts.h"
#include "check/cpu/meetings.h"
#include "check/cpu/shadow.h"
#include "check/cpu/shared_log.h"

#include <string.h>

enum { MAX_FLIGHTS = 1 << 13 }; /* of one warp */

/* The store or the load of one warp's copy. */
typedef struct {
    uint32_t site, lanes; /* those still in flight */
    uint32_t repeated;    /* the lanes whose bytes another thread is copying too, with the same values */
    uint64_t serial;
    Object object;
    ByteRange around;
    uint32_t groups[WARP_SIZE]; /* how many commits each lane had made before */
    uint64_t addresses[WARP_SIZE + 1];
} Flight;

/* The copies that these lanes started before `serial` end with this phase of an mbarrier. */
typedef struct {
    uint64_t barrier, serial;
    uint32_t warp, lanes;
    bool parity;
} Tie;

typedef struct Copies {
    VEC(Flight) flights[MAX_WARPS];
    VEC(Tie) ties;
    uint32_t commits[MAX_THREADS];
    uint64_t serial;
    uint64_t destinations[]; /* a bit for each byte of shared memory */
} Copies;

static size_t map_bytes(const BlockChecker *b) {
    return (b->checker->shared_bytes / LINE_BYTES + 1) * sizeof(uint64_t);
}

void copies_free(Copies *copies) {
    if (!copies) return;
    for (unsigned warp = 0; warp < MAX_WARPS; warp++) VEC_FREE(copies->flights[warp]);
    VEC_FREE(copies->ties);
    free(copies);
}

void copies_start_block(BlockChecker *b) {
    Copies *copies = b->copies;
    if (!copies) return;
    for (unsigned warp = 0; warp < MAX_WARPS; warp++) copies->flights[warp].count = 0;
    copies->ties.count = 0;
    memset(copies->commits, 0, b->checker->threads_per_block * sizeof *copies->commits);
    memset(copies->destinations, 0, map_bytes(b));
}

static const Site *site_of(const BlockChecker *b, const Flight *flight) {
    return &b->checker->attempt.sites[flight->site];
}

static inline uint64_t *line_of(Copies *copies, uint64_t address) {
    return &copies->destinations[(address - SHARED_WINDOW) / LINE_BYTES];
}

/* An access is aligned, so it lies in one line. */
static inline uint64_t bits_of(uint64_t address, uint32_t bytes) {
    return UINT64_MAX >> (LINE_BYTES - bytes) << address % LINE_BYTES;
}

bool may_meet_copies(const BlockChecker *b, uint32_t site, uint32_t lanes, const uint64_t *addresses, uint32_t run,
                     uint32_t step) {
    uint64_t met = 0;
    FOR_EACH_LANE (lane, lanes) {
        uint64_t address = addresses[lane & -run] + (uint64_t)(lane & (run - 1)) * step;
        met |= *line_of(b->copies, address) >> address % LINE_BYTES;
    }
    return met & bits_of(0, b->checker->attempt.sites[site].bytes);
}

static ByteRange bytes_around(const Access *a, uint32_t lanes) {
    ByteRange around = {UINT64_MAX, 0};
    FOR_EACH_LANE (lane, lanes)
        around = (ByteRange){MIN(around.begin, a->addresses[lane]), MAX(around.end, a->addresses[lane] + a->bytes)};
    return around;
}

static uint8_t *shared_at(const BlockChecker *b, uint64_t address) { return b->shared + (address - SHARED_WINDOW); }

/* Of a store to shared memory, where the copy has put its bytes already. */
static bool changes_nothing(const BlockChecker *b, const Access *a, uint32_t lane) {
    size_t size = a->bytes / a->site->elements;
    for (size_t i = 0; i < a->site->elements; i++)
        if (memcmp(b->exchange->values[i].u8 + lane * size, shared_at(b, a->addresses[lane]) + i * size, size) != 0)
            return false;
    return true;
}

static uint32_t lanes_at(const BlockChecker *b, const Flight *flight, uint64_t address, uint32_t bytes) {
    uint32_t found = 0, length = site_of(b, flight)->bytes;
    if (address >= flight->around.end || address + bytes <= flight->around.begin) return 0;
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
        found |= (uint32_t)(address < flight->addresses[lane] + length && flight->addresses[lane] < address + bytes)
                 << lane;
    return found & flight->lanes;
}

/* As for plain stores, threads may copy the same values to one place, and each may then read them. Returns the lanes
 * that do the former. */
static uint32_t judge_against(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes, uint32_t warp,
                              Flight *flight) {
    uint32_t repeated = 0;
    FOR_EACH_LANE (lane, lanes) {
        uint32_t met = lanes_at(b, flight, a->addresses[lane], a->bytes), own = warp == a->warp ? 1U << lane : 0;
        if (a->site->kind == SITE_LOAD) met &= ~flight->repeated | own;
        if (!met) continue;
        if (object->kind == OBJECT_SHARED && a->site->kind == SITE_STORE && changes_nothing(b, a, lane)) {
            if (!(a->site->mods & MOD_ASYNC) || !(met & ~own)) continue;
            flight->repeated |= met;
            repeated |= 1U << lane;
            continue;
        }
        Fault race = {.kind = FAULT_RACE,
                      .site = a->site_id,
                      .other_site = flight->site,
                      .object = *object,
                      .other_thread = thread_id(b, warp * WARP_SIZE + (uint32_t)__builtin_ctz(met)),
                      .detail = RACE_WITH_COPY_IN_FLIGHT};
        record_fault(b, race, a->warp, 1U << lane, a->addresses);
        if (object->kind == OBJECT_SHARED) note_shared_race(b, object);
    }
    return repeated;
}

static uint32_t judge(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes) {
    if (object->kind == OBJECT_SHARED ? !may_meet_copies(b, a->site_id, lanes, a->addresses, 1, 0)
                                      : a->site->kind == SITE_LOAD || !b->copies_from_written)
        return 0;
    ByteRange around = bytes_around(a, lanes);
    uint32_t repeated = 0;
    for (uint32_t warp = 0; warp * WARP_SIZE < b->checker->threads_per_block; warp++)
        FOR_EACH (flight, b->copies->flights[warp])
            if (around.begin < flight->around.end && flight->around.begin < around.end)
                repeated |= judge_against(b, a, object, lanes, warp, flight);
    return repeated;
}

static void start_flight(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes, uint32_t repeated) {
    Copies *copies = b->copies;
    ByteRange around = bytes_around(a, lanes);
    if (copies->flights[a->warp].count == MAX_FLIGHTS) {
        give_up_on(b->checker, GAP_ASYNC_COPY);
        return;
    }
    Flight *flight = VEC_PUSH(copies->flights[a->warp],
                              (Flight){a->site_id, lanes, repeated, ++copies->serial, *object, .around = around});
    memcpy(flight->groups, &copies->commits[(size_t)a->warp * WARP_SIZE], sizeof flight->groups);
    memcpy(flight->addresses, a->addresses, WARP_SIZE * sizeof *a->addresses);
    b->copies_from_written |= object->kind == OBJECT_GLOBAL;
    FOR_EACH_LANE (lane, object->kind == OBJECT_SHARED ? lanes : 0)
        *line_of(copies, a->addresses[lane]) |= bits_of(a->addresses[lane], a->bytes);
}

static void land(BlockChecker *b, Flight *flight, uint32_t lanes) {
    flight->lanes &= ~lanes;
    FOR_EACH_LANE (lane, flight->object.kind == OBJECT_SHARED ? lanes : 0)
        *line_of(b->copies, flight->addresses[lane]) &= ~bits_of(flight->addresses[lane], site_of(b, flight)->bytes);
}

static void drop_landed(Copies *copies, uint32_t warp) {
    size_t kept = 0;
    FOR_EACH (flight, copies->flights[warp])
        if (flight->lanes) copies->flights[warp].items[kept++] = *flight;
    copies->flights[warp].count = kept;
}

/* Other threads see the bytes only once something orders them after the wait. */
static void store_again(BlockChecker *b, const Flight *flight, uint32_t warp, uint32_t lanes) {
    const Site *site = site_of(b, flight);
    Access a = {site, flight->site, warp, site->bytes, .addresses = flight->addresses};
    if (!lanes || flight->object.kind != OBJECT_SHARED || !seeks_shared_races(b, &flight->object)) return;
    describe_lanes(&a, flight->object.base, flight->object.size, lanes);
    if (shared_log_takes(b, &a, lanes)) return;
    size_t size = a.bytes / site->elements;
    FOR_EACH_LANE (lane, lanes)
        for (size_t i = 0; i < site->elements; i++)
            memcpy(b->exchange->values[i].u8 + lane * size, shared_at(b, a.addresses[lane]) + i * size, size);
    detect_shared_races(b, &a, &flight->object, lanes);
}

void check_copy_order(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t mask) {
    Copies *copies = block->copies;
    if (block->cluster) cluster_order_copies(block, warp, &block->checker->attempt.sites[site], mask);
    if (!copies) return;
    const Site *order = &block->checker->attempt.sites[site];
    uint32_t *commits = &copies->commits[(size_t)warp * WARP_SIZE], left[WARP_SIZE] = {0};
    if (order->op == OP_ASYNC_WAIT)
        memcpy(left, block->exchange->values[0].u32, sizeof left);
    else
        for (uint32_t lane = 0; lane < WARP_SIZE; lane++) commits[lane] += mask >> lane & 1;
    if (order->op == OP_ASYNC_COMMIT) return;
    FOR_EACH (flight, copies->flights[warp]) {
        uint32_t lanes = 0;
        for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
            lanes |= (uint32_t)(commits[lane] - flight->groups[lane] > left[lane]) << lane;
        lanes &= mask & flight->lanes;
        land(block, flight, lanes);
        store_again(block, flight, warp, lanes);
    }
    drop_landed(copies, warp);
}

static void tie_copies(BlockChecker *b, const Access *a, uint32_t lane) {
    Copies *copies = b->copies;
    uint64_t barrier = a->addresses[lane];
    Tie tie = {barrier, copies->serial + 1, a->warp, 1U << lane, mbarrier_parity(b, barrier)};
    Tie *last = copies->ties.count ? &VEC_LAST(copies->ties) : NULL;
    if (last && last->barrier == barrier && last->serial == tie.serial && last->warp == a->warp &&
        last->parity == tie.parity)
        last->lanes |= tie.lanes;
    else if (copies->flights[a->warp].count)
        VEC_ADD(copies->ties, tie);
}

/* The copies end when a thread first sees that their phase has. The arrivals order their start. */
static void test_phase(BlockChecker *b, uint64_t barrier) {
    Copies *copies = b->copies;
    size_t kept = 0;
    FOR_EACH (tie, copies->ties) {
        if (tie->barrier != barrier || tie->parity == mbarrier_parity(b, barrier)) {
            copies->ties.items[kept++] = *tie;
            continue;
        }
        FOR_EACH (flight, copies->flights[tie->warp])
            if (flight->serial < tie->serial) land(b, flight, tie->lanes & flight->lanes);
        drop_landed(copies, tie->warp);
    }
    copies->ties.count = kept;
}

/* A barrier outside shared memory is not followed, and ends the copies at once. */
static void use_mbarrier(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes) {
    if (object->kind != OBJECT_SHARED) {
        FOR_EACH (flight, b->copies->flights[a->warp])
            if (a->site->mods & MOD_ASYNC) land(b, flight, lanes & flight->lanes);
        drop_landed(b->copies, a->warp);
    } else if (a->site->mods & MOD_ASYNC) {
        FOR_EACH_LANE (lane, lanes) tie_copies(b, a, lane);
    } else {
        FOR_EACH_LANE (lane, end_lanes_of(a, lanes)) test_phase(b, a->addresses[lane]);
    }
}

/* A source that nothing changes may as well be read at once. */
bool starts_flight(const Site *site, const Object *object) {
    if (!(site->mods & MOD_ASYNC) || site->flags & (SITE_CANNOT_RACE | SITE_IS_PROVED)) return false;
    if (site->kind == SITE_STORE) return object->kind == OBJECT_SHARED;
    return object->kind == OBJECT_GLOBAL && object->allocation->shadow->may_write;
}

void follow_copies(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes) {
    if (a->site->mods & MOD_MBARRIER) {
        if (b->copies && a->site->kind == SITE_LOAD) use_mbarrier(b, a, object, lanes);
        return;
    }
    if (object->kind == OBJECT_SHARED ? !seeks_shared_races(b, object) : object->kind != OBJECT_GLOBAL) return;
    uint32_t repeated = b->copies ? judge(b, a, object, lanes) : 0;
    if (!starts_flight(a->site, object)) return;
    if (!b->copies) b->copies = xcalloc(1, sizeof(Copies) + map_bytes(b));
    start_flight(b, a, object, lanes, repeated);
}
