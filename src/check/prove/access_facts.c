/* access_facts.c - what the code alone says about each access: its object, whether it is a flag, and what it stores. */
#include "check/conflicts.h"
#include "check/instrument/instrument.h"
#include "check/instrument/rivals.h"
#include "check/prove/slice.h"
#include "ir/liveness.h"
#include "ir/provenance.h"

enum { MAX_COMPARED_STORES = 32 };

/* As in both arms of an `if`. Paths that go round a loop do not count. */
static void find_inevitable(const Function *function, Inst *const *definitions, const Inst *store, Bitset after) {
    Bitset from_start = bitsets_new(1, function->blocks.count);
    for (size_t b = function->blocks.count; b--;) {
        const Block *block = &function->blocks.items[b];
        bool follows = block->next_count > 0, is_here = false;
        for (unsigned i = 0; i < block->next_count; i++)
            follows = follows && block->next[i] > b && bitset_has(from_start, block->next[i]);
        FOR_EACH (inst, block->insts)
            is_here = is_here || (inst->op == OP_ST && access_same_bytes(definitions, inst, store));
        if (follows) bitset_add(after, b);
        if (follows || is_here) bitset_add(from_start, b);
    }
    free(from_start.words);
}

typedef struct {
    enum { SAME_NOWHERE, SAME_IN_BLOCK, SAME_IN_GRID } extent;
    OriginSet loaded_from;
} Sameness;

static Sameness sameness_of_sources(const Sameness *table, const Inst *inst, unsigned first) {
    Sameness all = {SAME_IN_GRID, 0};
    for (unsigned i = first; i < inst->source_count; i++) {
        if (!inst->sources[i].reg) continue;
        all.extent = MIN(all.extent, table[inst->sources[i].reg].extent);
        all.loaded_from |= table[inst->sources[i].reg].loaded_from;
    }
    return all;
}

/* A load or a vote outside all loops is made by all threads between the same two barriers. */
static Sameness sameness_of(const Slice *slice, const Sameness *table, const Inst *inst, bool is_in_loop) {
    Sameness result = sameness_of_sources(table, inst, 0), none = {0};
    if (inst->op == OP_SPECIAL) {
        if (inst->index >= SPECIAL_CTAID_X && inst->index <= SPECIAL_CTAID_Z) return (Sameness){SAME_IN_BLOCK, 0};
        return inst->index >= SPECIAL_NTID_X && inst->index <= SPECIAL_NCTAID_Z ? result : none;
    }
    if (inst->op == OP_ADDRESS || inst->op == OP_LOCAL)
        return inst->op == OP_ADDRESS &&
                       slice->module->variables.items[inst->index].space & (SPACE_GLOBAL | SPACE_CONST | SPACE_SHARED)
                   ? result
                   : none;
    if (inst_is(inst, PURE)) return result;
    if (is_in_loop) return none;
    if (inst->op == OP_BARRIER && is_plain_barrier(inst)) return (Sameness){SAME_IN_BLOCK, 0};
    if (inst->op != OP_LD || inst->mods || inst->spaces & ~(SPACE_GLOBAL | SPACE_SHARED | SPACE_CONST)) return none;
    const AccessFacts *load = facts_of(slice, inst);
    if (!load->origin || load->op != OP_LD) return none;
    return (Sameness){MIN(result.extent, SAME_IN_BLOCK), result.loaded_from | access_origins(inst)};
}

static Sameness *find_sameness(const Slice *slice, Inst *const *definitions) {
    const Function *function = slice->function;
    Sameness *table = xcalloc(function->registers.count, sizeof *table);
    FOR_EACH (block, function->blocks) {
        uint32_t b = (uint32_t)(block - function->blocks.items);
        bool is_in_loop = false;
        FOR_EACH (loop, function->loops) is_in_loop |= b >= loop->header && b <= loop->latch;
        FOR_EACH (inst, block->insts)
            for (unsigned i = 0; i < inst->result_count; i++)
                if (definitions[inst->results[i]])
                    table[inst->results[i]] = sameness_of(slice, table, inst, is_in_loop);
    }
    return table;
}

static bool store_alike(const Inst *a, const Inst *b) {
    bool are_alike = access_bytes(a) == access_bytes(b) && a->source_count == b->source_count;
    for (unsigned i = 1; i < a->source_count && are_alike; i++)
        are_alike =
            a->sources[i].reg == b->sources[i].reg && (a->sources[i].reg || a->sources[i].bits == b->sources[i].bits);
    return are_alike;
}

static void study_stores(Slice *slice, Inst *const *definitions) {
    const Function *function = slice->function;
    Sameness *table = find_sameness(slice, definitions);
    const Inst *values[MAX_VALUES];
    uint32_t compared = 0, value_count = 0;
    slice->inevitable = bitsets_new(MAX_COMPARED_STORES + 1, function->blocks.count);
    FOR_EACH_INST (inst, function) {
        if (inst->op != OP_ST || inst->spaces == SPACE_LOCAL) continue;
        AccessFacts *store = facts_of(slice, inst);
        if (inst->spaces == SPACE_GLOBAL && compared < MAX_COMPARED_STORES) {
            store->compared = ++compared;
            find_inevitable(function, definitions, inst, bitset_row(slice->inevitable, compared));
        }
        Sameness stored = sameness_of_sources(table, inst, 1);
        uint32_t value = 0;
        while (value < value_count && !store_alike(values[value], inst)) value++;
        if (!stored.extent || value == MAX_VALUES) continue;
        if (value == value_count) values[value_count++] = inst;
        store->value = (uint16_t)(value + 1);
        slice->value_origins[store->value] = stored.loaded_from;
        store->is_same_in_grid = stored.extent == SAME_IN_GRID;
    }
    free(table);
}

