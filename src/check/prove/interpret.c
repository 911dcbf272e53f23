/* interpret.c - follows all the threads of one block through a kernel. As in a compiled warp, threads wait at the
 * blocks that they chose and the earliest runs next. Where a branch depends on data, a thread goes both ways, and
 * nothing that it does is certain until it is in one place again. */
#include "base/vectorised.h"
#include "check/prove/interpreter.h"
#include "check/prove/relocation.h"
#include "ir/provenance.h"

#include <string.h>

static void unite(const Interpreter *in, uint8_t *restrict into, const uint8_t *restrict from) {
    for (unsigned t = 0, count = in->scope.threads; t < count; t++) into[t] |= from[t];
}

int64_t *take_row(Interpreter *in) {
    if (in->rows_taken == in->rows->count) VEC_ADD(*in->rows, xrealloc(NULL, in->scope.threads, sizeof(int64_t)));
    int64_t *row = in->rows->items[in->rows_taken++];
    row[0] = 0;
    return row;
}

static Symbolic *read_operand(Interpreter *in, unsigned slot, Operand operand, Type type) {
    Symbolic *value = &in->scratch[slot];
    int64_t bits = type == TY_PRED ? (int64_t)(operand.reg ? TRUTH_MAYBE : operand.bits & 1) : (int64_t)operand.bits;
    if (operand.reg) symbolic_copy(&in->scope, value, &in->registers[operand.reg]);
    if (!operand.reg || (type == TY_PRED && !value->is_known)) symbolic_set(value, (Interval){bits, bits});
    return value;
}

static void assign(Interpreter *in, Reg reg, Symbolic *value) {
    Symbolic *slot = &in->registers[reg];
    Type type = in->function->registers.items[reg];
    uint8_t kept[MAX_BLOCK_THREADS];
    bool is_awaited = false;
    if (!slot->at) slot->at = take_row(in);
    FOR_EACH_BIT (other, in->pending) {
        if (!bitset_has(bitset_row(in->analysis->slice->live, other), reg)) continue;
        if (!is_awaited) memset(kept, 0, in->scope.threads);
        unite(in, kept, in->waiting[other]);
        is_awaited = true;
    }
    if (is_awaited && value->is_known) {
        symbolic_merge(&in->scope, slot, kept, value, type_of_bits(type_bits(type)));
    } else if (is_awaited && type == TY_PRED) {
        symbolic_merge(&in->scope, slot, kept, read_operand(in, 0, from_reg(0), TY_PRED), type);
    } else {
        Symbolic old = *slot;
        *slot = *value;
        *value = old;
    }
}

static void assign_unknown(Interpreter *in, const Inst *inst, unsigned result) {
    Reg reg = inst->results[result];
    Symbolic *value = &in->scratch[0];
    if (!bitset_has(in->analysis->slice->needed, reg)) return;
    symbolic_forget(value);
    if (in->function->registers.items[reg] == TY_PRED) symbolic_set(value, (Interval){TRUTH_MAYBE, TRUTH_MAYBE});
    if (inst->op == OP_LD && type_is(inst->type, T_BITS | T_INT)) symbolic_interpret(&in->scope, value, inst->type);
    assign(in, reg, value);
}

