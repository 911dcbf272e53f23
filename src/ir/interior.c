/* interior.c - picks the stretches that get an interior version, and copies them. A stretch is a range of blocks with
 * one way in, whole loops and no pause. Its copy has registers of its own, so that their shapes are its own too. */
#include "ir/interior.h"
#include "ir/divergence.h"
#include "ir/eval.h"
#include "ir/liveness.h"
#include "ir/passes.h"

/* A version takes time to compile, so it must gain enough for its size. Gains are in rough cycles. */
enum { MAX_INSTRUCTIONS = 6000, MAX_OPTIMISED_AT_EDGES = 160, MAX_VERSIONS = 8, MAX_STEP = 1 << 16 };
enum { TEST_GAIN = 2, GATHER_GAIN = 32, DIVISION_GAIN = 32, TURNS_PER_LOOP = 8, MIN_GAIN = 16, SIZE_PER_GAIN = 8 };
#define NONE UINT32_MAX

typedef struct {
    Module *module;
    Function *function;
    const WarpModel *model;
    bool is_eager;
    Divergence general;
    Inst **definitions;
    uint8_t *marks; /* by Reg */
    size_t registers;
} Pass;

typedef struct {
    Fact fact;
    bool is_assigned, is_exact; /* so far; and only the last assignment reaches what follows */
    uint32_t assigned_in;       /* a block of the copy */
    Reg name;
} Tracked;

typedef struct {
    const Pass *pass;
    uint32_t first, last;
    Guesses guesses;
    Insts early;
    Tracked *registers;
    Bitset live_out;
    VEC(Block) blocks;          /* their `next` are still those of the function */
    uint32_t *places, *ways_in; /* by block of the function: its copy or NONE, and the copy's edges to it */
    uint32_t furthest;          /* of the edges so far */
    uint64_t gain, size;
    uint32_t start, start_position; /* the last place outside its loops that comes before every guess */
} Copy;

static void analyse(Pass *p) {
    p->general = analyse_divergence(p->model, p->function);
    p->definitions = sole_definitions(p->function);
    p->registers = p->function->registers.count;
    uint8_t *marks = p->marks = xcalloc(p->registers, 1);
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_INST (inst, p->function) {
            unsigned on = 0;
            if (inst->op == OP_SPECIAL && inst->index <= SPECIAL_TID_Z) on = ON_THREAD;
            if (inst->op == OP_SPECIAL && inst->index >= SPECIAL_CTAID_X && inst->index <= SPECIAL_CTAID_Z)
                on = ON_BLOCK;
            for (unsigned i = 0; i < inst->source_count; i++) on |= marks[inst->sources[i].reg] & ON_PLACE;
            for (unsigned i = 0; i < inst->result_count; i++) {
                changed |= inst->results[i] && on & ~marks[inst->results[i]];
                marks[inst->results[i]] |= inst->results[i] ? on : 0;
            }
        }
    }
    FOR_EACH_INST (inst, p->function) {
        bool is_from_size = inst->op == OP_SUB && inst->sources[0].reg && !(marks[inst->sources[0].reg] & ON_PLACE);
        if (is_from_size || inst->op == OP_NEG) marks[inst->sources[inst->op == OP_SUB].reg] |= IS_SUBTRACTED;
    }
}

static void forget(Pass *p) {
    divergence_free(&p->general);
    free((void *)p->definitions);
    free(p->marks);
}

static bool assigns(const Inst *inst, Reg reg) {
    for (unsigned i = 0; i < inst->result_count; i++)
        if (inst->results[i] == reg) return true;
    return false;
}

