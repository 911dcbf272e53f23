/* workspace.c - the memory that launches take turns to use: on the device for their shadows, and on the host for what
 * they are given and give back. */
#include "check/gpu/context.h"

enum { MIN_WORKSPACE_BYTES = 64 << 10, MAX_SPARE_BYTES = 32 << 20 };
enum { MIN_STAGING_BYTES = 2 << 20 };

static bool is_free(const Workspace *workspace, const void *stream) {
    return (stream && workspace->stream == stream) || has_ended(workspace->user);
}

static bool reuse(GpuChecker *checker, const void *stream, uint64_t bytes) {
    if (bytes <= checker->workspace.bytes && is_free(&checker->workspace, stream)) return true;
    FOR_EACH (other, checker->other_workspaces) {
        if (bytes > other->bytes || !is_free(other, stream)) continue;
        Workspace found = *other;
        *other = checker->workspace;
        checker->workspace = found;
        return true;
    }
    return false;
}

static void give_up_workspaces(GpuChecker *checker, const void *stream) {
    if (checker->workspace.address) VEC_ADD(checker->other_workspaces, checker->workspace);
    checker->workspace = (Workspace){0};
    size_t kept = 0;
    FOR_EACH (other, checker->other_workspaces) {
        if (!is_free(other, stream))
            checker->other_workspaces.items[kept++] = *other;
        else if (other->address)
            VEC_ADD(checker->spent, other->address);
    }
    checker->other_workspaces.count = kept;
}

static void release_spent(GpuChecker *checker) {
    FOR_EACH (address, checker->spent) checker->machine->release(*address);
    checker->spent.count = 0;
}

/* Streams have one each only while those are small. A large one goes before its successor comes, unless the device may
 * be waiting for the host, since releasing waits for the device. */
bool workspace_find(GpuChecker *checker, void *stream, uint64_t bytes) {
    if (reuse(checker, stream, bytes)) return true;
    uint64_t total = bytes + checker->workspace.bytes;
    FOR_EACH (other, checker->other_workspaces) total += other->bytes;
    if (total > MAX_SPARE_BYTES) gpu_checker_settle(checker, UINT64_MAX);
    if (reuse(checker, stream, bytes)) return true;
    if (total > MAX_SPARE_BYTES && !checker->machine->may_be_held_up() && !checker->has_untracked &&
        !inflight_may_be_waiting(checker)) {
        give_up_workspaces(checker, stream);
        release_spent(checker);
    }
    uint64_t roomy = MAX(bytes + MIN(bytes, MAX_SPARE_BYTES), MIN_WORKSPACE_BYTES);
    uint64_t address = checker->machine->allocate(roomy);
    if (!address) return false;
    give_up_workspaces(checker, stream);
    checker->workspace = (Workspace){.address = address, .bytes = roomy};
    return true;
}

void gpu_checker_forget_streams(GpuChecker *checker) {
    gpu_checker_make_way(checker);
    gpu_checker_flush(checker);
    checker->workspace.stream = NULL;
    FOR_EACH (other, checker->other_workspaces) other->stream = NULL;
    FOR_EACH (hold, checker->holds) hold->stream = NULL;
}

void gpu_checker_tidy(GpuChecker *checker, bool all) {
    if (all) gpu_checker_settle(checker, UINT64_MAX);
    if (gpu_checker_has_pending(checker) || inflight_may_be_waiting(checker)) return;
    if (all) give_up_workspaces(checker, NULL);
    if (all) mirrors_give_up_spares(checker);
    release_spent(checker);
}

/* It is handed out from one end, and starts again when nothing uses it. Outgrown memory stays mapped. */
bool staging_take(GpuChecker *checker, InFlight *inflight, uint64_t bytes) {
    Staging *all = &checker->staging;
    bytes = ROUND_UP(bytes, _Alignof(DeviceObject));
    if (checker->staged_bytes + bytes > all->size) gpu_checker_settle(checker, UINT64_MAX);
    if (checker->staged_bytes + bytes > all->size) {
        Staging larger = {.size = MAX(MIN_STAGING_BYTES, 2 * bytes)};
        larger.bytes = checker->machine->map(larger.size, &larger.address);
        if (!larger.bytes) return false;
        *all = larger;
        checker->staged_bytes = 0;
    }
    inflight->staging = (Staging){all->bytes + checker->staged_bytes, all->address + checker->staged_bytes, bytes};
    checker->staged_bytes += bytes;
    checker->staging_users++;
    return true;
}

void staging_release(GpuChecker *checker, InFlight *inflight) {
    if (inflight->staging.size && !--checker->staging_users) checker->staged_bytes = 0;
    inflight->staging = (Staging){0};
}
