/* inflight.c - the launches in flight, each with its place for results, and the waits for them. */
#include "check/gpu/context.h"
#include "diag/display.h"
#include "diag/interruption.h"
#include "diag/journal.h"
#include "diag/source.h"
#include "os/clock.h"
#include "os/i18n.h"

#include <sched.h>
#include <stdio.h>
#include <time.h>

enum {
    INFLIGHT_PER_SLAB = 32,
    MILLISECOND = 1000000,
    SPINNING_MILLISECONDS = 100,
    STOPPING_MILLISECONDS = 1000,
    ROOM_MILLISECONDS = 20000
};

static void nap(void) { nanosleep(&(struct timespec){.tv_nsec = MILLISECOND}, NULL); }

GpuChecker *gpu_checker_new(const Machine *machine) {
    GpuChecker *checker = xcalloc(1, sizeof *checker);
    checker->machine = machine;
    return checker;
}

static bool add_inflight(GpuChecker *checker) {
    const Machine *machine = checker->machine;
    if (checker->inflight_count == MAX_INFLIGHT) return false;
    if (!checker->signals) checker->signals = machine->map(MAX_INFLIGHT * sizeof(Signals), &checker->signals_address);
    uint64_t slab =
        checker->signals ? machine->allocate(INFLIGHT_PER_SLAB * sizeof(Results) + 2 * sizeof(uint64_t)) : 0;
    if (!slab) return false;
    machine->clear(slab, INFLIGHT_PER_SLAB * sizeof(Results) + 2 * sizeof(uint64_t));
    if (!checker->heap) checker->heap = slab + INFLIGHT_PER_SLAB * sizeof(Results);
    for (unsigned i = 0; i < INFLIGHT_PER_SLAB; i++, checker->inflight_count++) {
        InFlight *inflight = &checker->inflight[checker->inflight_count];
        inflight->results = slab + i * sizeof(Results);
        inflight->signals = &checker->signals[checker->inflight_count];
        inflight->signals_address = checker->signals_address + checker->inflight_count * sizeof(Signals);
        inflight->next_idle = checker->idle;
        checker->idle = inflight;
        machine->upload(inflight->results + offsetof(Setup, signals), &inflight->signals_address,
                        sizeof inflight->signals_address);
    }
    return true;
}

InFlight *inflight_take(GpuChecker *checker, const char *name, const Launch *launch) {
    for (unsigned waited = 0; !checker->idle && waited < ROOM_MILLISECONDS; waited++) {
        inflight_hear(checker);
        if (checker->idle || add_inflight(checker)) break;
        if (checker->inflight_count < MAX_INFLIGHT || inflight_may_be_waiting(checker)) break;
        gpu_checker_flush(checker);
        if (!inflight_await(checker, checker->unheard.items[0], MILLISECOND)) continue;
        waited = 0;
    }
    InFlight *inflight = checker->idle;
    if (!inflight) return NULL;
    checker->idle = inflight->next_idle;
    inflight->signaller = (Ticket){0};
    *inflight->signals = (Signals){0};
    inflight->serial = ++checker->last_serial;
    inflight->name = name;
    inflight->launch = *launch;
    inflight->launch.arguments = NULL;
    inflight->is_taken = true;
    journal_change_backlog(BACKLOG_QUEUED, 1);
    return inflight;
}

void inflight_release(GpuChecker *checker, InFlight *inflight) {
    journal_change_backlog(BACKLOG_QUEUED, -1);
    inflight->is_taken = inflight->holds_others_up = false;
    staging_release(checker, inflight);
    free((void *)inflight->launch.arguments);
    VEC_FREE(inflight->table.entries);
    inflight->lowered = NULL;
    inflight->next_idle = checker->idle;
    checker->idle = inflight;
}

/* A signal costs the host and the device as much as a small launch does. */
void gpu_checker_flush(GpuChecker *checker) {
    if (!checker->batch.count) return;
    const InFlight *last = VEC_LAST(checker->batch);
    Move moves[MAX_MOVES];
    size_t count = 0;
    FOR_EACH (each, checker->batch) {
        InFlight *inflight = *each;
        if (inflight->staging.size)
            moves[count++] = (Move){inflight->staging.address, inflight->results, sizeof(Setup)};
        inflight->signaller = ticket_of(last);
    }
    if (count) checker->machine->move(checker->batch_stream, moves, count);
    checker->machine->signal(checker->batch_stream, last->signals_address + offsetof(Signals, is_done));
    checker->batch.count = 0;
}

