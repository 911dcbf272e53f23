/* lower_sync.c - lowers barriers, warp operations and fences: the checks of convergence.c, and the times of races.c. */
#include "check/gpu/lowering.h"
#include "check/instrument/instrument.h"

#include <string.h>

static uint32_t number_of(Places *places, Place place) {
    for (uint32_t i = 0; i < places->count; i++)
        if (memcmp(&places->items[i], &place, sizeof place) == 0) return i;
    VEC_ADD(*places, place);
    return (uint32_t)places->count - 1;
}

static uint32_t barrier_number(Lowering *l, const Inst *barrier) {
    Place place = barrier->place;
    place.column ^= barrier->index << 8;
    return number_of(&l->barriers, place);
}

static uint32_t bit_of(Lowering *l, const Inst *collective) {
    uint32_t number = number_of(&l->collectives, collective->place);
    return number < WARP_SIZE ? 1U << number : 0;
}

void plan_convergence(Lowering *l, const Function *function) {
    bool checks_masks =
        l->variant.checks & CHECK_SYNC && l->features->summary.has_collectives && !l->features->masks_are_sound;
    l->reconverges = function->is_kernel && (checks_masks || l->features->summary.reads_activemask);
    l->barriers.count = l->collectives.count = 0;
    free(l->passable);
    l->passable = xcalloc(function->blocks.count, sizeof *l->passable);
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        const Block *block = &function->blocks.items[b];
        uint32_t after = l->passable[b];
        FOR_EACH (inst, block->insts) {
            if (inst->op == OP_BARRIER) barrier_number(l, inst);
            l->has_voting_barriers |= inst->op == OP_BARRIER && inst->result_count;
            if (inst_is(inst, COLLECTIVE)) after |= bit_of(l, inst);
        }
        for (unsigned i = 0; i < block->next_count; i++)
            if (block->next[i] > b) l->passable[block->next[i]] |= after;
    }
}

/* The collectives that a lane went round. */
static Operand bypassed(const Lowering *l, Builder *builder) {
    return binary(builder, OP_AND, TY_B32, l->passed, BUILD(builder, typed(OP_NOT, TY_B32), l->joined));
}

/* Gives the lanes that came for the same purpose. */
static Operand converge(const Lowering *l, Builder *builder, unsigned purpose, bool may_wait) {
    return CALL(l, builder, "converge", immediate(purpose), immediate(0), immediate(may_wait));
}

void converge_on_leaving(const Lowering *l, Builder *builder) {
    if (!l->reconverges) return;
    Operand missed = bypassed(l, builder), has_missed = is_nonzero(builder, missed);
    CALL_IF(l, builder, has_missed, "converge", immediate(PURPOSE_LEAVING), missed, immediate(false));
}

void lower_activemask(Lowering *l, Builder *builder, const Inst *inst) {
    Operand present = converge(l, builder, PURPOSE_TURN + l->turns++, false);
    if (inst->results[0]) build_move(builder, TY_U32, inst->results[0], present);
}

/* Whether or not the analysis saw it wait, a loop that could must not keep other lanes waiting. */
static void converge_at_latch(Lowering *l, Builder *builder, uint32_t block) {
    const Function *function = builder->function;
    bool may_wait = false, takes_turns = false;
    FOR_EACH (loop, function->loops) {
        for (uint32_t b = loop->header; loop->latch == block && b <= loop->latch; b++) {
            FOR_EACH (inst, function->blocks.items[b].insts) {
                may_wait |= inst->op == OP_YIELD || (inst->op == OP_ATOM && inst->result_count && inst->results[0]) ||
                            (inst->op == OP_LD && inst->mods & (MOD_VOLATILE | MOD_ATOMIC));
                takes_turns |= inst->op == OP_ACTIVEMASK;
            }
        }
    }
    if (may_wait || takes_turns)
        converge(l, builder, takes_turns ? PURPOSE_TURN + l->turns++ : PURPOSE_PASSING, may_wait);
}

