#include "runtime/stream.h"

#include "core/output.h"
#include "diag/status.h"
#include "diag/unchecked.h"
#include "os/i18n.h"
#include "os/imports.h"
#include "runtime/capture.h"
#include "runtime/runtime.h"

#include <pthread.h>
#include <search.h>
#include <time.h>

/* Each operation costs time for every lane, so streams that nobody waits for cannot have one each for ever. */
enum { MAX_LANES = 1 << 12 };
enum { MAX_HOLD_MILLISECONDS = 100, TOTAL_HOLD_MILLISECONDS = 300 };

typedef struct {
    HostCall call;
    Clock clock;
    uint64_t number;
    _Atomic uint64_t start; /* its place among those that have started, and no longer need their records; or 0 */
} QueuedCall;

typedef struct {
    Stream legacy;
    Clock blocking;
    Clock everything; /* kept only if there are several devices */
} DeviceOrder;

static struct {
    void *streams, *events; /* tsearch trees, by handle */
    DeviceOrder devices[MAX_DEVICES];
    Clock everything, host;
    uint64_t last_number, last_stream_id;
    _Atomic uint64_t awaited; /* the latest operation that the host has asked after */
    _Atomic uint64_t functions_started;
    VEC(unsigned) lane_users;
    VEC(QueuedCall *) calls;
    bool concurrent;
} order;

static pthread_key_t per_thread_key; /* an array of this thread's streams, by device */

static int compare_handles(const void *a, const void *b) {
    uintptr_t first = (uintptr_t)*(void *const *)a;
    uintptr_t second = (uintptr_t)*(void *const *)b;
    return (first > second) - (first < second);
}

static void *table_find(void *const *table, const void *handle) {
    void *const *node = (void *const *)tfind((const void *)&handle, table, compare_handles);
    return node ? *node : NULL;
}

static void table_add(void **table, void *object) {
    if (!tsearch(object, table, compare_handles)) out_of_memory();
}

/* The operations in a lane must be in order, so a stream inherits one only if it comes after all of them. */
static unsigned free_lane(const Clock *past) {
    order.concurrent = true;
    unsigned lane = 1;
    for (; lane < order.lane_users.count; lane++) {
        Epoch last = {clock_at(&order.everything, lane), lane};
        if (!order.lane_users.items[lane] && (clock_covers(&order.host, last) || clock_covers(past, last))) break;
    }
    if (lane == MAX_LANES) {
        if (runtime.checks & CHECK_RACE) unchecked_note(NULL, _("races among more than 4,095 streams at once"));
        lane = 1 + (unsigned)(order.last_number % (MAX_LANES - 1));
    }
    return lane;
}

static unsigned use_lane(unsigned lane) {
    while (order.lane_users.count <= lane) VEC_ADD(order.lane_users, 0);
    order.lane_users.items[lane]++;
    return lane;
}

static Stream new_stream(void *handle, StreamIdentity identity, int device) {
    bool is_first = handle == cudaStreamLegacy && !device;
    return (Stream){.handle = handle,
                    .identity = identity,
                    .id = ++order.last_stream_id,
                    .device = device,
                    .lane = use_lane(is_first ? 0 : free_lane(&order.host)),
                    .policy = cudaSyncPolicyAuto};
}

static void end_stream(Stream *stream) {
    capture_forget(stream);
    order.lane_users.items[stream->lane]--;
    clock_free(&stream->clock);
}

static void end_threads_streams(void *value) {
    Stream *streams = value;
    runtime_lock();
    for (int device = 0; device < runtime.device_count; device++)
        if (streams[device].handle) end_stream(&streams[device]);
    runtime_unlock();
    free(streams);
}

static Stream *per_thread_stream(void) {
    static bool has_key;
    if (!has_key && pthread_key_create(&per_thread_key, end_threads_streams)) out_of_memory();
    has_key = true;
    Stream *streams = pthread_getspecific(per_thread_key);
    if (!streams) {
        streams = xcalloc((size_t)runtime.device_count, sizeof *streams);
        if (pthread_setspecific(per_thread_key, streams)) out_of_memory();
    }
    Stream *stream = &streams[api_thread.device];
    if (!stream->handle)
        *stream = new_stream(cudaStreamPerThread, (StreamIdentity){.kind = STREAM_PER_THREAD}, api_thread.device);
    return stream;
}

