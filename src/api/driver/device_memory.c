/* device_memory.c - the driver's allocations, copies and memsets. */
#include "api/driver/call.h"
#include "os/i18n.h"

#include <string.h>

static cudaError_t describe_pointer(void *value, CUpointer_attribute attribute, const void *pointer) {
    cudaPointerAttributes found;
    if (!value || rt->cudaPointerGetAttributes(&found, pointer) || !found.type) return cudaErrorInvalidValue;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: *(CUcontext *)value = context_of_device(found.device); break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        *(unsigned *)value = found.type == cudaMemoryTypeHost ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: *(void **)value = found.devicePointer; break;
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        *(void **)value = found.hostPointer;
        return found.hostPointer ? cudaSuccess : cudaErrorInvalidValue;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: *(unsigned *)value = found.type == cudaMemoryTypeManaged; break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *(int *)value = found.device; break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return heddle_address_range((void **)value, NULL, pointer);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return heddle_address_range(NULL, value, pointer);
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
    case CU_POINTER_ATTRIBUTE_MAPPED: *(bool *)value = true; break;
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE: *(bool *)value = false; break;
    case CU_POINTER_ATTRIBUTE_BUFFER_ID: return heddle_describe_buffer(value, NULL, pointer);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return heddle_describe_buffer(NULL, (cudaMemPool_t *)value, pointer);
    default: return heddle_lacks(_("heddle does not know that attribute"));
    }
    return cudaSuccess;
}

/* What does not apply to the pointer is 0, or no device. */
static cudaError_t describe_pointer_fully(unsigned count, const CUpointer_attribute *attributes, void **values,
                                          const void *pointer) {
    if (!count || !attributes || !values) return cudaErrorInvalidValue;
    for (unsigned i = 0; i < count; i++) {
        cudaError_t status = describe_pointer(values[i], attributes[i], pointer);
        if (status == cudaErrorNotSupported || !values[i]) return status;
        if (!status) continue;
        switch (attributes[i]) {
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *(int *)values[i] = cudaInvalidDeviceId; break;
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        case CU_POINTER_ATTRIBUTE_IS_MANAGED: *(unsigned *)values[i] = 0; break;
        case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
        case CU_POINTER_ATTRIBUTE_MAPPED:
        case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
        case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE: *(bool *)values[i] = false; break;
        default: *(uint64_t *)values[i] = 0;
        }
    }
    return cudaSuccess;
}

/* The runtime counts in texels where there is an array. 0 if it is no live one. */
static size_t unit_of(CUmemorytype type, CUarray array) {
    cudaChannelFormatDesc format = {0};
    if (type != CU_MEMORYTYPE_ARRAY) return 1;
    rt->cudaGetChannelDesc(&format, array);
    return (size_t)(format.x + format.y + format.z + format.w) / 8;
}

/* A pitch or a height that is not given is the least that fits. */
static size_t given_or(size_t given, size_t least) { return given ? given : least; }

