#include "ir/specials.h"

bool function_reads_special(const Function *function, Special special) {
    FOR_EACH_INST (inst, function)
        if (inst->op == OP_SPECIAL && inst->index == special) return true;
    return false;
}

/* It may also draw a ticket. */
static bool may_learn_its_place(const Function *kernel) {
    FOR_EACH_INST (inst, kernel)
        if (inst->op == OP_CALL || inst->op == OP_DISPATCH || inst->op == OP_OPAQUE || inst->op == OP_ATOM) return true;
    return !kernel->blocks.count;
}

const char *ignored_block_index(const Function *kernel, Dim3 grid) {
    if (!kernel || may_learn_its_place(kernel)) return NULL;
    if (grid.x > 1 && !function_reads_special(kernel, SPECIAL_CTAID_X)) return "blockIdx.x";
    if (grid.y > 1 && !function_reads_special(kernel, SPECIAL_CTAID_Y)) return "blockIdx.y";
    return grid.z > 1 && !function_reads_special(kernel, SPECIAL_CTAID_Z) ? "blockIdx.z" : NULL;
}
