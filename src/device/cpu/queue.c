#include "device/cpu/queue.h"

#include "base/sanitizers.h"
#include "core/output.h"
#include "device/cpu/address_space.h"
#include "device/cpu/cpu_device.h"
#include "device/cpu/kernel.h"
#include "device/cpu/transfer.h"
#include "diag/display.h"
#include "diag/interruption.h"
#include "diag/source.h"
#include "os/clock.h"
#include "os/counter.h"
#include "os/i18n.h"
#include "os/workers.h"

#include <pthread.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_QUEUED = 1024, /* then the host waits, as it does for a GPU */
    MAX_TINY_COPY = 64 << 10,
    YIELDING_NANOSECONDS = 200000,
    SETTLE_MILLISECONDS = 20000,
    INTERRUPT_MILLISECONDS = 1000,
};

static struct {
    Counter submitted, finished; /* numbers of operations */
    Operation *_Atomic inbox;    /* newest first */
    atomic_int host_waiters;
    _Atomic uint64_t failed_number;
    _Atomic cudaError_t failure;
    const Operation *_Atomic running_launch;
    const char *_Atomic interrupted_by;
    atomic_bool interrupt_explained, interrupt_done;
    pthread_mutex_t freed_lock;
    Buffers freed_by_kernel;
} queue = {.freed_lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local bool is_device_thread;

static void nap_one_millisecond(void) { nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL); }

static void say_interrupted(const Operation *launch, const char *detail) {
    if (atomic_exchange(&queue.interrupt_explained, true)) return;
    say_interruption(queue.interrupted_by, launch->traits->name, launch->call.at, detail);
}

static void release_heap_blocks(void) {
    FOR_EACH (buffer, queue.freed_by_kernel) {
        buffer_retire(*buffer);
        address_space_release(*buffer);
    }
    queue.freed_by_kernel.count = 0;
}

void allocation_release(Allocation *allocation, SrcLoc at) {
    Buffer *buffer = buffer_of(allocation);
    if (atomic_exchange(&buffer->freed, true)) return;
    buffer->release.at = at;
    pthread_mutex_lock(&queue.freed_lock);
    VEC_ADD(queue.freed_by_kernel, buffer);
    if (!cpu_client->settings->checks) release_heap_blocks(); /* else the launch's checks may still look at it */
    pthread_mutex_unlock(&queue.freed_lock);
}

static void run_launch(Operation *operation) {
    LaunchResult result = {0};
    operation->launch.host_waiters = &queue.host_waiters;
    operation->launch.huge_buffers = buffers_include_huge();
    cpu_device.get_limit(&operation->launch.stack_size, cudaLimitStackSize);
    cpu_device.get_limit(&operation->launch.heap_size, cudaLimitMallocHeapSize);
    if (cpu_client->settings->checks || cpu_client->settings->wants_page) launch_learn_types(operation);
    queue.running_launch = operation;
    cpu_kernel_run(operation->kernel, &operation->launch, &result);
    queue.running_launch = NULL;
    if (queue.interrupted_by) {
        listeners_notify(cpu_client->listeners, (ProgramEvent){.kind = EVENT_INTERRUPTED, .operation = operation});
        say_interrupted(operation, result.status == LAUNCH_INTERRUPTED ? text_string(&result.message) : "");
        queue.interrupt_done = true;
        for (;;) pause(); /* the signal's handler ends the program */
    }
    operation_finish(cpu_client->listeners, operation, &result);
    release_heap_blocks();
    if (result.status >= LAUNCH_DEADLOCK) output_flush(UINT64_MAX);
    if (result.status == LAUNCH_CANNOT_RUN) cpu_client->cannot_run("%s", text_string(&result.message));
    if (result.status >= LAUNCH_DEADLOCK) {
        display_say(_("kernel `%s` can never finish, so the program was ended"), operation->traits->name);
        cpu_client->end(EXIT_FAILURE);
    }
    if (result.status != LAUNCH_OK) {
        queue.failure = error_of_launch(result.status);
        queue.failed_number = operation->epoch.number;
    }
    launch_result_free(&result);
}

static void run_library(const Operation *operation) {
    cudaError_t status = cpu_client->run_library(operation);
    if (!status) return;
    queue.failure = status;
    queue.failed_number = operation->epoch.number;
}

static bool is_checked(const Operation *operation) { return operation->kind <= OPERATION_SET; }

static void run(Operation *operation) {
    bool is_work = operation->kind <= OPERATION_SET || operation->kind == OPERATION_HOST_FUNCTION;
    if (is_work && queue.failed_number) return; /* a GPU does nothing more after a fault */
    listeners_notify(cpu_client->listeners, (ProgramEvent){.kind = EVENT_STARTING, .operation = operation});
    switch (operation->kind) {
    case OPERATION_LAUNCH: run_launch(operation); return;
    case OPERATION_LIBRARY: run_library(operation); return;
    case OPERATION_COPY:
    case OPERATION_SET: transfer_run(operation); break;
    case OPERATION_PREPARE: transfer_prepare(operation->buffer); break;
    case OPERATION_HOST_FUNCTION:
        output_flush(operation->epoch.number);
        order_learn(&queue.submitted);
        own_work_end();
        operation->function(operation->data);
        own_work_begin();
        order_publish(&queue.finished);
        break;
    case OPERATION_RECORD_EVENT:
        ((CpuEvent *)operation->event)->nanoseconds = clock_nanoseconds() - cpu_compile_nanoseconds();
        break;
    case OPERATION_UNLOAD: cpu_module_unload(operation->module); break;
    case OPERATION_DESTROY_EVENT: free(operation->event); break;
    default: break;
    }
    bool has_slot = operation->kind == OPERATION_FREE && operation->buffer->allocation.kind != MEMORY_REGISTERED &&
                    !operation->buffer->is_mapped;
    operation_finish(cpu_client->listeners, operation, NULL);
    if (has_slot) address_space_release(operation->buffer);
}

