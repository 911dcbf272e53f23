#include "api/cuda/kernels.h"

#include "core/call_site.h"
#include "os/i18n.h"
#include "runtime/kernel_launch.h"
#include "runtime/runtime.h"

#include <string.h>

enum { DEEPEST_CONFIGURATION = 16 };

typedef struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    SrcLoc at;
} Configuration;

/* A stack, since the arguments of one launch may call a function that makes another. */
static _Thread_local Configuration configurations[DEEPEST_CONFIGURATION];
static _Thread_local unsigned configuration_count;

static KernelRequest request_for(const void *function, dim3 grid, dim3 block, size_t shared_bytes, void **arguments,
                                 bool is_cooperative) {
    return (KernelRequest){function,     extent_of_dim3(grid), extent_of_dim3(block),
                           shared_bytes, is_cooperative,       .arguments = arguments};
}

static cudaError_t launch(KernelRequest request, cudaStream_t handle) {
    Stream *stream = stream_find(handle);
    if (!stream) return cudaErrorInvalidResourceHandle;
    if (stream->device != api_thread.device)
        return api_explain(cudaErrorInvalidResourceHandle,
                           _("its stream belongs to another device than the current one"));
    return kernel_request(&request, stream);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                             cudaStream_t stream) {
    return API(launch(request_for(kernel, grid, block, shared_bytes, arguments, false), stream));
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
    return API(launch(request_for(kernel, grid, block, shared_bytes, arguments, true), stream));
}

static bool read_config(KernelRequest *request, const cudaLaunchConfig_t *config, const void *function,
                        void **arguments) {
    if (!config || (config->numAttrs && !config->attrs)) return false;
    *request = request_for(function, config->gridDim, config->blockDim, config->dynamicSmemBytes, arguments, false);
    for (unsigned i = 0; i < config->numAttrs; i++)
        kernel_take_attribute(request, config->attrs[i].id, &config->attrs[i].val);
    return true;
}

static cudaError_t launch_with_attributes(const cudaLaunchConfig_t *config, const void *function, void **arguments) {
    KernelRequest request;
    if (!read_config(&request, config, function, arguments)) return cudaErrorInvalidValue;
    cudaEvent_t event = NULL;
    for (unsigned i = 0; i < config->numAttrs; i++) {
        cudaLaunchAttributeID id = config->attrs[i].id;
        if (id == cudaLaunchAttributeProgrammaticEvent || id == cudaLaunchAttributeLaunchCompletionEvent)
            event = config->attrs[i].val.programmaticEvent.event;
    }
    cudaError_t status = launch(request, config->stream);
    return status || !event ? status : cudaEventRecord(event, config->stream);
}

static cudaError_t count_clusters(int *clusters, const void *function, const cudaLaunchConfig_t *config) {
    KernelRequest request;
    Kernel *kernel;
    int blocks = 0, processors = 0;
    if (!clusters || !read_config(&request, config, function, NULL) || !dim3_volume(request.block))
        return cudaErrorInvalidValue;
    if (runtime.device->kind == DEVICE_GPU) return api_lacks(_("heddle counts the clusters that fit only on the CPU"));
    cudaError_t status = registry_kernel(&kernel, function);
    if (!status) status = kernel_occupancy(&blocks, kernel, (int)dim3_volume(request.block), request.shared_bytes);
    if (!status) status = runtime.device->attribute(&processors, cudaDevAttrMultiProcessorCount);
    if (status) return status;
    uint64_t size = dim3_volume(kernel_cluster(kernel, request.cluster));
    if (!size || size > kernel_largest_cluster(kernel)) return cudaErrorInvalidClusterSize;
    return ANSWER(clusters, blocks * processors / (int)size);
}

static cudaError_t largest_cluster(int *size, const void *function) {
    Kernel *kernel;
    cudaError_t status = registry_kernel(&kernel, function);
    if (status) return status;
    uint64_t required = dim3_volume(kernel_cluster(kernel, (Dim3){0}));
    return ANSWER(size, (int)(required ? required : kernel_largest_cluster(kernel)));
}

