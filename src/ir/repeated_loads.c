/* repeated_loads.c - see skip_repeated_loads. Triton holds a small tensor in several threads at once. All of them load
 * it, and a store is predicated on `(tid.x & mask) == 0`, so that only one stores it. The other copies would seem to
 * race with that store, though nothing ever sees their values.
 *
 * Every fact here is a mask of tid.x's bits, and a thread is "under" a mask if it has one of those bits. A load is
 * skipped under M if its value is unused under M, and neither its address nor any branch depends on M. Thread
 * `tid.x & ~M` then makes the very same load, so a fault or a race of the skipped one is still found there.
 *
 * A branch does not use its condition under M if all that it controls is idle under M. Those threads go to its join. */
#include "ir/eval.h"
#include "ir/liveness.h"
#include "ir/passes.h"
#include "ir/regions.h"

enum { MAX_THREADS = 1024, LANE_BITS = WARP_SIZE - 1 };
enum { LOAD_IN_LOOP = MAX_THREADS }; /* one more thing that a value may depend on */

typedef struct {
    uint32_t assignments;
    uint64_t *values; /* by thread, if they follow from tid.x alone */
    uint32_t depends_on, false_under, unused_under;
} Facts;

/* What a branch controls; see regions.h. */
typedef struct {
    Reg condition; /* 0: the block has no branch, or one that only predicates an instruction */
    uint32_t join;
    Bitset blocks;
    VEC(Reg) results; /* that it assigns, and that are live at the join */
} Region;

typedef struct {
    Function *function;
    uint32_t all;    /* the bits that tid.x may have */
    Facts *facts;    /* by Reg */
    Reg *guards;     /* by block: the predicate, if the block is one predicated instruction */
    Region *regions; /* by block */
    uint32_t end;    /* the count of blocks, before any is added */
    Bitset looping;  /* the blocks that are in a loop */
    uint32_t control;
    uint32_t block; /* that a step is in */
    bool changed;
} Analysis;

static bool is_predication(const Function *function, const Block *test) {
    if (block_end(test)->op != OP_BRANCH) return false;
    const Block *body = &function->blocks.items[test->next[0]];
    return body->insts.count > 1 && body->next_count == 1 && body->next[0] == test->next[1];
}

static bool find_guards(Analysis *a) {
    const Function *function = a->function;
    uint32_t *entries = xcalloc(function->blocks.count, sizeof *entries);
    FOR_EACH (block, function->blocks)
        for (uint32_t i = 0; i < block->next_count; i++) entries[block->next[i]]++;
    bool has_guarded_store = false;
    FOR_EACH (block, function->blocks) {
        if (!is_predication(function, block) || entries[block->next[0]] != 1) continue;
        a->guards[block->next[0]] = block_end(block)->sources[0].reg;
        FOR_EACH (inst, function->blocks.items[block->next[0]].insts)
            has_guarded_store |= inst->op == OP_ST || inst->op == OP_ATOM;
    }
    free(entries);
    return has_guarded_store;
}

static bool may_be_skipped(const Inst *inst) {
    return inst->op == OP_LD && !inst->mods && inst->named_spaces == SPACE_GLOBAL;
}

static bool has_candidates(const Function *function) {
    FOR_EACH_INST (inst, function)
        if (may_be_skipped(inst)) return true;
    return false;
}

static void find_results(const Function *function, Region *region, Bitset live) {
    FOR_EACH_BIT (block, region->blocks)
        FOR_EACH (inst, function->blocks.items[block].insts)
            for (uint32_t i = 0; i < inst->result_count; i++)
                if (bitset_has(live, inst->results[i])) VEC_ADD(region->results, inst->results[i]);
}

static void find_regions(Analysis *a) {
    uint32_t *joins = find_joins(a->function);
    Bitset live = live_registers(a->function);
    a->looping = bitsets_new(1 + a->end, a->end);
    a->regions = xcalloc(a->end, sizeof *a->regions);
    for (uint32_t index = 0; index < a->end; index++) {
        const Block *block = &a->function->blocks.items[index];
        Region *region = &a->regions[index];
        *region = (Region){.join = joins[index], .blocks = bitset_row(a->looping, 1 + index)};
        if (block_end(block)->op != OP_BRANCH || a->guards[block->next[0]]) continue;
        region->condition = block_end(block)->sources[0].reg;
        add_region(a->function, index, region->join, region->blocks);
        if (region->join < a->end) find_results(a->function, region, bitset_row(live, region->join));
        if (bitset_has(region->blocks, index)) bitset_merge(a->looping, region->blocks);
    }
    free(live.words);
    free(joins);
}

