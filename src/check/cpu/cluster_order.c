/* cluster_order.c - the vector clocks of a cluster's threads, and the barriers that pass them on. */
#include "check/cpu/cluster_state.h"
#include "check/cpu/order.h"

#include <string.h>

/* Beside the offsets of mbarriers. All flags count as one, which can only hide a race. */
enum { KEY_CLUSTER = 1 << 18, KEY_FLAGS, KEY_NUMBERED };
enum { KEY_BITS = 19 };

VECTORISED static void merge_times(uint32_t *restrict into, const uint32_t *restrict from, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) into[i] = MAX(into[i], from[i]);
}

static Knowledge *knowledge_new(const ClusterChecker *cluster, uint32_t users) {
    Knowledge *knowledge = xcalloc(1, sizeof *knowledge + cluster->width * sizeof *knowledge->times);
    knowledge->users = users;
    return knowledge;
}

static void adopt(ClusterChecker *cluster, uint32_t thread, Knowledge *knowledge) {
    Knowledge *old = cluster->known[thread];
    cluster->known[thread] = knowledge;
    if (knowledge) knowledge->users++;
    if (old && !--old->users) free(old);
}

/* Takes out of `lanes` the first, and those that know the same. */
static uint32_t take_alike(const ClusterChecker *cluster, uint32_t first, uint32_t *lanes) {
    Knowledge *const *known = &cluster->known[first];
    const Knowledge *own = known[__builtin_ctz(*lanes)];
    uint32_t alike = 0;
    FOR_EACH_LANE (lane, *lanes) alike |= (uint32_t)(known[lane] == own) << lane;
    *lanes &= ~alike;
    return alike;
}

/* The knowledge of lanes that are alike, which no other thread then shares. */
static Knowledge *changeable(ClusterChecker *cluster, uint32_t first, uint32_t alike) {
    Knowledge *old = cluster->known[first + (uint32_t)__builtin_ctz(alike)];
    if (old->users == (uint32_t)__builtin_popcount(alike)) return old;
    Knowledge *own = knowledge_new(cluster, 0);
    memcpy(own->times, old->times, cluster->width * sizeof *own->times);
    FOR_EACH_LANE (lane, alike) adopt(cluster, first + lane, own);
    return own;
}

static void release(BlockChecker *b, uint32_t warp, uint32_t lanes, uint32_t *times) {
    ClusterChecker *cluster = b->cluster;
    uint32_t first = cluster_thread(b, warp * WARP_SIZE);
    for (uint32_t rest = lanes; rest;) {
        const uint32_t *own = cluster->known[first + (uint32_t)__builtin_ctz(take_alike(cluster, first, &rest))]->times;
        if (own != times) merge_times(times, own, cluster->width);
    }
    cluster->now++;
    FOR_EACH_LANE (lane, lanes) times[first + lane] = cluster->now;
}

static void acquire(BlockChecker *b, uint32_t warp, uint32_t lanes, const uint32_t *times) {
    ClusterChecker *cluster = b->cluster;
    uint32_t first = cluster_thread(b, warp * WARP_SIZE);
    while (lanes)
        merge_times(changeable(cluster, first, take_alike(cluster, first, &lanes))->times, times, cluster->width);
}

void check_cluster_start(BlockChecker *const *blocks, uint8_t *const *shared, uint32_t count) {
    const Checker *c = blocks[0]->checker;
    ClusterChecker *cluster = xcalloc(1, sizeof *cluster);
    cluster->size = cluster->running = count;
    cluster->block_threads = ROUND_UP(c->threads_per_block, WARP_SIZE);
    cluster->threads = count * cluster->block_threads;
    cluster->piece_count = c->shared_bytes / PIECE_BYTES + 1;
    cluster->marks = MARK_PHASES;
    cluster->width = mark_place(cluster, MARK_PHASES + count * PHASE_MARKS_PER_BLOCK);
    cluster->known = (Knowledge **)xcalloc(cluster->threads, sizeof(Knowledge *));
    cluster->queues = xcalloc(cluster->threads, sizeof *cluster->queues);
    VEC_ADD(cluster->flights, (UnitFlight){0});
    for (uint32_t i = 0; i < c->attempt.site_count; i++) cluster->has_fences |= c->attempt.sites[i].op == OP_FENCE;
    for (uint32_t rank = 0; rank < count; rank++) {
        BlockChecker *b = blocks[rank];
        b->cluster = cluster;
        b->rank = b->target_rank = rank;
        b->shared = shared[rank];
        cluster->members[rank] = (Member){b, b->number, xcalloc(cluster->piece_count, sizeof(PieceUses)),
                                          xcalloc(cluster->threads, sizeof(PeerVisit))};
        Knowledge *first = knowledge_new(cluster, cluster->block_threads);
        first->times[mark_place(cluster, MARK_STARTED + rank)] = 1;
        for (uint32_t thread = 0; thread < cluster->block_threads; thread++)
            cluster->known[cluster_thread(b, thread)] = first;
    }
}

