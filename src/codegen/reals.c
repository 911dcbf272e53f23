/* reals.c - floating-point arithmetic and conversions. */
#include "codegen/elementary.h"

#include <float.h>
#include <math.h>

static Value magnitude(Emitter *e, Value value) { return call_on_first(e, "llvm.fabs", &value, 1); }

static Value is_nan(Emitter *e, Value value) { return compare_reals(e, LLVMRealUNO, value, value); }

/* The processor's flush mode gives these all that `.ftz` asks for. */
static bool is_arithmetic(const Inst *inst) {
    Op op = inst->op;
    return op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_FMA || op == OP_DIV || op == OP_RCP ||
           op == OP_SQRT || op == OP_RSQRT || (op == OP_CVT && inst->type == TY_F64);
}

/* A subnormal argument acts as zero does, flushed or not, or leaves a result that is subnormal itself. */
static bool ignores_subnormals(const Inst *inst) {
    if (inst->op == OP_CVT) return type_is(inst->type, T_INT) && inst->rounding <= ROUND_ZERO;
    if (inst->op == OP_MATH) return is_listed(math_functions[inst->index].name, "exp exp2 exp10 cos sin tanh");
    return inst->op == OP_MIN || inst->op == OP_MAX || inst->op == OP_ABS || inst->op == OP_NEG;
}

bool needs_subnormals(const Inst *inst) {
    Type type = inst->op == OP_CVT || inst->op == OP_SET || inst->op == OP_SLCT ? inst->source_type : inst->type;
    if (inst->op == OP_MATRIX || type == TY_BF16) return inst->op != OP_CVT || inst->type != TY_F32;
    if (!type_is(type, T_FLOAT) || inst->mods & MOD_FTZ) return false;
    switch (inst->op) {
    case OP_CVT: /* a subnormal float is zero as an integer or a half, and integer arithmetic makes a bfloat16 */
        return type == TY_F64 || type_is(inst->type, T_FLOAT) || inst->mods & MOD_SAT ||
               inst->rounding > (inst->type == TY_BF16 ? ROUND_NEAREST : ROUND_ZERO);
    case OP_TESTP: return inst->mode == MODE_NORMAL || inst->mode == MODE_SUBNORMAL;
    case OP_MOV:
    case OP_PACK:
    case OP_SELP:
    case OP_ARGUMENT:
    case OP_COPYSIGN: return false;
    default: return inst_is(inst, PURE);
    }
}

/* To leave the mode for one instruction costs about as much as ten flushes in software. It cannot be left for a
 * matrix product, whose branches LLVM could sink others into. The checks add nothing that counts here, so all of a
 * kernel's variants agree. */
double flush_mode_gain(const Function *function) {
    enum { TURNS = 16, COST_OF_LEAVING = 10 };
    double gain = 0;
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        double weight = 1;
        FOR_EACH (loop, function->loops)
            if (b >= loop->header && b <= loop->latch) weight *= TURNS;
        FOR_EACH (inst, function->blocks.items[b].insts) {
            if (!needs_subnormals(inst))
                gain +=
                    inst->mods & MOD_FTZ && inst_source_type(inst, 0) != TY_F64 && inst->type != TY_F64 ? weight : 0;
            else if (inst_is(inst, PURE))
                gain -= COST_OF_LEAVING * weight;
            else
                return -INFINITY;
        }
    }
    return gain;
}

/* Volatile accesses keep the values' makers and users on their own side of the switch. */
void switch_flush_mode(Emitter *e, bool on, Value *values, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        values[i] = store(e, values[i], stack_slot(e, LLVMTypeOf(values[i])), REGION_ANY);
    call_hook(e, HOOK_FLUSH, 0, e->mask, constant(e, 32, on));
    for (unsigned i = 0; i < count; i++) {
        LLVMSetVolatile(values[i], true);
        values[i] = load(e, LLVMTypeOf(LLVMGetOperand(values[i], 0)), LLVMGetOperand(values[i], 1), REGION_ANY);
        LLVMSetVolatile(values[i], true);
    }
}

/* LLVM knows nothing of the flush mode, and would fold constants and drop a product with 1. */
static Value opaque(Emitter *e, Value value) { return call_on_first(e, "llvm.arithmetic.fence", &value, 1); }

static Value flush_subnormal(Emitter *e, const Inst *inst, Value value) {
    if (!(inst->mods & MOD_FTZ) || bits_of(value) != 32) return value;
    if (e->info.flushes_to_zero) return binary(e, LLVMFMul, value, opaque(e, real_like(value, 1)));
    Value is_tiny = compare_reals(e, LLVMRealOLT, magnitude(e, value), real_like(value, FLT_MIN));
    return choose(e, is_tiny, INTRINSIC(e, "llvm.copysign", real_like(value, 0), value), value);
}

