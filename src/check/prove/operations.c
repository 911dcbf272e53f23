/* operations.c - what the integer instructions that addresses and branches use make of symbolic values. A result is
 * exact where it can be, else an interval, else unknown. Built with wrapping arithmetic. */
#include "base/vectorised.h"
#include "check/prove/symbolic.h"
#include "ir/eval.h"

#include <string.h>

/* Declares `x` and `y`, the two operands in one thread, and sets the first to the expression. */
#define FOR_EACH_PAIR(s, a, b, expression)                                                                             \
    do {                                                                                                               \
        if ((b)->varies) symbolic_vary(s, a);                                                                          \
        for (unsigned t = 0, count = symbolic_count(s, a); t < count; t++) {                                           \
            int64_t x = (a)->at[t], y = symbolic_at(b, t);                                                             \
            (a)->at[t] = (expression);                                                                                 \
        }                                                                                                              \
    } while (0)

static void set_constant(Symbolic *a, int64_t value) { symbolic_set(a, (Interval){value, value}); }

/* Whether it is one number in all the active threads, which it is then reduced to. */
static bool settles(const Scope *s, Symbolic *a) {
    if (!symbolic_is_fixed(a)) return false;
    Interval values = symbolic_interval(s, a);
    if (values.low == values.high) symbolic_set(a, values);
    return values.low == values.high;
}

static void subtract(const Scope *s, Symbolic *a, Symbolic *b) {
    if (b->origin) a->origin = 0;
    symbolic_scale(s, b, -1);
    symbolic_add(s, a, b);
}

static bool interpret_both(const Scope *s, Symbolic *a, Symbolic *b, Type type) {
    symbolic_interpret(s, a, type);
    symbolic_interpret(s, b, type);
    return a->is_known && b->is_known;
}

static bool multiply(const Scope *s, Symbolic *a, Symbolic *b, Type type) {
    if (settles(s, b)) {
        symbolic_scale(s, a, b->at[0]);
    } else if (settles(s, a)) {
        symbolic_scale(s, b, a->at[0]);
        symbolic_copy(s, a, b);
    } else if (symbolic_is_fixed(a) && symbolic_is_fixed(b)) {
        FOR_EACH_PAIR(s, a, b, x * y);
    } else {
        if (!interpret_both(s, a, b, type)) return false;
        Interval x = symbolic_interval(s, a), y = symbolic_interval(s, b);
        if (x.low < 0 || y.low < 0 || MAX(x.high, y.high) >> 28) return false;
        symbolic_set(a, (Interval){x.low * y.low, x.high * y.high});
    }
    return true;
}

/* It is an ordinary product while both factors fit. */
static bool multiply_24_bits(const Scope *s, const Inst *inst, Symbolic *a, Symbolic *b) {
    if (inst->mode != MODE_LO || !interpret_both(s, a, b, inst->type)) return false;
    Interval x = symbolic_interval(s, a), y = symbolic_interval(s, b);
    return MIN(x.low, y.low) >= -(1 << 23) && MAX(x.high, y.high) < 1 << (24 - type_is_signed(inst->type)) &&
           multiply(s, a, b, inst->type);
}

static bool absolute(const Scope *s, Symbolic *a, Type type) {
    symbolic_interpret(s, a, type);
    if (!a->is_known || symbolic_cut_at(s, a, 0)) return false;
    Interval values = symbolic_interval(s, a);
    if (symbolic_is_fixed(a))
        FOR_EACH_PAIR(s, a, a, MAX(x, -y));
    else if (values.high <= 0)
        symbolic_scale(s, a, -1);
    else if (values.low < 0)
        symbolic_set(a, (Interval){0, MAX(values.high, -values.low)});
    return true;
}

static bool multiply_high(const Scope *s, Symbolic *a, Symbolic *b, Type type) {
    if (type_bits(type) > 32 || !interpret_both(s, a, b, type) || !symbolic_is_fixed(a) || !symbolic_is_fixed(b))
        return false;
    FOR_EACH_PAIR(s, a, b, x * y >> type_bits(type));
    return true;
}

