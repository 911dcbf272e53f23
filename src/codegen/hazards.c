/* hazards.c - tests the instructions of ir/hazards.h. Code that does not follow their results only notes that one of
 * them occurred, with no branch, and the launch is then run again. */
#include "ir/hazards.h"

#include "codegen/emitter.h"

#include <math.h>

enum { NOTED_LANES = 8 }; /* one register, on most processors */

static Value in_sign(Emitter *e, Value predicate) { return resize(e, predicate, 32, true); }

static Value wide_product(Emitter *e, Value a, Value b, bool is_signed) {
    return binary(e, LLVMMul, resize(e, a, 64, is_signed), resize(e, b, 64, is_signed));
}

static Value exceeds_int(Emitter *e, Value wide) {
    return compare_with(e, LLVMIntUGT, binary_with(e, LLVMAdd, wide, 1ULL << 31), UINT32_MAX);
}

static Value flag_of_product(Emitter *e, Value a, Value b) {
    return LLVMBuildExtractValue(e->builder, INTRINSIC(e, "llvm.smul.with.overflow", a, b), 1, "");
}

/* LLVM turns the flag into a comparison if a factor is constant. For 64 bits it goes lane by lane. */
static Value product_overflows(Emitter *e, Value a, Value b) {
    if (LLVMIsConstant(a) || LLVMIsConstant(b)) return flag_of_product(e, a, b);
    if (bits_of(a) == 32) return exceeds_int(e, wide_product(e, a, b, true));
    if (!is_vector(a)) return flag_of_product(e, a, b);
    Value are_large = binary(e, LLVMOr, exceeds_int(e, a), exceeds_int(e, b));
    Value are_small = compare_with(e, LLVMIntEQ, lanes_to_mask(e, are_large), 0);
    Label before = LLVMGetInsertBlock(e->builder), done = begin_rare(e, are_small);
    Value flags = flag_of_product(e, a, b);
    Label tested = LLVMGetInsertBlock(e->builder);
    fall_into(e, done);
    return join_values(e, LLVMConstNull(LLVMTypeOf(flags)), before, flags, tested);
}

/* The fraction is dropped first. Where one less than the least number is no float, nothing lies between the two. */
static Value does_not_fit(Emitter *e, Value real, Type type) {
    Range all = range_of_type(type);
    bool has_gap = type_is_signed(type) && type_bits(type) >= bits_of(real);
    Value below = has_gap ? compare_reals(e, LLVMRealOLT, real, real_like(real, (double)all.low))
                          : compare_reals(e, LLVMRealOLE, real, real_like(real, (double)all.low - 1));
    double end = ldexp(1, (int)type_bits(type) - type_is_signed(type));
    return binary(e, LLVMOr, below, compare_reals(e, LLVMRealUGE, real, real_like(real, end)));
}

/* An integer that is negative where the hazard occurs. */
static Value hazard_signs(Emitter *e, HazardTest test, Value a, Value b) {
    switch (test.kind) {
    case HAZARD_SUM: {
        Value sum = binary(e, LLVMAdd, a, b);
        return binary(e, LLVMAnd, binary(e, LLVMXor, sum, a), binary(e, LLVMXor, sum, b));
    }
    case HAZARD_DIFFERENCE:
        return binary(e, LLVMAnd, binary(e, LLVMXor, binary(e, LLVMSub, a, b), a), binary(e, LLVMXor, a, b));
    case HAZARD_PRODUCT: return in_sign(e, product_overflows(e, a, b));
    case HAZARD_OFFSET: {
        Value high = resize(e, binary_with(e, LLVMLShr, wide_product(e, a, b, false), 32), 32, false);
        return binary(e, LLVMAnd, binary(e, LLVMSub, like(high, 0), high), invert(e, binary(e, LLVMOr, a, b)));
    }
    case HAZARD_DIVISION: {
        Value by_zero = compare_with(e, LLVMIntEQ, b, 0);
        if (!type_is_signed(test.type)) return in_sign(e, by_zero);
        Value differs = binary(e, LLVMOr, binary_with(e, LLVMXor, a, 1ULL << (bits_of(a) - 1)), invert(e, b));
        return in_sign(e, binary(e, LLVMOr, by_zero, compare_with(e, LLVMIntEQ, differs, 0)));
    }
    case HAZARD_SHIFT: return binary(e, LLVMOr, a, binary(e, LLVMSub, like(a, type_bits(test.type) - 1), a));
    default: return in_sign(e, does_not_fit(e, a, test.type));
    }
}

