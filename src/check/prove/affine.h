/* affine.h - a proof in a few microseconds, for kernels whose addresses are affine in a thread's place in the grid.
 * All threads are followed at once. A comparison that they answer differently cuts the grid into boxes. */
#ifndef HEDDLE_CHECK_PROVE_AFFINE_H
#define HEDDLE_CHECK_PROVE_AFFINE_H

#include "check/prove/analysis.h"

/* The first three axes are threadIdx, and the others blockIdx. Where a kernel uses the two only as
 * `blockIdx * blockDim + threadIdx`, the first axis is that sum, and the second has one step. An axis that the
 * launch leaves free may count the rows that a division makes of another. */
typedef struct {
    int64_t first[MAX_AXES], count[MAX_AXES];
} Box;

/* The bytes at `offset + slopes . N`, for each place N in a box. */
typedef struct {
    const Inst *inst;
    TrackedObject *object;
    int64_t offset, slopes[MAX_AXES];
    Box box;
} AffineAccess;

enum { MAX_AFFINE_ACCESSES = 144 };

typedef struct {
    AffineAccess items[MAX_AFFINE_ACCESSES]; /* box by box, in the order in which a thread makes them */
    size_t count;
    double work;
} AffineAccesses;

/* affine.c: leaves out the origins that are in doubt already. false: it could not follow the kernel. */
bool list_affine_accesses(const Analysis *analysis, bool is_inside_proved, AffineAccesses *accesses);

/* affine_conflicts.c: fills in the analysis, if all of the launch is proved, and else leaves it alone.
 * `is_inside_proved`: the barriers and all but global memory are known to be sound. Barriers then count for nothing. */
bool analyse_affine(Analysis *analysis, bool is_inside_proved);

#endif
