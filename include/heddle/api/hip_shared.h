/* hip_shared.h - the parts of HIP that share CUDA's types: graphs, arrays and textures. On a GPU those types are
 * NVIDIA's. Each row of a list gives a call's name, how its arguments reach the CUDA call, and its parameters. */
#ifndef HEDDLE_API_HIP_SHARED_H
#define HEDDLE_API_HIP_SHARED_H

#include "hip_types.h"

#ifndef __HEDDLE_GPU__
#include "cuda.h"
#endif

#define hipArray_const_t cudaArray_const_t
#define hipMipmappedArray_t cudaMipmappedArray_t
#define hipMipmappedArray_const_t cudaMipmappedArray_const_t
#define hipTextureObject_t cudaTextureObject_t
#define hipSurfaceObject_t cudaSurfaceObject_t
#define hipChannelFormatKind cudaChannelFormatKind
#define hipResourceType cudaResourceType
#define hipTextureAddressMode cudaTextureAddressMode
#define hipTextureFilterMode cudaTextureFilterMode
#define hipTextureReadMode cudaTextureReadMode
#define hipSurfaceBoundaryMode cudaSurfaceBoundaryMode
#define hipChannelFormatDesc cudaChannelFormatDesc
#define hipResourceDesc cudaResourceDesc
#define hipTextureDesc cudaTextureDesc
#define hipResourceViewDesc cudaResourceViewDesc
#define hipGraphNodeType cudaGraphNodeType
#define hipGraphExecUpdateResult cudaGraphExecUpdateResult
#define hipGraphMemAttributeType cudaGraphMemAttributeType
#define hipKernelNodeParams cudaKernelNodeParams
#define hipMemsetParams cudaMemsetParams
#define hipHostNodeParams cudaHostNodeParams
#define hipMemAllocNodeParams cudaMemAllocNodeParams
#define hipDeviceP2PAttr cudaDeviceP2PAttr
#define hipChannelFormatKindSigned cudaChannelFormatKindSigned
#define hipChannelFormatKindUnsigned cudaChannelFormatKindUnsigned
#define hipChannelFormatKindFloat cudaChannelFormatKindFloat
#define hipChannelFormatKindNone cudaChannelFormatKindNone
#define hipResourceTypeArray cudaResourceTypeArray
#define hipResourceTypeMipmappedArray cudaResourceTypeMipmappedArray
#define hipResourceTypeLinear cudaResourceTypeLinear
#define hipResourceTypePitch2D cudaResourceTypePitch2D
#define hipAddressModeWrap cudaAddressModeWrap
#define hipAddressModeClamp cudaAddressModeClamp
#define hipAddressModeMirror cudaAddressModeMirror
#define hipAddressModeBorder cudaAddressModeBorder
#define hipFilterModePoint cudaFilterModePoint
#define hipFilterModeLinear cudaFilterModeLinear
#define hipReadModeElementType cudaReadModeElementType
#define hipReadModeNormalizedFloat cudaReadModeNormalizedFloat
#define hipBoundaryModeZero cudaBoundaryModeZero
#define hipBoundaryModeClamp cudaBoundaryModeClamp
#define hipBoundaryModeTrap cudaBoundaryModeTrap
#define hipGraphNodeTypeKernel cudaGraphNodeTypeKernel
#define hipGraphNodeTypeMemcpy cudaGraphNodeTypeMemcpy
#define hipGraphNodeTypeMemset cudaGraphNodeTypeMemset
#define hipGraphNodeTypeHost cudaGraphNodeTypeHost
#define hipGraphNodeTypeGraph cudaGraphNodeTypeGraph
#define hipGraphNodeTypeEmpty cudaGraphNodeTypeEmpty
#define hipGraphNodeTypeWaitEvent cudaGraphNodeTypeWaitEvent
#define hipGraphNodeTypeEventRecord cudaGraphNodeTypeEventRecord
#define hipGraphNodeTypeMemAlloc cudaGraphNodeTypeMemAlloc
#define hipGraphNodeTypeMemFree cudaGraphNodeTypeMemFree
#define hipGraphNodeTypeCount cudaGraphNodeTypeCount
#define hipGraphExecUpdateSuccess cudaGraphExecUpdateSuccess
#define hipGraphExecUpdateError cudaGraphExecUpdateError
#define hipGraphExecUpdateErrorTopologyChanged cudaGraphExecUpdateErrorTopologyChanged
#define hipGraphExecUpdateErrorNodeTypeChanged cudaGraphExecUpdateErrorNodeTypeChanged
#define hipGraphExecUpdateErrorFunctionChanged cudaGraphExecUpdateErrorFunctionChanged
#define hipGraphExecUpdateErrorParametersChanged cudaGraphExecUpdateErrorParametersChanged
#define hipGraphExecUpdateErrorNotSupported cudaGraphExecUpdateErrorNotSupported
#define hipGraphExecUpdateErrorUnsupportedFunctionChange cudaGraphExecUpdateErrorUnsupportedFunctionChange
#define hipGraphExecUpdateErrorAttributesChanged cudaGraphExecUpdateErrorAttributesChanged
#define hipGraphMemAttrUsedMemCurrent cudaGraphMemAttrUsedMemCurrent
#define hipGraphMemAttrUsedMemHigh cudaGraphMemAttrUsedMemHigh
#define hipGraphMemAttrReservedMemCurrent cudaGraphMemAttrReservedMemCurrent
#define hipGraphMemAttrReservedMemHigh cudaGraphMemAttrReservedMemHigh
#define hipGraphInstantiateFlagAutoFreeOnLaunch cudaGraphInstantiateFlagAutoFreeOnLaunch
#define hipGraphInstantiateFlagUpload cudaGraphInstantiateFlagUpload
#define hipGraphInstantiateFlagDeviceLaunch cudaGraphInstantiateFlagDeviceLaunch
#define hipGraphInstantiateFlagUseNodePriority cudaGraphInstantiateFlagUseNodePriority
#define hipGraphDebugDotFlagsVerbose cudaGraphDebugDotFlagsVerbose
#define hipGraphDebugDotFlagsKernelNodeParams cudaGraphDebugDotFlagsKernelNodeParams
#define hipGraphDebugDotFlagsMemcpyNodeParams cudaGraphDebugDotFlagsMemcpyNodeParams
#define hipGraphDebugDotFlagsMemsetNodeParams cudaGraphDebugDotFlagsMemsetNodeParams
#define hipGraphDebugDotFlagsHostNodeParams cudaGraphDebugDotFlagsHostNodeParams
#define hipGraphDebugDotFlagsEventNodeParams cudaGraphDebugDotFlagsEventNodeParams
#define hipGraphDebugDotFlagsKernelNodeAttributes cudaGraphDebugDotFlagsKernelNodeAttributes
#define hipGraphDebugDotFlagsHandles cudaGraphDebugDotFlagsHandles
#define hipStreamAddCaptureDependencies cudaStreamAddCaptureDependencies
#define hipStreamSetCaptureDependencies cudaStreamSetCaptureDependencies
#define hipDevP2PAttrPerformanceRank cudaDevP2PAttrPerformanceRank
#define hipDevP2PAttrAccessSupported cudaDevP2PAttrAccessSupported
#define hipDevP2PAttrNativeAtomicSupported cudaDevP2PAttrNativeAtomicSupported
#define hipArrayDefault cudaArrayDefault
#define hipArrayLayered cudaArrayLayered
#define hipArraySurfaceLoadStore cudaArraySurfaceLoadStore
#define hipArrayCubemap cudaArrayCubemap
#define hipArrayTextureGather cudaArrayTextureGather
#define hipTextureType1D cudaTextureType1D
#define hipTextureType2D cudaTextureType2D
#define hipTextureType3D cudaTextureType3D
#define hipTextureTypeCubemap cudaTextureTypeCubemap
#define hipTextureType1DLayered cudaTextureType1DLayered
#define hipTextureType2DLayered cudaTextureType2DLayered
#define hipTextureTypeCubemapLayered cudaTextureTypeCubemapLayered
#define hipEventRecordExternal cudaEventRecordExternal
#define hipEventWaitExternal cudaEventWaitExternal
#define hipMemcpy3DPeerParms cudaMemcpy3DPeerParms
#define hipLaunchConfig_t cudaLaunchConfig_t
#define hipLaunchAttribute cudaLaunchAttribute
#define hipLaunchAttributeID cudaLaunchAttributeID
#define hipLaunchAttributeValue cudaLaunchAttributeValue
#define hipLaunchAttributeCooperative cudaLaunchAttributeCooperative
#define hipLaunchAttributePriority cudaLaunchAttributePriority
#define hipLaunchAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow
#define hipLaunchKernelEx cudaLaunchKernelEx
#define hipStreamAttrID cudaStreamAttrID
#define hipStreamAttrValue cudaStreamAttrValue
#define hipKernelNodeAttrID cudaKernelNodeAttrID
#define hipKernelNodeAttrValue cudaKernelNodeAttrValue
#define hipKernelNodeAttributeCooperative cudaKernelNodeAttributeCooperative
#define hipKernelNodeAttributePriority cudaKernelNodeAttributePriority
#define hipKernelNodeAttributeAccessPolicyWindow cudaKernelNodeAttributeAccessPolicyWindow
#define hipGraphEdgeData cudaGraphEdgeData
#define hipGraphInstantiateParams cudaGraphInstantiateParams
#define hipGraphNodeParams cudaGraphNodeParams
#define hipUserObject_t cudaUserObject_t
#define hipUserObjectNoDestructorSync cudaUserObjectNoDestructorSync
#define hipGraphUserObjectMove cudaGraphUserObjectMove
#define hipCreateChannelDesc cudaCreateChannelDesc
#define hipCreateChannelDescHalf cudaCreateChannelDescHalf

