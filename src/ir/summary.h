/* summary.h - what a kernel, and all that it may call, does besides computing. */
#ifndef HEDDLE_IR_SUMMARY_H
#define HEDDLE_IR_SUMMARY_H

#include "ir/ir.h"

typedef struct {
    bool prints, uses_heap, stops, reads_clock, reads_processor, makes_calls, launches;
    bool has_barriers, has_collectives, shuffles, reads_activemask;
    bool loads_pointers, passes_parameters, has_local_arrays;
    bool checks_need_shape, uses_units;
} KernelSummary;

KernelSummary summarise_kernel(const Module *module, Function *kernel);

/* Whether the checks could judge it otherwise if the block's shape were no constant, as in `pointer & -blockDim.x`. */
bool checks_need_block_shape(const Function *function);

#endif
