#include "check/cpu/order.h"

#include "check/cpu/cluster_state.h"
#include "check/cpu/epochs.h"
#include "check/cpu/meetings.h"
#include "check/cpu/relay.h"
#include "check/cpu/table.h"

#include <string.h>

typedef uint32_t NodeId;

/* Past these limits everything that a flag touches counts as ordered, which is a gap. */
enum { MAX_NODES = 1 << 19, MAX_SEARCH_STEPS = 1 << 26 };
enum { NOTHING, EVERYTHING };
enum { SCOPE_BLOCK, SCOPE_DEVICE, SCOPE_COUNT };
enum { BY_THREAD = 1, BY_WARP, BY_BLOCK };

/* The accesses of its parents, and those of one thread, its warp and its block before these times. */
typedef struct {
    NodeId parents[2];
    ThreadId thread;
    uint64_t thread_time, warp_time, block_time;
    uint32_t search;
} Node;

typedef struct SyncGraph {
    VEC(Node) nodes;
    Table flags; /* (address, the block's number plus one or 0 for all) to the node that was released there */
    /* The search from `root`, which goes only as far as each question needs. */
    NodeId root;
    uint32_t search;
    uint64_t steps;
    VEC(NodeId) unvisited;
    Table times;
    NodeId last_joined; /* neighbouring lanes mostly join the same two, and can then share a search */
} SyncGraph;

/* What a fence has made ready to be released. Its node is made when first needed. */
typedef struct {
    Node pending;
    NodeId node;
} Fenced;

typedef struct {
    NodeId known, acquired[SCOPE_COUNT], released[SCOPE_COUNT];
    uint64_t released_at;
    Fenced fenced[SCOPE_COUNT];
    /* Under --strict, what a flag tells becomes knowledge only at the next fence. The other two only save nodes. */
    NodeId heard[SCOPE_COUNT], last_heard[SCOPE_COUNT], taken_from_block[SCOPE_COUNT];
} ThreadOrder;

/* What some threads bring to a barrier for part of a block or of a warp. */
typedef struct {
    NodeId known, heard[SCOPE_COUNT];
    unsigned fenced_scopes; /* how many of them, from the narrowest, some thread's fence had */
} Pool;

typedef struct BlockOrder {
    uint64_t whole_warp[MAX_WARPS], any_lanes[MAX_WARPS]; /* when each last met at __syncwarp */
    uint64_t (*pairs)[WARP_SIZE];                         /* by thread and lane, for partial masks */
    /* For barriers that only some warps meet at: by warp, then by barrier, the time before which each warp's accesses
     * are over for it. */
    uint64_t (*clocks)[MAX_WARPS];
    NodeId met[MAX_WARPS]; /* the same as a warp's clock. It is made when first needed */
    Pool pools[UNNUMBERED_BARRIER + 1];
    ThreadOrder *threads;
    bool is_used;
    uint32_t used_warps, informed_warps; /* whose threads have any state, and any knowledge of their own */
    NodeId known, heard[SCOPE_COUNT];
    Fenced fenced[SCOPE_COUNT];
    uint64_t last_fence[SCOPE_COUNT];
} BlockOrder;

void block_order_free(BlockOrder *order) {
    if (!order) return;
    free(order->pairs);
    free(order->clocks);
    free(order->threads);
    free(order);
}

void sync_graph_free(SyncGraph *graph) {
    if (!graph) return;
    VEC_FREE(graph->nodes);
    VEC_FREE(graph->unvisited);
    table_free(&graph->flags);
    table_free(&graph->times);
    free(graph);
}

static BlockOrder *block_order(BlockChecker *b) {
    return b->order ? b->order : (b->order = xcalloc(1, sizeof *b->order));
}