/* Whether a float is known to be no subnormal. */
static bool is_flushed(const Emitter *e, const Inst *user, Operand operand) {
    if (!operand.reg) return (operand.bits & FLOAT_EXPONENT) || !(operand.bits & INT32_MAX);
    const Inst *maker = assignment_before(e, user, operand.reg);
    if (!maker || maker->type != TY_F32) return false;
    if (maker->op == OP_CVT) return maker->mods & MOD_FTZ || type_is(maker->source_type, T_INT);
    return maker->mods & MOD_FTZ && (is_arithmetic(maker) || ignores_subnormals(maker) || maker->op == OP_MATH);
}

/* To hide an operand may cost a copy, and one is enough if LLVM could only fold the instruction to that operand and it
 * is flushed already. A literal is best, since it is hidden once for a whole loop. */
static bool must_hide(const Emitter *e, const Inst *inst, unsigned index) {
    if (inst->op == OP_FMA) return index == 2;
    if (inst->source_count < 2) return true;
    for (unsigned i = 0; i < 2; i++)
        if (!inst->sources[i].reg && is_flushed(e, inst, inst->sources[i])) return index == i;
    if (inst->op == OP_SETP || (inst->sources[0].reg && inst->sources[0].reg == inst->sources[1].reg))
        return index == 0;
    for (unsigned i = 0; i < 2; i++)
        if (is_flushed(e, inst, inst->sources[i])) return index == i;
    return true;
}

Value flush_source(Emitter *e, const Inst *inst, unsigned index, Value value) {
    if (!(inst->mods & MOD_FTZ) || bits_of(value) != 32 || ignores_subnormals(inst)) return value;
    if (e->info.flushes_to_zero && (is_arithmetic(inst) || inst->op == OP_SETP))
        return must_hide(e, inst, index) ? opaque(e, value) : value;
    bool is_float = inst_source_type(inst, index) == TY_F32;
    return is_float && is_flushed(e, inst, inst->sources[index]) ? value : flush_subnormal(e, inst, value);
}

static bool needs_flush(const Emitter *e, const Inst *inst) {
    if (inst->op == OP_CVT) return type_is(inst->source_type, T_FLOAT | T_HALF);
    if (inst->op == OP_MATH) return !is_listed(math_functions[inst->index].name, "log log2 log10 cos");
    if (is_arithmetic(inst)) return !e->info.flushes_to_zero && inst->op != OP_SQRT && inst->op != OP_RSQRT;
    for (unsigned i = 0; i < inst->source_count; i++)
        if (!is_flushed(e, inst, inst->sources[i])) return true;
    return false;
}

static Value finish_real(Emitter *e, const Inst *inst, Value value) {
    if (inst->mods & MOD_FTZ && bits_of(value) == 32 && needs_flush(e, inst)) value = flush_subnormal(e, inst, value);
    if (!(inst->mods & MOD_SAT)) return value;
    Value zero = real_like(value, 0), one = real_like(value, 1);
    value = choose(e, compare_reals(e, LLVMRealOGT, value, zero), value, zero);
    return choose(e, compare_reals(e, LLVMRealOLT, value, one), value, one);
}

/* A literal that is no NaN, and wins a tie between the two zeros, is right wherever the other operand does not win. */
static bool is_safe_bound(const Inst *inst, Operand operand) {
    unsigned bits = type_bits(inst->type);
    uint64_t sign = 1ULL << (bits - 1), size = operand.bits & (sign - 1);
    if (operand.reg || inst->mods & MOD_KEEP_NAN) return false;
    return size ? size <= (bits == 32 ? 0xffULL << 23 : 0x7ffULL << 52)
                : !(operand.bits & sign) == (inst->op == OP_MAX);
}

static Value extreme(Emitter *e, const Inst *inst, Value *s) {
    bool is_min = inst->op == OP_MIN;
    for (unsigned i = 0; i < 2; i++)
        if (is_safe_bound(inst, inst->sources[i]))
            return choose(e, compare_reals(e, is_min ? LLVMRealOLT : LLVMRealOGT, s[1 - i], s[i]), s[1 - i], s[i]);
    Value a = s[0], b = s[1];
    Value tie =
        as_type(e, binary(e, is_min ? LLVMOr : LLVMAnd, as_integer(e, a), as_integer(e, b)), inst->type); /* -0 < +0 */
    Value result =
        choose(e, compare_reals(e, LLVMRealOEQ, a, b), tie, INTRINSIC(e, is_min ? "llvm.minnum" : "llvm.maxnum", a, b));
    if (!(inst->mods & MOD_KEEP_NAN)) return result;
    return with_gpu_nan(e, choose(e, compare_reals(e, LLVMRealUNO, a, b), real_like(a, NAN), result));
}

