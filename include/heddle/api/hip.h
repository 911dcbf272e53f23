/* hip.h - the functions of the HIP runtime. It can be included after heddle's CUDA headers or NVIDIA's. */
#ifndef HEDDLE_API_HIP_H
#define HEDDLE_API_HIP_H

#include "hip_driver.h"
#include "hip_lacking.h"
#include "hip_shared.h"
#include "hip_types.h"
#include "managed.h"

/* Errors */
HEDDLE_API const char *hipGetErrorName(hipError_t status);
HEDDLE_API const char *hipGetErrorString(hipError_t status);
HEDDLE_API hipError_t hipGetLastError(void);
HEDDLE_API hipError_t hipPeekAtLastError(void);

/* Devices */
HEDDLE_API hipError_t hipGetDeviceCount(int *count);
HEDDLE_API hipError_t hipGetDevice(int *device);
HEDDLE_API hipError_t hipSetDevice(int device);
HEDDLE_API hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device);
HEDDLE_API hipError_t hipChooseDevice(int *device, const hipDeviceProp_t *wanted);
HEDDLE_API hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device);
HEDDLE_API hipError_t hipDeviceGetPCIBusId(char *text, int length, int device);
HEDDLE_API hipError_t hipDeviceSynchronize(void);
HEDDLE_API hipError_t hipDeviceReset(void);
HEDDLE_API hipError_t hipSetDeviceFlags(unsigned int flags);
HEDDLE_API hipError_t hipGetDeviceFlags(unsigned int *flags);
HEDDLE_API hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value);
HEDDLE_API hipError_t hipDeviceGetLimit(size_t *value, hipLimit_t limit);
HEDDLE_API hipError_t hipDeviceSetCacheConfig(hipFuncCache_t preference);
HEDDLE_API hipError_t hipDeviceGetCacheConfig(hipFuncCache_t *preference);
HEDDLE_API hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig banks);
HEDDLE_API hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig *banks);
HEDDLE_API hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest);
HEDDLE_API hipError_t hipDeviceCanAccessPeer(int *can, int device, int peer);
HEDDLE_API hipError_t hipDeviceEnablePeerAccess(int peer, unsigned int flags);
HEDDLE_API hipError_t hipDeviceDisablePeerAccess(int peer);
HEDDLE_API hipError_t hipDriverGetVersion(int *version);
HEDDLE_API hipError_t hipRuntimeGetVersion(int *version);
HEDDLE_API hipError_t hipProfilerStart(void);
HEDDLE_API hipError_t hipProfilerStop(void);

/* Allocation */
HEDDLE_API hipError_t hipMalloc(void **pointer, size_t bytes);
HEDDLE_API hipError_t hipMallocManaged(void **pointer, size_t bytes,
                                       unsigned int flags HEDDLE_DEFAULT(hipMemAttachGlobal));
HEDDLE_API hipError_t hipMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height);
HEDDLE_API hipError_t hipMalloc3D(hipPitchedPtr *pointer, hipExtent extent);
HEDDLE_API hipError_t hipFree(void *pointer);
HEDDLE_API hipError_t hipMallocHost(void **pointer, size_t bytes);
HEDDLE_API hipError_t hipHostAlloc(void **pointer, size_t bytes, unsigned int flags);
HEDDLE_API hipError_t hipFreeHost(void *pointer);
HEDDLE_API hipError_t hipHostRegister(void *pointer, size_t bytes, unsigned int flags);
HEDDLE_API hipError_t hipHostUnregister(void *pointer);
HEDDLE_API hipError_t hipHostGetDevicePointer(void **on_device, void *on_host, unsigned int flags);
HEDDLE_API hipError_t hipHostGetFlags(unsigned int *flags, void *pointer);
HEDDLE_API hipError_t hipMemGetInfo(size_t *available, size_t *total);
HEDDLE_API hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer);
HEDDLE_API hipError_t hipMemPrefetchAsync(const void *pointer, size_t bytes, int device,
                                          hipStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipMemAdvise(const void *pointer, size_t bytes, hipMemoryAdvise advice, int device);
HEDDLE_API hipError_t hipStreamAttachMemAsync(hipStream_t stream, void *pointer, size_t bytes HEDDLE_DEFAULT(0),
                                              unsigned int flags HEDDLE_DEFAULT(hipMemAttachSingle));

/* Stream-ordered allocation */
HEDDLE_API hipError_t hipMallocAsync(void **pointer, size_t bytes, hipStream_t stream);
HEDDLE_API hipError_t hipMallocFromPoolAsync(void **pointer, size_t bytes, hipMemPool_t pool, hipStream_t stream);
HEDDLE_API hipError_t hipFreeAsync(void *pointer, hipStream_t stream);
HEDDLE_API hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *pool, int device);
HEDDLE_API hipError_t hipDeviceGetMemPool(hipMemPool_t *pool, int device);
HEDDLE_API hipError_t hipMemPoolCreate(hipMemPool_t *pool, const hipMemPoolProps *properties);
HEDDLE_API hipError_t hipMemPoolDestroy(hipMemPool_t pool);
HEDDLE_API hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value);
HEDDLE_API hipError_t hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value);
HEDDLE_API hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t bytes);

