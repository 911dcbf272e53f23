/* trips.h - how many turns a loop takes, where that is small and does not depend on the data. */
#ifndef HEDDLE_IR_TRIPS_H
#define HEDDLE_IR_TRIPS_H

#include "ir/ir.h"

enum { MAX_TRIPS = 64 };

typedef struct {
    bool is_known;
    uint32_t test;      /* the block whose branch counts. Other branches may leave the loop sooner */
    unsigned count;     /* the turns that may pass the test; the next one leaves there */
    uint64_t undecided; /* a bit for each of them in which the test may also leave */
} Trips;

/* `definitions` is from sole_definitions. */
Trips count_trips(const Function *function, Inst *const *definitions, Loop loop, Dim3 block);

#endif
