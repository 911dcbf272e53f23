/* affine.c - built with wrapping arithmetic. As in a register, only a value's low bits count until it is interpreted.
 */
#include "check/prove/affine.h"

#include "check/prove/determinants.h"
#include "check/prove/relocation.h"
#include "ir/provenance.h"

#include <string.h>

#define GREATEST_TERM (1LL << 56)
enum { MAX_BOXES = 32, MAX_STEPS = 4096 };

/* constant + slopes . (threadIdx, blockIdx) */
typedef struct {
    int64_t constant, slopes[MAX_AXES];
    uint32_t origin;
    uint32_t pass; /* that made it. In any other it is unknown */
} Form;

/* An axis that counts rows of `length` steps along `root`. In a box, `root` then counts only the steps within a row. */
typedef struct {
    unsigned root;
    int64_t length; /* 0: the axis is no such thing */
} Fold;

typedef struct {
    const Analysis *analysis;
    AffineAccesses *accesses;
    int64_t block[DIMENSIONS], grid[DIMENSIONS];
    unsigned separate, should_separate; /* a bit for each dimension whose two axes are not summed */
    bool is_inside_proved;
    bool may_fold, should_fold, has_folded; /* the last, since the box was begun */
    Fold folds[MAX_AXES];
    Form *registers;
    uint32_t pass, steps;
    Box box, later[MAX_BOXES + 1];
    unsigned later_count, cuts;
} Follower;

static Form constant(const Follower *f, int64_t value) { return (Form){.constant = value, .pass = f->pass}; }

static bool is_known(const Follower *f, const Form *a) { return a->pass == f->pass; }

static bool is_constant(const Follower *f, const Form *a) {
    int64_t any = 0;
    for (unsigned i = 0; i < MAX_AXES; i++) any |= a->slopes[i];
    return is_known(f, a) && !any;
}

static bool is_moderate(int64_t value) { return value > -GREATEST_TERM && value < GREATEST_TERM; }

static bool is_summed(const Follower *f, unsigned d) { return !(f->separate >> d & 1); }

static bool follows_sum(const Follower *f, const Form *a, unsigned d) {
    return a->slopes[DIMENSIONS + d] == a->slopes[d] * f->block[d];
}

static bool add_reach(Interval *values, int64_t slope, int64_t first, int64_t last) {
    int64_t far = 0;
    if (__builtin_mul_overflow(slope, last, &far) || !is_moderate(far)) return false;
    values->low += MIN(slope * first, far);
    values->high += MAX(slope * first, far);
    return true;
}

/* What a step along one of the box's axes adds. Where only one of two summed axes counts, it leaves those out. */
static int64_t slope_along(const Follower *f, const Form *a, unsigned axis) {
    Fold fold = f->folds[axis];
    unsigned d = fold.root % DIMENSIONS;
    return a->slopes[axis] +
           (fold.length && (!is_summed(f, d) || follows_sum(f, a, d)) ? fold.length * a->slopes[fold.root] : 0);
}

/* The steps along an axis that the box takes, with those of its rows. */
static Interval unfolded(const Follower *f, unsigned axis) {
    Interval steps = {0};
    for (unsigned i = 0; i < MAX_AXES; i++)
        add_reach(&steps,
                  i == axis                  ? 1
                  : f->folds[i].root == axis ? f->folds[i].length
                                             : 0,
                  f->box.first[i], f->box.first[i] + f->box.count[i] - 1);
    return steps;
}

/* Around its values in the box. false: they are too great to reckon with. */
static bool find_interval(const Follower *f, const Form *a, Interval *values) {
    *values = (Interval){a->constant, a->constant};
    bool fits = is_moderate(a->constant);
    for (unsigned i = 0; i < MAX_AXES && fits; i++) {
        int64_t slope = slope_along(f, a, i);
        if (!slope) continue;
        unsigned d = i % DIMENSIONS, own = is_summed(f, d) ? d : i;
        int64_t first = f->box.first[own], last = first + f->box.count[own] - 1, size = f->block[d];
        if (!is_summed(f, d) || follows_sum(f, a, d)) {
            fits = i != own || add_reach(values, slope, first, last);
        } else {
            Interval sums = unfolded(f, d);
            fits = i == d ? add_reach(values, slope, 0, size - 1)
                          : add_reach(values, slope, sums.low / size, sums.high / size);
        }
    }
    return fits;
}

