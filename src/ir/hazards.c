#include "ir/hazards.h"

#include "ir/eval.h"

#include <string.h>

static bool is_scaling(const Inst *inst) {
    return inst->op == OP_SHL && !inst->sources[1].reg && inst->sources[1].bits + 1 < type_bits(inst->type);
}

static bool is_of_kind(const Inst *inst, HazardKind kind) {
    if (kind == HAZARD_CONVERSION) return inst->op == OP_CVT && type_is(inst->source_type, T_FLOAT);
    if (!is_integer_computation(inst) || inst->source_count > 2) return false;
    switch (kind) {
    case HAZARD_SUM: return inst->op == OP_ADD || inst->op == OP_SUB || inst->op == OP_NEG;
    case HAZARD_PRODUCT:
    case HAZARD_OFFSET: return (inst->op == OP_MUL && inst->mode == MODE_LO) || is_scaling(inst);
    case HAZARD_DIVISION: return inst->op == OP_DIV || inst->op == OP_REM;
    case HAZARD_SHIFT: return inst->op == OP_SHL || inst->op == OP_SHR;
    default: return false;
    }
}

void mark_hazard(Inst *inst, const char *word, Type type) {
    static const char *const words[] = {
        [HAZARD_SUM] = "sum",           [HAZARD_PRODUCT] = "product", [HAZARD_OFFSET] = "offset",
        [HAZARD_DIVISION] = "division", [HAZARD_SHIFT] = "shift",     [HAZARD_CONVERSION] = "conversion"};
    for (HazardKind kind = 0; kind < COUNT_OF(words); kind++) {
        if (!words[kind] || strcmp(word, words[kind]) != 0 || !is_of_kind(inst, kind) || !type_is(type, T_INT))
            continue;
        if (kind == HAZARD_CONVERSION || (type_bits(type) == type_bits(inst->type) && type_bits(type) >= 32))
            inst->hazard = (Hazard){(uint8_t)kind, (uint8_t)type, inst->results[0] % (8 * sizeof(HazardSet))};
    }
}

void mark_divisions(Function *function) {
    drop_hazards(function, UINT64_MAX);
    FOR_EACH_INST (inst, function)
        if (is_of_kind(inst, HAZARD_DIVISION) && (inst->sources[1].reg || !inst->sources[1].bits))
            mark_hazard(inst, "division", inst->type);
}

HazardSet hazards_of(const Function *function) {
    HazardSet buckets = 0;
    FOR_EACH_INST (inst, function) buckets |= (HazardSet)(inst->hazard.kind != HAZARD_NONE) << inst->hazard.bucket;
    return buckets;
}

void drop_hazards(Function *function, HazardSet which) {
    FOR_EACH_INST (inst, function)
        if (which >> inst->hazard.bucket & 1) inst->hazard = (Hazard){0};
}

HazardTest hazard_test(const Inst *inst) {
    const Operand *s = inst->sources;
    if (inst->op == OP_HAZARD) return (HazardTest){inst->index, inst->type, inst->source_type, {s[0], s[1]}};
    HazardKind kind = inst->hazard.kind;
    Type type = inst->hazard.type;
    if (!kind || !is_of_kind(inst, kind)) return (HazardTest){0};
    if (kind == HAZARD_CONVERSION) return (HazardTest){kind, type, inst->source_type, {s[0]}};
    if (kind == HAZARD_SHIFT) return (HazardTest){kind, type, TY_U32, {s[1]}};
    switch (inst->op) {
    case OP_NEG: return (HazardTest){HAZARD_DIFFERENCE, type, type, {immediate(0), s[0]}};
    case OP_SUB: return (HazardTest){HAZARD_DIFFERENCE, type, type, {s[0], s[1]}};
    case OP_SHL: return (HazardTest){kind, type, type, {s[0], immediate(1ULL << s[1].bits)}};
    case OP_REM: return (HazardTest){kind, type, type, {immediate(0), s[1]}}; /* no remainder is too large */
    default: return (HazardTest){kind, type, type, {s[0], s[1]}};
    }
}

Operand build_hazard_test(Builder *builder, HazardTest test) {
    Inst shape = {.op = OP_HAZARD, .type = test.type, .source_type = test.operand_type, .index = test.kind};
    return BUILD(builder, shape, test.operands[0], test.operands[1]);
}

Range range_of_type(Type type) {
    __int128 count = (__int128)1 << type_bits(type);
    return type_is_signed(type) ? (Range){-count / 2, count / 2 - 1} : (Range){0, count - 1};
}

Range range_product(Range a, Range b) {
    __int128 ends[] = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high};
    return (Range){MIN(MIN(ends[0], ends[1]), MIN(ends[2], ends[3])),
                   MAX(MAX(ends[0], ends[1]), MAX(ends[2], ends[3]))};
}

bool hazard_may_occur(HazardTest test, Range a, Range b) {
    Range all = range_of_type(test.type);
    switch (test.kind) {
    case HAZARD_NONE: return false;
    case HAZARD_SUM: return !range_holds(all, (Range){a.low + b.low, a.high + b.high});
    case HAZARD_DIFFERENCE: return !range_holds(all, (Range){a.low - b.high, a.high - b.low});
    case HAZARD_PRODUCT: return !range_holds(all, range_product(a, b));
    case HAZARD_OFFSET: return a.high > 0 && a.high * b.high > all.high;
    case HAZARD_DIVISION:
        return range_holds(b, (Range){0, 0}) || (all.low && a.low == all.low && range_holds(b, (Range){-1, -1}));
    case HAZARD_SHIFT: return !range_holds((Range){0, type_bits(test.type) - 1}, a);
    default: return true;
    }
}

bool has_certain_hazard(const Inst *inst) {
    HazardTest test = hazard_test(inst);
    if (!test.kind) return false;
    int64_t a = sign_extend(test.operands[0].bits, type_bits(test.operand_type)),
            b = sign_extend(test.operands[1].bits, type_bits(test.operand_type));
    return hazard_may_occur(test, (Range){a, a}, (Range){b, b});
}
