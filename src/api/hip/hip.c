#include "api/hip/hip.h"

#include <stdio.h>
#include <string.h>

_Static_assert(sizeof(hipMemcpy3DParms) == sizeof(cudaMemcpy3DParms) &&
                   sizeof(hipFuncAttributes) == sizeof(cudaFuncAttributes) &&
                   sizeof(hipMemPoolProps) == sizeof(cudaMemPoolProps),
               "hip_aliases.c passes these on as they are");

#define AS_CASE(name, number) case number:

void hip_begin(const char *name) {
    runtime.speaks_hip = true;
    api_thread.alias = name;
}

hipError_t hip_status(cudaError_t status) {
    switch ((int)status) {
    case cudaSuccess: HEDDLE_HIP_ERRORS(AS_CASE) return (hipError_t)status;
    case cudaErrorMisalignedAddress: return hipErrorIllegalAddress;
    default: return hipErrorUnknown;
    }
}

hipError_t hipGetLastError(void) { return hip_status(cudaGetLastError()); }

hipError_t hipPeekAtLastError(void) { return hip_status(cudaPeekAtLastError()); }

hipError_t hipInit(unsigned int flags) { return AS_HIP(API(flags ? cudaErrorInvalidValue : cudaSuccess)); }

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
    cudaDeviceProp found;
    hipError_t status = AS_HIP(cudaGetDeviceProperties(properties ? &found : NULL, device));
    if (status || !properties) return status;
    *properties = (hipDeviceProp_t){.maxSharedMemoryPerMultiProcessor = found.sharedMemPerMultiprocessor,
                                    .clockInstructionRate = found.clockRate};
    memcpy(properties, &found, sizeof found);
    memset(&properties->arch, ~0, sizeof properties->arch);
    if (runtime.device->kind == DEVICE_CPU)
        snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "cpu");
    else
        snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "sm_%d%d", found.major, found.minor);
    return hipSuccess;
}

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) {
    return AS_HIP(API_DESPITE_FAULT(device_exists(ordinal) ? ANSWER(device, ordinal) : cudaErrorInvalidDevice));
}

hipError_t hipDeviceGetName(char *name, int length, hipDevice_t device) {
    cudaDeviceProp found;
    bool is_valid = name && length > 0;
    hipError_t status = AS_HIP(cudaGetDeviceProperties(is_valid ? &found : NULL, device));
    if (!status && is_valid) snprintf(name, (size_t)length, "%s", found.name);
    return status;
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device) {
    cudaDeviceProp found;
    hipError_t status = AS_HIP(cudaGetDeviceProperties(bytes ? &found : NULL, device));
    if (!status && bytes) *bytes = found.totalGlobalMem;
    return status;
}

hipError_t hipDeviceComputeCapability(int *major, int *minor, hipDevice_t device) {
    hipError_t status = AS_HIP(cudaDeviceGetAttribute(major, cudaDevAttrComputeCapabilityMajor, device));
    return status ? status : AS_HIP(cudaDeviceGetAttribute(minor, cudaDevAttrComputeCapabilityMinor, device));
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer) {
    cudaPointerAttributes found;
    hipError_t status = AS_HIP(cudaPointerGetAttributes(attributes ? &found : NULL, pointer));
    if (status || !attributes) return status;
    *attributes = (hipPointerAttribute_t){.type = (hipMemoryType)found.type,
                                          .device = found.device,
                                          .devicePointer = found.devicePointer,
                                          .hostPointer = found.hostPointer,
                                          .isManaged = found.type == cudaMemoryTypeManaged};
    return hipSuccess;
}

static cudaMemLocation location_of(int device) {
    return device == hipCpuDeviceId ? (cudaMemLocation){cudaMemLocationTypeHost, 0}
                                    : (cudaMemLocation){cudaMemLocationTypeDevice, device};
}

hipError_t hipMemPrefetchAsync(const void *pointer, size_t bytes, int device, hipStream_t stream) {
    return AS_HIP(cudaMemPrefetchAsync(pointer, bytes, location_of(device), 0, stream));
}

hipError_t hipMemAdvise(const void *pointer, size_t bytes, hipMemoryAdvise advice, int device) {
    return AS_HIP(cudaMemAdvise(pointer, bytes, (cudaMemoryAdvise)advice, location_of(device)));
}

hipError_t hipHostMalloc(void **pointer, size_t bytes, unsigned int flags) {
    unsigned placement =
        hipHostMallocNumaUser | hipHostMallocCoherent | hipHostMallocNonCoherent; /* AMD's hardware only */
    return AS_HIP(cudaHostAlloc(pointer, bytes, flags & ~placement));
}

hipError_t hipHostFree(void *pointer) { return AS_HIP(cudaFreeHost(pointer)); }

hipError_t hipMemcpyWithStream(void *dst, const void *src, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
    hipError_t status = AS_HIP(cudaMemcpyAsync(dst, src, bytes, (cudaMemcpyKind)kind, stream));
    return status ? status : AS_HIP(cudaStreamSynchronize(stream));
}

hipError_t hipMemcpyHtoD(hipDeviceptr_t dst, const void *src, size_t bytes) {
    return AS_HIP(cudaMemcpy(dst, src, bytes, cudaMemcpyHostToDevice));
}

hipError_t hipMemcpyDtoH(void *dst, hipDeviceptr_t src, size_t bytes) {
    return AS_HIP(cudaMemcpy(dst, src, bytes, cudaMemcpyDeviceToHost));
}

hipError_t hipMemcpyDtoD(hipDeviceptr_t dst, hipDeviceptr_t src, size_t bytes) {
    return AS_HIP(cudaMemcpy(dst, src, bytes, cudaMemcpyDeviceToDevice));
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, const void *src, size_t bytes, hipStream_t stream) {
    return AS_HIP(cudaMemcpyAsync(dst, src, bytes, cudaMemcpyHostToDevice, stream));
}

hipError_t hipMemcpyDtoHAsync(void *dst, hipDeviceptr_t src, size_t bytes, hipStream_t stream) {
    return AS_HIP(cudaMemcpyAsync(dst, src, bytes, cudaMemcpyDeviceToHost, stream));
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t bytes, hipStream_t stream) {
    return AS_HIP(cudaMemcpyAsync(dst, src, bytes, cudaMemcpyDeviceToDevice, stream));
}

hipError_t hipMemsetD8(hipDeviceptr_t dst, unsigned char byte, size_t count) {
    return AS_HIP(cudaMemset(dst, byte, count));
}

hipError_t hipMemsetD32(hipDeviceptr_t dst, int word, size_t count) {
    return AS_HIP(heddle_memset((cudaMemsetParams){dst, 0, (unsigned)word, sizeof word, count, 1}, NULL));
}