#define HEDDLE_HIP_GRAPH_CALLS(X)                                                                                      \
    X(StreamBeginCapture, (stream, (cudaStreamCaptureMode)mode), hipStream_t stream, hipStreamCaptureMode mode)        \
    X(StreamEndCapture, (stream, graph), hipStream_t stream, hipGraph_t *graph)                                        \
    X(ThreadExchangeStreamCaptureMode, ((cudaStreamCaptureMode *)mode), hipStreamCaptureMode *mode)                    \
    X(GraphCreate, (graph, flags), hipGraph_t *graph, unsigned int flags)                                              \
    X(GraphClone, (clone, graph), hipGraph_t *clone, hipGraph_t graph)                                                 \
    X(GraphDestroy, (graph), hipGraph_t graph)                                                                         \
    X(GraphDestroyNode, (node), hipGraphNode_t node)                                                                   \
    X(GraphNodeFindInClone, (found, node, clone), hipGraphNode_t *found, hipGraphNode_t node, hipGraph_t clone)        \
    X(GraphNodeGetType, (node, type), hipGraphNode_t node, hipGraphNodeType *type)                                     \
    X(GraphGetNodes, (graph, nodes, count), hipGraph_t graph, hipGraphNode_t *nodes, size_t *count)                    \
    X(GraphGetRootNodes, (graph, nodes, count), hipGraph_t graph, hipGraphNode_t *nodes, size_t *count)                \
    X(GraphGetEdges, (graph, from, to, NULL, count), hipGraph_t graph, hipGraphNode_t *from, hipGraphNode_t *to,       \
      size_t *count)                                                                                                   \
    X(GraphNodeGetDependencies, (node, nodes, NULL, count), hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count) \
    X(GraphNodeGetDependentNodes, (node, nodes, NULL, count), hipGraphNode_t node, hipGraphNode_t *nodes,              \
      size_t *count)                                                                                                   \
    X(GraphAddDependencies, (graph, from, to, NULL, count), hipGraph_t graph, const hipGraphNode_t *from,              \
      const hipGraphNode_t *to, size_t count)                                                                          \
    X(GraphRemoveDependencies, (graph, from, to, NULL, count), hipGraph_t graph, const hipGraphNode_t *from,           \
      const hipGraphNode_t *to, size_t count)                                                                          \
    X(GraphDebugDotPrint, (graph, path, flags), hipGraph_t graph, const char *path, unsigned int flags)                \
    X(GraphAddKernelNode, (node, graph, after, count, params), hipGraphNode_t *node, hipGraph_t graph,                 \
      const hipGraphNode_t *after, size_t count, const hipKernelNodeParams *params)                                    \
    X(GraphAddMemcpyNode, (node, graph, after, count, (const cudaMemcpy3DParms *)params), hipGraphNode_t *node,        \
      hipGraph_t graph, const hipGraphNode_t *after, size_t count, const hipMemcpy3DParms *params)                     \
    X(GraphAddMemcpyNode1D, (node, graph, after, count, dst, src, bytes, (cudaMemcpyKind)kind), hipGraphNode_t *node,  \
      hipGraph_t graph, const hipGraphNode_t *after, size_t count, void *dst, const void *src, size_t bytes,           \
      hipMemcpyKind kind)                                                                                              \
    X(GraphAddMemcpyNodeToSymbol, (node, graph, after, count, symbol, src, bytes, offset, (cudaMemcpyKind)kind),       \
      hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, const void *symbol,           \
      const void *src, size_t bytes, size_t offset, hipMemcpyKind kind)                                                \
    X(GraphAddMemcpyNodeFromSymbol, (node, graph, after, count, dst, symbol, bytes, offset, (cudaMemcpyKind)kind),     \
      hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, void *dst,                    \
      const void *symbol, size_t bytes, size_t offset, hipMemcpyKind kind)                                             \
    X(GraphAddMemsetNode, (node, graph, after, count, params), hipGraphNode_t *node, hipGraph_t graph,                 \
      const hipGraphNode_t *after, size_t count, const hipMemsetParams *params)                                        \
    X(GraphAddHostNode, (node, graph, after, count, params), hipGraphNode_t *node, hipGraph_t graph,                   \
      const hipGraphNode_t *after, size_t count, const hipHostNodeParams *params)                                      \
    X(GraphAddChildGraphNode, (node, graph, after, count, child), hipGraphNode_t *node, hipGraph_t graph,              \
      const hipGraphNode_t *after, size_t count, hipGraph_t child)                                                     \
    X(GraphAddEmptyNode, (node, graph, after, count), hipGraphNode_t *node, hipGraph_t graph,                          \
      const hipGraphNode_t *after, size_t count)                                                                       \
    X(GraphAddEventRecordNode, (node, graph, after, count, event), hipGraphNode_t *node, hipGraph_t graph,             \
      const hipGraphNode_t *after, size_t count, hipEvent_t event)                                                     \
    X(GraphAddEventWaitNode, (node, graph, after, count, event), hipGraphNode_t *node, hipGraph_t graph,               \
      const hipGraphNode_t *after, size_t count, hipEvent_t event)                                                     \
    X(GraphAddMemAllocNode, (node, graph, after, count, params), hipGraphNode_t *node, hipGraph_t graph,               \
      const hipGraphNode_t *after, size_t count, hipMemAllocNodeParams *params)                                        \
    X(GraphAddMemFreeNode, (node, graph, after, count, pointer), hipGraphNode_t *node, hipGraph_t graph,               \
      const hipGraphNode_t *after, size_t count, void *pointer)                                                        \
    X(GraphKernelNodeGetParams, (node, params), hipGraphNode_t node, hipKernelNodeParams *params)                      \
    X(GraphMemcpyNodeGetParams, (node, (cudaMemcpy3DParms *)params), hipGraphNode_t node, hipMemcpy3DParms *params)    \
    X(GraphMemsetNodeGetParams, (node, params), hipGraphNode_t node, hipMemsetParams *params)                          \
    X(GraphHostNodeGetParams, (node, params), hipGraphNode_t node, hipHostNodeParams *params)                          \
    X(GraphChildGraphNodeGetGraph, (node, child), hipGraphNode_t node, hipGraph_t *child)                              \
    X(GraphEventRecordNodeGetEvent, (node, event), hipGraphNode_t node, hipEvent_t *event)                             \
    X(GraphEventWaitNodeGetEvent, (node, event), hipGraphNode_t node, hipEvent_t *event)                               \
    X(GraphMemAllocNodeGetParams, (node, params), hipGraphNode_t node, hipMemAllocNodeParams *params)                  \
    X(GraphMemFreeNodeGetParams, (node, pointer), hipGraphNode_t node, void *pointer)                                  \
    X(GraphKernelNodeSetParams, (node, params), hipGraphNode_t node, const hipKernelNodeParams *params)                \
    X(GraphMemcpyNodeSetParams, (node, (const cudaMemcpy3DParms *)params), hipGraphNode_t node,                        \
      const hipMemcpy3DParms *params)                                                                                  \
    X(GraphMemcpyNodeSetParams1D, (node, dst, src, bytes, (cudaMemcpyKind)kind), hipGraphNode_t node, void *dst,       \
      const void *src, size_t bytes, hipMemcpyKind kind)                                                               \
    X(GraphMemsetNodeSetParams, (node, params), hipGraphNode_t node, const hipMemsetParams *params)                    \
    X(GraphHostNodeSetParams, (node, params), hipGraphNode_t node, const hipHostNodeParams *params)                    \
    X(GraphEventRecordNodeSetEvent, (node, event), hipGraphNode_t node, hipEvent_t event)                              \
    X(GraphEventWaitNodeSetEvent, (node, event), hipGraphNode_t node, hipEvent_t event)                                \
    X(GraphInstantiateWithFlags, (executable, graph, flags), hipGraphExec_t *executable, hipGraph_t graph,             \
      unsigned long long flags HEDDLE_DEFAULT(0))                                                                      \
    X(GraphExecGetFlags, (executable, flags), hipGraphExec_t executable, unsigned long long *flags)                    \
    X(GraphUpload, (executable, stream), hipGraphExec_t executable, hipStream_t stream)                                \
    X(GraphLaunch, (executable, stream), hipGraphExec_t executable, hipStream_t stream)                                \
    X(GraphExecDestroy, (executable), hipGraphExec_t executable)                                                       \
    X(GraphNodeSetEnabled, (executable, node, enabled), hipGraphExec_t executable, hipGraphNode_t node,                \
      unsigned int enabled)                                                                                            \
    X(GraphNodeGetEnabled, (executable, node, enabled), hipGraphExec_t executable, hipGraphNode_t node,                \
      unsigned int *enabled)                                                                                           \
    X(GraphExecKernelNodeSetParams, (executable, node, params), hipGraphExec_t executable, hipGraphNode_t node,        \
      const hipKernelNodeParams *params)                                                                               \
    X(GraphExecMemcpyNodeSetParams, (executable, node, (const cudaMemcpy3DParms *)params), hipGraphExec_t executable,  \
      hipGraphNode_t node, const hipMemcpy3DParms *params)                                                             \
    X(GraphExecMemcpyNodeSetParams1D, (executable, node, dst, src, bytes, (cudaMemcpyKind)kind),                       \
      hipGraphExec_t executable, hipGraphNode_t node, void *dst, const void *src, size_t bytes, hipMemcpyKind kind)    \
    X(GraphExecMemsetNodeSetParams, (executable, node, params), hipGraphExec_t executable, hipGraphNode_t node,        \
      const hipMemsetParams *params)                                                                                   \
    X(GraphExecHostNodeSetParams, (executable, node, params), hipGraphExec_t executable, hipGraphNode_t node,          \
      const hipHostNodeParams *params)                                                                                 \
    X(GraphExecChildGraphNodeSetParams, (executable, node, child), hipGraphExec_t executable, hipGraphNode_t node,     \
      hipGraph_t child)                                                                                                \
    X(GraphExecEventRecordNodeSetEvent, (executable, node, event), hipGraphExec_t executable, hipGraphNode_t node,     \
      hipEvent_t event)                                                                                                \
    X(GraphExecEventWaitNodeSetEvent, (executable, node, event), hipGraphExec_t executable, hipGraphNode_t node,       \
      hipEvent_t event)                                                                                                \
    X(DeviceGetGraphMemAttribute, (device, attribute, value), int device, hipGraphMemAttributeType attribute,          \
      void *value)                                                                                                     \
    X(DeviceSetGraphMemAttribute, (device, attribute, value), int device, hipGraphMemAttributeType attribute,          \
      void *value)                                                                                                     \
    X(DeviceGraphMemTrim, (device), int device)

