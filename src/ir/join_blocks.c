/* join_blocks.c - see join_blocks. */
#include "ir/optimise.h"

#define DROPPED UINT32_MAX

typedef struct {
    uint32_t ways_in, position;
    bool is_latch, keeps_end;
} BlockFacts;

static bool take_known_branch(Block *block) {
    Inst *end = block_end(block);
    if (end->op != OP_BRANCH || (end->sources[0].reg && block->next[0] != block->next[1])) return false;
    block->next[0] = block->next[!(end->sources[0].bits & 1)];
    block->next_count = 1;
    *end = (Inst){.op = OP_JUMP, .place = end->place};
    return true;
}

static void count_ways_in(const Function *function, BlockFacts *facts) {
    VEC(uint32_t) pending = {0};
    VEC_ADD(pending, 0);
    facts[0].ways_in = 1;
    while (pending.count) {
        const Block *block = &function->blocks.items[pending.items[--pending.count]];
        for (unsigned i = 0; i < block->next_count; i++)
            if (!facts[block->next[i]].ways_in++) VEC_ADD(pending, block->next[i]);
    }
    VEC_FREE(pending);
}

/* Where the ways out of a loop end in the source tells a collective in it which lanes have returned early. */
static void mark_loop(const Function *function, Loop loop, BlockFacts *facts) {
    const Block *first = &function->blocks.items[loop.header], *last = &function->blocks.items[loop.latch];
    facts[loop.latch].is_latch = true;
    bool has_collective = false;
    for (const Block *block = first; block <= last; block++)
        has_collective |= block_pause(block) && inst_is(block_pause(block), COLLECTIVE);
    for (const Block *block = first; block <= last && has_collective; block++)
        for (unsigned i = 0; i < block->next_count; i++) facts[block->next[i]].keeps_end |= block->next[i] > loop.latch;
}

static void append_block(Block *to, Block *from) {
    to->insts.count--;
    FOR_EACH (inst, from->insts) VEC_ADD(to->insts, *inst);
    VEC_FREE(from->insts);
    *to = (Block){to->insts, {from->next[0], from->next[1]}, from->next_count};
}

static void renumber(Function *function, const BlockFacts *facts) {
    FOR_EACH (block, function->blocks)
        for (unsigned i = 0; i < block->next_count; i++) block->next[i] = facts[block->next[i]].position;
    size_t kept = 0;
    FOR_EACH (loop, function->loops)
        if (facts[loop->latch].ways_in)
            function->loops.items[kept++] = (Loop){facts[loop->header].position, facts[loop->latch].position};
    function->loops.count = kept;
}

bool join_blocks(Function *function) {
    Block *blocks = function->blocks.items;
    size_t count = function->blocks.count;
    bool changed = false, may_grow = false;
    FOR_EACH (block, function->blocks) changed |= take_known_branch(block);
    BlockFacts *facts = xcalloc(count, sizeof *facts);
    count_ways_in(function, facts);
    FOR_EACH (loop, function->loops) mark_loop(function, *loop, facts);
    uint32_t kept = 0;
    for (uint32_t b = 0; b < count; b++) {
        facts[b].position = DROPPED;
        if (!facts[b].ways_in) {
            VEC_FREE(blocks[b].insts);
            continue;
        }
        if (may_grow && blocks[kept - 1].next[0] == b && facts[b].ways_in == 1 && !facts[b].is_latch &&
            !block_only_returns(&blocks[b])) {
            append_block(&blocks[kept - 1], &blocks[b]);
        } else {
            facts[b].position = kept;
            blocks[kept++] = blocks[b];
        }
        may_grow = blocks[kept - 1].next_count == 1 && !block_pause(&blocks[kept - 1]) && !facts[b].keeps_end;
    }
    function->blocks.count = kept;
    renumber(function, facts);
    free(facts);
    return changed || kept != count;
}
