#include "codegen/pauses.h"

#include "codegen/routines.h"
#include "ir/liveness.h"

enum { TOO_COSTLY = 24, VECTOR_ALIGN = 64 };
enum { MAX_COST_WITH_ROUTINES = 3 }; /* a longer chain takes more compiling than saving its result */

const Inst *real_pause(const Emitter *e, const Block *block) {
    const Inst *inst = block_pause(block);
    return inst && (!inst_is(inst, COLLECTIVE) || e->divergence.splits) ? inst : NULL;
}

static unsigned recomputation_cost(const Emitter *e, const SavedState *state, Reg reg) {
    if (!reg || state->costs[reg]) return state->costs[reg];
    const Inst *inst = state->definitions[reg];
    state->costs[reg] = TOO_COSTLY;
    if (!inst || !inst_is(inst, PURE) || inst->op == OP_DIV || inst->op == OP_REM || type_is(inst->type, T_FLOAT) ||
        !shape_has_bases(e->divergence.shapes[reg]))
        return TOO_COSTLY;
    unsigned cost = 1;
    for (unsigned i = 0; i < inst->source_count; i++) cost += recomputation_cost(e, state, inst->sources[i].reg);
    if (e->routines.draft && cost > MAX_COST_WITH_ROUTINES) return TOO_COSTLY;
    return state->costs[reg] = (uint8_t)MIN(cost, TOO_COSTLY);
}

static bool is_result_of(const Inst *inst, Reg reg) {
    for (unsigned i = 0; i < inst->result_count; i++)
        if (inst->results[i] == reg) return true;
    return false;
}

static bool is_saved(const Emitter *e, const SavedState *state, const Block *block, Reg reg) {
    return !is_result_of(block_pause(block), reg) && recomputation_cost(e, state, reg) == TOO_COSTLY;
}

static Bitset live_after(const Emitter *e, const Block *block) {
    return bitset_row(e->divergence.live, block->next[0]);
}

static Bitset find_changes(const Emitter *e) {
    const Function *function = e->function;
    Bitset changed = bitsets_new(function->blocks.count, function->registers.count);
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t b = 0; b < function->blocks.count; b++) {
            const Block *block = &function->blocks.items[b];
            const Inst *pause = real_pause(e, block);
            FOR_EACH (inst, block->insts)
                for (unsigned i = 0; i < inst->result_count; i++)
                    bitset_add(bitset_row(changed, inst == pause ? block->next[0] : b), inst->results[i]);
            for (unsigned i = 0; i < block->next_count && !(pause && pause->op == OP_BARRIER); i++)
                grew |= bitset_merge(bitset_row(changed, block->next[i]), bitset_row(changed, b));
        }
    }
    return changed;
}

static bool is_common(const Emitter *e, Reg reg) {
    return e->lockstep.applies && e->lockstep.block.shapes[reg].kind == SHAPE_UNIFORM &&
           e->divergence.shapes[reg].kind == SHAPE_UNIFORM;
}

SavedState plan_saved_state(Emitter *e) {
    const Function *function = e->function;
    size_t count = function->registers.count;
    SavedState state = {sole_definitions(function),
                        xcalloc(count, 1),
                        xcalloc(count, sizeof(uint32_t)),
                        xcalloc(count, sizeof(uint32_t)),
                        find_changes(e),
                        0,
                        0,
                        0};
    Bitset placed = bitsets_new(1, count);
    uint32_t group_bytes = sizeof(Group), vector_bytes = 0, own_bytes = 0;
    uint32_t align = MIN(VECTOR_ALIGN, e->lanes * (uint32_t)sizeof(uint32_t));
    FOR_EACH (block, function->blocks) {
        if (!real_pause(e, block)) continue;
        e->info.has_pauses = true;
        FOR_EACH_BIT (reg, live_after(e, block)) {
            if (!is_saved(e, &state, block, reg) || !bitset_add(placed, reg)) continue;
            Shape shape = e->divergence.shapes[reg];
            uint32_t *scalar_bytes = is_common(e, reg)      ? &e->lockstep.common_bytes
                                     : e->lanes < WARP_SIZE ? &own_bytes
                                                            : &group_bytes;
            state.scalar_at[reg] = *scalar_bytes;
            state.vector_at[reg] = vector_bytes;
            *scalar_bytes += scalar_count(e, shape) * (uint32_t)sizeof(uint64_t);
            if (shape_has_vector(shape))
                vector_bytes += ROUND_UP(type_bits(function->registers.items[reg]) * e->lanes / 8, align);
        }
    }
    free(placed.words);
    state.parts_start =
        ROUND_UP((uint32_t)sizeof(Warp) + group_bytes * (e->divergence.splits ? WARP_SIZE : 1), VECTOR_ALIGN);
    e->info.group_bytes = group_bytes;
    state.vector_bytes = vector_bytes;
    state.part_bytes = ROUND_UP(vector_bytes + own_bytes, align);
    e->info.warp_bytes = state.parts_start + ROUND_UP(state.part_bytes * (WARP_SIZE / e->lanes), VECTOR_ALIGN);
    return state;
}

