#include "device/cpu/cpu_device.h"

#include "core/cpu_model.h"
#include "device/cpu/address_space.h"
#include "device/cpu/capability.h"
#include "device/cpu/debugger.h"
#include "device/cpu/kernel.h"
#include "device/cpu/observing.h"
#include "device/cpu/queue.h"
#include "os/capacity.h"
#include "os/i18n.h"
#include "os/workers.h"
#include "ptx/parse.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    SHARED_PER_BLOCK = 48 << 10,
    /* Programs size their grids by this, so it does not follow --threads: findings must not. */
    PROCESSORS = MULTIPROCESSORS,
    MAX_STACK_BYTES = 512 << 10,
    STACK_STEP = 16,
    MIN_HEAP_BYTES = 4 << 20,
    HEAP_STEP = 64 << 10,
    MAX_FETCH_BYTES = 128,
    SHARE_OF_WORKERS = 6, /* of `ulimit -v` */
    LAST_ATTRIBUTE = 147, /* in CUDA 13.0 */
};

/* Those that are not listed here or in value_of are 0. */
static const int attributes[] = {
    [cudaDevAttrMaxThreadsPerBlock] = MAX_BLOCK_THREADS,
    [cudaDevAttrMaxBlockDimX] = 1024,
    [cudaDevAttrMaxBlockDimY] = 1024,
    [cudaDevAttrMaxBlockDimZ] = 64,
    [cudaDevAttrMaxGridDimX] = INT32_MAX,
    [cudaDevAttrMaxGridDimY] = 65535,
    [cudaDevAttrMaxGridDimZ] = 65535,
    [cudaDevAttrMaxSharedMemoryPerBlock] = SHARED_PER_BLOCK,
    [cudaDevAttrTotalConstantMemory] = 64 << 10,
    [cudaDevAttrMaxPitch] = INT32_MAX,
    [cudaDevAttrMaxRegistersPerBlock] = 65536,
    [cudaDevAttrClockRate] = 1000000,
    [cudaDevAttrTextureAlignment] = 512,
    [cudaDevAttrGpuOverlap] = 1,
    [cudaDevAttrMultiProcessorCount] = PROCESSORS,
    [cudaDevAttrCanMapHostMemory] = 1,
    [cudaDevAttrSurfaceAlignment] = 512,
    [cudaDevAttrConcurrentKernels] = 1,
    [cudaDevAttrMemoryClockRate] = 1600000,
    [cudaDevAttrGlobalMemoryBusWidth] = 128,
    [cudaDevAttrL2CacheSize] = 4 << 20,
    [cudaDevAttrAsyncEngineCount] = 2,
    [cudaDevAttrUnifiedAddressing] = 1,
    [cudaDevAttrTexturePitchAlignment] = 32,
    [cudaDevAttrStreamPrioritiesSupported] = 1,
    [cudaDevAttrGlobalL1CacheSupported] = 1,
    [cudaDevAttrLocalL1CacheSupported] = 1,
    [cudaDevAttrMaxRegistersPerMultiprocessor] = 65536,
    [cudaDevAttrManagedMemory] = 1,
    [cudaDevAttrConcurrentManagedAccess] = 1,
    [cudaDevAttrComputePreemptionSupported] = 1,
    [cudaDevAttrHostRegisterSupported] = 1,
    [cudaDevAttrReservedSharedMemoryPerBlock] = SHARED_RESERVED,
    [cudaDevAttrMemoryPoolsSupported] = 1,
    [cudaDevAttrCooperativeLaunch] = 1,
    [cudaDevAttrMaxPersistingL2CacheSize] = 3 << 20,
    [cudaDevAttrMaxAccessPolicyWindowSize] = 128 << 20,
    [cudaDevAttrMaxTexture1DWidth] = 131072,
    [cudaDevAttrMaxTexture2DWidth] = 131072,
    [cudaDevAttrMaxTexture2DHeight] = 65536,
    [cudaDevAttrMaxTexture3DWidth] = 16384,
    [cudaDevAttrMaxTexture3DHeight] = 16384,
    [cudaDevAttrMaxTexture3DDepth] = 16384,
    [cudaDevAttrMaxTexture1DLayeredWidth] = 32768,
    [cudaDevAttrMaxTexture1DLayeredLayers] = 2048,
    [cudaDevAttrMaxTexture2DLayeredWidth] = 32768,
    [cudaDevAttrMaxTexture2DLayeredHeight] = 32768,
    [cudaDevAttrMaxTexture2DLayeredLayers] = 2048,
    [cudaDevAttrMaxTextureCubemapWidth] = 32768,
    [cudaDevAttrMaxTextureCubemapLayeredWidth] = 32768,
    [cudaDevAttrMaxTextureCubemapLayeredLayers] = 2046,
    [cudaDevAttrMaxTexture1DMipmappedWidth] = 32768,
    [cudaDevAttrMaxTexture2DMipmappedWidth] = 32768,
    [cudaDevAttrMaxTexture2DMipmappedHeight] = 32768,
    [cudaDevAttrMaxTexture2DGatherWidth] = 32768,
    [cudaDevAttrMaxTexture2DGatherHeight] = 32768,
    [cudaDevAttrMaxTexture3DWidthAlt] = 8192,
    [102] = 1, /* virtual memory management, which only the driver names */
    [cudaDevAttrMaxTexture3DHeightAlt] = 8192,
    [cudaDevAttrMaxTexture3DDepthAlt] = 32768,
    [cudaDevAttrMaxTexture1DLinearWidth] = 1 << 28,
    [cudaDevAttrMaxTexture2DLinearWidth] = 131072,
    [cudaDevAttrMaxTexture2DLinearHeight] = 65000,
    [cudaDevAttrMaxTexture2DLinearPitch] = 2097120,
    [cudaDevAttrMaxSurface1DWidth] = 32768,
    [cudaDevAttrMaxSurface2DWidth] = 131072,
    [cudaDevAttrMaxSurface2DHeight] = 65536,
    [cudaDevAttrMaxSurface3DWidth] = 16384,
    [cudaDevAttrMaxSurface3DHeight] = 16384,
    [cudaDevAttrMaxSurface3DDepth] = 16384,
    [cudaDevAttrMaxSurface1DLayeredWidth] = 32768,
    [cudaDevAttrMaxSurface1DLayeredLayers] = 2048,
    [cudaDevAttrMaxSurface2DLayeredWidth] = 32768,
    [cudaDevAttrMaxSurface2DLayeredHeight] = 32768,
    [cudaDevAttrMaxSurface2DLayeredLayers] = 2048,
    [cudaDevAttrMaxSurfaceCubemapWidth] = 32768,
    [cudaDevAttrMaxSurfaceCubemapLayeredWidth] = 32768,
    [cudaDevAttrMaxSurfaceCubemapLayeredLayers] = 2046,
};

