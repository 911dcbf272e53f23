/* tensors.h - what libheddle.so offers to a framework whose own operators run as host code, on the CPU's device.
 * src/python/heddle_clients/pytorch/runtime.py declares the same. */
#ifndef HEDDLE_API_TENSORS_TENSORS_H
#define HEDDLE_API_TENSORS_TENSORS_H

#include "heddle/api/cuda_types.h"

#include <stdbool.h>
#include <stdint.h>

/* A tensor that has elements. Its arrays of flags have one for each, the last index running fastest. */
typedef struct {
    const char *name; /* of the operator's parameter */
    const void *address;
    uint32_t element_size, rank;
    const int64_t *sizes, *strides; /* in elements */
    uint32_t use;                   /* an OperandUse */
    const bool *used;               /* NULL: every element is */
    const bool *unwritten;          /* NULL, or the elements that are given the value of an unwritten one */
} TensorOperand;

/* Before the framework's libraries are loaded. Their GPU code may then register, but is never read. */
HEDDLE_API void heddle_tensors_start(void);
/* A folder of the cache for what is built from that text. It stays as long as the process. NULL if there is none. */
HEDDLE_API const char *heddle_tensors_cache_folder(const char *identity);
/* What to add to a device address to reach its bytes. */
HEDDLE_API uint64_t heddle_tensors_offset(void);

/* These have the parameters of PyTorch's pluggable allocator. Like its own, they never wait for the device. */
HEDDLE_API void *heddle_tensor_allocate(size_t bytes, int device, cudaStream_t stream);
HEDDLE_API void heddle_tensor_free(void *pointer, size_t bytes, int device, cudaStream_t stream);
/* The same for CuPy. */
HEDDLE_API void *heddle_array_allocate(size_t bytes, int device);
HEDDLE_API void heddle_array_free(void *pointer);

typedef struct {
    uint64_t current, peak, allocated, freed;
} TensorUsage;
/* In bytes. The caller may reset the counts. */
HEDDLE_API TensorUsage *heddle_tensor_usage(int device);

/* Puts an operator in the stream, and lets all queued work run, though the program may not count on that. If it
 * succeeds, the caller uses the operands' bytes as it said. Names must last as long as the process. */
HEDDLE_API cudaError_t heddle_operator_enter(const char *name, cudaStream_t stream, const TensorOperand *operands,
                                             size_t count);
/* Whether any element is unwritten, once all queued work has run. Sets `flags`, unless that is NULL. */
HEDDLE_API bool heddle_tensor_unwritten(const TensorOperand *tensor, bool *flags);
/* Whether it matters to a check of races which elements of a tensor an operator uses. */
HEDDLE_API bool heddle_operators_may_race(void);
/* A cudaMemcpyAsync of `count` elements, which findings call by that name and type. */
HEDDLE_API cudaError_t heddle_tensor_copy(const char *name, cudaStream_t stream, void *to, const void *from,
                                          size_t count, const char *type, uint32_t element_size);

#endif
