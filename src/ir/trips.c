/* trips.c - runs a loop's counters turn by turn. A value is a constant, or a symbol plus a constant, where a symbol is
 * a register that the loop does not change. That serves `i = threadIdx.x; i < 1024` and `i = first; i < first + 4`. */
#include "ir/trips.h"

#include "ir/eval.h"
#include "ir/liveness.h"

enum { DEEPEST_DEFINITION = 10 };
#define NO_LIMIT ((int64_t)INT32_MAX)

typedef struct {
    bool is_known;
    Reg symbol;
    uint64_t offset;
} Term;

typedef struct {
    const Function *function;
    Inst *const *definitions;
    Loop loop;
    Dim3 block;
    bool *is_assigned; /* by Reg: in the loop */
    Term *terms;       /* by Reg, for those */
    unsigned exits;
    /* The first test that compared a symbol with itself, and the offsets that it passed with. */
    const Inst *passed;
    Term passed_with[2];
} Counter;

static bool is_plain_integer(const Counter *c, const Inst *inst) {
    return inst && is_integer_computation(inst) &&
           type_bits(c->function->registers.items[inst->results[0]]) == type_bits(inst_result_type(inst, 0));
}

/* The register lies between 0 and this, unless it is NO_LIMIT. */
static int64_t limit_of(const Counter *c, Operand operand, unsigned depth) {
    if (!operand.reg) return (int64_t)MIN(operand.bits, (uint64_t)NO_LIMIT);
    const Inst *inst = c->definitions[operand.reg];
    if (!is_plain_integer(c, inst) || type_bits(inst->type) < 32 || depth == DEEPEST_DEFINITION) return NO_LIMIT;
    if (inst->op == OP_SPECIAL) {
        uint32_t extents[] = {c->block.x, c->block.y, c->block.z};
        if (inst->index <= SPECIAL_TID_Z && extents[inst->index]) return extents[inst->index] - 1;
        return inst->index == SPECIAL_LANEID ? WARP_SIZE - 1 : NO_LIMIT;
    }
    if (!inst->source_count || inst->source_count > 2 || type_bits(inst_source_type(inst, 0)) < 32) return NO_LIMIT;
    Operand second = inst->sources[inst->source_count - 1];
    int64_t a = limit_of(c, inst->sources[0], depth + 1), b = limit_of(c, second, depth + 1);
    if (inst->op == OP_AND) return MIN(a, b);
    if (a == NO_LIMIT || b == NO_LIMIT) return NO_LIMIT;
    switch (inst->op) {
    case OP_MOV:
    case OP_CVT: return a;
    case OP_ADD: return MIN(a + b, NO_LIMIT);
    case OP_MUL: return MIN(a * b, NO_LIMIT);
    case OP_SHL: return b < 32 ? MIN(a << b, NO_LIMIT) : NO_LIMIT;
    case OP_SHR: return second.reg ? a : a >> MIN(b, 32);
    case OP_DIV: return second.reg || !b ? NO_LIMIT : a / b;
    case OP_REM: return second.reg || !b ? NO_LIMIT : b - 1;
    default: return NO_LIMIT;
    }
}

static Term result_of(const Counter *c, const Inst *inst, unsigned depth);

static Term term_of(const Counter *c, Operand operand, unsigned depth) {
    if (!operand.reg) return (Term){true, 0, operand.bits};
    if (c->is_assigned[operand.reg]) return depth ? (Term){0} : c->terms[operand.reg];
    const Inst *inst = c->definitions[operand.reg];
    if (!inst) return (Term){0};
    Term term = depth < DEEPEST_DEFINITION ? result_of(c, inst, depth + 1) : (Term){0};
    return term.is_known ? term : (Term){true, operand.reg, 0};
}

