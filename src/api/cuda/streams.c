/* streams.c - the calls on streams and events. */
#include "check/host/calls.h"
#include "os/i18n.h"
#include "runtime/capture.h"
#include "runtime/runtime.h"

enum { EVENT_FLAGS = cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess };

static cudaError_t create_stream(cudaStream_t *handle, unsigned flags, int priority) {
    if (!handle || (flags & ~cudaStreamNonBlocking)) return cudaErrorInvalidValue;
    return stream_create(handle, flags,
                         MAX(MIN(priority, runtime.identity.least_priority), runtime.identity.greatest_priority));
}

static cudaError_t destroy_stream(cudaStream_t handle) {
    Stream *stream = stream_find(handle);
    return stream && stream->identity.kind >= STREAM_BLOCKING ? stream_destroy(stream) : cudaErrorInvalidResourceHandle;
}

static cudaError_t get_attribute(const Stream *stream, cudaLaunchAttributeID attribute,
                                 cudaLaunchAttributeValue *value) {
    if (!value) return cudaErrorInvalidValue;
    switch (attribute) {
    case cudaStreamAttributeAccessPolicyWindow: value->accessPolicyWindow = stream->window; return cudaSuccess;
    case cudaStreamAttributeSynchronizationPolicy: value->syncPolicy = stream->policy; return cudaSuccess;
    case cudaStreamAttributePriority: value->priority = stream->priority; return cudaSuccess;
    default: return cudaErrorInvalidValue;
    }
}

static cudaError_t set_attribute(Stream *stream, cudaLaunchAttributeID attribute,
                                 const cudaLaunchAttributeValue *value) {
    if (!value) return cudaErrorInvalidValue;
    switch (attribute) {
    case cudaStreamAttributeAccessPolicyWindow: stream->window = value->accessPolicyWindow; break;
    case cudaStreamAttributeSynchronizationPolicy: stream->policy = value->syncPolicy; break;
    case cudaStreamAttributePriority: stream->priority = value->priority; break;
    default: return cudaErrorInvalidValue;
    }
    const Device *device = runtime.device;
    return device->set_stream_attribute ? device->set_stream_attribute(stream->handle, attribute, value) : cudaSuccess;
}

static cudaError_t copy_attributes(Stream *stream, const Stream *model) {
    if (!model) return cudaErrorInvalidResourceHandle;
    cudaError_t status = set_attribute(stream, cudaStreamAttributeAccessPolicyWindow,
                                       &(cudaLaunchAttributeValue){.accessPolicyWindow = model->window});
    return status ? status
                  : set_attribute(stream, cudaStreamAttributeSynchronizationPolicy,
                                  &(cudaLaunchAttributeValue){.syncPolicy = model->policy});
}

static cudaError_t reach_stream(const Stream *stream, cudaError_t (*reach)(Goal *goal)) {
    if (capture_intercepts(stream)) return capture_refuse(stream);
    Goal goal = stream_goal(stream);
    cudaError_t status = capture_check_unsafe_call();
    return status ? status : reach(&goal);
}

static cudaError_t reach_event(cudaEvent_t handle, cudaError_t (*reach)(Goal *goal)) {
    const Event *event = event_find(handle);
    if (!event) return cudaErrorInvalidResourceHandle;
    if (event->capture_id) return capture_refuse_event_wait(event);
    Goal goal = event_goal(event);
    cudaError_t status = capture_check_unsafe_call();
    return status ? status : reach(&goal);
}

static cudaError_t add_external(Stream *stream, NodeWork work) {
    return capture_intercepts(stream)
               ? capture_add(stream, work)
               : api_explain(cudaErrorIllegalState, _("its flag is only for a stream that is being captured"));
}

static cudaError_t await_event(Stream *stream, cudaEvent_t handle, unsigned flags) {
    const Event *event = event_find(handle);
    if (!event) return cudaErrorInvalidResourceHandle;
    if (flags > cudaEventWaitExternal) return cudaErrorInvalidValue;
    if (flags) return add_external(stream, (NodeWork){.kind = WORK_AWAIT, .event = handle});
    return capture_intercepts(stream) || event->capture_id ? capture_await(stream, event) : stream_await(stream, event);
}

static cudaError_t launch_host_call(Stream *stream, HostCall call) {
    if (!call.function && !call.callback) return cudaErrorInvalidValue;
    if (!capture_intercepts(stream)) return stream_call_host(stream, call);
    return call.callback ? capture_refuse(stream) : capture_add(stream, (NodeWork){.kind = WORK_HOST, .host = call});
}

static cudaError_t create_event(cudaEvent_t *handle, unsigned flags) {
    bool is_shared_timer = (flags & cudaEventInterprocess) && !(flags & cudaEventDisableTiming);
    return !handle || (flags & ~EVENT_FLAGS) || is_shared_timer ? cudaErrorInvalidValue : event_create(handle, flags);
}

