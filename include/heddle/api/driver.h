/* driver.h - the functions of the driver API. heddle's libcuda has them, for the CPU. */
#ifndef HEDDLE_API_DRIVER_H
#define HEDDLE_API_DRIVER_H

#include "driver_clusters.h"
#include "driver_graphs.h"
#include "driver_lacking.h"

HEDDLE_API CUresult cuDriverGetVersion(int *version);
HEDDLE_API CUresult cuGetErrorName(CUresult status, const char **name);
HEDDLE_API CUresult cuGetErrorString(CUresult status, const char **text);
HEDDLE_API CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags);
HEDDLE_API CUresult cuGetProcAddress_v2(const char *name, void **function, int version, cuuint64_t flags,
                                        CUdriverProcAddressQueryResult *result);

/* Devices */
HEDDLE_API CUresult cuDeviceGet(CUdevice *device, int ordinal);
HEDDLE_API CUresult cuDeviceGetCount(int *count);
HEDDLE_API CUresult cuDeviceGetName(char *name, int length, CUdevice device);
HEDDLE_API CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device);
HEDDLE_API CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device);
HEDDLE_API CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device);
HEDDLE_API CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device);
HEDDLE_API CUresult cuDeviceGetPCIBusId(char *text, int length, CUdevice device);
HEDDLE_API CUresult cuDeviceGetByPCIBusId(CUdevice *device, const char *text);
HEDDLE_API CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer);
HEDDLE_API CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device);
HEDDLE_API CUresult cuDeviceGetP2PAttribute(int *value, CUdevice_P2PAttribute attribute, CUdevice device,
                                            CUdevice peer);
HEDDLE_API CUresult cuProfilerStart(void);
HEDDLE_API CUresult cuProfilerStop(void);

/* Contexts */
HEDDLE_API CUresult cuInit(unsigned int flags);
HEDDLE_API CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device);
HEDDLE_API CUresult cuDevicePrimaryCtxRelease(CUdevice device);
HEDDLE_API CUresult cuDevicePrimaryCtxReset(CUdevice device);
HEDDLE_API CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned int flags);
HEDDLE_API CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned int *flags, int *active);
HEDDLE_API CUresult cuCtxCreate(CUcontext *context, unsigned int flags, CUdevice device);
HEDDLE_API CUresult cuCtxCreate_v4(CUcontext *context, CUctxCreateParams *params, unsigned int flags, CUdevice device);
HEDDLE_API CUresult cuCtxCreate_v3(CUcontext *context, void *affinities, int count, unsigned int flags,
                                   CUdevice device);
HEDDLE_API CUresult cuCtxAttach(CUcontext *context, unsigned int flags);
HEDDLE_API CUresult cuCtxDetach(CUcontext context);
HEDDLE_API CUresult cuCtxDestroy(CUcontext context);
HEDDLE_API CUresult cuCtxPushCurrent(CUcontext context);
HEDDLE_API CUresult cuCtxPopCurrent(CUcontext *context);
HEDDLE_API CUresult cuCtxSetCurrent(CUcontext context);
HEDDLE_API CUresult cuCtxGetCurrent(CUcontext *context);
HEDDLE_API CUresult cuCtxGetDevice(CUdevice *device);
HEDDLE_API CUresult cuCtxGetFlags(unsigned int *flags);
HEDDLE_API CUresult cuCtxGetApiVersion(CUcontext context, unsigned int *version);
HEDDLE_API CUresult cuCtxSynchronize(void);
HEDDLE_API CUresult cuCtxSynchronize_v2(CUcontext context);
HEDDLE_API CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context);
HEDDLE_API CUresult cuCtxGetId(CUcontext context, unsigned long long *id);
HEDDLE_API CUresult cuCtxSetFlags(unsigned int flags);
HEDDLE_API CUresult cuCtxResetPersistingL2Cache(void);
HEDDLE_API CUresult cuCtxGetSharedMemConfig(CUsharedconfig *banks);
HEDDLE_API CUresult cuCtxSetSharedMemConfig(CUsharedconfig banks);
HEDDLE_API CUresult cuCtxSetLimit(CUlimit limit, size_t value);
HEDDLE_API CUresult cuCtxGetLimit(size_t *value, CUlimit limit);
HEDDLE_API CUresult cuCtxSetCacheConfig(CUfunc_cache preference);
HEDDLE_API CUresult cuCtxGetCacheConfig(CUfunc_cache *preference);
HEDDLE_API CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest);
HEDDLE_API CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned int flags);
HEDDLE_API CUresult cuCtxDisablePeerAccess(CUcontext peer);

