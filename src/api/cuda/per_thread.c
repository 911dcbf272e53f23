/* per_thread.c - the names that nvcc's `--default-stream per-thread` gives to the calls that take a stream. */
#include "api/cuda/kernels.h"
#include "runtime/runtime.h"

void heddle_use_per_thread_streams(void) { runtime.default_is_per_thread = true; }

#define PER_THREAD(name, suffix, arguments, ...)                                                                       \
    HEDDLE_API cudaError_t name##suffix(__VA_ARGS__);                                                                  \
    cudaError_t name##suffix(__VA_ARGS__) {                                                                            \
        api_thread.default_is_per_thread = true;                                                                       \
        return name arguments;                                                                                         \
    }

PER_THREAD(cudaMemPrefetchAsync, _ptsz, (pointer, bytes, to, flags, stream), const void *pointer, size_t bytes,
           cudaMemLocation to, unsigned int flags, cudaStream_t stream)
PER_THREAD(cudaStreamAttachMemAsync, _ptsz, (stream, pointer, bytes, flags), cudaStream_t stream, void *pointer,
           size_t bytes, unsigned int flags)
PER_THREAD(cudaMallocAsync, _ptsz, (pointer, bytes, stream), void **pointer, size_t bytes, cudaStream_t stream)
PER_THREAD(cudaMallocFromPoolAsync, _ptsz, (pointer, bytes, pool, stream), void **pointer, size_t bytes,
           cudaMemPool_t pool, cudaStream_t stream)
PER_THREAD(cudaFreeAsync, _ptsz, (pointer, stream), void *pointer, cudaStream_t stream)
PER_THREAD(cudaMemcpy, _ptds, (dst, src, bytes, kind), void *dst, const void *src, size_t bytes, cudaMemcpyKind kind)
PER_THREAD(cudaMemcpyAsync, _ptsz, (dst, src, bytes, kind, stream), void *dst, const void *src, size_t bytes,
           cudaMemcpyKind kind, cudaStream_t stream)
PER_THREAD(cudaMemcpy2D, _ptds, (dst, dst_pitch, src, src_pitch, width, height, kind), void *dst, size_t dst_pitch,
           const void *src, size_t src_pitch, size_t width, size_t height, cudaMemcpyKind kind)
PER_THREAD(cudaMemcpy2DAsync, _ptsz, (dst, dst_pitch, src, src_pitch, width, height, kind, stream), void *dst,
           size_t dst_pitch, const void *src, size_t src_pitch, size_t width, size_t height, cudaMemcpyKind kind,
           cudaStream_t stream)
PER_THREAD(cudaMemcpy3D, _ptds, (shape), const cudaMemcpy3DParms *shape)
PER_THREAD(cudaMemcpy3DAsync, _ptsz, (shape, stream), const cudaMemcpy3DParms *shape, cudaStream_t stream)
PER_THREAD(cudaMemset, _ptds, (dst, byte, bytes), void *dst, int byte, size_t bytes)
PER_THREAD(cudaMemsetAsync, _ptsz, (dst, byte, bytes, stream), void *dst, int byte, size_t bytes, cudaStream_t stream)
PER_THREAD(cudaMemset2D, _ptds, (dst, pitch, byte, width, height), void *dst, size_t pitch, int byte, size_t width,
           size_t height)
PER_THREAD(cudaMemset2DAsync, _ptsz, (dst, pitch, byte, width, height, stream), void *dst, size_t pitch, int byte,
           size_t width, size_t height, cudaStream_t stream)
PER_THREAD(cudaMemset3D, _ptds, (dst, byte, extent), cudaPitchedPtr dst, int byte, cudaExtent extent)
PER_THREAD(cudaMemset3DAsync, _ptsz, (dst, byte, extent, stream), cudaPitchedPtr dst, int byte, cudaExtent extent,
           cudaStream_t stream)
PER_THREAD(cudaMemcpyToSymbol, _ptds, (symbol, src, bytes, offset, kind), const void *symbol, const void *src,
           size_t bytes, size_t offset, cudaMemcpyKind kind)
PER_THREAD(cudaMemcpyFromSymbol, _ptds, (dst, symbol, bytes, offset, kind), void *dst, const void *symbol, size_t bytes,
           size_t offset, cudaMemcpyKind kind)
PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz, (symbol, src, bytes, offset, kind, stream), const void *symbol,
           const void *src, size_t bytes, size_t offset, cudaMemcpyKind kind, cudaStream_t stream)
PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz, (dst, symbol, bytes, offset, kind, stream), void *dst, const void *symbol,
           size_t bytes, size_t offset, cudaMemcpyKind kind, cudaStream_t stream)
PER_THREAD(cudaStreamGetFlags, _ptsz, (stream, flags), cudaStream_t stream, unsigned int *flags)
PER_THREAD(cudaStreamGetPriority, _ptsz, (stream, priority), cudaStream_t stream, int *priority)
PER_THREAD(cudaStreamSynchronize, _ptsz, (stream), cudaStream_t stream)
PER_THREAD(cudaStreamQuery, _ptsz, (stream), cudaStream_t stream)
PER_THREAD(cudaStreamWaitEvent, _ptsz, (stream, event, flags), cudaStream_t stream, cudaEvent_t event,
           unsigned int flags)
PER_THREAD(cudaStreamAddCallback, _ptsz, (stream, callback, data, flags), cudaStream_t stream,
           cudaStreamCallback_t callback, void *data, unsigned int flags)
PER_THREAD(cudaLaunchHostFunc, _ptsz, (stream, function, data), cudaStream_t stream, cudaHostFn_t function, void *data)
PER_THREAD(cudaStreamIsCapturing, _ptsz, (stream, status), cudaStream_t stream, cudaStreamCaptureStatus *status)
PER_THREAD(cudaEventRecord, _ptsz, (event, stream), cudaEvent_t event, cudaStream_t stream)
PER_THREAD(cudaEventRecordWithFlags, _ptsz, (event, stream, flags), cudaEvent_t event, cudaStream_t stream,
           unsigned int flags)
PER_THREAD(cudaLaunchKernel, _ptsz, (kernel, grid, block, arguments, shared_bytes, stream), const void *kernel,
           dim3 grid, dim3 block, void **arguments, size_t shared_bytes, cudaStream_t stream)
PER_THREAD(__cudaLaunchKernel, _ptsz, (kernel, grid, block, arguments, shared_bytes, stream), cudaKernel_t kernel,
           dim3 grid, dim3 block, void **arguments, size_t shared_bytes, cudaStream_t stream)
PER_THREAD(cudaStreamBeginCapture, _ptsz, (stream, mode), cudaStream_t stream, cudaStreamCaptureMode mode)
PER_THREAD(cudaStreamBeginCaptureToGraph, _ptsz, (stream, graph, after, edges, count, mode), cudaStream_t stream,
           cudaGraph_t graph, const cudaGraphNode_t *after, const cudaGraphEdgeData *edges, size_t count,
           cudaStreamCaptureMode mode)
PER_THREAD(cudaStreamEndCapture, _ptsz, (stream, graph), cudaStream_t stream, cudaGraph_t *graph)
PER_THREAD(cudaStreamGetCaptureInfo, _ptsz, (stream, status, id, graph, after, edges, count), cudaStream_t stream,
           cudaStreamCaptureStatus *status, unsigned long long *id, cudaGraph_t *graph, const cudaGraphNode_t **after,
           const cudaGraphEdgeData **edges, size_t *count)
PER_THREAD(cudaStreamUpdateCaptureDependencies, _ptsz, (stream, after, edges, count, flags), cudaStream_t stream,
           cudaGraphNode_t *after, const cudaGraphEdgeData *edges, size_t count, unsigned int flags)
PER_THREAD(cudaGraphInstantiateWithParams, _ptsz, (executable, graph, params), cudaGraphExec_t *executable,
           cudaGraph_t graph, cudaGraphInstantiateParams *params)
PER_THREAD(cudaGraphUpload, _ptsz, (executable, stream), cudaGraphExec_t executable, cudaStream_t stream)
PER_THREAD(cudaGraphLaunch, _ptsz, (executable, stream), cudaGraphExec_t executable, cudaStream_t stream)
PER_THREAD(cudaStreamGetId, _ptsz, (stream, id), cudaStream_t stream, unsigned long long *id)
PER_THREAD(cudaStreamGetDevice, _ptsz, (stream, device), cudaStream_t stream, int *device)
PER_THREAD(cudaStreamGetAttribute, _ptsz, (stream, attribute, value), cudaStream_t stream,
           cudaLaunchAttributeID attribute, cudaLaunchAttributeValue *value)
