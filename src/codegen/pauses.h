/* pauses.h - how lanes stop at a barrier, a collective or a yield, and go on later: the values that they still need
 * are kept in their warp's state, or recomputed if that is cheap. */
#ifndef HEDDLE_CODEGEN_PAUSES_H
#define HEDDLE_CODEGEN_PAUSES_H

#include "codegen/emitter.h"

typedef struct {
    Inst **definitions;
    uint8_t *costs;                   /* by Reg: instructions that recompute it; 0 if it is not known yet */
    uint32_t *scalar_at, *vector_at;  /* by Reg: offsets in a group, a part or the common values; in a part */
    Bitset changed;                   /* a row for each block: what may have been assigned since lanes last went on */
    uint32_t parts_start, part_bytes; /* after the groups, each part of a warp has its vectors, then its scalars */
    uint32_t vector_bytes;
} SavedState;

/* The instruction at which lanes may stop before they leave the block, or NULL. */
const Inst *real_pause(const Emitter *e, const Block *block);
/* Also fills in the sizes in the emitter's KernelInfo. */
SavedState plan_saved_state(Emitter *e);
void saved_state_free(SavedState *state);
void emit_pause(Emitter *e, const SavedState *state, const Block *block);
void emit_resumption(Emitter *e, const SavedState *state, const Block *block);

#endif
