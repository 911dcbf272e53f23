/* control.c - a function's blocks and the branches between them. Each block has a mask of the lanes that wait at it.
 * A branch on which all lanes agree stays a branch, unless it would pass a block at which others may wait.
 * A block has up to two copies. The whole one runs while all lanes are together, and needs no masks. */
#include "codegen/pauses.h"
#include "codegen/routines.h"
#include "codegen/scalar.h"
#include "ir/interior.h"

/* A warp needs 32 turns to settle a compare-and-swap among its own lanes; a loop that goes on longer is waiting. */
enum { TURNS_BEFORE_YIELD = 40, TURNS_AFTER_YIELD = 1 };
enum { MAX_COPIED_INSTRUCTIONS = 1200 };

typedef struct {
    Label test;           /* looks whether any lane waits here */
    Label choice;         /* picks a copy by the mask, where lanes may have come together again */
    Label whole, partial; /* either may be NULL */
    bool always_chooses;  /* it heads a loop in which lanes part, which would otherwise have two ways in */
    Label scalar;         /* if a range that can run one thread at a time starts here */
    ScalarRange range;
    Value waiting;
    Value turns, turns_so_far; /* of a loop that yields, at its header */
} BlockCode;

typedef struct {
    Emitter *e;
    BlockCode *blocks;
    Value current; /* the mask on entry to a block */
    Label exit;
    SavedState state;
} Flow;

static Value read_slot(Emitter *e, Value slot) { return load(e, LLVMGetAllocatedType(slot), slot, REGION_ANY); }

static uint32_t next_waited_at(const Emitter *e, uint32_t from) {
    return is_all_ones(e->mask) ? NO_BIT : bitset_next(bitset_row(e->divergence.frontiers, e->block), from);
}

static bool is_exit(const Flow *f, uint32_t block) { return block_only_returns(&f->e->function->blocks.items[block]); }

static void go_to_earliest(Flow *f, uint32_t block) {
    LLVMBuildBr(f->e->builder, block == NO_BIT ? f->exit : f->blocks[block].test);
}

static void go_to_waiting(Flow *f) { go_to_earliest(f, next_waited_at(f->e, 0)); }

static void send_lanes(Flow *f, uint32_t block, Value lanes) {
    Value slot = f->blocks[block].waiting;
    store(f->e, binary(f->e, LLVMOr, read_slot(f->e, slot), lanes), slot, REGION_ANY);
}

/* `may_be_all`: the lanes have not been found to be fewer than all. */
static void enter_body(Flow *f, uint32_t block, Value lanes, bool may_be_all) {
    const BlockCode *code = &f->blocks[block];
    Label copy = !code->whole || !code->partial || code->always_chooses ? code->choice
                 : is_all_ones(lanes)                                   ? code->whole
                 : may_be_all                                           ? code->choice
                                                                        : code->partial;
    if (code->scalar && (code->range.max_lanes == WARP_SIZE || f->e->block != code->range.last)) copy = code->scalar;
    store(f->e, lanes, f->current, REGION_ANY);
    LLVMBuildBr(f->e->builder, is_exit(f, block) ? f->exit : copy);
}

static Value take_waiting(Flow *f, uint32_t block) {
    Value lanes = read_slot(f->e, f->blocks[block].waiting);
    store(f->e, like(lanes, 0), f->blocks[block].waiting, REGION_ANY);
    return lanes;
}

static void jump_together(Flow *f, uint32_t target) {
    Emitter *e = f->e;
    uint32_t earliest = next_waited_at(e, 0);
    if (is_exit(f, target)) {
        go_to_waiting(f);
    } else if (earliest < target) {
        send_lanes(f, target, e->mask);
        go_to_waiting(f);
    } else {
        enter_body(f, target, earliest == target ? binary(e, LLVMOr, e->mask, take_waiting(f, target)) : e->mask,
                   earliest == target);
    }
}

static void part_lanes(Flow *f, const Block *block, Value taken) {
    Emitter *e = f->e;
    uint32_t earliest = next_waited_at(e, 0);
    for (unsigned i = 0; i < 2; i++) {
        if (is_exit(f, block->next[i])) continue;
        send_lanes(f, block->next[i], binary(e, LLVMAnd, e->mask, i ? invert(e, taken) : taken));
        earliest = MIN(earliest, block->next[i]);
    }
    go_to_earliest(f, earliest);
}

