/* following.c - which kinds of taint a launch follows. See check/following.h. */
#include "device/cpu/observing.h"
#include "device/cpu/run.h"

typedef struct {
    const CpuKernel *kernel;
    FollowHistory history;
} KernelHistory;

/* Few kernels have one. */
static FollowHistory *history_of(const CpuKernel *kernel) {
    static VEC(KernelHistory) all;
    FOR_EACH (each, all)
        if (each->kernel == kernel) return &each->history;
    return &VEC_PUSH(all, (KernelHistory){.kernel = kernel, .history.launches = 1})->history;
}

void start_following(Execution *run) {
    run->follows = run->kernel->needs_trace ? follow_at_first(history_of(run->kernel)) : 0;
    if (stress_is_asked()) run->follows &= ~(unsigned)FOLLOW_ALL;
}

/* Plain code is the reference, and an observer is shown where each taint arose. */
void follow_more(Execution *run) {
    unsigned kinds = checker_kinds_wanted(run->checker);
    if (!kinds) return;
    if (run->launch->is_plain || observing_flags()) kinds = FOLLOW_ALL;
    run->kernel->needs_trace = true;
    follow_was_needed(history_of(run->kernel), kinds);
    run->follows |= kinds;
}

uint32_t following_flags(const Execution *run) {
    return run->follows & FOLLOW_ALL ? VARIANT_TAINT
                                     : (run->follows & ~(unsigned)FOLLOW_COPIES) << VARIANT_FOLLOWS_SHIFT;
}
