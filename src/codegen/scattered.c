/* scattered.c - accesses whose addresses are not known to be consecutive. Many turn out to be, as after `i % n` or a
 * clamp, and a test of that costs much less than a gather. */
#include "codegen/emitter.h"

enum { CHUNK = SHORTEST_RUN, MAX_CHUNKS = WARP_SIZE / CHUNK, MAX_STEPS = 8, MAX_SCALE = 1 << 16 };

/* Reads the parts out of the instructions that made the address. */
bool split_address(Emitter *e, const Inst *access, Indexed *parts) {
    Value base = constant(e, 64, 0);
    uint64_t scale = 1;
    const Inst *inst = assignment_before(e, access, access->sources[0].reg);
    for (unsigned steps = 0; inst && steps < MAX_STEPS && type_bits(inst->type) == 64 && !inst->mods; steps++) {
        if (inst->source_count - 1 > 1 || inst->result_count != 1 || !type_is(inst->type, T_BITS | T_INT)) return false;
        unsigned varying = inst->source_count == 2 && source_shape(e, inst, 0).kind == SHAPE_UNIFORM;
        Operand other = inst->sources[inst->source_count == 2 && !varying];
        Reg needed = inst->op == OP_CVT ? inst->sources[0].reg : inst->source_count == 2 ? other.reg : 0;
        if (assignment_before(e, access, needed) != assignment_before(e, inst, needed)) return false;
        if (inst->op == OP_CVT && (inst->source_type == TY_S32 || inst->source_type == TY_U32) && scale &&
            scale <= MAX_SCALE) {
            *parts = (Indexed){base, read_source(e, inst, 0, ALL_LANES), (unsigned)scale, inst->source_type == TY_S32};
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

/* So that gathers get 32-bit indices. */
bool find_index(Emitter *e, const Inst *access, LanePointers *pointers) {
    Indexed parts;
    if (e->model.plain || access_region(access) != REGION_GLOBAL || !split_address(e, access, &parts) ||
        !parts.is_signed)
        return false;
    *pointers = (LanePointers){host_pointer(e, access, parts.base), parts.index, parts.scale};
    return true;
}

bool is_evenly_spaced(const Emitter *e, const Inst *inst) {
    Shape shape = source_shape(e, inst, 0);
    return !e->model.plain && shape_has_bases(shape) && !(inst->spaces & SPACE_LOCAL) &&
           llabs(shape.stride) <= INT32_MAX / WARP_SIZE;
}

static LanePointers any_pointers(Emitter *e, const Inst *inst, int offset, Value mask, bool for_gather) {
    LanePointers pointers;
    if (is_evenly_spaced(e, inst) && e->runs == 1)
        pointers = (LanePointers){host_pointer(e, inst, run_address(e, inst, 0, mask)),
                                  lane_numbers(e, 32, e->lanes, source_shape(e, inst, 0).stride), 1};
    else if (!find_index(e, inst, &pointers) || (for_gather && sizeof(uint64_t) % pointers.scale))
        return host_pointers(e, inst, binary_with(e, LLVMAdd, read_source(e, inst, 0, ALL_LANES), (uint64_t)offset));
    pointers.base = field_at(e, pointers.base, (size_t)offset);
    return pointers;
}

static bool has_readable_runs(const Emitter *e, const Inst *inst) {
    bool is_short = llabs(source_shape(e, inst, 0).stride) * e->run_length <= READABLE_MARGIN / 2;
    return is_evenly_spaced(e, inst) && (is_all_ones(e->mask) || (is_short && may_load_beside(e, inst)));
}

static LanePlaces spilled(Emitter *e, LanePointers pointers) {
    pointers.offsets = spill(e, pointers.offsets);
    return (LanePlaces){.spilled = pointers};
}

LanePlaces spill_lane_places(Emitter *e, const Inst *inst, int offset) {
    return spilled(e, any_pointers(e, inst, offset, e->mask, false));
}

LanePlaces find_lane_places(Emitter *e, const Inst *inst, int offset) {
    if (has_readable_runs(e, inst)) {
        LanePlaces places = {.stride = source_shape(e, inst, 0).stride};
        for (unsigned run = 0; run < e->runs; run++)
            places.starts[run] = field_at(e, readable_run(e, inst, run), (size_t)offset);
        return places;
    }
    LanePointers pointers = any_pointers(e, inst, offset, e->mask, false);
    Value active = LLVMBuildExtractElement(e->builder, pointers.offsets, first_lane(e, e->mask), "");
    pointers.offsets = blend(e, e->mask, pointers.offsets, splat(e, active, e->lanes));
    return spilled(e, pointers);
}

Value spilled_place(Emitter *e, const LanePlaces *places, Value lane) {
    LanePointers at = places->spilled;
    LLVMTypeRef type = LLVMGetElementType(LLVMGetAllocatedType(at.offsets));
    Value offset = load(e, type, element_at(e, at.offsets, type, lane), REGION_ANY);
    LLVMSetVolatile(offset, true); /* or LLVM takes it out of the vector, which is slower */
    return byte_offset(e, at.base, binary_with(e, LLVMMul, resize(e, offset, 64, true), at.scale));
}

Value lane_place(Emitter *e, const LanePlaces *places, unsigned lane) {
    if (places->spilled.offsets) return spilled_place(e, places, constant(e, 64, lane));
    return field_at(e, places->starts[lane / e->run_length], lane % e->run_length * (size_t)places->stride);
}

/* At constant distances this costs less than a gather, and LLVM shares what two runs repeat. */
static Value load_one_by_one(Emitter *e, const Inst *inst, LanePlaces places, unsigned loaded, unsigned bits) {
    Value all = LLVMGetPoison(lanes_of(e, int_type(e, loaded)));
    for (unsigned lane = 0; lane < e->lanes; lane++) {
        Value own = load(e, int_type(e, loaded), lane_place(e, &places, lane), access_region(inst));
        all = LLVMBuildInsertElement(e->builder, all, own, constant(e, 32, lane), "");
    }
    return resize(e, all, bits, false);
}

/* Whether it comes from a load, as far as the last few steps in this block show. */
static bool is_looked_up(const Emitter *e, const Inst *user, Reg reg, unsigned steps) {
    const Inst *inst = shape_has_bases(e->divergence.shapes[reg]) ? NULL : assignment_before(e, user, reg);
    if (!inst || inst->op == OP_LD || steps == MAX_STEPS) return inst && inst->op == OP_LD;
    for (unsigned i = 0; i < inst->source_count; i++)
        if (is_looked_up(e, inst, inst->sources[i].reg, steps + 1)) return true;
    return false;
}

/* No processor gathers bytes or shorts, but it can gather the words that start with them. */
static Value gather_any(Emitter *e, const Inst *inst, unsigned bits, LanePointers pointers, Value mask) {
    bool is_hot = is_all_ones(mask) && may_load_beside(e, inst) && !is_baseline(e) &&
                  is_looked_up(e, inst, inst->sources[0].reg, 0);
    if (is_hot && !e->target->has_fast_gathers)
        return load_one_by_one(e, inst, spilled(e, pointers), MAX(bits, 32), bits);
    bool has_gathers = e->target->has_masks || e->target->has_avx2_only;
    unsigned loaded = has_gathers && may_load_beside(e, inst) ? MAX(bits, 32) : bits;
    return resize(e, gather(e, lanes_of(e, int_type(e, loaded)), pointers, mask, access_region(inst)), bits, false);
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
    bool is_likely = mask == e->mask && has_margins(e) && !e->model.is_huge && !(inst->spaces & SPACE_PARAM) &&
                     !is_looked_up(e, inst, inst->sources[0].reg, 0);
    return (is_all_ones(mask) || is_likely) && !e->model.plain && !is_baseline(e) && !is_evenly_spaced(e, inst) &&
           !(inst->spaces & SPACE_LOCAL) && access_elements(inst) == 1 && pointers.scale <= bits / 8;
}

/* Branches to `otherwise` unless each run's active lanes are consecutive. Finds where its first lane would be. */
static void expect_runs(Emitter *e, const Inst *inst, LanePointers pointers, unsigned step, Value *starts,
                        Label otherwise) {
    Value bases = binary(e, LLVMSub, pointers.offsets, lane_numbers(e, bits_of(pointers.offsets), e->run_length, step));
    Value expected[MAX_RUNS] = {0}, slot = spill(e, pointers.offsets);
    LLVMTypeRef type = int_type(e, bits_of(bases));
    for (unsigned run = 0; run < e->runs; run++) {
        Value first = binary_with(e, LLVMAnd, first_in_run(e, e->mask, run), e->run_length - 1);
        Value own =
            load(e, type, element_at(e, slot, type, binary_with(e, LLVMAdd, first, (uint64_t)run * e->run_length)),
                 REGION_ANY);
        Value base = binary(e, LLVMSub, resize(e, own, 64, true), binary_with(e, LLVMMul, first, step));
        expected[run] = splat(e, resize(e, base, bits_of(bases), false), e->run_length);
        starts[run] = or_nowhere(e, inst, element_at(e, pointers.base, int_type(e, 8 * pointers.scale), base),
                                 e->runs > 1 ? run_mask(e, e->mask, run) : e->mask);
    }
    Value strays = lanes_to_mask(e, compare(e, LLVMIntNE, bases, concatenate(e, expected, e->runs)));
    Label agrees = new_label(e);
    LLVMBuildCondBr(e->builder, compare_with(e, LLVMIntEQ, binary(e, LLVMAnd, strays, e->mask), 0), agrees, otherwise);
    start_at(e, agrees);
}

/* A gather would need its addresses in full, which halves its width. */
static bool has_odd_scale(Emitter *e, const Inst *inst) {
    LanePointers pointers;
    return !is_evenly_spaced(e, inst) && find_index(e, inst, &pointers) && sizeof(uint64_t) % pointers.scale;
}

Value load_scattered(Emitter *e, const Inst *inst, int offset, unsigned bits, Value mask) {
    bool is_unguarded = mask == e->mask;
    if (is_unguarded && !is_baseline(e) && (has_readable_runs(e, inst) || has_odd_scale(e, inst)))
        return load_one_by_one(e, inst, find_lane_places(e, inst, offset), bits, bits);
    LanePointers pointers = any_pointers(e, inst, offset, mask, true);
    LLVMTypeRef element = int_type(e, bits), type = lanes_of(e, element);
    Region region = access_region(inst);
    if (!is_worth_testing(e, inst, pointers, bits, mask)) return gather_any(e, inst, bits, pointers, mask);
    Value result = stack_slot(e, type), chunks[MAX_CHUNKS] = {0};
    Label done = new_label(e);
    if (!is_all_ones(mask)) {
        Label otherwise = new_label(e);
        expect_runs(e, inst, pointers, bits / 8 / pointers.scale, chunks, otherwise);
        for (unsigned run = 0; run < e->runs; run++)
            chunks[run] = load(e, LLVMVectorType(element, e->run_length), chunks[run], region);
        store(e, concatenate(e, chunks, e->runs), result, REGION_ANY);
        LLVMBuildBr(e->builder, done);
        start_at(e, otherwise);
    }
    for (unsigned repeats = 0; repeats < 2 && is_all_ones(mask); repeats++) {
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
    store(e, gather_any(e, inst, bits, pointers, mask), result, REGION_ANY);
    fall_into(e, done);
    return load(e, type, result, REGION_ANY);
}

void store_scattered(Emitter *e, const Inst *inst, int offset, Value value, Value mask) {
    LanePointers pointers = any_pointers(e, inst, offset, mask, true);
    Label done = new_label(e);
    if (is_worth_testing(e, inst, pointers, bits_of(value), mask)) {
        Label otherwise = new_label(e);
        unsigned step = bits_of(value) / 8 / pointers.scale;
        if (is_all_ones(mask)) {
            expect_steps(e, pointers, step, otherwise);
            for (unsigned i = 0; i < e->lanes / CHUNK; i++)
                store(e, every_nth(e, value, i * CHUNK, 1, CHUNK), chunk_start(e, pointers, i), access_region(inst));
        } else {
            Value starts[MAX_RUNS] = {0};
            expect_runs(e, inst, pointers, step, starts, otherwise);
            for (unsigned run = 0; run < e->runs; run++)
                store_masked(e, every_nth(e, value, run * e->run_length, 1, e->run_length), starts[run],
                             run_mask(e, mask, run), access_region(inst));
        }
        LLVMBuildBr(e->builder, done);
        start_at(e, otherwise);
    }
    scatter(e, value, pointers, mask, access_region(inst));
    fall_into(e, done);
}