/* Along an axis whose slope the divisor does not divide, the quotient must stay the same, or the axis be folded. */
static bool divide_exactly(const Scope *s, Symbolic *a, int64_t divisor, bool wants_remainder) {
    Symbolic rest = *a;
    for (unsigned i = 0; i < ALL_AXES; i++)
        if (rest.slopes[i] % divisor == 0) rest.slopes[i] = 0;
    Interval reach = symbolic_reach(s->part, &rest);
    bool is_steady = true;
    for (unsigned t = 0; t < symbolic_count(s, a) && is_steady && reach.low < reach.high; t++)
        is_steady =
            (a->varies && !s->active[t]) || (a->at[t] + reach.low) / divisor == (a->at[t] + reach.high) / divisor;
    bool may_fold = !is_steady && !a->spread && slopes_are_level(rest.slopes + MAX_AXES, LOOP_AXES);
    for (unsigned i = 0; i < MAX_AXES && may_fold && !s->cut->count; i++) {
        int64_t slope = llabs(rest.slopes[i]), period = divisor / common_divisor(divisor, slope);
        if (slope && divisor % slope == 0 && period < s->part->axes[i].count && partition_can_fold(s->part))
            *s->cut = (Cut){i, (uint32_t)period, true};
    }
    if (!is_steady) return false;
    for (unsigned t = 0; t < symbolic_count(s, a); t++)
        a->at[t] = wants_remainder ? a->at[t] % divisor : a->at[t] / divisor;
    for (unsigned i = 0; i < ALL_AXES; i++)
        a->slopes[i] = wants_remainder ? rest.slopes[i] : rest.slopes[i] ? 0 : a->slopes[i] / divisor;
    if (!wants_remainder) a->spread = 0;
    return true;
}

/* `a` is interpreted, and the divisor is above zero. */
static bool divide_by(const Scope *s, Symbolic *a, int64_t divisor, bool wants_remainder) {
    Interval values = symbolic_interval(s, a);
    if (values.low < 0 && !symbolic_is_fixed(a)) return false;
    if (!divide_exactly(s, a, divisor, wants_remainder))
        symbolic_set(a, wants_remainder ? (Interval){0, divisor - 1}
                                        : (Interval){values.low / divisor, values.high / divisor});
    return true;
}

static bool divide(const Scope *s, Symbolic *a, Symbolic *b, Type type, bool wants_remainder) {
    if (!interpret_both(s, a, b, type) || symbolic_interval(s, b).low <= 0) return false;
    if (settles(s, b)) return divide_by(s, a, b->at[0], wants_remainder);
    if (!symbolic_is_fixed(a) || !symbolic_is_fixed(b)) return false;
    FOR_EACH_PAIR(s, a, b, y <= 0 ? 0 : wants_remainder ? x % y : x / y);
    return true;
}

static bool shift(const Scope *s, const Inst *inst, Symbolic *a, Symbolic *b) {
    symbolic_interpret(s, b, TY_U32);
    if (inst->op == OP_SHR) symbolic_interpret(s, a, inst->type);
    if (!a->is_known || !symbolic_is_fixed(b) || symbolic_interval(s, b).high >= MIN(type_bits(inst->type), 63))
        return false;
    if (symbolic_is_fixed(a)) {
        FOR_EACH_PAIR(s, a, b, inst->op == OP_SHR ? x >> (y & 63) : (int64_t)((uint64_t)x << (y & 63)));
        return true;
    }
    if (!settles(s, b)) return false;
    if (inst->op == OP_SHR) return divide_by(s, a, 1LL << b->at[0], false);
    symbolic_scale(s, a, 1LL << b->at[0]);
    return true;
}

static int64_t bitwise(Op op, int64_t x, int64_t y) { return op == OP_AND ? x & y : op == OP_OR ? x | y : x ^ y; }

