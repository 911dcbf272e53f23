/* cuda_overloads.h - C++ forms of the calls that HIP spells otherwise or lacks, and those of CUDA 11 and 12. */
#ifndef HEDDLE_API_CUDA_OVERLOADS_H
#define HEDDLE_API_CUDA_OVERLOADS_H

#include "../inline.h"

#define HEDDLE_FORM static HEDDLE_INLINE cudaError_t

extern "C++" {
HEDDLE_FORM cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph, cudaGraphNode_t *faulty, char *log,
                                 size_t log_bytes) {
    if (faulty) *faulty = 0;
    if (log && log_bytes) *log = 0;
    return ::cudaGraphInstantiate(executable, graph, 0);
}
HEDDLE_FORM cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t *faulty,
                                cudaGraphExecUpdateResult *result) {
    cudaGraphExecUpdateResultInfo outcome = {cudaGraphExecUpdateError, 0, 0};
    cudaError_t status = ::cudaGraphExecUpdate(executable, graph, &outcome);
    if (faulty) *faulty = outcome.errorNode;
    if (result) *result = outcome.result;
    return status;
}
HEDDLE_FORM cudaGraphAddNode(HEDDLE_NEW_NODE, cudaGraphNodeParams *params) {
    return ::cudaGraphAddNode(node, graph, after, 0, count, params);
}
HEDDLE_FORM cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t *count) {
    return ::cudaGraphGetEdges(graph, from, to, 0, count);
}
HEDDLE_FORM cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count) {
    return ::cudaGraphNodeGetDependencies(node, nodes, 0, count);
}
HEDDLE_FORM cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count) {
    return ::cudaGraphNodeGetDependentNodes(node, nodes, 0, count);
}
HEDDLE_FORM cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                     size_t count) {
    return ::cudaGraphAddDependencies(graph, from, to, 0, count);
}
HEDDLE_FORM cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                        size_t count) {
    return ::cudaGraphRemoveDependencies(graph, from, to, 0, count);
}
/* Templates, so that a call that fits CUDA 13's form too means that one. */
template <class _Count>
HEDDLE_FORM cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status, unsigned long long *id,
                                     cudaGraph_t *graph, const cudaGraphNode_t **after, _Count *count) {
    return ::cudaStreamGetCaptureInfo(stream, status, id, graph, after, 0, count);
}
template <class _Count>
HEDDLE_FORM cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *after, _Count count,
                                                unsigned int flags = 0, char (*)[sizeof(count + 1 * count)] = 0) {
    return ::cudaStreamUpdateCaptureDependencies(stream, after, (const cudaGraphEdgeData *)0, count, flags);
}
#define cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo

template <class _T>
HEDDLE_FORM cudaGraphAddMemcpyNodeToSymbol(HEDDLE_NEW_NODE, const _T &symbol, const void *src, size_t bytes,
                                           size_t offset, cudaMemcpyKind kind) {
    return ::cudaGraphAddMemcpyNodeToSymbol(node, graph, after, count, (const void *)&symbol, src, bytes, offset, kind);
}
template <class _T>
HEDDLE_FORM cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const _T &symbol, const void *src, size_t bytes,
                                                 size_t offset, cudaMemcpyKind kind) {
    return ::cudaGraphMemcpyNodeSetParamsToSymbol(node, (const void *)&symbol, src, bytes, offset, kind);
}
template <class _T>
HEDDLE_FORM cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void *dst, const _T &symbol, size_t bytes,
                                                   size_t offset, cudaMemcpyKind kind) {
    return ::cudaGraphMemcpyNodeSetParamsFromSymbol(node, dst, (const void *)&symbol, bytes, offset, kind);
}
template <class _T>
HEDDLE_FORM cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable, cudaGraphNode_t node, const _T &symbol,
                                                     const void *src, size_t bytes, size_t offset,
                                                     cudaMemcpyKind kind) {
    return ::cudaGraphExecMemcpyNodeSetParamsToSymbol(executable, node, (const void *)&symbol, src, bytes, offset,
                                                      kind);
}
template <class _T>
HEDDLE_FORM cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable, cudaGraphNode_t node, void *dst,
                                                       const _T &symbol, size_t bytes, size_t offset,
                                                       cudaMemcpyKind kind) {
    return ::cudaGraphExecMemcpyNodeSetParamsFromSymbol(executable, node, dst, (const void *)&symbol, bytes, offset,
                                                        kind);
}
template <class _T>
HEDDLE_FORM cudaGraphAddMemcpyNodeFromSymbol(HEDDLE_NEW_NODE, void *dst, const _T &symbol, size_t bytes, size_t offset,
                                             cudaMemcpyKind kind) {
    return ::cudaGraphAddMemcpyNodeFromSymbol(node, graph, after, count, dst, (const void *)&symbol, bytes, offset,
                                              kind);
}

template <class _T> HEDDLE_FORM cudaFuncGetName(const char **name, _T *kernel) {
    return ::cudaFuncGetName(name, (const void *)kernel);
}
template <class _T>
HEDDLE_FORM cudaOccupancyAvailableDynamicSMemPerBlock(size_t *bytes, _T *kernel, int blocks, int block_size) {
    return ::cudaOccupancyAvailableDynamicSMemPerBlock(bytes, (const void *)kernel, blocks, block_size);
}

#if __cplusplus >= 201103L
template <class... _Parameters>
HEDDLE_FORM __heddle_launch_with(const cudaLaunchConfig_t *config, void (*kernel)(_Parameters...),
                                 _Parameters... arguments) {
    void *addresses[] = {(void *)&arguments..., 0};
    return ::cudaLaunchKernelExC(config, (const void *)kernel, addresses);
}
template <class... _Parameters, class... _Arguments>
HEDDLE_FORM cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(_Parameters...),
                               _Arguments &&...arguments) {
    cudaError_t (*launch)(const cudaLaunchConfig_t *, void (*)(_Parameters...), _Parameters...) = __heddle_launch_with;
    return launch(config, kernel, static_cast<_Arguments &&>(arguments)...);
}
#endif
}

template <class _Kernel>
static inline cudaError_t cudaOccupancyMaxActiveClusters(int *clusters, _Kernel *kernel,
                                                         const cudaLaunchConfig_t *config) {
    return cudaOccupancyMaxActiveClusters(clusters, (const void *)kernel, config);
}
template <class _Kernel>
static inline cudaError_t cudaOccupancyMaxPotentialClusterSize(int *size, _Kernel *kernel,
                                                               const cudaLaunchConfig_t *config) {
    return cudaOccupancyMaxPotentialClusterSize(size, (const void *)kernel, config);
}

#ifdef HEDDLE_COMPILES_KERNELS
/* On the CPU a handle is the address of the condition. Several threads may set it. */
HEDDLE_DEVICE void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned int value) {
    atomicExch((unsigned int *)handle, value);
}
#endif

#undef HEDDLE_FORM

#endif