/* Memory */
HEDDLE_API CUresult cuMemGetInfo(size_t *available, size_t *total);
HEDDLE_API CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes);
HEDDLE_API CUresult cuMemAllocPitch(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                                    unsigned int element_bytes);
HEDDLE_API CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned int flags);
HEDDLE_API CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream stream);
HEDDLE_API CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes, CUmemoryPool pool, CUstream stream);
HEDDLE_API CUresult cuMemFree(CUdeviceptr address);
HEDDLE_API CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream);
HEDDLE_API CUresult cuMemAllocHost(void **pointer, size_t bytes);
HEDDLE_API CUresult cuMemHostAlloc(void **pointer, size_t bytes, unsigned int flags);
HEDDLE_API CUresult cuMemFreeHost(void *pointer);
HEDDLE_API CUresult cuMemHostRegister(void *pointer, size_t bytes, unsigned int flags);
HEDDLE_API CUresult cuMemHostUnregister(void *pointer);
HEDDLE_API CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *pointer, unsigned int flags);
HEDDLE_API CUresult cuMemHostGetFlags(unsigned int *flags, void *pointer);
HEDDLE_API CUresult cuMemGetAddressRange(CUdeviceptr *base, size_t *bytes, CUdeviceptr address);
HEDDLE_API CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream);
HEDDLE_API CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t bytes, CUmemLocation to, unsigned int flags,
                                          CUstream stream);
HEDDLE_API CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUdevice device);
HEDDLE_API CUresult cuMemAdvise_v2(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUmemLocation where);
HEDDLE_API CUresult cuPointerGetAttributes(unsigned int count, CUpointer_attribute *attributes, void **values,
                                           CUdeviceptr address);
HEDDLE_API CUresult cuPointerSetAttribute(const void *value, CUpointer_attribute attribute, CUdeviceptr address);
HEDDLE_API CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address);
HEDDLE_API CUresult cuMemcpy(CUdeviceptr dst, CUdeviceptr src, size_t bytes);
HEDDLE_API CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t bytes, CUstream stream);
HEDDLE_API CUresult cuMemcpyHtoD(CUdeviceptr dst, const void *src, size_t bytes);
HEDDLE_API CUresult cuMemcpyHtoDAsync(CUdeviceptr dst, const void *src, size_t bytes, CUstream stream);
HEDDLE_API CUresult cuMemcpyDtoH(void *dst, CUdeviceptr src, size_t bytes);
HEDDLE_API CUresult cuMemcpyDtoHAsync(void *dst, CUdeviceptr src, size_t bytes, CUstream stream);
HEDDLE_API CUresult cuMemcpyDtoD(CUdeviceptr dst, CUdeviceptr src, size_t bytes);
HEDDLE_API CUresult cuMemcpyDtoDAsync(CUdeviceptr dst, CUdeviceptr src, size_t bytes, CUstream stream);
HEDDLE_API CUresult cuMemcpyPeer(CUdeviceptr dst, CUcontext to, CUdeviceptr src, CUcontext from, size_t bytes);
HEDDLE_API CUresult cuMemcpyPeerAsync(CUdeviceptr dst, CUcontext to, CUdeviceptr src, CUcontext from, size_t bytes,
                                      CUstream stream);
