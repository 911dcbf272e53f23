/* loop_hints.c - tells LLVM which loops to unroll, where it would choose otherwise. */
#include "codegen/emitter.h"

enum { MAX_SHUFFLING_SIZE = 24, MAX_ROTATING_SIZE = 100, MIN_ROTATED = 3, ROTATING_TURNS = 4 };

/* A count of 0 is left out. */
static void mark_with_count(Emitter *e, Label latch, const char *wish, unsigned count) {
    LLVMMetadataRef words[] = {LLVMMDStringInContext2(e->context, wish, strlen(wish)),
                               LLVMValueAsMetadata(constant(e, 32, count))};
    LLVMMetadataRef parts[] = {LLVMTemporaryMDNode(e->context, NULL, 0),
                               LLVMMDNodeInContext2(e->context, words, count ? 2 : 1)};
    LLVMMetadataRef loop = LLVMMDNodeInContext2(e->context, parts, COUNT_OF(parts));
    LLVMMetadataReplaceAllUsesWith(parts[0], loop);
    set_metadata(e, LLVMGetLastInstruction(latch), "llvm.loop", LLVMMetadataAsValue(e->context, loop));
}

void mark_loop(Emitter *e, Label latch, const char *wish) { mark_with_count(e, latch, wish, 0); }

void forbid_unrolling(Emitter *e, Label latch) { mark_loop(e, latch, "llvm.loop.unroll.disable"); }

/* How many vectors end a turn with what another began it with, as a hash's state or a sliding window does. */
static unsigned rotated_values(const Emitter *e, const Block *header, const Block *latch) {
    Reg *copied = xcalloc(e->function->registers.count, sizeof(Reg)); /* by Reg: the one that had its value at first */
    Bitset live = bitset_row(e->divergence.live, latch->next[0]);
    unsigned count = 0;
    FOR_EACH_BIT (reg, live) copied[reg] = reg;
    for (const Block *block = header; block <= latch; block++)
        FOR_EACH (inst, block->insts)
            for (unsigned i = 0; i < inst->result_count; i++)
                copied[inst->results[i]] = inst->op == OP_MOV ? copied[inst->sources[0].reg] : 0;
    FOR_EACH_BIT (reg, live) count += copied[reg] && copied[reg] != reg && shape_has_vector(e->divergence.shapes[reg]);
    free(copied);
    return count;
}

/* Unrolled, a reduction's shuffles have constant lanes, and values that are handed on need no moves. */
void ask_to_unroll(Emitter *e) {
    const Block *latch = &e->function->blocks.items[e->block], *header = &e->function->blocks.items[latch->next[0]];
    size_t size = 0;
    bool shuffles = false, is_straight = true;
    if (header > latch || !is_all_ones(e->mask)) return;
    for (const Block *block = header; block <= latch; block++) {
        size += block->insts.count;
        shuffles |= block_pause(block) && block_pause(block)->op == OP_SHFL;
        is_straight &= !block_pause(block) && !branch_diverges(&e->divergence, block);
    }
    Label here = LLVMGetInsertBlock(e->builder);
    if (shuffles && size <= MAX_SHUFFLING_SIZE)
        mark_loop(e, here, "llvm.loop.unroll.full");
    else if (is_straight && size <= MAX_ROTATING_SIZE && rotated_values(e, header, latch) >= MIN_ROTATED)
        mark_with_count(e, here, "llvm.loop.unroll.count", ROTATING_TURNS);
}
