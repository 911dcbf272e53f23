/* virtual_memory.c - the driver's virtual memory management. */
#include "api/cuda/virtual_memory.h"

#include "api/driver/call.h"

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t bytes, size_t alignment, CUdeviceptr wanted,
                             unsigned long long flags) {
    (void)wanted; /* only a hint */
    return AFTER_INIT(heddle_mem_address_reserve((void **)address, bytes, alignment, flags));
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
    return AFTER_INIT(heddle_mem_address_free(as_pointer(address), bytes));
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t bytes, const CUmemAllocationProp *properties,
                     unsigned long long flags) {
    return AFTER_INIT(heddle_mem_create((PhysicalMemory **)handle, bytes, properties, flags));
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
    return AFTER_INIT(heddle_mem_release(as_pointer(handle)));
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *address) {
    return AFTER_INIT(heddle_mem_retain((PhysicalMemory **)handle, address));
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *properties, CUmemGenericAllocationHandle handle) {
    return AFTER_INIT(heddle_mem_properties(properties, as_pointer(handle)));
}

CUresult cuMemGetAllocationGranularity(size_t *bytes, const CUmemAllocationProp *properties,
                                       CUmemAllocationGranularity_flags option) {
    (void)option; /* the least is also the best */
    return AFTER_INIT(heddle_mem_granularity(bytes, properties));
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
    return AFTER_INIT(heddle_mem_map(as_pointer(address), bytes, offset, as_pointer(handle), flags));
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
    return AFTER_INIT(heddle_mem_unmap(as_pointer(address), bytes));
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc *access, size_t count) {
    return AFTER_INIT(heddle_mem_set_access(as_pointer(address), bytes, (const cudaMemAccessDesc *)access, count));
}

CUresult cuMemGetAccess(unsigned long long *flags, const CUmemLocation *location, CUdeviceptr address) {
    return AFTER_INIT(heddle_mem_get_access(flags, (const cudaMemLocation *)location, as_pointer(address)));
}
