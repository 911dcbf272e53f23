/* machine.c - what the checks need of a GPU, over its driver. Their own copies go through a stream of their own, which
 * no kernel of the program's can hold up. */

#include "base/embed.h"
#include "device/gpu/gpu.h"

#include <string.h>

enum { JIT_ERROR_LOG = 5, JIT_ERROR_LOG_BYTES = 6, LOG_BYTES = 512 };
enum { FRAME_GROWTH = 8 }; /* checked frames have measured five times the program's own */

/* See helpers.ptx. */
enum { HELPER_THREADS = 256, MAX_MOVER_BLOCKS = 256, MAX_MOVER_CLEARED = 1 << 20 };
_Static_assert(sizeof(Move) == 24 && MAX_MOVES == 32 && SURVEYED_BYTES == 16 * HELPER_THREADS, "as in helpers.ptx");
EMBED(helpers_ptx, INCLUDE_FILE(HELPERS_PTX));

typedef struct {
    void *function;
    uint32_t max_dynamic_shared;
} CheckedFunction;

static void *own_stream(void) {
    Gpu *gpu = current_gpu();
    if (!gpu->own_stream) {
        cu->cuStreamCreateWithPriority(&gpu->own_stream, cudaStreamNonBlocking,
                                       gpu_client->identity->greatest_priority);
        cu->cuEventCreate(&gpu->own_event, cudaEventDisableTiming);
    }
    return gpu->own_stream;
}

static uint64_t allocate(uint64_t bytes) {
    uint64_t address = 0;
    return cu->cuMemAlloc(&address, bytes) ? 0 : address;
}

static void release(uint64_t address) { cu->cuMemFree(address); }

static void *map(size_t bytes, uint64_t *address) {
    void *pointer = NULL;
    if (cu->cuMemHostAlloc(&pointer, bytes, cudaHostAllocMapped) || cu->cuMemHostGetDevicePointer(address, pointer, 0))
        return NULL;
    return memset(pointer, 0, bytes);
}

/* The driver has taken the bytes of pageable memory, or delivered them, by the time that it returns. */
static void upload(uint64_t to, const void *from, size_t bytes) {
    cu->cuMemcpyHtoDAsync(to, from, bytes, own_stream());
    current_gpu()->own_stream_has_work = true;
}

static bool download(void *to, uint64_t from, size_t bytes) {
    return !cu->cuMemcpyDtoHAsync(to, from, bytes, own_stream());
}

static void clear(uint64_t address, size_t bytes) {
    cu->cuMemsetD8Async(address, 0, bytes, own_stream());
    current_gpu()->own_stream_has_work = true;
}

static void survey(uint64_t to, uint64_t from, size_t runs) {
    cu->cuLaunchKernel(current_gpu()->surveyor, (unsigned)runs, 1, 1, HELPER_THREADS, 1, 1, 0, own_stream(),
                       (void *[]){&to, &from}, NULL);
}

static bool is_untracked(uint64_t address) {
    const Buffer *buffer = (const Buffer *)allocation_nearest(address);
    if (buffer && buffer->pool) buffer = buffer->pool;
    return (!buffer || address - buffer->slot.begin >= buffer->slot.size) &&
           gpu_memory_type(address) != cudaMemoryTypeUnregistered;
}

static unsigned processors(void) {
    int count = 1;
    gpu_driver->cuDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, current_gpu()->handle);
    return (unsigned)count;
}

static int load_helpers(Gpu *gpu) {
    if (gpu->surveyor) return 0;
    void *module = NULL;
    int status = cu->cuModuleLoadDataEx(&module, helpers_ptx, 0, NULL, NULL);
    if (!status) status = cu->cuModuleGetFunction(&gpu->mover, module, "heddle_move");
    return status ? status : cu->cuModuleGetFunction(&gpu->surveyor, module, "heddle_survey");
}

static void *load(const char *ptx, const char *symbol, const Addresses *variables, Text *error) {
    char log[LOG_BYTES] = "";
    int options[] = {JIT_ERROR_LOG, JIT_ERROR_LOG_BYTES};
    void *values[] = {log, as_pointer(sizeof log)}, *module = NULL, *function = NULL;
    uint64_t table = 0;
    int status = load_helpers(current_gpu());
    if (!status) status = cu->cuModuleLoadDataEx(&module, ptx, COUNT_OF(options), options, values);
    if (!status) status = cu->cuModuleGetFunction(&function, module, symbol);
    if (!status && variables->count) status = cu->cuModuleGetGlobal(&table, &(size_t){0}, module, "heddle_variables");
    if (status) {
        const char *reason = log;
        if (!*log) cu->cuGetErrorString(status, &reason);
        text_printf(error, "%.*s", reason ? (int)strcspn(reason, "\n") : 0, reason);
        return NULL;
    }
    if (table) upload(table, variables->items, variables->count * sizeof *variables->items);
    CheckedFunction *code = xcalloc(1, sizeof *code);
    code->function = function;
    return code;
}

static bool widen_stack(bool may_wait) {
    Gpu *gpu = current_gpu();
    size_t bytes = 0;
    if (!gpu->programs_stack && may_wait && !cu->cuCtxGetLimit(&bytes, cudaLimitStackSize) &&
        !cu->cuCtxSetLimit(cudaLimitStackSize, FRAME_GROWTH * bytes))
        gpu->programs_stack = bytes;
    return gpu->programs_stack != 0;
}