static Stream *legacy_stream(int device) {
    Stream *stream = &order.devices[device].legacy;
    if (!stream->handle) *stream = new_stream(cudaStreamLegacy, (StreamIdentity){.kind = STREAM_LEGACY}, device);
    return stream;
}

Stream *stream_find(cudaStream_t handle) {
    if (!handle)
        handle =
            api_thread.default_is_per_thread || runtime.default_is_per_thread ? cudaStreamPerThread : cudaStreamLegacy;
    if (handle == cudaStreamLegacy) return legacy_stream(api_thread.device);
    return handle == cudaStreamPerThread ? per_thread_stream() : table_find(&order.streams, handle);
}

Event *event_find(cudaEvent_t handle) { return table_find(&order.events, handle); }

Stream *stream_adopt(void *handle, unsigned flags, CallSite made) {
    Stream *stream = xcalloc(1, sizeof *stream);
    StreamIdentity identity = {flags & cudaStreamNonBlocking ? STREAM_NON_BLOCKING : STREAM_BLOCKING, made};
    *stream = new_stream(handle, identity, api_thread.device);
    table_add(&order.streams, stream);
    return stream;
}

cudaError_t stream_create(cudaStream_t *handle, unsigned flags, int priority) {
    void *made;
    cudaError_t status = runtime.device->create_stream(&made, flags, priority);
    if (status) return status;
    stream_adopt(made, flags, api_call())->priority = priority;
    *handle = made;
    return cudaSuccess;
}

void stream_forget(Stream *stream) {
    end_stream(stream);
    tdelete(stream, &order.streams, compare_handles);
    free(stream);
}

cudaError_t stream_destroy(Stream *stream) {
    void *handle = stream->handle;
    stream_forget(stream);
    return runtime.device->destroy_stream ? runtime.device->destroy_stream(handle) : cudaSuccess;
}

Event *event_adopt(void *handle, unsigned flags) {
    Event *event = xcalloc(1, sizeof *event);
    *event = (Event){.handle = handle, .flags = flags, .device = api_thread.device};
    table_add(&order.events, event);
    return event;
}

cudaError_t event_create(cudaEvent_t *handle, unsigned flags) {
    void *made;
    cudaError_t status = runtime.device->create_event(&made, flags);
    if (status) return status;
    *handle = event_adopt(made, flags)->handle;
    return cudaSuccess;
}

void event_forget(Event *event) {
    tdelete(event, &order.events, compare_handles);
    VEC_FREE(event->frontier);
    clock_free(&event->clock);
    free(event);
}

cudaError_t event_destroy(Event *event) {
    Operation *operation = operation_new(OPERATION_DESTROY_EVENT, 0);
    operation->event = event->handle;
    event_forget(event);
    return host_submit(operation);
}

static _Thread_local VEC(void *) handles; /* twalk_r needs glibc 2.30 */

static void list_handle(const void *node, VISIT visit, int depth) {
    (void)depth;
    if (visit == postorder || visit == leaf) VEC_ADD(handles, **(void **const *)node);
}

void streams_reset(void) {
    twalk(order.streams, list_handle);
    twalk(order.events, list_handle);
    FOR_EACH (handle, handles) {
        Stream *stream = table_find(&order.streams, *handle);
        if (stream && stream->device == api_thread.device) stream_destroy(stream);
        Event *event = event_find(*handle);
        if (event && event->device == api_thread.device) event_destroy(event);
    }
    VEC_FREE(handles);
}

/* A launch lists its exact bytes only if asked to, and a stream that is made later may need them. */
bool streams_are_concurrent(void) {
    static bool has_looked;
    if (!has_looked && runtime.checks & (CHECK_RACE | CHECK_MEMORY))
        order.concurrent |= program_imports("StreamCreateWith") || program_imports("cuStreamCreate") ||
                            (runtime.device_count > 1 && runtime.device->kind == DEVICE_CPU);
    has_looked = true;
    return order.concurrent;
}