static Value classified(Emitter *e, const Inst *inst, Value value) {
    Value size = magnitude(e, value), infinity = real_like(value, INFINITY);
    Value is_finite = compare_reals(e, LLVMRealOLT, size, infinity);
    Value is_subnormal =
        binary(e, LLVMAnd, compare_reals(e, LLVMRealOGT, size, real_like(value, 0)),
               compare_reals(e, LLVMRealOLT, size, real_like(value, inst->type == TY_F32 ? FLT_MIN : DBL_MIN)));
    switch (inst->mode) {
    case MODE_FINITE: return is_finite;
    case MODE_INFINITE: return compare_reals(e, LLVMRealOEQ, size, infinity);
    case MODE_NUMBER: return invert(e, is_nan(e, value));
    case MODE_NOTANUMBER: return is_nan(e, value);
    case MODE_NORMAL: return binary(e, LLVMAnd, is_finite, invert(e, is_subnormal)); /* in PTX, zero is normal */
    default: return is_subnormal;
    }
}

Value compute_in_runtime(Emitter *e, const Inst *inst, Value *sources) {
    bool varies = is_vector(sources[0]);
    for (unsigned i = 0; i < inst->source_count; i++)
        store_lanes(e, varies ? sources[i] : splat(e, sources[i], e->lanes), exchange_values(e, i));
    call_hook(e, HOOK_ROUNDED, module_add_site(e->module, SITE_OTHER, inst), varies ? e->mask : like(e->mask, 1),
              constant(e, 32, inst->rounding | inst_source_type(inst, 0) << 8));
    Value results = load_lanes(e, scalar_type(e, inst->type), exchange_values(e, 0));
    return varies ? results : LLVMBuildExtractElement(e->builder, results, constant(e, 32, 0), "");
}

/* div.approx multiplies by the reciprocal, which it flushes to zero. */
static Value quotient(Emitter *e, const Inst *inst, Value a, Value b) {
    if (!(inst->mods & MOD_APPROX) || inst->type != TY_F32) return binary(e, LLVMFDiv, a, b);
    if (inst->mods & MOD_FTZ) {
        if (!e->info.flushes_to_zero)
            return binary(e, LLVMFMul, a, flush_subnormal(e, inst, binary(e, LLVMFDiv, real_like(b, 1), b)));
        return binary(e, LLVMFMul, a, binary(e, LLVMFDiv, opaque(e, real_like(b, 1)), b));
    }
    return binary(e, LLVMFDiv, a,
                  choose(e, compare_reals(e, LLVMRealOGT, magnitude(e, b), real_like(b, 1 / FLT_MIN)),
                         INTRINSIC(e, "llvm.copysign", real_like(b, INFINITY), b), b));
}

static Value nearest_result(Emitter *e, const Inst *inst, Value *s) {
    Value one = real_like(s[0], 1);
    switch (inst->op) {
    case OP_ADD: return binary(e, LLVMFAdd, s[0], s[1]);
    case OP_SUB: return binary(e, LLVMFSub, s[0], s[1]);
    case OP_MUL: return binary(e, LLVMFMul, s[0], s[1]);
    case OP_FMA: return call_on_first(e, "llvm.fma", s, 3);
    case OP_DIV: return with_gpu_nan(e, quotient(e, inst, s[0], s[1]));
    case OP_RCP: return binary(e, LLVMFDiv, one, s[0]);
    case OP_SQRT: return with_gpu_nan(e, call_on_first(e, "llvm.sqrt", s, 1));
    case OP_RSQRT: return with_gpu_nan(e, binary(e, LLVMFDiv, one, call_on_first(e, "llvm.sqrt", s, 1)));
    case OP_ABS: return magnitude(e, s[0]);
    case OP_NEG: return LLVMBuildFNeg(e->builder, s[0], "");
    case OP_COPYSIGN: return INTRINSIC(e, "llvm.copysign", s[1], s[0]);
    case OP_MATH: return compute_math(e, inst, s);
    default: return extreme(e, inst, s);
    }
}

