/* invariants.c - see hoist_gathers. A load in a loop's header moves in front of the loop. So does one that comes
 * straight after the header's test, under a copy of that test, since the loop may have no turns. */
#include "ir/liveness.h"
#include "ir/optimise.h"

enum { NEW_BLOCKS = 3, MAX_COPIED_TEST = 24, ALL_SPACES = 2 * SPACE_PARAM - 1 };

typedef struct {
    Module *module;
    Function *function;
    Divergence divergence;
    Inst **definitions;
    Loop loop;
    unsigned changed_spaces;
    bool *varies; /* by Reg: from turn to turn */
    Reg *copies;  /* by Reg */
    size_t register_count;
} Hoister;

static bool has_one_way_in(const Hoister *h) {
    for (uint32_t b = 0; b < h->loop.header; b++) {
        const Block *block = &h->function->blocks.items[b];
        for (unsigned i = 0; i < block->next_count; i++)
            if (block->next[i] > h->loop.header && block->next[i] <= h->loop.latch) return false;
    }
    return true;
}

static void find_changes(Hoister *h) {
    memset(h->varies, 0, h->register_count);
    h->changed_spaces = 0;
    for (uint32_t b = h->loop.header; b <= h->loop.latch; b++) {
        FOR_EACH (inst, h->function->blocks.items[b].insts) {
            for (unsigned i = 0; i < inst->result_count; i++) h->varies[inst->results[i]] = inst->results[i];
            if (inst_is(inst, PURE | ENDS_BLOCK) || is_plain_load(inst) || inst->op == OP_POLL) continue;
            h->changed_spaces |= inst->op == OP_ST && !inst->mods ? inst->spaces : ALL_SPACES;
        }
    }
    if (h->changed_spaces & SPACE_GLOBAL) h->changed_spaces |= SPACE_CONST;
}

static bool is_invariant(const Hoister *h, const Inst *inst) {
    if (!inst_is(inst, PURE) && !(is_plain_load(inst) && !(inst->spaces & h->changed_spaces))) return false;
    for (unsigned i = 0; i < inst->source_count; i++)
        if (h->varies[inst->sources[i].reg]) return false;
    for (unsigned i = 0; i < inst->result_count; i++)
        if (inst->results[i] && !h->definitions[inst->results[i]]) return false;
    return true;
}

static bool is_invariant_gather(const Hoister *h, const Inst *inst) {
    return inst->op == OP_LD && is_invariant(h, inst) && access_is_scattered(&h->divergence, inst);
}

/* Notes what the block computes alike in each turn, and says whether a gather is among that. */
static bool find_invariants(Hoister *h, const Block *block) {
    bool found = false;
    FOR_EACH (inst, block->insts) {
        found |= is_invariant_gather(h, inst);
        for (unsigned i = 0; i < inst->result_count && is_invariant(h, inst); i++) h->varies[inst->results[i]] = false;
    }
    return found;
}

static bool only_tests(const Hoister *h, const Block *header) {
    for (const Inst *inst = header->insts.items; inst != block_end(header); inst++)
        if (!inst_is(inst, PURE) && !is_plain_load(inst)) return false;
    return header->insts.count <= MAX_COPIED_TEST && header->next_count == 2 &&
           MIN(header->next[0], header->next[1]) < h->loop.latch &&
           MAX(header->next[0], header->next[1]) > h->loop.latch;
}

static void append_copy(Hoister *h, Block *to, const Inst *inst) {
    Inst copy = inst_copy(h->module, inst);
    for (unsigned i = 0; i < copy.source_count; i++)
        if (h->copies[copy.sources[i].reg]) copy.sources[i].reg = h->copies[copy.sources[i].reg];
    for (unsigned i = 0; i < copy.result_count; i++) {
        Reg reg = copy.results[i];
        if (reg) copy.results[i] = h->copies[reg] = function_new_reg(h->function, h->function->registers.items[reg]);
    }
    VEC_ADD(to->insts, copy);
}

