#include "check/instrument/unset_follower.h"

#include "ir/eval.h"
#include "ir/hazards.h"
#include "ir/passes.h"
#include "options/groups.h"

enum { FRAME_ALIGN = 16 };

static Reg cleared_register(Follower *f, Type type) {
    return *VEC_PUSH(f->cleared, function_new_reg(f->plan.function, type));
}

/* The taint of garbage that this instruction is the first to use. Each pair of a use and a variable has a site. */
Operand used_here(const Follower *f, const Inst *user, Operand taint, uint64_t unused) {
    for (; unused; unused &= unused - 1) {
        uint32_t own = f->first_site + (uint32_t)__builtin_ctzll(unused);
        Inst use = {.op = OP_UNSET, .index = f->plan.module->sites.items[own].index, .place = user->place};
        taint = build_select(f->builder, TY_U32,
                             build_compare(f->builder, MODE_EQ, TY_U32, taint, immediate(TAINT_UNDEFINED | own)),
                             immediate(TAINT_UNDEFINED | module_add_site(f->plan.module, SITE_OTHER, &use)), taint);
    }
    return taint;
}

static Operand computed_here(const Follower *f, const Inst *user, const Garbage *source) {
    Operand taint = used_here(f, user, from_reg(source->taint), source->unused);
    return zero_unless(f, is_nonzero(f, taint),
                       BUILD(f->builder, typed(OP_OR, TY_B32), taint, immediate(TAINT_COMPUTED)));
}

/* Once the shadow is assigned. */
void assign_taint(const Follower *f, Reg reg, Operand taint) {
    const Garbage *g = &f->plan.registers[reg];
    if (g->taint)
        build_move(f->builder, TY_U32, g->taint,
                   zero_unless(f, has_unset_bits(f->builder, type_of(f, reg), from_reg(g->bits)), taint));
}

void clear_shadows(const Follower *f, const Inst *inst) {
    for (unsigned i = 0; i < inst->result_count; i++) {
        const Garbage *g = &f->plan.registers[inst->results[i]];
        if (g->bits) build_move(f->builder, type_of(f, g->bits), g->bits, immediate(0));
        if (g->taint) build_move(f->builder, TY_U32, g->taint, immediate(0));
    }
}

static Operand taint_if(const Follower *f, const Garbage *g, Operand condition) {
    uint32_t guess = TAINT_UNDEFINED | (g->is_computed ? TAINT_COMPUTED : 0) | f->first_site;
    return zero_unless(f, condition, g->taint ? from_reg(g->taint) : immediate(guess));
}

Operand used_taint(const Follower *f, Operand value, Type type) {
    return taint_if(f, garbage_in(f, value), has_unset_bits(f->builder, type, bits_of(f, value)));
}

Operand is_wholly_unset(const Follower *f, Operand value, Type type) {
    return build_compare(f->builder, MODE_EQ, type_of_bits(type_bits(type)), bits_of(f, value), all_bits_of(type));
}

/* For a value that leaves the thread. A mere copy keeps its taint only if `copy_counts`. */
Operand passed_taint(const Follower *f, Operand value, Type type, Operand copy_counts) {
    Operand taint = used_taint(f, value, type);
    Operand is_computed =
        build_compare(f->builder, MODE_GE, TY_U32, taint, immediate(TAINT_UNDEFINED | TAINT_COMPUTED));
    return zero_unless(f, BUILD(f->builder, typed(OP_OR, TY_PRED), is_computed, copy_counts), taint);
}

void build_use(const Follower *f, const Inst *user, Operand taint) {
    BUILD(f->builder, ((Inst){.op = OP_USE, .site = module_add_site(f->plan.module, SITE_OTHER, user)}), taint);
}

static bool only_forms_address(const Inst *inst) {
    if (inst->op == OP_CVT)
        return is_integer_computation(inst) && type_bits(inst->type) >= type_bits(inst->source_type);
    if (inst->op == OP_SHL || inst->op == OP_MUL) return is_integer_computation(inst) && !inst->sources[1].reg;
    return inst->op == OP_CVTA || ((inst->op == OP_ADD || inst->op == OP_SUB) && is_integer_computation(inst));
}

/* Outside a trace it is enough to test the index that an address was made from, which several often share. */
static void note_index(const Follower *f, const Inst *inst) {
    Reg index = 0, count = 0;
    for (unsigned i = 0; i < inst->source_count; i++)
        if (bits_of(f, inst->sources[i]).reg) index = inst->sources[i].reg, count++;
    if (count == 1 && !f->plan.is_trace && only_forms_address(inst) &&
        f->plan.traits[index] & f->plan.traits[inst->results[0]] & ASSIGNED_ONCE)
        f->indices[inst->results[0]] = f->indices[index] ? f->indices[index] : index;
}

