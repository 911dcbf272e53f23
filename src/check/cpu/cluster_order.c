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

static uint32_t *row_in(const ClusterChecker *cluster, uint32_t *times, Row row) {
    return times + (size_t)row * cluster->row_width;
}

/* `skipped` has a bit for each row that is not passed on. */
static void merge_rows(const ClusterChecker *cluster, uint32_t *into, const uint32_t *from, unsigned skipped) {
    for (size_t row = 0, at = 0; row < cluster->rows; row++, at += cluster->row_width)
        if (!(skipped >> row & 1)) merge_times(into + at, from + at, cluster->row_width);
}

static void arrive(BlockChecker *b, uint32_t warp, uint32_t lanes, uint32_t *times, bool releases) {
    ClusterChecker *cluster = b->cluster;
    uint32_t first = cluster_thread(b, warp * WARP_SIZE);
    for (uint32_t rest = lanes; rest;) {
        const uint32_t *own = cluster->known[first + (uint32_t)__builtin_ctz(take_alike(cluster, first, &rest))]->times;
        if (own != times) merge_rows(cluster, times, own, releases ? 0 : 1U << ROW_RELEASED);
    }
    uint32_t now = ++cluster->now, *released = row_in(cluster, times, releases ? ROW_RELEASED : ROW_OVER);
    FOR_EACH_LANE (lane, lanes) times[first + lane] = released[first + lane] = now;
}

static void release(BlockChecker *b, uint32_t warp, uint32_t lanes, uint32_t *times) {
    arrive(b, warp, lanes, times, true);
}

static void acquire(BlockChecker *b, uint32_t warp, uint32_t lanes, const uint32_t *times, unsigned skipped) {
    ClusterChecker *cluster = b->cluster;
    uint32_t first = cluster_thread(b, warp * WARP_SIZE);
    while (lanes)
        merge_rows(cluster, changeable(cluster, first, take_alike(cluster, first, &lanes))->times, times, skipped);
}

/* What these lanes know in one row, and what they did themselves, now holds in another. */
static void pass_fence(BlockChecker *b, uint32_t warp, uint32_t lanes, Row from, Row to) {
    ClusterChecker *cluster = b->cluster;
    uint32_t first = cluster_thread(b, warp * WARP_SIZE);
    cluster->now++;
    while (lanes && to < cluster->rows) {
        uint32_t alike = take_alike(cluster, first, &lanes), *times = changeable(cluster, first, alike)->times;
        merge_times(row_in(cluster, times, to), row_in(cluster, times, from), cluster->row_width);
        FOR_EACH_LANE (lane, from == ROW_MAP_RELEASED ? 0 : alike)
            row_in(cluster, times, to)[first + lane] = cluster->now;
    }
}

static void publish(BlockChecker *b, uint32_t warp, uint32_t lanes) {
    pass_fence(b, warp, lanes, ROW_RELEASED, ROW_PUBLISHED);
}

static void survey_sites(ClusterChecker *cluster, const Attempt *attempt) {
    for (const Site *site = attempt->sites; site < attempt->sites + attempt->site_count; site++) {
        cluster->has_fences |= site->op == OP_FENCE;
        cluster->has_block_fences |= site->op == OP_FENCE && site->mods & MOD_BLOCK_SCOPE;
        cluster->raises_flags |=
            site->spaces & SPACE_GLOBAL && site->kind != SITE_LOAD && may_be_flag(site) && !(site->mods & MOD_UNIT);
    }
}

