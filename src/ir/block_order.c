/* block_order.c - see order_blocks. Lanes that are at different blocks run the earliest first, so this order decides
 * where they meet again. It is Bourdoncle's: the strongly connected components in topological order, and inside each,
 * the same again with its header cut off. That serves irreducible flow too. */
#include "ir/passes.h"

#define NONE UINT32_MAX

typedef VEC(uint32_t) BlockList;

typedef struct {
    uint32_t region; /* only edges inside one region count */
    uint32_t number, lowest, position;
    bool is_open;
} Visit;

typedef struct {
    Function *function;
    VEC(Visit) visits;
    BlockList open, order;
    uint32_t numbered, regions;
} Ordering;

typedef VEC(BlockList) Components;

static uint32_t skip_empty_blocks(const Function *function, uint32_t block) {
    for (size_t steps = 0; steps < function->blocks.count; steps++) {
        if (function->blocks.items[block].insts.items[0].op != OP_JUMP) break;
        block = function->blocks.items[block].next[0];
    }
    return block;
}

/* The predicate that a block does nothing but copy and branch on, or 0. */
static Reg only_tests(const Block *block, const uint32_t *uses) {
    const Inst *copy = block->insts.items, *end = block_end(block);
    if (block->insts.count != 2 || end->op != OP_BRANCH || copy->op != OP_MOV) return 0;
    return copy->results[0] == end->sources[0].reg && uses[copy->results[0]] == 1 ? copy->sources[0].reg : 0;
}

static const Inst *last_assignment(const Block *block, Reg reg) {
    const Inst *last = NULL;
    FOR_EACH (inst, block->insts)
        for (unsigned i = 0; i < inst->result_count; i++)
            if (inst->results[i] == reg) last = inst;
    return last;
}

/* `a && b` as a loop's condition sets a predicate to false and then branches on it. */
static void thread_known_tests(Function *function) {
    uint32_t *uses = xcalloc(function->registers.count, sizeof *uses);
    FOR_EACH_INST (inst, function)
        for (unsigned i = 0; i < inst->source_count; i++) uses[inst->sources[i].reg]++;
    FOR_EACH (block, function->blocks) {
        for (unsigned i = 0; i < block->next_count; i++) {
            const Block *test = &function->blocks.items[skip_empty_blocks(function, block->next[i])];
            const Inst *known = only_tests(test, uses) ? last_assignment(block, only_tests(test, uses)) : NULL;
            if (known && known->op == OP_MOV && !known->sources[0].reg)
                block->next[i] = test->next[!known->sources[0].bits];
        }
    }
    free(uses);
}

static bool does_nothing_more(const Function *function, const Block *block) {
    FOR_EACH (inst, block->insts)
        if (!inst_is(inst, PURE) && inst->op != OP_JUMP && inst->op != OP_BRANCH &&
            (inst->op != OP_RETURN || inst->source_count || (!function->is_kernel && inst->mods & MOD_EXIT)))
            return false;
    for (unsigned i = 0; i < block->next_count; i++)
        if (!block_only_returns(&function->blocks.items[block->next[i]]) ||
            !does_nothing_more(function, &function->blocks.items[block->next[i]]))
            return false;
    return true;
}

/* Lanes that have nothing left to do must be seen to have returned, or they would seem to be missing from a shuffle. */
static void return_at_once(Function *function) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t b = function->blocks.count; b--;) {
            Block *block = &function->blocks.items[b];
            if (block_only_returns(block) || !does_nothing_more(function, block)) continue;
            block->insts.items[0] = (Inst){.op = OP_RETURN, .place = block_end(block)->place};
            block->insts.count = 1;
            block->next_count = 0;
            changed = true;
        }
    }
    remove_dead_code(function);
}

static void thread_jumps(Function *function) {
    return_at_once(function);
    thread_known_tests(function);
    FOR_EACH (block, function->blocks) {
        for (unsigned i = 0; i < block->next_count; i++) block->next[i] = skip_empty_blocks(function, block->next[i]);
        Inst *end = block_end(block);
        if (end->op != OP_BRANCH || (end->sources[0].reg && block->next[0] != block->next[1])) continue;
        block->next[0] = block->next[!end->sources[0].bits];
        block->next_count = 1;
        *end = (Inst){.op = OP_JUMP, .place = end->place};
    }
}

