/* divergence.h - how a warp moves through a function whose blocks are ordered.
 * Lanes that part at a branch wait at the blocks that they chose, and the earliest such block runs next. A block's
 * frontier (Diamos et al., "SIMD re-convergence at thread frontiers") is where others may wait while it runs.
 * A value that waiting lanes still need cannot be one scalar, so shapes and frontiers are found together. */
#ifndef HEDDLE_IR_DIVERGENCE_H
#define HEDDLE_IR_DIVERGENCE_H

#include "ir/bitset.h"
#include "ir/shapes.h"

typedef struct {
    Shape *shapes; /* by Reg */
    Bitset live;   /* these three have a row for each block */
    Bitset frontiers;
    Bitset awaited; /* the registers that are live at its frontier */
    Bitset thinned; /* the blocks that may run after some of the warp's lanes have left */
    bool splits;    /* lanes of one warp may stop at different places, and need a scheduler */
} Divergence;

Divergence analyse_divergence(const WarpModel *model, const Function *function);
void divergence_free(Divergence *divergence);
/* runs.c: a block of 256 that finds its place by `threadIdx.x / 16` and `% 16` is best cut as one of 16x16 is. This
 * sets the model's `longest_run`, and gives the analysis for it. */
Divergence analyse_in_best_runs(WarpModel *model, const Function *kernel);
bool branch_diverges(const Divergence *divergence, const Block *block);

#endif
