/* taint.c - follows tainted values through registers, so that one is reported only where it matters, and blamed on the
 * place that it came from. See TAINT_UNDEFINED. Where several meet, the greatest taint wins. */
#include "check/instrument/instrumenter.h"

#include "ir/liveness.h"
#include "options/groups.h"

static bool is_infinity(Operand value, Type type) {
    return !value.reg &&
           (type == TY_F64 ? (value.bits & INT64_MAX) == DOUBLE_EXPONENT : (value.bits & INT32_MAX) == FLOAT_EXPONENT);
}

/* nvcc pastes its logarithms in. For a bad argument they give x * inf + inf, and then choose -inf instead for zero. */
static bool is_failing_logarithm(const Instrumenter *in, const Inst *inst) {
    if (inst->op == OP_FMA)
        return is_infinity(inst->sources[1], inst->type) && is_infinity(inst->sources[2], inst->type);
    return inst->op == OP_SELP && is_infinity(inst->sources[0], inst->type) &&
           in->is_logarithms_failure[inst->sources[1].reg];
}

static bool computes(const Inst *inst) {
    return inst_is(inst, PURE) || (inst->effects & EFFECT_ONLY_COMPUTES && inst->result_count);
}

/* On the CPU, all arithmetic on halves ends in such a conversion. */
static bool gives_half(const Inst *inst) {
    return (inst->op == OP_CVT || inst->op == OP_OPAQUE) && type_is(inst->type, T_HALF);
}

static bool can_make_nonfinite(const Instrumenter *in, const Inst *inst) {
    bool has_register = false; /* 1.0f / 0.0f is on purpose */
    for (unsigned i = 0; i < inst->source_count; i++)
        has_register |= inst->sources[i].reg && !(in->roles[inst->sources[i].reg] & ROLE_CONSTANT);
    if (gives_half(inst)) return has_register;
    if (!inst_is(inst, PURE) || !type_is(inst->type, T_FLOAT)) return false;
    switch (inst->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_FMA:
    case OP_DIV:
    case OP_RCP:
    case OP_SQRT:
    case OP_RSQRT:
    case OP_MATH: return has_register;
    case OP_CVT: return has_register && inst->source_type == TY_F64 && inst->type == TY_F32;
    default: return false;
    }
}

static bool can_wrap_index(const Instrumenter *in, const Inst *inst) {
    bool is_arithmetic = inst->op == OP_ADD || (inst->op == OP_MUL && inst->mode == MODE_LO);
    if (inst->op == OP_SHL) is_arithmetic = !inst->sources[1].reg && inst->sources[1].bits < 31;
    return is_arithmetic && type_bits(inst->type) == 32 && inst->type != TY_F32 && in->feeds_address[inst->results[0]];
}

static unsigned possible_in_sources(const Instrumenter *in, const Inst *inst) {
    unsigned possible = 0;
    for (unsigned i = 0; i < inst->source_count; i++) possible |= in->possible_taint[inst->sources[i].reg];
    return possible;
}

static bool keeps_halves(const Inst *inst) {
    switch (inst->op) {
    case OP_MOV:
    case OP_SELP:
    case OP_PACK:
    case OP_UNPACK:
    case OP_PRMT:
    case OP_BFI:
    case OP_AND:
    case OP_OR:
    case OP_XOR: return true;
    case OP_SHL:
    case OP_SHR:
    case OP_BFE: return !inst->sources[1].reg && inst->sources[1].bits % 16 == 0;
    default: return false;
    }
}

/* Whether the result is a number that its sources' infinities and overflows still show in. */
static bool keeps_values(const Instrumenter *in, const Inst *inst) {
    if (inst->op == OP_CVT)
        return type_is(inst->source_type, T_INT) || type_is(inst->type, T_FLOAT) || gives_half(inst);
    if (gives_half(inst)) return true;
    if (possible_in_sources(in, inst) & MAY_HOLD_HALVES && !type_is(inst->type, T_FLOAT)) return keeps_halves(inst);
    return inst->op != OP_SETP && inst->op != OP_SET && inst->op != OP_TESTP && inst->op != OP_OPAQUE;
}

