#include "check/cpu/aliasing.h"
#include "check/cpu/cluster_state.h"
#include "check/cpu/copies.h"
#include "check/cpu/doubts.h"
#include "check/cpu/epochs.h"
#include "check/cpu/order.h"
#include "check/cpu/relay.h"
#include "check/cpu/routes.h"
#include "check/cpu/shadow_cells.h"
#include "check/prove/proof.h"
#include "check/signals.h"
#include "diag/finding.h"

#include <string.h>

enum { WIDEST_GRANULE = 16, MAX_TAINTED_LOCAL_BYTES = 4096, MAX_ATTEMPTS = 32 };

Checker *checker_new(const CheckedKernel *kernel, const Launch *launch, bool is_irrevocable) {
    static uint64_t launches;
    Checker *c = xcalloc(1, sizeof *c);
    c->kernel = *kernel;
    c->launch = launch;
    c->is_irrevocable = is_irrevocable;
    c->serial = ++launches * MAX_ATTEMPTS;
    c->checks = launch->checks;
    c->needless_kinds = findings_reported(true) ? FOLLOW_NUMBERS : 0;
    c->threads_per_block = (unsigned)dim3_volume(launch->block);
    c->shared_bytes = kernel->dynamic_offset + launch->dynamic_shared;
    pthread_mutex_init(&c->enlisting, NULL);
    return c;
}

static void block_checker_free(BlockChecker *b) {
    if (b->cluster) cluster_leave(b, false);
    faults_free(&b->faults);
    free(b->name_cells);
    VEC_FREE(b->shared_limits);
    VEC_FREE(b->shared_log.words);
    block_order_free(b->order);
    copies_free(b->copies);
    table_free(&b->writers);
    table_free(&b->race_counts);
    overflow_free(&b->shared_overflow);
    void *parts[] = {b->limits,        b->limit_tried,  b->shared_init.bits,
                     b->shared_taints, b->local_taints, b->shared_cells,
                     b->shared_tiles,  b->routes,       b};
    for (size_t i = 0; i < COUNT_OF(parts); i++) free(parts[i]);
}

static void flush_filters(Checker *c) {
    for (unsigned i = 0; c->workers && i < c->attempt.workers; i++) conflict_filter_flush(c, &c->workers[i]);
}

static void free_workers(Checker *c) {
    for (unsigned i = 0; c->workers && i < c->attempt.workers; i++) {
        FOR_EACH (block, c->workers[i].blocks) block_checker_free(*block);
        VEC_FREE(c->workers[i].blocks);
        epoch_clear(&c->workers[i]);
        VEC_FREE(c->workers[i].epoch_tiles);
        conflict_filter_free(c->workers[i].filter);
        sync_graph_free(c->workers[i].graph);
        shadow_cells_free(c->workers[i].cells);
    }
    free(c->workers);
    VEC_FREE(c->turns);
    table_free(&c->race_counts);
    overflow_free(&c->global_overflow);
    handovers_free(c);
}

/* Accesses are aligned, so none covers part of a granule as wide as the narrowest. */
static void classify_sites(Checker *c) {
    c->shared_granule = c->global_granule = WIDEST_GRANULE;
    c->signalling = signalling_of(c->attempt.sites, c->attempt.site_count);
    for (const Site *site = c->attempt.sites; site < c->attempt.sites + c->attempt.site_count; site++) {
        if (!site->elements) continue;
        c->has_global_atomics |= site->spaces & SPACE_GLOBAL && site_is_atomic(site);
        if (site->flags & SITE_IS_PROVED) continue;
        const Object *origin = &c->origins[site->origin];
        bool is_read_only = origin->kind == OBJECT_GLOBAL && !origin->allocation->shadow->may_write;
        c->guards_shared |= (site->spaces & SPACE_SHARED) != 0;
        if (site->spaces & SPACE_SHARED) c->shared_granule = MIN(c->shared_granule, site->bytes);
        if (site->spaces & SPACE_GLOBAL && !is_read_only) c->global_granule = MIN(c->global_granule, site->bytes);
    }
    c->shared_cell_stride = ROUND_UP(c->shared_bytes / c->shared_granule + WARP_SIZE + 1, 8);
}