static ThreadOrder *thread_order(BlockChecker *b, uint32_t thread) {
    BlockOrder *order = block_order(b);
    if (!order->threads)
        order->threads = xcalloc(ROUND_UP(b->checker->threads_per_block, WARP_SIZE), sizeof *order->threads);
    order->is_used = true;
    order->used_warps |= 1U << thread / WARP_SIZE;
    return &order->threads[thread];
}

/* A barrier of the whole grid has two fences, but orders every thread. */
void order_begin(Checker *c, bool follows_flags) {
    int fences = 0;
    bool releases = false, meets_in_part = false;
    c->has_flags = false;
    for (const Site *site = c->attempt.sites; site < c->attempt.sites + c->attempt.site_count; site++) {
        releases |= (site->mods & MOD_RELEASE && site->op != OP_FENCE) || site->mods & MOD_UNIT;
        meets_in_part |= (site->mods & MOD_TILE && site->op != OP_FENCE) ||
                         (site->kind == SITE_BARRIER && site->index) || site->flags & SITE_SYNCS_SOME;
        fences += site->op == OP_FENCE ? 1 : site->op == OP_SERVICE && site->index == SERVICE_IS_COOPERATIVE ? -2 : 0;
        c->has_flags |= releases || site->op == OP_FENCE;
    }
    c->follows_flags = c->has_flags && follows_flags && c->checks & CHECK_RACE;
    c->orders_finely = meets_in_part || (c->follows_flags && (releases || fences > 0));
}

uint64_t last_syncwarp(const BlockChecker *b, uint32_t warp) { return b->order ? b->order->whole_warp[warp] : 0; }

void order_start_block(BlockChecker *b) {
    if (!b->checker->attempt.exact && b->worker->running_blocks == 1) { /* only shared memory is at stake */
        sync_graph_free(b->worker->graph);
        b->worker->graph = NULL;
    }
    BlockOrder *order = b->order;
    if (!order || !order->is_used) return;
    FOR_EACH_LANE (warp, order->used_warps)
        memset(order->threads + (size_t)warp * WARP_SIZE, 0, WARP_SIZE * sizeof *order->threads);
    *order = (BlockOrder){.pairs = order->pairs, .clocks = order->clocks, .threads = order->threads};
}

static NodeId add_node(BlockChecker *b, Node node) {
    if (!b->worker->graph) b->worker->graph = xcalloc(1, sizeof(SyncGraph));
    SyncGraph *graph = b->worker->graph;
    while (graph->nodes.count <= EVERYTHING) VEC_ADD(graph->nodes, (Node){0});
    if (graph->nodes.count == MAX_NODES || node.parents[0] == EVERYTHING || node.parents[1] == EVERYTHING)
        return EVERYTHING;
    VEC_ADD(graph->nodes, node);
    return (NodeId)graph->nodes.count - 1;
}

static NodeId join(BlockChecker *b, NodeId older, NodeId newer) {
    if (!older || !newer || older == newer) return older ? older : newer;
    SyncGraph *graph = b->worker->graph;
    const NodeId *last = graph->nodes.items[graph->last_joined].parents;
    if (last[0] != older || last[1] != newer) graph->last_joined = add_node(b, (Node){.parents = {older, newer}});
    return graph->last_joined;
}

static NodeId knowledge(const BlockChecker *b, uint32_t thread) {
    const BlockOrder *order = b->order;
    if (!order || !order->is_used) return NOTHING;
    return order->threads[thread].known ? order->threads[thread].known : order->known;
}

static NodeId warps_met(BlockChecker *b, uint32_t warp) {
    BlockOrder *order = b->order;
    if (!order->clocks || order->met[warp]) return order->met[warp];
    for (uint32_t other = 0; other * WARP_SIZE < b->checker->threads_per_block; other++)
        if (order->clocks[warp][other] > b->barrier_time)
            order->met[warp] = add_node(
                b,
                (Node){{order->met[warp]}, thread_id(b, other * WARP_SIZE), .warp_time = order->clocks[warp][other]});
    return order->met[warp];
}