/* The last block of the longest stretch from `first`. Only the last may end in a pause, which is then left out. */
static uint32_t stretch_end(const Function *function, uint32_t first) {
    const Block *blocks = function->blocks.items;
    const Loop *around = innermost_loop(function, first);
    uint32_t end = around ? around->latch : (uint32_t)function->blocks.count, last = first;
    for (uint32_t b = 0; b < first; b++)
        for (unsigned i = 0; i < blocks[b].next_count; i++)
            if (blocks[b].next[i] > first && !block_only_returns(&blocks[blocks[b].next[i]]))
                end = MIN(end, blocks[b].next[i]);
    for (uint32_t b = first; b < end; b++) {
        const Loop *loop = innermost_loop(function, b);
        bool ends_loop = loop != around && b == loop->latch && innermost_loop(function, loop->header - 1) == around;
        if (loop == around || (ends_loop && !block_pause(&blocks[b]))) last = b;
        if (block_pause(&blocks[b])) break;
    }
    return last;
}

/* What the loop adds to the register in each turn, or 0 if that is not one constant. */
static int64_t step_of(const Pass *p, const Loop *loop, Reg reg) {
    Reg wanted = reg;
    int64_t step = 0;
    unsigned assignments = 0;
    for (uint32_t b = loop->latch + 1; b-- > loop->header;) {
        const Insts *insts = &p->function->blocks.items[b].insts;
        for (const Inst *inst = insts->items + insts->count; inst-- > insts->items;) {
            bool is_own = assigns(inst, reg);
            if (is_own && (assignments++ || innermost_loop(p->function, b) != loop)) return 0;
            if (!is_own && (wanted == reg || p->definitions[wanted] != inst)) continue;
            bool adds = inst->op == OP_ADD && inst->source_count == 2 && !inst->sources[1].reg;
            if ((!adds && inst->op != OP_MOV) || !is_integer_computation(inst) || (adds && step) ||
                !fills_its_registers(p->function, inst))
                return 0;
            if (adds) step = sign_extend(inst->sources[1].bits, type_bits(inst->type));
            wanted = inst->sources[0].reg;
        }
    }
    return wanted == reg && step >= -MAX_STEP && step <= MAX_STEP ? step : 0;
}

static Fact fact_of(const Copy *c, Operand operand, Type type) {
    bool is_tracked = operand.reg && operand.reg < c->pass->registers && c->registers[operand.reg].is_assigned;
    return is_tracked ? c->registers[operand.reg].fact : fact_of_early(operand, type);
}

/* Of the values that one turn leaves for the next, only counters are known. */
static void enter_loop(Copy *c, const Loop *loop) {
    const Pass *p = c->pass;
    Bitset carried = bitsets_new(1, p->registers);
    for (uint32_t b = loop->header; b <= loop->latch; b++)
        FOR_EACH (inst, p->function->blocks.items[b].insts)
            for (unsigned i = 0; i < inst->result_count; i++)
                if (bitset_has(bitset_row(p->general.live, loop->header), inst->results[i]))
                    bitset_add(carried, inst->results[i]);
    FOR_EACH_BIT (reg, carried) {
        Fact start = fact_of(c, from_reg(reg), TY_NONE), fact = {0};
        int64_t step = start.is_known ? step_of(p, loop, reg) : 0;
        if (step) {
            fact = (Fact){true, .sum = linear_unknown(FIRST_COUNTER + (uint32_t)c->guesses.counters.count)};
            VEC_ADD(c->guesses.counters, (Counter){*loop, step, .start = start.sum});
        }
        c->registers[reg] = (Tracked){fact, .is_assigned = true, .name = c->registers[reg].name};
        c->guesses.shapes.items[reg] = p->general.shapes[reg];
    }
    free(carried.words);
}

static bool is_live_in(const Copy *c, Reg reg) { return bitset_has(bitset_row(c->pass->general.live, c->first), reg); }