/* Its slopes along the box's own axes. */
static bool project(Follower *f, const Form *a, int64_t slopes[MAX_AXES]) {
    for (unsigned i = 0; i < MAX_AXES; i++) slopes[i] = slope_along(f, a, i);
    for (unsigned d = 0; d < DIMENSIONS; d++) {
        if (!is_summed(f, d)) continue;
        if (!follows_sum(f, a, d)) f->should_separate |= 1U << d;
        slopes[DIMENSIONS + d] = 0;
    }
    return !f->should_separate;
}

/* The form whose slopes along the box's own axes are these. */
static Form unproject(const Follower *f, Form a) {
    for (unsigned i = 0; i < MAX_AXES; i++) a.slopes[i] -= f->folds[i].length * a.slopes[f->folds[i].root];
    for (unsigned d = 0; d < DIMENSIONS; d++)
        if (is_summed(f, d)) a.slopes[DIMENSIONS + d] = a.slopes[d] * f->block[d];
    return a;
}

/* Leaves the rest of the box for later. */
static void cut_box(Follower *f, unsigned axis, int64_t kept) {
    Box *rest = &f->later[f->later_count++];
    *rest = f->box;
    rest->first[axis] += kept;
    rest->count[axis] -= kept;
    f->box.count[axis] = kept;
    f->cuts++;
}

/* Shrinks the box until the value is below the threshold in all of it or in none. */
static unsigned is_below(Follower *f, const Form *a, int64_t threshold) {
    Interval values;
    int64_t slopes[MAX_AXES];
    if (!find_interval(f, a, &values)) return TRUTH_MAYBE;
    if (values.high < threshold || values.low >= threshold) return values.high < threshold;
    if (!project(f, a, slopes) || f->cuts == MAX_BOXES) return TRUTH_MAYBE;
    unsigned axis = 0, moving = 0;
    for (unsigned i = 0; i < MAX_AXES; i++)
        if (slopes[i] && f->box.count[i] > 1) axis = i, moving++;
    if (moving != 1) return TRUTH_MAYBE;
    int64_t slope = slopes[axis];
    int64_t kept = slope > 0 ? (threshold - values.low + slope - 1) / slope : (values.high - threshold) / -slope + 1;
    cut_box(f, axis, kept);
    return slope > 0;
}

/* Makes it the number that its bits stand for, or else unknown. An index may wrap once, at the grid's edge. */
static bool interpret(Follower *f, Form *a, Type type) {
    unsigned bits = type_bits(type);
    int64_t size = bits < 64 ? 1LL << bits : 0, least = type_is_signed(type) ? -size / 2 : 0;
    Interval values = {0};
    if (bits < 64) a->constant = sign_extend((uint64_t)a->constant, bits);
    for (unsigned i = 0; i < MAX_AXES && bits < 64; i++)
        if (a->slopes[i]) a->slopes[i] = sign_extend((uint64_t)a->slopes[i], bits);
    bool fits = is_known(f, a) && find_interval(f, a, &values);
    if (fits && bits < 64) {
        int64_t wraps = (values.low - least) & -size;
        a->constant -= wraps;
        unsigned stays = values.high - wraps < least + size ? TRUTH_YES
                         : values.high - values.low < size  ? is_below(f, a, least + size)
                                                            : TRUTH_MAYBE;
        if (stays == TRUTH_NO) a->constant -= size;
        fits = stays != TRUTH_MAYBE;
    } else if (fits && !type_is_signed(type)) {
        fits = values.low >= 0;
    }
    if (!fits) a->pass = 0;
    return fits;
}

static Form sum(const Follower *f, Form a, const Form *b, int64_t factor) {
    if (!is_known(f, b) || (factor == 1 && a.origin && b->origin)) return (Form){0};
    a.constant += b->constant * factor;
    for (unsigned i = 0; i < MAX_AXES; i++) a.slopes[i] += b->slopes[i] * factor;
    if (b->origin) a.origin = factor == 1 ? b->origin : 0;
    return a;
}

static Form scaled(const Follower *f, Form a, int64_t factor) {
    a.origin = 0;
    return sum(f, constant(f, 0), &a, factor);
}