void check_cluster_start(BlockChecker *const *blocks, uint8_t *const *shared, uint32_t count) {
    const Checker *c = blocks[0]->checker;
    ClusterChecker *cluster = xcalloc(1, sizeof *cluster);
    cluster->size = cluster->running = count;
    cluster->block_threads = ROUND_UP(c->threads_per_block, WARP_SIZE);
    cluster->threads = count * cluster->block_threads;
    cluster->piece_count = c->shared_bytes / PIECE_BYTES + 1;
    cluster->marks = MARK_PHASES;
    cluster->row_width = ROUND_UP(mark_place(cluster, MARK_PHASES + count * PHASE_MARKS_PER_BLOCK), WARP_SIZE);
    cluster->rows = c->watches_global ? ROW_COUNT : ROW_GLOBAL_PROXY;
    cluster->width = cluster->rows * cluster->row_width;
    History *unused = xcalloc(1, sizeof *unused);
    unused->users = count * cluster->piece_count;
    cluster->known = (Knowledge **)xcalloc(cluster->threads, sizeof(Knowledge *));
    cluster->queues = xcalloc(cluster->threads, sizeof *cluster->queues);
    VEC_ADD(cluster->flights, (UnitFlight){0});
    survey_sites(cluster, &c->attempt);
    for (uint32_t rank = 0; rank < count; rank++) {
        BlockChecker *b = blocks[rank];
        b->cluster = cluster;
        b->rank = b->target_rank = rank;
        b->shared = shared[rank];
        cluster->members[rank] = (Member){b, b->number, (History **)xcalloc(cluster->piece_count, sizeof(History *)),
                                          xcalloc(cluster->threads, sizeof(PeerVisit))};
        for (uint32_t i = 0; i < cluster->piece_count; i++) cluster->members[rank].pieces[i] = unused;
        Knowledge *first = knowledge_new(cluster, cluster->block_threads);
        first->times[mark_place(cluster, MARK_STARTED + rank)] = 1;
        for (uint32_t thread = 0; thread < cluster->block_threads; thread++)
            cluster->known[cluster_thread(b, thread)] = first;
    }
}