Value compute_real(Emitter *e, const Inst *inst, Value *sources) {
    if (inst->op == OP_TESTP) return classified(e, inst, sources[0]);
    for (unsigned i = 0; i < inst->source_count; i++) sources[i] = flush_source(e, inst, i, sources[i]);
    return finish_real(e, inst,
                       inst->rounding > ROUND_NEAREST ? compute_in_runtime(e, inst, sources)
                                                      : nearest_result(e, inst, sources));
}

static Value whole_number(Emitter *e, Value value, Rounding rounding) {
    static const char *const names[] = {"llvm.trunc", "llvm.roundeven", "llvm.trunc", "llvm.floor", "llvm.ceil"};
    return call_on_first(e, names[rounding], &value, 1);
}

static uint64_t greatest_of(Type type) { return truncate_bits(UINT64_MAX, type_bits(type) - type_is_signed(type)); }

static Value real_to_integer(Emitter *e, const Inst *inst, Value value) {
    bool is_signed = type_is_signed(inst->type);
    unsigned bits = type_bits(inst->type);
    double end = ldexp(1, (int)(bits - is_signed));
    if (inst->rounding != ROUND_ZERO) value = whole_number(e, value, inst->rounding);
    Value least = real_like(value, is_signed ? -end : 0),
          fits = compare_reals(e, LLVMRealOLT, value, real_like(value, end));
    Value in_range = choose(e, binary(e, LLVMAnd, fits, compare_reals(e, LLVMRealOGT, value, least)), value, least);
    Value result = LLVMBuildCast(e->builder, is_signed ? LLVMFPToSI : LLVMFPToUI, in_range,
                                 shaped_like(value, int_type(e, bits)), "");
    result = choose(e, fits, result, like(result, greatest_of(inst->type)));
    bool nan_is_zero = inst->source_type != TY_F64 && bits < 64;
    return choose(e, is_nan(e, value), like(result, nan_is_zero ? 0 : 1ULL << (bits - 1)), result);
}

static Value integer_to_integer(Emitter *e, const Inst *inst, Value value) {
    bool from_signed = type_is_signed(inst->source_type);
    uint64_t top = greatest_of(inst->type);
    if (inst->mods & MOD_SAT) {
        bool narrows = top < greatest_of(inst->source_type);
        if (from_signed && (narrows || !type_is_signed(inst->type)))
            value = INTRINSIC(e, "llvm.smax", value, like(value, type_is_signed(inst->type) ? ~top : 0));
        if (narrows) value = INTRINSIC(e, from_signed ? "llvm.smin" : "llvm.umin", value, like(value, top));
    }
    return resize(e, value, type_bits(inst->type), from_signed);
}

static Value to_half(Emitter *e, const Inst *inst, Value value) {
    if (type_is(inst->source_type, T_FLOAT)) value = finish_real(e, inst, value);
    if (inst->rounding > ROUND_NEAREST || (type_is(inst->source_type, T_INT) && bits_of(value) == 64))
        return compute_in_runtime(e, inst, &value);
    if (type_is(inst->source_type, T_INT))
        value = finish_real(e, inst,
                            LLVMBuildCast(e->builder, type_is_signed(inst->source_type) ? LLVMSIToFP : LLVMUIToFP,
                                          value, shaped_like(value, scalar_type(e, TY_F64)), ""));
    return half_from_real(e, value, inst);
}

Value compute_conversion(Emitter *e, const Inst *inst, Value value) {
    if (type_is(inst->source_type, T_INT) && type_is(inst->type, T_INT)) return integer_to_integer(e, inst, value);
    if (type_is(inst->source_type, T_HALF)) value = half_to_float(e, value, inst->source_type);
    Inst rest = *inst;
    if (type_is(inst->source_type, T_HALF)) rest.source_type = TY_F32;
    bool from_real = type_is(rest.source_type, T_FLOAT);
    if (from_real) value = flush_source(e, inst, 0, value);
    if (type_is(inst->type, T_INT)) return real_to_integer(e, inst, value);
    if (from_real && inst->mods & MOD_INTEGRAL) {
        value = whole_number(e, value, inst->rounding);
        rest.rounding = ROUND_NEAREST;
    }
    if (type_is(inst->type, T_HALF)) return to_half(e, &rest, value);
    LLVMTypeRef type = shaped_like(value, scalar_type(e, inst->type));
    if (rest.rounding > ROUND_NEAREST)
        value = compute_in_runtime(e, &rest, &value);
    else if (from_real)
        value = LLVMBuildFPCast(e->builder, value, type, "");
    else
        value = LLVMBuildCast(e->builder, type_is_signed(inst->source_type) ? LLVMSIToFP : LLVMUIToFP, value, type, "");
    return finish_real(e, inst, value);
}
