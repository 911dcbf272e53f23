/* accesses.c - loads and stores. The shape of the address picks the form: one scalar, a contiguous vector for each
 * run, rows of interleaved local memory, the fields of a record, or a gather. An idle lane never stores to global
 * memory. */
#include "codegen/small_arrays.h"

typedef enum { FORM_SCALAR, FORM_CONTIGUOUS, FORM_LANE_BY_LANE, FORM_RECORD, FORM_LOCAL_ROWS, FORM_SCATTERED } Form;

typedef struct {
    const Inst *inst;
    Shape shape;
    Region region;
    Value mask;
    unsigned elements, bits;
    LLVMTypeRef element;
} Access;

static Access describe(Emitter *e, const Inst *inst) {
    Access a = {inst,
                source_shape(e, inst, 0),
                access_region(inst),
                access_mask(e, inst),
                access_elements(inst),
                type_bits(inst->type),
                int_type(e, type_bits(inst->type))};
    note_misalignment(e, inst, a.mask);
    return a;
}

/* A GPU moves a vector of up to 16 bytes at once, and CUB passes a flag and its value between blocks in one. */
static bool is_indivisible(const Access *a) {
    return a->elements > 1 && access_bytes(a->inst) <= 16 && a->inst->mods & (MOD_VOLATILE | MOD_ATOMIC) &&
           (a->inst->spaces & (SPACE_GLOBAL | SPACE_LOCAL)) == SPACE_GLOBAL;
}

static LLVMTypeRef whole_type(const Emitter *e, const Access *a) {
    unsigned bits = a->elements * a->bits;
    return bits > 64 ? LLVMVectorType(int_type(e, 64), bits / 64) : int_type(e, bits);
}

static Value kept_whole(Value access) {
    LLVMSetVolatile(access, true);
    return access;
}

static Form form_by_address(const Emitter *e, const Access *a) {
    if (e->model.plain) return FORM_SCATTERED;
    if (a->inst->spaces & SPACE_LOCAL)
        return a->region == REGION_LOCAL && a->shape.kind == SHAPE_UNIFORM ? FORM_LOCAL_ROWS : FORM_SCATTERED;
    if (!shape_has_bases(a->shape)) return FORM_SCATTERED;
    if (!a->shape.stride) return a->shape.kind == SHAPE_UNIFORM || a->inst->op == OP_LD ? FORM_SCALAR : FORM_SCATTERED;
    return a->shape.stride == access_bytes(a->inst) ? FORM_CONTIGUOUS : FORM_SCATTERED;
}

static Form form_of(const Emitter *e, const Access *a) {
    if (is_to_record(e, a->inst)) return FORM_RECORD;
    Form form = form_by_address(e, a);
    return is_indivisible(a) && (form != FORM_SCALAR || a->inst->op == OP_ST) ? FORM_LANE_BY_LANE : form;
}

/* Keeps LLVM from merging or hoisting an access that another thread may be watching. Programs poll a volatile flag and
 * then read on without a fence, so a processor must not reorder around one either. Only AArch64 pays for that. */
static void order_if_visible(Emitter *e, const Inst *inst, bool is_after) {
    if (!(inst->mods & (MOD_VOLATILE | MOD_ATOMIC))) return;
    bool is_fence = inst->mods & (is_after ? MOD_ACQUIRE : MOD_RELEASE) ||
                    (inst->spaces & SPACE_GLOBAL && is_after == (inst->op == OP_LD));
    LLVMBuildFence(e->builder, LLVMAtomicOrderingAcquireRelease, !is_fence, "");
}

static Value run_pointer(Emitter *e, const Access *a, unsigned run) {
    return host_pointer(e, a->inst, run_address(e, a->inst, run, a->mask));
}

static Value stored_element(Emitter *e, const Access *a, unsigned i, int run) {
    return as_integer(e, read_source(e, a->inst, 1 + i, run));
}

static Value picked(Emitter *e, Value vector, unsigned count, unsigned elements, unsigned lane_step,
                    unsigned element_step) {
    Value picks[WARP_SIZE * MAX_ELEMENTS];
    for (unsigned i = 0; i < count * elements; i++)
        picks[i] = constant(e, 32, i / elements * lane_step + i % elements * element_step);
    return LLVMBuildShuffleVector(e->builder, vector, vector, LLVMConstVector(picks, count * elements), "");
}

static Value contiguous_mask(Emitter *e, const Access *a, unsigned run) {
    return spread_mask(e, run_mask(e, a->mask, run), a->elements, a->elements, 0, e->run_length * a->elements);
}

/* Local memory is interleaved by words, so there a 64-bit element is two pieces. */
static unsigned piece_bits(const Access *a) { return a->inst->spaces & SPACE_LOCAL ? MIN(a->bits, 32) : a->bits; }

typedef struct {
    Value pointer, shift; /* a row of 32 words, and where the piece lies in each */
} LocalRow;

