/* scalar_costs.c - guesses what each block costs as vector code, and as scalar code for each thread in turn. */
#include "codegen/scalar.h"
#include "ir/liveness.h"
#include "ir/passes.h"
#include "ir/records.h"

#include <math.h>

enum { TURNS = 16, DEEPEST_LOOP = 4, FAR = 1 << 12, LINE_BYTES = 64 };
/* The lanes of a loop whose turns come from data wait for the slowest. */
#define UNEVEN_TURNS 2
/* Of a thread's plain loop, which LLVM can make vector code of. */
#define VECTORISED_SHARE 0.6

typedef struct {
    double vector, scalar; /* cycles for all lanes; for one */
} Cost;

typedef struct {
    const Emitter *e;
    const Function *function;
    Inst **definitions;
    double *spacings; /* by Reg: about how far apart neighbouring lanes' values are, where a shape would not know */
    double *ready;    /* by Reg: the cycle at which a thread has it, in the innermost loop that assigns it */
    Bitset irregular; /* the registers whose lanes differ by what they loaded */
    Bitset invariant; /* the registers that are the same in each turn of such a loop */
} Estimator;

static bool is_unpredictable(const Estimator *s, const Block *block) {
    return block->next_count == 2 && bitset_has(s->irregular, block_end(block)->sources[0].reg);
}

static void find_irregular(Estimator *s) {
    const Function *function = s->function;
    Bitset chosen = bitsets_new(1, function->blocks.count); /* the ways of unpredictable branches */
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t b = 0; b < function->blocks.count; b++) {
            const Block *block = &function->blocks.items[b];
            FOR_EACH (inst, block->insts) {
                bool is_irregular = inst_is(inst, ACCESS);
                for (unsigned i = 0; i < inst->source_count; i++)
                    is_irregular |= bitset_has(s->irregular, inst->sources[i].reg);
                for (unsigned i = 0; i < inst->result_count; i++) {
                    Reg reg = inst->results[i];
                    if (reg && !shape_has_bases(s->e->divergence.shapes[reg]) &&
                        (is_irregular || (!s->definitions[reg] && bitset_has(chosen, b))))
                        grew |= bitset_add(s->irregular, reg);
                }
            }
            for (unsigned i = 0; i < 2 && is_unpredictable(s, block); i++) bitset_add(chosen, block->next[i]);
        }
    }
    free(chosen.words);
}

static double spacing_of(const Estimator *s, Operand operand) { return operand.reg ? s->spacings[operand.reg] : 0; }

static double result_spacing(const Estimator *s, const Inst *inst) {
    Shape shape = s->e->divergence.shapes[inst->results[0]];
    if (shape_has_bases(shape)) return fabs((double)shape.stride);
    if (inst->op == OP_SPECIAL) return inst->index == SPECIAL_TID_X || inst->index == SPECIAL_LANEID;
    if (inst->op == OP_LD) return spacing_of(s, inst->sources[0]) >= 1 || inst->spaces & SPACE_LOCAL ? FAR : 0;
    if (!inst_is(inst, PURE)) return FAR;
    double widest = 0;
    for (unsigned i = 0; i < inst->source_count; i++)
        if (inst_source_type(inst, i) != TY_PRED) widest = fmax(widest, spacing_of(s, inst->sources[i]));
    if (widest >= FAR || inst->source_count < 2 || type_is(inst->type, T_FLOAT)) return widest;
    Operand by = inst->sources[1];
    double factor = by.reg ? FAR : fabs((double)sign_extend(by.bits, type_bits(inst->type)));
    if (!by.reg && (inst->op == OP_SHL || inst->op == OP_SHR)) factor = exp2(fmin(factor, 32));
    if (inst->op == OP_MUL || inst->op == OP_MAD || inst->op == OP_SHL) return widest * factor;
    return inst->op == OP_DIV || inst->op == OP_SHR ? floor(widest / fmax(factor, 1)) : widest;
}

/* Spacings only grow, by whole numbers, and have a limit, so the loop ends. */
static void find_spacings(Estimator *s) {
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_INST (inst, s->function) {
            double spacing = inst->result_count ? fmin(result_spacing(s, inst), FAR) : 0;
            for (unsigned i = 0; i < inst->result_count; i++) {
                if (spacing <= s->spacings[inst->results[i]]) continue;
                s->spacings[inst->results[i]] = spacing;
                grew = true;
            }
        }
    }
}