HEDDLE_API CUresult cuMemcpy2D(const CUDA_MEMCPY2D *shape);
HEDDLE_API CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *shape);
HEDDLE_API CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *shape, CUstream stream);
HEDDLE_API CUresult cuMemcpy3D(const CUDA_MEMCPY3D *shape);
HEDDLE_API CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *shape, CUstream stream);
HEDDLE_API CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER *shape);
HEDDLE_API CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *shape, CUstream stream);
HEDDLE_API CUresult cuMemcpyBatchAsync_v2(CUdeviceptr *dsts, CUdeviceptr *srcs, size_t *sizes, size_t count,
                                          CUmemcpyAttributes *attributes, size_t *firsts, size_t attribute_count,
                                          CUstream stream);
HEDDLE_API CUresult cuMemcpyAtoA(CUarray dst, size_t dst_offset, CUarray src, size_t src_offset, size_t bytes);
HEDDLE_API CUresult cuMemcpyAtoD(CUdeviceptr dst, CUarray src, size_t src_offset, size_t bytes);
HEDDLE_API CUresult cuMemcpyDtoA(CUarray dst, size_t dst_offset, CUdeviceptr src, size_t bytes);
HEDDLE_API CUresult cuMemcpyAtoH(void *dst, CUarray src, size_t src_offset, size_t bytes);
HEDDLE_API CUresult cuMemcpyHtoA(CUarray dst, size_t dst_offset, const void *src, size_t bytes);
HEDDLE_API CUresult cuMemcpyAtoHAsync(void *dst, CUarray src, size_t src_offset, size_t bytes, CUstream stream);
HEDDLE_API CUresult cuMemcpyHtoAAsync(CUarray dst, size_t dst_offset, const void *src, size_t bytes, CUstream stream);
HEDDLE_API CUresult cuMemsetD8(CUdeviceptr dst, unsigned char value, size_t count);
HEDDLE_API CUresult cuMemsetD8Async(CUdeviceptr dst, unsigned char value, size_t count, CUstream stream);
HEDDLE_API CUresult cuMemsetD2D8(CUdeviceptr dst, size_t pitch, unsigned char value, size_t width, size_t height);
HEDDLE_API CUresult cuMemsetD2D8Async(CUdeviceptr dst, size_t pitch, unsigned char value, size_t width, size_t height,
                                      CUstream stream);
HEDDLE_API CUresult cuMemsetD16(CUdeviceptr dst, unsigned short value, size_t count);
HEDDLE_API CUresult cuMemsetD16Async(CUdeviceptr dst, unsigned short value, size_t count, CUstream stream);
HEDDLE_API CUresult cuMemsetD2D16(CUdeviceptr dst, size_t pitch, unsigned short value, size_t width, size_t height);
HEDDLE_API CUresult cuMemsetD2D16Async(CUdeviceptr dst, size_t pitch, unsigned short value, size_t width, size_t height,
                                       CUstream stream);
HEDDLE_API CUresult cuMemsetD32(CUdeviceptr dst, unsigned int value, size_t count);
HEDDLE_API CUresult cuMemsetD32Async(CUdeviceptr dst, unsigned int value, size_t count, CUstream stream);
HEDDLE_API CUresult cuMemsetD2D32(CUdeviceptr dst, size_t pitch, unsigned int value, size_t width, size_t height);
HEDDLE_API CUresult cuMemsetD2D32Async(CUdeviceptr dst, size_t pitch, unsigned int value, size_t width, size_t height,
                                       CUstream stream);
HEDDLE_API CUresult cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice device);
HEDDLE_API CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool);
HEDDLE_API CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties);
HEDDLE_API CUresult cuMemPoolDestroy(CUmemoryPool pool);
HEDDLE_API CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t bytes);
HEDDLE_API CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value);
HEDDLE_API CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value);
HEDDLE_API CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc *access, size_t count);
HEDDLE_API CUresult cuMemPoolGetAccess(CUmemAccess_flags *flags, CUmemoryPool pool, CUmemLocation *location);
HEDDLE_API CUresult cuMemGetDefaultMemPool(CUmemoryPool *pool, CUmemLocation *location, CUmemAllocationType type);
HEDDLE_API CUresult cuMemGetMemPool(CUmemoryPool *pool, CUmemLocation *location, CUmemAllocationType type);
HEDDLE_API CUresult cuMemSetMemPool(CUmemLocation *location, CUmemAllocationType type, CUmemoryPool pool);

