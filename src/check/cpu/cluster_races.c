/* cluster_races.c - judges each access to a cluster's shared memory against the earlier ones, and in watched global
 * memory each pair with an asynchronous one. A piece of 16 bytes keeps every use that no later one stands for, so none
 * is forgotten. */
#include "check/cpu/aliasing.h"
#include "check/cpu/cluster_state.h"
#include "check/cpu/precedent.h"
#include "check/cpu/routes.h"

#include <string.h>

/* Lanes that use one address. */
typedef struct {
    BlockChecker *block;
    const Access *access;
    const Object *object;
    uint32_t all_lanes; /* of the access */
    PieceUse use;
    bool *has_doubt; /* in a trial, which sets this and reports nothing */
} Visit;

static const Site *site_of(const Visit *v, const PieceUse *use) { return &v->block->checker->attempt.sites[use->site]; }

static uint32_t lanes_not_before(const uint32_t *times, const PieceUse *earlier) {
    uint32_t late = 0;
    FOR_EACH_LANE (lane, earlier->lanes)
        late |= (uint32_t)(times[earlier->warp * WARP_SIZE + lane] <= earlier->time) << lane;
    return late;
}

/* A thread needs nothing to be ordered after itself, except a proxy fence. */
uint32_t lanes_outside_row(const BlockChecker *b, uint32_t thread, Row row, const PieceUse *earlier) {
    const uint32_t *times = known_row(b->cluster, thread, row);
    bool knows_own = row < ROW_SHARED_PROXY;
    if (!earlier->flight)
        return lanes_not_before(times, earlier) &
               ~(knows_own && thread / WARP_SIZE == earlier->warp ? 1U << thread % WARP_SIZE : 0);
    const UnitFlight *flight = &b->cluster->flights.items[earlier->flight];
    const Site *site = &b->checker->attempt.sites[earlier->site];
    uint32_t end = site->spaces == SPACE_GLOBAL && site->kind != SITE_LOAD ? flight->written_at : flight->waited_at;
    bool is_over = end < (knows_own && flight->thread == thread ? NEVER : times[flight->thread]) ||
                   (flight->mark && flight->tied_at < times[flight->mark]);
    return is_over ? 0 : earlier->lanes;
}

/* The row that must also cover the earlier use, or ROW_OVER. CUTLASS has no fence after a load or a cp.async. */
static Row proxy_row(const Visit *v, const Site *earlier) {
    const Site *site = v->access->site;
    bool is_plain_store = earlier->kind != SITE_LOAD && !(earlier->mods & MOD_ASYNC);
    if (!is_in_async_proxy(site) || earlier->mods & MOD_UNIT ||
        !(is_plain_store || v->block->checker->checks & CHECK_STRICT))
        return ROW_OVER;
    return site->flags & SITE_READS_MAP       ? ROW_MAP_ACQUIRED
           : v->object->kind == OBJECT_GLOBAL ? ROW_GLOBAL_PROXY
                                              : ROW_SHARED_PROXY;
}

/* The lanes of an earlier use that only too weak an arrival orders before the thread's. CUTLASS hands a stage back
 * that way, so by default only a store that is then read counts. */
static uint32_t unreleased_lanes(const Visit *v, uint32_t thread, const PieceUse *earlier) {
    const ClusterChecker *cluster = v->block->cluster;
    const Site *other = site_of(v, earlier);
    bool reads_store = other->kind != SITE_LOAD && v->access->site->kind != SITE_STORE;
    if (earlier->flight || other->mods & MOD_UNIT || !(reads_store || v->block->checker->checks & CHECK_STRICT))
        return 0;
    bool is_in_block = earlier->warp * WARP_SIZE / cluster->block_threads == v->block->rank;
    uint32_t late = is_in_block ? lanes_outside_row(v->block, thread, ROW_RELEASED, earlier) : earlier->lanes;
    return late ? late & lanes_outside_row(v->block, thread, ROW_PUBLISHED, earlier) : 0;
}

static void report(const Visit *v, FaultKind kind, uint32_t lane, const PieceUse *earlier, uint32_t its_lanes) {
    if (v->has_doubt) {
        *v->has_doubt = true;
        return;
    }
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
    if (v->has_doubt || site->kind != SITE_STORE || earlier->kind != SITE_STORE ||
        v->block->checker->checks & CHECK_STRICT ||
        !stores_same_value(v->block, v->access, v->object, v->all_lanes, lane))
        return false;
    note_equal_stores(v->block->checker, site, earlier);
    return true;
}

