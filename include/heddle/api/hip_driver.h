/* hip_driver.h - the less common calls of HIP, most of which CUDA has in its driver API. */
#ifndef HEDDLE_API_HIP_DRIVER_H
#define HEDDLE_API_HIP_DRIVER_H

#include "hip_shared.h"

#define hipDeviceMallocDefault 0
#define hipDeviceMallocFinegrained 1
#define hipMallocSignalMemory 2
#define hipDeviceMallocUncached 3
#define hipDeviceMallocContiguous 4

typedef struct ihipCtx_t *hipCtx_t;
typedef struct PhysicalMemory *hipMemGenericAllocationHandle_t;

typedef enum hipMemAllocationGranularity_flags {
    hipMemAllocationGranularityMinimum,
    hipMemAllocationGranularityRecommended
} hipMemAllocationGranularity_flags;

typedef struct hipMemAllocationProp {
    hipMemAllocationType type;
    __extension__ union {
        hipMemAllocationHandleType requestedHandleType, requestedHandleTypes;
    };
    hipMemLocation location;
    void *win32HandleMetaData;
    struct {
        unsigned char compressionType, gpuDirectRDMACapable;
        unsigned short usage;
        unsigned char reserved[4];
    } allocFlags;
} hipMemAllocationProp;

typedef enum hipFunction_attribute {
    HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
    HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
    HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES,
    HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
    HIP_FUNC_ATTRIBUTE_NUM_REGS,
    HIP_FUNC_ATTRIBUTE_PTX_VERSION,
    HIP_FUNC_ATTRIBUTE_BINARY_VERSION,
    HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA,
    HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
    HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
    HIP_FUNC_ATTRIBUTE_MAX
} hipFunction_attribute;

typedef enum hipJitOption {
    hipJitOptionMaxRegisters,
    hipJitOptionThreadsPerBlock,
    hipJitOptionWallTime,
    hipJitOptionInfoLogBuffer,
    hipJitOptionInfoLogBufferSizeBytes,
    hipJitOptionErrorLogBuffer,
    hipJitOptionErrorLogBufferSizeBytes,
    hipJitOptionOptimizationLevel
} hipJitOption;