static void fence_thread(BlockChecker *b, uint32_t thread, unsigned widest) {
    ThreadOrder *own = thread_order(b, thread);
    Node node = {{join(b, knowledge(b, thread), warps_met(b, thread / WARP_SIZE))},
                 thread_id(b, thread),
                 b->worker->now,
                 b->order->any_lanes[thread / WARP_SIZE],
                 b->barrier_time,
                 0};
    for (unsigned scope = 0; scope <= widest; scope++) {
        own->fenced[scope] = (Fenced){node, NOTHING};
        b->order->last_fence[scope] = b->worker->now;
    }
}

static unsigned scope_of(const Site *site) { return site->mods & MOD_BLOCK_SCOPE ? SCOPE_BLOCK : SCOPE_DEVICE; }

/* A flag that another thread read before a barrier counts too, since __threadfence() is sequentially consistent. */
static void acquire_heard(BlockChecker *b, uint32_t thread, unsigned widest) {
    ThreadOrder *own = thread_order(b, thread);
    for (unsigned scope = 0; scope <= widest; scope++) {
        NodeId of_block = b->order->heard[scope];
        NodeId news = join(b, own->taken_from_block[scope] == of_block ? NOTHING : of_block, own->heard[scope]);
        own->taken_from_block[scope] = of_block;
        own->heard[scope] = NOTHING;
        if (!news) continue;
        own->known = join(b, knowledge(b, thread), news);
        b->order->informed_warps |= 1U << thread / WARP_SIZE;
    }
}

void check_fence(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t mask) {
    if (block->cluster) cluster_fence(block, warp, &block->checker->attempt.sites[site], mask);
    if (!block->checker->follows_flags) return;
    block->worker->now++;
    const Site *fence = &block->checker->attempt.sites[site];
    bool acquires = block->checker->checks & CHECK_STRICT && (fence->mods & (MOD_ACQUIRE | MOD_RELEASE)) != MOD_RELEASE;
    FOR_EACH_LANE (lane, mask) {
        if (acquires) acquire_heard(block, warp * WARP_SIZE + lane, scope_of(fence));
        fence_thread(block, warp * WARP_SIZE + lane, scope_of(fence));
    }
}

void start_phase(BlockChecker *b, uint64_t time) {
    b->barrier_time = time;
    b->global_warps = b->global_lanes = 0;
    table_clear(&b->writers);
    if (b->checker->orders_finely) overflow_clear(&b->shared_overflow);
}

/* Moves what these lanes have heard into `pool`. */
static void pool_heard(BlockChecker *b, uint32_t first, uint32_t mask, NodeId pool[SCOPE_COUNT]) {
    for (unsigned scope = 0; scope < SCOPE_COUNT && b->checker->checks & CHECK_STRICT; scope++) {
        NodeId previous = NOTHING;
        FOR_EACH_LANE (lane, mask) {
            NodeId *heard = &b->order->threads[first + lane].heard[scope];
            if (*heard != previous) pool[scope] = join(b, pool[scope], previous = *heard);
            *heard = NOTHING;
        }
    }
}

/* Threads that fence and then meet may leave it to any one of them to raise the flag. */
static void pool_knowledge(BlockChecker *block, uint64_t previous) {
    BlockOrder *order = block->order;
    uint64_t now = block->worker->now;
    if (!order || !order->is_used) return;
    FOR_EACH_LANE (warp, order->informed_warps) {
        pool_heard(block, warp * WARP_SIZE, UINT32_MAX, order->heard);
        for (uint32_t thread = warp * WARP_SIZE; thread < (warp + 1) * WARP_SIZE; thread++) {
            order->known = join(block, order->known, order->threads[thread].known);
            order->threads[thread].known = NOTHING;
        }
    }
    order->informed_warps = 0;
    for (unsigned scope = 0; scope < SCOPE_COUNT; scope++)
        if (order->last_fence[scope] > previous)
            order->fenced[scope] = (Fenced){{{order->known}, thread_id(block, 0), now, 0, now, 0}, NOTHING};
}

