/* grid.c - a worker's share of a launch. It takes blocks in order, in chunks, and runs each to its end. A block that
 * waits for another is set aside while the worker starts more, up to as many as a GPU would hold at once. */
#include "check/cpu/relay.h"
#include "device/cpu/observing.h"
#include "device/cpu/units.h"
#include "options/groups.h"
#include "os/clock.h"
#include "os/workers.h"

#include <sched.h>
#include <time.h>

/* An H100's. */
enum { GPU_MULTIPROCESSORS = 132, BLOCKS_PER_MULTIPROCESSOR = 32, THREADS_PER_MULTIPROCESSOR = 2048 };
/* A waiting loop may need a few turns to see what has not changed. */
enum { IDLE_SWEEPS = 8, NAP_NANOSECONDS = 50000 };
#define HOST_PATIENCE_NANOSECONDS 5000000000ULL
#define WORKER_DONE UINT64_MAX

static _Thread_local Worker *running_worker __attribute__((tls_model("initial-exec")));

void worker_stop(Worker *worker, LaunchStatus status) {
    worker->status = MAX(worker->status, status);
    atomic_fetch_or(&stop_request, STOP_ATTEMPT);
    siglongjmp(worker->escape, 1);
}

void cpu_claim_fault(void) {
    if (running_worker) worker_stop(running_worker, LAUNCH_ILLEGAL_ADDRESS);
}

static void stop_if_asked(Worker *worker) {
    const Execution *run = worker->run;
    int request = atomic_load_explicit(&stop_request, memory_order_relaxed);
    if (request & STOP_INTERRUPT) describe_thread_states(worker, 0, 0, 0);
    if (request || (run->checker && checker_wants_trace(run->checker)))
        worker_stop(worker, request & STOP_INTERRUPT ? LAUNCH_INTERRUPTED : LAUNCH_OK);
}

void stop_this_worker_if_asked(void) { stop_if_asked(running_worker); }

static BlockState advance(Worker *worker, size_t position) {
    Resident *r = worker->current = worker->residents.items[position];
    const Compiled *code = worker->run->code;
    BlockState state = BLOCK_FINISHED;
    if (code->block)
        code->block(&r->context);
    else
        state = schedule_block(r);
    if (r->context.alerts & ALERT_MISALIGNED) worker_stop(worker, LAUNCH_MISALIGNED);
    if (r->context.alerts & ALERT_STORED_NONFINITE) checker_ask_to_follow(worker->run->checker, FOLLOW_NONFINITE);
    if (r->context.alerts & ALERT_HAZARD) checker_ask_to_follow(worker->run->checker, FOLLOW_HAZARDS);
    if (r->cluster && cluster_settle(r, state == BLOCK_FINISHED)) state = MIN(state, BLOCK_WAITS);
    if (r->checker) check_block_pause(r->checker, state == BLOCK_FINISHED);
    if (code->waits && state < BLOCK_SPINS) worker->run->changes++;
    if (code->waits && state != BLOCK_ONLY_WAITS) worker->run->progress++;
    if (state == BLOCK_FINISHED) {
        if (r->trace) observe_block_end(r, true);
        worker->finished += r->context.neighbours;
        for (worker->running--; position < worker->running; position++)
            worker->residents.items[position] = worker->residents.items[position + 1];
        worker->residents.items[position] = r;
    }
    return state;
}

/* Launches repeat, and a worker that gets the same blocks again finds their data in its own cache. */
void share_out_blocks(Execution *run) {
    bool needs_order = run->code->waits || run->patience || run->next_block || run->observer || run->relay ||
                       run->code->info->has_shadows;
    run->has_shares = run->worker_count > 1 && !needs_order;
    uint64_t chunks = (run->block_count + run->chunk - 1) / run->chunk, end = 0;
    for (unsigned i = 0; run->has_shares && i < run->worker_count; i++) {
        atomic_store_explicit(&run->workers[i]->next_chunk, end, memory_order_relaxed);
        end += (chunks - end) / (run->worker_count - i);
        run->workers[i]->end_chunk = end;
    }
}

/* Returns its first block. `next_block` counts those taken, so if it allows a chunk, some share has one. */
static uint64_t take_chunk(const Worker *worker) {
    Execution *run = worker->run;
    if (run->relay) relay_move_on(run->relay, worker->index, run->next_block);
    uint64_t first = atomic_fetch_add(&run->next_block, run->chunk);
    if (!run->has_shares || first >= run->block_count) return first;
    for (unsigned i = worker->index;; i = (i + 1) % run->worker_count) {
        Worker *owner = run->workers[i];
        if (atomic_load_explicit(&owner->next_chunk, memory_order_relaxed) >= owner->end_chunk) continue;
        uint64_t chunk = atomic_fetch_add_explicit(&owner->next_chunk, 1, memory_order_relaxed);
        if (chunk < owner->end_chunk) return chunk * run->chunk;
    }
}