static bool loads_constant(const Pass *p, const Inst *load) {
    if (load->op != OP_LD || load->mods || load->result_count != 1 || !load->results[0] ||
        !type_is(load->type, T_BITS | T_INT) || !fills_its_registers(p->function, load))
        return false;
    uint64_t offset = 0;
    const Inst *inst = p->definitions[load->sources[0].reg];
    for (; inst && inst->op != OP_ADDRESS; inst = p->definitions[inst->sources[0].reg]) {
        bool adds = inst->op == OP_ADD && type_bits(inst->type) == 64 && !inst->sources[1].reg;
        if (!adds && inst->op != OP_CVTA) return false;
        offset += adds ? inst->sources[1].bits : 0;
    }
    const Variable *variable = inst ? &p->module->variables.items[inst->index] : NULL;
    return variable && variable->space == SPACE_CONST && offset < variable->size && offset % access_bytes(load) == 0;
}

static void track_results(Copy *c, const Inst *inst, const Fact *sources) {
    const Pass *p = c->pass;
    Guesses *g = &c->guesses;
    Fact address = loads_constant(p, inst) ? fact_of(c, inst->sources[0], TY_U64) : (Fact){0};
    Fact fact = address.is_early ? fact_of_constant_load(g, inst, address.early) : fact_of_result(g, inst, sources);
    Shape shape = inst->result_count ? shape_of_results(p->model, p->function, g->shapes.items, inst) : shape_varying();
    uint32_t here = (uint32_t)c->blocks.count;
    for (unsigned i = 0; i < inst->result_count; i++) {
        Reg reg = inst->results[i];
        if (!reg) continue;
        Tracked *t = &c->registers[reg];
        bool is_exact = t->is_assigned ? t->is_exact && t->assigned_in == here : !is_live_in(c, reg);
        *t = (Tracked){is_exact ? fact : (Fact){0}, true, is_exact, here, t->name};
        g->shapes.items[reg] = is_exact ? shape : p->general.shapes[reg];
    }
}

static Reg name_of(Copy *c, Reg reg) {
    if (!reg || reg >= c->pass->registers || is_live_in(c, reg)) return reg;
    Function *function = c->pass->function;
    if (!c->registers[reg].name) c->registers[reg].name = function_new_reg(function, function->registers.items[reg]);
    describe_new_registers(&c->guesses);
    return c->registers[reg].name;
}

static void append_renamed(Copy *c, const Inst *inst) {
    const Pass *p = c->pass;
    Builder builder = {p->module, p->function, &VEC_LAST(c->blocks).insts, inst->place};
    Inst renamed = inst_copy(p->module, inst);
    for (unsigned i = 0; i < inst->source_count; i++) renamed.sources[i].reg = name_of(c, inst->sources[i].reg);
    for (unsigned i = 0; i < inst->result_count; i++) renamed.results[i] = name_of(c, inst->results[i]);
    VEC_ADD(*builder.insts, renamed);
    for (unsigned i = 0; i < inst->result_count; i++) {
        Reg reg = inst->results[i];
        if (renamed.results[i] != reg && bitset_has(c->live_out, reg))
            build_move(&builder, type_of_bits(type_bits(p->function->registers.items[reg])), reg,
                       from_reg(renamed.results[i]));
    }
}

static void read_facts(const Copy *c, const Inst *inst, Fact *sources) {
    for (unsigned i = 0; i < MIN(inst->source_count, MAX_COMPUTED_SOURCES) && inst_is(inst, PURE); i++)
        sources[i] = fact_of(c, inst->sources[i], inst_source_type(inst, i));
}

static unsigned gain_of(const Copy *c, const Inst *general, bool is_guessed) {
    const Shape *before = c->pass->general.shapes;
    if (inst_is(general, ACCESS))
        return !shape_has_bases(shape_of_operand(before, general->sources[0])) &&
                       shape_has_bases(shape_of_operand(c->guesses.shapes.items, general->sources[0]))
                   ? GATHER_GAIN
                   : 0;
    if (!is_guessed || before[general->results[0]].kind == SHAPE_UNIFORM) return 0;
    return general->op == OP_DIV || general->op == OP_REM ? DIVISION_GAIN : TEST_GAIN;
}