static bool read_special(const Interpreter *in, Special special, Symbolic *value) {
    const Launch *launch = in->analysis->launch;
    const Partition *part = in->scope.part;
    uint32_t grid[] = {launch->grid.x, launch->grid.y, launch->grid.z};
    uint32_t block[] = {launch->block.x, launch->block.y, launch->block.z};
    symbolic_set(value, (Interval){0});
    if (special <= SPECIAL_TID_Z || special == SPECIAL_LANEID) {
        uint32_t extent = special == SPECIAL_LANEID ? WARP_SIZE : block[special - SPECIAL_TID_X];
        uint32_t period = special == SPECIAL_TID_Y ? block[0] : special == SPECIAL_TID_Z ? block[0] * block[1] : 1;
        value->varies = extent > 1;
        for (unsigned t = 0; t < symbolic_count(&in->scope, value); t++) value->at[t] = t / period % extent;
    } else if (special >= SPECIAL_CTAID_X && special <= SPECIAL_CTAID_Z) {
        value->at[0] = part->first[special - SPECIAL_CTAID_X];
        for (unsigned i = 0; i < MAX_AXES; i++)
            if (part->axes[i].dimension == special - SPECIAL_CTAID_X && part->axes[i].count > 1)
                value->slopes[i] = part->axes[i].stride;
    } else if (special == SPECIAL_DYNAMIC_SMEM) {
        value->at[0] = launch->dynamic_shared;
    } else if (special >= SPECIAL_NCTAID_X && special <= SPECIAL_NCTAID_Z) {
        value->at[0] = grid[special - SPECIAL_NCTAID_X];
    } else {
        return false;
    }
    return true;
}

static void read_start(const Interpreter *in, const Inst *inst, Symbolic *value) {
    OriginKind kind = inst->op == OP_ARGUMENT ? ORIGIN_ARGUMENT : inst->op == OP_LOCAL ? ORIGIN_LOCAL : ORIGIN_VARIABLE;
    uint32_t origin = type_bits(inst->type) == 64 ? origin_find(in->analysis->slice->module, kind, inst->index) : 0;
    int64_t bits = origin ? (int64_t)origin_address(in->analysis, origin) : 0;
    if (inst->op == OP_ARGUMENT) memcpy(&bits, in->analysis->launch->arguments + inst->index, type_bytes(inst->type));
    symbolic_set(value, (Interval){bits, bits});
    value->origin = in->analysis->objects.items[in->analysis->object_of[origin]].space ? origin : 0;
    value->is_known = origin || inst->op == OP_ARGUMENT;
}

static bool origin_is_local_array(const Interpreter *in, uint32_t origin) {
    return in->analysis->slice->module->origins.items[origin].kind == ORIGIN_LOCAL;
}

/* Leaves the result in the first scratch value. */
static bool evaluate(Interpreter *in, const Inst *inst) {
    Symbolic *value = &in->scratch[0];
    if (inst->op == OP_SPECIAL) return read_special(in, inst->index, value);
    if (inst->op == OP_ARGUMENT || inst->op == OP_ADDRESS || inst->op == OP_LOCAL) {
        read_start(in, inst, value);
        return true;
    }
    for (unsigned i = 0; i < inst->source_count; i++) read_operand(in, i, inst->sources[i], inst_source_type(inst, i));
    if (is_float_computation(inst)) return symbolic_apply_to_floats(&in->scope, inst, in->scratch);
    if (inst->op != OP_CVTA) return symbolic_apply(&in->scope, inst, in->scratch);
    uint64_t window = inst->spaces == SPACE_SHARED ? SHARED_WINDOW : 0;
    symbolic_add(&in->scope, value, read_operand(in, 1, immediate(inst->mode == MODE_TO ? -window : window), TY_U64));
    return inst->spaces != SPACE_LOCAL || origin_is_local_array(in, value->origin);
}

static void sync_warps(Interpreter *in, const Inst *inst) {
    const Symbolic *members = read_operand(in, 0, inst->sources[0], TY_U32);
    for (unsigned first = 0; first < in->scope.threads && symbolic_is_fixed(members); first += WARP_SIZE) {
        bool is_whole = true;
        for (unsigned t = first; t < MIN(first + WARP_SIZE, in->scope.threads); t++)
            is_whole = is_whole && in->certain[t] && (uint32_t)symbolic_at(members, t) == UINT32_MAX;
        if (is_whole) add_event(in->analysis, &(Event){EVENT_SYNCWARP, .access.thread = (uint16_t)first});
    }
}

