#include "ir/liveness.h"

enum { DEEPEST_COMPARISON = 12 };

/* When a block's set was last computed, and when it last grew. */
typedef struct {
    size_t computed, grown;
} Times;

static bool is_stale(const Block *block, const Times *own, const Times *all) {
    bool stale = !own->computed;
    for (unsigned i = 0; i < block->next_count; i++) stale |= all[block->next[i]].grown >= own->computed;
    return stale;
}

/* Sets only grow, so the loop ends. */
Bitset live_registers(const Function *function) {
    size_t blocks = function->blocks.count;
    Bitset table = bitsets_new(blocks + 1, function->registers.count), live = bitset_row(table, blocks);
    Times *times = xcalloc(blocks, sizeof *times);
    size_t now = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t b = blocks; b--;) {
            const Block *block = &function->blocks.items[b];
            if (!is_stale(block, &times[b], times)) continue;
            times[b].computed = ++now;
            bitset_clear(live);
            for (unsigned i = 0; i < block->next_count; i++) bitset_merge(live, bitset_row(table, block->next[i]));
            for (size_t n = block->insts.count; n--;) {
                const Inst *inst = &block->insts.items[n];
                for (unsigned i = 0; i < inst->result_count; i++) bitset_remove(live, inst->results[i]);
                for (unsigned i = 0; i < inst->source_count; i++) bitset_add(live, inst->sources[i].reg);
            }
            bitset_remove(live, 0);
            if (!bitset_merge(bitset_row(table, b), live)) continue;
            times[b].grown = now;
            changed = true;
        }
    }
    free(times);
    return table;
}

Inst **sole_definitions(const Function *function) {
    Inst **definitions = (Inst **)xcalloc(function->registers.count, sizeof(Inst *));
    Bitset assigned = live_registers(function); /* its first row: what can be read before it is assigned */
    bitset_add(assigned, 0);
    FOR_EACH (parameter, function->parameters) bitset_add(assigned, parameter->reg);
    FOR_EACH_INST (inst, function)
        for (unsigned i = 0; i < inst->result_count; i++)
            definitions[inst->results[i]] = bitset_add(assigned, inst->results[i]) ? inst : NULL;
    free(assigned.words);
    return definitions;
}

/* A global address is its own generic address, and compilers use both for one pointer. */
static bool only_renames(Inst *const *definitions, const Inst *inst) {
    return inst->op == OP_CVTA && inst->spaces == SPACE_GLOBAL && definitions[inst->sources[0].reg];
}

static bool computed_alike(Inst *const *definitions, Operand a, Operand b, unsigned depth) {
    if (!a.reg || !b.reg) return a.reg == b.reg && a.bits == b.bits;
    const Inst *x = definitions[a.reg], *y = definitions[b.reg];
    if (!x || !y || a.reg == b.reg) return x && y;
    if (only_renames(definitions, x)) return computed_alike(definitions, x->sources[0], b, depth);
    if (only_renames(definitions, y)) return computed_alike(definitions, a, y->sources[0], depth);
    if (depth == DEEPEST_COMPARISON || !inst_is(x, PURE) || x->result_count != 1 || x->op != y->op ||
        x->type != y->type || x->source_type != y->source_type || x->mode != y->mode || x->index != y->index ||
        x->spaces != y->spaces || x->mods != y->mods || x->rounding != y->rounding || x->combine != y->combine ||
        x->source_count != y->source_count)
        return false;
    for (unsigned i = 0; i < x->source_count; i++)
        if (!computed_alike(definitions, x->sources[i], y->sources[i], depth + 1)) return false;
    return true;
}

bool same_value(Inst *const *definitions, Operand a, Operand b) { return computed_alike(definitions, a, b, 0); }

bool access_same_bytes(Inst *const *definitions, const Inst *a, const Inst *b) {
    return access_bytes(a) == access_bytes(b) && same_value(definitions, a->sources[0], b->sources[0]);
}
