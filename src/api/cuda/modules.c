/* modules.c - the modules and libraries that a program loads itself. */
#include "api/cuda/extensions.h"
#include "diag/display.h"
#include "os/system.h"
#include "runtime/capture.h"
#include "runtime/registry.h"
#include "runtime/runtime.h"

#include <stdio.h>

static cudaError_t load(struct CUmod_st **module, const void *image, char *log, size_t log_bytes) {
    Text why_not = {0};
    cudaError_t status = module && image ? registry_load(module, image, &why_not) : cudaErrorInvalidValue;
    if (why_not.length) display_say("%s: %s", api_thread.name, why_not.data);
    if (log) snprintf(log, log_bytes, "%s", text_string(&why_not));
    text_free(&why_not);
    return status;
}

cudaError_t heddle_module_load(struct CUmod_st **module, const void *image) {
    return API(load(module, image, NULL, 0));
}

cudaError_t heddle_module_load_logged(struct CUmod_st **module, const void *image, char *log, size_t log_bytes) {
    return API(load(module, image, log, log_bytes));
}

cudaError_t heddle_module_load_file(struct CUmod_st **module, const char *path) {
    Text image = {0};
    cudaError_t status =
        path && file_read(path, &image) ? heddle_module_load(module, text_string(&image)) : API(cudaErrorFileNotFound);
    text_free(&image);
    return status;
}

cudaError_t heddle_module_unload(struct CUmod_st *module) { return API_UNCAPTURED(registry_unload(module)); }

static cudaError_t find_function(cudaFunction_t *function, struct CUmod_st *module, const char *name) {
    const void *found;
    cudaError_t status = registry_name(&found, module, name, true);
    return status ? status : ANSWER(function, (cudaFunction_t)found);
}

static cudaError_t find_variable(void **pointer, size_t *bytes, struct CUmod_st *module, const char *name) {
    const void *found;
    cudaError_t status = registry_name(&found, module, name, false);
    if (!status && pointer) status = cudaGetSymbolAddress(pointer, found);
    return status || !bytes ? status : cudaGetSymbolSize(bytes, found);
}

cudaError_t heddle_module_function(cudaFunction_t *function, struct CUmod_st *module, const char *name) {
    return API(find_function(function, module, name));
}

cudaError_t heddle_module_variable(void **pointer, size_t *bytes, struct CUmod_st *module, const char *name) {
    return API(find_variable(pointer, bytes, module, name));
}

cudaError_t heddle_module_of(struct CUmod_st **module, const void *function) {
    return API(registry_module_of(module, function));
}

static cudaError_t load_library(cudaLibrary_t *library, const void *image, char *log, size_t log_bytes) {
    cudaError_t status = load(library, image, log, log_bytes);
    if (!status && runtime.device->kind == DEVICE_CPU) registry_share(*library, image);
    return status;
}

static cudaError_t load_library_file(cudaLibrary_t *library, const char *path) {
    Text image = {0};
    cudaError_t status =
        path && file_read(path, &image) ? load_library(library, text_string(&image), NULL, 0) : cudaErrorFileNotFound;
    text_free(&image);
    return status;
}

/* Counts them all, and gives as many as there is room for. */
static cudaError_t list_kernels(unsigned *count, cudaKernel_t *kernels, unsigned room, cudaLibrary_t library) {
    if (!count || (room && !kernels)) return cudaErrorInvalidValue;
    for (*count = 0;; ++*count) {
        const char *symbol = NULL;
        cudaError_t status = registry_kernel_symbol(&symbol, library, *count);
        if (symbol && *count < room) status = find_function((cudaFunction_t *)&kernels[*count], library, symbol);
        if (status || !symbol) return status;
    }
}

cudaError_t heddle_library_load(cudaLibrary_t *library, const void *image, char *log, size_t log_bytes) {
    return API(load_library(library, image, log, log_bytes));
}

/* The options only tune the compiler and the loader. */
#define IGNORE_OPTIONS (void)jit_options, (void)jit_values, (void)jit_count, (void)options, (void)values, (void)count

cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *image,
                                HEDDLE_LIBRARY_OPTIONS(cudaJitOption, cudaLibraryOption)) {
    IGNORE_OPTIONS;
    return API(load_library(library, image, NULL, 0));
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t *library, const char *path,
                                    HEDDLE_LIBRARY_OPTIONS(cudaJitOption, cudaLibraryOption)) {
    IGNORE_OPTIONS;
    return API(load_library_file(library, path));
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) { return API_UNCAPTURED(registry_unload(library)); }

cudaError_t cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library, const char *name) {
    return API(find_function((cudaFunction_t *)kernel, library, name));
}

cudaError_t cudaLibraryGetGlobal(void **pointer, size_t *bytes, cudaLibrary_t library, const char *name) {
    return API(find_variable(pointer, bytes, library, name));
}

cudaError_t cudaLibraryGetKernelCount(unsigned int *count, cudaLibrary_t library) {
    return API(list_kernels(count, NULL, 0, library));
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t *kernels, unsigned int count, cudaLibrary_t library) {
    return API(list_kernels(&(unsigned){0}, kernels, count, library));
}