/* To wait for all is to commit, and then to leave no group. */
static void order_copies(Interpreter *in, const Inst *inst) {
    const Symbolic *left = read_operand(in, 0, inst->source_count ? inst->sources[0] : immediate(0), TY_U32);
    uint32_t most = symbolic_is_fixed(left) ? 0 : UINT32_MAX;
    for (unsigned t = 0; t < in->scope.threads; t++) {
        in->may_have_missed_wait[t] |= !in->certain[t];
        if (in->active[t] && most != UINT32_MAX) most = MAX(most, (uint32_t)symbolic_at(left, t));
    }
    if (!inst->source_count) add_event(in->analysis, &(Event){.kind = EVENT_COMMIT});
    if (inst->op == OP_ASYNC_WAIT) add_event(in->analysis, &(Event){EVENT_WAIT, .groups_left = most});
}

static void start_copy(Interpreter *in, const Inst *access) {
    unite(in, in->has_copied, in->active);
    FOR_EACH (object, in->analysis->objects)
        if (object->origins & access_origins(access) && stays_in_flight(object, access)) in->copied |= object->origins;
}

static void end_block(Interpreter *in) {
    for (unsigned t = 0; t < in->scope.threads; t++)
        if (in->has_copied[t] && in->may_have_missed_wait[t])
            doubt(in->analysis, in->copied, PROPERTY_RACES, (Reason){.why = "threads may wait for different copies"});
    end_copies(in->analysis, UINT32_MAX);
    add_event(in->analysis, &(Event){.kind = EVENT_BARRIER});
}

static void access(Interpreter *in, const Inst *inst) {
    if (inst->mods & MOD_ASYNC) start_copy(in, inst);
    Symbolic *address = read_operand(in, 0, inst->sources[0], TY_U64);
    symbolic_interpret(&in->scope, address, TY_S64);
    uint8_t certainty[MAX_BLOCK_THREADS];
    uint32_t compared = facts_of(in->analysis->slice, inst)->compared;
    memcpy(certainty, in->certain, in->scope.threads);
    for (unsigned t = 0; compared && t < in->scope.threads; t++)
        if (!certainty[t] && in->last_certain[t] != NO_BIT &&
            bitset_has(bitset_row(in->analysis->slice->inevitable, compared), in->last_certain[t]))
            certainty[t] = ACCESS_INEVITABLE;
    note_access(in->analysis, &in->scope, inst, address, certainty);
}

/* Once some threads may have passed one that others have not, no barrier is known to keep accesses apart. */
static void pass_barrier(Interpreter *in, const Inst *barrier) {
    Analysis *analysis = in->analysis;
    analysis->has_lost_order |= !is_plain_barrier(barrier) || !bitset_is_empty(in->pending);
    if (analysis->has_lost_order) /* so that the launch does not count as wholly proved */
        doubt_all(analysis, origin_bit(0), (Reason){"not every thread is known to reach a barrier", barrier->place});
    else
        add_event(analysis, &(Event){.kind = EVENT_BARRIER});
}

static bool load_parameter(Interpreter *in, const Inst *inst) {
    if (inst->op != OP_LD || inst->spaces != SPACE_PARAM) return false;
    Symbolic *value = read_operand(in, 0, inst->sources[0], TY_U64);
    symbolic_interpret(&in->scope, value, TY_S64);
    Interval address = value->is_known ? symbolic_interval(&in->scope, value) : (Interval){0, 1};
    int64_t bits = 0;
    if (address.low != address.high || !read_parameter(in->analysis, inst, address.low, &bits)) return false;
    symbolic_set(value, (Interval){bits, bits});
    assign(in, inst->results[0], value);
    return true;
}

static void perform(Interpreter *in, const Inst *inst) {
    if ((is_integer_computation(inst) || is_float_computation(inst)) && evaluate(in, inst)) {
        Type type = inst_result_type(inst, 0);
        if (type_bits(in->function->registers.items[inst->results[0]]) > type_bits(type))
            symbolic_interpret(&in->scope, &in->scratch[0], type);
        assign(in, inst->results[0], &in->scratch[0]);
        return;
    }
    if (load_parameter(in, inst)) return;
    if (inst_is(inst, ACCESS) && access_origins(inst)) access(in, inst);
    if (inst->op == OP_SYNCWARP) sync_warps(in, inst);
    if (inst->op == OP_BARRIER) pass_barrier(in, inst);
    if (inst_is(inst, ORDERS_COPIES)) order_copies(in, inst);
    for (unsigned i = 0; i < inst->result_count; i++) assign_unknown(in, inst, i);
}

