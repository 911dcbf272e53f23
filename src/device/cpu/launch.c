/* launch.c - runs a launch: once if it is unchecked, else until the checker is content. */
#include "check/cpu/checkpoint.h"
#include "check/cpu/precedent.h"
#include "check/cpu/relay.h"
#include "check/prove/precedents.h"
#include "device/cpu/debugger.h"
#include "device/cpu/gpu_emulation.h"
#include "device/cpu/nested.h"
#include "device/cpu/observing.h"
#include "device/cpu/size_limits.h"
#include "device/cpu/units.h"
#include "diag/source.h"
#include "diag/status.h"
#include "options/options.h"
#include "os/clock.h"
#include "os/i18n.h"
#include "os/workers.h"

#include <string.h>

enum { CHUNKS_PER_WORKER = 16, MAX_CHUNK_THREADS = 1 << 16, MIN_CALL_STACK = 16 << 10 };
enum { EVEN_CHUNKS_PER_WORKER = 4 }; /* blocks with no loop take much the same time */
/* Frames are larger here than after nvcc's optimiser. */
enum { STACK_ALLOWANCE = 4 };

atomic_int stop_request;

static VEC(Worker *) workers;
static _Atomic uint64_t listening_since;

uint64_t cpu_listening_since(void) { return listening_since; }

void cpu_interrupt(void) { atomic_fetch_or(&stop_request, STOP_INTERRUPT); }

static void clear_output(Output *output) { output->text.length = output->parts.count = 0; }

static void prepare_workers(Execution *run) {
    while (workers.count < run->worker_count) {
        Worker *worker = aligned_alloc(_Alignof(Worker), sizeof *worker);
        if (!worker) out_of_memory();
        memset(worker, 0, sizeof *worker);
        worker->index = (unsigned)workers.count;
        VEC_ADD(workers, worker);
    }
    run->workers = workers.items;
    for (unsigned i = 0; i < run->worker_count; i++) {
        Worker *worker = run->workers[i];
        worker->run = run;
        worker->running = worker->finished = worker->stalled_at = 0;
        worker->status = LAUNCH_OK;
        clear_output(&worker->output);
        clear_output(&worker->error_output);
        text_free(&worker->message);
    }
}

static uint64_t blocks_started(const void *context) {
    const Execution *run = context;
    uint64_t next = run->next_block;
    return MIN(next, run->block_count);
}

static void keep_share(void *context, unsigned index) {
    const Execution *run = context;
    checker_keep_proved_input(run->checker, index, run->worker_count);
}

/* Whether it can be run again later, unchecked and unseen, with the same results. */
static bool is_repeatable(const Execution *run) {
    const KernelSummary *summary = &run->kernel->summary;
    return !run->patience && !run->follows && !summary->reads_clock && !summary->reads_activemask && !observing_flags();
}

static void run_again(void *kernel, const Launch *launch) {
    LaunchResult result = {0};
    cpu_kernel_run(kernel, launch, &result);
    launch_result_free(&result);
}

static void keep_proved_input(Execution *run) {
    bool may_be_retried = run->code->may_fail || run->patience || stress_is_asked();
    if ((is_repeatable(run) && checkpoint_join(run->checker, run->kernel, may_be_retried)) || !may_be_retried) return;
    uint64_t bytes = checker_proved_input(run->checker);
    if (bytes / run->worker_count >= MIN_BYTES_PER_WORKER)
        workers_run(run->worker_count, keep_share, run);
    else if (bytes)
        checker_keep_proved_input(run->checker, 0, 1);
}

