/* virtual_memory.h - virtual memory management, for the driver and HIP. Each is the driver's cuMem call of that name.
 */
#ifndef HEDDLE_API_CUDA_VIRTUAL_MEMORY_H
#define HEDDLE_API_CUDA_VIRTUAL_MEMORY_H

#include "heddle/api/driver_types.h"

#include <stdint.h>

typedef struct PhysicalMemory PhysicalMemory;

HEDDLE_API cudaError_t heddle_mem_address_reserve(void **address, size_t bytes, size_t alignment, uint64_t flags);
HEDDLE_API cudaError_t heddle_mem_address_free(const void *address, size_t bytes);
HEDDLE_API cudaError_t heddle_mem_create(PhysicalMemory **memory, size_t bytes, const CUmemAllocationProp *properties,
                                         uint64_t flags);
HEDDLE_API cudaError_t heddle_mem_release(PhysicalMemory *memory);
HEDDLE_API cudaError_t heddle_mem_retain(PhysicalMemory **memory, const void *address);
HEDDLE_API cudaError_t heddle_mem_properties(CUmemAllocationProp *properties, const PhysicalMemory *memory);
HEDDLE_API cudaError_t heddle_mem_granularity(size_t *bytes, const CUmemAllocationProp *properties);
HEDDLE_API cudaError_t heddle_mem_map(const void *address, size_t bytes, size_t offset, PhysicalMemory *memory,
                                      uint64_t flags);
HEDDLE_API cudaError_t heddle_mem_unmap(const void *address, size_t bytes);
HEDDLE_API cudaError_t heddle_mem_set_access(const void *address, size_t bytes, const cudaMemAccessDesc *access,
                                             size_t count);
HEDDLE_API cudaError_t heddle_mem_get_access(unsigned long long *flags, const cudaMemLocation *location,
                                             const void *address);

#endif