/* What is certain in one of the turns that are taken at once must be so in all. */
static bool leaves_open_loop(Interpreter *in, uint32_t block, const uint8_t *threads) {
    bool leaves = false;
    for (OpenLoop *open = in->open; open < in->open + in->analysis->open_loops; open++) {
        for (unsigned t = 0; t < in->scope.threads && !is_inside(open->loop, block); t++)
            open->was_left |= threads[t] & open->certain[t];
        leaves |= open->was_left;
    }
    return leaves;
}

static void send(Interpreter *in, uint32_t block, const uint8_t *threads) {
    if (!memchr(threads, true, in->scope.threads)) return;
    if (leaves_open_loop(in, block_only_returns(&in->function->blocks.items[block]) ? NO_BIT : block, threads)) return;
    if (block_only_returns(&in->function->blocks.items[block])) {
        unite(in, in->may_have_left, threads);
        return;
    }
    if (!in->waiting[block]) in->waiting[block] = arena_alloc(&in->arena, in->scope.threads, 1);
    if (bitset_add(in->pending, block)) memset(in->waiting[block], 0, in->scope.threads);
    unite(in, in->waiting[block], threads);
}

/* A launch that fails an assertion is run again with its guards, so a proof may take it that none does. */
static bool only_fails(const Interpreter *in, uint32_t index) {
    const Block *block = &in->function->blocks.items[index];
    FOR_EACH (inst, block->insts)
        if (inst->op == OP_TRAP || (inst->op == OP_SERVICE && inst->index == SERVICE_ASSERT)) return true;
    return false;
}

static bool leaves(const Loop *loop, uint32_t from, uint32_t to) {
    return is_inside(loop, from) && !is_inside(loop, to);
}

/* The way that a loop which is being skipped needs this branch to go, or else -1. */
static int forced_way(const Interpreter *in, uint32_t index) {
    const Block *block = &in->function->blocks.items[index];
    for (size_t n = 0; n < in->function->loops.count; n++)
        for (int i = 0; i < 2 && in->loops[n].state >= LOOP_SKIPPING; i++)
            if (leaves(&in->function->loops.items[n], index, block->next[i]) && !only_fails(in, block->next[i]))
                return in->loops[n].state == LOOP_LEAVING ? i : !i;
    return -1;
}

/* Says whether a thread may take both. */
VECTORISED static bool choose_ways(const Symbolic *test, const uint8_t *restrict active, uint8_t *restrict taken,
                                   uint8_t *restrict passed, unsigned threads) {
    const int64_t *truths = test->at;
    uint8_t both = 0;
    for (unsigned t = 0, varies = test->varies; t < threads; t++) {
        int64_t truth = varies ? truths[t] : truths[0];
        taken[t] = active[t] & (truth != TRUTH_NO);
        passed[t] = active[t] & (truth != TRUTH_YES);
        both |= taken[t] & passed[t];
    }
    return both;
}

static void branch(Interpreter *in, uint32_t index) {
    const Block *block = &in->function->blocks.items[index];
    const Symbolic *test = read_operand(in, 0, block_end(block)->sources[0], TY_PRED);
    uint8_t ways[2][MAX_BLOCK_THREADS] = {0};
    int forced = forced_way(in, index);
    if (forced >= 0) {
        send(in, block->next[forced], in->active);
        return;
    }
    bool both = choose_ways(test, in->active, ways[0], ways[1], in->scope.threads);
    for (unsigned i = 0; i < 2; i++) {
        if (only_fails(in, block->next[i])) continue;
        send(in, block->next[i], ways[i]);
        for (size_t n = 0; n < in->function->loops.count; n++) {
            if (!leaves(&in->function->loops.items[n], index, block->next[i])) continue;
            in->loops[n].may_part |= test->varies;
            if (both) in->loops[n].state = MAX(in->loops[n].state, LOOP_DOUBTFUL);
        }
    }
}

