/* steps.h - the steps from clang's unoptimised bitcode to PTX. main.c runs them in order.
 * An optimiser deletes bugs, so nothing here may drop, split or merge an access that the source makes to memory other
 * than a plain local variable, or lose its line. docs/ptx-notes.md has the format of the notes. */
#ifndef HEDDLE_FRONT_STEPS_H
#define HEDDLE_FRONT_STEPS_H

#include "base/text.h"
#include "base/words.h"

#include <llvm-c/TargetMachine.h>

/* nvvm.c: for a module of Numba's, before it is linked. */
void nvvm_adapt(LLVMModuleRef module);

/* link.c: moves `part` into `whole`. false, with an error, if both define something and `part` does not give way. */
bool link_module(LLVMModuleRef whole, LLVMModuleRef part, bool gives_way, Text *errors);
void link_only_if_used(LLVMModuleRef library);   /* before it is linked */
void link_renamed_statics(LLVMModuleRef module); /* for each module, before it is linked */

/* nvcc_rules.c. Both need clang's debug information. */
void rules_warn(LLVMModuleRef module, bool relaxed_constexpr, Text *warnings); /* before inlining */
bool rules_check_limits(LLVMModuleRef module, bool is_cuda, Text *errors);     /* after it */

/* notes.c: names and types of the kernels, their parameters and the variables. Needs clang's debug information. */
void notes_collect(LLVMModuleRef module, Text *notes);
/* The same for `extern __shared__` arrays, which have no debug information. Needs lines_move_to_user. */
void notes_collect_dynamic_shared(LLVMModuleRef module, Text *notes);

/* layouts.c: for --dump. Needs clang's debug information. */
void layouts_collect(LLVMModuleRef module, Text *notes);

/* locals.c: in PTX all locals share one depot, so a note marks each array. This also keeps SROA away from it. */
void locals_mark_arrays(LLVMModuleRef module);
/* Marks the structs with an array inside that SROA had to leave in memory. Needs locals_mark_arrays. */
void locals_mark_structs(LLVMModuleRef module);

/* unset.c. The first needs clang's debug information, and the second locals_mark_structs. */
void unset_declare(LLVMModuleRef module);
void unset_mark(LLVMModuleRef module);
/* first_writes.c: whether it is certain that after the declaration each byte that is read has been written. */
bool is_written_before_read(LLVMModuleRef module, LLVMValueRef array, uint64_t size, LLVMValueRef declaration);

/* members.c */
void members_mark(LLVMModuleRef module); /* needs the declarations, which locals_mark_arrays drops */
void members_test(LLVMModuleRef module); /* after inlining, and before SROA */

/* lifetimes.c */
void lifetimes_keep_names(LLVMModuleRef module); /* needs the declarations too */
void lifetimes_mark(LLVMModuleRef module);       /* after mem2reg, and before inlining */
bool lifetimes_test(LLVMModuleRef module);       /* after SROA, which must run again if it says so */

/* accesses.c */
void accesses_widen_copies(LLVMModuleRef module); /* an aligned 8- or 16-byte copy is one load and one store */
void accesses_tag_loads(LLVMModuleRef module);    /* remembers which loads the source asked for */
void accesses_pin_loads(LLVMModuleRef module);    /* keeps instruction selection from narrowing or dropping those */

/* atomics.c: the __atomic builtins get PTX's orders and fences. */
void atomics_keep_order(LLVMModuleRef module);

/* copy_loops.c: long copies and fills become calls to loops, which take the caller's line when they are inlined. */
void copy_loops_insert(LLVMModuleRef module);
/* Puts such a call before an instruction, to store an integer `count` times. */
void copy_loops_fill(LLVMModuleRef module, LLVMValueRef before, LLVMValueRef to, LLVMValueRef unit, uint64_t count);

/* powers.c: after inlining, powers with the usual constant exponents become products and roots. */
void powers_shorten(LLVMModuleRef module);

/* floats.c: conversions to integers saturate as a GPU's do, and each function follows the -ftz and --use_fast_math of
 * its own file. Before inlining. */
void floats_follow_cuda(LLVMModuleRef module);

/* hazards.c: the operations in the user's own code that C++ leaves undefined for some operands. */
void hazards_tag(LLVMModuleRef module); /* before inlining */
void hazards_tag_conversion(LLVMValueRef instruction, bool is_signed, unsigned bits);
void hazards_add_notes(LLVMModuleRef module); /* after it */

/* calls.c */
void calls_prepare_inlining(LLVMModuleRef module, bool keeps_exported);
void calls_redirect_maths(LLVMModuleRef module); /* the C library's builtins become the back end's __nv_ functions */
/* Adds a compiler-style error for each use of something that nothing defines. Needs lines_move_to_user. */
bool calls_all_resolve(LLVMModuleRef module, Text *errors);

/* inlining.c: marks the functions that this round is to inline, counting from 0. false if that is all the rest. */
bool inlining_plan_round(LLVMModuleRef module, unsigned round);
const char *inlining_passes(LLVMModuleRef module); /* for every round */

/* lines.c: replaces the debug information with bare lines, each from the innermost frame in the user's code. */
void lines_move_to_user(LLVMModuleRef module);

/* clusters.c: `directives` holds the start of a kernel's heading, then what is to follow that heading, and so on. */
void clusters_collect(LLVMModuleRef module, Words *directives);
void clusters_insert(Text *ptx, const Words *directives);

/* emit.c: for the latest architecture that any of the functions was compiled for. NULL on failure. */
LLVMTargetMachineRef emit_target(LLVMModuleRef module, bool contract, Text *errors);
bool emit_ptx(LLVMModuleRef module, LLVMTargetMachineRef target, Text *ptx, Text *errors);

#endif