void saved_state_free(SavedState *state) {
    free((void *)state->definitions);
    free(state->costs);
    free(state->scalar_at);
    free(state->vector_at);
    free(state->changed.words);
}

static Value place_in_part(Emitter *e, const SavedState *state, size_t offset) {
    Value before = binary_with(e, LLVMMul, binary_with(e, LLVMUDiv, e->part_start, e->lanes), state->part_bytes);
    return byte_offset(e, byte_offset(e, e->warp, before), passed_constant(e, 64, state->parts_start + offset));
}

static Value vector_place(Emitter *e, const SavedState *state, Reg reg) {
    return place_in_part(e, state, state->vector_at[reg]);
}

static Value scalar_place(Emitter *e, const SavedState *state, Value group, Reg reg, unsigned run) {
    size_t offset = state->scalar_at[reg] + run * sizeof(uint64_t);
    if (e->lanes < WARP_SIZE && !is_common(e, reg)) return place_in_part(e, state, state->vector_bytes + offset);
    return field_at(e, group, offset);
}

static void save_register(Emitter *e, const SavedState *state, Value group, Reg reg) {
    Type type = type_of_bits(type_bits(e->function->registers.items[reg]));
    Shape shape = e->divergence.shapes[reg];
    for (unsigned run = 0; run < scalar_count(e, shape); run++)
        store(e, resize(e, read_operand(e, from_reg(reg), type, (int)run), 64, false),
              scalar_place(e, state, is_common(e, reg) ? e->lockstep.after : group, reg, run), REGION_STATE);
    if (!shape_has_vector(shape)) return;
    Caller caller = begin_routine(e);
    Value vector = read_operand(e, from_reg(reg), type, ALL_LANES), place = vector_place(e, state, reg);
    if (e->divergence.splits) vector = blend(e, e->mask, vector, load(e, LLVMTypeOf(vector), place, REGION_STATE));
    store(e, vector, place, REGION_STATE);
    end_routine(e, caller, NULL);
}

static void restore_register(Emitter *e, const SavedState *state, Reg reg) {
    Type type = type_of_bits(type_bits(e->function->registers.items[reg]));
    Lanes value = {.shape = e->divergence.shapes[reg]};
    bool has_vector = shape_has_vector(value.shape);
    Caller caller = has_vector ? begin_routine(e) : (Caller){0};
    for (unsigned run = 0; run < scalar_count(e, value.shape); run++)
        value.bases[run] =
            load(e, int_type(e, 64),
                 scalar_place(e, state, is_common(e, reg) ? e->lockstep.before : e->group, reg, run), REGION_STATE);
    if (has_vector)
        value.vector = load(e, lanes_of(e, scalar_type(e, type)), vector_place(e, state, reg), REGION_STATE);
    write_register(e, reg, type, value);
    if (has_vector) end_routine(e, caller, NULL);
}

static void recompute_register(Emitter *e, const SavedState *state, Reg reg) {
    const Inst *inst = state->definitions[reg];
    for (unsigned i = 0; i < inst->source_count; i++)
        if (inst->sources[i].reg) recompute_register(e, state, inst->sources[i].reg);
    emit_pure(e, inst);
}

/* A group that may be one of several is kept at its first lane's place. It starts zeroed, so that two which stop at
 * one site with the same uniform values compare equal, and the scheduler can join them. */
