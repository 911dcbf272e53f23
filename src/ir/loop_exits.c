/* loop_exits.c - see separate_loop_results. */
#include "ir/liveness.h"
#include "ir/passes.h"

typedef struct {
    Reg *outside; /* by Reg: its copy for uses outside its loop */
    size_t register_count;
} Copies;

static void copy_results(Builder *builder, Inst *inst, void *context) {
    const Copies *copies = context;
    VEC_ADD(*builder->insts, *inst);
    for (unsigned i = 0; i < inst->result_count; i++) {
        Reg reg = inst->results[i];
        if (reg < copies->register_count && copies->outside[reg])
            build_move(builder, type_of_bits(type_bits(builder->function->registers.items[reg])), copies->outside[reg],
                       from_reg(reg));
    }
}

void separate_loop_results(Module *module, Function *function) {
    size_t count = function->registers.count;
    Inst **definitions = sole_definitions(function);
    const Loop **homes = (const Loop **)xcalloc(count, sizeof *homes); /* the innermost loop of each definition */
    FOR_EACH (loop, function->loops)
        for (uint32_t b = loop->header; b <= loop->latch; b++)
            FOR_EACH (inst, function->blocks.items[b].insts)
                for (unsigned i = 0; i < inst->result_count; i++)
                    if (definitions[inst->results[i]] && inst->op != OP_OPAQUE &&
                        inst != block_pause(&function->blocks.items[b]))
                        homes[inst->results[i]] = loop;

    Copies copies = {xcalloc(count, sizeof(Reg)), count};
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        FOR_EACH (inst, function->blocks.items[b].insts) {
            for (unsigned i = 0; i < inst->source_count; i++) {
                Reg reg = inst->sources[i].reg;
                if (!homes[reg] || (b >= homes[reg]->header && b <= homes[reg]->latch)) continue;
                if (!copies.outside[reg])
                    copies.outside[reg] = function_new_reg(function, function->registers.items[reg]);
                inst->sources[i].reg = copies.outside[reg];
            }
        }
    }
    function_rewrite(module, function, copy_results, &copies);
    free(copies.outside);
    free((void *)homes);
    free((void *)definitions);
}