const DeviceClient *cpu_client;

static const size_t default_limits[] = {
    [cudaLimitStackSize] = 1024,
    [cudaLimitPrintfFifoSize] = 1 << 20,
    [cudaLimitMallocHeapSize] = 8 << 20,
    [cudaLimitDevRuntimeSyncDepth] = 2,
    [cudaLimitDevRuntimePendingLaunchCount] = 2048,
    [cudaLimitMaxL2FetchGranularity] = 64,
    [cudaLimitPersistingL2CacheSize] = 0,
};
static size_t limits[COUNT_OF(default_limits)];
static bool is_limit_in_use[COUNT_OF(default_limits)]; /* by a kernel that was launched, so that it cannot change */

static void reset(void) {
    queue_reset();
    memcpy(limits, default_limits, sizeof limits);
    memset(is_limit_in_use, 0, sizeof is_limit_in_use);
}

static unsigned usable_cores(void) {
    cpu_set_t cores;
    long count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)MAX(count, 1);
}

static DeviceCapacity store; /* all devices draw on it */

static bool start(const DeviceClient *client, int *count, Text *why_not) {
    cpu_client = client;
    if (!cpu_client->settings->threads)
        cpu_client->settings->threads =
            (unsigned)MIN(usable_cores(), MAX(addresses_left() / SHARE_OF_WORKERS / worker_addresses(), 1));
    *count = (int)run_options_inherited()->devices;
    reset();
    uint64_t for_workers = cpu_client->settings->threads * worker_addresses();
    if (!device_capacity(&store, cpu_client->settings->checks != 0, for_workers, why_not)) return false;
    if (!address_space_reserve(store.usable, cpu_client->settings->checks != 0))
        text_printf(why_not, _("cannot reserve addresses for device memory (%s); raise `ulimit -v`"), strerror(errno));
    else if (!queue_start())
        text_printf(why_not, _("cannot start the device's thread (%s); raise `ulimit -v` or `ulimit -u`"),
                    strerror(errno));
    return !why_not->length;
}

