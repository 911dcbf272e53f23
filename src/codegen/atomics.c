/* atomics.c - atomic updates, lane by lane in order, and fences. */
#include "codegen/emitter.h"

#include <float.h>

typedef struct {
    const Inst *inst;
    LLVMTypeRef type;
    Value mask;
    Value operands[2], olds; /* arrays by lane */
} Update;

/* In the flush mode, tiny numbers are added in units of the least subnormal, which rounds alike. Beside any other
 * number a subnormal makes no difference. */
static Value unflushed_sum(Emitter *e, Type type, Value a, Value b, Value usual) {
    unsigned fraction = type == TY_F32 ? FLT_MANT_DIG - 1 : DBL_MANT_DIG - 1;
    uint64_t sign = 1ULL << (type_bits(type) - 1), normal = 1ULL << fraction;
    uint64_t lift = ((type == TY_F32 ? FLT_MAX_EXP : DBL_MAX_EXP) - 2 + fraction) * normal;
    Value terms[] = {a, b}, sizes[] = {binary_with(e, LLVMAnd, a, ~sign), binary_with(e, LLVMAnd, b, ~sign)};
    Value is_usual =
        compare_with(e, LLVMIntUGE, INTRINSIC(e, "llvm.umax", sizes[0], sizes[1]), (fraction + 4) * normal);
    Label before = LLVMGetInsertBlock(e->builder), done = begin_rare(e, is_usual),
          rare = LLVMGetInsertBlock(e->builder);
    for (unsigned i = 0; i < 2; i++) {
        Value units = as_integer(e, LLVMBuildSIToFP(e->builder, sizes[i], scalar_type(e, type), ""));
        Value lifted =
            choose(e, compare_with(e, LLVMIntULT, sizes[i], normal), units, binary_with(e, LLVMAdd, sizes[i], lift));
        terms[i] = as_type(e, binary(e, LLVMOr, lifted, binary_with(e, LLVMAnd, terms[i], sign)), type);
    }
    Value sum = as_integer(e, binary(e, LLVMFAdd, terms[0], terms[1])), size = binary_with(e, LLVMAnd, sum, ~sign);
    Value lowered = choose(e, compare_with(e, LLVMIntULT, size, lift + normal),
                           LLVMBuildFPToSI(e->builder, as_type(e, size, type), LLVMTypeOf(a), ""),
                           binary_with(e, LLVMSub, size, lift));
    Value tiny = binary(e, LLVMOr, lowered, binary_with(e, LLVMAnd, sum, sign));
    fall_into(e, done);
    return join_values(e, usual, before, tiny, rare);
}

/* A GPU flushes floats in global memory, and nothing else. */
static Value real_sum(Emitter *e, const Inst *inst, Value a, Value b) {
    Value sum = as_integer(e, binary(e, LLVMFAdd, as_type(e, a, inst->type), as_type(e, b, inst->type)));
    bool keeps_subnormals = inst->type == TY_F64 || inst->spaces & SPACE_SHARED;
    return e->info.flushes_to_zero && keeps_subnormals ? unflushed_sum(e, inst->type, a, b, sum) : sum;
}

static Value updated(Emitter *e, const Inst *inst, Value old, Value a, Value b) {
    bool is_signed = type_is_signed(inst->type);
    switch (inst->mode) {
    case MODE_AND: return binary(e, LLVMAnd, old, a);
    case MODE_OR: return binary(e, LLVMOr, old, a);
    case MODE_XOR: return binary(e, LLVMXor, old, a);
    case MODE_EXCH: return a;
    case MODE_CAS: return choose(e, compare(e, LLVMIntEQ, old, a), b, old);
    case MODE_MIN: return INTRINSIC(e, is_signed ? "llvm.smin" : "llvm.umin", old, a);
    case MODE_MAX: return INTRINSIC(e, is_signed ? "llvm.smax" : "llvm.umax", old, a);
    case MODE_INC: return choose(e, compare(e, LLVMIntUGE, old, a), like(old, 0), binary_with(e, LLVMAdd, old, 1));
    case MODE_DEC: {
        Value less = binary_with(e, LLVMSub, old, 1);
        return choose(e, compare(e, LLVMIntUGE, less, a), a, less);
    }
    default: return type_is(inst->type, T_FLOAT) ? real_sum(e, inst, old, a) : binary(e, LLVMAdd, old, a);
    }
}

static Value apply_lane(Emitter *e, const Update *u, Value lane, Value old) {
    Value operands[2] = {0};
    for (unsigned i = 0; i < 2 && u->operands[i]; i++)
        operands[i] = load(e, u->type, element_at(e, u->operands[i], u->type, lane), REGION_ANY);
    store(e, old, element_at(e, u->olds, u->type, lane), REGION_ANY);
    return updated(e, u->inst, old, operands[0], operands[1]);
}

static Value apply_lanes(Emitter *e, const Update *u, Value old) {
    Value running = spill(e, old);
    LaneLoop loop = begin_lanes(e, u->mask);
    store(e, apply_lane(e, u, loop.lane, load(e, u->type, running, REGION_ANY)), running, REGION_ANY);
    end_lanes(e, &loop);
    return load(e, u->type, running, REGION_ANY);
}

/* The scheduler tells a deadlock from a long wait by this. */
static void note_change(Emitter *e, Value before, Value after) {
    if (!e->info.splits) return;
    Value flag = CONTEXT_FIELD(e, changed_memory), changed = resize(e, compare(e, LLVMIntNE, before, after), 32, false);
    store(e, binary(e, LLVMOr, load(e, int_type(e, 32), flag, REGION_STATE), changed), flag, REGION_STATE);
}

