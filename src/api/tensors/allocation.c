/* allocation.c - one buffer of the exact size for each tensor. */
#include "api/tensors/tensors.h"
#include "cache/entry.h"
#include "runtime/allocator.h"
#include "runtime/capture.h"
#include "runtime/library.h"
#include "runtime/runtime.h"

#include <string.h>

enum { BLOCK_BYTES = 512 }; /* what PyTorch's statistics round up to */

static TensorUsage usage[MAX_DEVICES];
/* The tensors that were made in a capture. As in PyTorch's pools, their bytes stay for the graph. */
static VEC(void *) captured;

void heddle_tensors_start(void) {
    heddle_library_loaded();
    runtime.skips_gpu_code = true;
}

const char *heddle_tensors_cache_folder(const char *identity) {
    static CacheEntry entry;
    Digest key = digest_of(&(Text){.data = (char *)identity, .length = strlen(identity)});
    return entry_share(&entry, "programs", &key) ? entry.path : NULL;
}

uint64_t heddle_tensors_offset(void) { return device_offset(); }

TensorUsage *heddle_tensor_usage(int device) { return &usage[device]; }

static cudaError_t allocate(void **pointer, size_t bytes) {
    size_t available = 0;
    runtime.device->available_memory(&available);
    if (bytes > available / 2) host_catch_up(); /* frees may be queued */
    cudaError_t status = memory_allocate(pointer, MEMORY_DEVICE, bytes, 0, NULL);
    if (!*pointer) return status;
    Buffer *buffer = buffer_of(allocation_find((uintptr_t)*pointer));
    buffer->is_frameworks = true;
    if (captures_open) VEC_ADD(captured, *pointer);
    TensorUsage *counts = &usage[buffer->device];
    counts->allocated += ROUND_UP(bytes, BLOCK_BYTES);
    counts->current += ROUND_UP(bytes, BLOCK_BYTES);
    counts->peak = MAX(counts->peak, counts->current);
    return status;
}

static void *allocate_for(const char *client, size_t bytes, int device) {
    void *pointer = NULL;
    cudaError_t last_error = api_thread.last_error;
    api_thread.alias = client;
    (void)API_DESPITE_FAULT(ON_DEVICE(device, allocate(&pointer, bytes)));
    api_thread.last_error = last_error;
    return pointer;
}

void *heddle_tensor_allocate(size_t bytes, int device, cudaStream_t stream) {
    (void)stream;
    return allocate_for("PyTorch's allocator", bytes, device);
}

void *heddle_array_allocate(size_t bytes, int device) { return allocate_for("CuPy's allocator", bytes, device); }

static cudaError_t release(void *pointer) {
    Buffer *buffer = buffer_of(allocation_find((uintptr_t)pointer));
    if (!buffer || buffer->freed) return cudaSuccess; /* by a reset of the device */
    FOR_EACH (kept, captured)
        if (*kept == pointer) return cudaSuccess;
    usage[buffer->device].freed += ROUND_UP(buffer->allocation.size, BLOCK_BYTES);
    usage[buffer->device].current -= ROUND_UP(buffer->allocation.size, BLOCK_BYTES);
    return memory_release(buffer);
}

void heddle_tensor_free(void *pointer, size_t bytes, int device, cudaStream_t stream) {
    (void)bytes, (void)device, (void)stream;
    api_thread.alias = "PyTorch's allocator";
    (void)API_DESPITE_FAULT(release(pointer));
}

void heddle_array_free(void *pointer) {
    api_thread.alias = "CuPy's allocator";
    (void)API_DESPITE_FAULT(release(pointer));
}
