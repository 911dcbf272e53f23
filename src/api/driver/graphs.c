/* graphs.c - the driver's graphs. Most of its structs begin as the runtime's do. */
#include "api/driver/call.h"

#include <string.h>

static const cudaKernelNodeParams *kernel_params(cudaKernelNodeParams *made, const CUDA_KERNEL_NODE_PARAMS *params) {
    if (!params) return NULL;
    memcpy(made, params, sizeof *made);
    if (!made->func) made->func = params->kern;
    return made;
}

static cudaGraphNodeParams *node_params(cudaGraphNodeParams *made, const CUgraphNodeParams *params) {
    if (!params) return NULL;
    *made = (cudaGraphNodeParams){.type = (cudaGraphNodeType)params->type};
    if (params->type == CU_GRAPH_NODE_TYPE_MEMCPY)
        return copy_shape(&made->memcpy.copyParams, &params->memcpy.copyParams) ? made : NULL;
    memcpy(made->reserved1, params->reserved1, sizeof made->reserved1);
    if (params->type == CU_GRAPH_NODE_TYPE_KERNEL) kernel_params(&made->kernel, &params->kernel);
    return made;
}

static cudaError_t add_node(HEDDLE_NEW_NODE, CUgraphNodeParams *params) {
    cudaGraphNodeParams made;
    cudaError_t status = rt->cudaGraphAddNode(node, graph, after, NULL, count, node_params(&made, params));
    if (status || !params) return status;
    if (params->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) params->alloc.dptr = (uintptr_t)made.alloc.dptr;
    if (params->type == CU_GRAPH_NODE_TYPE_CONDITIONAL) params->conditional.phGraph_out = made.conditional.phGraph_out;
    return cudaSuccess;
}

static cudaError_t get_kernel_params(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *params) {
    cudaError_t status = rt->cudaGraphKernelNodeGetParams(node, (cudaKernelNodeParams *)params);
    if (status) return status;
    params->kern = (CUkernel)params->func;
    params->ctx = context_current();
    return cudaSuccess;
}

static cudaError_t get_copy_params(CUgraphNode node, CUDA_MEMCPY3D *shape) {
    cudaMemcpy3DParms found;
    cudaError_t status = rt->cudaGraphMemcpyNodeGetParams(node, &found);
    return status ? status : ANSWER(shape, copy_shape_of(&found));
}

FORWARD(cuGraphCreate, cudaGraphCreate(graph, flags), CUgraph *graph, unsigned int flags)
FORWARD(cuGraphDestroy, cudaGraphDestroy(graph), CUgraph graph)
FORWARD(cuGraphGetNodes, cudaGraphGetNodes(graph, nodes, count), CUgraph graph, CUgraphNode *nodes, size_t *count)
FORWARD(cuGraphAddKernelNode,
        cudaGraphAddKernelNode(node, graph, after, count, kernel_params(&(cudaKernelNodeParams){0}, params)),
        CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count, const CUDA_KERNEL_NODE_PARAMS *params)
FORWARD(cuGraphAddHostNode, cudaGraphAddHostNode(node, graph, after, count, params), CUgraphNode *node, CUgraph graph,
        const CUgraphNode *after, size_t count, const CUDA_HOST_NODE_PARAMS *params)
FORWARD(cuGraphAddChildGraphNode, cudaGraphAddChildGraphNode(node, graph, after, count, child), CUgraphNode *node,
        CUgraph graph, const CUgraphNode *after, size_t count, CUgraph child)
FORWARD(cuGraphAddEmptyNode, cudaGraphAddEmptyNode(node, graph, after, count), CUgraphNode *node, CUgraph graph,
        const CUgraphNode *after, size_t count)
FORWARD(cuGraphInstantiateWithFlags, cudaGraphInstantiate(executable, graph, flags), CUgraphExec *executable,
        CUgraph graph, unsigned long long flags)
FORWARD(cuGraphExecKernelNodeSetParams,
        cudaGraphExecKernelNodeSetParams(executable, node, kernel_params(&(cudaKernelNodeParams){0}, params)),
        CUgraphExec executable, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *params)
FORWARD(cuGraphLaunch, cudaGraphLaunch(executable, stream), CUgraphExec executable, CUstream stream)
FORWARD(cuGraphExecDestroy, cudaGraphExecDestroy(executable), CUgraphExec executable)
FORWARD(cuGraphClone, cudaGraphClone(clone, graph), CUgraph *clone, CUgraph graph)
FORWARD(cuGraphDestroyNode, cudaGraphDestroyNode(node), CUgraphNode node)
FORWARD(cuGraphNodeFindInClone, cudaGraphNodeFindInClone(found, node, clone), CUgraphNode *found, CUgraphNode node,
        CUgraph clone)
