/* extensions.h - what libheddle.so offers to heddle's libcuda, and to HIP's module calls, beyond the runtime API.
 */
#ifndef HEDDLE_API_CUDA_EXTENSIONS_H
#define HEDDLE_API_CUDA_EXTENSIONS_H

#include "heddle/api/cuda.h"

#include <stdbool.h>

struct CUmod_st;

/* In between, this thread's calls go by that name, and leave the runtime's last error alone. */
HEDDLE_API void heddle_driver_enter(const char *name);
HEDDLE_API void heddle_driver_leave(void);
/* This thread's current device, or -1 if it has used the runtime only through the driver. */
HEDDLE_API int heddle_runtime_device(void);
/* Waits for the device, and resets it if the context was its last. */
HEDDLE_API cudaError_t heddle_end_context(int device, bool was_last);
/* See runtime/runtime.h. */
HEDDLE_API cudaError_t heddle_unsupported(const char *why);
HEDDLE_API cudaError_t heddle_lacks(const char *why);

/* NVIDIA's own runtime, in the program or library that holds this code, wants a driver. */
HEDDLE_API void heddle_note_foreign_runtime(const void *code);

/* The image is text, or on a GPU whatever the driver takes. */
HEDDLE_API cudaError_t heddle_module_load(struct CUmod_st **module, const void *image);
/* The same, with the reason for a refusal in `log`, unless that is NULL. */
HEDDLE_API cudaError_t heddle_module_load_logged(struct CUmod_st **module, const void *image, char *log,
                                                 size_t log_bytes);
HEDDLE_API cudaError_t heddle_module_load_file(struct CUmod_st **module, const char *path);
HEDDLE_API cudaError_t heddle_module_unload(struct CUmod_st *module);
/* A library is a module that every device has. */
HEDDLE_API cudaError_t heddle_library_load(struct CUmod_st **library, const void *image, char *log, size_t log_bytes);
HEDDLE_API cudaError_t heddle_module_of(struct CUmod_st **module, const void *function);
/* The function also stands for its kernel in the runtime's calls. */
HEDDLE_API cudaError_t heddle_module_function(cudaFunction_t *function, struct CUmod_st *module, const char *name);
HEDDLE_API cudaError_t heddle_module_variable(void **pointer, size_t *bytes, struct CUmod_st *module, const char *name);

HEDDLE_API cudaError_t heddle_launch(const cudaKernelNodeParams *params, cudaStream_t stream, bool is_cooperative);
/* The largest block that keeps the most threads resident, and the grid that fills the device with such blocks. */
HEDDLE_API cudaError_t heddle_best_block_size(int *grid_size, int *block_size, const void *function,
                                              size_t (*shared_bytes_for)(int block_size), size_t shared_bytes,
                                              int size_limit);
/* Without a stream, it is the form that has no Async in its name. */
HEDDLE_API cudaError_t heddle_memset(cudaMemsetParams params, const cudaStream_t *stream);
/* By the driver's number for it. */
HEDDLE_API cudaError_t heddle_function_attribute(int *value, unsigned attribute, cudaFunction_t function);
HEDDLE_API cudaError_t heddle_address_range(void **base, size_t *bytes, const void *pointer);
HEDDLE_API cudaError_t heddle_describe_buffer(unsigned long long *id, cudaMemPool_t *pool, const void *pointer);

#endif
