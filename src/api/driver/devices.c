/* devices.c - what a program can ask the driver about a device. */
#include "api/driver/call.h"

#include <stdio.h>

static cudaError_t get_device(CUdevice *device, int ordinal) {
    int count = 0;
    rt->cudaGetDeviceCount(&count);
    return ordinal >= 0 && ordinal < count ? ANSWER(device, ordinal) : cudaErrorInvalidDevice;
}

static cudaError_t get_name(char *name, int length, CUdevice device) {
    cudaDeviceProp properties;
    cudaError_t status = name && length > 0 ? rt->cudaGetDeviceProperties(&properties, device) : cudaErrorInvalidValue;
    if (!status) snprintf(name, (size_t)length, "%s", properties.name);
    return status;
}

static cudaError_t get_identity(CUuuid *uuid, size_t *bytes, CUdevice device) {
    cudaDeviceProp properties;
    cudaError_t status = uuid || bytes ? rt->cudaGetDeviceProperties(&properties, device) : cudaErrorInvalidValue;
    if (!status && uuid) *uuid = properties.uuid;
    if (!status && bytes) *bytes = properties.totalGlobalMem;
    return status;
}

static cudaError_t get_capability(int *major, int *minor, CUdevice device) {
    cudaError_t status = rt->cudaDeviceGetAttribute(major, cudaDevAttrComputeCapabilityMajor, device);
    return status ? status : rt->cudaDeviceGetAttribute(minor, cudaDevAttrComputeCapabilityMinor, device);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) { return AFTER_INIT(get_device(device, ordinal)); }

CUresult cuDeviceGetCount(int *count) { return AFTER_INIT(rt->cudaGetDeviceCount(count)); }

CUresult cuDeviceGetName(char *name, int length, CUdevice device) { return AFTER_INIT(get_name(name, length, device)); }

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) { return AFTER_INIT(get_identity(uuid, NULL, device)); }

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) { return AFTER_INIT(get_identity(NULL, bytes, device)); }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    return AFTER_INIT(rt->cudaDeviceGetAttribute(value, (cudaDeviceAttr)attribute, device));
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device) {
    return AFTER_INIT(get_capability(major, minor, device));
}

CUresult cuDeviceGetPCIBusId(char *text, int length, CUdevice device) {
    return AFTER_INIT(rt->cudaDeviceGetPCIBusId(text, length, device));
}

CUresult cuDeviceGetByPCIBusId(CUdevice *device, const char *text) {
    return AFTER_INIT(rt->cudaDeviceGetByPCIBusId(device, text));
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer) {
    return AFTER_INIT(rt->cudaDeviceCanAccessPeer(can, device, peer));
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device) {
    return AFTER_INIT(rt->cudaDeviceGetDefaultMemPool(pool, device));
}

CUresult cuDeviceGetP2PAttribute(int *value, CUdevice_P2PAttribute attribute, CUdevice device, CUdevice peer) {
    return AFTER_INIT(rt->cudaDeviceGetP2PAttribute(value, (cudaDeviceP2PAttr)attribute, device, peer));
}

CUresult cuProfilerStart(void) { return IN_CONTEXT(rt->cudaProfilerStart()); }

CUresult cuProfilerStop(void) { return IN_CONTEXT(rt->cudaProfilerStop()); }

ALSO_V2(cuDeviceGetUuid);
ALSO_V2(cuDeviceTotalMem);
