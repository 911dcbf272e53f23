/* rows.c - see unroll_row_walks. The new loop goes before the old one, which is left with the last few turns. */
#include "ir/divergence.h"
#include "ir/eval.h"
#include "ir/linear.h"
#include "ir/optimise.h"

enum { LOOP_BLOCKS = 3, ROW_BYTES = 16, MAX_TURNS = 8, MAX_UNROLLED_SIZE = 240, MAX_STEP = 1 << 16 };

/* How a register changes from one turn to the next. */
typedef struct {
    bool is_unknown;
    bool may_wrap; /* in a narrower type that it was extended from */
    int64_t by;
} Step;

typedef struct {
    const Inst *test;
    unsigned counter; /* among its sources */
    int64_t step;
    unsigned turns;
} Walk;

#define FOR_EACH_IN_TURN(inst, header)                                                                                 \
    for (const Block *part = (header); part <= (header) + 1; part++)                                                   \
        FOR_EACH (inst, part->insts)

static bool assigns(const Inst *inst, Reg reg) {
    for (unsigned i = 0; i < inst->result_count; i++)
        if (reg && inst->results[i] == reg) return true;
    return false;
}

static bool is_plain_integer(const Function *function, const Inst *inst) {
    return is_integer_computation(inst) && !inst->mods && inst->result_count == 1 && inst->source_count <= 2 &&
           fills_its_registers(function, inst);
}

/* Follows the value that a turn leaves in the register back to the one that it found there. */
static Step counter_step(const Function *function, const Block *header, Reg counter) {
    Reg reg = counter;
    int64_t by = 0;
    for (const Block *block = header + 2; block-- > header;) {
        for (const Inst *inst = block_end(block); inst-- > block->insts.items;) {
            if (!assigns(inst, reg)) continue;
            bool adds = inst->op == OP_ADD && !inst->sources[1].reg && inst->sources[1].bits < MAX_STEP;
            if ((!adds && inst->op != OP_MOV) || !is_plain_integer(function, inst)) return (Step){.is_unknown = true};
            if (adds) by += (int64_t)inst->sources[1].bits;
            reg = inst->sources[0].reg;
        }
    }
    return (Step){.is_unknown = reg != counter, .by = by};
}

static Step result_step(const Function *function, const Step *steps, const Inst *inst) {
    bool is_fixed = inst_is(inst, PURE);
    for (unsigned i = 0; i < inst->source_count; i++)
        is_fixed &= !steps[inst->sources[i].reg].is_unknown && !steps[inst->sources[i].reg].by;
    if (is_fixed || !is_plain_integer(function, inst)) return (Step){.is_unknown = !is_fixed};
    Operand second = inst->sources[inst->source_count - 1];
    Step a = steps[inst->sources[0].reg], b = steps[second.reg];
    Step result = {a.is_unknown || b.is_unknown, a.may_wrap || b.may_wrap || inst->op == OP_CVT, a.by};
    bool is_small = !second.reg && second.bits < (inst->op == OP_SHL ? 16 : MAX_STEP);
    if (inst->op == OP_ADD)
        result.by += b.by;
    else if (inst->op == OP_SHL && is_small)
        result.by *= (int64_t)(1ULL << second.bits);
    else if (inst->op == OP_MUL && inst->mode == MODE_LO && is_small)
        result.by *= (int64_t)second.bits;
    else if (inst->op != OP_MOV && inst->op != OP_CVT)
        result.is_unknown = true;
    return result.is_unknown || result.by > MAX_STEP ? (Step){.is_unknown = true} : result;
}

/* The registers whose lanes differ by what they loaded. */
static Bitset find_loaded(const Function *function, const Divergence *divergence) {
    Bitset loaded = bitsets_new(1, function->registers.count);
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_INST (inst, function) {
            bool is_loaded = !inst_is(inst, PURE);
            for (unsigned i = 0; i < inst->source_count; i++) is_loaded |= bitset_has(loaded, inst->sources[i].reg);
            for (unsigned i = 0; i < inst->result_count && is_loaded; i++)
                if (inst->results[i] && !shape_has_bases(divergence->shapes[inst->results[i]]))
                    grew |= bitset_add(loaded, inst->results[i]);
        }
    }
    return loaded;
}

/* A header that can be run twice, one block of work, and a latch. Lanes that may part at the header could end up in
 * another order, so they must only load. */
