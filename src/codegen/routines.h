/* routines.h - keeps long kernels quick to compile in the baseline tier.
 * LLVM's time goes into selecting vector instructions, and a long kernel repeats a few hundred operations on different
 * registers. So each operation becomes a function of the slots and values that it uses, and LLVM merges equal ones.
 * What is left of the kernel is scalar code, which its fast selector takes. */
#ifndef HEDDLE_CODEGEN_ROUTINES_H
#define HEDDLE_CODEGEN_ROUTINES_H

#include "codegen/emitter.h"

/* What the caller goes on with. */
typedef struct {
    Label block, *retry;
    LLVMMetadataRef location;
} Caller;

/* These two go around the body of a function. */
void plan_routines(Emitter *e);
void finish_routines(Emitter *e);

bool deserves_routine(const Emitter *e, const Inst *inst);

/* The code between these two must not branch out, and only `result`, which may be NULL, can be used afterwards.
 * They do nothing if the kernel has no routines. */
Caller begin_routine(Emitter *e);
Value end_routine(Emitter *e, Caller caller, Value result);

/* A constant that would tell equal routines apart, and so is passed to them. */
Value passed_constant(Emitter *e, unsigned bits, uint64_t value);

#endif