/* Arrays and textures */
HEDDLE_API CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR *shape, CUarray array);
HEDDLE_API CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray array);
HEDDLE_API CUresult cuArrayCreate(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape);
HEDDLE_API CUresult cuArray3DCreate(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape);
HEDDLE_API CUresult cuArrayDestroy(CUarray array);
HEDDLE_API CUresult cuMipmappedArrayCreate(CUmipmappedArray *mipmap, const CUDA_ARRAY3D_DESCRIPTOR *shape,
                                           unsigned int levels);
HEDDLE_API CUresult cuMipmappedArrayGetLevel(CUarray *array, CUmipmappedArray mipmap, unsigned int level);
HEDDLE_API CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap);
HEDDLE_API CUresult cuTexObjectCreate(CUtexObject *object, const CUDA_RESOURCE_DESC *resource,
                                      const CUDA_TEXTURE_DESC *sampling, const CUDA_RESOURCE_VIEW_DESC *view);
HEDDLE_API CUresult cuTexObjectDestroy(CUtexObject object);
HEDDLE_API CUresult cuSurfObjectCreate(CUsurfObject *object, const CUDA_RESOURCE_DESC *resource);
HEDDLE_API CUresult cuSurfObjectDestroy(CUsurfObject object);

/* Modules, libraries and kernels */
HEDDLE_API CUresult cuModuleLoad(CUmodule *module, const char *path);
HEDDLE_API CUresult cuModuleLoadData(CUmodule *module, const void *image);
HEDDLE_API CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image);
HEDDLE_API CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned int count, CUjit_option *options,
                                       void **values);
HEDDLE_API CUresult cuModuleUnload(CUmodule module);
HEDDLE_API CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name);
HEDDLE_API CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name);
HEDDLE_API CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode);
HEDDLE_API CUresult cuFuncGetModule(CUmodule *module, CUfunction function);
HEDDLE_API CUresult cuModuleGetFunctionCount(unsigned int *count, CUmodule module);
HEDDLE_API CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned int count, CUmodule module);
HEDDLE_API CUresult cuFuncLoad(CUfunction function);
HEDDLE_API CUresult cuFuncGetParamCount(CUfunction function, size_t *count);
HEDDLE_API CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig banks);
HEDDLE_API CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t *bytes, CUfunction function, int blocks,
                                                            int block_size);
HEDDLE_API CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, CUfunction function,
                                                                         int block_size, size_t shared_bytes,
                                                                         unsigned int flags);
HEDDLE_API CUresult cuFuncIsLoaded(CUfunctionLoadingState *state, CUfunction function);
HEDDLE_API CUresult cuLibraryLoadData(CUlibrary *library, const void *image,
                                      HEDDLE_LIBRARY_OPTIONS(CUjit_option, CUlibraryOption));
HEDDLE_API CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path,
                                          HEDDLE_LIBRARY_OPTIONS(CUjit_option, CUlibraryOption));
