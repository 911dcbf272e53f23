/* partition.h - a part of the grid: blocks with evenly spaced indices. It starts with an axis for each of x, y and z.
 * An axis can be folded into two, which makes `blockIdx.x / 8` and `blockIdx.x % 8` as simple as an index of their own.
 */
#ifndef HEDDLE_CHECK_PROVE_PARTITION_H
#define HEDDLE_CHECK_PROVE_PARTITION_H

#include "base/location.h"

#include <stdbool.h>

/* While the turns of a loop are followed all at once, one of the last axes counts them. */
enum { DIMENSIONS = 3, MAX_AXES = 6, LOOP_AXES = 3, ALL_AXES = MAX_AXES + LOOP_AXES };

typedef struct {
    uint32_t dimension, stride, count; /* the axes that are not in use have a count of 1 */
} Axis;

typedef struct {
    uint32_t first[DIMENSIONS];
    Axis axes[ALL_AXES];
} Partition;

/* How to divide a part whose blocks turned out to differ. */
typedef struct {
    unsigned axis;
    uint32_t count; /* of the first part, or of the inner axis of a fold; 0: no cut */
    bool folds;
} Cut;

Partition partition_of_grid(Dim3 grid);
uint64_t partition_size(const Partition *part);
bool partition_can_fold(const Partition *part);
/* Leaves the first part in `part`, and says whether there is a `rest`. */
bool partition_cut(Partition *part, Cut cut, Partition *rest);

#endif