void check_barrier(BlockChecker *block) {
    if (block->cluster) cluster_meet_in_block(block);
    uint64_t previous = block->barrier_time;
    start_phase(block, ++block->worker->now);
    pool_knowledge(block, previous);
}

/* A child comes after what its own thread did, and what that thread's block did before the last barrier. */
void check_launch(BlockChecker *block, uint32_t thread) {
    block->has_launched = true;
    if (block->global_warps & ~(1U << thread / WARP_SIZE) || block->global_lanes & ~(1U << thread % WARP_SIZE) ||
        dim3_volume(block->checker->launch->grid) > 1)
        block->checker->may_race_children = true;
}

bool checker_may_race_children(const Checker *checker) { return checker->may_race_children; }

static uint32_t lanes_of_warp(const BlockChecker *b, uint32_t warp) {
    return (uint32_t)truncate_bits(UINT32_MAX, MIN(b->checker->threads_per_block - warp * WARP_SIZE, WARP_SIZE));
}

static void draw_from_pool(BlockChecker *b, uint32_t warp, uint32_t mask, const Pool *pool) {
    if (pool->known || pool->heard[SCOPE_BLOCK] || pool->heard[SCOPE_DEVICE]) b->order->informed_warps |= 1U << warp;
    FOR_EACH_LANE (lane, mask & lanes_of_warp(b, warp)) {
        ThreadOrder *own = thread_order(b, warp * WARP_SIZE + lane);
        own->known = pool->known;
        memcpy(own->heard, pool->heard, sizeof own->heard);
        if (pool->fenced_scopes) fence_thread(b, warp * WARP_SIZE + lane, pool->fenced_scopes - 1);
    }
}

static Pool share_knowledge(BlockChecker *b, uint32_t warp, uint32_t mask, uint64_t since) {
    Pool pool = {0};
    NodeId previous = NOTHING;
    pool_heard(b, warp * WARP_SIZE, mask, pool.heard);
    FOR_EACH_LANE (lane, mask & lanes_of_warp(b, warp)) {
        const ThreadOrder *own = thread_order(b, warp * WARP_SIZE + lane);
        if (own->known != previous) pool.known = join(b, pool.known, previous = own->known);
        for (unsigned scope = 0; scope < SCOPE_COUNT; scope++)
            if (own->fenced[scope].pending.thread_time > since) pool.fenced_scopes = MAX(pool.fenced_scopes, scope + 1);
    }
    draw_from_pool(b, warp, mask, &pool);
    return pool;
}

static void merge_clock(uint64_t *into, const uint64_t *from) {
    for (unsigned warp = 0; warp < MAX_WARPS; warp++) into[warp] = MAX(into[warp], from[warp]);
}

void check_arrival(BlockChecker *block, uint32_t barrier, uint32_t warp) {
    if (block->cluster) cluster_arrive_at_numbered(block, barrier, warp);
    BlockOrder *order = block_order(block);
    if (!order->clocks) order->clocks = xcalloc(MAX_WARPS + UNNUMBERED_BARRIER + 1, sizeof *order->clocks);
    merge_clock(order->clocks[MAX_WARPS + barrier], order->clocks[warp]);
    order->clocks[MAX_WARPS + barrier][warp] = ++block->worker->now;
    if (!order->is_used) return;
    Pool brought = share_knowledge(block, warp, UINT32_MAX, block->barrier_time), *pool = &order->pools[barrier];
    pool->known = join(block, pool->known, brought.known);
    pool->fenced_scopes = MAX(pool->fenced_scopes, brought.fenced_scopes);
    for (unsigned scope = 0; scope < SCOPE_COUNT; scope++)
        pool->heard[scope] = join(block, pool->heard[scope], brought.heard[scope]);
}