static void emit_branch(Flow *f, const Block *block) {
    Emitter *e = f->e;
    bool diverges = branch_diverges(&e->divergence, block);
    if (diverges && (!is_all_ones(e->mask) || e->routines.draft)) {
        Caller caller = begin_routine(e);
        part_lanes(f, block, end_routine(e, caller, lanes_to_mask(e, read_source(e, block_end(block), 0, ALL_LANES))));
        return;
    }
    Label ways[] = {new_label(e), new_label(e)};
    if (diverges)
        part_lanes(f, block, branch_if_lanes_agree(e, block, ways));
    else
        LLVMBuildCondBr(e->builder, read_source(e, block_end(block), 0, 0), ways[0], ways[1]);
    for (unsigned i = 0; i < 2; i++) {
        start_at(e, ways[i]);
        jump_together(f, block->next[i]);
    }
}

static void emit_poll(Emitter *e, const Inst *inst) {
    Value interrupt = load(e, int_type(e, 32), CONTEXT_VALUE(e, pointer_type(e), interrupt), REGION_STATE);
    LLVMSetVolatile(interrupt, true);
    stop_unless(e, compare_with(e, LLVMIntEQ, interrupt, 0), inst->site);
}

static void emit_yield(Flow *f, const Inst *inst, uint32_t header, Label pause) {
    Emitter *e = f->e;
    bool always = e->module->sites.items[inst->site].flags & SITE_ALWAYS_YIELDS;
    Value turns = binary_with(e, LLVMAdd, read_slot(e, f->blocks[header].turns), 1);
    Label again = new_label(e);
    branch_mostly(e, compare_with(e, LLVMIntULT, turns, always ? 0 : TURNS_BEFORE_YIELD), again, pause);
    start_at(e, again);
    store(e, turns, f->blocks[header].turns_so_far, REGION_ANY);
}

/* Lanes that pause on their way to an early return may yet join this collective, but need not. */
static Value lanes_waiting(Flow *f, bool only_staying) {
    Emitter *e = f->e;
    Value lanes = constant(e, e->lanes, 0);
    if (next_waited_at(e, 0) == NO_BIT) return lanes;
    Bitset returned = blocks_of_early_returns(e->function, e->block, only_staying);
    for (uint32_t other = next_waited_at(e, 0); other != NO_BIT; other = next_waited_at(e, other + 1))
        if (!bitset_has(returned, other)) lanes = binary(e, LLVMOr, lanes, read_slot(e, f->blocks[other].waiting));
    free(returned.words);
    return lanes;
}

void emit_operation(Emitter *e, const Inst *inst) {
    if (inst_is(inst, ACCESS)) {
        test_own_bounds(e, inst);
        merge_private_sums_for(e, inst);
    }
    switch (inst->op) {
    case OP_LD: emit_load(e, inst); break;
    case OP_ST:
    case OP_ATOM:
        note_nonfinite(e, inst);
        (inst->op == OP_ST ? emit_store : emit_privatisable_atomic)(e, inst);
        break;
    case OP_FENCE: emit_fence(e, inst); break;
    case OP_ASYNC_COMMIT:
    case OP_ASYNC_WAIT:
        if (inst->source_count) store_lanes(e, read_source(e, inst, 0, ALL_LANES), exchange_values(e, 0));
        call_hook(e, HOOK_COPIES, inst->site, e->mask, NULL);
        break;
    case OP_GUARD: emit_guard(e, inst); break;
    case OP_USE: emit_use(e, inst); break;
    case OP_PROBE: emit_probe(e, inst); break;
    case OP_CALL: emit_call(e, inst); break;
    case OP_SERVICE: emit_service(e, inst); break;
    case OP_MATRIX: emit_matrix(e, inst); break;
    case OP_POLL: emit_poll(e, inst); break;
    case OP_ACTIVEMASK: write_scalar(e, inst, 0, e->mask); break;
    case OP_CLOCK:
        write_scalar(e, inst, 0, resize(e, call_hook(e, HOOK_CLOCK, 0, e->mask, NULL), type_bits(inst->type), false));
        break;
    case OP_TRAP:
        call_hook(e, HOOK_STOP, module_add_site(e->module, SITE_OTHER, inst), e->mask, NULL);
        LLVMBuildUnreachable(e->builder);
        break;
    default: note_hazard(e, inst); emit_pure(e, inst);
    }
}