static bool follows_absent_lanes(const Instrumenter *in, const Inst *shuffle) {
    if (names_whole_warp(shuffle)) return in->follows & FOLLOW_WHOLE_MASKS;
    return in->follows & (FOLLOW_PARTIAL_MASKS | (shuffle->sources[0].reg ? 0 : FOLLOW_CONSTANT_MASKS));
}

static bool follows_unwritten(const Instrumenter *in) { return in->tracks_taint || in->follows & FOLLOW_UNWRITTEN; }

bool may_load_unwritten(const Instrumenter *in, const Inst *access) {
    if (!(in->follows & FOLLOW_UNWRITTEN) || !(access->spaces & (SPACE_GLOBAL | SPACE_SHARED))) return false;
    return origins_of(provenance_of(in->provenance, access->sources[0])) & ~in->proved;
}

static bool may_be_undefined_itself(const Instrumenter *in, const Inst *inst) {
    if (in->tracks_taint) return in->checks & (CHECK_INIT | CHECK_SYNC);
    if (inst->op == OP_SHFL) return follows_absent_lanes(in, inst);
    return inst_is(inst, ACCESS) && may_load_unwritten(in, inst);
}

static unsigned possible_taint_of_result(const Instrumenter *in, const Inst *inst) {
    unsigned undefined = may_be_undefined_itself(in, inst) ? MAY_BE_UNDEFINED : 0;
    unsigned nonfinite = in->checks & CHECK_NUMERIC ? MAY_BE_NONFINITE : 0;
    if (inst_is(inst, ACCESS)) {
        if (!(origins_of(provenance_of(in->provenance, inst->sources[0])) & ~in->proved)) {
            undefined = 0;
            nonfinite &= in->stored_in_locals;
        }
        if (!type_is(inst->type, T_FLOAT)) nonfinite |= in->stored_in_locals & MAY_HOLD_HALVES;
        if (nonfinite && inst->type != TY_F64) nonfinite |= MAY_BE_NARROW;
        return inst->spaces == SPACE_PARAM ? 0 : undefined | (inst->spaces & SPACE_LOCAL ? nonfinite : 0);
    }
    if (inst->op == OP_SHFL) return undefined | in->possible_taint[inst->sources[1].reg];
    if (!computes(inst)) return 0;
    unsigned inherited = possible_in_sources(in, inst);
    if (!keeps_values(in, inst)) inherited &= MAY_BE_UNDEFINED;
    if (type_is(inst->type, T_FLOAT) || gives_half(inst)) inherited &= ~(unsigned)MAY_HOLD_HALVES;
    if (nonfinite && gives_half(inst)) nonfinite |= inst->type == TY_F16 ? MAY_HOLD_F16 : MAY_HOLD_BF16;
    if (inst->type == TY_F64)
        inherited &= ~(unsigned)MAY_BE_NARROW;
    else if (nonfinite)
        nonfinite |= MAY_BE_NARROW;
    if (inst->type == TY_F32 && inherited & MAY_BE_NONFINITE) inherited |= MAY_BE_NARROW;
    if (in->checks & CHECK_MEMORY && can_wrap_index(in, inst)) inherited |= MAY_HAVE_WRAPPED;
    return inherited | (can_make_nonfinite(in, inst) ? nonfinite : 0);
}

static bool mark(bool *table, Reg reg) {
    bool is_new = reg && !table[reg];
    table[reg] |= is_new;
    return is_new;
}

static bool is_byte_mask(Operand mask) {
    return !mask.reg && (mask.bits == UINT8_MAX || mask.bits == UINT16_MAX || mask.bits == UINT32_MAX);
}

static bool is_integer_conversion(const Inst *inst) {
    return inst->op == OP_CVT && type_is(inst->type, T_INT) && type_is(inst->source_type, T_INT);
}