/* Returns whether the earlier use is over for all these lanes. */
static bool judge(const Visit *v, const PieceUse *earlier) {
    const ClusterChecker *cluster = v->block->cluster;
    const Site *other = site_of(v, earlier);
    const Knowledge *content = NULL;
    bool is_over = true, is_shared = v->object->kind == OBJECT_SHARED; /* else races.c sees all but flights */
    Row proxy = proxy_row(v, other);
    FOR_EACH_LANE (lane, v->use.lanes) {
        uint32_t thread = v->use.warp * WARP_SIZE + lane;
        if (cluster->known[thread] == content) continue;
        uint32_t late = lanes_outside_row(v->block, thread, ROW_OVER, earlier);
        is_over &= !late;
        if (late) {
            if ((is_shared || earlier->flight) && !is_excused(v, other, lane))
                report(v, FAULT_RACE, lane, earlier, late);
        } else if (is_shared && (late = unreleased_lanes(v, thread, earlier))) {
            report(v, FAULT_WEAK_ARRIVAL, lane, earlier, late);
        } else if (proxy && (late = lanes_outside_row(v->block, thread, proxy, earlier))) {
            report(v, FAULT_NO_PROXY_FENCE, lane, earlier, late);
        } else if (earlier->warp != v->use.warp) {
            content = cluster->known[thread];
        }
    }
    return is_over;
}

/* Unordered stores that were no race gave one value, and a thread that made one of them reads that value. */
static bool reads_back(const Visit *v, const PieceUses *uses) {
    uint32_t lanes = v->use.lanes;
    FOR_EACH (use, *uses)
        if (use->warp == v->use.warp && site_of(v, use)->kind == SITE_STORE && !(v->use.bytes & ~use->bytes) &&
            !(use->flight && lanes_outside_row(v->block, v->use.warp * WARP_SIZE + (uint32_t)__builtin_ctz(use->lanes),
                                               ROW_OVER, use)))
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

void history_release(History *history) {
    if (--history->users) return;
    VEC_FREE(history->uses);
    free(history);
}

static History *history_copy(const History *old) {
    History *copy = xcalloc(1, sizeof *copy);
    size_t count = old->uses.count;
    copy->uses = (PieceUses){.items = xcalloc(count + 1, sizeof(PieceUse)), .count = count, .capacity = count + 1};
    if (count) memcpy(copy->uses.items, old->uses.items, count * sizeof(PieceUse));
    return copy;
}

static void adopt(History **piece, History *history) {
    history->users++;
    history_release(*piece);
    *piece = history;
}

static PieceUses *uses_to_change(const Visit *v, uint64_t address) {
    BlockChecker *b = v->block;
    if (v->object->kind == OBJECT_GLOBAL) {
        hand_over(b, v->access, v->object, &v->use, address);
        return global_piece(b, address);
    }
    History **piece = &b->cluster->members[b->target_rank].pieces[shared_offset(address) / PIECE_BYTES];
    b->cluster->visit_site = 0;
    if ((*piece)->users > 1) adopt(piece, history_copy(*piece));
    return &(*piece)->uses;
}

void cluster_track(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes) {
    ClusterChecker *cluster = b->cluster;
    const Site *site = a->site;
    bool is_copy = (site->mods & (MOD_ASYNC | MOD_UNIT)) == MOD_ASYNC && site->kind == SITE_STORE;
    bool is_in_flight = site->mods & MOD_UNIT && !(site->flags & SITE_READS_MAP) &&
                        (site->mods & MOD_ASYNC || object->kind == OBJECT_GLOBAL);
    if (!(b->checker->checks & CHECK_RACE) || site->flags & SITE_IS_LIBRARYS) return;
    Visit v = {b, a, object, lanes, {a->site_id, .time = cluster->now}, NULL};
    v.use.warp = (uint16_t)(cluster_thread(b, a->warp * WARP_SIZE) / WARP_SIZE);
    while (lanes) {
        uint32_t lane = (uint32_t)__builtin_ctz(lanes);
        uint64_t address = a->addresses[lane];
        v.use.lanes = 1U << lane;
        for (uint32_t next = v.use.lanes << 1; site->kind != SITE_STORE && next & lanes & a->repeats; next <<= 1)
            v.use.lanes |= next;
        lanes &= ~v.use.lanes;
        if (is_copy) check_flight_in_group(b, a->warp * WARP_SIZE + lane, QUEUE_COPIES);
        v.use.flight = is_copy || is_in_flight ? cluster->flight : 0;
        v.use.bytes = (uint16_t)(((1U << MIN(a->bytes, PIECE_BYTES)) - 1) << address % PIECE_BYTES);
        for (uint32_t done = 0; done < a->bytes; done += PIECE_BYTES) {
            PieceUses *uses = uses_to_change(&v, address - address % PIECE_BYTES + done);
            if (uses) enter(&v, uses);
        }
    }
}

static uint32_t move_on(History **pieces, const uint32_t *places, size_t count, const History *old, History *next) {
    size_t i = 0;
#pragma GCC unroll 4
    for (; i < count; i++) {
        History **piece = &pieces[shared_offset(places[i]) / PIECE_BYTES];
        if (*piece != old) break;
        *piece = next;
    }
    return (uint32_t)i;
}

/* Each history is judged once for all the pieces that have it. Returns how many came before the first doubt. */
static uint32_t enter_pieces(const Visit *v, History **pieces, const uint32_t *places, uint32_t count) {
    ClusterChecker *cluster = v->block->cluster;
    uint64_t visit = cluster->visit += cluster->visit_site != v->use.site;
    cluster->visit_site = v->use.site;
    for (uint32_t i = 0, run = 0; i < count; i += run) {
        History *old = pieces[shared_offset(places[i]) / PIECE_BYTES], *next = old->next;
        if (old->visit != visit) {
            next = history_copy(old);
            enter(v, &next->uses);
            if (*v->has_doubt) {
                next->users = 1;
                history_release(next);
                return i;
            }
            old->visit = next->visit = visit;
            old->next = next->next = next;
        }
        run = move_on(pieces, places + i, count - i, old, next);
        next->users += run;
        old->users -= run - 1;
        history_release(old);
    }
    return count;
}

VECTORISED static bool are_inside(const uint32_t *places, uint32_t count, uint32_t first, uint32_t last) {
    uint32_t outside = 0;
    for (uint32_t i = 0; i < count; i++) outside |= shared_offset(places[i]) - first > last - first;
    return !outside;
}

typedef uint16_t __attribute__((may_alias)) PieceBits;

static bool are_written(const PieceBits *bits, const uint32_t *places, uint32_t count) {
    uint32_t all = UINT16_MAX;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) all &= bits[shared_offset(places[i]) / PIECE_BYTES];
    return all == UINT16_MAX;
}

