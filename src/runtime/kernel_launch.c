#include "runtime/kernel_launch.h"

#include "check/host/calls.h"
#include "core/call_site.h"
#include "os/i18n.h"
#include "os/system.h"
#include "runtime/capture.h"
#include "runtime/runtime.h"
#include "runtime/texture_references.h"

#include <string.h>

enum { REGISTERS_PER_BLOCK = 65536, ARGUMENT_ALIGNMENT = 16 };

static bool fits(Dim3 extent, Dim3 limit) { return extent.x <= limit.x && extent.y <= limit.y && extent.z <= limit.z; }

static LaunchFault find_fault(const LaunchRequest *request) {
    const cudaFuncAttributes *limits = request->attributes;
    if (!request->block.x || !request->block.y || !request->block.z) return LAUNCH_EMPTY_BLOCK;
    if (!request->grid.x || !request->grid.y || !request->grid.z) return LAUNCH_EMPTY_GRID;
    if (!fits(request->block, largest_block) || dim3_volume(request->block) > largest_block.x)
        return LAUNCH_LARGE_BLOCK;
    if (!fits(request->grid, largest_grid)) return LAUNCH_LARGE_GRID;
    if (dim3_volume(request->block) > (uint64_t)limits->maxThreadsPerBlock)
        return dim3_volume(request->block) * (uint64_t)limits->numRegs > REGISTERS_PER_BLOCK ? LAUNCH_MANY_REGISTERS
                                                                                             : LAUNCH_ABOVE_BOUNDS;
    return request->shared_bytes > (size_t)limits->maxDynamicSharedSizeBytes ? LAUNCH_MUCH_SHARED : LAUNCH_ACCEPTED;
}

/* Most GPUs let a kernel use registered memory by its host address. Here that works for a pointer parameter. */
static void map_registered_pointer(uint8_t *argument) {
    uint64_t address;
    uint64_t offset;
    memcpy(&address, argument, sizeof address);
    Buffer *buffer = buffer_find(address, &offset);
    if (!buffer || buffer->allocation.kind != MEMORY_REGISTERED) return;
    runtime_notify((ProgramEvent){.kind = EVENT_MAPPED, .buffer = buffer});
    address = buffer->allocation.base + offset;
    memcpy(argument, &address, sizeof address);
}

static bool is_plain_mode(void) {
    static int is_plain = -1;
    if (is_plain < 0) is_plain = switch_is_on("HEDDLE_PLAIN");
    return is_plain;
}

static SrcLoc python_caller(SrcLoc launch) {
    SrcLoc at = runtime.checks ? python_location() : (SrcLoc){0};
    return at.file == launch.file ? (SrcLoc){0} : at;
}

void kernel_take_attribute(KernelRequest *request, cudaLaunchAttributeID id, const cudaLaunchAttributeValue *value) {
    if (id == cudaLaunchAttributeCooperative) request->is_cooperative = value->cooperative;
    if (id == cudaLaunchAttributeProgrammaticStreamSerialization)
        request->is_dependent = value->programmaticStreamSerializationAllowed;
    if (id == cudaLaunchAttributeClusterDimension)
        request->cluster = (Dim3){value->clusterDim.x, value->clusterDim.y, value->clusterDim.z};
}

Dim3 kernel_cluster(const Kernel *kernel, Dim3 asked) {
    const cudaFuncAttributes *own = &kernel->attributes;
    if (asked.x || !own->requiredClusterWidth) return asked;
    return (Dim3){(uint32_t)own->requiredClusterWidth, (uint32_t)MAX(own->requiredClusterHeight, 1),
                  (uint32_t)MAX(own->requiredClusterDepth, 1)};
}

static cudaError_t check_cluster(const Kernel *kernel, const KernelRequest *request) {
    Dim3 cluster = kernel_cluster(kernel, request->cluster), required = kernel_cluster(kernel, (Dim3){0}),
         grid = request->grid;
    if (!cluster.x) return cudaSuccess;
    if (dim3_volume(cluster) > 1 && kernel->attributes.binaryVersion < 90)
        return api_unsupported(_("clusters of blocks and tensor maps need -arch=sm_90"));
    const char *why = NULL;
    if (required.x && memcmp(&required, &cluster, sizeof cluster) != 0)
        why = _("its cluster is not the one that the kernel requires");
    else if (!dim3_volume(cluster) || grid.x % cluster.x || grid.y % cluster.y || grid.z % cluster.z)
        why = _("each extent of the grid must be a multiple of the cluster's");
    else if (dim3_volume(cluster) > kernel_largest_cluster(kernel))
        why = _("a cluster may have 8 blocks, or 16 with cudaFuncAttributeNonPortableClusterSizeAllowed");
    return why ? api_explain(cudaErrorInvalidClusterSize, why) : cudaSuccess;
}

