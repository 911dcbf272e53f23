#include "check/prove/slice.h"

#include "check/instrument/pipeline.h"
#include "check/prove/relocation.h"
#include "check/prove/symbolic.h"
#include "ir/liveness.h"
#include "ir/optimise.h"
#include "ir/passes.h"

static bool is_understood(const Inst *inst) {
    if (inst->op == OP_SERVICE)
        return inst->index == SERVICE_PRINTF || inst->index == SERVICE_ASSERT || inst->index == SERVICE_IS_COOPERATIVE;
    if (inst->op == OP_OPAQUE) return !(inst->effects & EFFECT_ORDERS);
    if (inst->mods & (MOD_WAVE | MOD_MBARRIER)) return false;
    return inst_is(inst, PURE | COLLECTIVE | ACCESS | ENDS_BLOCK | ORDERS_COPIES) || inst->op == OP_BARRIER ||
           inst->op == OP_MATRIX || inst->op == OP_ACTIVEMASK || inst->op == OP_CLOCK || inst->op == OP_FENCE ||
           inst->op == OP_YIELD;
}

static bool understands_all(const Function *function) {
    FOR_EACH_INST (inst, function)
        if (!is_understood(inst)) return false;
    return true;
}

/* Most floats come from memory, and to follow those would only take time. */
static bool may_be_known(Inst *const *definitions, const Inst *inst) {
    if (!is_float_computation(inst)) return is_integer_computation(inst);
    for (unsigned i = 0; i < inst->source_count; i++) {
        const Inst *source = definitions[inst->sources[i].reg];
        if (inst->sources[i].reg && type_is(inst_source_type(inst, i), T_FLOAT) &&
            !(source && is_float_computation(source) && may_be_known(definitions, source)))
            return false;
    }
    return true;
}

/* How many of its sources, from the first, matter. */
static unsigned sources_needed(const Slice *slice, Inst *const *definitions, const Inst *inst) {
    if (inst_is(inst, ACCESS) || inst->op == OP_BRANCH || inst->op == OP_SYNCWARP) return 1;
    if (inst->op == OP_ASYNC_WAIT) return inst->source_count;
    bool is_needed = inst->result_count && bitset_has(slice->needed, inst->results[0]);
    return is_needed && may_be_known(definitions, inst) ? inst->source_count : 0;
}

static bool matters(const Slice *slice, const Inst *inst) {
    for (unsigned i = 0; i < inst->result_count; i++)
        if (bitset_has(slice->needed, inst->results[i])) return true;
    return !inst_is(inst, PURE);
}

static void keep_what_matters(Slice *slice) {
    Function *function = slice->function;
    Inst **definitions = sole_definitions(function);
    slice->needed = bitsets_new(1, function->registers.count);
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_INST (inst, function)
            for (unsigned i = 0; i < sources_needed(slice, definitions, inst); i++)
                grew |= inst->sources[i].reg && bitset_add(slice->needed, inst->sources[i].reg);
    }
    free((void *)definitions);
    FOR_EACH (block, function->blocks) {
        size_t kept = 0;
        FOR_EACH (inst, block->insts)
            if (matters(slice, inst)) block->insts.items[kept++] = *inst;
        block->insts.count = kept;
    }
    FOR_EACH_INST (inst, function)
        if (inst->op == OP_ARGUMENT)
            VEC_ADD(slice->arguments, (Parameter){.offset = inst->index, .size = type_bytes(inst->type)});
}

Slice *slice_new(const CheckedKernel *kernel, Dim3 block) {
    Slice *slice = xcalloc(1, sizeof *slice);
    const Module *module = kernel->module;
    slice->block = block;

    Text error = {0}; /* the compiler will say it */
    slice->is_usable = understands_all(kernel->function) && verify_function(module, kernel->function, &error);
    text_free(&error);
    if (!slice->is_usable) return slice;
    Function *original = &module->functions.items[kernel->function - module->functions.items];
    slice->module = module_copy(module, original);
    slice->function = &slice->module->functions.items[original - module->functions.items];
    run_passes(slice->module, slice->function, &(PassOptions){.consumer = FOR_PROVER, .block = block}, NULL);
    slice->is_usable = understands_all(slice->function);
    find_access_facts(slice);
    promote_locals(slice->module, slice->function); /* so that indices are followed through small arrays */
    slice->live = live_registers(slice->function);
    keep_what_matters(slice);
    slice->chosen = origin_bit(0);
    FOR_EACH_INST (inst, slice->function)
        if (inst_is(inst, ACCESS) && !facts_of(slice, inst)->origin) slice->chosen |= access_origins(inst);
    find_what_can_move(slice);
    slice->function = module_keep_only(slice->module, slice->function);
    return slice;
}

void slice_free(Slice *slice) {
    module_free(slice->module);
    free(slice->live.words);
    free(slice->needed.words);
    free(slice->inevitable.words);
    VEC_FREE(slice->arguments);
    VEC_FREE(slice->accesses);
    VEC_FREE(slice->inner_arguments);
    free(slice);
}