/* An axis stands for the same rows in all boxes, so that a place in one is the same thread in any other. */
static void fold_box(Follower *f, unsigned axis, int64_t period) {
    Fold wanted = f->folds[axis].length ? f->folds[axis] : (Fold){axis, 1};
    wanted.length *= period;
    unsigned found = MAX_AXES;
    for (unsigned i = 0; i < MAX_AXES; i++) {
        bool is_free = !f->folds[i].length && (i < DIMENSIONS ? f->block : f->grid)[i % DIMENSIONS] == 1;
        bool is_same = f->folds[i].root == wanted.root && f->folds[i].length == wanted.length && f->box.count[i] == 1;
        if (is_same || (is_free && found == MAX_AXES)) found = i;
    }
    if (found == MAX_AXES) return;
    f->folds[found] = wanted;
    f->box.count[found] = f->box.count[axis] / period;
    f->box.count[axis] = period;
    f->has_folded = true;
}

/* Cuts and folds the box until only whole multiples of the divisor change the quotient. */
static Form divided(Follower *f, Form *a, Type type, int64_t divisor) {
    Interval values;
    int64_t slopes[MAX_AXES];
    f->should_fold = true;
    if (!f->may_fold || divisor <= 0 || !is_moderate(divisor) || !interpret(f, a, type) ||
        !find_interval(f, a, &values) || values.low < 0)
        return (Form){0};
    if (values.low / divisor == values.high / divisor) return constant(f, values.low / divisor);
    if (!project(f, a, slopes)) return (Form){0};
    Form quotient = constant(f, 0);
    int64_t first = a->constant, reach = 0, slope = 0; /* the last two, along the axes that leave a remainder */
    unsigned axis = 0;
    for (unsigned i = 0; i < MAX_AXES; i++) {
        first += slopes[i] * f->box.first[i];
        if (f->box.count[i] == 1) continue;
        if (slopes[i] % divisor == 0) {
            quotient.slopes[i] = slopes[i] / divisor;
            quotient.constant -= quotient.slopes[i] * f->box.first[i];
            continue;
        }
        if (slopes[i] < 0) return (Form){0};
        reach += slopes[i] * (f->box.count[i] - 1);
        if (slopes[i] > slope) axis = i, slope = slopes[i];
    }
    quotient.constant += first / divisor;
    if (!slope || first % divisor + reach < divisor) return unproject(f, quotient);
    int64_t count = f->box.count[axis], period = divisor / slope, start = first % divisor / slope;
    if (divisor % slope || first % slope + reach - slope * (count - 1) >= slope || f->cuts == MAX_BOXES)
        return (Form){0};
    if (start || count % period) {
        cut_box(f, axis, start ? period - start : count - count % period);
        return divided(f, a, type, divisor);
    }
    fold_box(f, axis, period);
    return (Form){0};
}

static Form remainder_of(Follower *f, Form *a, Type type, int64_t divisor) {
    Form quotient = divided(f, a, type, divisor);
    a->origin = 0;
    return sum(f, *a, &quotient, -divisor);
}

/* For the instructions that divide by a constant. */
static Form evaluate_division(Follower *f, const Inst *inst, Form *a, const Form *b) {
    if (!is_constant(f, b) || !is_known(f, a)) return (Form){0};
    int64_t by = sign_extend((uint64_t)b->constant, inst->op == OP_SHR ? 32 : type_bits(inst->type));
    if (inst->op == OP_DIV) return divided(f, a, inst->type, by);
    if (inst->op == OP_REM) return remainder_of(f, a, inst->type, by);
    if (inst->op == OP_SHR)
        return by >= 0 && by < MIN(type_bits(inst->type), 56) ? divided(f, a, inst->type, 1LL << by) : (Form){0};
    Interval values;
    if (by > 0 && find_interval(f, a, &values) && values.low >= 0) by = simplest_mask(by, values.high);
    int64_t low_bits = by < 0 ? ~by : by;
    if (low_bits & (low_bits + 1)) return (Form){0};
    Form low = remainder_of(f, a, inst->type, low_bits + 1);
    return by < 0 ? sum(f, *a, &low, -1) : low;
}

