/* waits.c - finds the loops that wait for another thread. A loop waits if what it branches on comes from an atomic or
 * a volatile load. It does nothing but wait if, besides, each turn repeats the last while memory stays the same. */
#include "ir/bitset.h"
#include "ir/passes.h"
#include "ir/units.h"

#define FOR_EACH_IN_LOOP(inst, function, loop)                                                                         \
    for (uint32_t in_loop = (loop).header; in_loop <= (loop).latch; in_loop++)                                         \
        FOR_EACH (inst, (function)->blocks.items[in_loop].insts)

static bool polls(const Inst *inst) {
    if (tests_phase(inst)) return true;
    if (inst->op == OP_ATOM) return inst->result_count && inst->results[0];
    return inst->op == OP_LD && inst->mods & (MOD_VOLATILE | MOD_ATOMIC) && inst->spaces != SPACE_LOCAL;
}

static bool assigns_any(const Inst *inst, Bitset registers) {
    for (unsigned i = 0; i < inst->result_count; i++)
        if (inst->results[i] && bitset_has(registers, inst->results[i])) return true;
    return false;
}

static bool add_sources(const Inst *inst, Bitset registers) {
    bool grew = false;
    for (unsigned i = 0; i < inst->source_count; i++) grew |= bitset_add(registers, inst->sources[i].reg);
    return grew;
}

/* Adds what these registers are computed from inside the loop. */
static void close_over_loop(const Function *function, Loop loop, Bitset registers) {
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_IN_LOOP (inst, function, loop)
            if (assigns_any(inst, registers)) grew |= add_sources(inst, registers);
    }
}

/* A time limit that ends in a trap does not make a hopeless wait any less so. */
static bool only_guards_a_trap(const Function *function, const Block *block) {
    for (unsigned i = 0; i < block->next_count; i++)
        if (block_end(&function->blocks.items[block->next[i]])->op == OP_TRAP) return true;
    return false;
}

static bool feeds_itself(const Function *function, Loop loop, const Inst *inst) {
    Bitset inputs = bitsets_new(1, function->registers.count);
    add_sources(inst, inputs);
    close_over_loop(function, loop, inputs);
    bool cyclic = assigns_any(inst, inputs);
    free(inputs.words);
    return cyclic;
}

/* A debugger's marks change nothing that a thread can see, and nor does a test of a phase. */
static bool is_service(const Inst *inst) {
    return inst->op == OP_SERVICE && inst->index != SERVICE_MARK && !tests_phase(inst);
}

static bool only_waits(const Function *function, Loop loop, Bitset deciding) {
    FOR_EACH_IN_LOOP (inst, function, loop) {
        if (inst->op == OP_ST || inst->op == OP_CALL || is_service(inst)) return false;
        if (!assigns_any(inst, deciding) || inst->op == OP_MOV || inst->op == OP_SELP) continue;
        if (inst->op == OP_CLOCK || feeds_itself(function, loop, inst)) return false;
    }
    return true;
}

static bool is_self_contained(const Function *function, Loop loop) {
    FOR_EACH_IN_LOOP (inst, function, loop)
        if (inst->op == OP_CALL || is_service(inst) || inst->op == OP_CLOCK ||
            (inst->op == OP_ST && inst->spaces & SPACE_LOCAL))
            return false;
    return true;
}

/* A loop that can end only if an ordinary load gives something new waits too, though the program may not mean it to. */
static const Inst *careless_poll(const Function *function, Loop loop, Bitset deciding) {
    FOR_EACH_IN_LOOP (inst, function, loop)
        if (inst->op == OP_LD && inst->spaces != SPACE_LOCAL && assigns_any(inst, deciding))
            return only_waits(function, loop, deciding) ? inst : NULL;
    return NULL;
}

static void close_loop_with(Function *function, Loop loop, Inst inst) {
    Insts *latch = &function->blocks.items[loop.latch].insts;
    VEC_ADD(*latch, inst);
    for (size_t i = latch->count - 1; i > 0; i--) latch->items[i] = latch->items[i - 1];
    latch->items[0] = inst;
}