static bool is_known(const Analysis *a, Operand operand) { return !operand.reg || a->facts[operand.reg].values; }

static uint64_t value_in(const Analysis *a, Operand operand, uint32_t thread) {
    return operand.reg ? a->facts[operand.reg].values[thread] : operand.bits;
}

static uint64_t *evaluate(const Analysis *a, const Inst *inst) {
    bool is_place = inst->op == OP_SPECIAL && inst->index == SPECIAL_TID_X, is_computed = is_integer_computation(inst);
    for (uint32_t i = 0; i < inst->source_count; i++) is_computed &= is_known(a, inst->sources[i]);
    if (!is_place && !is_computed) return NULL;
    uint64_t *values = xcalloc(a->all + 1, sizeof *values), sources[MAX_COMPUTED_SOURCES] = {0};
    for (uint32_t thread = 0; thread <= a->all; thread++) {
        values[thread] = thread;
        for (uint32_t i = 0; i < inst->source_count; i++) sources[i] = value_in(a, inst->sources[i], thread);
        if (is_place || ir_eval(inst, sources, &values[thread])) continue;
        free(values);
        return NULL;
    }
    return values;
}

static void learn_values(Analysis *a, const Inst *inst) {
    Facts *result = &a->facts[inst->results[0]];
    result->values = evaluate(a, inst);
    if (inst->op == OP_AND && inst->type == TY_PRED)
        result->false_under = a->facts[inst->sources[0].reg].false_under | a->facts[inst->sources[1].reg].false_under;
    if (!result->values) return;
    result->false_under = a->all;
    for (uint32_t thread = 0; thread <= a->all; thread++) {
        if (result->values[thread]) result->false_under &= ~thread;
        for (uint32_t bit = 1; bit <= thread; bit *= 2)
            if (result->values[thread] != result->values[thread & ~bit]) result->depends_on |= bit;
    }
}

static uint32_t dependence_of(const Analysis *a, const Inst *inst, Reg guard) {
    uint32_t bits = a->facts[guard].depends_on;
    for (uint32_t i = 0; i < inst->source_count; i++) bits |= a->facts[inst->sources[i].reg].depends_on;
    if (inst->op == OP_SPECIAL) return inst->index >= SPECIAL_TID_Y && inst->index <= SPECIAL_NCTAID_Z ? bits : a->all;
    if (inst->op == OP_SHFL) return inst->mode == MODE_BFLY && inst->result_count == 1 ? bits : bits | LANE_BITS;
    bool is_common = inst->op == OP_LD && inst->named_spaces && !(inst->named_spaces & SPACE_LOCAL);
    return is_common || inst_is(inst, PURE) ? bits : a->all;
}

static void depend(Analysis *a, Reg reg, uint32_t bits) {
    Facts *facts = &a->facts[reg];
    if (!reg || facts->values || !(bits & ~facts->depends_on)) return;
    facts->depends_on |= bits;
    a->changed = true;
}

static void spread_dependence(Analysis *a, const Inst *inst, Reg guard) {
    uint32_t bits = dependence_of(a, inst, guard);
    if (inst_is(inst, ACCESS) && bitset_has(a->looping, a->block)) bits |= LOAD_IN_LOOP;
    for (uint32_t i = 0; i < inst->result_count; i++) depend(a, inst->results[i], bits);
    if (inst->op != OP_BRANCH || !(bits & LOAD_IN_LOOP)) return;
    FOR_EACH (reg, a->regions[a->block].results) depend(a, *reg, LOAD_IN_LOOP);
}

static uint32_t results_unused_under(const Analysis *a, const Inst *inst) {
    uint32_t mask = a->all;
    for (uint32_t i = 0; i < inst->result_count; i++) mask &= a->facts[inst->results[i]].unused_under;
    return mask;
}

static uint32_t skipped_under(const Analysis *a, const Inst *inst, Reg guard) {
    if (!may_be_skipped(inst)) return 0;
    return results_unused_under(a, inst) & ~dependence_of(a, inst, guard) & ~a->control;
}

