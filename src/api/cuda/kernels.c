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

static cudaError_t launch(const void *function, Configuration configuration, void **arguments, bool is_cooperative) {
    Stream *stream = stream_find(configuration.stream);
    if (!stream) return cudaErrorInvalidResourceHandle;
    if (stream->device != api_thread.device)
        return api_explain(cudaErrorInvalidResourceHandle,
                           _("its stream belongs to another device than the current one"));
    return kernel_request(&(KernelRequest){function, extent_of_dim3(configuration.grid),
                                           extent_of_dim3(configuration.block), configuration.shared_bytes,
                                           is_cooperative, arguments},
                          stream);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                             cudaStream_t stream) {
    return API(launch(kernel, (Configuration){grid, block, shared_bytes, stream, {0}}, arguments, false));
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
    return API(launch(kernel, (Configuration){grid, block, shared_bytes, stream, {0}}, arguments, true));
}

/* Attributes that only tune a kernel, or let its successor start early, change no result and are left out. */
static cudaError_t launch_with_attributes(const cudaLaunchConfig_t *config, const void *function, void **arguments) {
    if (!config || (config->numAttrs && !config->attrs)) return cudaErrorInvalidValue;
    bool is_cooperative = false;
    cudaEvent_t event = NULL;
    for (unsigned i = 0; i < config->numAttrs; i++) {
        cudaLaunchAttributeID id = config->attrs[i].id;
        const cudaLaunchAttributeValue *value = &config->attrs[i].val;
        if (id == cudaLaunchAttributeCooperative) is_cooperative = value->cooperative;
        if (id == cudaLaunchAttributeProgrammaticEvent || id == cudaLaunchAttributeLaunchCompletionEvent)
            event = value->programmaticEvent.event;
        if (id == cudaLaunchAttributeClusterDimension &&
            dim3_volume((Dim3){value->clusterDim.x, value->clusterDim.y, value->clusterDim.z}) > 1)
            return api_unsupported(_("heddle has no clusters of blocks"));
    }
    cudaError_t status = launch(
        function, (Configuration){config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream, {0}},
        arguments, is_cooperative);
    return status || !event ? status : cudaEventRecord(event, config->stream);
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

static cudaError_t check_attribute(const Kernel *kernel, cudaFuncAttribute attribute, int value) {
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
