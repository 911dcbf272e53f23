/* filters.h - a launch that can be made again is first made by an optimistic variant, which reports nothing. It only
 * suspects origins, and those get access records from then on. */
#ifndef HEDDLE_CHECK_GPU_FILTERS_H
#define HEDDLE_CHECK_GPU_FILTERS_H

#include "check/gpu/context.h"

/* Starts a table's `filtering`. */
Filtering filtering_for(const TableRequest *request, bool may_repeat);
/* Gives the object a conflict filter, if it can have one. A shared array's also says which of its bytes are written. */
bool add_filter(Filtering *filtering, const TableRequest *request, const TableEntry *entry, uint32_t granule_shift);

#endif