bool gpu_checker_needs_flush(const GpuChecker *checker) { return checker->batch.count; }

void inflight_join_batch(GpuChecker *checker, InFlight *inflight, void *stream) {
    if (stream != checker->batch_stream) gpu_checker_flush(checker);
    checker->batch_stream = stream;
    VEC_ADD(checker->batch, inflight);
    if (checker->batch.count == MAX_MOVES || inflight->launch.interruptible) gpu_checker_flush(checker);
}

static bool is_released(Ticket launch) {
    return launch.inflight->serial != launch.serial || !launch.inflight->is_taken;
}

bool has_ended(Ticket launch) {
    if (!launch.inflight || is_released(launch)) return true;
    Ticket signaller = launch.inflight->signaller;
    if (!signaller.inflight || (!is_released(signaller) && !signaller.inflight->signals->is_done)) return false;
    atomic_thread_fence(memory_order_acquire);
    return true;
}

/* A wait in the driver would also show what kernels have printed, sooner than the program asks. */
bool inflight_await(GpuChecker *checker, const InFlight *inflight, uint64_t nanoseconds) {
    if (!inflight->signaller.inflight) gpu_checker_flush(checker);
    uint64_t start = clock_nanoseconds();
    for (unsigned naps = 0; !has_ended(ticket_of(inflight));) {
        uint64_t waited = clock_nanoseconds() - start;
        if (waited >= nanoseconds) return false;
        if (waited < (uint64_t)SPINNING_MILLISECONDS * MILLISECOND) {
            sched_yield();
            continue;
        }
        if (naps++ % SPINNING_MILLISECONDS == 0 && checker->machine->has_failed()) return false;
        nap();
    }
    return true;
}

bool inflight_may_be_waiting(const GpuChecker *checker) {
    FOR_EACH (each, checker->unheard)
        if ((*each)->holds_others_up && !has_ended(ticket_of(*each))) return true;
    return false;
}

static const InFlight *oldest_running(const GpuChecker *checker) {
    const InFlight *oldest = NULL;
    for (const InFlight *each = checker->inflight; each < checker->inflight + checker->inflight_count; each++)
        if (!has_ended(ticket_of(each)) && (!oldest || each->serial < oldest->serial)) oldest = each;
    return oldest;
}

LaunchStatus gpu_checker_failure(const GpuChecker *checker) { return checker->failure; }

void inflight_hear(GpuChecker *checker) {
    size_t kept = 0;
    FOR_EACH (each, checker->unheard) {
        InFlight *inflight = *each;
        if (!has_ended(ticket_of(inflight))) {
            checker->unheard.items[kept++] = inflight;
            continue;
        }
        if (inflight->signals->has_faults) {
            LaunchResult result = {0};
            report_inflight(checker, inflight, &result);
            fputs(text_string(&result.error_output), stderr);
            launch_result_free(&result);
        }
        inflight_release(checker, inflight);
    }
    checker->unheard.count = kept;
}

void gpu_checker_expect_untracked(GpuChecker *checker) { checker->has_untracked = checker->has_libraries = true; }

void gpu_checker_abandon(GpuChecker *checker) {
    checker->is_abandoned = true;
    checker->inflight_count = 0;
    VEC_FREE(checker->unheard);
    VEC_FREE(checker->spent);
}

bool gpu_checker_is_busy(const GpuChecker *checker) { return checker->is_launching || checker->is_settling; }

bool gpu_checker_interrupt(GpuChecker *checker, const char *cause) {
    const InFlight *running = oldest_running(checker);
    if (!running) return false;
    for (unsigned i = 0; i < checker->inflight_count; i++) checker->inflight[i].signals->must_stop = true;
    bool can_stop = running->lowered && running->lowered->variant.interruptible;
    for (unsigned waited = 0; can_stop && waited < STOPPING_MILLISECONDS && !running->signals->is_done; waited++) nap();
    SrcLoc loop = {0};
    if (can_stop && running->signals->stopped_at)
        loop = module_location(running->kernel->checked.module,
                               running->lowered->sites[running->signals->stopped_at].place);
    say_interruption(cause, running->name, running->launch.at, "");
    if (loop.file) display_say(_("its threads were in the loop at %s:%u"), source_shown_name(loop.file), loop.line);
    return true;
}