static double registers_for(const Emitter *e, unsigned bits) {
    return fmax(1, (double)MAX(bits, 32) * e->lanes / e->target->vector_bits);
}

static Cost access_cost(const Estimator *s, const Inst *inst, bool moves) {
    const Emitter *e = s->e;
    Shape shape = source_shape(e, inst, 0);
    double spacing = spacing_of(s, inst->sources[0]), elements = access_elements(inst), bytes = access_bytes(inst);
    double whole = registers_for(e, type_bits(inst->type)) * elements, one = (inst->op == OP_LD ? 0.3 : 0.6) * elements;
    if (inst->op == OP_ATOM && inst->spaces == SPACE_SHARED) return (Cost){2.0 * e->lanes, 1.5};
    /* A vector makes one update for all its lanes, of a line that the cores fight over. */
    if (inst->op == OP_ATOM && shape.kind == SHAPE_UNIFORM) return (Cost){100, 100};
    if (inst->op == OP_ATOM) return is_privatised(inst) ? (Cost){4.0 * e->lanes, 15} : (Cost){10.0 * e->lanes, 20};
    if (inst->spaces == SPACE_LOCAL && shape.kind == SHAPE_UNIFORM) return (Cost){whole, one};
    if (!(inst->spaces & SPACE_LOCAL)) {
        if (shape_has_bases(shape) && !shape.stride) return (Cost){one * base_count(e, shape), one};
        /* Alone, a thread uses one word of each line that its loop comes to. */
        if (spacing <= bytes)
            return (Cost){shape_has_bases(shape) ? whole : 3 * whole,
                          moves && (e->model.block.x > 4 || is_any_shape(e->model.block)) && inst->spaces & SPACE_GLOBAL
                              ? 12
                              : one};
        if (shape_has_bases(shape) && spacing <= LINE_BYTES) return (Cost){3 * whole, one};
    }
    double each = (e->target->has_fast_gathers ? 1.2 : 2) * (inst->op == OP_ST ? 1.5 : 1);
    return (Cost){each * e->lanes * elements, one};
}

static bool is_long_product(const Inst *inst) {
    return (inst->op == OP_MUL || inst->op == OP_MAD) && type_is(inst->type, T_INT) && type_bits(inst->type) == 64 &&
           (inst->sources[1].reg || inst->sources[1].bits > UINT32_MAX);
}

static Cost arithmetic_cost(const Emitter *e, const Inst *inst) {
    Shape shape = e->divergence.shapes[inst->results[0]];
    unsigned bits = type_bits(inst->type);
    Cost each = {0.4, type_is(inst->type, T_FLOAT) ? 0.25 : 0.2}; /* for one of the processor's vectors */
    if (inst->op == OP_MOV || inst->op == OP_CVTA || inst->op == OP_NEG || !inst->source_count) each = (Cost){0.1, 0};
    if (bits == 64 && !type_is(inst->type, T_FLOAT) && (inst->op == OP_ADD || inst->op == OP_SHL || inst->op == OP_CVT))
        each = (Cost){0.1, 0.05};                                              /* mostly part of an address */
    if (is_long_product(inst) && !e->target->has_masks) each = (Cost){3, 0.4}; /* three products of halves */
    if (inst->op == OP_MATH) each = (Cost){12, 20};
    if (inst->op == OP_SQRT || inst->op == OP_RSQRT || inst->op == OP_RCP) each = (Cost){5, 5};
    if (inst->op == OP_DIV || inst->op == OP_REM)
        each = type_is(inst->type, T_FLOAT) ? (Cost){5, 4}
               : !inst->sources[1].reg      ? (Cost){3, 1}
                                            : (Cost){bits == 64 ? e->target->vector_bits / 8.0 : 12, 7};
    return (Cost){shape_has_vector(shape) ? each.vector * registers_for(e, bits) : each.scalar, each.scalar};
}

static bool is_loaded_byte(const Estimator *s, Reg reg) {
    const Inst *inst = reg ? s->definitions[reg] : NULL;
    if (inst && (inst->op == OP_CVT || ((inst->op == OP_AND || inst->op == OP_SHL) && !inst->sources[1].reg)))
        return is_loaded_byte(s, inst->sources[0].reg);
    return inst && inst->op == OP_LD && access_bytes(inst) == 1;
}

