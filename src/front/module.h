/* module.h - questions about an LLVM module that the C API makes long-winded. */
#ifndef HEDDLE_FRONT_MODULE_H
#define HEDDLE_FRONT_MODULE_H

#include "base/location.h"
#include "os/llvm_versions.h"

enum { SPACE_GENERIC = 0, SPACE_SHARED = 3, SPACE_CONSTANT = 4 };

typedef VEC(LLVMValueRef) Values;

extern LLVMContextRef llvm_context; /* of every module */

static inline LLVMTypeRef int_type(unsigned bits) { return LLVMIntTypeInContext(llvm_context, bits); }
static inline LLVMTypeRef float_type(void) { return LLVMFloatTypeInContext(llvm_context); }
static inline LLVMTypeRef double_type(void) { return LLVMDoubleTypeInContext(llvm_context); }
static inline LLVMTypeRef void_type(void) { return LLVMVoidTypeInContext(llvm_context); }
static inline LLVMTypeRef pointer_type(void) { return LLVMPointerTypeInContext(llvm_context, SPACE_GENERIC); }
static inline LLVMValueRef constant(unsigned bits, uint64_t value) {
    return LLVMConstInt(int_type(bits), value, false);
}
static inline LLVMBasicBlockRef new_block(LLVMValueRef function) {
    return LLVMAppendBasicBlockInContext(llvm_context, function, "");
}

/* A snapshot, so the caller may add and erase instructions while it walks. The caller frees it. */
Values module_instructions(LLVMModuleRef module);
LLVMValueRef next_instruction(LLVMValueRef function, LLVMValueRef previous); /* NULL starts, and ends */

bool values_hold(const Values *values, LLVMValueRef value);
bool has_fixed_size(LLVMValueRef storage); /* and is an alloca */

const char *value_name(LLVMValueRef value);
char *source_name(LLVMValueRef symbol);            /* demangled; the caller frees it */
const char *scalar_spelling(LLVMTypeRef type);     /* in C, and signed, since LLVM does not tell; else "" */
const char *callee_name(LLVMValueRef instruction); /* "" unless it is a direct call */
unsigned metadata_kind(const char *name);
unsigned attribute_kind(const char *name);
void add_attribute(LLVMValueRef function, const char *name);
bool is_compiled_with(LLVMValueRef instruction, const char *attribute); /* on its function */
bool flushes(LLVMValueRef instruction);                                 /* its file has -ftz=true */
unsigned argument_alignment(LLVMValueRef call, unsigned index);         /* 1 if the call does not say */

/* Inserts before `instruction`, with its line. Valid until the next call. */
LLVMBuilderRef builder_before(LLVMValueRef instruction);
/* Calls inline assembly that LLVM may neither move nor remove. */
enum { MAX_ASSEMBLY_OPERANDS = 2 };
LLVMValueRef build_assembly_with(LLVMBuilderRef builder, LLVMTypeRef result, const char *text, const char *constraints,
                                 LLVMValueRef *operands, unsigned count);
static inline LLVMValueRef build_assembly(LLVMBuilderRef builder, LLVMTypeRef result, const char *text,
                                          const char *constraints, LLVMValueRef operand) {
    return build_assembly_with(builder, result, text, constraints, &operand, 1);
}

/* The line of an instruction that uses `value`, even through constant expressions. The file lives with the module. */
SrcLoc first_use(LLVMValueRef value);

#endif
