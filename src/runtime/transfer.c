#include "runtime/transfer.h"

#include "check/host/calls.h"
#include "os/i18n.h"
#include "os/system.h"
#include "runtime/capture.h"
#include "runtime/host_side.h"
#include "runtime/runtime.h"

#include <string.h>

enum { MAX_BYTES_STAGED = 16 << 10 };

static Clock uploads; /* that have returned, perhaps before the device had the data */

void transfer_settle_uploads(void) { host_learn(&uploads); }

typedef struct {
    Region *region;
    Side claimed;
    cudaMemoryType type;
} End;

static void locate(End *end) {
    Region *region = end->region;
    if (region->array) {
        end->type = cudaMemoryTypeDevice;
        return;
    }
    if (!region->buffer) region->buffer = buffer_find_whole(region->address, &region->offset);
    const Buffer *buffer = region->buffer;
    cudaMemoryType (*untracked_memory)(uint64_t) = runtime.device->untracked_memory;
    /* What a driver has freed, it may have given to another library, or back to the system. */
    bool is_doubtful = untracked_memory && (!buffer || buffer->freed || region->offset >= buffer->allocation.size);
    end->type = is_doubtful ? untracked_memory(region->address) : cudaMemoryTypeUnregistered;
    if (is_doubtful && end->claimed != SIDE_DEVICE && end->type == cudaMemoryTypeUnregistered) region->buffer = NULL;
    if (!region->buffer) return;
    if (buffer->allocation.kind == MEMORY_MANAGED)
        end->type = cudaMemoryTypeManaged;
    else
        end->type = buffer_is_on_host(buffer) ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
}

static TransferFault find_fault(const End *end, Extent extent, bool is_for_later) {
    const Region *region = end->region;
    const Buffer *buffer = region->buffer;
    uint64_t span = region_span(region, extent);
    if (buffer && buffer->freed && !(is_for_later && buffer->graph.holders)) return FAULT_STALE;
    if (buffer)
        return region->offset > buffer->allocation.size || span > buffer->allocation.size - region->offset
                   ? FAULT_OVERRUN
                   : FAULT_NONE;
    if (end->type != cudaMemoryTypeUnregistered) return FAULT_NONE;
    if (!region->address) return FAULT_WILD;
    if (end->claimed == SIDE_DEVICE) return address_is_mapped(region->address) ? FAULT_NOT_ON_DEVICE : FAULT_WILD;
    /* Unchecked, this crashes, as it does in NVIDIA's driver. */
    if (!(runtime.checks & CHECK_API) || range_is_mapped(region->address, span)) return FAULT_NONE;
    return address_is_mapped(region->address) ? FAULT_OVERRUN : FAULT_WILD;
}

/* Narrows a region that is sound as CUDA sees it to the piece of a pool that it starts in, or starts behind. */
static TransferFault find_piece(Region *region, Extent extent) {
    const Buffer *pool = region->buffer;
    uint64_t span = region_span(region, extent);
    if (!pool || !pool->has_pieces[VIEW_HOST] || span == pool->allocation.size) return FAULT_NONE;
    uint64_t address = pool->allocation.base + region->offset;
    Buffer *piece = buffer_of(allocation_nearest(address));
    if (!piece || piece->pool != pool || address < piece->allocation.base) return FAULT_WILD;
    region->buffer = piece;
    region->offset = address - piece->allocation.base;
    return piece->freed ? FAULT_STALE : address + span > buffer_end(piece) ? FAULT_OVERRUN : FAULT_NONE;
}

/* CUDA knows nothing of pieces, so a call that strays from one is carried out on its pool. */
static void check_pieces(TransferRequest *request, TransferProblem problem) {
    TransferRequest narrowed = *request;
    problem.faults[0] = find_piece(&narrowed.destination, request->extent);
    problem.faults[1] = find_piece(&narrowed.source, request->extent);
    if (!problem.faults[0]) request->destination = narrowed.destination;
    if (!problem.faults[1]) request->source = narrowed.source;
    if (!problem.faults[0] && !problem.faults[1]) return;
    check_bad_transfer(runtime.checker, &narrowed, &problem);
    if (problem.faults[1]) submit_mark_as_written(runtime.checker, request->source.buffer);
}

static Side claimed_side(const TransferRequest *request, bool is_source) {
    if (request->is_set) return SIDE_DEVICE;
    if (request->direction == cudaMemcpyDefault) return SIDE_EITHER;
    return request->direction & (is_source ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice) ? SIDE_DEVICE : SIDE_HOST;
}