/* `loop` is the innermost of the stretch's own loops that it is in, or NULL. */
static void copy_instruction(Copy *c, const Block *block, const Inst *general, const Loop *loop) {
    Guesses *g = &c->guesses;
    Inst inst = inst_copy(c->pass->module, general);
    Fact sources[MAX_COMPUTED_SOURCES] = {0};
    g->early.place = inst.place;
    if (!loop && !g->assumed.count) {
        c->start = g->block;
        c->start_position = (uint32_t)(general - block->insts.items);
    }
    read_facts(c, &inst, sources);
    bool is_exit_test = loop && loop->header == g->block && block->next_count == 2 &&
                        c->pass->definitions[block_end(block)->sources[0].reg] == general &&
                        (block->next[0] > loop->latch) != (block->next[1] > loop->latch);
    if (is_exit_test) bound_counter(g, &inst, sources, block->next[1] > loop->latch);
    bool is_guessed = guess_result(g, &inst, sources);
    c->gain += (uint64_t)gain_of(c, general, is_guessed) * (loop ? TURNS_PER_LOOP : 1);
    c->size++;
    read_facts(c, &inst, sources);
    track_results(c, &inst, sources);
    append_renamed(c, &inst);
}

/* A branch whose way is known becomes a jump. */
static void copy_edges(Copy *c, const Block *general) {
    Block *block = &VEC_LAST(c->blocks);
    *block = (Block){block->insts, {general->next[0], general->next[1]}, general->next_count};
    Fact test = general->next_count == 2 ? fact_of(c, block_end(general)->sources[0], TY_PRED) : (Fact){0};
    if (test.is_known && !test.sum.count) {
        *block_end(block) = (Inst){.op = OP_JUMP, .place = block_end(block)->place};
        *block = (Block){block->insts, {general->next[!test.sum.constant]}, 1};
    }
    for (unsigned i = 0; i < block->next_count; i++) c->ways_in[block->next[i]]++;
}

static void copy_block(Copy *c, uint32_t index) {
    const Function *function = c->pass->function;
    const Block *block = &function->blocks.items[index];
    const Loop *loop = innermost_loop(function, index);
    if (loop && loop->header <= c->first) loop = NULL;
    const Block *before = c->blocks.count ? &VEC_LAST(c->blocks) : NULL;
    bool continues = before && before->next_count == 1 && before->next[0] == index && c->ways_in[index] == 1 &&
                     !(loop && (loop->header == index || loop->latch == index));
    if (continues)
        VEC_LAST(c->blocks).insts.count--;
    else
        VEC_ADD(c->blocks, (Block){0});
    c->places[index] = (uint32_t)c->blocks.count - 1;
    c->guesses.block = index;
    if (loop && loop->header == index) enter_loop(c, loop);
    FOR_EACH (inst, block->insts) copy_instruction(c, block, inst, loop);
    copy_edges(c, block);
}

static void copy_stretch(Copy *c, const Pass *p, uint32_t first, uint32_t last) {
    const Block *blocks = p->function->blocks.items;
    size_t count = p->function->blocks.count;
    *c = (Copy){p,
                first,
                last,
                .guesses = {p->model, .early = {.module = p->module, p->function, &c->early}},
                .registers = xcalloc(p->registers, sizeof(Tracked)),
                .live_out = bitsets_new(1, p->registers),
                .places = xcalloc(count, sizeof(uint32_t)),
                .ways_in = xcalloc(count, sizeof(uint32_t))};
    describe_new_registers(&c->guesses);
    memcpy(c->guesses.shapes.items, p->general.shapes, p->registers * sizeof(Shape));
    memcpy(c->guesses.marks.items, p->marks, p->registers);
    for (uint32_t b = first; b <= last; b++)
        for (unsigned i = 0; i < blocks[b].next_count; i++)
            if (blocks[b].next[i] > last) bitset_merge(c->live_out, bitset_row(p->general.live, blocks[b].next[i]));
    for (uint32_t b = first; b <= last; b++) {
        c->places[b] = NONE;
        if (b == first || (c->ways_in[b] && !block_only_returns(&blocks[b]))) copy_block(c, b);
    }
}

