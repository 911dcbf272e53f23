/* cuda_graphs.h - graphs and stream capture in the CUDA runtime, laid out as in CUDA 13. */
#ifndef HEDDLE_API_CUDA_GRAPHS_H
#define HEDDLE_API_CUDA_GRAPHS_H

#include "cuda_launch.h"

typedef unsigned long long cudaGraphConditionalHandle;

typedef struct CUuserObject_st *cudaUserObject_t;

typedef enum cudaUserObjectFlags { cudaUserObjectNoDestructorSync = 1 } cudaUserObjectFlags;
typedef enum cudaUserObjectRetainFlags { cudaGraphUserObjectMove = 1 } cudaUserObjectRetainFlags;

typedef enum cudaGraphNodeType {
    cudaGraphNodeTypeKernel,
    cudaGraphNodeTypeMemcpy,
    cudaGraphNodeTypeMemset,
    cudaGraphNodeTypeHost,
    cudaGraphNodeTypeGraph,
    cudaGraphNodeTypeEmpty,
    cudaGraphNodeTypeWaitEvent,
    cudaGraphNodeTypeEventRecord,
    cudaGraphNodeTypeExtSemaphoreSignal,
    cudaGraphNodeTypeExtSemaphoreWait,
    cudaGraphNodeTypeMemAlloc,
    cudaGraphNodeTypeMemFree,
    cudaGraphNodeTypeConditional = 13,
    cudaGraphNodeTypeCount
} cudaGraphNodeType;

typedef enum cudaGraphExecUpdateResult {
    cudaGraphExecUpdateSuccess,
    cudaGraphExecUpdateError,
    cudaGraphExecUpdateErrorTopologyChanged,
    cudaGraphExecUpdateErrorNodeTypeChanged,
    cudaGraphExecUpdateErrorFunctionChanged,
    cudaGraphExecUpdateErrorParametersChanged,
    cudaGraphExecUpdateErrorNotSupported,
    cudaGraphExecUpdateErrorUnsupportedFunctionChange,
    cudaGraphExecUpdateErrorAttributesChanged
} cudaGraphExecUpdateResult;

typedef enum cudaGraphInstantiateResult {
    cudaGraphInstantiateSuccess,
    cudaGraphInstantiateError,
    cudaGraphInstantiateInvalidStructure
} cudaGraphInstantiateResult;

typedef enum cudaGraphInstantiateFlags {
    cudaGraphInstantiateFlagAutoFreeOnLaunch = 1,
    cudaGraphInstantiateFlagUpload = 2,
    cudaGraphInstantiateFlagDeviceLaunch = 4,
    cudaGraphInstantiateFlagUseNodePriority = 8
} cudaGraphInstantiateFlags;

typedef enum cudaGraphDebugDotFlags {
    cudaGraphDebugDotFlagsVerbose = 1,
    cudaGraphDebugDotFlagsKernelNodeParams = 4,
    cudaGraphDebugDotFlagsMemcpyNodeParams = 8,
    cudaGraphDebugDotFlagsMemsetNodeParams = 16,
    cudaGraphDebugDotFlagsHostNodeParams = 32,
    cudaGraphDebugDotFlagsEventNodeParams = 64,
    cudaGraphDebugDotFlagsKernelNodeAttributes = 512,
    cudaGraphDebugDotFlagsHandles = 1024
} cudaGraphDebugDotFlags;

typedef enum cudaGraphMemAttributeType {
    cudaGraphMemAttrUsedMemCurrent,
    cudaGraphMemAttrUsedMemHigh,
    cudaGraphMemAttrReservedMemCurrent,
    cudaGraphMemAttrReservedMemHigh
} cudaGraphMemAttributeType;

typedef enum cudaGraphConditionalNodeType {
    cudaGraphCondTypeIf,
    cudaGraphCondTypeWhile,
    cudaGraphCondTypeSwitch
} cudaGraphConditionalNodeType;

typedef enum cudaGraphConditionalHandleFlags { cudaGraphCondAssignDefault = 1 } cudaGraphConditionalHandleFlags;

typedef enum cudaStreamUpdateCaptureDependenciesFlags {
    cudaStreamAddCaptureDependencies,
    cudaStreamSetCaptureDependencies
} cudaStreamUpdateCaptureDependenciesFlags;

typedef struct cudaGraphEdgeData_st {
    unsigned char from_port, to_port, type, reserved[5];
} cudaGraphEdgeData;

typedef struct cudaKernelNodeParams {
    void *func;
    dim3 gridDim, blockDim;
    unsigned int sharedMemBytes;
    void **kernelParams, **extra;
} cudaKernelNodeParams, cudaKernelNodeParamsV2;

typedef struct cudaMemcpyNodeParams {
    int flags, reserved[3];
    cudaMemcpy3DParms copyParams;
} cudaMemcpyNodeParams;

typedef struct cudaMemsetParams {
    void *dst;
    size_t pitch;
    unsigned int value, elementSize;
    size_t width, height;
} cudaMemsetParams, cudaMemsetParamsV2;

