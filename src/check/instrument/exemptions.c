/* exemptions.c - what the code alone says about races: which loads cannot have one, and which accesses are flags. */
#include "check/instrument/look_back.h"
#include "ir/units.h"
#include "options/groups.h"

#include <string.h>

static bool synchronises(const Inst *inst) {
    return inst->op == OP_BARRIER || inst->op == OP_SYNCWARP || inst->op == OP_FENCE || inst->op == OP_CALL ||
           inst->mods & MOD_RELEASE || uses_unit(inst);
}

/* A thread that reads back its own store races only where that store does. */
static Sighting look_for_own_store(Search *s, const Inst *inst) {
    if (synchronises(inst) || (inst->mods | s->subject->mods) & MOD_ASYNC) return RULED_OUT;
    return inst->op == OP_ST && same_bytes(s, inst) ? FOUND : LOOK_FURTHER;
}

static Sighting look_for_load(Search *s, const Inst *inst) {
    if (inst->op == OP_BARRIER) return RULED_OUT;
    return inst->op == OP_LD && same_bytes(s, inst) ? FOUND : LOOK_FURTHER;
}

static Sighting look_for_fence(Search *s, const Inst *inst) {
    (void)s;
    return inst->op == OP_FENCE                                   ? FOUND
           : inst_is(inst, ACCESS) && inst->spaces != SPACE_LOCAL ? RULED_OUT
                                                                  : LOOK_FURTHER;
}

static void flag(const Instrumenter *in, const Inst *access, unsigned flags) {
    if (access->site) in->module->sites.items[access->site].flags |= flags;
}

/* One at the atomic's own place is inside a library's function, which is no concern of --strict. */
static void mark_guess(const Instrumenter *in, const Inst *load, const Inst *atomic) {
    if (!load->site) return;
    bool is_inside = load->place.line && memcmp(&load->place, &atomic->place, sizeof(Place)) == 0;
    Site *site = &in->module->sites.items[load->site];
    if (site->strict && !is_inside && !(load->mods & (MOD_VOLATILE | MOD_ATOMIC)))
        site->strict |= STRICT_GUESSES;
    else
        site->flags |= SITE_POLLS;
}

static void mark_by_neighbours(Search *s, uint32_t block, const Inst *inst) {
    if (inst->op == OP_LD && !(inst->mods & (MOD_POLLS | MOD_ATOMIC)) &&
        always_follows(s, block, inst, look_for_own_store))
        flag(s->in, inst, SITE_CANNOT_RACE);
    if (inst->op == OP_ST && always_follows(s, block, inst, look_for_fence)) flag(s->in, inst, SITE_SIGNALS);
    if (inst->op == OP_ST && always_follows(s, block, inst, look_for_load)) {
        flag(s->in, inst, SITE_UPDATES);
        FOR_EACH (load, s->found) flag(s->in, *load, SITE_UPDATES);
    }
    /* `old = *p` before a compare-and-swap loop, or `if (v > *p)` before atomicMax: a stale value does no harm. */
    bool tolerates_stale = inst->mode == MODE_CAS || inst->mode == MODE_MIN || inst->mode == MODE_MAX;
    if (inst->op == OP_ATOM && tolerates_stale && always_follows(s, block, inst, look_for_load))
        FOR_EACH (load, s->found) mark_guess(s->in, *load, inst);
}

/* A bit for each shared variable that the access may touch. All dynamic shared arrays are one. */
static uint64_t shared_objects(const Instrumenter *in, const Inst *access) {
    Provenance address = provenance_of(in->provenance, access->sources[0]);
    const Origin *origin = &in->module->origins.items[address.origin];
    if (!(access->spaces & SPACE_SHARED)) return 0;
    if (origin->kind != ORIGIN_VARIABLE) return UINT64_MAX;
    return in->module->variables.items[origin->index].is_extern ? 1 : 1ULL << address.origin % 64;
}

static bool stops_whole_block(const Block *block) {
    const Inst *pause = block_pause(block);
    return pause && pause->op == OP_BARRIER && pause->mode != MODE_ARRIVE && !pause->sources[1].reg &&
           !pause->sources[1].bits;
}

/* Sets of shared variables. */
typedef struct {
    uint64_t written, plainly_used, observed; /* the last, by anything but an atomic whose result is dropped */
} PhaseUses;

/* The shared variables that asynchronous copies may still be writing. */
typedef struct {
    uint64_t uncommitted, committed;
} Copying;

static Copying copying_after(const Instrumenter *in, const Block *block, Copying now) {
    FOR_EACH (inst, block->insts) {
        if (inst->op == OP_ST && inst->mods & MOD_ASYNC) now.uncommitted |= shared_objects(in, inst);
        if (inst->op == OP_CALL) now.uncommitted = UINT64_MAX;
        if (inst_is(inst, ORDERS_COPIES) && !inst->source_count) now = (Copying){0, now.uncommitted | now.committed};
        if (inst->op == OP_ASYNC_WAIT && (!inst->source_count || (!inst->sources[0].reg && !inst->sources[0].bits)))
            now.committed = 0;
    }
    return now;
}

