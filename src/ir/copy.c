/* copy.c - see module_copy. */
#include "ir/ir.h"

#include <string.h>

#define COPY_ITEMS(to, from)                                                                                           \
    do {                                                                                                               \
        (to) = (__typeof__(to)){0};                                                                                    \
        FOR_EACH (item, from) VEC_ADD(to, *item);                                                                      \
    } while (0)

Inst inst_copy(Module *module, const Inst *inst) {
    Inst copy = *inst, operands = inst_new(module, inst->op, inst->type, inst->result_count, inst->source_count);
    copy.results = operands.results;
    copy.sources = operands.sources;
    if (inst->result_count) memcpy(copy.results, inst->results, inst->result_count * sizeof *copy.results);
    if (inst->source_count) memcpy(copy.sources, inst->sources, inst->source_count * sizeof *copy.sources);
    return copy;
}

static Function copy_heading(const Function *from) {
    Function to = *from;
    to.blocks = (__typeof__(to.blocks)){0};
    to.loops = (__typeof__(to.loops)){0};
    to.registers = (__typeof__(to.registers)){0};
    COPY_ITEMS(to.parameters, from->parameters);
    COPY_ITEMS(to.notes, from->notes);
    for (size_t i = 0; i < from->registers.count && !from->is_defined; i++)
        VEC_ADD(to.registers, from->registers.items[i]);
    return to;
}

static void copy_body(Module *module, Function *to, const Function *from) {
    if (!from->is_defined) return;
    COPY_ITEMS(to->registers, from->registers);
    COPY_ITEMS(to->loops, from->loops);
    FOR_EACH (original, from->blocks) {
        Block *block = VEC_PUSH(to->blocks, *original);
        block->insts = (Insts){0};
        FOR_EACH (inst, original->insts) VEC_ADD(block->insts, inst_copy(module, inst));
    }
}

Module *module_copy(const Module *module, Function *kernel) {
    Module *copy = xcalloc(1, sizeof *copy);
    *copy = (Module){.version = module->version, .target = module->target, .checks_names = module->checks_names};
    COPY_ITEMS(copy->files, module->files);
    COPY_ITEMS(copy->local_arrays, module->local_arrays);
    FOR_EACH (original, module->variables) {
        Variable *variable = VEC_PUSH(copy->variables, *original);
        variable->initial = (__typeof__(variable->initial)){0};
        variable->relocations = (__typeof__(variable->relocations)){0};
    }
    COPY_ITEMS(copy->functions, module->functions);
    FOR_EACH (function, copy->functions) *function = copy_heading(function);
    Functions reachable = module_reachable(module, kernel);
    for (size_t i = 0; i < reachable.count && copy->functions.items; i++)
        copy_body(copy, &copy->functions.items[reachable.items[i] - module->functions.items], reachable.items[i]);
    VEC_FREE(reachable);
    return copy;
}
