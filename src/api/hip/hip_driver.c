/* hip_driver.c - the calls of heddle/api/hip_driver.h. */
#include "api/cuda/virtual_memory.h"
#include "api/hip/hip.h"

#include <string.h>

_Static_assert(sizeof(hipMemAllocationProp) == sizeof(CUmemAllocationProp), "it is passed on as it is");

enum { DEEPEST_STACK = 64 };

/* The devices that were current before each push. */
static _Thread_local struct {
    int items[DEEPEST_STACK];
    size_t count;
} stack;

static hipCtx_t context_of(int device) { return as_pointer((uint64_t)device + 1); }

static int device_of(hipCtx_t context) { return (int)((uintptr_t)context - 1); }

static cudaError_t push_context(hipCtx_t context) {
    int before = api_thread.device;
    cudaError_t status = stack.count < DEEPEST_STACK ? cudaSetDevice(device_of(context)) : cudaErrorMemoryAllocation;
    if (!status) stack.items[stack.count++] = before;
    return status;
}

static cudaError_t pop_context(hipCtx_t *context) {
    if (context) *context = context_of(api_thread.device);
    return stack.count ? cudaSetDevice(stack.items[--stack.count]) : cudaSuccess;
}

static cudaError_t pop_if_current(hipCtx_t context) {
    return device_of(context) == api_thread.device ? pop_context(NULL) : cudaSuccess;
}

static cudaError_t create_context(hipCtx_t *context, int device) {
    cudaError_t status = ANSWER(context, context_of(device));
    return status ? status : push_context(context_of(device));
}

static cudaError_t get_uuid(hipUUID *uuid, int device) {
    cudaDeviceProp found;
    cudaError_t status = cudaGetDeviceProperties(uuid ? &found : NULL, device);
    if (!status && uuid) memcpy(uuid, &found.uuid, sizeof *uuid);
    return status;
}

static cudaMemLocation location_of(hipMemLocation location) {
    return (cudaMemLocation){(cudaMemLocationType)location.type, location.id};
}

/* A row gives a call's name, what does its work, and its parameters. */
#define CALL(name, work, ...)                                                                                          \
    hipError_t hip##name(__VA_ARGS__) { return AS_HIP(work); }

CALL(MemsetD8Async, (heddle_memset((cudaMemsetParams){dst, 0, value, sizeof value, count, 1}, &stream)),
     hipDeviceptr_t dst, unsigned char value, size_t count, hipStream_t stream)
CALL(MemsetD16Async, (heddle_memset((cudaMemsetParams){dst, 0, value, sizeof value, count, 1}, &stream)),
     hipDeviceptr_t dst, unsigned short value, size_t count, hipStream_t stream)
CALL(MemsetD2D8, (heddle_memset((cudaMemsetParams){dst, pitch, value, sizeof value, width, height}, NULL)),
     hipDeviceptr_t dst, size_t pitch, unsigned char value, size_t width, size_t height)
CALL(MemsetD2D8Async, (heddle_memset((cudaMemsetParams){dst, pitch, value, sizeof value, width, height}, &stream)),
     hipDeviceptr_t dst, size_t pitch, unsigned char value, size_t width, size_t height, hipStream_t stream)
CALL(MemsetD2D16, (heddle_memset((cudaMemsetParams){dst, pitch, value, sizeof value, width, height}, NULL)),
     hipDeviceptr_t dst, size_t pitch, unsigned short value, size_t width, size_t height)
CALL(MemsetD2D16Async, (heddle_memset((cudaMemsetParams){dst, pitch, value, sizeof value, width, height}, &stream)),
     hipDeviceptr_t dst, size_t pitch, unsigned short value, size_t width, size_t height, hipStream_t stream)
CALL(MemsetD2D32, (heddle_memset((cudaMemsetParams){dst, pitch, value, sizeof value, width, height}, NULL)),
     hipDeviceptr_t dst, size_t pitch, unsigned int value, size_t width, size_t height)
