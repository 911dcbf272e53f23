/* bounds.c - tests inline whether the running lanes' addresses lie inside an object. Each test is exact. */
#include "check/instrument/instrument.h"
#include "codegen/routines.h"

enum { MAX_SUM_DEPTH = 4 };

static Value both(Emitter *e, Value a, Value b) { return binary(e, LLVMAnd, a, b); }

static Value is_aligned(Emitter *e, Value address, unsigned bytes) {
    return compare_with(e, LLVMIntEQ, binary_with(e, LLVMAnd, address, bytes - 1), 0);
}

static Value is_inside(Emitter *e, Value address, Bounds bounds) {
    return compare(e, LLVMIntULT, binary(e, LLVMSub, address, bounds.base), bounds.limit);
}

/* Adds up the terms of an address anew, so that LLVM can join those that a loop does not change with `sum`. */
static Value add_terms(Emitter *e, const Inst *access, const Inst *user, Operand operand, Value sum, unsigned depth) {
    const Inst *inst = depth < MAX_SUM_DEPTH ? assignment_before(e, user, operand.reg) : NULL;
    bool is_sum = inst && inst->op == OP_ADD && type_is(inst->type, T_INT) && type_bits(inst->type) == 64 &&
                  inst->source_count == 2 && !inst->mods;
    for (unsigned i = 0; i < 2 && is_sum; i++)
        is_sum = assignment_before(e, access, inst->sources[i].reg) == assignment_before(e, inst, inst->sources[i].reg);
    if (!is_sum) return binary(e, LLVMAdd, sum, read_operand(e, operand, TY_U64, is_vector(sum) ? ALL_LANES : 0));
    for (unsigned i = 0; i < 2; i++) sum = add_terms(e, access, inst, inst->sources[i], sum, depth + 1);
    return sum;
}

static Value offset_in_object(Emitter *e, const Inst *access, Value base) {
    return add_terms(e, access, access, access->sources[0], binary(e, LLVMSub, like(base, 0), base), 0);
}

static Value holds_in_mask(Emitter *e, Value predicates) {
    return compare_with(e, LLVMIntEQ, both(e, lanes_to_mask(e, invert(e, predicates)), e->mask), 0);
}

/* The first and the last running lane speak for those between. */
static Value run_is_inside(Emitter *e, const Inst *inst, unsigned run, Bounds bounds, unsigned bytes) {
    Shape shape = source_shape(e, inst, 0);
    Value start = run_address(e, inst, run, e->mask), first = first_in_run(e, e->mask, run);
    Value last = constant(e, 64, e->run_length - 1), lanes = run_mask(e, e->mask, run);
    if (!is_all_ones(e->mask))
        last = binary(e, LLVMSub, last, resize(e, INTRINSIC(e, "llvm.ctlz", lanes, constant(e, 1, false)), 64, false));
    Value inside = is_aligned(e, start, bytes), ends[] = {first, last};
    for (unsigned i = 0; i < (shape.stride ? 2 : 1); i++) {
        Value address = binary(e, LLVMAdd, start, binary_with(e, LLVMMul, ends[i], (uint64_t)shape.stride));
        inside = both(e, inside, is_inside(e, address, bounds));
    }
    if (shape.kind == SHAPE_HINTED) {
        Value wrap = last_before_wrap(e, inst->sources[0], run);
        inside =
            both(e, inside, binary(e, LLVMOr, compare(e, LLVMIntUGT, first, wrap), compare(e, LLVMIntULE, last, wrap)));
    }
    return e->runs > 1 ? binary(e, LLVMOr, inside, compare_with(e, LLVMIntEQ, lanes, 0)) : inside;
}

/* How many indices, from the least on, lead to less than this far from the array's start. */
static Value indices_below(Emitter *e, Indexed array, Value distance) {
    int64_t least = array.is_signed ? INT32_MIN * (int64_t)array.scale : 0;
    Value clamped = INTRINSIC(e, "llvm.smin", INTRINSIC(e, "llvm.smax", distance, like(distance, (uint64_t)least)),
                              like(distance, (uint64_t)(least + (int64_t)UINT32_MAX * array.scale)));
    Value rounded = binary_with(e, LLVMAdd, clamped, array.scale - 1 - (uint64_t)least);
    return resize(e, binary_with(e, LLVMUDiv, rounded, array.scale), 32, false);
}

