#include "runtime/capture.h"

#include "os/i18n.h"
#include "runtime/graph.h"
#include "runtime/graph_memory.h"
#include "runtime/runtime.h"

#include <pthread.h>

typedef struct Capture {
    uint64_t id;
    Graph *graph;
    bool owns_graph, is_spoilt;
    cudaStreamCaptureMode mode;
    pthread_t thread;
    VEC(Stream *) streams; /* the first is the one that began it */
    Nodes strays;          /* the last nodes of streams that were destroyed */
} Capture;

unsigned captures_open;
static VEC(Capture *) captures;
static _Thread_local cudaStreamCaptureMode thread_mode;

/* The legacy stream waits for every blocking stream of its device, and so cannot be used while one is captured. */
static Capture *capture_of(const Stream *stream) {
    if (stream->identity.kind != STREAM_LEGACY) return stream->capture;
    FOR_EACH (capture, captures)
        FOR_EACH (member, (*capture)->streams)
            if ((*member)->identity.kind != STREAM_NON_BLOCKING && (*member)->device == stream->device) return *capture;
    return NULL;
}

bool capture_involves(const Stream *stream) { return capture_of(stream); }

bool capture_fills(cudaGraph_t graph) {
    FOR_EACH (capture, captures)
        if ((*capture)->graph == graph) return true;
    return false;
}

static cudaError_t spoil(Capture *capture, cudaError_t status, const char *why) {
    capture->is_spoilt = true;
    return api_explain(status, why);
}

cudaError_t capture_refuse(const Stream *stream) {
    if (!stream->capture)
        return spoil(capture_of(stream), cudaErrorStreamCaptureImplicit,
                     _("it uses the default stream, which would wait for a stream that is being captured"));
    return spoil(stream->capture, cudaErrorStreamCaptureUnsupported,
                 _("its stream is being captured, so nothing in it has run yet"));
}

cudaError_t capture_fail(const Stream *stream, cudaError_t status) {
    if (status && stream->capture) stream->capture->is_spoilt = true;
    return status;
}

cudaError_t capture_check_unsafe_call(void) {
    FOR_EACH (entry, captures) {
        Capture *capture = *entry;
        if (capture->mode == cudaStreamCaptureModeRelaxed || thread_mode == cudaStreamCaptureModeRelaxed) continue;
        if (pthread_equal(capture->thread, pthread_self()) ||
            (capture->mode == cudaStreamCaptureModeGlobal && thread_mode == cudaStreamCaptureModeGlobal))
            return spoil(capture, cudaErrorStreamCaptureUnsupported,
                         _("a stream is being captured, and its mode forbids a call that the graph would not repeat"));
    }
    return cudaSuccess;
}

bool capture_ignores_empty_call(void) { return !api_thread.driver_call; }

cudaError_t capture_check_device_wait(void) {
    FOR_EACH (capture, captures)
        if ((*capture)->streams.items[0]->device == api_thread.device)
            return spoil(*capture, cudaErrorStreamCaptureUnsupported,
                         _("a stream is being captured, so nothing in it has run yet"));
    return cudaSuccess;
}

static void append(Stream *stream, NodeWork request) {
    Node *node = graph_add(stream->capture->graph, work_keep(request), stream->frontier.items, stream->frontier.count);
    stream->frontier.count = 0;
    VEC_ADD(stream->frontier, node);
}

static void listen_for_untracked_work(const Stream *stream) {
    if (runtime.device->untracked_work) runtime.device->untracked_work->begin(stream->handle);
}

/* Makes a node of what other libraries have enqueued in the stream since heddle last looked. */
static void collect_untracked_work(Stream *stream, bool goes_on) {
    void *handle = runtime.device->untracked_work ? runtime.device->untracked_work->end(stream->handle) : NULL;
    if (handle) {
        UntrackedWork *untracked = xcalloc(1, sizeof *untracked);
        untracked->handle = handle;
        append(stream, (NodeWork){.kind = WORK_UNTRACKED, .untracked = untracked});
    }
    if (goes_on) listen_for_untracked_work(stream);
}