static Form compare(Follower *f, Mode mode, Form *a, Form *b, Type type) {
    if (!interpret(f, a, type) || !interpret(f, b, type)) return (Form){0};
    Form difference = sum(f, *a, b, -1);
    bool is_inverse = mode == MODE_NE || mode == MODE_GE || mode == MODE_HS || mode == MODE_GT || mode == MODE_HI;
    bool is_strict = mode == MODE_LT || mode == MODE_LO || mode == MODE_GE || mode == MODE_HS;
    unsigned holds = is_below(f, &difference, !is_strict);
    if (holds == TRUTH_YES && (mode == MODE_EQ || mode == MODE_NE)) {
        unsigned is_less = is_below(f, &difference, 0);
        holds = is_less == TRUTH_MAYBE ? TRUTH_MAYBE : !is_less;
    }
    return holds == TRUTH_MAYBE ? (Form){0} : constant(f, holds != is_inverse);
}

static Form special(const Follower *f, Special which) {
    Form value = constant(f, 0);
    if (which >= SPECIAL_NCTAID_X && which <= SPECIAL_NCTAID_Z) return constant(f, f->grid[which - SPECIAL_NCTAID_X]);
    bool is_thread = which <= SPECIAL_TID_Z;
    if (!is_thread && (which < SPECIAL_CTAID_X || which > SPECIAL_CTAID_Z)) return (Form){0};
    unsigned d = which - (is_thread ? SPECIAL_TID_X : SPECIAL_CTAID_X);
    if ((is_thread ? f->block : f->grid)[d] > 1) value.slopes[is_thread ? d : DIMENSIONS + d] = 1;
    return value;
}

static Form start(const Follower *f, const Inst *inst) {
    const Analysis *analysis = f->analysis;
    OriginKind kind = inst->op == OP_ARGUMENT ? ORIGIN_ARGUMENT : ORIGIN_VARIABLE;
    uint32_t origin = type_bits(inst->type) == 64 ? origin_find(analysis->slice->module, kind, inst->index) : 0;
    Form value = constant(f, origin ? (int64_t)origin_address(analysis, origin) : 0);
    if (inst->op == OP_ARGUMENT)
        memcpy(&value.constant, analysis->launch->arguments + inst->index, type_bytes(inst->type));
    value.origin = analysis->objects.items[analysis->object_of[origin]].space ? origin : 0;
    return origin || inst->op == OP_ARGUMENT ? value : (Form){0};
}

static Form evaluate_forms(Follower *f, const Inst *inst, Form *a, Form *b) {
    switch (inst->op) {
    case OP_MUL:
        if (inst->mode != MODE_LO || (!is_constant(f, a) && !is_constant(f, b))) return (Form){0};
        return is_constant(f, b) ? scaled(f, *a, b->constant) : scaled(f, *b, a->constant);
    case OP_SHL:
        if (!is_constant(f, b) || (uint32_t)b->constant >= MIN(type_bits(inst->type), 63)) return (Form){0};
        return scaled(f, *a, 1LL << (uint32_t)b->constant);
    case OP_DIV:
    case OP_REM:
    case OP_SHR:
    case OP_AND: return evaluate_division(f, inst, a, b);
    case OP_NEG: return scaled(f, *a, -1);
    case OP_NOT: return sum(f, constant(f, -1), a, -1);
    case OP_SETP:
        if (inst->combine || (inst->mode >= MODE_LO && type_is_signed(inst->type))) return (Form){0};
        return compare(f, inst->mode, a, b, inst->type);
    case OP_MIN:
    case OP_MAX: {
        Form takes_first = compare(f, inst->op == OP_MIN ? MODE_LT : MODE_GT, a, b, inst->type);
        return !is_known(f, &takes_first) ? takes_first : takes_first.constant ? *a : *b;
    }
    default: return (Form){0};
    }
}

static Form read_operand(const Follower *f, Operand operand) {
    return operand.reg ? f->registers[operand.reg] : constant(f, (int64_t)operand.bits);
}

