/* unassigned.c - unset locals in nvcc's PTX, where they are registers that nothing assigned and words of a local array
 * that nothing stored to. An optimiser copies, packs and even branches on such values in right programs. So only
 * arithmetic on one counts, and only if its result is stored to global memory. */
#include "check/instrument/instrumenter.h"

#include "ir/liveness.h"
#include "ir/passes.h"

/* The taint of a mere copy. That of a result is the site of its first arithmetic, with TAINT_UNDEFINED. */
enum { UNASSIGNED = 1 };
enum { MAY_BE_COPY = 1, MAY_BE_RESULT = 2 };
enum { WORD_SHIFT = 2, MAX_ARRAY_BYTES = 64 << WORD_SHIFT };

/* Two registers with a bit for each word, and one with the taint of the latest result that was stored. */
typedef struct {
    Reg unset, computed, taint;
    uint8_t possible;
} ArrayShadow;

typedef struct {
    const Instrumenter *in;
    uint8_t *possible; /* by Reg, as are the taints */
    Reg *taints;
    ArrayShadow *arrays; /* by the index of OP_LOCAL */
    Bitset unassigned;   /* at the start */
} Follower;

static bool is_arithmetic(const Inst *inst) {
    if (inst->op == OP_OPAQUE) return type_is(inst->type, T_HALF);
    if (inst->op == OP_CVT) return type_is(inst->type, T_FLOAT | T_HALF) || type_is(inst->source_type, T_FLOAT);
    if (inst->op == OP_ADD || inst->op == OP_SUB || inst->op == OP_MIN || inst->op == OP_MAX) return true;
    return type_is(inst->type, T_FLOAT) && inst->op >= OP_MUL && inst->op <= OP_MATH && inst->op != OP_COPYSIGN;
}

/* A tensor core's sum comes last among its sources. Garbage in a factor may reach only results that are dropped. */
static bool accumulates(const Inst *inst) {
    bool is_product =
        inst->op == OP_OPAQUE && inst->effects & EFFECT_JOINS_WARP && !(inst->effects & EFFECTS_ON_MEMORY);
    return is_product && inst->source_count > inst->result_count;
}

typedef struct {
    const Operand *begin, *end;
} Sources;

static Sources followed_sources(const Inst *inst) {
    const Operand *all = inst->sources, *end = all ? all + inst->source_count : NULL;
    if (inst->op == OP_SELP) return (Sources){all, all + 2};
    if (accumulates(inst)) return (Sources){end - inst->result_count, end};
    return (Sources){all, inst->op == OP_MOV || is_arithmetic(inst) ? end : all};
}

static const Origin *origin_of(const Follower *f, const Inst *access) {
    const Module *module = f->in->module;
    return &module->origins.items[access->site ? module->sites.items[access->site].origin : 0];
}

static ArrayShadow *array_of(const Follower *f, const Inst *inst) {
    if (!inst_is(inst, ACCESS) || inst->op == OP_ATOM || origin_of(f, inst)->kind != ORIGIN_LOCAL) return NULL;
    ArrayShadow *array = &f->arrays[origin_of(f, inst)->index];
    return array->possible ? array : NULL;
}

static unsigned possible_in_result(const Follower *f, const Inst *inst) {
    if (inst->op == OP_UNSET) return MAY_BE_COPY;
    if (array_of(f, inst)) return array_of(f, inst)->possible;
    unsigned possible = 0;
    Sources sources = followed_sources(inst);
    for (const Operand *source = sources.begin; source < sources.end; source++) possible |= f->possible[source->reg];
    return possible && inst->op != OP_MOV && inst->op != OP_SELP ? MAY_BE_RESULT : possible;
}

static bool add_possible(uint8_t *known, unsigned more) {
    bool is_new = more & ~*known;
    *known |= (uint8_t)more;
    return is_new;
}

/* Marks are only added, so the loop ends. */
static void find_possible(Follower *f) {
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_INST (inst, f->in->function) {
            for (unsigned i = 1; inst->op == OP_ST && array_of(f, inst) && i <= access_elements(inst); i++)
                changed |= add_possible(&array_of(f, inst)->possible, f->possible[inst->sources[i].reg]);
            for (unsigned i = 0; i < inst->result_count; i++)
                if (inst->results[i])
                    changed |= add_possible(&f->possible[inst->results[i]], possible_in_result(f, inst));
        }
    }
}