void use_garbage(const Follower *f, const Inst *user, unsigned i) {
    Operand value = user->sources[i];
    if (!bits_of(f, value).reg) return;
    Type type = inst_source_type(user, i) ? inst_source_type(user, i) : type_of(f, value.reg);
    if (!i && inst_is(user, ACCESS) && f->indices[value.reg]) {
        value = from_reg(f->indices[value.reg]);
        type = type_of(f, value.reg);
        if (f->tested_in[value.reg] == f->block + 1) return;
        f->tested_in[value.reg] = f->block + 1;
    }
    build_use(f, user,
              user->op == OP_CALL || user->op == OP_RETURN ? passed_taint(f, value, type, immediate(false))
                                                           : used_taint(f, value, type));
}

/* Garbage that overflows is no bad arithmetic: it is either dropped, or reported for what it is. */
static void excuse_hazard(const Follower *f, const Inst *test) {
    Operand is_unset = immediate(false);
    for (unsigned i = 0; i < test->source_count; i++)
        if (bits_of(f, test->sources[i]).reg)
            is_unset = BUILD(f->builder, typed(OP_OR, TY_PRED), is_unset,
                             has_unset_bits(f->builder, inst_source_type(test, i), bits_of(f, test->sources[i])));
    if (!is_unset.reg) {
        VEC_ADD(*f->builder->insts, *test);
        return;
    }
    Operand occurs = build_hazard_test(f->builder, hazard_test(test));
    build_move(f->builder, TY_PRED, test->results[0],
               BUILD(f->builder, typed(OP_AND, TY_PRED), occurs, BUILD(f->builder, typed(OP_NOT, TY_PRED), is_unset)));
}

static void follow_pure(const Follower *f, const Inst *inst) {
    Operand *shadows = xcalloc(inst->source_count + 1, sizeof *shadows), taint = immediate(0);
    Reg *results = xcalloc(inst->result_count, sizeof *results);
    bool is_reached = false, is_needed = false;
    for (unsigned i = 0; i < inst->source_count; i++)
        is_reached |= (shadows[i] = bits_of(f, inst->sources[i])).reg != 0;
    for (unsigned i = 0; i < inst->result_count; i++)
        is_needed |= (results[i] = f->plan.registers[inst->results[i]].bits) != 0;
    for (unsigned i = 0; i < inst->source_count && is_needed && f->plan.is_trace; i++) {
        const Garbage *source = garbage_in(f, inst->sources[i]);
        if (!source->taint) continue;
        bool computes = computes_with_bits(&f->plan, inst) || (inst->op == OP_SELP && i == 2);
        taint = greater(f, taint, computes ? computed_here(f, inst, source) : from_reg(source->taint));
    }
    if (is_reached && is_needed) {
        note_index(f, inst);
        build_unset_bits(f->builder, inst, shadows, results);
        for (unsigned i = 0; i < inst->result_count; i++) assign_taint(f, inst->results[i], taint);
    } else {
        clear_shadows(f, inst);
    }
    free(shadows);
    free(results);
}

/* A lane's rows of A give its own rows of the result. Its column of B is among its own results in eight lanes, which is
 * enough to show a factor that was never loaded, and spares one that is padded. */
static void follow_product(const Follower *f, const Inst *inst) {
    unsigned tiles = inst->result_count / 2, from_a = inst->source_count / (tiles + 1) * tiles;
    Builder *b = f->builder;
    Operand lane = build_inst(b, (Inst){.op = OP_SPECIAL, .type = TY_U32, .index = SPECIAL_LANEID}, 0, NULL);
    for (unsigned r = 0; r < inst->result_count; r++) {
        const Garbage *result = &f->plan.registers[inst->results[r]];
        if (!result->bits) continue;
        uint32_t own_columns = 0;
        for (uint32_t each = 0; each < WARP_SIZE; each++)
            own_columns |= (uint32_t)(each / 4 == each % 4 * 2 + r % 2) << each;
        Operand shifted = BUILD(b, typed(OP_SHR, TY_U32), immediate(own_columns), lane);
        Operand has_column = is_nonzero(f, BUILD(b, typed(OP_AND, TY_B32), shifted, immediate(1))),
                taint = immediate(0);
        for (unsigned i = 0; i < inst->source_count; i++) {
            const Garbage *source = garbage_in(f, inst->sources[i]);
            if (!source->bits || (i < from_a && i % tiles != r / 2)) continue;
            Operand own =
                source->taint ? computed_here(f, inst, source) : used_taint(f, inst->sources[i], inst->source_type);
            taint = greater(f, taint, i < from_a ? own : zero_unless(f, has_column, own));
        }
        Type type = type_of(f, result->bits);
        build_move(b, type, result->bits, build_select(b, type, is_nonzero(f, taint), all_bits_of(type), immediate(0)));
        assign_taint(f, inst->results[r], taint);
    }
}

