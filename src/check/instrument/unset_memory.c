/* unset_memory.c - the garbage that is loaded from local arrays, and stored anywhere. See unset.h. */
#include "check/instrument/unset_follower.h"

enum { SHORT_FILL_BYTES = 64 };

const Inst *access_behind(const Inst *inst) {
    const Inst *next = inst;
    while (inst->op == OP_GUARD && !inst_is(next, ACCESS) && !inst_is(next, ENDS_BLOCK)) next++;
    return inst_is(next, ACCESS) && next->site == inst->site ? next : inst;
}

static void drop_long_fill(Builder *builder, Inst *inst, void *plan) {
    const Variable *array = array_filled_by(plan, access_behind(inst));
    if (!array || array->size <= SHORT_FILL_BYTES) VEC_ADD(*builder->insts, *inst);
}

void drop_long_fills(UnsetPlan *plan) { function_rewrite(plan->module, plan->function, drop_long_fill, plan); }

static Inst access_to_shadow(const Follower *f, const Inst *access) {
    Inst twin = inst_copy(f->plan.module, access);
    twin.sources[0] = BUILD(f->builder, typed(OP_ADD, TY_U64), access->sources[0], immediate(f->shadow_offset));
    twin.site = 0;
    twin.text = NULL;
    twin.mods &= MOD_GUARDED;
    if (type_is(twin.type, T_FLOAT)) twin.type = type_of_bits(type_bits(twin.type));
    if (twin.frame_span.end)
        twin.frame_span = (FrameSpan){twin.frame_span.start + f->shadow_offset, twin.frame_span.end + f->shadow_offset};
    return twin;
}

/* What a store in a choice leaves is garbage if the condition was. */
static Operand stored_bits(const Follower *f, const Inst *store, Operand value, const Garbage *array) {
    Type type = type_of_bits(type_bits(store->type));
    Operand bits = bits_of(f, value), taint = from_reg(garbage_in(f, value)->taint);
    for (const Fork *fork = f->plan.forks; fork < f->plan.forks + f->block; fork++) {
        if (!fork_chooses_block(&f->plan, fork, f->block)) continue;
        bits = build_select(f->builder, type, from_reg(fork->condition.bits), all_bits_of(type), bits);
        taint = greater(f, taint, from_reg(fork->condition.taint));
    }
    if (array->taint) build_move(f->builder, TY_U32, array->taint, greater(f, from_reg(array->taint), taint));
    return bits;
}

static void ask_for_shadows(const Follower *f, Operand excess) {
    Operand condition = build_compare(f->builder, MODE_GT, TY_S32, excess, immediate(0));
    build_use(f, &(Inst){.op = OP_UNSET, .place = f->builder->place},
              zero_unless(f, condition, immediate(TAINT_UNDEFINED)));
}

/* A block that only returns must stay so, and nothing may come after a pause. */
static bool is_last_chance(const Follower *f, const Inst *inst) {
    const Block *blocks = f->plan.function->blocks.items, *block = &blocks[f->block];
    bool leaves = block_end(block)->op == OP_RETURN && !block_only_returns(block);
    for (unsigned i = 0; i < block->next_count; i++) leaves |= block_only_returns(&blocks[block->next[i]]);
    return leaves && inst == (block_pause(block) ? block_pause(block) : block_end(block));
}

void test_watched_arrays(const Follower *f, const Inst *next) {
    if (f->excess && is_last_chance(f, next)) ask_for_shadows(f, from_reg(f->excess));
}

static Operand low_word(const Follower *f, Operand address) {
    return BUILD(f->builder, ((Inst){.op = OP_CVT, .type = TY_U32, .source_type = TY_U64}), address);
}

/* A test would keep LLVM from optimising a loop, so that of a load waits for the thread's end, unless garbage might
 * keep it from getting there. */
static void watch_array_access(const Follower *f, const Inst *access, const LocalArray *array) {
    Builder *b = f->builder;
    if (array_filled_by(&f->plan, access)) {
        build_move(b, TY_U32, array->set_bytes, immediate(0));
        return;
    }
    Operand set = from_reg(array->set_bytes),
            offset = BUILD(b, typed(OP_SUB, TY_U32), low_word(f, access->sources[0]), from_reg(array->start)),
            end = BUILD(b, typed(OP_ADD, TY_U32), offset, immediate(access_bytes(access)));
    VEC_ADD(*b->insts, *access);
    clear_shadows(f, access);
    if (access->op == OP_ST) {
        build_move(b, TY_U32, array->set_bytes,
                   greater(f, set, zero_unless(f, build_compare(b, MODE_LE, TY_U32, offset, set), end)));
        return;
    }
    Operand excess = BUILD(b, typed(OP_SUB, TY_S32), end, set);
    bool feeds_branch = false;
    for (unsigned i = 0; i < access->result_count; i++)
        feeds_branch |= (f->plan.traits[access->results[i]] & FEEDS_BRANCH) != 0;
    if (feeds_branch)
        ask_for_shadows(f, excess);
    else
        build_move(b, TY_S32, f->excess, BUILD(b, typed(OP_MAX, TY_S32), from_reg(f->excess), excess));
}

