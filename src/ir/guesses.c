/* guesses.c - what an interior version assumes, and the test of it.
 * A value is congruent to a sum over unknowns. If that sum fits the value's type for all that the unknowns can be, the
 * two are equal. So every assumption comes down to sums that must not be negative, which 64 bits hold exactly. */
#include "ir/eval.h"
#include "ir/interior.h"

enum { WIDEST_BORDER = 32, NARROWEST_ROW = 128, MAX_DIVIDED_STRIDE = 4, MAX_FACTOR = 1 << 16 };
#define MAX_UNKNOWN (1LL << 40)

void describe_new_registers(Guesses *g) {
    while (g->shapes.count < g->early.function->registers.count) {
        VEC_ADD(g->shapes, shape_varying());
        VEC_ADD(g->marks, 0);
    }
}

static Operand build_early(Guesses *g, Inst shape, unsigned count, const Operand *sources) {
    shape.result_count = 0;
    Operand result = build_inst(&g->early, shape, count, sources);
    describe_new_registers(g);
    g->shapes.items[result.reg] =
        shape_of_results(g->model, g->early.function, g->shapes.items, &VEC_LAST(*g->early.insts));
    for (unsigned i = 0; i < count; i++) g->marks.items[result.reg] |= g->marks.items[sources[i].reg] & ON_PLACE;
    return result;
}
#define EARLY(g, shape, ...)                                                                                           \
    build_early(g, shape, sizeof((Operand[]){__VA_ARGS__}) / sizeof(Operand), (Operand[]){__VA_ARGS__})

Fact fact_of_early(Operand early, Type type) {
    int64_t constant = type == TY_PRED ? early.bits != 0 : sign_extend(early.bits, type_bits(type));
    return (Fact){true, true, early.reg ? linear_unknown(early.reg) : linear_constant(constant), early};
}

Fact fact_of_constant_load(Guesses *g, const Inst *load, Operand early_address) {
    return fact_of_early(EARLY(g, *load, early_address), load->type);
}

static Linear plus(Linear sum, int64_t constant) {
    linear_add(&sum, &(Linear){.constant = constant}, 1);
    return sum;
}

static Counter *counter_of(const Guesses *g, Term term) {
    return term.unknown < FIRST_COUNTER ? NULL : &g->counters.items[term.unknown - FIRST_COUNTER];
}

/* What the terms with a positive factor depend on, and then the others. A counter counts as its start. */
static void find_dependence(const Guesses *g, const Linear *sum, bool negated, unsigned on[2]) {
    for (unsigned i = 0; i < sum->count; i++) {
        const Counter *counter = counter_of(g, sum->terms[i]);
        bool is_negative = (sum->terms[i].factor < 0) != negated;
        if (counter)
            find_dependence(g, &counter->start, is_negative, on);
        else
            on[is_negative] |= g->marks.items[sum->terms[i].unknown] & ON_PLACE;
    }
}

/* 1 if it grows with the thread's place in the grid, -1 if it falls, else 0. */
static int direction_of(const Guesses *g, const Linear *sum) {
    unsigned on[2] = {0};
    find_dependence(g, sum, false, on);
    return on[0] == ON_PLACE && !on[1] ? 1 : on[1] == ON_PLACE && !on[0] ? -1 : 0;
}

static bool is_same_everywhere(const Guesses *g, const Linear *sum) {
    unsigned on[2] = {0};
    find_dependence(g, sum, false, on);
    return !on[0] && !on[1];
}

static bool is_moderate(const Linear *sum) {
    for (unsigned i = 0; i < sum->count; i++)
        if (sum->terms[i].factor < -MAX_FACTOR || sum->terms[i].factor > MAX_FACTOR) return false;
    return sum->constant >= -MAX_UNKNOWN && sum->constant <= MAX_UNKNOWN;
}

static bool assume_fits(Guesses *g, const Linear *sum, Type type);

/* These are false if no test before the stretch could show it. A counter gives way to the worse end of its range. */
static bool assume_not_negative(Guesses *g, Linear sum) {
    if (!is_moderate(&sum)) return false;
    const Counter *counter = sum.count ? counter_of(g, sum.terms[sum.count - 1]) : NULL;
    if (!counter) {
        VEC_ADD(g->assumed, sum);
        return sum.count || sum.constant >= 0;
    }
    if (!counter->type || g->block <= counter->loop.header || g->block > counter->loop.latch) return false;
    int64_t factor = sum.terms[--sum.count].factor;
    return linear_add(&sum, (factor > 0) == (counter->step > 0) ? &counter->start : &counter->limit, factor) &&
           assume_not_negative(g, sum);
}

static bool assume_at_least(Guesses *g, Linear greater, const Linear *less, int64_t gap) {
    return linear_add(&greater, less, -1) && assume_not_negative(g, plus(greater, -gap));
}

