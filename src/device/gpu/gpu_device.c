/* gpu_device.c - NVIDIA's GPUs as devices, over the driver's primary contexts. Handles are the driver's own. */
#include "device/gpu/gpu.h"
#include "os/i18n.h"

#include <unistd.h>

const Driver *gpu_driver;
const DeviceClient *gpu_client;
static Gpu gpus[MAX_DEVICES];
static int gpu_count;
static pid_t process; /* a child of fork has no device */
static _Thread_local unsigned bound_serial;

Gpu *current_gpu(void) { return &gpus[gpu_client->current_device()]; }

static bool has_pending(const Gpu *gpu) { return gpu->checker && gpu_checker_has_pending(gpu->checker); }

/* From any thread, whichever context it has. */
static void settle_gpu(int ordinal, uint64_t number) {
    int own = gpu_client->current_device();
    gpu_client->set_current_device(ordinal);
    cu->cuCtxSetCurrent(gpus[ordinal].context);
    bound_serial = gpus[ordinal].serial;
    gpu_checker_flush(gpus[ordinal].checker);
    gpu_checker_settle(gpus[ordinal].checker, number);
    gpu_client->set_current_device(own);
    if (gpus[own].context && !cu->cuCtxSetCurrent(gpus[own].context)) bound_serial = gpus[own].serial;
}

void gpu_settle_others(uint64_t number) {
    for (int i = 0; i < gpu_count; i++)
        if (&gpus[i] != current_gpu() && gpus[i].checker &&
            (has_pending(&gpus[i]) || gpu_checker_needs_flush(gpus[i].checker)))
            settle_gpu(i, number);
}

static bool settle_up_to(uint64_t number) {
    for (int i = 0; i < gpu_count && process == getpid(); i++) {
        if (!has_pending(&gpus[i])) continue;
        gpu_client->lock();
        if (has_pending(&gpus[i]) && !gpu_checker_is_busy(gpus[i].checker)) settle_gpu(i, number);
        gpu_client->unlock();
    }
    return true;
}

static bool settle(void) { return settle_up_to(UINT64_MAX); }

/* What kernels printed appears only when something waits for them. */
static void wait_at_exit(void) {
    if (process != getpid()) return;
    int own = gpu_client->current_device();
    for (int i = 0; i < MAX_DEVICES; i++) {
        gpu_client->set_current_device(i);
        if (gpus[i].context && !cu->cuCtxSetCurrent(gpus[i].context) && gpu_wait((Milestone){0}))
            gpu_client->note_failure();
    }
    gpu_client->set_current_device(own);
    /* Destructors may yet free memory, after the driver has shut down, when no context can be made current. */
    if (current_gpu()->context) {
        cu->cuCtxSetCurrent(current_gpu()->context);
        bound_serial = current_gpu()->serial;
    }
}

static bool start(const DeviceClient *client, int *count, Text *why_not) {
    gpu_client = client;
    process = getpid();
    gpu_has_nvidia_library(); /* before heddle loads the driver itself */
    Text reason = {0};
    gpu_driver = driver_open(&reason);
    if (!cu)
        text_printf(why_not, _("this program needs an NVIDIA GPU, but %s; build it again with --device cpu"),
                    text_string(&reason));
    text_free(&reason);
    if (!cu) return false;
    if (cu->cuDeviceGetCount(count)) *count = 1;
    gpu_count = *count = MIN(*count, MAX_DEVICES);
    for (int i = 0; i < *count; i++) cu->cuDeviceGet(&gpus[i].handle, i);
    return true;
}

static void identify(DeviceIdentity *identity, int ordinal) {
    int gpu = gpus[ordinal].handle;
    cu->cuDeviceGetName(identity->name, sizeof identity->name, gpu);
    cu->cuDeviceGetUuid(&identity->uuid, gpu);
    cu->cuDeviceTotalMem(&identity->memory, gpu);
    cu->cuDriverGetVersion(&identity->driver_version);
}