CALL(MemsetD2D32Async, (heddle_memset((cudaMemsetParams){dst, pitch, value, sizeof value, width, height}, &stream)),
     hipDeviceptr_t dst, size_t pitch, unsigned int value, size_t width, size_t height, hipStream_t stream)
CALL(ExtMallocWithFlags, cudaMalloc(flags <= hipDeviceMallocContiguous ? pointer : NULL, bytes), void **pointer,
     size_t bytes, unsigned int flags)
CALL(MemAllocHost, cudaMallocHost(pointer, bytes), void **pointer, size_t bytes)
CALL(MemAllocPitch, cudaMallocPitch(element_bytes ? pointer : NULL, pitch, width, height), hipDeviceptr_t *pointer,
     size_t *pitch, size_t width, size_t height, unsigned int element_bytes)
CALL(MemPtrGetInfo, heddle_address_range(NULL, bytes, pointer), void *pointer, size_t *bytes)
CALL(MemPrefetchAsync_v2, cudaMemPrefetchAsync(pointer, bytes, location_of(to), flags, stream), const void *pointer,
     size_t bytes, hipMemLocation to, unsigned int flags, hipStream_t stream)
CALL(MemAdvise_v2, cudaMemAdvise(pointer, bytes, (cudaMemoryAdvise)advice, location_of(where)), const void *pointer,
     size_t bytes, hipMemoryAdvise advice, hipMemLocation where)
CALL(ArrayDestroy, cudaFreeArray(array), hipArray_t array)

CALL(MemAddressReserve, ((void)wanted, heddle_mem_address_reserve(address, bytes, alignment, flags)), void **address,
     size_t bytes, size_t alignment, void *wanted, unsigned long long flags)
CALL(MemAddressFree, heddle_mem_address_free(address, bytes), void *address, size_t bytes)
CALL(MemCreate, heddle_mem_create(handle, bytes, (const CUmemAllocationProp *)properties, flags),
     hipMemGenericAllocationHandle_t *handle, size_t bytes, const hipMemAllocationProp *properties,
     unsigned long long flags)
CALL(MemRelease, heddle_mem_release(handle), hipMemGenericAllocationHandle_t handle)
CALL(MemRetainAllocationHandle, heddle_mem_retain(handle, address), hipMemGenericAllocationHandle_t *handle,
     void *address)
CALL(MemGetAllocationPropertiesFromHandle, heddle_mem_properties((CUmemAllocationProp *)properties, handle),
     hipMemAllocationProp *properties, hipMemGenericAllocationHandle_t handle)
CALL(MemGetAllocationGranularity,
     ((void)option, heddle_mem_granularity(bytes, (const CUmemAllocationProp *)properties)), size_t *bytes,
     const hipMemAllocationProp *properties, hipMemAllocationGranularity_flags option)
CALL(MemMap, heddle_mem_map(address, bytes, offset, handle, flags), void *address, size_t bytes, size_t offset,
     hipMemGenericAllocationHandle_t handle, unsigned long long flags)
CALL(MemUnmap, heddle_mem_unmap(address, bytes), void *address, size_t bytes)
CALL(MemSetAccess, heddle_mem_set_access(address, bytes, (const cudaMemAccessDesc *)access, count), void *address,
     size_t bytes, const hipMemAccessDesc *access, size_t count)
CALL(MemGetAccess, heddle_mem_get_access(flags, (const cudaMemLocation *)location, address), unsigned long long *flags,
     const hipMemLocation *location, void *address)

CALL(CtxCreate, ((void)flags, create_context(context, device)), hipCtx_t *context, unsigned int flags,
     hipDevice_t device)