static bool assume_fits(Guesses *g, const Linear *sum, Type type) {
    if (!is_moderate(sum)) return false;
    for (unsigned i = 0; i < sum->count; i++) { /* a counter stays in its range only if it cannot wrap */
        const Counter *counter = counter_of(g, sum->terms[i]);
        if (!counter) continue;
        Linear beyond = plus(counter->limit, counter->step), before = counter->limit;
        if (!counter->type || !assume_fits(g, &counter->start, counter->type) ||
            !assume_fits(g, &beyond, counter->type) || !assume_fits(g, &before, counter->type))
            return false;
    }
    bool is_wide = type_bits(type) == 64;
    if (!type_is_signed(type) && !assume_not_negative(g, *sum)) return false;
    return is_wide || (assume_not_negative(g, plus(*sum, -(int64_t)INT32_MIN)) &&
                       assume_at_least(g, linear_constant(INT32_MAX), sum, 0));
}

static bool assume_order(Guesses *g, const Linear *greater, const Linear *less, int64_t gap, Type type) {
    return assume_fits(g, greater, type) && assume_fits(g, less, type) && assume_at_least(g, *greater, less, gap);
}

static bool becomes(Inst *inst, Operand value) {
    *inst = (Inst){.op = OP_MOV,
                   .type = inst_result_type(inst, 0),
                   .place = inst->place,
                   .result_count = 1,
                   .source_count = 1,
                   .results = inst->results,
                   .sources = inst->sources};
    inst->sources[0] = value;
    return true;
}

/* Which of its two sources is a coordinate while the other is a bound, or -1. */
static int coordinate_among(const Guesses *g, const Inst *inst, const Fact *sources) {
    for (int i = 0; i < 2; i++)
        if (direction_of(g, &sources[i].sum) && is_same_everywhere(g, &sources[!i].sum) &&
            shape_of_operand(g->shapes.items, inst->sources[i]).kind <= SHAPE_AFFINE)
            return i;
    return -1;
}

/* Equality is tested in the signed range, which serves for any type. */
static Type compared_type(const Inst *test) {
    bool is_signed = test->mode <= MODE_NE || (type_is_signed(test->type) && test->mode < MODE_LO);
    return type_bits(test->type) == 64 ? (is_signed ? TY_S64 : TY_U64) : (is_signed ? TY_S32 : TY_U32);
}

/* Its answer when the first source is less than, equal to or greater than the second. */
static bool answer_for(const Inst *test, int order) {
    uint64_t answer = 0;
    Inst as_unsigned = *test;
    as_unsigned.type = TY_U32;
    ir_eval(&as_unsigned, (uint64_t[]){(uint64_t)(order + 1), 1, 0}, &answer);
    return answer;
}

/* A small constant or a radius marks the lower edge, and anything else the upper. */
static bool guess_comparison(Guesses *g, Inst *test, const Fact *sources) {
    int moving = coordinate_among(g, test, sources);
    if (moving < 0) return false;
    const Linear *bound = &sources[!moving].sum;
    bool is_above =
        bound->count ? g->marks.items[test->sources[!moving].reg] & IS_SUBTRACTED : bound->constant <= WIDEST_BORDER;
    unsigned greater = (unsigned)(is_above ? moving : !moving);
    bool answer = answer_for(test, greater ? -1 : 1);
    return assume_order(g, &sources[greater].sum, &sources[!greater].sum, answer != answer_for(test, 0),
                        compared_type(test)) &&
           becomes(test, immediate(answer));
}

static bool guess_clamp(Guesses *g, Inst *inst, const Fact *sources) {
    int moving = coordinate_among(g, inst, sources);
    unsigned greater = (unsigned)(inst->op == OP_MAX ? moving : !moving);
    return moving >= 0 && assume_order(g, &sources[greater].sum, &sources[!greater].sum, 0, inst->type) &&
           becomes(inst, inst->sources[moving]);
}

static bool assume_remainder(Guesses *g, const Linear *dividend, const Linear *divisor, const Linear *rest, Type type) {
    Type natural = type_bits(type) == 64 ? TY_U64 : TY_U32;
    return assume_fits(g, dividend, natural) && assume_order(g, divisor, rest, 1, natural);
}

/* `i / n` and `i % n` find a thread's row and column. A run usually lies in one row. */
static bool guess_row(Guesses *g, Inst *inst, const Fact *sources) {
    int64_t stride = shape_of_operand(g->shapes.items, inst->sources[0]).stride;
    if (stride <= 0 || stride > MAX_DIVIDED_STRIDE) return false;
    Operand index = sources[0].early, length = sources[1].early;
    Operand row = EARLY(g, typed(OP_DIV, inst->type), EARLY(g, typed(OP_LEADER, inst->type), index), length);
    Operand start = EARLY(g, ((Inst){.op = OP_MUL, .type = inst->type, .mode = MODE_LO}), row, length);
    Operand column = EARLY(g, typed(OP_SUB, inst->type), index, start);
    Linear dividend = linear_unknown(index.reg), rest = linear_unknown(column.reg);
    return assume_remainder(g, &dividend, &sources[1].sum, &rest, inst->type) &&
           becomes(inst, inst->op == OP_DIV ? row : column);
}

