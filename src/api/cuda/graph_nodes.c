/* graph_nodes.c - the calls that add, read and change nodes. Each form of parameters becomes a cudaGraphNodeParams. */
#include "api/cuda/copies.h"
#include "api/cuda/graphs.h"
#include "os/i18n.h"
#include "runtime/graph_memory.h"
#include "runtime/runtime.h"

static cudaError_t make_kernel(NodeWork *work, const cudaKernelNodeParams *params) {
    Kernel *kernel = NULL;
    *work = (NodeWork){.kind = WORK_KERNEL};
    cudaError_t status = kernel_unpack(&work->launch, params);
    if (!status) status = kernel_validate(&work->launch, &kernel);
    if (!status) kernel->is_in_graph = true;
    work->kernel = kernel;
    return status;
}

static cudaError_t make_copy(NodeWork *work, const cudaMemcpy3DParms *shape) {
    *work = (NodeWork){.kind = WORK_TRANSFER, .shape = *shape};
    cudaError_t status = copy_from_shape(&work->transfer, shape);
    return status ? status : transfer_validate(&work->transfer);
}

static cudaError_t make_set(NodeWork *work, const cudaMemsetParams *params) {
    *work = (NodeWork){.kind = WORK_TRANSFER, .element_bytes = params->elementSize};
    cudaError_t status = set_from_params(&work->transfer, params);
    return status ? status : transfer_validate(&work->transfer);
}

static cudaError_t make_conditional(NodeWork *work, const cudaConditionalNodeParams *params) {
    static const unsigned max_bodies[] = {[cudaGraphCondTypeIf] = 2, [cudaGraphCondTypeWhile] = 1, 1 << 16};
    const Allocation *word = allocation_find(params->handle);
    if (params->type >= COUNT_OF(max_bodies) || !params->size || params->size > max_bodies[params->type] || !word ||
        word->kind != MEMORY_VARIABLE)
        return cudaErrorInvalidValue;
    *work = (NodeWork){
        .kind = WORK_CONDITIONAL, .body_count = params->size, .choice = params->type, .condition = params->handle};
    return cudaSuccess;
}

static cudaError_t make_allocation(NodeWork *work, cudaMemAllocNodeParams *params) {
    cudaMemLocation location = params->poolProps.location;
    if (location.type != cudaMemLocationTypeDevice || !device_exists(location.id)) return cudaErrorInvalidValue;
    *work = (NodeWork){.kind = WORK_ALLOCATE};
    cudaError_t status = ON_DEVICE(location.id, graph_memory_new(&work->memory, params->bytesize));
    if (!status) params->dptr = as_pointer(work->memory->allocation.base);
    return status;
}

