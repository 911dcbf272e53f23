/* addresses.c - from a kernel's generic addresses to the host's, and which lanes use them. */
#include "codegen/emitter.h"
#include "options/groups.h"

Value access_mask(Emitter *e, const Inst *inst) {
    if (!(inst->mods & MOD_GUARDED)) return e->mask;
    Operand allowed = inst->sources[inst->source_count - 1];
    if (!allowed.reg && allowed.bits) return e->mask;
    return lanes_to_mask(e, read_source(e, inst, inst->source_count - 1, ALL_LANES));
}

Value run_mask(Emitter *e, Value mask, unsigned run) {
    return resize(e, binary_with(e, LLVMLShr, mask, (uint64_t)run * e->run_length), e->run_length, false);
}

Value first_in_run(Emitter *e, Value mask, unsigned run) {
    if (is_all_ones(mask)) return constant(e, 64, 0);
    return resize(e, INTRINSIC(e, "llvm.cttz", run_mask(e, mask, run), constant(e, 1, false)), 64, false);
}

Value run_address(Emitter *e, const Inst *access, unsigned run, Value mask) {
    Shape shape = source_shape(e, access, 0);
    Value base = read_source(e, access, 0, (int)run);
    if (shape.kind != SHAPE_HINTED || is_all_ones(mask)) return base;
    Value has_wrapped =
        compare(e, LLVMIntUGT, first_in_run(e, mask, run), last_before_wrap(e, access->sources[0], run));
    return binary(e, LLVMAdd, base, choose(e, has_wrapped, like(base, shape.jump), like(base, 0)));
}

Region access_region(const Inst *inst) {
    if (!(inst->spaces & (SPACE_SHARED | SPACE_LOCAL))) return REGION_GLOBAL;
    return inst->spaces == SPACE_SHARED ? REGION_SHARED : inst->spaces == SPACE_LOCAL ? REGION_LOCAL : REGION_ANY;
}

Value warp_locals(Emitter *e) {
    Value start =
        binary(e, LLVMMul, resize(e, e->warp_index, 64, false), CONTEXT_VALUE(e, int_type(e, 64), local_stride));
    return element_at(e, byte_offset(e, CONTEXT_VALUE(e, pointer_type(e), locals), start), int_type(e, 32),
                      e->part_start);
}

/* 32-bit offsets let one instruction gather twice as many lanes. */
static Value window_offset(Emitter *e, Value address, uint64_t window) {
    Value offset = binary_with(e, LLVMSub, address, window);
    return is_vector(offset) ? resize(e, offset, 32, false) : offset;
}

static LanePointers pointers_in(Emitter *e, unsigned space, Value address) {
    if (space == SPACE_SHARED)
        return (LanePointers){CONTEXT_VALUE(e, pointer_type(e), shared), window_offset(e, address, SHARED_WINDOW), 1};
    if (space != SPACE_LOCAL) return (LanePointers){CONTEXT_VALUE(e, pointer_type(e), device_offset), address, 1};
    Value offset = window_offset(e, address, LOCAL_WINDOW);
    Value word = binary_with(e, LLVMMul, binary_with(e, LLVMAnd, offset, ~3ULL), WARP_SIZE);
    Value within = binary(e, LLVMOr, lane_numbers(e, 32, WARP_SIZE, 4), binary_with(e, LLVMAnd, offset, 3));
    return (LanePointers){warp_locals(e), binary(e, LLVMOr, word, within), 1};
}

static Value pointer_in(Emitter *e, unsigned space, Value address) {
    LanePointers pointers = pointers_in(e, space, address);
    return byte_offset(e, pointers.base, pointers.offsets);
}

Value host_pointer(Emitter *e, const Inst *inst, Value address) {
    if (access_region(inst) != REGION_ANY) return pointer_in(e, inst->spaces, address);
    Value pointer = pointer_in(e, SPACE_GLOBAL, address), window = binary_with(e, LLVMLShr, address, WINDOW_SHIFT);
    for (unsigned space = SPACE_SHARED; space <= SPACE_LOCAL; space *= 2) {
        if (!(inst->spaces & space)) continue;
        Value is_inside =
            compare_with(e, LLVMIntEQ, window, (space == SPACE_SHARED ? SHARED_WINDOW : LOCAL_WINDOW) >> WINDOW_SHIFT);
        pointer = choose(e, is_inside, pointer_in(e, space, address), pointer);
    }
    return pointer;
}

