/* values.c - types, constants and arithmetic that work alike on scalars and vectors. */
#include "codegen/emitter.h"

enum { MAX_VECTOR = WARP_SIZE * 8 };

LLVMTypeRef int_type(const Emitter *e, unsigned bits) { return LLVMIntTypeInContext(e->context, bits); }

LLVMTypeRef pointer_type(const Emitter *e) { return LLVMPointerTypeInContext(e->context, 0); }

LLVMTypeRef scalar_type(const Emitter *e, Type type) {
    if (type == TY_F32) return LLVMFloatTypeInContext(e->context);
    return type == TY_F64 ? LLVMDoubleTypeInContext(e->context) : int_type(e, type_bits(type));
}

LLVMTypeRef lanes_of(const Emitter *e, LLVMTypeRef element) { return LLVMVectorType(element, e->lanes); }

LLVMTypeRef mask_type(const Emitter *e) { return int_type(e, e->lanes); }

bool is_vector(Value value) { return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind; }

static LLVMTypeRef element_type(Value value) {
    return is_vector(value) ? LLVMGetElementType(LLVMTypeOf(value)) : LLVMTypeOf(value);
}

LLVMTypeRef shaped_like(Value model, LLVMTypeRef element) {
    return is_vector(model) ? LLVMVectorType(element, LLVMGetVectorSize(LLVMTypeOf(model))) : element;
}

unsigned bits_of(Value value) {
    LLVMTypeRef type = element_type(value);
    if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind) return LLVMGetIntTypeWidth(type);
    return LLVMGetTypeKind(type) == LLVMFloatTypeKind ? 32 : 64;
}

Value constant(const Emitter *e, unsigned bits, uint64_t value) {
    return LLVMConstInt(int_type(e, bits), truncate_bits(value, bits), false);
}

static Value constant_like(Value model, Value scalar) {
    if (!is_vector(model)) return scalar;
    Value elements[MAX_VECTOR];
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(model));
    for (unsigned i = 0; i < count; i++) elements[i] = scalar;
    return LLVMConstVector(elements, count);
}

Value like(Value model, uint64_t value) {
    return constant_like(model, LLVMConstInt(element_type(model), truncate_bits(value, bits_of(model)), false));
}

Value real_like(Value model, double value) { return constant_like(model, LLVMConstReal(element_type(model), value)); }

Value lane_numbers(const Emitter *e, unsigned bits, unsigned period, int64_t stride) {
    Value elements[WARP_SIZE];
    for (unsigned lane = 0; lane < e->lanes; lane++)
        elements[lane] = constant(e, bits, lane % period * (uint64_t)stride);
    return LLVMConstVector(elements, e->lanes);
}

static Value shuffle(Emitter *e, Value a, Value b, unsigned first, unsigned step, unsigned count) {
    Value picks[MAX_VECTOR];
    for (unsigned i = 0; i < count; i++) picks[i] = constant(e, 32, first + i * step);
    return LLVMBuildShuffleVector(e->builder, a, b, LLVMConstVector(picks, count), "");
}

Value every_nth(Emitter *e, Value vector, unsigned first, unsigned step, unsigned count) {
    return shuffle(e, vector, LLVMGetPoison(LLVMTypeOf(vector)), first, step, count);
}

Value splat(Emitter *e, Value scalar, unsigned count) {
    Value empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), count));
    return every_nth(e, LLVMBuildInsertElement(e->builder, empty, scalar, constant(e, 32, 0), ""), 0, 0, count);
}

Value concatenate(Emitter *e, const Value *parts, unsigned count) {
    if (count == 1) return parts[0];
    Value low = concatenate(e, parts, count / 2), high = concatenate(e, parts + count / 2, count / 2);
    return shuffle(e, low, high, 0, 1, 2 * LLVMGetVectorSize(LLVMTypeOf(low)));
}

/* Without mask registers, LLVM would spread a mask one bit at a time to combine it with a comparison's lanes. */
static Value spread_if_mask(Emitter *e, Value value) {
    if (e->target->has_masks || !LLVMIsABitCastInst(value) || !is_vector(value) || bits_of(value) != 1) return value;
    Value mask = LLVMGetOperand(value, 0);
    return compare_with(e, LLVMIntSLT, mask_to_signs(e, mask, 0, bits_of(mask), 32), 0);
}

Value binary(Emitter *e, LLVMOpcode op, Value a, Value b) {
    return LLVMBuildBinOp(e->builder, op, spread_if_mask(e, a), spread_if_mask(e, b), "");
}

Value binary_with(Emitter *e, LLVMOpcode op, Value a, uint64_t b) { return binary(e, op, a, like(a, b)); }

Value compare(Emitter *e, LLVMIntPredicate predicate, Value a, Value b) {
    return LLVMBuildICmp(e->builder, predicate, a, b, "");
}

Value compare_with(Emitter *e, LLVMIntPredicate predicate, Value a, uint64_t b) {
    return compare(e, predicate, a, like(a, b));
}

