/* streams.c - the driver's streams and events. */
#include "api/driver/call.h"

FORWARD(cuStreamCreate, cudaStreamCreateWithFlags(stream, flags), CUstream *stream, unsigned int flags)
FORWARD(cuStreamCreateWithPriority, cudaStreamCreateWithPriority(stream, flags, priority), CUstream *stream,
        unsigned int flags, int priority)
FORWARD(cuStreamDestroy, cudaStreamDestroy(stream), CUstream stream)
FORWARD(cuStreamGetFlags, cudaStreamGetFlags(stream, flags), CUstream stream, unsigned int *flags)
FORWARD(cuStreamGetPriority, cudaStreamGetPriority(stream, priority), CUstream stream, int *priority)
FORWARD(cuStreamSynchronize, cudaStreamSynchronize(stream), CUstream stream)
FORWARD(cuStreamQuery, cudaStreamQuery(stream), CUstream stream)
FORWARD(cuStreamWaitEvent, cudaStreamWaitEvent(stream, event, flags), CUstream stream, CUevent event,
        unsigned int flags)
FORWARD(cuStreamAddCallback, cudaStreamAddCallback(stream, (cudaStreamCallback_t)callback, data, flags),
        CUstream stream, CUstreamCallback callback, void *data, unsigned int flags)
FORWARD(cuLaunchHostFunc, cudaLaunchHostFunc(stream, function, data), CUstream stream, CUhostFn function, void *data)
FORWARD(cuStreamBeginCapture, cudaStreamBeginCapture(stream, (cudaStreamCaptureMode)mode), CUstream stream,
        CUstreamCaptureMode mode)
FORWARD(cuStreamEndCapture, cudaStreamEndCapture(stream, graph), CUstream stream, CUgraph *graph)
FORWARD(cuStreamIsCapturing, cudaStreamIsCapturing(stream, (cudaStreamCaptureStatus *)status), CUstream stream,
        CUstreamCaptureStatus *status)
FORWARD(cuEventCreate, cudaEventCreateWithFlags(event, flags), CUevent *event, unsigned int flags)
FORWARD(cuEventDestroy, cudaEventDestroy(event), CUevent event)
FORWARD(cuEventRecord, cudaEventRecord(event, stream), CUevent event, CUstream stream)
FORWARD(cuEventSynchronize, cudaEventSynchronize(event), CUevent event)
FORWARD(cuEventQuery, cudaEventQuery(event), CUevent event)
FORWARD(cuEventElapsedTime, cudaEventElapsedTime(milliseconds, start, end), float *milliseconds, CUevent start,
        CUevent end)
FORWARD(cuEventRecordWithFlags, cudaEventRecordWithFlags(event, stream, flags), CUevent event, CUstream stream,
        unsigned int flags)
FORWARD(cuStreamGetId, cudaStreamGetId(stream, id), CUstream stream, unsigned long long *id)
FORWARD(cuStreamGetDevice, cudaStreamGetDevice(stream, device), CUstream stream, CUdevice *device)
FORWARD(cuStreamAttachMemAsync, cudaStreamAttachMemAsync(stream, as_pointer(address), bytes, flags), CUstream stream,
        CUdeviceptr address, size_t bytes, unsigned int flags)
FORWARD(cuStreamCopyAttributes, cudaStreamCopyAttributes(stream, model), CUstream stream, CUstream model)
FORWARD(cuStreamGetAttribute, cudaStreamGetAttribute(stream, (cudaLaunchAttributeID)attribute, value), CUstream stream,
        CUstreamAttrID attribute, CUstreamAttrValue *value)
FORWARD(cuStreamSetAttribute, cudaStreamSetAttribute(stream, (cudaLaunchAttributeID)attribute, value), CUstream stream,
        CUstreamAttrID attribute, const CUstreamAttrValue *value)
FORWARD(cuStreamBeginCaptureToGraph,
        cudaStreamBeginCaptureToGraph(stream, graph, after, edges, count, (cudaStreamCaptureMode)mode), CUstream stream,
        CUgraph graph, const CUgraphNode *after, const CUgraphEdgeData *edges, size_t count, CUstreamCaptureMode mode)
FORWARD(cuStreamGetCaptureInfo_v3,
        cudaStreamGetCaptureInfo(stream, (cudaStreamCaptureStatus *)status, (unsigned long long *)id, graph, after,
                                 edges, count),
        CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph, const CUgraphNode **after,
        const CUgraphEdgeData **edges, size_t *count)
FORWARD(cuStreamGetCaptureInfo,
        cudaStreamGetCaptureInfo(stream, (cudaStreamCaptureStatus *)status, (unsigned long long *)id, graph, after,
                                 NULL, count),
        CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph, const CUgraphNode **after,
        size_t *count)
FORWARD(cuStreamUpdateCaptureDependencies_v2, cudaStreamUpdateCaptureDependencies(stream, after, edges, count, flags),
        CUstream stream, CUgraphNode *after, const CUgraphEdgeData *edges, size_t count, unsigned int flags)
FORWARD(cuStreamUpdateCaptureDependencies, cudaStreamUpdateCaptureDependencies(stream, after, NULL, count, flags),
        CUstream stream, CUgraphNode *after, size_t count, unsigned int flags)

static cudaError_t get_context(CUstream stream, CUcontext *context) {
    int device;
    cudaError_t status = rt->cudaStreamGetDevice(stream, &device);
    if (status) return status;
    return ANSWER(context, context_device(context_current()) == device ? context_current() : context_of_device(device));
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) { return AFTER_INIT(get_context(stream, context)); }

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext *context, CUgreenCtx *green) {
    if (green) *green = NULL;
    return AFTER_INIT(get_context(stream, context));
}

CUresult cuStreamGetGreenCtx(CUstream stream, CUgreenCtx *green) {
    return AFTER_INIT(get_context(stream, &(CUcontext){0}) ? cudaErrorInvalidResourceHandle : ANSWER(green, NULL));
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    return AFTER_INIT(rt->cudaThreadExchangeStreamCaptureMode((cudaStreamCaptureMode *)mode));
}

ALSO_V2(cuStreamDestroy);
ALSO_V2(cuStreamBeginCapture);
ALSO_V2(cuEventDestroy);
ALSO_V2(cuEventElapsedTime);
ALSO_V2(cuStreamGetCaptureInfo);