cudaError_t cudaOccupancyMaxActiveClusters(int *clusters, const void *kernel, const cudaLaunchConfig_t *config) {
    return API(count_clusters(clusters, kernel, config));
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *size, const void *kernel, const cudaLaunchConfig_t *config) {
    return API(config ? largest_cluster(size, kernel) : cudaErrorInvalidValue);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel, void **arguments) {
    return API(launch_with_attributes(config, kernel, arguments));
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
    if (configuration_count == DEEPEST_CONFIGURATION) { /* exceptions thrown by arguments left these behind */
        memmove(configurations, configurations + 1, sizeof configurations - sizeof *configurations);
        configuration_count--;
    }
    /* This call is made from the line of the launch; the launch itself comes from a stub that the compiler wrote. */
    SrcLoc at = api_wants_places() ? caller_location() : (SrcLoc){0};
    configurations[configuration_count++] = (Configuration){grid, block, shared_bytes, stream, at};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, cudaStream_t *stream) {
    Configuration popped = configuration_count ? configurations[configuration_count - 1] : (Configuration){0};
    *grid = popped.grid;
    *block = popped.block;
    *shared_bytes = popped.shared_bytes;
    *stream = popped.stream;
    if (!configuration_count) return api_thread.last_error = cudaErrorMissingConfiguration;
    configuration_count--;
    api_thread.at = popped.at;
    api_thread.located = true;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *host_function) {
    *kernel = (cudaKernel_t)host_function;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                               cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

static cudaError_t get_attributes(cudaFuncAttributes *attributes, const void *host_function) {
    Kernel *kernel;
    cudaError_t status = attributes ? registry_kernel(&kernel, host_function) : cudaErrorInvalidValue;
    if (!status) *attributes = kernel->attributes;
    return status;
}

/* NULL if the attribute is not about clusters. */
static int *cluster_attribute(cudaFuncAttributes *all, cudaFuncAttribute attribute) {
    switch (attribute) {
    case cudaFuncAttributeRequiredClusterWidth: return &all->requiredClusterWidth;
    case cudaFuncAttributeRequiredClusterHeight: return &all->requiredClusterHeight;
    case cudaFuncAttributeRequiredClusterDepth: return &all->requiredClusterDepth;
    case cudaFuncAttributeNonPortableClusterSizeAllowed: return &all->nonPortableClusterSizeAllowed;
    case cudaFuncAttributeClusterSchedulingPolicyPreference: return &all->clusterSchedulingPolicyPreference;
    default: return NULL;
    }
}

static cudaError_t check_attribute(Kernel *kernel, cudaFuncAttribute attribute, int value) {
    if (cluster_attribute(&kernel->attributes, attribute)) return value >= 0 ? cudaSuccess : cudaErrorInvalidValue;
    int max_shared = 0;
    runtime.device->attribute(&max_shared, cudaDevAttrMaxSharedMemoryPerBlockOptin);
    bool is_valid = attribute == cudaFuncAttributeMaxDynamicSharedMemorySize
                        ? value >= 0 && value <= max_shared - (int)kernel->attributes.sharedSizeBytes
                        : attribute == cudaFuncAttributePreferredSharedMemoryCarveout &&
                              value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared;
    return is_valid ? cudaSuccess : cudaErrorInvalidValue;
}

static cudaError_t set_attribute(const void *host_function, cudaFuncAttribute attribute, int value) {
    Kernel *kernel;
    cudaError_t status = registry_kernel(&kernel, host_function);
    if (status) return status;
    const Device *device = runtime.device;
    status = device->set_kernel_attribute ? device->set_kernel_attribute(kernel->handle, attribute, value)
                                          : check_attribute(kernel, attribute, value);
    if (!status && attribute == cudaFuncAttributeMaxDynamicSharedMemorySize)
        kernel->attributes.maxDynamicSharedSizeBytes = value;
    if (!status && attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
        kernel->attributes.preferredShmemCarveout = value;
    int *about_clusters = cluster_attribute(&kernel->attributes, attribute);
    if (!status && about_clusters) *about_clusters = value;
    return status;
}

static cudaError_t set_cache_preference(const void *host_function, cudaFuncCache preference) {
    Kernel *kernel;
    cudaError_t status =
        preference > cudaFuncCachePreferEqual ? cudaErrorInvalidValue : registry_kernel(&kernel, host_function);
    return status || !runtime.device->set_cache_preference
               ? status
               : runtime.device->set_cache_preference(kernel->handle, preference);
}

static cudaError_t occupancy(int *blocks, const void *host_function, int block_size, size_t shared_bytes) {
    Kernel *kernel;
    cudaError_t status = blocks && block_size > 0 ? registry_kernel(&kernel, host_function) : cudaErrorInvalidValue;
    return status ? status : kernel_occupancy(blocks, kernel, block_size, shared_bytes);
}

static cudaError_t available_shared(size_t *bytes, const void *host_function, int blocks, int block_size) {
    Kernel *kernel;
    cudaError_t status =
        bytes && blocks > 0 && block_size > 0 ? registry_kernel(&kernel, host_function) : cudaErrorInvalidValue;
    if (status) return status;
    size_t fits = 0;
    for (size_t beyond = (size_t)kernel->attributes.maxDynamicSharedSizeBytes + 1; fits + 1 < beyond && !status;) {
        size_t middle = (fits + beyond) / 2;
        int resident = 0;
        status = kernel_occupancy(&resident, kernel, block_size, middle);
        *(resident >= blocks ? &fits : &beyond) = middle;
    }
    *bytes = fits;
    return status;
}

static cudaError_t get_name(const char **name, const void *host_function) {
    Kernel *kernel;
    cudaError_t status = registry_kernel(&kernel, host_function);
    return status ? status : ANSWER(name, kernel->symbol);
}

static cudaError_t get_parameter(const void *host_function, size_t index, size_t *offset, size_t *bytes) {
    Kernel *kernel;
    ArgumentSlot slot;
    cudaError_t status = registry_kernel(&kernel, host_function);
    if (status || !kernel_argument(kernel, index, &slot)) return status ? status : cudaErrorInvalidValue;
    if (bytes) *bytes = slot.size;
    return ANSWER(offset, slot.offset);
}

static cudaError_t count_parameters(const void *host_function, size_t *count) {
    Kernel *kernel;
    cudaError_t status = count ? registry_kernel(&kernel, host_function) : cudaErrorInvalidValue;
    if (status) return status;
    for (*count = 0; kernel_argument(kernel, *count, &(ArgumentSlot){0});) ++*count;
    return cudaSuccess;
}

/* NVIDIA's driver needs its own handle; heddle's takes the runtime's. */
static cudaError_t get_function(cudaFunction_t *function, const void *host_function) {
    Kernel *kernel;
    cudaError_t status = registry_kernel(&kernel, host_function);
    return status ? status
                  : ANSWER(function,
                           (cudaFunction_t)(runtime.device->kind == DEVICE_GPU ? kernel->handle : host_function));
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *function, const void *kernel) {
    return API(get_function(function, kernel));
}

cudaError_t cudaGetKernel(cudaKernel_t *kernel, const void *function) {
    Kernel *found;
    return API(registry_kernel(&found, function) ? cudaErrorInvalidDeviceFunction
                                                 : ANSWER(kernel, (cudaKernel_t)function));
}

cudaError_t cudaFuncGetParamCount(const void *kernel, size_t *count) { return API(count_parameters(kernel, count)); }

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attribute, int value, int device) {
    return API(ON_DEVICE(device, set_attribute(kernel, attribute, value)));
}

cudaError_t cudaFuncGetName(const char **name, const void *kernel) { return API(get_name(name, kernel)); }

cudaError_t cudaFuncGetParamInfo(const void *kernel, size_t index, size_t *offset, size_t *bytes) {
    return API(get_parameter(kernel, index, offset, bytes));
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *bytes, const void *kernel, int blocks, int block_size) {
    return API(available_shared(bytes, kernel, blocks, block_size));
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel) {
    return API(get_attributes(attributes, kernel));
}

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value) {
    return API(set_attribute(kernel, attribute, value));
}

cudaError_t cudaFuncSetCacheConfig(const void *kernel, cudaFuncCache preference) {
    return API(set_cache_preference(kernel, preference));
}

cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, cudaSharedMemConfig banks) {
    Kernel *found;
    return API(banks > cudaSharedMemBankSizeEightByte ? cudaErrorInvalidValue : registry_kernel(&found, kernel));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int block_size,
                                                          size_t shared_bytes) {
    return API(occupancy(blocks, kernel, block_size, shared_bytes));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel, int block_size,
                                                                   size_t shared_bytes, unsigned int flags) {
    return API(flags > cudaOccupancyDisableCachingOverride ? cudaErrorInvalidValue
                                                           : occupancy(blocks, kernel, block_size, shared_bytes));
}