static unsigned occupancy(void *job) {
    const Operation *operation = job;
    int blocks = 0;
    gpu_driver->cuOccupancyMaxActiveBlocksPerMultiprocessor(
        &blocks, operation->kernel, (int)dim3_volume(operation->launch.block), operation->launch.dynamic_shared);
    return (unsigned)blocks;
}

static void copy(void *stream, uint64_t to, uint64_t from, uint64_t bytes) {
    cu->cuMemcpyAsync(to, from, bytes, stream);
}

/* The driver's configuration is laid out as the runtime's, but for the width of its shared bytes. */
static int launch_clusters(const Launch *l, void *stream, void *function, void **arguments) {
    cudaLaunchAttribute attributes[] = {
        {cudaLaunchAttributeClusterDimension, {.clusterDim = {l->cluster.x, l->cluster.y, l->cluster.z}}},
        {cudaLaunchAttributeCooperative, {.cooperative = l->cooperative}}};
    struct {
        Dim3 grid, block;
        unsigned shared;
        void *stream;
        const cudaLaunchAttribute *attributes;
        unsigned count;
    } config = {l->grid, l->block, l->dynamic_shared, stream, attributes, COUNT_OF(attributes)};
    return cu->cuLaunchKernelEx(&config, function, arguments, NULL);
}

static int launch(const Operation *operation, void *function, void **arguments) {
    const Launch *l = &operation->launch;
    if (dim3_volume(l->cluster) > 1) return launch_clusters(l, operation->stream_handle, function, arguments);
    if (l->cooperative)
        return cu->cuLaunchCooperativeKernel(function, l->grid.x, l->grid.y, l->grid.z, l->block.x, l->block.y,
                                             l->block.z, l->dynamic_shared, operation->stream_handle, arguments);
    DriverKernel kernel = {.function = function,
                           .grid = {l->grid.x, l->grid.y, l->grid.z},
                           .block = {l->block.x, l->block.y, l->block.z},
                           .shared = l->dynamic_shared,
                           .arguments = arguments};
    return gpu_launch(kernel, operation->stream_handle);
}

static void follow_own_stream(void *stream) {
    Gpu *gpu = current_gpu();
    if (gpu->own_stream_has_work) cu->cuEventRecord(gpu->own_event, gpu->own_stream);
    bool has_waited = !gpu->own_stream_has_work && gpu->follower == stream && stream != cudaStreamPerThread;
    if (gpu->own_event && !has_waited) cu->cuStreamWaitEvent(stream, gpu->own_event, 0);
    gpu->own_stream_has_work = false;
    gpu->follower = stream;
}

static void move(void *stream, const Move *moves, size_t count) {
    Move given[MAX_MOVES] = {0};
    unsigned rows = 0;
    uint64_t words = 0;
    follow_own_stream(stream);
    for (const Move *each = moves; each < moves + count; each++) {
        if (!each->from && each->bytes > MAX_MOVER_CLEARED) {
            cu->cuMemsetD8Async(each->to, 0, each->bytes, stream);
        } else {
            given[rows++] = *each;
            words = MAX(words, each->bytes / sizeof(uint64_t));
        }
    }
    unsigned blocks = (unsigned)MIN(words / HELPER_THREADS + 1, MAX_MOVER_BLOCKS);
    DriverKernel mover = {.function = current_gpu()->mover,
                          .grid = {blocks, rows, 1},
                          .block = {HELPER_THREADS, 1, 1},
                          .arguments = (void *[]){given}};
    gpu_launch(mover, stream);
}

/* A repeat comes after the program's own pointers to its arguments have lapsed. */
static int start(void *job, void *code, void *context) {
    Operation *operation = job;
    const KernelTraits *traits = operation->traits;
    CheckedFunction *checked = code;
    if (!checked && operation->argument_pointers)
        return launch(operation, operation->kernel, operation->argument_pointers);
    if (checked) follow_own_stream(operation->stream_handle);
    uint32_t shared = operation->launch.dynamic_shared;
    if (checked && shared > checked->max_dynamic_shared &&
        !cu->cuFuncSetAttribute(checked->function, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)shared))
        checked->max_dynamic_shared = shared;
    void **arguments = (void **)xcalloc(traits->argument_count + 1, sizeof *arguments);
    for (uint32_t i = 0; i < traits->argument_count; i++)
        arguments[i] = operation->payload + traits->arguments[i].offset;
    arguments[traits->argument_count] = context;
    operation->argument_pointers = NULL;
    int status = launch(operation, checked ? checked->function : operation->kernel, arguments);
    free((void *)arguments);
    return status;
}

static void raise_signal(void *stream, uint64_t word) { cu->cuStreamWriteValue32(stream, word, 1, 0); }

/* Such an error is the whole context's. */
static bool has_failed(void) {
    int status = cu->cuStreamQuery(own_stream());
    return status && status != cudaErrorNotReady;
}

static bool may_be_held_up(void) { return current_gpu()->has_host_functions || gpu_has_nvidia_library(); }

const Machine gpu_machine = {
    .allocate = allocate,
    .release = release,
    .map = map,
    .upload = upload,
    .clear = clear,
    .download = download,
    .survey = survey,
    .is_untracked = is_untracked,
    .processors = processors,
    .load = load,
    .widen_stack = widen_stack,
    .occupancy = occupancy,
    .copy = copy,
    .start = start,
    .signal = raise_signal,
    .has_failed = has_failed,
    .may_be_held_up = may_be_held_up,
    .move = move,
    .finish = gpu_finish,
};