static void identify(DeviceIdentity *identity, int ordinal) {
    *identity = (DeviceIdentity){.name = CPU_DEVICE_NAME,
                                 .uuid = {CPU_DEVICE_NAME},
                                 .memory = store.total,
                                 .driver_version = CPU_DRIVER_VERSION,
                                 .greatest_priority = -5};
    identity->uuid.bytes[sizeof identity->uuid.bytes - 1] = (char)ordinal;
}

static int warp_size(void) { return (int)run_options_inherited()->warp_size; }

static int value_of(cudaDeviceAttr which) {
    enum { TENSOR_MAPS = 127 }; /* only the driver names it */
    const Capability *presented = capability_presented();
    switch ((int)which) {
    case cudaDevAttrWarpSize: return warp_size();
    case cudaDevAttrPciBusId: return cpu_client->current_device();
    case cudaDevAttrComputeCapabilityMajor: return presented->number / 10;
    case cudaDevAttrComputeCapabilityMinor: return presented->number % 10;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return presented->threads;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return presented->blocks;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return presented->shared;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return presented->shared - SHARED_RESERVED;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio: return presented->float_ratio;
    case cudaDevAttrClusterLaunch:
    case TENSOR_MAPS: return presented->number >= 90;
    default: return which < COUNT_OF(attributes) ? attributes[which] : 0;
    }
}

static cudaError_t attribute(int *value, cudaDeviceAttr which) {
    if (which < 1 || (int)which > LAST_ATTRIBUTE) return cudaErrorInvalidValue;
    *value = value_of(which);
    return cudaSuccess;
}

static cudaError_t peer_attribute(int *value, cudaDeviceP2PAttr which, int device, int peer) {
    (void)device;
    (void)peer;
    *value = which != cudaDevP2PAttrPerformanceRank;
    return which >= cudaDevP2PAttrPerformanceRank && which <= cudaDevP2PAttrCudaArrayAccessSupported
               ? cudaSuccess
               : cudaErrorInvalidValue;
}

static cudaError_t set_limit(cudaLimit limit, size_t value) {
    if (limit >= COUNT_OF(limits)) return cudaErrorInvalidValue;
    if ((limit == cudaLimitStackSize && value > MAX_STACK_BYTES) ||
        (limit == cudaLimitMaxL2FetchGranularity && value > MAX_FETCH_BYTES) ||
        (limit == cudaLimitPersistingL2CacheSize && value > (size_t)attributes[cudaDevAttrMaxPersistingL2CacheSize]))
        return cudaErrorInvalidValue;
    if (is_limit_in_use[limit])
        return cpu_client->explain(cudaErrorInvalidValue,
                                   _("this limit must be set before the first launch of a kernel that uses it"));
    if (limit == cudaLimitStackSize) value = ROUND_UP(value, STACK_STEP);
    if (limit == cudaLimitMallocHeapSize) value = MAX(MAX(ROUND_UP(value, HEAP_STEP), value), MIN_HEAP_BYTES);
    queue_settle(); /* launches read the limits when they run */
    limits[limit] = value;
    return cudaSuccess;
}

static cudaError_t get_limit(size_t *value, cudaLimit limit) {
    if (limit >= COUNT_OF(limits)) return cudaErrorInvalidValue;
    *value = limits[limit];
    return cudaSuccess;
}

static cudaError_t available_memory(size_t *bytes) {
    *bytes = address_space_available();
    return cudaSuccess;
}

static cudaError_t refuse_allocation(const Buffer *buffer) {
    uint64_t left = address_space_available(), size = buffer->allocation.size;
    bool is_for_checks = buffer->made.name && size > left && size - left <= store.kept_for_checks;
    if (!is_for_checks) return cudaErrorMemoryAllocation;
    return cpu_client->explain(cudaErrorMemoryAllocation,
                               _("the checks need the rest of the memory; use `--check none`, or "
                                 "set HEDDLE_DEVICE_MEMORY"));
}

static cudaError_t allocate(Buffer *buffer, void *stream) {
    (void)stream;
    Allocation *allocation = &buffer->allocation;
    if (buffer->is_mapped) return cudaSuccess;
    if (allocation->kind == MEMORY_REGISTERED) {
        allocation->base = buffer->host_base - device_offset();
        return cudaSuccess;
    }
    if (!address_space_place(buffer)) return refuse_allocation(buffer);
    buffer->needs_preparing = allocation->kind == MEMORY_DEVICE && allocation->size >= LARGE_BUFFER_BYTES;
    if (!buffer->needs_preparing) memset(device_bytes(buffer->allocation.base), FRESH_BYTE, allocation->size);
    if (allocation->kind == MEMORY_HEAP && (cpu_client->settings->checks & CHECK_INIT))
        init_map_start_unwritten(&allocation->init, allocation->size);
    return cudaSuccess;
}

