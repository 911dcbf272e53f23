/* collectives.c - shuffles and votes: a permute or a mask where the lanes named are plainly the ones present. The
 * runtime carries out the rest, and anything that a check must see. */
#include "check/instrument/instrument.h"
#include "codegen/emitter.h"
#include "options/groups.h"

static Value permuted(Emitter *e, Value values, Value lanes) {
    enum { HALF = WARP_SIZE / 2 };
    if (e->target->has_avx2_only) return avx2_permute(e, values, lanes);
    if (!e->target->has_avx512)
        return gather(e, LLVMTypeOf(values), (LanePointers){spill(e, values), lanes, sizeof(uint32_t)},
                      constant(e, 32, UINT32_MAX), REGION_ANY);
    Value halves[2];
    for (unsigned i = 0; i < 2; i++) {
        Value operands[] = {every_nth(e, values, 0, 1, HALF), every_nth(e, lanes, i * HALF, 1, HALF),
                            every_nth(e, values, HALF, 1, HALF)};
        halves[i] = call_intrinsic(e, "llvm.x86.avx512.vpermi2var.d.512", NULL, 0, operands, COUNT_OF(operands));
    }
    return concatenate(e, halves, 2);
}

/* As the PTX ISA defines it. */
static Value source_lanes(Emitter *e, const Inst *inst, Value *in_range) {
    Value lane = lane_numbers(e, 32, WARP_SIZE, 1), control = read_source(e, inst, 3, ALL_LANES);
    Value b = binary_with(e, LLVMAnd, read_source(e, inst, 2, ALL_LANES), WARP_SIZE - 1);
    Value segment = binary_with(e, LLVMAnd, binary_with(e, LLVMLShr, control, 8), WARP_SIZE - 1);
    Value within = binary_with(e, LLVMXor, segment, WARP_SIZE - 1), first = binary(e, LLVMAnd, lane, segment);
    Value limit = binary(e, LLVMOr, first, binary(e, LLVMAnd, control, within));
    Value wanted = inst->mode == MODE_IDX ? binary(e, LLVMOr, first, binary(e, LLVMAnd, b, within))
                                          : binary(e,
                                                   inst->mode == MODE_UP     ? LLVMSub
                                                   : inst->mode == MODE_DOWN ? LLVMAdd
                                                                             : LLVMXor,
                                                   lane, b);
    *in_range = compare(e, inst->mode == MODE_UP ? LLVMIntSGE : LLVMIntSLE, wanted, limit);
    return choose(e, *in_range, wanted, lane);
}

static bool taints_absent(const Inst *shuffle) { return shuffle->index & SHUFFLE_TAINTS_ABSENT; }

/* The lanes whose delta or XOR mask leads out of the warp. Only a source lane is meant to wrap. */
static Value reaches_too_far(Emitter *e, const Inst *shuffle) {
    Value distance = read_source(e, shuffle, 2, ALL_LANES);
    return compare_with(e, LLVMIntUGT, distance, shuffle->mode == MODE_IDX ? UINT32_MAX : WARP_SIZE - 1);
}

static Value reads_absent(Emitter *e, const Inst *shuffle, Value lanes) {
    Value present = binary(e, LLVMAnd, read_source(e, shuffle, 0, ALL_LANES), splat(e, e->mask, WARP_SIZE));
    Value is_absent = compare_with(e, LLVMIntEQ, binary_with(e, LLVMAnd, binary(e, LLVMLShr, present, lanes), 1), 0);
    return binary(e, LLVMOr, is_absent, reaches_too_far(e, shuffle));
}

static void shuffle_inline(Emitter *e, const Inst *inst) {
    Value in_range = NULL, lanes = source_lanes(e, inst, &in_range), values = read_source(e, inst, 1, ALL_LANES);
    Value taints = inst->source_count > 4 ? permuted(e, read_source(e, inst, 4, ALL_LANES), lanes) : NULL;
    if (taints && !(e->variant.checks & CHECK_SYNC))
        taints = choose(e, reads_absent(e, inst, lanes), like(taints, 0), taints);
    else if (taints && taints_absent(inst))
        taints = choose(e, reads_absent(e, inst, lanes), like(taints, TAINT_UNDEFINED | inst->site), taints);
    write_vector(e, inst, 0, permuted(e, blend(e, e->mask, values, like(values, 0)), lanes));
    write_vector(e, inst, 1, in_range);
    if (taints) write_vector(e, inst, 2, taints);
}

static void vote_inline(Emitter *e, const Inst *inst) {
    bool is_uniform = result_shape(e, inst).kind == SHAPE_UNIFORM;
    Value present = is_uniform ? e->mask : splat(e, e->mask, WARP_SIZE),
          ayes = lanes_to_mask(e, read_source(e, inst, 1, ALL_LANES));
    Value voters = binary(e, LLVMAnd, present, read_source(e, inst, 0, is_uniform ? 0 : ALL_LANES));
    Value ballot = binary(e, LLVMAnd, voters, is_uniform ? ayes : splat(e, ayes, WARP_SIZE));
    Value all = compare(e, LLVMIntEQ, ballot, voters), any = compare_with(e, LLVMIntNE, ballot, 0), result = ballot;
    if (inst->mode != MODE_BALLOT)
        result = inst->mode == MODE_ALL ? all : inst->mode == MODE_ANY ? any : binary(e, LLVMOr, all, invert(e, any));
    if (is_uniform)
        write_scalar(e, inst, 0, result);
    else
        write_vector(e, inst, 0, result);
}

