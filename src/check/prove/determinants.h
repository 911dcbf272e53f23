/* determinants.h - the inputs that decide which accesses a kernel's threads make, and between which barriers. Two
 * launches of one shape that agree in these make the same accesses, provided that the first had no race on them. */
#ifndef HEDDLE_CHECK_PROVE_DETERMINANTS_H
#define HEDDLE_CHECK_PROVE_DETERMINANTS_H

#include "ir/ir.h"

typedef struct {
    bool are_known;           /* false: the schedule or the clock has a say, or the kernel is beyond this analysis */
    bool decide_loops;        /* how many turns each takes */
    OriginSet loaded;         /* the origins whose contents count */
    OriginSet grid_counter;   /* at which blocks meet for a barrier of the grid */
    VEC(Parameter) arguments; /* the bytes that do */
} Determinants;

/* What else must be the same. */
typedef struct {
    OriginSet stored; /* the values that are stored through these */
    bool taints;      /* where whatever is loaded from unwritten shared memory goes */
    bool values;      /* every value that a thread computes */
} Sameness;

/* The function has had the prover's passes. */
Determinants find_determinants(Module *module, const Function *function, Sameness same);

typedef struct {
    uint32_t begin, end;
} BlockSpan;

/* The blocks that may run between a branch and `end`, which all its paths reach. All zeroes if one returns first. */
BlockSpan controlled_by(const Function *function, uint32_t branch);

#endif
