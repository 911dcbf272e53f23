/* following.h - how much of a launch's values are followed with taint.
 *
 * A launch starts by following none, and only notices a source of taint when it meets one. The next attempt follows
 * that kind of source, through the registers that it can reach, and keeps its proof and its optimised code. Only a
 * value that turns out to matter calls for a trace, which follows everything and has all that a report needs. */
#ifndef HEDDLE_CHECK_FOLLOWING_H
#define HEDDLE_CHECK_FOLLOWING_H

#include <stdint.h>

enum {
    FOLLOW_PARTIAL_MASKS = 1, /* absent lanes, in shuffles whose mask may name only part of the warp */
    FOLLOW_WHOLE_MASKS = 2,   /* and in the others, where a lane is absent because it has returned */
    FOLLOW_UNWRITTEN = 4,     /* bytes that nothing wrote, in registers */
    FOLLOW_COPIES = 8,        /* and into the memory that they are copied to, which can then have no proof */
    FOLLOW_NONFINITE = 16,    /* infinities and NaNs, but not through the terms of a running sum or product */
    FOLLOW_SUMS = 32,         /* those too */
    FOLLOW_ALL = 64,          /* a trace */
    FOLLOW_HAZARDS = 128,     /* the results of bad arithmetic; see ir/hazards.h */
    FOLLOW_KINDS = 8,
    FOLLOW_NUMBERS = FOLLOW_NONFINITE | FOLLOW_SUMS | FOLLOW_HAZARDS, /* nothing is reported of these after an error */
    /* Partial masks that are constants. A GPU compiles slowly, so it follows these from the start. */
    FOLLOW_CONSTANT_MASKS = 1 << FOLLOW_KINDS,
};

/* What a kernel's launches have needed. It starts as zeroes. */
typedef struct {
    uint64_t launches;
    struct {
        uint64_t until, span; /* the last launch that starts with it, and for how many it is to be kept next time */
    } kinds[FOLLOW_KINDS];
} FollowHistory;

/* Counts a launch, and gives the FOLLOW_* bits for its first attempt. */
unsigned follow_at_first(FollowHistory *history);
/* The latest launch had to be run again for these. */
void follow_was_needed(FollowHistory *history, unsigned kinds);

#endif
