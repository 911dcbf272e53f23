#include "check/cpu/precedent.h"

#include "check/cpu/doubts.h"
#include "check/cpu/shadow.h"
#include "check/prove/proof.h"

void note_equal_stores(Checker *checker, const Site *site, const Site *other) {
    OriginSet origins = site->origins | other->origins;
    if (origins & ~checker->equal_stores) checker->equal_stores |= origins;
}

/* Whether the launch can have loaded no unwritten byte from it, and has left none there. */
static bool has_no_holes(const Allocation *buffer) {
    const BufferShadow *shadow = buffer->shadow;
    return (!shadow->was_read || (shadow->is_all_written && !shadow->may_write)) &&
           init_map_next(&buffer->init, 0, buffer->size, false) == buffer->size;
}

static OriginSet origins_at(const Checker *c, const Object *object) {
    OriginSet origins = 0;
    for (uint32_t i = 0; i < c->attempt.origin_count; i++)
        if (c->origins[i].kind == object->kind && c->origins[i].base == object->base) origins |= origin_bit(i);
    return origins ? origins : ALL_ORIGINS;
}

static void judge_fault(const Checker *c, const Fault *fault, Conduct *conduct) {
    if (fault->kind >= FAULT_UNWRITTEN) return; /* no fault by itself */
    conduct->has_findings = true;
    if (fault->kind == FAULT_RACE)
        conduct->racing |= origins_at(c, &fault->object);
    else if (fault->kind < FAULT_UNDEFINED_USE)
        conduct->settles_accesses = conduct->settles_values = false;
    else if (fault->kind == FAULT_UNDEFINED_USE) /* the other kinds of value are followed under any proof */
        conduct->settles_accesses = false;
}

static void judge_buffer(const Checker *c, Allocation *buffer, Conduct *conduct) {
    Object object = object_of_allocation(buffer);
    if (is_known_to_race(c, buffer)) {
        conduct->has_findings = true;
        conduct->racing |= origins_at(c, &object);
    } else if (buffer->shadow->doubt) {
        conduct->equal_stores |= origins_at(c, &object);
    }
    if (conduct->ignores_unwritten && !has_no_holes(buffer))
        conduct->settles_accesses = conduct->settles_values = false;
}

void checker_judge_conduct(const Checker *checker, Conduct *conduct) {
    const Checker *c = checker;
    if (!c->attempts || c->wants_trace || c->is_superseded) return;
    conduct->settles_accesses = true;
    bool may_hide_races = c->attempt.proof && c->attempt.proof->excuses_races;
    conduct->settles_values = (c->attempt.tracks_taint || c->attempt.follows) && !may_hide_races;
    conduct->has_findings = c->needless_kinds != 0; /* those of earlier launches, which may have hidden some */
    conduct->skipped_accesses = c->met_undefined_address;
    conduct->ignores_unwritten = follows_unwritten(c);
    conduct->equal_stores = c->equal_stores;
    for (unsigned i = 0; i < c->attempt.workers; i++)
        FOR_EACH (block, c->workers[i].blocks)
            FOR_EACH (fault, (*block)->faults) judge_fault(c, fault, conduct);
    FOR_EACH (buffer, c->buffers) judge_buffer(c, *buffer, conduct);
}
