/* hazards.c - follows the results of bad arithmetic until they reach memory, a branch or an address. They have taints
 * of their own, since other things end them than end an undefined value or a NaN. */
#include "ir/hazards.h"

#include "check/instrument/instrumenter.h"

/* A taint is the site of its hazard, with these. That of a wrapped offset has neither. */
#define COUNTS_ANYWHERE TAINT_UNDEFINED /* which is what OP_USE looks for */
#define IS_SATURATED 0x40000000U        /* a conversion's own result, which is still on the right side of any limit */

enum { MAY_COUNT = 1, MAY_BE_OFFSET = 2, MAY_BE_SATURATED = 4, MAY_TAINT = 7, MAY_BE_CUT_OFFSET = 8 };

typedef struct {
    const Instrumenter *in;
    size_t described;  /* the registers that its tables have */
    uint8_t *possible; /* by Reg, as are the taints */
    Reg *taints;
    /* Of local memory, a thread remembers only where it last stored a tainted value. */
    unsigned possible_in_locals;
    Reg local_address, local_taint;
} Follower;

static unsigned possible_in_sources(const Follower *f, const Inst *inst) {
    unsigned possible = 0;
    for (unsigned i = 0; i < inst->source_count; i++) possible |= f->possible[inst->sources[i].reg];
    return possible;
}

static bool widens(const Inst *inst) {
    return inst->op == OP_CVT && type_is(inst->type, T_INT) && type_is(inst->source_type, T_INT) &&
           type_bits(inst->type) >= type_bits(inst->source_type) && type_bits(inst->source_type) >= 32;
}

static bool only_copies(const Inst *inst) { return inst->op == OP_MOV || inst->op == OP_SELP || widens(inst); }

/* A remainder by a constant is compiled as `x - x / c * c`. */
static bool keeps_offsets(const Follower *f, const Inst *inst) {
    if (inst->op == OP_SUB) return !(f->possible[inst->sources[1].reg] & MAY_BE_CUT_OFFSET);
    return only_copies(inst) || inst->op == OP_ADD || inst->op == OP_CVTA || inst->op == OP_SHL ||
           (inst->op == OP_MUL && inst->mode == MODE_LO);
}

static bool saturates(HazardTest test) { return test.kind == HAZARD_CONVERSION && type_bits(test.type) >= 32; }

static unsigned possible_in_result(const Follower *f, const Inst *inst) {
    if (inst->op == OP_LD && inst->spaces == SPACE_LOCAL) return f->possible_in_locals;
    if (!inst_is(inst, PURE)) return 0;
    unsigned possible = possible_in_sources(f, inst);
    if (possible & MAY_BE_OFFSET && !keeps_offsets(f, inst)) possible |= MAY_BE_CUT_OFFSET;
    HazardTest test = hazard_test(inst);
    if (!test.kind) return possible;
    return possible | (test.kind == HAZARD_OFFSET ? MAY_BE_OFFSET : MAY_COUNT) |
           (saturates(test) ? MAY_BE_SATURATED : 0);
}

/* Marks are only added, so the loop ends. */
static void find_possible(Follower *f) {
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_INST (inst, f->in->function) {
            for (unsigned i = 1; inst->op == OP_ST && inst->spaces == SPACE_LOCAL && i < inst->source_count; i++) {
                changed |= (f->possible[inst->sources[i].reg] & ~f->possible_in_locals) != 0;
                f->possible_in_locals |= f->possible[inst->sources[i].reg];
            }
            for (unsigned i = 0; i < inst->result_count; i++) {
                unsigned more = inst->results[i] ? possible_in_result(f, inst) & ~f->possible[inst->results[i]] : 0;
                f->possible[inst->results[i]] |= (uint8_t)more;
                changed |= more != 0;
            }
        }
    }
}

static Operand taint_in(const Follower *f, Operand value) { return from_reg(f->taints[value.reg]); }

static Operand is_at_least(Builder *builder, Operand taint, uint32_t least) {
    return build_compare(builder, MODE_GE, TY_U32, taint, immediate(least));
}

static Operand kept_if(Builder *builder, Operand condition, Operand taint) {
    return build_select(builder, TY_U32, condition, taint, immediate(0));
}

static Operand is_unsaturated(Builder *builder, Operand taint) {
    return build_compare(builder, MODE_LT, TY_U32, taint, immediate(COUNTS_ANYWHERE | IS_SATURATED));
}

