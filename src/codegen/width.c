/* width.c - how many lanes a vector has. With 32, each value takes several registers, whose independent work hides
 * latency. With fewer, less is spilled, and lanes wait for fewer others. This estimates the cycles of each choice. */
#include "codegen/emitter.h"
#include "ir/independence.h"

enum { WORD_BITS = 32, TURNS_PER_LOOP = 8, DEEPEST_LOOP = 6, SPARE_REGISTERS = 2 };
/* In operations: among how many a processor finds independent ones, and how many it keeps decoded. */
enum { WINDOW = 200, DECODED = 3000 };
enum { MASK_LATENCY = 8, PARTING_CYCLES = 3, PART_CYCLES = 4, HOOK_CYCLES = 30 };
static const double SCALAR_CYCLES = 0.15, BLEND_CYCLES = 0.5, SPILL_CYCLES = 0.8, DECODING_CYCLES = 0.4;
/* How much longer a loop takes if twice as many lanes wait for each other in it. */
static const double IDLING = 1.1;
/* What halving must promise. It is doubtful if it leaves one register for each value, so that any latency shows, or
 * if it separates runs, which often share work. */
static const double MIN_GAIN = 1.06, MIN_DOUBTFUL_GAIN = 1.12;

typedef struct {
    double cycles, latency; /* for each register's worth of lanes; until the result is there */
} Cost;

typedef struct {
    const Target *target;
    const Site *sites;
    const Function *kernel;
    WarpModel model;
    Divergence divergence;
    double *ready, mask_ready; /* when each register has its value, and the mask */
} Estimate;

/* Of one turn of a loop, less its inner loops, for one vector. */
typedef struct {
    double work, path;         /* in cycles */
    double operations, spills; /* on registers */
    bool lanes_part;
} Turn;

static bool is_varying(const Estimate *s, Reg reg) { return reg && s->divergence.shapes[reg].kind == SHAPE_VARYING; }

static unsigned vectors_of(const Estimate *s, unsigned bits) {
    return MAX(1, MAX(bits, WORD_BITS) * warp_lanes(&s->model) / s->target->vector_bits);
}

static unsigned scalars_of(const Estimate *s, Reg reg) {
    return s->divergence.shapes[reg].kind == SHAPE_UNIFORM ? 1 : warp_lanes(&s->model) / warp_run_length(&s->model);
}

static unsigned registers_held(const Estimate *s, Reg reg) {
    Type type = s->kernel->registers.items[reg];
    if (!is_varying(s, reg)) return reg && type_is(type, T_FLOAT) ? scalars_of(s, reg) : 0; /* broadcast */
    return type == TY_PRED && s->target->has_masks ? 0 : vectors_of(s, type_bits(type));
}

static Cost cost_of(const Estimate *s, const Inst *inst) {
    bool is_real = type_is(inst->type, T_FLOAT);
    switch (inst->op) {
    case OP_MOV: return (Cost){0, 0};
    case OP_DIV:
    case OP_REM:
    case OP_RCP:
    case OP_SQRT: return (Cost){5, 15};
    case OP_SHF: return s->target->has_masks ? (Cost){0.5, 1} : (Cost){1, 2};
    case OP_RSQRT: return (Cost){3, 20};
    case OP_MATH: return (Cost){12, 60};
    case OP_ATOM: return (Cost){40, 20};
    case OP_LD:
    case OP_ST: {
        Shape address = shape_of_operand(s->divergence.shapes, inst->sources[0]);
        double elements = access_elements(inst);
        if (!shape_has_bases(address)) return (Cost){8 * elements, 25};
        bool has_gaps = address.stride && address.stride != access_bytes(inst);
        return has_gaps ? (Cost){2.5 * elements, 12} : (Cost){0.5 * elements, 8};
    }
    default: return is_real || inst->op == OP_MUL ? (Cost){0.45, 4} : (Cost){0.3, 1};
    }
}

/* A move costs nothing, unless it is what keeps a value for the next block. */
static bool is_carried(const Estimate *s, const Block *block, Reg reg) {
    return block->next_count == 1 && bitset_has(bitset_row(s->divergence.live, block->next[0]), reg);
}

