#include "ir/linear.h"

#include "ir/eval.h"

bool linear_same_terms(const Linear *a, const Linear *b) {
    if (a->count != b->count) return false;
    for (unsigned i = 0; i < a->count; i++)
        if (a->terms[i].unknown != b->terms[i].unknown || a->terms[i].factor != b->terms[i].factor) return false;
    return true;
}

static int64_t plus_times(int64_t a, int64_t b, int64_t factor) {
    return (int64_t)((uint64_t)a + (uint64_t)b * (uint64_t)factor);
}

bool linear_add(Linear *sum, const Linear *more, int64_t factor) {
    Linear result = linear_constant(plus_times(sum->constant, more->constant, factor));
    for (unsigned i = 0, j = 0; i < sum->count || j < more->count;) {
        uint32_t left = i < sum->count ? sum->terms[i].unknown : UINT32_MAX;
        uint32_t right = j < more->count ? more->terms[j].unknown : UINT32_MAX;
        Term term = {MIN(left, right), left <= right ? sum->terms[i++].factor : 0};
        if (right <= left) term.factor = plus_times(term.factor, more->terms[j++].factor, factor);
        if (!term.factor) continue;
        if (result.count == MAX_TERMS) return false;
        result.terms[result.count++] = term;
    }
    *sum = result;
    return true;
}

bool fills_its_registers(const Function *function, const Inst *inst) {
    for (unsigned i = 0; i < inst->source_count; i++) {
        Reg reg = inst->sources[i].reg;
        if (reg && type_bits(function->registers.items[reg]) != type_bits(inst_source_type(inst, i))) return false;
    }
    return type_bits(function->registers.items[inst->results[0]]) == type_bits(inst_result_type(inst, 0));
}

/* How many low bits are zero whatever the unknowns are. */
static unsigned free_bits(const Linear *value) {
    uint64_t bits = (uint64_t)value->constant | 1ULL << 62;
    for (unsigned i = 0; i < value->count; i++) bits |= (uint64_t)value->terms[i].factor;
    return (unsigned)__builtin_ctzll(bits);
}

bool linear_result(const Inst *inst, const Linear *sources, Linear *result) {
    if (!is_integer_computation(inst) || inst->type == TY_PRED || inst->source_count > 2) return false;
    const Linear *a = &sources[0], *b = &sources[inst->source_count > 1];
    bool accumulates = inst->op == OP_MOV || inst->op == OP_ADD || inst->op == OP_SUB || inst->op == OP_OR;
    *result = accumulates ? *a : linear_constant(0);
    switch (inst->op) {
    case OP_MOV: return true;
    case OP_ADD: return linear_add(result, b, 1);
    case OP_SUB: return linear_add(result, b, -1);
    case OP_NEG: return linear_add(result, a, -1);
    case OP_OR: return !b->count && (uint64_t)b->constant >> free_bits(a) == 0 && linear_add(result, b, 1);
    case OP_SHL:
        return !b->count && (uint64_t)b->constant < type_bits(inst->type) - 1 &&
               linear_add(result, a, (int64_t)1 << b->constant);
    case OP_MUL:
        return inst->mode == MODE_LO && !(a->count && b->count) &&
               linear_add(result, a->count ? a : b, (a->count ? b : a)->constant);
    default: return false;
    }
}
