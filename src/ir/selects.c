/* selects.c - see make_selects. An arm is a short block of cheap computation that only one branch leads to. Its
 * instructions move ahead of the branch with new results, and a select gives each lane the one that it should have. */
#include "ir/liveness.h"
#include "ir/optimise.h"

enum { MAX_ARM_INSTRUCTIONS = 12 };

typedef struct {
    Reg reg;
    Reg values[2]; /* if the branch's predicate is true, and if it is false */
} Change;

typedef struct {
    Builder builder;
    Divergence divergence;
    uint32_t *ways_in; /* by block */
    VEC(Change) changes;
} Selector;

/* Neighbouring lanes mostly agree on a test of their place, and the back end sees that at little cost. */
static bool tests_data(const Selector *s, const Block *block) {
    if (!branch_diverges(&s->divergence, block)) return false;
    Reg predicate = block_end(block)->sources[0].reg;
    const Inst *test = NULL;
    FOR_EACH (inst, block->insts)
        if (inst->result_count && inst->results[0] == predicate) test = inst;
    if (!test || test->op != OP_SETP) return true;
    return !shape_has_bases(shape_of_operand(s->divergence.shapes, test->sources[0])) ||
           !shape_has_bases(shape_of_operand(s->divergence.shapes, test->sources[1]));
}

static bool is_cheap(const Inst *inst) {
    switch (inst->op) {
    case OP_DIV:
    case OP_REM: return !inst->sources[1].reg && type_is(inst->type, T_INT) && type_bits(inst->type) <= 32;
    case OP_MATH:
    case OP_RCP:
    case OP_SQRT:
    case OP_RSQRT: return false;
    case OP_CVT: return true;
    default: return inst_is(inst, PURE) && inst->rounding <= ROUND_NEAREST;
    }
}

static bool is_arm(const Selector *s, uint32_t index) {
    const Block *block = &s->builder.function->blocks.items[index];
    if (s->ways_in[index] != 1 || !block->next_count || block->next[0] <= index) return false;
    unsigned size = 0;
    for (const Inst *inst = block->insts.items; inst != block_end(block); inst++) {
        if (!is_cheap(inst)) return false;
        size += inst->op != OP_MOV;
    }
    return size <= MAX_ARM_INSTRUCTIONS && block->insts.count <= 2 * (size_t)MAX_ARM_INSTRUCTIONS;
}

static Change *change_of(Selector *s, Reg reg) {
    FOR_EACH (change, s->changes)
        if (change->reg == reg) return change;
    return NULL;
}

static Operand value_in(Selector *s, Operand operand, unsigned way) {
    const Change *change = change_of(s, operand.reg);
    return change ? from_reg(change->values[way]) : operand;
}

static void speculate(Selector *s, uint32_t index, unsigned way) {
    Function *function = s->builder.function;
    const Block *arm = &function->blocks.items[index];
    s->ways_in[index] = 0;
    for (const Inst *inst = arm->insts.items; inst != block_end(arm); inst++) {
        Inst copy = inst_copy(s->builder.module, inst);
        for (unsigned i = 0; i < copy.source_count; i++) copy.sources[i] = value_in(s, copy.sources[i], way);
        for (unsigned i = 0; i < copy.result_count; i++) {
            Reg reg = copy.results[i];
            if (!reg) continue;
            if (!change_of(s, reg)) VEC_ADD(s->changes, (Change){reg, {reg, reg}});
            copy.results[i] = change_of(s, reg)->values[way] =
                function_new_reg(function, function->registers.items[reg]);
        }
        VEC_ADD(*s->builder.insts, copy);
    }
}

/* `join` is where the lanes of both ways may come. What is not live there matters only to those that changed it. */
static void commit_changes(Selector *s, Operand predicate, uint32_t join) {
    FOR_EACH (change, s->changes) {
        Type type = type_of_bits(type_bits(s->builder.function->registers.items[change->reg]));
        Operand value = from_reg(change->values[change->values[0] == change->reg]);
        if (bitset_has(bitset_row(s->divergence.live, join), change->reg))
            value =
                build_select(&s->builder, type, predicate, from_reg(change->values[0]), from_reg(change->values[1]));
        build_move(&s->builder, type, change->reg, value);
    }
    s->changes.count = 0;
}

static Operand negated_if(Selector *s, bool negates, Operand predicate) {
    return negates ? BUILD(&s->builder, typed(OP_NOT, TY_PRED), predicate) : predicate;
}

/* `if`, `if` with `else`, or one step of `&&` or `||`, where the arm on this way is the second test. */
static bool absorb_arm(Selector *s, Block *block, unsigned way) {
    const Block *blocks = s->builder.function->blocks.items, *arm = &blocks[block->next[way]];
    uint32_t other = block->next[!way];
    if (!is_arm(s, block->next[way])) return false;
    bool has_else = arm->next_count == 1 && is_arm(s, other) && blocks[other].next_count == 1 &&
                    blocks[other].next[0] == arm->next[0];
    uint32_t join = has_else ? arm->next[0] : other;
    if (arm->next[0] != join && arm->next[arm->next_count - 1] != join) return false;

    Inst end = block->insts.items[--block->insts.count];
    s->builder.insts = &block->insts;
    s->builder.place = end.place;
    Operand predicate = BUILD(&s->builder, typed(OP_MOV, TY_PRED), end.sources[0]);
    speculate(s, block->next[way], way);
    if (has_else) speculate(s, other, !way);
    if (arm->next_count == 2) {
        unsigned onward = arm->next[0] == join;
        Operand second = negated_if(s, onward, value_in(s, block_end(arm)->sources[0], way));
        end.sources[0] = BUILD(&s->builder, typed(OP_AND, TY_PRED), negated_if(s, way, predicate), second);
        *block = (Block){block->insts, {arm->next[onward], join}, 2};
    } else {
        end = (Inst){.op = OP_JUMP, .place = end.place};
        *block = (Block){block->insts, {join}, 1};
    }
    commit_changes(s, predicate, join);
    VEC_ADD(block->insts, end);
    return true;
}

bool make_selects(Module *module, Function *function, Dim3 block) {
    Selector s = {.builder = {module, function, NULL, {0}},
                  .divergence = analyse_divergence(&(WarpModel){.block = block}, function),
                  .ways_in = xcalloc(function->blocks.count, sizeof(uint32_t))};
    s.ways_in[0] = 1;
    FOR_EACH (each, function->blocks)
        for (unsigned i = 0; i < each->next_count; i++) s.ways_in[each->next[i]]++;
    bool changed = false;
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        Block *each = &function->blocks.items[b];
        if (s.ways_in[b] && tests_data(&s, each)) changed |= absorb_arm(&s, each, 0) || absorb_arm(&s, each, 1);
    }
    divergence_free(&s.divergence);
    free(s.ways_in);
    VEC_FREE(s.changes);
    return changed;
}
