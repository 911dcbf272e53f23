/* launch.c - starts a launch as it was planned, and reads back what it did. */
#include "check/gpu/filters.h"
#include "check/gpu/plan.h"
#include "check/prove/precedents.h"
#include "diag/unchecked.h"
#include "options/options.h"
#include "os/i18n.h"

#include <string.h>

#define MILLISECOND 1000000ULL
#define SECOND (1000 * MILLISECOND)

/* A launch's staging has its Setup, then its objects, then the samples of a few of those. */
#define STAGED_OBJECTS ROUND_UP(sizeof(Setup), _Alignof(DeviceObject))
enum { MAX_STAGED_SAMPLES = 16 };

/* With a time limit, even the program's own code is followed, to say which kernel was running. */
static int start_as_it_is(const LaunchPlan *plan, const char *name) {
    GpuChecker *checker = plan->checker;
    int status = checker->machine->start(plan->queued.job, NULL, NULL);
    InFlight *inflight = !status && plan->launch->interruptible ? inflight_take(checker, name, plan->launch) : NULL;
    if (inflight) inflight_join_batch(checker, inflight, plan->queued.stream);
    if (inflight) VEC_ADD(checker->unheard, inflight);
    plan->queued.result->found_errors |= status != 0;
    return status;
}

static int run_unchecked(const LaunchPlan *plan, const char *name, const char *why) {
    if (plan->launch->checks) {
        char *quoted = short_kernel_name(name), *message = format_string(_("kernel %s, %s"), quoted, why);
        unchecked_note(name, message);
        free(message);
        free(quoted);
    }
    changes_note(NULL);
    plan->checker->has_untracked = plan->queued.result->reads_unseen = plan->queued.result->writes_unseen = true;
    return start_as_it_is(plan, name);
}

static DeviceObject *staged_objects(const InFlight *inflight) {
    return (DeviceObject *)(inflight->staging.bytes + STAGED_OBJECTS);
}

static uint64_t object_bytes(const LaunchPlan *plan) { return plan->table.entries.count * sizeof(DeviceObject); }

static size_t count_sampled(const LaunchPlan *plan) {
    size_t count = 0;
    FOR_EACH (entry, plan->table.entries) count += entry->is_sampled;
    return count;
}

static void stage_objects(LaunchPlan *plan, const InFlight *inflight) {
    GpuChecker *checker = plan->checker;
    const ObjectTable *table = &plan->table;
    uint64_t start = checker->workspace.address;
    DeviceObject *objects = staged_objects(inflight);
    FOR_EACH (entry, table->entries) {
        DeviceObject *shadows = &entry->shadows;
        shadows->base = entry->object.base;
        shadows->size = entry->object.size;
        if (entry->object.kind == OBJECT_GLOBAL) {
            shadows->cells += shadows->cells ? start : 0;
            shadows->names += shadows->names ? start : 0;
            shadows->samples += shadows->samples ? start : 0;
            bool has_holes = shadows->bits && entry->object.allocation->init.bits; /* it may have been filled since */
            shadows->bits = has_holes ? mirror_update(checker, entry->object.allocation) : 0;
        }
        objects[entry - table->entries.items] = *shadows;
    }
}

static void stage_setup(const LaunchPlan *plan, const InFlight *inflight) {
    const GpuChecker *checker = plan->checker;
    const ObjectTable *table = &plan->table;
    uint64_t start = checker->workspace.address, blocks = 1;
    while (blocks < dim3_volume(plan->launch->grid) && blocks < 1 << MAX_BLOCK_BITS) blocks *= 2;
    Setup setup = {.signals = inflight->signals_address,
                   .objects = start,
                   .owners = start + table->owners,
                   .slots = start + table->slots,
                   .slot_bytes = table->slot_bytes,
                   .copy_waits = table->copy_waits,
                   .fences = start + table->fences,
                   .heap = checker->heap,
                   .block_mask = (blocks - 1) << BLOCK_SHIFT,
                   .first_sorted = table->first_sorted,
                   .object_count = (uint32_t)table->entries.count,
                   .slot_count = table->slot_count,
                   .fence_mask = table->fence_count - 1,
                   .trusts_untracked = table->has_untracked_argument || table->entries.count == MAX_OBJECTS ||
                                       (checker->has_untracked && !table->unresolved)};
    if (table->entries.count == MAX_OBJECTS)
        note_unchecked_in(plan, _("some of the buffers that kernel %s can reach, which are too many"));
    memcpy(inflight->staging.bytes, &setup, sizeof setup);
}