HEDDLE_API CUresult cuLibraryUnload(CUlibrary library);
HEDDLE_API CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name);
HEDDLE_API CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *bytes, CUlibrary library, const char *name);
HEDDLE_API CUresult cuLibraryGetKernelCount(unsigned int *count, CUlibrary library);
HEDDLE_API CUresult cuLibraryEnumerateKernels(CUkernel *kernels, unsigned int count, CUlibrary library);
HEDDLE_API CUresult cuKernelGetName(const char **name, CUkernel kernel);
HEDDLE_API CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *bytes);
HEDDLE_API CUresult cuKernelGetParamCount(CUkernel kernel, size_t *count);
HEDDLE_API CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device);
HEDDLE_API CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel);
HEDDLE_API CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library);
HEDDLE_API CUresult cuKernelGetLibrary(CUlibrary *library, CUkernel kernel);
HEDDLE_API CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device);
HEDDLE_API CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache preference, CUdevice device);
HEDDLE_API CUresult cuLinkCreate(unsigned int count, CUjit_option *options, void **values, CUlinkState *link);
HEDDLE_API CUresult cuLinkAddData(CUlinkState link, CUjitInputType type, void *data, size_t bytes, const char *name,
                                  unsigned int count, CUjit_option *options, void **values);
HEDDLE_API CUresult cuLinkAddFile(CUlinkState link, CUjitInputType type, const char *path, unsigned int count,
                                  CUjit_option *options, void **values);
HEDDLE_API CUresult cuLinkComplete(CUlinkState link, void **image, size_t *bytes);
HEDDLE_API CUresult cuLinkDestroy(CUlinkState link);
HEDDLE_API CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function);
HEDDLE_API CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value);
HEDDLE_API CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache preference);
HEDDLE_API CUresult cuFuncGetName(const char **name, CUfunction function);
HEDDLE_API CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *bytes);
HEDDLE_API CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int block_size,
                                                                size_t shared_bytes);
HEDDLE_API CUresult cuOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, CUfunction function,
                                                     CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes,
                                                     int size_limit);
HEDDLE_API CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int *grid_size, int *block_size, CUfunction function,
                                                              CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes,
                                                              int size_limit, unsigned int flags);
HEDDLE_API CUresult cuLaunchKernel(CUfunction function, unsigned int grid_x, unsigned int grid_y, unsigned int grid_z,
                                   unsigned int block_x, unsigned int block_y, unsigned int block_z,
                                   unsigned int shared_bytes, CUstream stream, void **arguments, void **extra);
HEDDLE_API CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned int grid_x, unsigned int grid_y,
                                              unsigned int grid_z, unsigned int block_x, unsigned int block_y,
                                              unsigned int block_z, unsigned int shared_bytes, CUstream stream,
                                              void **arguments);
HEDDLE_API CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments, void **extra);
HEDDLE_API CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z);
HEDDLE_API CUresult cuFuncSetSharedSize(CUfunction function, unsigned int bytes);
HEDDLE_API CUresult cuParamSetSize(CUfunction function, unsigned int bytes);
HEDDLE_API CUresult cuParamSeti(CUfunction function, int offset, unsigned int value);
HEDDLE_API CUresult cuParamSetf(CUfunction function, int offset, float value);
HEDDLE_API CUresult cuParamSetv(CUfunction function, int offset, void *value, unsigned int bytes);
HEDDLE_API CUresult cuLaunch(CUfunction function);
HEDDLE_API CUresult cuLaunchGrid(CUfunction function, int width, int height);
HEDDLE_API CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream);

