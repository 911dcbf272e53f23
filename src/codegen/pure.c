/* pure.c - instructions that depend only on their operands: computed once, once for each run, or as a vector. */
#include "codegen/emitter.h"

enum { MAX_OPERANDS = 8 };

static Value widened(Emitter *e, Value scalar, int run) {
    return run == ALL_LANES ? splat(e, scalar, e->lanes) : scalar;
}

static Value lane_mask_special(Emitter *e, Special special, Value lane) {
    Value own = binary(e, LLVMShl, like(lane, 1), lane), below = binary_with(e, LLVMSub, own, 1);
    Value up_to = binary(e, LLVMOr, below, own), all[] = {own, below, up_to, invert(e, up_to), invert(e, below)};
    return all[special - SPECIAL_LANEMASK_EQ];
}

static Value context_word(Emitter *e, size_t offset, int run) {
    return widened(e, load_constant(e, int_type(e, 32), field_at(e, e->block_context, offset)), run);
}

static Value block_extent(Emitter *e, unsigned axis, int run) {
    return context_word(e, offsetof(BlockContext, block) + sizeof(uint32_t) * axis, run);
}

/* Vectors have no division. The reciprocal is exact enough, since neither number exceeds 1024. */
static Value divide_by_extent(Emitter *e, Value number, unsigned axis, int run) {
    enum { FRACTION_BITS = 20 };
    Value extent = block_extent(e, axis, 0);
    Value reciprocal = binary(e, LLVMUDiv, binary_with(e, LLVMAdd, extent, (1 << FRACTION_BITS) - 1), extent);
    return binary_with(e, LLVMLShr, binary(e, LLVMMul, number, widened(e, reciprocal, run)), FRACTION_BITS);
}

static Value index_in_any_shape(Emitter *e, unsigned axis, Value linear, int run) {
    for (unsigned lower = 0; lower < axis; lower++) linear = divide_by_extent(e, linear, lower, run);
    if (axis == 2) return linear;
    return binary(e, LLVMSub, linear,
                  binary(e, LLVMMul, divide_by_extent(e, linear, axis, run), block_extent(e, axis, run)));
}

static Value thread_index(Emitter *e, unsigned axis, Value lane, int run) {
    Dim3 block = e->model.block;
    if (axis && (axis == 1 ? block.y : block.z) == 1) return like(lane, 0);
    Value warp = binary_with(e, LLVMAnd, e->warp_index, WARP_SIZE - 1); /* so that LLVM knows the range */
    Value linear = binary(e, LLVMOr, widened(e, binary_with(e, LLVMMul, warp, WARP_SIZE), run), lane);
    if (block.y * block.z == 1) return linear;
    if (is_any_shape(block)) return index_in_any_shape(e, axis, linear, run);
    if (axis == 0) return binary_with(e, LLVMURem, linear, block.x);
    Value row = binary_with(e, LLVMUDiv, linear, block.x);
    if (axis == 2) return binary_with(e, LLVMUDiv, row, block.y);
    return block.z == 1 ? row : binary_with(e, LLVMURem, row, block.y);
}

Value special_value(Emitter *e, Special special, int run) {
    Value lane = run == ALL_LANES ? lane_numbers(e, 32, WARP_SIZE, 1) : constant(e, 32, (uint64_t)run * e->run_length);
    lane = binary(e, LLVMOr, lane, widened(e, e->part_start, run));
    if (special <= SPECIAL_TID_Z) return thread_index(e, special - SPECIAL_TID_X, lane, run);
    if (special <= SPECIAL_NTID_Z) return block_extent(e, special - SPECIAL_NTID_X, run);
    if (special == SPECIAL_CTAID_X)
        return widened(e, binary(e, LLVMAdd, CONTEXT_VALUE(e, int_type(e, 32), index.x), e->neighbour), run);
    if (special <= SPECIAL_CTAID_Z)
        return context_word(e, offsetof(BlockContext, index) + sizeof(uint32_t) * (special - SPECIAL_CTAID_X), run);
    if (special <= SPECIAL_NCTAID_Z)
        return context_word(e, offsetof(BlockContext, grid) + sizeof(uint32_t) * (special - SPECIAL_NCTAID_X), run);
    switch (special) {
    case SPECIAL_LANEID: return lane;
    case SPECIAL_WARPID: return widened(e, e->warp_index, run);
    case SPECIAL_SMID: return context_word(e, offsetof(BlockContext, multiprocessor), run);
    case SPECIAL_NSMID: return like(lane, MULTIPROCESSORS);
    case SPECIAL_DYNAMIC_SMEM: return context_word(e, offsetof(BlockContext, dynamic_shared), run);
    default: return lane_mask_special(e, special, lane);
    }
}