static Value claim_group(Emitter *e) {
    Value leaders = WARP_FIELD(e, leaders);
    if (!e->divergence.splits) {
        store(e, constant(e, 32, 1), leaders, REGION_STATE);
        return e->group;
    }
    Value leader = first_lane(e, e->mask);
    store(
        e,
        binary(e, LLVMOr, load(e, int_type(e, 32), leaders, REGION_STATE), binary(e, LLVMShl, like(leader, 1), leader)),
        leaders, REGION_STATE);
    Value group =
        byte_offset(e, field_at(e, e->warp, sizeof(Warp)), binary_with(e, LLVMMul, leader, e->info.group_bytes));
    LLVMBuildMemSet(e->builder, group, constant(e, 8, 0), constant(e, 64, e->info.group_bytes), 1);
    return group;
}

static Value votes_at(Emitter *e, Value table, const Inst *barrier, size_t field) {
    return field_at(e, table, barrier->sources[0].bits * sizeof(Votes) + field);
}

static void count_lanes(Emitter *e, Value total, Value lanes) {
    lanes = resize(e, lanes, 32, false);
    store(e,
          binary(e, LLVMAdd, load(e, int_type(e, 32), total, REGION_STATE), call_on_first(e, "llvm.ctpop", &lanes, 1)),
          total, REGION_STATE);
}

static void arrive_at_barrier(Emitter *e, const Inst *barrier, Value group) {
    if (e->divergence.splits) {
        Value counts = read_source(e, barrier, 1, ALL_LANES);
        store(e, LLVMBuildExtractElement(e->builder, counts, first_lane(e, e->mask), ""),
              field_at(e, group, offsetof(Group, expected)), REGION_STATE);
    }
    if (!barrier->result_count) return;
    Value ayes = binary(e, LLVMAnd, lanes_to_mask(e, read_source(e, barrier, 2, ALL_LANES)), e->mask);
    count_lanes(e, votes_at(e, CONTEXT_FIELD(e, votes), barrier, offsetof(Votes, ayes)), ayes);
    count_lanes(e, votes_at(e, CONTEXT_FIELD(e, votes), barrier, offsetof(Votes, all)), e->mask);
}

static void collect_votes(Emitter *e, const Inst *barrier) {
    Value ayes = load(e, int_type(e, 32), votes_at(e, CONTEXT_FIELD(e, counted_votes), barrier, offsetof(Votes, ayes)),
                      REGION_STATE);
    Value all = load(e, int_type(e, 32), votes_at(e, CONTEXT_FIELD(e, counted_votes), barrier, offsetof(Votes, all)),
                     REGION_STATE);
    Value verdict = barrier->mode == MODE_AND ? compare(e, LLVMIntEQ, ayes, all) : compare_with(e, LLVMIntNE, ayes, 0);
    write_scalar(e, barrier, 0, barrier->mode == MODE_POPC ? ayes : verdict);
}

void emit_pause(Emitter *e, const SavedState *state, const Block *block) {
    const Inst *inst = block_pause(block);
    Value group = e->group;
    if (e->lockstep.applies) store(e, constant(e, 64, inst->site), e->lockstep.after, REGION_STATE);
    if (!e->lockstep.applies || e->lockstep.keeps_groups) {
        group = claim_group(e);
        Value lanes = mask_in_warp(e, e->mask), place = field_at(e, group, offsetof(Group, mask));
        if (e->lanes < WARP_SIZE) lanes = binary(e, LLVMOr, lanes, load(e, int_type(e, 32), place, REGION_STATE));
        store(e, lanes, place, REGION_STATE);
        store(e, constant(e, 32, inst->site), field_at(e, group, offsetof(Group, site)), REGION_STATE);
    }
    if (inst->op == OP_BARRIER) arrive_at_barrier(e, inst, group);
    FOR_EACH_BIT (reg, live_after(e, block))
        if (is_saved(e, state, block, reg) &&
            (e->divergence.splits || bitset_has(bitset_row(state->changed, e->block), reg)))
            save_register(e, state, group, reg);
}

void emit_resumption(Emitter *e, const SavedState *state, const Block *block) {
    const Inst *inst = block_pause(block);
    FOR_EACH_BIT (reg, live_after(e, block)) {
        if (is_saved(e, state, block, reg))
            restore_register(e, state, reg);
        else if (!is_result_of(inst, reg))
            recompute_register(e, state, reg);
    }
    if (inst_is(inst, COLLECTIVE)) {
        Caller caller = begin_routine(e);
        collect_results(e, inst);
        end_routine(e, caller, NULL);
    } else if (inst->result_count) {
        collect_votes(e, inst);
    }
}