static void sweep_waiting(Worker *worker, size_t start) {
    for (size_t i = start; i < worker->running;) {
        stop_if_asked(worker);
        if (worker->residents.items[i]->checker) check_block_resume(worker->residents.items[i]->checker);
        i += advance(worker, i) != BLOCK_FINISHED;
    }
}

/* Its blocks take turns while its barriers open, so that few clusters need be in memory at once. */
static void run_cluster(Worker *worker, uint64_t first) {
    enum { MAX_SWEEPS = 1 << 12 };
    size_t start = worker->running;
    const Cluster *cluster = cluster_start(worker, first);
    for (unsigned sweeps = 0, idle = 0; cluster->running && idle < 2 && sweeps < MAX_SWEEPS; sweeps++) {
        uint64_t before = cluster->events;
        sweep_waiting(worker, start);
        idle = cluster->events == before ? idle + 1 : 0;
    }
}

/* Returns whether there were any left. */
static bool start_blocks(Worker *worker) {
    Execution *run = worker->run;
    uint64_t at_once = (uint64_t)GPU_MULTIPROCESSORS *
                       MIN(BLOCKS_PER_MULTIPROCESSOR, THREADS_PER_MULTIPROCESSOR / (run->warps * WARP_SIZE));
    if (worker->running * run->worker_count >= at_once || run->next_block >= run->block_count) return false;
    uint64_t first = take_chunk(worker);
    for (uint64_t number = first, end = MIN(first + run->chunk, run->block_count); number < end;) {
        stop_if_asked(worker);
        if (run->cluster.x) {
            run_cluster(worker, number);
            number += dim3_volume(run->cluster);
            continue;
        }
        BlockContext *context =
            &resident_start(worker, run->goes_backwards ? run->block_count - 1 - number : number)->context;
        context->neighbours =
            run->code->info->takes_neighbours ? (uint32_t)MIN(end - number, context->grid.x - context->index.x) : 1;
        number += context->neighbours;
        advance(worker, worker->running - 1);
    }
    if (run->patience) stop_if_too_slow(run);
    return first < run->block_count;
}

static bool all_stalled(const Execution *run, uint64_t progress) {
    for (unsigned i = 0; i < run->worker_count; i++) {
        uint64_t stalled_at = run->workers[i]->stalled_at;
        if (stalled_at != progress && stalled_at != WORKER_DONE) return false;
    }
    return run->progress == progress;
}

/* Memory that the host can reach may yet be changed, unless the host has long been waiting too. */
static bool is_hopeless(const Execution *run, uint64_t *since) {
    if (!run->checker || !(run->launch->checks & CHECK_SYNC)) return false;
    if (!checker_shares_with_host(run->checker) && !run->launch->concurrent) return true;
    if (!*since || !run->launch->host_waiters || !*run->launch->host_waiters) *since = clock_nanoseconds();
    return clock_nanoseconds() - *since > HOST_PATIENCE_NANOSECONDS;
}

static void work(Worker *worker) {
    Execution *run = worker->run;
    uint64_t seen = 0, stalled_since = 0;
    unsigned idle = 0;
    for (;;) {
        bool started = start_blocks(worker);
        /* Twice as many each time, so that n blocks that all wait for the last take n log n turns. */
        for (size_t more = worker->running; started && more > 1; more--) started = start_blocks(worker);
        if (!worker->running && run->next_block >= run->block_count) return;
        sweep_waiting(worker, 0);
        uint64_t progress = run->progress;
        if (progress != seen || started) stalled_since = idle = 0;
        seen = progress;
        if (++idle <= IDLE_SWEEPS) continue;
        worker->stalled_at = seen;
        if (!all_stalled(run, seen)) {
            sched_yield();
        } else if (is_hopeless(run, &stalled_since)) {
            for (size_t i = 0; i < worker->running; i++) report_deadlock(worker->residents.items[i]);
            worker_stop(worker, LAUNCH_DEADLOCK);
        } else {
            nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
        }
    }
}

void run_blocks(void *run, unsigned worker_index) {
    Worker *worker = ((Execution *)run)->workers[worker_index];
    if (sigsetjmp(worker->escape, false) == 0) {
        running_worker = worker;
        if (worker->run->code->info->flushes_to_zero) workers_flush_to_zero(true);
        work(worker);
        if (worker->run->relay) relay_move_on(worker->run->relay, worker_index, UINT64_MAX);
    }
    if (worker->run->code->info->flushes_to_zero) workers_flush_to_zero(false);
    private_sums_flush(&worker->private_sums, &worker->exchange);
    running_worker = NULL;
    if (worker->run->observer) observe_stopped_blocks(worker);
    worker->stalled_at = WORKER_DONE;
}