#define TRANSLATE_SIDE(side, unit)                                                                                     \
    made->side##Pos = make_cudaPos(shape->side##XInBytes / (unit), shape->side##Y, shape->side##Z);                    \
    if (shape->side##MemoryType == CU_MEMORYTYPE_ARRAY)                                                                \
        made->side##Array = shape->side##Array;                                                                        \
    else                                                                                                               \
        made->side##Ptr =                                                                                              \
            make_cudaPitchedPtr(shape->side##MemoryType == CU_MEMORYTYPE_HOST ? (void *)shape->side##Host              \
                                                                              : as_pointer(shape->side##Device),       \
                                given_or(shape->side##Pitch, shape->side##XInBytes + shape->WidthInBytes),             \
                                shape->WidthInBytes, given_or(shape->side##Height, shape->side##Y + shape->Height))

const cudaMemcpy3DParms *copy_shape(cudaMemcpy3DParms *made, const CUDA_MEMCPY3D *shape) {
    if (!shape) return NULL;
    CUmemorytype from = shape->srcMemoryType;
    CUmemorytype to = shape->dstMemoryType;
    size_t from_unit = unit_of(from, shape->srcArray);
    size_t to_unit = unit_of(to, shape->dstArray);
    size_t unit = from == CU_MEMORYTYPE_ARRAY ? from_unit : to_unit;
    if (!from || !to || !from_unit || !to_unit || shape->WidthInBytes % unit) return NULL;
    TRANSLATE_SIDE(src, from_unit);
    TRANSLATE_SIDE(dst, to_unit);
    made->extent = make_cudaExtent(shape->WidthInBytes / unit, shape->Height, shape->Depth);
    made->kind = (from == CU_MEMORYTYPE_HOST ? 0 : cudaMemcpyDeviceToHost) |
                 (to == CU_MEMORYTYPE_HOST ? 0 : cudaMemcpyHostToDevice);
    if (from == CU_MEMORYTYPE_UNIFIED || to == CU_MEMORYTYPE_UNIFIED) made->kind = cudaMemcpyDefault;
    return made;
}

#define SIDE_OF_RUNTIME(side)                                                                                          \
    .side##XInBytes = shape->side##Pos.x * unit_of(shape->side##Array ? CU_MEMORYTYPE_ARRAY : 0, shape->side##Array),  \
    .side##Y = shape->side##Pos.y, .side##Z = shape->side##Pos.z,                                                      \
    .side##MemoryType = type_of(shape->side##Array, shape->side##Ptr.ptr), .side##Host = shape->side##Ptr.ptr,         \
    .side##Device = (uintptr_t)shape->side##Ptr.ptr, .side##Array = shape->side##Array,                                \
    .side##Pitch = shape->side##Ptr.pitch, .side##Height = shape->side##Ptr.ysize

static CUmemorytype type_of(CUarray array, const void *pointer) {
    CUmemorytype type = array ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_HOST;
    describe_pointer(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, pointer);
    return type;
}

CUDA_MEMCPY3D copy_shape_of(const cudaMemcpy3DParms *shape) {
    CUarray array = shape->srcArray ? shape->srcArray : shape->dstArray;
    return (CUDA_MEMCPY3D){SIDE_OF_RUNTIME(src), SIDE_OF_RUNTIME(dst),
                           .WidthInBytes = shape->extent.width * unit_of(array ? CU_MEMORYTYPE_ARRAY : 0, array),
                           .Height = shape->extent.height, .Depth = shape->extent.depth};
}

/* The contexts, which addresses make needless, lie where the plain form has unused members. */
static const cudaMemcpy3DParms *copy_shape_peer(cudaMemcpy3DParms *made, const CUDA_MEMCPY3D_PEER *shape) {
    CUDA_MEMCPY3D plain;
    return shape ? copy_shape(made, memcpy(&plain, shape, sizeof plain)) : NULL;
}

#define SIDE_OF_2D(side)                                                                                               \
    .side##XInBytes = shape->side##XInBytes, .side##Y = shape->side##Y, .side##MemoryType = shape->side##MemoryType,   \
    .side##Host = shape->side##Host, .side##Device = shape->side##Device, .side##Array = shape->side##Array,           \
    .side##Pitch = shape->side##Pitch

static const cudaMemcpy3DParms *copy_shape_2d(cudaMemcpy3DParms *made, const CUDA_MEMCPY2D *shape) {
    if (!shape) return NULL;
    return copy_shape(made, &(CUDA_MEMCPY3D){SIDE_OF_2D(src), SIDE_OF_2D(dst), .WidthInBytes = shape->WidthInBytes,
                                             .Height = shape->Height, .Depth = 1});
}

/* The runtime gives a null pointer for no bytes. */
static cudaError_t refuse_if_empty(cudaError_t status, size_t bytes) {
    return status || bytes ? status : cudaErrorInvalidValue;
}

CUresult cuMemGetInfo(size_t *available, size_t *total) { return IN_CONTEXT(rt->cudaMemGetInfo(available, total)); }

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    return IN_CONTEXT(refuse_if_empty(rt->cudaMalloc((void **)address, bytes), bytes));
}

CUresult cuMemAllocPitch(CUdeviceptr *address, size_t *pitch, size_t width, size_t height, unsigned int element_bytes) {
    bool is_valid = width && height && (element_bytes == 4 || element_bytes == 8 || element_bytes == 16);
    return IN_CONTEXT(is_valid ? rt->cudaMallocPitch((void **)address, pitch, width, height) : cudaErrorInvalidValue);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned int flags) {
    return IN_CONTEXT(refuse_if_empty(rt->cudaMallocManaged((void **)address, bytes, flags), bytes));
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream stream) {
    return IN_CONTEXT(rt->cudaMallocAsync((void **)address, bytes, stream));
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes, CUmemoryPool pool, CUstream stream) {
    return IN_CONTEXT(rt->cudaMallocFromPoolAsync((void **)address, bytes, pool, stream));
}

CUresult cuMemFree(CUdeviceptr address) { return IN_CONTEXT(rt->cudaFree(as_pointer(address))); }

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
    return IN_CONTEXT(rt->cudaFreeAsync(as_pointer(address), stream));
}

CUresult cuMemAllocHost(void **pointer, size_t bytes) { return IN_CONTEXT(rt->cudaMallocHost(pointer, bytes)); }

CUresult cuMemHostAlloc(void **pointer, size_t bytes, unsigned int flags) {
    return IN_CONTEXT(rt->cudaHostAlloc(pointer, bytes, flags));
}

CUresult cuMemFreeHost(void *pointer) { return IN_CONTEXT(rt->cudaFreeHost(pointer)); }

CUresult cuMemHostRegister(void *pointer, size_t bytes, unsigned int flags) {
    return IN_CONTEXT(rt->cudaHostRegister(pointer, bytes, flags));
}

CUresult cuMemHostUnregister(void *pointer) { return IN_CONTEXT(rt->cudaHostUnregister(pointer)); }

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *pointer, unsigned int flags) {
    return IN_CONTEXT(rt->cudaHostGetDevicePointer((void **)address, pointer, flags));
}

CUresult cuMemHostGetFlags(unsigned int *flags, void *pointer) {
    return IN_CONTEXT(rt->cudaHostGetFlags(flags, pointer));
}

CUresult cuMemGetAddressRange(CUdeviceptr *base, size_t *bytes, CUdeviceptr address) {
    return IN_CONTEXT(heddle_address_range((void **)base, bytes, as_pointer(address)));
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream) {
    return IN_CONTEXT(rt->cudaMemPrefetchAsync(
        as_pointer(address), bytes,
        (cudaMemLocation){device < 0 ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device}, 0, stream));
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t bytes, CUmemLocation to, unsigned int flags,
                               CUstream stream) {
    return IN_CONTEXT(rt->cudaMemPrefetchAsync(as_pointer(address), bytes,
                                               (cudaMemLocation){(cudaMemLocationType)to.type, to.id}, flags, stream));
}

CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUdevice device) {
    return cuMemAdvise_v2(
        address, bytes, advice,
        (CUmemLocation){device < 0 ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE, device});
}

CUresult cuMemAdvise_v2(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUmemLocation where) {
    return IN_CONTEXT(rt->cudaMemAdvise(as_pointer(address), bytes, (cudaMemoryAdvise)advice,
                                        (cudaMemLocation){(cudaMemLocationType)where.type, where.id}));
}

CUresult cuPointerGetAttributes(unsigned int count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address) {
    return AFTER_INIT(describe_pointer_fully(count, attributes, values, as_pointer(address)));
}

/* The one attribute that can be set concerns other devices than GPUs. */
CUresult cuPointerSetAttribute(const void *value, CUpointer_attribute attribute, CUdeviceptr address) {
    return AFTER_INIT(value && attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS
                          ? describe_pointer(&(bool){0}, attribute, as_pointer(address))
                          : cudaErrorInvalidValue);
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
    return AFTER_INIT(describe_pointer(value, attribute, as_pointer(address)));
}

CUresult cuMemcpy(CUdeviceptr dst, CUdeviceptr src, size_t bytes) {
    return IN_CONTEXT(rt->cudaMemcpy(as_pointer(dst), as_pointer(src), bytes, cudaMemcpyDefault));
}

CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t bytes, CUstream stream) {
    return IN_CONTEXT(rt->cudaMemcpyAsync(as_pointer(dst), as_pointer(src), bytes, cudaMemcpyDefault, stream));
}