FORWARD(cuGraphNodeGetType, cudaGraphNodeGetType(node, (cudaGraphNodeType *)type), CUgraphNode node,
        CUgraphNodeType *type)
FORWARD(cuGraphGetRootNodes, cudaGraphGetRootNodes(graph, nodes, count), CUgraph graph, CUgraphNode *nodes,
        size_t *count)
FORWARD(cuGraphGetId, cudaGraphGetId(graph, id), CUgraph graph, unsigned int *id)
FORWARD(cuGraphExecGetId, cudaGraphExecGetId(executable, id), CUgraphExec executable, unsigned int *id)
FORWARD(cuGraphNodeGetContainingGraph, cudaGraphNodeGetContainingGraph(node, graph), CUgraphNode node, CUgraph *graph)
FORWARD(cuGraphGetEdges, cudaGraphGetEdges(graph, from, to, NULL, count), CUgraph graph, CUgraphNode *from,
        CUgraphNode *to, size_t *count)
FORWARD(cuGraphGetEdges_v2, cudaGraphGetEdges(graph, from, to, edges, count), CUgraph graph, CUgraphNode *from,
        CUgraphNode *to, CUgraphEdgeData *edges, size_t *count)
FORWARD(cuGraphNodeGetDependencies, cudaGraphNodeGetDependencies(node, nodes, NULL, count), CUgraphNode node,
        CUgraphNode *nodes, size_t *count)
FORWARD(cuGraphNodeGetDependencies_v2, cudaGraphNodeGetDependencies(node, nodes, edges, count), CUgraphNode node,
        CUgraphNode *nodes, CUgraphEdgeData *edges, size_t *count)
FORWARD(cuGraphNodeGetDependentNodes, cudaGraphNodeGetDependentNodes(node, nodes, NULL, count), CUgraphNode node,
        CUgraphNode *nodes, size_t *count)
FORWARD(cuGraphNodeGetDependentNodes_v2, cudaGraphNodeGetDependentNodes(node, nodes, edges, count), CUgraphNode node,
        CUgraphNode *nodes, CUgraphEdgeData *edges, size_t *count)
FORWARD(cuGraphAddDependencies, cudaGraphAddDependencies(graph, from, to, NULL, count), CUgraph graph,
        const CUgraphNode *from, const CUgraphNode *to, size_t count)
FORWARD(cuGraphAddDependencies_v2, cudaGraphAddDependencies(graph, from, to, edges, count), CUgraph graph,
        const CUgraphNode *from, const CUgraphNode *to, const CUgraphEdgeData *edges, size_t count)
FORWARD(cuGraphRemoveDependencies, cudaGraphRemoveDependencies(graph, from, to, NULL, count), CUgraph graph,
        const CUgraphNode *from, const CUgraphNode *to, size_t count)
FORWARD(cuGraphRemoveDependencies_v2, cudaGraphRemoveDependencies(graph, from, to, edges, count), CUgraph graph,
        const CUgraphNode *from, const CUgraphNode *to, const CUgraphEdgeData *edges, size_t count)
FORWARD(cuGraphDebugDotPrint, cudaGraphDebugDotPrint(graph, path, flags), CUgraph graph, const char *path,
        unsigned int flags)
FORWARD(cuGraphAddEventRecordNode, cudaGraphAddEventRecordNode(node, graph, after, count, event), CUgraphNode *node,
        CUgraph graph, const CUgraphNode *after, size_t count, CUevent event)
FORWARD(cuGraphAddEventWaitNode, cudaGraphAddEventWaitNode(node, graph, after, count, event), CUgraphNode *node,
        CUgraph graph, const CUgraphNode *after, size_t count, CUevent event)
FORWARD(cuGraphAddMemAllocNode, cudaGraphAddMemAllocNode(node, graph, after, count, (cudaMemAllocNodeParams *)params),
        CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count, CUDA_MEM_ALLOC_NODE_PARAMS *params)
FORWARD(cuGraphAddMemFreeNode, cudaGraphAddMemFreeNode(node, graph, after, count, as_pointer(address)),
        CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count, CUdeviceptr address)
FORWARD(cuGraphMemsetNodeGetParams, cudaGraphMemsetNodeGetParams(node, (cudaMemsetParams *)params), CUgraphNode node,
        CUDA_MEMSET_NODE_PARAMS *params)
FORWARD(cuGraphMemsetNodeSetParams, cudaGraphMemsetNodeSetParams(node, (const cudaMemsetParams *)params),
        CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *params)