static bool has_plain_form(const Function *function, const Divergence *divergence, Loop loop) {
    const Block *header = &function->blocks.items[loop.header];
    if (loop.latch + 1 - loop.header != LOOP_BLOCKS || header->next_count != 2 || header[1].next_count != 1 ||
        header[1].next[0] != loop.latch || MIN(header->next[0], header->next[1]) != loop.header + 1 ||
        MAX(header->next[0], header->next[1]) <= loop.latch)
        return false;
    for (const Block *block = function->blocks.items; block < header; block++)
        for (unsigned i = 0; i < block->next_count; i++)
            if (block->next[i] > loop.header && block->next[i] <= loop.latch) return false;
    FOR_EACH (inst, header[2].insts)
        if (inst->op != OP_POLL && inst->op != OP_JUMP) return false;
    FOR_EACH (inst, header[1].insts) {
        bool is_access = inst->op == OP_LD || (inst->op == OP_ST && !branch_diverges(divergence, header));
        if (is_access ? inst->mods : !inst_is(inst, PURE | ENDS_BLOCK)) return false;
    }
    FOR_EACH (inst, header->insts) {
        if (!inst_is(inst, PURE | ENDS_BLOCK)) return false;
        for (const Inst *later = inst; later < block_end(header); later++)
            for (unsigned i = 0; i < inst->source_count; i++)
                if (assigns(later, inst->sources[i].reg)) return false;
    }
    return true;
}

/* Whether the loop goes on while a counter that grows is short of a fixed bound. */
static bool is_bounded(const Step *steps, const Inst *test, bool goes_on_if, Walk *walk) {
    if (test->op != OP_SETP || test->combine || test->result_count != 1 || !type_is(test->type, T_BITS | T_INT))
        return false;
    walk->counter = steps[test->sources[1].reg].by != 0;
    Step counter = steps[test->sources[walk->counter].reg], bound = steps[test->sources[!walk->counter].reg];
    walk->step = counter.by;
    if (counter.is_unknown || counter.may_wrap || !counter.by || bound.is_unknown || bound.by ||
        type_bits(test->type) < 32)
        return false;
    if (test->mode == MODE_EQ || test->mode == MODE_NE) return goes_on_if == (test->mode == MODE_NE);
    bool is_less = test->mode == MODE_LT || test->mode == MODE_LE || test->mode == MODE_LO || test->mode == MODE_LS;
    return (is_less != walk->counter) == goes_on_if;
}

/* `turns` is 0 unless it is worth it. */
static Walk find_walk(const Function *function, const Divergence *divergence, Loop loop) {
    const Block *header = &function->blocks.items[loop.header];
    Step *steps = xcalloc(function->registers.count, sizeof(Step));
    FOR_EACH_IN_TURN (inst, header)
        for (unsigned i = 0; i < inst->result_count; i++)
            if (inst->results[i]) steps[inst->results[i]] = counter_step(function, header, inst->results[i]);
    Walk walk = {0};
    bool suits_scalars = branch_diverges(divergence, header); /* LLVM can vectorise along a row of integers */
    FOR_EACH_IN_TURN (inst, header) {
        suits_scalars &= !type_is(inst->type, T_FLOAT);
        if (part == header && assigns(inst, block_end(header)->sources[0].reg))
            walk.test = is_bounded(steps, inst, header->next[0] == loop.header + 1, &walk) ? inst : NULL;
        if (inst_is(inst, ACCESS) && (inst->spaces == SPACE_GLOBAL || inst->spaces == SPACE_SHARED)) {
            Shape shape = shape_of_operand(divergence->shapes, inst->sources[0]);
            Step step = steps[inst->sources[0].reg];
            if ((!shape_has_bases(shape) || llabs(shape.stride) > ROW_BYTES) && !step.is_unknown &&
                step.by == access_bytes(inst))
                walk.turns = MAX(walk.turns, MIN(MAX_TURNS, ROW_BYTES / access_bytes(inst)));
        }
        Step step = inst->result_count ? result_step(function, steps, inst) : (Step){0};
        for (unsigned i = 0; i < inst->result_count; i++)
            if (inst->results[i]) steps[inst->results[i]] = step;
    }
    free(steps);
    size_t size = header[0].insts.count + header[1].insts.count;
    return walk.test && !suits_scalars && walk.turns > 1 && walk.turns * size <= MAX_UNROLLED_SIZE ? walk : (Walk){0};
}

