/* old_launches.c - the launches of CUDA 3, whose shape and arguments earlier calls give to the function. */
#include "api/driver/call.h"
#include "base/memory.h"

#include <pthread.h>
#include <search.h>
#include <string.h>

enum { MAX_ARGUMENT_BYTES = 4096 };

typedef struct {
    cudaKernelNodeParams launch;
    size_t argument_bytes;
    char *arguments; /* once one is set */
} Prepared;

static int compare_functions(const void *a, const void *b) {
    uintptr_t first = (uintptr_t)((const Prepared *)a)->launch.func;
    uintptr_t second = (uintptr_t)((const Prepared *)b)->launch.func;
    return (first > second) - (first < second);
}

/* NULL if the handle is not a live one. */
static Prepared *prepared_for(CUfunction function) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *all;
    if (heddle_module_of(&(CUmodule){0}, function)) return NULL;
    Prepared fresh = {.launch.func = function};
    pthread_mutex_lock(&lock);
    Prepared *const *found = (Prepared *const *)tfind(&fresh, &all, compare_functions);
    if (!found)
        found =
            (Prepared *const *)tsearch(memcpy(xcalloc(1, sizeof fresh), &fresh, sizeof fresh), &all, compare_functions);
    if (!found) out_of_memory();
    Prepared *prepared = *found;
    pthread_mutex_unlock(&lock);
    return prepared;
}

#define SET(member, value)                                                                                             \
    IN_CONTEXT((prepared = prepared_for(function)) ? (prepared->member = (value), cudaSuccess)                         \
                                                   : cudaErrorInvalidResourceHandle)

static cudaError_t set_argument(Prepared *prepared, int offset, const void *value, size_t bytes) {
    if (!prepared) return cudaErrorInvalidResourceHandle;
    if (!value || offset < 0 || (size_t)offset + bytes > MAX_ARGUMENT_BYTES) return cudaErrorInvalidValue;
    if (!prepared->arguments) prepared->arguments = xcalloc(1, MAX_ARGUMENT_BYTES);
    memcpy(prepared->arguments + offset, value, bytes);
    return cudaSuccess;
}

static cudaError_t launch(const Prepared *prepared, int width, int height, CUstream stream) {
    if (!prepared) return cudaErrorInvalidResourceHandle;
    size_t bytes = MIN(prepared->argument_bytes, MAX_ARGUMENT_BYTES);
    cudaKernelNodeParams params = prepared->launch;
    params.gridDim = (dim3){(unsigned)width, (unsigned)height, 1};
    params.extra = (void *[]){CU_LAUNCH_PARAM_BUFFER_POINTER, prepared->arguments, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                              CU_LAUNCH_PARAM_END};
    return heddle_launch(&params, stream, false);
}

CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z) {
    Prepared *prepared;
    return SET(launch.blockDim, ((dim3){(unsigned)x, (unsigned)y, (unsigned)z}));
}

CUresult cuFuncSetSharedSize(CUfunction function, unsigned int bytes) {
    Prepared *prepared;
    return SET(launch.sharedMemBytes, bytes);
}

CUresult cuParamSetSize(CUfunction function, unsigned int bytes) {
    Prepared *prepared;
    return SET(argument_bytes, bytes);
}

CUresult cuParamSeti(CUfunction function, int offset, unsigned int value) {
    return IN_CONTEXT(set_argument(prepared_for(function), offset, &value, sizeof value));
}

CUresult cuParamSetf(CUfunction function, int offset, float value) {
    return IN_CONTEXT(set_argument(prepared_for(function), offset, &value, sizeof value));
}

CUresult cuParamSetv(CUfunction function, int offset, void *value, unsigned int bytes) {
    return IN_CONTEXT(set_argument(prepared_for(function), offset, value, bytes));
}

CUresult cuLaunch(CUfunction function) { return IN_CONTEXT(launch(prepared_for(function), 1, 1, NULL)); }

CUresult cuLaunchGrid(CUfunction function, int width, int height) {
    return IN_CONTEXT(launch(prepared_for(function), width, height, NULL));
}

CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream) {
    return IN_CONTEXT(launch(prepared_for(function), width, height, stream));
}
