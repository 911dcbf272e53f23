/* dependence.c - finds the accesses that no flag decides. A thread makes such an access, at the same address, whatever
 * its atomics and volatile loads gave it, and has waited for nothing on the way. So if a flag put it after another
 * thread's access, that was the schedule's doing. Marks are only added, so the search ends. */
#include "check/instrument/instrumenter.h"
#include "ir/units.h"

typedef struct {
    const Instrumenter *in;
    bool *registers, *blocks; /* that a flag may decide */
    unsigned spaces;          /* that such a value may have been stored in */
    bool changed;
} Dependence;

static void mark(Dependence *d, bool *known) {
    d->changed |= !*known;
    *known = true;
}

static bool reads_flag(const Inst *inst) {
    if (tests_phase(inst)) return true;
    if (inst->op == OP_ATOM) return inst->result_count && inst->results[0];
    return inst->op == OP_LD && inst->mods & (MOD_VOLATILE | MOD_ATOMIC) && inst->spaces != SPACE_LOCAL;
}

static void mark_from(Dependence *d, size_t first, size_t end) {
    for (size_t b = first; b < end; b++) mark(d, &d->blocks[b]);
}

/* All that may follow this block. */
static void mark_onwards(Dependence *d, size_t block) {
    const Function *function = d->in->function;
    FOR_EACH (loop, function->loops)
        if (loop->header <= block && block <= loop->latch) block = loop->header;
    mark_from(d, block, function->blocks.count);
}

/* The blocks up to where all paths from this branch meet again. If that takes another turn of a loop, or a barrier can
 * hold up the threads that went the other way, then all that may follow. */
static void mark_branch(Dependence *d, uint32_t branch) {
    const Function *function = d->in->function;
    size_t end = branch + 1;
    for (size_t b = branch; b < end; b++) {
        const Block *block = &function->blocks.items[b];
        bool may_not_meet = !block->next_count || (b != branch && block_pause(block));
        for (unsigned i = 0; i < block->next_count; i++) {
            may_not_meet |= block->next[i] <= b;
            end = MAX(end, block->next[i]);
        }
        if (!may_not_meet) continue;
        mark_onwards(d, branch + 1);
        return;
    }
    mark_from(d, branch + 1, end);
}

static void follow(Dependence *d, uint32_t block, const Inst *inst) {
    /* These may wait in ways that are not followed here; and the other side of a barrier or a collective may be
     * anywhere. */
    if (inst->op == OP_CALL || inst->op == OP_OPAQUE || inst->op == OP_YIELD) mark_onwards(d, block);
    if (d->blocks[block] && (inst->op == OP_SYNCWARP || (inst->op == OP_BARRIER && !is_plain_barrier(inst))))
        mark_onwards(d, 0);
    bool is_decided = d->blocks[block];
    for (unsigned i = 0; i < inst->source_count; i++) is_decided |= d->registers[inst->sources[i].reg];
    if (inst->op == OP_BRANCH && is_decided) mark_branch(d, block);
    if ((inst->op == OP_ST || inst->op == OP_ATOM) && is_decided && inst->spaces & ~d->spaces) {
        d->spaces |= inst->spaces;
        d->changed = true;
    }
    is_decided |= reads_flag(inst) || (inst->op == OP_LD && inst->spaces & d->spaces);
    for (unsigned i = 0; i < inst->result_count && is_decided; i++)
        if (inst->results[i]) mark(d, &d->registers[inst->results[i]]);
}

void mark_unconditional_accesses(const Instrumenter *in) {
    const Function *function = in->function;
    if (!function->is_kernel) return;
    Dependence d = {in, xcalloc(function->registers.count, sizeof(bool)), xcalloc(function->blocks.count, sizeof(bool)),
                    0, true};
    while (d.changed) {
        d.changed = false;
        for (uint32_t b = 0; b < function->blocks.count; b++)
            FOR_EACH (inst, function->blocks.items[b].insts) follow(&d, b, inst);
    }
    for (uint32_t b = 0; b < function->blocks.count; b++)
        FOR_EACH (inst, function->blocks.items[b].insts)
            if (inst_is(inst, ACCESS) && inst->site && !d.blocks[b] && !d.registers[inst->sources[0].reg])
                in->module->sites.items[inst->site].flags |= SITE_UNCONDITIONAL;
    free(d.registers);
    free(d.blocks);
}
