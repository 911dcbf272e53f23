/* copies.c - the many forms of copy and memset, and the calls on variables. */
#include "api/cuda/copies.h"

#include "check/host/calls.h"
#include "os/i18n.h"
#include "runtime/arrays.h"
#include "runtime/registry.h"
#include "runtime/runtime.h"

static TransferRequest copy_2d(const void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width,
                               size_t height, cudaMemcpyKind kind) {
    return (TransferRequest){.destination = {.address = (uintptr_t)dst, .pitch = dst_pitch},
                             .source = {.address = (uintptr_t)src, .pitch = src_pitch},
                             .extent = {width, height, 1},
                             .direction = kind};
}

static TransferRequest copy(const void *dst, const void *src, size_t bytes, cudaMemcpyKind kind) {
    return copy_2d(dst, 0, src, 0, bytes, 1, kind);
}

static Region region_3d(cudaPitchedPtr pointer, cudaPos at) {
    size_t slice_pitch = pointer.pitch * pointer.ysize;
    return (Region){.address = (uintptr_t)pointer.ptr + (at.z * slice_pitch) + (at.y * pointer.pitch) + at.x,
                    .pitch = pointer.pitch,
                    .slice_pitch = slice_pitch};
}

static TransferRequest set_3d(cudaPitchedPtr dst, int byte, cudaExtent extent) {
    return (TransferRequest){.destination = region_3d(dst, (cudaPos){0}),
                             .extent = {extent.width, extent.height, extent.depth},
                             .is_set = true,
                             .pattern = (uint8_t)byte * 0x01010101U,
                             .value = byte};
}

static TransferRequest set_2d(void *dst, size_t pitch, int byte, size_t width, size_t height) {
    return set_3d(make_cudaPitchedPtr(dst, pitch, width, height), byte, make_cudaExtent(width, height, 1));
}

cudaError_t set_from_params(TransferRequest *request, const cudaMemsetParams *params) {
    static const uint32_t repeaters[] = {[1] = 0x01010101, [2] = 0x00010001, [4] = 1};
    unsigned unit = params->elementSize;
    if (unit >= COUNT_OF(repeaters) || !repeaters[unit] || params->width > SIZE_MAX / unit)
        return cudaErrorInvalidValue;
    size_t pitch = params->height > 1 ? params->pitch : 0;
    *request = set_2d(params->dst, pitch, unit == 1 ? (int)params->value : 0, params->width * unit, params->height);
    if (((uintptr_t)params->dst | pitch) % unit && !extent_is_empty(request->extent)) return cudaErrorInvalidValue;
    request->pattern = (uint32_t)(params->value & ((1ULL << (8 * unit)) - 1)) * repeaters[unit];
    return cudaSuccess;
}

static bool leaves(size_t start, size_t length, size_t room) { return start > room || length > room - start; }

/* A pitch or a ysize of 0 is not given. CUDA has a status of its own for one that is needed and too small, unless the
 * other side is an array. */
static cudaError_t check_box(const TransferRequest *request, cudaPitchedPtr pointer, cudaPos at, bool has_array) {
    Extent extent = request->extent;
    bool lacks_pitch = (extent.height > 1 || extent.depth > 1) && extent.width > pointer.pitch;
    bool lacks_rows = extent.depth > 1 && extent.height > pointer.ysize;
    if (lacks_pitch || lacks_rows)
        return check_box_overrun(runtime.checker, request, pointer, at,
                                 has_array ? cudaErrorInvalidValue : cudaErrorInvalidPitchValue);
    bool fits = !(pointer.pitch && leaves(at.x, extent.width, pointer.pitch)) &&
                !(pointer.ysize && leaves(at.y, extent.height, pointer.ysize));
    return fits ? cudaSuccess : check_box_overrun(runtime.checker, request, pointer, at, cudaErrorInvalidValue);
}

/* With an array, the width and the array's own x are counted in its texels. */
static cudaError_t side_of_shape(Region *region, const cudaArray *array, cudaPitchedPtr pointer, cudaPos at,
                                 Extent extent) {
    if (array && pointer.ptr) return cudaErrorInvalidValue;
    if (array) return array_region(region, array, (cudaPos){at.x * array_texel_bytes(array), at.y, at.z}, extent);
    *region = region_3d(pointer, at);
    return cudaSuccess;
}