Allocation *allocation_make(MemoryKind kind, uint64_t size, const char *name, SrcLoc at) {
    Buffer *buffer = buffer_new(kind, size, (CallSite){.at = at});
    if (allocate(buffer, NULL)) {
        buffer_discard(buffer);
        return NULL;
    }
    if (kind != MEMORY_HEAP) memset(device_bytes(buffer->allocation.base), 0, size);
    buffer->allocation.name = name;
    buffer->device = cpu_client->current_device();
    buffer_publish(buffer);
    return &buffer->allocation;
}

static cudaError_t mapped_address(uint64_t *address, const Buffer *buffer) {
    *address = buffer->allocation.base;
    return cudaSuccess;
}

static cudaError_t load_module(void **module, const void *image, Text *why_not) {
    if (starts_with(image, "\177ELF") || starts_with(image, "\x50\xED\x55\xBA")) {
        text_printf(why_not, _("this is machine code for a GPU; compile its source with heddle"));
        return cudaErrorNoKernelImageForDevice;
    }
    static const cudaError_t refusals[] = {[HEADER_NO_VERSION] = cudaErrorInvalidKernelImage,
                                           [HEADER_LATER_VERSION] = cudaErrorUnsupportedPtxVersion,
                                           [HEADER_NO_TARGET] = cudaErrorInvalidPtx};
    HeaderFault fault = ptx_check_header(image, why_not);
    if (fault) return refusals[fault];
    *module = cpu_module_load(image, why_not);
    return *module ? cudaSuccess : cudaErrorInvalidPtx;
}

static bool is_valid_module(void *module, Text *why_not) {
    return ptx_check_instruction_names(((CpuModule *)module)->ir, why_not);
}

static void *reset_module(void *module) {
    cpu_module_reset(module);
    return module;
}

static void unload_module(void *handle) {
    CpuModule *module = handle;
    for (size_t i = 0; i < module->ir->variables.count; i++)
        if (module->allocations[i]) cpu_client->release(buffer_of(module->allocations[i]));
    if (observing_flags() || cpu_is_debugged()) return; /* these go on reading its code */
    Operation *unload = operation_new(OPERATION_UNLOAD, 0);
    unload->module = module;
    cpu_client->submit(unload);
}

static cudaError_t find_variable(Buffer **variable, void *module, const char *symbol) {
    *variable = buffer_of(cpu_module_variable(module, symbol));
    return *variable ? cudaSuccess : cudaErrorInvalidSymbol;
}

static Allocation *register_variable(Allocation *unshared, uint64_t host_address) {
    Buffer *buffer = buffer_new(MEMORY_REGISTERED, unshared->size, buffer_of(unshared)->made);
    buffer->host_base = host_address;
    buffer->watch.mapped = true;
    buffer->allocation.name = unshared->name;
    buffer->allocation.element = unshared->element;
    allocate(buffer, NULL);
    buffer_publish(buffer);
    return &buffer->allocation;
}

static cudaError_t share_variable(void *handle, const char *symbol, uint64_t host_address) {
    CpuModule *module = handle;
    Allocation *unshared = cpu_module_variable(module, symbol);
    if (!unshared) return cudaErrorInvalidSymbol;
    size_t index = 0;
    while (module->allocations[index] != unshared) index++;
    Allocation *shared = allocation_find(host_address - device_offset());
    bool is_first = !shared || shared->base != host_address - device_offset(); /* of the devices that load it */
    module->allocations[index] = is_first ? register_variable(unshared, host_address) : shared;
    module->addresses[index] = module->allocations[index]->base;
    if (is_first) cpu_module_reset(module); /* its first value, and those of pointers to it */
    return cudaSuccess;
}

static const char *kernel_symbol(void *module, size_t index) {
    FOR_EACH (function, ((CpuModule *)module)->ir->functions)
        if (function->is_kernel && function->is_defined && !index--) return function->symbol;
    return NULL;
}