/* All in the launch's own stream, where the workspace's last user has come first. */
static void send_staged(LaunchPlan *plan, const InFlight *inflight) {
    Workspace *workspace = &plan->checker->workspace;
    uint64_t bytes = object_bytes(plan);
    stage_setup(plan, inflight);
    if (is_wholly_proved(plan))
        memset(staged_objects(inflight), 0, bytes);
    else
        stage_objects(plan, inflight);
    Move moves[] = {{inflight->results, inflight->staging.address, sizeof(Setup)},
                    {workspace->address, inflight->staging.address + STAGED_OBJECTS, bytes},
                    {workspace->address + bytes, 0, plan->table.zeroed - bytes}};
    plan->checker->machine->move(plan->queued.stream, moves, is_wholly_proved(plan) ? 1 : COUNT_OF(moves));
    if (is_wholly_proved(plan) && !plan->may_repeat) return;
    workspace->user = ticket_of(inflight);
    workspace->stream = ordering_stream(plan);
}

/* Before the next launch has the workspace. The Setup comes back with the batch. */
static void fetch_from_workspace(LaunchPlan *plan, const InFlight *inflight) {
    Move moves[1 + MAX_STAGED_SAMPLES];
    size_t count = 0;
    uint64_t at = STAGED_OBJECTS + object_bytes(plan);
    if (plan->table.unwritten || plan->prepared->features.looks_up || plan->table.unresolved)
        moves[count++] =
            (Move){inflight->staging.address + STAGED_OBJECTS, plan->checker->workspace.address, object_bytes(plan)};
    FOR_EACH (entry, plan->table.entries) {
        if (!entry->is_sampled || at + sizeof(Samples) > inflight->staging.size) continue;
        entry->samples = (const Samples *)(inflight->staging.bytes + at);
        moves[count++] = (Move){inflight->staging.address + at, entry->shadows.samples, sizeof(Samples)};
        at += sizeof(Samples);
    }
    if (count) plan->checker->machine->move(plan->queued.stream, moves, count);
}

static void copy_input(const LaunchPlan *plan, bool restores) {
    FOR_EACH (entry, plan->table.entries) {
        if (!entry->copy) continue;
        ByteRange whole;
        ByteRanges ranges = ranges_to_copy(plan, entry, &whole);
        FOR_EACH (range, ranges) {
            uint64_t live = entry->object.base + range->begin,
                     kept = plan->checker->workspace.address + entry->copy + range->begin;
            plan->checker->machine->copy(plan->queued.stream, restores ? live : kept, restores ? kept : live,
                                         range->end - range->begin);
        }
    }
}

static int start(LaunchPlan *plan, InFlight *inflight) {
    const Machine *machine = plan->checker->machine;
    struct {
        uint64_t results;
        Bounds bounds[MAX_BOUNDS];
    } context = {.results = inflight->results};
    if (needs_read_back(plan)) send_staged(plan, inflight);
    FOR_EACH (entry, plan->table.entries) {
        uint64_t object =
            plan->checker->workspace.address + (uint64_t)(entry - plan->table.entries.items) * sizeof(DeviceObject);
        FOR_EACH_LANE (origin, entry->object.allocation ? entry->origins : 0)
            context.bounds[origin] =
                (Bounds){entry->object.base, entry->object.kind == OBJECT_FREED ? 0 : entry->object.size, object};
    }
    if (plan->may_repeat) copy_input(plan, false);
    int status = machine->start(plan->queued.job, plan->lowered->code, &context);
    if (!status && !is_wholly_proved(plan)) fetch_from_workspace(plan, inflight);
    inflight_join_batch(plan->checker, inflight, plan->queued.stream);
    return status;
}