static Form evaluate(Follower *f, const Inst *inst) {
    Form sources[MAX_COMPUTED_SOURCES] = {0}, *a = &sources[0], *b = &sources[1];
    uint64_t bits[MAX_COMPUTED_SOURCES] = {0}, result = 0;
    bool are_constant = true;
    for (unsigned i = 0; i < inst->source_count; i++) {
        sources[i] = read_operand(f, inst->sources[i]);
        bits[i] = (uint64_t)sources[i].constant;
        are_constant = are_constant && is_constant(f, &sources[i]);
    }
    switch (inst->op) {
    case OP_SPECIAL: return special(f, inst->index);
    case OP_ARGUMENT:
    case OP_ADDRESS: return start(f, inst);
    case OP_MOV: return *a;
    case OP_CVTA: return inst->spaces & (SPACE_GLOBAL | SPACE_CONST) ? *a : (Form){0};
    case OP_ADD:
    case OP_SUB: return inst->source_count == 2 ? sum(f, *a, b, inst->op == OP_ADD ? 1 : -1) : (Form){0};
    case OP_SELP: return is_known(f, &sources[2]) ? sources[!(sources[2].constant & 1)] : (Form){0};
    case OP_CVT:
        if (type_bits(inst->type) > type_bits(inst->source_type)) interpret(f, a, inst->source_type);
        return *a;
    default: break;
    }
    if (are_constant && ir_eval(inst, bits, &result)) return constant(f, (int64_t)result);
    return inst->type == TY_PRED ? (Form){0} : evaluate_forms(f, inst, a, b);
}

static bool list_access(Follower *f, const Inst *inst) {
    const Analysis *analysis = f->analysis;
    Form address = read_operand(f, inst->sources[0]);
    if (!interpret(f, &address, TY_S64) || f->accesses->count == MAX_AFFINE_ACCESSES) return false;
    TrackedObject *object = &analysis->objects.items[analysis->object_of[address.origin]];
    Interval bytes;
    if (inst->tests_index)
        return find_interval(f, &address, &bytes) && bytes.low >= (int64_t)object->base &&
               bytes.high < (int64_t)(object->base + object->size);
    AffineAccess *access = &f->accesses->items[f->accesses->count++];
    *access = (AffineAccess){inst, object, .offset = address.constant - (int64_t)object->base};
    return object->space == SPACE_GLOBAL && object->origins & access_origins(inst) && !stays_in_flight(object, inst) &&
           project(f, &address, access->slopes);
}

static void forget_results(const Follower *f, const Inst *inst) {
    for (unsigned i = 0; i < inst->result_count; i++) f->registers[inst->results[i]].pass = 0;
}

static bool is_listed_or_stops(const Follower *f, const Inst *inst) {
    if (inst_is(inst, ACCESS))
        return access_origins(inst) & ~f->analysis->doubts.of[PROPERTY_RACES] &&
               (!f->is_inside_proved || inst->spaces & (SPACE_GLOBAL | SPACE_CONST));
    if (inst->op == OP_BARRIER) return !f->is_inside_proved;
    return !inst_is(inst, PURE | COLLECTIVE | ORDERS_COPIES) && inst->op != OP_JUMP && inst->op != OP_BRANCH;
}

static bool perform(Follower *f, const Inst *inst) {
    if (is_integer_computation(inst)) {
        Form value = evaluate(f, inst);
        Type held = f->analysis->slice->function->registers.items[inst->results[0]];
        if (type_bits(held) > type_bits(inst->type) && type_bits(held) > type_bits(inst_result_type(inst, 0)))
            interpret(f, &value, inst_result_type(inst, 0));
        f->registers[inst->results[0]] = value;
        return true;
    }
    Form address = inst->op == OP_LD ? read_operand(f, inst->sources[0]) : (Form){0};
    int64_t bits = 0;
    if (is_constant(f, &address) && read_parameter(f->analysis, inst, address.constant, &bits)) {
        f->registers[inst->results[0]] = constant(f, bits);
        return true;
    }
    bool goes_on = !is_listed_or_stops(f, inst) || (inst_is(inst, ACCESS) && list_access(f, inst));
    forget_results(f, inst);
    return goes_on;
}

/* A branch on data is no obstacle if its arms only compute. Returns where they join, or 0. */
static uint32_t pass_over(const Follower *f, uint32_t branch) {
    const Function *function = f->analysis->slice->function;
    BlockSpan arms = controlled_by(function, branch);
    if (arms.begin <= branch) return 0;
    for (uint32_t b = arms.begin; b < arms.end; b++) {
        const Block *block = &function->blocks.items[b];
        if (block->next[0] <= b && !f->is_inside_proved) return 0;
        FOR_EACH (inst, block->insts) {
            if (is_listed_or_stops(f, inst)) return 0;
            forget_results(f, inst);
        }
    }
    return arms.end;
}

