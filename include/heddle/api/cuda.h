/* cuda.h - the functions of the CUDA runtime. Objects that nvcc 13 built call the same ones. */
#ifndef HEDDLE_API_CUDA_H
#define HEDDLE_API_CUDA_H

#include "cuda_graphs.h"
#include "cuda_textures.h"
#include "cuda_types.h"
#include "managed.h"

/* Errors */
HEDDLE_API const char *cudaGetErrorName(cudaError_t status);
HEDDLE_API const char *cudaGetErrorString(cudaError_t status);
HEDDLE_API cudaError_t cudaGetLastError(void);
HEDDLE_API cudaError_t cudaPeekAtLastError(void);

/* Devices */
HEDDLE_API cudaError_t cudaGetDeviceCount(int *count);
HEDDLE_API cudaError_t cudaGetDevice(int *device);
HEDDLE_API cudaError_t cudaSetDevice(int device);
HEDDLE_API cudaError_t cudaInitDevice(int device, unsigned int device_flags, unsigned int flags);
HEDDLE_API cudaError_t cudaSetValidDevices(int *devices, int count);
HEDDLE_API cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);
HEDDLE_API cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *wanted);
HEDDLE_API cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device);
HEDDLE_API cudaError_t cudaDeviceGetPCIBusId(char *text, int length, int device);
HEDDLE_API cudaError_t cudaDeviceSynchronize(void);
HEDDLE_API cudaError_t cudaDeviceReset(void);
HEDDLE_API cudaError_t cudaSetDeviceFlags(unsigned int flags);
HEDDLE_API cudaError_t cudaGetDeviceFlags(unsigned int *flags);
HEDDLE_API cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value);
HEDDLE_API cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit);
HEDDLE_API cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference);
HEDDLE_API cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *preference);
HEDDLE_API cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig banks);
HEDDLE_API cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *banks);
HEDDLE_API cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest);
HEDDLE_API cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer);
HEDDLE_API cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned int flags);
HEDDLE_API cudaError_t cudaDeviceDisablePeerAccess(int peer);
HEDDLE_API cudaError_t cudaDeviceGetP2PAttribute(int *value, cudaDeviceP2PAttr attribute, int device, int peer);
HEDDLE_API cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *text);
HEDDLE_API cudaError_t cudaDriverGetVersion(int *version);
HEDDLE_API cudaError_t cudaRuntimeGetVersion(int *version);
HEDDLE_API cudaError_t cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                                               cudaDriverEntryPointQueryResult *result HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned int version,
                                                        unsigned long long flags,
                                                        cudaDriverEntryPointQueryResult *result HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaProfilerStart(void);
HEDDLE_API cudaError_t cudaProfilerStop(void);

/* Allocation */
HEDDLE_API cudaError_t cudaMalloc(void **pointer, size_t bytes);
HEDDLE_API cudaError_t cudaMallocManaged(void **pointer, size_t bytes,
                                         unsigned int flags HEDDLE_DEFAULT(cudaMemAttachGlobal));
HEDDLE_API cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height);
HEDDLE_API cudaError_t cudaMalloc3D(cudaPitchedPtr *pointer, cudaExtent extent);
HEDDLE_API cudaError_t cudaFree(void *pointer);
HEDDLE_API cudaError_t cudaMallocHost(void **pointer, size_t bytes);
HEDDLE_API cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned int flags);
HEDDLE_API cudaError_t cudaFreeHost(void *pointer);
HEDDLE_API cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned int flags);
HEDDLE_API cudaError_t cudaHostUnregister(void *pointer);
HEDDLE_API cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned int flags);
HEDDLE_API cudaError_t cudaHostGetFlags(unsigned int *flags, void *pointer);
HEDDLE_API cudaError_t cudaMemGetInfo(size_t *available, size_t *total);
HEDDLE_API cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer);
HEDDLE_API cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, cudaMemLocation to, unsigned int flags,
                                            cudaStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaMemAdvise(const void *pointer, size_t bytes, cudaMemoryAdvise advice, cudaMemLocation where);
HEDDLE_API cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t bytes HEDDLE_DEFAULT(0),
                                                unsigned int flags HEDDLE_DEFAULT(cudaMemAttachSingle));