static Value variable_address(Emitter *e, uint32_t index) {
    const Variable *variable = &e->module->variables.items[index];
    LLVMTypeRef address = int_type(e, 64);
    if (variable->space == SPACE_SHARED) return constant(e, 64, variable->offset);
    if (variable->space == SPACE_LOCAL) return binary_with(e, LLVMAdd, e->frame, variable->offset);
    if (variable->space != SPACE_PARAM)
        return load_constant(e, address,
                             field_at(e, CONTEXT_VALUE(e, pointer_type(e), variables), index * sizeof(uint64_t)));
    Value arguments =
        binary(e, LLVMSub, CONTEXT_VALUE(e, address, arguments), CONTEXT_VALUE(e, address, device_offset));
    return binary_with(e, LLVMAdd, arguments, variable->offset);
}

static uint64_t window_of(unsigned space) {
    return space == SPACE_SHARED ? SHARED_WINDOW : space == SPACE_LOCAL ? LOCAL_WINDOW : 0;
}

static Value is_in_space(Emitter *e, Value address, unsigned space) {
    Value window = binary_with(e, LLVMLShr, address, WINDOW_SHIFT);
    if (window_of(space)) return compare_with(e, LLVMIntEQ, window, window_of(space) >> WINDOW_SHIFT);
    Value is_private = binary(e, LLVMOr, is_in_space(e, address, SPACE_SHARED), is_in_space(e, address, SPACE_LOCAL));
    return space == SPACE_GLOBAL ? invert(e, is_private) : like(is_private, false);
}

Value comparison(Emitter *e, const Inst *inst, Value a, Value b) {
    static const LLVMRealPredicate reals[] = {
        [MODE_EQ] = LLVMRealOEQ,  [MODE_NE] = LLVMRealONE,  [MODE_LT] = LLVMRealOLT,  [MODE_LE] = LLVMRealOLE,
        [MODE_GT] = LLVMRealOGT,  [MODE_GE] = LLVMRealOGE,  [MODE_EQU] = LLVMRealUEQ, [MODE_NEU] = LLVMRealUNE,
        [MODE_LTU] = LLVMRealULT, [MODE_LEU] = LLVMRealULE, [MODE_GTU] = LLVMRealUGT, [MODE_GEU] = LLVMRealUGE,
        [MODE_NUM] = LLVMRealORD, [MODE_NAN] = LLVMRealUNO};
    static const LLVMIntPredicate integers[][2] = {
        [MODE_EQ] = {LLVMIntEQ, LLVMIntEQ},   [MODE_NE] = {LLVMIntNE, LLVMIntNE},
        [MODE_LT] = {LLVMIntULT, LLVMIntSLT}, [MODE_LE] = {LLVMIntULE, LLVMIntSLE},
        [MODE_GT] = {LLVMIntUGT, LLVMIntSGT}, [MODE_GE] = {LLVMIntUGE, LLVMIntSGE},
        [MODE_LO] = {LLVMIntULT, LLVMIntULT}, [MODE_LS] = {LLVMIntULE, LLVMIntULE},
        [MODE_HI] = {LLVMIntUGT, LLVMIntUGT}, [MODE_HS] = {LLVMIntUGE, LLVMIntUGE}};
    Type type = inst_source_type(inst, 0);
    if (!type_is(type, T_FLOAT)) return compare(e, integers[inst->mode][type_is_signed(type)], a, b);
    return compare_reals(e, reals[inst->mode], flush_source(e, inst, 0, a), flush_source(e, inst, 1, b));
}

static Value combined(Emitter *e, const Inst *inst, Value test, Value *sources) {
    if (!inst->combine) return test;
    return binary(e,
                  inst->combine == MODE_AND  ? LLVMAnd
                  : inst->combine == MODE_OR ? LLVMOr
                                             : LLVMXor,
                  test, sources[2]);
}

static Value set_result(Emitter *e, const Inst *inst, Value *sources) {
    Value test = combined(e, inst, comparison(e, inst, sources[0], sources[1]), sources);
    if (!type_is(inst->type, T_FLOAT)) return resize(e, test, type_bits(inst->type), true);
    return LLVMBuildUIToFP(e->builder, test, shaped_like(test, scalar_type(e, inst->type)), "");
}

static Value is_not_negative(Emitter *e, const Inst *inst, Value value) {
    if (inst->source_type == TY_S32) return compare_with(e, LLVMIntSGE, value, 0);
    return compare_reals(e, LLVMRealOGE, flush_source(e, inst, 2, value), real_like(value, 0));
}

static Value packed(Emitter *e, const Inst *inst, Value *parts) {
    Value whole = NULL;
    for (unsigned i = 0; i < inst->source_count; i++) {
        Value part =
            binary_with(e, LLVMShl, resize(e, parts[i], type_bits(inst->type), false), (uint64_t)i * bits_of(parts[i]));
        whole = whole ? binary(e, LLVMOr, whole, part) : part;
    }
    return whole;
}

