/* entry_points.c - finds the driver's functions for a program that does not link it. */
#include "os/system.h"
#include "runtime/runtime.h"

#include <dlfcn.h>

typedef int Lookup(const char *name, void **function, int version, uint64_t flags,
                   cudaDriverEntryPointQueryResult *result);

/* The loader's lock comes before the runtime's, so this is not under it. */
static cudaError_t look_up(const char *name, void **function, unsigned version, unsigned long long flags,
                           cudaDriverEntryPointQueryResult *result) {
    char *path = runtime.device->kind == DEVICE_CPU ? install_path("lib/heddle/libcuda.so.1") : xstrdup("libcuda.so.1");
    void *driver = dlopen(path, RTLD_NOW);
    Lookup *lookup = driver ? (Lookup *)dlsym(driver, "cuGetProcAddress_v2") : NULL;
    free(path);
    return lookup ? (cudaError_t)lookup(name, function, (int)version, flags, result) : cudaErrorInsufficientDriver;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned int version,
                                             unsigned long long flags, cudaDriverEntryPointQueryResult *result) {
    cudaError_t status = API_DESPITE_FAULT(name && function ? cudaSuccess : cudaErrorInvalidValue);
    return status ? status : look_up(name, function, version, flags, result);
}

cudaError_t cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult *result) {
    int version = 0;
    cudaError_t status = cudaRuntimeGetVersion(&version);
    return status ? status : cudaGetDriverEntryPointByVersion(name, function, (unsigned)version, flags, result);
}
