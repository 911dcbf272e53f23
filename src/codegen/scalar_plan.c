/* scalar_plan.c - which loops may run one thread at a time, and which of those should. */
#include "codegen/scalar.h"
#include "ir/passes.h"
#include "ir/provenance.h"

#include <math.h>

/* Cycles to hand a value to a lane or take one back, and to start and end the loop over the lanes. */
#define PASSING_COST 0.5
#define STARTING_COST 20.0
/* The estimates are rough, and vector code is the safer guess. */
#define REQUIRED_GAIN 1.1
/* Of the whole kernel's cycles. Scalar code brings in passes that take longer to compile. */
#define MIN_SAVED_SHARE 0.05

typedef struct {
    const Emitter *e;
    const Function *function;
    Provenance *provenance;
    BlockCost *costs;
    ScalarRanges ranges;
} Planner;

Bitset range_exits(const Function *function, ScalarRange range) {
    Bitset exits = bitsets_new(1, function->blocks.count);
    for (const Block *block = &function->blocks.items[range.first]; block <= &function->blocks.items[range.last];
         block++)
        for (unsigned i = 0; i < block->next_count; i++)
            if (!range_has(range, block->next[i])) bitset_add(exits, block->next[i]);
    return exits;
}

Bitset range_results(const Emitter *e, ScalarRange range) {
    Bitset exits = range_exits(e->function, range), results = bitsets_new(2, e->function->registers.count);
    Bitset needed = bitset_row(results, 1);
    FOR_EACH_BIT (block, exits) bitset_merge(needed, bitset_row(e->divergence.live, block));
    FOR_EACH_IN_RANGE (inst, e->function, range)
        for (unsigned i = 0; i < inst->result_count; i++)
            if (inst->results[i] && bitset_has(needed, inst->results[i])) bitset_add(results, inst->results[i]);
    free(exits.words);
    return results;
}

static bool has_one_entry(const Function *function, ScalarRange range) {
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        const Block *block = &function->blocks.items[b];
        for (unsigned i = 0; i < block->next_count; i++) {
            uint32_t next = block->next[i];
            if (range_has(range, b) ? next < range.first : next > range.first && next <= range.last) return false;
        }
    }
    return true;
}

static bool needs_other_lanes(const Inst *inst) {
    return inst_is(inst, COLLECTIVE | ORDERS_COPIES) || inst->op == OP_BARRIER || inst->op == OP_YIELD ||
           inst->op == OP_ACTIVEMASK || inst->op == OP_MATRIX || inst->op == OP_CALL;
}

static bool can_run_alone(const Planner *p, ScalarRange range) {
    FOR_EACH_IN_RANGE (inst, p->function, range)
        if (needs_other_lanes(inst) || (range.first && (inst->op == OP_EXTREME || inst->op == OP_LEADER))) return false;
    Bitset results = range_results(p->e, range);
    bool has_plain_results = true; /* a lane alone cannot tell the bases of an affine one */
    FOR_EACH_BIT (reg, results) {
        ShapeKind kind = p->e->divergence.shapes[reg].kind;
        has_plain_results &= kind == SHAPE_UNIFORM || kind == SHAPE_VARYING;
    }
    free(results.words);
    return has_plain_results && has_one_entry(p->function, range);
}

/* Output, sums of floats, places in a queue, writes that may race, and whatever is meant for other threads to see at
 * once. */
static bool shows_order(const Inst *inst) {
    if (inst->op != OP_LD && inst->mods & MOD_GUARDED && inst->spaces != SPACE_LOCAL) return true;
    if (inst->op == OP_ATOM)
        return type_is(inst->type, T_FLOAT) || (inst->result_count && inst->results[0]) || inst->mode == MODE_CAS ||
               inst->mode == MODE_EXCH;
    if (inst_is(inst, ACCESS)) return inst->mods & (MOD_VOLATILE | MOD_ATOMIC | MOD_MBARRIER);
    return inst->op == OP_SERVICE || inst->op == OP_TRAP || inst->op == OP_FENCE || inst->op == OP_CLOCK;
}

static OriginSet origins_at(const Planner *p, const Inst *access) {
    OriginSet origins = origins_of(provenance_of(p->provenance, access->sources[0]));
    bool is_dynamic = false; /* all such arrays start at one address */
    for (uint32_t id = 1; id < p->e->module->origins.count; id++)
        is_dynamic |= origins & origin_bit(id) && origin_space(p->e->module, id) == SPACE_SHARED &&
                      p->e->module->variables.items[p->e->module->origins.items[id].index].is_extern;
    return origins & origin_bit(0) || is_dynamic ? ALL_ORIGINS : origins;
}

/* Older programs count on lanes to move together when they pass values through memory; only a loop that changes global
 * memory in place is taken to work on the thread's own part. And the vector code around the range counts on all lanes
 * to load the same from one address, and so to leave by the same way. */