/* A sound operand that decides the result alone hides the other, as a mask or a factor of zero does. */
static Operand unless_hidden(const Follower *f, Builder *builder, const Inst *inst, Operand other, Operand taint) {
    bool is_logical = inst->type == TY_PRED, is_product = inst->op == OP_MUL && inst->mode == MODE_LO;
    if (inst->op != OP_AND && !is_product && !(inst->op == OP_OR && is_logical)) return taint;
    Operand own = other;
    if (!is_logical) own = build_compare(builder, MODE_NE, inst->type, other, immediate(0));
    if (inst->op == OP_OR) own = BUILD(builder, typed(OP_NOT, TY_PRED), other);
    return kept_if(builder, BUILD(builder, typed(OP_OR, TY_PRED), own, is_at_least(builder, taint_in(f, other), 1)),
                   taint);
}

/* What one source gives the result. A saturated value may be compared and clamped, even after a sum that does not wrap.
 */
static Operand passed_on(const Follower *f, Builder *builder, const Inst *inst, unsigned source) {
    Operand value = inst->sources[source], taint = taint_in(f, value);
    unsigned possible = f->possible[value.reg];
    if (!taint.reg) return taint;
    if (possible & MAY_BE_OFFSET && !keeps_offsets(f, inst))
        taint = kept_if(builder, is_at_least(builder, taint, COUNTS_ANYWHERE), taint);
    if (inst->source_count == 2) taint = unless_hidden(f, builder, inst, inst->sources[!source], taint);
    if (!(possible & MAY_BE_SATURATED) || only_copies(inst)) return taint;
    if (inst->op == OP_SETP) return kept_if(builder, is_unsaturated(builder, taint), taint);
    Operand computed = BUILD(builder, typed(OP_AND, TY_B32), taint, immediate(~IS_SATURATED));
    if (!type_is(inst->type, T_INT) || type_bits(inst->type) < 32 || inst->source_count != 2) return computed;
    if (inst->op == OP_ADD || inst->op == OP_SUB) {
        Type type = type_bits(inst->type) == 32 ? TY_S32 : TY_S64;
        HazardTest wraps = {
            inst->op == OP_ADD ? HAZARD_SUM : HAZARD_DIFFERENCE, type, type, {inst->sources[0], inst->sources[1]}};
        return build_select(builder, TY_U32, build_hazard_test(builder, wraps), computed, taint);
    }
    if (inst->op != OP_MIN && inst->op != OP_MAX) return computed;
    Operand is_chosen =
        build_compare(builder, inst->op == OP_MIN ? MODE_LT : MODE_GT, inst->type, value, inst->sources[!source]);
    return kept_if(builder, BUILD(builder, typed(OP_OR, TY_PRED), is_chosen, is_unsaturated(builder, taint)), taint);
}

static Operand inherited_taint(const Follower *f, Builder *builder, const Inst *inst) {
    Operand taint = immediate(0);
    bool selects = inst->op == OP_SELP && possible_in_sources(f, inst) & MAY_TAINT;
    if (selects)
        taint = build_select(builder, TY_U32, inst->sources[2], taint_in(f, inst->sources[0]),
                             taint_in(f, inst->sources[1]));
    for (unsigned i = selects ? 2 : 0; i < inst->source_count; i++)
        taint = greater_taint(builder, taint, passed_on(f, builder, inst, i));
    return taint;
}

/* The first hazard keeps the blame. One that an undefined operand causes is left to the check of those. */
static Operand result_taint(const Follower *f, Builder *builder, const Inst *inst) {
    Operand inherited = inherited_taint(f, builder, inst);
    HazardTest test = hazard_test(inst);
    if (!test.kind) return inherited;
    Inst described = {.op = inst->op, .type = test.type, .index = test.kind, .place = inst->place};
    uint32_t own = module_add_site(f->in->module, SITE_OTHER, &described) | (saturates(test) ? IS_SATURATED : 0);
    if (test.kind != HAZARD_OFFSET) own |= COUNTS_ANYWHERE;
    Operand fresh = build_select(builder, TY_U32, build_hazard_test(builder, test), immediate(own), inherited);
    for (unsigned i = 0; i < inst->source_count; i++) {
        Operand undefined = taint_of(f->in, inst->sources[i]);
        if (undefined.reg)
            fresh = build_select(builder, TY_U32, is_at_least(builder, undefined, TAINT_UNDEFINED), inherited, fresh);
    }
    if (!inherited.reg) return fresh;
    return build_select(builder, TY_U32, is_at_least(builder, inherited, own & COUNTS_ANYWHERE ? COUNTS_ANYWHERE : 1),
                        inherited, fresh);
}

