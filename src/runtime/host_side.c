#include "runtime/host_side.h"

#include "core/heap_bypass.h"
#include "core/host_heap.h"
#include "diag/unchecked.h"
#include "options/groups.h"
#include "os/i18n.h"
#include "os/system.h"
#include "runtime/runtime.h"
#include "runtime/stream.h"

#include <unistd.h>

/* One that uses a block of the heap. */
typedef struct {
    uint64_t block;
    Epoch epoch;
    CallSite call;
} QueuedCopy;

static VEC(QueuedCopy) queued;

static void forget_finished_copies(void) {
    const Clock *known = host_clock();
    size_t kept = 0;
    FOR_EACH (copy, queued)
        if (!clock_covers(known, copy->epoch)) queued.items[kept++] = *copy;
    queued.count = kept;
}

/* A host function runs after the copies before it, and may not wait. */
static void before_free(uint64_t block) {
    if (api_thread.in_host_function || api_thread.in_driver || api_thread.depth || runtime.process != getpid()) return;
    runtime_lock();
    forget_finished_copies();
    FOR_EACH (copy, queued) {
        if (copy->block != block || runtime.ever_failed) continue;
        check_early_host_free(runtime.checker, copy->call);
        Goal idle = device_goal();
        host_wait(&idle);
        break;
    }
    runtime_unlock();
}

static void note_side(const Operation *copy, const Region *region) {
    HeapBlock block;
    if (!host_heap_find(region->address, &block) || block.is_freed) return;
    host_heap_watch(block.base, before_free);
    if (queued.count == queued.capacity) forget_finished_copies();
    VEC_ADD(queued, (QueuedCopy){block.base, copy->epoch, copy->call});
}

static bool is_registered(const Region *region) {
    return region->buffer && region->buffer->allocation.kind == MEMORY_REGISTERED;
}

void host_side_note_queued(const Operation *copy, bool is_replayed) {
    if (!(runtime.checks & CHECK_MEMORY) || copy->kind != OPERATION_COPY) return;
    if (is_registered(&copy->destination)) note_side(copy, &copy->destination);
    if (is_registered(&copy->source) || (is_replayed && !copy->source.buffer)) note_side(copy, &copy->source);
}

/* Whole rows of the first slice, or a part of the first row. */
static Extent part_that_fits(const Region *region, Extent extent, uint64_t room) {
    if (room < extent.width) return (Extent){room, 1, 1};
    return (Extent){extent.width, region->pitch ? MIN(extent.height, ((room - extent.width) / region->pitch) + 1) : 1,
                    1};
}

bool host_side_check(TransferRequest *request, unsigned side, bool is_for_later) {
    const Region *region = side ? &request->source : &request->destination;
    if (!(runtime.checks & (CHECK_API | CHECK_MEMORY))) return false;
    uint64_t span = region_span(region, request->extent);
    HostObject object = request->kept[side];
    /* A block may have grown in place. */
    object.is_gone = request->is_replayed && host_object_has_ended(&object, region->address);
    if (!request->is_replayed || (object.kind == HOST_BLOCK && !object.is_gone))
        object = host_object_at(region->address, span, is_for_later);
    if (is_for_later) request->kept[side] = object;
    if (is_for_later && object.kind == HOST_BLOCK) host_heap_watch(object.base, before_free);
    uint64_t room = object.is_gone ? 0 : object.base + object.size - region->address;
    if (!object.kind || span <= room || !(runtime.checks & (object.is_gone ? CHECK_MEMORY : CHECK_API))) return false;
    if (object.kind == HOST_BLOCK && heap_is_bypassed()) {
        unchecked_note(NULL, _("copies of the host's heap, since a library allocates out of heddle's sight"));
        return false;
    }
    bool is_mapped = range_is_mapped(region->address, span);
    check_bad_host_side(runtime.checker, request, side, &object, is_mapped);
    if (object.kind != HOST_BLOCK) room = 0; /* the variable may be a pointer, and not be meant at all */
    if (!side || !is_mapped) request->extent = part_that_fits(region, request->extent, room);
    return true;
}