static bool needs_lockstep(const Planner *p, ScalarRange range) {
    OriginSet written = 0;
    unsigned written_spaces = 0;
    FOR_EACH_IN_RANGE (inst, p->function, range) {
        if (shows_order(inst)) return true;
        if ((inst->op != OP_ST && inst->op != OP_ATOM) || inst->spaces == SPACE_LOCAL) continue;
        written |= origins_at(p, inst);
        written_spaces |= inst->spaces;
    }
    Bitset exits = range_exits(p->function, range);
    uint32_t first_exit = bitset_next(exits, 0);
    bool has_two_exits = first_exit != NO_BIT && bitset_next(exits, first_exit + 1) != NO_BIT;
    free(exits.words);
    FOR_EACH_IN_RANGE (inst, p->function, range) has_two_exits |= first_exit != NO_BIT && inst->op == OP_RETURN;
    FOR_EACH_IN_RANGE (inst, p->function, range) {
        if (inst->op != OP_LD || !(inst->spaces & written_spaces & ~SPACE_LOCAL)) continue;
        Shape address = source_shape(p->e, inst, 0);
        bool is_common = shape_has_bases(address) && !address.stride, is_written = written & origins_at(p, inst);
        bool may_be_passed = inst->spaces & SPACE_SHARED || !innermost_loop(p->function, in_range);
        if (is_common ? is_written || has_two_exits : is_written && may_be_passed) return true;
    }
    return false;
}

static double passing_cost(const Planner *p, ScalarRange range) {
    Bitset passed = range_results(p->e, range), live = bitset_row(p->e->divergence.live, range.first);
    FOR_EACH_IN_RANGE (inst, p->function, range)
        for (unsigned i = 0; i < inst->source_count; i++)
            if (bitset_has(live, inst->sources[i].reg)) bitset_add(passed, inst->sources[i].reg);
    double cost = PASSING_COST;
    FOR_EACH_BIT (reg, passed) cost += p->e->divergence.shapes[reg].kind == SHAPE_UNIFORM ? 0 : PASSING_COST;
    free(passed.words);
    return cost;
}

/* Plans for the loops inside the range, or for all of it if that gains more. Returns the cycles that this saves. */
static double plan_range(Planner *p, ScalarRange range, const Loop *inner) {
    const Emitter *e = p->e;
    size_t planned = p->ranges.count;
    double saved = 0, as_vector = 0, as_scalars = 0;
    for (uint32_t from = range.first; inner && inner < p->function->loops.items + p->function->loops.count; inner++) {
        if (inner->header < from || inner->latch > range.last) continue;
        saved += plan_range(p, blocks_of(*inner), inner + 1);
        from = inner->latch + 1;
    }
    if (!can_run_alone(p, range)) return saved;
    for (uint32_t b = range.first; b <= range.last; b++) {
        as_vector += p->costs[b].as_vector;
        as_scalars += p->costs[b].as_scalars;
    }
    const BlockCost *entry = &p->costs[range.first];
    double most = fmin(e->lanes, (double)max_threads_of(e->model.block));
    as_scalars = REQUIRED_GAIN * (as_scalars + entry->visits * entry->lanes * passing_cost(p, range));
    double start = range.first ? entry->visits * STARTING_COST : 0;
    double lanes = (as_vector - saved - start) / as_scalars * entry->lanes; /* at which it breaks even */
    if (most == 1 && p->function->loops.count) lanes = 1;
    if (e->variant.flags & VARIANT_STRESSED) lanes = (range.last + p->function->registers.count) % 2 ? most : 0;
    if (needs_lockstep(p, range)) lanes = fmin(lanes, 1);
    if (!(lanes >= entry->lanes)) return saved;
    /* A second form takes time to compile, so it is only for where few lanes are likely. */
    range.max_lanes = lanes >= most || (entry->lanes > most / 4 && lanes > 1) ? WARP_SIZE : (unsigned)lanes;
    if (range.max_lanes < WARP_SIZE && !range.first) return saved;
    p->ranges.count = planned;
    VEC_ADD(p->ranges, range);
    return fmax(as_vector - as_scalars - start, saved);
}

ScalarRanges plan_scalar_ranges(const Emitter *e) {
    const uint32_t vector_only = VARIANT_PLAIN | VARIANT_BASELINE | VARIANT_TAINT | VARIANT_PROBED;
    if (e->variant.flags & vector_only || !e->function->is_kernel) return (ScalarRanges){0};
    Planner p = {e, e->function, trace_provenance(e->module, e->function), estimate_block_costs(e), {0}};
    ScalarRange kernel = {0, (uint32_t)e->function->blocks.count - 1, 0};
    double saved = plan_range(&p, kernel, e->function->loops.items), total = 0;
    for (uint32_t b = 0; b <= kernel.last; b++) total += p.costs[b].as_vector;
    bool is_forced = e->variant.flags & VARIANT_STRESSED || dim3_volume(e->model.block) == 1;
    if (saved < MIN_SAVED_SHARE * total && !is_forced) p.ranges.count = 0;
    free(p.provenance);
    free(p.costs);
    return p.ranges;
}
