/* driver.h - the documented entry points of NVIDIA's driver that heddle uses, found in libcuda at run time.
 * The driver's statuses have the same numbers as the runtime's. */
#ifndef HEDDLE_DEVICE_GPU_DRIVER_DRIVER_H
#define HEDDLE_DEVICE_GPU_DRIVER_DRIVER_H

#include "base/text.h"

#include <stdint.h>

/* Under `heddle exec`, a link of this name leads to NVIDIA's driver even once the proxy has taken its own. */
#define REAL_DRIVER "libheddle-driver.so"
/* It is meant for linkers, but some clients load the driver by it. */
#define DRIVER_LINK_NAME "libcuda.so"

/* CUDA_MEMCPY3D: one side of it, then the whole. */
typedef struct {
    size_t x, y, z, level;
    unsigned memory_type;
    void *host;
    uint64_t device;
    void *array, *reserved;
    size_t pitch, height;
} DriverCopySide;

typedef struct {
    DriverCopySide source, destination;
    size_t width, height, depth;
} DriverCopy;

typedef struct {
    int type, id;
} DriverLocation;

/* CUDA_KERNEL_NODE_PARAMS */
typedef struct {
    void *function;
    unsigned grid[3], block[3], shared;
    void **arguments, **extra;
    void *library_kernel, *context;
} DriverKernel;

enum { DRIVER_MEMORY_HOST = 1, DRIVER_MEMORY_DEVICE = 2, DRIVER_MEMORY_ARRAY = 3, DRIVER_MEMORY_UNIFIED = 4 };
enum { DRIVER_POINTER_MEMORY_TYPE = 2, DRIVER_POINTER_IS_MANAGED = 8 };

