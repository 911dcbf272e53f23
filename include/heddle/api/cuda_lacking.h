/* cuda_lacking.h - calls of the runtime that programs can be built with, but that heddle lacks. Each says so, and
 * returns cudaErrorNotSupported. */
#ifndef HEDDLE_API_CUDA_LACKING_H
#define HEDDLE_API_CUDA_LACKING_H

#include "cuda_types.h"
#include "lacking.h"

typedef struct cudaGraphicsResource *cudaGraphicsResource_t;
typedef struct CUexternalMemory_st *cudaExternalMemory_t;
typedef struct CUexternalSemaphore_st *cudaExternalSemaphore_t;
typedef struct cudaMemPoolPtrExportData {
    unsigned char reserved[64];
} cudaMemPoolPtrExportData;

typedef enum cudaMemRangeAttribute {
    cudaMemRangeAttributeReadMostly = 1,
    cudaMemRangeAttributePreferredLocation,
    cudaMemRangeAttributeAccessedBy,
    cudaMemRangeAttributeLastPrefetchLocation
} cudaMemRangeAttribute;

// clang-format off
#define HEDDLE_LACKING_IN_CUDA(X)                                                                                      \
    X(ArrayGetMemoryRequirements) X(ArrayGetPlane) X(ArrayGetSparseProperties) X(DeviceFlushGPUDirectRDMAWrites)       \
    X(GetExportTable) X(GraphicsResourceGetMappedMipmappedArray) X(GraphicsResourceSetMapFlags) X(MemcpyArrayToArray)  \
    X(MipmappedArrayGetMemoryRequirements) X(MipmappedArrayGetSparseProperties)
// clang-format on

#pragma GCC diagnostic push
#ifndef __cplusplus
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#endif
#define HEDDLE_AS_DECLARATION(name) HEDDLE_API cudaError_t cuda##name(HEDDLE_UNREAD);
HEDDLE_LACKING_IN_BOTH(HEDDLE_AS_DECLARATION)
HEDDLE_LACKING_IN_CUDA(HEDDLE_AS_DECLARATION)
#undef HEDDLE_AS_DECLARATION
#pragma GCC diagnostic pop

#endif
