/* cluster_races.c - judges each access to a cluster's shared memory against the earlier ones. A piece of 16 bytes keeps
 * every use that no later one stands for, so none is forgotten. */
#include "check/cpu/cluster_state.h"
#include "check/cpu/precedent.h"

#include <string.h>

/* Lanes that use one address. */
typedef struct {
    BlockChecker *block;
    const Access *access;
    const Object *object;
    uint32_t all_lanes; /* of the access */
    PieceUse use;
} Visit;

static const Site *site_of(const Visit *v, const PieceUse *use) { return &v->block->checker->attempt.sites[use->site]; }

static uint32_t lanes_not_before(const uint32_t *times, const PieceUse *earlier) {
    uint32_t late = 0;
    FOR_EACH_LANE (lane, earlier->lanes)
        late |= (uint32_t)(times[earlier->warp * WARP_SIZE + lane] <= earlier->time) << lane;
    return late;
}

/* The lanes of the earlier use that may not be over for this thread. */
static uint32_t unordered_lanes(const ClusterChecker *cluster, uint32_t thread, const PieceUse *earlier) {
    const uint32_t *times = cluster->known[thread]->times;
    if (!earlier->flight)
        return lanes_not_before(times, earlier) & ~(thread / WARP_SIZE == earlier->warp ? 1U << thread % WARP_SIZE : 0);
    const UnitFlight *flight = &cluster->flights.items[earlier->flight];
    bool is_over = flight->waited_at < (flight->thread == thread ? NEVER : times[flight->thread]) ||
                   (flight->mark && flight->tied_at < times[flight->mark]);
    return is_over ? 0 : earlier->lanes;
}

static bool is_in_async_proxy(const Site *site) {
    return site->mods & MOD_UNIT && site->mods & MOD_ASYNC && site->bytes == PIECE_BYTES;
}

static bool needs_proxy_fence(const Site *earlier, const Site *later) {
    return is_in_async_proxy(later) && earlier->kind != SITE_LOAD && !(earlier->mods & (MOD_UNIT | MOD_ASYNC));
}

static void report(const Visit *v, FaultKind kind, uint32_t lane, const PieceUse *earlier, uint32_t its_lanes) {
    const ClusterChecker *cluster = v->block->cluster;
    uint32_t other = earlier->flight ? cluster->flights.items[earlier->flight].thread
                                     : earlier->warp * WARP_SIZE + (uint32_t)__builtin_ctz(its_lanes);
    Fault fault = {kind, v->use.site, earlier->site, *v->object, .other_thread = cluster_thread_id(cluster, other)};
    fault.detail = earlier->flight
                       ? RACE_WITH_COPY_IN_FLIGHT
                       : reach_between(thread_id(v->block, v->access->warp * WARP_SIZE + lane), fault.other_thread);
    record_fault(v->block, fault, v->access->warp, 1U << lane, v->access->addresses);
}

static bool is_excused(const Visit *v, const Site *earlier, uint32_t lane) {
    const Site *site = v->access->site;
    if (site->kind != SITE_STORE || earlier->kind != SITE_STORE || v->block->checker->checks & CHECK_STRICT ||
        !stores_same_value(v->block, v->access, v->object, v->all_lanes, lane))
        return false;
    note_equal_stores(v->block->checker, site, earlier);
    return true;
}

/* Returns whether the earlier use is over for all these lanes. */
static bool judge(const Visit *v, const PieceUse *earlier) {
    const ClusterChecker *cluster = v->block->cluster;
    const Site *site = v->access->site, *other = site_of(v, earlier);
    const Knowledge *content = NULL;
    bool is_over = true;
    FOR_EACH_LANE (lane, v->use.lanes) {
        uint32_t thread = v->use.warp * WARP_SIZE + lane;
        if (cluster->known[thread] == content) continue;
        uint32_t late = unordered_lanes(cluster, thread, earlier);
        if (!late && earlier->warp != v->use.warp) content = cluster->known[thread];
        is_over &= !late;
        if (late && !is_excused(v, other, lane)) report(v, FAULT_RACE, lane, earlier, late);
        if (late || !needs_proxy_fence(other, site)) continue;
        late = lanes_not_before(cluster->known[thread]->times + cluster->threads, earlier);
        if (late) report(v, FAULT_NO_PROXY_FENCE, lane, earlier, late);
    }
    return is_over;
}

/* Unordered stores that were no race gave one value, and a thread that made one of them reads that value. */
static bool reads_back(const Visit *v, const PieceUses *uses) {
    uint32_t lanes = v->use.lanes;
    FOR_EACH (use, *uses)
        if (use->warp == v->use.warp && site_of(v, use)->kind == SITE_STORE && !(v->use.bytes & ~use->bytes) &&
            !(use->flight &&
              unordered_lanes(v->block->cluster, v->use.warp * WARP_SIZE + (uint32_t)__builtin_ctz(use->lanes), use)))
            lanes &= ~use->lanes;
    return !lanes;
}

static bool stands_for(const Visit *v, const PieceUse *earlier) {
    return earlier->warp == v->use.warp && !(earlier->bytes & ~v->use.bytes) &&
           (earlier->site == v->use.site || (!earlier->flight && !v->use.flight && v->access->site->kind == SITE_LOAD &&
                                             site_of(v, earlier)->kind == SITE_LOAD &&
                                             may_be_flag(site_of(v, earlier)) == may_be_flag(v->access->site)));
}

