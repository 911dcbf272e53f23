/* ranges.c - interval analysis with widening. A register has one range for the whole function, as a signed number of
 * its width, and a use narrows that by the branches that lead to it. */
#include "ir/ranges.h"

#include "ir/eval.h"
#include "ir/liveness.h"

#include <string.h>

enum { MAX_ROUNDS = 32, NARROWINGS = 2, DEEPEST_CONDITION = 4 };

/* Wherever it applies, the register stands in this relation to the other operand. */
typedef struct {
    Reg reg;
    Mode relation;
    Type type;
    Operand other;
    uint32_t outer; /* the next that applies, or 0 */
} Condition;

struct RangeAnalysis {
    Function *function;
    Inst **definitions;
    VEC(Condition) conditions;
    uint32_t *innermost; /* by block: the first of its conditions */
    bool *is_compared;   /* by Reg */
};

typedef struct {
    const RangeAnalysis *analysis;
    const Range *inputs;
    Range *ranges, *assigned; /* by Reg: what holds, and what this round has assigned */
    bool *was_read;           /* in this round */
    uint32_t block;
    bool changed, drops_safe;
} Round;

static Range meet(Range a, Range b) { return (Range){MAX(a.low, b.low), MIN(a.high, b.high)}; }

/* The same low bits, as a number in this range. */
static Range wrapped(Range a, Range all) { return range_is_empty(a) || range_holds(all, a) ? a : all; }

static unsigned register_bits(const RangeAnalysis *p, Reg reg) { return type_bits(p->function->registers.items[reg]); }

static Range plain_range(const Round *r, Operand operand, unsigned bits) {
    if (!operand.reg) return (Range){sign_extend(operand.bits, bits), sign_extend(operand.bits, bits)};
    r->was_read[operand.reg] = true;
    return wrapped(r->ranges[operand.reg], signed_range(bits));
}

static Range under_condition(const Round *r, Range a, const Condition *c) {
    Range b = plain_range(r, c->other, type_bits(c->type));
    if (range_is_empty(b)) return b;
    if (c->relation == MODE_EQ) return meet(a, b);
    if (c->relation == MODE_NE)
        return b.low < b.high ? a : (Range){a.low + (a.low == b.low), a.high - (a.high == b.low)};
    bool is_below = c->relation == MODE_LT || c->relation == MODE_LE,
         is_strict = c->relation == MODE_LT || c->relation == MODE_GT;
    if (!type_is_signed(c->type)) { /* a negative number is then above all others */
        if (b.low < 0 || (!is_below && a.low < 0)) return a;
        a.low = MAX(a.low, 0);
    }
    return meet(a, is_below ? (Range){a.low, b.high - is_strict} : (Range){b.low + is_strict, a.high});
}

static Range range_here(const Round *r, Operand operand, unsigned bits) {
    const RangeAnalysis *p = r->analysis;
    Range a = plain_range(r, operand, bits);
    if (!p->is_compared[operand.reg] || bits != register_bits(p, operand.reg)) return a;
    for (uint32_t i = p->innermost[r->block]; i && !range_is_empty(a); i = p->conditions.items[i].outer)
        if (p->conditions.items[i].reg == operand.reg) a = under_condition(r, a, &p->conditions.items[i]);
    return a;
}

static Range special_range(const Range *inputs, Special special) {
    if (special == SPECIAL_LANEID) return (Range){0, 2 * WARP_SIZE - 1};
    if (special > SPECIAL_NCTAID_Z) return range_of_type(TY_U32);
    Range extent = inputs[(special >= SPECIAL_CTAID_X ? GRID_AXES : 0) + special % GRID_AXES];
    return special / GRID_AXES % 2 ? extent : (Range){0, extent.high - 1};
}

/* For the operations that take their sources as the numbers that their type makes of them. */
static Range ordered_result(const Inst *inst, Range a, Range b, Range unknown) {
    a = wrapped(a, range_of_type(inst_source_type(inst, 0)));
    if (inst->op == OP_CVT) return a;
    if (inst->op == OP_ABS) return (Range){0, MAX(-a.low, a.high)};
    b = wrapped(b, range_of_type(inst_source_type(inst, 1)));
    switch (inst->op) {
    case OP_MIN: return (Range){MIN(a.low, b.low), MIN(a.high, b.high)};
    case OP_MAX: return (Range){MAX(a.low, b.low), MAX(a.high, b.high)};
    case OP_SHR: {
        unsigned least = (unsigned)MIN(b.low, 64), most = (unsigned)MIN(b.high, 64);
        return (Range){MIN(a.low >> least, a.low >> most), MAX(a.high >> least, a.high >> most)};
    }
    case OP_DIV:
        return b.low <= 0 ? unknown : (Range){MIN(a.low / b.low, a.low / b.high), MAX(a.high / b.low, a.high / b.high)};
    case OP_REM: return b.low <= 0 ? unknown : meet((Range){1 - b.high, b.high - 1}, range_join(a, (Range){0, 0}));
    default: { /* the high half of a product, which is how a constant divides */
        if (type_bits(inst->type) > 32) return unknown;
        Range whole = range_product(a, b);
        return (Range){whole.low >> type_bits(inst->type), whole.high >> type_bits(inst->type)};
    }
    }
}