Value compare_reals(Emitter *e, LLVMRealPredicate predicate, Value a, Value b) {
    return LLVMBuildFCmp(e->builder, predicate, a, b, "");
}

Value choose(Emitter *e, Value condition, Value if_true, Value if_false) {
    return LLVMBuildSelect(e->builder,
                           element_type(if_true) == int_type(e, 1) ? spread_if_mask(e, condition) : condition,
                           spread_if_mask(e, if_true), spread_if_mask(e, if_false), "");
}

Value invert(Emitter *e, Value value) { return LLVMBuildNot(e->builder, value, ""); }

Value resize(Emitter *e, Value value, unsigned bits, bool is_signed) {
    return LLVMBuildIntCast2(e->builder, value, shaped_like(value, int_type(e, bits)), is_signed, "");
}

Value as_integer(Emitter *e, Value value) {
    return LLVMBuildBitCast(e->builder, value, shaped_like(value, int_type(e, bits_of(value))), "");
}

Value as_type(Emitter *e, Value bits, Type type) {
    return LLVMBuildBitCast(e->builder, bits, shaped_like(bits, scalar_type(e, type)), "");
}

Value mask_to_lanes(Emitter *e, Value mask) {
    return LLVMBuildBitCast(e->builder, mask, LLVMVectorType(int_type(e, 1), bits_of(mask)), "");
}

Value lanes_to_mask(Emitter *e, Value predicates) {
    return LLVMBuildBitCast(e->builder, predicates, int_type(e, LLVMGetVectorSize(LLVMTypeOf(predicates))), "");
}

Value call_intrinsic(Emitter *e, const char *name, LLVMTypeRef *overloads, unsigned overload_count, Value *arguments,
                     unsigned count) {
    Value function =
        LLVMGetIntrinsicDeclaration(e->output, LLVMLookupIntrinsicID(name, strlen(name)), overloads, overload_count);
    return LLVMBuildCall2(e->builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
}

Value call_on_first(Emitter *e, const char *name, Value *arguments, unsigned count) {
    return call_intrinsic(e, name, (LLVMTypeRef[]){LLVMTypeOf(arguments[0])}, 1, arguments, count);
}

Value first_lane(Emitter *e, Value mask) { return INTRINSIC(e, "llvm.cttz", mask, constant(e, 1, true)); }

bool is_all_ones(Value mask) { return mask == LLVMConstAllOnes(LLVMTypeOf(mask)); }

Value mask_to_signs(Emitter *e, Value mask, unsigned first, unsigned count, unsigned bits) {
    unsigned skipped = first / WARP_SIZE * WARP_SIZE;
    Value word = resize(e, resize(e, binary_with(e, LLVMLShr, mask, skipped), 32, false), bits, false),
          shifts[WARP_SIZE];
    for (unsigned i = 0; i < count; i++) shifts[i] = constant(e, bits, bits - 1 - (first - skipped + i));
    return binary(e, LLVMShl, splat(e, word, count), LLVMConstVector(shifts, count));
}

/* As a shuffle of predicates, LLVM would do this one bit at a time. */
Value spread_mask(Emitter *e, Value mask, unsigned spacing, unsigned copies, unsigned first, unsigned count) {
    if (spacing == 1) return mask;
    if (is_all_ones(mask) && copies == spacing) return LLVMConstAllOnes(int_type(e, count));
    Value own_bits[MAX_VECTOR];
    for (unsigned i = first; i < first + count; i++)
        own_bits[i - first] = constant(e, 32, i % spacing < copies ? 1U << i / spacing : 0);
    Value chosen = binary(e, LLVMAnd, splat(e, resize(e, mask, 32, false), count), LLVMConstVector(own_bits, count));
    return lanes_to_mask(e, compare_with(e, LLVMIntNE, chosen, 0));
}

/* Without mask registers, LLVM would go from bits to bytes and only then to words. */
Value blend(Emitter *e, Value mask, Value if_on, Value if_off) {
    if (is_all_ones(mask)) return if_on;
    bool is_direct = e->target->has_masks || bits_of(if_on) < 32;
    return choose(e,
                  is_direct ? mask_to_lanes(e, mask)
                            : compare_with(e, LLVMIntSLT, mask_to_signs(e, mask, 0, bits_of(mask), 32), 0),
                  if_on, if_off);
}

/* One comparison, since gathering the results of several registers costs more than a maximum. */
Value any_reaches(Emitter *e, Value words, Value bound) {
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(words));
    while (count * bits_of(words) > e->target->vector_bits) {
        count /= 2;
        words = INTRINSIC(e, "llvm.umax", every_nth(e, words, 0, 1, count), every_nth(e, words, count, 1, count));
    }
    return compare_with(e, LLVMIntNE, lanes_to_mask(e, compare(e, LLVMIntUGE, words, splat(e, bound, count))), 0);
}
