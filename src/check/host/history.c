/* history.c - follows every operation, in order, for the checks that look at more than one. */
#include "check/host/context.h"
#include "check/host/words.h"
#include "diag/unchecked.h"

History *history_of(Buffer *buffer) {
    if (!buffer->history) buffer->history = xcalloc(1, sizeof *buffer->history);
    return buffer->history;
}

void mark_as_written(Buffer *buffer) {
    init_map_fill(&buffer->allocation.init);
    unread_consume(buffer);
}

static void for_all_buffers(void (*visit)(Buffer *buffer)) {
    Allocations all = allocations_live();
    FOR_EACH (allocation, all) visit(buffer_of(*allocation));
    VEC_FREE(all);
}

void mark_all_as_written(void) { for_all_buffers(mark_as_written); }

static void mark_written_after_error(Buffer *buffer, const char *kernel) {
    uint64_t size = buffer->allocation.size;
    if (!buffer->freed && buffer->allocation.kind != MEMORY_HEAP &&
        init_map_next(&buffer->allocation.init, 0, size, false) < size)
        history_of(buffer)->faulty_kernel = kernel;
    mark_as_written(buffer);
}

/* The faulty kernel's own later reads are no news. `reader` is NULL for a call. */
static void note_read_after_error(Buffer *buffer, const char *reader) {
    const char *kernel = history_of(buffer)->faulty_kernel;
    if (!kernel || kernel == reader) return;
    buffer->history->faulty_kernel = NULL;
    unchecked_note(
        kernel,
        phrase_of(_("unwritten bytes of %s after the error in kernel `%s`"), buffer_name(buffer).text, kernel).text);
}

void history_add(HostChecker *c, const Operation *operation, Buffer *buffer, Use use, uint64_t count) {
    unread_consume(buffer);
    if (use.mode == USE_READ) note_read_after_error(buffer, NULL);
    if (use.mode == USE_WRITE && count == buffer->allocation.size) history_of(buffer)->faulty_kernel = NULL;
    races_enter(c, buffer, operation, use);
    if (use.mode == USE_WRITE) history_of(buffer)->last_write = (LastWrite){.call = operation->call, .bytes = count};
}

static void enter_region(HostChecker *c, const Operation *operation, const Region *region, UseMode mode) {
    if (!region->buffer) return;
    Use use = {.mode = mode};
    Extent extent = operation->extent;
    ByteRange row = {region->offset, region->offset + extent.width};
    Repeat repeats[] = {{(int64_t)region->pitch, extent.height}, {(int64_t)region->slice_pitch, extent.depth}};
    strided_set_add(&use.bytes, &(ByteRanges){&row, 1, 1}, repeats, COUNT_OF(repeats));
    history_add(c, operation, region->buffer, use, extent_bytes(extent));
}

/* What a faulty launch leaves behind says nothing new, and nor does another use of a bad pointer that it was given. */
static void mark_outputs_written(HostChecker *c, const Operation *launch, const LaunchResult *result) {
    if (result->lost_stores) c->lost_stores_in = inbox_round() + 1;
    FOR_EACH (footprint, result->footprints)
        mark_written_after_error(buffer_of(footprint->allocation), launch->traits->name);
    for (size_t at = 0; at + sizeof(uint64_t) <= launch->traits->argument_bytes; at += sizeof(uint64_t)) {
        uint64_t word = launch_argument(&launch->launch, (uint32_t)at);
        Buffer *buffer = buffer_of(allocation_find(word));
        if (buffer && !buffer->retired)
            mark_written_after_error(buffer, launch->traits->name);
        else
            is_known_bad_pointer(c, word);
    }
}

static bool is_followed(const Buffer *buffer) { return !buffer->retired && buffer->allocation.kind != MEMORY_HEAP; }

static void hand_over(HostChecker *c, const Operation *launch, Buffer *buffer, StridedSet *bytes, UseMode mode,
                      bool is_vague, Signalling signalling) {
    if (strided_set_is_empty(bytes)) return;
    races_enter(c, buffer, launch,
                (Use){.mode = mode, .bytes = *bytes, .is_vague = is_vague, .signalling = signalling});
    *bytes = (StridedSet){0};
}

static void enter_uses(HostChecker *c, const Operation *launch, Footprint *footprint, UseMode mode,
                       Signalling signalling) {
    Buffer *buffer = buffer_of(footprint->allocation);
    StridedSet *sure[] = {[USE_POLL] = &footprint->polled,
                          [USE_ATOMIC] = &footprint->updated,
                          [USE_SIGNAL] = &footprint->signalled,
                          [USE_WRITE] = &footprint->written,
                          [USE_READ] = &footprint->read};
    hand_over(c, launch, buffer, sure[mode], mode, false, signalling);
    if (mode != USE_READ && mode != USE_WRITE && mode != USE_ATOMIC) return;
    StridedSet *unsure = mode == USE_READ    ? &footprint->maybe_read
                         : mode == USE_WRITE ? &footprint->maybe_written
                                             : &footprint->maybe_updated;
    bool is_listed = launch->launch.concurrent || buffer_is_host_visible(buffer);
    if (!is_listed && (mode == USE_READ ? footprint->may_read : mode == USE_WRITE && footprint->may_write))
        *unsure = strided_set_of((ByteRange){0, buffer->allocation.size});
    hand_over(c, launch, buffer, unsure, mode, true, signalling);
}

