/* webs.c - see split_webs. Each assignment is a node, and so is each register that is live on entry to a block. */
#include "ir/liveness.h"
#include "ir/optimise.h"

typedef struct {
    Function *function;
    Bitset live, is_taken; /* the second: registers whose own name a web has */
    uint32_t *first_node;  /* by block */
    uint32_t *current;     /* by Reg: its node */
    uint32_t *parents;
    Reg *names; /* by root */
} Webs;

static uint32_t root_of(const Webs *w, uint32_t node) {
    while (w->parents[node] != node) node = w->parents[node] = w->parents[w->parents[node]];
    return node;
}

static Reg name_of(Webs *w, Reg reg) {
    if (!reg) return 0;
    Reg *name = &w->names[root_of(w, w->current[reg])];
    if (!*name)
        *name = bitset_add(w->is_taken, reg) ? reg : function_new_reg(w->function, w->function->registers.items[reg]);
    return *name;
}

static void walk_block(Webs *w, uint32_t index, bool renames) {
    const Block *block = &w->function->blocks.items[index];
    uint32_t node = w->first_node[index];
    FOR_EACH_BIT (reg, bitset_row(w->live, index)) {
        w->current[reg] = node++;
        if (renames) name_of(w, reg); /* so a parameter keeps its name */
    }
    FOR_EACH (inst, block->insts) {
        for (unsigned i = 0; i < inst->source_count && renames; i++)
            inst->sources[i].reg = name_of(w, inst->sources[i].reg);
        for (unsigned i = 0; i < inst->result_count; i++) {
            w->current[inst->results[i]] = node++;
            if (renames) inst->results[i] = name_of(w, inst->results[i]);
        }
    }
    for (unsigned i = 0; i < block->next_count && !renames; i++) {
        uint32_t entry = w->first_node[block->next[i]];
        FOR_EACH_BIT (reg, bitset_row(w->live, block->next[i])) {
            uint32_t root = root_of(w, entry++);
            w->parents[root] = root_of(w, w->current[reg]);
        }
    }
}

void split_webs(Function *function) {
    uint32_t blocks = (uint32_t)function->blocks.count, nodes = 0;
    Webs w = {.function = function,
              .live = live_registers(function),
              .is_taken = bitsets_new(1, function->registers.count),
              .first_node = xcalloc(blocks, sizeof(uint32_t)),
              .current = xcalloc(function->registers.count, sizeof(uint32_t))};
    for (uint32_t b = 0; b < blocks; b++) {
        w.first_node[b] = nodes;
        FOR_EACH_BIT (reg, bitset_row(w.live, b)) nodes++;
        FOR_EACH (inst, function->blocks.items[b].insts) nodes += inst->result_count;
    }
    w.parents = xcalloc(nodes, sizeof(uint32_t));
    w.names = xcalloc(nodes, sizeof(Reg));
    for (uint32_t node = 0; node < nodes; node++) w.parents[node] = node;
    for (uint32_t b = 0; b < blocks; b++) walk_block(&w, b, false);
    for (uint32_t b = 0; b < blocks; b++) walk_block(&w, b, true);
    void *tables[] = {w.live.words, w.is_taken.words, w.first_node, w.current, w.parents, w.names};
    for (size_t i = 0; i < COUNT_OF(tables); i++) free(tables[i]);
}