void checker_begin(Checker *checker, const Attempt *attempt) {
    Checker *c = checker;
    flush_filters(c);
    free_workers(c);
    restore_proved_input(c);
    FOR_EACH (buffer, c->buffers) {
        shadow_undo(*buffer);
        shadow_clear(*buffer, false);
    }
    c->attempt = *attempt;
    c->attempts++;
    c->wants_trace = 0;
    c->contended = c->is_superseded = false;
    c->shared_races = 0;
    c->gaps = 0;
    c->local_units = (uint32_t)MIN(attempt->stack_bytes, MAX_TAINTED_LOCAL_BYTES) / LOCAL_TAINT_BYTES;
    c->workers = aligned_alloc(_Alignof(WorkerChecker), attempt->workers * sizeof *c->workers);
    if (!c->workers) out_of_memory();
    memset(c->workers, 0, attempt->workers * sizeof *c->workers);
    epochs_begin(c);
    resolve_origins(c);
    classify_sites(c);
    shadow_plan(c);
    aliasing_begin(c);
    order_begin(c, attempt->exact || has_needed_flags(c));
    c->watches_global = needs_global_watch(c);
    doubts_begin(c);
}

bool checker_needs_exact(const Checker *checker) { return doubts_need_exact(checker); }

void checker_ask_to_follow(Checker *checker, unsigned kinds) { want_to_follow(checker, kinds); }

unsigned checker_kinds_wanted(const Checker *checker) { return checker->wants_trace; }

bool checker_wants_trace(const Checker *checker) {
    return atomic_load_explicit(&checker->wants_trace, memory_order_relaxed) ||
           atomic_load_explicit(&checker->is_superseded, memory_order_relaxed);
}

bool checker_shares_with_host(Checker *checker) {
    bool shares = false;
    pthread_mutex_lock(&checker->enlisting);
    FOR_EACH (buffer, checker->buffers) shares |= allocation_is_host_visible(*buffer);
    pthread_mutex_unlock(&checker->enlisting);
    return shares;
}

static bool has_faults(const Checker *c) {
    for (unsigned i = 0; i < c->attempt.workers; i++)
        FOR_EACH (block, c->workers[i].blocks)
            FOR_EACH (fault, (*block)->faults)
                if (fault->kind < FAULT_UNWRITTEN) return true;
    return false;
}

Verdict checker_verdict(Checker *checker, bool abandoned) {
    Checker *c = checker;
    flush_filters(c);
    bool has_open_doubts = doubts_review(c);
    if (follows_unwritten(c) && has_faults(c)) want_trace(c); /* only that notes the loads that a fault explains */
    if (c->wants_trace) return VERDICT_NEEDS_TRACE;
    if (has_open_doubts) return VERDICT_NEEDS_RETRY;
    bool depends_on_schedule = c->contended || c->has_global_atomics;
    if (c->attempt.workers > 1 && (abandoned || (depends_on_schedule && has_faults(c)))) return VERDICT_NEEDS_EXACT;
    return VERDICT_FINAL;
}

void checker_finish(Checker *checker, LaunchResult *result) {
    Checker *c = checker;
    FOR_EACH (buffer, c->buffers)
        if (follows_unwritten(c)) init_map_overwritten(&(*buffer)->init, 0, (*buffer)->size);
    Faults faults = merge_faults(c);
    Scene scene = scene_of(c);
    if (faults.count) submit_findings(&scene, &faults, result);
    result->found_errors |= c->attempt.proof && c->attempt.proof->found_errors;
    FOR_EACH (fault, faults) {
        if (fault->kind != FAULT_RACE) continue;
        note_reported_race(c, &fault->object);
    }
    faults_free(&faults);
    result->signalling = c->signalling;
    note_gaps(c);
    take_early_accesses(c, result);
    FOR_EACH (buffer, c->buffers) {
        Footprint *footprint = VEC_PUSH(result->footprints, shadow_footprint(*buffer));
        settle_footprint(footprint);
        if (c->attempt.proof) proof_account(c->attempt.proof, footprint);
        shadow_clear(*buffer, true);
    }
    doubts_finish(c);
    aliasing_end(c);
    free_workers(c);
    VEC_FREE(c->buffers);
    pthread_mutex_destroy(&c->enlisting);
    free(c->origins);
    free(c->limits);
    free(c);
}

