/* scattered.c - accesses whose addresses are not known to be consecutive. Many turn out to be, as after `i % n` or a
 * clamp, and a test of that costs much less than a gather. */
#include "codegen/emitter.h"

enum { CHUNK = SHORTEST_RUN, MAX_CHUNKS = WARP_SIZE / CHUNK, MAX_STEPS = 8, WIDEST_SPACING = 4 };

/* Reads `base + index * scale` out of the instructions that made a global address, so that gathers get 32-bit indices.
 */
static bool find_index(Emitter *e, const Inst *access, LanePointers *pointers) {
    Value base = constant(e, 64, 0);
    uint64_t scale = 1;
    const Inst *inst = assignment_before(e, access, access->sources[0].reg);
    for (unsigned steps = 0; inst && steps < MAX_STEPS && type_bits(inst->type) == 64 && !inst->mods; steps++) {
        if (inst->source_count - 1 > 1 || inst->result_count != 1 || !type_is(inst->type, T_BITS | T_INT)) return false;
        unsigned varying = inst->source_count == 2 && source_shape(e, inst, 0).kind == SHAPE_UNIFORM;
        Operand other = inst->sources[inst->source_count == 2 && !varying];
        Reg needed = inst->op == OP_CVT ? inst->sources[0].reg : inst->source_count == 2 ? other.reg : 0;
        if (assignment_before(e, access, needed) != assignment_before(e, inst, needed)) return false;
        if (inst->op == OP_CVT && inst->source_type == TY_S32 && scale <= sizeof(uint64_t) && scale &&
            !(scale & (scale - 1))) {
            *pointers =
                (LanePointers){host_pointer(e, access, base), read_source(e, inst, 0, ALL_LANES), (unsigned)scale};
            return true;
        }
        if (inst->op == OP_ADD && shape_of_operand(e->divergence.shapes, other).kind == SHAPE_UNIFORM)
            base = binary(e, LLVMAdd, base, binary_with(e, LLVMMul, read_operand(e, other, TY_U64, 0), scale));
        else if (inst->op == OP_MUL && inst->mode == MODE_LO && !other.reg)
            scale *= other.bits;
        else if (inst->op == OP_SHL && !varying && !other.reg && other.bits < 64)
            scale <<= other.bits;
        else if (inst->op != OP_MOV && !(inst->op == OP_CVTA && inst->spaces == SPACE_GLOBAL))
            return false;
        inst = assignment_before(e, inst, inst->sources[varying].reg);
    }
    return false;
}

static bool is_evenly_spaced(const Emitter *e, const Inst *inst) {
    Shape shape = source_shape(e, inst, 0);
    return !e->model.plain && shape_has_bases(shape) && !(inst->spaces & SPACE_LOCAL) &&
           llabs(shape.stride) <= INT32_MAX / WARP_SIZE;
}

static Value run_start(Emitter *e, const Inst *inst, unsigned run, unsigned offset, Value mask) {
    return field_at(e, host_pointer(e, inst, run_address(e, inst, run, mask)), offset);
}

static LanePointers scattered_pointers(Emitter *e, const Inst *inst, unsigned offset, Value mask) {
    LanePointers pointers;
    if (is_evenly_spaced(e, inst) && e->runs == 1)
        return (LanePointers){run_start(e, inst, 0, offset, mask),
                              lane_numbers(e, 32, WARP_SIZE, source_shape(e, inst, 0).stride), 1};
    if (e->model.plain || access_region(inst) != REGION_GLOBAL || !find_index(e, inst, &pointers))
        return host_pointers(e, inst, binary_with(e, LLVMAdd, read_source(e, inst, 0, ALL_LANES), offset));
    pointers.base = field_at(e, pointers.base, offset);
    return pointers;
}

/* Every lane is on, so what lies between their elements is there to be loaded too. */
static Value load_with_gaps(Emitter *e, const Inst *inst, unsigned offset, unsigned bits, unsigned spacing,
                            Value mask) {
    Value chunks[MAX_CHUNKS] = {0};
    LLVMTypeRef type = LLVMVectorType(int_type(e, bits), spacing * (CHUNK - 1) + 1);
    for (unsigned i = 0; i < e->lanes / CHUNK; i++) {
        unsigned lane = i * CHUNK, skipped = lane % e->run_length * spacing * bits / 8;
        Value all =
            load(e, type, run_start(e, inst, lane / e->run_length, offset + skipped, mask), access_region(inst));
        chunks[i] = every_nth(e, all, 0, spacing, CHUNK);
    }
    return concatenate(e, chunks, e->lanes / CHUNK);
}

