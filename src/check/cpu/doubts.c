#include "check/cpu/doubts.h"

#include "diag/inbox.h"

#include "check/cpu/shadow.h"

#include <string.h>

/* Conflicts in a small buffer tend to move about. */
enum { SMALL_BUFFER_CHUNKS = 64 };
/* An attempt that cannot count goes on only to learn where else threads meet, and stops after this much of it. */
enum { MAX_OPEN_CONFLICTS = 1 << 12, MIN_DENSE_CHUNKS = 4 };
/* From the first of these on, attempts run to their end. From the second on, they watch everything. */
enum { PATIENT_ATTEMPT = 8, THOROUGH_ATTEMPT = 10 };

/* What a kernel's last launch needed for one of its pointers. A stale one costs time and nothing else. */
typedef struct {
    const Function *kernel;
    Origin origin;
    Doubt *doubt;
} Habit;

static VEC(Habit) habits;

static uint64_t chunks_of(const Allocation *allocation) { return allocation->size / CHUNK_BYTES + 1; }

static Doubt *doubt_new(const Allocation *allocation) {
    Doubt *doubt = xcalloc(1, sizeof *doubt);
    doubt->chunk_count = chunks_of(allocation);
    doubt->chunks = xcalloc(doubt->chunk_count, sizeof *doubt->chunks);
    return doubt;
}

static void doubt_free(Doubt *doubt) {
    if (!doubt) return;
    free((void *)doubt->chunks);
    free(doubt);
}

Doubt *doubt_of(Checker *c, Allocation *allocation) {
    BufferShadow *shadow = allocation->shadow;
    if (shadow->doubt) return shadow->doubt;
    pthread_mutex_lock(&c->enlisting);
    if (!shadow->doubt) shadow->doubt = doubt_new(allocation);
    pthread_mutex_unlock(&c->enlisting);
    return shadow->doubt;
}

static bool race_was_reported(const Checker *c, const BufferShadow *shadow) {
    return shadow->raced_in == c->kernel.function && shadow->raced_round == inbox_round();
}

bool is_known_to_race(const Checker *c, const Allocation *allocation) {
    const Doubt *doubt = allocation->shadow->doubt;
    return race_was_reported(c, allocation->shadow) || (doubt && doubt->races >= MAX_RACES);
}

void note_race(Checker *c, Allocation *allocation) {
    Doubt *doubt = doubt_of(c, allocation);
    if (!c->attempt.exact)
        doubt->needs_exact = c->is_superseded = true;
    else if (++doubt->races == MAX_RACES)
        allocation->shadow->may_conflict = false;
}

bool may_be_watched(const Checker *c, const Allocation *allocation) {
    const Doubt *doubt = allocation->shadow->doubt;
    return (c->watches_all || (doubt && doubt->treatment >= DOUBT_WATCHED)) && !is_known_to_race(c, allocation);
}

bool is_watched(const Checker *c, const Allocation *allocation, uint64_t chunk) {
    const Doubt *doubt = allocation->shadow->doubt;
    return may_be_watched(c, allocation) &&
           (c->watches_all || doubt->treatment == DOUBT_WHOLLY_WATCHED || doubt->chunks[chunk] & WATCHED);
}

static bool is_open(const Doubt *doubt, uint8_t state) {
    return state & CONTENDED && (doubt->treatment != DOUBT_COMPARED || state & SUSPECT);
}

/* Where a kernel has fences, what it both stores and loads is most likely handed from thread to thread. */
static bool is_worth_comparing(const Checker *c, const Allocation *allocation) {
    if (allocation->base % LINE_BYTES || c->checks & CHECK_STRICT) return false;
    for (uint32_t i = 0; c->signalling.fences && i < c->attempt.origin_count; i++)
        if (c->origins[i].allocation == allocation && c->attempt.origins[i].is_read) return false;
    return true;
}

static void mark_chunk(Checker *c, Allocation *allocation, Doubt *doubt, uint64_t chunk, uint8_t mark) {
    uint8_t before = doubt->chunks[chunk];
    if (!(before & mark)) before = atomic_fetch_or(&doubt->chunks[chunk], mark);
    if (!is_open(doubt, before | mark) || is_watched(c, allocation, chunk)) return;
    if (!is_open(doubt, before)) doubt->open_chunks++;
    if (c->attempts >= PATIENT_ATTEMPT) return;
    if (++doubt->open_conflicts >= MAX_OPEN_CONFLICTS ||
        (doubt->treatment == DOUBT_FILTERED && is_worth_comparing(c, allocation)))
        c->is_superseded = true;
}

void note_conflict(Checker *c, Allocation *allocation, uint64_t offset) {
    if (is_known_to_race(c, allocation)) return;
    if (!(c->checks & CHECK_RACE)) {
        if (!c->contended) c->contended = true;
        return;
    }
    Doubt *doubt = doubt_of(c, allocation);
    if (!doubt->is_contended) doubt->is_contended = true;
    mark_chunk(c, allocation, doubt, offset / CHUNK_BYTES, CONTENDED);
}

void note_crossing(Checker *c, Allocation *allocation, uint64_t offset) {
    note_conflict(c, allocation, offset);
    Doubt *doubt = allocation->shadow->doubt;
    if (!doubt || doubt->is_crossed) return;
    doubt->is_crossed = doubt->needs_exact = true;
    if (!c->attempt.exact && may_be_watched(c, allocation)) c->is_superseded = true;
}

void note_suspect(Checker *c, Allocation *allocation, uint64_t offset) {
    mark_chunk(c, allocation, allocation->shadow->doubt, offset / CHUNK_BYTES, SUSPECT);
    if (!allocation->shadow->may_conflict) note_conflict(c, allocation, offset); /* the filter will not */
}