CUresult cuMemcpyHtoD(CUdeviceptr dst, const void *src, size_t bytes) {
    return IN_CONTEXT(rt->cudaMemcpy(as_pointer(dst), src, bytes, cudaMemcpyHostToDevice));
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dst, const void *src, size_t bytes, CUstream stream) {
    return IN_CONTEXT(rt->cudaMemcpyAsync(as_pointer(dst), src, bytes, cudaMemcpyHostToDevice, stream));
}

CUresult cuMemcpyDtoH(void *dst, CUdeviceptr src, size_t bytes) {
    return IN_CONTEXT(rt->cudaMemcpy(dst, as_pointer(src), bytes, cudaMemcpyDeviceToHost));
}

CUresult cuMemcpyDtoHAsync(void *dst, CUdeviceptr src, size_t bytes, CUstream stream) {
    return IN_CONTEXT(rt->cudaMemcpyAsync(dst, as_pointer(src), bytes, cudaMemcpyDeviceToHost, stream));
}

CUresult cuMemcpyDtoD(CUdeviceptr dst, CUdeviceptr src, size_t bytes) {
    return IN_CONTEXT(rt->cudaMemcpy(as_pointer(dst), as_pointer(src), bytes, cudaMemcpyDeviceToDevice));
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dst, CUdeviceptr src, size_t bytes, CUstream stream) {
    return IN_CONTEXT(rt->cudaMemcpyAsync(as_pointer(dst), as_pointer(src), bytes, cudaMemcpyDeviceToDevice, stream));
}