/* Other warps may use its number next, and learn nothing of these. */
void check_partial_barrier(BlockChecker *block, uint32_t barrier, uint32_t warps) {
    FOR_EACH_LANE (warp, warps) check_arrival(block, barrier, warp);
    if (block->cluster) cluster_pass_numbered(block, barrier, warps);
    BlockOrder *order = block_order(block);
    if (!order->clocks) return;
    block->worker->now++;
    Pool *pool = &order->pools[barrier];
    if (pool->known) pool->known = join(block, order->known, pool->known); /* it may be older than the last barrier */
    FOR_EACH_LANE (warp, warps) {
        merge_clock(order->clocks[warp], order->clocks[MAX_WARPS + barrier]);
        order->met[warp] = NOTHING;
        if (order->is_used) draw_from_pool(block, warp, UINT32_MAX, pool);
    }
    memset(order->clocks[MAX_WARPS + barrier], 0, sizeof *order->clocks);
    *pool = (Pool){0};
}

static void meet_in_pairs(BlockChecker *b, uint32_t first, uint32_t mask) {
    BlockOrder *order = b->order;
    if (!order->pairs) order->pairs = xcalloc(MAX_THREADS, sizeof *order->pairs);
    uint64_t times[WARP_SIZE] = {0};
    FOR_EACH_LANE (lane, mask)
        for (unsigned other = 0; other < WARP_SIZE; other++)
            times[other] = MAX(times[other], order->pairs[first + lane][other]);
    FOR_EACH_LANE (lane, mask) times[lane] = b->worker->now;
    FOR_EACH_LANE (lane, mask) memcpy(order->pairs[first + lane], times, sizeof times);
}

void check_syncwarp(BlockChecker *block, uint32_t warp, uint32_t mask) {
    if (block->cluster) cluster_meet_in_warp(block, warp, mask);
    if (!(block->checker->checks & CHECK_RACE)) return;
    BlockOrder *order = block_order(block);
    uint64_t previous = order->any_lanes[warp];
    order->any_lanes[warp] = ++block->worker->now;
    if (mask == UINT32_MAX)
        order->whole_warp[warp] = block->worker->now;
    else
        meet_in_pairs(block, warp * WARP_SIZE, mask);
    if (order->is_used) share_knowledge(block, warp, mask, previous);
}

static NodeId node_of(BlockChecker *b, Fenced *fenced) {
    if (!fenced->node && fenced->pending.thread_time) fenced->node = add_node(b, fenced->pending);
    return fenced->node;
}

static uint64_t flag_owner(const BlockChecker *b, unsigned scope) { return scope == SCOPE_BLOCK ? b->number + 1 : 0; }

static void release(BlockChecker *b, uint32_t thread, uint64_t address, unsigned widest) {
    ThreadOrder *own = thread_order(b, thread);
    for (unsigned scope = 0; scope <= widest; scope++) {
        Fenced *of_block = &b->order->fenced[scope], *of_thread = &own->fenced[scope];
        NodeId node = node_of(b, of_thread->pending.thread_time > of_block->pending.thread_time ? of_thread : of_block);
        if (!node || (node == own->released[scope] && address == own->released_at)) continue;
        own->released[scope] = node;
        NodeId all = join(b, (NodeId)table_get(&b->worker->graph->flags, address, flag_owner(b, scope)), node);
        if (b->worker->graph->flags.count < MAX_NODES)
            table_set(&b->worker->graph->flags, address, flag_owner(b, scope), all);
        else
            own->released[scope] = NOTHING;
    }
    own->released_at = address;
}

static void hear(BlockChecker *b, uint32_t thread, unsigned scope, NodeId node) {
    ThreadOrder *own = thread_order(b, thread);
    if (node == own->last_heard[scope]) return;
    own->last_heard[scope] = node;
    own->heard[scope] = join(b, own->heard[scope], node);
}

