#include "ir/divergence.h"

#include "ir/liveness.h"

typedef struct {
    const WarpModel *model;
    const Function *function;
    Divergence result;
    Bitset candidates; /* scratch: the blocks that may run next */
    bool changed;
} Analysis;

bool branch_diverges(const Divergence *divergence, const Block *block) {
    return block->next_count == 2 &&
           shape_of_operand(divergence->shapes, block_end(block)->sources[0]).kind > SHAPE_UNIFORM;
}

/* The earliest candidate runs or is skipped, with the others as its frontier. */
static void pass_on(Analysis *a, bool thinned) {
    uint32_t first = bitset_next(a->candidates, 0);
    if (first == NO_BIT) return;
    bitset_remove(a->candidates, first);
    a->changed |= bitset_merge(bitset_row(a->result.frontiers, first), a->candidates);
    if (thinned) a->changed |= bitset_add(a->result.thinned, first);
}

static void follow_block(Analysis *a, uint32_t index) {
    const Block *blocks = a->function->blocks.items, *block = &blocks[index];
    Bitset frontier = bitset_row(a->result.frontiers, index);
    bool together = branch_diverges(&a->result, block), thinned = bitset_has(a->result.thinned, index);
    bool leaves = !block->next_count;
    for (unsigned i = 0; i < block->next_count; i++) leaves |= block_only_returns(&blocks[block->next[i]]);

    bitset_copy(a->candidates, frontier);
    pass_on(a, thinned || leaves);
    for (unsigned i = 0; i < block->next_count; i++) {
        if (i == 0 || !together) bitset_copy(a->candidates, frontier);
        if (!block_only_returns(&blocks[block->next[i]])) bitset_add(a->candidates, block->next[i]);
        if (i == 1 || !together) pass_on(a, thinned || (together && leaves));
    }
}

static void shape_block(Analysis *a, uint32_t index) {
    Divergence *d = &a->result;
    Bitset awaited = bitset_row(d->awaited, index);
    FOR_EACH_BIT (other, bitset_row(d->frontiers, index)) bitset_merge(awaited, bitset_row(d->live, other));
    FOR_EACH (inst, a->function->blocks.items[index].insts) {
        Shape shape = inst->result_count ? shape_of_results(a->model, a->function, d->shapes, inst) : (Shape){0};
        for (unsigned i = 0; i < inst->result_count; i++) {
            Reg reg = inst->results[i];
            Shape before = d->shapes[reg],
                  after = bitset_has(awaited, reg) ? shape_varying() : shape_join(before, shape);
            a->changed |=
                after.kind != before.kind || after.zero_bits != before.zero_bits || after.bound != before.bound;
            d->shapes[reg] = after;
        }
    }
}

/* Shapes only move towards varying and sets only grow, so the loop ends. */
static void settle(Analysis *a) {
    do {
        a->changed = false;
        for (uint32_t b = 0; b < a->function->blocks.count; b++) {
            shape_block(a, b);
            follow_block(a, b);
        }
    } while (a->changed);
}

/* Whether lanes that wait elsewhere can come to a collective of this kind, and so may be needed by it. */
static bool may_be_joined(const Analysis *a, uint32_t index, Op op) {
    const Function *function = a->function;
    Bitset reached = a->candidates;
    bitset_copy(reached, bitset_row(a->result.frontiers, index));
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_BIT (b, reached) {
            const Block *block = &function->blocks.items[b];
            const Inst *pause = block_pause(block);
            if (pause && pause->op == op) return true;
            if (pause && pause->op == OP_BARRIER) continue;
            for (unsigned i = 0; i < block->next_count; i++) grew |= bitset_add(reached, block->next[i]);
        }
    }
    return false;
}

static bool may_split(const Analysis *a, uint32_t index) {
    const Inst *pause = block_pause(&a->function->blocks.items[index]);
    if (!pause) return false;
    if (inst_is(pause, COLLECTIVE)) return pause->mods & MOD_WAVE || may_be_joined(a, index, pause->op);
    if (pause->op == OP_YIELD || pause->mode == MODE_ARRIVE || pause->sources[1].reg || pause->sources[1].bits)
        return true;
    return pause->sources[0].bits || !bitset_is_empty(bitset_row(a->result.frontiers, index));
}

Divergence analyse_divergence(const WarpModel *model, const Function *function) {
    size_t blocks = function->blocks.count, registers = function->registers.count;
    Analysis a = {.model = model, .function = function, .candidates = bitsets_new(1, blocks)};
    Divergence *d = &a.result;
    *d = (Divergence){.shapes = xcalloc(registers, sizeof(Shape)),
                      .live = live_registers(function),
                      .frontiers = bitsets_new(blocks, blocks),
                      .awaited = bitsets_new(blocks, registers),
                      .thinned = bitsets_new(1, blocks)};
    if (!function->is_kernel || is_any_shape(model->block) || dim3_volume(model->block) % warp_lanes(model))
        bitset_add(d->thinned, 0);
    d->shapes[0] = shape_varying();
    FOR_EACH (parameter, function->parameters) d->shapes[parameter->reg] = shape_varying();
    settle(&a);
    for (size_t reg = 0; reg < registers; reg++) /* read, if at all, without ever being assigned */
        if (!d->shapes[reg].kind) d->shapes[reg] = shape_varying();
    settle(&a);
    for (uint32_t b = 0; b < blocks && function->is_kernel; b++) d->splits = d->splits || may_split(&a, b);
    free(a.candidates.words);
    return a.result;
}

void divergence_free(Divergence *divergence) {
    free(divergence->shapes);
    free(divergence->live.words);
    free(divergence->frontiers.words);
    free(divergence->awaited.words);
    free(divergence->thinned.words);
}