static unsigned role_of_result(const Instrumenter *in, const Inst *inst) {
    if (is_integer_conversion(inst)) return type_bits(inst->source_type) < type_bits(inst->type) ? ROLE_FIELD : 0;
    if (inst->op == OP_AND || inst->op == OP_BFE) return ROLE_FIELD;
    if ((inst->op != OP_SHL && inst->op != OP_SHR) || inst->sources[1].reg) return 0;
    if (inst->op == OP_SHR) return ROLE_LOWERED;
    return in->roles[inst->sources[0].reg] & ROLE_FIELD && inst->sources[1].bits % 8 == 0 ? ROLE_FIELD : ROLE_SCALED;
}

static bool reads_whole(const Instrumenter *in, const Inst *inst, unsigned source) {
    if (inst->op == OP_AND) return !is_byte_mask(inst->sources[1]);
    if (is_integer_conversion(inst) && type_bits(inst->type) < type_bits(inst->source_type)) return false;
    return (inst->op != OP_ST && inst->op != OP_CVT) ||
           type_bits(inst_source_type(inst, source)) >=
               type_bits(in->function->registers.items[inst->sources[source].reg]);
}

/* Setting a one-bit field is a bare `or`, which only the type tells from `flags[i] |= BIT`. */
static bool may_load_bit_field(const Instrumenter *in, const Inst *load) {
    const Origin *origin = &in->module->origins.items[provenance_of(in->provenance, load->sources[0]).origin];
    Element element =
        origin->kind == ORIGIN_VARIABLE ? in->module->variables.items[origin->index].element : (Element){0};
    FOR_EACH (note, in->function->notes)
        if (origin->kind == ORIGIN_ARGUMENT && note->offset == origin->index) element = note->element;
    return element.has_padding || element.size != load->result_count * type_bytes(load->type);
}

static Reg first_copy(const Instrumenter *in, Reg reg) {
    while (in->copies[reg]) reg = in->copies[reg];
    return reg;
}

static void join_copies(Instrumenter *in) {
    FOR_EACH_INST (inst, in->function) {
        if (inst->op != OP_MOV || !inst->results[0] || !inst->sources[0].reg) continue;
        Reg to = first_copy(in, inst->results[0]), from = first_copy(in, inst->sources[0].reg);
        if (to != from) in->copies[to] = from;
    }
}

static void find_constants(Instrumenter *in) {
    Inst **definitions = sole_definitions(in->function);
    for (Reg reg = 1; reg < in->function->registers.count; reg++)
        if (definitions[reg] && definitions[reg]->op == OP_MOV && !definitions[reg]->sources[0].reg)
            in->roles[reg] |= ROLE_CONSTANT;
    free((void *)definitions);
}

/* A wrong guess here costs only time. */
static bool is_running_sum(const Instrumenter *in, const Inst *inst) {
    for (unsigned i = 0; i < inst->source_count; i++)
        if (first_copy(in, inst->sources[i].reg) == first_copy(in, inst->results[0])) return true;
    return false;
}

