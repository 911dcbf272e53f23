/* bounds.c - tests inline whether the running lanes' addresses lie inside an object. Each test is exact. */
#include "check/instrument/optimistic.h"
#include "codegen/emitter.h"

static Value both(Emitter *e, Value a, Value b) { return binary(e, LLVMAnd, a, b); }

static Value is_aligned(Emitter *e, Value address, unsigned bytes) {
    return compare_with(e, LLVMIntEQ, binary_with(e, LLVMAnd, address, bytes - 1), 0);
}

static Value is_inside(Emitter *e, Value address, Bounds bounds) {
    if (is_vector(address)) bounds = (Bounds){splat(e, bounds.base, e->lanes), splat(e, bounds.limit, e->lanes)};
    return compare(e, LLVMIntULT, binary(e, LLVMSub, address, bounds.base), bounds.limit);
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
    unsigned width = e->lanes;
    while (width * 32 > e->target->vector_bits) {
        width /= 2;
        places = INTRINSIC(e, "llvm.umax", every_nth(e, places, 0, 1, width), every_nth(e, places, width, 1, width));
    }
    return compare_with(e, LLVMIntEQ, lanes_to_mask(e, compare(e, LLVMIntUGE, places, splat(e, count, width))), 0);
}

Value lanes_are_inside(Emitter *e, const Inst *inst, Bounds bounds, unsigned bytes) {
    Shape shape = source_shape(e, inst, 0);
    Indexed array;
    if (shape.kind == SHAPE_UNIFORM) {
        Value address = read_source(e, inst, 0, 0);
        return both(e, is_inside(e, address, bounds), is_aligned(e, address, bytes));
    }
    if (shape_has_bases(shape) && shape.stride % bytes == 0 && llabs(shape.stride) <= INT32_MAX) {
        Value inside = run_is_inside(e, inst, 0, bounds, bytes);
        for (unsigned run = 1; run < e->runs; run++)
            inside = both(e, inside, run_is_inside(e, inst, run, bounds, bytes));
        return inside;
    }
    if (split_address(e, inst, &array) && array.scale % bytes == 0)
        return both(e, indices_are_inside(e, array, bounds), is_aligned(e, array.base, bytes));
    Value addresses = read_source(e, inst, 0, ALL_LANES);
    return holds_in_mask(e, both(e, is_inside(e, addresses, bounds), is_aligned(e, addresses, bytes)));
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
    Value entry =
        field_at(e, CONTEXT_FIELD(e, bounds), e->module->sites.items[access->site].origin * sizeof(SiteLimit));
    Value base = load_constant(e, int_type(e, 64), field_at(e, entry, offsetof(SiteLimit, base)));
    Value size = load_constant(e, int_type(e, 64), field_at(e, entry, offsetof(SiteLimit, limit)));
    Bounds bounds = {binary_with(e, LLVMSub, base, (uint64_t)span.begin),
                     INTRINSIC(e, "llvm.usub.sat", size, like(size, (uint64_t)(span.end - span.begin - 1)))};
    retry_unless(e, lanes_are_inside(e, access, bounds, access_bytes(access)));
}