typedef struct cudaHostNodeParams {
    cudaHostFn_t fn;
    void *userData;
} cudaHostNodeParams, cudaHostNodeParamsV2;

typedef struct cudaMemAllocNodeParams {
    cudaMemPoolProps poolProps;
    const cudaMemAccessDesc *accessDescs;
    size_t accessDescCount, bytesize;
    void *dptr;
} cudaMemAllocNodeParams, cudaMemAllocNodeParamsV2;

typedef struct cudaConditionalNodeParams {
    cudaGraphConditionalHandle handle;
    cudaGraphConditionalNodeType type;
    unsigned int size;
    cudaGraph_t *phGraph_out;
} cudaConditionalNodeParams;

typedef struct cudaGraphNodeParams {
    cudaGraphNodeType type;
    int reserved0[3];
    __extension__ union {
        long long reserved1[29];
        cudaKernelNodeParams kernel;
        cudaMemcpyNodeParams memcpy;
        cudaMemsetParams memset;
        cudaHostNodeParams host;
        struct {
            cudaGraph_t graph;
        } graph;
        struct {
            cudaEvent_t event;
        } eventWait, eventRecord;
        cudaMemAllocNodeParams alloc;
        struct {
            void *dptr;
        } free;
        cudaConditionalNodeParams conditional;
    };
    long long reserved2;
} cudaGraphNodeParams;

typedef struct cudaGraphInstantiateParams_st {
    unsigned long long flags;
    cudaStream_t uploadStream;
    cudaGraphNode_t errNode_out;
    cudaGraphInstantiateResult result_out;
} cudaGraphInstantiateParams;

typedef struct cudaGraphExecUpdateResultInfo_st {
    cudaGraphExecUpdateResult result;
    cudaGraphNode_t errorNode, errorFromNode;
} cudaGraphExecUpdateResultInfo;

/* Stream capture */
HEDDLE_API cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
HEDDLE_API cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                                     const cudaGraphNode_t *after, const cudaGraphEdgeData *edges,
                                                     size_t count, cudaStreamCaptureMode mode);
HEDDLE_API cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph);
HEDDLE_API cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status);
HEDDLE_API cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                                unsigned long long *id HEDDLE_DEFAULT(0),
                                                cudaGraph_t *graph HEDDLE_DEFAULT(0),
                                                const cudaGraphNode_t **after HEDDLE_DEFAULT(0),
                                                const cudaGraphEdgeData **edges HEDDLE_DEFAULT(0),
                                                size_t *count HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *after,
                                                           const cudaGraphEdgeData *edges, size_t count,
                                                           unsigned int flags HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode);

/* Graphs */
HEDDLE_API cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned int flags);
HEDDLE_API cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph);
HEDDLE_API cudaError_t cudaGraphDestroy(cudaGraph_t graph);
HEDDLE_API cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node);
HEDDLE_API cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *found, cudaGraphNode_t node, cudaGraph_t clone);
HEDDLE_API cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType *type);
HEDDLE_API cudaError_t cudaGraphGetId(cudaGraph_t graph, unsigned int *id);
HEDDLE_API cudaError_t cudaGraphExecGetId(cudaGraphExec_t executable, unsigned int *id);
HEDDLE_API cudaError_t cudaGraphNodeGetContainingGraph(cudaGraphNode_t node, cudaGraph_t *graph);
HEDDLE_API cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count);
HEDDLE_API cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count);
HEDDLE_API cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                                         cudaGraphEdgeData *edges, size_t *count);
HEDDLE_API cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                                    cudaGraphEdgeData *edges, size_t *count);
HEDDLE_API cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                                      cudaGraphEdgeData *edges, size_t *count);
HEDDLE_API cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                                const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                                size_t count);
HEDDLE_API cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                                   const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                                   size_t count);
HEDDLE_API cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned int flags);
HEDDLE_API cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                                        unsigned int first_value HEDDLE_DEFAULT(0),
                                                        unsigned int flags HEDDLE_DEFAULT(0));

/* Adding nodes. Each call starts with the new node, its graph, and the nodes that it comes after. */
#define HEDDLE_NEW_NODE cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count
HEDDLE_API cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
                                        const cudaGraphEdgeData *edges, size_t count, cudaGraphNodeParams *params);
HEDDLE_API cudaError_t cudaGraphAddKernelNode(HEDDLE_NEW_NODE, const cudaKernelNodeParams *params);
HEDDLE_API cudaError_t cudaGraphAddMemcpyNode(HEDDLE_NEW_NODE, const cudaMemcpy3DParms *params);
HEDDLE_API cudaError_t cudaGraphAddMemcpyNode1D(HEDDLE_NEW_NODE, void *dst, const void *src, size_t bytes,
                                                cudaMemcpyKind kind);