/* Streams and events */
HEDDLE_API CUresult cuStreamCreate(CUstream *stream, unsigned int flags);
HEDDLE_API CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned int flags, int priority);
HEDDLE_API CUresult cuStreamDestroy(CUstream stream);
HEDDLE_API CUresult cuStreamGetFlags(CUstream stream, unsigned int *flags);
HEDDLE_API CUresult cuStreamGetPriority(CUstream stream, int *priority);
HEDDLE_API CUresult cuStreamSynchronize(CUstream stream);
HEDDLE_API CUresult cuStreamQuery(CUstream stream);
HEDDLE_API CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned int flags);
HEDDLE_API CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void *data, unsigned int flags);
HEDDLE_API CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data);
HEDDLE_API CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode);
HEDDLE_API CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph);
HEDDLE_API CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status);
HEDDLE_API CUresult cuEventCreate(CUevent *event, unsigned int flags);
HEDDLE_API CUresult cuEventDestroy(CUevent event);
HEDDLE_API CUresult cuEventRecord(CUevent event, CUstream stream);
HEDDLE_API CUresult cuEventSynchronize(CUevent event);
HEDDLE_API CUresult cuEventQuery(CUevent event);
HEDDLE_API CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);
HEDDLE_API CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned int flags);
HEDDLE_API CUresult cuStreamGetId(CUstream stream, unsigned long long *id);
HEDDLE_API CUresult cuStreamGetDevice(CUstream stream, CUdevice *device);
HEDDLE_API CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t bytes, unsigned int flags);
HEDDLE_API CUresult cuStreamCopyAttributes(CUstream stream, CUstream model);
HEDDLE_API CUresult cuStreamGetAttribute(CUstream stream, CUstreamAttrID attribute, CUstreamAttrValue *value);
HEDDLE_API CUresult cuStreamSetAttribute(CUstream stream, CUstreamAttrID attribute, const CUstreamAttrValue *value);
HEDDLE_API CUresult cuStreamBeginCaptureToGraph(CUstream stream, CUgraph graph, const CUgraphNode *after,
                                                const CUgraphEdgeData *edges, size_t count, CUstreamCaptureMode mode);
HEDDLE_API CUresult cuStreamGetCaptureInfo_v3(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id,
                                              CUgraph *graph, const CUgraphNode **after, const CUgraphEdgeData **edges,
                                              size_t *count);
HEDDLE_API CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id,
                                           CUgraph *graph, const CUgraphNode **after, size_t *count);
HEDDLE_API CUresult cuStreamUpdateCaptureDependencies_v2(CUstream stream, CUgraphNode *after,
                                                         const CUgraphEdgeData *edges, size_t count,
                                                         unsigned int flags);
HEDDLE_API CUresult cuStreamUpdateCaptureDependencies(CUstream stream, CUgraphNode *after, size_t count,
                                                      unsigned int flags);
HEDDLE_API CUresult cuStreamGetCtx(CUstream stream, CUcontext *context);
HEDDLE_API CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext *context, CUgreenCtx *green);
HEDDLE_API CUresult cuStreamGetGreenCtx(CUstream stream, CUgreenCtx *green);
HEDDLE_API CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode);

#ifdef __cplusplus
extern "C++" {
/* The forms of later versions. */
inline CUresult cuCtxCreate(CUcontext *context, CUctxCreateParams *params, unsigned int flags, CUdevice device) {
    return cuCtxCreate_v4(context, params, flags, device);
}
inline CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags,
                                 CUdriverProcAddressQueryResult *result) {
    return cuGetProcAddress_v2(name, function, version, flags, result);
}
inline CUresult cuGraphInstantiate(CUgraphExec *executable, CUgraph graph, unsigned long long flags) {
    return cuGraphInstantiateWithFlags(executable, graph, flags);
}
}
#endif

/* Virtual memory management */
HEDDLE_API CUresult cuMemAddressReserve(CUdeviceptr *address, size_t bytes, size_t alignment, CUdeviceptr wanted,
                                        unsigned long long flags);
HEDDLE_API CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes);
HEDDLE_API CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t bytes,
                                const CUmemAllocationProp *properties, unsigned long long flags);
HEDDLE_API CUresult cuMemRelease(CUmemGenericAllocationHandle handle);
HEDDLE_API CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle,
                             unsigned long long flags);
HEDDLE_API CUresult cuMemUnmap(CUdeviceptr address, size_t bytes);
HEDDLE_API CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc *access, size_t count);
HEDDLE_API CUresult cuMemGetAllocationGranularity(size_t *bytes, const CUmemAllocationProp *properties,
                                                  CUmemAllocationGranularity_flags option);
HEDDLE_API CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *properties,
                                                           CUmemGenericAllocationHandle handle);
HEDDLE_API CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *address);
HEDDLE_API CUresult cuMemGetAccess(unsigned long long *flags, const CUmemLocation *location, CUdeviceptr address);

#endif