static Operand taint_in(const Follower *f, Operand value) { return from_reg(f->taints[value.reg]); }

static uint32_t new_site(const Follower *f, const Builder *builder) {
    return module_add_site(f->in->module, SITE_OTHER,
                           &(Inst){.op = OP_UNSET, .index = NO_VARIABLE, .place = builder->place});
}

static Operand result_taint(const Follower *f, Builder *builder, const Inst *inst) {
    if (inst->op == OP_UNSET) return immediate(UNASSIGNED);
    if (!possible_in_result(f, inst)) return immediate(0);
    Sources sources = followed_sources(inst);
    Operand taint = taint_in(f, *sources.begin);
    if (inst->op == OP_MOV) return taint;
    if (inst->op == OP_SELP)
        return build_select(builder, TY_U32, inst->sources[2], taint, taint_in(f, inst->sources[1]));
    for (const Operand *source = sources.begin + 1; source < sources.end; source++)
        taint = accumulates(inst) ? BUILD(builder, typed(OP_MIN, TY_U32), taint, taint_in(f, *source))
                                  : greater_taint(builder, taint, taint_in(f, *source));
    return build_select(builder, TY_U32, build_compare(builder, MODE_EQ, TY_U32, taint, immediate(UNASSIGNED)),
                        immediate(new_site(f, builder) | TAINT_UNDEFINED), taint);
}

static void use(const Follower *f, Builder *builder, Operand value) {
    if (f->possible[value.reg] & MAY_BE_RESULT)
        BUILD(builder, ((Inst){.op = OP_USE, .site = new_site(f, builder)}), taint_in(f, value));
}

static Operand words_of(const Follower *f, Builder *builder, const Inst *access, unsigned element) {
    unsigned bytes = type_bytes(access->type);
    Operand base = from_reg(f->in->local_arrays[origin_of(f, access)->index]);
    Operand offset = BUILD(builder, typed(OP_SUB, TY_U32), access->sources[0], base);
    offset = BUILD(builder, typed(OP_ADD, TY_U32), offset, immediate((uint64_t)element * bytes));
    return BUILD(builder, typed(OP_SHL, TY_B64), immediate(bytes >> WORD_SHIFT > 1 ? 3 : 1),
                 BUILD(builder, typed(OP_SHR, TY_U32), offset, immediate(WORD_SHIFT)));
}

static Operand has_all(Builder *builder, Reg set, Operand words) {
    Operand common = BUILD(builder, typed(OP_AND, TY_B64), from_reg(set), words);
    return BUILD(builder, typed(OP_AND, TY_PRED), build_compare(builder, MODE_EQ, TY_U64, common, words),
                 build_compare(builder, MODE_NE, TY_U64, common, immediate(0)));
}

static void set_words(Builder *builder, Reg set, Operand words, Operand condition) {
    Operand others = BUILD(builder, typed(OP_AND, TY_B64), from_reg(set), BUILD(builder, typed(OP_NOT, TY_B64), words));
    if (condition.reg)
        others = build_select(builder, TY_U64, condition, BUILD(builder, typed(OP_OR, TY_B64), others, words), others);
    build_move(builder, TY_U64, set, others);
}

/* A store of less than a word sets it all. */
static void access_array(const Follower *f, Builder *builder, const Inst *access, unsigned element) {
    const ArrayShadow *array = array_of(f, access);
    Operand words = words_of(f, builder, access, element), latest = from_reg(array->taint);
    if (access->op == OP_LD) {
        Operand taint =
            build_select(builder, TY_U32, has_all(builder, array->unset, words), immediate(UNASSIGNED), immediate(0));
        if (array->possible & MAY_BE_RESULT)
            taint = build_select(builder, TY_U32, has_all(builder, array->computed, words), latest, taint);
        if (access->results[element]) build_move(builder, TY_U32, f->taints[access->results[element]], taint);
        return;
    }
    Operand taint = taint_in(f, access->sources[1 + element]), is_copy = immediate(false), is_result = is_copy;
    if (taint.reg && type_bytes(access->type) >> WORD_SHIFT) {
        is_copy = build_compare(builder, MODE_EQ, TY_U32, taint, immediate(UNASSIGNED));
        is_result = build_compare(builder, MODE_GT, TY_U32, taint, immediate(UNASSIGNED));
        build_move(builder, TY_U32, array->taint, build_select(builder, TY_U32, is_result, taint, latest));
    }
    set_words(builder, array->unset, words, is_copy);
    set_words(builder, array->computed, words, is_result);
}

