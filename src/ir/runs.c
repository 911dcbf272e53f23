#include "ir/divergence.h"

/* Rough cycles. An instruction in a loop counts as TURNS_PER_LOOP of them. */
enum { GATHER_COST = 40, VECTOR_COST = 4, PARTING_COST = 8, TURNS_PER_LOOP = 8, DEEPEST_LOOP = 6 };

static uint64_t cost_of(const Divergence *d, const Block *block, const Inst *inst, unsigned runs) {
    if (inst->op == OP_BRANCH) return branch_diverges(d, block) ? PARTING_COST : 0;
    bool is_access = inst_is(inst, ACCESS);
    if (!is_access && !inst->result_count) return 0;
    Shape shape = is_access ? shape_of_operand(d->shapes, inst->sources[0]) : d->shapes[inst->results[0]];
    if (shape.kind == SHAPE_UNIFORM) return 0;
    if (shape_has_bases(shape)) return runs - 1;
    return is_access ? GATHER_COST : VECTOR_COST;
}

/* `gathers` says whether a shorter run could gain anything. */
static uint64_t estimate(const WarpModel *model, const Function *kernel, const Divergence *d, bool *gathers) {
    uint64_t total = 0;
    *gathers = false;
    for (uint32_t b = 0; b < kernel->blocks.count; b++) {
        uint64_t turns = 1;
        unsigned depth = 0;
        FOR_EACH (loop, kernel->loops)
            if (b >= loop->header && b <= loop->latch && ++depth <= DEEPEST_LOOP) turns *= TURNS_PER_LOOP;
        FOR_EACH (inst, kernel->blocks.items[b].insts) {
            uint64_t cost = cost_of(d, &kernel->blocks.items[b], inst, warp_lanes(model) / warp_run_length(model));
            *gathers |= cost == GATHER_COST;
            total += turns * cost;
        }
    }
    return d->splits ? 2 * total : total;
}

Divergence analyse_in_best_runs(WarpModel *model, const Function *kernel) {
    Divergence best = {0};
    uint64_t least = UINT64_MAX;
    WarpModel tried = *model;
    tried.longest_run = warp_run_length(model);
    for (bool gathers = true; gathers && tried.longest_run >= SHORTEST_RUN; tried.longest_run /= 2) {
        Divergence d = analyse_divergence(&tried, kernel);
        uint64_t cost = estimate(&tried, kernel, &d, &gathers);
        gathers = gathers && !model->plain;
        divergence_free(cost < least ? &best : &d);
        if (cost >= least) continue;
        best = d;
        least = cost;
        *model = tried;
    }
    return best;
}