/* Marks are only added, so each loop ends. */
void find_possible_taint(Instrumenter *in) {
    in->followed =
        in->tracks_taint ? UINT8_MAX : MAY_BE_UNDEFINED | (in->follows & FOLLOW_NONFINITE ? MAY_BE_NONFINITE : 0);
    if (in->follows & FOLLOW_NONFINITE) join_copies(in);
    if (in->guards_values) find_constants(in);
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_INST (inst, in->function) {
            if (inst_is(inst, ACCESS)) changed |= mark(in->feeds_address, inst->sources[0].reg);
            if (inst->op == OP_LD && inst->results[0] && may_load_bit_field(in, inst))
                in->roles[inst->results[0]] |= ROLE_FIELD;
            for (unsigned i = 0; i < inst->source_count; i++)
                if (inst->sources[i].reg && reads_whole(in, inst, i))
                    in->roles[inst->sources[i].reg] |= ROLE_READ_WHOLE;
            if (!inst_is(inst, PURE)) continue;
            if (is_failing_logarithm(in, inst)) mark(in->is_logarithms_failure, inst->results[0]);
            if (inst->results[0]) in->roles[inst->results[0]] |= role_of_result(in, inst);
            for (unsigned i = 0; i < inst->source_count && in->feeds_address[inst->results[0]]; i++)
                changed |= mark(in->feeds_address, inst->sources[i].reg);
        }
    }
    for (bool changed = true; changed;) {
        changed = spread_through_choices(in);
        FOR_EACH_INST (inst, in->function) {
            if (inst->op == OP_ST && inst->spaces & SPACE_LOCAL) {
                unsigned more = possible_in_sources(in, inst) & ~in->stored_in_locals;
                in->stored_in_locals |= more;
                changed |= more != 0;
            }
            for (unsigned i = 0; i < inst->result_count; i++) {
                if (!inst->results[i] || (inst->op == OP_SHFL && i > 0)) continue;
                unsigned more = possible_taint_of_result(in, inst) & ~in->possible_taint[inst->results[i]];
                in->possible_taint[inst->results[i]] |= (uint8_t)more;
                changed |= more != 0;
            }
        }
    }
}

Operand taint_of(const Instrumenter *in, Operand value) { return from_reg(in->taints[value.reg]); }

void use_operand(const Instrumenter *in, Builder *builder, const Inst *user, Operand value) {
    if (!(in->possible_taint[value.reg] & MAY_BE_UNDEFINED)) return;
    BUILD(builder, ((Inst){.op = OP_USE, .site = module_add_site(in->module, SITE_OTHER, user)}), taint_of(in, value));
}

/* Only a trace keeps taints in local memory, so any that goes there counts as used. */
void judge_stored_values(const Instrumenter *in, Builder *builder, const Inst *access) {
    for (unsigned i = 1; i <= access_elements(access); i++) {
        Operand value = access->sources[i], taint = taint_of(in, value);
        if (!taint.reg) continue;
        if (!(in->follows & (FOLLOW_UNWRITTEN | FOLLOW_NONFINITE))) {
            use_operand(in, builder, access, value);
        } else if (access->spaces == SPACE_LOCAL || !access->site) {
            Operand is_tainted = build_compare(builder, MODE_NE, TY_U32, taint, immediate(0));
            BUILD(builder, ((Inst){.op = OP_USE, .site = module_add_site(in->module, SITE_OTHER, access)}),
                  build_select(builder, TY_U32, is_tainted, immediate(TAINT_UNDEFINED), immediate(0)));
        } else {
            Operand at = access->sources[0];
            if (i > 1) at = BUILD(builder, typed(OP_ADD, TY_U64), at, immediate((i - 1ULL) * type_bytes(access->type)));
            BUILD(builder, ((Inst){.op = OP_USE, .type = access->type, .site = access->site}), taint, value, at);
        }
    }
}

static Operand copied(Builder *builder, Type type, Operand value) { return BUILD(builder, typed(OP_MOV, type), value); }

Swap note_swap(const Instrumenter *in, Builder *builder, const Inst *access) {
    if (access->op != OP_ATOM || access->mode != MODE_CAS || !access->site || !access->result_count ||
        !access->results[0] || in->guards_values ||
        !(in->possible_taint[access->sources[2].reg] & in->followed & MAY_BE_NONFINITE))
        return (Swap){0};
    const Operand *sources = access->sources;
    return (Swap){copied(builder, TY_U64, sources[0]), copied(builder, access->type, sources[1]),
                  copied(builder, access->type, sources[2]), copied(builder, TY_U32, taint_of(in, sources[2]))};
}

