/* registry.h - the kernels and variables that the program's objects register, found by their host addresses.
 * A module is loaded on a device when it is first needed there. Needs the runtime's lock. */
#ifndef HEDDLE_RUNTIME_REGISTRY_H
#define HEDDLE_RUNTIME_REGISTRY_H

#include "core/device.h"

struct CUmod_st;

typedef struct {
    void *handle; /* the device's */
    const char *symbol;
    const KernelTraits *traits;
    cudaFuncAttributes attributes;
    bool is_in_graph; /* or has been, so its code must outlive its module */
} Kernel;

cudaError_t registry_kernel(Kernel **kernel, const void *host_function);
cudaError_t registry_variable(Buffer **variable, const void *host_variable);

/* Modules that the program loads itself, on the current device. */
cudaError_t registry_load(struct CUmod_st **made, const void *image, Text *why_not);
/* Lets other devices load it too, when they need it. The image is text. */
void registry_share(struct CUmod_st *module, const char *image);
struct CUmod_st *registry_adopt(void *handle); /* of a module that the device has already */
cudaError_t registry_unload(struct CUmod_st *module);
/* An address that stands for the kernel or variable of that name, as a host function or variable would. */
cudaError_t registry_name(const void **address, struct CUmod_st *module, const char *name, bool is_kernel);
cudaError_t registry_module_of(struct CUmod_st **module, const void *kernel);
/* Gives NULL after the last kernel. */
cudaError_t registry_kernel_symbol(const char **symbol, struct CUmod_st *module, size_t index);

/* After the current device was reset. */
void registry_reset(void);

#endif