static Operation *operation_for(const Kernel *kernel, const KernelRequest *request) {
    void **arguments = request->arguments;
    const KernelTraits *traits = kernel->traits;
    Operation *operation = operation_new(OPERATION_LAUNCH, traits->argument_bytes);
    operation->call = api_call();
    for (uint32_t i = 0; arguments && i < traits->argument_count; i++) {
        ArgumentSlot slot = traits->arguments[i];
        memcpy(operation->payload + slot.offset, arguments[i], slot.size);
        if (slot.size == sizeof(void *)) map_registered_pointer(operation->payload + slot.offset);
    }
    operation->kernel = kernel->handle;
    operation->traits = traits;
    operation->argument_pointers = arguments;
    operation->launch = (Launch){.grid = request->grid,
                                 .block = request->block,
                                 .dynamic_shared = (uint32_t)request->shared_bytes,
                                 .arguments = operation->payload,
                                 .at = operation->call.at,
                                 .python_at = python_caller(operation->call.at),
                                 .checks = runtime.checks,
                                 .threads = runtime.settings.threads,
                                 .interruptible = runtime.settings.has_timeout,
                                 .concurrent = streams_are_concurrent(),
                                 .is_plain = is_plain_mode(),
                                 .cooperative = request->is_cooperative,
                                 .cluster = kernel_cluster(kernel, request->cluster)};
    operation->device = api_thread.device;
    operation->reachable = runtime.peers[api_thread.device] | 1U << api_thread.device;
    return operation;
}

cudaError_t kernel_occupancy(int *blocks, const Kernel *kernel, int block_size, size_t shared_bytes) {
    cudaError_t status = runtime.device->occupancy(blocks, kernel->handle, block_size, shared_bytes);
    if (!status && shared_bytes > (size_t)kernel->attributes.maxDynamicSharedSizeBytes) *blocks = 0;
    return status;
}

static cudaError_t check_residence(const Kernel *kernel, const KernelRequest *request, const LaunchRequest *shape) {
    int blocks = 0;
    int processors = 0;
    cudaError_t status = kernel_occupancy(&blocks, kernel, (int)dim3_volume(request->block), request->shared_bytes);
    if (!status) status = runtime.device->attribute(&processors, cudaDevAttrMultiProcessorCount);
    if (status || dim3_volume(request->grid) <= (uint64_t)blocks * (uint64_t)processors) return status;
    Operation *operation = operation_for(kernel, request);
    check_large_cooperative_grid(runtime.checker, shape, blocks, processors, operation);
    free(operation);
    return cudaErrorCooperativeLaunchTooLarge;
}

cudaError_t kernel_validate(const KernelRequest *request, Kernel **kernel) {
    cudaError_t status = registry_kernel(kernel, request->function);
    if (status) return status;
    if (!request->arguments && kernel_argument(*kernel, 0, &(ArgumentSlot){0})) return cudaErrorInvalidValue;
    LaunchRequest shape = {(*kernel)->traits->name, &(*kernel)->attributes, request->grid,
                           request->block,          request->shared_bytes,  0};
    LaunchFault fault = find_fault(&shape);
    if (!fault && (status = check_cluster(*kernel, request))) return status;
    if (!fault) return request->is_cooperative ? check_residence(*kernel, request, &shape) : cudaSuccess;
    runtime.device->attribute(&shape.max_shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin);
    Operation *operation = operation_for(*kernel, request);
    check_bad_launch(runtime.checker, &shape, fault, operation);
    free(operation);
    return fault == LAUNCH_MANY_REGISTERS ? cudaErrorLaunchOutOfResources : cudaErrorInvalidValue;
}