static void cluster_free(ClusterChecker *cluster) {
    for (uint32_t thread = 0; thread < cluster->threads; thread++) adopt(cluster, thread, NULL);
    for (Member *member = cluster->members; member < cluster->members + cluster->size; member++) {
        for (uint32_t i = 0; i < cluster->piece_count; i++) VEC_FREE(member->pieces[i]);
        free(member->pieces);
        free(member->visits);
    }
    FOR_EACH (phases, cluster->barriers) free(phases->arrived);
    VEC_FREE(cluster->barriers);
    VEC_FREE(cluster->flights);
    table_free(&cluster->barrier_numbers);
    free((void *)cluster->known);
    free(cluster->queues);
    free(cluster);
}

void cluster_leave(BlockChecker *b, bool has_finished) {
    ClusterChecker *cluster = b->cluster;
    if (has_finished && cluster->size > 1) {
        cluster_meet_in_block(b); /* its memory lasts as long as any of its threads */
        cluster_judge_exit(b);
    }
    cluster->members[b->rank].checker = NULL;
    b->cluster = NULL;
    if (!--cluster->running) cluster_free(cluster);
}

static Phases *phases_at(ClusterChecker *cluster, uint32_t key) {
    uint64_t number = table_get(&cluster->barrier_numbers, key, 0);
    if (number) return &cluster->barriers.items[number - 1];
    uint32_t *times = xcalloc(2 * (size_t)cluster->width, sizeof *times);
    VEC_ADD(cluster->barriers, (Phases){times, times + cluster->width, 0});
    table_set(&cluster->barrier_numbers, key, 0, cluster->barriers.count);
    return &VEC_LAST(cluster->barriers);
}

static uint32_t key_of(const BlockChecker *b, uint64_t barrier) {
    if (barrier == CLUSTER_BARRIER) return KEY_CLUSTER;
    uint32_t tag = (uint32_t)rank_tag(barrier);
    return (tag ? tag - 1 : b->rank) << KEY_BITS | shared_offset(barrier);
}

/* To order.c, a barrier is a flag at an address that no memory has. */
static void order_global_memory(BlockChecker *b, uint32_t warp, uint32_t lanes, uint32_t key, const Site *site) {
    uint64_t flag = 1ULL << 63 | b->cluster->members[0].number << RANK_SHIFT | key;
    FOR_EACH_LANE (lane, b->checker->follows_flags ? lanes : 0) order_by_flag(b, site, warp * WARP_SIZE + lane, flag);
}

void check_phase_arrival(BlockChecker *block, uint32_t warp, uint32_t lanes, uint64_t barrier) {
    uint32_t key = key_of(block, barrier);
    release(block, warp, lanes, phases_at(block->cluster, key)->arrived);
    order_global_memory(block, warp, lanes, key, &(Site){.kind = SITE_ATOMIC, .mods = MOD_RELEASE});
}

void check_phase_end(BlockChecker *block, uint64_t barrier) {
    ClusterChecker *cluster = block->cluster;
    Phases *phases = phases_at(cluster, key_of(block, barrier));
    if (phases->mark) phases->arrived[phases->mark] = ++cluster->now;
    memcpy(phases->ended, phases->arrived, cluster->width * sizeof *phases->ended);
}