/* `(x + dx + n) % n` wraps around an edge. */
static bool guess_division(Guesses *g, Inst *inst, const Fact *sources) {
    const Linear *dividend = &sources[0].sum, *divisor = &sources[1].sum;
    if (coordinate_among(g, inst, sources) != 0 || (!divisor->count && divisor->constant < NARROWEST_ROW)) return false;
    Linear rest = *dividend;
    bool has_divisor = linear_add(&rest, divisor, -1) &&
                       (divisor->count ? rest.count < dividend->count : llabs(rest.constant) <= WIDEST_BORDER);
    if (!has_divisor && sources[0].is_early && sources[1].is_early)
        return !shape_has_bases(shape_of_results(g->model, g->early.function, g->shapes.items, inst)) &&
               guess_row(g, inst, sources);
    if (inst->op != OP_REM || !assume_remainder(g, dividend, divisor, has_divisor ? &rest : dividend, inst->type))
        return false;
    if (!has_divisor) return becomes(inst, inst->sources[0]);
    inst->op = OP_SUB;
    return true;
}

static bool is_constant(const Fact *fact) { return fact->is_known && !fact->sum.count; }

static bool is_plain(const Guesses *g, const Inst *inst) {
    return is_integer_computation(inst) && inst->results[0] && fills_its_registers(g->early.function, inst);
}

static bool compares_known_integers(const Guesses *g, const Inst *inst, const Fact *sources) {
    return is_plain(g, inst) && inst->source_count == 2 && type_bits(inst->type) >= 32 && sources[0].is_known &&
           sources[1].is_known;
}

static bool try_guess(Guesses *g, Inst *inst, const Fact *sources) {
    if (inst->op == OP_ABS && is_plain(g, inst) && type_bits(inst->type) >= 32 && sources[0].is_known)
        return direction_of(g, &sources[0].sum) > 0 &&
               shape_of_operand(g->shapes.items, inst->sources[0]).kind <= SHAPE_AFFINE &&
               assume_order(g, &sources[0].sum, &(Linear){0}, 0, inst->type) && becomes(inst, inst->sources[0]);
    if (!compares_known_integers(g, inst, sources)) return false;
    switch (inst->op) {
    case OP_SETP: return guess_comparison(g, inst, sources);
    case OP_MIN:
    case OP_MAX: return guess_clamp(g, inst, sources);
    case OP_DIV:
    case OP_REM: return guess_division(g, inst, sources);
    default: return false;
    }
}

bool guess_result(Guesses *g, Inst *inst, const Fact *sources) {
    if (inst->op == OP_SELP && is_constant(&sources[2])) becomes(inst, inst->sources[!sources[2].sum.constant]);
    size_t before = g->assumed.count;
    bool guessed = try_guess(g, inst, sources);
    if (!guessed) g->assumed.count = before;
    return guessed;
}

/* Whether the result is congruent to the source's sum: it is narrower, or extends a counter, which cannot wrap. */
static bool keeps_sum(const Guesses *g, const Inst *conversion, const Linear *sum) {
    if (type_bits(conversion->type) <= type_bits(conversion->source_type)) return true;
    const Counter *counter = sum->count == 1 && !sum->constant ? counter_of(g, sum->terms[0]) : NULL;
    return counter && sum->terms[0].factor == 1 && counter->type == TY_S32 && conversion->source_type == TY_S32;
}

Fact fact_of_result(Guesses *g, const Inst *inst, const Fact *sources) {
    if (!is_plain(g, inst)) return (Fact){0};
    if (inst->op == OP_MOV) return sources[0];
    Fact fact = {.is_known = true, .is_early = true};
    Linear sums[MAX_COMPUTED_SOURCES] = {0};
    Operand operands[MAX_COMPUTED_SOURCES] = {0};
    uint64_t values[MAX_COMPUTED_SOURCES] = {0}, value = 0;
    bool are_constants = inst->source_count;
    for (unsigned i = 0; i < inst->source_count; i++) {
        fact.is_known &= sources[i].is_known;
        fact.is_early &= sources[i].is_early;
        are_constants &= is_constant(&sources[i]);
        sums[i] = sources[i].sum;
        operands[i] = sources[i].early;
        values[i] = truncate_bits((uint64_t)sums[i].constant, type_bits(inst_source_type(inst, i)));
    }
    Type type = inst_result_type(inst, 0);
    if (are_constants && ir_eval(inst, values, &value)) return fact_of_early(immediate(value), type);
    if (inst->op == OP_CVT && fact.is_known && !fact.is_early && type_bits(type) >= 32 && keeps_sum(g, inst, sums))
        return sources[0];
    fact.is_known = fact.is_known && type_bits(type) >= 32 && linear_result(inst, sums, &fact.sum);
    if (!fact.is_early) return fact;
    fact.early = build_early(g, *inst, inst->source_count, operands);
    g->marks.items[fact.early.reg] = g->marks.items[inst->results[0]] & ON_PLACE;
    unsigned on[2] = {0};
    if (fact.is_known) find_dependence(g, &fact.sum, false, on);
    /* The terms of `i - y * n` move together, so their ranges say too little about it. */
    return fact.is_known && !(on[0] && on[1]) ? fact : fact_of_early(fact.early, type);
}

