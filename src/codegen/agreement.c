/* agreement.c - whether all lanes take a branch the same way. For `i < n` and its kin, where `i` is affine, the ends
 * of each run decide it without a vector. */
#include "codegen/emitter.h"

/* The comparison that the block's branch tests, if its operands are still as they were and are affine. */
static const Inst *affine_comparison(const Emitter *e, const Block *block) {
    const Inst *end = block_end(block), *test = assignment_before(e, end, end->sources[0].reg);
    if (!test || test->op != OP_SETP || test->results[0] != end->sources[0].reg || test->combine ||
        !type_is(test->type, T_BITS | T_INT) || type_bits(test->type) < 32)
        return NULL;
    for (unsigned i = 0; i < 2; i++)
        if (assignment_before(e, end, test->sources[i].reg) != assignment_before(e, test, test->sources[i].reg))
            return NULL;
    Shape a = source_shape(e, test, 0), b = source_shape(e, test, 1);
    bool is_moderate = MAX(llabs(a.stride), llabs(b.stride)) <= INT32_MAX / WARP_SIZE;
    bool is_simple = !a.stride || !b.stride || a.stride == b.stride;
    return a.kind <= SHAPE_AFFINE && b.kind <= SHAPE_AFFINE && is_simple && is_moderate ? test : NULL;
}

static bool compares_signed(const Inst *test) { return type_is_signed(test->type) && test->mode < MODE_LO; }

/* Both sides move together, as in `j <= i + 2`, so the first lane speaks for all unless one of them wraps. */
static void judge_parallel(Emitter *e, const Inst *test, const Value firsts[2], int64_t reach, Value agreed[2]) {
    Value is_unwrapped = constant(e, 1, true), first = comparison(e, test, firsts[0], firsts[1]);
    for (unsigned i = 0; i < 2; i++) {
        Value ends[] = {firsts[i], binary_with(e, LLVMAdd, firsts[i], (uint64_t)reach)};
        is_unwrapped =
            binary(e, LLVMAnd, is_unwrapped,
                   compare(e, compares_signed(test) ? LLVMIntSLE : LLVMIntULE, ends[reach < 0], ends[reach > 0]));
    }
    agreed[0] = binary(e, LLVMAnd, first, is_unwrapped);
    agreed[1] = binary(e, LLVMAnd, invert(e, first), is_unwrapped);
}

/* In `agreed`: whether it holds in every lane of the run, and whether it holds in none. Either may be false for lack of
 * knowing. */
static void judge_run(Emitter *e, const Inst *test, int run, Value agreed[2]) {
    unsigned moving = source_shape(e, test, 1).stride != 0;
    int64_t reach = source_shape(e, test, moving).stride * (e->run_length - 1);
    Value firsts[] = {read_source(e, test, 0, run), read_source(e, test, 1, run)}, lasts[] = {firsts[0], firsts[1]};
    if (moving && source_shape(e, test, 0).stride) {
        judge_parallel(e, test, firsts, reach, agreed);
        return;
    }
    lasts[moving] = binary_with(e, LLVMAdd, firsts[moving], (uint64_t)reach);
    Value low = reach < 0 ? lasts[moving] : firsts[moving], high = reach < 0 ? firsts[moving] : lasts[moving];
    if (reach && (test->mode == MODE_EQ || test->mode == MODE_NE)) {
        agreed[test->mode == MODE_EQ] =
            compare_with(e, LLVMIntUGT, binary(e, LLVMSub, firsts[!moving], low), (uint64_t)llabs(reach));
        agreed[test->mode != MODE_EQ] = constant(e, 1, false);
        return;
    }
    Value first = comparison(e, test, firsts[0], firsts[1]), last = comparison(e, test, lasts[0], lasts[1]);
    Value is_unwrapped = compare(e, compares_signed(test) ? LLVMIntSLE : LLVMIntULE, low, high);
    /* If it holds at the end where it is harder, it holds throughout. */
    bool wants_less = test->mode == MODE_LT || test->mode == MODE_LE || test->mode == MODE_LO || test->mode == MODE_LS;
    bool last_is_harder = (wants_less != moving) == (reach > 0);
    agreed[0] = binary(e, LLVMAnd, last_is_harder ? last : first, is_unwrapped);
    agreed[1] = binary(e, LLVMAnd, invert(e, last_is_harder ? first : last), is_unwrapped);
}

static void branch_on_agreement(Emitter *e, const Value agreed[2], const Label ways[2]) {
    Label second = new_label(e), parted = new_label(e);
    LLVMBuildCondBr(e->builder, agreed[0], ways[0], second);
    start_at(e, second);
    branch_mostly(e, agreed[1], ways[1], parted);
    start_at(e, parted);
}

Value branch_if_lanes_agree(Emitter *e, const Block *block, const Label ways[2]) {
    const Inst *test = affine_comparison(e, block);
    if (!test) {
        Value taken = lanes_to_mask(e, read_source(e, block_end(block), 0, ALL_LANES));
        branch_on_agreement(
            e, (Value[]){compare_with(e, LLVMIntEQ, taken, UINT32_MAX), compare_with(e, LLVMIntEQ, taken, 0)}, ways);
        return taken;
    }
    Value agreed[2] = {constant(e, 1, true), constant(e, 1, true)};
    for (int run = 0; run < (int)e->runs; run++) {
        Value in_run[2];
        judge_run(e, test, run, in_run);
        for (unsigned i = 0; i < 2; i++) agreed[i] = binary(e, LLVMAnd, agreed[i], in_run[i]);
    }
    branch_on_agreement(e, agreed, ways);
    emit_pure(e, test); /* again, so that the vector is made only here */
    return lanes_to_mask(e, read_source(e, block_end(block), 0, ALL_LANES));
}

void emit_extreme(Emitter *e, const Inst *inst) {
    Shape shape = source_shape(e, inst, 0);
    bool is_least = inst->mode == MODE_MIN;
    Value extreme = NULL;
    if (shape.kind > SHAPE_AFFINE || shape.stride < INT32_MIN || shape.stride > INT32_MAX) {
        Value lanes = read_source(e, inst, 0, ALL_LANES);
        extreme = call_on_first(e, is_least ? "llvm.vector.reduce.smin" : "llvm.vector.reduce.smax", &lanes, 1);
        write_scalar(e, inst, 0, resize(e, extreme, 64, true));
        return;
    }
    int64_t reach = (shape.stride < 0) == is_least ? shape.stride * (e->run_length - 1) : 0;
    for (unsigned run = 0; run < base_count(e, shape); run++) {
        Value base = resize(e, read_source(e, inst, 0, (int)run), 64, true);
        extreme = run ? INTRINSIC(e, is_least ? "llvm.smin" : "llvm.smax", extreme, base) : base;
    }
    write_scalar(e, inst, 0, INTRINSIC(e, "llvm.sadd.sat", extreme, like(extreme, (uint64_t)reach)));
}
