/* determinants.c - a backward slice from addresses and barriers, through registers, through shared and local memory,
 * and through the branches that decide whether any of it runs. Marks are only ever added, so it ends. */
#include "check/prove/determinants.h"

#include "ir/bitset.h"
#include "ir/provenance.h"

typedef struct {
    const Module *module;
    const Function *function;
    Provenance *provenance;
    OriginSet stored; /* see Sameness */
    bool has_grown;
    Bitset needed, tainted; /* the latter may hold unwritten bytes */
    unsigned loaded_spaces, tainted_spaces;
    OriginSet dynamic_shared; /* these are all one array */
    Determinants found;
} Slicer;

/* cooperative_groups.h says that a block is about to arrive, and then adds to the counter. */
static OriginSet find_grid_counter(const Slicer *s) {
    bool is_arriving = false;
    FOR_EACH_INST (inst, s->function) {
        if (is_arriving && inst->op == OP_ATOM)
            return origins_of(provenance_of(s->provenance, inst->sources[0])) & ~origin_bit(0);
        is_arriving |= inst->op == OP_SERVICE && inst->index == SERVICE_IS_COOPERATIVE && !inst->sources[0].reg &&
                       inst->sources[0].bits;
    }
    return 0;
}

/* A fence or a wait does nothing without a flag, and a flag that decides an access is not repeatable. */
static bool may_belong_to_grid_barrier(const Slicer *s, const Inst *inst) {
    if (!s->found.grid_counter) return false;
    if (inst->op == OP_ATOM) return origins_of(provenance_of(s->provenance, inst->sources[0])) == s->found.grid_counter;
    return inst->op == OP_FENCE || inst->op == OP_YIELD ||
           (inst->op == OP_SERVICE && inst->index == SERVICE_IS_COOPERATIVE);
}

static bool is_understood(const Inst *inst) {
    if (inst->mods & (MOD_ACQUIRE | MOD_RELEASE | MOD_WAVE | MOD_TILE | MOD_MBARRIER)) return false;
    switch (inst->op) {
    case OP_SERVICE: return inst->index == SERVICE_PRINTF || inst->index == SERVICE_ASSERT;
    case OP_OPAQUE: return inst->effects & EFFECT_ONLY_COMPUTES;
    case OP_BARRIER: return is_plain_barrier(inst);
    case OP_MATRIX:
    case OP_ACTIVEMASK:
    case OP_CLOCK: return true;
    default: return inst_is(inst, PURE | COLLECTIVE | ACCESS | ENDS_BLOCK | ORDERS_COPIES);
    }
}

/* Whether its results follow from its sources, in the threads that run it. */
static bool is_repeatable(const Inst *inst) {
    if (inst->op == OP_SPECIAL) return inst->index != SPECIAL_SMID && inst->index != SPECIAL_WARPID;
    if (inst->op == OP_LD) return !(inst->mods & (MOD_VOLATILE | MOD_ATOMIC | MOD_POLLS));
    return inst_is(inst, PURE | COLLECTIVE) || inst->op == OP_BARRIER;
}

BlockSpan controlled_by(const Function *function, uint32_t branch) {
    BlockSpan region = {branch, branch + 1};
    bool loops = false;
    for (uint32_t b = branch; b < region.end;) {
        const Block *block = &function->blocks.items[b++];
        if (!block->next_count) return (BlockSpan){0};
        for (unsigned i = 0; i < block->next_count; i++) {
            region.end = MAX(region.end, block->next[i]);
            loops |= block->next[i] <= branch;
            if (block->next[i] < region.begin) b = region.begin = block->next[i];
        }
    }
    return (BlockSpan){region.begin + !loops, region.end};
}

static void need_sources(Slicer *s, const Inst *inst, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        s->has_grown |= inst->sources[i].reg && bitset_add(s->needed, inst->sources[i].reg);
}

static bool has_needed_result(const Slicer *s, const Inst *inst) {
    for (unsigned i = 0; i < inst->result_count; i++)
        if (inst->results[i] && bitset_has(s->needed, inst->results[i])) return true;
    return false;
}

/* Local memory and a call's parameters count as one object each. */
static void follow_access(Slicer *s, const Inst *access) {
    Provenance address = provenance_of(s->provenance, access->sources[0]);
    OriginSet origins = access_is_compilers_own(s->module, access, address) ? 0 : origins_of(address);
    unsigned private_spaces = access->spaces & (SPACE_LOCAL | SPACE_PARAM);
    s->found.are_known &= !(origins & origin_bit(0));
    if (origins & s->dynamic_shared) origins |= s->dynamic_shared;
    need_sources(s, access, 1);
    if (access->op == OP_LD) {
        if (!has_needed_result(s, access)) return;
        s->has_grown |= origins & ~s->found.loaded || private_spaces & ~s->loaded_spaces;
        s->found.loaded |= origins;
        s->loaded_spaces |= private_spaces;
        return;
    }
    bool is_loaded = origins & s->found.loaded || private_spaces & s->loaded_spaces;
    if (access->op == OP_ATOM) s->found.are_known &= !is_loaded;
    if (is_loaded || (access->op == OP_ST && origins & s->stored)) need_sources(s, access, access->source_count);
}

static bool reads_taint(const Slicer *s, const Inst *inst) {
    for (unsigned i = 0; i < inst->source_count; i++)
        if (bitset_has(s->tainted, inst->sources[i].reg)) return true;
    return false;
}

