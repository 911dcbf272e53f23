#include "check/instrument/look_back.h"

enum { MAX_STEPS = 2000 };

Search search_new(const Instrumenter *in) {
    const Function *function = in->function;
    size_t blocks = function->blocks.count;
    Search s = {.in = in,
                .definitions = sole_definitions(function),
                .predecessors = bitsets_new(blocks, blocks),
                .visited = bitsets_new(1, blocks)};
    for (uint32_t b = 0; b < blocks; b++)
        for (unsigned i = 0; i < function->blocks.items[b].next_count; i++)
            bitset_add(bitset_row(s.predecessors, function->blocks.items[b].next[i]), b);
    return s;
}

void search_free(Search *s) {
    VEC_FREE(s->found);
    free((void *)s->definitions);
    free(s->predecessors.words);
    free(s->visited.words);
}

static bool found_on_every_path(Search *s, uint32_t block, size_t before) {
    const Insts *insts = &s->in->function->blocks.items[block].insts;
    while (before--) {
        Sighting sighting = ++s->steps > MAX_STEPS ? RULED_OUT : s->look(s, &insts->items[before]);
        if (sighting == FOUND) VEC_ADD(s->found, &insts->items[before]);
        if (sighting != LOOK_FURTHER) return sighting == FOUND;
    }
    FOR_EACH_BIT (previous, bitset_row(s->predecessors, block))
        if (bitset_add(s->visited, previous) &&
            !found_on_every_path(s, previous, s->in->function->blocks.items[previous].insts.count))
            return false;
    return block != 0;
}

bool always_follows(Search *s, uint32_t block, const Inst *subject, Sighting (*look)(Search *, const Inst *)) {
    bitset_clear(s->visited);
    s->subject = subject;
    s->look = look;
    s->found.count = s->steps = 0;
    return found_on_every_path(s, block, (size_t)(subject - s->in->function->blocks.items[block].insts.items));
}