static void begin_attempt(Execution *run, bool exact) {
    static uint64_t attempts;
    bool is_alone = cpu_is_debugged() || (exact && !deserves_relay(run));
    run->worker_count = is_alone ? 1 : workers_available(workers_deserved(run));
    if (exact && run->worker_count > 1) run->relay = relay_new(run->worker_count, stop_this_worker_if_asked);
    /* So that two attempts differ wherever the order of blocks matters, even with one worker. */
    run->goes_backwards = stress_is_asked() && ++attempts % 2 && !exact && !run->code->waits && !cpu_is_debugged();
    unsigned chunks = run->code->info->longest_path ? EVEN_CHUNKS_PER_WORKER : CHUNKS_PER_WORKER;
    run->chunk = run->code->waits || run->goes_backwards || run->relay
                     ? 1
                     : MAX(1, MIN(run->block_count / run->worker_count / chunks, MAX_CHUNK_THREADS / run->threads));
    if (run->cluster.x) run->chunk = ROUND_UP(run->chunk, dim3_volume(run->cluster));
    run->stopped_at = run->printed_bytes = 0;
    run->progress = run->changes = 1;
    prepare_workers(run);
}

/* Runs the blocks that the attempt has not run yet, which at first are all. */
static void continue_attempt(Execution *run, bool exact) {
    static uint64_t serials;
    const KernelInfo *info = run->code->info;
    run->serial = ++serials;
    run->stack_bytes = ROUND_UP(
        info->frame_bytes + (info->has_calls ? MAX(MIN_CALL_STACK, STACK_ALLOWANCE * run->launch->stack_size) : 0), 16);
    run->next_block = run->stopped_at;
    run->stopped_at = 0;
    describe_buffers(run);
    observe_attempt(run);
    if (run->checker)
        checker_begin(run->checker,
                      &(Attempt){run->code->sites, run->code->origins, info->site_count, info->origin_count,
                                 run->stack_bytes, run->worker_count, run->code->variant.flags & VARIANT_TAINT, exact,
                                 run->proof, &run->kernel->summary, run->follows, run->relay});
    run->patience = exact ? 0 : patience_for(run);
    if (run->proof) keep_proved_input(run);
    atomic_fetch_and(&stop_request, ~STOP_ATTEMPT);
    status_running(run->kernel->traits.name, run->block_count, blocks_started, run);
    share_out_blocks(run);
    run->started = run->demand->optimised ? 0 : clock_nanoseconds();
    bool listens = run->code->waits || run->code->talks_to_host;
    if (listens) listening_since = clock_nanoseconds();
    workers_run(run->worker_count, run_blocks, run);
    if (listens) listening_since = 0;
    if (run->started) note_lower_tier_time(run);
    status_idle();
}

static void attempt(Execution *run, bool exact) {
    begin_attempt(run, exact);
    continue_attempt(run, exact);
}

static LaunchStatus status_of(const Execution *run) {
    LaunchStatus status = LAUNCH_OK;
    for (unsigned i = 0; i < run->worker_count; i++) status = MAX(status, run->workers[i]->status);
    return status;
}

typedef struct {
    Printed part;
    const Text *text;
} OutputPart;

static int compare_pieces(const void *left, const void *right) {
    const Printed *a = &((const OutputPart *)left)->part, *b = &((const OutputPart *)right)->part;
    if (a->block != b->block) return a->block < b->block ? -1 : 1;
    return a->start < b->start ? -1 : 1;
}

/* In the order of the blocks, whichever workers ran them. */
static void gather_output(const Execution *run, bool errors, Text *to) {
    VEC(OutputPart) pieces = {0};
    for (unsigned i = 0; i < run->worker_count; i++) {
        const Output *output = errors ? &run->workers[i]->error_output : &run->workers[i]->output;
        FOR_EACH (part, output->parts) VEC_ADD(pieces, (OutputPart){*part, &output->text});
    }
    if (pieces.count) qsort(pieces.items, pieces.count, sizeof *pieces.items, compare_pieces);
    FOR_EACH (piece, pieces)
        text_append(to, piece->text->data + piece->part.start, piece->part.end - piece->part.start);
    VEC_FREE(pieces);
}

static void describe_interruption(const Execution *run, Text *message) {
    enum { WORKERS_SHOWN = 4 };
    unsigned long long finished = 0;
    for (unsigned i = 0; i < run->worker_count; i++) finished += run->workers[i]->finished;
    const char *name = run->kernel->traits.name;
    SrcLoc at = run->launch->at;
    unsigned long long blocks = run->block_count;
    if (at.file)
        text_printf(message, _("kernel `%s`, launched at %s:%u, had finished %llu of %llu blocks"), name,
                    source_shown_name(at.file), at.line, finished, blocks);
    else
        text_printf(message, _("kernel `%s` had finished %llu of %llu blocks"), name, finished, blocks);
    for (unsigned i = 0; i < MIN(run->worker_count, WORKERS_SHOWN); i++)
        text_printf(message, "%s", text_string(&run->workers[i]->message));
}

