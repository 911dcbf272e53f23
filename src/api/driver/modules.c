/* modules.c - the driver's modules and launches. To heddle a cubin or a fatbin is PTX text. */
#include "api/driver/call.h"
#include "base/memory.h"
#include "os/i18n.h"
#include "os/system.h"

#include <string.h>

typedef struct CUlinkState_st {
    Text ptx;
} Link;

/* Kernels are compiled when they are launched, so the logs start empty and no time has passed. */
static bool answer_options(unsigned count, const CUjit_option *options, void **values) {
    if (count && (!options || !values)) return false;
    for (unsigned i = 0; i < count; i++) {
        bool is_log = options[i] == CU_JIT_INFO_LOG_BUFFER || options[i] == CU_JIT_ERROR_LOG_BUFFER;
        if (is_log && values[i]) *(char *)values[i] = '\0';
        if (options[i] == CU_JIT_WALL_TIME) values[i] = NULL;
    }
    return true;
}

static cudaError_t load_with(CUmodule *module, const void *image, unsigned count, const CUjit_option *options,
                             void **values, __typeof__(heddle_library_load) *load) {
    if (!answer_options(count, options, values)) return cudaErrorInvalidValue;
    char *log = NULL;
    size_t log_bytes = 0;
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER) log = values[i];
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) log_bytes = (unsigned)(uintptr_t)values[i];
    }
    cudaError_t status = load(module, image, log, log_bytes);
    for (unsigned i = 0; i < count; i++) { /* each size becomes that of what was written */
        if (options[i] == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES) values[i] = NULL;
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) values[i] = as_pointer(log ? strnlen(log, log_bytes) : 0);
    }
    return status;
}

static cudaError_t add_input(Link *link, CUjitInputType type, const char *data, size_t bytes) {
    if (!link || !data) return cudaErrorInvalidValue;
    if (type == CU_JIT_INPUT_LIBRARY && !memmem(data, bytes, ".version", strlen(".version")))
        return cudaSuccess; /* as libcudadevrt is */
    if (link->ptx.length) return heddle_unsupported(_("heddle can link only one module at run time"));
    text_append(&link->ptx, data, strnlen(data, bytes));
    return cudaSuccess;
}

static cudaError_t add_file(Link *link, CUjitInputType type, const char *path) {
    Text contents = {0};
    cudaError_t status = path && file_read(path, &contents)
                             ? add_input(link, type, text_string(&contents), contents.length)
                             : cudaErrorFileNotFound;
    text_free(&contents);
    return status;
}

static cudaError_t complete(const Link *link, void **image, size_t *bytes) {
    if (!link || !link->ptx.length) return cudaErrorInvalidValue;
    if (bytes) *bytes = link->ptx.length + 1;
    return ANSWER(image, link->ptx.data);
}

static cudaError_t destroy_link(Link *link) {
    if (!link) return cudaErrorInvalidResourceHandle;
    text_free(&link->ptx);
    free(link);
    return cudaSuccess;
}

static cudaError_t get_attribute_on(CUdevice device, int *value, CUfunction_attribute attribute, CUfunction function) {
    int home = 0;
    rt->cudaGetDevice(&home);
    cudaError_t status = rt->cudaSetDevice(device);
    if (!status) status = heddle_function_attribute(value, attribute, function);
    rt->cudaSetDevice(home);
    return status;
}

static cudaLaunchConfig_t runtime_config(const CUlaunchConfig *config) {
    return (cudaLaunchConfig_t){{config->gridDimX, config->gridDimY, config->gridDimZ},
                                {config->blockDimX, config->blockDimY, config->blockDimZ},
                                config->sharedMemBytes,
                                config->hStream,
                                (cudaLaunchAttribute *)config->attrs,
                                config->numAttrs};
}

static cudaError_t ask_about_clusters(__typeof__(cudaOccupancyMaxActiveClusters) *ask, int *answer, CUfunction function,
                                      const CUlaunchConfig *config) {
    if (!config) return cudaErrorInvalidValue;
    cudaLaunchConfig_t its = runtime_config(config);
    return ask(answer, function, &its);
}

static cudaError_t launch_with(const CUlaunchConfig *config, CUfunction function, void **arguments, void **extra) {
    cudaLaunchConfig_t its = runtime_config(config);
    if (!extra) return rt->cudaLaunchKernelExC(&its, function, arguments);
    if (config->numAttrs) return heddle_unsupported(_("heddle takes either attributes or `extra`, not both"));
    return heddle_launch(
        &(cudaKernelNodeParams){function, its.gridDim, its.blockDim, config->sharedMemBytes, arguments, extra},
        its.stream, false);
}

CUresult cuModuleLoad(CUmodule *module, const char *path) { return IN_CONTEXT(heddle_module_load_file(module, path)); }