static void use(const Follower *f, Builder *builder, Operand value, HazardUse reached) {
    Operand taint = taint_in(f, value);
    if (reached == REACHED_ADDRESS && f->possible[value.reg] & MAY_BE_OFFSET)
        taint = kept_if(builder, is_at_least(builder, taint, 1),
                        BUILD(builder, typed(OP_OR, TY_B32), taint, immediate(COUNTS_ANYWHERE)));
    else if (!(f->possible[value.reg] & MAY_COUNT))
        return;
    Inst described = {.op = OP_HAZARD, .index = reached, .place = builder->place};
    BUILD(builder, ((Inst){.op = OP_USE, .site = module_add_site(f->in->module, SITE_OTHER, &described)}), taint);
}

static bool passes_to_printf(const Follower *f, const Inst *store) {
    if (store->sources[0].reg >= f->described ||
        !access_is_compilers_own(f->in->module, store, provenance_of(f->in->provenance, store->sources[0])))
        return false;
    for (const Inst *inst = store; inst->op != OP_CALL && !inst_is(inst, ENDS_BLOCK); inst++)
        if (inst->op == OP_SERVICE) return inst->index == SERVICE_PRINTF;
    return false;
}

/* Gives the taint that a load gets. */
static Operand access_element(const Follower *f, Builder *builder, const Inst *access, unsigned element) {
    Operand value = access->op == OP_ST ? access->sources[1 + element] : immediate(0);
    bool is_local = access->spaces == SPACE_LOCAL && !(access->op == OP_ST && passes_to_printf(f, access));
    if (!is_local) use(f, builder, value, REACHED_MEMORY);
    if (!f->local_taint || !(access->spaces & SPACE_LOCAL)) return immediate(0);
    uint64_t size = type_bytes(access->type);
    Operand at = BUILD(builder, typed(OP_ADD, TY_U64), access->sources[0], immediate(element * size)),
            address = from_reg(f->local_address), held = from_reg(f->local_taint), stored = taint_in(f, value);
    Operand meets =
        build_compare(builder, MODE_LT, TY_U64, BUILD(builder, typed(OP_SUB, TY_U64), address, at), immediate(size));
    if (access->op == OP_LD) return kept_if(builder, meets, held);
    Operand taint = build_select(builder, TY_U32, meets, immediate(0), held);
    if (is_local && stored.reg) {
        Operand is_tainted = is_at_least(builder, stored, 1);
        taint = build_select(builder, TY_U32, is_tainted, stored, taint);
        build_move(builder, TY_U64, f->local_address, build_select(builder, TY_U64, is_tainted, at, address));
    }
    build_move(builder, TY_U32, f->local_taint, taint);
    return immediate(0);
}

static void follow(Builder *builder, Inst *inst, void *context) {
    const Follower *f = context;
    Operand taints[MAX_ELEMENTS] = {0};
    bool keeps_guard_next = f->in->guards_values; /* to its access, as a GPU's lowering expects */
    if (keeps_guard_next && inst->op == OP_GUARD) return;
    if (inst_is(inst, ACCESS)) {
        use(f, builder, inst->sources[0], REACHED_ADDRESS);
        for (unsigned i = 0; i < access_elements(inst); i++) taints[i] = access_element(f, builder, inst, i);
    }
    bool hands_over = inst->op == OP_CALL || inst->op == OP_RETURN;
    for (unsigned i = !hands_over; i < inst->source_count && (hands_over || inst->op == OP_ATOM); i++)
        use(f, builder, inst->sources[i], hands_over ? REACHED_CALL : REACHED_MEMORY);
    if (inst->op == OP_BRANCH) use(f, builder, inst->sources[0], REACHED_BRANCH);
    if (inst_is(inst, PURE)) taints[0] = result_taint(f, builder, inst);
    for (unsigned i = 0; i < inst->result_count; i++)
        if (f->taints[inst->results[i]])
            build_move(builder, TY_U32, f->taints[inst->results[i]], taints[inst->op == OP_LD ? i : 0]);
    if (keeps_guard_next && inst_is(inst, ACCESS) && inst->mods & MOD_GUARDED) VEC_ADD(*builder->insts, inst[-1]);
    VEC_ADD(*builder->insts, *inst);
}

void follow_hazards(const Instrumenter *in, size_t described) {
    Function *function = in->function;
    if (!has_hazards(function)) return;
    size_t count = function->registers.count;
    Follower f = {
        .in = in, .described = described, .possible = xcalloc(count, 1), .taints = xcalloc(count, sizeof(Reg))};
    find_possible(&f);
    for (Reg reg = 1; reg < count; reg++)
        if (f.possible[reg] & MAY_TAINT) f.taints[reg] = function_new_reg(function, TY_U32);
    if (f.possible_in_locals & MAY_TAINT) {
        f.local_address = function_new_reg(function, TY_U64);
        f.local_taint = function_new_reg(function, TY_U32);
    }
    function_rewrite(in->module, function, follow, &f);
    drop_hazards(function, UINT64_MAX);
    free(f.possible);
    free(f.taints);
}
