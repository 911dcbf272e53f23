/* optimise.h - what is worth doing to one thread's program before it becomes masked vector code, in which LLVM can no
 * longer see it. It runs once the checks are in, so the copies of an access share its site and findings stay the same.
 * Every step keeps the blocks in their order, and so keeps where lanes meet again. */
#ifndef HEDDLE_IR_OPTIMISE_H
#define HEDDLE_IR_OPTIMISE_H

#include "ir/divergence.h"

/* Needs order_blocks, and no taint. */
void optimise(Module *module, Function *function, Dim3 block);
/* Only the steps that take code away, which save more compiling than they cost. */
void shorten(Module *module, Function *function);

/* The steps. Those that return a bool say whether they changed anything. */

/* Takes the branches on constants, drops what is then unreachable, and joins blocks that always follow each other. */
bool join_blocks(Function *function);

/* Gives a register a new name for each set of its assignments that reach common uses. */
void split_webs(Function *function);

/* Folds constants, copies and identities, and reuses what was already computed or loaded. */
void fold_values(Module *module, Function *function);

/* Turns each local variable that is only reached at constant offsets into registers. */
bool promote_locals(Module *module, Function *function);
/* By Reg: whether it points into a local variable that unrolling may free for promote_locals. The caller frees it. */
bool *find_counted_pointers(const Module *module, const Function *function);
/* Sets the `frame_span` of the accesses to the local variables that remain. */
void mark_frame_spans(Module *module, Function *function);

/* Whether it holds the first values of a local array, and the program has no name for it. */
bool is_initialiser(const Variable *variable);
/* By local array: one more than the initialiser that it always equals, or 0. It must run before anything is folded. The
 * caller frees the table. */
uint32_t *find_tables(Module *module, const Function *function);
/* Has those arrays' loads go to their initialisers, and drops the copying. It clears `tables`. */
bool read_tables_in_place(Module *module, Function *function, Dim3 block, uint32_t *tables);

/* Replaces the innermost loops that are worth it by a copy for each turn. `budget` is the growth still allowed. */
bool unroll_loops(Module *module, Function *function, Dim3 block, size_t *budget);

/* Where each lane walks along a row of its own, takes several turns at once, whose accesses can then move together. */
bool unroll_row_walks(Module *module, Function *function, Dim3 block);

/* Turns short branches on which the lanes' data decide into selects, and chains of such tests into one branch. */
bool make_selects(Module *module, Function *function, Dim3 block);

/* Moves the gathers whose values a loop does not change in front of it. LLVM does that only for simpler loads. */
bool hoist_gathers(Module *module, Function *function, Dim3 block);

/* Where the accumulators of a wgmma are a local array, loads and stores each just as its product is added. Otherwise
 * all of them would be copied aside, before and after. */
void add_sums_in_place(Module *module, Function *function);

static inline bool is_plain_load(const Inst *inst) { return inst->op == OP_LD && !inst->mods; }

/* Its lanes may touch neither the same bytes nor consecutive ones. */
static inline bool access_is_scattered(const Divergence *divergence, const Inst *access) {
    Shape shape = shape_of_operand(divergence->shapes, access->sources[0]);
    return !shape_has_bases(shape) || (shape.stride && shape.stride != access_bytes(access));
}

#endif