/* A routine cannot branch to the pause, so it returns whether to. */
static void emit_collective_or_pause(Flow *f, const Inst *collective, Label pause) {
    Emitter *e = f->e;
    Value waiting = lanes_waiting(f, false), staying = e->variant.checks ? lanes_waiting(f, true) : waiting;
    Caller caller = begin_routine(e);
    Label own_pause = pause && e->routines.draft ? new_label(e) : pause;
    emit_collective(e, collective, waiting, staying, own_pause);
    if (own_pause == pause) {
        end_routine(e, caller, NULL);
        return;
    }
    Label complete = LLVMGetInsertBlock(e->builder), done = new_label(e);
    LLVMBuildBr(e->builder, done);
    start_at(e, own_pause);
    fall_into(e, done);
    Value pauses = end_routine(e, caller, join_values(e, constant(e, 32, 0), complete, constant(e, 32, 1), own_pause));
    Label go_on = new_label(e);
    LLVMBuildCondBr(e->builder, compare_with(e, LLVMIntNE, pauses, 0), pause, go_on);
    start_at(e, go_on);
}

static void emit_instruction(Flow *f, const Block *block, const Inst *inst, Label pause) {
    Emitter *e = f->e;
    switch (inst->op) {
    case OP_YIELD: emit_yield(f, inst, block->next[0], pause); break;
    case OP_JUMP:
        jump_together(f, block->next[0]);
        ask_to_unroll(e);
        break;
    case OP_BRANCH: emit_branch(f, block); break;
    case OP_BARRIER:
        LLVMBuildBr(e->builder, pause);
        start_at(e, new_label(e)); /* unreachable */
        break;
    case OP_RETURN:
        emit_return_value(e, inst);
        go_to_waiting(f);
        break;
    default:
        if (inst_is(inst, COLLECTIVE)) {
            emit_collective_or_pause(f, inst, pause);
        } else if (deserves_routine(e, inst)) {
            Caller caller = begin_routine(e);
            emit_operation(e, inst);
            end_routine(e, caller, NULL);
        } else {
            emit_operation(e, inst);
        }
    }
}

void begin_instruction(Emitter *e, const Inst *inst) {
    e->buffer = inst_is(inst, ACCESS) ? argument_accessed(e->module, e->function, e->pointers, inst) : 0;
    SrcLoc at = module_location(e->module, inst->place);
    if (!at.file) return;
    LLVMMetadataRef file = LLVMDIBuilderCreateFile(e->debug, at.file, strlen(at.file), "", 0);
    LLVMMetadataRef scope = LLVMDIBuilderCreateLexicalBlockFile(e->debug, e->scope, file, 0);
    LLVMSetCurrentDebugLocation2(e->builder,
                                 LLVMDIBuilderCreateDebugLocation(e->context, at.line, at.column, scope, NULL));
}

static void emit_copy(Flow *f, const Block *block, const BlockCode *code, bool is_whole) {
    Emitter *e = f->e;
    start_at(e, is_whole ? code->whole : code->partial);
    e->mask = is_whole ? constant(e, e->lanes, UINT32_MAX) : read_slot(e, f->current);
    e->blends = !is_whole;
    if (code->turns) {
        store(e, read_slot(e, code->turns_so_far), code->turns, REGION_ANY);
        store(e, constant(e, 32, 0), code->turns_so_far, REGION_ANY);
    }
    Label pause = real_pause(e, block) ? new_label(e) : NULL;
    begin_records(e, block);
    FOR_EACH (inst, block->insts) {
        begin_instruction(e, inst);
        emit_instruction(f, block, inst, pause);
    }
    end_records(e);
    if (!pause) return;
    start_at(e, pause);
    emit_pause(e, &f->state, block);
    go_to_waiting(f);
}

/* Whether lanes can come to it from two blocks, or at different turns of a loop. */
static bool is_reconvergence_point(const Function *function, uint32_t index) {
    unsigned ways_in = 0;
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        const Block *block = &function->blocks.items[b];
        if (!(block->next_count && block->next[0] == index) && !(block->next_count == 2 && block->next[1] == index))
            continue;
        ways_in++;
        FOR_EACH (loop, function->loops) ways_in += b >= loop->header && b <= loop->latch && index > loop->latch;
    }
    return ways_in > 1;
}

