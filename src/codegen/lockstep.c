/* lockstep.c - runs blocks with no scheduler. The stretch from each barrier to the next is a loop over the warps, with
 * its own copy of the step function, of which LLVM keeps only that stretch. */
#include "codegen/emitter.h"

typedef struct {
    Emitter *e;
    const Function *kernel;
    Value step, neighbour, before, after;
} Caller;

static const Inst *barrier_of(const Block *block) {
    const Inst *pause = block_pause(block);
    return pause && pause->op == OP_BARRIER ? pause : NULL;
}

void plan_lockstep(Emitter *e, const Function *kernel) {
    if ((guards_some_accesses(e->variant) && !is_optimistic(e->variant)) || is_baseline(e)) return;
    Lockstep *plan = &e->lockstep;
    plan->applies = !e->divergence.splits;
    plan->keeps_groups = e->variant.flags & VARIANT_INTERRUPTIBLE;
    plan->common_bytes = sizeof(uint64_t);
    plan->block =
        analyse_divergence(&(WarpModel){e->model.block, .plain = e->model.plain, .spans_block = true}, kernel);
    for (uint32_t b = 0; b < kernel->blocks.count; b++) {
        if (!barrier_of(&kernel->blocks.items[b])) continue;
        plan->applies = plan->applies && bitset_is_empty(bitset_row(plan->block.frontiers, b));
        plan->keeps_groups |= bitset_has(plan->block.thinned, b);
    }
}

static CountedLoop begin_warps(Emitter *e) {
    CountedLoop loop = begin_count(e);
    e->warp_index = loop.index;
    Value offset = binary_with(e, LLVMMul, loop.index, e->info.warp_bytes);
    e->warp = byte_offset(e, CONTEXT_VALUE(e, pointer_type(e), warps), offset);
    e->group = field_at(e, e->warp, sizeof(Warp));
    return loop;
}

static Value thread_count(Emitter *e) {
    if (is_any_shape(e->model.block)) return CONTEXT_VALUE(e, int_type(e, 32), threads);
    return constant(e, 32, dim3_volume(e->model.block));
}

static Value last_warp(Emitter *e) {
    return binary_with(e, LLVMUDiv, binary_with(e, LLVMSub, thread_count(e), 1), WARP_SIZE);
}

static void end_warps(Emitter *e, CountedLoop loop) { end_count(e, loop, binary_with(e, LLVMAdd, last_warp(e), 1)); }

static Value starting_lanes(Emitter *e) {
    Value all = constant(e, 32, UINT32_MAX);
    Value absent = binary_with(e, LLVMAnd, binary(e, LLVMSub, like(all, 0), thread_count(e)), WARP_SIZE - 1);
    return choose(e, compare(e, LLVMIntEQ, e->warp_index, last_warp(e)), binary(e, LLVMLShr, all, absent), all);
}

static void call_step(const Caller *c, uint32_t site, Value lanes) {
    Emitter *e = c->e;
    call_function(e, c->step,
                  (Value[]){e->block_context, e->warp_index, e->warp, e->group, c->neighbour, lanes,
                            constant(e, 32, site), c->before, c->after});
}

static void step_warp(const Caller *c, uint32_t site) {
    Emitter *e = c->e;
    if (!e->lockstep.keeps_groups || !e->info.has_pauses) {
        call_step(c, site, starting_lanes(e));
        return;
    }
    Label run = new_label(e), next = new_label(e);
    Value leaders = WARP_FIELD(e, leaders), word = constant(e, 32, 1);
    branch_mostly(e, compare_with(e, LLVMIntNE, site ? load(e, LLVMTypeOf(word), leaders, REGION_STATE) : word, 0), run,
                  next);
    start_at(e, run);
    store(e, like(word, 0), leaders, REGION_STATE);
    call_step(c, site,
              site ? load(e, LLVMTypeOf(word), field_at(e, e->group, offsetof(Group, mask)), REGION_STATE)
                   : starting_lanes(e));
    fall_into(e, next);
}

