/* target.h - the processor that code is made for, and the way from an LLVM module to a shared object. */
#ifndef HEDDLE_CODEGEN_TARGET_H
#define HEDDLE_CODEGEN_TARGET_H

#include "base/text.h"

#include <llvm-c/TargetMachine.h>

typedef struct {
    LLVMTargetMachineRef machine;
    unsigned vector_bits;
    bool has_masks;                 /* AVX-512: masked operations are single instructions */
    bool has_avx512, has_avx2_only; /* whose intrinsics may be called */
    bool has_fast_gathers;          /* about a cycle for each lane; AMD's take two */
    bool is_cross, is_baseline;
    const char *sleef_suffix; /* names SLEEF's functions for vectors of `sleef_bits` */
    unsigned sleef_bits;
} Target;

/* This machine's processor, or the one that `cpu` names in LLVM's terms. `aarch64` works from any machine.
 * `like-avx512` is this machine's, with the choices that are made for AVX-512, so that any machine can test them. */
bool target_open(Target *target, const char *cpu, bool is_baseline, Text *error);
/* Asks for the passes that only scalar code gains from. */
void target_note_scalar_code(LLVMModuleRef module);
/* Optimises the module, and writes it as a shared object, whole or not at all. */
bool target_write(const Target *target, LLVMModuleRef module, const char *path, Text *error);

/* slots.c: keeps those in memory that would take long to promote. */
void pin_costly_slots(LLVMModuleRef module);

#endif