static void begin_context(Gpu *gpu, void *context) {
    static unsigned last_serial;
    if (!last_serial) atexit(wait_at_exit);
    gpu->context = context;
    gpu->serial = ++last_serial;
    if (gpu_client->settings->checks || gpu_client->settings->has_timeout) gpu->checker = gpu_checker_new(&gpu_machine);
}

static int retain_context(int ordinal) {
    void *context = NULL;
    int status = gpus[ordinal].context ? 0 : cu->cuDevicePrimaryCtxRetain(&context, gpus[ordinal].handle);
    if (context && !status) begin_context(&gpus[ordinal], context);
    return status;
}

bool gpu_adopt_context(void *context) {
    if (!current_gpu()->context) begin_context(current_gpu(), context);
    return current_gpu()->context == context;
}

void gpu_forget_context(void) {
    if (current_gpu()->checker) gpu_checker_abandon(current_gpu()->checker);
    VEC_FREE(current_gpu()->quarantine);
    *current_gpu() = (Gpu){.handle = current_gpu()->handle};
}

static cudaError_t enter(void) {
    int status = retain_context(gpu_client->current_device());
    if (status || bound_serial == current_gpu()->serial) return status;
    status = cu->cuCtxSetCurrent(current_gpu()->context);
    if (!status)
        status = cu->cuCtxGetStreamPriorityRange(&gpu_client->identity->least_priority,
                                                 &gpu_client->identity->greatest_priority);
    if (!status) bound_serial = current_gpu()->serial;
    return status;
}

static void reset(void) {
    if (!current_gpu()->context) return;
    settle();
    cu->cuDevicePrimaryCtxRelease(current_gpu()->handle);
    cu->cuDevicePrimaryCtxReset(current_gpu()->handle);
    gpu_forget_context();
}

static cudaError_t attribute(int *value, cudaDeviceAttr which) {
    return cu->cuDeviceGetAttribute(value, which, current_gpu()->handle);
}

static cudaError_t peer_attribute(int *value, cudaDeviceP2PAttr which, int device, int peer) {
    return cu->cuDeviceGetP2PAttribute(value, which, gpus[device].handle, gpus[peer].handle);
}

static cudaError_t set_peer_access(int peer, bool enabled) {
    int status = retain_context(peer);
    if (status) return status;
    return enabled ? cu->cuCtxEnablePeerAccess(gpus[peer].context, 0) : cu->cuCtxDisablePeerAccess(gpus[peer].context);
}

static cudaError_t set_flags(unsigned flags) {
    return cu->cuDevicePrimaryCtxSetFlags(current_gpu()->handle, flags & ~(unsigned)cudaDeviceMapHost);
}

static cudaError_t set_limit(cudaLimit limit, size_t value) {
    int status = cu->cuCtxSetLimit(limit, value);
    if (!status && limit == cudaLimitStackSize) current_gpu()->programs_stack = 0;
    return status;
}

static cudaError_t get_limit(size_t *value, cudaLimit limit) {
    int status = cu->cuCtxGetLimit(value, limit);
    if (!status && limit == cudaLimitStackSize && current_gpu()->programs_stack) *value = current_gpu()->programs_stack;
    return status;
}

static cudaError_t mapped_address(uint64_t *address, const Buffer *buffer) {
    return cu->cuMemHostGetDevicePointer(address, as_pointer(buffer->host_base), 0);
}

static cudaError_t prefetch(uint64_t address, size_t bytes, cudaMemLocation to, void *stream) {
    return cu->cuMemPrefetchAsync(address, bytes, (DriverLocation){to.type, to.id}, 0, stream);
}

static cudaError_t advise(uint64_t address, size_t bytes, cudaMemoryAdvise advice, cudaMemLocation where) {
    return cu->cuMemAdvise(address, bytes, advice, (DriverLocation){where.type, where.id});
}

