/* following.c - which kinds of taint a launch follows. See check/following.h. */
#include "check/prove/precedents.h"
#include "device/cpu/observing.h"
#include "device/cpu/run.h"
#include "diag/finding.h"

void start_following(Execution *run) {
    run->follows = follow_at_first(&run->kernel->followed);
    if (run->follows & FOLLOW_NUMBERS && findings_reported(true)) run->follows &= ~(unsigned)FOLLOW_NUMBERS;
    if (stress_is_asked()) run->follows &= ~(unsigned)FOLLOW_ALL;
    if (run->follows & FOLLOW_UNWRITTEN && prove_by_precedent(prover_precedents(run->kernel->prover), run->launch))
        run->follows &=
            ~(unsigned)(FOLLOW_UNWRITTEN | FOLLOW_COPIES | FOLLOW_ALL); /* it has shown that they come to nothing */
}

/* Plain code is the reference, and an observer is shown where each taint arose. */
void follow_more(Execution *run) {
    unsigned kinds = checker_kinds_wanted(run->checker);
    if (!kinds) return;
    if (run->launch->is_plain || observing_flags()) kinds = FOLLOW_ALL;
    follow_was_needed(&run->kernel->followed, kinds);
    run->follows |= kinds;
}

uint32_t following_flags(const Execution *run) {
    return run->follows & FOLLOW_ALL ? VARIANT_TAINT
                                     : (run->follows & ~(unsigned)FOLLOW_COPIES) << VARIANT_FOLLOWS_SHIFT;
}
