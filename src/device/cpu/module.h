/* module.h - PTX modules and their kernels on the CPU: all that the runtime sees of the back end.
 * The records and names of modules and kernels last as long as the process, since findings may refer to them. */
#ifndef HEDDLE_DEVICE_CPU_MODULE_H
#define HEDDLE_DEVICE_CPU_MODULE_H

#include "core/launch.h"

typedef struct CpuModule CpuModule;
typedef struct CpuKernel CpuKernel;

/* Parses the PTX and gives its variables memory and their first values. NULL: `error` says why. */
CpuModule *cpu_module_load(const char *ptx, Text *error);
/* Gives the variables their first values again, as after cudaDeviceReset. Their memory stays where it is. */
void cpu_module_reset(CpuModule *module);
/* On the device's thread, once no launch needs it: frees its code and all that was worked out from it. */
void cpu_module_unload(CpuModule *module);
/* By mangled name. NULL if there is none. */
Allocation *cpu_module_variable(const CpuModule *module, const char *symbol);
CpuKernel *cpu_module_kernel(CpuModule *module, const char *symbol);
const KernelTraits *cpu_kernel_traits(const CpuKernel *kernel);

/* Runs a launch that the runtime has accepted to its end, on this thread and the workers, compiling the kernel first
 * if needed, and submits its findings. One launch at a time. `result` starts zeroed. */
void cpu_kernel_run(CpuKernel *kernel, const Launch *launch, LaunchResult *result);
/* Time spent compiling kernels so far, which events leave out. */
uint64_t cpu_compile_nanoseconds(void);
/* When the running kernel started, if it has accesses by which it could be waiting for the host; else 0. */
uint64_t cpu_listening_since(void);

/* Asks the running launch, and any later one, to stop with LAUNCH_INTERRUPTED. Safe in a signal handler. */
void cpu_interrupt(void);
/* For the SIGSEGV and SIGBUS handler (SA_ONSTACK | SA_NODEFER) to call first. It does not return if this thread was
 * running a kernel. */
void cpu_claim_fault(void);

#endif