/* Floats are quicker than 64-bit products, and err only just below the limit, which costs no more than an attempt. */
static Value signs_to_note(Emitter *e, HazardTest test, Value a, Value b) {
    bool is_product = test.kind == HAZARD_PRODUCT || test.kind == HAZARD_OFFSET;
    if (!is_product || !is_vector(a) || bits_of(a) != 32 || LLVMIsConstant(a) || LLVMIsConstant(b))
        return hazard_signs(e, test, a, b);
    LLVMTypeRef reals = shaped_like(a, scalar_type(e, TY_F32));
    Value product =
        binary(e, LLVMFMul, LLVMBuildSIToFP(e->builder, a, reals, ""), LLVMBuildSIToFP(e->builder, b, reals, ""));
    Value limit = real_like(product, (double)range_of_type(test.type).high * (1 - 0x1p-21));
    return as_integer(e, binary(e, LLVMFSub, limit,
                                test.kind == HAZARD_OFFSET ? product : call_on_first(e, "llvm.fabs", &product, 1)));
}

Value compute_hazard(Emitter *e, const Inst *inst, Value *sources) {
    return compare_with(e, LLVMIntSLT, hazard_signs(e, hazard_test(inst), sources[0], sources[1]), 0);
}

void begin_hazards(Emitter *e) {
    Value zero = constant(e, 32, 0);
    e->hazards[0] = spill(e, zero);
    e->hazards[1] = spill(e, splat(e, zero, MIN(e->lanes, NOTED_LANES)));
}

void note_hazard(Emitter *e, const Inst *inst) {
    HazardTest test = inst->op == OP_HAZARD ? (HazardTest){0} : hazard_test(inst);
    if (!test.kind) return;
    module_add_site(e->module, SITE_OTHER, inst); /* tells the runtime that the launch may have to run again */
    bool varies = false;
    for (unsigned i = 0; i < 2; i++)
        varies |= shape_of_operand(e->divergence.shapes, test.operands[i]).kind != SHAPE_UNIFORM;
    Value signs = signs_to_note(e, test, read_operand(e, test.operands[0], test.operand_type, varies ? ALL_LANES : 0),
                                read_operand(e, test.operands[1], test.operand_type, varies ? ALL_LANES : 0));
    if (bits_of(signs) == 64) signs = resize(e, binary_with(e, LLVMLShr, signs, 32), 32, false);
    if (varies && !is_all_ones(e->mask)) signs = binary(e, LLVMAnd, signs, mask_to_signs(e, e->mask, 0, e->lanes, 32));
    for (unsigned half = e->lanes / 2; varies && half >= NOTED_LANES; half /= 2)
        signs = binary(e, LLVMOr, every_nth(e, signs, 0, 1, half), every_nth(e, signs, half, 1, half));
    Value slot = e->hazards[varies];
    store(e, binary(e, LLVMOr, load(e, LLVMTypeOf(signs), slot, REGION_ANY), signs), slot, REGION_ANY);
}

Value hazards_noted(Emitter *e) {
    Value one = load(e, int_type(e, 32), e->hazards[0], REGION_ANY),
          each = load(e, LLVMGetAllocatedType(e->hazards[1]), e->hazards[1], REGION_ANY);
    return binary(e, LLVMAnd, binary(e, LLVMOr, one, call_on_first(e, "llvm.vector.reduce.or", &each, 1)),
                  constant(e, 32, 1U << 31));
}