/* An optimiser may merge the work of a lane that returns early into later code, so the lines must agree too. */
void converge_before(Lowering *l, Builder *builder, const Inst *inst) {
    if (!l->reconverges) return;
    uint32_t block = (uint32_t)(l->block - builder->function->blocks.items), passed = 0;
    if (inst->op == OP_JUMP) converge_at_latch(l, builder, block);
    if (inst->effects & EFFECT_JOINS_WARP && l->features->summary.reads_activemask)
        converge(l, builder, PURPOSE_BARRIER, false);
    if (inst->op != OP_ATOM && (inst->op != OP_ST || inst->spaces == SPACE_LOCAL)) return;
    FOR_EACH_LANE (number, l->passable[block]) {
        Place place = l->collectives.items[number];
        passed |= (uint32_t)(place.file == inst->place.file && place.line < inst->place.line) << number;
    }
    if (passed) assign(builder, l->passed, binary(builder, OP_OR, TY_B32, l->passed, immediate(passed)));
}

static void set_time(const Lowering *l, Builder *builder, Operand time) {
    assign(builder, l->time, time);
    update_stamps(l, builder);
}

void join_times(const Lowering *l, Builder *builder, Operand mask) {
    if (l->variant.raced) set_time(l, builder, CALL(l, builder, "join_times", l->time, mask));
    forget_stores(l, builder);
}

void lower_fence(const Lowering *l, Builder *builder, unsigned mods) {
    if (has_access_records(l))
        set_time(l, builder, CALL(l, builder, "pass_fence", l->results, l->time, immediate(!(mods & MOD_BLOCK_SCOPE))));
    forget_stores(l, builder);
}

/* Threads that wait at different barriers get no vote. */
static Operand vote_in_block(const Lowering *l, Builder *builder, const Inst *barrier, Operand agrees) {
    bool counts_noes = barrier->mode == MODE_AND;
    Operand vote = build_select(builder, TY_U32, barrier->sources[2], immediate(!counts_noes), immediate(counts_noes));
    Operand count = CALL_IF(l, builder, agrees, "count_in_block", vote);
    if (barrier->mode == MODE_POPC) return count;
    return binary(builder, OP_AND, TY_PRED, agrees,
                  build_compare(builder, counts_noes ? MODE_EQ : MODE_NE, TY_U32, count, immediate(0)));
}

static void check_barrier(Lowering *l, Builder *builder, const Inst *barrier) {
    uint32_t number = barrier_number(l, barrier), site = module_add_site(l->module, SITE_BARRIER, barrier);
    bool compares = l->barriers.count > 1;
    Operand differs = immediate(false);
    if (l->reconverges) converge(l, builder, PURPOSE_BARRIER, false);
    if (compares && l->variant.filtering.shared_bytes && !l->has_voting_barriers) {
        filter_barrier(l, builder, number);
        return;
    }
    for (uint32_t bit = 1; bit < l->barriers.count; bit *= 2)
        differs = CALL(l, builder, "compare_barrier_bit", differs, immediate(number & bit));
    l->can_fault |= compares;
    if (compares) differs = CALL(l, builder, "judge_barrier", l->results, l->state, immediate(site), differs);
    if (!barrier->result_count && !compares) build_call(l, builder, immediate(true), "wait_in_block", NULL, 0);
    if (!barrier->result_count) return;
    Operand result = vote_in_block(l, builder, barrier, negated(builder, is_nonzero(builder, differs)));
    if (barrier->results[0]) build_move(builder, barrier->type, barrier->results[0], result);
}

void lower_barrier(Lowering *l, Builder *builder, Inst barrier) {
    if (l->variant.checks & CHECK_SYNC && !l->variant.barriers_agree) {
        check_barrier(l, builder, &barrier);
    } else {
        if (l->reconverges) converge(l, builder, PURPOSE_BARRIER, false);
        VEC_ADD(*builder->insts, barrier);
    }
    if (l->variant.raced) set_time(l, builder, CALL(l, builder, "pass_barrier", l->time));
    forget_stores(l, builder);
    note_filled(l, builder);
}

