/* exemptions.c - what the code alone says about races: which loads cannot have one, and which accesses are flags. */
#include "check/instrument/instrumenter.h"

#include "ir/liveness.h"

enum { MAX_STEPS = 2000 };

typedef enum { LOOK_FURTHER, FOUND, RULED_OUT } Sighting;

typedef struct Search {
    const Instrumenter *in;
    Inst **definitions;
    Bitset predecessors, visited;
    const Inst *subject;
    Sighting (*look)(struct Search *, const Inst *);
    VEC(const Inst *) found;
    unsigned steps;
} Search;

static bool same_bytes(const Search *s, const Inst *inst) {
    return access_same_bytes(s->definitions, inst, s->subject);
}

static bool synchronises(const Inst *inst) {
    return inst->op == OP_BARRIER || inst->op == OP_SYNCWARP || inst->op == OP_FENCE || inst->op == OP_CALL ||
           inst->mods & MOD_RELEASE;
}

/* A thread that reads back its own store races only where that store does. */
static Sighting look_for_own_store(Search *s, const Inst *inst) {
    if (synchronises(inst)) return RULED_OUT;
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

static bool always_follows(Search *s, uint32_t block, const Inst *subject, Sighting (*look)(Search *, const Inst *)) {
    bitset_clear(s->visited);
    s->subject = subject;
    s->look = look;
    s->found.count = s->steps = 0;
    return found_on_every_path(s, block, (size_t)(subject - s->in->function->blocks.items[block].insts.items));
}

static void flag(const Instrumenter *in, const Inst *access, unsigned flags) {
    if (access->site) in->module->sites.items[access->site].flags |= flags;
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
        FOR_EACH (load, s->found) flag(s->in, *load, SITE_POLLS);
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
    uint64_t written, plainly_used;
} PhaseUses;

/* Adds to each block that can run between `start` and the next barrier what any of them uses. */
static void spread_uses(const Instrumenter *in, uint32_t start, Bitset phase, PhaseUses *uses) {
    const Block *blocks = in->function->blocks.items;
    bitset_clear(phase);
    bitset_add(phase, start);
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_BIT (b, phase)
            for (unsigned i = 0; i < blocks[b].next_count && !stops_whole_block(&blocks[b]); i++)
                grew |= bitset_add(phase, blocks[b].next[i]);
    }
    PhaseUses all = {0};
    FOR_EACH_BIT (b, phase) {
        FOR_EACH (inst, blocks[b].insts) {
            uint64_t objects = inst->op == OP_CALL ? UINT64_MAX : inst_is(inst, ACCESS) ? shared_objects(in, inst) : 0;
            all.written |= inst->op != OP_LD ? objects : 0;
            all.plainly_used |= inst->op != OP_ATOM ? objects : 0;
        }
    }
    FOR_EACH_BIT (b, phase)
        uses[b] = (PhaseUses){uses[b].written | all.written, uses[b].plainly_used | all.plainly_used};
}

static void mark_by_phases(const Instrumenter *in, Bitset scratch) {
    const Function *function = in->function;
    PhaseUses *uses = xcalloc(function->blocks.count, sizeof *uses);
    spread_uses(in, 0, scratch, uses);
    FOR_EACH (block, function->blocks)
        if (stops_whole_block(block)) spread_uses(in, block->next[0], scratch, uses);
    for (size_t b = 0; b < function->blocks.count; b++) {
        FOR_EACH (inst, function->blocks.items[b].insts) {
            if (!inst_is(inst, ACCESS) || inst->spaces != SPACE_SHARED) continue;
            if (inst->op == OP_LD && !(shared_objects(in, inst) & uses[b].written)) flag(in, inst, SITE_CANNOT_RACE);
            if (!(shared_objects(in, inst) & uses[b].plainly_used)) flag(in, inst, SITE_AMONG_ATOMICS);
        }
    }
    free(uses);
}

/* CUB's scans tell their neighbours that they are done by a volatile or relaxed store with no fence, which its makers
 * know to be enough on their hardware. The user's functors in such a kernel get no such favour. */
static void mark_library_flags(const Instrumenter *in) {
    bool *is_users = module_users_files(in->module);
    FOR_EACH_INST (inst, in->function) {
        bool is_flag = inst_is(inst, ACCESS) && inst->mods & (MOD_VOLATILE | MOD_ATOMIC) && inst->spaces & SPACE_GLOBAL;
        if (is_flag && inst->site && !(inst->place.file < in->module->files.count && is_users[inst->place.file]))
            in->module->sites.items[inst->site].mods |= MOD_ATOMIC | (inst->op == OP_ST ? MOD_RELEASE : 0);
    }
    free(is_users);
}

void mark_race_exemptions(const Instrumenter *in) {
    const Function *function = in->function;
    size_t blocks = function->blocks.count;
    Search s = {.in = in,
                .definitions = sole_definitions(function),
                .predecessors = bitsets_new(blocks, blocks),
                .visited = bitsets_new(1, blocks)};
    for (uint32_t b = 0; b < blocks; b++)
        for (unsigned i = 0; i < function->blocks.items[b].next_count; i++)
            bitset_add(bitset_row(s.predecessors, function->blocks.items[b].next[i]), b);
    for (uint32_t b = 0; b < blocks; b++)
        FOR_EACH (inst, function->blocks.items[b].insts)
            if (inst_is(inst, ACCESS) && inst->spaces != SPACE_LOCAL) mark_by_neighbours(&s, b, inst);
    if (function->is_kernel) mark_by_phases(in, s.visited);
    if (function_is_cccls(function)) mark_library_flags(in);
    VEC_FREE(s.found);
    free((void *)s.definitions);
    free(s.predecessors.words);
    free(s.visited.words);
}
