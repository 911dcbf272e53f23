#include "api/cuda/extensions.h"

#include "api/cuda/copies.h"
#include "api/cuda/runtime_calls.h"
#include "base/text.h"
#include "diag/record.h"
#include "runtime/kernel_launch.h"
#include "runtime/runtime.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#define AS_ITEM(name) name,
const RuntimeCalls heddle_runtime_calls = {RUNTIME_CALLS(AS_ITEM)};

void heddle_driver_enter(const char *name) {
    /* This libcuda is the CPU's, whatever else the machine has. */
    if (runtime.built_for == DEVICE_AUTO) runtime.built_for = DEVICE_CPU;
    api_thread.driver_call = name;
}

void heddle_driver_leave(void) { api_thread.driver_call = NULL; }

void heddle_note_foreign_runtime(const void *code) {
    Dl_info about;
    struct link_map *object;
    if (!dladdr1(code, &about, (void **)&object, RTLD_DL_LINKMAP)) return;
    /* Profilers, such as PyTorch's, load this one. It runs none of the program's kernels. */
    if (starts_with(basename(about.dli_fname), "libcupti.so")) return;
    bool is_program = !*object->l_name;
    journal_add("foreign", json_pack("{sosb}", "name", json_text(basename(about.dli_fname)), "is_program", is_program));
}

int heddle_runtime_device(void) { return api_thread.uses_runtime ? api_thread.device : -1; }

cudaError_t heddle_end_context(int device, bool was_last) {
    return API_DESPITE_FAULT(ON_DEVICE(device, was_last ? cudaDeviceReset() : cudaDeviceSynchronize()));
}

cudaError_t heddle_unsupported(const char *why) { return API_DESPITE_FAULT(api_unsupported(why)); }

cudaError_t heddle_lacks(const char *why) { return API_DESPITE_FAULT(api_lacks(why)); }

static cudaError_t launch(const cudaKernelNodeParams *params, cudaStream_t handle, bool is_cooperative) {
    KernelRequest request;
    Stream *stream = stream_find(handle);
    cudaError_t status = stream ? kernel_unpack(&request, params) : cudaErrorInvalidResourceHandle;
    request.is_cooperative = is_cooperative;
    return status ? status : kernel_request(&request, stream);
}

cudaError_t heddle_launch(const cudaKernelNodeParams *params, cudaStream_t stream, bool is_cooperative) {
    return API(launch(params, stream, is_cooperative));
}

static cudaError_t best_block_size(int *grid_size, int *block_size, const void *function,
                                   size_t (*shared_bytes_for)(int block_size), size_t shared_bytes, int size_limit) {
    Kernel *kernel;
    cudaError_t status = grid_size && block_size ? registry_kernel(&kernel, function) : cudaErrorInvalidValue;
    if (status) return status;
    int warp = 1;
    int processors = 0;
    runtime.device->attribute(&warp, cudaDevAttrWarpSize);
    runtime.device->attribute(&processors, cudaDevAttrMultiProcessorCount);
    int most = kernel->attributes.maxThreadsPerBlock;
    int best_threads = *grid_size = *block_size = 0;
    for (int size = size_limit > 0 ? MIN(size_limit, most) : most; size > 0 && !status;
         size = (size - 1) / warp * warp) {
        int blocks = 0;
        status = kernel_occupancy(&blocks, kernel, size, shared_bytes_for ? shared_bytes_for(size) : shared_bytes);
        if (blocks * size <= best_threads) continue;
        best_threads = blocks * size;
        *block_size = size;
        *grid_size = blocks * processors;
    }
    return status;
}

cudaError_t heddle_best_block_size(int *grid_size, int *block_size, const void *function,
                                   size_t (*shared_bytes_for)(int block_size), size_t shared_bytes, int size_limit) {
    return API(best_block_size(grid_size, block_size, function, shared_bytes_for, shared_bytes, size_limit));
}

static cudaError_t set(const cudaMemsetParams *params, const cudaStream_t *stream) {
    TransferRequest request;
    cudaError_t status = set_from_params(&request, params);
    return status ? status : transfer_request(stream ? in_stream(request, *stream) : request);
}

cudaError_t heddle_memset(cudaMemsetParams params, const cudaStream_t *stream) { return API(set(&params, stream)); }

static cudaError_t find_range(void **base, size_t *bytes, const void *pointer) {
    uint64_t offset;
    const Buffer *buffer = buffer_find_whole((uintptr_t)pointer, &offset);
    if (!buffer || buffer->freed || offset == buffer->allocation.size) return cudaErrorSymbolNotFound;
    if (base) *base = as_pointer((uintptr_t)pointer - offset);
    if (bytes) *bytes = buffer->allocation.size;
    return cudaSuccess;
}

cudaError_t heddle_address_range(void **base, size_t *bytes, const void *pointer) {
    return API(find_range(base, bytes, pointer));
}

static cudaError_t describe_buffer(unsigned long long *id, cudaMemPool_t *pool, const void *pointer) {
    const Buffer *buffer = buffer_find_whole((uintptr_t)pointer, &(uint64_t){0});
    if (!buffer) return cudaErrorInvalidValue;
    if (id) *id = buffer->allocation.id;
    if (pool) *pool = buffer->memory_pool;
    return cudaSuccess;
}

cudaError_t heddle_describe_buffer(unsigned long long *id, cudaMemPool_t *pool, const void *pointer) {
    return API(describe_buffer(id, pool, pointer));
}

cudaError_t heddle_function_attribute(int *value, unsigned attribute, cudaFunction_t function) {
    cudaFuncAttributes all;
    cudaError_t status = cudaFuncGetAttributes(&all, function);
    if (status) return status;
    const int values[] = {all.maxThreadsPerBlock,
                          (int)all.sharedSizeBytes,
                          (int)all.constSizeBytes,
                          (int)all.localSizeBytes,
                          all.numRegs,
                          all.ptxVersion,
                          all.binaryVersion,
                          all.cacheModeCA,
                          all.maxDynamicSharedSizeBytes,
                          all.preferredShmemCarveout,
                          all.clusterDimMustBeSet,
                          all.requiredClusterWidth,
                          all.requiredClusterHeight,
                          all.requiredClusterDepth,
                          all.nonPortableClusterSizeAllowed,
                          all.clusterSchedulingPolicyPreference};
    return attribute < COUNT_OF(values) ? ANSWER(value, values[attribute]) : cudaErrorInvalidValue;
}