PER_THREAD(cudaStreamSetAttribute, _ptsz, (stream, attribute, value), cudaStream_t stream,
           cudaLaunchAttributeID attribute, const cudaLaunchAttributeValue *value)
PER_THREAD(cudaLaunchKernelExC, _ptsz, (config, kernel, arguments), const cudaLaunchConfig_t *config,
           const void *kernel, void **arguments)
PER_THREAD(cudaLaunchCooperativeKernel, _ptsz, (kernel, grid, block, arguments, shared_bytes, stream),
           const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes, cudaStream_t stream)
PER_THREAD(cudaMemcpy3DPeer, _ptds, (shape), const cudaMemcpy3DPeerParms *shape)
PER_THREAD(cudaMemcpy3DPeerAsync, _ptsz, (shape, stream), const cudaMemcpy3DPeerParms *shape, cudaStream_t stream)
PER_THREAD(cudaMemcpy2DToArray, _ptds, (dst, column, row, src, pitch, width, height, kind), cudaArray_t dst,
           size_t column, size_t row, const void *src, size_t pitch, size_t width, size_t height, cudaMemcpyKind kind)
PER_THREAD(cudaMemcpy2DToArrayAsync, _ptsz, (dst, column, row, src, pitch, width, height, kind, stream),
           cudaArray_t dst, size_t column, size_t row, const void *src, size_t pitch, size_t width, size_t height,
           cudaMemcpyKind kind, cudaStream_t stream)
PER_THREAD(cudaMemcpy2DFromArray, _ptds, (dst, pitch, src, column, row, width, height, kind), void *dst, size_t pitch,
           cudaArray_const_t src, size_t column, size_t row, size_t width, size_t height, cudaMemcpyKind kind)
PER_THREAD(cudaMemcpy2DFromArrayAsync, _ptsz, (dst, pitch, src, column, row, width, height, kind, stream), void *dst,
           size_t pitch, cudaArray_const_t src, size_t column, size_t row, size_t width, size_t height,
           cudaMemcpyKind kind, cudaStream_t stream)
PER_THREAD(cudaMemcpyToArray, _ptds, (dst, column, row, src, bytes, kind), cudaArray_t dst, size_t column, size_t row,
           const void *src, size_t bytes, cudaMemcpyKind kind)
PER_THREAD(cudaMemcpyToArrayAsync, _ptsz, (dst, column, row, src, bytes, kind, stream), cudaArray_t dst, size_t column,
           size_t row, const void *src, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream)
PER_THREAD(cudaMemcpyFromArray, _ptds, (dst, src, column, row, bytes, kind), void *dst, cudaArray_const_t src,
           size_t column, size_t row, size_t bytes, cudaMemcpyKind kind)
PER_THREAD(cudaMemcpyFromArrayAsync, _ptsz, (dst, src, column, row, bytes, kind, stream), void *dst,
           cudaArray_const_t src, size_t column, size_t row, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream)
PER_THREAD(cudaMemcpy2DArrayToArray, _ptds, (dst, dst_column, dst_row, src, src_column, src_row, width, height, kind),
           cudaArray_t dst, size_t dst_column, size_t dst_row, cudaArray_const_t src, size_t src_column, size_t src_row,
           size_t width, size_t height, cudaMemcpyKind kind)
PER_THREAD(cudaStreamCopyAttributes, _ptsz, (stream, model), cudaStream_t stream, cudaStream_t model)
PER_THREAD(cudaGetDriverEntryPoint, _ptsz, (name, function, flags ? flags : cudaEnablePerThreadDefaultStream, result),
           const char *name, void **function, unsigned long long flags, cudaDriverEntryPointQueryResult *result)
PER_THREAD(cudaGetDriverEntryPointByVersion, _ptsz,
           (name, function, version, flags ? flags : cudaEnablePerThreadDefaultStream, result), const char *name,
           void **function, unsigned int version, unsigned long long flags, cudaDriverEntryPointQueryResult *result)