static void enter(const Visit *v, PieceUses *uses) {
    const Site *site = v->access->site;
    bool is_own_value = site->kind == SITE_LOAD && !v->use.flight && reads_back(v, uses);
    size_t kept = 0;
    FOR_EACH (earlier, *uses) {
        const Site *other = site_of(v, earlier);
        bool conflicts = earlier->bytes & v->use.bytes && (site->kind != SITE_LOAD || other->kind != SITE_LOAD) &&
                         !(is_own_value && other->kind == SITE_STORE) && !may_overlap(site, other, true);
        if (conflicts && judge(v, earlier) && site->kind == SITE_STORE)
            earlier->bytes &= (uint16_t)~v->use.bytes;
        else if (stands_for(v, earlier))
            earlier->lanes &= ~v->use.lanes;
        if (earlier->bytes && earlier->lanes) uses->items[kept++] = *earlier;
    }
    uses->count = kept;
    PieceUse *last = kept ? &VEC_LAST(*uses) : NULL;
    if (last && last->site == v->use.site && last->time == v->use.time && last->warp == v->use.warp &&
        last->bytes == v->use.bytes && last->flight == v->use.flight)
        last->lanes |= v->use.lanes;
    else
        VEC_ADD(*uses, v->use);
}

void cluster_track_shared(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes) {
    ClusterChecker *cluster = b->cluster;
    const Site *site = a->site;
    bool is_copy = (site->mods & (MOD_ASYNC | MOD_UNIT)) == MOD_ASYNC && site->kind == SITE_STORE;
    if (!(b->checker->checks & CHECK_RACE) || site->flags & SITE_IS_LIBRARYS) return;
    Visit v = {b, a, object, lanes, {a->site_id, .time = cluster->now}};
    v.use.warp = (uint16_t)(cluster_thread(b, a->warp * WARP_SIZE) / WARP_SIZE);
    while (lanes) {
        uint32_t lane = (uint32_t)__builtin_ctz(lanes), offset = shared_offset(a->addresses[lane]);
        v.use.lanes = 1U << lane;
        for (uint32_t next = v.use.lanes << 1; site->kind != SITE_STORE && next & lanes & a->repeats; next <<= 1)
            v.use.lanes |= next;
        lanes &= ~v.use.lanes;
        if (is_copy) check_flight_in_group(b, a->warp * WARP_SIZE + lane, QUEUE_COPIES);
        v.use.flight = is_copy || (site->mods & MOD_ASYNC && site->mods & MOD_UNIT) ? cluster->flight : 0;
        for (uint32_t done = 0; done < a->bytes; done += PIECE_BYTES) {
            v.use.bytes = (uint16_t)(((1U << MIN(a->bytes, PIECE_BYTES)) - 1) << offset % PIECE_BYTES);
            enter(&v, &cluster->members[b->target_rank].pieces[(offset + done) / PIECE_BYTES]);
        }
    }
}

static void report_absence(BlockChecker *b, uint32_t site, uint32_t thread, uint32_t rank, bool is_early) {
    Fault fault = {FAULT_PEER_ABSENT, site, .other_thread = b->cluster->members[rank].number << THREAD_BITS,
                   .detail = is_early};
    if (b->checker->checks & CHECK_MEMORY) record_fault(b, fault, thread / WARP_SIZE, 1U << thread % WARP_SIZE, NULL);
}

bool cluster_visit_peer(BlockChecker *b, const Access *a, uint32_t rank, uint32_t lanes) {
    ClusterChecker *cluster = b->cluster;
    Member *peer = &cluster->members[rank];
    FOR_EACH_LANE (lane, rank == b->rank ? 0 : lanes) {
        uint32_t own = a->warp * WARP_SIZE + lane, thread = cluster_thread(b, own);
        bool is_early = !cluster->known[thread]->times[mark_place(cluster, MARK_STARTED + rank)];
        if (is_early || !peer->checker) report_absence(b, a->site_id, own, rank, is_early);
        if (!is_early) peer->visits[thread] = (PeerVisit){a->site_id, cluster->now};
    }
    return peer->checker;
}

/* The fault is the visitor's, whose own checker may be gone. */
void cluster_judge_exit(BlockChecker *b) {
    const ClusterChecker *cluster = b->cluster;
    const Member *own = &cluster->members[b->rank];
    const uint32_t *times = cluster->known[cluster_thread(b, 0)]->times;
    for (uint32_t thread = 0; thread < cluster->threads; thread++) {
        if (!own->visits[thread].site || own->visits[thread].time < times[thread]) continue;
        b->number = cluster->members[thread / cluster->block_threads].number;
        report_absence(b, own->visits[thread].site, thread % cluster->block_threads, b->rank, false);
    }
    b->number = own->number;
}

static bool has_taint(const BlockChecker *b, const Site *site, uint32_t lanes) {
    uint32_t any = 0;
    FOR_EACH_LANE (lane, lanes)
        for (uint32_t i = 0; i < site->elements; i++) any |= b->exchange->taints[i][lane];
    return any;
}

uint32_t check_unit_access(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t lanes, uint64_t start) {
    Exchange *exchange = block->exchange;
    const Site *access = &block->checker->attempt.sites[site];
    if (access->spaces == SPACE_SHARED) start = object_holding(block, SHARED_WINDOW + shared_offset(start)).base;
    FOR_EACH_LANE (lane, lanes) {
        exchange->anchors[lane] = start;
        exchange->address_taints[lane] = 0;
        for (uint32_t i = 0; i < MAX_ELEMENTS && (access->kind == SITE_LOAD || access->bytes < PIECE_BYTES); i++)
            exchange->taints[i][lane] = 0;
    }
    /* Only a trace follows unwritten bytes into memory from here. */
    if (access->kind != SITE_LOAD && has_taint(block, access, lanes)) want_trace(block->checker);
    uint32_t allowed = check_access(block, warp, site, lanes);
    if (access->index == UNIT_PRODUCT && has_taint(block, access, allowed)) give_up_on(block->checker, GAP_FACTORS);
    return allowed;
}