CUresult cuMemcpyPeer(CUdeviceptr dst, CUcontext to, CUdeviceptr src, CUcontext from, size_t bytes) {
    return IN_CONTEXT(
        rt->cudaMemcpyPeer(as_pointer(dst), context_device(to), as_pointer(src), context_device(from), bytes));
}

CUresult cuMemcpyPeerAsync(CUdeviceptr dst, CUcontext to, CUdeviceptr src, CUcontext from, size_t bytes,
                           CUstream stream) {
    return IN_CONTEXT(rt->cudaMemcpyPeerAsync(as_pointer(dst), context_device(to), as_pointer(src),
                                              context_device(from), bytes, stream));
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D *shape) {
    return IN_CONTEXT(rt->cudaMemcpy3D(copy_shape_2d(&(cudaMemcpy3DParms){0}, shape)));
}

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *shape) {
    return IN_CONTEXT(rt->cudaMemcpy3D(copy_shape_2d(&(cudaMemcpy3DParms){0}, shape)));
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *shape, CUstream stream) {
    return IN_CONTEXT(rt->cudaMemcpy3DAsync(copy_shape_2d(&(cudaMemcpy3DParms){0}, shape), stream));
}

CUresult cuMemcpy3D(const CUDA_MEMCPY3D *shape) {
    return IN_CONTEXT(rt->cudaMemcpy3D(copy_shape(&(cudaMemcpy3DParms){0}, shape)));
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *shape, CUstream stream) {
    return IN_CONTEXT(rt->cudaMemcpy3DAsync(copy_shape(&(cudaMemcpy3DParms){0}, shape), stream));
}

FORWARD(cuMemcpy3DPeer, cudaMemcpy3D(copy_shape_peer(&(cudaMemcpy3DParms){0}, shape)), const CUDA_MEMCPY3D_PEER *shape)
FORWARD(cuMemcpy3DPeerAsync, cudaMemcpy3DAsync(copy_shape_peer(&(cudaMemcpy3DParms){0}, shape), stream),
        const CUDA_MEMCPY3D_PEER *shape, CUstream stream)