CALL(CtxDestroy, device_exists(device_of(context)) ? pop_if_current(context) : cudaErrorInvalidValue, hipCtx_t context)
CALL(CtxPushCurrent, push_context(context), hipCtx_t context)
CALL(CtxPopCurrent, pop_context(context), hipCtx_t *context)
CALL(CtxSetCurrent, context ? cudaSetDevice(device_of(context)) : pop_context(NULL), hipCtx_t context)
CALL(CtxGetCurrent, API(ANSWER(context, context_of(api_thread.device))), hipCtx_t *context)
CALL(CtxGetDevice, cudaGetDevice(device), hipDevice_t *device)
CALL(CtxGetFlags, cudaGetDeviceFlags(flags), unsigned int *flags)
CALL(CtxSynchronize, cudaDeviceSynchronize(), void)
CALL(CtxGetCacheConfig, cudaDeviceGetCacheConfig((cudaFuncCache *)preference), hipFuncCache_t *preference)
CALL(CtxSetCacheConfig, cudaDeviceSetCacheConfig((cudaFuncCache)preference), hipFuncCache_t preference)
CALL(CtxGetSharedMemConfig, cudaDeviceGetSharedMemConfig((cudaSharedMemConfig *)banks), hipSharedMemConfig *banks)
CALL(CtxSetSharedMemConfig, cudaDeviceSetSharedMemConfig((cudaSharedMemConfig)banks), hipSharedMemConfig banks)
CALL(CtxEnablePeerAccess, cudaDeviceEnablePeerAccess(device_of(peer), flags), hipCtx_t peer, unsigned int flags)
CALL(CtxDisablePeerAccess, cudaDeviceDisablePeerAccess(device_of(peer)), hipCtx_t peer)
CALL(DevicePrimaryCtxRetain, API(ON_DEVICE(device, ANSWER(context, context_of(device)))), hipCtx_t *context,
     hipDevice_t device)
CALL(DevicePrimaryCtxRelease, API(ON_DEVICE(device, cudaSuccess)), hipDevice_t device)
CALL(DevicePrimaryCtxReset, API(ON_DEVICE(device, cudaDeviceReset())), hipDevice_t device)
CALL(DevicePrimaryCtxSetFlags, API(ON_DEVICE(device, cudaSetDeviceFlags(flags))), hipDevice_t device,
     unsigned int flags)
CALL(DevicePrimaryCtxGetState,
     API(ON_DEVICE(device, ANSWER(active, 1) ? cudaErrorInvalidValue : cudaGetDeviceFlags(flags))), hipDevice_t device,
     unsigned int *flags, int *active)

CALL(ModuleLoadFatBinary, heddle_module_load(module, image), hipModule_t *module, const void *image)
CALL(ModuleLoadDataEx, heddle_module_load(module, !count || (options && values) ? image : NULL), hipModule_t *module,
     const void *image, unsigned int count, hipJitOption *options, void **values)
CALL(ModuleGetFunctionCount, cudaLibraryGetKernelCount(count, module), unsigned int *count, hipModule_t module)
CALL(ModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
     cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, block_size, shared_bytes, flags),
     int *blocks, hipFunction_t function, int block_size, size_t shared_bytes, unsigned int flags)
CALL(ModuleOccupancyMaxPotentialBlockSizeWithFlags,
     ((void)flags, heddle_best_block_size(grid_size, block_size, function, NULL, shared_bytes, size_limit)),
     int *grid_size, int *block_size, hipFunction_t function, size_t shared_bytes, int size_limit, unsigned int flags)
CALL(FuncGetAttribute, heddle_function_attribute(value, attribute, function), int *value,
     hipFunction_attribute attribute, hipFunction_t function)
CALL(DeviceGetUuid, get_uuid(uuid, device), hipUUID *uuid, hipDevice_t device)
CALL(DrvGetErrorName, ANSWER(name, hipGetErrorName(status)), hipError_t status, const char **name)
CALL(DrvGetErrorString, ANSWER(text, hipGetErrorString(status)), hipError_t status, const char **text)
CALL(ExtGetLastError, cudaGetLastError(), void)
