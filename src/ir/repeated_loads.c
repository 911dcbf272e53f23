/* repeated_loads.c - see skip_repeated_loads. Triton holds a small tensor in several threads at once. All of them load
 * it, and a store is predicated on `(tid.x & mask) == 0`, so that only one stores it. The other copies would seem to
 * race with that store, though nothing ever sees their values.
 *
 * Every fact here is a mask of tid.x's bits, and a thread is "under" a mask if it has one of those bits. A load is
 * skipped under M if its value is unused under M, and neither its address nor any branch depends on M. Thread
 * `tid.x & ~M` then makes the very same load, so a fault or a race of the skipped one is still found there. */
#include "ir/eval.h"
#include "ir/passes.h"

enum { MAX_THREADS = 1024, LANE_BITS = WARP_SIZE - 1 };

typedef struct {
    uint32_t assignments;
    uint64_t *values; /* by thread, if they follow from tid.x alone */
    uint32_t depends_on, false_under, unused_under;
} Facts;

typedef struct {
    Function *function;
    uint32_t all; /* the bits that tid.x may have */
    Facts *facts; /* by Reg */
    Reg *guards;  /* by block: the predicate, if the block is one predicated instruction */
    uint32_t control;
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

static void spread_dependence(Analysis *a, const Inst *inst, Reg guard) {
    uint32_t bits = dependence_of(a, inst, guard);
    for (uint32_t i = 0; i < inst->result_count; i++) {
        Facts *result = &a->facts[inst->results[i]];
        if (!inst->results[i] || result->values || !(bits & ~result->depends_on)) continue;
        result->depends_on |= bits;
        a->changed = true;
    }
}

static uint32_t results_unused_under(const Analysis *a, const Inst *inst) {
    uint32_t mask = a->all;
    for (uint32_t i = 0; i < inst->result_count; i++) mask &= a->facts[inst->results[i]].unused_under;
    return mask;
}

static uint32_t skipped_under(const Analysis *a, const Inst *inst, Reg guard) {
    if (inst->op != OP_LD || inst->mods || inst->named_spaces != SPACE_GLOBAL) return 0;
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

static void spread_use(Analysis *a, const Inst *inst, Reg guard) {
    if (inst_is(inst, ENDS_BLOCK)) return;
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
    size_t count = a->function->blocks.count;
    do {
        a->changed = false;
        for (size_t n = 0; n < count; n++) {
            size_t block = backwards ? count - 1 - n : n;
            const Insts *insts = &a->function->blocks.items[block].insts;
            for (size_t i = 0; i < insts->count; i++)
                step(a, &insts->items[backwards ? insts->count - 1 - i : i], a->guards[block]);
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
    settle(a, spread_dependence, false);
    FOR_EACH (block, function->blocks) {
        const Inst *end = block_end(block);
        if (!end->source_count || (end->op == OP_BRANCH && a->guards[block->next[0]])) continue;
        a->control |= a->facts[end->sources[0].reg].depends_on;
        use(a, end->sources[0].reg, 0);
    }
    settle(a, spread_use, true);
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
    Operand thread = build_inst(&b, (Inst){.op = OP_SPECIAL, .type = TY_U32, .index = SPECIAL_TID_X}, 0, NULL);
    Operand bits = BUILD(&b, typed(OP_AND, TY_B32), thread, immediate(mask));
    BUILD(&b, typed(OP_BRANCH, TY_NONE), build_compare(&b, MODE_EQ, TY_U32, bits, immediate(0)));
    *head = (Block){head->insts, {body, after}, 2};
}

void skip_repeated_loads(Module *module, Function *kernel) {
    size_t block_count = kernel->blocks.count, register_count = kernel->registers.count;
    Analysis a = {.function = kernel, .guards = xcalloc(block_count, sizeof(Reg))};
    while (a.all + 1 < (kernel->max_threads ? MIN(kernel->max_threads, MAX_THREADS) : MAX_THREADS)) a.all += a.all + 1;
    if (find_guards(&a)) {
        a.facts = xcalloc(register_count, sizeof *a.facts);
        analyse(&a);
        for (uint32_t block = 0; block < block_count; block++)
            for (size_t i = kernel->blocks.items[block].insts.count; i--;) {
                uint32_t mask = skipped_under(&a, &kernel->blocks.items[block].insts.items[i], a.guards[block]);
                if (mask) predicate(module, kernel, block, i, mask);
            }
        for (Reg reg = 0; reg < register_count; reg++) free(a.facts[reg].values);
    }
    free(a.facts);
    free(a.guards);
}