static bool may_store_to_any_array(const Follower *f, const Inst *inst) {
    if (inst->op == OP_CALL || inst->effects & EFFECT_WRITES) return true;
    return inst_is(inst, ACCESS) && inst->op != OP_LD && inst->spaces & SPACE_LOCAL &&
           (inst->op == OP_ATOM || origin_of(f, inst)->kind != ORIGIN_LOCAL);
}

/* A load from past the end has a finding of its own. */
static void fill_shadows(const Follower *f, Builder *builder, bool is_unset) {
    for (const ArrayShadow *array = f->arrays; array < f->arrays + f->in->module->local_arrays.count; array++) {
        if (!array->possible) continue;
        uint64_t words = f->in->module->local_arrays.items[array - f->arrays].size >> WORD_SHIFT;
        build_move(builder, TY_U64, array->unset, immediate(is_unset && words ? UINT64_MAX >> (64 - words) : 0));
        build_move(builder, TY_U64, array->computed, immediate(0));
    }
}

static bool stores_to_global(const Inst *inst) {
    if (inst->op == OP_OPAQUE) return inst->effects & EFFECT_WRITES && inst->named_spaces == SPACE_GLOBAL;
    return inst_is(inst, ACCESS) && inst->op != OP_LD && inst->spaces == SPACE_GLOBAL;
}

/* Nothing may come between a guard and its access, so that gets its code afterwards. */
static void follow(Builder *builder, Inst *inst, void *context) {
    const Follower *f = context;
    if (inst == builder->function->blocks.items[0].insts.items) {
        FOR_EACH_BIT (reg, f->unassigned)
            if (f->taints[reg]) build_move(builder, TY_U32, f->taints[reg], immediate(UNASSIGNED));
        fill_shadows(f, builder, true);
    }
    if (inst_is(inst, ACCESS)) VEC_ADD(*builder->insts, *inst);
    for (unsigned i = 1; stores_to_global(inst) && i < inst->source_count; i++) use(f, builder, inst->sources[i]);
    if (may_store_to_any_array(f, inst)) fill_shadows(f, builder, false);
    if (array_of(f, inst)) {
        for (unsigned i = 0; i < access_elements(inst); i++) access_array(f, builder, inst, i);
        return;
    }
    Operand taint = result_taint(f, builder, inst);
    for (unsigned i = 0; i < inst->result_count; i++)
        if (f->taints[inst->results[i]]) build_move(builder, TY_U32, f->taints[inst->results[i]], taint);
    if (!inst_is(inst, ACCESS)) VEC_ADD(*builder->insts, *inst);
}

static void find_sources(Follower *f) {
    const Function *function = f->in->function;
    FOR_EACH (parameter, function->parameters) bitset_remove(f->unassigned, parameter->reg);
    FOR_EACH_BIT (reg, f->unassigned)
        if (reg && reg < function->first_check_register) f->possible[reg] = MAY_BE_COPY;
    for (size_t i = 0; i < f->in->module->local_arrays.count; i++)
        if (f->in->local_arrays[i] && f->in->module->local_arrays.items[i].size <= MAX_ARRAY_BYTES)
            f->arrays[i].possible = MAY_BE_COPY;
}

void follow_unassigned(const Instrumenter *in) {
    Function *function = in->function;
    if (function_is_cccls(function) || innermost_loop(function, 0)) return;
    size_t count = function->registers.count;
    Follower f = {in, xcalloc(count, 1), xcalloc(count, sizeof(Reg)),
                  xcalloc(in->module->local_arrays.count + 1, sizeof(ArrayShadow)), live_registers(function)};
    find_sources(&f);
    find_possible(&f);
    for (Reg reg = 1; reg < count; reg++)
        if (f.possible[reg]) f.taints[reg] = function_new_reg(function, TY_U32);
    for (ArrayShadow *array = f.arrays; array < f.arrays + in->module->local_arrays.count; array++)
        if (array->possible)
            *array = (ArrayShadow){function_new_reg(function, TY_U64), function_new_reg(function, TY_U64),
                                   function_new_reg(function, TY_U32), array->possible};
    function_rewrite(in->module, function, follow, &f);
    void *tables[] = {f.possible, f.taints, f.arrays, f.unassigned.words};
    for (size_t i = 0; i < COUNT_OF(tables); i++) free(tables[i]);
}
