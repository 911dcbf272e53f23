/* copy_loops.c - LLVM would turn a long memcpy or memset into a loop over single bytes that has no source line. */
#include "front/module.h"
#include "front/steps.h"

/* LLVM unrolls shorter ones, and keeps their line. */
enum { SHORTEST_LOOP = 128, WIDEST_UNIT = 8 };

/* void loop(ptr to, ptr from or unit value, i64 units) */
static LLVMValueRef define_loop(LLVMModuleRef module, const char *name, bool fill, unsigned unit_bytes) {
    LLVMTypeRef unit = int_type(8 * unit_bytes), pointer = pointer_type();
    LLVMTypeRef size = int_type(64), parameters[] = {pointer, fill ? unit : pointer, size};
    LLVMValueRef function = LLVMAddFunction(module, name, LLVMFunctionType(void_type(), parameters, 3, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_attribute(function, "alwaysinline");
    LLVMBasicBlockRef entry = new_block(function), loop = new_block(function);
    LLVMBasicBlockRef done = new_block(function);
    LLVMValueRef source = LLVMGetParam(function, 1), count = LLVMGetParam(function, 2), zero = LLVMConstNull(size);

    LLVMBuilderRef builder = LLVMCreateBuilderInContext(llvm_context);
    LLVMPositionBuilderAtEnd(builder, entry);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntEQ, count, zero, ""), done, loop);
    LLVMPositionBuilderAtEnd(builder, loop);
    LLVMValueRef index = LLVMBuildPhi(builder, size, "");
    LLVMValueRef value =
        fill ? source : LLVMBuildLoad2(builder, unit, LLVMBuildGEP2(builder, unit, source, &index, 1, ""), "");
    LLVMBuildStore(builder, value, LLVMBuildGEP2(builder, unit, LLVMGetParam(function, 0), &index, 1, ""));
    LLVMValueRef next = LLVMBuildAdd(builder, index, LLVMConstInt(size, 1, false), "");
    LLVMAddIncoming(index, (LLVMValueRef[]){zero, next}, (LLVMBasicBlockRef[]){entry, loop}, 2);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, next, count, ""), loop, done);
    LLVMPositionBuilderAtEnd(builder, done);
    LLVMBuildRetVoid(builder);
    LLVMDisposeBuilder(builder);
    return function;
}

static LLVMValueRef loop_function(LLVMModuleRef module, bool fill, unsigned unit_bytes) {
    char *name = format_string("heddle.%s.%u", fill ? "fill" : "copy", unit_bytes);
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    if (!function) function = define_loop(module, name, fill, unit_bytes);
    free(name);
    return function;
}

static LLVMValueRef generic(LLVMBuilderRef builder, LLVMValueRef pointer) {
    return LLVMBuildPointerCast(builder, pointer, pointer_type(), "");
}

void copy_loops_fill(LLVMModuleRef module, LLVMValueRef before, LLVMValueRef to, LLVMValueRef unit, uint64_t count) {
    LLVMValueRef function = loop_function(module, true, LLVMGetIntTypeWidth(LLVMTypeOf(unit)) / 8);
    LLVMBuildCall2(builder_before(before), LLVMGlobalGetValueType(function), function,
                   (LLVMValueRef[]){to, unit, constant(64, count)}, 3, "");
}

static void replace(LLVMModuleRef module, LLVMValueRef call, bool fill) {
    LLVMValueRef length = LLVMGetOperand(call, 2), source = LLVMGetOperand(call, 1);
    unsigned unit_bytes = 1;
    if (LLVMIsAConstantInt(length)) {
        unsigned long long bytes = LLVMConstIntGetZExtValue(length);
        if (bytes < SHORTEST_LOOP) return;
        unit_bytes = MIN(argument_alignment(call, 0), fill ? WIDEST_UNIT : argument_alignment(call, 1));
        while (unit_bytes > WIDEST_UNIT || bytes % unit_bytes) unit_bytes /= 2;
        length = constant(64, bytes / unit_bytes);
    }
    LLVMBuilderRef builder = builder_before(call);
    if (fill) {
        LLVMTypeRef unit = int_type(8 * unit_bytes);
        LLVMValueRef in_each_byte = LLVMConstInt(unit, 0x0101010101010101U >> (64 - 8 * unit_bytes), false);
        source = LLVMBuildMul(builder, LLVMBuildZExtOrBitCast(builder, source, unit, ""), in_each_byte, "");
    } else {
        source = generic(builder, source);
    }
    LLVMValueRef function = loop_function(module, fill, unit_bytes);
    LLVMValueRef arguments[] = {generic(builder, LLVMGetOperand(call, 0)), source,
                                LLVMBuildZExtOrBitCast(builder, length, int_type(64), "")};
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, 3, "");
    LLVMInstructionEraseFromParent(call);
}

void copy_loops_insert(LLVMModuleRef module) {
    Values all = module_instructions(module);
    FOR_EACH (instruction, all) {
        bool fill = LLVMIsAMemSetInst(*instruction) != NULL;
        if (fill || LLVMIsAMemCpyInst(*instruction)) replace(module, *instruction, fill);
    }
    VEC_FREE(all);
}