FORWARD(cuGraphHostNodeGetParams, cudaGraphHostNodeGetParams(node, params), CUgraphNode node,
        CUDA_HOST_NODE_PARAMS *params)
FORWARD(cuGraphHostNodeSetParams, cudaGraphHostNodeSetParams(node, params), CUgraphNode node,
        const CUDA_HOST_NODE_PARAMS *params)
FORWARD(cuGraphExecHostNodeSetParams, cudaGraphExecHostNodeSetParams(executable, node, params), CUgraphExec executable,
        CUgraphNode node, const CUDA_HOST_NODE_PARAMS *params)
FORWARD(cuGraphKernelNodeSetParams,
        cudaGraphKernelNodeSetParams(node, kernel_params(&(cudaKernelNodeParams){0}, params)), CUgraphNode node,
        const CUDA_KERNEL_NODE_PARAMS *params)
FORWARD(cuGraphMemcpyNodeSetParams, cudaGraphMemcpyNodeSetParams(node, copy_shape(&(cudaMemcpy3DParms){0}, shape)),
        CUgraphNode node, const CUDA_MEMCPY3D *shape)
FORWARD(cuGraphKernelNodeGetAttribute, cudaGraphKernelNodeGetAttribute(node, (cudaLaunchAttributeID)attribute, value),
        CUgraphNode node, CUkernelNodeAttrID attribute, CUkernelNodeAttrValue *value)
FORWARD(cuGraphKernelNodeSetAttribute, cudaGraphKernelNodeSetAttribute(node, (cudaLaunchAttributeID)attribute, value),
        CUgraphNode node, CUkernelNodeAttrID attribute, const CUkernelNodeAttrValue *value)
FORWARD(cuGraphChildGraphNodeGetGraph, cudaGraphChildGraphNodeGetGraph(node, child), CUgraphNode node, CUgraph *child)
FORWARD(cuGraphExecChildGraphNodeSetParams, cudaGraphExecChildGraphNodeSetParams(executable, node, child),
        CUgraphExec executable, CUgraphNode node, CUgraph child)
FORWARD(cuGraphEventRecordNodeGetEvent, cudaGraphEventRecordNodeGetEvent(node, event), CUgraphNode node, CUevent *event)
FORWARD(cuGraphEventRecordNodeSetEvent, cudaGraphEventRecordNodeSetEvent(node, event), CUgraphNode node, CUevent event)
FORWARD(cuGraphExecEventRecordNodeSetEvent, cudaGraphExecEventRecordNodeSetEvent(executable, node, event),
        CUgraphExec executable, CUgraphNode node, CUevent event)
FORWARD(cuGraphEventWaitNodeGetEvent, cudaGraphEventWaitNodeGetEvent(node, event), CUgraphNode node, CUevent *event)
FORWARD(cuGraphEventWaitNodeSetEvent, cudaGraphEventWaitNodeSetEvent(node, event), CUgraphNode node, CUevent event)
FORWARD(cuGraphExecEventWaitNodeSetEvent, cudaGraphExecEventWaitNodeSetEvent(executable, node, event),
        CUgraphExec executable, CUgraphNode node, CUevent event)
FORWARD(cuGraphMemAllocNodeGetParams, cudaGraphMemAllocNodeGetParams(node, (cudaMemAllocNodeParams *)params),
        CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS *params)
FORWARD(cuGraphMemFreeNodeGetParams, cudaGraphMemFreeNodeGetParams(node, address), CUgraphNode node,
        CUdeviceptr *address)
FORWARD(cuGraphInstantiateWithParams,
        cudaGraphInstantiateWithParams(executable, graph, (cudaGraphInstantiateParams *)params),
        CUgraphExec *executable, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS *params)
FORWARD(cuGraphExecGetFlags, cudaGraphExecGetFlags(executable, (unsigned long long *)flags), CUgraphExec executable,
        cuuint64_t *flags)
FORWARD(cuGraphUpload, cudaGraphUpload(executable, stream), CUgraphExec executable, CUstream stream)
FORWARD(cuGraphExecUpdate, cudaGraphExecUpdate(executable, graph, (cudaGraphExecUpdateResultInfo *)outcome),
        CUgraphExec executable, CUgraph graph, CUgraphExecUpdateResultInfo *outcome)
FORWARD(cuGraphNodeSetEnabled, cudaGraphNodeSetEnabled(executable, node, enabled), CUgraphExec executable,
        CUgraphNode node, unsigned int enabled)
FORWARD(cuGraphNodeGetEnabled, cudaGraphNodeGetEnabled(executable, node, enabled), CUgraphExec executable,
        CUgraphNode node, unsigned int *enabled)