static cudaError_t destroy_event(cudaEvent_t handle) {
    Event *event = event_find(handle);
    return event ? event_destroy(event) : cudaErrorInvalidResourceHandle;
}

static cudaError_t record_event(cudaEvent_t handle, Stream *stream, unsigned flags) {
    Event *event = event_find(handle);
    if (flags > cudaEventRecordExternal) return cudaErrorInvalidValue;
    if (!event) return cudaErrorInvalidResourceHandle;
    if (event->device != stream->device)
        return api_explain(cudaErrorInvalidResourceHandle, _("its event and its stream belong to different devices"));
    if (flags) return add_external(stream, (NodeWork){.kind = WORK_RECORD, .event = handle});
    return capture_intercepts(stream) ? capture_record(event, stream) : event_record(event, stream);
}

static cudaError_t elapsed_time(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    if (!milliseconds) return cudaErrorInvalidValue;
    cudaEvent_t handles[] = {start, end};
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        const Event *event = event_find(handles[i]);
        if (event && event->capture_id) return capture_refuse_event(event);
        if (!event || !event->recorded || (event->flags & cudaEventDisableTiming))
            return cudaErrorInvalidResourceHandle;
    }
    if (event_find(start)->device != event_find(end)->device)
        return api_explain(cudaErrorInvalidResourceHandle, _("its two events belong to different devices"));
    bool has_ended = host_knows(&event_find(end)->clock);
    if (!has_ended || !host_knows(&event_find(start)->clock)) check_early_elapsed_time(runtime.checker, 2 - has_ended);
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        Goal goal = event_goal(event_find(handles[i]));
        cudaError_t status = host_query(&goal);
        if (status) return status;
    }
    return runtime.device->elapsed(milliseconds, start, end);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) { return API(create_stream(stream, 0, 0)); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned int flags) {
    return API(create_stream(stream, flags, 0));
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned int flags, int priority) {
    return API(create_stream(stream, flags, priority));
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return API(destroy_stream(stream)); }

/* The body of a call on `stream`, in which `status` can name the stream's record as `found`. */
#define WITH_STREAM(status)                                                                                            \
    Stream *found;                                                                                                     \
    return API((found = stream_find(stream)) ? (status) : cudaErrorInvalidResourceHandle)

/* The same for a question that NVIDIA's driver does not answer during a capture. */
#define WITH_UNCAPTURED_STREAM(status)                                                                                 \
    WITH_STREAM(found->capture && !runtime.speaks_hip ? capture_refuse(found) : (status))

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned int *flags) {
    WITH_UNCAPTURED_STREAM(
        ANSWER(flags, found->identity.kind == STREAM_NON_BLOCKING ? cudaStreamNonBlocking : cudaStreamDefault));
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    WITH_STREAM(ANSWER(priority, found->priority));
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
    WITH_UNCAPTURED_STREAM(ANSWER(id, found->id));
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device) {
    WITH_UNCAPTURED_STREAM(ANSWER(device, found->device));
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaLaunchAttributeID attribute,
                                   cudaLaunchAttributeValue *value) {
    WITH_STREAM(get_attribute(found, attribute, value));
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID attribute,
                                   const cudaLaunchAttributeValue *value) {
    WITH_STREAM(set_attribute(found, attribute, value));
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t stream, cudaStream_t model) {
    WITH_STREAM(copy_attributes(found, stream_find(model)));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { WITH_STREAM(reach_stream(found, host_wait)); }

cudaError_t cudaStreamQuery(cudaStream_t stream) { WITH_STREAM(reach_stream(found, host_query)); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int flags) {
    WITH_STREAM(await_event(found, event, flags));
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data, unsigned int flags) {
    WITH_STREAM(flags ? cudaErrorInvalidValue
                      : launch_host_call(found, (HostCall){.callback = callback, .stream = stream, .data = data}));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    WITH_STREAM(launch_host_call(found, (HostCall){.function = function, .stream = stream, .data = data}));
}

cudaError_t cudaEventCreate(cudaEvent_t *event) { return API(create_event(event, 0)); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags) { return API(create_event(event, flags)); }

cudaError_t cudaEventDestroy(cudaEvent_t event) { return API(destroy_event(event)); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) { WITH_STREAM(record_event(event, found, 0)); }

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned int flags) {
    WITH_STREAM(record_event(event, found, flags));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) { return API(reach_event(event, host_wait)); }

cudaError_t cudaEventQuery(cudaEvent_t event) { return API(reach_event(event, host_query)); }

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return API(elapsed_time(milliseconds, start, end));
}