static void cluster_free(ClusterChecker *cluster) {
    for (uint32_t thread = 0; thread < cluster->threads; thread++) adopt(cluster, thread, NULL);
    for (Member *member = cluster->members; member < cluster->members + cluster->size; member++) {
        for (uint32_t i = 0; i < cluster->piece_count; i++) history_release(member->pieces[i]);
        free((void *)member->pieces);
        free(member->visits);
    }
    FOR_EACH (phases, cluster->barriers) free(phases->arrived);
    VEC_FREE(cluster->barriers);
    VEC_FREE(cluster->flights);
    FOR_EACH (uses, cluster->global_pieces) VEC_FREE(*uses);
    VEC_FREE(cluster->global_pieces);
    VEC_FREE(cluster->handovers);
    table_free(&cluster->global_numbers);
    table_free(&cluster->registers);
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

/* A fence for the block is not followed here, and is taken to stand before each relaxed arrival. */
void check_phase_arrival(BlockChecker *block, uint32_t warp, uint32_t lanes, uint64_t barrier, Ordering ordering) {
    static const unsigned mods[] = {0, MOD_RELEASE | MOD_BLOCK_SCOPE, MOD_RELEASE};
    uint32_t key = key_of(block, barrier);
    if (ordering == ORDERING_CLUSTER) publish(block, warp, lanes);
    arrive(block, warp, lanes, phases_at(block->cluster, key)->arrived,
           ordering != ORDERING_RELAXED || block->cluster->has_block_fences);
    order_global_memory(block, warp, lanes, key, &(Site){.kind = SITE_ATOMIC, .mods = mods[ordering]});
}

void check_phase_end(BlockChecker *block, uint64_t barrier) {
    ClusterChecker *cluster = block->cluster;
    Phases *phases = phases_at(cluster, key_of(block, barrier));
    if (phases->mark) phases->arrived[phases->mark] = ++cluster->now;
    memcpy(phases->ended, phases->arrived, cluster->width * sizeof *phases->ended);
}

/* Only --strict asks a wait for the cluster's scope: CUTLASS leaves it out. Any fence is taken to follow the wait. */
void check_phase_seen(BlockChecker *block, uint32_t warp, uint32_t lanes, uint64_t barrier, Ordering ordering) {
    uint32_t key = key_of(block, barrier);
    unsigned skipped = ordering == ORDERING_RELAXED ? 1U << ROW_RELEASED | 1U << ROW_PUBLISHED
                       : ordering == ORDERING_BLOCK && block->checker->checks & CHECK_STRICT ? 1U << ROW_PUBLISHED
                                                                                             : 0;
    acquire(block, warp, lanes, phases_at(block->cluster, key)->ended, block->cluster->has_fences ? 0 : skipped);
    order_global_memory(block, warp, lanes, key, &(Site){.kind = SITE_LOAD, .mods = MOD_ACQUIRE});
}

uint32_t cluster_phase_mark(BlockChecker *b, uint64_t barrier) {
    ClusterChecker *cluster = b->cluster;
    Phases *phases = phases_at(cluster, key_of(b, barrier));
    if (!phases->mark && mark_place(cluster, cluster->marks) < cluster->row_width)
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
    FOR_EACH_LANE (warp, warps) acquire(b, warp, UINT32_MAX, times, 0);
    memset(times, 0, b->cluster->width * sizeof *times);
}

static void set_mark(BlockChecker *b, uint32_t warp, uint32_t lanes, uint32_t mark, uint32_t time) {
    ClusterChecker *cluster = b->cluster;
    uint32_t first = cluster_thread(b, warp * WARP_SIZE);
    while (lanes)
        changeable(cluster, first, take_alike(cluster, first, &lanes))->times[mark_place(cluster, mark)] = time;
}

void check_grid_wait(BlockChecker *block, uint32_t warp, uint32_t lanes) { set_mark(block, warp, lanes, MARK_GRID, 1); }

/* A thread that reads a flag in global memory may be waiting for the earlier grid by its own means. */
void cluster_use_flag(BlockChecker *b, const Access *a, uint32_t lanes) {
    const Site *site = a->site;
    if (!may_be_flag(site) || site->mods & MOD_UNIT) return;
    bool reads = site->kind == SITE_LOAD || site->flags & SITE_OBSERVES;
    if (reads && site->spaces & SPACE_GLOBAL && b->checker->launch->overlapped)
        set_mark(b, a->warp, lanes, MARK_GRID, 1);
    bool releases = site->kind != SITE_LOAD && (b->cluster->has_fences || site->mods & MOD_RELEASE);
    if (!reads && !releases) return;
    uint32_t *times = phases_at(b->cluster, KEY_FLAGS)->arrived;
    if (reads) acquire(b, a->warp, lanes, times, 0);
    if (releases) publish(b, a->warp, lanes);
    if (releases) release(b, a->warp, lanes, times);
}

void cluster_fence(BlockChecker *b, uint32_t warp, const Site *site, uint32_t lanes) {
    if (!(site->mods & MOD_BLOCK_SCOPE)) publish(b, warp, lanes);
}

void check_unit_fence(BlockChecker *block, uint32_t warp, uint32_t lanes, unsigned kinds) {
    if (kinds & FENCE_PRODUCTS)
        block->cluster->queues[cluster_thread(block, warp * WARP_SIZE)][QUEUE_PRODUCTS].has_fence = true;
    if (kinds & FENCE_SHARED_PROXY) pass_fence(block, warp, lanes, ROW_OVER, ROW_SHARED_PROXY);
    if (!block->checker->watches_global) return;
    if (kinds & FENCE_GLOBAL_PROXY) pass_fence(block, warp, lanes, ROW_OVER, ROW_GLOBAL_PROXY);
    if (kinds & FENCE_RELEASES_MAP) pass_fence(block, warp, lanes, ROW_OVER, ROW_MAP_RELEASED);
    if (kinds & FENCE_ACQUIRES_MAP) pass_fence(block, warp, lanes, ROW_MAP_RELEASED, ROW_MAP_ACQUIRED);
    if (kinds & (FENCE_GLOBAL_PROXY | FENCE_ACQUIRES_MAP))
        set_mark(block, warp, lanes, kinds & FENCE_ACQUIRES_MAP ? MARK_MAP : MARK_GLOBAL_PROXY,
                 handovers_so_far(block->checker));
}