/* A lane knows only of its own bit. The others are often masked off. */
static void follow_ballot(const Follower *f, const Inst *ballot) {
    const Garbage *vote = garbage_in(f, ballot->sources[1]);
    use_garbage(f, ballot, 0);
    clear_shadows(f, ballot);
    if (!vote->bits || !ballot->results[0]) return;
    Operand own =
        build_inst(f->builder, (Inst){.op = OP_SPECIAL, .type = TY_U32, .index = SPECIAL_LANEMASK_EQ}, 0, NULL);
    build_move(f->builder, TY_B32, f->plan.registers[ballot->results[0]].bits,
               zero_unless(f, from_reg(vote->bits), own));
    if (vote->taint) assign_taint(f, ballot->results[0], computed_here(f, ballot, vote));
}

/* The taint travels in the operands that a shuffle has for that. */
static void follow_shuffle(Follower *f, Inst *shuffle) {
    enum { VALUE = 1, TAINT_RESULT = 2, TAINT_SOURCE = 4 };
    Module *module = f->plan.module;
    for (unsigned i = 0; i < TAINT_SOURCE; i++)
        if (i != VALUE) use_garbage(f, shuffle, i);
    Operand value = shuffle->sources[VALUE];
    if (bits_of(f, value).reg && shuffle->results[0]) {
        Operand taint = passed_taint(f, value, shuffle->type, is_wholly_unset(f, value, shuffle->type));
        if (shuffle->source_count == TAINT_SOURCE) inst_add_source(module, shuffle, immediate(0));
        shuffle->sources[TAINT_SOURCE] = greater(f, shuffle->sources[TAINT_SOURCE], taint);
        while (shuffle->result_count <= TAINT_RESULT) inst_add_result(module, shuffle, 0);
        Reg *carrier = &shuffle->results[TAINT_RESULT];
        if (!*carrier) *carrier = function_new_reg(f->plan.function, TY_U32);
        VEC_ADD(f->cleared, *carrier);
        VEC_ADD(f->deliveries,
                (Delivery){f->plan.function->blocks.items[f->block].next[0], shuffle->results[0], *carrier});
    }
    clear_shadows(f, &(Inst){.result_count = 1, .results = shuffle->results});
}

static void add_garbage(const Follower *f, Reg reg, Operand condition, Operand bits, Operand taint) {
    const Garbage *g = &f->plan.registers[reg];
    Type type = type_of(f, reg);
    Operand more = build_select(f->builder, type, condition, bits, immediate(0));
    build_move(f->builder, type, g->bits, BUILD(f->builder, typed(OP_OR, type), from_reg(g->bits), more));
    if (g->taint) assign_taint(f, reg, greater(f, from_reg(g->taint), taint));
}

static Operand all_bits(const Follower *f, Reg reg) { return all_bits_of(type_of(f, reg)); }

/* Other taints stay in the carrier. */
static void deliver(const Follower *f, const Delivery *delivery) {
    Builder *b = f->builder;
    Operand carried = from_reg(delivery->carrier);
    Operand site = BUILD(b, typed(OP_SUB, TY_U32), BUILD(b, typed(OP_AND, TY_B32), carried, immediate(~TAINT_COMPUTED)),
                         immediate(TAINT_UNDEFINED | f->first_site));
    Operand is_unset = build_compare(b, MODE_LE, TY_U32, site, immediate(TAINT_SITE - f->first_site));
    add_garbage(f, delivery->value, is_unset, all_bits(f, delivery->value), zero_unless(f, is_unset, carried));
    build_move(b, TY_U32, delivery->carrier, build_select(b, TY_U32, is_unset, immediate(0), carried));
}

static void forget_condition(const Follower *f, const Garbage *condition) {
    build_move(f->builder, TY_PRED, condition->bits, immediate(false));
    if (condition->taint) build_move(f->builder, TY_U32, condition->taint, immediate(0));
}

