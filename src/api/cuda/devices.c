/* devices.c - choosing, configuring, waiting for and resetting the device. */
#include "runtime/allocator.h"
#include "runtime/capture.h"
#include "runtime/registry.h"
#include "runtime/runtime.h"
#include "runtime/texture_references.h"

enum { DEVICE_FLAGS = 0xFF };

static struct {
    unsigned flags;
    cudaFuncCache cache;
} preferences[MAX_DEVICES];

static cudaError_t synchronize(void) {
    Goal idle = current_device_goal();
    cudaError_t status = capture_check_device_wait();
    return status ? status : host_wait(&idle);
}

static cudaError_t wait_for_all(void) {
    Goal idle = device_goal();
    return host_wait(&idle);
}

static cudaError_t reset(void) {
    /* After a fault these fail, and the reset is all the more wanted. */
    if (runtime.device->enter) runtime.device->enter();
    if (wait_for_all()) runtime.ever_failed = true;
    references_reset();
    memory_free_all();
    streams_reset();
    wait_for_all();
    runtime.device->reset();
    registry_reset();
    runtime.sticky = cudaSuccess;
    runtime.peers[api_thread.device] = 0;
    for (int other = 0; other < runtime.device_count; other++) runtime.peers[other] &= ~(1U << api_thread.device);
    preferences[api_thread.device].cache = cudaFuncCachePreferNone;
    return cudaSuccess;
}

static cudaError_t set_flags(unsigned flags) {
    unsigned schedule = flags & cudaDeviceScheduleMask;
    if ((flags & ~DEVICE_FLAGS) || (schedule & (schedule - 1))) return cudaErrorInvalidValue;
    cudaError_t status = runtime.device->set_flags ? runtime.device->set_flags(flags) : cudaSuccess;
    if (!status) preferences[api_thread.device].flags = flags;
    return status;
}

static cudaError_t set_cache_preference(cudaFuncCache preference) {
    if (preference > cudaFuncCachePreferEqual) return cudaErrorInvalidValue;
    preferences[api_thread.device].cache = preference;
    return cudaSuccess;
}

static cudaError_t set_peer_access(int peer, bool enabled) {
    int is_supported = 0;
    if (!device_exists(peer)) return cudaErrorInvalidDevice;
    uint32_t *peers = &runtime.peers[api_thread.device];
    if ((*peers >> peer & 1) == enabled)
        return enabled ? cudaErrorPeerAccessAlreadyEnabled : cudaErrorPeerAccessNotEnabled;
    if (peer != api_thread.device)
        runtime.device->peer_attribute(&is_supported, cudaDevP2PAttrAccessSupported, api_thread.device, peer);
    if (!is_supported) return cudaErrorPeerAccessUnsupported;
    cudaError_t status = runtime.device->set_peer_access ? runtime.device->set_peer_access(peer, enabled) : cudaSuccess;
    if (!status) *peers ^= 1U << peer;
    return status;
}

/* It must not start the device that it leaves. */
cudaError_t cudaSetDevice(int device) {
    return API_DESPITE_FAULT(runtime.sticky ? runtime.sticky : device_select(device));
}

cudaError_t cudaInitDevice(int device, unsigned int device_flags, unsigned int flags) {
    return API(ON_DEVICE(device, flags & cudaInitDeviceFlagsAreValid ? set_flags(device_flags) : cudaSuccess));
}

/* Every device can be used, so the first is. */
cudaError_t cudaSetValidDevices(int *devices, int count) {
    return API_DESPITE_FAULT(count > 0 && devices ? device_select(devices[0]) : cudaSuccess);
}

cudaError_t cudaDeviceSynchronize(void) { return API(synchronize()); }

cudaError_t cudaThreadSynchronize(void) { return API(synchronize()); }

cudaError_t cudaDeviceReset(void) { return API_DESPITE_FAULT(reset()); }

cudaError_t cudaThreadExit(void) { return API_DESPITE_FAULT(reset()); }

cudaError_t cudaSetDeviceFlags(unsigned int flags) { return API_DESPITE_FAULT(set_flags(flags)); }

cudaError_t cudaGetDeviceFlags(unsigned int *flags) {
    return API_DESPITE_FAULT(ANSWER(flags, preferences[api_thread.device].flags | cudaDeviceMapHost));
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    return API_UNCAPTURED(runtime.device->set_limit(limit, value));
}

cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit) {
    return API(value ? runtime.device->get_limit(value, limit) : cudaErrorInvalidValue);
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
    return API_UNCAPTURED(set_cache_preference(preference));
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *preference) {
    return API(ANSWER(preference, preferences[api_thread.device].cache));
}

/* Banks have been four bytes wide, whatever a program asks, since compute capability 5.0. */
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig banks) {
    return API(banks <= cudaSharedMemBankSizeEightByte ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *banks) {
    return API(ANSWER(banks, cudaSharedMemBankSizeFourByte));
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned int flags) {
    return API(flags ? cudaErrorInvalidValue : set_peer_access(peer, true));
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) { return API(set_peer_access(peer, false)); }

/* It is a hint about speed. */
cudaError_t cudaCtxResetPersistingL2Cache(void) { return API(cudaSuccess); }

cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) { return cudaDeviceSetLimit(limit, value); }

cudaError_t cudaThreadGetLimit(size_t *value, cudaLimit limit) { return cudaDeviceGetLimit(value, limit); }

cudaError_t cudaThreadSetCacheConfig(cudaFuncCache preference) { return cudaDeviceSetCacheConfig(preference); }

/* As in CUDA when no profiler is attached. */
cudaError_t cudaProfilerStart(void) { return API(cudaSuccess); }

cudaError_t cudaProfilerStop(void) { return API(cudaSuccess); }

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *width, const cudaChannelFormatDesc *format, int device) {
    int widest = 0;
    cudaError_t status =
        cudaDeviceGetAttribute(width && format ? &widest : NULL, cudaDevAttrMaxTexture1DLinearWidth, device);
    return status ? status : ANSWER(width, (size_t)widest);
}