/* Stream-ordered allocation */
HEDDLE_API cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream);
HEDDLE_API cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream);
HEDDLE_API cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream);
HEDDLE_API cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device);
HEDDLE_API cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device);
HEDDLE_API cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *properties);
HEDDLE_API cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool);
HEDDLE_API cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value);
HEDDLE_API cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value);
HEDDLE_API cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool);
HEDDLE_API cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc *access, size_t count);
HEDDLE_API cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags *flags, cudaMemPool_t pool, cudaMemLocation *location);
HEDDLE_API cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t *pool, cudaMemLocation *location,
                                                cudaMemAllocationType type);
HEDDLE_API cudaError_t cudaMemGetMemPool(cudaMemPool_t *pool, cudaMemLocation *location, cudaMemAllocationType type);
HEDDLE_API cudaError_t cudaMemSetMemPool(cudaMemLocation *location, cudaMemAllocationType type, cudaMemPool_t pool);
HEDDLE_API cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes);

/* Copies and memsets */
HEDDLE_API cudaError_t cudaMemcpy(void *dst, const void *src, size_t bytes, cudaMemcpyKind kind);
HEDDLE_API cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t bytes, cudaMemcpyKind kind,
                                       cudaStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaMemcpy2D(void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width,
                                    size_t height, cudaMemcpyKind kind);
HEDDLE_API cudaError_t cudaMemcpy2DAsync(void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width,
                                         size_t height, cudaMemcpyKind kind, cudaStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *shape);
HEDDLE_API cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *shape, cudaStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaMemcpyPeer(void *dst, int dst_device, const void *src, int src_device, size_t bytes);
HEDDLE_API cudaError_t cudaMemcpyPeerAsync(void *dst, int dst_device, const void *src, int src_device, size_t bytes,
                                           cudaStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms *shape);
HEDDLE_API cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms *shape, cudaStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaMemcpyBatchAsync(void *const *dsts, const void *const *srcs, const size_t *sizes,
                                            size_t count, cudaMemcpyAttributes *attributes, size_t *firsts,
                                            size_t attribute_count, cudaStream_t stream);
HEDDLE_API cudaError_t cudaMemset(void *dst, int byte, size_t bytes);
HEDDLE_API cudaError_t cudaMemsetAsync(void *dst, int byte, size_t bytes, cudaStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaMemset2D(void *dst, size_t pitch, int byte, size_t width, size_t height);
HEDDLE_API cudaError_t cudaMemset2DAsync(void *dst, size_t pitch, int byte, size_t width, size_t height,
                                         cudaStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaMemset3D(cudaPitchedPtr dst, int byte, cudaExtent extent);
HEDDLE_API cudaError_t cudaMemset3DAsync(cudaPitchedPtr dst, int byte, cudaExtent extent,
                                         cudaStream_t stream HEDDLE_DEFAULT(0));

/* __device__ and __constant__ variables */
HEDDLE_API cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *src, size_t bytes,
                                          size_t offset HEDDLE_DEFAULT(0),
                                          cudaMemcpyKind kind HEDDLE_DEFAULT(cudaMemcpyHostToDevice));
HEDDLE_API cudaError_t cudaMemcpyFromSymbol(void *dst, const void *symbol, size_t bytes,
                                            size_t offset HEDDLE_DEFAULT(0),
                                            cudaMemcpyKind kind HEDDLE_DEFAULT(cudaMemcpyDeviceToHost));
HEDDLE_API cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *src, size_t bytes, size_t offset,
                                               cudaMemcpyKind kind, cudaStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t bytes, size_t offset,
                                                 cudaMemcpyKind kind, cudaStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol);
HEDDLE_API cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol);

/* Streams */
HEDDLE_API cudaError_t cudaStreamCreate(cudaStream_t *stream);
HEDDLE_API cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned int flags);
HEDDLE_API cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned int flags, int priority);
HEDDLE_API cudaError_t cudaStreamDestroy(cudaStream_t stream);
HEDDLE_API cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned int *flags);
HEDDLE_API cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority);
HEDDLE_API cudaError_t cudaStreamSynchronize(cudaStream_t stream);
HEDDLE_API cudaError_t cudaStreamQuery(cudaStream_t stream);
HEDDLE_API cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
                                           unsigned int flags HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                             unsigned int flags);
HEDDLE_API cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data);
HEDDLE_API cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id);
HEDDLE_API cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device);

/* Events */
HEDDLE_API cudaError_t cudaEventCreate(cudaEvent_t *event);
HEDDLE_API cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags);
HEDDLE_API cudaError_t cudaEventDestroy(cudaEvent_t event);
HEDDLE_API cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream HEDDLE_DEFAULT(0),
                                                unsigned int flags HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaEventSynchronize(cudaEvent_t event);
