#include "core/changes.h"

static _Atomic Moment now, all_changed_at;
static atomic_bool is_all_untracked;

Moment changes_now(void) { return now; }

/* A write to a pool may reach any of its pieces, and a write to a piece changes the pool but no other piece. */
bool allocation_changed_after(Allocation *allocation, Moment moment) {
    const Buffer *buffer = buffer_of(allocation), *whole = buffer_whole(buffer_of(allocation));
    if (is_all_untracked || whole->changes.are_untracked || allocation_is_host_visible(allocation) ||
        allocation->kind == MEMORY_HEAP)
        return true;
    return all_changed_at > moment || whole->changes.last > moment || buffer->changes.last > moment ||
           buffer->changes.last_of_pieces > moment;
}

static void stamp(Buffer *buffer, Moment moment) {
    if (!buffer) {
        all_changed_at = moment;
        return;
    }
    buffer->changes.last = moment;
    if (buffer->pool) buffer->pool->changes.last_of_pieces = moment;
}

void changes_note(Allocation *allocation) { stamp(buffer_of(allocation), ++now); }

void changes_lose_track(Allocation *allocation) {
    if (allocation)
        buffer_whole(buffer_of(allocation))->changes.are_untracked = true;
    else
        is_all_untracked = true;
    now++;
}

static void note_launch(const LaunchResult *result) {
    Moment moment = ++now;
    if (!result || result->writes_unseen || result->found_errors || result->status != LAUNCH_OK) {
        stamp(NULL, moment);
        return;
    }
    FOR_EACH (footprint, result->footprints)
        if (footprint_writes(footprint)) stamp(buffer_of(footprint->allocation), moment);
}

void changes_note_operation(const Operation *operation, const LaunchResult *result) {
    switch (operation->kind) {
    case OPERATION_LAUNCH: note_launch(result); break;
    case OPERATION_COPY:
    case OPERATION_SET:
        if (operation->destination.buffer && !buffer_is_host_visible(operation->destination.buffer))
            stamp(operation->destination.buffer, ++now);
        break;
    case OPERATION_PREPARE:
    case OPERATION_WAKE:
    case OPERATION_REST:
    case OPERATION_FREE: stamp(operation->buffer, ++now); break;
    case OPERATION_POOL_MARK: now++; break;
    case OPERATION_HOST_FUNCTION: stamp(NULL, ++now); break; /* heddle's own may write a variable */
    default: break;
    }
}
