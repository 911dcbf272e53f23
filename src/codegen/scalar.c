/* scalar.c - writes a range of blocks for one thread, inside a loop over the lanes. To the rest of the back end that
 * thread is a part of a warp with one lane, in which every register is uniform. */
#include "codegen/scalar.h"

#include "ir/liveness.h"
#include "options/groups.h"

enum { WIDEST_ACCESS = MAX_ELEMENTS * sizeof(uint64_t), MAX_PRIVATE_BYTES = 8192, GARBAGE_BYTE = 0xcd };

typedef struct {
    Value memory, start; /* on the stack; and a slot for the address by which the kernel knows it */
} PrivateArray;

typedef struct {
    Emitter *warp, *e; /* the vector's emitter, and the thread's */
    ScalarRange range;
    Value lane;
    Value *arrays; /* by Reg: where each lane leaves a result, or all leave a uniform one */
    Bitset results;
    Label *labels, next_lane;
    const Value *waiting;
    Provenance *provenance;
    Inst **definitions;
    Value *alignments;            /* by Reg of an argument: a slot for the low bits that must be clear in it */
    PrivateArray *private_arrays; /* NULL if local memory is where the warp keeps it */
} Thread;

static const Origin *origin_of(const Thread *t, const Inst *access) {
    return &t->e->module->origins.items[provenance_of(t->provenance, access->sources[0]).origin];
}

/* If nothing else sees a thread's local arrays, they go on the stack, where LLVM can turn them into registers. */
static void make_arrays_private(Thread *t) {
    Emitter *e = t->e;
    if (t->range.first || t->range.last + 1 < e->function->blocks.count || e->function->frame_bytes > MAX_PRIVATE_BYTES)
        return;
    FOR_EACH_IN_RANGE (inst, e->function, t->range) {
        if (inst->op == OP_SERVICE) return;
        if (inst_is(inst, ACCESS) && inst->spaces & SPACE_LOCAL &&
            (inst->op == OP_ATOM || origin_of(t, inst)->kind != ORIGIN_LOCAL))
            return;
    }
    t->private_arrays = xcalloc(e->module->local_arrays.count + 1, sizeof(PrivateArray));
    FOR_EACH_IN_RANGE (inst, e->function, t->range) {
        if (inst->op != OP_LOCAL || t->private_arrays[inst->index].memory) continue;
        const Variable *array = &e->module->local_arrays.items[inst->index];
        uint64_t bytes = array->offset + array->size + WIDEST_ACCESS; /* the offset is its shadow's */
        Value memory = stack_slot(e, LLVMArrayType2(int_type(e, 8), bytes));
        /* Or LLVM could make anything of a thread that reads what it never wrote. */
        LLVMBuildMemSet(e->builder, memory, constant(e, 8, GARBAGE_BYTE), constant(e, 64, bytes), 1);
        t->private_arrays[inst->index] = (PrivateArray){memory, spill(e, constant(e, 64, 0))};
    }
}

static Value local_pointer(const Thread *t, const Inst *inst, unsigned offset) {
    Emitter *e = t->e;
    Value address = binary_with(e, LLVMAdd, read_source(e, inst, 0, 0), offset);
    if (!t->private_arrays)
        return LLVMBuildExtractElement(e->builder, host_pointer(e, inst, splat(e, address, 1)), constant(e, 32, 0), "");
    uint32_t index = origin_of(t, inst)->index;
    const PrivateArray *array = &t->private_arrays[index];
    Value within = binary(e, LLVMSub, address, load(e, int_type(e, 64), array->start, REGION_ANY));
    if (!(e->variant.checks & CHECK_MEMORY)) /* an overrun must spare the worker's stack */
        within = INTRINSIC(e, "llvm.umin", within, like(within, e->module->local_arrays.items[index].size));
    return byte_offset(e, array->memory, within);
}