/* Memory */
HEDDLE_API hipError_t hipMemsetD8Async(hipDeviceptr_t dst, unsigned char value, size_t count,
                                       hipStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipMemsetD16Async(hipDeviceptr_t dst, unsigned short value, size_t count,
                                        hipStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipMemsetD2D8(hipDeviceptr_t dst, size_t pitch, unsigned char value, size_t width, size_t height);
HEDDLE_API hipError_t hipMemsetD2D8Async(hipDeviceptr_t dst, size_t pitch, unsigned char value, size_t width,
                                         size_t height, hipStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipMemsetD2D16(hipDeviceptr_t dst, size_t pitch, unsigned short value, size_t width,
                                     size_t height);
HEDDLE_API hipError_t hipMemsetD2D16Async(hipDeviceptr_t dst, size_t pitch, unsigned short value, size_t width,
                                          size_t height, hipStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipMemsetD2D32(hipDeviceptr_t dst, size_t pitch, unsigned int value, size_t width, size_t height);
HEDDLE_API hipError_t hipMemsetD2D32Async(hipDeviceptr_t dst, size_t pitch, unsigned int value, size_t width,
                                          size_t height, hipStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipExtMallocWithFlags(void **pointer, size_t bytes, unsigned int flags);
HEDDLE_API hipError_t hipMemAllocHost(void **pointer, size_t bytes);
HEDDLE_API hipError_t hipMemAllocPitch(hipDeviceptr_t *pointer, size_t *pitch, size_t width, size_t height,
                                       unsigned int element_bytes);
HEDDLE_API hipError_t hipMemPtrGetInfo(void *pointer, size_t *bytes);
HEDDLE_API hipError_t hipMemPrefetchAsync_v2(const void *pointer, size_t bytes, hipMemLocation to, unsigned int flags,
                                             hipStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipMemAdvise_v2(const void *pointer, size_t bytes, hipMemoryAdvise advice, hipMemLocation where);
HEDDLE_API hipError_t hipArrayDestroy(hipArray_t array);

/* Virtual memory */
HEDDLE_API hipError_t hipMemAddressReserve(void **address, size_t bytes, size_t alignment, void *wanted,
                                           unsigned long long flags);
HEDDLE_API hipError_t hipMemAddressFree(void *address, size_t bytes);
HEDDLE_API hipError_t hipMemCreate(hipMemGenericAllocationHandle_t *handle, size_t bytes,
                                   const hipMemAllocationProp *properties, unsigned long long flags);
HEDDLE_API hipError_t hipMemRelease(hipMemGenericAllocationHandle_t handle);
HEDDLE_API hipError_t hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t *handle, void *address);
HEDDLE_API hipError_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp *properties,
                                                              hipMemGenericAllocationHandle_t handle);
HEDDLE_API hipError_t hipMemGetAllocationGranularity(size_t *bytes, const hipMemAllocationProp *properties,
                                                     hipMemAllocationGranularity_flags option);
HEDDLE_API hipError_t hipMemMap(void *address, size_t bytes, size_t offset, hipMemGenericAllocationHandle_t handle,
                                unsigned long long flags);
HEDDLE_API hipError_t hipMemUnmap(void *address, size_t bytes);
HEDDLE_API hipError_t hipMemSetAccess(void *address, size_t bytes, const hipMemAccessDesc *access, size_t count);
HEDDLE_API hipError_t hipMemGetAccess(unsigned long long *flags, const hipMemLocation *location, void *address);

/* Contexts. Each device has one */
HEDDLE_API hipError_t hipCtxCreate(hipCtx_t *context, unsigned int flags, hipDevice_t device);
HEDDLE_API hipError_t hipCtxDestroy(hipCtx_t context);
HEDDLE_API hipError_t hipCtxPushCurrent(hipCtx_t context);
HEDDLE_API hipError_t hipCtxPopCurrent(hipCtx_t *context);
HEDDLE_API hipError_t hipCtxSetCurrent(hipCtx_t context);
HEDDLE_API hipError_t hipCtxGetCurrent(hipCtx_t *context);
HEDDLE_API hipError_t hipCtxGetDevice(hipDevice_t *device);
HEDDLE_API hipError_t hipCtxGetFlags(unsigned int *flags);
HEDDLE_API hipError_t hipCtxSynchronize(void);
HEDDLE_API hipError_t hipCtxGetCacheConfig(hipFuncCache_t *preference);
HEDDLE_API hipError_t hipCtxSetCacheConfig(hipFuncCache_t preference);
HEDDLE_API hipError_t hipCtxGetSharedMemConfig(hipSharedMemConfig *banks);
HEDDLE_API hipError_t hipCtxSetSharedMemConfig(hipSharedMemConfig banks);
HEDDLE_API hipError_t hipCtxEnablePeerAccess(hipCtx_t peer, unsigned int flags);
HEDDLE_API hipError_t hipCtxDisablePeerAccess(hipCtx_t peer);
HEDDLE_API hipError_t hipDevicePrimaryCtxRetain(hipCtx_t *context, hipDevice_t device);
HEDDLE_API hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device);
HEDDLE_API hipError_t hipDevicePrimaryCtxReset(hipDevice_t device);
HEDDLE_API hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned int flags);
HEDDLE_API hipError_t hipDevicePrimaryCtxGetState(hipDevice_t device, unsigned int *flags, int *active);

/* Modules and kernels */
HEDDLE_API hipError_t hipModuleLoadFatBinary(hipModule_t *module, const void *image);
HEDDLE_API hipError_t hipModuleLoadDataEx(hipModule_t *module, const void *image, unsigned int count,
                                          hipJitOption *options, void **values);
HEDDLE_API hipError_t hipModuleGetFunctionCount(unsigned int *count, hipModule_t module);
HEDDLE_API hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, hipFunction_t function,
                                                                                  int block_size, size_t shared_bytes,
                                                                                  unsigned int flags);
HEDDLE_API hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int *grid_size, int *block_size,
                                                                       hipFunction_t function, size_t shared_bytes,
                                                                       int size_limit, unsigned int flags);
HEDDLE_API hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t function);
HEDDLE_API hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device);
HEDDLE_API hipError_t hipDrvGetErrorName(hipError_t status, const char **name);
HEDDLE_API hipError_t hipDrvGetErrorString(hipError_t status, const char **text);
HEDDLE_API hipError_t hipExtGetLastError(void);

#endif
