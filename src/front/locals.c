#include "front/locals.h"

#include "front/steps.h"

#include <llvm-c/Target.h>

/* A struct's note waits on its alloca. Inlining copies it, and SROA drops it with the alloca. */
static const char waiting_note[] = "heddle.local";

char *local_marker(LLVMModuleRef module, LLVMValueRef storage, DebugNode variable) {
    Text marker = {0};
    text_printf(&marker, "mov.u64 $0, $1; //@ ");
    note_local(&marker, "local", LLVMABISizeOfType(LLVMGetModuleDataLayout(module), LLVMGetAllocatedType(storage)),
               variable);
    return text_take(&marker);
}

void local_mark(LLVMValueRef storage, const char *marker) {
    LLVMValueRef after = storage;
    while (LLVMIsAAllocaInst(after)) after = LLVMGetNextInstruction(after);
    LLVMValueRef address = build_assembly(builder_before(after), LLVMTypeOf(storage), marker, "=l,l", storage);
    LLVMReplaceAllUsesWith(storage, address);
    LLVMSetOperand(address, 0, storage);
}

void locals_mark_arrays(LLVMModuleRef module) {
    Values all = module_instructions(module), spent = {0};
    FOR_EACH (instruction, all) {
        const char *callee = callee_name(*instruction);
        if (starts_with(callee, "llvm.dbg.") || starts_with(callee, "llvm.lifetime.")) VEC_ADD(spent, *instruction);
        LLVMValueRef storage = NULL;
        DebugNode variable = declared_variable(*instruction, &storage);
        if (!variable || !has_fixed_size(storage) || !type_holds(variable_type(variable), KIND_ARRAY)) continue;
        char *marker = local_marker(module, storage, variable);
        if (type_kind(variable_type(variable)) == KIND_ARRAY && file_is_users(LLVMDIVariableGetFile(variable))) {
            local_mark(storage, marker);
        } else {
            LLVMValueRef text = LLVMMDStringInContext(llvm_context, marker, (unsigned)strlen(marker));
            LLVMSetMetadata(storage, metadata_kind(waiting_note), LLVMMDNodeInContext(llvm_context, &text, 1));
        }
        free(marker);
    }
    FOR_EACH (instruction, spent) LLVMInstructionEraseFromParent(*instruction);
    VEC_FREE(spent);
    VEC_FREE(all);
}

void locals_mark_structs(LLVMModuleRef module) {
    Values all = module_instructions(module);
    FOR_EACH (instruction, all) {
        if (!LLVMIsAAllocaInst(*instruction)) continue;
        LLVMValueRef note = LLVMGetMetadata(*instruction, metadata_kind(waiting_note));
        unsigned length = 0;
        if (note) local_mark(*instruction, LLVMGetMDString(LLVMGetOperand(note, 0), &length));
    }
    VEC_FREE(all);
}