bool streams_were_created(void) { return order.lane_users.count > 1; }

void streams_expect_concurrency(void) { order.concurrent = true; }

uint64_t next_host_function(void) { return order.functions_started + 1; }

/* A host function may tell any thread that its stream got this far, in ways that heddle cannot see. But not a thread
 * that was already in its present call, which on a GPU may wait for the function while it loads a module. */
const Clock *host_clock(void) {
    size_t kept = 0;
    FOR_EACH (call, order.calls) {
        uint64_t start = (*call)->start;
        if (start && (!api_thread.first_unseen_function || start < api_thread.first_unseen_function)) {
            clock_join(&order.host, &(*call)->clock);
            clock_free(&(*call)->clock);
            free(*call);
        } else {
            order.calls.items[kept++] = *call;
        }
    }
    order.calls.count = kept;
    return &order.host;
}

/* What the next operation in the stream will come after. */
static Clock stream_past(const Stream *stream) {
    Clock past = clock_copy(&stream->clock);
    if (stream->identity.kind == STREAM_LEGACY)
        clock_join(&past, &order.devices[stream->device].blocking);
    else if (stream->identity.kind < STREAM_NON_BLOCKING)
        clock_join(&past, &order.devices[stream->device].legacy.clock);
    return past;
}

/* After the stream's clock has moved. */
static void spread(const Stream *stream) {
    DeviceOrder *device = &order.devices[stream->device];
    if (stream->identity.kind == STREAM_BLOCKING || stream->identity.kind == STREAM_PER_THREAD)
        clock_join(&device->blocking, &stream->clock);
    if (runtime.device_count > 1) clock_join(&device->everything, &stream->clock);
}

void stream_order(Stream *stream, Operation *operation) {
    operation->stream_handle = stream->handle;
    operation->stream = stream->identity;
    operation->epoch = (Epoch){++order.last_number, stream->lane};
    operation->known = clock_copy(host_clock());
    operation->after = stream_past(stream);
    clock_join(&operation->after, &operation->known);
    clock_join(&stream->clock, &operation->after);
    clock_advance(&stream->clock, operation->epoch);
    clock_advance(&order.everything, operation->epoch);
    spread(stream);
}

void stream_pass(Stream *stream) {
    Clock past = stream_past(stream);
    clock_join(&stream->clock, &past);
    clock_free(&past);
    spread(stream);
}

cudaError_t stream_submit(Stream *stream, Operation *operation) {
    stream_order(stream, operation);
    return runtime.device->submit(operation);
}

cudaError_t host_submit(Operation *operation) {
    operation->epoch = (Epoch){.number = ++order.last_number};
    operation->after = clock_copy(host_clock());
    return runtime.device->submit(operation);
}

/* What the host does before a function starts, it does without having heard from it. So the function is held back until
 * the host waits, or seems to be waiting for it by other means. */