#define HEDDLE_HIP_OTHER_CALLS(X)                                                                                      \
    X(MallocArray, (array, format, width, height, flags), hipArray_t *array, const hipChannelFormatDesc *format,       \
      size_t width, size_t height HEDDLE_DEFAULT(0), unsigned int flags HEDDLE_DEFAULT(0))                             \
    X(Malloc3DArray, (array, format, make_cudaExtent(extent.width, extent.height, extent.depth), flags),               \
      hipArray_t *array, const hipChannelFormatDesc *format, hipExtent extent, unsigned int flags HEDDLE_DEFAULT(0))   \
    X(FreeArray, (array), hipArray_t array)                                                                            \
    X(ArrayGetInfo, (format, (cudaExtent *)extent, flags, array), hipChannelFormatDesc *format, hipExtent *extent,     \
      unsigned int *flags, hipArray_t array)                                                                           \
    X(GetChannelDesc, (format, array), hipChannelFormatDesc *format, hipArray_const_t array)                           \
    X(MallocMipmappedArray,                                                                                            \
      (mipmap, format, make_cudaExtent(extent.width, extent.height, extent.depth), levels, flags),                     \
      hipMipmappedArray_t *mipmap, const hipChannelFormatDesc *format, hipExtent extent, unsigned int levels,          \
      unsigned int flags HEDDLE_DEFAULT(0))                                                                            \
    X(GetMipmappedArrayLevel, (array, mipmap, level), hipArray_t *array, hipMipmappedArray_const_t mipmap,             \
      unsigned int level)                                                                                              \
    X(FreeMipmappedArray, (mipmap), hipMipmappedArray_t mipmap)                                                        \
    X(Memcpy2DToArray, (dst, column, row, src, pitch, width, height, (cudaMemcpyKind)kind), hipArray_t dst,            \
      size_t column, size_t row, const void *src, size_t pitch, size_t width, size_t height, hipMemcpyKind kind)       \
    X(Memcpy2DToArrayAsync, (dst, column, row, src, pitch, width, height, (cudaMemcpyKind)kind, stream),               \
      hipArray_t dst, size_t column, size_t row, const void *src, size_t pitch, size_t width, size_t height,           \
      hipMemcpyKind kind, hipStream_t stream HEDDLE_DEFAULT(0))                                                        \
    X(Memcpy2DFromArray, (dst, pitch, src, column, row, width, height, (cudaMemcpyKind)kind), void *dst, size_t pitch, \
      hipArray_const_t src, size_t column, size_t row, size_t width, size_t height, hipMemcpyKind kind)                \
    X(Memcpy2DFromArrayAsync, (dst, pitch, src, column, row, width, height, (cudaMemcpyKind)kind, stream), void *dst,  \
      size_t pitch, hipArray_const_t src, size_t column, size_t row, size_t width, size_t height, hipMemcpyKind kind,  \
      hipStream_t stream HEDDLE_DEFAULT(0))                                                                            \
    X(Memcpy2DArrayToArray, (dst, dst_column, dst_row, src, src_column, src_row, width, height, (cudaMemcpyKind)kind), \
      hipArray_t dst, size_t dst_column, size_t dst_row, hipArray_const_t src, size_t src_column, size_t src_row,      \
      size_t width, size_t height, hipMemcpyKind kind HEDDLE_DEFAULT(hipMemcpyDeviceToDevice))                         \
    X(MemcpyToArray, (dst, column, row, src, bytes, (cudaMemcpyKind)kind), hipArray_t dst, size_t column, size_t row,  \
      const void *src, size_t bytes, hipMemcpyKind kind)                                                               \
    X(MemcpyToArrayAsync, (dst, column, row, src, bytes, (cudaMemcpyKind)kind, stream), hipArray_t dst, size_t column, \
      size_t row, const void *src, size_t bytes, hipMemcpyKind kind, hipStream_t stream HEDDLE_DEFAULT(0))             \
    X(MemcpyFromArray, (dst, src, column, row, bytes, (cudaMemcpyKind)kind), void *dst, hipArray_const_t src,          \
      size_t column, size_t row, size_t bytes, hipMemcpyKind kind)                                                     \
    X(MemcpyFromArrayAsync, (dst, src, column, row, bytes, (cudaMemcpyKind)kind, stream), void *dst,                   \
      hipArray_const_t src, size_t column, size_t row, size_t bytes, hipMemcpyKind kind,                               \
      hipStream_t stream HEDDLE_DEFAULT(0))                                                                            \
    X(CreateTextureObject, (object, resource, sampling, view), hipTextureObject_t *object,                             \
      const hipResourceDesc *resource, const hipTextureDesc *sampling, const hipResourceViewDesc *view)                \
    X(DestroyTextureObject, (object), hipTextureObject_t object)                                                       \
    X(GetTextureObjectResourceDesc, (resource, object), hipResourceDesc *resource, hipTextureObject_t object)          \
    X(GetTextureObjectTextureDesc, (sampling, object), hipTextureDesc *sampling, hipTextureObject_t object)            \
    X(CreateSurfaceObject, (object, resource), hipSurfaceObject_t *object, const hipResourceDesc *resource)            \
    X(DestroySurfaceObject, (object), hipSurfaceObject_t object)                                                       \
    X(GetSurfaceObjectResourceDesc, (resource, object), hipResourceDesc *resource, hipSurfaceObject_t object)          \
    X(LaunchCooperativeKernel, (kernel, grid, block, arguments, shared_bytes, stream), const void *kernel, dim3 grid,  \
      dim3 block, void **arguments, size_t shared_bytes HEDDLE_DEFAULT(0), hipStream_t stream HEDDLE_DEFAULT(0))       \
    X(DeviceGetP2PAttribute, (value, attribute, device, peer), int *value, hipDeviceP2PAttr attribute, int device,     \
      int peer)                                                                                                        \
    X(DeviceGetByPCIBusId, (device, text), int *device, const char *text)                                              \
    X(DeviceSetMemPool, (device, pool), int device, hipMemPool_t pool)                                                 \
    X(MemPoolSetAccess, (pool, (const cudaMemAccessDesc *)access, count), hipMemPool_t pool,                           \
      const hipMemAccessDesc *access, size_t count)                                                                    \
    X(SetValidDevices, (devices, count), int *devices, int count)                                                      \
    X(DeviceGetTexture1DLinearMaxWidth, (width, format, device), size_t *width, const hipChannelFormatDesc *format,    \
      int device)                                                                                                      \
    X(StreamGetId, (stream, id), hipStream_t stream, unsigned long long *id)                                           \
    X(StreamSetAttribute, (stream, attribute, value), hipStream_t stream, hipLaunchAttributeID attribute,              \
      const hipLaunchAttributeValue *value)                                                                            \
    X(StreamGetAttribute, (stream, attribute, value), hipStream_t stream, hipLaunchAttributeID attribute,              \
      hipLaunchAttributeValue *value)                                                                                  \
    X(MemPoolGetAccess, ((cudaMemAccessFlags *)flags, pool, (cudaMemLocation *)location), hipMemAccessFlags *flags,    \
      hipMemPool_t pool, hipMemLocation *location)                                                                     \
    X(Memcpy3DPeer, (shape), hipMemcpy3DPeerParms *shape)                                                              \
    X(Memcpy3DPeerAsync, (shape, stream), hipMemcpy3DPeerParms *shape, hipStream_t stream HEDDLE_DEFAULT(0))           \
    X(GetFuncBySymbol, (function, kernel), hipFunction_t *function, const void *kernel)                                \
    X(LaunchKernelExC, (config, kernel, arguments), const hipLaunchConfig_t *config, const void *kernel,               \
      void **arguments)                                                                                                \
    X(StreamBeginCaptureToGraph, (stream, graph, after, edges, count, (cudaStreamCaptureMode)mode),                    \
      hipStream_t stream, hipGraph_t graph, const hipGraphNode_t *after, const hipGraphEdgeData *edges, size_t count,  \
      hipStreamCaptureMode mode)                                                                                       \
    X(GraphInstantiateWithParams, (executable, graph, params), hipGraphExec_t *executable, hipGraph_t graph,           \
      hipGraphInstantiateParams *params)                                                                               \
    X(GraphAddNode, (node, graph, after, NULL, count, params), hipGraphNode_t *node, hipGraph_t graph,                 \
      const hipGraphNode_t *after, size_t count, hipGraphNodeParams *params)                                           \
    X(GraphNodeSetParams, (node, params), hipGraphNode_t node, hipGraphNodeParams *params)                             \
    X(GraphExecNodeSetParams, (executable, node, params), hipGraphExec_t executable, hipGraphNode_t node,              \
      hipGraphNodeParams *params)                                                                                      \
    X(GraphKernelNodeSetAttribute, (node, attribute, value), hipGraphNode_t node, hipLaunchAttributeID attribute,      \
      const hipLaunchAttributeValue *value)                                                                            \
    X(GraphKernelNodeGetAttribute, (node, attribute, value), hipGraphNode_t node, hipLaunchAttributeID attribute,      \
      hipLaunchAttributeValue *value)                                                                                  \
    X(GraphMemcpyNodeSetParamsToSymbol, (node, symbol, src, bytes, offset, (cudaMemcpyKind)kind), hipGraphNode_t node, \
      const void *symbol, const void *src, size_t bytes, size_t offset, hipMemcpyKind kind)                            \
    X(GraphMemcpyNodeSetParamsFromSymbol, (node, dst, symbol, bytes, offset, (cudaMemcpyKind)kind),                    \
      hipGraphNode_t node, void *dst, const void *symbol, size_t bytes, size_t offset, hipMemcpyKind kind)             \
    X(GraphExecMemcpyNodeSetParamsToSymbol, (executable, node, symbol, src, bytes, offset, (cudaMemcpyKind)kind),      \
      hipGraphExec_t executable, hipGraphNode_t node, const void *symbol, const void *src, size_t bytes,               \
      size_t offset, hipMemcpyKind kind)                                                                               \
    X(GraphExecMemcpyNodeSetParamsFromSymbol, (executable, node, dst, symbol, bytes, offset, (cudaMemcpyKind)kind),    \
      hipGraphExec_t executable, hipGraphNode_t node, void *dst, const void *symbol, size_t bytes, size_t offset,      \
      hipMemcpyKind kind)                                                                                              \
    X(UserObjectCreate, (object, data, destroy, count, flags), hipUserObject_t *object, void *data,                    \
      hipHostFn_t destroy, unsigned int count, unsigned int flags)                                                     \
    X(UserObjectRetain, (object, count), hipUserObject_t object, unsigned int count HEDDLE_DEFAULT(1))                 \
    X(UserObjectRelease, (object, count), hipUserObject_t object, unsigned int count HEDDLE_DEFAULT(1))                \
    X(GraphRetainUserObject, (graph, object, count, flags), hipGraph_t graph, hipUserObject_t object,                  \
      unsigned int count HEDDLE_DEFAULT(1), unsigned int flags HEDDLE_DEFAULT(0))                                      \
    X(GraphReleaseUserObject, (graph, object, count), hipGraph_t graph, hipUserObject_t object,                        \
      unsigned int count HEDDLE_DEFAULT(1))                                                                            \
    X(StreamGetDevice, (stream, device), hipStream_t stream, int *device)

