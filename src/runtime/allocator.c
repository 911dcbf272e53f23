#include "runtime/allocator.h"

#include "check/host/calls.h"
#include "diag/source.h"
#include "runtime/graph_memory.h"
#include "runtime/memory_pool.h"
#include "runtime/runtime.h"
#include "runtime/transfer.h"

#include <string.h>

static cudaError_t place(Buffer *buffer, const Stream *stream) {
    buffer->device = stream ? stream->device : api_thread.device;
    cudaError_t status = runtime.device->allocate(buffer, stream ? stream->handle : NULL);
    if (status) {
        if (runtime.checks && runtime.device->settle)
            runtime.device->settle(); /* earlier launches are not to blame it */
        buffer_note_failure(buffer->made, buffer->allocation.size, cudaGetErrorString(status));
        buffer_discard(buffer);
        return status;
    }
    runtime_notify((ProgramEvent){.kind = EVENT_ALLOCATED, .buffer = buffer});
    buffer_publish(buffer);
    if (!buffer->needs_preparing) return cudaSuccess;
    Operation *prepare = operation_new(OPERATION_PREPARE, 0);
    prepare->buffer = buffer;
    return host_submit(prepare);
}

/* NVIDIA's header turns cudaMallocHost into cudaHostAlloc; findings should use the name that the program does. */
static CallSite allocating_call(void) {
    CallSite call = api_call();
    if (call.at.column || strcmp(call.name, "cudaHostAlloc") != 0) return call;
    call.at.column = source_call_column(call.at, "cudaMallocHost", 0);
    if (call.at.column) call.name = "cudaMallocHost";
    return call;
}

cudaError_t memory_allocate(void **pointer, MemoryKind kind, size_t bytes, unsigned flags, const Stream *stream) {
    if (!pointer) {
        buffer_note_failure(api_call(), bytes, cudaGetErrorString(cudaErrorInvalidValue));
        return cudaErrorInvalidValue;
    }
    if (!bytes) {
        *pointer = NULL;
        return cudaSuccess;
    }
    if (!stream) transfer_settle_uploads();
    Buffer *buffer = buffer_new(kind, bytes, allocating_call());
    buffer->flags = flags;
    buffer->is_frameworks = api_thread.by_framework;
    cudaError_t status = place(buffer, stream);
    *pointer = status ? NULL : as_pointer(buffer->allocation.base);
    return status;
}

Buffer *memory_adopt_mappings(uint64_t address, uint64_t bytes, CallSite made) {
    Buffer *buffer = buffer_new(MEMORY_DEVICE, bytes, made);
    buffer->allocation.base = address;
    buffer->is_mapped = buffer->is_frameworks = true; /* its record comes and goes while the memory stays */
    place(buffer, NULL);
    return buffer;
}

cudaError_t memory_register(const void *pointer, size_t bytes, unsigned flags) {
    if (!pointer || !bytes || (uintptr_t)pointer + bytes < bytes || (flags & ~HOST_REGISTER_FLAGS))
        return cudaErrorInvalidValue;
    if (buffer_overlaps((uintptr_t)pointer, bytes)) {
        uint64_t offset;
        const Buffer *taken = buffer_find_whole((uintptr_t)pointer, &offset);
        return taken && taken->allocation.kind != MEMORY_REGISTERED ? cudaErrorInvalidValue
                                                                    : cudaErrorHostMemoryAlreadyRegistered;
    }
    Buffer *buffer = buffer_new(MEMORY_REGISTERED, bytes, api_call());
    buffer->host_base = (uintptr_t)pointer;
    buffer->flags = flags;
    return place(buffer, NULL);
}

static cudaError_t submit_free(Buffer *buffer, Stream *stream) {
    if (buffer->graph.holders) return graph_memory_free(buffer, stream);
    runtime_notify((ProgramEvent){.kind = EVENT_FREED, .buffer = buffer});
    pieces_forget(buffer, VIEW_HOST);
    buffer->release = api_call();
    buffer->freed = true;
    Operation *operation = operation_new(OPERATION_FREE, 0);
    operation->call = api_call();
    operation->buffer = buffer;
    operation->is_stream_ordered = stream != NULL;
    if (stream) stream_order(stream, operation);
    if (buffer->memory_pool) pool_take_back(buffer, stream);
    return stream ? runtime.device->submit(operation) : host_submit(operation);
}

cudaError_t memory_release(Buffer *buffer) { return submit_free(buffer, NULL); }

static bool is_freed_by(const Buffer *buffer, MemoryKind family) {
    if (buffer->is_mapped) return false;
    MemoryKind kind = buffer->allocation.kind;
    bool is_amds_way = kind == MEMORY_PINNED && strcmp(api_thread.name, "hipFree") == 0;
    return kind == family || is_amds_way ||
           (family == MEMORY_DEVICE && (kind == MEMORY_MANAGED || buffer->memory_pool));
}

cudaError_t memory_free(const void *pointer, MemoryKind kind, Stream *stream) {
    if (!pointer) return kind == MEMORY_REGISTERED ? cudaErrorInvalidValue : cudaSuccess;
    uint64_t offset = 0;
    Buffer *buffer = buffer_find_whole((uintptr_t)pointer, &offset);
    if (!buffer || offset || buffer->freed || !is_freed_by(buffer, kind)) {
        check_bad_free(runtime.checker, (uintptr_t)pointer, kind, buffer, offset);
        return kind == MEMORY_REGISTERED && !buffer ? cudaErrorHostMemoryNotRegistered : cudaErrorInvalidValue;
    }
    if (stream) return submit_free(buffer, stream);

    /* These calls wait for the device, and programs rely on it. Another thread may free the buffer meanwhile. */
    uint64_t id = buffer->allocation.id;
    Goal idle = device_goal();
    cudaError_t status = host_wait(&idle);
    /* A static destructor may run after a GPU's driver has shut down. */
    if (status == cudaErrorCudartUnloading) buffer->leak_is_explained = true;
    if (status) return status;
    if (buffer->allocation.id != id || buffer->freed) return cudaErrorInvalidValue;
    status = submit_free(buffer, NULL);
    if (status || runtime.device->kind == DEVICE_GPU) return status;
    idle = device_goal(); /* so that the memory can be had again at once */
    return host_wait(&idle);
}

void memory_free_all(void) {
    Buffers live = buffers_live();
    FOR_EACH (entry, live) {
        Buffer *buffer = *entry;
        if (buffer->device != api_thread.device || buffer->memory_pool || buffer->is_mapped) continue;
        if (buffer->made.name || buffer->allocation.kind == MEMORY_HEAP)
            submit_free(buffer, NULL);
        else if (runtime.device->kind == DEVICE_GPU)
            buffer->freed = buffer->retired = true; /* it goes with its module */
    }
    VEC_FREE(live);
}