static Term result_of(const Counter *c, const Inst *inst, unsigned depth) {
    if (!is_plain_integer(c, inst)) return (Term){0};
    Term terms[MAX_COMPUTED_SOURCES] = {0};
    uint64_t offsets[MAX_COMPUTED_SOURCES] = {0}, value = 0;
    bool has_symbol = false, is_invariant = c->definitions[inst->results[0]] != NULL;
    for (unsigned i = 0; i < inst->source_count; i++) {
        Reg reg = inst->sources[i].reg;
        terms[i] = term_of(c, inst->sources[i], depth);
        if (!terms[i].is_known) return (Term){0};
        offsets[i] = terms[i].offset;
        has_symbol |= terms[i].symbol != 0;
        is_invariant &= !c->is_assigned[reg] || (terms[i].symbol == reg && !terms[i].offset);
    }
    bool is_sum = (inst->op == OP_ADD && !(terms[0].symbol && terms[1].symbol)) ||
                  (inst->op == OP_SUB && !terms[1].symbol) || inst->op == OP_MOV;
    Reg symbol = terms[0].symbol | terms[1].symbol;
    is_sum = is_sum && type_bits(c->function->registers.items[symbol]) == type_bits(inst->type);
    if ((!has_symbol || is_sum) && ir_eval(inst, offsets, &value)) return (Term){true, symbol, value};
    return (Term){is_invariant, inst->results[0], 0};
}

static Term compared(const Inst *test, int64_t a, int64_t b) {
    uint64_t holds = 0;
    bool is_known = ir_eval(test, (uint64_t[]){(uint64_t)a, (uint64_t)b}, &holds);
    return (Term){is_known, 0, holds};
}

static Term compare_ranges(const Counter *c, const Inst *test, const Term terms[2]) {
    int64_t lows[2], highs[2];
    for (unsigned i = 0; i < 2; i++) {
        lows[i] = sign_extend(terms[i].offset, type_bits(test->type));
        if (lows[i] > NO_LIMIT || lows[i] < (type_is_signed(test->type) ? -NO_LIMIT : 0)) return (Term){0};
        int64_t limit = terms[i].symbol ? limit_of(c, from_reg(terms[i].symbol), 0) : 0;
        highs[i] = lows[i] + limit;
        if (limit == NO_LIMIT || highs[i] >= NO_LIMIT) return (Term){0};
    }
    Term one = compared(test, lows[0], highs[1]), other = compared(test, highs[0], lows[1]);
    return one.offset == other.offset ? one : (Term){0};
}

/* Once `x + a < x + b` has held, nothing between them wraps. One step past the end of `<=` wraps only in a loop that
 * never ends. */
static Term compare_offsets(Counter *c, const Inst *test, const Term terms[2], bool stays_if) {
    if (!terms[0].symbol || !terms[1].symbol || (c->passed && c->passed != test) ||
        !same_value(c->definitions, from_reg(terms[0].symbol), from_reg(terms[1].symbol)))
        return (Term){0};
    if (!c->passed) {
        c->passed = test;
        memcpy(c->passed_with, terms, sizeof c->passed_with);
        return (Term){0};
    }
    unsigned bits = type_bits(test->type), moving = terms[0].offset == c->passed_with[0].offset;
    uint64_t end = terms[!moving].offset;
    int64_t first = sign_extend(c->passed_with[moving].offset - end, bits),
            now = sign_extend(terms[moving].offset - end, bits), middle = NO_LIMIT / 2;
    if (c->passed_with[!moving].offset != end || c->passed_with[0].symbol != terms[0].symbol ||
        c->passed_with[1].symbol != terms[1].symbol || first <= -middle || first >= middle || !first)
        return (Term){0};
    Term began = moving ? compared(test, middle, middle + first) : compared(test, middle + first, middle);
    int64_t past = first < 0 ? now : -now;
    bool is_between = first < 0 ? now >= first : now <= first;
    bool steps_past = past == 1 && c->exits == 1 && compared(test, middle, middle).offset == stays_if;
    if (began.offset != stays_if || !is_between || (past > 0 && !steps_past)) return (Term){0};
    return moving ? compared(test, middle, middle + now) : compared(test, middle + now, middle);
}

static bool leaves(const Counter *c, uint32_t block) { return block > c->loop.latch; }

static Term result_in(Counter *c, const Block *block, const Inst *inst) {
    Term result = result_of(c, inst, 0);
    if (inst->op != OP_SETP || (result.is_known && !result.symbol) || !is_plain_integer(c, inst) || inst->combine ||
        inst->mode == MODE_EQ || inst->mode == MODE_NE || type_bits(inst->type) < 32)
        return result;
    Term terms[] = {term_of(c, inst->sources[0], 0), term_of(c, inst->sources[1], 0)};
    if (!terms[0].is_known || !terms[1].is_known) return result;
    result = compare_ranges(c, inst, terms);
    bool decides_exit = inst + 1 == block_end(block) && block->next_count == 2 &&
                        inst[1].sources[0].reg == inst->results[0] &&
                        leaves(c, block->next[0]) != leaves(c, block->next[1]);
    return result.is_known || !decides_exit ? result : compare_offsets(c, inst, terms, leaves(c, block->next[1]));
}

