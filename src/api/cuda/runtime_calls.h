/* runtime_calls.h - the functions of the runtime API that heddle's libcuda calls. It reaches them through a table,
 * since a process may have loaded NVIDIA's runtime first, and their names would then lead there. */
#ifndef HEDDLE_API_CUDA_RUNTIME_CALLS_H
#define HEDDLE_API_CUDA_RUNTIME_CALLS_H

#include "heddle/api/cuda.h"

// clang-format off
#define RUNTIME_CALLS(X)                                                                                               \
    X(cudaOccupancyMaxActiveClusters) X(cudaOccupancyMaxPotentialClusterSize)                                          \
    X(cudaArrayGetInfo) X(cudaCreateChannelDesc) X(cudaCreateSurfaceObject) X(cudaCreateTextureObject)                 \
    X(cudaCtxResetPersistingL2Cache) X(cudaDestroySurfaceObject) X(cudaDestroyTextureObject)                           \
    X(cudaDeviceCanAccessPeer) X(cudaDeviceDisablePeerAccess) X(cudaDeviceEnablePeerAccess) X(cudaDeviceGetAttribute)  \
    X(cudaDeviceGetByPCIBusId) X(cudaDeviceGetCacheConfig) X(cudaDeviceGetDefaultMemPool)                              \
    X(cudaDeviceGetGraphMemAttribute) X(cudaDeviceGetLimit) X(cudaDeviceGetMemPool) X(cudaDeviceGetP2PAttribute)       \
    X(cudaDeviceGetPCIBusId) X(cudaDeviceGetSharedMemConfig) X(cudaDeviceGetStreamPriorityRange)                       \
    X(cudaDeviceGraphMemTrim) X(cudaDeviceSetCacheConfig) X(cudaDeviceSetGraphMemAttribute) X(cudaDeviceSetLimit)      \
    X(cudaDeviceSetMemPool) X(cudaDeviceSetSharedMemConfig) X(cudaDeviceSynchronize) X(cudaDriverGetVersion)           \
    X(cudaEventCreateWithFlags) X(cudaEventDestroy) X(cudaEventElapsedTime) X(cudaEventQuery) X(cudaEventRecord)       \
    X(cudaEventRecordWithFlags) X(cudaEventSynchronize) X(cudaFree) X(cudaFreeArray) X(cudaFreeAsync) X(cudaFreeHost)  \
    X(cudaFreeMipmappedArray) X(cudaFuncGetAttributes) X(cudaFuncGetName) X(cudaFuncGetParamCount)                     \
    X(cudaFuncGetParamInfo) X(cudaFuncSetAttribute) X(cudaFuncSetCacheConfig) X(cudaFuncSetSharedMemConfig)            \
    X(cudaGetChannelDesc) X(cudaGetDevice) X(cudaGetDeviceCount) X(cudaGetDeviceProperties) X(cudaGetErrorString)      \
    X(cudaGetFuncBySymbol) X(cudaGetMipmappedArrayLevel) X(cudaGraphAddChildGraphNode) X(cudaGraphAddDependencies)     \
    X(cudaGraphAddEmptyNode) X(cudaGraphAddEventRecordNode) X(cudaGraphAddEventWaitNode) X(cudaGraphAddHostNode)       \
    X(cudaGraphAddKernelNode) X(cudaGraphAddMemAllocNode) X(cudaGraphAddMemFreeNode) X(cudaGraphAddMemcpyNode)         \
    X(cudaGraphAddMemsetNode) X(cudaGraphAddNode) X(cudaGraphChildGraphNodeGetGraph) X(cudaGraphClone)                 \
    X(cudaGraphConditionalHandleCreate) X(cudaGraphCreate) X(cudaGraphDebugDotPrint) X(cudaGraphDestroy)               \
    X(cudaGraphDestroyNode) X(cudaGraphEventRecordNodeGetEvent) X(cudaGraphEventRecordNodeSetEvent)                    \
    X(cudaGraphEventWaitNodeGetEvent) X(cudaGraphEventWaitNodeSetEvent) X(cudaGraphExecChildGraphNodeSetParams)        \
    X(cudaGraphExecDestroy) X(cudaGraphExecEventRecordNodeSetEvent) X(cudaGraphExecEventWaitNodeSetEvent)              \
    X(cudaGraphExecGetFlags) X(cudaGraphExecGetId) X(cudaGraphExecHostNodeSetParams)                                   \
    X(cudaGraphExecKernelNodeSetParams) X(cudaGraphExecMemcpyNodeSetParams) X(cudaGraphExecMemsetNodeSetParams)        \
    X(cudaGraphExecNodeSetParams) X(cudaGraphExecUpdate) X(cudaGraphGetEdges) X(cudaGraphGetId) X(cudaGraphGetNodes)   \
    X(cudaGraphGetRootNodes) X(cudaGraphHostNodeGetParams) X(cudaGraphHostNodeSetParams) X(cudaGraphInstantiate)       \
    X(cudaGraphInstantiateWithParams) X(cudaGraphKernelNodeGetAttribute) X(cudaGraphKernelNodeGetParams)               \
    X(cudaGraphKernelNodeSetAttribute) X(cudaGraphKernelNodeSetParams) X(cudaGraphLaunch)                              \
    X(cudaGraphMemAllocNodeGetParams) X(cudaGraphMemFreeNodeGetParams) X(cudaGraphMemcpyNodeGetParams)                 \
    X(cudaGraphMemcpyNodeSetParams) X(cudaGraphMemsetNodeGetParams) X(cudaGraphMemsetNodeSetParams)                    \
    X(cudaGraphNodeFindInClone) X(cudaGraphNodeGetContainingGraph) X(cudaGraphNodeGetDependencies)                     \
    X(cudaGraphNodeGetDependentNodes) X(cudaGraphNodeGetEnabled) X(cudaGraphNodeGetType) X(cudaGraphNodeSetEnabled)    \
    X(cudaGraphNodeSetParams) X(cudaGraphReleaseUserObject) X(cudaGraphRemoveDependencies)                             \
    X(cudaGraphRetainUserObject) X(cudaGraphUpload) X(cudaHostAlloc) X(cudaHostGetDevicePointer) X(cudaHostGetFlags)   \
    X(cudaHostRegister) X(cudaHostUnregister) X(cudaKernelSetAttributeForDevice) X(cudaLaunchHostFunc)                 \
    X(cudaLaunchKernelExC) X(cudaLibraryEnumerateKernels) X(cudaLibraryGetGlobal) X(cudaLibraryGetKernel)              \
    X(cudaLibraryGetKernelCount) X(cudaLibraryLoadFromFile) X(cudaLibraryUnload) X(cudaMalloc) X(cudaMalloc3DArray)    \
    X(cudaMallocAsync) X(cudaMallocFromPoolAsync) X(cudaMallocHost) X(cudaMallocManaged) X(cudaMallocMipmappedArray)   \
    X(cudaMallocPitch) X(cudaMemAdvise) X(cudaMemGetDefaultMemPool) X(cudaMemGetInfo) X(cudaMemGetMemPool)             \
    X(cudaMemPoolCreate) X(cudaMemPoolDestroy) X(cudaMemPoolGetAccess) X(cudaMemPoolGetAttribute)                      \
    X(cudaMemPoolSetAccess) X(cudaMemPoolSetAttribute) X(cudaMemPoolTrimTo) X(cudaMemPrefetchAsync)                    \
    X(cudaMemSetMemPool) X(cudaMemcpy) X(cudaMemcpy3D) X(cudaMemcpy3DAsync) X(cudaMemcpyAsync) X(cudaMemcpyBatchAsync) \
    X(cudaMemcpyPeer) X(cudaMemcpyPeerAsync) X(cudaOccupancyAvailableDynamicSMemPerBlock)                              \
    X(cudaOccupancyMaxActiveBlocksPerMultiprocessor) X(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)         \
    X(cudaPointerGetAttributes) X(cudaProfilerStart) X(cudaProfilerStop) X(cudaSetDevice) X(cudaStreamAddCallback)     \
    X(cudaStreamAttachMemAsync) X(cudaStreamBeginCapture) X(cudaStreamBeginCaptureToGraph) X(cudaStreamCopyAttributes) \
    X(cudaStreamCreateWithFlags) X(cudaStreamCreateWithPriority) X(cudaStreamDestroy) X(cudaStreamEndCapture)          \
    X(cudaStreamGetAttribute) X(cudaStreamGetCaptureInfo) X(cudaStreamGetDevice) X(cudaStreamGetFlags)                 \
    X(cudaStreamGetId) X(cudaStreamGetPriority) X(cudaStreamIsCapturing) X(cudaStreamQuery) X(cudaStreamSetAttribute)  \
    X(cudaStreamSynchronize) X(cudaStreamUpdateCaptureDependencies) X(cudaStreamWaitEvent)                             \
    X(cudaThreadExchangeStreamCaptureMode) X(cudaUserObjectCreate) X(cudaUserObjectRelease) X(cudaUserObjectRetain)
// clang-format on

#define AS_MEMBER(name) __typeof__(name) *(name);
typedef struct {
    RUNTIME_CALLS(AS_MEMBER)
} RuntimeCalls;
#undef AS_MEMBER

HEDDLE_API const RuntimeCalls heddle_runtime_calls;

#endif