/* If the slopes leave the low bits alone, and above those `b` is all zeroes or all ones. */
static bool combine_low_bits(const Scope *s, Op op, Symbolic *a, const Symbolic *b) {
    uint64_t slopes = 0;
    for (unsigned i = 0; i < ALL_AXES; i++) slopes |= (uint64_t)a->slopes[i];
    if (!a->is_known || a->spread) return false;
    if (slopes) {
        Interval values = symbolic_interval(s, b);
        int64_t above = values.low >> __builtin_ctzll(slopes);
        if (above != values.high >> __builtin_ctzll(slopes) || above < -1 || above > 0) return false;
        int64_t sign = op == OP_AND ? -above : op == OP_OR ? 1 + above : 1 + 2 * above;
        for (unsigned i = 0; i < ALL_AXES; i++) a->slopes[i] *= sign;
    }
    FOR_EACH_PAIR(s, a, b, bitwise(op, x, y));
    return true;
}

static bool clear_low_bits(const Scope *s, Symbolic *a, const Symbolic *mask, Type type) {
    if (mask->varies || mask->at[0] <= 0) return false;
    symbolic_interpret(s, a, type);
    if (!a->is_known) return false;
    int64_t simplest = simplest_mask(mask->at[0], symbolic_interval(s, a).high);
    return combine_low_bits(s, OP_AND, a, &(Symbolic){.is_known = true, .at = &simplest});
}

/* `i ^ 1024`: the part is folded and cut until that one bit is the same throughout. */
static bool combine_one_bit(const Scope *s, const Inst *inst, Symbolic *sources) {
    Symbolic *a = &sources[0], *low = &sources[2];
    int64_t bit = sources[1].at[0];
    symbolic_interpret(s, a, inst->type);
    symbolic_copy(s, low, a);
    if (!a->is_known || a->spread || !divide_exactly(s, low, 2 * bit, true) || symbolic_cut_at(s, low, bit))
        return false;
    if (inst->op == OP_AND) symbolic_set(a, (Interval){0, 0});
    FOR_EACH_PAIR(s, a, low, inst->op == OP_AND ? y & bit : x + bitwise(inst->op, y, bit) - y);
    return true;
}

/* The result has no higher bit than its operands have. */
static bool combine_intervals(const Scope *s, const Inst *inst, Symbolic *a, Symbolic *b) {
    if (type_bits(inst->type) > 32 || !interpret_both(s, a, b, inst->type)) return false;
    int64_t x = symbolic_interval(s, a).high, y = symbolic_interval(s, b).high;
    symbolic_set(a, (Interval){0, inst->op == OP_AND ? MIN(x, y) : INT64_MAX >> (__builtin_clzll(x | y | 1) - 1)});
    return true;
}

static bool combine_bits(const Scope *s, const Inst *inst, Symbolic *sources) {
    Symbolic *a = &sources[0], *b = &sources[1];
    if (!symbolic_is_fixed(b)) {
        Symbolic first = *a;
        *a = *b;
        *b = first;
    }
    if (!symbolic_is_fixed(b)) return combine_intervals(s, inst, a, b);
    for (unsigned t = 0; t < symbolic_count(s, b); t++)
        b->at[t] = sign_extend((uint64_t)b->at[t], type_bits(inst->type));
    if (combine_low_bits(s, inst->op, a, b) || (inst->op == OP_AND && clear_low_bits(s, a, b, inst->type))) return true;
    Interval masks = symbolic_interval(s, b);
    bool is_one_bit = masks.low > 0 && masks.low <= UINT32_MAX && !(masks.low & (masks.low - 1)) && settles(s, b);
    if (is_one_bit && combine_one_bit(s, inst, sources)) return true;
    if (inst->op != OP_AND || masks.low < 0 || masks.high > UINT32_MAX) return combine_intervals(s, inst, a, b);
    bool is_remainder = masks.low == masks.high && !(masks.low & (masks.low + 1));
    if (is_remainder) symbolic_interpret(s, a, inst->type);
    if (is_remainder && a->is_known) return divide_by(s, a, masks.low + 1, true);
    symbolic_set(a, (Interval){0, masks.high});
    return true;
}

