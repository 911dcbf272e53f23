/* filters.h - a launch that can be made again is first made by an optimistic variant, which reports nothing. It only
 * suspects origins, and those get access records from then on. */
#ifndef HEDDLE_CHECK_GPU_FILTERS_H
#define HEDDLE_CHECK_GPU_FILTERS_H

#include "check/gpu/context.h"

/* Starts a table's `filtering`. */
Filtering filtering_for(const TableRequest *request, bool may_repeat);
/* Gives the object a conflict filter, if it can have one. A shared array's also says which of its bytes are written. */
bool add_filter(ObjectTable *table, const TableRequest *request, const TableEntry *entry);
uint64_t global_filter_bytes(const Filtering *filtering, const TableEntry *entry);
/* An origin goes from marks to words, and from those to access records. */
void note_suspects(GuardedKernel *kernel, const Filtering *filtering, OriginSet suspects);

#endif