static void emit_inline(Emitter *e, const Inst *inst) {
    if (inst->op == OP_SHFL) shuffle_inline(e, inst);
    if (inst->op == OP_VOTE) vote_inline(e, inst);
}

static void hand_over(Emitter *e, const Inst *inst) {
    Value fields[] = {WARP_FIELD(e, members), WARP_FIELD(e, values), WARP_FIELD(e, selectors), WARP_FIELD(e, clamps),
                      WARP_FIELD(e, taints)};
    for (unsigned i = 0; i < MIN(inst->source_count, COUNT_OF(fields)); i++)
        store_masked(e, resize(e, read_source(e, inst, i, ALL_LANES), i == 1 ? 64 : 32, false), fields[i], e->mask,
                     REGION_ANY);
    if (inst->op == OP_SHFL && inst->source_count < COUNT_OF(fields) && variant_follows(e->variant))
        store_masked(e, splat(e, constant(e, 32, 0), WARP_SIZE), WARP_FIELD(e, taints), e->mask, REGION_ANY);
}

void collect_results(Emitter *e, const Inst *inst) {
    Value fields[] = {WARP_FIELD(e, results), WARP_FIELD(e, flags), WARP_FIELD(e, result_taints)};
    for (unsigned i = 0; i < MIN(inst->result_count, COUNT_OF(fields)); i++) {
        Value words = load(e, lanes_of(e, int_type(e, 32)), fields[i], REGION_ANY);
        write_vector(e, inst, i, resize(e, words, type_bits(inst_result_type(inst, i)), false));
    }
}

/* Whether each lane names itself, and none of the lanes that may be `elsewhere`. */
static Value is_plainly_whole(Emitter *e, const Inst *inst, Value elsewhere) {
    bool needs_sources = inst->op == OP_SHFL && e->variant.checks & CHECK_SYNC && !taints_absent(inst);
    if (names_whole_warp(inst)) {
        bool fills_warps = !is_any_shape(e->model.block) && dim3_volume(e->model.block) % WARP_SIZE == 0;
        if (!needs_sources) return compare_with(e, LLVMIntEQ, elsewhere, 0);
        if (fills_warps) {
            Value near = invert(e, lanes_to_mask(e, reaches_too_far(e, inst)));
            return compare_with(e, LLVMIntEQ, binary(e, LLVMAnd, e->mask, near), UINT32_MAX);
        }
    }
    Value members = read_source(e, inst, 0, ALL_LANES);
    Value own = binary(e, LLVMShl, like(members, 1), lane_numbers(e, 32, WARP_SIZE, 1));
    Value watched = binary(e, LLVMOr, own, splat(e, elsewhere, WARP_SIZE));
    Value doubtful = compare(e, LLVMIntNE, binary(e, LLVMAnd, members, watched), own);
    if (needs_sources)
        doubtful = binary(e, LLVMOr, doubtful, reads_absent(e, inst, source_lanes(e, inst, &(Value){0})));
    return compare_with(e, LLVMIntEQ, binary(e, LLVMAnd, lanes_to_mask(e, doubtful), e->mask), 0);
}

void emit_collective(Emitter *e, const Inst *inst, Value waiting, Value staying, Label pause) {
    bool can_be_inline =
        inst->op == OP_SHFL || inst->op == OP_VOTE || (inst->op == OP_SYNCWARP && !e->info.has_shadows);
    if (inst->mods & MOD_WAVE) can_be_inline = false;
    if (can_be_inline && !pause && !e->variant.checks) {
        emit_inline(e, inst);
        return;
    }
    if (pause) e->module->sites.items[inst->site].flags |= SITE_MAY_PAUSE;
    Label done = new_label(e);
    if (can_be_inline) {
        Label whole = new_label(e), partial = new_label(e);
        branch_mostly(e, is_plainly_whole(e, inst, pause ? invert(e, e->mask) : staying), whole, partial);
        start_at(e, whole);
        emit_inline(e, inst);
        LLVMBuildBr(e->builder, done);
        start_at(e, partial);
    }
    hand_over(e, inst);
    store(e, binary(e, LLVMXor, waiting, staying), WARP_FIELD(e, leaving), REGION_ANY);
    Value is_complete = compare_with(e, LLVMIntNE, call_hook(e, HOOK_COLLECTIVE, inst->site, e->mask, waiting), 0);
    if (pause) {
        Label complete = new_label(e);
        branch_mostly(e, is_complete, complete, pause);
        start_at(e, complete);
    }
    collect_results(e, inst);
    fall_into(e, done);
}