static void copy_work(Builder *builder, const Block *block) {
    for (const Inst *inst = block->insts.items; inst < block_end(block); inst++)
        VEC_ADD(*builder->insts, inst_copy(builder->module, inst));
}

/* It goes on only if the old loop would take all the turns. */
static void build_header(Builder *builder, const Block *old, Walk walk, bool goes_on_if) {
    Type type = type_bits(walk.test->type) == 64 ? TY_U64 : TY_U32;
    copy_work(builder, old);
    Inst branch = inst_copy(builder->module, block_end(old));
    Operand left =
        BUILD(builder, typed(OP_SUB, type), walk.test->sources[!walk.counter], walk.test->sources[walk.counter]);
    Operand room = build_compare(builder, goes_on_if ? MODE_GT : MODE_LE, type, left,
                                 immediate((uint64_t)walk.step * (walk.turns - 1)));
    branch.sources[0] = BUILD(builder, typed(goes_on_if ? OP_AND : OP_OR, TY_PRED), branch.sources[0], room);
    VEC_ADD(*builder->insts, branch);
}

static void add_unrolled_loop(Module *module, Function *function, size_t index, Walk walk) {
    uint32_t first = function->loops.items[index].header;
    const Block *old = &function->blocks.items[first];
    bool goes_on_if = old->next[0] == first + 1;
    Block added[LOOP_BLOCKS] = {
        {.next_count = 2}, {.next = {first + 2}, .next_count = 1}, {.next = {first}, .next_count = 1}};
    added[0].next[!goes_on_if] = first + 1;
    added[0].next[goes_on_if] = first + LOOP_BLOCKS;
    build_header(&(Builder){module, function, &added[0].insts, walk.test->place}, old, walk, goes_on_if);
    Builder body = {module, function, &added[1].insts, walk.test->place};
    for (unsigned turn = 0; turn < walk.turns; turn++) {
        if (turn) copy_work(&body, old);
        copy_work(&body, old + 1);
    }
    VEC_ADD(added[1].insts, inst_copy(module, block_end(old + 1)));
    FOR_EACH (inst, old[2].insts) VEC_ADD(added[2].insts, inst_copy(module, inst));

    FOR_EACH (block, function->blocks)
        for (unsigned i = 0; i < block->next_count; i++)
            if (block->next[i] > first || (block->next[i] == first && block == old + 2)) block->next[i] += LOOP_BLOCKS;
    for (unsigned i = 0; i < LOOP_BLOCKS; i++) VEC_ADD(function->blocks, (Block){0});
    Block *place = &function->blocks.items[first];
    memmove(place + LOOP_BLOCKS, place, (function->blocks.count - LOOP_BLOCKS - first) * sizeof(Block));
    memcpy(place, added, sizeof added);

    VEC_ADD(function->loops, (Loop){0});
    Loop *loop = &function->loops.items[index];
    memmove(loop + 1, loop, (function->loops.count - 1 - index) * sizeof(Loop));
    FOR_EACH (other, function->loops) {
        if (other > loop && other->header >= first) other->header += LOOP_BLOCKS;
        if (other < loop && other->header > first) other->header += LOOP_BLOCKS;
        if (other != loop && other->latch >= first) other->latch += LOOP_BLOCKS;
    }
}

bool unroll_row_walks(Module *module, Function *function, Dim3 block) {
    if (!function->loops.count || dim3_volume(block) < WARP_SIZE) return false;
    Divergence divergence = analyse_divergence(&(WarpModel){.block = block}, function);
    size_t count = function->loops.count;
    Walk *walks = xcalloc(count, sizeof(Walk));
    Bitset loaded = find_loaded(function, &divergence); /* rows of uneven length are for one thread at a time */
    for (size_t i = 0; i < count; i++) {
        Loop loop = function->loops.items[i];
        if (has_plain_form(function, &divergence, loop) &&
            !bitset_has(loaded, block_end(&function->blocks.items[loop.header])->sources[0].reg))
            walks[i] = find_walk(function, &divergence, loop);
    }
    free(loaded.words);
    for (size_t i = count; i--;)
        if (walks[i].turns) add_unrolled_loop(module, function, i, walks[i]);
    free(walks);
    divergence_free(&divergence);
    return function->loops.count > count;
}