static bool has_every_lane(const Emitter *e, uint32_t block) {
    const Divergence *d = &e->divergence;
    return !d->splits && !bitset_has(d->thinned, block) && bitset_is_empty(bitset_row(d->frontiers, block));
}

static void emit_scalar_form(Flow *f, const BlockCode *code) {
    Emitter *e = f->e;
    start_at(e, code->scalar);
    e->mask = has_every_lane(e, e->block) ? constant(e, e->lanes, UINT32_MAX) : read_slot(e, f->current);
    if (code->range.max_lanes < WARP_SIZE) {
        Label few = new_label(e);
        Value count = call_on_first(e, "llvm.ctpop", &e->mask, 1);
        LLVMBuildCondBr(e->builder, compare_with(e, LLVMIntULE, count, code->range.max_lanes), few, code->choice);
        start_at(e, few);
    }
    Value *waiting = (Value *)xcalloc(e->function->blocks.count, sizeof(Value));
    Bitset next = range_exits(e->function, code->range);
    bitset_merge(next, bitset_row(e->divergence.frontiers, e->block));
    FOR_EACH_BIT (block, next) waiting[block] = f->blocks[block].waiting;
    emit_scalar_range(e, code->range, waiting);
    FOR_EACH_BIT (block, next) {
        if (range_has(code->range, block)) continue;
        Label later = begin_if(e, compare_with(e, LLVMIntNE, read_slot(e, waiting[block]), 0));
        go_to_earliest(f, block);
        start_at(e, later);
    }
    go_to_earliest(f, NO_BIT);
    free(next.words);
    free((void *)waiting);
}

static void emit_block(Flow *f, uint32_t index) {
    Emitter *e = f->e;
    const Block *block = &e->function->blocks.items[index];
    const BlockCode *code = &f->blocks[index];
    e->block = index;
    start_at(e, code->test);
    e->mask = take_waiting(f, index);
    Label skip = begin_if(e, compare_with(e, LLVMIntNE, e->mask, 0));
    enter_body(f, index, e->mask, code->whole && code->partial && is_reconvergence_point(e->function, index));
    start_at(e, skip);
    go_to_waiting(f);

    if (code->scalar) emit_scalar_form(f, code);
    start_at(e, code->choice);
    if (code->whole && code->partial)
        LLVMBuildCondBr(e->builder, compare_with(e, LLVMIntEQ, read_slot(e, f->current), UINT32_MAX), code->whole,
                        code->partial);
    else if (code->whole || code->partial)
        LLVMBuildBr(e->builder, code->whole ? code->whole : code->partial);
    else
        LLVMBuildUnreachable(e->builder);
    if (code->whole) emit_copy(f, block, code, true);
    if (code->partial) emit_copy(f, block, code, false);
}

/* A second copy takes time to compile, and gains little beside a mask at every access. */
static bool is_worth_two_copies(const Emitter *e, Bitset for_edges) {
    size_t size = 0;
    for (uint32_t b = 0; b < e->function->blocks.count; b++)
        size += has_every_lane(e, b) || bitset_has(for_edges, b) ? 0 : e->function->blocks.items[b].insts.count;
    return size <= MAX_COPIED_INSTRUCTIONS && !e->model.plain && !is_baseline(e) && !masks_every_access(e->variant) &&
           max_threads_of(e->model.block) >= e->lanes;
}

static void plan_blocks(Flow *f) {
    Emitter *e = f->e;
    const Function *function = e->function;
    Value zero = constant(e, 32, 0);
    Bitset for_edges = blocks_for_edges(function);
    bool has_two_copies = is_worth_two_copies(e, for_edges);
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        bool has_whole = has_every_lane(e, b) || (has_two_copies && !bitset_has(for_edges, b));
        f->blocks[b] = (BlockCode){.test = new_label(e),
                                   .choice = new_label(e),
                                   .whole = has_whole ? new_label(e) : NULL,
                                   .partial = has_every_lane(e, b) ? NULL : new_label(e),
                                   .waiting = spill(e, constant(e, e->lanes, 0))};
    }
    free(for_edges.words);
    FOR_EACH (loop, function->loops) {
        BlockCode *header = &f->blocks[loop->header];
        for (uint32_t b = loop->header; b <= loop->latch; b++)
            header->always_chooses |= branch_diverges(&e->divergence, &function->blocks.items[b]);
        if (!block_pause(&function->blocks.items[loop->latch])) continue;
        header->turns = spill(e, zero);
        header->turns_so_far = spill(e, zero);
    }
}