uint32_t check_unit_pieces(BlockChecker *block, uint32_t thread, uint32_t site, uint64_t start, const uint32_t *places,
                           uint32_t count) {
    ClusterChecker *cluster = block->cluster;
    Access a = {&block->checker->attempt.sites[site], site, thread / WARP_SIZE, .bytes = PIECE_BYTES};
    uint32_t rank = rank_tag(start) ? (uint32_t)rank_tag(start) - 1 : block->rank, lanes = 1U << thread % WARP_SIZE;
    const Member *owner = &cluster->members[rank];
    Object object = object_holding(block, SHARED_WINDOW + shared_offset(start));
    uint32_t first = shared_offset(object.base);
    if (follows_unwritten(block->checker) || !owner->checker || object.kind != OBJECT_SHARED ||
        object.size < PIECE_BYTES || !are_inside(places, count, first, first + (uint32_t)object.size - PIECE_BYTES) ||
        watches_shared_aliases(block->checker))
        return 0;
    PieceBits *written = (PieceBits *)owner->checker->shared_init.bits;
    if (written && a.site->kind == SITE_LOAD && !are_written(written, places, count)) return 0;
    PieceUse use = {site, lanes, cluster->now, cluster->flight, .bytes = UINT16_MAX};
    use.warp = (uint16_t)(cluster_thread(block, thread) / WARP_SIZE);
    if (block->checker->checks & CHECK_RACE)
        count = enter_pieces(&(Visit){block, &a, &object, lanes, use, &(bool){false}}, owner->pieces, places, count);
    if (count) cluster_visit_peer(block, &a, rank, lanes);
    for (uint32_t i = 0; written && a.site->kind == SITE_STORE && i < count; i++)
        written[shared_offset(places[i]) / PIECE_BYTES] = UINT16_MAX;
    return count;
}

/* Each piece goes as a lane's. That hides no race, since global memory is watched once anything else writes there. */
bool check_unit_run(BlockChecker *block, uint32_t warp, uint32_t site, uint64_t start, uint64_t address,
                    uint32_t count) {
    if (follows_unwritten(block->checker)) return false;
    for (uint64_t lane = 0; lane < count; lane++) {
        block->exchange->anchors[lane] = start;
        block->exchange->addresses[lane] = address + lane * PIECE_BYTES;
    }
    return route_lanes(block, warp, site, (uint32_t)((1ULL << count) - 1));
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