void bound_counter(Guesses *g, const Inst *test, const Fact *sources, bool goes_on) {
    if (test->op != OP_SETP || test->mode <= MODE_NE || !compares_known_integers(g, test, sources)) return;
    for (unsigned i = 0; i < 2; i++) {
        const Linear *sum = &sources[i].sum, *bound = &sources[!i].sum;
        Counter *counter = sum->count == 1 && !sum->constant ? counter_of(g, sum->terms[0]) : NULL;
        if (!counter || sum->terms[0].factor != 1 || counter->loop.header != g->block) continue;
        int sign = counter->step > 0 ? 1 : -1;
        const Counter *other = bound->count ? counter_of(g, bound->terms[bound->count - 1]) : NULL;
        Linear length = *bound;
        if (answer_for(test, i ? -sign : sign) == goes_on || (other && other->loop.header == g->block) ||
            !linear_add(&length, &counter->start, -1) || !is_same_everywhere(g, &length))
            continue;
        counter->limit = plus(*bound, answer_for(test, 0) == goes_on ? 0 : -sign);
        counter->type = compared_type(test);
    }
}

static Operand build_extreme(Guesses *g, Reg reg, Mode mode) {
    FOR_EACH (inst, *g->early.insts)
        if (inst->op == OP_EXTREME && inst->mode == mode && inst->sources[0].reg == reg)
            return from_reg(inst->results[0]);
    Type type = type_bits(g->early.function->registers.items[reg]) == 64 ? TY_S64 : TY_S32;
    return BUILD(&g->early, ((Inst){.op = OP_EXTREME, .type = type, .mode = mode}), from_reg(reg));
}

static Operand build_test(Guesses *g, const Linear *sum) {
    Operand total = immediate(0);
    for (const Term *term = sum->terms; term < sum->terms + sum->count; term++) {
        Operand worst = build_extreme(g, term->unknown, term->factor > 0 ? MODE_MIN : MODE_MAX);
        if (llabs(term->factor) != 1)
            worst = BUILD(&g->early, ((Inst){.op = OP_MUL, .type = TY_S64, .mode = MODE_LO}), worst,
                          immediate((uint64_t)llabs(term->factor)));
        bool is_first = !total.reg && term->factor > 0;
        total = is_first ? worst : BUILD(&g->early, typed(term->factor > 0 ? OP_ADD : OP_SUB, TY_S64), total, worst);
    }
    return build_compare(&g->early, MODE_GE, TY_S64, total, immediate((uint64_t)-sum->constant));
}

/* A single unknown of 32 bits is in their signed range anyway. */
static bool always_holds(const Guesses *g, const Linear *sum) {
    if (sum->count != 1) return !sum->count;
    int64_t factor = sum->terms[0].factor;
    return type_bits(g->early.function->registers.items[sum->terms[0].unknown]) == 32 &&
           sum->constant + factor * (factor > 0 ? INT32_MIN : INT32_MAX) >= 0;
}

Operand build_proof(Guesses *g) {
    for (size_t n = g->assumed.count; n--;) { /* so that no sum overflows */
        Linear sum = g->assumed.items[n];
        for (unsigned i = 0; i < sum.count; i++)
            for (int sign = -1; sign <= 1 && type_bits(g->early.function->registers.items[sum.terms[i].unknown]) == 64;
                 sign += 2)
                VEC_ADD(g->assumed, (Linear){MAX_UNKNOWN, 1, {{sum.terms[i].unknown, sign}}});
    }
    Operand proof = immediate(true);
    FOR_EACH (sum, g->assumed) {
        bool is_implied = always_holds(g, sum);
        FOR_EACH (other, g->assumed)
            is_implied =
                is_implied || ((other->constant < sum->constant || (other->constant == sum->constant && other < sum)) &&
                               linear_same_terms(other, sum));
        if (!is_implied) proof = BUILD(&g->early, typed(OP_AND, TY_PRED), proof, build_test(g, sum));
    }
    return proof;
}