/* The greatest index of its type never passes. */
static Value indices_are_inside(Emitter *e, Indexed array, Bounds bounds) {
    Value distance = binary(e, LLVMSub, bounds.base, array.base), first = indices_below(e, array, distance);
    Value count =
        INTRINSIC(e, "llvm.usub.sat", indices_below(e, array, binary(e, LLVMAdd, distance, bounds.limit)), first);
    first = binary_with(e, LLVMAdd, first, array.is_signed ? 1U << 31 : 0);
    Value places = binary(e, LLVMSub, array.index, splat(e, first, e->lanes));
    if (!is_all_ones(e->mask)) return holds_in_mask(e, compare(e, LLVMIntULT, places, splat(e, count, e->lanes)));
    return invert(e, any_reaches(e, places, count));
}

static Value addresses_are_inside(Emitter *e, const Inst *inst, Bounds bounds, unsigned bytes) {
    Value offsets = offset_in_object(e, inst, splat(e, bounds.base, e->lanes));
    Value room = binary(e, LLVMSub, splat(e, binary_with(e, LLVMSub, bounds.limit, 1), e->lanes), offsets);
    Value strays = binary(e, LLVMOr, binary_with(e, LLVMAnd, binary(e, LLVMOr, offsets, room), 1ULL << 63),
                          binary_with(e, LLVMAnd, read_source(e, inst, 0, ALL_LANES), bytes - 1));
    strays = blend(e, e->mask, strays, like(strays, 0));
    return compare_with(e, LLVMIntEQ, call_on_first(e, "llvm.vector.reduce.or", &strays, 1), 0);
}

Value lanes_are_inside(Emitter *e, const Inst *inst, Bounds bounds, unsigned bytes) {
    Shape shape = source_shape(e, inst, 0);
    Indexed array;
    if (shape.kind == SHAPE_UNIFORM)
        return both(e, compare(e, LLVMIntULT, offset_in_object(e, inst, bounds.base), bounds.limit),
                    is_aligned(e, read_source(e, inst, 0, 0), bytes));
    if (shape_has_bases(shape) && shape.stride % bytes == 0 && llabs(shape.stride) <= INT32_MAX) {
        Value inside = run_is_inside(e, inst, 0, bounds, bytes);
        for (unsigned run = 1; run < e->runs; run++)
            inside = both(e, inside, run_is_inside(e, inst, run, bounds, bytes));
        return inside;
    }
    if (split_address(e, inst, &array) && array.scale % bytes == 0)
        return both(e, indices_are_inside(e, array, bounds), is_aligned(e, array.base, bytes));
    return addresses_are_inside(e, inst, bounds, bytes);
}

Value anchors_are_inside(Emitter *e, const Inst *guard, Bounds bounds) {
    bool is_uniform = source_shape(e, guard, GUARD_ANCHOR).kind == SHAPE_UNIFORM;
    Value anchors = read_source(e, guard, GUARD_ANCHOR, is_uniform ? 0 : ALL_LANES);
    if (!is_uniform) bounds = (Bounds){splat(e, bounds.base, e->lanes), splat(e, bounds.limit, e->lanes)};
    Value fits = binary(e, LLVMOr, is_inside(e, anchors, bounds), compare_with(e, LLVMIntULE, anchors, ANCHOR_MIXED));
    return is_uniform ? fits : holds_in_mask(e, fits);
}

void retry_unless(Emitter *e, Value condition) {
    Label go_on = new_label(e), here = LLVMGetInsertBlock(e->builder);
    if (!*e->retry) {
        start_at(e, *e->retry = new_label(e));
        call_hook(e, HOOK_RETRY, 0, constant(e, WARP_SIZE, 0), NULL);
        LLVMBuildUnreachable(e->builder);
        start_at(e, here);
    }
    branch_mostly(e, condition, go_on, *e->retry);
    start_at(e, go_on);
}

void test_own_bounds(Emitter *e, const Inst *access) {
    ByteSpan span = access->tested;
    if (span.begin == span.end) return;
    Value entry = byte_offset(e, CONTEXT_FIELD(e, bounds),
                              passed_constant(e, 64, e->module->sites.items[access->site].origin * sizeof(SiteLimit)));
    Value base = load_constant(e, int_type(e, 64), field_at(e, entry, offsetof(SiteLimit, base)));
    Value size = load_constant(e, int_type(e, 64), field_at(e, entry, offsetof(SiteLimit, limit)));
    Bounds bounds = {
        binary(e, LLVMSub, base, passed_constant(e, 64, (uint64_t)span.begin)),
        INTRINSIC(e, "llvm.usub.sat", size, passed_constant(e, 64, (uint64_t)(span.end - span.begin - 1)))};
    retry_unless(e, lanes_are_inside(e, access, bounds, access_bytes(access)));
}
