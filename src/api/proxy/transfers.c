/* transfers.c - tells the checks of the copies and memsets that the driver has queued. */
#include "api/proxy/proxy.h"
#include "runtime/transfer.h"

/* Of an upload. A table of pointers that is longer leads into the same buffers throughout. */
enum { MAX_SEARCHED_BYTES = 64 << 10 };

static TransferFault locate(Region *region, Extent extent) {
    Buffer *buffer = region->address ? tracked_buffer(region->address) : NULL;
    if (!buffer || region->address == buffer_end(buffer)) return FAULT_NONE;
    region->buffer = buffer;
    region->offset = region->address - buffer->allocation.base;
    if (buffer->freed) return FAULT_STALE;
    return region_span(region, extent) > buffer->allocation.size - region->offset ? FAULT_OVERRUN : FAULT_NONE;
}

static cudaMemoryType memory_type(const Region *region) {
    return region->buffer || !region->address ? cudaMemoryTypeDevice : gpu_memory_type(region->address);
}

static void enter_in_history(const TransferRequest *request, Stream *stream) {
    Operation operation = {.kind = request->is_set ? OPERATION_SET : OPERATION_COPY,
                           .call = proxy_call(),
                           .destination = request->destination,
                           .source = request->source,
                           .extent = request->extent,
                           .is_synchronous = !request->is_async};
    Buffer *to = request->destination.buffer;
    if (to && extent_bytes(request->extent) == to->allocation.size) to->proxy.is_blank = false;
    if (to) spell_out_blank(to);
    if (request->source.buffer) spell_out_blank(request->source.buffer);
    stream_order(stream, &operation);
    operation_finish(&runtime.listeners, &operation, NULL);
    clock_free(&operation.after);
    clock_free(&operation.known);
}

/* "API synchronization behavior" in the driver's manual. Where the call may have waited, it is taken to have. */
static bool has_waited(const TransferRequest *request, cudaMemoryType to, cudaMemoryType from) {
    if (request->is_async) return to == cudaMemoryTypeUnregistered;
    return to != cudaMemoryTypeDevice || from != cudaMemoryTypeDevice;
}

static void note_transfer(TransferRequest request, int status) {
    Extent extent = request.extent;
    if (extent_is_empty(extent) || (status && status != cudaErrorInvalidValue)) return;
    TransferProblem problem = {{locate(&request.destination, extent), locate(&request.source, extent)},
                               .refused = status};
    cudaMemoryType to = memory_type(&request.destination), from = memory_type(&request.source);
    problem.on_device[0] = to == cudaMemoryTypeDevice;
    problem.on_device[1] = from == cudaMemoryTypeDevice;
    bool is_faulty = problem.faults[0] || problem.faults[1];
    if (is_faulty && !is_capturing()) check_bad_transfer(runtime.checker, &request, &problem);
    if (status) return;
    if (from == cudaMemoryTypeUnregistered || from == cudaMemoryTypeHost)
        note_escapes_in(as_pointer(request.source.address), MIN(extent.width, MAX_SEARCHED_BYTES));
    if (request.is_async && (to == cudaMemoryTypeHost || from == cudaMemoryTypeHost)) note_untracked_memory();
    Stream *stream = proxy_stream(request.stream);
    if (stream && !is_faulty)
        enter_in_history(&request, stream);
    else
        note_escape(request.destination.address);
    if (has_waited(&request, to, from)) note_stream_wait(request.stream);
}

static void note_copy_between(Region to, Region from, Extent extent, void *stream, bool is_async, int status) {
    note_transfer((TransferRequest){to, from, extent, cudaMemcpyDefault, .is_async = is_async, .stream = stream},
                  status);
}

void note_copy(uint64_t to, uint64_t from, uint64_t bytes, void *stream, bool is_async, int status) {
    note_copy_between((Region){.address = to}, (Region){.address = from}, (Extent){bytes, 1, 1}, stream, is_async,
                      status);
}

/* An array has no address. */
static Region region_of(const DriverCopySide *side) {
    if (side->memory_type == DRIVER_MEMORY_ARRAY) return (Region){0};
    uint64_t start = side->memory_type == DRIVER_MEMORY_HOST ? (uintptr_t)side->host : side->device;
    return (Region){.address = start + (side->z * side->height + side->y) * side->pitch + side->x,
                    .pitch = side->pitch,
                    .slice_pitch = side->pitch * side->height};
}

void note_copy_3d(const DriverCopy *copy, void *stream, bool is_async) {
    note_copy_between(region_of(&copy->destination), region_of(&copy->source),
                      (Extent){copy->width, copy->height, copy->depth}, stream, is_async, 0);
}

/* CUDA_MEMCPY3D_PEER has a context where the other has a reserved word. Such a call waits for both devices. */
void note_peer_copy_3d(const DriverCopy *copy, void *stream, bool is_async) {
    if (is_async)
        note_copy_3d(copy, stream, true);
    else
        note_unknown_write(region_of(&copy->destination).address);
}

void note_copy_2d(const DriverCopy2D *copy, void *stream, bool is_async) {
    DriverCopySide sides[COUNT_OF(copy->sides)];
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        sides[i] = (DriverCopySide){.x = copy->sides[i].x,
                                    .y = copy->sides[i].y,
                                    .memory_type = copy->sides[i].memory_type,
                                    .host = copy->sides[i].host,
                                    .device = copy->sides[i].device,
                                    .pitch = copy->sides[i].pitch};
    note_copy_3d(&(DriverCopy){sides[0], sides[1], copy->width, copy->height, 1}, stream, is_async);
}

void note_memset(uint64_t to, uint64_t pitch, uint64_t width, uint64_t height, void *stream, int status) {
    note_transfer((TransferRequest){.destination = {.address = to, .pitch = pitch},
                                    .extent = {width, height, 1},
                                    .is_set = true,
                                    .is_async = true,
                                    .stream = stream},
                  status);
}