FORWARD(cuMemcpyBatchAsync_v2,
        cudaMemcpyBatchAsync((void *const *)dsts, (const void *const *)srcs, sizes, count,
                             (cudaMemcpyAttributes *)attributes, firsts, attribute_count, stream),
        CUdeviceptr *dsts, CUdeviceptr *srcs, size_t *sizes, size_t count, CUmemcpyAttributes *attributes,
        size_t *firsts, size_t attribute_count, CUstream stream)

/* Copies of one row of an array. */
#define ROW(...)                                                                                                       \
    copy_shape(&(cudaMemcpy3DParms){0}, &(CUDA_MEMCPY3D){__VA_ARGS__, .WidthInBytes = bytes, .Height = 1, .Depth = 1})
#define ARRAY(side) .side##MemoryType = CU_MEMORYTYPE_ARRAY, .side##Array = (side), .side##XInBytes = side##_offset
#define DEVICE(side) .side##MemoryType = CU_MEMORYTYPE_DEVICE, .side##Device = (side)
#define HOST(side) .side##MemoryType = CU_MEMORYTYPE_HOST, .side##Host = (side)

FORWARD(cuMemcpyAtoA, cudaMemcpy3D(ROW(ARRAY(dst), ARRAY(src))), CUarray dst, size_t dst_offset, CUarray src,
        size_t src_offset, size_t bytes)
FORWARD(cuMemcpyAtoD, cudaMemcpy3D(ROW(DEVICE(dst), ARRAY(src))), CUdeviceptr dst, CUarray src, size_t src_offset,
        size_t bytes)
FORWARD(cuMemcpyDtoA, cudaMemcpy3D(ROW(ARRAY(dst), DEVICE(src))), CUarray dst, size_t dst_offset, CUdeviceptr src,
        size_t bytes)
FORWARD(cuMemcpyAtoH, cudaMemcpy3D(ROW(HOST(dst), ARRAY(src))), void *dst, CUarray src, size_t src_offset, size_t bytes)
FORWARD(cuMemcpyHtoA, cudaMemcpy3D(ROW(ARRAY(dst), HOST(src))), CUarray dst, size_t dst_offset, const void *src,
        size_t bytes)
FORWARD(cuMemcpyAtoHAsync, cudaMemcpy3DAsync(ROW(HOST(dst), ARRAY(src)), stream), void *dst, CUarray src,
        size_t src_offset, size_t bytes, CUstream stream)
FORWARD(cuMemcpyHtoAAsync, cudaMemcpy3DAsync(ROW(ARRAY(dst), HOST(src)), stream), CUarray dst, size_t dst_offset,
        const void *src, size_t bytes, CUstream stream)

CUresult cuMemsetD8(CUdeviceptr dst, unsigned char value, size_t count) {
    return IN_CONTEXT(heddle_memset((cudaMemsetParams){as_pointer(dst), 0, value, sizeof value, count, 1}, NULL));
}

CUresult cuMemsetD8Async(CUdeviceptr dst, unsigned char value, size_t count, CUstream stream) {
    return IN_CONTEXT(heddle_memset((cudaMemsetParams){as_pointer(dst), 0, value, sizeof value, count, 1}, &stream));
}

CUresult cuMemsetD2D8(CUdeviceptr dst, size_t pitch, unsigned char value, size_t width, size_t height) {
    return IN_CONTEXT(
        heddle_memset((cudaMemsetParams){as_pointer(dst), pitch, value, sizeof value, width, height}, NULL));
}

CUresult cuMemsetD2D8Async(CUdeviceptr dst, size_t pitch, unsigned char value, size_t width, size_t height,
                           CUstream stream) {
    return IN_CONTEXT(
        heddle_memset((cudaMemsetParams){as_pointer(dst), pitch, value, sizeof value, width, height}, &stream));
}

