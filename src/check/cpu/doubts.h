/* doubts.h - the parts of global memory in which the filter saw threads meet, and what becomes of them.
 *
 * The first conflict in a buffer ends the attempt, and the next one compares what is stored there, still on all
 * workers. Chunks that this does not clear are watched: by each block's own worker while only
 * its threads meet there and none race, and else by an exact attempt. A kernel's next launch starts where this
 * one ended. None of this decides a finding: an attempt counts only if it cleared or watched every conflict. */
#ifndef HEDDLE_CHECK_CPU_DOUBTS_H
#define HEDDLE_CHECK_CPU_DOUBTS_H

#include "check/cpu/context.h"

enum { MAX_RACES = 1 << 17 }; /* that are counted for one object in one launch */

enum { CONTENDED = 1, SUSPECT = 2, WATCHED = 4 }; /* of a chunk */

typedef enum { DOUBT_FILTERED, DOUBT_COMPARED, DOUBT_WATCHED, DOUBT_WHOLLY_WATCHED } Treatment;

/* A buffer has one, in its shadow, from its first conflict to the end of the launch. */
typedef struct Doubt {
    Treatment treatment;
    atomic_bool needs_exact; /* to be watched: two blocks met in it, or it has a race */
    uint64_t chunk_count;
    _Atomic uint8_t *chunks;
    struct Comparison *comparison; /* while it is DOUBT_COMPARED */

    /* The rest is of this attempt. A chunk is open if its conflicts were neither cleared nor watched. */
    atomic_bool is_contended, is_crossed; /* the latter, by two blocks */
    _Atomic uint64_t open_chunks, open_conflicts;
    uint64_t races;
    _Atomic uint64_t guards; /* since it has been known to race */
    atomic_bool is_given_up; /* then only the bounds of its accesses are checked */
} Doubt;

Doubt *doubt_of(Checker *c, Allocation *allocation);
/* Two threads may have raced in the chunk that holds this offset. Safe from any worker, like the next. */
void note_conflict(Checker *c, Allocation *allocation, uint64_t offset);
void note_crossing(Checker *c, Allocation *allocation, uint64_t offset); /* the same, for threads of two blocks */
/* Its bytes were used in a way that comparing stores cannot clear, should there be a conflict. */
void note_suspect(Checker *c, Allocation *allocation, uint64_t offset);
/* Only an exact attempt may report it. After very many, the buffer's accesses are judged no more. */
void note_race(Checker *c, Allocation *allocation);
bool is_known_to_race(const Checker *c, const Allocation *allocation);
bool is_watched(const Checker *c, const Allocation *allocation, uint64_t chunk);
bool may_be_watched(const Checker *c, const Allocation *allocation);

bool doubts_need_exact(const Checker *c);
void doubts_begin(Checker *c);  /* an attempt, once its origins are resolved */
bool doubts_review(Checker *c); /* after it: whether any were left open, for another attempt */
void doubts_finish(Checker *c);

/* shared_budget.c */
bool has_needed_flags(const Checker *c); /* between attempts */
void note_shared_race(BlockChecker *b, const Object *object);
bool shared_budget_is_spent(const BlockChecker *b, const Object *object);
static inline bool seeks_shared_races(const BlockChecker *b, const Object *object) {
    return !(b->race_counts.count | b->checker->race_counts.count) || !shared_budget_is_spent(b, object);
}
bool stopped_seeking_races(const Checker *c, const Object *object); /* in either space */
void trim_repeated_races(const Checker *c, Faults *faults);         /* of all workers */
void note_reported_race(const Checker *c, const Object *object);

/* settled.c */
typedef enum { SETTLES_NEVER, SETTLES_LATER, SETTLED } Settling;
/* For an access to a buffer that is known to race. If it is settled, it needs no shadow. */
Settling settle_racing(BlockChecker *b, const Access *a, Allocation *allocation);
/* For a store that is being compared. If its lanes meet, the site may store the same there again. */
void settle_equal_store(BlockChecker *b, const Access *a, Allocation *allocation, uint32_t lanes);
/* At the start of a block, for the shared arrays whose races are sought no more and whose loads need no check. */
void settle_shared(BlockChecker *b);
void settle_footprint(Footprint *footprint);

/* equal_stores.c */
static inline uint64_t lane_value(const LaneValues *values, uint32_t size, uint32_t lane) {
    return size == 4   ? values->u32[lane]
           : size == 1 ? values->u8[lane]
           : size == 8 ? values->u64[lane]
                       : values->u16[lane];
}
struct Comparison *comparison_new(const Allocation *allocation);
void comparison_free(struct Comparison *comparison); /* accepts NULL */
/* Takes the filter's place for a buffer that is DOUBT_COMPARED, and passes on to it what is new. */
void compare_access(BlockChecker *b, const Access *a, Allocation *allocation, uint32_t lanes);

#endif