static bool compile(Execution *run, LaunchResult *result) {
    const Compiled *code = choose_code(run, &result->message);
    if (code && run->proof && !proof_fits_code(run->proof, code->origins, code->info->origin_count)) {
        text_printf(&result->message,
                    _("heddle's prover and its kernel compiler disagree about `%s`, which is a bug in heddle"),
                    run->kernel->traits.name);
        code = NULL;
    }
    if (code)
        run->code = code;
    else
        result->status = LAUNCH_CANNOT_RUN;
    return code != NULL;
}

static bool keeps_proof(const Execution *run) { return !(run->follows & (FOLLOW_ALL | FOLLOW_COPIES)); }

/* Before each attempt. A trace needs every guard, and so does memory that undefined bytes are copied to. */
static bool compile_checked(Execution *run, LaunchResult *result) {
    if (!keeps_proof(run)) run->proof = NULL;
    return compile(run, result);
}

static bool is_wholly_proved(const Execution *run) { return run->proof && run->proof->origins == ALL_ORIGINS; }

/* An observer is shown the faults of every launch. */
static void judge_conduct(const Execution *run, Conduct *conduct) {
    checker_judge_conduct(run->checker, conduct);
    bool is_observed = observing_flags() && conduct->has_findings;
    conduct->settles_accesses &= !is_wholly_proved(run) && !is_observed;
    conduct->settles_values &= !is_observed;
}

static void finish_checked(Execution *run, uint64_t nanoseconds, LaunchResult *result) {
    Prover *prover = run->kernel->prover;
    run->may_race_children = checker_may_race_children(run->checker);
    if (nanoseconds && !run->cluster.x) judge_conduct(run, &result->conduct);
    checker_finish(run->checker, result);
    if (result->conduct.skipped_accesses) { /* the next would make them */
        run->proof = prove_launch(prover, run->launch);
        result->conduct.settles_values &= is_wholly_proved(run);
    }
    prover_note_guarded_time(prover, nanoseconds);
    precedents_add(prover_precedents(prover), run->launch, result, nanoseconds);
}

static ProofBudget proof_budget(void) {
    return (ProofBudget){.blocks_per_interpretation = stress_is_asked() ? 1 : 16,
                         .credit = 1 << 16,
                         .steps_before_skipping = 1 << 23,
                         .may_assume_apart = true,
                         .hasher = fingerprint_of};
}

