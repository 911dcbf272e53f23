/* shapes.c - the rules by which shapes pass through instructions. In each rule that gives an affine result, applying
 * the instruction to the sources' bases gives the result's base, which is all that the back end does. */
#include "ir/shapes.h"

enum { MAX_HINTED_STRIDE = 1 << 16, WINDOW_ZERO_BITS = 32 };
#define SMALL (1ULL << 31)

static bool rows_hold_whole_warps(const WarpModel *model) {
    Dim3 block = model->block;
    return (!is_any_shape(block) && block.x % warp_lanes(model) == 0) || block.y * block.z == 1;
}

unsigned warp_run_length(const WarpModel *model) {
    unsigned common = rows_hold_whole_warps(model) ? warp_lanes(model) : model->block.x & -model->block.x;
    if (common < SHORTEST_RUN) return warp_lanes(model);
    return model->longest_run ? MIN(common, model->longest_run) : common;
}

Shape shape_varying(void) { return (Shape){SHAPE_VARYING, 0, 0, NO_BOUND, 0}; }

static Shape uniform(void) { return (Shape){SHAPE_UNIFORM, 0, 0, NO_BOUND, 0}; }

static unsigned zero_bits_of(uint64_t value) { return value ? (unsigned)__builtin_ctzll(value) : 64; }

Shape shape_join(Shape a, Shape b) {
    if (!a.kind || !b.kind) return a.kind ? a : b;
    bool jumps_differ = a.jump && b.jump && a.jump != b.jump;
    if (a.stride != b.stride || jumps_differ || MAX(a.kind, b.kind) == SHAPE_VARYING) return shape_varying();
    return (Shape){MAX(a.kind, b.kind), a.stride, MIN(a.zero_bits, b.zero_bits),
                   a.bound == b.bound ? a.bound : NO_BOUND, a.jump | b.jump};
}

Shape shape_of_operand(const Shape *registers, Operand operand) {
    if (operand.reg) return registers[operand.reg];
    return (Shape){SHAPE_UNIFORM, 0, zero_bits_of(operand.bits), operand.bits < SMALL ? operand.bits : NO_BOUND, 0};
}

static Shape fitted(Shape shape, unsigned bits) {
    shape.stride = sign_extend((uint64_t)shape.stride, bits);
    if (shape.bound >= SMALL || (bits <= 32 && shape.bound >> (bits - 1))) shape.bound = NO_BOUND;
    shape.zero_bits = MIN(shape.zero_bits, 64);
    shape.jump = truncate_bits(shape.jump, bits);
    if (shape.kind == SHAPE_HINTED && !shape.jump) shape.kind = SHAPE_AFFINE;
    return shape.kind == SHAPE_HINTED && !shape.stride ? shape_varying() : shape;
}

static Shape sum(Shape a, Shape b, bool subtract) {
    if (a.jump && b.jump) return shape_varying(); /* they may wrap at different lanes */
    bool is_bounded = !subtract && a.bound != NO_BOUND && b.bound != NO_BOUND;
    uint64_t stride = subtract ? (uint64_t)a.stride - (uint64_t)b.stride : (uint64_t)a.stride + (uint64_t)b.stride;
    return (Shape){MAX(a.kind, b.kind), (int64_t)stride, MIN(a.zero_bits, b.zero_bits),
                   is_bounded ? a.bound + b.bound : NO_BOUND, a.jump | b.jump};
}

static Shape scaled(Shape a, uint64_t factor) {
    a.stride = (int64_t)((uint64_t)a.stride * factor);
    a.jump *= factor;
    a.zero_bits += zero_bits_of(factor);
    a.bound = a.bound != NO_BOUND && factor < SMALL ? a.bound * factor : NO_BOUND;
    return a;
}

/* How many low bits hold all that differs within a run, if no carry leaves them; else 0. */
static unsigned lane_bits(const WarpModel *model, Shape shape) {
    if (shape.kind != SHAPE_AFFINE || shape.stride <= 0 || shape.stride > MAX_HINTED_STRIDE) return 0;
    unsigned bits = 64 - (unsigned)__builtin_clzll((uint64_t)shape.stride * (warp_run_length(model) - 1));
    return shape.zero_bits >= bits ? bits : 0;
}

static Shape extended(const WarpModel *model, Shape shape, unsigned from, unsigned to) {
    shape = fitted(shape, MIN(from, to));
    unsigned low_bits = lane_bits(model, shape);
    if (to <= from || !shape.stride || shape.bound != NO_BOUND || (low_bits && low_bits < from)) return shape;
    if (from != 32 || model->is_huge || llabs(shape.stride) > MAX_HINTED_STRIDE) return shape_varying();
    shape.kind = SHAPE_HINTED;
    shape.jump = shape.stride > 0 ? -(1ULL << from) : 1ULL << from;
    return shape;
}