/* Copies and memsets */
HEDDLE_API hipError_t hipMemcpy(void *dst, const void *src, size_t bytes, hipMemcpyKind kind);
HEDDLE_API hipError_t hipMemcpyAsync(void *dst, const void *src, size_t bytes, hipMemcpyKind kind,
                                     hipStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipMemcpy2D(void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width,
                                  size_t height, hipMemcpyKind kind);
HEDDLE_API hipError_t hipMemcpy2DAsync(void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width,
                                       size_t height, hipMemcpyKind kind, hipStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipMemcpy3D(const hipMemcpy3DParms *shape);
HEDDLE_API hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *shape, hipStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipMemcpyPeer(void *dst, int dst_device, const void *src, int src_device, size_t bytes);
HEDDLE_API hipError_t hipMemcpyPeerAsync(void *dst, int dst_device, const void *src, int src_device, size_t bytes,
                                         hipStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipMemset(void *dst, int byte, size_t bytes);
HEDDLE_API hipError_t hipMemsetAsync(void *dst, int byte, size_t bytes, hipStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipMemset2D(void *dst, size_t pitch, int byte, size_t width, size_t height);
HEDDLE_API hipError_t hipMemset2DAsync(void *dst, size_t pitch, int byte, size_t width, size_t height,
                                       hipStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipMemset3D(hipPitchedPtr dst, int byte, hipExtent extent);
HEDDLE_API hipError_t hipMemset3DAsync(hipPitchedPtr dst, int byte, hipExtent extent,
                                       hipStream_t stream HEDDLE_DEFAULT(0));

/* __device__ and __constant__ variables */
HEDDLE_API hipError_t hipMemcpyToSymbol(const void *symbol, const void *src, size_t bytes,
                                        size_t offset HEDDLE_DEFAULT(0),
                                        hipMemcpyKind kind HEDDLE_DEFAULT(hipMemcpyHostToDevice));
HEDDLE_API hipError_t hipMemcpyFromSymbol(void *dst, const void *symbol, size_t bytes, size_t offset HEDDLE_DEFAULT(0),
                                          hipMemcpyKind kind HEDDLE_DEFAULT(hipMemcpyDeviceToHost));
HEDDLE_API hipError_t hipMemcpyToSymbolAsync(const void *symbol, const void *src, size_t bytes, size_t offset,
                                             hipMemcpyKind kind, hipStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t bytes, size_t offset,
                                               hipMemcpyKind kind, hipStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipGetSymbolAddress(void **pointer, const void *symbol);
HEDDLE_API hipError_t hipGetSymbolSize(size_t *bytes, const void *symbol);

/* Streams */
HEDDLE_API hipError_t hipStreamCreate(hipStream_t *stream);
HEDDLE_API hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned int flags);
HEDDLE_API hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned int flags, int priority);
HEDDLE_API hipError_t hipStreamDestroy(hipStream_t stream);
HEDDLE_API hipError_t hipStreamGetFlags(hipStream_t stream, unsigned int *flags);
HEDDLE_API hipError_t hipStreamGetPriority(hipStream_t stream, int *priority);
HEDDLE_API hipError_t hipStreamSynchronize(hipStream_t stream);
HEDDLE_API hipError_t hipStreamQuery(hipStream_t stream);
HEDDLE_API hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned int flags HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *data,
                                           unsigned int flags);
HEDDLE_API hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *data);
HEDDLE_API hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status);

/* Events */
HEDDLE_API hipError_t hipEventCreate(hipEvent_t *event);
HEDDLE_API hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned int flags);
HEDDLE_API hipError_t hipEventDestroy(hipEvent_t event);
HEDDLE_API hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream HEDDLE_DEFAULT(0),
                                              unsigned int flags HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipEventSynchronize(hipEvent_t event);