/* At constant distances, loading each element costs less than AVX2's gather, and LLVM shares what two runs repeat. */
static Value load_one_by_one(Emitter *e, const Inst *inst, unsigned offset, unsigned bits, Value mask) {
    Value all = LLVMGetPoison(lanes_of(e, int_type(e, bits))), start = NULL;
    for (unsigned lane = 0; lane < e->lanes; lane++) {
        if (lane % e->run_length == 0) start = run_start(e, inst, lane / e->run_length, offset, mask);
        Value place = field_at(e, start, lane % e->run_length * (size_t)source_shape(e, inst, 0).stride);
        all = LLVMBuildInsertElement(e->builder, all, load(e, int_type(e, bits), place, access_region(inst)),
                                     constant(e, 32, lane), "");
    }
    return all;
}

/* Branches to `otherwise` unless, within each chunk, every lane's offset is its first lane's plus `step` for each. */
static void expect_steps(Emitter *e, LanePointers pointers, unsigned step, Label otherwise) {
    Value firsts[MAX_CHUNKS] = {0};
    for (unsigned i = 0; i < e->lanes / CHUNK; i++) firsts[i] = every_nth(e, pointers.offsets, i * CHUNK, 0, CHUNK);
    Value starts = concatenate(e, firsts, e->lanes / CHUNK);
    Value expected = binary(e, LLVMAdd, starts, lane_numbers(e, bits_of(starts), CHUNK, step));
    Value differences = binary(e, LLVMXor, pointers.offsets, expected);
    Label agrees = new_label(e);
    LLVMBuildCondBr(e->builder,
                    compare_with(e, LLVMIntEQ, call_on_first(e, "llvm.vector.reduce.or", &differences, 1), 0), agrees,
                    otherwise);
    start_at(e, agrees);
}

static Value chunk_start(Emitter *e, LanePointers pointers, unsigned chunk) {
    Value offset = LLVMBuildExtractElement(e->builder, pointers.offsets, constant(e, 32, (uint64_t)chunk * CHUNK), "");
    return element_at(e, pointers.base, int_type(e, 8 * pointers.scale), offset);
}

static bool is_worth_testing(const Emitter *e, const Inst *inst, LanePointers pointers, unsigned bits, Value mask) {
    return is_all_ones(mask) && !e->model.plain && !is_baseline(e) && !is_evenly_spaced(e, inst) &&
           !(inst->spaces & SPACE_LOCAL) && access_elements(inst) == 1 && pointers.scale <= bits / 8;
}

Value load_scattered(Emitter *e, const Inst *inst, unsigned offset, unsigned bits, Value mask) {
    int64_t stride = source_shape(e, inst, 0).stride, size = bits / 8;
    if (is_all_ones(mask) && is_evenly_spaced(e, inst)) {
        if (stride > 0 && stride % size == 0 && stride / size <= WIDEST_SPACING)
            return load_with_gaps(e, inst, offset, bits, (unsigned)(stride / size), mask);
        if (!e->target->has_masks && !is_baseline(e)) return load_one_by_one(e, inst, offset, bits, mask);
    }
    LanePointers pointers = scattered_pointers(e, inst, offset, mask);
    LLVMTypeRef element = int_type(e, bits), type = lanes_of(e, element);
    Region region = access_region(inst);
    if (!is_worth_testing(e, inst, pointers, bits, mask)) return gather(e, type, pointers, mask, region);
    Value result = stack_slot(e, type), chunks[MAX_CHUNKS] = {0};
    Label done = new_label(e);
    for (unsigned repeats = 0; repeats < 2; repeats++) {
        Label otherwise = new_label(e);
        expect_steps(e, pointers, repeats ? 0 : bits / 8 / pointers.scale, otherwise);
        for (unsigned i = 0; i < e->lanes / CHUNK; i++) {
            Value loaded =
                load(e, repeats ? element : LLVMVectorType(element, CHUNK), chunk_start(e, pointers, i), region);
            chunks[i] = repeats ? splat(e, loaded, CHUNK) : loaded;
        }
        store(e, concatenate(e, chunks, e->lanes / CHUNK), result, REGION_ANY);
        LLVMBuildBr(e->builder, done);
        start_at(e, otherwise);
    }
    store(e, gather(e, type, pointers, mask, region), result, REGION_ANY);
    fall_into(e, done);
    return load(e, type, result, REGION_ANY);
}

void store_scattered(Emitter *e, const Inst *inst, unsigned offset, Value value, Value mask) {
    LanePointers pointers = scattered_pointers(e, inst, offset, mask);
    Label done = new_label(e);
    if (is_worth_testing(e, inst, pointers, bits_of(value), mask)) {
        Label otherwise = new_label(e);
        expect_steps(e, pointers, bits_of(value) / 8 / pointers.scale, otherwise);
        for (unsigned i = 0; i < e->lanes / CHUNK; i++)
            store(e, every_nth(e, value, i * CHUNK, 1, CHUNK), chunk_start(e, pointers, i), access_region(inst));
        LLVMBuildBr(e->builder, done);
        start_at(e, otherwise);
    }
    scatter(e, value, pointers, mask, access_region(inst));
    fall_into(e, done);
}
