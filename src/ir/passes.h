/* passes.h - the steps that take a kernel from the parser to a back end, which check/instrument/pipeline.c runs. */
#ifndef HEDDLE_IR_PASSES_H
#define HEDDLE_IR_PASSES_H

#include "ir/ir.h"

/* What every pass must leave true of its blocks and instructions. */
bool function_is_well_formed(const Function *function);
/* false: `error` names the first instruction that is malformed or that the CPU lacks. */
bool verify_function(const Module *module, const Function *function, Text *error);

/* Whether its operands and modifiers are ones that heddle knows it to have. */
bool inst_is_valid(const Function *function, const Inst *inst);

/* Puts the functions that it calls into the kernel, but for those that recurse. A library's lines give way to the
 * call's. Only for PTX that heddle's front end did not make. */
void inline_calls(Module *module, Function *kernel);

/* nvcc keeps all of a function's local arrays in one variable, and reaches each by adding its offset to that. This
 * gives each an OP_LOCAL, with the padding after it counted in. */
void split_depot(Module *module, Function *function);

/* For the CPU: a load from a fixed place in a kernel's parameter becomes OP_ARGUMENT. */
void read_members(Module *module, Function *function);
void build_arguments(Builder *builder, const Inst *load, uint32_t offset); /* in place of the load */

/* Where several threads load the same global bytes and a predicate lets only one of them use the value, as in Triton's
 * code, the others no longer load it, nor follow the branches that it decides. */
void skip_repeated_loads(Module *module, Function *kernel);

/* Turns each call through a pointer into a choice among direct calls. */
void expand_dispatch(Module *module, Function *function);

/* Makes the block's shape constant, propagates copies and constants, and removes computation that is never used. */
void simplify(Module *module, Function *function, Dim3 block);
void remove_dead_code(Function *function);

/* Drops empty and unreachable blocks, ends a block after each barrier and collective, gives each loop one latch,
 * and orders the blocks so that only latches jump backwards. Later passes keep the blocks as they are. */
void order_blocks(Function *function);
const Loop *innermost_loop(const Function *function, uint32_t block); /* around an ordered block, or NULL */

/* Gives a value that outlives its loop a second register for that. Lanes leave a loop at different times, so the second
 * varies, while the first can stay uniform or affine and need not keep the lanes that have left. */
void separate_loop_results(Module *module, Function *function);

/* Sets `spaces` of each access that names none. */
void infer_spaces(Module *module, Function *function);

/* Closes each loop that may wait for another thread with OP_YIELD, and marks the loads that it polls with. */
void mark_waiting_loops(Module *module, Function *kernel);

/* Marks the stores and atomic sums to buffers that the kernel never reads, and the accesses that can follow such a sum.
 * An access's `index` gets FOLLOWS_SUM, or one more than its pointer's offset in the arguments. */
void mark_unobserved(Module *module, Function *kernel);
enum { FOLLOWS_SUM = 1 << 30 };
static inline uint32_t argument_mark(const Inst *access) { return access->index & ~(uint32_t)FOLLOWS_SUM; }
static inline bool is_privatised(const Inst *inst) { return inst->op == OP_ATOM && argument_mark(inst); }

/* Closes each loop with OP_POLL. */
void make_loops_interruptible(Module *module, Function *function);

/* For the CPU, once the checks are in. Copies happen at once there, so the waits for them go unless the checker needs
 * them, and an arrival at an mbarrier gets the steps that end a phase. */
void lower_async(Module *module, Function *function);

/* Gives each barrier and collective a site. */
void number_pauses(Module *module, Function *function);

/* HEDDLE_PRINT_IR: `all`, or names of passes with commas between them. NULL if it is not set. */
const char *passes_to_print(void);
/* Prints the function if that was asked for. With HEDDLE_VERIFY_IR=1, aborts if the pass left it malformed. */
void after_pass(const Module *module, const Function *function, const char *pass);

#endif
