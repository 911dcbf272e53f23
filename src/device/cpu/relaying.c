/* relaying.c - whether an exact attempt is worth a relay of workers. See check/cpu/relay.h. */
#include "check/cpu/relay.h"
#include "device/cpu/observing.h"
#include "device/cpu/run.h"
#include "options/groups.h"

/* A few times what it costs for the records to move to another core. */
enum { MIN_BLOCK_NANOSECONDS = 4000 };

bool deserves_relay(const Execution *run) {
    return !run->needs_one_worker && run->kernel->block_nanoseconds >= MIN_BLOCK_NANOSECONDS &&
           !run->kernel->summary.launches && !run->cluster.x && !observing_flags() && !stress_is_asked() &&
           relay_is_possible(run->checker, run->code->sites, run->code->info->site_count);
}

void end_timed_attempt(Execution *run, uint64_t nanoseconds) {
    uint64_t finished = 0;
    for (unsigned i = 0; i < run->worker_count; i++) finished += run->workers[i]->finished;
    uint64_t busy = run->relay ? relay_busy_nanoseconds(run->relay) : nanoseconds * run->worker_count;
    if (finished) run->kernel->block_nanoseconds = busy / finished;
    run->needs_one_worker |= run->relay && relay_was_given_up(run->relay);
    free(run->relay);
    run->relay = NULL;
}
