/* cluster_global.c - when the copies of sm_90 share global memory with other accesses of their kernel.
 *
 * Most kernels keep the two in different buffers, so at first only the kinds of access to each buffer are noted. Once
 * they mix, the launch runs again with all global memory watched. Within a cluster, cluster_races.c then judges it. For
 * other clusters, a store or a copy is a handover, which stays open until a thread raises a flag in the knowledge that
 * the store has passed a proxy fence, or that the copy is over. */
#include "check/cpu/cluster_state.h"
#include "check/cpu/shadow.h"

enum { PLAIN_READ = 1, PLAIN_WRITE = 2, COPY_READ = 4, COPY_WRITE = 8, KIND_BITS = 4 };
enum { MAX_PIECES = 1 << 22, MAX_STEPS = 1 << 26 };

typedef struct {
    uint64_t cluster; /* the number of its first block */
    ThreadId thread;
    uint32_t site;
    uint16_t bytes; /* 0 once it is closed */
} Handover;

typedef struct Handovers {
    Table last; /* (a piece's address, whether it is written) to one more than the index */
    VEC(Handover) all;
} Handovers;

static Table mixing_kernels; /* a stale entry costs only time */

static bool copies_globally(const Attempt *attempt) {
    for (uint32_t i = 0; i < attempt->site_count; i++)
        if (is_in_async_proxy(&attempt->sites[i]) && attempt->sites[i].spaces == SPACE_GLOBAL) return true;
    return false;
}

bool needs_global_watch(const Checker *c) {
    if (c->mixes_proxies) table_set(&mixing_kernels, (uintptr_t)c->kernel.function, 0, 1);
    return c->checks & CHECK_RACE &&
           (c->is_irrevocable || table_get(&mixing_kernels, (uintptr_t)c->kernel.function, 0)) &&
           copies_globally(&c->attempt);
}

/* The shadow keeps the kinds below the number of the launch that they are for. */
static bool now_mixes(const Checker *c, const Site *site, BufferShadow *shadow) {
    uint64_t kind = (site->kind == SITE_LOAD ? PLAIN_READ : PLAIN_WRITE) * (site->mods & MOD_UNIT ? COPY_READ : 1ULL);
    uint64_t before = shadow->proxies, kinds = 0;
    do {
        kinds = (before >> KIND_BITS == c->serial ? before : c->serial << KIND_BITS) | kind;
    } while (kinds != before && !atomic_compare_exchange_weak(&shadow->proxies, &before, kinds));
    return (kinds & COPY_WRITE && kinds & (PLAIN_READ | PLAIN_WRITE | COPY_READ)) ||
           (kinds & COPY_READ && kinds & PLAIN_WRITE);
}

PieceUses *global_piece(BlockChecker *b, uint64_t address) {
    ClusterChecker *cluster = b->cluster;
    uint64_t number = table_get(&cluster->global_numbers, address, 0);
    if (number) return &cluster->global_pieces.items[number - 1];
    if (cluster->global_pieces.count == MAX_PIECES) {
        give_up_on(b->checker, GAP_ASYNC_COPY);
        return NULL;
    }
    table_set(&cluster->global_numbers, address, 0, cluster->global_pieces.count + 1);
    return VEC_PUSH(cluster->global_pieces, (PieceUses){0});
}

uint32_t handovers_so_far(Checker *c) {
    pthread_mutex_lock(&c->enlisting);
    size_t count = c->handovers ? c->handovers->all.count : 0;
    pthread_mutex_unlock(&c->enlisting);
    return (uint32_t)count;
}

void handovers_free(Checker *c) {
    if (!c->handovers) return;
    table_free(&c->handovers->last);
    VEC_FREE(c->handovers->all);
    free(c->handovers);
    c->handovers = NULL;
}