/* The results of a block's instructions that must go to memory, because the registers are full. */
static double spilled_results(const Estimate *s, const Block *block) {
    double available = (s->target->has_avx2_only ? 16 : 32) - SPARE_REGISTERS, spilled = 0;
    Bitset live = bitsets_new(1, s->kernel->registers.count);
    unsigned held = 0;
    for (unsigned i = 0; i < block->next_count; i++) bitset_merge(live, bitset_row(s->divergence.live, block->next[i]));
    FOR_EACH_BIT (reg, live) held += registers_held(s, reg);
    for (const Inst *inst = block_end(block) + 1; inst-- > block->insts.items;) {
        double share = held > available && (inst->op != OP_MOV || is_carried(s, block, inst->results[0]))
                           ? 1 - available / held
                           : 0;
        for (unsigned i = 0; i < inst->result_count; i++) {
            if (!bitset_has(live, inst->results[i])) continue;
            spilled += share * registers_held(s, inst->results[i]);
            held -= registers_held(s, inst->results[i]);
            bitset_remove(live, inst->results[i]);
        }
        for (unsigned i = 0; i < inst->source_count; i++)
            if (bitset_add(live, inst->sources[i].reg)) held += registers_held(s, inst->sources[i].reg);
    }
    free(live.words);
    return spilled;
}

static void add_instruction(Estimate *s, uint32_t block, const Inst *inst, Turn *turn) {
    Cost cost = cost_of(s, inst);
    Reg result = inst->result_count ? inst->results[0] : 0;
    bool is_vector = is_varying(s, result) || inst->op == OP_ST || inst->op == OP_ATOM;
    unsigned vectors = vectors_of(s, type_bits(inst->type));
    double start = 0;
    for (unsigned i = 0; i < inst->source_count; i++) start = MAX(start, s->ready[inst->sources[i].reg]);
    if (inst->op == OP_GUARD) {
        turn->work += s->sites[inst->site].spaces == SPACE_LOCAL ? PARTING_CYCLES : HOOK_CYCLES;
    } else if (is_vector) {
        turn->work += cost.cycles * vectors;
        turn->operations += MAX(1, 2 * cost.cycles) * vectors * (inst->op != OP_MOV);
    } else {
        turn->work += result && inst->op != OP_MOV ? SCALAR_CYCLES * scalars_of(s, result) : 0;
    }
    if (result && bitset_has(bitset_row(s->divergence.awaited, block), result)) {
        start = MAX(start, s->mask_ready) + 1;
        turn->work += BLEND_CYCLES * vectors;
    }
    if (inst->op == OP_BRANCH && branch_diverges(&s->divergence, &s->kernel->blocks.items[block])) {
        s->mask_ready = MAX(s->mask_ready, start + MASK_LATENCY);
        turn->work += PARTING_CYCLES;
        turn->lanes_part = true;
    }
    for (unsigned i = 0; i < inst->result_count; i++)
        if (inst->results[i]) s->ready[inst->results[i]] = is_vector ? start + cost.latency : 0;
    turn->path = MAX(turn->path, start + cost.latency);
}

static unsigned depth_of(const Function *kernel, uint32_t block) {
    unsigned depth = 0;
    FOR_EACH (loop, kernel->loops) depth += block >= loop->header && block <= loop->latch;
    return depth;
}

static double overlapped(double a, double b) { return MAX(a, b) + MIN(a, b) / 4; }

