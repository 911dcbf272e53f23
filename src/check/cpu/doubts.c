#include "check/cpu/doubts.h"

#include "check/cpu/shadow.h"

enum { ALWAYS_WATCHED_BYTES = 1 << 20 };
enum { CONTENDED = 1, WAS_CONTENDED = 2 };

static Doubt *doubt_of(Checker *c, Allocation *allocation) {
    BufferShadow *shadow = allocation->shadow;
    if (shadow->doubt) return shadow->doubt;
    pthread_mutex_lock(&c->enlisting);
    if (!shadow->doubt) {
        Doubt *doubt = xcalloc(1, sizeof *doubt);
        doubt->chunks = xcalloc(allocation->size / CHUNK_BYTES + 1, 1);
        shadow->doubt = doubt;
    }
    pthread_mutex_unlock(&c->enlisting);
    return shadow->doubt;
}

/* Contention that shows elsewhere this time leads to one more attempt, which watches everything. */
bool is_watched(const Checker *c, const Allocation *allocation, uint64_t chunk) {
    const Doubt *doubt = allocation->shadow->doubt;
    return !c->knows_contention || allocation->size <= ALWAYS_WATCHED_BYTES ||
           (doubt && doubt->chunks[chunk] & WAS_CONTENDED);
}

void note_conflict(Checker *c, Allocation *allocation, uint64_t offset) {
    if (allocation->shadow->raced_in == c->kernel.function) return;
    _Atomic uint8_t *state = &doubt_of(c, allocation)->chunks[offset / CHUNK_BYTES];
    if (*state & CONTENDED) return;
    if (c->attempt.exact && !is_watched(c, allocation, offset / CHUNK_BYTES)) c->missed_contention = true;
    atomic_fetch_or(state, CONTENDED);
    atomic_store(&c->contended, true);
}

void doubts_begin(Checker *c) {
    FOR_EACH (buffer, c->buffers) {
        const Doubt *doubt = (*buffer)->shadow->doubt;
        for (uint64_t chunk = 0; doubt && chunk <= (*buffer)->size / CHUNK_BYTES; chunk++)
            if (doubt->chunks[chunk]) doubt->chunks[chunk] = WAS_CONTENDED;
    }
}

void doubts_free(Checker *c) {
    FOR_EACH (buffer, c->buffers) {
        Doubt *doubt = (*buffer)->shadow->doubt;
        if (!doubt) continue;
        free((void *)doubt->chunks);
        free(doubt);
        (*buffer)->shadow->doubt = NULL;
    }
}