BlockChecker *block_checker_new(Checker *checker, unsigned worker, uint8_t *shared, Exchange *exchange) {
    Checker *c = checker;
    BlockChecker *b = xcalloc(1, sizeof *b);
    *b = (BlockChecker){.checker = c, .worker = &c->workers[worker], .exchange = exchange};
    b->shared = shared;
    VEC_ADD(b->worker->blocks, b);
    b->limits =
        memcpy(xcalloc(c->attempt.site_count, sizeof *b->limits), c->limits, c->attempt.site_count * sizeof *b->limits);
    b->routes = xcalloc(c->attempt.site_count, sizeof *b->routes);
    b->limit_tried = xcalloc(c->attempt.site_count, sizeof *b->limit_tried);
    if (c->checks & CHECK_INIT && c->guards_shared)
        b->shared_init =
            (InitMap){.bits = xcalloc(c->shared_bytes / LINE_BYTES + 1, sizeof(uint64_t)), .size = c->shared_bytes};
    if (c->checks & CHECK_RACE && c->guards_shared) b->shared_tiles = shared_tiles_new(c);
    if (follows_unwritten(c))
        b->shared_taints = xcalloc(c->shared_bytes / sizeof(uint32_t) + 1, sizeof *b->shared_taints);
    if (c->attempt.tracks_taint)
        b->local_taints = xcalloc((size_t)c->local_units * c->threads_per_block, sizeof *b->local_taints);
    return b;
}

const SiteLimit *block_checker_limits(const BlockChecker *block) { return block->limits; }

bool check_block_stored(const BlockChecker *block) { return block->stored_globally; }

void check_block_resume(BlockChecker *block) {
    Checker *c = block->checker;
    block->stored_globally = false;
    bool keeps_turns = c->attempt.exact && !c->attempt.relay;
    if (keeps_turns && c->turns.count && VEC_LAST(c->turns).block == block->number) return;
    block->resume_time = ++block->worker->now;
    if (keeps_turns) VEC_ADD(c->turns, (Turn){block->resume_time, block->number});
}

void check_block_start(BlockChecker *block, uint64_t number) {
    const Checker *c = block->checker;
    block->number = number;
    block->worker->running_blocks++;
    if (c->attempt.relay) relay_start_block(block);
    check_block_resume(block);
    start_phase(block, block->resume_time);
    order_start_block(block);
    copies_start_block(block);
    forget_shared_limits(block);
    /* Thrust compares keys past the end of a tile, and drops the result. An undefined input still shows there. */
    int written = function_is_cccls(c->kernel.function) ? UINT8_MAX : 0;
    if (block->shared_init.bits)
        memset(block->shared_init.bits, written, (c->shared_bytes / LINE_BYTES + 1) * sizeof(uint64_t));
    settle_shared(block);
    if (block->shared_taints)
        memset(block->shared_taints, 0, (c->shared_bytes / sizeof(uint32_t) + 1) * sizeof *block->shared_taints);
    if (!c->attempt.tracks_taint) return;
    memset(block->local_taints, 0, (size_t)c->local_units * c->threads_per_block * sizeof *block->local_taints);
}

void check_block_pause(BlockChecker *block, bool finished) {
    if (finished && block->cluster) cluster_leave(block, true);
    conflict_filter_between_blocks(block->checker, block->worker);
    block->worker->running_blocks -= finished;
    if (block->checker->attempt.relay) relay_pause_block(block, finished);
}