/* A thread that puts a long word together from its bytes needs only one load. */
static bool joins_bytes(const Estimator *s, const Inst *inst) {
    if (!inst_is(inst, PURE) || type_bits(inst->type) != 64) return false;
    if (inst->op == OP_OR) return is_loaded_byte(s, inst->sources[0].reg) || is_loaded_byte(s, inst->sources[1].reg);
    return is_loaded_byte(s, inst->results[0]);
}

static Cost instruction_cost(const Estimator *s, const Inst *inst, bool is_in_loop) {
    const Emitter *e = s->e;
    if (inst->result_count && bitset_has(s->invariant, inst->results[0])) return (Cost){0, 0};
    if (inst_is(inst, ACCESS))
        return access_cost(s, inst, is_in_loop && !bitset_has(s->invariant, inst->sources[0].reg));
    if (joins_bytes(s, inst)) return (Cost){0.4 * registers_for(e, 64), 0};
    if (inst_is(inst, PURE)) return arithmetic_cost(e, inst);
    if (inst->op != OP_GUARD) return (Cost){0, 0};
    const Site *site = &e->module->sites.items[inst->site];
    const Origin *origin = &e->module->origins.items[site->origin];
    if (origin->kind != ORIGIN_LOCAL && (site->kind != SITE_LOAD || origin->is_written))
        return (Cost){150, 60}; /* a call */
    return (Cost){source_shape(e, inst, 0).kind == SHAPE_VARYING ? 2 * registers_for(e, 64) : 2, 1};
}

/* How many lanes give the predicate this value, if it picks them by their index, as `threadIdx.x == 0` does. */
static double picked_lanes(const Estimator *s, Operand predicate, bool value) {
    const Inst *test = predicate.reg ? s->definitions[predicate.reg] : NULL;
    if (test && test->op == OP_NOT) return picked_lanes(s, test->sources[0], !value);
    if (test && test->op == (value ? OP_AND : OP_OR))
        return fmin(picked_lanes(s, test->sources[0], value), picked_lanes(s, test->sources[1], value));
    if (!test || test->op != OP_SETP || test->combine || test->results[0] != predicate.reg ||
        spacing_of(s, test->sources[0]) + spacing_of(s, test->sources[1]) != 1)
        return INFINITY;
    if (test->mode == (value ? MODE_EQ : MODE_NE)) return 1;
    if (test->sources[1].reg) return INFINITY;
    if (test->mode == (value ? MODE_LT : MODE_GE)) return fmax(1, (double)test->sources[1].bits);
    return test->mode == (value ? MODE_LE : MODE_GT) ? (double)test->sources[1].bits + 1 : INFINITY;
}

static bool leaves_loop(const Function *function, uint32_t from, uint32_t to) {
    FOR_EACH (loop, function->loops)
        if (from >= loop->header && from <= loop->latch && to > loop->latch) return true;
    return false;
}

/* Shares a block's visits and threads, of one turn of each loop, among the blocks that follow it. Most threads go on
 * in a loop or a kernel, and in the end all leave. Until the block's own turn, `lanes` adds up threads. */
static void pass_on(const Estimator *s, BlockCost *costs, uint32_t index) {
    const Block *blocks = s->function->blocks.items, *block = &blocks[index];
    bool diverges = branch_diverges(&s->e->divergence, block), ends = block->next_count == 1;
    for (unsigned i = 0; i < block->next_count; i++)
        ends |= leaves_loop(s->function, index, block->next[i]) || block_only_returns(&blocks[block->next[i]]);
    for (unsigned i = 0; i < block->next_count && block->next[i] > index; i++) {
        double visits = costs[index].visits, lanes = costs[index].lanes;
        if (diverges) {
            Operand predicate = block_end(block)->sources[0];
            double picked = picked_lanes(s, predicate, !i), others = picked_lanes(s, predicate, i);
            lanes = picked < lanes ? picked : others < lanes ? lanes - others : ends ? lanes : lanes / 2;
        } else if (!ends) {
            visits /= 2;
        }
        costs[block->next[i]].visits += visits;
        costs[block->next[i]].lanes += visits * lanes;
    }
}

