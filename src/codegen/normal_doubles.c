/* normal_doubles.c - finds the instructions on doubles that can meet no subnormal, such as those in `x * 0.5` for a
 * float x, and gives them `.ftz`. They can then stay in the processor's flush mode. */
#include "codegen/emitter.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A finite value is a multiple of 2^low, and below 2^high in size. */
typedef struct {
    int low, high;
} Exponents;

enum { LEAST_NORMAL = DBL_MIN_EXP - 1, FAR = 1 << 20, PATIENT_ROUNDS = 3 };
static const Exponents ANY = {LEAST_NORMAL - DBL_MANT_DIG, DBL_MAX_EXP}, NONE = {FAR, -FAR};

static Exponents joined(Exponents a, Exponents b) { return (Exponents){MIN(a.low, b.low), MAX(a.high, b.high)}; }

static Exponents of_operand(const Exponents *registers, Operand operand) {
    if (operand.reg) return registers[operand.reg];
    double value = 0;
    memcpy(&value, &operand.bits, sizeof value);
    return value == 0 || !isfinite(value) ? NONE : (Exponents){ilogb(value) - DBL_MANT_DIG, ilogb(value) + 1};
}

static Exponents of_sum(Exponents a, Exponents b) { return (Exponents){MIN(a.low, b.low), MAX(a.high, b.high) + 2}; }

static Exponents of_product(Exponents a, Exponents b) { return (Exponents){a.low + b.low, a.high + b.high + 1}; }

static Exponents of_quotient(Exponents a, Exponents b) {
    return (Exponents){a.low - b.high - DBL_MANT_DIG, a.high - b.low + 1};
}

static Exponents of_result(const Exponents *registers, const Inst *inst) {
    Exponents s[3] = {ANY, ANY, ANY};
    if (type_bits(inst->type) != 64) return ANY;
    for (unsigned i = 0; i < MIN(inst->source_count, COUNT_OF(s)); i++) s[i] = of_operand(registers, inst->sources[i]);
    if (inst->op == OP_MOV) return s[0];
    if (inst->op == OP_SELP) return joined(s[0], s[1]);
    if (inst->type != TY_F64) return ANY;
    switch (inst->op) {
    case OP_CVT: return inst->source_type == TY_F64 ? ANY : (Exponents){FLT_MIN_EXP - FLT_MANT_DIG, FLT_MAX_EXP};
    case OP_ABS:
    case OP_NEG: return s[0];
    case OP_MIN:
    case OP_MAX: return joined(s[0], s[1]);
    case OP_ADD:
    case OP_SUB: return of_sum(s[0], s[1]);
    case OP_MUL: return of_product(s[0], s[1]);
    case OP_FMA: return of_sum(of_product(s[0], s[1]), s[2]);
    case OP_DIV: return of_quotient(s[0], s[1]);
    case OP_RCP: return of_quotient((Exponents){0, 1}, s[0]);
    case OP_SQRT: return (Exponents){s[0].low / 2 - DBL_MANT_DIG - 1, s[0].high / 2 + 2};
    default: return ANY;
    }
}

/* A bound that still moves after the first rounds goes to its limit, so this ends. */
static bool widen(Exponents *known, Exponents found, unsigned round) {
    Exponents next = joined(*known, (Exponents){MAX(found.low, ANY.low), MIN(found.high, ANY.high)});
    if (next.low == known->low && next.high == known->high) return false;
    if (round >= PATIENT_ROUNDS && next.low != known->low) next.low = ANY.low;
    if (round >= PATIENT_ROUNDS && next.high != known->high) next.high = ANY.high;
    *known = next;
    return true;
}

static bool is_normal(const Exponents *registers, const Inst *inst) {
    if (!inst_is(inst, PURE) || inst->rounding > ROUND_ZERO || inst_source_type(inst, 0) != TY_F64) return false;
    if (inst->op == OP_CVT && !type_is(inst->type, T_INT)) return false;
    for (unsigned i = 0; i < inst->source_count; i++)
        if (inst_source_type(inst, i) == TY_F64 && of_operand(registers, inst->sources[i]).low < LEAST_NORMAL)
            return false;
    return inst->op == OP_SETP || inst->op == OP_CVT || of_result(registers, inst).low >= LEAST_NORMAL;
}

void mark_normal_doubles(Function *function) {
    Exponents *registers = xcalloc(function->registers.count, sizeof *registers);
    for (Reg reg = 0; reg < function->registers.count; reg++) registers[reg] = NONE;
    FOR_EACH (parameter, function->parameters) registers[parameter->reg] = ANY;
    bool changed = true;
    for (unsigned round = 0; changed; round++) {
        changed = false;
        FOR_EACH_INST (inst, function)
            for (unsigned i = 0; i < inst->result_count; i++)
                changed |= widen(&registers[inst->results[i]], of_result(registers, inst), round);
    }
    FOR_EACH_INST (inst, function)
        if (inst->source_count && needs_subnormals(inst) && is_normal(registers, inst)) inst->mods |= MOD_FTZ;
    free(registers);
}