/* With a barrier in the loop, one thread may poll for the others and tell them through shared memory. */
static bool decides_by_hearsay(const Function *function, Loop loop, Bitset deciding) {
    FOR_EACH_IN_LOOP (inst, function, loop)
        if (assigns_any(inst, deciding) &&
            (inst->op == OP_BARRIER || (inst->op == OP_LD && inst->spaces & SPACE_SHARED)))
            return true;
    return false;
}

/* Whether every turn reaches all the ways out, and takes them by plain arithmetic that every turn does. */
static bool ends_alone(const Function *function, Loop loop) {
    Bitset deciding = bitsets_new(1, function->registers.count), optional = bitsets_new(1, function->blocks.count);
    bool is_alone = true, has_exit = false;
    for (uint32_t b = loop.header, skipped_to = 0; b <= loop.latch; b++) {
        const Block *block = &function->blocks.items[b];
        if (skipped_to > b) bitset_add(optional, b);
        for (unsigned i = 0; i < block->next_count; i++) {
            if (block->next[i] >= loop.header && block->next[i] <= loop.latch) {
                skipped_to = MAX(skipped_to, block->next[i]);
                continue;
            }
            has_exit = true;
            is_alone &= !bitset_has(optional, b);
            add_sources(block_end(block), deciding);
        }
    }
    close_over_loop(function, loop, deciding);
    FOR_EACH_IN_LOOP (inst, function, loop)
        is_alone &= !assigns_any(inst, deciding) || (inst_is(inst, PURE) && !bitset_has(optional, in_loop));
    free(deciding.words);
    free(optional.words);
    return is_alone && has_exit;
}

static void mark_if_waiting(Module *module, Function *function, Loop loop, Bitset deciding) {
    bool has_barrier = false;
    for (uint32_t b = loop.header; b <= loop.latch; b++) {
        const Block *block = &function->blocks.items[b];
        if (!only_guards_a_trap(function, block)) add_sources(block_end(block), deciding);
        has_barrier |= block_pause(block) && block_pause(block)->op == OP_BARRIER;
    }
    close_over_loop(function, loop, deciding);
    bool by_hearsay = has_barrier && decides_by_hearsay(function, loop, deciding);
    const Inst *poll = NULL;
    FOR_EACH_IN_LOOP (inst, function, loop) {
        if (!polls(inst) || (has_barrier && inst->spaces == SPACE_SHARED)) continue;
        if (assigns_any(inst, deciding) && !has_barrier) inst->mods |= MOD_POLLS;
        if (!poll && (by_hearsay || assigns_any(inst, deciding))) poll = inst;
    }
    if (!poll && !has_barrier) poll = careless_poll(function, loop, deciding);
    if (!poll) return;
    Inst yield = {.op = OP_YIELD, .place = poll->place};
    yield.site = module_add_site(module, SITE_WAIT, poll);
    if (has_barrier)
        VEC_LAST(module->sites).flags = SITE_ALWAYS_YIELDS;
    else if (only_waits(function, loop, deciding))
        VEC_LAST(module->sites).flags = SITE_ONLY_WAITS;
    if (is_self_contained(function, loop)) VEC_LAST(module->sites).flags |= SITE_SELF_CONTAINED;
    if (ends_alone(function, loop)) VEC_LAST(module->sites).flags |= SITE_ENDS_ALONE;
    close_loop_with(function, loop, yield);
}

void mark_waiting_loops(Module *module, Function *kernel) {
    Bitset deciding = bitsets_new(1, kernel->registers.count);
    FOR_EACH (loop, kernel->loops) {
        bitset_clear(deciding);
        mark_if_waiting(module, kernel, *loop, deciding);
    }
    free(deciding.words);
}

void make_loops_interruptible(Module *module, Function *function) {
    FOR_EACH (loop, function->loops) {
        Inst poll = {.op = OP_POLL, .place = block_end(&function->blocks.items[loop->latch])->place};
        poll.site = module_add_site(module, SITE_OTHER, &poll);
        close_loop_with(function, *loop, poll);
    }
}

void number_pauses(Module *module, Function *function) {
    FOR_EACH (block, function->blocks) {
        Inst *pause = block_pause(block);
        if (!pause || pause->site) continue;
        if (pause->op == OP_BARRIER) pause->index = (uint32_t)pause->sources[0].bits;
        pause->site = module_add_site(module, pause->op == OP_BARRIER ? SITE_BARRIER : SITE_COLLECTIVE, pause);
    }
}
