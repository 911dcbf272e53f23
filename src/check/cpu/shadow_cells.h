/* shadow_cells.h - the records of global memory that a worker watches, for any amount of it.
 * Pages of cells that are not in use are packed. Neighbouring records mostly differ by a constant, so that takes
 * little.
 */
#ifndef HEDDLE_CHECK_CPU_SHADOW_CELLS_H
#define HEDDLE_CHECK_CPU_SHADOW_CELLS_H

#include "check/cpu/context.h"

/* The cell of this granule, followed by those of the rest of an aligned access. Valid until the next call. */
uint64_t *shadow_cells_at(BlockChecker *b, const Allocation *allocation, uint64_t granule);
void shadow_cells_free(struct ShadowCells *cells); /* accepts NULL */

#endif
