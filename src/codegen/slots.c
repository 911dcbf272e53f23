/* slots.c - bounds the cost of promoting stack slots. For each that several blocks assign, LLVM walks over nearly all
 * the blocks. Baseline code keeps such values on the stack between blocks anyway. */
#include "codegen/target.h"

#include <llvm-c/Core.h>

enum { MAX_BLOCKS_TO_PROMOTE = 1000 };

static void pin_if_reassigned(LLVMValueRef slot) {
    LLVMBasicBlockRef assigner = NULL;
    for (LLVMUseRef use = LLVMGetFirstUse(slot); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef store = LLVMIsAStoreInst(LLVMGetUser(use));
        if (!store) continue;
        if (assigner && assigner != LLVMGetInstructionParent(store)) LLVMSetVolatile(store, true);
        assigner = LLVMGetInstructionParent(store);
    }
}

void pin_costly_slots(LLVMModuleRef module) {
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function)) {
        if (LLVMCountBasicBlocks(function) <= MAX_BLOCKS_TO_PROMOTE) continue;
        for (LLVMValueRef inst = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)); inst;
             inst = LLVMGetNextInstruction(inst))
            if (LLVMIsAAllocaInst(inst)) pin_if_reassigned(inst);
    }
}