LanePointers host_pointers(Emitter *e, const Inst *inst, Value addresses) {
    if (access_region(inst) != REGION_ANY) return pointers_in(e, inst->spaces, addresses);
    Value pointers = LLVMBuildPtrToInt(e->builder, host_pointer(e, inst, addresses), LLVMTypeOf(addresses), "");
    return (LanePointers){LLVMConstNull(pointer_type(e)), pointers, 1};
}

static Value scratch(Emitter *e, const char *name) {
    Value global = LLVMGetNamedGlobal(e->output, name);
    if (global) return global;
    LLVMTypeRef type = LLVMArrayType2(int_type(e, 64), 2 * READABLE_MARGIN / sizeof(uint64_t));
    global = LLVMAddGlobal(e->output, type, name);
    LLVMSetInitializer(global, LLVMConstNull(type));
    LLVMSetVisibility(global, LLVMHiddenVisibility);
    return global;
}

Value or_nowhere(Emitter *e, const Inst *inst, Value pointer, Value mask) {
    if (mask == e->mask || is_all_ones(mask)) return pointer; /* a block runs only if it has a lane */
    return choose(e, compare_with(e, LLVMIntNE, mask, 0), pointer,
                  field_at(e, scratch(e, inst->op == OP_LD ? "zeroes" : "discarded"), READABLE_MARGIN));
}

Value readable_run(Emitter *e, const Inst *inst, unsigned run) {
    return or_nowhere(e, inst, host_pointer(e, inst, run_address(e, inst, run, e->mask)),
                      e->runs > 1 ? run_mask(e, e->mask, run) : e->mask);
}

bool may_load_beside(const Emitter *e, const Inst *inst) {
    return inst->op == OP_LD && has_margins(e) && !(inst->spaces & ~(unsigned)(SPACE_GLOBAL | SPACE_SHARED));
}

/* A GPU faults here. It is enough to fail the launch afterwards, which needs no branch. */
void note_misalignment(Emitter *e, const Inst *inst, Value mask) {
    unsigned bytes = access_bytes(inst);
    Shape shape = source_shape(e, inst, 0);
    if (bytes == 1 || e->variant.checks & CHECK_MEMORY || access_region(inst) == REGION_LOCAL) return;
    Value found = load(e, mask_type(e), e->misaligned, REGION_ANY);
    LanePointers indexed;
    if (!shape_has_bases(shape) && mask == e->mask && find_index(e, inst, &indexed) && indexed.scale % bytes == 0) {
        found =
            binary(e, LLVMOr, found,
                   binary_with(e, LLVMAnd, LLVMBuildPtrToInt(e->builder, indexed.base, mask_type(e), ""), bytes - 1));
    } else if (!shape_has_bases(shape) || shape.stride % bytes) {
        Value low_bits = binary_with(e, LLVMAnd, resize(e, read_source(e, inst, 0, ALL_LANES), 32, false), bytes - 1);
        found = binary(e, LLVMOr, found,
                       binary(e, LLVMAnd, lanes_to_mask(e, compare_with(e, LLVMIntNE, low_bits, 0)), mask));
    } else if (shape.zero_bits < (unsigned)__builtin_ctz(bytes)) {
        for (unsigned run = 0, runs = base_count(e, shape); run < runs; run++) {
            Value low_bits =
                binary_with(e, LLVMAnd, resize(e, read_source(e, inst, 0, (int)run), e->lanes, false), bytes - 1);
            if (runs > 1)
                low_bits =
                    choose(e, compare_with(e, LLVMIntNE, run_mask(e, mask, run), 0), low_bits, like(low_bits, 0));
            found = binary(e, LLVMOr, found, low_bits);
        }
    }
    store(e, found, e->misaligned, REGION_ANY);
}
