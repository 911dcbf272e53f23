/* unroll.c - see unroll_loops. The copies keep their registers, which split_webs then tells apart. */
#include "ir/liveness.h"
#include "ir/optimise.h"
#include "ir/trips.h"

/* In instructions, over all turns: for any loop, for one that is hard for vector code, and for one whose counter
 * indexes a local array. LLVM unrolls the others well enough. */
enum { MAX_PLAIN_SIZE = 64, MAX_HARD_SIZE = 320, MAX_PROMOTING_SIZE = 1200 };
enum { GUARD_SIZE = 24, ACCESS_SIZE = 3, LIBRARY_SIZE = 24, TOO_LARGE = 1 << 20 };

typedef struct {
    Loop loop;
    Trips trips;
} Choice;

static bool uses_counted_pointer(const Inst *inst, const bool *is_counted) {
    return (inst_is(inst, ACCESS) || inst->op == OP_GUARD) && is_counted[inst->sources[0].reg];
}

/* A pause has a number of its own, by which lanes go on, so it cannot be copied. */
static size_t size_of(const Inst *inst, const bool *is_counted) {
    if (inst->op == OP_MOV || inst->op == OP_JUMP || inst->op == OP_POLL || uses_counted_pointer(inst, is_counted))
        return 0;
    if (inst->op == OP_GUARD) return GUARD_SIZE;
    if (inst->op == OP_MATH || inst->op == OP_ATOM) return LIBRARY_SIZE;
    if (inst_is(inst, ACCESS)) return ACCESS_SIZE;
    return inst_is(inst, PURE | ENDS_BLOCK) ? 1 : TOO_LARGE;
}

/* Unrolled, strided or gathered accesses may turn out to be neighbours, and a counter's test may go. */
static bool is_hard(const Divergence *divergence, const Block *block, const Inst *inst) {
    if (inst->op == OP_BRANCH) return branch_diverges(divergence, block);
    return inst_is(inst, ACCESS) && inst->spaces != SPACE_LOCAL && access_is_scattered(divergence, inst);
}

static uint32_t moved(uint32_t block, Loop loop, uint32_t shift) { return block > loop.latch ? block + shift : block; }

static Block copy_block(Module *module, const Block *original, Choice choice, uint32_t index, unsigned turn) {
    Loop loop = choice.loop;
    uint32_t length = loop.latch + 1 - loop.header;
    Block block = {.next_count = original->next_count};
    FOR_EACH (inst, original->insts)
        if (index != loop.latch || inst == block_end(original)) VEC_ADD(block.insts, inst_copy(module, inst));
    for (unsigned i = 0; i < block.next_count; i++)
        block.next[i] = original->next[i] + length * (original->next[i] > loop.latch ? choice.trips.count : turn);
    bool is_last = turn == choice.trips.count;
    if (index == loop.latch) block.next[0] += length; /* the last is unreachable */
    if (index == choice.trips.test && (is_last || !(choice.trips.undecided >> turn & 1)))
        block_end(&block)->sources[0] = immediate((original->next[0] > loop.latch) == is_last);
    return block;
}

static void copy_inner_loops(Function *function, Loop loop, unsigned count) {
    uint32_t length = loop.latch + 1 - loop.header;
    Loop *old = function->loops.items, *end = old + function->loops.count;
    function->loops.items = NULL;
    function->loops.count = function->loops.capacity = 0;
    for (const Loop *each = old; each < end; each++) {
        bool is_inside = each->header >= loop.header && each->latch <= loop.latch;
        if (!is_inside)
            VEC_ADD(function->loops,
                    (Loop){moved(each->header, loop, count * length), moved(each->latch, loop, count * length)});
        for (uint32_t turn = 0; each->latch == loop.latch && turn <= count; turn++)
            for (const Loop *inner = each + 1; inner < end && inner->latch < loop.latch; inner++)
                VEC_ADD(function->loops, (Loop){inner->header + turn * length, inner->latch + turn * length});
    }
    free(old);
}

static void unroll(Module *module, Function *function, Choice choice) {
    Loop loop = choice.loop;
    Block *old = function->blocks.items;
    size_t count = function->blocks.count;
    function->blocks.items = NULL;
    function->blocks.count = function->blocks.capacity = 0;
    for (uint32_t b = 0; b < count; b++) {
        for (unsigned turn = 0; b == loop.header && turn <= choice.trips.count; turn++)
            for (uint32_t inner = loop.header; inner <= loop.latch; inner++)
                VEC_ADD(function->blocks, copy_block(module, &old[inner], choice, inner, turn));
        if (b >= loop.header && b <= loop.latch) {
            VEC_FREE(old[b].insts);
            continue;
        }
        for (unsigned i = 0; i < old[b].next_count; i++)
            old[b].next[i] = moved(old[b].next[i], loop, choice.trips.count * (loop.latch + 1 - loop.header));
        VEC_ADD(function->blocks, old[b]);
    }
    free(old);
    copy_inner_loops(function, loop, choice.trips.count);
}

bool unroll_loops(Module *module, Function *function, Dim3 block, size_t *budget) {
    if (!function->loops.count) return false;
    Inst **definitions = sole_definitions(function);
    bool *is_counted = find_counted_pointers(module, function);
    Divergence divergence = analyse_divergence(&(WarpModel){.block = block}, function);
    VEC(Choice) choices = {0};
    uint32_t last_known = UINT32_MAX; /* the header of the last loop seen whose count is known */
    for (size_t i = function->loops.count; i--;) {
        Loop loop = function->loops.items[i];
        /* Around a loop that stays, unrolling pays only if it may make that one's count known. */
        bool is_innermost = i + 1 == function->loops.count || function->loops.items[i + 1].header > loop.latch;
        size_t size = 0, limit = is_innermost ? MAX_PLAIN_SIZE : 0;
        const Block *blocks = function->blocks.items;
        for (const Block *each = &blocks[loop.header]; each <= &blocks[loop.latch]; each++) {
            FOR_EACH (inst, each->insts) {
                size += size_of(inst, is_counted);
                if (is_innermost && is_hard(&divergence, each, inst)) limit = MAX(limit, MAX_HARD_SIZE);
                if (uses_counted_pointer(inst, is_counted)) limit = MAX_PROMOTING_SIZE;
            }
        }
        limit = MIN(limit, *budget);
        if (size > limit || last_known <= loop.latch) continue;
        Trips trips = count_trips(function, definitions, loop, block);
        if (trips.is_known) last_known = loop.header;
        if (!trips.is_known || size * trips.count > limit) continue;
        *budget -= size * trips.count;
        VEC_ADD(choices, (Choice){loop, trips});
    }
    free((void *)definitions);
    free(is_counted);
    divergence_free(&divergence);
    FOR_EACH (choice, choices) unroll(module, function, *choice); /* the last first, so the others stay in place */
    bool changed = choices.count;
    VEC_FREE(choices);
    return changed;
}
