/* unset.h - follows the bits of local variables that nothing has set, from each OP_UNSET on.
 *
 * A register that they can reach has a shadow, with a bit set for each of its bits that is garbage, and a local array
 * has one in a second half of the frame. The pass comes last, so that the optimiser has already removed every OP_UNSET
 * that is overwritten. Where garbage is used, or leaves the thread, it becomes a taint, and is then judged like any
 * value that nothing wrote. In a trace, that taint's site is the variable's first use. Elsewhere it only says whether
 * the value may be more than a copy.
 *
 * Most arrays are set from the start on, as a stack or a list is, and often only a little way. So until
 * FOLLOW_UNWRITTEN such an array is only watched. It has no shadow and is not filled with garbage. A thread keeps the
 * length of the part that is set, and asks for shadows if it loads from beyond that. */
#ifndef HEDDLE_CHECK_INSTRUMENT_UNSET_H
#define HEDDLE_CHECK_INSTRUMENT_UNSET_H

#include "check/instrument/pipeline.h"

/* For the CPU. Without CHECK_INIT it only drops the stores that fill longer arrays, since a frame starts as garbage. */
void follow_unset(Module *module, Function *function, const PassOptions *options);

/* unset_bits.c. `shadows` has one for each source, and an immediate is a source that is wholly set. */
static inline Operand all_bits_of(Type type) { return immediate(truncate_bits(UINT64_MAX, type_bits(type))); }
Operand has_unset_bits(Builder *builder, Type type, Operand shadow);
/* Assigns those of `results` that are not 0. The instruction is pure, and has not been appended yet. */
void build_unset_bits(Builder *builder, const Inst *inst, const Operand *shadows, const Reg *results);

/* unset_branches.c: a branch on garbage is no use of it if it only chooses between values. */
typedef struct {
    enum {
        BRANCH_DECIDES,
        BRANCH_CHOOSES,   /* the blocks from it up to `end` only compute, in registers and local arrays */
        BRANCH_SHORTCUTS, /* as in `a && b`: block `end` only computes, and may then go the same way */
    } kind;
    uint32_t end;
    int safe_way;    /* the one to take if the condition is garbage, since it shows what difference that makes; or -1 */
    int common_way;  /* of a shortcut: that of block `end` which leads where the other way does */
    uint64_t blocks; /* of a choice: a bit for each, counted from the branch's */
} BranchRole;
BranchRole role_of_branch(const Function *function, uint32_t block);

#endif