/* Takes out the bits of the lanes that the others read from. */
static uint32_t shuffled_unused_under(const Analysis *a, const Inst *shuffle, uint32_t mask) {
    Operand distance = shuffle->sources[2];
    uint32_t read = is_known(a, distance) ? 0 : LANE_BITS;
    for (uint32_t thread = 0; thread <= a->all && read != LANE_BITS; thread++) {
        if (thread & mask) continue;
        uint32_t lane = thread & LANE_BITS, by = value_in(a, distance, thread) & LANE_BITS;
        if (shuffle->mode == MODE_UP)
            read |= lane >= by ? lane - by : 0;
        else
            read |= shuffle->mode == MODE_DOWN ? (lane + by) & LANE_BITS : by;
    }
    return mask & ~read;
}

static void use(Analysis *a, Reg reg, uint32_t unused_under) {
    if (!reg || !(a->facts[reg].unused_under & ~unused_under)) return;
    a->facts[reg].unused_under &= unused_under;
    a->changed = true;
}

/* Not counting its results. */
static uint32_t idle_under(const Analysis *a, const Inst *inst, Reg guard) {
    if (inst_is(inst, ACCESS)) return a->facts[guard].false_under | skipped_under(a, inst, guard);
    return inst_is(inst, PURE) || (inst_is(inst, ENDS_BLOCK) && inst->op != OP_TRAP) ? a->all : 0;
}

/* A loop that its own loads end may be waiting, so every thread must run it. */
static uint32_t region_idle_under(const Analysis *a, uint32_t branch) {
    const Region *region = &a->regions[branch];
    const Facts *condition = &a->facts[region->condition];
    if (condition->depends_on & LOAD_IN_LOOP && bitset_has(region->blocks, branch)) return 0;
    uint32_t mask = condition->unused_under;
    FOR_EACH (reg, region->results) mask &= a->facts[*reg].unused_under;
    FOR_EACH_BIT (block, region->blocks) {
        if (!mask || a->regions[block].join == NO_JOIN) return 0;
        FOR_EACH (inst, a->function->blocks.items[block].insts) mask &= idle_under(a, inst, a->guards[block]);
    }
    return mask;
}

static void spread_use(Analysis *a, const Inst *inst, Reg guard) {
    if (inst_is(inst, ENDS_BLOCK)) {
        use(a, a->regions[a->block].condition, region_idle_under(a, a->block));
        return;
    }
    uint32_t needless = inst_is(inst, PURE) ? results_unused_under(a, inst) : skipped_under(a, inst, guard);
    use(a, guard, needless);
    if (inst_is(inst, PURE) || inst_is(inst, ACCESS)) needless |= a->facts[guard].false_under;
    for (uint32_t i = 0; i < inst->source_count; i++) {
        uint32_t mask = needless;
        if (inst->op == OP_AND && inst->type == TY_PRED) mask |= a->facts[inst->sources[1 - i].reg].false_under;
        if (inst->op == OP_SHFL && i == 1) mask = shuffled_unused_under(a, inst, results_unused_under(a, inst));
        use(a, inst->sources[i].reg, mask);
    }
}

/* Masks only grow, or only shrink, so this ends. */
static void settle(Analysis *a, void (*step)(Analysis *, const Inst *, Reg), bool backwards) {
    do {
        a->changed = false;
        for (uint32_t n = 0; n < a->end; n++) {
            a->block = backwards ? a->end - 1 - n : n;
            const Insts *insts = &a->function->blocks.items[a->block].insts;
            for (size_t i = 0; i < insts->count; i++)
                step(a, &insts->items[backwards ? insts->count - 1 - i : i], a->guards[a->block]);
        }
    } while (a->changed);
}

static void analyse(Analysis *a) {
    const Function *function = a->function;
    for (Reg reg = 0; reg < function->registers.count; reg++) a->facts[reg].unused_under = a->all;
    FOR_EACH_INST (inst, function)
        for (uint32_t i = 0; i < inst->result_count; i++) a->facts[inst->results[i]].assignments++;
    FOR_EACH (block, function->blocks)
        FOR_EACH (inst, block->insts)
            if (!a->guards[block - function->blocks.items] && inst->result_count == 1 && inst->results[0] &&
                a->facts[inst->results[0]].assignments == 1)
                learn_values(a, inst);
    find_regions(a);
    settle(a, spread_dependence, false);
    for (uint32_t block = 0; block < a->end; block++) a->control |= a->facts[a->regions[block].condition].depends_on;
    settle(a, spread_use, true);
}