/* A loop that only works inside the block. Returns the one block that it leads to, or 0. */
static uint32_t pass_over_loop(const Follower *f, const Loop *loop) {
    const Block *blocks = f->analysis->slice->function->blocks.items;
    uint32_t after = 0;
    for (const Block *block = blocks + loop->header; block <= blocks + loop->latch; block++) {
        FOR_EACH (inst, block->insts)
            if (is_listed_or_stops(f, inst)) return 0;
        for (const uint32_t *next = block->next; next < block->next + block->next_count; next++) {
            if (*next >= loop->header && *next <= loop->latch) continue;
            if (after && after != *next) return 0;
            after = *next;
        }
    }
    for (const Block *block = blocks + loop->header; after && block <= blocks + loop->latch; block++)
        FOR_EACH (inst, block->insts) forget_results(f, inst);
    return after;
}

static uint32_t enter(const Follower *f, uint32_t from, uint32_t to) {
    FOR_EACH (loop, f->analysis->slice->function->loops) {
        uint32_t after = f->is_inside_proved && loop->header == to && from < to ? pass_over_loop(f, loop) : 0;
        if (after) to = after;
    }
    return to;
}

static bool follow_box(Follower *f) {
    const Block *blocks = f->analysis->slice->function->blocks.items, *block = blocks;
    size_t first = f->accesses->count;
    uint32_t started = f->steps;
    for (f->pass++;;) {
        for (const Inst *inst = block->insts.items; inst != block_end(block); inst++)
            if (!perform(f, inst) || f->should_separate || f->has_folded) return false;
        f->steps += block->insts.count;
        if (f->steps > MAX_STEPS || block_end(block)->op == OP_TRAP) return false;
        if (!block->next_count) break;
        Form test = block->next_count == 2 ? read_operand(f, block_end(block)->sources[0]) : constant(f, 1);
        uint32_t next =
            is_known(f, &test) ? block->next[!(test.constant & 1)] : pass_over(f, (uint32_t)(block - blocks));
        if (!next && !is_known(f, &test)) return false;
        block = &blocks[enter(f, (uint32_t)(block - blocks), next)];
    }
    double work = f->steps - started;
    for (unsigned i = 0; i < MAX_AXES; i++) work *= (double)f->box.count[i];
    f->accesses->work += work;
    while (first < f->accesses->count) f->accesses->items[first++].box = f->box;
    return true;
}

static bool follow_grid(Follower *f) {
    f->separate |= f->should_separate;
    f->should_separate = f->steps = f->cuts = 0;
    memset(f->folds, 0, sizeof f->folds);
    f->accesses->count = 0;
    f->accesses->work = 0;
    f->later_count = 1;
    f->later[0] = (Box){0};
    for (unsigned d = 0; d < DIMENSIONS; d++) {
        f->later->count[d] = is_summed(f, d) ? f->block[d] * f->grid[d] : f->block[d];
        f->later->count[DIMENSIONS + d] = is_summed(f, d) ? 1 : f->grid[d];
    }
    while (f->later_count) {
        f->box = f->later[--f->later_count];
        for (size_t first = f->accesses->count; !follow_box(f); f->has_folded = false) {
            if (!f->has_folded) return false;
            f->accesses->count = first;
        }
    }
    return true;
}

bool list_affine_accesses(const Analysis *analysis, bool is_inside_proved, AffineAccesses *accesses) {
    Dim3 block = analysis->launch->block, grid = analysis->launch->grid;
    Follower f = {analysis,
                  accesses,
                  {block.x, block.y, block.z},
                  {grid.x, grid.y, grid.z},
                  .is_inside_proved = is_inside_proved};
    for (unsigned d = 0; d < DIMENSIONS; d++) f.separate |= (unsigned)(f.block[d] == 1 || f.grid[d] == 1) << d;
    f.registers = xcalloc(analysis->slice->function->registers.count, sizeof *f.registers);
    bool is_followed = follow_grid(&f);
    while (!is_followed && f.should_separate) is_followed = follow_grid(&f);
    /* Divisions cost cuts, and many kernels have only some that no address in global memory depends on. */
    f.may_fold = !is_followed && f.should_fold;
    if (f.may_fold) is_followed = follow_grid(&f);
    while (!is_followed && f.should_separate) is_followed = follow_grid(&f);
    free(f.registers);
    return is_followed;
}