/* `threadIdx.x / 32`, `i & 31`, `tid < 64`: a constant that leaves a run's lanes together. */
static Shape cut_by_constant(const WarpModel *model, const Inst *inst, Shape a, uint64_t constant) {
    unsigned low_bits = lane_bits(model, a);
    if (!low_bits || low_bits >= type_bits(inst->type)) return shape_varying();
    Shape alike = {SHAPE_AFFINE, 0, 0, inst->op == OP_SETP ? NO_BOUND : a.bound, 0};
    bool is_multiple = zero_bits_of(constant) >= low_bits, is_one_less = zero_bits_of(constant + 1) >= low_bits;
    bool divides = is_multiple && constant && constant < SMALL && (!type_is_signed(inst->type) || a.bound != NO_BOUND);
    bool is_strict = inst->mode == MODE_LT || inst->mode == MODE_GE || inst->mode == MODE_LO || inst->mode == MODE_HS;
    switch (inst->op) {
    case OP_SHR: return constant >= low_bits ? alike : shape_varying();
    case OP_DIV: return divides ? alike : shape_varying();
    case OP_REM: return divides ? (Shape){SHAPE_AFFINE, a.stride, low_bits, constant - 1, 0} : shape_varying();
    case OP_AND:
        a.bound = MIN(a.bound, constant);
        alike.zero_bits = zero_bits_of(constant);
        return is_multiple ? alike : is_one_less ? a : shape_varying();
    case OP_SETP:
        if (inst->mode == MODE_EQ || inst->mode == MODE_NE || inst->combine) return shape_varying();
        return (is_strict ? is_multiple : is_one_less) ? alike : shape_varying();
    default: return shape_varying();
    }
}

static Shape integer_result(const WarpModel *model, const Shape *registers, const Inst *inst, Shape alike) {
    Operand first = inst->sources[0], second = inst->sources[inst->source_count > 1];
    unsigned bits = type_bits(inst->type);
    Shape a = fitted(shape_of_operand(registers, first), type_bits(inst_source_type(inst, 0)));
    Shape b = fitted(shape_of_operand(registers, second), bits);
    if (a.kind == SHAPE_VARYING || b.kind == SHAPE_VARYING) return shape_varying();
    switch (inst->op) {
    case OP_MOV:
    case OP_LOCAL: return a;
    case OP_CVTA: return sum(a, (Shape){SHAPE_UNIFORM, 0, WINDOW_ZERO_BITS, NO_BOUND, 0}, false);
    case OP_CVT:
        return type_is(inst->source_type, T_INT) ? extended(model, a, type_bits(inst->source_type), bits) : alike;
    case OP_ADD: return sum(a, b, false);
    case OP_SUB: return MAX(a.kind, b.kind) == SHAPE_HINTED && second.reg ? shape_varying() : sum(a, b, true);
    case OP_NEG: return a.kind == SHAPE_HINTED ? shape_varying() : scaled(a, UINT64_MAX);
    case OP_SHL: return !second.reg && second.bits < bits ? scaled(a, 1ULL << second.bits) : alike;
    case OP_SHR: { /* the sign of an index that has none is how PTX starts to divide it */
        if (second.reg || second.bits >= bits) return alike;
        uint64_t bound = a.bound == NO_BOUND ? NO_BOUND : a.bound >> second.bits;
        if (!bound) return shape_of_operand(NULL, immediate(0));
        Shape result = alike.kind == SHAPE_VARYING ? cut_by_constant(model, inst, a, second.bits) : alike;
        if (result.kind != SHAPE_VARYING) result.bound = bound;
        return result;
    }
    case OP_MUL:
        if (inst->mode != MODE_LO) return alike;
        if (!first.reg || !second.reg) return first.reg ? scaled(a, second.bits) : scaled(b, first.bits);
        if (alike.kind != SHAPE_VARYING) alike.zero_bits = a.zero_bits + b.zero_bits;
        return alike;
    case OP_OR: {
        unsigned free_bits = MIN(a.zero_bits, zero_bits_of((uint64_t)a.stride));
        return !second.reg && free_bits < 64 && second.bits >> free_bits == 0 ? sum(a, b, false) : alike;
    }
    default:
        if (alike.kind != SHAPE_VARYING || second.reg) return alike;
        return cut_by_constant(model, inst, a, truncate_bits(second.bits, bits));
    }
}