static cudaError_t check_arrays(const cudaMemcpy3DParms *shape) {
    const cudaArray *from = shape->srcArray, *to = shape->dstArray;
    if ((from && !array_exists(from)) || (to && !array_exists(to))) return cudaErrorInvalidResourceHandle;
    if ((from && shape->kind == cudaMemcpyHostToDevice) || (to && shape->kind == cudaMemcpyDeviceToHost))
        return api_explain(cudaErrorInvalidValue, _("its direction puts an array on the host"));
    if (from && to && array_texel_bytes(from) != array_texel_bytes(to))
        return api_explain(cudaErrorInvalidValue, _("the texels of its two arrays differ in size"));
    return cudaSuccess;
}

cudaError_t copy_from_shape(TransferRequest *request, const cudaMemcpy3DParms *shape) {
    if (!shape) return cudaErrorInvalidValue;
    const cudaArray *array = shape->srcArray ? shape->srcArray : shape->dstArray;
    Extent extent = {shape->extent.width * (array ? array_texel_bytes(array) : 1), shape->extent.height,
                     shape->extent.depth};
    *request = (TransferRequest){.extent = extent, .direction = shape->kind};
    if (!shape->extent.width || !extent.height || !extent.depth) return cudaSuccess;
    cudaError_t status = check_arrays(shape);
    if (!status) status = side_of_shape(&request->destination, shape->dstArray, shape->dstPtr, shape->dstPos, extent);
    if (!status) status = side_of_shape(&request->source, shape->srcArray, shape->srcPtr, shape->srcPos, extent);
    if (!status && !shape->dstArray) status = check_box(request, shape->dstPtr, shape->dstPos, array);
    if (!status && !shape->srcArray) status = check_box(request, shape->srcPtr, shape->srcPos, array);
    return status;
}

static cudaError_t copy_3d(const cudaMemcpy3DParms *shape, bool is_async, cudaStream_t stream) {
    TransferRequest request;
    cudaError_t status = copy_from_shape(&request, shape);
    return status ? status : transfer_request(is_async ? in_stream(request, stream) : request);
}

static cudaError_t set_box(cudaPitchedPtr dst, int byte, cudaExtent extent, bool is_async, cudaStream_t stream) {
    TransferRequest request = set_3d(dst, byte, extent);
    if (!extent_is_empty(request.extent) && extent.height > dst.ysize && (dst.ysize || extent.depth > 1))
        return check_box_overrun(runtime.checker, &request, dst, (cudaPos){0}, cudaErrorInvalidValue);
    return transfer_request(is_async ? in_stream(request, stream) : request);
}

static cudaError_t copy_3d_peer(const cudaMemcpy3DPeerParms *peer, bool is_async, cudaStream_t stream) {
    if (!peer) return cudaErrorInvalidValue;
    if (!device_exists(peer->srcDevice) || !device_exists(peer->dstDevice)) return cudaErrorInvalidDevice;
    return copy_3d(&(cudaMemcpy3DParms){peer->srcArray, peer->srcPos, peer->srcPtr, peer->dstArray, peer->dstPos,
                                        peer->dstPtr, peer->extent, cudaMemcpyDeviceToDevice},
                   is_async, stream);
}

static cudaError_t copy_peer(TransferRequest request, int to, int from) {
    return (device_exists(to) && device_exists(from)) || extent_is_empty(request.extent) ? transfer_request(request)
                                                                                         : cudaErrorInvalidDevice;
}

/* The side of the request that is the variable holds the host's name for it. */
static cudaError_t copy_variable(TransferRequest request, bool is_source, size_t offset) {
    if (extent_is_empty(request.extent)) return transfer_request(request);
    Region *region = is_source ? &request.source : &request.destination;
    cudaError_t status = registry_variable(&region->buffer, as_pointer(region->address));
    if (status) return check_bad_variable_copy(runtime.checker, &request, is_source, status);
    region->offset = offset;
    region->address = region->buffer->allocation.base + offset;
    cudaMemcpyKind usual = is_source ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
    bool is_valid = request.direction == usual || request.direction >= cudaMemcpyDeviceToDevice;
    return is_valid ? transfer_request(request)
                    : check_bad_variable_copy(runtime.checker, &request, is_source, cudaErrorInvalidMemcpyDirection);
}