void judge_swap(Builder *builder, const Inst *access, Swap swap) {
    if (!swap.taint.reg) return;
    Operand won = build_compare(builder, MODE_EQ, access->type, from_reg(access->results[0]), swap.expected);
    Operand is_defined = build_compare(builder, MODE_LT, TY_U32, swap.taint, immediate(TAINT_UNDEFINED));
    Operand counts = BUILD(builder, typed(OP_AND, TY_PRED), won, is_defined);
    BUILD(builder, ((Inst){.op = OP_USE, .type = access->type, .site = access->site}),
          build_select(builder, TY_U32, counts, swap.taint, immediate(0)), swap.value, swap.address);
}

Operand greater_taint(Builder *builder, Operand a, Operand b) {
    if (!a.reg || !b.reg) return a.reg ? a : b;
    return BUILD(builder, typed(OP_MAX, TY_U32), a, b);
}

static Operand has_bits(Builder *builder, Operand taint, uint32_t bits) {
    return build_compare(builder, MODE_NE, TY_U32, BUILD(builder, typed(OP_AND, TY_B32), taint, immediate(bits)),
                         immediate(0));
}

static Operand dropped_if(Builder *builder, Operand taint, uint32_t bits) {
    return taint.reg ? build_select(builder, TY_U32, has_bits(builder, taint, bits), immediate(0), taint) : taint;
}

static Operand dropped_if_partial(const Instrumenter *in, Builder *builder, Operand taint) {
    return follows_unwritten(in) ? dropped_if(builder, taint, TAINT_BYTES) : taint;
}

static Operand as_computed(const Instrumenter *in, Builder *builder, const Inst *inst, Operand taint,
                           Operand if_defined) {
    if (!taint.reg || !(possible_in_sources(in, inst) & MAY_BE_UNDEFINED)) return if_defined;
    if (in->followed == MAY_BE_UNDEFINED && !follows_unwritten(in)) return taint; /* no absent lane passes as a copy */
    Operand kept = BUILD(builder, typed(OP_AND, TY_B32), taint, immediate(~TAINT_BYTES));
    Operand computed = BUILD(builder, typed(OP_OR, TY_B32), kept, immediate(TAINT_COMPUTED));
    return build_select(builder, TY_U32, has_bits(builder, taint, TAINT_UNDEFINED), computed, if_defined);
}

Operand taint_of_condition(const Instrumenter *in, Builder *builder, const Inst *inst, Operand condition) {
    return as_computed(in, builder, inst, taint_of(in, condition), immediate(0));
}

static bool is_inserted(const Instrumenter *in, Operand part, Operand other) {
    unsigned role = in->roles[part.reg];
    return role & ROLE_FIELD || (role & ROLE_SCALED && other.reg) ||
           (role & ROLE_LOWERED && in->roles[other.reg] & ROLE_FIELD);
}

static Operand sources_taint(const Instrumenter *in, Builder *builder, const Inst *inst) {
    Operand taint = immediate(0);
    for (unsigned i = 0; i < inst->source_count; i++) {
        Operand source = taint_of(in, inst->sources[i]);
        if (inst->op == OP_OR && is_inserted(in, inst->sources[i], inst->sources[!i]))
            source = dropped_if(builder, source, TAINT_UNDEFINED);
        taint = greater_taint(builder, taint, source);
    }
    return taint;
}

/* The mode is MODE_FINITE, or MODE_NUMBER for all but NaNs. */
static Operand is_in_class(Builder *builder, Mode mode, Type type, Operand value) {
    if (type_is(type, T_FLOAT)) return BUILD(builder, ((Inst){.op = OP_TESTP, .type = type, .mode = mode}), value);
    if (!type_is(type, T_HALF)) return immediate(true);
    return build_compare(builder, mode == MODE_FINITE ? MODE_LT : MODE_LE, TY_U16,
                         BUILD(builder, typed(OP_AND, TY_B16), value, immediate(INT16_MAX)),
                         immediate(type == TY_F16 ? F16_EXPONENT : BF16_EXPONENT));
}

