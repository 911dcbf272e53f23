/* nvvm.c - turns NVVM IR, which Numba writes for NVIDIA's compiler, into what LLVM's own back end takes. */
#include "front/module.h"
#include "front/steps.h"

#include <string.h>

enum { MODE_OPERAND = 1, MODES = 4, MAX_OPERANDS = 4 };

/* Each gives a word and a predicate. LLVM has an intrinsic for each value of the mode, and takes no such operand. */
static const struct {
    const char *name, *by_mode[MODES];
} intrinsics[] = {
    {"shfl.sync.i32", {"shfl.sync.idx.i32p", "shfl.sync.up.i32p", "shfl.sync.down.i32p", "shfl.sync.bfly.i32p"}},
    {"vote.sync", {"vote.all.sync", "vote.any.sync", "vote.uni.sync", "vote.ballot.sync"}},
    {"match.all.sync.i32", {"match.all.sync.i32p"}},
    {"match.all.sync.i64", {"match.all.sync.i64p"}},
};
static const char prefix[] = "llvm.nvvm.";

static void replace_call(LLVMModuleRef module, LLVMValueRef call, const char *name, bool has_mode) {
    LLVMValueRef operands[MAX_OPERANDS];
    unsigned count = 0;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call) && count < MAX_OPERANDS; i++)
        if (!has_mode || i != MODE_OPERAND) operands[count++] = LLVMGetOperand(call, i);
    char *full = format_string("%s%s", prefix, name);
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(full, strlen(full)), NULL, 0);
    free(full);

    LLVMBuilderRef builder = builder_before(call);
    LLVMValueRef result = LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, operands, count, "");
    LLVMTypeRef given = LLVMTypeOf(result), pair = LLVMTypeOf(call);
    if (given != pair) result = LLVMBuildInsertValue(builder, LLVMConstNull(pair), result, given == int_type(1), "");
    LLVMReplaceAllUsesWith(call, result);
    LLVMInstructionEraseFromParent(call);
}

static void adapt_call(LLVMModuleRef module, LLVMValueRef call, const char *name) {
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++) {
        if (strcmp(name, intrinsics[i].name) != 0) continue;
        bool has_mode = intrinsics[i].by_mode[1];
        LLVMValueRef mode = has_mode ? LLVMGetOperand(call, MODE_OPERAND) : constant(32, 0);
        if (LLVMIsAConstantInt(mode) && LLVMConstIntGetZExtValue(mode) < MODES)
            replace_call(module, call, intrinsics[i].by_mode[LLVMConstIntGetZExtValue(mode)], has_mode);
        return;
    }
}

/* Outside the first block, LLVM would take a temporary for a dynamic allocation. */
static void hoist(LLVMValueRef storage) {
    LLVMBasicBlockRef block = LLVMGetInstructionParent(storage);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(block));
    if (block == entry) return;
    LLVMInstructionRemoveFromParent(storage);
    LLVMInsertIntoBuilder(builder_before(LLVMGetFirstInstruction(entry)), storage);
}

void nvvm_adapt(LLVMModuleRef module) {
    Values all = module_instructions(module);
    FOR_EACH (instruction, all) {
        const char *callee = callee_name(*instruction);
        if (starts_with(callee, prefix))
            adapt_call(module, *instruction, callee + strlen(prefix));
        else if (LLVMIsAAllocaInst(*instruction) && LLVMIsAConstantInt(LLVMGetOperand(*instruction, 0)))
            hoist(*instruction);
    }
    VEC_FREE(all);
}