cudaError_t kernel_request(const KernelRequest *request, Stream *stream) {
    Kernel *kernel = NULL;
    if (capture_intercepts(stream) && !stream->capture) return capture_refuse(stream);
    cudaError_t status = kernel_validate(request, &kernel);
    if (status) return kernel ? capture_fail(stream, status) : status;
    if (capture_intercepts(stream))
        return capture_add(stream, (NodeWork){.kind = WORK_KERNEL, .launch = *request, .kernel = kernel});
    if (references_bound) references_refresh();
    Operation *operation = operation_for(kernel, request);
    journal_note_work();
    if (runtime.settings.wants_launches)
        journal_count_launch(kernel->traits->name, request->grid, request->block, operation->call.at);
    if (request->is_dependent && kernel->attributes.binaryVersion >= 90 && runtime.device->kind == DEVICE_CPU)
        operation->launch.overlapped = clock_at(&stream->clock, stream->lane);
    stream_order(stream, operation);
    runtime_notify((ProgramEvent){.kind = EVENT_SUBMITTING, .operation = operation});
    return runtime.device->submit(operation);
}

bool kernel_argument(const Kernel *kernel, size_t index, ArgumentSlot *slot) {
    if (runtime.device->find_argument) return runtime.device->find_argument(slot, kernel->handle, index);
    if (index < kernel->traits->argument_count) *slot = kernel->traits->arguments[index];
    return index < kernel->traits->argument_count;
}

void **kernel_copy_arguments(const Kernel *kernel, void *const *arguments) {
    VEC(ArgumentSlot) slots = {0};
    for (ArgumentSlot slot; kernel_argument(kernel, slots.count, &slot);) VEC_ADD(slots, slot);
    size_t table_bytes = ROUND_UP((slots.count + 1) * sizeof(void *), ARGUMENT_ALIGNMENT);
    size_t value_bytes = 0;
    FOR_EACH (slot, slots) value_bytes = MAX(value_bytes, (size_t)slot->offset + slot->size);
    void **copies = (void **)xcalloc(1, table_bytes + value_bytes);
    for (size_t i = 0; i < slots.count; i++)
        copies[i] = memcpy((char *)copies + table_bytes + slots.items[i].offset, arguments[i], slots.items[i].size);
    VEC_FREE(slots);
    return copies;
}

/* NVIDIA's driver refuses more bytes than the parameters take, even a struct's last padding, which AMD's accepts. With
 * fewer it runs the kernel on undefined arguments. */
static cudaError_t unpack_buffer(KernelRequest *request, const Kernel *kernel, const void *buffer, size_t bytes) {
    static void **arguments; /* which the request borrows until the next call */
    size_t taken = 0;
    size_t count = 0;
    for (ArgumentSlot slot; kernel_argument(kernel, count, &slot); count++) taken = (size_t)slot.offset + slot.size;
    if (taken && (!buffer || !bytes)) return cudaErrorInvalidValue;
    free((void *)arguments);
    request->arguments = arguments = (void **)xcalloc(1, ((count + 1) * sizeof *arguments) + taken);
    char *values = (char *)(arguments + count + 1);
    if (taken) memcpy(values, buffer, MIN(bytes, taken));
    ArgumentSlot slot;
    for (size_t i = 0; kernel_argument(kernel, i, &slot); i++) arguments[i] = values + slot.offset;
    if (bytes == taken || (bytes > taken && runtime.speaks_hip)) return cudaSuccess;
    Operation *operation = operation_for(kernel, request);
    check_packed_arguments(runtime.checker, kernel->traits->name, bytes, taken, operation);
    free(operation);
    return bytes > taken ? cudaErrorLaunchOutOfResources : cudaSuccess;
}

static cudaError_t unpack_extra(KernelRequest *request, void *const *extra) {
    char *buffer = NULL;
    size_t bytes = 0;
    for (; (uintptr_t)extra[0] != EXTRA_END; extra += 2) {
        if ((uintptr_t)extra[0] > EXTRA_BUFFER_SIZE || !extra[1]) return cudaErrorInvalidValue;
        if ((uintptr_t)extra[0] == EXTRA_BUFFER)
            buffer = extra[1];
        else
            bytes = *(const size_t *)extra[1];
    }
    Kernel *kernel;
    cudaError_t status = registry_kernel(&kernel, request->function);
    return status ? status : unpack_buffer(request, kernel, buffer, bytes);
}

cudaError_t kernel_unpack(KernelRequest *request, const cudaKernelNodeParams *params) {
    *request = (KernelRequest){.function = params->func,
                               .grid = extent_of_dim3(params->gridDim),
                               .block = extent_of_dim3(params->blockDim),
                               .shared_bytes = params->sharedMemBytes,
                               .arguments = params->kernelParams};
    if (!params->extra) return cudaSuccess;
    return params->kernelParams ? cudaErrorInvalidValue : unpack_extra(request, params->extra);
}
