#include "ir/summary.h"

#include "ir/units.h"

static bool is_service(const Inst *inst, Service service) { return inst->op == OP_SERVICE && inst->index == service; }

static void note_inst(KernelSummary *s, const Inst *inst) {
    s->prints |= is_service(inst, SERVICE_PRINTF);
    s->uses_heap |= is_service(inst, SERVICE_MALLOC) || is_service(inst, SERVICE_FREE);
    s->launches |= is_service(inst, SERVICE_LAUNCH);
    s->stops |= inst->op == OP_TRAP || is_service(inst, SERVICE_ASSERT);
    s->reads_clock |= inst->op == OP_CLOCK;
    s->reads_processor |= inst->op == OP_SPECIAL && inst->index == SPECIAL_SMID;
    s->makes_calls |= inst->op == OP_CALL;
    s->has_barriers |= inst->op == OP_BARRIER;
    s->has_collectives |= inst_is(inst, COLLECTIVE);
    s->shuffles |= inst->op == OP_SHFL;
    s->reads_activemask |= inst->op == OP_ACTIVEMASK;
    s->loads_pointers |=
        inst->op == OP_LD && type_is(inst->type, T_BITS | T_INT) && access_bytes(inst) >= sizeof(void *);
    s->passes_parameters |= inst->op == OP_CVTA && inst->spaces == SPACE_PARAM;
    s->uses_units |= uses_unit(inst);
    s->has_local_arrays |= inst->op == OP_LOCAL;
}

KernelSummary summarise_kernel(const Module *module, Function *kernel) {
    KernelSummary summary = {0};
    Functions functions = module_reachable(module, kernel);
    FOR_EACH (function, functions) {
        FOR_EACH_INST (inst, *function) note_inst(&summary, inst);
        summary.checks_need_shape |= checks_need_block_shape(*function);
    }
    VEC_FREE(functions);
    return summary;
}
