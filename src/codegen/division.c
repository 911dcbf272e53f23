/* division.c - integer quotients and remainders. No processor divides vectors of integers. A divisor that is the same
 * in all lanes is a scalar here. */
#include "codegen/emitter.h"

enum { FRACTION_BITS = 52, MAX_EXACT_BITS = 50 };

static Value as_wide_as(Emitter *e, Value model, Value value) {
    return is_vector(model) && !is_vector(value) ? splat(e, value, e->lanes) : value;
}

static Value to_double(Emitter *e, Value value, bool is_signed) {
    return LLVMBuildCast(e->builder, is_signed ? LLVMSIToFP : LLVMUIToFP, value,
                         shaped_like(value, scalar_type(e, TY_F64)), "");
}

/* Granlund and Montgomery's multiplication by a reciprocal, for unsigned words. The reciprocal comes from a division of
 * doubles, which cannot trap, so LLVM takes it out of loops. */
static Value words_by_scalar(Emitter *e, Value a, Value divisor) {
    Value b = resize(e, divisor, 64, false);
    Value log = binary(e, LLVMSub, like(b, 64),
                       INTRINSIC(e, "llvm.ctlz", binary_with(e, LLVMSub, b, 1), constant(e, 1, false)));
    Value excess = binary_with(e, LLVMShl, binary(e, LLVMSub, binary(e, LLVMShl, like(b, 1), log), b), 32);
    Value ratio = binary(e, LLVMFDiv, to_double(e, excess, true), to_double(e, b, true));
    Value guess = LLVMBuildFPToSI(e->builder, ratio, LLVMTypeOf(b), ""); /* may have been rounded up */
    Value is_floor = compare(e, LLVMIntULE, binary(e, LLVMMul, guess, b), excess);
    Value factor = resize(e, binary(e, LLVMAdd, guess, resize(e, is_floor, 64, false)), 32, false);
    Value wide = binary(e, LLVMMul, resize(e, a, 64, false), resize(e, as_wide_as(e, a, factor), 64, false));
    Value high = resize(e, binary_with(e, LLVMLShr, wide, 32), 32, false);
    log = resize(e, log, 32, false);
    Value first = INTRINSIC(e, "llvm.umin", log, like(log, 1));
    Value sum = binary(e, LLVMAdd, high, binary(e, LLVMLShr, binary(e, LLVMSub, a, high), as_wide_as(e, a, first)));
    return binary(e, LLVMLShr, sum, as_wide_as(e, a, binary(e, LLVMSub, log, first)));
}

/* Doubles hold 32-bit quotients exactly. One divisor for all lanes becomes a reciprocal, which is made just large
 * enough that no product falls short of a whole quotient. Unsigned words are slow to convert, and go another way. */
static Value narrow_quotient(Emitter *e, Value a, Value b, bool is_signed) {
    if (!is_vector(b) && !is_signed && bits_of(a) == 32) return words_by_scalar(e, a, b);
    Value dividend = to_double(e, a, is_signed), divisor = to_double(e, b, is_signed);
    Value ratio = is_vector(b)
                      ? binary(e, LLVMFDiv, dividend, divisor)
                      : binary(e, LLVMFMul, dividend,
                               splat(e, binary(e, LLVMFDiv, real_like(divisor, 1 + 0x1p-48), divisor), e->lanes));
    return LLVMBuildCast(e->builder, is_signed ? LLVMFPToSI : LLVMFPToUI, ratio, LLVMTypeOf(a), "");
}

/* The fraction of 2^52 counts in ones, which converts small integers without an instruction for it. */
static Value small_to_double(Emitter *e, Value value) {
    Value large = real_like(as_type(e, value, TY_F64), 1ULL << FRACTION_BITS);
    return binary(e, LLVMFSub, as_type(e, binary(e, LLVMOr, value, as_integer(e, large)), TY_F64), large);
}

static Value small_quotient(Emitter *e, Value a, Value b) {
    Value x = small_to_double(e, a), y = small_to_double(e, b), large = real_like(x, 1ULL << FRACTION_BITS);
    /* With a half added, no rounding of the reciprocal can carry the quotient across an integer. */
    Value ratio = is_vector(b) ? binary(e, LLVMFDiv, x, y)
                               : binary(e, LLVMFMul, binary(e, LLVMFAdd, x, real_like(x, 0.5)),
                                        as_wide_as(e, a, binary(e, LLVMFDiv, real_like(y, 1), y)));
    Value whole = binary(e, LLVMFAdd, call_on_first(e, "llvm.floor", &ratio, 1), large);
    return binary(e, LLVMXor, as_integer(e, whole), as_integer(e, large));
}

