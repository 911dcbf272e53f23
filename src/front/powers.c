/* powers.c - short forms of pow. They are chosen here so that all variants of a kernel have the same ones. Each is
 * within 2 units in the last place, and makes no infinity on the way to a finite result. */
#include "front/module.h"
#include "front/steps.h"

#include <math.h>

static LLVMValueRef apply(LLVMValueRef call, const char *intrinsic, LLVMValueRef x) {
    LLVMTypeRef type = LLVMTypeOf(x);
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(LLVMGetGlobalParent(LLVMGetCalledValue(call)),
                                                        LLVMLookupIntrinsicID(intrinsic, strlen(intrinsic)), &type, 1);
    return LLVMBuildCall2(builder_before(call), LLVMGlobalGetValueType(function), function, &x, 1, "");
}

static LLVMValueRef product(LLVMValueRef call, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildFMul(builder_before(call), a, b, "");
}

static LLVMValueRef quotient(LLVMValueRef call, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildFDiv(builder_before(call), a, b, "");
}

/* To a fractional power, minus zero and minus infinity count as positive. */
static LLVMValueRef base_of_root(LLVMValueRef call, LLVMValueRef x) {
    LLVMValueRef size = apply(call, "llvm.fabs", x);
    LLVMTypeRef type = LLVMTypeOf(x);
    LLVMBuilderRef b = builder_before(call);
    LLVMValueRef is_zero = LLVMBuildFCmp(b, LLVMRealOEQ, x, LLVMConstReal(type, 0), "");
    LLVMValueRef is_infinite = LLVMBuildFCmp(b, LLVMRealOEQ, x, LLVMConstReal(type, -INFINITY), "");
    return LLVMBuildSelect(b, LLVMBuildOr(b, is_zero, is_infinite, ""), size, x, "");
}

static LLVMValueRef short_form(LLVMValueRef call, LLVMValueRef x, double y) {
    LLVMValueRef one = LLVMConstReal(LLVMTypeOf(x), 1);
    if (y == -1) return quotient(call, one, x);
    if (y == -2) return quotient(call, quotient(call, one, x), x);
    if (y == 2 || y == 3 || y == 4) {
        LLVMValueRef square = product(call, x, x);
        return y == 2 ? square : product(call, square, y == 3 ? x : square);
    }
    if (fabs(y) != 0.5 && y != 1.5) return NULL;
    LLVMValueRef base = base_of_root(call, x), root = apply(call, "llvm.sqrt", base);
    return y < 0 ? quotient(call, one, root) : y < 1 ? root : product(call, base, root);
}

void powers_shorten(LLVMModuleRef module) {
    Values all = module_instructions(module);
    FOR_EACH (call, all) {
        const char *callee = callee_name(*call);
        if (strcmp(callee, "__nv_pow") != 0 && strcmp(callee, "__nv_powf") != 0 && strcmp(callee, "__nv_ftz_powf") != 0)
            continue;
        LLVMValueRef x = LLVMGetOperand(*call, 0), y = LLVMGetOperand(*call, 1);
        if (!LLVMIsAConstantFP(y) || LLVMIsConstant(x)) continue;
        LLVMValueRef value = short_form(*call, x, LLVMConstRealGetDouble(y, &(LLVMBool){false}));
        if (!value) continue;
        LLVMReplaceAllUsesWith(*call, value);
        LLVMInstructionEraseFromParent(*call);
    }
    VEC_FREE(all);
}
