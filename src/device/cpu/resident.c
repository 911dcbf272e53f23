/* resident.c - memory for running blocks. Shared and local memory lie in the middle of a wide inaccessible range, so
 * that a wild index faults, as on a GPU, instead of damaging the program. */
#include "base/sanitizers.h"
#include "check/prove/proof.h"
#include "device/cpu/observing.h"
#include "device/cpu/run.h"
#include "os/capacity.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#define WIDEST_RANGE (1ULL << 38)
enum { NARROWEST_RANGE = 1 << 23, GUARD_BYTES = 64 << 10, MARGIN_BYTES = 4096, VECTOR_REACH = 256, FRESH_BYTE = 0xcd };
enum { MOST_SPOILT_BYTES = 16 << 10 };

static struct {
    pthread_mutex_t lock;
    uint8_t *next, *end;
} range = {PTHREAD_MUTEX_INITIALIZER, NULL, NULL};

/* Only its middle half is used. `ulimit -v` counts all of it, so then it is narrow, and another may follow. */
static void reserve_range(size_t needed) {
    size_t least = MAX(NARROWEST_RANGE, ROUND_UP(2 * needed, 4ULL * GUARD_BYTES)), size = WIDEST_RANGE;
    for (uint64_t most = thread_sanitizer_is_loaded() ? size / 16 : addresses_left() / 32; size > most;) size /= 2;
    for (size = MAX(size, least);; size = MAX(size / 4, least)) {
        uint8_t *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start == MAP_FAILED && size == least) out_of_memory();
        if (start == MAP_FAILED) continue;
        range.next = start + size / 4;
        range.end = start + size / 4 * 3;
        return;
    }
}

static uint8_t *guarded_memory(size_t size) {
    pthread_mutex_lock(&range.lock);
    if (size + GUARD_BYTES > (uintptr_t)range.end - (uintptr_t)range.next) reserve_range(size + GUARD_BYTES);
    uint8_t *memory = range.next;
    if (mprotect(memory, size, PROT_READ | PROT_WRITE) != 0) out_of_memory();
    range.next += size + GUARD_BYTES;
    pthread_mutex_unlock(&range.lock);
    return memory;
}

static void provide_memory(Resident *r, size_t memory_bytes, size_t state_bytes) {
    if (memory_bytes > r->memory_bytes) {
        if (r->memory) madvise(r->memory, r->memory_bytes, MADV_DONTNEED);
        r->memory_bytes = ROUND_UP(MAX(memory_bytes, 2 * r->memory_bytes), GUARD_BYTES);
        r->memory = guarded_memory(r->memory_bytes);
    }
    if (state_bytes > r->state_bytes) {
        free(r->context.warps);
        r->state_bytes = state_bytes;
        r->context.warps = aligned_alloc(_Alignof(Warp), state_bytes);
        if (!r->context.warps) out_of_memory();
        memset(r->context.warps, 0, state_bytes);
    }
}

static size_t shared_bytes(const Execution *run) { return run->kernel->dynamic_offset + run->launch->dynamic_shared; }

/* Unchecked code does not fill its longer arrays with garbage. They hold this, or what the same kernel left there. */
static void spoil_frames(Resident *r, const Execution *run) {
    const KernelInfo *info = run->code->info;
    if (r->spoilt_for == info) return;
    r->spoilt_for = info;
    for (uint32_t warp = 0; warp < (info->has_pauses ? run->warps : 1); warp++)
        memset(r->context.locals + warp * r->context.local_stride, FRESH_BYTE,
               (size_t)MIN(info->frame_bytes, MOST_SPOILT_BYTES) * WARP_SIZE);
}

static void prepare(Resident *r, Execution *run) {
    const KernelInfo *info = run->code->info;
    const Launch *launch = run->launch;
    size_t shared = ROUND_UP(shared_bytes(run), MARGIN_BYTES) + MARGIN_BYTES, locals = run->stack_bytes * WARP_SIZE;
    provide_memory(r, MARGIN_BYTES + shared + locals * (info->has_pauses ? run->warps : 1) + MARGIN_BYTES,
                   (size_t)info->warp_bytes * run->warps);
    r->context = (BlockContext){.arguments = launch->arguments,
                                .variables = run->kernel->module->addresses,
                                .device_offset = device_offset(),
                                .large_buffers = run->large_buffers,
                                .privatised_buffers = run->privatised_buffers,
                                .grid = launch->grid,
                                .block = launch->block,
                                .threads = run->threads,
                                .proved = run->proof ? run->proof->origins : 0,
                                .dynamic_shared = launch->dynamic_shared,
                                .multiprocessor = r->worker->index % MULTIPROCESSORS,
                                .shared = r->memory + MARGIN_BYTES,
                                .warps = r->context.warps,
                                .locals = r->memory + MARGIN_BYTES + shared,
                                .local_stride = info->has_pauses ? locals : 0,
                                .stack_bytes = run->stack_bytes,
                                .hooks = kernel_hooks,
                                .exchange = &r->worker->exchange,
                                .interrupt = &stop_request};
    /* A masked load whose idle lanes lie in a page that was never touched takes hundreds of cycles. */
    memset(r->context.shared - VECTOR_REACH, FRESH_BYTE, shared_bytes(run) + 2 * VECTOR_REACH);
    spoil_frames(r, run);
    r->checker =
        run->checker ? block_checker_new(run->checker, r->worker->index, r->context.shared, r->context.exchange) : NULL;
    if (r->checker) r->context.limits = block_checker_limits(r->checker);
    if (r->checker) checker_bounds(run->checker, r->context.bounds);
    r->prepared_for = run->serial;
}

static void start_groups(Resident *r, const Execution *run) {
    for (uint32_t index = 0; index < run->warps; index++) {
        Warp *warp = resident_warp(r, index);
        warp->leaders = 1;
        *warp_group(warp, run->code->info, 0) = (Group){.mask = warp_initial_mask(run->threads, index)};
    }
    memset(r->arrived, 0, sizeof r->arrived);
    r->has_diverged = false;
    r->cycle = (Cycle){0};
}

Resident *resident_start(Worker *worker, uint64_t number) {
    Execution *run = worker->run;
    if (worker->running == worker->residents.count) {
        VEC_ADD(worker->residents, xcalloc(1, sizeof(Resident)));
        VEC_LAST(worker->residents)->worker = worker;
    }
    Resident *r = worker->residents.items[worker->running++];
    bool is_next =
        r->prepared_for == run->serial && number == r->number + 1 && r->context.index.x + 1 < run->launch->grid.x;
    if (r->prepared_for != run->serial) prepare(r, run);
    r->number = number;
    r->fault_count = 0;
    r->cluster = NULL;
    if (is_next)
        r->context.index.x++;
    else
        r->context.index = dim3_position(run->launch->grid, number);
    if (run->code->step) start_groups(r, run);
    /* What a faulty kernel finds there must not depend on which block came before. */
    if (run->code->variant.flags & VARIANT_TAINT || run->follows & FOLLOW_UNWRITTEN)
        memset(r->context.shared, FRESH_BYTE, shared_bytes(run));
    if (run->observer) observe_block(r);
    if (r->checker) check_block_start(r->checker, number);
    return r;
}