/* The warp's local memory is interleaved by words, so there a 64-bit element is two pieces. */
static void access_local(const Thread *t, const Inst *inst) {
    Emitter *e = t->e;
    unsigned bits = type_bits(inst->type), piece_bits = t->private_arrays ? bits : MIN(bits, 32);
    Region region = access_region(inst);
    Value loaded[MAX_ELEMENTS] = {0};
    for (unsigned i = 0; i < access_elements(inst); i++) {
        loaded[i] = constant(e, bits, 0);
        for (unsigned low = 0; low < bits; low += piece_bits) {
            Value pointer = or_nowhere(e, inst, local_pointer(t, inst, (i * bits + low) / 8), access_mask(e, inst));
            if (inst->op == OP_ST) {
                Value piece = binary_with(e, LLVMLShr, as_integer(e, read_source(e, inst, 1 + i, 0)), low);
                store(e, resize(e, piece, piece_bits, false), pointer, region);
            } else {
                Value piece = resize(e, load(e, int_type(e, piece_bits), pointer, region), bits, false);
                loaded[i] = binary(e, LLVMOr, loaded[i], binary_with(e, LLVMShl, piece, low));
            }
        }
    }
    for (unsigned i = 0; i < inst->result_count; i++) write_scalar(e, inst, i, loaded[i]);
}

static Type register_type(const Emitter *e, Reg reg) {
    return type_of_bits(type_bits(e->function->registers.items[reg]));
}

/* In memory, a predicate takes a byte. */
static Value stored_form(Emitter *e, Reg reg, int run) {
    Value value = read_operand(e, from_reg(reg), register_type(e, reg), run);
    return resize(e, value, MAX(bits_of(value), 8), false);
}

static bool is_uniform(const Thread *t, Reg reg) { return t->warp->divergence.shapes[reg].kind == SHAPE_UNIFORM; }

static Value own_element(const Thread *t, Reg reg, LLVMTypeRef type) {
    return is_uniform(t, reg) ? t->arrays[reg] : element_at(t->e, t->arrays[reg], type, t->lane);
}

static void set_register(Emitter *e, Reg reg, Value value) {
    Lanes lanes =
        is_vector(value) ? (Lanes){shape_varying(), value, {0}} : (Lanes){{.kind = SHAPE_UNIFORM}, NULL, {value}};
    write_register(e, reg, register_type(e, reg), lanes);
}

static Label way_to(const Thread *t, uint32_t block) {
    if (range_has(t->range, block)) return t->labels[block];
    Emitter *e = t->e;
    if (block_only_returns(&e->function->blocks.items[block])) return t->next_lane;
    Label here = LLVMGetInsertBlock(e->builder), way_out = new_label(e);
    start_at(e, way_out);
    FOR_EACH_BIT (reg, t->results) {
        if (!bitset_has(bitset_row(e->divergence.live, block), reg)) continue;
        Value value = stored_form(e, reg, 0);
        store(e, value, own_element(t, reg, LLVMTypeOf(value)), REGION_ANY);
    }
    Value others = load(e, mask_type(t->warp), t->waiting[block], REGION_ANY);
    Value own = binary(e, LLVMShl, like(others, 1), resize(e, t->lane, t->warp->lanes, false));
    store(e, binary(e, LLVMOr, others, own), t->waiting[block], REGION_ANY);
    LLVMBuildBr(e->builder, t->next_lane);
    start_at(e, here);
    return way_out;
}

static bool is_multiple(const Thread *t, Operand operand, unsigned bytes) {
    const Inst *inst = t->definitions[operand.reg];
    if (!operand.reg) return operand.bits % bytes == 0;
    if (!inst || inst->source_count != 2 || inst->sources[1].reg) return false;
    if (inst->op == OP_SHL) return inst->sources[1].bits >= (unsigned)__builtin_ctz(bytes);
    return inst->op == OP_MUL && inst->mode != MODE_HI && is_multiple(t, inst->sources[1], bytes);
}

