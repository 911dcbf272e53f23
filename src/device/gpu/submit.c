/* submit.c - puts operations in a GPU's streams, and waits for them. */
#include "core/changes.h"
#include "device/gpu/gpu.h"

static int run(Operation *operation) {
    void *stream = operation->stream_handle;
    switch (operation->kind) {
    case OPERATION_LAUNCH: return gpu_machine.start(operation, NULL, NULL);
    case OPERATION_COPY: return gpu_copy(operation);
    case OPERATION_SET: return gpu_set(operation);
    case OPERATION_HOST_FUNCTION: return cu->cuLaunchHostFunc(stream, operation->function, operation->data);
    case OPERATION_RECORD_EVENT: return cu->cuEventRecord(operation->event, stream);
    case OPERATION_AWAIT_EVENT: return cu->cuStreamWaitEvent(stream, operation->event, 0);
    case OPERATION_DESTROY_EVENT: return cu->cuEventDestroy(operation->event);
    default: return 0;
    }
}

void gpu_finish(void *operation, LaunchResult *result) {
    operation_finish(gpu_client->listeners, operation, result);
    if (result) launch_result_free(result);
    free(result);
    operation_free(operation);
}

static bool has_holes(const Region *region) {
    return region->buffer && (region->buffer->allocation.init.bits || region->buffer->has_pieces[VIEW_DEVICE]);
}

/* Whether the next launch can be planned before listeners have heard of this. */
static bool can_be_deferred(const Operation *operation) {
    if (operation->kind == OPERATION_COPY || operation->kind == OPERATION_SET)
        return !has_holes(&operation->source) && !has_holes(&operation->destination);
    return operation->kind == OPERATION_LAUNCH ||
           (operation->kind >= OPERATION_HOST_FUNCTION && operation->kind <= OPERATION_HOST_TOUCH);
}

/* Another thread may finish what is deferred while this one is still in the driver, so that is a copy. */
static void account_for(const Operation *operation) {
    GpuChecker *checker = current_gpu()->checker;
    if (!checker || !gpu_checker_has_pending(checker)) {
        operation_finish(gpu_client->listeners, operation, NULL);
        return;
    }
    changes_note_operation(operation, NULL); /* the next launch must know already */
    Operation *kept = operation_new(operation->kind, 0);
    *kept = *operation;
    kept->after = clock_copy(&operation->after);
    kept->known = clock_copy(&operation->known);
    gpu_checker_defer(checker, kept, kept->epoch.number);
}

static int run_plainly(Operation *operation) {
    account_for(operation);
    current_gpu()->has_host_functions |= operation->kind == OPERATION_HOST_FUNCTION;
    gpu_client->unlock(); /* the driver may block */
    gpu_client->set_in_driver(true);
    int status = run(operation);
    gpu_client->set_in_driver(false);
    gpu_client->lock();
    /* The driver has waited for earlier work, and the runtime need not do so again. */
    if (operation->kind == OPERATION_COPY && operation->is_synchronous && current_gpu()->checker)
        gpu_checker_settle(current_gpu()->checker, 0);
    return status;
}

/* It keeps the lock, since listeners take operations in their order. */
static int run_checked(Operation *launch) {
    const GpuKernel *kernel = (const GpuKernel *)launch->traits;
    Gpu *gpu = current_gpu();
    launch_learn_types(launch);
    QueuedLaunch queued = {.job = launch,
                           .launch = &launch->launch,
                           .result = xcalloc(1, sizeof(LaunchResult)),
                           .number = launch->epoch.number,
                           .stream = launch->stream_handle,
                           .stream_is_per_thread = launch->stream_handle == cudaStreamPerThread,
                           .may_be_held_up = gpu_machine.may_be_held_up()};
    int status = gpu_checker_launch(gpu->checker, kernel->guarded, kernel->traits.name, kernel->why_unchecked, &queued);
    if (gpu_has_proxy) gpu_checker_settle(gpu->checker, UINT64_MAX);
    return status;
}

/* The host's touch comes from a signal handler, on a thread that may have no context. */
static void make_way(GpuChecker *checker, const Operation *operation) {
    gpu_settle_others(UINT64_MAX);
    if (operation->kind == OPERATION_HOST_TOUCH) return;
    gpu_checker_make_way(checker);
    if (operation->kind != OPERATION_LAUNCH) gpu_checker_flush(checker);
    if (!can_be_deferred(operation)) gpu_checker_settle(checker, UINT64_MAX);
}

/* A checked kernel's assertion leaves the context whole, so its sticky error comes from here. */
static cudaError_t failure(void) {
    GpuChecker *checker = current_gpu()->checker;
    return checker ? error_of_launch(gpu_checker_failure(checker)) : cudaSuccess;
}

cudaError_t gpu_submit(Operation *operation) {
    bool is_work = operation->kind <= OPERATION_SET || operation->kind == OPERATION_HOST_FUNCTION;
    int status = 0;
    GpuChecker *checker = current_gpu()->checker;
    if (checker) make_way(checker, operation);
    if (gpu_client->settings->checks) gpu_allow_for_libraries();
    if (is_work && failure())
        status = operation->kind == OPERATION_COPY && operation->is_synchronous ? (int)failure() : 0;
    else if (operation->kind == OPERATION_FREE)
        status = gpu_free(operation);
    else if (operation->kind == OPERATION_LAUNCH && checker)
        return run_checked(operation);
    else
        status = run_plainly(operation);
    operation_free(operation);
    return status;
}

static void before_waiting(void) {
    if (!current_gpu()->checker) return;
    gpu_client->lock();
    gpu_checker_flush(current_gpu()->checker);
    gpu_client->unlock();
}

/* Even if the device has failed, the launches before that have their findings. */
static cudaError_t after_waiting(int status, Milestone milestone) {
    Gpu *gpu = current_gpu();
    if (!gpu->checker || status == cudaErrorNotReady) return status;
    bool for_device = !milestone.event && !milestone.stream && !status;
    uint64_t number = milestone.number || !for_device ? milestone.number : UINT64_MAX;
    gpu_client->lock();
    gpu_settle_others(number);
    gpu_checker_settle(gpu->checker, number);
    if (for_device) gpu_checker_tidy(gpu->checker, false);
    gpu->has_host_functions &= !for_device;
    gpu_client->unlock();
    return status ? (cudaError_t)status : failure();
}

cudaError_t gpu_wait(Milestone milestone) {
    before_waiting();
    if (milestone.event) return after_waiting(cu->cuEventSynchronize(milestone.event), milestone);
    return after_waiting(milestone.stream ? cu->cuStreamSynchronize(milestone.stream) : cu->cuCtxSynchronize(),
                         milestone);
}

cudaError_t gpu_query(Milestone milestone) {
    before_waiting();
    return after_waiting(milestone.event ? cu->cuEventQuery(milestone.event) : cu->cuStreamQuery(milestone.stream),
                         milestone);
}
