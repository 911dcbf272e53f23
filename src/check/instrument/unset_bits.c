/* unset_bits.c - which bits of a result depend on bits that are unset. It is exact for copies, masks, shifts, selects
 * and tests of equality. A sum or a product of integers spoils the bits from the lowest such one up, and anything else
 * spoils them all. */
#include "check/instrument/unset.h"

#include "ir/eval.h"

static Type bits_type(Type type) { return type_of_bits(type_bits(type)); }

static Operand either(Builder *builder, Type type, Operand a, Operand b) {
    return !a.reg ? b : !b.reg ? a : BUILD(builder, typed(OP_OR, type), a, b);
}

static Operand within(Builder *builder, Type type, Operand shadow, Operand mask) {
    return shadow.reg ? BUILD(builder, typed(OP_AND, type), shadow, mask) : shadow;
}

static Operand inverse(Builder *builder, Type type, Operand value) {
    return BUILD(builder, typed(OP_NOT, type), value);
}

Operand has_unset_bits(Builder *builder, Type type, Operand shadow) {
    return !shadow.reg || type == TY_PRED ? shadow
                                          : build_compare(builder, MODE_NE, bits_type(type), shadow, immediate(0));
}

static Operand all_if(Builder *builder, Type type, Operand condition) {
    return !condition.reg || type == TY_PRED ? condition
                                             : build_select(builder, type, condition, all_bits_of(type), immediate(0));
}

static Operand any_from(Builder *builder, const Inst *inst, const Operand *shadows, unsigned first) {
    Operand any = immediate(0);
    for (unsigned i = first; i < inst->source_count; i++)
        any = either(builder, TY_PRED, any, has_unset_bits(builder, inst_source_type(inst, i), shadows[i]));
    return any;
}

/* How many of the first sources have their bits moved to where the others say. */
static unsigned moved_sources(const Inst *inst) {
    switch (inst->op) {
    case OP_CVT: return is_integer_computation(inst);
    case OP_PACK: return inst->source_count;
    case OP_MOV:
    case OP_UNPACK:
    case OP_BREV:
    case OP_SHL:
    case OP_SHR:
    case OP_BFE: return 1;
    case OP_BFI:
    case OP_SHF:
    case OP_PRMT: return 2;
    default: return 0;
    }
}

static void move_alike(Builder *builder, const Inst *inst, const Operand *shadows, const Reg *results) {
    Operand spoilt = any_from(builder, inst, shadows, moved_sources(inst));
    Inst copy = inst_copy(builder->module, inst);
    copy.text = NULL;
    if (type_is(copy.type, T_FLOAT | T_HALF)) copy.type = bits_type(copy.type);
    for (unsigned i = 0; i < moved_sources(inst); i++) copy.sources[i] = shadows[i];
    for (unsigned i = 0; i < copy.result_count; i++) copy.results[i] = results[i];
    if (spoilt.reg) copy.results[0] = function_new_reg(builder->function, bits_type(copy.type));
    VEC_ADD(*builder->insts, copy);
    if (!spoilt.reg) return;
    Type type = bits_type(copy.type);
    build_move(builder, type, results[0],
               build_select(builder, type, spoilt, all_bits_of(type), from_reg(copy.results[0])));
}

/* A set bit that decides the result hides the other operand's. */
static Operand through_mask(Builder *builder, const Inst *inst, const Operand *shadows) {
    Type type = inst->type;
    Operand result = immediate(0);
    for (unsigned i = 0; i < 2; i++) {
        if (!shadows[i].reg) continue;
        Operand passes = inst->op == OP_AND ? inst->sources[!i] : inverse(builder, type, inst->sources[!i]);
        if (shadows[!i].reg) passes = BUILD(builder, typed(OP_OR, type), passes, shadows[!i]);
        result = either(builder, type, result, within(builder, type, shadows[i], passes));
    }
    return result;
}