static Range result_range(const Round *r, const Inst *inst, Range unknown) {
    if (inst->op == OP_SPECIAL) return special_range(r->inputs, inst->index);
    if (inst->op == OP_ARGUMENT && inst->site) return r->inputs[inst->site];
    if (!is_integer_computation(inst) || !inst->source_count || inst->type == TY_PRED || inst->op == OP_SETP)
        return unknown;
    unsigned second = inst->source_count > 1;
    Range a = range_here(r, inst->sources[0], type_bits(inst_source_type(inst, 0))),
          b = range_here(r, inst->sources[second], type_bits(inst_source_type(inst, second)));
    if (inst->op == OP_SELP) return range_join(a, b);
    if (range_is_empty(a) || range_is_empty(b)) return EMPTY_RANGE;
    if (inst->op == OP_BFE) {
        bool is_short = !type_is_signed(inst->type) && !inst->sources[2].reg && inst->sources[2].bits < 32;
        return is_short ? (Range){0, (1LL << inst->sources[2].bits) - 1} : unknown;
    }
    if (inst->source_count > 2) return unknown;
    switch (inst->op) {
    case OP_MOV: return a;
    case OP_ADD: return (Range){a.low + b.low, a.high + b.high};
    case OP_SUB: return (Range){a.low - b.high, a.high - b.low};
    case OP_NEG: return (Range){-a.high, -a.low};
    case OP_NOT: return (Range){~a.high, ~a.low};
    case OP_MUL: return inst->mode == MODE_HI ? ordered_result(inst, a, b, unknown) : range_product(a, b);
    case OP_SHL:
        if (b.low < 0 || b.high >= type_bits(inst->type)) return unknown;
        return range_product(a, (Range){(__int128)1 << b.low, (__int128)1 << b.high});
    case OP_AND:
        if (a.low < 0 && b.low < 0) return unknown;
        return (Range){0, a.low < 0 ? b.high : b.low < 0 ? a.high : MIN(a.high, b.high)};
    case OP_OR:
    case OP_XOR: return a.low < 0 || b.low < 0 ? unknown : (Range){0, a.high + b.high};
    case OP_POPC:
    case OP_CLZ: return (Range){0, type_bits(inst->type)};
    case OP_CVT:
    case OP_ABS:
    case OP_MIN:
    case OP_MAX:
    case OP_SHR:
    case OP_DIV:
    case OP_REM: return ordered_result(inst, a, b, unknown);
    default: return unknown;
    }
}

/* A range that grows after it was read belongs to a loop, and goes to its limit at once. */
static void assign(Round *r, const Inst *inst, unsigned index) {
    Reg reg = inst->results[index];
    Type type = inst_result_type(inst, index);
    unsigned bits = register_bits(r->analysis, reg);
    Range all = signed_range(bits), value = all, *known = &r->ranges[reg];
    if (type_is(type, T_BITS | T_INT)) { /* a wider register gets it extended */
        Range own = type_bits(type) < bits ? range_of_type(type) : all;
        value = wrapped(result_range(r, inst, own), own);
    }
    r->assigned[reg] = range_join(r->assigned[reg], value);
    if (r->analysis->definitions[reg]) *known = value;
    if (range_is_empty(value) || (!range_is_empty(*known) && range_holds(*known, value))) return;
    r->changed |= r->was_read[reg];
    if (r->was_read[reg] && !range_is_empty(*known))
        value = (Range){value.low < known->low ? all.low : value.low, value.high > known->high ? all.high : value.high};
    *known = range_join(*known, value);
}