static bool may_copy(const Module *module) {
    FOR_EACH (function, module->functions)
        FOR_EACH_INST (inst, function)
            if (inst->mods & MOD_ASYNC || inst_is(inst, ORDERS_COPIES)) return true;
    return false;
}

/* Those that one may be writing when its thread reaches a barrier or returns. The sets only grow, so it ends. */
static uint64_t copied_past_barriers(const Instrumenter *in) {
    const Function *function = in->function;
    Copying *at = xcalloc(function->blocks.count, sizeof *at);
    uint64_t found = 0;
    for (bool grew = may_copy(in->module); grew;) {
        grew = false;
        FOR_EACH (block, function->blocks) {
            Copying after = copying_after(in, block, at[block - function->blocks.items]);
            if (stops_whole_block(block) || !block->next_count) found |= after.uncommitted | after.committed;
            for (unsigned i = 0; i < block->next_count; i++) {
                Copying *next = &at[block->next[i]];
                grew |= after.uncommitted & ~next->uncommitted || after.committed & ~next->committed;
                *next = (Copying){next->uncommitted | after.uncommitted, next->committed | after.committed};
            }
        }
    }
    free(at);
    return found;
}

/* Among only such, it is no flag either: whoever reads the word has passed a barrier. */
static bool only_updates(const Inst *inst) {
    return inst->op == OP_ATOM && !(inst->result_count && inst->results[0]) && !(inst->mods & MOD_MBARRIER);
}

/* Adds to each block that can run between `start` and the next barrier what any of them uses. */
static void spread_uses(const Instrumenter *in, uint32_t start, Bitset phase, PhaseUses *uses, uint64_t in_flight) {
    const Block *blocks = in->function->blocks.items;
    bitset_clear(phase);
    bitset_add(phase, start);
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_BIT (b, phase)
            for (unsigned i = 0; i < blocks[b].next_count && !stops_whole_block(&blocks[b]); i++)
                grew |= bitset_add(phase, blocks[b].next[i]);
    }
    PhaseUses all = {in_flight, in_flight, in_flight};
    FOR_EACH_BIT (b, phase) {
        FOR_EACH (inst, blocks[b].insts) {
            uint64_t objects = inst->op == OP_CALL ? UINT64_MAX : inst_is(inst, ACCESS) ? shared_objects(in, inst) : 0;
            all.written |= inst->op != OP_LD ? objects : 0;
            all.plainly_used |= inst->op != OP_ATOM ? objects : 0;
            all.observed |= only_updates(inst) ? 0 : objects;
        }
    }
    FOR_EACH_BIT (b, phase)
        uses[b] = (PhaseUses){uses[b].written | all.written, uses[b].plainly_used | all.plainly_used,
                              uses[b].observed | all.observed};
}

static void mark_by_phases(const Instrumenter *in, Bitset scratch) {
    const Function *function = in->function;
    PhaseUses *uses = xcalloc(function->blocks.count, sizeof *uses);
    uint64_t in_flight = copied_past_barriers(in);
    spread_uses(in, 0, scratch, uses, 0);
    FOR_EACH (block, function->blocks)
        if (stops_whole_block(block)) spread_uses(in, block->next[0], scratch, uses, in_flight);
    for (size_t b = 0; b < function->blocks.count; b++) {
        FOR_EACH (inst, function->blocks.items[b].insts) {
            if (!inst_is(inst, ACCESS) || inst->spaces != SPACE_SHARED) continue;
            if (inst->op == OP_LD && !(shared_objects(in, inst) & uses[b].written)) flag(in, inst, SITE_CANNOT_RACE);
            if (!(shared_objects(in, inst) & uses[b].plainly_used)) flag(in, inst, SITE_AMONG_ATOMICS);
            if (!(shared_objects(in, inst) & uses[b].observed)) flag(in, inst, SITE_CANNOT_RACE);
        }
    }
    free(uses);
}

/* CUB's scans tell their neighbours that they are done by a volatile or relaxed store with no fence, which its makers
 * know to be enough on their hardware. The user's functors in such a kernel get no such favour. */
static void mark_library_accesses(const Instrumenter *in) {
    bool *is_users = module_users_files(in->module);
    FOR_EACH_INST (inst, in->function) {
        if (!inst_is(inst, ACCESS) || !inst->site || is_users[MIN(inst->place.file, in->module->files.count)]) continue;
        flag(in, inst, SITE_IS_LIBRARYS);
        if (inst->mods & (MOD_VOLATILE | MOD_ATOMIC) && inst->spaces & SPACE_GLOBAL)
            in->module->sites.items[inst->site].mods |= MOD_ATOMIC | (inst->op == OP_ST ? MOD_RELEASE : 0);
    }
    free(is_users);
}

void mark_race_exemptions(const Instrumenter *in) {
    const Function *function = in->function;
    Search s = search_new(in);
    if (function_is_cccls(function)) mark_library_accesses(in);
    if (in->checks & CHECK_STRICT) mark_strict_accesses(&s);
    for (uint32_t b = 0; b < function->blocks.count; b++)
        FOR_EACH (inst, function->blocks.items[b].insts)
            if (inst_is(inst, ACCESS) && inst->spaces != SPACE_LOCAL) mark_by_neighbours(&s, b, inst);
    if (function->is_kernel) mark_by_phases(in, s.visited);
    search_free(&s);
}