/* Whether it runs exactly once in each turn that comes to the latch. */
static bool runs_once(const Counter *c, uint32_t index) {
    for (uint32_t b = c->loop.header; b < c->loop.latch; b++) {
        const Block *block = &c->function->blocks.items[b];
        for (unsigned i = 0; i < block->next_count; i++) {
            uint32_t next = block->next[i];
            if (b < index ? next > index && !leaves(c, next) : next <= index) return false;
        }
    }
    return true;
}

/* The one block that leads into the loop, which it must do at the header; else NULL. */
static const Block *find_entry(const Counter *c) {
    const Block *entry = NULL;
    for (uint32_t b = 0; b < c->loop.header; b++) {
        const Block *block = &c->function->blocks.items[b];
        for (unsigned i = 0; i < block->next_count; i++) {
            if (block->next[i] < c->loop.header || leaves(c, block->next[i])) continue;
            if (entry || block->next[i] != c->loop.header) return NULL;
            entry = block;
        }
    }
    return entry;
}

static void start_terms(Counter *c, const Block *entry) {
    for (uint32_t b = c->loop.header; b <= c->loop.latch; b++) {
        const Block *block = &c->function->blocks.items[b];
        for (unsigned i = 0; i < block->next_count; i++) c->exits += leaves(c, block->next[i]);
        c->exits += !block->next_count;
        FOR_EACH (inst, block->insts)
            for (unsigned i = 0; i < inst->result_count; i++) c->is_assigned[inst->results[i]] = true;
    }
    c->is_assigned[0] = false;
    FOR_EACH (inst, entry->insts)
        for (unsigned i = 0; i < inst->result_count; i++)
            if (c->is_assigned[inst->results[i]]) c->terms[inst->results[i]] = result_of(c, inst, 1);
}

static Trips run_turns(Counter *c, const bool *is_once, uint64_t *undecided) {
    for (unsigned turn = 0; turn <= MAX_TRIPS; turn++) {
        for (uint32_t b = 0; b < c->loop.latch - c->loop.header; b++) {
            const Block *block = &c->function->blocks.items[c->loop.header + b];
            FOR_EACH (inst, block->insts) {
                Term term = is_once[b] ? result_in(c, block, inst) : (Term){0};
                for (unsigned i = 0; i < inst->result_count; i++) c->terms[inst->results[i]] = term;
            }
            if (!is_once[b] || block->next_count != 2 || leaves(c, block->next[0]) == leaves(c, block->next[1]))
                continue;
            Term test = term_of(c, block_end(block)->sources[0], 0);
            if (!test.is_known || test.symbol)
                undecided[b] |= 1ULL << turn % MAX_TRIPS;
            else if (leaves(c, block->next[!(test.offset & 1)]))
                return (Trips){true, c->loop.header + b, turn, undecided[b]};
        }
    }
    return (Trips){0};
}

Trips count_trips(const Function *function, Inst *const *definitions, Loop loop, Dim3 block) {
    Counter c = {.function = function, .definitions = definitions, .loop = loop, .block = block};
    const Block *entry = find_entry(&c);
    if (!entry) return (Trips){0};
    uint32_t length = loop.latch - loop.header;
    c.is_assigned = xcalloc(function->registers.count, sizeof(bool));
    c.terms = xcalloc(function->registers.count, sizeof(Term));
    bool *is_once = xcalloc(length, sizeof(bool));
    uint64_t *undecided = xcalloc(length, sizeof *undecided);
    for (uint32_t b = 0; b < length; b++) is_once[b] = runs_once(&c, loop.header + b);
    start_terms(&c, entry);
    Trips trips = run_turns(&c, is_once, undecided);
    void *tables[] = {c.is_assigned, c.terms, is_once, undecided};
    for (size_t i = 0; i < COUNT_OF(tables); i++) free(tables[i]);
    return trips;
}
