#include "check/host/calls.h"
#include "check/watch/watch.h"
#include "core/changes.h"
#include "os/i18n.h"
#include "os/workers.h"
#include "runtime/capture.h"
#include "runtime/library_work.h"
#include "runtime/runtime.h"
#include "runtime/stream.h"

#include <string.h>

enum { SLACK_BYTES = 4096 }; /* are mapped after every buffer of an unchecked run */
enum { MIN_STEPS_PER_WORKER = 1 << 15 };

/* An OPERATION_LIBRARY's payload. */
typedef struct {
    void (*work)(const void *arguments);
    size_t argument_bytes;
    _Alignas(16) uint8_t arguments[];
} Work;

/* The device's thread owns this. */
static struct {
    const Operation *operation;
    bool is_faulty, is_shared;
    cudaError_t status;
} running;

/* HIP's libraries are CUDA's under other names, so "cublasSgemm" becomes "hipblasSgemm". Needs the lock. */
static const char *name_in_program(const char *name) {
    typedef struct {
        const char *cuda, *hip;
    } Names;
    static VEC(Names) known;
    if (!runtime.speaks_hip) return name;
    FOR_EACH (names, known)
        if (names->cuda == name) return names->hip;
    return VEC_PUSH(known, (Names){name, format_string("hip%s", name + strlen("cu"))})->hip;
}

void heddle_library_loaded(void) {
    if (runtime.built_for == DEVICE_AUTO) runtime.built_for = DEVICE_CPU;
}

void heddle_library_alias(const char *name) {
    runtime_lock();
    api_thread.alias = name_in_program(name);
    runtime_unlock();
}

void heddle_library_unsupported(const char *name, const char *what) {
    runtime_cannot_run(_("%s is not supported on the CPU with %s"), name, what);
}

/* The failure is the library's, so the runtime keeps no last error. */
static cudaError_t lack(void) {
    (void)api_unsupported(_("heddle does not have this call"));
    return cudaSuccess;
}

void heddle_library_lacks(const char *name) {
    heddle_library_alias(name);
    (void)API(lack());
}

unsigned heddle_library_threads(void) { return runtime.settings.threads; }

typedef struct {
    RangeWork *work;
    const void *context;
    int64_t count, workers;
} Sharing;

static void run_range(void *context, unsigned index) {
    const Sharing *s = context;
    s->work(s->context, s->count * index / s->workers, s->count * (index + 1) / s->workers);
}

void heddle_library_share(int64_t count, double steps, RangeWork *work, const void *context) {
    double worth = MIN(steps / MIN_STEPS_PER_WORKER, (double)MIN(count, (int64_t)runtime.settings.threads));
    if (worth < 2 || running.is_shared) {
        work(context, 0, count);
        return;
    }
    unsigned workers = workers_available((unsigned)worth);
    running.is_shared = true;
    workers_run(workers, run_range, &(Sharing){work, context, count, workers});
    running.is_shared = false;
}

static cudaError_t enqueue(const LibraryCall *call, Stream *stream) {
    Operation *operation = operation_new(OPERATION_LIBRARY, sizeof(Work) + call->argument_bytes);
    operation->call = api_call();
    operation->is_tiny = call->is_tiny;
    Work *work = (Work *)operation->payload;
    *work = (Work){call->work, call->argument_bytes};
    memcpy(work->arguments, call->arguments, call->argument_bytes);

    Buffers given = buffers_in_arguments(call->arguments, call->argument_bytes);
    stream_order(stream, operation);
    Goal goal = call->waits ? stream_goal(stream) : (Goal){0};
    watch_library(operation, &given, call->waits);
    VEC_FREE(given);
    cudaError_t status = runtime.device->submit(operation);
    return status || !call->waits ? status : host_wait(&goal);
}

cudaError_t library_submit(const LibraryCall *call) {
    if (runtime.device->kind != DEVICE_CPU)
        runtime_cannot_run(_("this program runs on a GPU, but its %s is heddle's, which is for the CPU"), call->name);
    Stream *stream = stream_find(call->stream);
    if (!stream) return cudaErrorInvalidResourceHandle;
    if (!capture_intercepts(stream)) return enqueue(call, stream);
    return call->waits ? capture_refuse(stream)
                       : capture_add(stream, (NodeWork){.kind = WORK_LIBRARY, .library = *call, .enqueue = enqueue});
}

cudaError_t heddle_library_submit(const LibraryCall *call) {
    heddle_library_alias(call->name);
    return API(library_submit(call));
}

static cudaError_t refuse(const LibraryCall *call, const char *status, const char *why) {
    check_refused_library_call(runtime.checker, call->arguments, call->argument_bytes, status, why);
    return cudaSuccess;
}

void heddle_library_refuse(const LibraryCall *call, const char *status, const char *why) {
    heddle_library_alias(call->name);
    (void)API(refuse(call, status, why));
}

static OperandFault find_fault(const LibraryOperand *operand, const Buffer *buffer, uint64_t offset) {
    if (!buffer) return OPERAND_UNTRACKED;
    if (allocation_is_freed(&buffer->allocation)) return OPERAND_FREED;
    if ((uintptr_t)operand->address % operand->element_size) return OPERAND_MISALIGNED;
    uint64_t slack = runtime.checks || buffer_is_host_visible(buffer) ? 0 : SLACK_BYTES;
    return operand_span(operand) > buffer->allocation.size - offset + slack ? OPERAND_OVERRUN : OPERAND_SOUND;
}

void *heddle_library_operand(const LibraryOperand *operand) {
    static max_align_t nothing;
    if (running.is_faulty) return NULL;
    if (!operand->runs || !operand->run_length) return &nothing;
    uint64_t offset = 0;
    Buffer *buffer = buffer_find((uintptr_t)operand->address, &offset);
    OperandFault fault = find_fault(operand, buffer, offset);
    if (fault == OPERAND_SOUND) {
        if (operand->use & OPERAND_WRITTEN) changes_note(&buffer->allocation);
        runtime_notify(
            (ProgramEvent){EVENT_USING_OPERAND, running.operation, buffer, .operand = operand, .offset = offset});
        return device_bytes(buffer->allocation.base + offset);
    }
    running.is_faulty = true;
    if (!(runtime.checks & CHECK_MEMORY))
        running.status = fault == OPERAND_MISALIGNED ? cudaErrorMisalignedAddress : cudaErrorIllegalAddress;
    check_bad_operand(runtime.checker, running.operation->call, operand, fault, buffer, offset);
    return NULL;
}

void heddle_library_bad_index(const BadIndex *index) {
    uint64_t offset;
    running.is_faulty = true;
    if (!(runtime.checks & CHECK_MEMORY)) running.status = cudaErrorIllegalAddress;
    check_bad_index(runtime.checker, running.operation->call, index, buffer_find((uintptr_t)index->address, &offset));
}

cudaError_t library_run(const Operation *operation) {
    const Work *work = (const Work *)operation->payload;
    running.operation = operation;
    running.is_faulty = false;
    running.status = cudaSuccess;
    work->work(work->arguments);
    if (running.is_faulty && runtime.checks) check_skipped_library_call(work->arguments, work->argument_bytes);
    return running.status;
}