#define DRIVER_FUNCTIONS(X) /* name, suffix of the symbol, parameters */                                               \
    X(cuInit, "", (unsigned flags))                                                                                    \
    X(cuGetErrorString, "", (int status, const char **text))                                                           \
    X(cuDriverGetVersion, "", (int *version))                                                                          \
    X(cuDeviceGet, "", (int *device, int ordinal))                                                                     \
    X(cuDeviceGetCount, "", (int *count))                                                                              \
    X(cuDeviceGetP2PAttribute, "", (int *value, int attribute, int device, int peer))                                  \
    X(cuCtxEnablePeerAccess, "", (void *peer, unsigned flags))                                                         \
    X(cuCtxDisablePeerAccess, "", (void *peer))                                                                        \
    X(cuDeviceGetName, "", (char *name, int length, int device))                                                       \
    X(cuDeviceGetUuid, "_v2", (void *uuid, int device))                                                                \
    X(cuDeviceGetAttribute, "", (int *value, int attribute, int device))                                               \
    X(cuDeviceTotalMem, "_v2", (size_t *bytes, int device))                                                            \
    X(cuDeviceGetDefaultMemPool, "", (void **pool, int device))                                                        \
    X(cuDevicePrimaryCtxRetain, "", (void **context, int device))                                                      \
    X(cuDevicePrimaryCtxRelease, "_v2", (int device))                                                                  \
    X(cuDevicePrimaryCtxReset, "_v2", (int device))                                                                    \
    X(cuDevicePrimaryCtxSetFlags, "_v2", (int device, unsigned flags))                                                 \
    X(cuCtxSetCurrent, "", (void *context))                                                                            \
    X(cuCtxSynchronize, "", (void))                                                                                    \
    X(cuCtxSetLimit, "", (int limit, size_t value))                                                                    \
    X(cuCtxGetLimit, "", (size_t *value, int limit))                                                                   \
    X(cuCtxGetStreamPriorityRange, "", (int *least, int *greatest))                                                    \
    X(cuMemGetInfo, "_v2", (size_t *available, size_t *total))                                                         \
    X(cuMemAlloc, "_v2", (uint64_t *address, size_t bytes))                                                            \
    X(cuMemAllocManaged, "", (uint64_t *address, size_t bytes, unsigned flags))                                        \
    X(cuMemAllocAsync, "", (uint64_t *address, size_t bytes, void *stream))                                            \
    X(cuMemFree, "_v2", (uint64_t address))                                                                            \
    X(cuMemFreeAsync, "", (uint64_t address, void *stream))                                                            \
    X(cuMemPoolSetAttribute, "", (void *pool, int attribute, void *value))                                             \
    X(cuMemHostAlloc, "", (void **pointer, size_t bytes, unsigned flags))                                              \
    X(cuMemFreeHost, "", (void *pointer))                                                                              \
    X(cuMemHostRegister, "_v2", (void *pointer, size_t bytes, unsigned flags))                                         \
    X(cuMemHostUnregister, "", (void *pointer))                                                                        \
    X(cuMemHostGetDevicePointer, "_v2", (uint64_t *address, void *pointer, unsigned flags))                            \
    X(cuMemPrefetchAsync, "_v2", (uint64_t address, size_t bytes, DriverLocation to, unsigned flags, void *stream))    \
    X(cuMemAdvise, "_v2", (uint64_t address, size_t bytes, int advice, DriverLocation where))                          \
    X(cuPointerGetAttribute, "", (void *value, int attribute, uint64_t address))                                       \
    X(cuMemcpy, "", (uint64_t destination, uint64_t source, size_t bytes))                                             \
    X(cuMemcpyAsync, "", (uint64_t destination, uint64_t source, size_t bytes, void *stream))                          \
    X(cuMemcpyHtoDAsync, "_v2", (uint64_t destination, const void *source, size_t bytes, void *stream))                \
    X(cuMemcpyDtoHAsync, "_v2", (void *destination, uint64_t source, size_t bytes, void *stream))                      \
    X(cuStreamWriteValue32, "_v2", (void *stream, uint64_t address, uint32_t value, unsigned flags))                   \
    X(cuMemcpy3D, "_v2", (const DriverCopy *copy))                                                                     \
    X(cuMemcpy3DAsync, "_v2", (const DriverCopy *copy, void *stream))                                                  \
    X(cuMemsetD8Async, "", (uint64_t address, unsigned char byte, size_t count, void *stream))                         \
    X(cuMemsetD32Async, "", (uint64_t address, unsigned word, size_t count, void *stream))                             \
    X(cuMemsetD2D8Async, "",                                                                                           \
      (uint64_t address, size_t pitch, unsigned char byte, size_t width, size_t height, void *stream))                 \
    X(cuMemsetD2D16Async, "",                                                                                          \
      (uint64_t address, size_t pitch, unsigned short value, size_t width, size_t height, void *stream))               \
    X(cuMemsetD2D32Async, "",                                                                                          \
      (uint64_t address, size_t pitch, unsigned word, size_t width, size_t height, void *stream))                      \
    X(cuMemsetD16Async, "", (uint64_t address, unsigned short value, size_t count, void *stream))                      \
    X(cuArray3DCreate, "_v2", (void **array, const void *shape))                                                       \
    X(cuArrayDestroy, "", (void *array))                                                                               \
    X(cuMipmappedArrayCreate, "", (void **mipmap, const void *shape, unsigned levels))                                 \
    X(cuMipmappedArrayGetLevel, "", (void **array, void *mipmap, unsigned level))                                      \
    X(cuMipmappedArrayDestroy, "", (void *mipmap))                                                                     \
    X(cuTexObjectCreate, "", (uint64_t *object, const void *resource, const void *sampling, const void *view))         \
    X(cuTexObjectDestroy, "", (uint64_t object))                                                                       \
    X(cuSurfObjectCreate, "", (uint64_t *object, const void *resource))                                                \
    X(cuSurfObjectDestroy, "", (uint64_t object))                                                                      \
    X(cuStreamBeginCapture, "_v2", (void *stream, int mode))                                                           \
    X(cuStreamIsCapturing, "", (void *stream, int *status))                                                            \
    X(cuStreamEndCapture, "", (void *stream, void **graph))                                                            \
    X(cuGraphCreate, "", (void **graph, unsigned flags))                                                               \
    X(cuGraphAddKernelNode, "_v2",                                                                                     \
      (void **node, void *graph, void *const *after, size_t count, const DriverKernel *kernel))                        \
    X(cuGraphExecKernelNodeSetParams, "_v2", (void *executable, void *node, const DriverKernel *kernel))               \
    X(cuGraphGetNodes, "", (void *graph, void **nodes, size_t *count))                                                 \
    X(cuGraphInstantiateWithFlags, "", (void **executable, void *graph, unsigned long long flags))                     \
    X(cuGraphLaunch, "", (void *executable, void *stream))                                                             \
    X(cuGraphDestroy, "", (void *graph))                                                                               \
    X(cuGraphExecDestroy, "", (void *executable))                                                                      \
    X(cuStreamSetAttribute, "", (void *stream, int attribute, const void *value))                                      \
    X(cuStreamCreateWithPriority, "", (void **stream, unsigned flags, int priority))                                   \
    X(cuStreamDestroy, "_v2", (void *stream))                                                                          \
    X(cuStreamSynchronize, "", (void *stream))                                                                         \
    X(cuStreamQuery, "", (void *stream))                                                                               \
    X(cuStreamWaitEvent, "", (void *stream, void *event, unsigned flags))                                              \
    X(cuLaunchHostFunc, "", (void *stream, void (*function)(void *data), void *data))                                  \
    X(cuEventCreate, "", (void **event, unsigned flags))                                                               \
    X(cuEventDestroy, "_v2", (void *event))                                                                            \
    X(cuEventRecord, "", (void *event, void *stream))                                                                  \
    X(cuEventSynchronize, "", (void *event))                                                                           \
    X(cuEventQuery, "", (void *event))                                                                                 \
    X(cuEventElapsedTime, "", (float *milliseconds, void *start, void *end))                                           \
    X(cuModuleLoadData, "", (void **module, const void *image))                                                        \
    X(cuModuleLoadDataEx, "", (void **module, const void *image, unsigned count, int *options, void **values))         \
    X(cuModuleGetFunction, "", (void **function, void *module, const char *name))                                      \
    X(cuModuleGetGlobal, "_v2", (uint64_t *address, size_t *bytes, void *module, const char *name))                    \
    X(cuFuncGetAttribute, "", (int *value, int attribute, void *function))                                             \
    X(cuFuncSetAttribute, "", (void *function, int attribute, int value))                                              \
    X(cuFuncSetCacheConfig, "", (void *function, int preference))                                                      \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, "", (int *blocks, void *function, int block_size, size_t shared))   \
    X(cuFuncGetParamInfo, "", (void *function, size_t index, size_t *offset, size_t *size))                            \
    X(cuLaunchKernelEx, "", (const void *config, void *function, void **arguments, void **extra))                      \
    X(cuLaunchCooperativeKernel, "",                                                                                   \
      (void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,          \
       unsigned block_z, unsigned shared, void *stream, void **arguments))                                             \
    X(cuLaunchKernel, "",                                                                                              \
      (void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,          \
       unsigned block_z, unsigned shared, void *stream, void **arguments, void **extra))

#define AS_MEMBER(name, suffix, parameters) int(*name) parameters;
typedef struct {
    DRIVER_FUNCTIONS(AS_MEMBER)
    int device; /* the first GPU */
} Driver;
#undef AS_MEMBER

/* Loads and starts the driver. NULL: `why_not` has a clause that says why. For one thread at a time. */
const Driver *driver_open(Text *why_not);

#endif