static void hold_back(uint64_t number) {
    static atomic_int total;
    for (int held = 0; order.awaited < number && held < MAX_HOLD_MILLISECONDS && total < TOTAL_HOLD_MILLISECONDS;
         held++, total++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static void call_host(void *argument) {
    QueuedCall *queued = argument;
    if (runtime.checks & CHECK_RACE) hold_back(queued->number);
    HostCall call = queued->call;
    Clock clock = clock_copy(&queued->clock);
    queued->start = ++order.functions_started;
    runtime_notify((ProgramEvent){.kind = EVENT_HOST_FUNCTION_BEGAN, .clock = &clock});
    api_thread.in_host_function = true;
    if (call.callback)
        call.callback(call.stream, cudaSuccess, call.data);
    else
        call.function(call.data);
    api_thread.in_host_function = false;
    runtime_notify((ProgramEvent){.kind = EVENT_HOST_FUNCTION_ENDED});
    clock_free(&clock);
}

cudaError_t stream_call_host(Stream *stream, HostCall call) {
    Operation *operation = operation_new(OPERATION_HOST_FUNCTION, 0);
    stream_order(stream, operation);
    QueuedCall *queued = xcalloc(1, sizeof *queued);
    *queued = (QueuedCall){.call = call, .clock = clock_copy(&stream->clock), .number = operation->epoch.number};
    VEC_ADD(order.calls, queued);
    operation->function = call_host;
    operation->data = queued;
    runtime_notify((ProgramEvent){.kind = EVENT_SUBMITTING, .operation = operation});
    return runtime.device->submit(operation);
}

cudaError_t stream_await(Stream *stream, const Event *event) {
    clock_join(&stream->clock, &event->clock);
    Operation *operation = operation_new(OPERATION_AWAIT_EVENT, 0);
    operation->event = event->handle;
    return stream_submit(stream, operation);
}

cudaError_t event_record(Event *event, Stream *stream) {
    Operation *operation = operation_new(OPERATION_RECORD_EVENT, 0);
    operation->event = event->handle;
    stream_order(stream, operation);
    event->recorded = true;
    event->capture_id = 0;
    clock_assign(&event->clock, &stream->clock);
    return runtime.device->submit(operation);
}

Stream *stream_fork(const Stream *stream, bool is_parallel) {
    Stream *branch = xcalloc(1, sizeof *branch);
    *branch = (Stream){.handle = stream->handle,
                       .identity.kind = STREAM_GRAPH,
                       .device = stream->device,
                       .clock = stream_past(stream)};
    branch->lane = use_lane(is_parallel ? free_lane(&branch->clock) : stream->lane);
    return branch;
}

void stream_rejoin(Stream *branch, Stream *stream) {
    if (stream) {
        clock_join(&stream->clock, &branch->clock);
        spread(stream);
    }
    end_stream(branch);
    free(branch);
}

void stream_follow_device(Stream *stream, int device) { clock_join(&stream->clock, &order.devices[device].everything); }

void stream_lead_device(const Stream *stream, int device) {
    Stream *legacy = legacy_stream(device);
    clock_join(&legacy->clock, &stream->clock);
    spread(legacy);
}

Goal stream_goal(const Stream *stream) {
    Goal goal = {.milestone.stream = stream->handle, .clock = stream_past(stream)};
    goal.milestone.number = clock_latest(&goal.clock);
    return goal;
}

Goal event_goal(const Event *event) {
    return (Goal){{.event = event->handle, .number = clock_latest(&event->clock)}, clock_copy(&event->clock)};
}

Goal device_goal(void) { return (Goal){{.number = order.last_number}, clock_copy(&order.everything)}; }

Goal current_device_goal(void) {
    const Clock *clock = &order.devices[api_thread.device].everything;
    return runtime.device_count > 1 ? (Goal){{.number = clock_latest(clock)}, clock_copy(clock)} : device_goal();
}

bool host_knows(const Clock *clock) {
    const Clock *host = host_clock();
    for (unsigned lane = 0; lane < clock_lanes(clock); lane++)
        if (clock_at(host, lane) < clock_at(clock, lane)) return false;
    return true;
}

void host_learn(const Clock *clock) {
    clock_join(&order.host, clock);
    runtime_notify((ProgramEvent){.kind = EVENT_WAITED, .clock = &order.host});
}

cudaError_t host_wait(Goal *goal) {
    order.awaited = MAX(order.awaited, goal->milestone.number);
    runtime_unlock();
    status_wait_begin();
    cudaError_t status = runtime.device->wait(goal->milestone);
    status_wait_end();
    runtime_lock();
    host_learn(&goal->clock);
    clock_free(&goal->clock);
    output_flush(goal->milestone.number);
    return status;
}

cudaError_t host_catch_up(void) {
    Milestone all = {.number = order.awaited = order.last_number};
    runtime_unlock();
    status_wait_begin();
    cudaError_t status = runtime.device->wait(all);
    status_wait_end();
    runtime_lock();
    return status;
}

cudaError_t host_query(Goal *goal) {
    order.awaited = MAX(order.awaited, goal->milestone.number);
    cudaError_t status = runtime.device->query(goal->milestone);
    if (status != cudaErrorNotReady) {
        host_learn(&goal->clock);
        output_flush(goal->milestone.number);
    }
    clock_free(&goal->clock);
    return status;
}