/* The fence may also be on this side of the flag. */
static void take_over(BlockChecker *b, const Access *a, const Object *object, const PieceUse *use, uint64_t number) {
    const Handover *open = number ? &b->checker->handovers->all.items[number - 1] : NULL;
    if (!open || !(open->bytes & use->bytes) || open->cluster == b->cluster->members[0].number) return;
    const Site *earlier = &b->checker->attempt.sites[open->site];
    if (may_overlap(a->site, earlier, false)) return;
    Fault fault = {FAULT_RACE, a->site_id, open->site, *object, .other_thread = open->thread};
    if (is_in_async_proxy(earlier)) {
        if (a->site->kind == SITE_STORE && earlier->kind == SITE_STORE && !(b->checker->checks & CHECK_STRICT) &&
            stores_same_value(b, a, object, use->lanes, (uint32_t)__builtin_ctz(use->lanes)))
            return;
        fault.detail = RACE_WITH_COPY_IN_FLIGHT;
    } else {
        const uint32_t *times =
            known_row(b->cluster, use->warp * WARP_SIZE + (uint32_t)__builtin_ctz(use->lanes), ROW_OVER);
        uint32_t mark = mark_place(b->cluster, a->site->flags & SITE_READS_MAP ? MARK_MAP : MARK_GLOBAL_PROXY);
        if (!is_in_async_proxy(a->site) || times[mark] >= number) return;
        fault.kind = FAULT_NO_PROXY_FENCE;
    }
    record_fault(b, fault, a->warp, use->lanes, a->addresses);
}

void hand_over(BlockChecker *b, const Access *a, const Object *object, const PieceUse *use, uint64_t address) {
    Checker *c = b->checker;
    bool writes = a->site->kind != SITE_LOAD;
    if (!b->cluster->raises_flags) return; /* then nothing orders two clusters, and races.c says so */
    pthread_mutex_lock(&c->enlisting);
    Handovers *handovers = c->handovers ? c->handovers : (c->handovers = xcalloc(1, sizeof(Handovers)));
    take_over(b, a, object, use, table_get(&handovers->last, address, true));
    if (writes) take_over(b, a, object, use, table_get(&handovers->last, address, false));
    if (handovers->all.count == MAX_PIECES) {
        give_up_on(c, GAP_ASYNC_COPY);
    } else if (use->flight || (writes && !is_in_async_proxy(a->site))) {
        ThreadId thread = thread_id(b, a->warp * WARP_SIZE + (uint32_t)__builtin_ctz(use->lanes));
        VEC_ADD(b->cluster->handovers, (OwnHandover){(uint32_t)handovers->all.count, *use});
        VEC_ADD(handovers->all, (Handover){b->cluster->members[0].number, thread, use->site, use->bytes});
        table_set(&handovers->last, address, writes, handovers->all.count);
    }
    pthread_mutex_unlock(&c->enlisting);
}

static void close_handovers(BlockChecker *b, uint32_t thread) {
    ClusterChecker *cluster = b->cluster;
    bool gives_up = (cluster->handover_steps += cluster->handovers.count) > MAX_STEPS;
    if (gives_up) give_up_on(b->checker, GAP_ORDER);
    size_t kept = 0;
    pthread_mutex_lock(&b->checker->enlisting);
    FOR_EACH (own, cluster->handovers) {
        if (!gives_up && lanes_outside_row(b, thread, own->use.flight ? ROW_OVER : ROW_GLOBAL_PROXY, &own->use))
            cluster->handovers.items[kept++] = *own;
        else
            b->checker->handovers->all.items[own->index].bytes = 0;
    }
    pthread_mutex_unlock(&b->checker->enlisting);
    cluster->handovers.count = kept;
}

bool cluster_watch_global(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes) {
    Checker *c = b->checker;
    const Site *site = a->site;
    if (!c->watches_global) {
        if (now_mixes(c, site, object->allocation->shadow)) c->mixes_proxies = c->is_superseded = true;
        return false;
    }
    bool raises = site->kind != SITE_LOAD && may_be_flag(site) && !(site->mods & MOD_UNIT);
    FOR_EACH_LANE (lane, raises && b->cluster->handovers.count ? lanes : 0)
        close_handovers(b, cluster_thread(b, a->warp * WARP_SIZE + lane));
    cluster_track(b, a, object, lanes);
    return true;
}
