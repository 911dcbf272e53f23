/* pending.c - keeps operations in their order until the results of the launches among them are known. */
#include "check/gpu/plan.h"

/* Each may have a launch in flight, and some of those are left for others. */
enum { MAX_PENDING = MAX_INFLIGHT / 2 };

bool gpu_checker_has_pending(const GpuChecker *checker) { return checker->pending_count; }

static void hold_unwritten(const LaunchPlan *plan) {
    FOR_EACH (entry, plan->table.entries) {
        if (entry->object.kind != OBJECT_GLOBAL || !entry->object.allocation->init.bits) continue;
        Hold hold = {entry->object.allocation, plan->kernel, ordering_stream(plan), plan->queued.number,
                     entry->may_write && entry->shadows.bits};
        Hold *known = NULL;
        FOR_EACH (each, plan->checker->holds)
            if (each->allocation == hold.allocation) known = each;
        if (!known) {
            VEC_ADD(plan->checker->holds, hold);
            continue;
        }
        hold.is_changed |= known->is_changed;
        if (known->kernel != hold.kernel || known->stream != hold.stream) hold.stream = NULL;
        *known = hold;
    }
}

static void release_holds(GpuChecker *checker, uint64_t number) {
    size_t kept = 0;
    FOR_EACH (hold, checker->holds)
        if (hold->number > number) checker->holds.items[kept++] = *hold;
    checker->holds.count = kept;
}

/* After a launch with errors its buffers count as written, so even one that only reads them matters to the next that
 * has guards. But a kernel that runs again and again over the same holes has nothing new to learn. */
bool plan_is_premature(const LaunchPlan *plan) {
    FOR_EACH (hold, plan->checker->holds) {
        bool is_routine = hold->kernel == plan->kernel && hold->stream && hold->stream == ordering_stream(plan) &&
                          mirror_is_steady(hold->allocation);
        FOR_EACH (entry, plan->table.entries)
            if (entry->object.allocation == hold->allocation &&
                (entry->is_proved ? entry->may_write && hold->is_changed : !is_routine))
                return true;
    }
    return false;
}

/* false: it is still running, and the host need not wait. */
static bool conclude(GpuChecker *checker, Pending *pending, uint64_t awaited) {
    while (pending->inflight) {
        bool is_over = has_ended(ticket_of(pending->inflight)), may_wait_for_host = false;
        if (!is_over && pending->plan.queued.number > awaited) return false;
        if (!is_over) {
            is_over = inflight_await(checker, pending->inflight, launch_patience(pending, &may_wait_for_host));
            pending->inflight->holds_others_up = may_wait_for_host;
        }
        if (checker->unheard.count && has_ended(ticket_of(checker->unheard.items[0]))) inflight_hear(checker);
        if (is_over && pending->plan.may_repeat) pace_note_end(&pending->plan.kernel->pace, pending->plan.launch);
        launch_conclude(pending, is_over);
    }
    return true;
}

static void advance(GpuChecker *checker, uint64_t awaited) {
    if (atomic_exchange(&checker->is_settling, true)) return;
    for (Pending *pending; (pending = checker->first_pending);) {
        if (!conclude(checker, pending, awaited)) break;
        checker->first_pending = pending->next;
        if (!pending->next) checker->last_pending = NULL;
        release_holds(checker, pending->plan.queued.number);
        checker->machine->finish(pending->plan.queued.job, pending->plan.queued.result);
        VEC_FREE(pending->plan.table.entries);
        free(pending);
        checker->pending_count--;
    }
    checker->is_settling = false;
}

void gpu_checker_settle(GpuChecker *checker, uint64_t number) {
    if (checker->is_settling) return;
    advance(checker, number);
    inflight_hear(checker);
}

void gpu_checker_make_way(GpuChecker *checker) {
    if (!checker->first_pending) return;
    bool is_full = checker->pending_count >= MAX_PENDING;
    advance(checker, MAX(checker->due_number, is_full ? checker->first_pending->plan.queued.number : 0));
}

static void enqueue(GpuChecker *checker, Pending *pending) {
    *(checker->last_pending ? &checker->last_pending->next : &checker->first_pending) = pending;
    checker->last_pending = pending;
    checker->pending_count++;
}

void gpu_checker_defer(GpuChecker *checker, void *job, uint64_t number) {
    Pending *pending = xcalloc(1, sizeof *pending);
    pending->plan.queued = (QueuedLaunch){.job = job, .number = number};
    enqueue(checker, pending);
}

int gpu_checker_launch(GpuChecker *checker, GuardedKernel *kernel, const char *name, const char *why,
                       const QueuedLaunch *queued) {
    checker->is_launching = true;
    Pending *pending = xcalloc(1, sizeof *pending);
    LaunchPlan *plan = &pending->plan;
    *plan = (LaunchPlan){.checker = checker, .kernel = kernel, .launch = queued->launch, .queued = *queued};
    int status = launch_start(pending, name, why);
    if (pending->inflight) hold_unwritten(plan);
    if (pending->inflight && plan->may_repeat) pace_note_start(&kernel->pace);
    /* No later call could be relied on to come first, or to mean the same stream. */
    bool is_last_chance = checker->has_libraries || queued->stream_is_per_thread;
    if (is_last_chance) gpu_checker_flush(checker);
    /* The history will take every buffer as written, and must do so before there are new ones. */
    bool is_due = (pending->comes_last && is_last_chance) || queued->result->writes_unseen ||
                  (plan->prepared && plan->prepared->features.writes_anywhere);
    if (pending->comes_last) checker->due_number = queued->number;
    enqueue(checker, pending);
    advance(checker, is_due ? UINT64_MAX : 0);
    checker->is_launching = false;
    return status;
}