static void count_votes(Emitter *e) {
    Value votes = CONTEXT_FIELD(e, votes), none = constant(e, 8 * sizeof(Votes), 0);
    store(e, load(e, LLVMTypeOf(none), votes, REGION_STATE), CONTEXT_FIELD(e, counted_votes), REGION_STATE);
    store(e, none, votes, REGION_STATE);
}

/* Runs every warp from `barrier`, or from the start, then goes to the label of the one that they came to. */
static void emit_stretch(const Caller *c, const Inst *barrier, const Label *labels, Label done) {
    Emitter *e = c->e;
    LLVMTypeRef slot = int_type(e, 64);
    for (uint32_t at = sizeof(uint64_t); barrier && at < e->lockstep.common_bytes; at += sizeof(uint64_t))
        store(e, load(e, slot, field_at(e, c->after, at), REGION_ANY), field_at(e, c->before, at), REGION_ANY);
    store(e, constant(e, 64, 0), c->after, REGION_ANY);
    if (barrier && e->info.has_shadows) {
        e->warp_index = constant(e, 32, 0);
        call_hook(e, HOOK_BARRIER, barrier->site, constant(e, WARP_SIZE, 0), NULL);
    }
    if (barrier && barrier->result_count) count_votes(e);
    CountedLoop warps = begin_warps(e);
    step_warp(c, barrier ? barrier->site : 0);
    end_warps(e, warps);
    Value choice = LLVMBuildSwitch(e->builder, load(e, slot, c->after, REGION_ANY), done, 0);
    for (size_t b = 0; b < c->kernel->blocks.count; b++)
        if (labels[b]) LLVMAddCase(choice, constant(e, 64, barrier_of(&c->kernel->blocks.items[b])->site), labels[b]);
}

static void emit_stretches(const Caller *c) {
    Emitter *e = c->e;
    const Block *blocks = c->kernel->blocks.items;
    size_t count = c->kernel->blocks.count;
    Label *labels = (Label *)xcalloc(count, sizeof(Label)), done = new_label(e);
    for (size_t b = 0; b < count; b++) labels[b] = barrier_of(&blocks[b]) ? new_label(e) : NULL;
    emit_stretch(c, NULL, labels, done);
    for (size_t b = 0; b < count; b++) {
        if (!labels[b]) continue;
        start_at(e, labels[b]);
        emit_stretch(c, barrier_of(&blocks[b]), labels, done);
    }
    start_at(e, done);
    free((void *)labels);
}

/* A 16x16 block touches 64 bytes of each of 16 rows. If its warps have nothing to do with each other, each can go on
 * through the neighbouring blocks instead, along its rows. A kernel with a loop keeps its own locality. */
static bool can_take_rows(const Emitter *e, const Function *kernel) {
    FOR_EACH_INST (inst, kernel)
        if (inst->op == OP_CALL || (inst_is(inst, ACCESS) && inst->spaces & SPACE_SHARED)) return false;
    return !e->info.has_pauses && !kernel->loops.count && e->model.block.y * e->model.block.z > 1;
}

void emit_lockstep(Emitter *e, const Function *kernel, Value step) {
    LLVMTypeRef common = LLVMArrayType2(int_type(e, 8), e->lockstep.common_bytes);
    Caller c = {e, kernel, step, NULL, stack_slot(e, common), stack_slot(e, common)};
    e->info.takes_neighbours = !e->names_its_block && !e->info.has_shadows && !(e->variant.flags & VARIANT_PROBED);
    bool takes_rows = e->info.takes_neighbours && can_take_rows(e, kernel);
    CountedLoop warps = takes_rows ? begin_warps(e) : (CountedLoop){0}, blocks = begin_count(e);
    c.neighbour = blocks.index;
    if (takes_rows)
        step_warp(&c, 0);
    else
        emit_stretches(&c);
    end_count(e, blocks, e->info.takes_neighbours ? CONTEXT_VALUE(e, int_type(e, 32), neighbours) : constant(e, 32, 1));
    if (takes_rows) end_warps(e, warps);
    LLVMBuildRetVoid(e->builder);
}