/* Returns the hazards that may occur, once the ranges have settled. */
static HazardSet run_round(Round *r) {
    const Function *function = r->analysis->function;
    HazardSet unsafe = 0;
    r->changed = false;
    memset(r->was_read, 0, function->registers.count);
    for (Reg reg = 0; reg < function->registers.count; reg++) r->assigned[reg] = EMPTY_RANGE;
    for (r->block = 0; r->block < function->blocks.count; r->block++) {
        FOR_EACH (inst, function->blocks.items[r->block].insts) {
            HazardTest test = hazard_test(inst);
            if (test.kind) {
                Range a = range_here(r, test.operands[0], type_bits(test.operand_type)),
                      b = range_here(r, test.operands[1], type_bits(test.operand_type));
                if (!range_is_empty(a) && !range_is_empty(b) && hazard_may_occur(test, a, b))
                    unsafe |= 1ULL << inst->hazard.bucket;
                else if (r->drops_safe)
                    inst->hazard = (Hazard){0};
            }
            for (unsigned i = 0; i < inst->result_count; i++)
                if (inst->results[i]) assign(r, inst, i);
        }
    }
    return unsafe;
}

/* A register that can be read before it is assigned may hold anything. */
static void restart_from(Round *r, Bitset unassigned) {
    for (Reg reg = 1; reg < r->analysis->function->registers.count; reg++)
        r->ranges[reg] = bitset_has(unassigned, reg) ? signed_range(register_bits(r->analysis, reg)) : r->assigned[reg];
}

static bool settle(Round *r) {
    for (unsigned i = 0; i < MAX_ROUNDS; i++) {
        run_round(r);
        if (!r->changed) return true;
    }
    return false;
}

/* Starting again from what was assigned takes back some of the widening. */
static HazardSet judge_hazards(const RangeAnalysis *p, const Range *inputs, bool drops_safe) {
    size_t count = p->function->registers.count;
    Round r = {p, inputs, xcalloc(count, sizeof(Range)), xcalloc(count, sizeof(Range)),
               .was_read = xcalloc(count, sizeof(bool))};
    Bitset live = live_registers(p->function);
    for (Reg reg = 0; reg < count; reg++) r.assigned[reg] = EMPTY_RANGE;
    bool has_settled = true;
    for (unsigned i = 0; i <= NARROWINGS && has_settled; i++) {
        restart_from(&r, live);
        has_settled = settle(&r);
    }
    r.drops_safe = drops_safe;
    HazardSet safe = has_settled ? ~run_round(&r) : 0;
    void *tables[] = {r.ranges, r.assigned, r.was_read, live.words};
    for (size_t i = 0; i < COUNT_OF(tables); i++) free(tables[i]);
    return safe;
}

HazardSet find_safe_hazards(const RangeAnalysis *analysis, const Range *inputs) {
    return judge_hazards(analysis, inputs, false);
}

static void add_comparison(RangeAnalysis *p, uint32_t block, const Inst *test, bool holds) {
    static const Mode relations[][2] = {
        /* if it fails, and if it holds */
        [MODE_EQ] = {MODE_NE, MODE_EQ}, [MODE_NE] = {MODE_EQ, MODE_NE}, [MODE_LT] = {MODE_GE, MODE_LT},
        [MODE_LE] = {MODE_GT, MODE_LE}, [MODE_GT] = {MODE_LE, MODE_GT}, [MODE_GE] = {MODE_LT, MODE_GE}};
    static const Mode mirrored[] = {[MODE_EQ] = MODE_EQ, [MODE_NE] = MODE_NE, [MODE_LT] = MODE_GT,
                                    [MODE_LE] = MODE_GE, [MODE_GT] = MODE_LT, [MODE_GE] = MODE_LE};
    Mode mode = test->mode >= MODE_LO ? test->mode - MODE_LO + MODE_LT : test->mode;
    if (test->combine || mode > MODE_GE || (mode != test->mode && type_is_signed(test->type))) return;
    Mode relation = relations[mode][holds];
    for (unsigned i = 0; i < 2; i++, relation = mirrored[relation]) {
        Reg reg = test->sources[i].reg;
        if (!p->definitions[reg] || register_bits(p, reg) != type_bits(test->type)) continue;
        VEC_ADD(p->conditions, (Condition){reg, relation, test->type, test->sources[!i], p->innermost[block]});
        p->innermost[block] = (uint32_t)p->conditions.count - 1;
        p->is_compared[reg] = true;
    }
}

/* `a && b` is a predicate that one way sets to false and the other to b. So if it holds, the lane came that other way.
 * Returns that block and sets `predicate` to b, if there is just one such way. */