CUresult cuModuleLoadData(CUmodule *module, const void *image) { return IN_CONTEXT(heddle_module_load(module, image)); }

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image) {
    return IN_CONTEXT(heddle_module_load(module, image));
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned int count, CUjit_option *options,
                            void **values) {
    return IN_CONTEXT(load_with(module, image, count, options, values, heddle_module_load_logged));
}

CUresult cuModuleUnload(CUmodule module) { return IN_CONTEXT(heddle_module_unload(module)); }

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    return IN_CONTEXT(heddle_module_function(function, module, name));
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name) {
    return IN_CONTEXT(heddle_module_variable((void **)address, bytes, module, name));
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode) { return AFTER_INIT(ANSWER(mode, CU_MODULE_LAZY_LOADING)); }

CUresult cuFuncGetModule(CUmodule *module, CUfunction function) {
    return IN_CONTEXT(heddle_module_of(module, function));
}

FORWARD(cuModuleGetFunctionCount, cudaLibraryGetKernelCount(count, module), unsigned int *count, CUmodule module)
FORWARD(cuModuleEnumerateFunctions, cudaLibraryEnumerateKernels((cudaKernel_t *)functions, count, module),
        CUfunction *functions, unsigned int count, CUmodule module)
FORWARD(cuFuncLoad, cudaFuncGetAttributes(&(cudaFuncAttributes){0}, function), CUfunction function)
FORWARD(cuFuncGetParamCount, cudaFuncGetParamCount(function, count), CUfunction function, size_t *count)
FORWARD(cuFuncSetSharedMemConfig, cudaFuncSetSharedMemConfig(function, (cudaSharedMemConfig)banks), CUfunction function,
        CUsharedconfig banks)
FORWARD(cuOccupancyAvailableDynamicSMemPerBlock,
        cudaOccupancyAvailableDynamicSMemPerBlock(bytes, function, blocks, block_size), size_t *bytes,
        CUfunction function, int blocks, int block_size)
FORWARD(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
        cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, block_size, shared_bytes, flags),
        int *blocks, CUfunction function, int block_size, size_t shared_bytes, unsigned int flags)

CUresult cuFuncIsLoaded(CUfunctionLoadingState *state, CUfunction function) {
    return IN_CONTEXT(heddle_module_of(&(CUmodule){0}, function) ? cudaErrorInvalidResourceHandle
                                                                 : ANSWER(state, CU_FUNCTION_LOADING_STATE_LOADED));
}

/* A library is a module that every device has, and its kernels are that module's functions. */

CUresult cuLibraryLoadData(CUlibrary *library, const void *image,
                           HEDDLE_LIBRARY_OPTIONS(CUjit_option, CUlibraryOption)) {
    (void)options, (void)values, (void)count;
    return AFTER_INIT(load_with(library, image, jit_count, jit_options, jit_values, heddle_library_load));
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path,
                               HEDDLE_LIBRARY_OPTIONS(CUjit_option, CUlibraryOption)) {
    (void)options, (void)values, (void)count;
    return AFTER_INIT(answer_options(jit_count, jit_options, jit_values)
                          ? rt->cudaLibraryLoadFromFile(library, path, NULL, NULL, 0, NULL, NULL, 0)
                          : cudaErrorInvalidValue);
}

FORWARD_FREELY(cuLibraryUnload, cudaLibraryUnload(library), CUlibrary library)
FORWARD_FREELY(cuLibraryGetKernel, cudaLibraryGetKernel(kernel, library, name), CUkernel *kernel, CUlibrary library,
               const char *name)
FORWARD_FREELY(cuLibraryGetGlobal, cudaLibraryGetGlobal((void **)address, bytes, library, name), CUdeviceptr *address,
               size_t *bytes, CUlibrary library, const char *name)
FORWARD_FREELY(cuLibraryGetKernelCount, cudaLibraryGetKernelCount(count, library), unsigned int *count,
               CUlibrary library)
FORWARD_FREELY(cuLibraryEnumerateKernels, cudaLibraryEnumerateKernels(kernels, count, library), CUkernel *kernels,
               unsigned int count, CUlibrary library)
FORWARD_FREELY(cuKernelGetName, cudaFuncGetName(name, kernel), const char **name, CUkernel kernel)
FORWARD_FREELY(cuKernelGetParamInfo, cudaFuncGetParamInfo(kernel, index, offset, bytes), CUkernel kernel, size_t index,
               size_t *offset, size_t *bytes)
FORWARD_FREELY(cuKernelGetParamCount, cudaFuncGetParamCount(kernel, count), CUkernel kernel, size_t *count)
FORWARD_FREELY(cuKernelSetAttribute,
               cudaKernelSetAttributeForDevice(kernel, (cudaFuncAttribute)attribute, value, device),
               CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device)
FORWARD(cuKernelGetFunction, cudaGetFuncBySymbol(function, kernel), CUfunction *function, CUkernel kernel)

CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library) {
    return IN_CONTEXT(rt->cudaLibraryGetKernelCount(&(unsigned){0}, library) ? cudaErrorInvalidResourceHandle
                                                                             : ANSWER(module, library));
}

CUresult cuKernelGetLibrary(CUlibrary *library, CUkernel kernel) {
    return AFTER_INIT(heddle_module_of(library, kernel));
}

CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device) {
    return AFTER_INIT(get_attribute_on(device, value, attribute, (CUfunction)kernel));
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache preference, CUdevice device) {
    (void)device;
    return AFTER_INIT(rt->cudaFuncSetCacheConfig(kernel, (cudaFuncCache)preference));
}

CUresult cuLinkCreate(unsigned int count, CUjit_option *options, void **values, CUlinkState *link) {
    return IN_CONTEXT(answer_options(count, options, values) ? ANSWER(link, xcalloc(1, sizeof **link))
                                                             : cudaErrorInvalidValue);
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType type, void *data, size_t bytes, const char *name,
                       unsigned int count, CUjit_option *options, void **values) {
    (void)name;
    return IN_CONTEXT(answer_options(count, options, values) ? add_input(link, type, data, bytes)
                                                             : cudaErrorInvalidValue);
}

CUresult cuLinkAddFile(CUlinkState link, CUjitInputType type, const char *path, unsigned int count,
                       CUjit_option *options, void **values) {
    return IN_CONTEXT(answer_options(count, options, values) ? add_file(link, type, path) : cudaErrorInvalidValue);
}

CUresult cuLinkComplete(CUlinkState link, void **image, size_t *bytes) {
    return IN_CONTEXT(complete(link, image, bytes));
}

CUresult cuLinkDestroy(CUlinkState link) { return IN_CONTEXT(destroy_link(link)); }

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    return IN_CONTEXT(heddle_function_attribute(value, attribute, function));
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    return IN_CONTEXT(rt->cudaFuncSetAttribute(function, (cudaFuncAttribute)attribute, value));
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache preference) {
    return IN_CONTEXT(rt->cudaFuncSetCacheConfig(function, (cudaFuncCache)preference));
}

CUresult cuFuncGetName(const char **name, CUfunction function) {
    return IN_CONTEXT(rt->cudaFuncGetName(name, function));
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *bytes) {
    return IN_CONTEXT(rt->cudaFuncGetParamInfo(function, index, offset, bytes));
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int block_size,
                                                     size_t shared_bytes) {
    return IN_CONTEXT(rt->cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, block_size, shared_bytes));
}

CUresult cuOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, CUfunction function,
                                          CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes, int size_limit) {
    return IN_CONTEXT(
        heddle_best_block_size(grid_size, block_size, function, shared_bytes_for, shared_bytes, size_limit));
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int *grid_size, int *block_size, CUfunction function,
                                                   CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes,
                                                   int size_limit, unsigned int flags) {
    return IN_CONTEXT(
        flags > cudaOccupancyDisableCachingOverride
            ? cudaErrorInvalidValue
            : heddle_best_block_size(grid_size, block_size, function, shared_bytes_for, shared_bytes, size_limit));
}

CUresult cuOccupancyMaxActiveClusters(int *clusters, CUfunction function, const CUlaunchConfig *config) {
    return IN_CONTEXT(ask_about_clusters(rt->cudaOccupancyMaxActiveClusters, clusters, function, config));
}

CUresult cuOccupancyMaxPotentialClusterSize(int *size, CUfunction function, const CUlaunchConfig *config) {
    return IN_CONTEXT(ask_about_clusters(rt->cudaOccupancyMaxPotentialClusterSize, size, function, config));
}

CUresult cuLaunchKernel(CUfunction function, unsigned int grid_x, unsigned int grid_y, unsigned int grid_z,
                        unsigned int block_x, unsigned int block_y, unsigned int block_z, unsigned int shared_bytes,
                        CUstream stream, void **arguments, void **extra) {
    return IN_CONTEXT(heddle_launch(
        &(cudaKernelNodeParams){
            function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, arguments, extra},
        stream, false));
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned int grid_x, unsigned int grid_y, unsigned int grid_z,
                                   unsigned int block_x, unsigned int block_y, unsigned int block_z,
                                   unsigned int shared_bytes, CUstream stream, void **arguments) {
    return IN_CONTEXT(heddle_launch(
        &(cudaKernelNodeParams){
            function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, arguments, NULL},
        stream, true));
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments, void **extra) {
    return IN_CONTEXT(config ? launch_with(config, function, arguments, extra) : cudaErrorInvalidValue);
}

ALSO_V2(cuModuleGetGlobal);
ALSO_V2(cuLinkCreate);
ALSO_V2(cuLinkAddData);
ALSO_V2(cuLinkAddFile);
