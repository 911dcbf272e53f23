/* turns.c - follows many turns of a loop at once. What the last turn added to each register is guessed to be added by
 * every turn, and becomes its slope along an axis that counts them. One turn with those values then stands for all, if
 * it confirms the guess. Where turns would branch differently, the axis is shortened and the turn starts again. */
#include "check/prove/interpreter.h"

#include <string.h>

enum { MIN_TURNS = 3, MAX_TURNS = 1 << 24, MAX_SHORTENINGS = 8, MAX_DOUBLINGS = 12 };
#define MAX_REACH (1LL << 29) /* of an induction variable, so that it can wrap only once */

typedef enum { TURNS_TAKEN, TURNS_TOO_FEW, TURNS_UNLIKE } Outcome;

/* What a turn that fails must put back. It may leave threads waiting outside that were uncertain anyway. */
typedef struct {
    Doubts doubts;
    bool has_lost_order, is_brief;
    size_t events;
    double steps_saved;
    LoopProgress progress;
    uint8_t active[MAX_BLOCK_THREADS];
    uint32_t last_certain[MAX_BLOCK_THREADS];
} Checkpoint;

static void list_registers(Interpreter *in, const Loop *loop, LoopHistory *history) {
    const Slice *slice = in->analysis->slice;
    Bitset seen = bitsets_new(1, in->function->registers.count);
    for (uint32_t b = loop->header; b <= loop->latch; b++)
        FOR_EACH (inst, in->function->blocks.items[b].insts)
            for (unsigned i = 0; i < inst->result_count; i++) {
                Reg reg = inst->results[i];
                if (bitset_has(slice->needed, reg) && bitset_add(seen, reg))
                    VEC_ADD(history->registers,
                            (LoopRegister){reg, .is_carried = bitset_has(bitset_row(slice->live, loop->header), reg)});
            }
    free(seen.words);
    history->has_registers = true;
}

void free_histories(Interpreter *in) {
    for (size_t n = 0; n < in->function->loops.count; n++) VEC_FREE(in->histories[n].registers);
}

static bool is_awaited(const Interpreter *in, Reg reg) {
    FOR_EACH_BIT (block, in->pending)
        if (bitset_has(bitset_row(in->analysis->slice->live, block), reg)) return true;
    return false;
}

static void remember(Interpreter *in, LoopRegister *r) {
    symbolic_forget(&r->earlier);
    if (!in->registers[r->reg].is_known || !(r->is_carried || is_awaited(in, r->reg))) return;
    if (!r->earlier.at) r->earlier.at = take_row(in);
    symbolic_copy(&in->scope, &r->earlier, &in->registers[r->reg]);
}

static unsigned bits_of(const Interpreter *in, Reg reg) { return type_bits(in->function->registers.items[reg]); }

static bool says_nothing(const Interpreter *in, Reg reg) {
    const Symbolic *value = &in->registers[reg];
    unsigned bits = bits_of(in, reg);
    if (value->is_known && bits == 1) return !value->varies && value->at[0] == TRUTH_MAYBE;
    return !value->is_known || (bits < 64 && value->spread >= (1LL << bits) - 1);
}

/* Whether it is now its earlier value plus one number in all active threads, with `slope` along the axis. */
static bool find_delta(const Interpreter *in, const LoopRegister *r, unsigned axis, int64_t slope, int64_t *delta) {
    const Symbolic *now = &in->registers[r->reg], *earlier = &r->earlier;
    unsigned bits = bits_of(in, r->reg) == 1 ? 64 : bits_of(in, r->reg);
    bool is_alike = now->is_known && earlier->is_known && now->origin == earlier->origin &&
                    now->spread == earlier->spread && (!now->spread || now->stride == earlier->stride);
    for (unsigned i = 0; i < ALL_AXES && is_alike; i++)
        is_alike = !truncate_bits((uint64_t)(now->slopes[i] - (i == axis ? slope : earlier->slopes[i])), bits);
    for (unsigned t = 0, found = 0; t < in->scope.threads && is_alike; t++) {
        if (!in->active[t]) continue;
        int64_t difference = sign_extend((uint64_t)(symbolic_at(now, t) - symbolic_at(earlier, t)), bits);
        is_alike = !found++ || difference == *delta;
        *delta = difference;
        if (!now->varies && !earlier->varies) break;
    }
    return is_alike;
}

/* Returns the most turns to try, and says whether some register's value must be given up. */
static uint32_t guess_deltas(Interpreter *in, LoopHistory *history, unsigned axis, bool *loses) {
    int64_t turns = MAX_TURNS;
    FOR_EACH (r, history->registers) {
        bool is_telling = r->is_carried && !says_nothing(in, r->reg);
        r->is_induction = is_telling && find_delta(in, r, axis, 0, &r->delta) && r->delta > -MAX_REACH &&
                          r->delta < MAX_REACH && (!r->delta || (bits_of(in, r->reg) > 1 && !is_awaited(in, r->reg)));
        *loses |= is_telling && !r->is_induction;
        if (r->is_induction && r->delta) turns = MIN(turns, MAX_REACH / llabs(r->delta));
        remember(in, r);
    }
    return (uint32_t)turns;
}

static bool run_as_guessed(Interpreter *in, size_t n, const Checkpoint *start, unsigned axis) {
    FOR_EACH (r, in->histories[n].registers) {
        if (r->is_induction) in->registers[r->reg].slopes[axis] = r->delta;
        if (r->is_carried && !r->is_induction) symbolic_forget(&in->registers[r->reg]);
    }
    if (!run_turn(in, &in->function->loops.items[n]) || memcmp(in->active, start->active, in->scope.threads) != 0)
        return false;
    int64_t delta = 0;
    FOR_EACH (r, in->histories[n].registers)
        if (r->is_induction && !(find_delta(in, r, axis, r->delta, &delta) && delta == r->delta)) return false;
    return true;
}

