#include "check/prove/partition.h"

Partition partition_of_grid(Dim3 grid) {
    Partition part = {.axes = {{0, 1, grid.x}, {1, 1, grid.y}, {2, 1, grid.z}}};
    for (unsigned i = DIMENSIONS; i < ALL_AXES; i++) part.axes[i].count = 1;
    return part;
}

uint64_t partition_size(const Partition *part) {
    uint64_t size = 1;
    for (unsigned i = 0; i < ALL_AXES; i++) size *= part->axes[i].count;
    return size;
}

static unsigned spare_axis(const Partition *part) {
    unsigned i = 0;
    while (i < MAX_AXES && part->axes[i].count > 1) i++;
    return i;
}

bool partition_can_fold(const Partition *part) { return spare_axis(part) < MAX_AXES; }

bool partition_cut(Partition *part, Cut cut, Partition *rest) {
    Axis *axis = &part->axes[cut.axis];
    uint32_t kept = cut.folds ? axis->count / cut.count * cut.count : cut.count;
    *rest = *part;
    rest->first[axis->dimension] += kept * axis->stride;
    rest->axes[cut.axis].count -= kept;
    if (cut.folds) part->axes[spare_axis(part)] = (Axis){axis->dimension, axis->stride * cut.count, kept / cut.count};
    axis->count = cut.count;
    return rest->axes[cut.axis].count > 0;
}
