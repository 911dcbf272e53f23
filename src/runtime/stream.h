/* stream.h - streams and events, the order that they put operations in, and what the host knows to be over.
 * All host threads count as one, since heddle does not see how they synchronise. Needs the runtime's lock. */
#ifndef HEDDLE_RUNTIME_STREAM_H
#define HEDDLE_RUNTIME_STREAM_H

#include "core/device.h"

typedef VEC(cudaGraphNode_t) Nodes;

typedef struct {
    void *handle; /* first: the key in a table of handles */
    StreamIdentity identity;
    uint64_t id;
    int device, priority;
    unsigned lane;
    Clock clock;
    struct Capture *capture;
    Nodes frontier; /* while it is captured: what its next node comes after */
    cudaAccessPolicyWindow window;
    cudaSynchronizationPolicy policy;
} Stream;

typedef struct {
    void *handle;
    unsigned flags;
    int device;
    bool recorded;
    Clock clock;
    uint64_t capture_id; /* of the capture that it was last recorded in, with that stream's frontier */
    Nodes frontier;
} Event;

/* It has a function or a callback. */
typedef struct {
    cudaHostFn_t function;
    cudaStreamCallback_t callback;
    cudaStream_t stream;
    void *data;
} HostCall;

/* NULL if the handle is not a live one. */
Stream *stream_find(cudaStream_t handle);
Event *event_find(cudaEvent_t handle);
cudaError_t stream_create(cudaStream_t *handle, unsigned flags, int priority);
cudaError_t stream_destroy(Stream *stream);
cudaError_t event_create(cudaEvent_t *handle, unsigned flags);
cudaError_t event_destroy(Event *event);
/* The records alone, for handles that someone else has the driver make and destroy. */
Stream *stream_adopt(void *handle, unsigned flags, CallSite made);
void stream_forget(Stream *stream);
Event *event_adopt(void *handle, unsigned flags);
void event_forget(Event *event);
/* Destroys every stream and event of the current device. */
void streams_reset(void);
/* Whether any stream but the legacy default one was ever used, or one that does not wait for it may yet be. */
bool streams_are_concurrent(void);
bool streams_were_created(void);
void streams_expect_concurrency(void);

/* Puts the operation last in the stream, without handing it to the device. */
void stream_order(Stream *stream, Operation *operation);
/* For work that has no operation. It too orders the legacy stream with the blocking ones. */
void stream_pass(Stream *stream);
/* Orders the operation and submits it. The stream may be gone when it returns. */
cudaError_t stream_submit(Stream *stream, Operation *operation);
/* Submits an operation that belongs to no stream, ordered after what the host has waited for. */
cudaError_t host_submit(Operation *operation);

cudaError_t stream_call_host(Stream *stream, HostCall call);
cudaError_t stream_await(Stream *stream, const Event *event);
cudaError_t event_record(Event *event, Stream *stream);

/* A branch of a graph's launch. Its operations go to the device in the stream, but after this point nothing orders them
 * with the stream's. One that is `parallel` is not ordered with other branches either. */
Stream *stream_fork(const Stream *stream, bool is_parallel);
/* Ends the branch, and makes the stream, if there is one, come after it. */
void stream_rejoin(Stream *branch, Stream *stream);
/* Orders the stream after all work so far on that device. */
void stream_follow_device(Stream *stream, int device);
/* Orders that device's legacy stream after the stream. */
void stream_lead_device(const Stream *stream, int device);

/* Something that the host can wait for. Waiting for it, or asking after it, frees its clock. */
typedef struct {
    Milestone milestone;
    Clock clock;
} Goal;

Goal stream_goal(const Stream *stream);
Goal event_goal(const Event *event);
/* The work of all devices, and of the current one. */
Goal device_goal(void);
Goal current_device_goal(void);
cudaError_t host_wait(Goal *goal);
cudaError_t host_query(Goal *goal);
/* Lets all that is queued run. The program has not waited for it, and so may still race with it. */
cudaError_t host_catch_up(void);
/* Takes it that all this is over. */
void host_learn(const Clock *clock);
/* All that the host may know to be over. */
const Clock *host_clock(void);
/* The number that the next host function to start will get. */
uint64_t next_host_function(void);
bool host_knows(const Clock *clock);

#endif