static int64_t negated(int64_t truth) { return truth == TRUTH_MAYBE ? truth : !truth; }

static int64_t logical(Op op, int64_t x, int64_t y) {
    int64_t decisive = op == OP_OR ? TRUTH_YES : TRUTH_NO;
    if (op != OP_XOR && (x == decisive || y == decisive)) return decisive;
    return x == TRUTH_MAYBE || y == TRUTH_MAYBE ? TRUTH_MAYBE : bitwise(op, x, y);
}

VECTORISED static void compare(const Scope *s, Mode mode, Symbolic *a, Symbolic *b, Type type) {
    if (!interpret_both(s, a, b, type)) {
        set_constant(a, TRUTH_MAYBE);
        return;
    }
    a->origin = b->origin = 0;
    subtract(s, a, b);
    if (!a->is_known) {
        set_constant(a, TRUTH_MAYBE);
        return;
    }
    /* The differences for which it holds, or with `is_inverse` for which it does not. */
    bool is_inverse = mode == MODE_NE || mode == MODE_GE || mode == MODE_HS || mode == MODE_GT || mode == MODE_HI;
    bool is_strict = mode == MODE_LT || mode == MODE_LO || mode == MODE_GE || mode == MODE_HS;
    Interval holds = {mode == MODE_EQ || mode == MODE_NE ? 0 : INT64_MIN, is_strict ? -1 : 0};
    if (!symbolic_cut_at(s, a, holds.high + 1) && !holds.low) symbolic_cut_at(s, a, 0);
    Interval reach = symbolic_reach(s->part, a);
    int64_t *at = a->at;
    for (unsigned t = 0, count = symbolic_count(s, a); t < count; t++) {
        int64_t low = at[t] + reach.low, high = at[t] + reach.high;
        bool always = (low >= holds.low) & (high <= holds.high), never = (high < holds.low) | (low > holds.high);
        at[t] = (always | never) ? always != is_inverse : TRUTH_MAYBE;
    }
    *a = (Symbolic){.is_known = true, .varies = a->varies, .at = a->at};
}

static void choose(const Scope *s, Symbolic *a, Symbolic *b, const Symbolic *test, Type type) {
    uint8_t takes_first[MAX_BLOCK_THREADS], takes_second[MAX_BLOCK_THREADS];
    for (unsigned t = 0; t < s->threads; t++) {
        takes_first[t] = s->active[t] && symbolic_at(test, t) != TRUTH_NO;
        takes_second[t] = s->active[t] && symbolic_at(test, t) != TRUTH_YES;
    }
    Scope second = *s;
    second.active = takes_second;
    if (memchr(takes_second, true, s->threads)) symbolic_merge(&second, a, takes_first, b, type);
}

static bool extreme(const Scope *s, const Inst *inst, Symbolic *sources) {
    Symbolic *a = &sources[0], *b = &sources[1], *test = &sources[2], *spare = &sources[3];
    if (!interpret_both(s, a, b, inst->type)) return false;
    if (a->spread || b->spread) {
        Interval x = symbolic_interval(s, a), y = symbolic_interval(s, b);
        symbolic_set(a, inst->op == OP_MIN ? (Interval){MIN(x.low, y.low), MIN(x.high, y.high)}
                                           : (Interval){MAX(x.low, y.low), MAX(x.high, y.high)});
        return true;
    }
    symbolic_copy(s, test, a);
    symbolic_copy(s, spare, b);
    compare(s, inst->op == OP_MIN ? MODE_LT : MODE_GT, test, spare, inst->type);
    choose(s, a, b, test, inst->type);
    return true;
}