static LocalRow local_row(Emitter *e, const Access *a, unsigned offset) {
    Value address = binary_with(e, LLVMAdd, read_source(e, a->inst, 0, 0), offset - LOCAL_WINDOW);
    if (a->mask != e->mask) address = choose(e, compare_with(e, LLVMIntNE, a->mask, 0), address, like(address, 0));
    Value byte = a->bits < 32 ? binary_with(e, LLVMAnd, address, 3) : like(address, 0);
    return (LocalRow){
        byte_offset(e, warp_locals(e), binary_with(e, LLVMMul, binary(e, LLVMSub, address, byte), WARP_SIZE)),
        splat(e, resize(e, binary_with(e, LLVMMul, byte, 8), 32, false), e->lanes)};
}

static Value load_piece(Emitter *e, const Access *a, Form form, unsigned offset) {
    if (form == FORM_SCATTERED && is_to_small_array(e, a->inst))
        return load_from_rows(e, a->inst, offset, piece_bits(a), a->mask);
    if (form == FORM_SCATTERED) return load_scattered(e, a->inst, (int)offset, piece_bits(a), a->mask);
    LocalRow row = local_row(e, a, offset);
    Value words = binary(e, LLVMLShr, load(e, lanes_of(e, int_type(e, 32)), row.pointer, REGION_LOCAL), row.shift);
    if (a->mask != e->mask) words = blend(e, a->mask, words, like(words, 0));
    return resize(e, words, piece_bits(a), false);
}

static void store_piece(Emitter *e, const Access *a, Form form, unsigned offset, Value piece) {
    if (form == FORM_SCATTERED) {
        if (is_to_small_array(e, a->inst))
            store_to_rows(e, a->inst, offset, piece, a->mask);
        else
            store_scattered(e, a->inst, (int)offset, piece, a->mask);
        return;
    }
    LocalRow row = local_row(e, a, offset);
    Value old = load(e, lanes_of(e, int_type(e, 32)), row.pointer, REGION_LOCAL);
    Value kept = binary(e, LLVMAnd, old,
                        invert(e, binary(e, LLVMShl, like(old, truncate_bits(UINT64_MAX, bits_of(piece))), row.shift)));
    Value words = binary(e, LLVMOr, kept, binary(e, LLVMShl, resize(e, piece, 32, false), row.shift));
    store(e, blend(e, a->mask, words, old), row.pointer, REGION_LOCAL);
}

static void load_scalars(Emitter *e, const Access *a, Lanes *values) {
    unsigned runs = base_count(e, a->shape);
    for (unsigned run = 0; run < runs; run++) {
        Value pointer = or_nowhere(e, a->inst, run_pointer(e, a, run), runs > 1 ? run_mask(e, a->mask, run) : a->mask);
        if (is_indivisible(a)) pointer = spill(e, kept_whole(load(e, whole_type(e, a), pointer, a->region)));
        Region region = is_indivisible(a) ? REGION_ANY : a->region;
        for (unsigned i = 0; i < a->elements; i++) {
            values[i].shape = (Shape){.kind = a->shape.kind};
            values[i].bases[run] =
                load(e, scalar_type(e, a->inst->type), field_at(e, pointer, i * a->bits / 8), region);
        }
    }
}

/* Memory has margins, so idle lanes may load. Only its own worker sees a block's shared memory, so there they may also
 * store back what they found. Either costs less than masking, unless the processor has mask registers. */
static bool needs_no_mask(const Emitter *e, const Access *a) {
    return (a->region == REGION_SHARED || may_load_beside(e, a->inst)) && !e->target->has_masks &&
           !is_all_ones(a->mask) && a->mask == e->mask;
}

static void load_contiguous(Emitter *e, const Access *a, Lanes *values) {
    Value runs[MAX_RUNS];
    LLVMTypeRef type = LLVMVectorType(a->element, e->run_length * a->elements);
    for (unsigned run = 0; run < e->runs; run++)
        runs[run] = needs_no_mask(e, a)
                        ? load(e, type, readable_run(e, a->inst, run), a->region)
                        : load_masked(e, type, run_pointer(e, a, run), contiguous_mask(e, a, run), a->region);
    prefetch_for_later_warps(e, a->inst);
    Value all = concatenate(e, runs, e->runs);
    for (unsigned i = 0; i < a->elements; i++) values[i].vector = every_nth(e, all, i, a->elements, e->lanes);
}

/* Between memory and `wholes`, which holds each lane's elements in turn. */
static void move_lane_by_lane(Emitter *e, const Access *a, Value wholes) {
    LLVMTypeRef type = whole_type(e, a);
    Value pointers = spill(e, host_pointer(e, a->inst, read_source(e, a->inst, 0, ALL_LANES)));
    LaneLoop loop = begin_lanes(e, a->mask);
    Value memory = load(e, pointer_type(e), element_at(e, pointers, pointer_type(e), loop.lane), REGION_ANY);
    Value own = element_at(e, wholes, type, loop.lane);
    if (a->inst->op == OP_LD)
        store(e, kept_whole(load(e, type, memory, a->region)), own, REGION_ANY);
    else
        kept_whole(store(e, load(e, type, own, REGION_ANY), memory, a->region));
    end_lanes(e, &loop);
}