/* Only --strict requires a fence after the flag: NVIDIA's own guide leaves it out. */
static void acquire(BlockChecker *b, const Site *site, uint32_t thread, uint64_t address, unsigned widest) {
    const Table *flags = &b->worker->graph->flags;
    for (unsigned scope = 0; scope <= widest; scope++) {
        NodeId node = flags->count >= MAX_NODES ? EVERYTHING : (NodeId)table_get(flags, address, flag_owner(b, scope));
        if (!node || node == thread_order(b, thread)->acquired[scope]) continue;
        b->order->informed_warps |= 1U << thread / WARP_SIZE;
        if (site->strict && !(site->mods & MOD_ACQUIRE)) {
            hear(b, thread, scope, node);
            continue;
        }
        b->order->threads[thread].acquired[scope] = node;
        b->order->threads[thread].known = join(b, knowledge(b, thread), node);
    }
}

/* Whoever sees a flag has seen the store that raised it, and may store there next, as in a ticket lock. */
static void cover_own_store(BlockChecker *b, uint32_t thread) {
    const Fenced *fenced = thread_order(b, thread)->fenced;
    bool reaches_device = fenced[SCOPE_DEVICE].pending.thread_time == fenced[SCOPE_BLOCK].pending.thread_time;
    if (!fenced[SCOPE_BLOCK].pending.thread_time) return;
    b->worker->now++;
    for (unsigned scope = 0; scope <= (reaches_device ? SCOPE_DEVICE : SCOPE_BLOCK); scope++) {
        Fenced *own = &thread_order(b, thread)->fenced[scope];
        if (own->pending.thread_time < b->order->fenced[scope].pending.thread_time) /* the block's is the later */
            own->pending.parents[1] = node_of(b, &b->order->fenced[scope]);
        own->pending.thread_time = b->worker->now;
        own->node = NOTHING;
    }
}

/* Only at this address: if the store was to data, a later flag needs a fence after it. */
static void release_with_own_store(BlockChecker *b, uint32_t thread, uint64_t address, unsigned widest) {
    Fenced *fenced = thread_order(b, thread)->fenced, before[SCOPE_COUNT];
    memcpy(before, fenced, sizeof before);
    cover_own_store(b, thread);
    release(b, thread, address, widest);
    memcpy(fenced, before, sizeof before);
}

/* A wait tells of the arrivals up to the end of the last phase, and of none since. Returns the address that keeps
 * those, which like the one for the phase's parity lies inside the mbarrier. */
static uint64_t ended_phases(BlockChecker *b, uint64_t mbarrier) {
    Table *flags = &b->worker->graph->flags;
    uint64_t owner = flag_owner(b, SCOPE_BLOCK), ended = mbarrier + 1, parity = mbarrier + 2;
    if (table_get(flags, parity, owner) != mbarrier_parity(b, mbarrier)) {
        table_set(flags, parity, owner, mbarrier_parity(b, mbarrier));
        table_set(flags, ended, owner, table_get(flags, mbarrier, owner));
    }
    return ended;
}

void order_by_flag(BlockChecker *b, const Site *site, uint32_t thread, uint64_t address) {
    if (is_grid_counter(b, address)) return;
    bool is_shared = address >> WINDOW_SHIFT == SHARED_WINDOW >> WINDOW_SHIFT;
    unsigned widest = is_shared ? SCOPE_BLOCK : scope_of(site);
    bool reads = site->kind == SITE_LOAD || site->flags & SITE_OBSERVES;
    bool may_release = site->mods & MOD_RELEASE || (b->order && b->order->is_used);
    if (b->checker->attempt.relay && (reads || may_release || !is_shared)) relay_wait(b);
    uint64_t source = address;
    if (reads && b->worker->graph && site->mods & MOD_MBARRIER && is_shared) {
        source = ended_phases(b, address);
        reads = site->kind == SITE_LOAD && !(site->mods & MOD_ASYNC);
    }
    if (reads && b->worker->graph) acquire(b, site, thread, source, widest);
    if (site->kind == SITE_LOAD) return;
    if (site->mods & MOD_RELEASE) {
        b->worker->now++;
        fence_thread(b, thread, scope_of(site));
    }
    if (!b->order || !b->order->is_used) return;
    if (site->flags & SITE_SIGNALS && site->mods & MOD_VOLATILE)
        release_with_own_store(b, thread, address, widest);
    else
        release(b, thread, address, widest);
}

