/* kernel.h - a loaded module and its kernels, for the files that run them. */
#ifndef HEDDLE_DEVICE_CPU_KERNEL_H
#define HEDDLE_DEVICE_CPU_KERNEL_H

#include "check/following.h"
#include "codegen/abi.h"
#include "device/cpu/module.h"
#include "ir/summary.h"
#include "ptx/excerpt.h"

typedef struct {
    Variant variant;
    void *library;
    const KernelInfo *info;
    const Site *sites;
    const Origin *origins;
    StepFunction *step;
    BlockFunction *block;
    bool waits, talks_to_host, has_system_atomics;
    bool may_fail; /* its checks can call for another attempt */
} Compiled;

/* The launches that a variant would suit best, and the code that they have had. */
typedef struct {
    Variant variant;
    const Compiled *optimised; /* the variant itself, once it is loaded */
    Compiled general;          /* the last general code that stood in for it, as it works under this proof */
    bool has_own_baseline;
    uint64_t nanoseconds; /* in lower tiers */
} Demand;

struct CpuKernel {
    CpuModule *module;
    Function *function;
    KernelTraits traits;
    uint32_t *shared_offsets; /* by variable index */
    uint32_t dynamic_offset;
    KernelSummary summary;
    FollowHistory followed;
    bool needs_masks; /* an earlier launch did */
    bool needs_optimising;
    uint64_t length, matrix_operations, baseline_nanoseconds;
    uint64_t block_nanoseconds; /* in its last attempt with guards */
    struct Prover *prover;
    struct ArithmeticProver *arithmetic;
    VEC(Compiled *) variants;
    VEC(Demand *) demands;
};

struct CpuModule {
    const char *ptx;
    Module *ir;
    Allocation **allocations; /* these two are by variable index */
    uint64_t *addresses;
    CpuKernel **kernels; /* by function index, once asked for */
    Outline outline;
};

/* Whether it will be over sooner than another thread could be woken. A kernel's first launch never counts as such, so
 * that a program that does not wait for it goes wrong as on a GPU. */
bool cpu_launch_is_tiny(const CpuKernel *kernel, const Launch *launch);
/* From memory, the cache or the kernel compiler. NULL: `error` says why. */
const Compiled *kernel_compiled(CpuKernel *kernel, Variant variant, Text *error);
/* From the cache, or NULL. */
const Compiled *kernel_cached(CpuKernel *kernel, Variant variant);
void kernel_free_variants(CpuKernel *kernel);
/* Code of VARIANT_ANY_PROOF, with the sites that it would have if it were compiled for that variant's proof. */
Compiled compiled_under_proof(const Compiled *code, Variant wanted);

#endif