/* A kernel that counts time is often there to be caught running. */
uint64_t launch_patience(const Pending *pending, bool *may_wait_for_host) {
    const LaunchPlan *plan = &pending->plan;
    const Features *features = &plan->prepared->features;
    bool polls_host = features->waits && features->talks_to_host && plan->table.uses_host_memory;
    bool is_held_up = inflight_may_be_waiting(plan->checker);
    *may_wait_for_host = polls_host || is_held_up;
    if (is_held_up) return 0;
    if (polls_host || (features->summary.reads_clock && !features->waits)) return 2 * MILLISECOND;
    *may_wait_for_host = true;
    return features->waits || plan->queued.may_be_held_up ? SECOND : 30 * SECOND;
}

static InFlight *take_inflight(const LaunchPlan *plan) {
    InFlight *inflight = inflight_take(plan->checker, plan->kernel->function->name, plan->launch);
    if (!inflight) return NULL;
    uint64_t staged =
        STAGED_OBJECTS + object_bytes(plan) + MIN(count_sampled(plan), MAX_STAGED_SAMPLES) * sizeof(Samples);
    if (needs_read_back(plan) && !staging_take(plan->checker, inflight, staged)) {
        inflight_release(plan->checker, inflight);
        return NULL;
    }
    size_t bytes = plan->kernel->function->argument_bytes;
    inflight->launch.arguments = memcpy(xcalloc(bytes + 1, 1), plan->launch->arguments, bytes);
    inflight->kernel = plan->kernel;
    inflight->prepared = plan->prepared;
    inflight->lowered = plan->lowered;
    return inflight;
}

static void hand_table_to(InFlight *inflight, LaunchPlan *plan) {
    inflight->table = plan->table;
    plan->table = (ObjectTable){0};
}

static void leave_in_flight(LaunchPlan *plan, InFlight *inflight) {
    FOR_EACH (entry, plan->table.entries)
        if (entry->object.kind == OBJECT_GLOBAL && entry->may_write && entry->shadows.bits)
            note_unchecked_in(plan, _("what kernel %s left unwritten, since heddle did not wait for it"));
    account_for_guards(plan, NULL, NULL);
    plan->kernel->is_always_traced |= plan->may_repeat;
    if (plan->may_repeat)
        note_unchecked_in(plan, _("the values of one launch of kernel %s, which heddle did not wait for"));
    hand_table_to(inflight, plan);
    VEC_ADD(plan->checker->unheard, inflight);
}

static void read_back(LaunchPlan *plan, InFlight *inflight, const Setup *setup) {
    if (setup->wants_trace && plan->kernel->is_library_kernel && !plan->lowered->variant.tracks_taint)
        note_unchecked_in(plan, _("undefined values and NaNs in kernel %s, a library's that could not be run again"));
    account_for_guards(plan, setup, staged_objects(inflight));
    offer_as_precedent(plan, setup, inflight->signals->has_faults);
    hand_table_to(inflight, plan);
    report_inflight(plan->checker, inflight, plan->queued.result);
    inflight_release(plan->checker, inflight);
}

/* Waits for all that is in the launch's stream. */
static void drain(const LaunchPlan *plan, InFlight *inflight) {
    inflight->signals->is_done = false;
    inflight->signaller = (Ticket){0};
    inflight_join_batch(plan->checker, inflight, plan->queued.stream);
    inflight_await(plan->checker, inflight, 30 * SECOND);
}

/* A GPU does not say what it met, and compiles too slowly to try each kind. So the others serve later launches. */
static void follow_everything(LaunchPlan *plan) {
    plan->follows |= FOLLOW_ALL | FOLLOW_PARTIAL_MASKS | FOLLOW_WHOLE_MASKS | FOLLOW_NONFINITE;
    follow_was_needed(&plan->kernel->followed, plan->follows);
}

