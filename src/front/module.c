#include "front/module.h"

#include "os/cxx_names.h"

LLVMContextRef llvm_context;

LLVMValueRef next_instruction(LLVMValueRef function, LLVMValueRef previous) {
    LLVMValueRef next = previous ? LLVMGetNextInstruction(previous) : NULL;
    if (next) return next;
    LLVMBasicBlockRef block =
        previous ? LLVMGetNextBasicBlock(LLVMGetInstructionParent(previous)) : LLVMGetFirstBasicBlock(function);
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

Values module_instructions(LLVMModuleRef module) {
    Values all = {0};
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        for (LLVMValueRef at = NULL; (at = next_instruction(function, at));) VEC_ADD(all, at);
    return all;
}

bool values_hold(const Values *values, LLVMValueRef value) {
    FOR_EACH (one, *values)
        if (*one == value) return true;
    return false;
}

bool has_fixed_size(LLVMValueRef storage) {
    LLVMValueRef count = LLVMIsAAllocaInst(storage) ? LLVMIsAConstantInt(LLVMGetOperand(storage, 0)) : NULL;
    return count && LLVMConstIntGetZExtValue(count) == 1;
}

const char *value_name(LLVMValueRef value) {
    size_t length = 0;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

char *source_name(LLVMValueRef symbol) { return demangled(value_name(symbol)); }

const char *scalar_spelling(LLVMTypeRef type) {
    if (type == float_type() || type == double_type()) return type == float_type() ? "float" : "double";
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        return LLVMGetTypeKind(type) == LLVMPointerTypeKind ? "void *" : "";
    unsigned bits = LLVMGetIntTypeWidth(type);
    return bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long long";
}

const char *callee_name(LLVMValueRef instruction) {
    LLVMValueRef callee = LLVMIsACallInst(instruction) ? LLVMGetCalledValue(instruction) : NULL;
    return callee && LLVMIsAFunction(callee) ? value_name(callee) : "";
}

unsigned metadata_kind(const char *name) {
    return LLVMGetMDKindIDInContext(llvm_context, name, (unsigned)strlen(name));
}

unsigned attribute_kind(const char *name) { return LLVMGetEnumAttributeKindForName(name, strlen(name)); }

void add_attribute(LLVMValueRef function, const char *name) {
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(llvm_context, attribute_kind(name), 0));
}

bool is_compiled_with(LLVMValueRef instruction, const char *attribute) {
    return LLVMGetStringAttributeAtIndex(LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)),
                                         LLVMAttributeFunctionIndex, attribute, strlen(attribute));
}

bool flushes(LLVMValueRef instruction) { return is_compiled_with(instruction, "denormal-fp-math-f32"); }

unsigned argument_alignment(LLVMValueRef call, unsigned index) {
    LLVMAttributeRef alignment = LLVMGetCallSiteEnumAttribute(call, index + 1, attribute_kind("align"));
    return alignment ? (unsigned)LLVMGetEnumAttributeValue(alignment) : 1;
}

LLVMBuilderRef builder_before(LLVMValueRef instruction) {
    static LLVMBuilderRef builder;
    if (!builder) builder = LLVMCreateBuilderInContext(llvm_context);
    LLVMPositionBuilderBefore(builder, instruction);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
    return builder;
}

LLVMValueRef build_assembly_with(LLVMBuilderRef builder, LLVMTypeRef result, const char *text, const char *constraints,
                                 LLVMValueRef *operands, unsigned count) {
    LLVMTypeRef operand_types[MAX_ASSEMBLY_OPERANDS];
    for (unsigned i = 0; i < count; i++) operand_types[i] = LLVMTypeOf(operands[i]);
    LLVMTypeRef type = LLVMFunctionType(result, operand_types, count, false);
    LLVMValueRef assembly = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints), true, false,
                                             LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(builder, type, assembly, operands, count, "");
}

SrcLoc first_use(LLVMValueRef value) {
    SrcLoc first = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        SrcLoc at = {0};
        unsigned length = 0;
        if (LLVMIsAConstantExpr(user))
            at = first_use(user);
        else if (LLVMIsAInstruction(user) && LLVMInstructionGetDebugLoc(user))
            at = (SrcLoc){LLVMGetDebugLocFilename(user, &length), LLVMGetDebugLocLine(user),
                          LLVMGetDebugLocColumn(user)};
        if (at.line && (!first.line || at.line < first.line)) first = at;
    }
    return first;
}
