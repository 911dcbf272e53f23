#include "check/prove/slice.h"

#include "check/instrument/pipeline.h"
#include "ir/liveness.h"
#include "ir/passes.h"
#include "ir/provenance.h"

enum { MAX_COMPARED_STORES = 32 };

/* Where a fence orders other accesses, the guards must see the flag too. */
static bool is_understood(const Inst *inst) {
    if (inst->op == OP_SERVICE) return inst->index == SERVICE_PRINTF || inst->index == SERVICE_ASSERT;
    if (inst->op == OP_OPAQUE) return !(inst->effects & EFFECT_ORDERS);
    if (inst->mods & (MOD_ACQUIRE | MOD_RELEASE | MOD_WAVE)) return false;
    return inst_is(inst, PURE | COLLECTIVE | ACCESS | ENDS_BLOCK | ORDERS_COPIES) || inst->op == OP_BARRIER ||
           inst->op == OP_MATRIX || inst->op == OP_ACTIVEMASK || inst->op == OP_CLOCK;
}

static bool understands_all(const Function *function) {
    FOR_EACH_INST (inst, function)
        if (!is_understood(inst)) return false;
    return true;
}

/* How many of its sources, from the first, matter. */
static unsigned sources_needed(const Slice *slice, const Inst *inst) {
    if (inst_is(inst, ACCESS) || inst->op == OP_BRANCH || inst->op == OP_SYNCWARP) return 1;
    return is_integer_computation(inst) && bitset_has(slice->needed, inst->results[0]) ? inst->source_count : 0;
}

static bool matters(const Slice *slice, const Inst *inst) {
    for (unsigned i = 0; i < inst->result_count; i++)
        if (bitset_has(slice->needed, inst->results[i])) return true;
    return !inst_is(inst, PURE | ORDERS_COPIES);
}

static void keep_what_matters(Slice *slice) {
    Function *function = slice->function;
    slice->needed = bitsets_new(1, function->registers.count);
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_INST (inst, function)
            for (unsigned i = 0; i < sources_needed(slice, inst); i++)
                grew |= inst->sources[i].reg && bitset_add(slice->needed, inst->sources[i].reg);
    }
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

/* As in both arms of an `if`. Paths that go round a loop do not count. */
static void find_inevitable(const Function *function, Inst *const *definitions, const Inst *store, Bitset after) {
    Bitset from_start = bitsets_new(1, function->blocks.count);
    for (size_t b = function->blocks.count; b--;) {
        const Block *block = &function->blocks.items[b];
        bool follows = block->next_count > 0, is_here = false;
        for (unsigned i = 0; i < block->next_count; i++)
            follows = follows && block->next[i] > b && bitset_has(from_start, block->next[i]);
        FOR_EACH (inst, block->insts)
            is_here = is_here || (inst->op == OP_ST && access_same_bytes(definitions, inst, store));
        if (follows) bitset_add(after, b);
        if (follows || is_here) bitset_add(from_start, b);
    }
    free(from_start.words);
}

static void note_stores(Slice *slice) {
    const Function *function = slice->function;
    Inst **definitions = sole_definitions(function);
    uint32_t count = 0;
    slice->inevitable = bitsets_new(MAX_COMPARED_STORES + 1, function->blocks.count);
    FOR_EACH_INST (inst, function) {
        if (inst->op != OP_ST) continue;
        inst->index = inst->spaces == SPACE_GLOBAL && count < MAX_COMPARED_STORES ? ++count : 0;
        if (inst->index) find_inevitable(function, definitions, inst, bitset_row(slice->inevitable, inst->index));
    }
    free((void *)definitions);
}

static void note_origins(Slice *slice) {
    Provenance *provenance = trace_provenance(slice->module, slice->function);
    FOR_EACH_INST (inst, slice->function) {
        slice->syncs_warps |= inst->op == OP_SYNCWARP;
        if (!inst_is(inst, ACCESS)) continue;
        Provenance address = provenance_of(provenance, inst->sources[0]);
        inst->site = access_is_compilers_own(slice->module, inst, address) ? 0 : origins_of(address);
        if (inst->op != OP_LD) slice->written |= access_origins(inst);
    }
    free(provenance);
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
    note_origins(slice);
    note_stores(slice);
    slice->live = live_registers(slice->function);
    keep_what_matters(slice);
    slice->function = module_keep_only(slice->module, slice->function);
    return slice;
}