/* Whether the loop gives the register nothing but copies of what the atomic found. */
static bool only_holds_result(const Function *function, const Loop *loop, Reg reg, const Inst *atomic, unsigned depth) {
    bool is_assigned = false;
    for (uint32_t b = loop->header; b <= loop->latch && reg && depth; b++)
        FOR_EACH (inst, function->blocks.items[b].insts) {
            if (!inst->result_count || inst->results[0] != reg) continue;
            if (inst != atomic &&
                (inst->op != OP_MOV || !only_holds_result(function, loop, inst->sources[0].reg, atomic, depth - 1)))
                return false;
            is_assigned = true;
        }
    return is_assigned;
}

/* The usual compare-and-swap loop goes round only when another thread got through, so it waits for nobody. */
static bool only_retries(const Function *function, Inst *const *definitions, const Loop *loop) {
    enum { MAX_COPIES = 6 };
    const Inst *atomic = NULL, *test = NULL;
    unsigned atomics = 0, exits = 0;
    for (uint32_t b = loop->header; b <= loop->latch; b++) {
        const Block *block = &function->blocks.items[b];
        FOR_EACH (inst, block->insts) {
            if (inst->op == OP_ST || inst->op == OP_BARRIER || (inst->op == OP_LD && inst->mods & MOD_POLLS))
                return false;
            if (inst->op == OP_ATOM) atomic = inst, atomics++;
        }
        for (unsigned i = 0; i < block->next_count; i++) {
            const Inst *decision = block->next_count == 2 ? definitions[block_end(block)->sources[0].reg] : NULL;
            if (block->next[i] > loop->latch && decision && decision->op == OP_SETP && !decision->combine &&
                decision->mode == (i ? MODE_NE : MODE_EQ))
                test = decision, exits++;
        }
    }
    return atomics == 1 && exits == 1 && atomic->mode == MODE_CAS &&
           only_holds_result(function, loop, atomic->sources[1].reg, atomic, MAX_COPIES) &&
           only_holds_result(function, loop, test->sources[0].reg, atomic, MAX_COPIES) &&
           only_holds_result(function, loop, test->sources[1].reg, atomic, MAX_COPIES);
}

static bool may_wait(const Function *function, Inst *const *definitions) {
    FOR_EACH (loop, function->loops)
        FOR_EACH (inst, function->blocks.items[loop->latch].insts)
            if (inst->op == OP_YIELD && !only_retries(function, definitions, loop)) return true;
    return false;
}

static bool has_fences(const Function *function) {
    FOR_EACH_INST (inst, function)
        if (inst->op == OP_FENCE || inst->mods & (MOD_ACQUIRE | MOD_RELEASE)) return true;
    return function_is_cccls(function) && orders_by_flags(function);
}

void find_access_facts(Slice *slice) {
    Module *module = slice->module;
    Function *function = slice->function;
    Provenance *provenance = trace_provenance(module, function);
    Inst **definitions = sole_definitions(function);
    slice->waits = may_wait(function, definitions);
    bool has_flags = slice->waits || has_fences(function);
    describe_accesses(module, function);
    mark_rivals(module, function);
    FOR_EACH_INST (inst, function) {
        slice->syncs_warps |= inst->op == OP_SYNCWARP;
        if (!inst_is(inst, ACCESS)) continue;
        Provenance address = provenance_of(provenance, inst->sources[0]);
        inst->index = (uint32_t)slice->accesses.count;
        AccessFacts *facts = VEC_PUSH(slice->accesses, (AccessFacts){.place = inst->place, .op = (uint8_t)inst->op});
        if (!inst->site) continue;
        const Site *site = &module->sites.items[inst->site];
        inst->site = site->origins;
        facts->origin = address.points == POINTS_INTO ? address.origin : 0;
        facts->rivals = site->rivals;
        if (site->flags & SITE_POLLS) facts->op = OP_ATOM;
        bool only_updates = inst->op == OP_ATOM && site->flags & SITE_CANNOT_RACE;
        facts->is_flag = has_flags && !only_updates && (may_be_flag(site) || inst->mods & (MOD_ACQUIRE | MOD_RELEASE));
        facts->is_signal = inst->mods & (MOD_VOLATILE | MOD_ATOMIC | MOD_SYSTEM_SCOPE | MOD_POLLS);
        if (inst->op != OP_LD) slice->written |= access_origins(inst);
    }
    study_stores(slice, definitions);
    VEC_FREE(module->sites);
    free((void *)definitions);
    free(provenance);
}

void withdraw_excuses(Slice *slice) {
    FOR_EACH_INST (inst, slice->function) {
        if (!inst_is(inst, ACCESS)) continue;
        AccessFacts *facts = facts_of(slice, inst);
        facts->value = 0;
        facts->is_same_in_grid = false;
        if (!(inst->mods & (MOD_VOLATILE | MOD_ATOMIC))) facts->op = (uint8_t)inst->op;
    }
}