static void end_choice(const Follower *f, const Fork *fork) {
    for (size_t i = 0; i < fork->chosen.count; i++) {
        Reg reg = fork->chosen.items[i], saved = fork->first_saved + 2 * (Reg)i;
        Operand bits = all_bits(f, reg);
        if (fork->first_saved)
            bits = BUILD(f->builder, typed(OP_OR, type_of(f, reg)), from_reg(saved + 1),
                         BUILD(f->builder, typed(OP_XOR, type_of(f, reg)), from_reg(saved), from_reg(reg)));
        add_garbage(f, reg, from_reg(fork->condition.bits), bits, from_reg(fork->condition.taint));
    }
    forget_condition(f, &fork->condition);
}

static void start_choice(Follower *f, Fork *fork) {
    fork->first_saved = (Reg)f->plan.function->registers.count;
    FOR_EACH (reg, fork->chosen) {
        build_move(f->builder, type_of(f, *reg), cleared_register(f, type_of(f, *reg)), from_reg(*reg));
        build_move(f->builder, type_of(f, *reg), cleared_register(f, type_of(f, *reg)), bits_of(f, from_reg(*reg)));
    }
}

/* A loop that garbage keeps going might never end, so a trace leaves it. */
static int way_out_of_loop(const Follower *f) {
    const uint32_t *next = f->plan.function->blocks.items[f->block].next;
    int way = -1;
    FOR_EACH (loop, f->plan.function->loops)
        for (int i = 0; i < 2; i++)
            if (f->block >= loop->header && f->block <= loop->latch && next[i] > loop->latch) way = i;
    return way;
}

static void follow_branch(Follower *f, Inst *branch) {
    Builder *b = f->builder;
    Fork *fork = &f->plan.forks[f->block];
    const Garbage *own = garbage_in(f, branch->sources[0]), *condition = &fork->condition;
    if (!condition->bits) return;
    Operand is_unset = from_reg(own->bits), taint = own->taint ? computed_here(f, branch, own) : immediate(0);
    for (const Fork *first = f->plan.forks; first < fork; first++) {
        if (first->role.kind != BRANCH_SHORTCUTS || first->role.end != f->block) continue;
        Operand differs = branch->sources[0];
        if (first->role.common_way == 0) differs = BUILD(b, typed(OP_NOT, TY_PRED), differs);
        is_unset = BUILD(b, typed(OP_OR, TY_PRED), is_unset,
                         BUILD(b, typed(OP_AND, TY_PRED), differs, from_reg(first->condition.bits)));
        taint = greater(f, taint, from_reg(first->condition.taint));
        forget_condition(f, &first->condition);
    }
    build_move(b, TY_PRED, condition->bits, is_unset);
    if (condition->taint) build_move(b, TY_U32, condition->taint, zero_unless(f, is_unset, taint));
    int way = fork->role.safe_way;
    if (fork->role.kind == BRANCH_CHOOSES && way >= 0) start_choice(f, fork);
    if (fork->role.kind == BRANCH_DECIDES) {
        build_use(f, branch, taint_if(f, condition, is_unset));
        if (f->plan.is_trace) way = way_out_of_loop(f);
    }
    if (way >= 0) branch->sources[0] = build_select(b, TY_PRED, is_unset, immediate(way == 0), branch->sources[0]);
}

static void follow_inst(Builder *builder, Inst *inst, void *context) {
    Follower *f = context;
    f->builder = builder;
    if (!builder->insts->count) {
        FOR_EACH (delivery, f->deliveries)
            if (delivery->block == f->block) deliver(f, delivery);
        for (uint32_t b = f->block; b--;)
            if (f->plan.forks[b].role.kind == BRANCH_CHOOSES && f->plan.forks[b].role.end == f->block)
                end_choice(f, &f->plan.forks[b]);
    }
    test_watched_arrays(f, inst);
    if (inst_is(inst, ACCESS)) {
        follow_access(f, inst);
        return;
    }
    if (inst->op == OP_GUARD && array_filled_by(&f->plan, access_behind(inst))) {
        const LocalArray *array = followed_array(&f->plan, access_behind(inst)->sources[0]);
        if (array && array->is_watched) return;
    }
    if (inst->op == OP_HAZARD) {
        excuse_hazard(f, inst);
        return;
    }
    Reg result = inst->result_count ? inst->results[0] : 0;
    if (inst->op == OP_UNSET && result) {
        build_move(builder, type_of(f, result), f->plan.registers[result].bits, all_bits(f, result));
        assign_taint(f, result, immediate(TAINT_UNDEFINED | (f->first_site + variable_number(&f->plan, inst))));
    } else if (inst_is(inst, PURE)) {
        follow_pure(f, inst);
    } else if (is_product(inst)) {
        follow_product(f, inst);
    } else if (is_ballot(inst) && !(inst->mods & MOD_WAVE)) {
        follow_ballot(f, inst);
    } else if (inst->op == OP_SHFL) {
        follow_shuffle(f, inst);
    } else if (inst->op == OP_BRANCH) {
        follow_branch(f, inst);
    } else if (inst->op == OP_GUARD && f->plan.is_trace) {
        follow_guard(f, inst);
    } else {
        bool uses = inst_is(inst, COLLECTIVE) || inst->op == OP_BARRIER || inst->op == OP_CALL ||
                    inst->op == OP_RETURN || (inst->op == OP_SERVICE && inst->index != SERVICE_MARK);
        for (unsigned i = 0; uses && i < inst->source_count; i++) use_garbage(f, inst, i);
        clear_shadows(f, inst);
    }
    VEC_ADD(*builder->insts, *inst);
    if (inst->op == OP_LOCAL) start_array(f, inst);
    f->block += inst_is(inst, ENDS_BLOCK);
}