/* Where the processor has an instruction for it, one lane's update takes the line once, and never has to try again. */
static bool update_natively(Emitter *e, const Update *u, Value pointer, Value lane) {
    Mode mode = u->inst->mode;
    if ((mode != MODE_ADD && mode != MODE_EXCH) || type_is(u->inst->type, T_FLOAT)) return false;
    Value operand = load(e, u->type, element_at(e, u->operands[0], u->type, lane), REGION_ANY);
    Value before = LLVMBuildAtomicRMW(e->builder, mode == MODE_ADD ? LLVMAtomicRMWBinOpAdd : LLVMAtomicRMWBinOpXchg,
                                      pointer, operand, LLVMAtomicOrderingSequentiallyConsistent, false);
    note_change(e, before, apply_lane(e, u, lane, before));
    return true;
}

/* Every lane's addition in one such instruction. Each lane then finds what was there plus the earlier lanes' terms. */
static bool add_all_natively(Emitter *e, const Update *u, Value pointer) {
    if (u->inst->mode != MODE_ADD || type_is(u->inst->type, T_FLOAT)) return false;
    Value sum = apply_lanes(e, u, LLVMConstNull(u->type));
    Value before = LLVMBuildAtomicRMW(e->builder, LLVMAtomicRMWBinOpAdd, pointer, sum,
                                      LLVMAtomicOrderingSequentiallyConsistent, false);
    Value earlier = load(e, lanes_of(e, u->type), u->olds, REGION_ANY);
    store(e, binary(e, LLVMAdd, earlier, splat(e, before, e->lanes)), u->olds, REGION_ANY);
    note_change(e, like(sum, 0), sum);
    return true;
}

/* These often find that they have nothing to change, and can then leave the line shared among the cores. */
static bool may_change_nothing(const Inst *inst) {
    Mode mode = inst->mode;
    return (mode == MODE_MIN || mode == MODE_MAX || mode == MODE_OR || mode == MODE_AND || mode == MODE_CAS) &&
           !(inst->mods & (MOD_ACQUIRE | MOD_RELEASE));
}

/* Applies one lane's update, or every lane's if `lane` is NULL, in a single step. Only its own worker sees a block's
 * shared memory, so that needs no locked instruction. */
static void update_at(Emitter *e, const Update *u, Value pointer, Value lane) {
    Region region = access_region(u->inst);
    if (e->lanes == 1) lane = constant(e, 64, 0);
    if (region != REGION_SHARED && (lane ? update_natively(e, u, pointer, lane) : add_all_natively(e, u, pointer)))
        return;
    Label retry = new_label(e), done = new_label(e);
    fall_into(e, retry);
    Value before = load(e, u->type, pointer, region);
    LLVMSetVolatile(before, region != REGION_SHARED);
    Value after = lane ? apply_lane(e, u, lane, before) : apply_lanes(e, u, before);
    if (region == REGION_SHARED) {
        store(e, after, pointer, region);
        LLVMBuildBr(e->builder, done);
    } else {
        if (may_change_nothing(u->inst)) {
            Label changes = new_label(e);
            LLVMBuildCondBr(e->builder, compare(e, LLVMIntNE, before, after), changes, done);
            start_at(e, changes);
        }
        LLVMAtomicOrdering order = LLVMAtomicOrderingSequentiallyConsistent;
        Value swap = LLVMBuildAtomicCmpXchg(e->builder, pointer, before, after, order, order, false);
        branch_mostly(e, LLVMBuildExtractValue(e->builder, swap, 1, ""), done, retry);
    }
    start_at(e, done);
    note_change(e, before, after);
}

void emit_atomic(Emitter *e, const Inst *inst) {
    Update u = {.inst = inst, .type = int_type(e, type_bits(inst->type)), .mask = access_mask(e, inst)};
    note_misalignment(e, inst, u.mask);
    for (unsigned i = 0; i < 1U + (inst->mode == MODE_CAS); i++)
        u.operands[i] = spill(e, read_source(e, inst, 1 + i, ALL_LANES));
    u.olds = spill(e, LLVMConstNull(lanes_of(e, u.type)));
    if (source_shape(e, inst, 0).kind == SHAPE_UNIFORM && !(inst->spaces & SPACE_LOCAL)) {
        update_at(e, &u, or_nowhere(e, inst, host_pointer(e, inst, read_source(e, inst, 0, 0)), u.mask), NULL);
    } else {
        Value pointers = spill(e, host_pointer(e, inst, read_source(e, inst, 0, ALL_LANES)));
        prefetch_for_atomics(e, inst, pointers, inst->mode == MODE_CAS || !may_change_nothing(inst));
        LaneLoop loop = begin_lanes(e, u.mask);
        update_at(e, &u, load(e, pointer_type(e), element_at(e, pointers, pointer_type(e), loop.lane), REGION_ANY),
                  loop.lane);
        end_lanes(e, &loop);
    }
    write_vector(e, inst, 0, load(e, lanes_of(e, u.type), u.olds, REGION_ANY));
}

void emit_fence(Emitter *e, const Inst *inst) {
    LLVMBuildFence(e->builder, LLVMAtomicOrderingSequentiallyConsistent, (inst->mods & MOD_BLOCK_SCOPE) != 0, "");
    if (inst->site) call_hook(e, HOOK_FENCE, inst->site, e->mask, NULL);
}
