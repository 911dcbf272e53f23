#include "check/cpu/precedent.h"

#include "check/cpu/doubts.h"
#include "check/cpu/shadow.h"

static _Atomic uint64_t last_with_equal_stores; /* a launch's serial */

void note_equal_stores(const Checker *checker) {
    if (last_with_equal_stores != checker->serial) last_with_equal_stores = checker->serial;
}

void checker_judge_as_precedent(const Checker *checker, LaunchResult *result) {
    const Checker *c = checker;
    result->is_clean = c->attempts && !follows_unwritten(c) && !c->wants_trace && !c->is_superseded;
    result->has_equal_stores = last_with_equal_stores == c->serial;
    for (unsigned i = 0; c->workers && i < c->attempt.workers; i++)
        FOR_EACH (block, c->workers[i].blocks) result->is_clean &= !(*block)->faults.count;
    FOR_EACH (buffer, c->buffers) {
        result->is_clean &= !is_known_to_race(c, *buffer);
        result->has_equal_stores |= (*buffer)->shadow->doubt != NULL;
    }
}