/* An opaque instruction may have a pair of halves in a register. */
static Operand operand_is_in_class(Builder *builder, Mode mode, const Inst *inst, Type type, Operand value) {
    Operand first = is_in_class(builder, mode, type, value);
    if (inst->op != OP_OPAQUE || !type_is(type, T_HALF) ||
        type_bits(builder->function->registers.items[value.reg]) != 32)
        return first;
    return BUILD(builder, typed(OP_AND, TY_PRED), first,
                 is_in_class(builder, mode, type, BUILD(builder, typed(OP_SHR, TY_U32), value, immediate(16))));
}

static Operand sources_are(const Instrumenter *in, Builder *builder, Mode mode, const Inst *inst) {
    Operand all = immediate(true);
    for (unsigned i = 0; i < (is_failing_logarithm(in, inst) ? 1 : inst->source_count); i++) {
        Type type = inst->op == OP_OPAQUE ? inst->source_type : inst_source_type(inst, i);
        all = BUILD(builder, typed(OP_AND, TY_PRED), all,
                    operand_is_in_class(builder, mode, inst, type, inst->sources[i]));
    }
    return all;
}

static Operand own_taint(const Instrumenter *in, const Inst *inst) {
    return immediate(module_add_site(in->module, SITE_OTHER, inst) & TAINT_SITE);
}

static bool follows_nonfinite(const Instrumenter *in) {
    return in->checks & CHECK_NUMERIC && in->followed & MAY_BE_NONFINITE;
}

/* The taints that a result is to have if it is not finite, and if that is a NaN. The second may be left out. */
typedef struct {
    Operand any, nan;
} NonfiniteTaints;

/* A NaN from infinities has a site of its own, with MODE_INFINITE. If an overflow made one, that keeps the blame. */
static NonfiniteTaints nonfinite_taints(const Instrumenter *in, Builder *builder, const Inst *inst, Operand inherited) {
    if (!follows_nonfinite(in) || !can_make_nonfinite(in, inst)) return (NonfiniteTaints){.any = inherited};
    if (!in->tracks_taint && !(in->follows & FOLLOW_SUMS) && is_running_sum(in, inst))
        return (NonfiniteTaints){.any = immediate(TAINT_OF_SUM)};
    Operand all_finite = sources_are(in, builder, MODE_FINITE, inst);
    NonfiniteTaints taints = {.any = build_select(builder, TY_U32, all_finite, own_taint(in, inst), inherited)};
    if (inst->op == OP_CVT) return taints;
    Inst from_infinities = *inst;
    from_infinities.mode = MODE_INFINITE;
    Operand none_is_nan = sources_are(in, builder, MODE_NUMBER, inst);
    Operand fresh = build_select(builder, TY_U32, none_is_nan, own_taint(in, &from_infinities), immediate(0));
    Operand is_blamed = build_compare(builder, MODE_NE, TY_U32, taints.any, immediate(0));
    taints.nan = build_select(builder, TY_U32, is_blamed, taints.any, fresh);
    return taints;
}

static Operand wrapped_taint(const Instrumenter *in, Builder *builder, const Inst *inst, Operand inherited) {
    if (!in->tracks_taint || !(in->checks & CHECK_MEMORY) || !can_wrap_index(in, inst)) return inherited;
    Inst widen = {.op = OP_CVT, .type = TY_S64, .source_type = TY_S32},
         wide = {.op = inst->op, .type = TY_S64, .mode = inst->mode};
    Operand exact =
        BUILD(builder, wide, BUILD(builder, widen, inst->sources[0]), BUILD(builder, widen, inst->sources[1]));
    Operand fits = build_compare(builder, MODE_EQ, TY_S64, exact, BUILD(builder, widen, exact));
    Operand fresh = build_select(builder, TY_U32, fits, immediate(0), own_taint(in, inst));
    return inherited.reg ? build_select(builder, TY_U32, has_bits(builder, inherited, TAINT_SITE), inherited, fresh)
                         : fresh;
}