static bool needs_exact(const Doubt *doubt) { return doubt && doubt->treatment >= DOUBT_WATCHED && doubt->needs_exact; }

bool doubts_need_exact(const Checker *c) {
    if (c->shared_races >= MAX_RACES) return true;
    FOR_EACH (habit, habits)
        if (habit->kernel == c->kernel.function && needs_exact(habit->doubt)) return true;
    FOR_EACH (buffer, c->buffers)
        if (needs_exact((*buffer)->shadow->doubt)) return true;
    return false;
}

static Allocation *buffer_of(const Checker *c, Origin origin) {
    for (uint32_t i = 0; i < c->attempt.origin_count; i++)
        if (c->attempt.origins[i].kind == origin.kind && c->attempt.origins[i].index == origin.index &&
            c->origins[i].kind == OBJECT_GLOBAL)
            return c->origins[i].allocation;
    return NULL;
}

static void resume_habit(const Checker *c, const Habit *habit) {
    Allocation *allocation = buffer_of(c, habit->origin);
    if (!allocation || allocation->shadow->doubt || allocation->base % LINE_BYTES || !(c->checks & CHECK_RACE)) return;
    Doubt *doubt = allocation->shadow->doubt = doubt_new(allocation);
    doubt->treatment = habit->doubt->treatment;
    doubt->needs_exact = habit->doubt->needs_exact;
    memcpy((void *)doubt->chunks, (const void *)habit->doubt->chunks,
           MIN(doubt->chunk_count, habit->doubt->chunk_count));
}

void doubts_begin(Checker *c) {
    c->watches_all = c->attempt.exact && (c->is_irrevocable || stress_is_asked() || c->attempts >= THOROUGH_ATTEMPT);
    for (size_t i = habits.count; i--;) {
        if (habits.items[i].kernel != c->kernel.function) continue;
        resume_habit(c, &habits.items[i]);
        doubt_free(habits.items[i].doubt);
        habits.items[i] = habits.items[--habits.count];
    }
    FOR_EACH (buffer, c->buffers) {
        BufferShadow *shadow = (*buffer)->shadow;
        Doubt *doubt = shadow->doubt;
        if (race_was_reported(c, shadow)) shadow->may_conflict = false;
        if (!doubt) continue;
        comparison_free(doubt->comparison);
        if (c->watches_all) doubt->treatment = doubt->treatment == DOUBT_COMPARED ? DOUBT_FILTERED : doubt->treatment;
        *doubt = (Doubt){doubt->treatment, doubt->needs_exact, doubt->chunk_count, doubt->chunks,
                         .comparison = doubt->treatment == DOUBT_COMPARED ? comparison_new(*buffer) : NULL};
        if (doubt->comparison && !shadow->was_read && !c->attempt.origins[0].is_read) shadow->may_conflict = false;
        for (uint64_t chunk = 0; chunk < doubt->chunk_count; chunk++)
            atomic_store_explicit(&doubt->chunks[chunk], doubt->chunks[chunk] & WATCHED, memory_order_relaxed);
    }
}

/* If the attempt stopped early amid chunks that are nearly all contended, so most likely are the rest. */
static void start_watching(const Checker *c, Doubt *doubt) {
    uint64_t count = 0, neighbours = 0;
    for (uint64_t chunk = 0; chunk < doubt->chunk_count; chunk++) {
        if (!(doubt->chunks[chunk] & CONTENDED)) continue;
        doubt->chunks[chunk] |= WATCHED;
        count++;
        neighbours += chunk && doubt->chunks[chunk - 1] & CONTENDED;
    }
    doubt->needs_exact |= c->signalling.waits; /* a worker has cells for one block at a time */
    bool is_dense = c->is_superseded && count >= MIN_DENSE_CHUNKS && 2 * neighbours >= count;
    bool has_missed = doubt->treatment == DOUBT_WATCHED && c->is_superseded;
    doubt->treatment =
        is_dense || has_missed || doubt->chunk_count <= SMALL_BUFFER_CHUNKS ? DOUBT_WHOLLY_WATCHED : DOUBT_WATCHED;
}

bool doubts_review(Checker *c) {
    bool are_open = c->is_superseded;
    FOR_EACH (buffer, c->buffers) {
        Doubt *doubt = (*buffer)->shadow->doubt;
        if (!doubt || !doubt->open_chunks) continue;
        are_open = true;
        if (doubt->treatment == DOUBT_FILTERED && is_worth_comparing(c, *buffer))
            doubt->treatment = DOUBT_COMPARED;
        else
            start_watching(c, doubt);
    }
    return are_open;
}

static bool keep_as_habit(const Checker *c, const Allocation *allocation, Doubt *doubt) {
    if (!doubt->is_contended || doubt->races || doubt->treatment == DOUBT_FILTERED || stress_is_asked()) return false;
    for (uint32_t i = 0; i < c->attempt.origin_count; i++) {
        if (c->origins[i].allocation != allocation) continue;
        VEC_ADD(habits, (Habit){c->kernel.function, c->attempt.origins[i], doubt});
        for (uint64_t chunk = 0; doubt->treatment >= DOUBT_WATCHED && chunk < doubt->chunk_count; chunk++)
            doubt->chunks[chunk] = doubt->chunks[chunk] & CONTENDED ? WATCHED : 0;
        return true;
    }
    return false;
}

void doubts_finish(Checker *c) {
    FOR_EACH (buffer, c->buffers) {
        Doubt *doubt = (*buffer)->shadow->doubt;
        if (!doubt) continue;
        comparison_free(doubt->comparison);
        if (!keep_as_habit(c, *buffer, doubt)) doubt_free(doubt);
        (*buffer)->shadow->doubt = NULL;
    }
}