static Operand check_mask(Lowering *l, Builder *builder, const Inst *inst, uint32_t site) {
    Operand mask = inst->sources[0], bit = immediate(bit_of(l, inst));
    unsigned purpose = (inst->op * MODE_COUNT + inst->mode) * TYPE_COUNT + inst->type;
    l->can_fault = true;
    Operand present = CALL(l, builder, "check_mask", l->results, l->state, immediate(site), immediate(purpose), mask,
                           immediate(!mask.reg), bit);
    assign(builder, l->joined, binary(builder, OP_OR, TY_B32, l->joined, bit));
    return present;
}

/* Of the collective that was just built; see append_with_likely_mask. */
static void expect_mask(const Lowering *l, const Builder *builder, Operand mask) {
    Inst *collective = &VEC_LAST(*builder->insts);
    if (mask.reg || !collective->sources[0].reg) return;
    inst_add_source(l->module, collective, mask);
    collective->mods |= MOD_GUARDED;
}

/* Its taint goes by a shuffle of its own. A trace makes that even if the taint is dropped, since the lanes may meet
 * others that need theirs. */
static void shuffle_taint(Lowering *l, Builder *builder, Inst *shuffle, Operand mask, uint32_t site) {
    enum { SELECTOR = 2, CLAMP, TAINT };
    const Operand *sources = shuffle->sources;
    bool carries_taint = shuffle->source_count > TAINT;
    Operand taint = immediate(0);
    if (l->variant.tracks_taint || (carries_taint && l->features->masks_are_sound))
        taint = BUILD(builder, ((Inst){.op = OP_SHFL, .type = TY_B32, .mode = shuffle->mode}), sources[0],
                      sources[TAINT], sources[SELECTOR], sources[CLAMP]);
    else if (carries_taint)
        taint = BUILD(builder, ((Inst){.op = OP_SHFL, .type = TY_B32, .mode = shuffle->mode}),
                      CALL(l, builder, "lanes_here", l->results, sources[0]), sources[TAINT], sources[SELECTOR],
                      sources[CLAMP]);
    if (taint.reg) expect_mask(l, builder, mask);
    if (l->reconverges && l->variant.checks & CHECK_SYNC) {
        Operand present = binary(builder, OP_AND, TY_B32, sources[0], mask);
        Operand lacks_lanes = build_compare(builder, MODE_NE, TY_U32, present, immediate(UINT32_MAX));
        if (shuffle->mode != MODE_IDX && (sources[SELECTOR].reg || (uint32_t)sources[SELECTOR].bits >= WARP_SIZE))
            lacks_lanes = binary(builder, OP_OR, TY_PRED, lacks_lanes,
                                 build_compare(builder, MODE_HS, TY_U32, sources[SELECTOR], immediate(WARP_SIZE)));
        Operand blame = CALL_IF(l, builder, lacks_lanes, "check_source", l->results, l->state, immediate(site),
                                immediate(shuffle->mode), present, sources[SELECTOR], sources[CLAMP],
                                immediate((shuffle->index & SHUFFLE_TAINTS_ABSENT) != 0));
        taint = build_select(builder, TY_U32, is_nonzero(builder, blame), blame, taint);
    }
    if (!carries_taint) return;
    if (shuffle->results[2]) build_move(builder, TY_U32, shuffle->results[2], taint);
    shuffle->result_count = 2;
    shuffle->source_count = TAINT;
}

void lower_collective(Lowering *l, Builder *builder, Inst collective) {
    uint32_t site = module_add_site(l->module, SITE_COLLECTIVE, &collective);
    Operand mask = collective.sources[0];
    if (l->reconverges) collective.sources[0] = check_mask(l, builder, &collective, site);
    if (collective.op == OP_SHFL) shuffle_taint(l, builder, &collective, mask, site);
    VEC_ADD(*builder->insts, collective);
    expect_mask(l, builder, mask);
    if (collective.op == OP_SYNCWARP) join_times(l, builder, collective.sources[0]);
}
