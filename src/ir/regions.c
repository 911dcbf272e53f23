/* After Cooper, Harvey and Kennedy, "A simple, fast dominance algorithm", with the edges reversed. */
#include "ir/regions.h"

/* A block's join has a lower rank than the block. */
static uint32_t meet(const uint32_t *joins, const uint32_t *ranks, uint32_t a, uint32_t b) {
    while (a != b) {
        if (ranks[a] > ranks[b])
            a = joins[a];
        else
            b = joins[b];
    }
    return a;
}

/* A join only moves towards the end, so this stops. */
uint32_t *find_joins(const Function *function) {
    uint32_t end = (uint32_t)function->blocks.count, ranked = 0;
    uint32_t *joins = xcalloc(end + 1, sizeof *joins), *ranks = xcalloc(end + 1, sizeof *ranks);
    memset(joins, 0xff, end * sizeof *joins);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t index = end; index--;) {
            const Block *block = &function->blocks.items[index];
            uint32_t join = block->next_count ? NO_JOIN : end;
            for (uint32_t i = 0; i < block->next_count; i++) {
                uint32_t next = block->next[i];
                if (ranks[next]) join = join == NO_JOIN ? next : meet(joins, ranks, join, next);
            }
            if (join == joins[index]) continue;
            if (!ranks[index]) ranks[index] = ++ranked;
            joins[index] = join;
            changed = true;
        }
    }
    free(ranks);
    return joins;
}

void add_region(const Function *function, uint32_t block, uint32_t join, Bitset region) {
    VEC(uint32_t) waiting = {0};
    VEC_ADD(waiting, block);
    while (waiting.count) {
        const Block *from = &function->blocks.items[waiting.items[--waiting.count]];
        for (uint32_t i = 0; i < from->next_count; i++)
            if (from->next[i] != join && bitset_add(region, from->next[i])) VEC_ADD(waiting, from->next[i]);
    }
    VEC_FREE(waiting);
}