static void find_tainted(Slicer *s) {
    s->tainted_spaces = SPACE_SHARED;
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_INST (inst, s->function) {
            bool taints = inst_is(inst, ACCESS) ? inst->spaces & s->tainted_spaces : reads_taint(s, inst);
            for (unsigned i = 0; i < inst->result_count && taints; i++)
                grew |= inst->results[i] && bitset_add(s->tainted, inst->results[i]);
            unsigned stored = inst->op == OP_ST && reads_taint(s, inst) ? inst->spaces & SPACE_LOCAL : 0;
            grew |= stored & ~s->tainted_spaces;
            s->tainted_spaces |= stored;
        }
    }
}

/* Whether the value of this source can keep the taint of another from the result. See check/instrument/taint.c. */
static bool steers_taint(const Slicer *s, const Inst *inst, unsigned source) {
    if (inst->op == OP_SELP)
        return source == 2 &&
               (bitset_has(s->tainted, inst->sources[0].reg) || bitset_has(s->tainted, inst->sources[1].reg));
    if (inst->op == OP_SHFL) return source != 1;
    bool may_decide = inst->op == OP_AND || (inst->op == OP_OR && inst->type == TY_PRED) ||
                      (inst->op == OP_MUL && inst->mode == MODE_LO);
    return may_decide && bitset_has(s->tainted, inst->sources[!source].reg);
}

/* Says whether it passes on, uses or overwrites a taint. */
static bool follow_taint(Slicer *s, const Inst *inst) {
    bool reads = reads_taint(s, inst), overwrites = false;
    for (unsigned i = 0; i < inst->source_count && reads; i++)
        s->has_grown |= inst->sources[i].reg && steers_taint(s, inst, i) && bitset_add(s->needed, inst->sources[i].reg);
    for (unsigned i = 0; i < inst->result_count; i++) overwrites |= bitset_has(s->tainted, inst->results[i]);
    return reads || overwrites;
}

/* Says whether it matters which threads run it. */
static bool follow(Slicer *s, const Inst *inst) {
    bool is_needed = has_needed_result(s, inst);
    if (may_belong_to_grid_barrier(s, inst)) {
        s->found.are_known &= !is_needed || inst->op == OP_SERVICE;
        return inst->op == OP_SERVICE;
    }
    s->found.are_known &= is_understood(inst) && (!is_needed || is_repeatable(inst));
    bool orders = inst->op == OP_SYNCWARP || inst_is(inst, ORDERS_COPIES);
    if (is_needed || orders) need_sources(s, inst, inst->source_count);
    if (inst_is(inst, ACCESS)) follow_access(s, inst);
    return follow_taint(s, inst) || is_needed || inst_is(inst, ACCESS) || inst->op == OP_BARRIER || orders;
}

static void slice(Slicer *s) {
    size_t count = s->function->blocks.count;
    const Block *blocks = s->function->blocks.items;
    BlockSpan *regions = xcalloc(count, sizeof *regions);
    Bitset matters = bitsets_new(1, count);
    for (uint32_t b = 0; b < count; b++)
        if (blocks[b].next_count == 2) regions[b] = controlled_by(s->function, b);
    do {
        s->has_grown = false;
        for (size_t b = count; b--;) {
            if (blocks[b].next_count == 2 &&
                (!regions[b].end || bitset_next(matters, regions[b].begin) < regions[b].end))
                need_sources(s, block_end(&blocks[b]), 1);
            for (size_t i = blocks[b].insts.count; i--;)
                if (follow(s, &blocks[b].insts.items[i])) s->has_grown |= bitset_add(matters, b);
        }
    } while (s->has_grown && s->found.are_known);
    for (uint32_t b = 0; b < count; b++) {
        Reg test = blocks[b].next_count == 2 ? block_end(&blocks[b])->sources[0].reg : 0;
        bool controls_loop = false;
        FOR_EACH (loop, s->function->loops)
            controls_loop |= loop->latch >= regions[b].begin && loop->latch < regions[b].end;
        if (test && controls_loop && !bitset_has(s->needed, test)) s->found.decide_loops = false;
    }
    free(matters.words);
    free(regions);
}

Determinants find_determinants(Module *module, const Function *function, Sameness same) {
    Slicer s = {module, function, trace_provenance(module, function), same.stored,
                .found = {.are_known = true, .decide_loops = true}};
    s.needed = bitsets_new(1, function->registers.count);
    s.tainted = bitsets_new(1, function->registers.count);
    if (same.taints) find_tainted(&s);
    for (Reg reg = 1; same.values && reg < function->registers.count; reg++) bitset_add(s.needed, reg);
    for (uint32_t i = 1; i < module->origins.count; i++)
        if (origin_space(module, i) == SPACE_SHARED &&
            module->variables.items[module->origins.items[i].index].is_extern)
            s.dynamic_shared |= origin_bit(i);
    s.found.grid_counter = find_grid_counter(&s);
    slice(&s);
    FOR_EACH_INST (inst, function)
        if (inst->op == OP_ARGUMENT && has_needed_result(&s, inst))
            VEC_ADD(s.found.arguments, (Parameter){.offset = inst->index, .size = type_bytes(inst->type)});
    bool loads_arguments = s.loaded_spaces & SPACE_PARAM;
    for (uint32_t i = 1; i < module->origins.count; i++)
        loads_arguments |= s.found.loaded & origin_bit(i) && origin_space(module, i) == SPACE_PARAM;
    if (loads_arguments) VEC_ADD(s.found.arguments, (Parameter){.size = function->argument_bytes});
    free(s.needed.words);
    free(s.tainted.words);
    free(s.provenance);
    return s.found;
}