/* The product with a reciprocal that was rounded down is at most one short. */
static Value large_by_scalar(Emitter *e, Value a, Value b, bool is_signed) {
    Value sign = binary_with(e, LLVMAShr, binary(e, LLVMXor, a, as_wide_as(e, a, b)), 63);
    if (is_signed) {
        a = INTRINSIC(e, "llvm.abs", a, constant(e, 1, false));
        b = INTRINSIC(e, "llvm.abs", b, constant(e, 1, false));
    }
    Value reciprocal = as_wide_as(e, a, binary(e, LLVMUDiv, like(b, UINT64_MAX), b)), divisor = as_wide_as(e, a, b);
    Value guess =
        compute_integer(e, &(Inst){.op = OP_MUL, .type = TY_U64, .mode = MODE_HI}, (Value[]){a, reciprocal}, NULL);
    Value is_short = compare(e, LLVMIntUGE, binary(e, LLVMSub, a, binary(e, LLVMMul, guess, divisor)), divisor);
    Value size = binary(e, LLVMAdd, guess, resize(e, is_short, 64, false));
    return is_signed ? binary(e, LLVMSub, binary(e, LLVMXor, size, sign), sign) : size;
}

static Value lane_by_lane(Emitter *e, Value a, Value b, bool is_signed) {
    LLVMTypeRef type = int_type(e, 64);
    Value dividends = spill(e, a), divisors = spill(e, b);
    LaneLoop loop = begin_lanes(e, e->mask);
    Value slot = element_at(e, dividends, type, loop.lane),
          divisor = load(e, type, element_at(e, divisors, type, loop.lane), REGION_ANY);
    store(e, binary(e, is_signed ? LLVMSDiv : LLVMUDiv, load(e, type, slot, REGION_ANY), divisor), slot, REGION_ANY);
    end_lanes(e, &loop);
    return load(e, LLVMTypeOf(a), dividends, REGION_ANY);
}

/* Most are indices and sizes, which are small. */
static Value wide_quotient(Emitter *e, Value a, Value b, bool is_signed) {
    Value is_large = compare_with(
        e, LLVMIntNE, binary_with(e, LLVMLShr, binary(e, LLVMOr, a, as_wide_as(e, a, b)), MAX_EXACT_BITS), 0);
    Value large = binary(e, LLVMAnd, lanes_to_mask(e, LLVMBuildFreeze(e->builder, is_large, "")), e->mask);
    Label otherwise = begin_if(e, compare_with(e, LLVMIntEQ, large, 0)), done = new_label(e);
    Value quick = small_quotient(e, a, b);
    Label from_quick = LLVMGetInsertBlock(e->builder);
    LLVMBuildBr(e->builder, done);
    start_at(e, otherwise);
    Value slow = (is_vector(b) ? lane_by_lane : large_by_scalar)(e, a, b, is_signed);
    Label from_slow = LLVMGetInsertBlock(e->builder);
    fall_into(e, done);
    return join_values(e, quick, from_quick, slow, from_slow);
}

static Value safe_quotient(Emitter *e, Value a, Value b, bool is_signed) {
    bool is_shift = LLVMIsAConstantInt(b) && __builtin_popcountll(LLVMConstIntGetZExtValue(b)) == 1;
    if (!is_vector(a) || is_shift || (LLVMIsConstant(b) && bits_of(a) <= 32))
        return binary(e, is_signed ? LLVMSDiv : LLVMUDiv, a, as_wide_as(e, a, b));
    return (bits_of(a) <= 32 ? narrow_quotient : wide_quotient)(e, a, b, is_signed);
}

/* As on a GPU, nothing traps, and a zero divisor gives all ones. */
Value compute_division(Emitter *e, const Inst *inst, Value a, Value b) {
    bool is_signed = type_is_signed(inst->type);
    if (is_vector(b) && source_shape(e, inst, 1).kind == SHAPE_UNIFORM) b = read_source(e, inst, 1, 0);
    Value by_zero = compare_with(e, LLVMIntEQ, b, 0),
          negates = is_signed ? compare_with(e, LLVMIntEQ, b, UINT64_MAX) : like(by_zero, false);
    Value quotient = safe_quotient(e, a, choose(e, binary(e, LLVMOr, by_zero, negates), like(b, 1), b), is_signed);
    quotient = choose(e, negates, binary(e, LLVMSub, like(a, 0), a), quotient);
    Value result =
        inst->op == OP_DIV ? quotient : binary(e, LLVMSub, a, binary(e, LLVMMul, quotient, as_wide_as(e, a, b)));
    return choose(e, by_zero, like(a, UINT64_MAX), result);
}
