/* floats.c - what CUDA defines of floating point and C leaves open: conversions out of range, and nvcc's fast modes. */
#include "front/module.h"
#include "front/steps.h"

#include <math.h>

static LLVMValueRef call_intrinsic(LLVMValueRef before, const char *name, LLVMValueRef *arguments, unsigned count) {
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(before)));
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, strlen(name)), NULL, 0);
    return LLVMBuildCall2(builder_before(before), LLVMGlobalGetValueType(function), function, arguments, count, "");
}

static bool is_small_constant(LLVMValueRef real) {
    LLVMBool is_inexact;
    double value = LLVMIsAConstantFP(real) ? LLVMConstRealGetDouble(real, &is_inexact) : NAN;
    return value >= 0 && value <= INT32_MAX;
}

/* A GPU saturates to 32 or 64 bits, and a narrower type takes the low bits of that. LLVM's own conversions are poison
 * out of range, so clang is asked for saturating ones, which become the instruction itself. */
static LLVMValueRef converted(LLVMValueRef call, bool is_signed) {
    static const char *const names[2][2][2] = {
        {{"llvm.nvvm.f2ui.rz", "llvm.nvvm.f2i.rz"}, {"llvm.nvvm.f2ull.rz", "llvm.nvvm.f2ll.rz"}},
        {{"llvm.nvvm.d2ui.rz", "llvm.nvvm.d2i.rz"}, {"llvm.nvvm.d2ull.rz", "llvm.nvvm.d2ll.rz"}},
    };
    LLVMValueRef real = LLVMGetOperand(call, 0);
    LLVMTypeRef type = LLVMTypeOf(call);
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind || LLVMGetIntTypeWidth(type) > 64)
        return LLVMBuildCast(builder_before(call), is_signed ? LLVMFPToSI : LLVMFPToUI, real, type, "");
    bool is_double = LLVMTypeOf(real) == double_type();
    if (!is_double) real = LLVMBuildFPCast(builder_before(call), real, float_type(), "");
    LLVMValueRef whole =
        is_small_constant(real)
            ? LLVMBuildFPToSI(builder_before(call), real, int_type(64), "")
            : call_intrinsic(call, names[is_double][LLVMGetIntTypeWidth(type) > 32][is_signed], &real, 1);
    hazards_tag_conversion(whole, is_signed, LLVMGetIntTypeWidth(type));
    return LLVMBuildTrunc(builder_before(call), whole, type, "");
}

static LLVMValueRef replacement(LLVMValueRef instruction) {
    const char *callee = callee_name(instruction);
    if (starts_with(callee, "llvm.fptosi.sat.")) return converted(instruction, true);
    if (starts_with(callee, "llvm.fptoui.sat.")) return converted(instruction, false);
    if (strcmp(callee, "__heddle_flushes") == 0) return constant(1, flushes(instruction));
    if (strcmp(callee, "__heddle_has_fast_maths") == 0)
        return constant(1, is_compiled_with(instruction, "heddle-fast-maths"));
    if (LLVMGetInstructionOpcode(instruction) != LLVMFDiv || LLVMTypeOf(instruction) != float_type() ||
        !is_compiled_with(instruction, "heddle-fast-division"))
        return NULL;
    return call_intrinsic(instruction, flushes(instruction) ? "llvm.nvvm.div.approx.ftz.f" : "llvm.nvvm.div.approx.f",
                          (LLVMValueRef[]){LLVMGetOperand(instruction, 0), LLVMGetOperand(instruction, 1)}, 2);
}

void floats_follow_cuda(LLVMModuleRef module) {
    Values all = module_instructions(module);
    FOR_EACH (instruction, all) {
        LLVMValueRef value = replacement(*instruction);
        if (!value) continue;
        LLVMReplaceAllUsesWith(*instruction, value);
        LLVMInstructionEraseFromParent(*instruction);
    }
    VEC_FREE(all);
}