/* For the operations that have no rule but their meaning. */
static bool evaluate_by_thread(const Scope *s, const Inst *inst, Symbolic *sources) {
    if (!is_integer_computation(inst)) return false;
    for (unsigned i = 0; i < inst->source_count; i++) {
        if (!symbolic_is_fixed(&sources[i])) return false;
        if (sources[i].varies) symbolic_vary(s, sources);
    }
    for (unsigned t = 0; t < symbolic_count(s, sources); t++) {
        uint64_t values[MAX_COMPUTED_SOURCES] = {0}, result = 0;
        for (unsigned i = 0; i < inst->source_count; i++) values[i] = (uint64_t)symbolic_at(&sources[i], t);
        if (!ir_eval(inst, values, &result)) return false;
        sources->at[t] = (int64_t)result;
    }
    return true;
}

static bool extract_field(const Scope *s, const Inst *inst, Symbolic *sources) {
    Operand start = inst->sources[1], length = inst->sources[2];
    if (type_is_signed(inst->type)) return evaluate_by_thread(s, inst, sources);
    if (start.reg || length.reg || start.bits > 31 || length.bits > 32) return false;
    symbolic_interpret(s, sources, inst->type);
    return sources->is_known && divide_by(s, sources, 1LL << start.bits, false) &&
           divide_by(s, sources, 1LL << length.bits, true);
}

static bool apply_to_predicates(const Scope *s, const Inst *inst, Symbolic *a, Symbolic *b) {
    if (inst->op == OP_NOT) FOR_EACH_PAIR(s, a, a, negated(x & y));
    if (inst->op == OP_AND || inst->op == OP_OR || inst->op == OP_XOR) FOR_EACH_PAIR(s, a, b, logical(inst->op, x, y));
    return inst->op == OP_MOV || inst->op == OP_NOT || inst->op == OP_AND || inst->op == OP_OR || inst->op == OP_XOR;
}

static bool apply_to_numbers(const Scope *s, const Inst *inst, Symbolic *sources) {
    Symbolic *a = &sources[0], *b = &sources[1];
    switch (inst->op) {
    case OP_MUL: return inst->mode == MODE_LO ? multiply(s, a, b, inst->type) : multiply_high(s, a, b, inst->type);
    case OP_MUL24: return multiply_24_bits(s, inst, a, b);
    case OP_ABS: return absolute(s, a, inst->type);
    case OP_DIV:
    case OP_REM: return divide(s, a, b, inst->type, inst->op == OP_REM);
    case OP_SHL:
    case OP_SHR: return shift(s, inst, a, b);
    case OP_BFE: return extract_field(s, inst, sources);
    case OP_NEG:
    case OP_NOT:
        symbolic_scale(s, a, -1);
        set_constant(b, inst->op == OP_NOT ? -1 : 0);
        symbolic_add(s, a, b);
        return true;
    case OP_SETP:
        compare(s, inst->mode, a, b, inst->type);
        return !inst->combine && (inst->mode < MODE_LO || !type_is_signed(inst->type));
    case OP_CVT: symbolic_interpret(s, a, inst->source_type); return true;
    default: return evaluate_by_thread(s, inst, sources);
    }
}

bool symbolic_apply(const Scope *s, const Inst *inst, Symbolic *sources) {
    Symbolic *a = &sources[0], *b = &sources[1];
    if (inst->op == OP_SELP) {
        choose(s, a, b, &sources[2], inst->type);
        return true;
    }
    if (inst->type == TY_PRED) return apply_to_predicates(s, inst, a, b);
    switch (inst->op) {
    case OP_MOV: return true;
    case OP_ADD: symbolic_add(s, a, b); return inst->source_count == 2;
    case OP_SUB: subtract(s, a, b); return inst->source_count == 2;
    case OP_AND:
    case OP_OR:
    case OP_XOR: return combine_bits(s, inst, sources);
    case OP_MIN:
    case OP_MAX: return extreme(s, inst, sources);
    default: {
        bool is_understood = apply_to_numbers(s, inst, sources);
        if (inst->op != OP_CVT) a->origin = 0;
        return is_understood;
    }
    }
}