static bool has_uneven_turns(const Estimator *s, Loop loop) {
    for (uint32_t b = loop.header; b <= loop.latch; b++) {
        const Block *block = &s->function->blocks.items[b];
        if (is_unpredictable(s, block) && MAX(block->next[0], block->next[1]) > loop.latch) return true;
    }
    return false;
}

/* After a record's first field, the others come with wide accesses and shuffles. */
static Cost field_cost(const Estimator *s, const Block *block, const Field *fields, size_t index, Cost alone) {
    bool is_first = true;
    for (size_t i = 0; i < index; i++) {
        if (fields[i].record != fields[index].record) continue;
        if (fields[i].offset == fields[index].offset) return (Cost){0, 0};
        is_first = false;
    }
    if (is_first && !fields[index].next && access_elements(&block->insts.items[index]) == 1) return alone;
    const Inst *inst = &block->insts.items[index];
    /* Alone, each thread would go through its own lines in order. Records that it looks up are scattered either way. */
    bool has_own_lines = spacing_of(s, inst->sources[0]) > LINE_BYTES && shape_has_bases(source_shape(s->e, inst, 0));
    double bytes_per_cycle = has_own_lines ? 2.5 : 10;
    double each = access_bytes(inst) / bytes_per_cycle + (is_first ? 0.5 : 0);
    return (Cost){fmin(alone.vector, each * s->e->lanes), alone.scalar};
}

static void estimate_block(const Estimator *s, BlockCost *cost, uint32_t index) {
    const Block *block = &s->function->blocks.items[index];
    double turns = cost->visits, idling = 1;
    unsigned depth = 0;
    FOR_EACH (loop, s->function->loops) {
        if (index < loop->header || index > loop->latch || ++depth > DEEPEST_LOOP) continue;
        if (index == loop->header) cost->visits = turns; /* the times that the loop starts */
        turns *= TURNS;
        idling *= has_uneven_turns(s, *loop) && cost->lanes > 1 ? UNEVEN_TURNS : 1;
    }
    Cost sum = {0, 0};
    if (block->next_count == 2) {
        bool is_exit = leaves_loop(s->function, index, MAX(block->next[0], block->next[1]));
        sum = is_unpredictable(s, block) && cost->lanes > 1 ? (Cost){15, is_exit ? 1.5 : 5}
              : branch_diverges(&s->e->divergence, block)   ? (Cost){4, 0.4}
                                                            : (Cost){0.4, 0.4};
    }
    Field *fields =
        find_records(s->e->module, s->function, block, s->e->divergence.shapes, s->e->pointers, s->e->model.is_huge);
    for (size_t i = 0; i < block->insts.count; i++) {
        Cost each = instruction_cost(s, &block->insts.items[i], depth);
        if (fields[i].record) each = field_cost(s, block, fields, i, each);
        sum = (Cost){sum.vector + each.vector, sum.scalar + each.scalar};
    }
    free(fields);
    cost->turns = turns;
    cost->as_vector = turns * idling * sum.vector;
    cost->as_scalars = turns * cost->lanes * sum.scalar;
}

static double latency_of(const Estimator *s, const Inst *inst) {
    if (inst->op == OP_MOV || inst->op == OP_CVTA) return 0;
    if (inst->op == OP_LD) return inst->spaces & SPACE_GLOBAL && spacing_of(s, inst->sources[0]) >= FAR ? 10 : 4;
    if (inst->op == OP_DIV || inst->op == OP_REM || inst->op == OP_SQRT || inst->op == OP_MATH) return 12;
    return type_is(inst->type, T_FLOAT) || inst->op == OP_MUL || inst->op == OP_MAD ? 3 : 1;
}

static void find_invariants(Estimator *s, ScalarRange loop) {
    Bitset changing = bitsets_new(1, s->function->registers.count);
    FOR_EACH_IN_RANGE (inst, s->function, loop)
        for (unsigned i = 0; i < inst->result_count; i++)
            if (inst->results[i]) bitset_add(changing, inst->results[i]);
    FOR_EACH_IN_RANGE (inst, s->function, loop) {
        bool is_invariant = inst_is(inst, PURE) && s->definitions[inst->results[0]] == inst;
        for (unsigned i = 0; i < inst->source_count; i++) is_invariant &= !bitset_has(changing, inst->sources[i].reg);
        if (!is_invariant) continue;
        bitset_remove(changing, inst->results[0]);
        bitset_add(s->invariant, inst->results[0]);
    }
    free(changing.words);
}