/* Whether the stream can take a node now. */
static cudaError_t admit(Stream *stream) {
    if (!stream->capture) return capture_refuse(stream);
    collect_untracked_work(stream, true);
    return stream->capture->is_spoilt ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

cudaError_t capture_add(Stream *stream, NodeWork request) {
    cudaError_t status = admit(stream);
    if (!status) status = graph_memory_admit(stream->capture->graph, &request);
    if (!status) append(stream, request);
    return status;
}

static void join(Capture *capture, Stream *stream) {
    stream->capture = capture;
    VEC_ADD(capture->streams, stream);
    listen_for_untracked_work(stream);
}

static Capture *capture_holding(const Event *event) {
    FOR_EACH (capture, captures)
        if ((*capture)->id == event->capture_id) return *capture;
    return NULL;
}

cudaError_t capture_refuse_event(const Event *event) {
    if (capture_holding(event))
        return api_explain(cudaErrorCapturedEvent,
                           _("its event was recorded in a stream that is being captured, so it has not happened"));
    return api_explain(cudaErrorInvalidValue, _("its event was last recorded in a capture, where it only orders nodes; "
                                                "a graph records it only with the flag cudaEventRecordExternal"));
}

cudaError_t capture_refuse_event_wait(const Event *event) {
    Capture *capture = capture_holding(event);
    if (capture) capture->is_spoilt = true;
    return capture_refuse_event(event);
}

cudaError_t capture_record(Event *event, Stream *stream) {
    cudaError_t status = admit(stream);
    if (status) return status;
    event->capture_id = stream->capture->id;
    event->frontier.count = 0;
    nodes_add_once(&event->frontier, stream->frontier.items, stream->frontier.count);
    return cudaSuccess;
}

cudaError_t capture_await(Stream *stream, const Event *event) {
    Capture *source = capture_holding(event);
    if (!source && event->capture_id) return capture_fail(stream, capture_refuse_event(event));
    if (source && stream->identity.kind == STREAM_LEGACY)
        return spoil(source, cudaErrorStreamCaptureImplicit, _("the default stream cannot be captured"));
    if (source && !stream->capture) join(source, stream);
    cudaError_t status = admit(stream);
    if (status) return status;
    if (!source && event->recorded)
        return spoil(stream->capture, cudaErrorStreamCaptureIsolation,
                     _("its stream is being captured, but its event was recorded outside the capture"));
    if (source && source != stream->capture)
        return spoil(stream->capture, cudaErrorStreamCaptureMerge,
                     _("its stream and its event belong to two different captures"));
    if (source) nodes_add_once(&stream->frontier, event->frontier.items, event->frontier.count);
    return cudaSuccess;
}

static void leave(Stream *stream) {
    collect_untracked_work(stream, false);
    nodes_add_once(&stream->capture->strays, stream->frontier.items, stream->frontier.count);
    stream->capture = NULL;
    VEC_FREE(stream->frontier);
}

/* Ends the capture. Its graph is given only if all is well. */
static cudaError_t finish(Capture *capture, Graph **graph) {
    Stream *first = capture->streams.items[0];
    collect_untracked_work(first, true);
    for (size_t i = 1; i < capture->streams.count; i++) leave(capture->streams.items[i]);
    cudaError_t status = capture->is_spoilt ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
    if (!status && !graph_leads_to(capture->graph, &capture->strays, &first->frontier))
        status = api_explain(cudaErrorStreamCaptureUnjoined,
                             _("another stream joined the capture, and this one never waited for its last work"));
    leave(first);
    if (graph) *graph = status ? NULL : capture->graph;
    if (capture->owns_graph && (status || !graph)) graph_free(capture->graph);
    FOR_EACH (entry, captures)
        if (*entry == capture) *entry = VEC_LAST(captures);
    captures_open = (unsigned)--captures.count;
    VEC_FREE(capture->streams);
    VEC_FREE(capture->strays);
    free(capture);
    return status;
}

void capture_forget(Stream *stream) {
    Capture *capture = stream->capture;
    if (!capture) return;
    if (capture->streams.items[0] == stream) {
        capture->is_spoilt = true;
        finish(capture, NULL);
        return;
    }
    leave(stream);
    FOR_EACH (member, capture->streams)
        if (*member == stream) *member = VEC_LAST(capture->streams);
    capture->streams.count--;
}

/* `graph` is NULL for a new one. */
static cudaError_t begin(cudaStream_t handle, cudaStreamCaptureMode mode, Graph *graph, Node *const *after,
                         size_t count) {
    static uint64_t last_id;
    Stream *stream = stream_find(handle);
    if (!stream) return cudaErrorInvalidResourceHandle;
    if (mode > cudaStreamCaptureModeRelaxed) return cudaErrorInvalidValue;
    if (stream->identity.kind == STREAM_LEGACY)
        return api_explain(cudaErrorStreamCaptureUnsupported, _("the default stream cannot be captured"));
    if (stream->capture) return cudaErrorIllegalState;
    Capture *capture = xcalloc(1, sizeof *capture);
    *capture = (Capture){.id = ++last_id,
                         .graph = graph ? graph : graph_new(),
                         .owns_graph = !graph,
                         .mode = mode,
                         .thread = pthread_self()};
    VEC_ADD(captures, capture);
    captures_open++;
    join(capture, stream);
    nodes_add_once(&stream->frontier, after, count);
    return cudaSuccess;
}

static cudaError_t end(cudaStream_t handle, Graph **graph) {
    const Stream *stream = stream_find(handle);
    if (!stream) return cudaErrorInvalidResourceHandle;
    Capture *capture = stream->capture;
    if (!capture) return cudaErrorIllegalState;
    if (capture->streams.items[0] != stream)
        return spoil(capture, cudaErrorStreamCaptureUnmatched, _("the capture was begun in another stream"));
    if (capture->mode != cudaStreamCaptureModeRelaxed && !pthread_equal(capture->thread, pthread_self()))
        return spoil(capture, cudaErrorStreamCaptureWrongThread, _("the capture was begun by another thread"));
    return finish(capture, graph);
}

static cudaError_t describe(cudaStream_t handle, cudaStreamCaptureStatus *status, unsigned long long *id, Graph **graph,
                            Node *const **after, size_t *count) {
    Stream *stream = stream_find(handle);
    if (!stream) return cudaErrorInvalidResourceHandle;
    if (!status) return cudaErrorInvalidValue;
    const Capture *capture = stream->capture;
    *status = cudaStreamCaptureStatusNone;
    if (!capture) return capture_involves(stream) ? cudaErrorStreamCaptureImplicit : cudaSuccess;
    if (after) collect_untracked_work(stream, true);
    *status = capture->is_spoilt ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
    if (id) *id = capture->id;
    if (graph) *graph = capture->graph;
    if (after) *after = stream->frontier.items;
    if (count) *count = stream->frontier.count;
    return cudaSuccess;
}

static cudaError_t update_frontier(cudaStream_t handle, Node *const *after, size_t count, unsigned flags) {
    Stream *stream = stream_find(handle);
    if (!stream) return cudaErrorInvalidResourceHandle;
    if (!stream->capture) return cudaErrorIllegalState;
    if (flags > cudaStreamSetCaptureDependencies || !graph_holds(stream->capture->graph, after, count))
        return cudaErrorInvalidValue;
    Nodes frontier = {0}; /* `after` may be the old one */
    if (flags == cudaStreamAddCaptureDependencies)
        nodes_add_once(&frontier, stream->frontier.items, stream->frontier.count);
    nodes_add_once(&frontier, after, count);
    VEC_FREE(stream->frontier);
    stream->frontier = frontier;
    return cudaSuccess;
}

static cudaError_t exchange_mode(cudaStreamCaptureMode *mode) {
    if (!mode || *mode > cudaStreamCaptureModeRelaxed) return cudaErrorInvalidValue;
    cudaStreamCaptureMode previous = thread_mode;
    thread_mode = *mode;
    *mode = previous;
    return cudaSuccess;
}

/* An edge's data can only let a kernel start early, so here and elsewhere it is ignored. */

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
    return API(begin(stream, mode, NULL, NULL, 0));
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t *after,
                                          const cudaGraphEdgeData *edges, size_t count, cudaStreamCaptureMode mode) {
    (void)edges;
    return API(graph_holds(graph, after, count) ? begin(stream, mode, graph, after, count) : cudaErrorInvalidValue);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) { return API(end(stream, graph)); }

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status) {
    return API(describe(stream, status, NULL, NULL, NULL, NULL));
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status, unsigned long long *id,
                                     cudaGraph_t *graph, const cudaGraphNode_t **after, const cudaGraphEdgeData **edges,
                                     size_t *count) {
    if (edges) *edges = NULL;
    return API(describe(stream, status, id, graph, after, count));
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *after,
                                                const cudaGraphEdgeData *edges, size_t count, unsigned int flags) {
    (void)edges;
    return API(update_frontier(stream, after, count, flags));
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode) { return API(exchange_mode(mode)); }