static void go_back(Interpreter *in, size_t n, const Checkpoint *start) {
    Analysis *analysis = in->analysis;
    const Loop *loop = &in->function->loops.items[n];
    analysis->doubts = start->doubts;
    analysis->has_lost_order = start->has_lost_order;
    analysis->is_brief = start->is_brief;
    analysis->events.count = start->events;
    analysis->steps_saved = start->steps_saved;
    for (size_t i = n + 1; i < in->function->loops.count; i++)
        if (is_inside(loop, in->function->loops.items[i].header))
            in->loops[i] = (LoopProgress){.entered_at = analysis->steps};
    in->loops[n] = start->progress;
    for (uint32_t b = loop->header; b <= loop->latch; b++) bitset_remove(in->pending, b);
    memcpy(in->active, start->active, in->scope.threads);
    memcpy(in->last_certain, start->last_certain, in->scope.threads * sizeof *in->last_certain);
    FOR_EACH (r, in->histories[n].registers) symbolic_copy(&in->scope, &in->registers[r->reg], &r->earlier);
}

/* Threads that may have left did so in any of the turns. */
static void go_to_last_turn(Interpreter *in, const LoopHistory *history, unsigned axis) {
    FOR_EACH (r, history->registers) {
        Symbolic *value = &in->registers[r->reg];
        if (!value->slopes[axis]) continue;
        for (unsigned t = 0; t < symbolic_count(&in->scope, value); t++)
            value->at[t] += value->slopes[axis] * (in->part.axes[axis].count - 1);
        value->slopes[axis] = 0;
        if (is_awaited(in, r->reg)) symbolic_forget(value);
    }
}

/* Less than following each turn would show is accepted only where that cannot be done. */
static Outcome try_turns(Interpreter *in, size_t n, const Checkpoint *start) {
    Analysis *analysis = in->analysis;
    LoopHistory *history = &in->histories[n];
    unsigned axis = MAX_AXES + analysis->open_loops - 1;
    OpenLoop *open = &in->open[analysis->open_loops - 1];
    uint64_t usual_vague = analysis->vague_accesses - history->vague_before;
    bool loses = false, is_doubtful = start->progress.state == LOOP_DOUBTFUL;
    uint32_t *turns = &in->part.axes[axis].count, most = *turns = guess_deltas(in, history, axis, &loses);
    Cut *cut = in->scope.cut;
    for (unsigned tries = 0; tries < MAX_SHORTENINGS; tries++) {
        if (*turns < MIN_TURNS) return TURNS_TOO_FEW;
        uint64_t steps = analysis->steps, vague = analysis->vague_accesses;
        open->was_left = false;
        bool is_confirmed = run_as_guessed(in, n, start, axis) && analysis->has_lost_order == start->has_lost_order;
        steps = analysis->steps - steps;
        bool is_vaguer = loses || analysis->vague_accesses - vague > usual_vague ||
                         memcmp(&analysis->doubts, &start->doubts, sizeof start->doubts) != 0;
        bool is_acceptable = is_doubtful ? *turns < most : !is_vaguer || steps * *turns > in->steps_before_skipping / 4;
        if (is_confirmed && is_acceptable) {
            analysis->steps_saved += ((double)steps + analysis->steps_saved - start->steps_saved) * (*turns - 1);
            go_to_last_turn(in, history, axis);
            return TURNS_TAKEN;
        }
        go_back(in, n, start);
        if (!cut->count || cut->axis != axis) break;
        *turns = cut->count;
        *cut = (Cut){0};
    }
    return TURNS_UNLIKE;
}

static Outcome open_loop(Interpreter *in, size_t n) {
    Analysis *analysis = in->analysis;
    Checkpoint start = {analysis->doubts,       analysis->has_lost_order, analysis->is_brief,
                        analysis->events.count, analysis->steps_saved,    .progress = in->loops[n]};
    memcpy(start.active, in->active, in->scope.threads);
    memcpy(start.last_certain, in->last_certain, in->scope.threads * sizeof *in->last_certain);
    Axis *axis = &in->part.axes[MAX_AXES + analysis->open_loops];
    OpenLoop *open = &in->open[analysis->open_loops++];
    open->loop = &in->function->loops.items[n];
    memcpy(open->certain, in->certain, in->scope.threads);
    Outcome outcome = try_turns(in, n, &start);
    if (outcome == TURNS_TAKEN)
        repeat_events(analysis, start.events, axis->count);
    else
        analysis->open_loops--;
    axis->count = 1;
    return outcome;
}

bool take_turns(Interpreter *in, size_t n) {
    LoopHistory *history = &in->histories[n];
    LoopProgress *progress = &in->loops[n];
    uint32_t due = 2U << MIN(history->failures, MAX_DOUBLINGS);
    if (in->analysis->open_loops == LOOP_AXES) return false;
    if (!history->has_registers) list_registers(in, &in->function->loops.items[n], history);
    if (++progress->turns == due - 1) {
        FOR_EACH (r, history->registers) remember(in, r);
        history->vague_before = in->analysis->vague_accesses;
    }
    if (progress->turns < due) return !history->failures || history->is_short;
    Outcome outcome = open_loop(in, n);
    progress->turns = 0;
    if (in->scope.cut->count) return true; /* that was for the grid, or for a loop around this one */
    history->failures = outcome == TURNS_TAKEN ? 0 : history->failures + 1;
    history->is_short = outcome == TURNS_TOO_FEW;
    return outcome != TURNS_UNLIKE;
}