FORWARD(cuDeviceGetGraphMemAttribute,
        cudaDeviceGetGraphMemAttribute(device, (cudaGraphMemAttributeType)attribute, value), CUdevice device,
        CUgraphMem_attribute attribute, void *value)
FORWARD(cuDeviceSetGraphMemAttribute,
        cudaDeviceSetGraphMemAttribute(device, (cudaGraphMemAttributeType)attribute, value), CUdevice device,
        CUgraphMem_attribute attribute, void *value)
FORWARD(cuDeviceGraphMemTrim, cudaDeviceGraphMemTrim(device), CUdevice device)
FORWARD(cuUserObjectCreate, cudaUserObjectCreate(object, data, destroy, count, flags), CUuserObject *object, void *data,
        CUhostFn destroy, unsigned int count, unsigned int flags)
FORWARD(cuUserObjectRetain, cudaUserObjectRetain(object, count), CUuserObject object, unsigned int count)
FORWARD(cuUserObjectRelease, cudaUserObjectRelease(object, count), CUuserObject object, unsigned int count)
FORWARD(cuGraphRetainUserObject, cudaGraphRetainUserObject(graph, object, count, flags), CUgraph graph,
        CUuserObject object, unsigned int count, unsigned int flags)
FORWARD(cuGraphReleaseUserObject, cudaGraphReleaseUserObject(graph, object, count), CUgraph graph, CUuserObject object,
        unsigned int count)
FORWARD(cuGraphNodeSetParams, cudaGraphNodeSetParams(node, node_params(&(cudaGraphNodeParams){0}, params)),
        CUgraphNode node, CUgraphNodeParams *params)
FORWARD(cuGraphExecNodeSetParams,
        cudaGraphExecNodeSetParams(executable, node, node_params(&(cudaGraphNodeParams){0}, params)),
        CUgraphExec executable, CUgraphNode node, CUgraphNodeParams *params)

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                              const CUDA_MEMCPY3D *shape, CUcontext context) {
    (void)context;
    return IN_CONTEXT(
        rt->cudaGraphAddMemcpyNode(node, graph, after, count, copy_shape(&(cudaMemcpy3DParms){0}, shape)));
}

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                              const CUDA_MEMSET_NODE_PARAMS *params, CUcontext context) {
    (void)context;
    return IN_CONTEXT(rt->cudaGraphAddMemsetNode(node, graph, after, count, (const cudaMemsetParams *)params));
}

CUresult cuGraphInstantiate(CUgraphExec *executable, CUgraph graph, CUgraphNode *faulty, char *log, size_t log_bytes) {
    if (faulty) *faulty = NULL;
    if (log && log_bytes) *log = 0;
    return IN_CONTEXT(rt->cudaGraphInstantiate(executable, graph, 0));
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node, const CUDA_MEMCPY3D *shape,
                                        CUcontext context) {
    (void)context;
    return IN_CONTEXT(
        rt->cudaGraphExecMemcpyNodeSetParams(executable, node, copy_shape(&(cudaMemcpy3DParms){0}, shape)));
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec executable, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *params,
                                        CUcontext context) {
    (void)context;
    return IN_CONTEXT(rt->cudaGraphExecMemsetNodeSetParams(executable, node, (const cudaMemsetParams *)params));
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle *handle, CUgraph graph, CUcontext context,
                                        unsigned int first_value, unsigned int flags) {
    (void)context;
    return IN_CONTEXT(rt->cudaGraphConditionalHandleCreate(handle, graph, first_value, flags));
}

CUresult cuGraphAddNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                        CUgraphNodeParams *params) {
    return IN_CONTEXT(add_node(node, graph, after, count, params));
}

CUresult cuGraphAddNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, const CUgraphEdgeData *edges,
                           size_t count, CUgraphNodeParams *params) {
    (void)edges;
    return IN_CONTEXT(add_node(node, graph, after, count, params));
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *params) {
    return IN_CONTEXT(get_kernel_params(node, params));
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D *shape) {
    return IN_CONTEXT(get_copy_params(node, shape));
}

ALSO_V2(cuGraphAddKernelNode);
ALSO_V2(cuGraphInstantiate);
ALSO_V2(cuGraphExecKernelNodeSetParams);
ALSO_V2(cuGraphKernelNodeGetParams);
ALSO_V2(cuGraphKernelNodeSetParams);
ALSO_V2(cuGraphExecUpdate);
ALSO_V2(cuGraphNodeSetParams);
ALSO(cuGraphAddNode_v2, cuGraphAddNode_v3);
