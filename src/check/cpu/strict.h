/* strict.h - the further rules of --strict, for two accesses to the same bytes of which one writes. */
#ifndef HEDDLE_CHECK_CPU_STRICT_H
#define HEDDLE_CHECK_CPU_STRICT_H

#include "check/cpu/context.h"

/* What a thread of the block does now, and what another thread did at `time`. */
typedef struct {
    BlockChecker *block;
    const Site *site, *earlier;
    uint32_t thread;
    ThreadId other;
    uint64_t time;
} Meeting;

static inline bool is_strict(const Meeting *m) { return m->site->strict && m->earlier->strict; }

/* For two that `may_overlap` allows. EXCUSE_NONE: so does --strict. */
Excuse excuse_for_overlap(const Meeting *m);
bool minds_equal_stores(const Meeting *m);
/* For two that `happened_before` does not order. If they race, it may give a better `excuse`. */
bool is_ordered_enough(const Meeting *m, Excuse *excuse);
/* For two that are ordered: whether they would not be, had the threads taken their lock the other way round. */
bool lock_lacks_fence(const Meeting *m);

#endif
