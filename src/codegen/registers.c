/* registers.c - the IR's registers, as stack slots that LLVM promotes: scalars for bases, a vector where needed. */
#include "codegen/routines.h"

static unsigned register_bits(const Emitter *e, Reg reg) { return type_bits(e->function->registers.items[reg]); }

unsigned base_count(const Emitter *e, Shape shape) {
    if (shape.kind == SHAPE_UNIFORM) return 1;
    return shape_has_bases(shape) ? e->runs : 0;
}

unsigned scalar_count(const Emitter *e, Shape shape) {
    return shape.kind == SHAPE_HINTED ? 2 * e->runs : base_count(e, shape);
}

Lanes *register_slots(Emitter *e, Reg reg) {
    Lanes *slots = &e->registers[reg];
    if (slots->shape.kind) return slots;
    LLVMTypeRef type = int_type(e, register_bits(e, reg));
    slots->shape = e->divergence.shapes[reg];
    Label allocations = e->allocations;
    if (e->routines.allocations) e->allocations = e->routines.allocations; /* it outlives a routine */
    if (shape_has_vector(slots->shape)) slots->vector = stack_slot(e, lanes_of(e, type));
    if (e->lanes == 1) /* or a loop might carry a thread's floats in integer registers */
        type = scalar_type(e, e->function->registers.items[reg]);
    for (unsigned run = 0; run < scalar_count(e, slots->shape); run++) slots->bases[run] = stack_slot(e, type);
    e->allocations = allocations;
    return slots;
}

/* LLVM would build a vector of predicates one bit at a time. */
static Value predicates_from_bases(Emitter *e, Lanes value) {
    unsigned count = base_count(e, value.shape), length = count == 1 ? e->lanes : e->run_length;
    Value mask = constant(e, e->lanes, 0);
    for (unsigned run = 0; run < count; run++) {
        Value lanes = constant(e, e->lanes, truncate_bits(UINT32_MAX, length) << run * length);
        mask = binary(e, LLVMOr, mask, choose(e, value.bases[run], lanes, like(lanes, 0)));
    }
    return mask_to_lanes(e, mask);
}

static Value vector_from_bases(Emitter *e, Lanes value) {
    unsigned count = base_count(e, value.shape);
    if (bits_of(value.bases[0]) == 1 && (count > 1 || e->target->has_masks)) return predicates_from_bases(e, value);
    Value runs[MAX_RUNS];
    for (unsigned run = 0; run < count; run++) runs[run] = splat(e, value.bases[run], e->lanes / count);
    Value vector = concatenate(e, runs, count);
    if (!value.shape.stride) return vector;
    return binary(e, LLVMAdd, vector, lane_numbers(e, bits_of(vector), e->run_length, value.shape.stride));
}

static Value read_slot(Emitter *e, Value slot) {
    return as_integer(e, LLVMBuildLoad2(e->builder, LLVMGetAllocatedType(slot), slot, ""));
}

static void write_slot(Emitter *e, Value slot, Value bits) {
    LLVMBuildStore(e->builder, LLVMBuildBitCast(e->builder, bits, LLVMGetAllocatedType(slot), ""), slot);
}

static Value read_register(Emitter *e, Reg reg, int run) {
    Lanes slots = *register_slots(e, reg);
    if (run != ALL_LANES) return read_slot(e, slots.bases[slots.shape.kind == SHAPE_UNIFORM ? 0 : run]);
    if (slots.vector) return read_slot(e, slots.vector);
    for (unsigned i = 0; i < base_count(e, slots.shape); i++) slots.bases[i] = read_slot(e, slots.bases[i]);
    return vector_from_bases(e, slots);
}

Value read_operand(Emitter *e, Operand operand, Type type, int run) {
    Value value = operand.reg ? read_register(e, operand.reg, run) : constant(e, type_bits(type), operand.bits);
    if (run == ALL_LANES && !operand.reg) value = splat(e, value, e->lanes);
    return as_type(e, resize(e, value, type_bits(type), false), type);
}

/* Others, such as a division or a shift, are much shorter for knowing their constant. */
static bool takes_any_constant(const Inst *inst) {
    switch (inst->op) {
    case OP_MOV:
    case OP_ADD:
    case OP_SUB:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SETP:
    case OP_SELP: return true;
    default: return false;
    }
}

Value read_source(Emitter *e, const Inst *inst, unsigned index, int run) {
    Type type = inst_source_type(inst, index);
    if (e->routines.allocations && !inst->sources[index].reg && type != TY_PRED && takes_any_constant(inst)) {
        Value bits = passed_constant(e, type_bits(type), inst->sources[index].bits);
        return as_type(e, run == ALL_LANES ? splat(e, bits, e->lanes) : bits, type);
    }
    return read_operand(e, inst->sources[index], type, run);
}

Value last_before_wrap(Emitter *e, Operand hinted, unsigned run) {
    return read_register(e, hinted.reg, (int)(e->runs + run));
}

Shape source_shape(const Emitter *e, const Inst *inst, unsigned index) {
    return shape_of_operand(e->divergence.shapes, inst->sources[index]);
}

Shape result_shape(const Emitter *e, const Inst *inst) {
    return shape_of_results(&e->model, e->function, e->divergence.shapes, inst);
}

void write_register(Emitter *e, Reg reg, Type type, Lanes value) {
    if (!reg) return;
    const Lanes *slots = register_slots(e, reg);
    unsigned bits = register_bits(e, reg), count = base_count(e, value.shape);
    for (unsigned run = 0; run < count; run++)
        value.bases[run] = resize(e, as_integer(e, value.bases[run]), bits, type_is_signed(type));
    for (unsigned run = 0; run < base_count(e, slots->shape); run++)
        write_slot(e, slots->bases[run], value.bases[count == 1 ? 0 : run]);
    for (unsigned i = base_count(e, slots->shape); i < scalar_count(e, slots->shape); i++)
        LLVMBuildStore(e->builder, value.shape.kind == SHAPE_HINTED ? value.bases[i] : constant(e, bits, WARP_SIZE),
                       slots->bases[i]);
    if (!slots->vector) return;
    Value vector =
        value.vector ? resize(e, as_integer(e, value.vector), bits, type_is_signed(type)) : vector_from_bases(e, value);
    if (e->blends && bitset_has(bitset_row(e->divergence.awaited, e->block), reg))
        vector = blend(e, e->mask, vector, read_slot(e, slots->vector));
    LLVMBuildStore(e->builder, vector, slots->vector);
}

/* If the analysis knows that the lanes agree, any active one speaks for all. */
void write_vector(Emitter *e, const Inst *inst, unsigned index, Value vector) {
    if (index >= inst->result_count || !inst->results[index]) return;
    Lanes value = {shape_varying(), vector, {0}};
    if (result_shape(e, inst).kind == SHAPE_UNIFORM)
        value = (Lanes){
            result_shape(e, inst), NULL, {LLVMBuildExtractElement(e->builder, vector, first_lane(e, e->mask), "")}};
    write_register(e, inst->results[index], inst_result_type(inst, index), value);
}

void write_scalar(Emitter *e, const Inst *inst, unsigned index, Value scalar) {
    write_register(e, inst->results[index], inst_result_type(inst, index),
                   (Lanes){{.kind = SHAPE_UNIFORM}, NULL, {scalar}});
}

const Inst *assignment_before(const Emitter *e, const Inst *user, Reg reg) {
    for (const Inst *inst = user; reg && inst-- > e->function->blocks.items[e->block].insts.items;)
        for (unsigned i = 0; i < inst->result_count; i++)
            if (inst->results[i] == reg) return inst;
    return NULL;
}