static Operation *take_inbox(void) {
    Operation *oldest_first = NULL;
    for (Operation *operation = atomic_exchange(&queue.inbox, NULL), *next; operation; operation = next) {
        next = operation->next;
        operation->next = oldest_first;
        oldest_first = operation;
    }
    return oldest_first;
}

static void *serve(void *unused) {
    (void)unused;
    is_device_thread = true;
    for (;;) {
        counter_await(&queue.submitted, queue.finished.value + 1);
        for (Operation *operation = take_inbox(), *next; operation; operation = next) {
            next = operation->next;
            run(operation);
            if (is_checked(operation)) journal_change_backlog(BACKLOG_QUEUED, -1);
            counter_advance(&queue.finished, operation->epoch.number);
            operation_free(operation);
        }
    }
    return NULL;
}

bool queue_start(void) { return workers_start_thread(serve, NULL); }

static cudaError_t status_at(uint64_t number) {
    order_learn(&queue.finished);
    uint64_t failed = queue.failed_number;
    return failed && failed <= number ? queue.failure : cudaSuccess;
}

cudaError_t queue_wait(Milestone milestone) {
    if (queue.finished.value < milestone.number) {
        queue.host_waiters++;
        counter_await(&queue.finished, milestone.number);
        queue.host_waiters--;
    }
    return status_at(milestone.number);
}

/* The host's own thread must not touch a page that is watched. */
static bool is_unwatched(const Region *region) { return !region->buffer || !buffer_is_host_visible(region->buffer); }

static bool is_tiny(const Operation *operation) {
    switch (operation->kind) {
    case OPERATION_LAUNCH:
        return cpu_launch_is_tiny(operation->kernel, &operation->launch) && workers_could_include_caller();
    case OPERATION_COPY:
        return extent_bytes(operation->extent) <= MAX_TINY_COPY && is_unwatched(&operation->source) &&
               is_unwatched(&operation->destination);
    case OPERATION_LIBRARY: return operation->is_tiny;
    case OPERATION_FREE: return operation->buffer->is_frameworks;
    default: return false;
    }
}

/* Handing a launch to another thread and hearing back takes longer than running a tiny one. The runtime's lock
 * keeps the queue empty meanwhile. */
static bool runs_in_caller(Operation *operation) {
    uint64_t number = operation->epoch.number;
    if (queue.finished.value != number - 1 || queue.interrupted_by || !is_tiny(operation)) return false;
    run(operation);
    counter_advance(&queue.finished, number);
    operation_free(operation);
    return true;
}

cudaError_t queue_submit(Operation *operation) {
    if (runs_in_caller(operation)) return cudaSuccess;
    if (is_checked(operation)) journal_change_backlog(BACKLOG_QUEUED, 1);
    uint64_t number = operation->epoch.number;
    bool borrows_source =
        operation->kind == OPERATION_COPY && !operation->source.buffer && !operation->source_is_staged;
    /* A program that times its first kernel should not time page faults too. It never waits here for a kernel. */
    bool is_prompt = operation->kind == OPERATION_PREPARE && queue.finished.value == number - 1;
    order_publish(&queue.submitted);
    operation->next = queue.inbox;
    while (!atomic_compare_exchange_weak(&queue.inbox, &operation->next, operation)) {
    }
    counter_advance(&queue.submitted, number);
    bool is_full = number > queue.finished.value + MAX_QUEUED;
    if (borrows_source || is_prompt || is_full) {
        cpu_client->unlock();
        queue_wait((Milestone){.number = borrows_source || is_prompt ? number : number - (MAX_QUEUED / 2)});
        cpu_client->lock();
    }
    return cudaSuccess;
}

cudaError_t queue_query(Milestone milestone) {
    if (queue.finished.value >= milestone.number) return status_at(milestone.number);
    sched_yield(); /* a loop of queries must not keep a core from the kernel */
    return cudaErrorNotReady;
}

bool queue_settle(void) { return queue_settle_within(UINT64_MAX); }

bool queue_settle_within(uint64_t nanoseconds) {
    if (is_device_thread) return false;
    uint64_t number = queue.submitted.value;
    uint64_t start = clock_nanoseconds();
    while (queue.finished.value < number) {
        uint64_t since = cpu_listening_since(), now = clock_nanoseconds(), waited = now - start;
        if (waited > SETTLE_MILLISECONDS * 1000000ULL || (since && now - since > nanoseconds)) return false;
        if (waited > YIELDING_NANOSECONDS)
            nap_one_millisecond();
        else
            sched_yield();
    }
    return true;
}

void queue_reset(void) { queue.failed_number = 0; }

bool queue_is_this_thread(void) { return is_device_thread; }

bool queue_interrupt(const char *cause) {
    queue.interrupted_by = cause; /* from here on, a launch that is running is never freed */
    const Operation *launch = queue.running_launch;
    cpu_interrupt();
    if (!launch) return false;
    for (int waited = 0; waited < INTERRUPT_MILLISECONDS && !queue.interrupt_done; waited++) nap_one_millisecond();
    say_interrupted(launch, "");
    return true;
}