static cudaError_t describe_variable(const void *symbol, void **pointer, size_t *bytes) {
    Buffer *variable;
    cudaError_t status = pointer || bytes ? registry_variable(&variable, symbol) : cudaErrorInvalidValue;
    if (!status && pointer) *pointer = as_pointer(variable->allocation.base);
    if (!status && bytes) *bytes = variable->allocation.size;
    return status;
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t bytes, cudaMemcpyKind kind) {
    return API(transfer_request(copy(dst, src, bytes, kind)));
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    return API(transfer_request(in_stream(copy(dst, src, bytes, kind), stream)));
}

cudaError_t cudaMemcpy2D(void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
    return API(transfer_request(copy_2d(dst, dst_pitch, src, src_pitch, width, height, kind)));
}

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return API(transfer_request(in_stream(copy_2d(dst, dst_pitch, src, src_pitch, width, height, kind), stream)));
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *shape) { return API(copy_3d(shape, false, NULL)); }

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *shape, cudaStream_t stream) {
    return API(copy_3d(shape, true, stream));
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms *shape) { return API(copy_3d_peer(shape, false, NULL)); }

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms *shape, cudaStream_t stream) {
    return API(copy_3d_peer(shape, true, stream));
}

cudaError_t cudaMemcpyPeer(void *dst, int dst_device, const void *src, int src_device, size_t bytes) {
    return API(copy_peer(copy(dst, src, bytes, cudaMemcpyDeviceToDevice), dst_device, src_device));
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dst_device, const void *src, int src_device, size_t bytes,
                                cudaStream_t stream) {
    return API(copy_peer(in_stream(copy(dst, src, bytes, cudaMemcpyDeviceToDevice), stream), dst_device, src_device));
}

cudaError_t cudaMemset(void *dst, int byte, size_t bytes) {
    return API(transfer_request(set_2d(dst, 0, byte, bytes, 1)));
}

cudaError_t cudaMemsetAsync(void *dst, int byte, size_t bytes, cudaStream_t stream) {
    return API(transfer_request(in_stream(set_2d(dst, 0, byte, bytes, 1), stream)));
}

cudaError_t cudaMemset2D(void *dst, size_t pitch, int byte, size_t width, size_t height) {
    return API(transfer_request(set_2d(dst, pitch, byte, width, height)));
}

cudaError_t cudaMemset2DAsync(void *dst, size_t pitch, int byte, size_t width, size_t height, cudaStream_t stream) {
    return API(transfer_request(in_stream(set_2d(dst, pitch, byte, width, height), stream)));
}

cudaError_t cudaMemset3D(cudaPitchedPtr dst, int byte, cudaExtent extent) {
    return API(set_box(dst, byte, extent, false, NULL));
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr dst, int byte, cudaExtent extent, cudaStream_t stream) {
    return API(set_box(dst, byte, extent, true, stream));
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *src, size_t bytes, size_t offset, cudaMemcpyKind kind) {
    return API(copy_variable(copy(symbol, src, bytes, kind), false, offset));
}

cudaError_t cudaMemcpyFromSymbol(void *dst, const void *symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
    return API(copy_variable(copy(dst, symbol, bytes, kind), true, offset));
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *src, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
    return API(copy_variable(in_stream(copy(symbol, src, bytes, kind), stream), false, offset));
}

cudaError_t cudaMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
    return API(copy_variable(in_stream(copy(dst, symbol, bytes, kind), stream), true, offset));
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
    return API(describe_variable(symbol, pointer, NULL));
}

cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol) { return API(describe_variable(symbol, NULL, bytes)); }

/* The attributes are hints, or let a copy start sooner. */
static cudaError_t copy_batch(void *const *dsts, const void *const *srcs, const size_t *sizes, size_t count,
                              cudaStream_t stream) {
    cudaError_t status = dsts && srcs && sizes && count ? cudaSuccess : cudaErrorInvalidValue;
    for (size_t i = 0; i < count && !status; i++)
        status = cudaMemcpyAsync(dsts[i], srcs[i], sizes[i], cudaMemcpyDefault, stream);
    return status;
}

cudaError_t cudaMemcpyBatchAsync(void *const *dsts, const void *const *srcs, const size_t *sizes, size_t count,
                                 cudaMemcpyAttributes *attributes, size_t *firsts, size_t attribute_count,
                                 cudaStream_t stream) {
    bool is_valid = attributes && firsts && attribute_count && attribute_count <= count;
    return is_valid ? copy_batch(dsts, srcs, sizes, count, stream) : API(cudaErrorInvalidValue);
}
