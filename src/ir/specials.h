/* specials.h - which special registers a function reads. */
#ifndef HEDDLE_IR_SPECIALS_H
#define HEDDLE_IR_SPECIALS_H

#include "ir/ir.h"

/* In its own body. */
bool function_reads_special(const Function *function, Special special);
/* "blockIdx.x" or the like, for a dimension in which the grid has several blocks that the kernel certainly
 * cannot tell apart. NULL if there is none. */
const char *ignored_block_index(const Function *kernel, Dim3 grid);

#endif