/* An array keeps one taint for all its elements. A load is its first use, unless it may be part of a record's copy. */
static void follow_array_access(const Follower *f, const Inst *access, const Garbage *array) {
    Inst twin = access_to_shadow(f, access);
    VEC_ADD(*f->builder->insts, *access);
    for (unsigned i = 0; i < twin.result_count; i++) twin.results[i] = f->plan.registers[twin.results[i]].bits;
    for (unsigned i = 1; twin.op == OP_ST && i <= access_elements(access); i++) {
        twin.sources[i] = stored_bits(f, access, access->sources[i], array);
    }
    VEC_ADD(*f->builder->insts, twin);
    if (twin.op != OP_LD || !array->taint) return;
    Operand taint = used_here(f, access, from_reg(array->taint), array->is_record ? 0 : array->unused);
    for (unsigned i = 0; i < access->result_count; i++) assign_taint(f, access->results[i], taint);
}

void start_array(const Follower *f, const Inst *start) {
    const LocalArray *array = followed_array(&f->plan, from_reg(start->results[0]));
    if (array && array->is_watched)
        build_move(f->builder, TY_U32, array->start, low_word(f, from_reg(start->results[0])));
    if (!array || array->is_watched) return;
    Variable *variable = &f->plan.module->local_arrays.items[start->index];
    variable->offset = f->shadow_offset;
    if (f->plan.arrays[f->plan.provenance[start->results[0]].origin].is_filled) return;
    for (uint64_t at = 0; at < variable->size; at++)
        BUILD(f->builder, ((Inst){.op = OP_ST, .type = TY_B8, .spaces = SPACE_LOCAL}),
              BUILD(f->builder, typed(OP_ADD, TY_U64), from_reg(start->results[0]), immediate(f->shadow_offset + at)),
              immediate(0));
}

/* Of one element of a store to memory that has no shadow. A word that is partly set counts as written, and in global
 * memory so does a vector, since the `w` of a float4 is often only padding. In the frame lie printf's arguments. */
static Operand stored_taint(const Follower *f, const Inst *store, unsigned element) {
    Provenance address = provenance_of(f->plan.provenance, store->sources[0]);
    Operand value = store->sources[1 + element], copy_counts = immediate(true);
    if (!bits_of(f, value).reg ||
        (store->spaces == SPACE_LOCAL && !(f->plan.prints && access_is_compilers_own(f->plan.module, store, address))))
        return immediate(0);
    for (unsigned i = 0; i < access_elements(store); i++)
        if (i == element || store->spaces & SPACE_GLOBAL)
            copy_counts = BUILD(f->builder, typed(OP_AND, TY_PRED), copy_counts,
                                is_wholly_unset(f, store->sources[1 + i], store->type));
    return passed_taint(f, value, store->type, copy_counts);
}

/* A trace hands the taints to the guard, which then also skips an access whose address is garbage. */
void follow_guard(const Follower *f, Inst *guard) {
    const Inst *access = access_behind(guard);
    Operand *taint = &guard->sources[GUARD_ADDRESS_TAINT];
    if (bits_of(f, access->sources[0]).reg) *taint = greater(f, *taint, used_taint(f, access->sources[0], TY_U64));
    if (access->op != OP_ST || followed_array(&f->plan, access->sources[0])) return;
    for (unsigned i = 0; i < access_elements(access); i++) {
        Operand own = stored_taint(f, access, i);
        taint = &guard->sources[GUARD_VALUES + 2 * i + 1];
        if (own.reg) *taint = greater(f, *taint, own);
    }
}

void follow_access(const Follower *f, const Inst *access) {
    for (unsigned i = f->plan.is_trace; i < (access->op == OP_ATOM ? access->source_count : 1); i++)
        use_garbage(f, access, i);
    const LocalArray *array = followed_array(&f->plan, access->sources[0]);
    if (array) {
        if (array->is_watched)
            watch_array_access(f, access, array);
        else
            follow_array_access(f, access, &array->garbage);
        return;
    }
    VEC_ADD(*f->builder->insts, *access);
    clear_shadows(f, access);
    for (unsigned i = 0; access->op == OP_ST && !f->plan.is_trace && i < access_elements(access); i++) {
        Operand taint = stored_taint(f, access, i);
        if (!taint.reg) continue;
        if (access->spaces == SPACE_LOCAL || !access->site) {
            build_use(f, access, taint);
            continue;
        }
        Operand at = BUILD(f->builder, typed(OP_ADD, TY_U64), access->sources[0],
                           immediate((uint64_t)i * type_bytes(access->type)));
        BUILD(f->builder, ((Inst){.op = OP_USE, .type = access->type, .site = access->site}), taint,
              access->sources[1 + i], at);
    }
}