/* The register of the kernel's argument whose alignment the address has, or 0. */
static Reg aligning_argument(const Thread *t, Operand address, unsigned bytes) {
    const Inst *inst = address.reg ? t->definitions[address.reg] : NULL;
    if (!inst || inst->op == OP_ARGUMENT) return inst ? address.reg : 0;
    if (inst->op == OP_MOV || inst->op == OP_CVTA) return aligning_argument(t, inst->sources[0], bytes);
    for (unsigned i = 0; i < 2 && inst->op == OP_ADD && inst->source_count == 2; i++)
        if (is_multiple(t, inst->sources[i], bytes)) return aligning_argument(t, inst->sources[!i], bytes);
    return 0;
}

static void add_bits(Emitter *e, Value slot, Value bits) {
    Value before = load(e, LLVMGetAllocatedType(slot), slot, REGION_ANY);
    store(e, binary(e, LLVMOr, before, resize(e, bits, bits_of(before), false)), slot, REGION_ANY);
}

/* In place of note_misalignment. Mostly it is enough to note what is asked of an argument, which costs a loop nothing.
 */
static void note_alignment(const Thread *t, const Inst *access) {
    Emitter *e = t->e;
    if (e->variant.checks & CHECK_MEMORY || access_region(access) == REGION_LOCAL) return;
    unsigned bytes = access_bytes(access);
    Reg argument = aligning_argument(t, access->sources[0], bytes);
    if (argument)
        add_bits(e, t->alignments[argument], constant(e, 8, bytes - 1));
    else
        add_bits(e, t->warp->misaligned, binary_with(e, LLVMAnd, read_source(e, access, 0, 0), bytes - 1));
}

static void test_alignments(const Thread *t) {
    Emitter *e = t->e;
    for (Reg reg = 0; reg < e->function->registers.count; reg++) {
        if (!t->alignments[reg]) continue;
        emit_pure(e, t->definitions[reg]);
        Value asked = load(e, int_type(e, 8), t->alignments[reg], REGION_ANY);
        add_bits(e, t->warp->misaligned, binary(e, LLVMAnd, read_operand(e, from_reg(reg), TY_B8, 0), asked));
    }
}

static void emit_for_thread(const Thread *t, const Block *block, const Inst *inst) {
    Emitter *e = t->e;
    begin_instruction(e, inst);
    if (inst_is(inst, ACCESS)) note_alignment(t, inst);
    if (inst->op == OP_JUMP) {
        LLVMBuildBr(e->builder, way_to(t, block->next[0]));
        /* A short loop would be mispredicted twice, at its own end and at its remainder's. */
        if (block->next[0] <= e->block)
            mark_loop(e, LLVMGetInsertBlock(e->builder), "llvm.loop.unroll.runtime.disable");
    } else if (inst->op == OP_BRANCH) {
        Label taken = way_to(t, block->next[0]), other = way_to(t, block->next[1]);
        LLVMBuildCondBr(e->builder, read_source(e, inst, 0, 0), taken, other);
    } else if (inst->op == OP_RETURN) {
        LLVMBuildBr(e->builder, t->next_lane);
    } else if ((inst->op == OP_LD || inst->op == OP_ST) && inst->spaces & SPACE_LOCAL) {
        merge_private_sums_for(e, inst);
        if (inst->op == OP_ST) note_nonfinite(e, inst);
        access_local(t, inst);
    } else {
        if (inst->op == OP_LOCAL && t->private_arrays)
            store(e, read_source(e, inst, 0, 0), t->private_arrays[inst->index].start, REGION_ANY);
        emit_operation(e, inst);
    }
}