/* The work borrows from the parameters. */
static cudaError_t make_work(NodeWork *work, cudaGraphNodeParams *params) {
    switch (params->type) {
    case cudaGraphNodeTypeKernel: return make_kernel(work, &params->kernel);
    case cudaGraphNodeTypeMemcpy: return make_copy(work, &params->memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return make_set(work, &params->memset);
    case cudaGraphNodeTypeConditional: return make_conditional(work, &params->conditional);
    case cudaGraphNodeTypeMemAlloc: return make_allocation(work, &params->alloc);
    case cudaGraphNodeTypeEmpty: *work = (NodeWork){.kind = WORK_NOTHING}; return cudaSuccess;
    case cudaGraphNodeTypeHost:
        *work = (NodeWork){.kind = WORK_HOST, .host = {.function = params->host.fn, .data = params->host.userData}};
        return params->host.fn ? cudaSuccess : cudaErrorInvalidValue;
    case cudaGraphNodeTypeGraph:
        *work = (NodeWork){.kind = WORK_CHILD, .bodies = &params->graph.graph, .body_count = 1};
        return graph_exists(params->graph.graph) ? graph_check_no_memory(params->graph.graph) : cudaErrorInvalidValue;
    case cudaGraphNodeTypeWaitEvent:
    case cudaGraphNodeTypeEventRecord:
        *work = (NodeWork){.kind = params->type == cudaGraphNodeTypeWaitEvent ? WORK_AWAIT : WORK_RECORD,
                           .event = params->eventWait.event};
        return event_find(work->event) ? cudaSuccess : cudaErrorInvalidValue;
    case cudaGraphNodeTypeMemFree:
        *work = (NodeWork){.kind = WORK_FREE, .memory = graph_memory_at(params->free.dptr)};
        return work->memory ? cudaSuccess
                            : api_explain(cudaErrorInvalidValue, _("a graph can free only what a graph allocates"));
    default: return cudaErrorInvalidValue;
    }
}

static cudaError_t add(HEDDLE_NEW_NODE, cudaGraphNodeParams *params) {
    if (!node || !params || !graph_holds(graph, after, count)) return cudaErrorInvalidValue;
    NodeWork work;
    cudaError_t status = make_work(&work, params);
    if (!status) status = graph_memory_admit(graph, &work);
    if (status) return status;
    *node = graph_add(graph, work_keep(work), after, count);
    if (work.kind == WORK_CONDITIONAL) params->conditional.phGraph_out = (*node)->work.bodies;
    return cudaSuccess;
}

static cudaError_t change(Node *node, cudaGraphNodeParams *params) {
    if (!node_exists(node) || !params || params->type != work_type(&node->work) ||
        params->type >= cudaGraphNodeTypeMemAlloc)
        return cudaErrorInvalidValue;
    NodeWork work;
    cudaError_t status = make_work(&work, params);
    if (status) return status;
    if (work.kind == WORK_CHILD)
        return graph_update(node->work.bodies[0], work.bodies[0]).result ? cudaErrorInvalidValue : cudaSuccess;
    NodeWork replaced = node->work; /* the new arguments may be the old ones */
    if (work.kind == WORK_KERNEL && replaced.kind == WORK_KERNEL) {
        work.launch.is_cooperative = replaced.launch.is_cooperative;
        work.launch.cluster = replaced.launch.cluster;
    }
    node->work = work_keep(work);
    work_release(&replaced);
    return cudaSuccess;
}

/* A pointer to parameters of one type, or NULL if `given` is. */
#define PARAMS(kind, member, given)                                                                                    \
    ((given) ? &(cudaGraphNodeParams){.type = cudaGraphNodeType##kind, .member = *(given)} : NULL)
#define KERNEL(given) PARAMS(Kernel, kernel, given)
#define COPY(given) PARAMS(Memcpy, memcpy.copyParams, given)
#define SET(given) PARAMS(Memset, memset, given)
#define HOST(given) PARAMS(Host, host, given)
#define ONE(kind, member, value) (&(cudaGraphNodeParams){.type = cudaGraphNodeType##kind, .member = (value)})
#define COPY_1D(dst, src, bytes, kind) ONE(Memcpy, memcpy.copyParams, flat_shape(dst, src, bytes, kind))

static cudaMemcpy3DParms flat_shape(void *dst, const void *src, size_t bytes, cudaMemcpyKind kind) {
    return (cudaMemcpy3DParms){.dstPtr = {dst, bytes, bytes, 1},
                               .srcPtr = {(void *)src, bytes, bytes, 1},
                               .extent = {bytes, 1, 1},
                               .kind = kind};
}

/* Puts a variable's address in place of the host's name for it. */
static cudaError_t find_variable(cudaGraphNodeParams *params, bool is_source, size_t offset) {
    cudaMemcpy3DParms *shape = &params->memcpy.copyParams;
    cudaPitchedPtr *side = is_source ? &shape->srcPtr : &shape->dstPtr;
    Buffer *variable;
    cudaError_t status = registry_variable(&variable, side->ptr);
    if (status) return status;
    if (offset > variable->allocation.size) return cudaErrorInvalidValue;
    side->ptr = as_pointer(variable->allocation.base + offset);
    return cudaSuccess;
}

static cudaError_t add_variable_copy(HEDDLE_NEW_NODE, cudaGraphNodeParams *params, bool is_source, size_t offset) {
    cudaError_t status = find_variable(params, is_source, offset);
    return status ? status : add(node, graph, after, count, params);
}

static cudaGraphNodeParams *variable_copy(cudaGraphNodeParams *params, bool is_source, size_t offset) {
    return find_variable(params, is_source, offset) ? NULL : params;
}

static cudaError_t add_allocation(HEDDLE_NEW_NODE, cudaMemAllocNodeParams *params) {
    cudaGraphNodeParams *whole = PARAMS(MemAlloc, alloc, params);
    cudaError_t status = add(node, graph, after, count, whole);
    if (!status && whole) params->dptr = whole->alloc.dptr;
    return status;
}

static dim3 as_dim3(Dim3 extent) { return (dim3){extent.x, extent.y, extent.z}; }

static cudaKernelNodeParams kernel_params(const KernelRequest *launch) {
    return (cudaKernelNodeParams){(void *)launch->function,       as_dim3(launch->grid), as_dim3(launch->block),
                                  (unsigned)launch->shared_bytes, launch->arguments,     NULL};
}

static cudaPitchedPtr pitched(const Region *region, Extent extent) {
    size_t pitch = MAX(region->pitch, extent.width);
    return (cudaPitchedPtr){as_pointer(region->address), pitch, extent.width,
                            extent.depth > 1 && pitch ? region->slice_pitch / pitch : extent.height};
}

static cudaMemcpy3DParms copy_params(const NodeWork *work) {
    const TransferRequest *copy = &work->transfer;
    Extent extent = copy->extent;
    if (work->shape.extent.width) return work->shape;
    return (cudaMemcpy3DParms){.srcPtr = pitched(&copy->source, extent),
                               .dstPtr = pitched(&copy->destination, extent),
                               .extent = {extent.width, extent.height, extent.depth},
                               .kind = copy->direction};
}

static cudaMemsetParams set_params(const NodeWork *work) {
    const TransferRequest *set = &work->transfer;
    unsigned unit = MAX(work->element_bytes, 1);
    return (cudaMemsetParams){.dst = as_pointer(set->destination.address),
                              .pitch = set->destination.pitch,
                              .value = set->pattern >> (8 * (sizeof set->pattern - unit)),
                              .elementSize = unit,
                              .width = set->extent.width / unit,
                              .height = set->extent.height};
}

static cudaMemAllocNodeParams allocation_params(const Buffer *memory) {
    return (cudaMemAllocNodeParams){.poolProps = {.allocType = cudaMemAllocationTypePinned,
                                                  .location = {cudaMemLocationTypeDevice, memory->device}},
                                    .bytesize = memory->allocation.size,
                                    .dptr = as_pointer(memory->allocation.base)};
}

static bool does(const Node *node, WorkKind kind) { return node_exists(node) && node->work.kind == kind; }

static bool transfers(const Node *node, bool is_set) {
    return does(node, WORK_TRANSFER) && node->work.transfer.is_set == is_set;
}

#define READ(is_right_node, place, value) API((is_right_node) ? ANSWER(place, value) : cudaErrorInvalidValue)

static cudaError_t set_attribute(Node *node, cudaLaunchAttributeID attribute, const cudaLaunchAttributeValue *value) {
    if (!does(node, WORK_KERNEL) || !value) return cudaErrorInvalidValue;
    kernel_take_attribute(&node->work.launch, attribute, value);
    return cudaSuccess;
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
                             const cudaGraphEdgeData *edges, size_t count, cudaGraphNodeParams *params) {
    (void)edges;
    return API(add(node, graph, after, count, params));
}

#define ADD(params) API(add(node, graph, after, count, params))

cudaError_t cudaGraphAddKernelNode(HEDDLE_NEW_NODE, const cudaKernelNodeParams *params) { return ADD(KERNEL(params)); }

cudaError_t cudaGraphAddMemcpyNode(HEDDLE_NEW_NODE, const cudaMemcpy3DParms *params) { return ADD(COPY(params)); }

cudaError_t cudaGraphAddMemcpyNode1D(HEDDLE_NEW_NODE, void *dst, const void *src, size_t bytes, cudaMemcpyKind kind) {
    return ADD(COPY_1D(dst, src, bytes, kind));
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(HEDDLE_NEW_NODE, const void *symbol, const void *src, size_t bytes,
                                           size_t offset, cudaMemcpyKind kind) {
    return API(add_variable_copy(node, graph, after, count, COPY_1D((void *)symbol, src, bytes, kind), false, offset));
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(HEDDLE_NEW_NODE, void *dst, const void *symbol, size_t bytes,
                                             size_t offset, cudaMemcpyKind kind) {
    return API(add_variable_copy(node, graph, after, count, COPY_1D(dst, symbol, bytes, kind), true, offset));
}

cudaError_t cudaGraphAddMemsetNode(HEDDLE_NEW_NODE, const cudaMemsetParams *params) { return ADD(SET(params)); }

cudaError_t cudaGraphAddHostNode(HEDDLE_NEW_NODE, const cudaHostNodeParams *params) { return ADD(HOST(params)); }

cudaError_t cudaGraphAddChildGraphNode(HEDDLE_NEW_NODE, cudaGraph_t child) {
    return ADD(ONE(Graph, graph.graph, child));
}

cudaError_t cudaGraphAddEmptyNode(HEDDLE_NEW_NODE) {
    return ADD(&(cudaGraphNodeParams){.type = cudaGraphNodeTypeEmpty});
}

cudaError_t cudaGraphAddEventRecordNode(HEDDLE_NEW_NODE, cudaEvent_t event) {
    return ADD(ONE(EventRecord, eventRecord.event, event));
}

cudaError_t cudaGraphAddEventWaitNode(HEDDLE_NEW_NODE, cudaEvent_t event) {
    return ADD(ONE(WaitEvent, eventWait.event, event));
}

cudaError_t cudaGraphAddMemAllocNode(HEDDLE_NEW_NODE, cudaMemAllocNodeParams *params) {
    return API(add_allocation(node, graph, after, count, params));
}

cudaError_t cudaGraphAddMemFreeNode(HEDDLE_NEW_NODE, void *pointer) { return ADD(ONE(MemFree, free.dptr, pointer)); }

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams *params) {
    return READ(does(node, WORK_KERNEL), params, kernel_params(&node->work.launch));
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms *params) {
    return READ(transfers(node, false), params, copy_params(&node->work));
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams *params) {
    return READ(transfers(node, true), params, set_params(&node->work));
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams *params) {
    return READ(does(node, WORK_HOST), params, ((cudaHostNodeParams){node->work.host.function, node->work.host.data}));
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t *child) {
    return READ(does(node, WORK_CHILD), child, node->work.bodies[0]);
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event) {
    return READ(does(node, WORK_RECORD), event, node->work.event);
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event) {
    return READ(does(node, WORK_AWAIT), event, node->work.event);
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams *params) {
    return READ(does(node, WORK_ALLOCATE), params, allocation_params(node->work.memory));
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void *pointer) {
    return READ(does(node, WORK_FREE), (void **)pointer, as_pointer(node->work.memory->allocation.base));
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID attribute,
                                            cudaLaunchAttributeValue *value) {
    return READ(does(node, WORK_KERNEL), value,
                ((cudaLaunchAttributeValue){.cooperative = attribute == cudaLaunchAttributeCooperative &&
                                                           node->work.launch.is_cooperative}));
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID attribute,
                                            const cudaLaunchAttributeValue *value) {
    return API(set_attribute(node, attribute, value));
}

/* Each change comes twice: for a node of a graph, and for its copy in an executable graph. */
#define CHANGES(name, whole, ...)                                                                                      \
    cudaError_t cudaGraph##name(cudaGraphNode_t node, __VA_ARGS__) { return API(change(node, whole)); }                \
    cudaError_t cudaGraphExec##name(cudaGraphExec_t executable, cudaGraphNode_t node, __VA_ARGS__) {                   \
        return API(change(executable_node(executable, node), whole));                                                  \
    }

CHANGES(NodeSetParams, params, cudaGraphNodeParams *params)
CHANGES(KernelNodeSetParams, KERNEL(params), const cudaKernelNodeParams *params)
CHANGES(MemcpyNodeSetParams, COPY(params), const cudaMemcpy3DParms *params)
CHANGES(MemcpyNodeSetParams1D, COPY_1D(dst, src, bytes, kind), void *dst, const void *src, size_t bytes,
        cudaMemcpyKind kind)
CHANGES(MemcpyNodeSetParamsToSymbol, variable_copy(COPY_1D((void *)symbol, src, bytes, kind), false, offset),
        const void *symbol, const void *src, size_t bytes, size_t offset, cudaMemcpyKind kind)
CHANGES(MemcpyNodeSetParamsFromSymbol, variable_copy(COPY_1D(dst, symbol, bytes, kind), true, offset), void *dst,
        const void *symbol, size_t bytes, size_t offset, cudaMemcpyKind kind)
CHANGES(MemsetNodeSetParams, SET(params), const cudaMemsetParams *params)
CHANGES(HostNodeSetParams, HOST(params), const cudaHostNodeParams *params)
CHANGES(EventRecordNodeSetEvent, ONE(EventRecord, eventRecord.event, event), cudaEvent_t event)
CHANGES(EventWaitNodeSetEvent, ONE(WaitEvent, eventWait.event, event), cudaEvent_t event)

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node, cudaGraph_t child) {
    return API(change(executable_node(executable, node), ONE(Graph, graph.graph, child)));
}