static void widen(Interpreter *in, const Loop *loop) {
    doubt_contested(in->analysis, SPACE_GLOBAL, (Reason){.why = "a later turn may load what an alias stored"});
    in->analysis->is_brief = false;
    for (uint32_t b = loop->header; b <= loop->latch; b++)
        FOR_EACH (inst, in->function->blocks.items[b].insts)
            for (unsigned i = 0; i < inst->result_count; i++) assign_unknown(in, inst, i);
}

/* Its one way out must be tried on every turn, or a turn could miss it. */
static bool can_skip(const Interpreter *in, const Loop *loop) {
    unsigned exits = 0;
    uint32_t passed_to = 0;
    for (uint32_t b = loop->header; b <= loop->latch; b++) {
        const Block *block = &in->function->blocks.items[b];
        for (unsigned i = 0; i < block->next_count; i++)
            if (leaves(loop, b, block->next[i]) && !only_fails(in, block->next[i])) exits += passed_to > b ? 2 : 1;
        for (unsigned i = 0; i < block->next_count; i++)
            if (is_inside(loop, block->next[i])) passed_to = MAX(passed_to, block->next[i]);
    }
    return exits == 1;
}

static bool is_too_long(const Interpreter *in, const LoopProgress *progress) {
    uint64_t limit = in->steps_before_skipping;
    return in->analysis->steps > limit && in->analysis->steps - progress->entered_at > limit / 4;
}

static bool has_barrier(const Interpreter *in, const Loop *loop) {
    for (uint32_t b = loop->header; b <= loop->latch; b++)
        FOR_EACH (inst, in->function->blocks.items[b].insts)
            if (inst->op == OP_BARRIER || inst->op == OP_SYNCWARP || inst_is(inst, ORDERS_COPIES)) return true;
    return false;
}

/* At the latch. Says whether the threads go round again. */
static bool end_turn(Interpreter *in, size_t n) {
    enum { MAX_DOUBTFUL_TURNS = 8 };
    const Loop *loop = &in->function->loops.items[n];
    LoopProgress *progress = &in->loops[n];
    if (progress->state == LOOP_WIDENED || progress->state == LOOP_LEAVING) {
        progress->state = LOOP_COUNTED;
        return false;
    }
    bool has_hope = progress->state <= LOOP_DOUBTFUL && take_turns(in, n);
    if (progress->state == LOOP_DOUBTFUL && has_hope && ++progress->doubtful_turns < MAX_DOUBTFUL_TURNS) return true;
    if (progress->state == LOOP_COUNTED && (has_hope || !is_too_long(in, progress))) return true;
    /* One that cannot be skipped turns doubtful, once its registers are unknown. */
    if (progress->state == LOOP_DOUBTFUL && has_barrier(in, loop))
        progress->state = LOOP_WIDENING;
    else if (progress->state != LOOP_COUNTED)
        progress->state = progress->state == LOOP_SKIPPING ? LOOP_LEAVING : LOOP_WIDENED;
    else if (!progress->may_part && can_skip(in, loop))
        progress->state = LOOP_SKIPPING;
    widen(in, loop);
    return true;
}

/* `certain` starts as the threads that may be elsewhere. Round a loop, the same instructions give other addresses. */
VECTORISED static void find_certain(const uint8_t *restrict active, uint8_t *restrict certain,
                                    uint32_t *restrict last_certain, unsigned threads, uint32_t block, bool is_latch) {
    for (unsigned t = 0; t < threads; t++) {
        certain[t] = active[t] & ~certain[t];
        uint32_t forgotten = -(uint32_t)(active[t] & is_latch), is_here = -(uint32_t)certain[t];
        last_certain[t] = (block & is_here) | ((last_certain[t] | forgotten) & ~is_here);
    }
}