static cudaError_t set_pool_attribute(cudaMemPoolAttr which, void *value) {
    void *pool;
    int status = cu->cuDeviceGetDefaultMemPool(&pool, current_gpu()->handle);
    return status ? status : cu->cuMemPoolSetAttribute(pool, which, value);
}

static void *reset_module(void *module) {
    (void)module; /* it went with the context */
    return NULL;
}

bool gpu_find_argument(ArgumentSlot *slot, void *kernel, size_t index) {
    size_t offset;
    size_t size;
    if (cu->cuFuncGetParamInfo(kernel, index, &offset, &size)) return false;
    *slot = (ArgumentSlot){(uint32_t)offset, (uint32_t)size};
    return true;
}

static cudaError_t set_kernel_attribute(void *kernel, cudaFuncAttribute which, int value) {
    return cu->cuFuncSetAttribute(kernel, which, value);
}

static cudaError_t set_cache_preference(void *kernel, cudaFuncCache preference) {
    return cu->cuFuncSetCacheConfig(kernel, preference);
}

static cudaError_t occupancy(int *blocks, void *kernel, int block_size, size_t shared_bytes) {
    return cu->cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, block_size, shared_bytes);
}

static cudaError_t create_stream(void **stream, unsigned flags, int priority) {
    return cu->cuStreamCreateWithPriority(stream, flags, priority);
}

static cudaError_t destroy_stream(void *stream) {
    gpu_settle_others(UINT64_MAX);
    if (current_gpu()->checker) gpu_checker_forget_streams(current_gpu()->checker);
    return cu->cuStreamDestroy(stream);
}

static cudaError_t set_stream_attribute(void *stream, cudaLaunchAttributeID which,
                                        const cudaLaunchAttributeValue *value) {
    return cu->cuStreamSetAttribute(stream, which, value);
}

static cudaError_t create_event(void **event, unsigned flags) { return cu->cuEventCreate(event, flags); }

static cudaError_t elapsed(float *milliseconds, void *first, void *second) {
    return cu->cuEventElapsedTime(milliseconds, first, second);
}

static bool interrupt(const char *cause) {
    bool was_running = false, is_busy = false;
    for (int i = 0; i < MAX_DEVICES; i++) {
        was_running |= gpus[i].checker && gpu_checker_interrupt(gpus[i].checker, cause);
        is_busy |= gpus[i].checker && gpu_checker_is_busy(gpus[i].checker);
    }
    if (!is_busy) settle_up_to(0); /* those that have ended still get their findings */
    return was_running;
}

const Device gpu_device = {
    .kind = DEVICE_GPU,
    .start = start,
    .identify = identify,
    .peer_attribute = peer_attribute,
    .set_peer_access = set_peer_access,
    .find_argument = gpu_find_argument,
    .set_stream_attribute = set_stream_attribute,
    .enter = enter,
    .reset = reset,
    .attribute = attribute,
    .set_flags = set_flags,
    .set_limit = set_limit,
    .get_limit = get_limit,
    .available_memory = gpu_available_memory,
    .allocate = gpu_allocate,
    .mapped_address = mapped_address,
    .untracked_memory = gpu_memory_type,
    .prefetch = prefetch,
    .advise = advise,
    .set_pool_attribute = set_pool_attribute,
    .load_module = gpu_load_module,
    .reset_module = reset_module,
    .find_variable = gpu_find_variable,
    .find_kernel = gpu_find_kernel,
    .kernel_attributes = gpu_kernel_attributes,
    .set_kernel_attribute = set_kernel_attribute,
    .set_cache_preference = set_cache_preference,
    .occupancy = occupancy,
    .create_stream = create_stream,
    .destroy_stream = destroy_stream,
    .create_event = create_event,
    .elapsed = elapsed,
    .begin_replay = gpu_begin_replay,
    .end_replay = gpu_end_replay,
    .submit = gpu_submit,
    .wait = gpu_wait,
    .query = gpu_query,
    .settle = settle,
    .interrupt = interrupt,
    .textures = &gpu_textures,
    .untracked_work = &gpu_untracked_capture,
};