static void load_lane_by_lane(Emitter *e, const Access *a, Lanes *values) {
    LLVMTypeRef type = LLVMVectorType(a->element, e->lanes * a->elements);
    Value wholes = spill(e, LLVMConstNull(type));
    move_lane_by_lane(e, a, wholes);
    Value all = load(e, type, wholes, REGION_ANY);
    for (unsigned i = 0; i < a->elements; i++) values[i].vector = every_nth(e, all, i, a->elements, e->lanes);
}

void emit_load(Emitter *e, const Inst *inst) {
    if (inst->tests_index) return;
    Access a = describe(e, inst);
    Form form = form_of(e, &a);
    Lanes values[MAX_ELEMENTS] = {0};
    for (unsigned i = 0; i < a.elements; i++) values[i].shape = shape_varying();
    order_if_visible(e, inst, false);
    if (form == FORM_SCALAR) load_scalars(e, &a, values);
    if (form == FORM_CONTIGUOUS) load_contiguous(e, &a, values);
    if (form == FORM_LANE_BY_LANE) load_lane_by_lane(e, &a, values);
    for (unsigned i = 0; i < a.elements && form == FORM_RECORD; i++)
        if (inst->results[i]) values[i].vector = load_field(e, inst, i);
    for (unsigned i = 0; i < a.elements && form >= FORM_LOCAL_ROWS; i++) {
        if (!inst->results[i] && a.elements > 1) continue;
        for (unsigned low = 0; low < a.bits; low += piece_bits(&a)) {
            Value piece =
                binary_with(e, LLVMShl, resize(e, load_piece(e, &a, form, (i * a.bits + low) / 8), a.bits, false), low);
            values[i].vector = low ? binary(e, LLVMOr, values[i].vector, piece) : piece;
        }
    }
    order_if_visible(e, inst, true);
    for (unsigned i = 0; i < a.elements; i++) write_register(e, inst->results[i], inst->type, values[i]);
}

static void store_scalars(Emitter *e, const Access *a) {
    Value pointer = or_nowhere(e, a->inst, run_pointer(e, a, 0), a->mask);
    for (unsigned i = 0; i < a->elements; i++) {
        bool is_uniform = source_shape(e, a->inst, 1 + i).kind == SHAPE_UNIFORM;
        Value value = stored_element(e, a, i, is_uniform ? 0 : ALL_LANES);
        if (!is_uniform) value = LLVMBuildExtractElement(e->builder, value, first_lane(e, e->mask), "");
        store(e, value, field_at(e, pointer, i * a->bits / 8), a->region);
    }
}

static Value stored_by_lane(Emitter *e, const Access *a) {
    Value elements[MAX_ELEMENTS] = {0};
    for (unsigned i = 0; i < a->elements; i++) elements[i] = stored_element(e, a, i, ALL_LANES);
    return picked(e, concatenate(e, elements, a->elements), e->lanes, a->elements, 1, e->lanes);
}

static void store_contiguous(Emitter *e, const Access *a) {
    Value all = stored_by_lane(e, a);
    for (unsigned run = 0, length = e->run_length * a->elements; run < e->runs; run++) {
        Value own = every_nth(e, all, run * length, 1, length), mask = contiguous_mask(e, a, run);
        if (needs_no_mask(e, a) && a->elements == 1) {
            Value pointer = readable_run(e, a->inst, run);
            store(e, blend(e, mask, own, load(e, LLVMTypeOf(own), pointer, a->region)), pointer, a->region);
        } else {
            store_run(e, a->inst, own, run_pointer(e, a, run), mask);
        }
    }
}

void emit_store(Emitter *e, const Inst *inst) {
    Access a = describe(e, inst);
    Form form = form_of(e, &a);
    order_if_visible(e, inst, false);
    if (form == FORM_SCALAR) store_scalars(e, &a);
    if (form == FORM_CONTIGUOUS) store_contiguous(e, &a);
    if (form == FORM_RECORD) store_fields(e, inst);
    if (form == FORM_LANE_BY_LANE) move_lane_by_lane(e, &a, spill(e, stored_by_lane(e, &a)));
    for (unsigned i = 0; i < a.elements && form >= FORM_LOCAL_ROWS; i++) {
        Value element = stored_element(e, &a, i, ALL_LANES);
        for (unsigned low = 0; low < a.bits; low += piece_bits(&a))
            store_piece(e, &a, form, (i * a.bits + low) / 8,
                        resize(e, binary_with(e, LLVMLShr, element, low), piece_bits(&a), false));
    }
    order_if_visible(e, inst, true);
}