static void enter_unwatched(HostChecker *c, const Operation *launch, Buffer *buffer) {
    Operation touch = {.epoch = launch->epoch, .after = launch->known, .buffer = buffer};
    touch.length = buffer->allocation.size;
    touch.is_write = touch.is_unseen = true;
    races_check_host_touch(c, &touch);
}

/* For a launch that had no peer access to the device of this memory. */
static void check_peer_use(const HostChecker *c, const Operation *launch, const Footprint *footprint) {
    const Buffer *buffer = buffer_of(footprint->allocation);
    bool writes = footprint_writes(footprint);
    bool reads = !strided_set_is_empty(&footprint->read) || !strided_set_is_empty(&footprint->polled);
    if (buffer->allocation.kind != MEMORY_DEVICE || buffer->is_open_to_peers || (!writes && !reads)) return;
    const char *kernel = launch->traits->name;
    Finding *finding = finding_new(KIND_INVALID_POINTER, place_of(launch->call, kernel),
                                   writes ? _("kernel `%s` runs on device %d, but writes %s, which is on device %d")
                                          : _("kernel `%s` runs on device %d, but reads %s, which is on device %d"),
                                   kernel, launch->device, buffer_name(buffer).text, buffer->device);
    finding_fact(finding, "note", _("without peer access, CUDA says \"an illegal memory access was encountered\""));
    relate_buffer(finding, buffer);
    finding_help(finding, _("call %sSetDevice(%d) before the launch, or %sDeviceEnablePeerAccess(%d, 0) on device %d"),
                 api_name(c), buffer->device, api_name(c), buffer->device, launch->device);
    finding_submit(finding, NULL);
}

static void note_writer(LastWrite *write, const Operation *launch) {
    bool is_repeat = write->function == launch->traits->function && is_same_line(write->call.at, launch->call.at) &&
                     dim3_volume(write->grid) == dim3_volume(launch->launch.grid);
    *write = (LastWrite){.call = launch->call,
                         .kernel = launch->traits->name,
                         .grid = launch->launch.grid,
                         .block = launch->launch.block,
                         .function = launch->traits->function,
                         .follows_others = write->follows_others || (write->call.name && !is_repeat)};
}

static void enter_launch(HostChecker *c, const Operation *launch, LaunchResult *result) {
    if (result->reads_unseen || result->writes_unseen)
        for_all_buffers(result->writes_unseen ? mark_as_written : unread_consume);
    if (result->found_errors || result->status != LAUNCH_OK)
        mark_outputs_written(c, launch, result);
    else
        unread_enter_launch(c, launch, result);
    FOR_EACH (footprint, result->footprints) {
        Buffer *buffer = buffer_of(footprint->allocation);
        if (!is_followed(buffer)) continue;
        if (!(launch->reachable >> buffer->device & 1)) check_peer_use(c, launch, footprint);
        if (footprint->may_read) note_read_after_error(buffer, launch->traits->name);
        if (footprint_writes(footprint)) note_writer(&history_of(buffer)->last_write, launch);
        if (buffer_whole(buffer)->watch.last_given < launch->epoch.number &&
            (footprint->may_read || footprint_writes(footprint)))
            buffer_whole(buffer)->watch.is_reached = true;
    }
    FOR_EACH (early, result->early)
        if (is_followed(buffer_of(early->allocation))) races_check_early_use(c, launch, early);
    for (UseMode mode = 0; mode < USE_MODES; mode++)
        FOR_EACH (footprint, result->footprints)
            if (is_followed(buffer_of(footprint->allocation)))
                enter_uses(c, launch, footprint, mode, result->signalling);
    FOR_EACH (footprint, result->footprints) {
        Buffer *buffer = buffer_whole(buffer_of(footprint->allocation));
        if (buffer_is_host_visible(buffer) && buffer->watch.last_launch < launch->epoch.number)
            enter_unwatched(c, launch, buffer);
    }
}

static void enter_free(HostChecker *c, const Operation *operation) {
    Buffer *buffer = operation->buffer;
    untouched_end(c, buffer);
    if (!buffer->history) return;
    if (operation->is_stream_ordered && !c->has_untracked_work) races_check_free(c, operation);
    unread_abandon(c, buffer);
    uses_free(&buffer->history->uses);
    free(buffer->history);
    buffer->history = NULL;
}

void history_enter(HostChecker *c, const Operation *operation, LaunchResult *result) {
    if (c->has_untracked_work && operation->kind != OPERATION_FREE) return;
    switch (operation->kind) {
    case OPERATION_LAUNCH:
        if (result) enter_launch(c, operation, result);
        break;
    case OPERATION_COPY:
    case OPERATION_SET:
        enter_region(c, operation, &operation->source, USE_READ);
        enter_region(c, operation, &operation->destination, USE_WRITE);
        unwritten_enter_transfer(c, operation);
        break;
    case OPERATION_REST:
    case OPERATION_FREE: enter_free(c, operation); break;
    case OPERATION_HOST_TOUCH:
        races_check_host_touch(c, operation);
        if (!operation->is_unseen) mark_as_written(operation->buffer);
        break;
    case OPERATION_MARK_WRITTEN: mark_as_written(operation->buffer); break;
    default: break;
    }
}