/* The gathers' results get a value in `before` too, or they would seem to be live from the function's start. */
static void move_gathers(Hoister *h, Block *from, Block *before, Block *to) {
    Insts kept = {0};
    FOR_EACH (inst, from->insts) {
        if (is_invariant(h, inst)) append_copy(h, to, inst);
        bool is_consecutive = inst->op == OP_LD && is_invariant(h, inst) &&
                              shape_of_operand(h->divergence.shapes, inst->sources[0]).stride;
        if (!is_invariant_gather(h, inst) && !is_consecutive) {
            VEC_ADD(kept, *inst);
            continue;
        }
        for (unsigned i = 0; i < inst->result_count; i++) {
            Reg reg = inst->results[i];
            if (!reg) continue;
            Type type = type_of_bits(type_bits(h->function->registers.items[reg]));
            Reg loaded = function_new_reg(h->function, type);
            build_move(&(Builder){h->module, h->function, &before->insts, inst->place}, type, loaded, immediate(0));
            build_move(&(Builder){h->module, h->function, &to->insts, inst->place}, type, loaded,
                       from_reg(h->copies[reg]));
            build_move(&(Builder){h->module, h->function, &kept, inst->place}, type, reg, from_reg(loaded));
        }
    }
    VEC_FREE(from->insts);
    from->insts = kept;
}

/* Returns the first of the empty blocks, to which the ways into the loop now lead. */
static Block *make_room(Function *function, uint32_t header) {
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        Block *block = &function->blocks.items[b];
        for (unsigned i = 0; i < block->next_count; i++)
            if (block->next[i] >= header + (b < header)) block->next[i] += NEW_BLOCKS;
    }
    FOR_EACH (loop, function->loops) {
        if (loop->header >= header) loop->header += NEW_BLOCKS;
        if (loop->latch >= header) loop->latch += NEW_BLOCKS;
    }
    size_t moved = function->blocks.count - header;
    for (unsigned i = 0; i < NEW_BLOCKS; i++) function_new_block(function);
    Block *first = &function->blocks.items[header];
    memmove(first + NEW_BLOCKS, first, moved * sizeof *first);
    memset(first, 0, NEW_BLOCKS * sizeof *first);
    return first;
}

static bool hoist_from_loop(Hoister *h) {
    Function *function = h->function;
    uint32_t start = h->loop.header;
    const Block *old = &function->blocks.items[start];
    find_changes(h);
    bool is_tested = !find_invariants(h, old), stays_if = old->next[0] < old->next[1];
    uint32_t source = is_tested ? old->next[!stays_if] : start;
    if (is_tested && !(only_tests(h, old) && find_invariants(h, &function->blocks.items[source]))) return false;

    Block *test = make_room(function, start), *header = test + NEW_BLOCKS;
    Builder builder = {.function = function, .place = block_end(header)->place};
    for (const Inst *inst = header->insts.items; is_tested && inst != block_end(header); inst++)
        append_copy(h, test, inst);
    move_gathers(h, &function->blocks.items[source + NEW_BLOCKS], test, test + 1);
    if (is_tested) {
        append_copy(h, test, block_end(header));
        *test = (Block){test->insts, {start + 1 + !stays_if, start + 1 + stays_if}, 2};
    }
    for (uint32_t b = start + is_tested; b < start + NEW_BLOCKS; b++) build_jump(&builder, b, b + 1);
    return true;
}

bool hoist_gathers(Module *module, Function *function, Dim3 block) {
    if (!function->loops.count) return false;
    size_t count = function->registers.count;
    Hoister h = {.module = module,
                 .function = function,
                 .divergence = analyse_divergence(&(WarpModel){.block = block}, function),
                 .definitions = sole_definitions(function),
                 .varies = xcalloc(count, sizeof(bool)),
                 .copies = xcalloc(count, sizeof(Reg)),
                 .register_count = count};
    bool changed = false;
    for (size_t i = function->loops.count; i-- && !changed;) {
        h.loop = function->loops.items[i];
        changed = h.loop.header && has_one_way_in(&h) && hoist_from_loop(&h);
    }
    divergence_free(&h.divergence);
    free((void *)h.definitions);
    free(h.varies);
    free(h.copies);
    return changed;
}