static void put_back(LaunchPlan *plan, InFlight *inflight) {
    copy_input(plan, true);
    FOR_EACH (entry, plan->table.entries)
        if (entry->object.kind == OBJECT_GLOBAL && entry->shadows.bits) mirror_forget_changes(entry->object.allocation);
    drain(plan, inflight); /* the next attempt will reuse the workspace that the copies are read from */
    clear_records(plan->checker, inflight);
}

/* A repeat is pending even if it has nothing to read back, since the program may already have waited for the first. */
static int attempt(Pending *pending, bool is_repeat) {
    LaunchPlan *plan = &pending->plan;
    const char *name = plan->kernel->function->name, *problem = plan_launch(plan);
    if (problem) return run_unchecked(plan, name, problem);
    note_planned_writes(plan);
    if (!plan->lowered) {
        account_for_proof(plan);
        account_for_guards(plan, NULL, NULL);
        return start_as_it_is(plan, name);
    }
    InFlight *inflight = take_inflight(plan);
    if (!inflight) return run_unchecked(plan, name, _("whose shadow does not fit on the GPU"));
    if (start(plan, inflight)) {
        VEC_ADD(plan->checker->unheard, inflight);
        return run_unchecked(plan, name, _("whose checked form cannot be launched"));
    }
    if (!plan->may_repeat) account_for_proof(plan);
    pending->earlier_failure = plan->checker->failure;
    pending->comes_last =
        plan->may_repeat || plan->prepared->features.summary.stops || count_sampled(plan) > MAX_STAGED_SAMPLES;
    if (needs_read_back(plan) || is_repeat)
        pending->inflight = inflight;
    else
        leave_in_flight(plan, inflight);
    return 0;
}

void launch_conclude(Pending *pending, bool is_over) {
    LaunchPlan *plan = &pending->plan;
    InFlight *inflight = pending->inflight;
    const Setup *setup = is_over ? (const Setup *)inflight->staging.bytes : NULL;
    pending->inflight = NULL;
    bool follows_failure = plan->checker->failure != pending->earlier_failure; /* a GPU would not have run it */
    if (setup && follows_failure) clear_records(plan->checker, inflight);
    bool wants_trace = setup && (setup->wants_trace || stress_is_asked()) && plan->may_repeat && !setup->is_ending;
    if (setup && !follows_failure && (wants_trace || setup->suspects)) {
        note_suspects(plan->kernel, &plan->lowered->variant.filtering, setup->suspects);
        if (wants_trace) follow_everything(plan);
        put_back(plan, inflight);
        attempt(pending, true);
        if (!pending->inflight) drain(plan, inflight); /* it runs unchecked */
        inflight_release(plan->checker, inflight);
        return;
    }
    if (plan->may_repeat) account_for_proof(plan);
    if (setup)
        read_back(plan, inflight, setup);
    else
        leave_in_flight(plan, inflight);
}

int launch_start(Pending *pending, const char *name, const char *why) {
    LaunchPlan *plan = &pending->plan;
    precedents_note_start(plan->queued.result);
    if (!plan->kernel || !plan->launch->checks) return run_unchecked(plan, name, why);
    plan->prepared = guarded_prepared(plan->kernel, plan->launch->block);
    const Features *features = &plan->prepared->features;
    if (features->problem) return run_unchecked(plan, name, features->problem);
    FOR_EACH (message, features->unchecked) unchecked_note(name, *message);
    if (plan->launch->checks & CHECK_RACE && run_options_inherited()->strict)
        unchecked_note(NULL, _("the further data races of --strict, which heddle looks for only on the CPU"));
    plan->follows = follow_at_first(&plan->kernel->followed);
    if (stress_is_asked()) {
        plan->follows &= ~(unsigned)FOLLOW_ALL;
        plan->kernel->is_always_traced = false;
    }
    plan->checks = plan->launch->checks & ~features->lost_checks;
    return attempt(pending, false);
}
