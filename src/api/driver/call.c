#include "api/driver/call.h"

#include "base/memory.h"
#include "base/text.h"

#include <dlfcn.h>
#include <string.h>

/* The runtime's probe for a GPU looks for this. */
HEDDLE_API const char heddle_driver_is_stand_in;
const char heddle_driver_is_stand_in = 1;

#define AS_ROW(name, number) {number, #name},
static const struct {
    unsigned number;
    const char *name;
} statuses[] = {{0, "CUDA_SUCCESS"}, HEDDLE_DRIVER_ERRORS(AS_ROW)};

static const char *name_of(unsigned number) {
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        if (statuses[i].number == number) return statuses[i].name;
    return NULL;
}

bool call_begin(const char *name, bool needs_context) {
    if (!driver_is_initialised() || (needs_context && !context_current())) return false;
    heddle_driver_enter(name);
    return true;
}

CUresult call_end(cudaError_t status) {
    heddle_driver_leave();
    if (status == cudaErrorInvalidDeviceFunction) return CUDA_ERROR_INVALID_HANDLE;
    return name_of(status) ? (CUresult)status : CUDA_ERROR_INVALID_VALUE; /* the runtime tells more of those apart */
}

CUresult call_refusal(void) {
    return driver_is_initialised() ? CUDA_ERROR_INVALID_CONTEXT : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuDriverGetVersion(int *version) {
    heddle_driver_enter(__func__);
    return call_end(rt->cudaDriverGetVersion(version));
}

static CUresult give_text(const char **place, CUresult status, const char *text) {
    if (place) *place = name_of(status) ? text : NULL;
    return place && *place ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult status, const char **name) { return give_text(name, status, name_of(status)); }

CUresult cuGetErrorString(CUresult status, const char **text) {
    return give_text(text, status, rt->cudaGetErrorString((cudaError_t)status));
}

/* Only NVIDIA's own runtime and libraries call this. What they ask for is not documented, so they cannot run here. */
HEDDLE_API CUresult cuGetExportTable(const void **table, const void *id);
CUresult cuGetExportTable(const void **table, const void *id) {
    (void)id;
    if (table) *table = NULL;
    heddle_note_foreign_runtime(__builtin_return_address(0));
    return CUDA_ERROR_NO_DEVICE;
}

/* A name without a version has the parameters of CUDA 12.0. These have had others since; the latest comes last. */
static const struct {
    const char *name, *ending;
    int since;
} changed[] = {
    {"cuCtxCreate", "_v3", 11040},
    {"cuCtxCreate", "_v4", 12050},
    {"cuCtxGetDevice", "_v2", 13000},
    {"cuCtxSynchronize", "_v2", 13000},
    {"cuGetProcAddress", "_v2", 12000},
    {"cuGraphAddDependencies", "_v2", 12030},
    {"cuGraphAddNode", "_v2", 12030},
    {"cuGraphGetEdges", "_v2", 12030},
    {"cuGraphNodeGetDependencies", "_v2", 12030},
    {"cuGraphNodeGetDependentNodes", "_v2", 12030},
    {"cuGraphRemoveDependencies", "_v2", 12030},
    {"cuMemAdvise", "_v2", 12020},
    {"cuMemPrefetchAsync", "_v2", 12020},
    {"cuMemcpyBatchAsync", "_v2", 13000},
    {"cuStreamGetCaptureInfo", "_v3", 12030},
    {"cuStreamGetCtx", "_v2", 12050},
    {"cuStreamUpdateCaptureDependencies", "_v2", 12030},
};

CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags) {
    if (!name || !function) return CUDA_ERROR_INVALID_VALUE;
    if (flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) heddle_use_per_thread_streams();
    const char *ending = "";
    for (size_t i = 0; i < COUNT_OF(changed); i++)
        if (version >= changed[i].since && strcmp(name, changed[i].name) == 0) ending = changed[i].ending;
    char *symbol = format_string("%s%s", name, ending);
    Dl_info self;
    void *library = dladdr(&heddle_driver_is_stand_in, &self) ? dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD) : NULL;
    *function = library && starts_with(name, "cu") && !starts_with(name, "cuda") ? dlsym(library, symbol) : NULL;
    free(symbol);
    return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuGetProcAddress_v2(const char *name, void **function, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *result) {
    CUresult status = cuGetProcAddress(name, function, version, flags);
    if (result) *result = status ? CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND : CU_GET_PROC_ADDRESS_SUCCESS;
    return status == CUDA_ERROR_NOT_FOUND ? CUDA_SUCCESS : status;
}