HEDDLE_API cudaError_t cudaEventQuery(cudaEvent_t event);
HEDDLE_API cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end);

/* Kernels */
HEDDLE_API cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes HEDDLE_DEFAULT(0), cudaStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel);
HEDDLE_API cudaError_t cudaGetFuncBySymbol(cudaFunction_t *function, const void *kernel);
HEDDLE_API cudaError_t cudaGetKernel(cudaKernel_t *kernel, const void *function);
HEDDLE_API cudaError_t cudaFuncGetParamCount(const void *kernel, size_t *count);
HEDDLE_API cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attribute, int value,
                                                       int device);
HEDDLE_API cudaError_t cudaFuncGetName(const char **name, const void *kernel);
HEDDLE_API cudaError_t cudaFuncGetParamInfo(const void *kernel, size_t index, size_t *offset, size_t *bytes);
HEDDLE_API cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *bytes, const void *kernel, int blocks,
                                                                 int block_size);
HEDDLE_API cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value);
HEDDLE_API cudaError_t cudaFuncSetCacheConfig(const void *kernel, cudaFuncCache preference);
HEDDLE_API cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, cudaSharedMemConfig banks);
HEDDLE_API cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int block_size,
                                                                     size_t shared_bytes);
HEDDLE_API cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                              int block_size, size_t shared_bytes,
                                                                              unsigned int flags);

/* Libraries */
#define HEDDLE_LIBRARY_OPTIONS(JitOption, Option)                                                                      \
    JitOption *jit_options, void **jit_values, unsigned int jit_count, Option *options, void **values,                 \
        unsigned int count
HEDDLE_API cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *image,
                                           HEDDLE_LIBRARY_OPTIONS(cudaJitOption, cudaLibraryOption));
HEDDLE_API cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t *library, const char *path,
                                               HEDDLE_LIBRARY_OPTIONS(cudaJitOption, cudaLibraryOption));
HEDDLE_API cudaError_t cudaLibraryUnload(cudaLibrary_t library);
HEDDLE_API cudaError_t cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library, const char *name);
HEDDLE_API cudaError_t cudaLibraryGetGlobal(void **pointer, size_t *bytes, cudaLibrary_t library, const char *name);
HEDDLE_API cudaError_t cudaLibraryGetKernelCount(unsigned int *count, cudaLibrary_t library);
HEDDLE_API cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t *kernels, unsigned int count, cudaLibrary_t library);

/* Not supported: each says so, and returns cudaErrorNotSupported */
HEDDLE_API cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *handle, void *pointer);
HEDDLE_API cudaError_t cudaIpcOpenMemHandle(void **pointer, cudaIpcMemHandle_t handle, unsigned int flags);
HEDDLE_API cudaError_t cudaIpcCloseMemHandle(void *pointer);
HEDDLE_API cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t *handle, cudaEvent_t event);
HEDDLE_API cudaError_t cudaIpcOpenEventHandle(cudaEvent_t *event, cudaIpcEventHandle_t handle);

/* Removed from CUDA, but still taught */
HEDDLE_API cudaError_t cudaThreadSynchronize(void);
HEDDLE_API cudaError_t cudaThreadExit(void);
HEDDLE_API cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value);
HEDDLE_API cudaError_t cudaThreadGetLimit(size_t *value, cudaLimit limit);
HEDDLE_API cudaError_t cudaThreadSetCacheConfig(cudaFuncCache preference);

/* What the compiler turns <<<...>>> into */
HEDDLE_API unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block HEDDLE_DEFAULT(1),
                                                size_t shared_bytes HEDDLE_DEFAULT(0),
                                                cudaStream_t stream HEDDLE_DEFAULT(0));

#ifdef __cplusplus
extern "C++" {
/* Before CUDA 13 these two took a device's number. */
inline cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, int device, cudaStream_t stream = 0) {
    cudaMemLocation to = {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
    return cudaMemPrefetchAsync(pointer, bytes, to, 0, stream);
}

inline cudaError_t cudaMemAdvise(const void *pointer, size_t bytes, cudaMemoryAdvise advice, int device) {
    cudaMemLocation where = {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
    return cudaMemAdvise(pointer, bytes, advice, where);
}
}
#endif

HEDDLE_API cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *width, const cudaChannelFormatDesc *format,
                                                            int device);

#include "cuda_lacking.h"

#endif