static Operand through_sum(Builder *builder, const Inst *inst, const Operand *shadows) {
    Type type = bits_type(inst->type);
    Operand lowest = immediate(0);
    for (unsigned i = 0; i < 2; i++) {
        Operand own = shadows[i];
        if (own.reg && inst->op == OP_MUL) { /* a factor of zero is a choice */
            Operand other = shadows[!i].reg ? BUILD(builder, typed(OP_OR, type), inst->sources[!i], shadows[!i])
                                            : inst->sources[!i];
            own = build_select(builder, type, build_compare(builder, MODE_EQ, type, other, immediate(0)), immediate(0),
                               own);
        }
        lowest = either(builder, type, lowest, own);
    }
    return either(builder, type, lowest, BUILD(builder, typed(OP_SUB, inst->type), immediate(0), lowest));
}

static Operand through_select(Builder *builder, const Inst *inst, const Operand *shadows) {
    Type type = bits_type(inst->type);
    Operand chosen = build_select(builder, type, inst->sources[2], shadows[0], shadows[1]);
    if (!shadows[2].reg) return chosen;
    Operand differing = BUILD(builder, typed(OP_XOR, type), inst->sources[0], inst->sources[1]);
    return build_select(builder, type, shadows[2],
                        either(builder, type, differing, either(builder, type, shadows[0], shadows[1])), chosen);
}

/* A compiler tests the top bit by the sign. */
static bool tests_sign(const Inst *inst) {
    int64_t limit = sign_extend(inst->sources[1].bits, type_bits(inst->type));
    return type_is_signed(inst->type) && !inst->sources[1].reg &&
           limit == (inst->mode == MODE_LT || inst->mode == MODE_GE ? 0 : -1);
}

static Operand through_comparison(Builder *builder, const Inst *inst, const Operand *shadows) {
    Type type = bits_type(inst->type);
    Operand unset = either(builder, type, shadows[0], shadows[1]);
    if (inst->mode != MODE_EQ && inst->mode != MODE_NE)
        return tests_sign(inst) ? build_compare(builder, MODE_LT, inst->type, unset, immediate(0))
                                : has_unset_bits(builder, type, unset);
    Operand differing = BUILD(builder, typed(OP_XOR, type), inst->sources[0], inst->sources[1]);
    Operand known = within(builder, type, differing, inverse(builder, type, unset));
    return within(builder, TY_PRED, has_unset_bits(builder, type, unset),
                  build_compare(builder, MODE_EQ, type, known, immediate(0)));
}

static bool find_exactly(Builder *builder, const Inst *inst, const Operand *shadows, Operand *result) {
    if (inst->op == OP_SELP) {
        *result = through_select(builder, inst, shadows);
        return true;
    }
    if (!is_integer_computation(inst) || inst->source_count > 2) return false;
    switch (inst->op) {
    case OP_NOT: *result = shadows[0]; return true;
    case OP_XOR: *result = either(builder, inst->type, shadows[0], shadows[1]); return true;
    case OP_AND:
    case OP_OR: *result = through_mask(builder, inst, shadows); return true;
    case OP_SETP: *result = through_comparison(builder, inst, shadows); return true;
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
        if (inst->mode && inst->mode != MODE_LO) return false;
        *result = through_sum(builder, inst, shadows);
        return true;
    default: return false;
    }
}

void build_unset_bits(Builder *builder, const Inst *inst, const Operand *shadows, const Reg *results) {
    Operand exact = {0};
    if (moved_sources(inst)) {
        move_alike(builder, inst, shadows, results);
    } else if (find_exactly(builder, inst, shadows, &exact)) {
        build_move(builder, bits_type(inst_result_type(inst, 0)), results[0], exact);
    } else {
        Operand any = any_from(builder, inst, shadows, 0);
        for (unsigned i = 0; i < inst->result_count; i++) {
            Type type = builder->function->registers.items[results[i]];
            if (results[i]) build_move(builder, type, results[i], all_if(builder, type, any));
        }
    }
}
