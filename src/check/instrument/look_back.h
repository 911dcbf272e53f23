/* look_back.h - searches all the paths that lead to an instruction. */
#ifndef HEDDLE_CHECK_INSTRUMENT_LOOK_BACK_H
#define HEDDLE_CHECK_INSTRUMENT_LOOK_BACK_H

#include "check/instrument/instrumenter.h"
#include "ir/liveness.h"

typedef enum { LOOK_FURTHER, FOUND, RULED_OUT } Sighting;

typedef struct Search {
    const Instrumenter *in;
    Inst **definitions;
    Bitset predecessors, visited;
    const Inst *subject;
    Sighting (*look)(struct Search *, const Inst *);
    void *context; /* for `look` */
    VEC(const Inst *) found;
    unsigned steps;
} Search;

Search search_new(const Instrumenter *in);
void search_free(Search *s);
/* Whether `look` finds something on every path back from `subject`, which is in that block. Sets `found`. */
bool always_follows(Search *s, uint32_t block, const Inst *subject, Sighting (*look)(Search *, const Inst *));

static inline bool same_bytes(const Search *s, const Inst *inst) {
    return access_same_bytes(s->definitions, inst, s->subject);
}

/* strict.c: sets the STRICT_* bits of the sites, but for STRICT_GUESSES. */
void mark_strict_accesses(Search *s);

#endif
