/* atomics.c - keeps the memory order of the __atomic builtins. LLVM's back end refuses an order on a load, a store or
 * a fence, and drops it from an update. */
#include "front/module.h"
#include "front/steps.h"

#include <stdio.h>

static bool acquires(LLVMAtomicOrdering order) {
    return order == LLVMAtomicOrderingAcquire || order >= LLVMAtomicOrderingAcquireRelease;
}

static bool releases(LLVMAtomicOrdering order) { return order >= LLVMAtomicOrderingRelease; }

static void fence_before(LLVMValueRef instruction, LLVMAtomicOrdering order) {
    const char *text = order == LLVMAtomicOrderingSequentiallyConsistent ? "fence.sc.sys;" : "fence.acq_rel.sys;";
    build_assembly_with(builder_before(instruction), void_type(), text, "~{memory}", NULL, 0);
}

static void fence_update(LLVMValueRef update, LLVMAtomicOrdering order, LLVMAtomicOrdering if_failing) {
    if (releases(order)) fence_before(update, order);
    if (acquires(order) || acquires(if_failing))
        fence_before(LLVMGetNextInstruction(update), LLVMAtomicOrderingAcquire);
}

static void rewrite_access(LLVMModuleRef module, LLVMValueRef access, LLVMAtomicOrdering order) {
    bool is_load = LLVMIsALoadInst(access);
    LLVMTypeRef type = LLVMTypeOf(is_load ? access : LLVMGetOperand(access, 0));
    unsigned bits = (unsigned)LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(module), type);
    if (bits > 64) return;
    if (order == LLVMAtomicOrderingSequentiallyConsistent) fence_before(access, order);

    const char *strength = is_load && acquires(order) ? "acquire" : !is_load && releases(order) ? "release" : "relaxed";
    const char *held_in = bits == 64 ? "l" : bits == 32 ? "r" : "h";
    char text[64], constraints[32];
    snprintf(text, sizeof text, is_load ? "ld.%s.sys.b%u $0, [$1];" : "st.%s.sys.b%u [$1], $0;", strength, bits);
    snprintf(constraints, sizeof constraints, "%s%s,l,~{memory}", is_load ? "=" : "", held_in);

    LLVMBuilderRef builder = builder_before(access);
    LLVMTypeRef word = bits == 8 ? int_type(16) : type;
    LLVMValueRef address = LLVMGetOperand(access, is_load ? 0 : 1);
    if (is_load) {
        LLVMValueRef value = build_assembly(builder, word, text, constraints, address);
        LLVMReplaceAllUsesWith(access, LLVMBuildTruncOrBitCast(builder, value, type, ""));
    } else {
        LLVMValueRef operands[] = {LLVMBuildZExtOrBitCast(builder, LLVMGetOperand(access, 0), word, ""), address};
        build_assembly_with(builder, void_type(), text, constraints, operands, COUNT_OF(operands));
    }
    LLVMInstructionEraseFromParent(access);
}

void atomics_keep_order(LLVMModuleRef module) {
    Values all = module_instructions(module);
    FOR_EACH (each, all) {
        LLVMValueRef instruction = *each;
        switch (LLVMGetInstructionOpcode(instruction)) {
        case LLVMLoad:
        case LLVMStore:
            if (LLVMGetOrdering(instruction)) rewrite_access(module, instruction, LLVMGetOrdering(instruction));
            break;
        case LLVMFence:
            if (!LLVMIsAtomicSingleThread(instruction)) fence_before(instruction, LLVMGetOrdering(instruction));
            LLVMInstructionEraseFromParent(instruction);
            break;
        case LLVMAtomicRMW:
            fence_update(instruction, LLVMGetOrdering(instruction), LLVMAtomicOrderingMonotonic);
            LLVMSetOrdering(instruction, LLVMAtomicOrderingMonotonic);
            break;
        case LLVMAtomicCmpXchg:
            fence_update(instruction, LLVMGetCmpXchgSuccessOrdering(instruction),
                         LLVMGetCmpXchgFailureOrdering(instruction));
            LLVMSetCmpXchgSuccessOrdering(instruction, LLVMAtomicOrderingMonotonic);
            LLVMSetCmpXchgFailureOrdering(instruction, LLVMAtomicOrderingMonotonic);
            break;
        default: break;
        }
    }
    VEC_FREE(all);
}