HEDDLE_API cudaError_t cudaGraphAddMemcpyNodeToSymbol(HEDDLE_NEW_NODE, const void *symbol, const void *src,
                                                      size_t bytes, size_t offset, cudaMemcpyKind kind);
HEDDLE_API cudaError_t cudaGraphAddMemcpyNodeFromSymbol(HEDDLE_NEW_NODE, void *dst, const void *symbol, size_t bytes,
                                                        size_t offset, cudaMemcpyKind kind);
HEDDLE_API cudaError_t cudaGraphAddMemsetNode(HEDDLE_NEW_NODE, const cudaMemsetParams *params);
HEDDLE_API cudaError_t cudaGraphAddHostNode(HEDDLE_NEW_NODE, const cudaHostNodeParams *params);
HEDDLE_API cudaError_t cudaGraphAddChildGraphNode(HEDDLE_NEW_NODE, cudaGraph_t child);
HEDDLE_API cudaError_t cudaGraphAddEmptyNode(HEDDLE_NEW_NODE);
HEDDLE_API cudaError_t cudaGraphAddEventRecordNode(HEDDLE_NEW_NODE, cudaEvent_t event);
HEDDLE_API cudaError_t cudaGraphAddEventWaitNode(HEDDLE_NEW_NODE, cudaEvent_t event);
HEDDLE_API cudaError_t cudaGraphAddMemAllocNode(HEDDLE_NEW_NODE, cudaMemAllocNodeParams *params);
HEDDLE_API cudaError_t cudaGraphAddMemFreeNode(HEDDLE_NEW_NODE, void *pointer);

/* Reading and changing nodes */
HEDDLE_API cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams *params);
HEDDLE_API cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms *params);
HEDDLE_API cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams *params);
HEDDLE_API cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams *params);
HEDDLE_API cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t *child);
HEDDLE_API cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event);
HEDDLE_API cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event);
HEDDLE_API cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams *params);
HEDDLE_API cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void *pointer);
HEDDLE_API cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams *params);
HEDDLE_API cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams *params);
HEDDLE_API cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID attribute,
                                                       cudaLaunchAttributeValue *value);
HEDDLE_API cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID attribute,
                                                       const cudaLaunchAttributeValue *value);
HEDDLE_API cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms *params);
HEDDLE_API cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void *dst, const void *src, size_t bytes,
                                                      cudaMemcpyKind kind);
HEDDLE_API cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams *params);
HEDDLE_API cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams *params);
HEDDLE_API cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event);
HEDDLE_API cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event);

/* Executable graphs */
HEDDLE_API cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                            unsigned long long flags HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                                     unsigned long long flags HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *executable, cudaGraph_t graph,
                                                      cudaGraphInstantiateParams *params);
HEDDLE_API cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long *flags);
HEDDLE_API cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream);
HEDDLE_API cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream);
HEDDLE_API cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable);
HEDDLE_API cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                           cudaGraphExecUpdateResultInfo *outcome);
HEDDLE_API cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned int enabled);
HEDDLE_API cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned int *enabled);
HEDDLE_API cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                  cudaGraphNodeParams *params);
HEDDLE_API cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                        const cudaKernelNodeParams *params);
HEDDLE_API cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                        const cudaMemcpy3DParms *params);
HEDDLE_API cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node, void *dst,
                                                          const void *src, size_t bytes, cudaMemcpyKind kind);
HEDDLE_API cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                        const cudaMemsetParams *params);
HEDDLE_API cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                      const cudaHostNodeParams *params);
HEDDLE_API cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                            cudaGraph_t child);
HEDDLE_API cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                            cudaEvent_t event);
HEDDLE_API cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                          cudaEvent_t event);

/* User objects */
HEDDLE_API cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, void *data, cudaHostFn_t destroy,
                                            unsigned int count, unsigned int flags);
HEDDLE_API cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned int count HEDDLE_DEFAULT(1));
HEDDLE_API cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned int count HEDDLE_DEFAULT(1));
HEDDLE_API cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object,
                                                 unsigned int count HEDDLE_DEFAULT(1),
                                                 unsigned int flags HEDDLE_DEFAULT(0));
HEDDLE_API cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object,
                                                  unsigned int count HEDDLE_DEFAULT(1));

/* The memory of graphs */
HEDDLE_API cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void *value);
HEDDLE_API cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void *value);
HEDDLE_API cudaError_t cudaDeviceGraphMemTrim(int device);

HEDDLE_API cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void *symbol, const void *src,
                                                            size_t bytes, size_t offset, cudaMemcpyKind kind);
HEDDLE_API cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void *dst, const void *symbol,
                                                              size_t bytes, size_t offset, cudaMemcpyKind kind);
HEDDLE_API cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                                const void *symbol, const void *src, size_t bytes,
                                                                size_t offset, cudaMemcpyKind kind);
HEDDLE_API cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                                  void *dst, const void *symbol, size_t bytes,
                                                                  size_t offset, cudaMemcpyKind kind);

#endif