static void copy_free(Copy *c) {
    FOR_EACH (block, c->blocks) VEC_FREE(block->insts);
    VEC_FREE(c->blocks);
    VEC_FREE(c->early);
    VEC_FREE(c->guesses.shapes);
    VEC_FREE(c->guesses.marks);
    VEC_FREE(c->guesses.counters);
    VEC_FREE(c->guesses.assumed);
    free(c->registers);
    free(c->live_out.words);
    free(c->places);
    free(c->ways_in);
}

/* Makes room for empty blocks at this place in the order. */
static void insert_blocks(Function *function, uint32_t at, uint32_t count) {
    FOR_EACH (block, function->blocks)
        for (unsigned i = 0; i < block->next_count; i++) block->next[i] += block->next[i] >= at ? count : 0;
    FOR_EACH (loop, function->loops)
        *loop = (Loop){loop->header + (loop->header >= at ? count : 0), loop->latch + (loop->latch >= at ? count : 0)};
    for (uint32_t i = 0; i < count; i++) function_new_block(function);
    Block *blocks = function->blocks.items;
    memmove(&blocks[at + count], &blocks[at], (function->blocks.count - count - at) * sizeof *blocks);
    memset(&blocks[at], 0, count * sizeof *blocks);
}

static void split_in_order(Function *function, uint32_t block, size_t position) {
    insert_blocks(function, block + 1, 1);
    uint32_t rest = function_split_block(function, block, position);
    function->blocks.items[block + 1] = function->blocks.items[rest];
    function->blocks.items[block].next[0] = block + 1;
    function->blocks.count--;
}

static int by_header(const void *a, const void *b) {
    return (int)((const Loop *)a)->header - (int)((const Loop *)b)->header;
}

/* Puts the copy before the stretch, and the choice between them at the end of the block that leads there. */
static void insert_copy(Copy *c) {
    Function *function = c->pass->function;
    uint32_t first = c->first, count = (uint32_t)c->blocks.count;
    Operand proof = build_proof(&c->guesses);
    uint32_t for_edges = c->size > MAX_OPTIMISED_AT_EDGES ? c->last - first + 1 : 0;
    BUILD(&c->guesses.early, ((Inst){.op = OP_BRANCH, .index = for_edges}), proof);
    insert_blocks(function, first, count);
    for (size_t i = function->loops.count; i--;) {
        Loop loop = function->loops.items[i];
        if (loop.header >= first && loop.latch - count <= c->last && c->places[loop.latch - count] != NONE)
            VEC_ADD(function->loops,
                    (Loop){first + c->places[loop.header - count], first + c->places[loop.latch - count]});
    }
    if (function->loops.count) qsort(function->loops.items, function->loops.count, sizeof(Loop), by_header);
    FOR_EACH (block, c->blocks)
        for (uint32_t *next = block->next; next < block->next + block->next_count; next++)
            *next = *next <= c->last && c->places[*next] != NONE ? first + c->places[*next] : *next + count;
    memcpy(&function->blocks.items[first], c->blocks.items, count * sizeof(Block));
    c->blocks.count = 0;
    Block *choice = &function->blocks.items[first - 1];
    choice->insts.count--;
    FOR_EACH (inst, c->early) VEC_ADD(choice->insts, *inst);
    *choice = (Block){choice->insts, {first, first + count}, 2};
}

