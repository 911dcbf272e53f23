/* profile.h - what --profile counts for each source line, and for each kind of launch and copy. */
#ifndef HEDDLE_DIAG_PROFILE_H
#define HEDDLE_DIAG_PROFILE_H

#include <jansson.h>
#include <stdint.h>

#define PROFILE_COUNTS(X) /* id, name in the report */                                                                 \
    X(GLOBAL_REQUESTS, "global_requests")                                                                              \
    X(SECTORS_USED, "sectors_used")                                                                                    \
    X(SECTORS_MOVED, "sectors_moved")                                                                                  \
    X(SHARED_REQUESTS, "shared_requests")                                                                              \
    X(BANK_CONFLICTS, "bank_conflicts")                                                                                \
    X(WORST_WAYS, "worst_conflict_ways") /* a maximum; the others are sums */                                          \
    X(LANES_ACTIVE, "lanes_active")                                                                                    \
    X(LANES_IDLE, "lanes_idle")

#define AS_COUNT(id, ...) COUNT_##id,
enum { PROFILE_COUNTS(AS_COUNT) COUNTS_PER_LINE };
#undef AS_COUNT

/* The counters of the journal's topic "activity". */
enum { ACTIVITY_COUNT, ACTIVITY_BYTES, COUNTS_PER_ACTIVITY };

typedef uint64_t LineCounts[COUNTS_PER_LINE];

static inline void line_counts_add(uint64_t *sums, const uint64_t *more) {
    for (unsigned i = 0; i < COUNTS_PER_LINE; i++)
        if (i != COUNT_WORST_WAYS || more[i] > sums[i]) sums[i] = more[i] + (i == COUNT_WORST_WAYS ? 0 : sums[i]);
}

#endif