/* Fills in both regions' buffers, and reports what is wrong. */
static cudaError_t check_ends(TransferRequest *request, End ends[2], bool is_for_later) {
    TransferProblem problem = {0};
    for (unsigned i = 0; i < (request->is_set ? 1U : 2U); i++) {
        ends[i] = (End){.region = i ? &request->source : &request->destination, .claimed = claimed_side(request, i)};
        locate(&ends[i]);
        problem.faults[i] = find_fault(&ends[i], request->extent, is_for_later);
    }
    /* The host's side is looked at only if the device's is sound, since a wrong size is one mistake. */
    for (unsigned i = 0; i < 2 && !request->is_set; i++) {
        bool is_pageable = ends[i].type == cudaMemoryTypeUnregistered && ends[i].claimed != SIDE_DEVICE;
        if (!is_pageable || problem.faults[!i] || !host_side_check(request, i, is_for_later)) continue;
        if (is_for_later || extent_is_empty(request->extent)) return cudaSuccess;
        problem.faults[i] = FAULT_NONE;
    }
    for (unsigned i = 0; i < (request->is_set ? 1U : 2U); i++) {
        problem.refused |= problem.faults[i] != FAULT_NONE;
        if (!problem.faults[i] && ends[i].claimed == SIDE_HOST && ends[i].type == cudaMemoryTypeDevice)
            problem.faults[i] = FAULT_NOT_ON_HOST;
        problem.on_device[i] = ends[i].type == cudaMemoryTypeDevice || ends[i].type == cudaMemoryTypeManaged;
    }
    if (problem.faults[0] || problem.faults[1])
        check_bad_transfer(runtime.checker, request, &problem);
    else if (!is_for_later)
        check_pieces(request, problem);
    return problem.refused ? cudaErrorInvalidValue : cudaSuccess;
}

typedef enum { AWAIT_NOTHING, AWAIT_EARLIER_WORK, AWAIT_COMPLETION } Await;

/* "API synchronization behavior" in the CUDA runtime's manual. Where it leaves room, the stronger promise is kept. */
static Await promised_wait(const TransferRequest *request, const End ends[2]) {
    cudaMemoryType to = ends[0].type;
    cudaMemoryType from = ends[1].type;
    if (request->is_set) return !request->is_async && to != cudaMemoryTypeDevice ? AWAIT_COMPLETION : AWAIT_NOTHING;
    if (to == cudaMemoryTypeUnregistered || (to == cudaMemoryTypeHost && from <= cudaMemoryTypeHost))
        return AWAIT_COMPLETION;
    if (to == cudaMemoryTypeManaged && from == cudaMemoryTypeUnregistered) return AWAIT_COMPLETION;
    if (request->is_async || (to == cudaMemoryTypeDevice && from == cudaMemoryTypeDevice)) return AWAIT_NOTHING;
    return from == cudaMemoryTypeUnregistered ? AWAIT_EARLIER_WORK : AWAIT_COMPLETION;
}

static Operation *operation_for(const TransferRequest *request, Await await) {
    bool may_stage = runtime.device->kind == DEVICE_CPU && !request->is_set && !request->source.buffer &&
                     await == AWAIT_NOTHING && !request->is_replayed;
    uint64_t span = may_stage ? region_span(&request->source, request->extent) : 0;
    uint64_t staged = span <= MAX_BYTES_STAGED ? span : 0;
    Operation *operation = operation_new(request->is_set ? OPERATION_SET : OPERATION_COPY, staged);
    operation->call = api_call();
    operation->destination = request->destination;
    operation->source = request->source;
    operation->extent = request->extent;
    operation->pattern = request->pattern;
    operation->is_synchronous = !request->is_async;
    operation->source_is_staged = staged > 0;
    if (staged) memcpy(operation->payload, as_pointer(request->source.address), staged);
    return operation;
}

static bool is_one_row(Extent extent) { return extent.height == 1 && extent.depth == 1; }

static bool has_valid_pitch(const Region *region, Extent extent) {
    return (is_one_row(extent) && !region->pitch) || region->pitch >= extent.width;
}

static bool has_valid_pitches(const TransferRequest *request) {
    Extent extent = request->extent;
    if (request->is_set) return is_one_row(extent) || has_valid_pitch(&request->destination, extent);
    return has_valid_pitch(&request->destination, extent) && has_valid_pitch(&request->source, extent);
}