/* An assignment that a dropped branch needed would still spoil its register's shape. */
static void remove_overwritten(Function *function, uint32_t first, uint32_t count) {
    Bitset table = live_registers(function), live = bitsets_new(1, function->registers.count);
    for (Block *block = &function->blocks.items[first]; count--; block++) {
        bitset_clear(live);
        for (unsigned i = 0; i < block->next_count; i++) bitset_merge(live, bitset_row(table, block->next[i]));
        Inst *end = block->insts.items + block->insts.count, *kept = end;
        for (const Inst *inst = end; inst-- > block->insts.items;) {
            if (inst->op == OP_MOV && !bitset_has(live, inst->results[0])) continue;
            for (unsigned i = 0; i < inst->result_count; i++) bitset_remove(live, inst->results[i]);
            for (unsigned i = 0; i < inst->source_count; i++) bitset_add(live, inst->sources[i].reg);
            *--kept = *inst;
        }
        block->insts.count = (size_t)(end - kept);
        memmove(block->insts.items, kept, block->insts.count * sizeof *kept);
    }
    free(table.words);
    free(live.words);
}

/* Returns the last block of the general version. */
static uint32_t add_version(Pass *p, uint32_t first, size_t position, uint32_t last) {
    Function *function = p->function;
    const Block *end = &function->blocks.items[last];
    if (block_pause(end)) split_in_order(function, last, end->insts.count - 2);
    split_in_order(function, first++, position);
    forget(p);
    analyse(p);
    Copy copy;
    copy_stretch(&copy, p, first, ++last);
    uint32_t count = copy.guesses.assumed.count ? (uint32_t)copy.blocks.count : 0;
    if (count) insert_copy(&copy);
    copy_free(&copy);
    remove_overwritten(function, first, count);
    remove_dead_code(function);
    forget(p);
    analyse(p);
    return last + count;
}

static bool can_have_versions(const Function *function) {
    size_t size = 0;
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        const Block *block = &function->blocks.items[b];
        size += block->insts.count;
        for (unsigned i = 0; i < block->next_count; i++) { /* each loop must be entered at its header */
            FOR_EACH (loop, function->loops)
                if (b < loop->header && block->next[i] > loop->header && block->next[i] <= loop->latch) return false;
        }
    }
    return size <= MAX_INSTRUCTIONS;
}

/* After a stretch that gains too little, a loop in it may yet be worth a test in each turn. */
static uint32_t next_start(const Function *function, uint32_t first, uint32_t last) {
    FOR_EACH (loop, function->loops)
        if (loop->header > first && loop->header <= last) return loop->header;
    return last + 1;
}

void add_interior_versions(Module *module, Function *kernel, const WarpModel *model, bool is_eager) {
    if (!can_have_versions(kernel)) return;
    Pass p = {module, kernel, model, .is_eager = is_eager};
    analyse(&p);
    bool has_pauses = false;
    FOR_EACH (block, kernel->blocks) has_pauses |= block_pause(block) != NULL;
    for (uint32_t first = 0, versions = 0; first < kernel->blocks.count && versions < MAX_VERSIONS;) {
        const Loop *around = innermost_loop(kernel, first);
        if (block_only_returns(&kernel->blocks.items[first]) || (around && around->latch == first)) {
            first++;
            continue;
        }
        uint32_t last = stretch_end(kernel, first);
        Copy trial;
        copy_stretch(&trial, &p, first, last);
        kernel->registers.count = p.registers;
        bool pays = is_eager || trial.gain >= MAX(MIN_GAIN, trial.size / SIZE_PER_GAIN);
        if (!trial.guesses.assumed.count || !pays) {
            first = next_start(kernel, first, last);
        } else if (trial.start > first) {
            first = trial.start;
        } else { /* what both versions assign can no longer be recomputed after a pause */
            first = add_version(&p, first, has_pauses ? trial.start_position : 0, last) + 1;
            versions++;
        }
        copy_free(&trial);
    }
    forget(&p);
}

/* The branch between two versions counts them in its `index`. */
Bitset blocks_for_edges(const Function *function) {
    Bitset blocks = bitsets_new(1, function->blocks.count);
    FOR_EACH (block, function->blocks)
        for (uint32_t i = 0; block->next_count == 2 && i < block_end(block)->index; i++)
            bitset_add(blocks, block->next[1] + i);
    return blocks;
}
