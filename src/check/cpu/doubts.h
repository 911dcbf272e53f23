/* doubts.h - the parts of global memory in which the filter saw threads meet, and what becomes of them. */
#ifndef HEDDLE_CHECK_CPU_DOUBTS_H
#define HEDDLE_CHECK_CPU_DOUBTS_H

#include "check/cpu/context.h"

/* A buffer has one, in its shadow, from its first conflict to the end of the launch. While it has, every access to it
 * must reach check_access. */
typedef struct Doubt {
    _Atomic uint8_t *chunks;
} Doubt;

/* Two threads may have raced in the chunk that holds this offset. Safe from any worker. */
void note_conflict(Checker *c, Allocation *allocation, uint64_t offset);
bool is_watched(const Checker *c, const Allocation *allocation, uint64_t chunk); /* by an exact attempt */
void doubts_begin(Checker *c);                                                   /* an attempt */
void doubts_free(Checker *c);

#endif