static Value first_result(Emitter *e, const Inst *inst, int run, Value *sources, Value *results) {
    switch (inst->op) {
    case OP_MOV:
    case OP_LEADER:
    case OP_UNSET:
    case OP_LOCAL: return sources[0];
    case OP_SPECIAL: return special_value(e, inst->index, run);
    case OP_ADDRESS: return widened(e, variable_address(e, inst->index), run);
    case OP_ARGUMENT: {
        Value argument = field_at(e, CONTEXT_VALUE(e, pointer_type(e), arguments), inst->index);
        return widened(e, load_constant(e, scalar_type(e, inst->type), argument), run);
    }
    case OP_CVTA: return binary_with(e, inst->mode == MODE_TO ? LLVMSub : LLVMAdd, sources[0], window_of(inst->spaces));
    case OP_ISSPACEP: return is_in_space(e, sources[0], inst->spaces);
    case OP_CVT: return compute_conversion(e, inst, sources[0]);
    case OP_SELP: return choose(e, sources[2], sources[0], sources[1]);
    case OP_SLCT: return choose(e, is_not_negative(e, inst, sources[2]), sources[0], sources[1]);
    case OP_SET: return set_result(e, inst, sources);
    case OP_HAZARD: return compute_hazard(e, inst, sources);
    case OP_PACK: return packed(e, inst, sources);
    case OP_SETP: {
        Value test = comparison(e, inst, sources[0], sources[1]);
        if (inst->result_count > 1) results[1] = combined(e, inst, invert(e, test), sources);
        return combined(e, inst, test, sources);
    }
    case OP_UNPACK:
        for (unsigned i = 0, bits = type_bits(inst->type); i < inst->result_count; i++)
            results[i] = resize(e, binary_with(e, LLVMLShr, sources[0], (uint64_t)i * bits), bits, false);
        return results[0];
    default:
        return type_is(inst->type, T_FLOAT) ? compute_real(e, inst, sources)
                                            : compute_integer(e, inst, sources, &results[1]);
    }
}

/* From the first active lane, so that LLVM can see that an access under the same mask is not beyond the wrap. */
static void extend_index(Emitter *e, const Inst *inst, unsigned run, Lanes *result) {
    int64_t stride = sign_extend((uint64_t)source_shape(e, inst, 0).stride, 32);
    bool is_signed = type_is_signed(inst->source_type);
    uint32_t least = is_signed ? 1U << 31 : 0;
    Value first = first_in_run(e, e->mask, run), skipped = binary_with(e, LLVMMul, first, (uint64_t)stride);
    Value index = binary(e, LLVMAdd, read_source(e, inst, 0, (int)run), resize(e, skipped, 32, false));
    Value room =
        binary_with(e, LLVMUDiv, binary_with(e, LLVMXor, index, stride > 0 ? ~least : least), (uint64_t)llabs(stride));
    result->bases[run] = binary(e, LLVMSub, resize(e, index, 64, is_signed), skipped);
    result->bases[e->runs + run] = binary(e, LLVMAdd, first, resize(e, room, 64, false));
}

/* A hinted result has its source's wrap, or else it extends the index that wraps. */
static void find_wrap(Emitter *e, const Inst *inst, unsigned run, Lanes *result) {
    if (type_bits(inst_source_type(inst, 0)) == 32)
        extend_index(e, inst, run, result);
    else
        result->bases[e->runs + run] =
            last_before_wrap(e, inst->sources[source_shape(e, inst, 0).kind != SHAPE_HINTED], run);
}

void emit_pure(Emitter *e, const Inst *inst) {
    if (inst->op == OP_EXTREME) {
        emit_extreme(e, inst);
        return;
    }
    Shape shape = result_shape(e, inst);
    Lanes values[MAX_OPERANDS] = {0};
    bool leaves_mode = e->info.flushes_to_zero && needs_subnormals(inst);
    for (int run = shape_has_vector(shape) ? ALL_LANES : 0; run < (int)base_count(e, shape); run++) {
        Value sources[MAX_OPERANDS] = {0}, results[MAX_OPERANDS] = {0};
        for (unsigned i = 0; i < inst->source_count; i++) sources[i] = read_source(e, inst, i, run);
        if (leaves_mode) switch_flush_mode(e, false, sources, inst->source_count);
        results[0] = first_result(e, inst, run, sources, results);
        if (leaves_mode) switch_flush_mode(e, true, results, inst->result_count);
        for (unsigned i = 0; i < inst->result_count; i++)
            *(run == ALL_LANES ? &values[i].vector : &values[i].bases[run]) = results[i];
        if (run != ALL_LANES && shape.kind == SHAPE_HINTED) find_wrap(e, inst, (unsigned)run, values);
    }
    for (unsigned i = 0; i < inst->result_count; i++) {
        values[i].shape = shape;
        write_register(e, inst->results[i], inst_result_type(inst, i), values[i]);
    }
}