HEDDLE_API hipError_t hipEventQuery(hipEvent_t event);
HEDDLE_API hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t end);

/* Kernels */
HEDDLE_API hipError_t hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                      size_t shared_bytes HEDDLE_DEFAULT(0), hipStream_t stream HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *kernel);
HEDDLE_API hipError_t hipFuncSetAttribute(const void *kernel, hipFuncAttribute attribute, int value);
HEDDLE_API hipError_t hipFuncSetCacheConfig(const void *kernel, hipFuncCache_t preference);
HEDDLE_API hipError_t hipFuncSetSharedMemConfig(const void *kernel, hipSharedMemConfig banks);
HEDDLE_API hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int block_size,
                                                                   size_t shared_bytes);
HEDDLE_API hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                            int block_size, size_t shared_bytes,
                                                                            unsigned int flags);

/* Modules, and other calls that CUDA has in its driver API */
HEDDLE_API hipError_t hipModuleLoad(hipModule_t *module, const char *path);
HEDDLE_API hipError_t hipModuleLoadData(hipModule_t *module, const void *image);
HEDDLE_API hipError_t hipModuleUnload(hipModule_t module);
HEDDLE_API hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name);
HEDDLE_API hipError_t hipModuleGetGlobal(hipDeviceptr_t *pointer, size_t *bytes, hipModule_t module, const char *name);
HEDDLE_API hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned int grid_x, unsigned int grid_y,
                                            unsigned int grid_z, unsigned int block_x, unsigned int block_y,
                                            unsigned int block_z, unsigned int shared_bytes, hipStream_t stream,
                                            void **arguments, void **extra);
HEDDLE_API hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned int grid_x, unsigned int grid_y,
                                                       unsigned int grid_z, unsigned int block_x, unsigned int block_y,
                                                       unsigned int block_z, unsigned int shared_bytes,
                                                       hipStream_t stream, void **arguments);
HEDDLE_API hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t function,
                                                                         int block_size, size_t shared_bytes);
HEDDLE_API hipError_t hipModuleOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, hipFunction_t function,
                                                              size_t shared_bytes, int size_limit);
HEDDLE_API hipError_t hipMemGetAddressRange(hipDeviceptr_t *base, size_t *bytes, hipDeviceptr_t pointer);
HEDDLE_API hipError_t hipMemsetD16(hipDeviceptr_t dst, unsigned short value, size_t count);
HEDDLE_API hipError_t hipMemsetD32Async(hipDeviceptr_t dst, int word, size_t count, hipStream_t stream);

/* Calls that only HIP has */
HEDDLE_API hipError_t hipInit(unsigned int flags);
HEDDLE_API hipError_t hipDeviceGet(hipDevice_t *device, int ordinal);
HEDDLE_API hipError_t hipDeviceGetName(char *name, int length, hipDevice_t device);
HEDDLE_API hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device);
HEDDLE_API hipError_t hipDeviceComputeCapability(int *major, int *minor, hipDevice_t device);
HEDDLE_API hipError_t hipHostMalloc(void **pointer, size_t bytes,
                                    unsigned int flags HEDDLE_DEFAULT(hipHostMallocDefault));
HEDDLE_API hipError_t hipHostFree(void *pointer);
HEDDLE_API hipError_t hipMemcpyWithStream(void *dst, const void *src, size_t bytes, hipMemcpyKind kind,
                                          hipStream_t stream);
HEDDLE_API hipError_t hipMemcpyHtoD(hipDeviceptr_t dst, const void *src, size_t bytes);
HEDDLE_API hipError_t hipMemcpyDtoH(void *dst, hipDeviceptr_t src, size_t bytes);
HEDDLE_API hipError_t hipMemcpyDtoD(hipDeviceptr_t dst, hipDeviceptr_t src, size_t bytes);
HEDDLE_API hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, const void *src, size_t bytes, hipStream_t stream);
HEDDLE_API hipError_t hipMemcpyDtoHAsync(void *dst, hipDeviceptr_t src, size_t bytes, hipStream_t stream);
HEDDLE_API hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t bytes, hipStream_t stream);
HEDDLE_API hipError_t hipMemsetD8(hipDeviceptr_t dst, unsigned char byte, size_t count);
HEDDLE_API hipError_t hipMemsetD32(hipDeviceptr_t dst, int word, size_t count);

#endif