/* The cycles that each turn must wait for the last. A vector has the other lanes' work to do meanwhile. */
static double find_recurrence(Estimator *s, ScalarRange loop) {
    enum { WARMING_TURNS = 4 };
    find_invariants(s, loop);
    double longest = 0;
    for (unsigned turn = 0; turn <= WARMING_TURNS; turn++) {
        FOR_EACH_IN_RANGE (inst, s->function, loop) {
            double ready = 0;
            for (unsigned i = 0; i < inst->source_count; i++) ready = fmax(ready, s->ready[inst->sources[i].reg]);
            ready += latency_of(s, inst);
            for (unsigned i = 0; i < inst->result_count; i++) {
                Reg reg = inst->results[i];
                if (!reg || bitset_has(s->invariant, reg)) continue;
                if (turn == WARMING_TURNS) longest = fmax(longest, ready - s->ready[reg]);
                s->ready[reg] = fmax(s->ready[reg], ready);
            }
        }
    }
    FOR_EACH_IN_RANGE (inst, s->function, loop)
        for (unsigned i = 0; i < inst->result_count; i++) s->ready[inst->results[i]] = 0;
    return longest;
}

static bool is_plain_loop(const Estimator *s, ScalarRange loop) {
    unsigned branches = 0;
    FOR_EACH_IN_RANGE (inst, s->function, loop) {
        branches += inst->op == OP_BRANCH;
        if (inst->op == OP_LD || inst->op == OP_ST ? spacing_of(s, inst->sources[0]) <= access_bytes(inst)
                                                   : inst->op == OP_MATH || !inst_is(inst, PURE | ENDS_BLOCK))
            return false;
    }
    return branches == 1;
}

static void adjust_loop(const Estimator *s, BlockCost *costs, ScalarRange loop, double recurrence) {
    BlockCost *header = &costs[loop.first];
    double as_vector = 0, as_scalars = 0, waiting = header->turns * recurrence;
    double share = recurrence <= 1 && header->lanes > 1 && is_plain_loop(s, loop) ? VECTORISED_SHARE : 1;
    for (uint32_t b = loop.first; b <= loop.last; b++) {
        as_vector += costs[b].as_vector;
        as_scalars += costs[b].as_scalars *= share;
    }
    header->as_vector += fmax(0, waiting - as_vector);
    header->as_scalars += fmax(0, waiting * header->lanes - as_scalars);
}

static bool is_innermost(const Function *function, const Loop *loop) {
    FOR_EACH (other, function->loops)
        if (other != loop && other->header >= loop->header && other->latch <= loop->latch) return false;
    return true;
}

BlockCost *estimate_block_costs(const Emitter *e) {
    const Function *function = e->function;
    size_t count = function->registers.count;
    Estimator s = {e,
                   function,
                   sole_definitions(function),
                   xcalloc(count, sizeof(double)),
                   xcalloc(count, sizeof(double)),
                   bitsets_new(1, count),
                   bitsets_new(1, count)};
    find_irregular(&s);
    find_spacings(&s);
    double *recurrences = xcalloc(function->blocks.count, sizeof(double)); /* by header */
    FOR_EACH (loop, function->loops)
        if (is_innermost(function, loop)) recurrences[loop->header] = find_recurrence(&s, blocks_of(*loop));
    BlockCost *costs = xcalloc(function->blocks.count, sizeof(BlockCost));
    double most = fmin(e->lanes, (double)max_threads_of(e->model.block));
    costs[0] = (BlockCost){.visits = 1, .lanes = most};
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        double threads = fmin(costs[b].lanes, most);
        costs[b].visits = fmin(fmin(costs[b].visits, 1), threads);
        costs[b].lanes = threads > 0 ? threads / costs[b].visits : 1;
        pass_on(&s, costs, b);
        estimate_block(&s, &costs[b], b);
    }
    FOR_EACH (loop, function->loops)
        if (is_innermost(function, loop)) adjust_loop(&s, costs, blocks_of(*loop), recurrences[loop->header]);
    free(recurrences);
    free(s.ready);
    free(s.irregular.words);
    free(s.invariant.words);
    free((void *)s.definitions);
    free(s.spacings);
    return costs;
}
