#include "runtime/checks/ledger.h"

#include "runtime/checks/blame.h"
#include "runtime/checks/history.h"

#include <string.h>

enum { MOST_ROWS = 4096 }; /* of a pitched copy that are compared with other streams' */

static bool has_strangers;

History *history_of(Buffer *buffer) {
    if (!buffer->history) buffer->history = xcalloc(1, sizeof *buffer->history);
    return buffer->history;
}

void ledger_excuse(Buffer *buffer) {
    init_map_fill(&buffer->allocation.init);
    unread_consume(buffer);
}

static void excuse_all(bool as_written) {
    Allocations all = allocations_live();
    FOR_EACH (allocation, all) (as_written ? ledger_excuse : unread_consume)(buffer_of(*allocation));
    VEC_FREE(all);
}

void ledger_expect_strangers(void) {
    has_strangers = true;
    unwritten_excuse_all();
    excuse_all(true);
}

static ByteRanges bytes_of(const Region *region, Extent extent) {
    ByteRanges bytes = {0};
    uint64_t span = region_span(region, extent);
    if (span == extent_bytes(extent)) extent = (Extent){span, 1, 1};
    for (uint64_t row = 0; row < MIN(extent.height * extent.depth, MOST_ROWS); row++) {
        uint64_t begin = region->offset + region_row(region, extent, row);
        if (!bytes.count || begin >= VEC_LAST(bytes).end) VEC_ADD(bytes, (ByteRange){begin, begin + extent.width});
    }
    return bytes;
}

static void enter_region(const Operation *operation, const Region *region, UseMode mode) {
    if (!region->buffer) return;
    unread_consume(region->buffer);
    races_enter(region->buffer, operation, mode, bytes_of(region, operation->extent), false);
    if (mode == USE_WRITE)
        history_of(region->buffer)->last_writer =
            (Writer){.call = operation->call, .bytes = extent_bytes(operation->extent)};
}

/* What a faulty launch leaves behind says nothing new, and nor does another use of a stray pointer that it was given.
 */
static void excuse_launch(const Operation *launch, const LaunchResult *result) {
    if (result->lost_stores) unwritten_excuse_all();
    FOR_EACH (footprint, result->footprints) ledger_excuse(buffer_of(footprint->allocation));
    for (size_t at = 0; at + sizeof(uint64_t) <= launch->traits->argument_bytes; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, launch->payload + at, sizeof word);
        Buffer *buffer = buffer_of(allocation_find(word));
        if (buffer && !buffer->retired)
            ledger_excuse(buffer);
        else
            blame_pointer(word);
    }
}

static void enter_launch(const Operation *launch, LaunchResult *result) {
    if (result->reads_unseen || result->writes_unseen) excuse_all(result->writes_unseen);
    if (result->found_errors || result->status != LAUNCH_OK)
        excuse_launch(launch, result);
    else
        unread_enter_launch(launch, result);
    FOR_EACH (footprint, result->footprints) {
        Buffer *buffer = buffer_of(footprint->allocation);
        if (buffer->retired || buffer->allocation.kind == MEMORY_HEAP) continue;
        if (!(launch->reachable >> buffer->device & 1)) peers_check_use(launch, footprint);
        if (footprint_writes(footprint))
            history_of(buffer)->last_writer =
                (Writer){launch->call, launch->traits->name, launch->launch.grid, launch->launch.block, 0};
        ByteRanges *by_mode[] = {
            [USE_READ] = &footprint->read, [USE_WRITE] = &footprint->written, [USE_ATOMIC] = &footprint->updated};
        for (size_t mode = COUNT_OF(by_mode); mode-- > 0;) {
            races_enter(buffer, launch, (UseMode)mode, *by_mode[mode], result->talks_to_host);
            *by_mode[mode] = (ByteRanges){0};
        }
    }
}

static void enter_free(const Operation *operation) {
    Buffer *buffer = operation->buffer;
    if (!buffer->history) return;
    if (operation->is_stream_ordered && !has_strangers) races_check_free(operation);
    unread_abandon(buffer);
    races_forget(buffer->history);
    free(buffer->history);
    buffer->history = NULL;
}

void ledger_enter(const Operation *operation, LaunchResult *result) {

    if (has_strangers && operation->kind != OPERATION_FREE) return;
    switch (operation->kind) {
    case OPERATION_LAUNCH:
        if (result) enter_launch(operation, result);
        break;
    case OPERATION_COPY:
    case OPERATION_SET:
        enter_region(operation, &operation->source, USE_READ);
        enter_region(operation, &operation->destination, USE_WRITE);
        unwritten_enter_transfer(operation);
        break;
    case OPERATION_REST:
    case OPERATION_FREE: enter_free(operation); break;
    case OPERATION_HOST_TOUCH:
        races_check_host_touch(operation);
        ledger_excuse(operation->buffer);
        break;
    case OPERATION_EXCUSE: ledger_excuse(operation->buffer); break;
    default: break;
    }
}
