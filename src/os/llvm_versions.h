/* llvm_versions.h - what differs between the releases of LLVM that cmake/dependencies.cmake lists as tested, with the
 * flags that each one's clang needs. No other file asks for the release: build/fixups knows each one's wording of an
 * error, and the parser takes each one's PTX. */
#ifndef HEDDLE_OS_LLVM_VERSIONS_H
#define HEDDLE_OS_LLVM_VERSIONS_H

#include "base/memory.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm/Config/llvm-config.h>
#include <stdbool.h>
#include <string.h>

/* Positions in nodes of debug information, which the C API has no accessors for. */
enum {
    VARIABLE_NAME = 1,
    VARIABLE_TYPE = 3,
    SCOPE_NAME = 2,
    SUBPROGRAM_TYPE = 4,
    SUBPROGRAM_DECLARATION = 6,
    SUBRANGE_COUNT = 0,
    UNIT_GLOBALS = 6,
    UNIT_IMPORTS = 7,
    TYPE_BASE = LLVM_VERSION_MAJOR < 21 ? 3 : 5,
    TYPE_MEMBERS = TYPE_BASE + 1,
    SUBROUTINE_TYPES = TYPE_BASE,
};

/* Whether llvm.masked.load and its kin have the alignment as the argument before the mask. */
enum { MASKED_ACCESS_TAKES_ALIGNMENT = LLVM_VERSION_MAJOR < 22 };

/* Gives each local variable a call of DECLARE_FUNCTION(storage, variable, expression), with metadata for all three. */
#if LLVM_VERSION_MAJOR < 22
#define DECLARE_FUNCTION "llvm.dbg.declare"
static inline void declare_by_calls(LLVMModuleRef module) { LLVMSetIsNewDbgInfoFormat(module, false); }
#else
#define DECLARE_FUNCTION "llvm.dbg.heddle.declare"
static inline void declare_by_calls(LLVMModuleRef module) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef node = LLVMMetadataTypeInContext(context),
                type = LLVMFunctionType(LLVMVoidTypeInContext(context), (LLVMTypeRef[]){node, node, node}, 3, false);
    LLVMValueRef declare = LLVMAddFunction(module, DECLARE_FUNCTION, type);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
                for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(at); record;
                     record = LLVMGetNextDbgRecord(record)) {
                    if (LLVMDbgRecordGetKind(record) != LLVMDbgRecordDeclare) continue;
                    LLVMValueRef storage = LLVMDbgVariableRecordGetValue(record, 0);
                    if (!storage) continue;
                    LLVMValueRef arguments[] = {
                        LLVMMetadataAsValue(context, LLVMValueAsMetadata(storage)),
                        LLVMMetadataAsValue(context, LLVMDbgVariableRecordGetVariable(record)),
                        LLVMMetadataAsValue(context, LLVMDbgVariableRecordGetExpression(record))};
                    LLVMPositionBuilderBeforeInstrAndDbgRecords(builder, at); /* or the call would adopt the records */
                    LLVMSetCurrentDebugLocation2(builder, LLVMDbgRecordGetDebugLoc(record));
                    LLVMBuildCall2(builder, type, declare, arguments, 3, "");
                }
    LLVMDisposeBuilder(builder);
}
#endif

#if LLVM_VERSION_MAJOR < 20
/* By a row {function, "kernel", 1} of the module's annotations. */
static inline bool is_kernel(LLVMValueRef function) {
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    unsigned count = LLVMGetNamedMetadataNumOperands(module, "nvvm.annotations");
    LLVMValueRef *rows = (LLVMValueRef *)xcalloc(count, sizeof(LLVMValueRef));
    LLVMGetNamedMetadataOperands(module, "nvvm.annotations", rows);
    bool found = false;
    for (unsigned i = 0; i < count && !found; i++) {
        if (LLVMGetNumOperands(rows[i]) < 2 || LLVMGetOperand(rows[i], 0) != function) continue;
        unsigned length = 0;
        const char *key = LLVMGetMDString(LLVMGetOperand(rows[i], 1), &length);
        found = key && strcmp(key, "kernel") == 0;
    }
    free((void *)rows);
    return found;
}
#else
static inline bool is_kernel(LLVMValueRef function) {
    return LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv;
}
#endif

#endif