static cudaError_t validate(TransferRequest *request, End ends[2], bool is_for_later) {
    Extent extent = request->extent;
    if (request->direction > cudaMemcpyDefault) return cudaErrorInvalidMemcpyDirection;
    if (!has_valid_pitches(request))
        return check_bad_pitch(runtime.checker, request,
                               request->is_set || is_one_row(extent) ? cudaErrorInvalidValue
                                                                     : cudaErrorInvalidPitchValue);
    if (request->is_set) check_memset_value(runtime.checker, request);
    return check_ends(request, ends, is_for_later);
}

cudaError_t transfer_validate(TransferRequest *request) {
    if (extent_is_empty(request->extent))
        return api_explain(cudaErrorInvalidValue, _("a node of a graph cannot be of zero bytes"));
    TransferRequest located = *request;
    cudaError_t status = validate(&located, (End[2]){0}, true);
    memcpy(request->kept, located.kept, sizeof located.kept);
    return status;
}

cudaError_t transfer_request(TransferRequest request) {
    Stream *stream = stream_find(request.stream);
    if (!stream) return cudaErrorInvalidResourceHandle;
    if (!capture_intercepts(stream)) return transfer_in_stream(request, stream);
    bool is_captured = stream->capture && (request.is_async || request.is_set);
    if (extent_is_empty(request.extent) && (is_captured || capture_ignores_empty_call())) return cudaSuccess;
    if (!is_captured) return capture_refuse(stream);
    cudaError_t status = transfer_validate(&request);
    return status ? status : capture_add(stream, (NodeWork){.kind = WORK_TRANSFER, .transfer = request});
}

/* A call without Async that reaches into another device is ordered with that device's work too. */
static void order(Stream *stream, Operation *operation, const End ends[2], Goal *earlier) {
    int others[2];
    size_t count = 0;
    for (size_t i = 0; i < 2 && operation->is_synchronous; i++)
        if (ends[i].type == cudaMemoryTypeDevice && ends[i].region->buffer &&
            ends[i].region->buffer->device != stream->device)
            others[count++] = ends[i].region->buffer->device;
    for (size_t i = 0; i < count; i++) stream_follow_device(stream, others[i]);
    *earlier = stream_goal(stream);
    stream_order(stream, operation);
    for (size_t i = 0; i < count; i++) stream_lead_device(stream, others[i]);
}

/* A GPU's driver would read the memory at once, before earlier nodes have written it. */
static cudaError_t await_pageable_source(const Stream *stream) {
    runtime_unlock();
    cudaError_t status = runtime.device->wait((Milestone){.stream = stream->handle});
    runtime_lock();
    return status;
}

cudaError_t transfer_in_stream(TransferRequest request, Stream *stream) {
    End ends[2] = {0};
    if (extent_is_empty(request.extent)) return cudaSuccess;
    cudaError_t status = validate(&request, ends, false);
    if (status || extent_is_empty(request.extent)) return status;
    if (request.is_replayed && !request.is_set && ends[1].type == cudaMemoryTypeUnregistered &&
        runtime.device->kind == DEVICE_GPU)
        status = await_pageable_source(stream);
    if (status) return status;

    Await await = promised_wait(&request, ends);
    Operation *operation = operation_for(&request, await);
    Goal goal;
    order(stream, operation, ends, &goal);
    const Operation queued = *operation; /* the device frees it */
    runtime_notify((ProgramEvent){.kind = EVENT_SUBMITTING, .operation = operation});
    if (await == AWAIT_EARLIER_WORK) clock_join(&uploads, &stream->clock);
    if (await != AWAIT_EARLIER_WORK) clock_free(&goal.clock);
    if (await == AWAIT_COMPLETION) goal = stream_goal(stream);
    bool driver_waits = runtime.device->kind == DEVICE_GPU && !request.is_set && !request.is_async &&
                        stream->identity.kind == STREAM_LEGACY;
    status = runtime.device->submit(operation);
    if (status) return status;
    if (await == AWAIT_NOTHING) {
        host_side_note_queued(&queued, request.is_replayed);
        runtime_notify((ProgramEvent){.kind = EVENT_COPY_PENDING, .operation = &queued});
        return cudaSuccess;
    }
    if (!driver_waits || await == AWAIT_COMPLETION) return host_wait(&goal);
    host_learn(&goal.clock);
    clock_free(&goal.clock);
    return cudaSuccess;
}