static void learn(SyncGraph *graph, uint64_t who, unsigned level, uint64_t time) {
    if (time > table_get(&graph->times, who, level)) table_set(&graph->times, who, level, time);
}

static bool is_known(const SyncGraph *graph, ThreadId thread, uint64_t time) {
    return time < table_get(&graph->times, thread, BY_THREAD) ||
           time < table_get(&graph->times, thread / WARP_SIZE, BY_WARP) ||
           time < table_get(&graph->times, thread >> THREAD_BITS, BY_BLOCK);
}

static bool search_graph(SyncGraph *graph, NodeId root, ThreadId thread, uint64_t time) {
    if (root != graph->root) {
        graph->root = root;
        graph->search++;
        graph->unvisited.count = 0;
        VEC_ADD(graph->unvisited, root);
        table_clear(&graph->times);
    }
    while (!is_known(graph, thread, time)) {
        if (!graph->unvisited.count) return false;
        if (++graph->steps > MAX_SEARCH_STEPS) return true;
        Node *node = &graph->nodes.items[graph->unvisited.items[--graph->unvisited.count]];
        if (node->search == graph->search) continue;
        node->search = graph->search;
        learn(graph, node->thread, BY_THREAD, node->thread_time);
        learn(graph, node->thread / WARP_SIZE, BY_WARP, node->warp_time);
        learn(graph, node->thread >> THREAD_BITS, BY_BLOCK, node->block_time);
        for (unsigned i = 0; i < 2; i++)
            if (node->parents[i]) VEC_ADD(graph->unvisited, node->parents[i]);
    }
    return true;
}

bool happened_before(BlockChecker *b, const Site *site, uint32_t thread, ThreadId earlier, uint64_t time) {
    const BlockOrder *order = b->order;
    if (earlier >> THREAD_BITS == b->number && time < b->barrier_time) return true;
    if (b->checker->has_epochs && time < b->worker->grid_time) return true;
    if (!order) return false;
    if (earlier / WARP_SIZE == thread_id(b, thread) / WARP_SIZE &&
        (time < order->whole_warp[thread / WARP_SIZE] ||
         (order->pairs && time < order->pairs[thread][earlier % WARP_SIZE])))
        return true;
    if (order->clocks && earlier >> THREAD_BITS == b->number &&
        time < order->clocks[thread / WARP_SIZE][earlier % MAX_THREADS / WARP_SIZE])
        return true;
    NodeId root = site->flags & SITE_UNCONDITIONAL ? NOTHING : knowledge(b, thread);
    if (!root || (root != EVERYTHING && !search_graph(b->worker->graph, root, earlier, time))) return false;
    if (root == EVERYTHING || !is_known(b->worker->graph, earlier, time)) give_up_on(b->checker, GAP_ORDER);
    return true;
}

bool needs_only_a_fence(BlockChecker *b, const Site *site, uint32_t thread, ThreadId earlier, uint64_t time) {
    if (!b->order || !b->order->is_used || site->flags & SITE_UNCONDITIONAL) return false;
    for (unsigned scope = 0; scope < SCOPE_COUNT; scope++) {
        NodeId roots[] = {b->order->threads[thread].heard[scope], b->order->heard[scope]};
        for (size_t i = 0; i < COUNT_OF(roots); i++)
            if (roots[i] && (roots[i] == EVERYTHING || search_graph(b->worker->graph, roots[i], earlier, time)))
                return true;
    }
    return false;
}
