#include "check/cpu/precedent.h"

#include "check/cpu/doubts.h"
#include "check/cpu/shadow.h"

static _Atomic uint64_t last_with_equal_stores; /* a launch's serial */

void note_equal_stores(const Checker *checker) {
    if (last_with_equal_stores != checker->serial) last_with_equal_stores = checker->serial;
}

/* Whether the launch can have loaded no unwritten byte from it, and has left none there. */
static bool has_no_holes(const Allocation *buffer) {
    const BufferShadow *shadow = buffer->shadow;
    return (!shadow->was_read || (shadow->is_all_written && !shadow->may_write)) &&
           init_map_next(&buffer->init, 0, buffer->size, false) == buffer->size;
}

void checker_judge_as_precedent(const Checker *checker, LaunchResult *result) {
    const Checker *c = checker;
    result->is_clean = c->attempts && !c->attempt.tracks_taint && !c->wants_trace && !c->is_superseded;
    result->ignores_unwritten = follows_unwritten(c);
    result->has_equal_stores = last_with_equal_stores == c->serial;
    for (unsigned i = 0; c->workers && i < c->attempt.workers; i++)
        FOR_EACH (block, c->workers[i].blocks) result->is_clean &= !(*block)->faults.count;
    FOR_EACH (buffer, c->buffers) {
        result->is_clean &= !is_known_to_race(c, *buffer) && (!result->ignores_unwritten || has_no_holes(*buffer));
        result->has_equal_stores |= (*buffer)->shadow->doubt != NULL;
    }
}