/* `launch` is the run's own, which loses the checks that an identical one has made needless. */
static void run_checked(Execution *run, Launch *launch, LaunchResult *result) {
    CpuKernel *kernel = run->kernel;
    CheckedKernel checked = {kernel->module->ir, kernel->function, kernel->module->addresses, kernel->shared_offsets,
                             kernel->dynamic_offset};
    if (!kernel->prover) kernel->prover = prover_new(&checked, proof_budget());
    precedents_note_start(result);
    run->proof = prove_by_identical(prover_precedents(kernel->prover), launch);
    if (run->proof)
        launch->checks &= ~(unsigned)(CHECK_INIT | CHECK_NUMERIC | CHECK_SYNC);
    else
        start_following(run);
    /* What malloc, a debugger or the host has seen cannot be put back, so then there is one attempt, and it is exact.
     */
    bool exact = kernel->summary.uses_heap || cpu_is_debugged();
    if (exact) run->follows |= FOLLOW_ALL;
    if (!run->proof && keeps_proof(run) && !run->launch->is_plain && !kernel->summary.launches && !run->cluster.x)
        run->proof = prove_launch(kernel->prover, run->launch);
    if (!compile_checked(run, result)) return;
    exact |= talks_to_host_memory(run);
    if (exact) run->follows |= FOLLOW_ALL;
    run->checker = checker_new(&checked, run->launch, exact);
    uint64_t nanoseconds = 0;
    while (compile_checked(run, result)) {
        checkpoint_go_back(run->checker, run_again);
        exact |= checker_needs_exact(run->checker);
        uint64_t started = is_wholly_proved(run) && !run->follows ? 0 : clock_nanoseconds();
        attempt(run, exact);
        uint64_t elapsed = started ? clock_nanoseconds() - started : 0;
        nanoseconds += elapsed;
        end_timed_attempt(run, elapsed);
        result->status = status_of(run);
        bool is_abandoned = result->status != LAUNCH_OK && result->status != LAUNCH_ASSERT;
        if (run->proof && run->proof->assumed_apart && *run->proof->pointers_meet && !(stop_request & STOP_INTERRUPT)) {
            checker_verdict(run->checker, true);
            run->needs_masks = false;
            run->proof = NULL;
            continue;
        }
        if (atomic_exchange(&run->needs_masks, false) && !(stop_request & STOP_INTERRUPT)) {
            checker_verdict(run->checker, true);
            follow_more(run);
            kernel->needs_masks = true;
            continue;
        }
        if (run->stopped_at && !is_abandoned) continue; /* better code has other sites, so from the start */
        Verdict verdict = checker_verdict(run->checker, is_abandoned);
        if (stress_is_asked() && verdict == VERDICT_FINAL && !exact) {
            verdict = run->follows & FOLLOW_ALL ? VERDICT_NEEDS_EXACT : VERDICT_NEEDS_TRACE;
            run->follows |= FOLLOW_ALL;
        }
        bool broke_proof = run->proof && result->status != LAUNCH_OK; /* it took every thread to run to its end */
        if ((verdict == VERDICT_FINAL && !broke_proof) || stop_request & STOP_INTERRUPT) break;
        if (broke_proof) run->proof = NULL;
        run->needs_one_worker |= verdict == VERDICT_NEEDS_EXACT;
        exact |= run->needs_one_worker;
        follow_more(run);
    }
    finish_checked(run, nanoseconds, result);
}

static void run_unchecked(Execution *run, LaunchResult *result) {
    if (!compile(run, result)) return;
    attempt(run, false);
    if (run->stopped_at && status_of(run) == LAUNCH_OK && compile(run, result)) continue_attempt(run, false);
    result->status = MAX(result->status, status_of(run));
}

void cpu_kernel_run(CpuKernel *kernel, const Launch *launch, LaunchResult *result) {
    if (!kernel->variants.count && !kernel_is_within_limits(kernel, &result->message)) {
        result->status = LAUNCH_CANNOT_RUN;
        return;
    }
    if (launch->checks && gpu_emulation_is_asked()) {
        gpu_emulation_run(kernel, launch, result);
        return;
    }
    Launch translated = *launch;
    if (launch->checks & CHECK_RACE && run_options_inherited()->strict) translated.checks |= CHECK_STRICT;
    translated.concurrent |= kernel->summary.launches; /* with its children */
    uint8_t *arguments = translate_registered(kernel, launch->arguments);
    if (arguments) translated.arguments = arguments;
    Execution run = {.kernel = kernel,
                     .launch = &translated,
                     .block_count = dim3_volume(launch->grid),
                     .threads = (uint32_t)dim3_volume(launch->block)};
    run.warps = ROUND_UP(run.threads, WARP_SIZE) / WARP_SIZE;
    if (runs_in_clusters(kernel, launch)) run.cluster = cluster_extent(kernel, launch);

    if (translated.checks)
        run_checked(&run, &translated, result);
    else
        run_unchecked(&run, result);
    if (run.observer) observer_finish(run.observer, result->status);
    gather_output(&run, false, &result->output);
    gather_output(&run, true, &result->error_output);
    if (result->status == LAUNCH_INTERRUPTED) describe_interruption(&run, &result->message);
    for (unsigned i = 0; i < run.worker_count && !result->message.length; i++)
        if (run.workers[i]->status == LAUNCH_CANNOT_RUN)
            text_printf(&result->message, "%s", text_string(&run.workers[i]->message));
    nested_run(&run, result);
    free(arguments);
}