static void split_after_pauses(Function *function) {
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        for (size_t i = 0; i + 1 < function->blocks.items[b].insts.count; i++) {
            const Inst *inst = &function->blocks.items[b].insts.items[i];
            if (inst->op == OP_BARRIER || inst_is(inst, COLLECTIVE)) function_split_block(function, b, i + 1);
        }
    }
}

/* Tarjan's algorithm. Components come out last first, each with the block by which it was entered at its end. */
static void find_components(Ordering *o, uint32_t block, Components *components) {
    Visit *visit = &o->visits.items[block];
    visit->number = visit->lowest = ++o->numbered;
    visit->is_open = true;
    VEC_ADD(o->open, block);
    const Block *edges = &o->function->blocks.items[block];
    bool swap = edges->next_count == 2 && edges->next[0] < edges->next[1]; /* keeps to the source's order */
    for (unsigned i = 0; i < edges->next_count; i++) {
        const Visit *next = &o->visits.items[edges->next[i ^ swap]];
        if (next->region != visit->region) continue;
        if (!next->number) find_components(o, edges->next[i ^ swap], components);
        if (next->is_open) visit->lowest = MIN(visit->lowest, next->lowest);
    }
    if (visit->lowest != visit->number) return;
    BlockList members = {0};
    do {
        VEC_ADD(members, o->open.items[--o->open.count]);
        o->visits.items[VEC_LAST(members)].is_open = false;
    } while (VEC_LAST(members) != block);
    VEC_ADD(*components, members);
}

static void place_block(Ordering *o, uint32_t block) {
    o->visits.items[block].position = (uint32_t)o->order.count;
    VEC_ADD(o->order, block);
}

static void order_region(Ordering *o, uint32_t entry);

static void order_loop(Ordering *o, const BlockList *members) {
    Function *function = o->function;
    uint32_t header = VEC_LAST(*members), latch = function_new_block(function), region = ++o->regions;
    VEC_ADD(o->visits, (Visit){.region = NONE});
    Builder builder = {.function = function, .place = block_end(&function->blocks.items[header])->place};
    build_jump(&builder, latch, header);
    FOR_EACH (member, *members) {
        o->visits.items[*member] = (Visit){.region = region};
        Block *block = &function->blocks.items[*member];
        for (unsigned i = 0; i < block->next_count; i++)
            if (block->next[i] == header) block->next[i] = latch;
    }
    size_t loop = function->loops.count;
    VEC_ADD(function->loops, (Loop){.header = (uint32_t)o->order.count});
    order_region(o, header);
    function->loops.items[loop].latch = (uint32_t)o->order.count;
    place_block(o, latch);
}

static void order_region(Ordering *o, uint32_t entry) {
    Components components = {0};
    find_components(o, entry, &components);
    for (size_t i = components.count; i--;) {
        BlockList *members = &components.items[i];
        uint32_t first = VEC_LAST(*members);
        const Block *block = &o->function->blocks.items[first];
        bool repeats = members->count > 1;
        for (unsigned n = 0; n < block->next_count; n++) repeats |= block->next[n] == first;
        if (repeats)
            order_loop(o, members);
        else
            place_block(o, first);
        VEC_FREE(*members);
    }
    VEC_FREE(components);
}

void order_blocks(Function *function) {
    thread_jumps(function);
    split_after_pauses(function);
    Ordering o = {.function = function};
    do VEC_ADD(o.visits, (Visit){.position = NONE});
    while (o.visits.count < function->blocks.count);
    order_region(&o, 0);

    Block *ordered = xcalloc(o.order.count, sizeof *ordered);
    for (size_t b = 0; b < function->blocks.count; b++) {
        Block block = function->blocks.items[b];
        for (unsigned i = 0; i < block.next_count; i++) block.next[i] = o.visits.items[block.next[i]].position;
        if (o.visits.items[b].position == NONE)
            VEC_FREE(block.insts);
        else
            ordered[o.visits.items[b].position] = block;
    }
    free(function->blocks.items);
    function->blocks.items = ordered;
    function->blocks.count = function->blocks.capacity = o.order.count;
    VEC_FREE(o.visits);
    VEC_FREE(o.open);
    VEC_FREE(o.order);
}

const Loop *innermost_loop(const Function *function, uint32_t block) {
    const Loop *found = NULL;
    FOR_EACH (loop, function->loops)
        if (block >= loop->header && block <= loop->latch) found = loop;
    return found;
}