/* An optimiser makes `a && b` test both, and turns a choice into a mask or a factor. So an untainted operand that
 * decides the result alone hides the other. */
static Operand unless_decided(const Instrumenter *in, Builder *builder, const Inst *inst, Operand taint) {
    bool is_logical = inst->type == TY_PRED;
    if (inst->op != OP_AND && !(inst->op == OP_OR && is_logical) && !(inst->op == OP_MUL && inst->mode == MODE_LO))
        return taint;
    for (unsigned i = 0; i < 2; i++) {
        Operand own = inst->sources[i];
        if (!own.reg || !(in->possible_taint[inst->sources[!i].reg] & MAY_BE_UNDEFINED)) continue;
        Operand decides = !is_logical          ? build_compare(builder, MODE_EQ, inst->type, own, immediate(0))
                          : inst->op == OP_AND ? BUILD(builder, typed(OP_NOT, TY_PRED), own)
                                               : own;
        Operand is_defined =
            BUILD(builder, typed(OP_NOT, TY_PRED), has_bits(builder, taint_of(in, own), TAINT_UNDEFINED));
        taint = build_select(builder, TY_U32, BUILD(builder, typed(OP_AND, TY_PRED), is_defined, decides), immediate(0),
                             taint);
    }
    return taint;
}

static bool is_piece(uint64_t bits) { return bits == 8 || bits == 16 || bits == 32; }

/* Whether a shift or a mask takes a member out of a word, puts one in, or clears a bit-field. Any other is what a
 * compiler made of a product, a quotient or a remainder. */
static bool only_moves_pieces(const Instrumenter *in, const Inst *inst) {
    if (inst->op == OP_UNPACK) return true;
    Operand by = inst->sources[1];
    unsigned bits = type_bits(inst->type);
    bool is_field = in->roles[inst->sources[0].reg] & ROLE_FIELD;
    if (by.reg) return false;
    if (inst->op == OP_AND) return is_byte_mask(by) || (is_field && truncate_bits(by.bits, bits) >> bits / 2);
    if (by.bits % 8) return false;
    if (inst->op == OP_BFE) return !inst->sources[2].reg && is_piece(inst->sources[2].bits);
    if (inst->op == OP_SHL) return is_field && is_piece(bits - by.bits);
    return is_piece(bits - by.bits) || !(in->roles[inst->results[0]] & ROLE_READ_WHOLE);
}

/* What the halves of a 64-bit value share, as after the two shuffles that move one. Only the CPU follows it. */
static Operand of_both_words(const Instrumenter *in, Builder *builder, const Inst *pack) {
    if (pack->source_count != 2 || type_bits(pack->type) != 64 || in->guards_values) return immediate(0);
    Operand low = taint_of(in, pack->sources[0]), high = taint_of(in, pack->sources[1]);
    if (!low.reg || !high.reg) return immediate(0);
    return BUILD(builder, typed(OP_MIN, TY_U32), dropped_if_partial(in, builder, low),
                 dropped_if_partial(in, builder, high));
}

/* A value that is only partly undefined is given the benefit of the doubt. */
static Operand plain_taint(const Instrumenter *in, Builder *builder, const Inst *inst) {
    if (inst->op == OP_SELP) {
        bool fails = follows_nonfinite(in) && is_failing_logarithm(in, inst);
        Operand chosen =
            build_select(builder, TY_U32, inst->sources[2],
                         fails ? own_taint(in, inst) : taint_of(in, inst->sources[0]), taint_of(in, inst->sources[1]));
        return greater_taint(builder, chosen, taint_of_condition(in, builder, inst, inst->sources[2]));
    }
    Operand taint = unless_decided(in, builder, inst, sources_taint(in, builder, inst));
    switch (inst->op) {
    case OP_MOV:
    case OP_LOCAL:
    case OP_CVTA: return taint;
    case OP_PACK:
        return greater_taint(builder, dropped_if(builder, taint, TAINT_UNDEFINED), of_both_words(in, builder, inst));
    case OP_BFI:
    case OP_PRMT: return dropped_if(builder, taint, TAINT_UNDEFINED);
    case OP_OR:
    case OP_XOR: taint = dropped_if_partial(in, builder, taint); break;
    case OP_SHL:
    case OP_SHR:
    case OP_AND:
    case OP_BFE:
    case OP_UNPACK:
        taint = dropped_if_partial(in, builder, taint);
        if (only_moves_pieces(in, inst)) return wrapped_taint(in, builder, inst, taint);
        break;
    case OP_CVT:
        if (is_integer_conversion(inst)) return dropped_if_partial(in, builder, taint);
        break;
    default: break;
    }
    return as_computed(in, builder, inst, taint,
                       keeps_values(in, inst) ? wrapped_taint(in, builder, inst, taint) : immediate(0));
}

