/* halves.c - conversions of 16-bit floats. */
#include "codegen/emitter.h"

enum { HALF_SIGN = 0x8000, HALF_NAN = 0x7fff, HALF_NORMAL = 0x400, HALF_INFINITY = 0x7c00, DROPPED_BITS = 13 };
/* Bits of floats: infinity, the least that overflows a half, the least normal half, and the change of bias. */
enum { FLOAT_INFINITY = 0x7f800000, FLOAT_TOO_BIG = 0x477ff000, FLOAT_NORMAL = 0x38800000, REBIAS = 112 << 23 };

/* Before AVX2, LLVM would call a library for each lane. */
static bool has_instruction(const Emitter *e) { return strcmp(e->target->sleef_suffix, "sse2") != 0; }

static LLVMTypeRef halves_like(const Emitter *e, Value model) {
    return shaped_like(model, LLVMHalfTypeInContext(e->context));
}

Value half_to_float(Emitter *e, Value bits, Type type) {
    Value wide = resize(e, bits, 32, false);
    if (type == TY_BF16) return as_type(e, binary_with(e, LLVMShl, wide, 16), TY_F32);
    if (has_instruction(e)) {
        Value real = LLVMBuildFPExt(e->builder, LLVMBuildBitCast(e->builder, bits, halves_like(e, bits), ""),
                                    shaped_like(bits, scalar_type(e, TY_F32)), "");
        /* Else LLVM compares the halves themselves, which x86 does lane by lane. */
        return LLVMIsConstant(real) ? real : call_on_first(e, "llvm.arithmetic.fence", &real, 1);
    }
    Value size = binary_with(e, LLVMAnd, wide, HALF_SIGN - 1), moved = binary_with(e, LLVMShl, size, DROPPED_BITS);
    Value units = LLVMBuildSIToFP(e->builder, size, shaped_like(bits, scalar_type(e, TY_F32)), "");
    Value result = choose(e, compare_with(e, LLVMIntULT, size, HALF_INFINITY), binary_with(e, LLVMAdd, moved, REBIAS),
                          binary_with(e, LLVMOr, moved, FLOAT_INFINITY));
    result = choose(e, compare_with(e, LLVMIntULT, size, HALF_NORMAL),
                    as_integer(e, binary(e, LLVMFMul, units, real_like(units, 0x1p-24))), result);
    return as_type(e, binary(e, LLVMOr, result, binary_with(e, LLVMShl, binary(e, LLVMXor, wide, size), 16)), TY_F32);
}

/* A float that is odd whenever it is inexact can be rounded again without harm. */
static Value odd_float(Emitter *e, Value value) {
    Value nearest = LLVMBuildFPTrunc(e->builder, value, shaped_like(value, scalar_type(e, TY_F32)), "");
    Value back = LLVMBuildFPExt(e->builder, nearest, LLVMTypeOf(value), "");
    Value overshot = compare_reals(e, LLVMRealOGT, call_on_first(e, "llvm.fabs", &back, 1),
                                   call_on_first(e, "llvm.fabs", &value, 1));
    Value truncated = binary(e, LLVMSub, as_integer(e, nearest), resize(e, overshot, 32, false));
    return as_type(e, binary(e, LLVMOr, truncated, resize(e, compare_reals(e, LLVMRealONE, back, value), 32, false)),
                   TY_F32);
}

static Value without_low_bits(Emitter *e, Value bits, unsigned count) {
    Value is_odd = binary_with(e, LLVMAnd, binary_with(e, LLVMLShr, bits, count), 1);
    return binary_with(e, LLVMLShr, binary(e, LLVMAdd, binary_with(e, LLVMAdd, bits, (1U << (count - 1)) - 1), is_odd),
                       count);
}

/* Adding 0.5 leaves a subnormal half in the float's last bits. */
static Value half_by_arithmetic(Emitter *e, Value value) {
    Value real = call_on_first(e, "llvm.fabs", &value, 1), size = as_integer(e, real), point = real_like(real, 0.5);
    Value tiny = binary(e, LLVMSub, as_integer(e, binary(e, LLVMFAdd, real, point)), as_integer(e, point));
    Value result = choose(e, compare_with(e, LLVMIntULT, size, FLOAT_NORMAL), tiny,
                          without_low_bits(e, binary_with(e, LLVMSub, size, REBIAS), DROPPED_BITS));
    result = choose(e, compare_with(e, LLVMIntULT, size, FLOAT_TOO_BIG), result, like(result, HALF_INFINITY));
    return binary(e, LLVMOr, result, binary_with(e, LLVMLShr, binary(e, LLVMXor, as_integer(e, value), size), 16));
}

Value half_from_real(Emitter *e, Value value, const Inst *conversion) {
    Type type = conversion->type;
    bool keeps_payload = bits_of(value) == 64 && type == TY_F16 && !(conversion->mods & MOD_KEEP_NAN);
    if (bits_of(value) == 64) value = odd_float(e, value);
    Value bits = NULL;
    if (type == TY_BF16)
        bits = without_low_bits(e, as_integer(e, value), 16);
    else if (has_instruction(e))
        bits = LLVMBuildBitCast(e->builder, LLVMBuildFPTrunc(e->builder, value, halves_like(e, value), ""),
                                shaped_like(value, int_type(e, 16)), "");
    else
        bits = half_by_arithmetic(e, value);
    bits = resize(e, bits, 16, false);
    Value nan = like(bits, HALF_NAN);
    if (keeps_payload) {
        Value sign = binary_with(e, LLVMAnd, binary_with(e, LLVMLShr, as_integer(e, value), 16), HALF_SIGN);
        Value rest = binary_with(e, LLVMAnd, binary_with(e, LLVMLShr, as_integer(e, value), DROPPED_BITS), HALF_NAN);
        nan = resize(e, binary(e, LLVMOr, sign, rest), 16, false);
    }
    return choose(e, compare_reals(e, LLVMRealUNO, value, value), nan, bits);
}