static bool skips_any_load(const Analysis *a) {
    for (uint32_t block = 0; block < a->end; block++)
        FOR_EACH (inst, a->function->blocks.items[block].insts)
            if (skipped_under(a, inst, a->guards[block])) return true;
    return false;
}

/* Ends the block. */
static void branch_on_thread(Builder *b, Block *block, uint32_t mask, uint32_t usual, uint32_t under_mask) {
    Operand thread = build_inst(b, (Inst){.op = OP_SPECIAL, .type = TY_U32, .index = SPECIAL_TID_X}, 0, NULL);
    Operand bits = BUILD(b, typed(OP_AND, TY_B32), thread, immediate(mask));
    BUILD(b, typed(OP_BRANCH, TY_NONE), build_compare(b, MODE_EQ, TY_U32, bits, immediate(0)));
    *block = (Block){block->insts, {usual, under_mask}, 2};
}

/* A new block that stands for the region. */
static uint32_t add_bypass(const Analysis *a, Module *module, const Region *region, Place place) {
    Function *function = a->function;
    uint32_t bypass = function_new_block(function);
    Builder b = {module, function, &function->blocks.items[bypass].insts, place};
    FOR_EACH (reg, region->results) build_move(&b, function->registers.items[*reg], *reg, immediate(0));
    if (region->join == a->end)
        build_inst(&b, typed(OP_RETURN, TY_NONE), 0, NULL);
    else
        build_jump(&b, bypass, region->join);
    return bypass;
}

/* Leaves the block's own instructions where they are. */
static void bypass_region(const Analysis *a, Module *module, uint32_t block, uint32_t mask) {
    Function *function = a->function;
    Place place = block_end(&function->blocks.items[block])->place;
    uint32_t bypass = add_bypass(a, module, &a->regions[block], place);
    uint32_t test = function_split_block(function, block, function->blocks.items[block].insts.count - 1);
    uint32_t branch = function_split_block(function, test, 0);
    Block *head = &function->blocks.items[test];
    head->insts.count--;
    branch_on_thread(&(Builder){module, function, &head->insts, place}, head, mask, branch, bypass);
}

static void predicate(Module *module, Function *function, uint32_t block, size_t position, uint32_t mask) {
    Inst load = function->blocks.items[block].insts.items[position];
    uint32_t after = function_split_block(function, block, position + 1);
    uint32_t body = function_split_block(function, block, position);
    Block *head = &function->blocks.items[block];
    head->insts.count--;
    Builder b = {module, function, &head->insts, load.place};
    for (uint32_t i = 0; i < load.result_count; i++) {
        Reg result = load.results[i];
        if (result && result != load.sources[0].reg)
            build_move(&b, function->registers.items[result], result, immediate(0));
    }
    branch_on_thread(&b, head, mask, body, after);
}

static void rewrite(const Analysis *a, Module *module) {
    Function *kernel = a->function;
    for (uint32_t block = 0; block < a->end; block++) {
        Reg condition = a->regions[block].condition;
        if (condition && a->facts[condition].unused_under)
            bypass_region(a, module, block, a->facts[condition].unused_under);
    }
    for (uint32_t block = 0; block < a->end; block++)
        for (size_t i = kernel->blocks.items[block].insts.count; i--;) {
            uint32_t mask = skipped_under(a, &kernel->blocks.items[block].insts.items[i], a->guards[block]);
            if (mask) predicate(module, kernel, block, i, mask);
        }
}

void skip_repeated_loads(Module *module, Function *kernel) {
    size_t register_count = kernel->registers.count;
    Analysis a = {.function = kernel, .end = (uint32_t)kernel->blocks.count};
    a.guards = xcalloc(a.end, sizeof *a.guards);
    while (a.all + 1 < (kernel->max_threads ? MIN(kernel->max_threads, MAX_THREADS) : MAX_THREADS)) a.all += a.all + 1;
    if (has_candidates(kernel) && find_guards(&a)) {
        a.facts = xcalloc(register_count, sizeof *a.facts);
        analyse(&a);
        if (skips_any_load(&a)) rewrite(&a, module);
        for (Reg reg = 0; reg < register_count; reg++) free(a.facts[reg].values);
        for (uint32_t block = 0; block < a.end; block++) VEC_FREE(a.regions[block].results);
    }
    free(a.looping.words);
    free(a.regions);
    free(a.facts);
    free(a.guards);
}