static Shape special_result(const WarpModel *model, Special special) {
    Dim3 block = model->block;
    unsigned run = warp_run_length(model);
    bool has_runs = rows_hold_whole_warps(model) || run < warp_lanes(model);
    switch (special) {
    case SPECIAL_TID_X:
        return has_runs ? (Shape){SHAPE_AFFINE, 1, zero_bits_of(run),
                                  (is_any_shape(block) ? MAX_BLOCK_THREADS : ROUND_UP(block.x, run)) - 1, 0}
                        : shape_varying();
    case SPECIAL_TID_Y:
    case SPECIAL_TID_Z:
        if ((special == SPECIAL_TID_Y ? block.y : block.z) == 1) return shape_of_operand(NULL, immediate(0));
        if (!has_runs) return shape_varying();
        return (Shape){rows_hold_whole_warps(model) ? SHAPE_UNIFORM : SHAPE_AFFINE, 0, 0,
                       dim3_volume(block) + WARP_SIZE, 0};
    case SPECIAL_CTAID_X: return (Shape){SHAPE_UNIFORM, 0, 0, model->is_huge ? NO_BOUND : max_usual_blocks(block), 0};
    case SPECIAL_CTAID_Y:
    case SPECIAL_CTAID_Z: return (Shape){SHAPE_UNIFORM, 0, 0, UINT16_MAX, 0};
    case SPECIAL_LANEID: return (Shape){SHAPE_AFFINE, 1, zero_bits_of(run), WARP_SIZE - 1, 0};
    default: return special >= SPECIAL_LANEMASK_EQ ? shape_varying() : uniform();
    }
}

static Shape pure_result(const WarpModel *model, const Function *function, const Shape *registers, const Inst *inst) {
    if (inst->op == OP_SPECIAL) return special_result(model, inst->index);
    Shape alike = uniform(); /* the result, if no source differs within a run */
    for (unsigned i = 0; i < inst->source_count; i++) {
        Shape source = shape_of_operand(registers, inst->sources[i]);
        if (!source.kind) return source;
        alike = shape_join(alike, source);
    }
    bool is_simple = inst->source_count && inst->source_count <= 2 && inst->result_count == 1 && !inst->mods;
    bool is_integer = type_is(inst->type, T_BITS | T_INT);
    Shape result = is_simple && is_integer ? integer_result(model, registers, inst, alike) : alike;
    /* One vector operation costs less than a scalar one for each run. */
    if (result.kind == SHAPE_AFFINE && type_is(inst->type, T_FLOAT) && inst->op != OP_MOV) return shape_varying();
    unsigned bits = type_bits(inst_result_type(inst, 0));
    if (result.stride && inst->results[0] && type_bits(function->registers.items[inst->results[0]]) != bits)
        return shape_varying();
    return fitted(result, bits);
}

/* Warps run at different times, so even a load from one address may differ between them. */
static Shape block_wide_result(const Shape *registers, const Inst *inst) {
    if (inst->op == OP_BARRIER) return uniform();
    if (inst->op == OP_SPECIAL)
        return inst->index >= SPECIAL_CTAID_X && inst->index <= SPECIAL_NCTAID_Z ? uniform() : shape_varying();
    if (!inst_is(inst, PURE) && !(inst->op == OP_LD && inst->spaces == SPACE_PARAM)) return shape_varying();
    for (unsigned i = 0; i < inst->source_count; i++) {
        Shape source = shape_of_operand(registers, inst->sources[i]);
        if (source.kind != SHAPE_UNIFORM) return source;
    }
    return uniform();
}

Shape shape_of_results(const WarpModel *model, const Function *function, const Shape *registers, const Inst *inst) {
    if (model->plain) return shape_varying();
    if (model->lanes == 1) return uniform();
    if (model->spans_block) return block_wide_result(registers, inst);
    Shape first = inst->source_count ? shape_of_operand(registers, inst->sources[0]) : uniform();
    Shape result = shape_varying();
    if (inst_is(inst, PURE)) {
        result = pure_result(model, function, registers, inst);
    } else if (inst->op == OP_LD || inst->op == OP_VOTE || inst->op == OP_REDUX) {
        if (!first.kind) return first;
        bool per_run = inst->op == OP_LD && first.kind == SHAPE_AFFINE && !first.stride;
        if (!(inst->spaces & SPACE_LOCAL) && (first.kind == SHAPE_UNIFORM || per_run))
            result = (Shape){first.kind, 0, 0, NO_BOUND, 0};
    } else if (inst->op == OP_LEADER) {
        if (first.kind <= SHAPE_AFFINE) result = (Shape){first.kind, 0, 0, NO_BOUND, 0};
    } else if (inst->op == OP_EXTREME || inst->op == OP_ACTIVEMASK || inst->op == OP_CLOCK || inst->op == OP_BARRIER) {
        result = uniform();
    }
    if (result.kind == SHAPE_AFFINE && !result.stride && warp_run_length(model) == warp_lanes(model))
        result.kind = SHAPE_UNIFORM;
    return result;
}
