#include "codegen/routines.h"

enum { MIN_INSTRUCTIONS = 700, MAX_FRAME_BYTES = 4 << 20, MIN_SLOT_BYTES = 64 };

typedef VEC(Value) Values;

/* Every vector register then keeps a slot of its own. */
static bool fits_on_stack(const Emitter *e) {
    size_t bytes = 0;
    for (Reg reg = 1; reg < e->function->registers.count; reg++)
        if (shape_has_vector(e->divergence.shapes[reg]))
            bytes += MAX(type_bits(e->function->registers.items[reg]) * e->lanes / 8, MIN_SLOT_BYTES);
    return bytes <= MAX_FRAME_BYTES;
}

static bool is_long(const Function *function) {
    size_t length = 0;
    FOR_EACH (block, function->blocks) length += block->insts.count;
    return length >= MIN_INSTRUCTIONS;
}

/* Other functions may recurse, and so need small frames. */
void plan_routines(Emitter *e) {
    bool pays = e->variant.flags & VARIANT_STRESSED || is_long(e->function);
    if (!is_baseline(e) || !e->function->is_kernel || !pays || !fits_on_stack(e)) return;
    e->routines.draft =
        LLVMAddFunction(e->output, "", LLVMFunctionType(LLVMVoidTypeInContext(e->context), NULL, 0, false));
}

void finish_routines(Emitter *e) {
    if (e->routines.draft) LLVMDeleteFunction(e->routines.draft);
    e->routines.draft = NULL;
}

/* Scalar code costs no more than a call. */
bool deserves_routine(const Emitter *e, const Inst *inst) {
    if (!e->routines.draft || inst->op == OP_CALL || inst_is(inst, ENDS_BLOCK)) return false;
    bool has_vectors = !inst_is(inst, PURE) || inst->hazard.kind;
    for (unsigned i = 0; i < inst->result_count; i++)
        has_vectors |= inst->results[i] && shape_has_vector(e->divergence.shapes[inst->results[i]]);
    return has_vectors;
}

Caller begin_routine(Emitter *e) {
    Caller caller = {LLVMGetInsertBlock(e->builder), e->retry, LLVMGetCurrentDebugLocation2(e->builder)};
    if (!e->routines.draft) return caller;
    LLVMSetCurrentDebugLocation2(e->builder, NULL);
    e->routines.allocations = e->allocations;
    e->routines.retry = NULL;
    e->retry = &e->routines.retry;
    e->allocations = LLVMAppendBasicBlockInContext(e->context, e->routines.draft, "");
    start_at(e, LLVMAppendBasicBlockInContext(e->context, e->routines.draft, ""));
    return caller;
}

/* The builder folds no `freeze`, so that marks it until the routine has its parameters. */
Value passed_constant(Emitter *e, unsigned bits, uint64_t value) {
    Value number = constant(e, bits, value);
    return e->routines.allocations ? LLVMBuildFreeze(e->builder, number, "") : number;
}

static bool is_passed_constant(Value inst) {
    return LLVMIsAFreezeInst(inst) && LLVMIsAConstantInt(LLVMGetOperand(inst, 0));
}

static bool is_input(Value operand, Value draft) {
    if (!LLVMIsAInstruction(operand)) return LLVMIsAArgument(operand);
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(operand)) != draft || is_passed_constant(operand);
}

typedef struct {
    Value user;
    unsigned operand, input;
} InputUse;
typedef VEC(InputUse) InputUses;

static Values find_inputs(Value draft, InputUses *uses) {
    Values inputs = {0};
    for (Label block = LLVMGetFirstBasicBlock(draft); block; block = LLVMGetNextBasicBlock(block))
        for (Value inst = LLVMGetFirstInstruction(block); inst; inst = LLVMGetNextInstruction(inst))
            for (unsigned i = 0, count = (unsigned)LLVMGetNumOperands(inst); i < count; i++) {
                Value operand = LLVMGetOperand(inst, i);
                if (!is_input(operand, draft)) continue;
                unsigned input = 0;
                while (input < inputs.count && inputs.items[input] != operand) input++;
                if (input == inputs.count) VEC_ADD(inputs, operand);
                VEC_ADD(*uses, (InputUse){inst, i, input});
            }
    return inputs;
}

static Value take_draft(Emitter *e, LLVMTypeRef result, Values inputs) {
    VEC(LLVMTypeRef) types = {0};
    FOR_EACH (input, inputs) VEC_ADD(types, LLVMTypeOf(*input));
    Value routine =
        new_function(e, "", LLVMFunctionType(result, types.items, (unsigned)types.count, false), LLVMPrivateLinkage);
    LLVMSetUnnamedAddress(routine, LLVMGlobalUnnamedAddr);
    for (Label block; (block = LLVMGetFirstBasicBlock(e->routines.draft));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(routine, block);
    }
    VEC_FREE(types);
    return routine;
}

Value end_routine(Emitter *e, Caller caller, Value result) {
    if (!e->routines.draft) return result;
    LLVMBuildRet(e->builder, result);
    start_at(e, e->allocations);
    LLVMBuildBr(e->builder, LLVMGetNextBasicBlock(e->allocations));
    e->allocations = e->routines.allocations;
    e->routines.allocations = NULL;
    e->retry = caller.retry;

    InputUses uses = {0};
    Values inputs = find_inputs(e->routines.draft, &uses);
    Value routine = take_draft(e, result ? LLVMTypeOf(result) : LLVMVoidTypeInContext(e->context), inputs);
    FOR_EACH (use, uses) LLVMSetOperand(use->user, use->operand, LLVMGetParam(routine, use->input));
    FOR_EACH (input, inputs) {
        Value mark = *input;
        if (!is_passed_constant(mark)) continue;
        *input = LLVMGetOperand(mark, 0);
        LLVMInstructionEraseFromParent(mark);
    }
    start_at(e, caller.block);
    LLVMSetCurrentDebugLocation2(e->builder, caller.location);
    result = call_function(e, routine, inputs.items);
    VEC_FREE(inputs);
    VEC_FREE(uses);
    return result;
}