static void enter_block(Interpreter *in, uint32_t index) {
    const Block *block = &in->function->blocks.items[index];
    unsigned threads = in->scope.threads;
    bool is_latch = block->next_count && block->next[0] <= index;
    memcpy(in->active, in->waiting[index], threads);
    bitset_remove(in->pending, index);
    memcpy(in->certain, in->may_have_left, threads);
    FOR_EACH_BIT (other, in->pending) unite(in, in->certain, in->waiting[other]);
    find_certain(in->active, in->certain, in->last_certain, threads, index, is_latch);
    for (const Inst *inst = block->insts.items; inst != block_end(block) && !in->scope.cut->count; inst++)
        perform(in, inst);
    in->analysis->steps += block->insts.count;
    for (size_t n = 0; n < in->function->loops.count; n++)
        if (!is_inside(&in->function->loops.items[n], index))
            in->loops[n] = (LoopProgress){.entered_at = in->analysis->steps};
}

static bool goes_on(const Interpreter *in) {
    for (unsigned i = 0; i < in->analysis->open_loops; i++)
        if (in->open[i].was_left) return false;
    return !in->scope.cut->count && in->analysis->steps <= in->max_steps;
}

static void run_block(Interpreter *in, uint32_t index) {
    const Block *block = &in->function->blocks.items[index];
    enter_block(in, index);
    for (size_t n = 0; n < in->function->loops.count && !in->scope.cut->count; n++)
        if (in->function->loops.items[n].latch == index && !end_turn(in, n)) return;
    if (in->scope.cut->count) return;
    if (block->next_count == 2) branch(in, index);
    if (block->next_count == 1) send(in, block->next[0], in->active);
    if (!block->next_count && !leaves_open_loop(in, NO_BIT, in->active)) unite(in, in->may_have_left, in->active);
}

bool run_turn(Interpreter *in, const Loop *loop) {
    send(in, loop->header, in->active);
    while (goes_on(in) && bitset_next(in->pending, 0) < loop->latch) run_block(in, bitset_next(in->pending, 0));
    if (!goes_on(in) || !bitset_has(in->pending, loop->latch)) return false;
    enter_block(in, loop->latch);
    return goes_on(in);
}

bool interpret_partition(Analysis *analysis, const Partition *part, uint64_t max_steps, Rows *rows, Cut *cut) {
    const Function *function = analysis->slice->function;
    Interpreter in = {.analysis = analysis,
                      .function = function,
                      .part = *part,
                      .max_steps = max_steps,
                      .rows = rows,
                      .steps_before_skipping = MIN(analysis->steps_before_skipping, max_steps / 2),
                      .pending = bitsets_new(1, function->blocks.count)};
    in.scope = (Scope){&in.part, (unsigned)dim3_volume(analysis->launch->block), in.active, cut};
    in.registers = arena_alloc(&in.arena, function->registers.count, sizeof *in.registers);
    in.waiting = (uint8_t **)arena_alloc(&in.arena, function->blocks.count, sizeof *in.waiting);
    in.loops = arena_alloc(&in.arena, function->loops.count, sizeof *in.loops);
    in.histories = arena_alloc(&in.arena, function->loops.count, sizeof *in.histories);
    for (unsigned i = 0; i < SCRATCH_VALUES; i++) in.scratch[i].at = take_row(&in);
    *cut = (Cut){0};
    start_partition(analysis);
    if (analysis->slice->waits) doubt_all(analysis, origin_bit(0), (Reason){.why = "the kernel may wait for ever"});
    memset(in.active, true, in.scope.threads);
    send(&in, 0, in.active);
    while (!bitset_is_empty(in.pending) && goes_on(&in)) run_block(&in, bitset_next(in.pending, 0));
    bool has_ended = !cut->count && bitset_is_empty(in.pending);
    if (has_ended) end_block(&in);
    free(in.pending.words);
    free_histories(&in);
    arena_free(&in.arena);
    return has_ended;
}