void check_phase_seen(BlockChecker *block, uint32_t warp, uint32_t lanes, uint64_t barrier) {
    uint32_t key = key_of(block, barrier);
    acquire(block, warp, lanes, phases_at(block->cluster, key)->ended);
    order_global_memory(block, warp, lanes, key, &(Site){.kind = SITE_LOAD, .mods = MOD_ACQUIRE});
}

uint32_t cluster_phase_mark(BlockChecker *b, uint64_t barrier) {
    ClusterChecker *cluster = b->cluster;
    Phases *phases = phases_at(cluster, key_of(b, barrier));
    if (!phases->mark && mark_place(cluster, cluster->marks) < cluster->width)
        phases->mark = mark_place(cluster, cluster->marks++);
    return phases->mark;
}

void cluster_meet_in_block(BlockChecker *b) {
    ClusterChecker *cluster = b->cluster;
    Knowledge *all = knowledge_new(cluster, 0);
    for (uint32_t warp = 0; warp < cluster->block_threads / WARP_SIZE; warp++) release(b, warp, UINT32_MAX, all->times);
    for (uint32_t thread = 0; thread < cluster->block_threads; thread++) adopt(cluster, cluster_thread(b, thread), all);
}

void cluster_meet_in_warp(BlockChecker *b, uint32_t warp, uint32_t lanes) {
    ClusterChecker *cluster = b->cluster;
    uint32_t first = cluster_thread(b, warp * WARP_SIZE), others = lanes;
    Knowledge *all = changeable(cluster, first, take_alike(cluster, first, &others));
    release(b, warp, lanes, all->times);
    FOR_EACH_LANE (lane, others) adopt(cluster, first + lane, all);
}

static uint32_t *numbered_times(const BlockChecker *b, uint32_t barrier) {
    return phases_at(b->cluster, b->rank << KEY_BITS | (KEY_NUMBERED + barrier))->arrived;
}

void cluster_arrive_at_numbered(BlockChecker *b, uint32_t barrier, uint32_t warp) {
    release(b, warp, UINT32_MAX, numbered_times(b, barrier));
}

void cluster_pass_numbered(BlockChecker *b, uint32_t barrier, uint32_t warps) {
    uint32_t *times = numbered_times(b, barrier);
    FOR_EACH_LANE (warp, warps) acquire(b, warp, UINT32_MAX, times);
    memset(times, 0, b->cluster->width * sizeof *times);
}

static void set_mark(BlockChecker *b, uint32_t warp, uint32_t lanes, uint32_t mark) {
    ClusterChecker *cluster = b->cluster;
    uint32_t first = cluster_thread(b, warp * WARP_SIZE);
    while (lanes) changeable(cluster, first, take_alike(cluster, first, &lanes))->times[mark_place(cluster, mark)] = 1;
}

void check_grid_wait(BlockChecker *block, uint32_t warp, uint32_t lanes) { set_mark(block, warp, lanes, MARK_GRID); }

/* A thread that reads a flag in global memory may be waiting for the earlier grid by its own means. */
void cluster_use_flag(BlockChecker *b, const Access *a, uint32_t lanes) {
    const Site *site = a->site;
    if (!may_be_flag(site) || site->mods & MOD_UNIT) return;
    bool reads = site->kind == SITE_LOAD || site->flags & SITE_OBSERVES;
    if (reads && site->spaces & SPACE_GLOBAL && b->checker->launch->overlapped) set_mark(b, a->warp, lanes, MARK_GRID);
    bool releases = site->kind != SITE_LOAD && (b->cluster->has_fences || site->mods & MOD_RELEASE);
    if (!reads && !releases) return;
    uint32_t *times = phases_at(b->cluster, KEY_FLAGS)->arrived;
    if (reads) acquire(b, a->warp, lanes, times);
    if (releases) release(b, a->warp, lanes, times);
}

void check_proxy_fence(BlockChecker *block, uint32_t warp, uint32_t lanes) {
    ClusterChecker *cluster = block->cluster;
    uint32_t first = cluster_thread(block, warp * WARP_SIZE);
    cluster->now++;
    while (lanes) {
        uint32_t alike = take_alike(cluster, first, &lanes), *times = changeable(cluster, first, alike)->times;
        merge_times(times + cluster->threads, times, cluster->threads);
        FOR_EACH_LANE (lane, alike) times[cluster->threads + first + lane] = cluster->now;
    }
}