/* A second turn shows how long each must wait for the one before. */
static double cycles_of_turn(Estimate *s, Loop loop, unsigned depth, bool *lanes_part) {
    Turn turns[2] = {0};
    memset(s->ready, 0, s->kernel->registers.count * sizeof *s->ready);
    s->mask_ready = 0;
    for (uint32_t pass = 0; pass < COUNT_OF(turns); pass++) {
        for (uint32_t b = loop.header; b <= loop.latch; b++) {
            if (depth_of(s->kernel, b) != depth) continue;
            FOR_EACH (inst, s->kernel->blocks.items[b].insts) add_instruction(s, b, inst, &turns[pass]);
            if (!pass) turns[0].spills += spilled_results(s, &s->kernel->blocks.items[b]);
        }
    }
    Turn turn = turns[0];
    *lanes_part = turn.lanes_part;
    double busy = overlapped(turn.work, SPILL_CYCLES * turn.spills), length = turn.operations + 2 * turn.spills;
    if (length > DECODED) busy = MAX(busy, DECODING_CYCLES * length);
    double waiting = MAX(depth ? turns[1].path - turn.path : 0, turn.path * MIN(1, turn.operations / WINDOW));
    return overlapped(busy, waiting);
}

static double cycles_of_warp(Estimate *s) {
    const Function *kernel = s->kernel;
    unsigned lanes = warp_lanes(&s->model);
    bool lanes_part = false;
    double total = PART_CYCLES + cycles_of_turn(s, (Loop){0, (uint32_t)kernel->blocks.count - 1}, 0, &lanes_part);
    FOR_EACH (loop, kernel->loops) {
        unsigned depth = depth_of(kernel, loop->header);
        double cycles = cycles_of_turn(s, *loop, depth, &lanes_part);
        for (unsigned i = 0; i < MIN(depth, DEEPEST_LOOP); i++) cycles *= TURNS_PER_LOOP;
        for (unsigned together = SHORTEST_RUN; lanes_part && together < lanes; together *= 2) cycles *= IDLING;
        total += cycles;
    }
    return total * WARP_SIZE / lanes;
}

static Divergence analyse(const Emitter *e, WarpModel *model, const Function *kernel) {
    model->longest_run = 0;
    return is_baseline(e) ? analyse_divergence(model, kernel) : analyse_in_best_runs(model, kernel);
}

static void take_width(Emitter *e, WarpModel model, Divergence divergence) {
    divergence_free(&e->divergence);
    e->model = model;
    e->divergence = divergence;
}

static void take_cheapest(Emitter *e, const Function *kernel, unsigned fewest) {
    Estimate s = {e->target, e->module->sites.items, kernel,
                  e->model,  e->divergence,          xcalloc(kernel->registers.count, sizeof(double)),
                  0};
    double least = cycles_of_warp(&s);
    for (s.model.lanes = WARP_SIZE / 2; s.model.lanes >= fewest; s.model.lanes /= 2) {
        s.divergence = analyse(e, &s.model, kernel);
        double cycles = cycles_of_warp(&s);
        bool is_doubtful = s.model.lanes == fewest || warp_run_length(&e->model) < warp_lanes(&e->model);
        if (cycles * (is_doubtful ? MIN_DOUBTFUL_GAIN : MIN_GAIN) > least || s.divergence.splits) {
            divergence_free(&s.divergence);
            break;
        }
        take_width(e, s.model, s.divergence);
        least = cycles;
    }
    free(s.ready);
}

/* The baseline tier keeps hardly anything in registers, so the least code is also its fastest. Stress takes turns at
 * the widths, by the kernel's length. */
void choose_width(Emitter *e, const Function *kernel) {
    bool is_stressed = e->variant.flags & VARIANT_STRESSED;
    e->divergence = analyse(e, &e->model, kernel);
    OriginSet race_free = e->variant.flags & VARIANT_RACY ? 0 : e->variant.proved;
    if (e->model.plain || (is_baseline(e) && guards_some_accesses(e->variant) && !is_stressed) ||
        !lanes_are_independent(e->module, kernel, &e->model, &e->divergence, race_free))
        return;
    unsigned fewest = MAX(SHORTEST_RUN, e->target->vector_bits / WORD_BITS);
    if (!is_stressed && !is_baseline(e)) {
        take_cheapest(e, kernel, fewest);
        return;
    }
    WarpModel model = e->model;
    model.lanes = is_stressed && kernel->blocks.count % 3 == 0 ? WARP_SIZE / 2 : fewest;
    Divergence divergence = analyse(e, &model, kernel);
    if (divergence.splits)
        divergence_free(&divergence);
    else
        take_width(e, model, divergence);
}
