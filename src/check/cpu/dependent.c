/* dependent.c - keeps the bytes that a dependent launch uses before it has waited for the grid that it depends on. The
 * host's checker knows what that grid wrote. */
#include "check/cpu/cluster_state.h"
#include "check/cpu/shadow.h"

typedef struct EarlyBytes {
    struct EarlyBytes *next;
    Allocation *allocation;
    uint64_t lines[][2]; /* a bit for each byte that was read, and written */
} EarlyBytes;

static uint64_t line_count(const Allocation *allocation) { return allocation->size / LINE_BYTES + 1; }

static EarlyBytes *early_bytes_of(Checker *c, Allocation *allocation) {
    EarlyBytes *early = c->early;
    while (early && early->allocation != allocation) early = early->next;
    if (early) return early;
    early = xcalloc(1, sizeof *early + line_count(allocation) * sizeof *early->lines);
    early->next = c->early;
    early->allocation = allocation;
    return c->early = early;
}

void note_early_access(BlockChecker *b, const Access *a, Allocation *allocation, uint32_t lanes) {
    const ClusterChecker *cluster = b->cluster;
    FOR_EACH_LANE (lane, lanes)
        if (cluster->known[cluster_thread(b, a->warp * WARP_SIZE + lane)]->times[mark_place(cluster, MARK_GRID)])
            lanes &= ~(1U << lane);
    if (!lanes || may_be_flag(a->site)) return;
    pthread_mutex_lock(&b->checker->enlisting);
    EarlyBytes *early = early_bytes_of(b->checker, allocation);
    for (LineWalk w = {a, allocation->base, .lanes = lanes}; walk_lines(&w);)
        early->lines[w.line][a->site->kind != SITE_LOAD] |= w.bits;
    pthread_mutex_unlock(&b->checker->enlisting);
}

void take_early_accesses(Checker *c, LaunchResult *result) {
    for (EarlyBytes *early; (early = c->early); free(early)) {
        Footprint footprint = {.allocation = early->allocation};
        StridedSet *sets[] = {&footprint.read, &footprint.written};
        for (uint64_t line = 0; line < line_count(early->allocation); line++)
            for (size_t i = 0; i < COUNT_OF(sets); i++)
                if (early->lines[line][i]) strided_set_add_line(sets[i], line * LINE_BYTES, early->lines[line][i]);
        VEC_ADD(result->early, footprint);
        c->early = early->next;
    }
}