static void give_registers(Follower *f, Garbage *g, Type type, bool starts_cleared) {
    if (!g->is_reached) return;
    if (type) g->bits = function_new_reg(f->plan.function, type);
    if (f->plan.is_trace) g->taint = function_new_reg(f->plan.function, TY_U32);
    if (starts_cleared && g->bits) VEC_ADD(f->cleared, g->bits);
    if (starts_cleared && g->taint) VEC_ADD(f->cleared, g->taint);
}

static void clear_at_start(const Follower *f) {
    Insts *entry = &f->plan.function->blocks.items[0].insts, insts = {0};
    Builder builder = {f->plan.module, f->plan.function, &insts, entry->items[0].place};
    FOR_EACH (reg, f->cleared) build_move(&builder, type_of(f, *reg), *reg, immediate(0));
    FOR_EACH (inst, *entry) VEC_ADD(insts, *inst);
    VEC_FREE(*entry);
    *entry = insts;
}

static void prepare_array(Follower *f, LocalArray *array) {
    Function *function = f->plan.function;
    give_registers(f, &array->garbage, TY_NONE, true);
    if (!array->is_followed) return;
    if (!array->is_watched) {
        f->shadow_offset = ROUND_UP(function->frame_bytes, (uint32_t)FRAME_ALIGN);
        return;
    }
    array->start = function_new_reg(function, TY_U32);
    array->set_bytes = cleared_register(f, TY_U32);
    if (!f->excess) f->excess = cleared_register(f, TY_U32);
}

static void follow_function(Follower *f) {
    UnsetPlan *plan = &f->plan;
    Module *module = plan->module;
    Function *function = plan->function;
    FOR_EACH (variable, plan->variables) {
        uint32_t site = module_add_site(module, SITE_OTHER, &(Inst){.op = OP_UNSET, .index = *variable});
        if (!f->first_site) f->first_site = site;
    }
    f->indices = xcalloc(function->registers.count, sizeof *f->indices);
    f->tested_in = xcalloc(function->registers.count, sizeof *f->tested_in);
    for (Reg reg = (Reg)function->registers.count; --reg;)
        give_registers(f, &plan->registers[reg], type_of(f, reg), !(plan->traits[reg] & ASSIGNED_ONCE));
    for (size_t b = 0; b < function->blocks.count; b++) give_registers(f, &plan->forks[b].condition, TY_PRED, true);
    for (size_t id = 0; id < module->origins.count; id++) prepare_array(f, &plan->arrays[id]);
    if (f->shadow_offset) function->frame_bytes = 2 * f->shadow_offset;
    function_rewrite(module, function, follow_inst, f);
    clear_at_start(f);
    VEC_FREE(f->deliveries);
    VEC_FREE(f->cleared);
    free(f->indices);
    free(f->tested_in);
}

void follow_unset(Module *module, Function *function, const PassOptions *options) {
    Follower f = {.plan = {.module = module, .function = function, .is_trace = options->tracks_taint}};
    f.plan.watches_arrays = !options->tracks_taint && !(options->follows & FOLLOW_UNWRITTEN);
    if (!plan_unset(&f.plan)) return;
    if (options->checks & CHECK_INIT)
        follow_function(&f);
    else if (function->is_kernel && !options->tracks_taint)
        drop_long_fills(&f.plan);
    remove_dead_code(function);
    unset_plan_free(&f.plan);
}