void set_taint(const Instrumenter *in, Builder *builder, const Inst *inst, Operand taint) {
    for (unsigned i = 0; i < inst->result_count; i++)
        if (in->taints[inst->results[i]]) build_move(builder, TY_U32, in->taints[inst->results[i]], taint);
}

static void append_pure(const Instrumenter *in, Builder *builder, Inst inst) {
    bool is_arithmetic = (type_is(inst_result_type(&inst, 0), T_FLOAT) || gives_half(&inst)) && inst.op != OP_MOV &&
                         inst.op != OP_SELP && inst.results[0];
    if (!is_arithmetic) {
        set_taint(in, builder, &inst, plain_taint(in, builder, &inst));
        VEC_ADD(*builder->insts, inst);
        return;
    }
    Operand inherited = sources_taint(in, builder, &inst), result = from_reg(inst.results[0]);
    NonfiniteTaints taints = nonfinite_taints(in, builder, &inst, inherited);
    VEC_ADD(*builder->insts, inst);
    Operand if_defined = build_select(
        builder, TY_U32, operand_is_in_class(builder, MODE_FINITE, &inst, inst.type, result), immediate(0), taints.any);
    if (taints.nan.reg)
        if_defined = build_select(builder, TY_U32, operand_is_in_class(builder, MODE_NUMBER, &inst, inst.type, result),
                                  if_defined, taints.nan);
    set_taint(in, builder, &inst, as_computed(in, builder, &inst, inherited, if_defined));
}

static bool gives_taint(const Instrumenter *in, const Inst *inst) {
    for (unsigned i = 0; i < inst->result_count; i++)
        if (in->taints[inst->results[i]]) return true;
    return false;
}

void append_with_taint(Instrumenter *in, Builder *builder, Inst inst) {
    if (computes(&inst) && (in->tracks_taint || gives_taint(in, &inst))) {
        append_pure(in, builder, inst);
        return;
    }
    bool is_shuffle = inst.op == OP_SHFL;
    if (is_shuffle) {
        inst.index = (names_whole_warp(&inst) ? SHUFFLE_NAMES_WARP : 0) |
                     (follows_absent_lanes(in, &inst) ? SHUFFLE_TAINTS_ABSENT : 0);
        if (inst.site) in->module->sites.items[inst.site].index = inst.index;
    }
    bool carries_taint =
        is_shuffle && (in->tracks_taint || inst.index & SHUFFLE_TAINTS_ABSENT || in->taints[inst.sources[1].reg]);
    for (unsigned i = 0; i < inst.source_count; i++)
        if (!(carries_taint && i == 1) && inst.op != OP_OPAQUE && !computes(&inst))
            use_operand(in, builder, &inst, inst.sources[i]);
    if (carries_taint) {
        if (inst.result_count == 1) inst_add_result(in->module, &inst, 0);
        inst_add_result(in->module, &inst, in->taints[inst.results[0]]);
        inst_add_source(in->module, &inst, taint_of(in, inst.sources[1]));
    } else {
        set_taint(in, builder, &inst, immediate(0));
    }
    VEC_ADD(*builder->insts, inst);
}