static Emitter emitter_for_thread(Emitter *warp) {
    Emitter e = *warp;
    size_t count = e.function->registers.count;
    e.lanes = e.model.lanes = e.run_length = e.runs = 1;
    e.mask = constant(&e, 1, true);
    e.blends = false;
    e.misaligned = spill(&e, constant(&e, 1, false));
    e.nonfinite = spill(&e, constant(&e, 1, false));
    e.registers = xcalloc(count, sizeof(Lanes));
    e.divergence.shapes = xcalloc(count, sizeof(Shape));
    for (size_t reg = 0; reg < count; reg++)
        e.divergence.shapes[reg] = (Shape){.kind = SHAPE_UNIFORM, .bound = NO_BOUND};
    return e;
}

static void run_lanes(Thread *t) {
    Emitter *warp = t->warp, *e = t->e;
    Bitset live = bitset_row(warp->divergence.live, t->range.first);
    FOR_EACH_BIT (reg, live)
        if (!t->arrays[reg] && !is_uniform(t, reg)) t->arrays[reg] = spill(e, stored_form(warp, reg, ALL_LANES));
    LaneLoop loop = begin_lanes(warp, warp->mask);
    t->lane = loop.lane;
    t->next_lane = new_label(e);
    e->part_start = binary(e, LLVMOr, warp->part_start, resize(e, loop.lane, 32, false));
    FOR_EACH_BIT (reg, live) {
        LLVMTypeRef type = int_type(e, MAX(type_bits(register_type(e, reg)), 8));
        set_register(e, reg,
                     is_uniform(t, reg) ? stored_form(warp, reg, 0)
                                        : load(e, type, own_element(t, reg, type), REGION_ANY));
    }
    for (uint32_t b = t->range.first; b <= t->range.last; b++) t->labels[b] = new_label(e);
    LLVMBuildBr(e->builder, t->labels[t->range.first]);
    for (e->block = t->range.first; e->block <= t->range.last; e->block++) {
        const Block *block = &e->function->blocks.items[e->block];
        start_at(e, t->labels[e->block]);
        FOR_EACH (inst, block->insts) emit_for_thread(t, block, inst);
    }
    start_at(e, t->next_lane);
    end_lanes(warp, &loop);
    forbid_unrolling(e, t->next_lane);
}

void emit_scalar_range(Emitter *e, ScalarRange range, const Value *waiting) {
    Emitter for_thread = emitter_for_thread(e);
    Thread t = {.warp = e,
                .e = &for_thread,
                .range = range,
                .arrays = (Value *)xcalloc(e->function->registers.count, sizeof(Value)),
                .results = range_results(e, range),
                .labels = (Label *)xcalloc(e->function->blocks.count, sizeof(Label)),
                .waiting = waiting,
                .provenance = trace_provenance(e->module, e->function),
                .definitions = sole_definitions(e->function),
                .alignments = (Value *)xcalloc(e->function->registers.count, sizeof(Value))};
    make_arrays_private(&t);
    for (Reg reg = 1; reg < e->function->registers.count; reg++)
        if (t.definitions[reg] && t.definitions[reg]->op == OP_ARGUMENT)
            t.alignments[reg] = spill(e, constant(e, 8, 0));
    /* These start with what the lanes hold now, so those that wait elsewhere keep their values. */
    FOR_EACH_BIT (reg, t.results) t.arrays[reg] = spill(e, stored_form(e, reg, is_uniform(&t, reg) ? 0 : ALL_LANES));
    run_lanes(&t);
    test_alignments(&t);
    e->blends = false;
    FOR_EACH_BIT (reg, t.results)
        set_register(e, reg, load(e, LLVMGetAllocatedType(t.arrays[reg]), t.arrays[reg], REGION_ANY));
    add_bits(e, e->nonfinite, load(e, int_type(e, 1), for_thread.nonfinite, REGION_ANY));
    e->names_its_block |= for_thread.names_its_block;
    target_note_scalar_code(e->output);
    free(for_thread.registers);
    free(for_thread.divergence.shapes);
    free((void *)t.arrays);
    free(t.results.words);
    free((void *)t.labels);
    free(t.provenance);
    free((void *)t.definitions);
    free((void *)t.alignments);
    free(t.private_arrays);
}