static cudaError_t find_kernel(void **kernel, const KernelTraits **traits, void *module, const char *symbol) {
    *kernel = cpu_module_kernel(module, symbol);
    if (!*kernel) return cudaErrorInvalidDeviceFunction;
    *traits = cpu_kernel_traits(*kernel);
    return cudaSuccess;
}

static cudaError_t kernel_attributes(cudaFuncAttributes *found, void *kernel) {
    const KernelTraits *traits = cpu_kernel_traits(kernel);
    const CpuKernel *own = kernel;
    int version = MAX((int)module_architecture(own->module->ir), 80);
    Dim3 cluster = own->function->cluster;
    *found = (cudaFuncAttributes){
        .sharedSizeBytes = traits->static_shared,
        .localSizeBytes = traits->local_bytes,
        .maxThreadsPerBlock =
            traits->max_threads ? (int)MIN(traits->max_threads, MAX_BLOCK_THREADS) : MAX_BLOCK_THREADS,
        .numRegs = 32, /* the most that never limits occupancy */
        .ptxVersion = version,
        .binaryVersion = version,
        .requiredClusterWidth = (int)cluster.x,
        .requiredClusterHeight = (int)cluster.y,
        .requiredClusterDepth = (int)cluster.z,
        .maxDynamicSharedSizeBytes = SHARED_PER_BLOCK - (int)MIN(traits->static_shared, SHARED_PER_BLOCK),
        .preferredShmemCarveout = cudaSharedmemCarveoutDefault,
    };
    return cudaSuccess;
}

static cudaError_t occupancy(int *blocks, void *kernel, int block_size, size_t shared_bytes) {
    const Capability *presented = capability_presented();
    size_t shared = cpu_kernel_traits(kernel)->static_shared + MIN(shared_bytes, (size_t)presented->shared);
    int by_threads = block_size > MAX_BLOCK_THREADS ? 0 : presented->threads / ROUND_UP(block_size, warp_size());
    int by_shared = presented->shared / (int)ROUND_UP(shared + SHARED_RESERVED, 128);
    *blocks = MIN(presented->blocks, MIN(by_threads, by_shared));
    return cudaSuccess;
}

static cudaError_t create_stream(void **stream, unsigned flags, int priority) {
    (void)flags;
    (void)priority;
    static uint64_t last_handle = 0x1000; /* one queue serves all streams, so a handle need only be unique */
    last_handle += 16;
    *stream = as_pointer(last_handle);
    return cudaSuccess;
}

static cudaError_t create_event(void **event, unsigned flags) {
    (void)flags;
    *event = xcalloc(1, sizeof(CpuEvent));
    return cudaSuccess;
}

static cudaError_t elapsed(float *milliseconds, void *first, void *second) {
    int64_t nanoseconds = (int64_t)(((CpuEvent *)second)->nanoseconds - ((CpuEvent *)first)->nanoseconds);
    *milliseconds = (float)((double)nanoseconds * 1e-6);
    return cudaSuccess;
}

static cudaError_t submit(Operation *operation) {
    if (operation->kind == OPERATION_LAUNCH) {
        const CpuKernel *kernel = operation->kernel;
        is_limit_in_use[cudaLimitMallocHeapSize] |= kernel->summary.uses_heap;
        is_limit_in_use[cudaLimitPrintfFifoSize] |= kernel->summary.prints;
    }
    return queue_submit(operation);
}

const Device cpu_device = {
    .kind = DEVICE_CPU,
    .start = start,
    .identify = identify,
    .peer_attribute = peer_attribute,
    .reset = reset,
    .attribute = attribute,
    .set_limit = set_limit,
    .get_limit = get_limit,
    .available_memory = available_memory,
    .allocate = allocate,
    .virtual_memory = &cpu_virtual_memory,
    .mapped_address = mapped_address,
    .load_module = load_module,
    .is_valid_module = is_valid_module,
    .reset_module = reset_module,
    .unload_module = unload_module,
    .find_variable = find_variable,
    .share_variable = share_variable,
    .kernel_symbol = kernel_symbol,
    .find_kernel = find_kernel,
    .kernel_attributes = kernel_attributes,
    .occupancy = occupancy,
    .create_stream = create_stream,
    .create_event = create_event,
    .elapsed = elapsed,
    .submit = submit,
    .wait = queue_wait,
    .query = queue_query,
    .settle = queue_settle,
    .interrupt = queue_interrupt,
    .claim_fault = cpu_claim_fault,
    .textures = &cpu_textures,
};
