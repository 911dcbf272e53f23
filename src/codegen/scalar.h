/* scalar.h - loops, or a whole kernel, that run one thread at a time as scalar code. The lanes that come to such a
 * range of blocks go through it in turn, and then wait where they left it, just as if they had run it together. */
#ifndef HEDDLE_CODEGEN_SCALAR_H
#define HEDDLE_CODEGEN_SCALAR_H

#include "codegen/emitter.h"

typedef struct {
    uint32_t first, last; /* lanes come in only at the first */
    unsigned max_lanes;   /* more than these run as a vector. WARP_SIZE: there is no vector code */
} ScalarRange;

typedef VEC(ScalarRange) ScalarRanges;

#define FOR_EACH_IN_RANGE(inst, function, range)                                                                       \
    for (uint32_t in_range = (range).first; in_range <= (range).last; in_range++)                                      \
        FOR_EACH (inst, (function)->blocks.items[in_range].insts)

static inline ScalarRange blocks_of(Loop loop) { return (ScalarRange){loop.header, loop.latch, 0}; }
static inline bool range_has(ScalarRange range, uint32_t block) { return block >= range.first && block <= range.last; }

/* scalar_plan.c. The caller frees each result. */
ScalarRanges plan_scalar_ranges(const Emitter *e);
Bitset range_exits(const Function *function, ScalarRange range); /* the blocks that it leads to */
Bitset range_results(const Emitter *e, ScalarRange range);       /* the registers that it assigns for them */

/* scalar_costs.c: an estimate for each block, in cycles for each time that a vector starts the kernel */
typedef struct {
    double visits, turns, lanes; /* by a vector, without and with the turns of a loop that it heads; how many are on */
    double as_vector, as_scalars;
} BlockCost;
BlockCost *estimate_block_costs(const Emitter *e);

/* scalar.c: runs the lanes of `e->mask`. Each block that they may go on to has a slot in `waiting` for them. */
void emit_scalar_range(Emitter *e, ScalarRange range, const Value *waiting);

/* control.c */
void begin_instruction(Emitter *e, const Inst *inst);
void emit_operation(Emitter *e, const Inst *inst); /* any that neither branches nor pauses */

#endif