static void plan_scalar_forms(Flow *f) {
    ScalarRanges ranges = plan_scalar_ranges(f->e);
    FOR_EACH (range, ranges) {
        f->blocks[range->first].scalar = new_label(f->e);
        f->blocks[range->first].range = *range;
        for (uint32_t b = range->first; b <= range->last && range->max_lanes == WARP_SIZE; b++) {
            if (f->blocks[b].whole) LLVMDeleteBasicBlock(f->blocks[b].whole);
            if (f->blocks[b].partial) LLVMDeleteBasicBlock(f->blocks[b].partial);
            f->blocks[b].whole = f->blocks[b].partial = NULL;
        }
    }
    VEC_FREE(ranges);
}

static void emit_entries(Flow *f, Value mask) {
    Emitter *e = f->e;
    Label start = new_label(e);
    Value choice = LLVMBuildSwitch(e->builder, e->info.has_pauses ? e->site : constant(e, 32, 0), start, 0);
    e->mask = mask;
    FOR_EACH (block, e->function->blocks) {
        const Inst *pause = real_pause(e, block);
        if (!pause) continue;
        Label resume = new_label(e);
        LLVMAddCase(choice, constant(e, 32, pause->site), resume);
        start_at(e, resume);
        emit_resumption(e, &f->state, block);
        if (pause->op == OP_YIELD)
            store(e, constant(e, 32, TURNS_BEFORE_YIELD - TURNS_AFTER_YIELD), f->blocks[block->next[0]].turns_so_far,
                  REGION_ANY);
        enter_body(f, block->next[0], mask, true);
    }
    start_at(e, start);
}

/* What is read before it is assigned must hold some value, or LLVM could make anything of it. */
static void clear_unassigned(Emitter *e) {
    FOR_EACH_BIT (reg, bitset_row(e->divergence.live, 0)) {
        const Lanes *slots = register_slots(e, reg);
        if (slots->vector)
            LLVMBuildStore(e->builder, LLVMConstNull(LLVMGetAllocatedType(slots->vector)), slots->vector);
        for (unsigned run = 0; run < scalar_count(e, slots->shape); run++)
            LLVMBuildStore(e->builder, LLVMConstNull(LLVMGetAllocatedType(slots->bases[run])), slots->bases[run]);
    }
}

static void raise_alert(Emitter *e, Value unless_zero, uint32_t alert) {
    Label done = begin_rare(e, compare_with(e, LLVMIntEQ, unless_zero, 0));
    Value alerts = CONTEXT_FIELD(e, alerts);
    store(e, binary_with(e, LLVMOr, load(e, int_type(e, 32), alerts, REGION_STATE), alert), alerts, REGION_STATE);
    fall_into(e, done);
}

void emit_body(Emitter *e, Value mask) {
    const Function *function = e->function;
    Value zero = constant(e, e->lanes, 0);
    Flow f = {e, xcalloc(function->blocks.count, sizeof(BlockCode)), spill(e, mask), new_label(e), {0}};
    e->retry = &(Label){NULL};
    e->misaligned = spill(e, zero);
    e->nonfinite = spill(e, zero);
    begin_hazards(e);
    e->blends = false;
    e->pointers =
        function->is_kernel && !(e->variant.flags & VARIANT_ALIASED) ? trace_provenance(e->module, function) : NULL;
    plan_routines(e);
    plan_blocks(&f);
    plan_scalar_forms(&f);
    if (function->is_kernel) {
        f.state = plan_saved_state(e);
        emit_entries(&f, mask);
    }
    clear_unassigned(e);
    if (!function->is_kernel) receive_parameters(e);
    enter_body(&f, 0, mask, true);
    for (uint32_t b = 0; b < function->blocks.count; b++) emit_block(&f, b);
    start_at(e, f.exit);
    raise_alert(e, read_slot(e, e->misaligned), ALERT_MISALIGNED);
    raise_alert(e, read_slot(e, e->nonfinite), ALERT_STORED_NONFINITE);
    raise_alert(e, hazards_noted(e), ALERT_HAZARD);
    LLVMBuildRetVoid(e->builder);
    finish_routines(e);
    saved_state_free(&f.state);
    free(f.blocks);
    free(e->pointers);
}