#define HEDDLE_HIP_REFERENCE_CALLS(X)                                                                                  \
    X(BindTexture, (offset, reference, pointer, format, bytes), size_t *offset, const textureReference *reference,     \
      const void *pointer, const hipChannelFormatDesc *format, size_t bytes HEDDLE_DEFAULT(~0U))                       \
    X(BindTexture2D, (offset, reference, pointer, format, width, height, pitch), size_t *offset,                       \
      const textureReference *reference, const void *pointer, const hipChannelFormatDesc *format, size_t width,        \
      size_t height, size_t pitch)                                                                                     \
    X(BindTextureToArray, (reference, array, format), const textureReference *reference, hipArray_const_t array,       \
      const hipChannelFormatDesc *format)                                                                              \
    X(BindSurfaceToArray, (reference, array, format), const surfaceReference *reference, hipArray_const_t array,       \
      const hipChannelFormatDesc *format)                                                                              \
    X(UnbindTexture, (reference), const textureReference *reference)                                                   \
    X(GetTextureReference, (reference, symbol), const textureReference **reference, const void *symbol)

#define HEDDLE_AS_DECLARATION(name, arguments, ...) HEDDLE_API hipError_t hip##name(__VA_ARGS__);
HEDDLE_HIP_GRAPH_CALLS(HEDDLE_AS_DECLARATION)
HEDDLE_HIP_OTHER_CALLS(HEDDLE_AS_DECLARATION)
#ifndef __HEDDLE_GPU__
HEDDLE_HIP_REFERENCE_CALLS(HEDDLE_AS_DECLARATION)
#endif
#undef HEDDLE_AS_DECLARATION

/* These keep forms that CUDA has given up. */
HEDDLE_API hipError_t hipGraphInstantiate(hipGraphExec_t *executable, hipGraph_t graph, hipGraphNode_t *faulty,
                                          char *log, size_t log_bytes);
HEDDLE_API hipError_t hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t *faulty,
                                         hipGraphExecUpdateResult *result);
HEDDLE_API hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus *status,
                                              unsigned long long *id);
HEDDLE_API hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus *status,
                                                 unsigned long long *id HEDDLE_DEFAULT(0),
                                                 hipGraph_t *graph HEDDLE_DEFAULT(0),
                                                 const hipGraphNode_t **after HEDDLE_DEFAULT(0),
                                                 size_t *count HEDDLE_DEFAULT(0));
HEDDLE_API hipError_t hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t *after, size_t count,
                                                         unsigned int flags HEDDLE_DEFAULT(0));

#endif