static const Block *only_way(const RangeAnalysis *p, uint32_t to, Operand *predicate, bool holds) {
    const Inst *copy = p->definitions[predicate->reg];
    const Block *blocks = p->function->blocks.items, *way = NULL;
    if (!copy || copy->op != OP_MOV || copy < blocks[to].insts.items || copy > block_end(&blocks[to])) return NULL;
    for (const Block *from = blocks; from < blocks + p->function->blocks.count; from++) {
        if (!from->next_count || (from->next[0] != to && from->next[from->next_count - 1] != to)) continue;
        const Inst *last = NULL;
        FOR_EACH (inst, from->insts)
            if (inst->result_count && inst->results[0] == copy->sources[0].reg) last = inst;
        if (!last || last->op != OP_MOV || from >= &blocks[to]) return NULL;
        if (!last->sources[0].reg && (last->sources[0].bits & 1) != holds) continue;
        if (way) return NULL;
        way = from;
        *predicate = last->sources[0];
    }
    return way;
}

static void add_conditions(RangeAnalysis *p, uint32_t from, uint32_t block, Operand predicate, bool holds,
                           unsigned depth) {
    const Inst *inst = p->definitions[predicate.reg];
    if (!inst || !is_integer_computation(inst) || depth > DEEPEST_CONDITION) return;
    const Operand *s = inst->sources;
    Operand last_test = predicate;
    const Block *way = p->innermost[block] == p->innermost[from] ? only_way(p, from, &last_test, holds) : NULL;
    if (way) {
        from = (uint32_t)(way - p->function->blocks.items);
        p->innermost[block] = p->innermost[from];
        add_conditions(p, from, block, last_test, holds, depth + 1);
    }
    if (inst->op == OP_SETP) add_comparison(p, block, inst, holds);
    if (inst->op == OP_NOT) add_conditions(p, from, block, s[0], !holds, depth + 1);
    if (inst->op == OP_XOR && !s[1].reg) add_conditions(p, from, block, s[0], holds != (s[1].bits & 1), depth + 1);
    for (unsigned i = 0; i < 2 && inst->op == (holds ? OP_AND : OP_OR); i++)
        add_conditions(p, from, block, s[i], holds, depth + 1);
}

/* A block has the conditions that all ways to it share. They form a tree, in which inner ones have greater numbers.
 * Unless a loop has one way in, what holds at its header need not hold when it comes round. */
static void find_conditions(RangeAnalysis *p) {
    const Function *function = p->function;
    uint32_t count = (uint32_t)function->blocks.count;
    bool *is_reached = xcalloc(count, sizeof(bool));
    for (uint32_t b = 0; b < count; b++)
        for (unsigned i = 0; i < function->blocks.items[b].next_count; i++)
            FOR_EACH (loop, function->loops) {
                uint32_t next = function->blocks.items[b].next[i];
                is_reached[loop->header] |= b < loop->header && next > loop->header && next <= loop->latch;
            }
    VEC_ADD(p->conditions, (Condition){0});
    for (uint32_t b = 0; b < count; b++) {
        const Block *block = &function->blocks.items[b];
        for (unsigned i = 0; i < block->next_count; i++) {
            uint32_t next = block->next[i], one = p->innermost[next], *other = &p->innermost[next];
            if (next <= b) continue;
            *other = p->innermost[b];
            if (block->next_count == 2) add_conditions(p, b, next, block_end(block)->sources[0], !i, 0);
            while (is_reached[next] && one != *other)
                *(one > *other ? &one : other) = p->conditions.items[MAX(one, *other)].outer;
            is_reached[next] = true;
        }
    }
    free(is_reached);
}

RangeAnalysis *range_analysis_new(Function *function) {
    RangeAnalysis *p = xcalloc(1, sizeof *p);
    *p = (RangeAnalysis){function, sole_definitions(function),
                         .innermost = xcalloc(function->blocks.count, sizeof(uint32_t)),
                         .is_compared = xcalloc(function->registers.count, sizeof(bool))};
    find_conditions(p);
    return p;
}

void range_analysis_free(RangeAnalysis *p) {
    VEC_FREE(p->conditions);
    void *tables[] = {(void *)p->definitions, p->innermost, p->is_compared, p};
    for (size_t i = 0; i < COUNT_OF(tables); i++) free(tables[i]);
}

void drop_impossible_hazards(Function *function) {
    if (!has_hazards(function)) return;
    Range block = {1, MAX_BLOCK_THREADS}, grid = {1, INT32_MAX};
    RangeAnalysis *p = range_analysis_new(function);
    judge_hazards(p, (Range[]){block, block, block, grid, grid, grid}, true);
    range_analysis_free(p);
}