CUresult cuMemsetD16(CUdeviceptr dst, unsigned short value, size_t count) {
    return IN_CONTEXT(heddle_memset((cudaMemsetParams){as_pointer(dst), 0, value, sizeof value, count, 1}, NULL));
}

CUresult cuMemsetD16Async(CUdeviceptr dst, unsigned short value, size_t count, CUstream stream) {
    return IN_CONTEXT(heddle_memset((cudaMemsetParams){as_pointer(dst), 0, value, sizeof value, count, 1}, &stream));
}

CUresult cuMemsetD2D16(CUdeviceptr dst, size_t pitch, unsigned short value, size_t width, size_t height) {
    return IN_CONTEXT(
        heddle_memset((cudaMemsetParams){as_pointer(dst), pitch, value, sizeof value, width, height}, NULL));
}

CUresult cuMemsetD2D16Async(CUdeviceptr dst, size_t pitch, unsigned short value, size_t width, size_t height,
                            CUstream stream) {
    return IN_CONTEXT(
        heddle_memset((cudaMemsetParams){as_pointer(dst), pitch, value, sizeof value, width, height}, &stream));
}

CUresult cuMemsetD32(CUdeviceptr dst, unsigned int value, size_t count) {
    return IN_CONTEXT(heddle_memset((cudaMemsetParams){as_pointer(dst), 0, value, sizeof value, count, 1}, NULL));
}

CUresult cuMemsetD32Async(CUdeviceptr dst, unsigned int value, size_t count, CUstream stream) {
    return IN_CONTEXT(heddle_memset((cudaMemsetParams){as_pointer(dst), 0, value, sizeof value, count, 1}, &stream));
}

CUresult cuMemsetD2D32(CUdeviceptr dst, size_t pitch, unsigned int value, size_t width, size_t height) {
    return IN_CONTEXT(
        heddle_memset((cudaMemsetParams){as_pointer(dst), pitch, value, sizeof value, width, height}, NULL));
}

CUresult cuMemsetD2D32Async(CUdeviceptr dst, size_t pitch, unsigned int value, size_t width, size_t height,
                            CUstream stream) {
    return IN_CONTEXT(
        heddle_memset((cudaMemsetParams){as_pointer(dst), pitch, value, sizeof value, width, height}, &stream));
}

ALSO_V2(cuMemGetInfo);
ALSO_V2(cuMemAlloc);
ALSO_V2(cuMemAllocPitch);
ALSO_V2(cuMemFree);
ALSO_V2(cuMemAllocHost);
ALSO_V2(cuMemHostRegister);
ALSO_V2(cuMemHostGetDevicePointer);
ALSO_V2(cuMemGetAddressRange);
ALSO_V2(cuMemcpyHtoD);
ALSO_V2(cuMemcpyHtoDAsync);
ALSO_V2(cuMemcpyDtoH);
ALSO_V2(cuMemcpyDtoHAsync);
ALSO_V2(cuMemcpyDtoD);
ALSO_V2(cuMemcpyDtoDAsync);
ALSO_V2(cuMemcpy2D);
ALSO_V2(cuMemcpy2DUnaligned);
ALSO_V2(cuMemcpy2DAsync);
ALSO_V2(cuMemcpy3D);
ALSO_V2(cuMemcpy3DAsync);
ALSO_V2(cuMemsetD8);
ALSO_V2(cuMemsetD2D8);
ALSO_V2(cuMemsetD16);
ALSO_V2(cuMemsetD2D16);
ALSO_V2(cuMemsetD32);
ALSO_V2(cuMemsetD2D32);
ALSO_V2(cuMemcpyAtoA);
ALSO_V2(cuMemcpyAtoD);
ALSO_V2(cuMemcpyDtoA);
ALSO_V2(cuMemcpyAtoH);
ALSO_V2(cuMemcpyHtoA);
ALSO_V2(cuMemcpyAtoHAsync);
ALSO_V2(cuMemcpyHtoAAsync);
