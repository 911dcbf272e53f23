#include "runtime/checks/watch.h"

#include "cpu/address_space.h"
#include "cpu/queue.h"
#include "runtime/checks/ledger.h"
#include "runtime/handlers.h"
#include "runtime/site.h"
#include "runtime/state.h"
#include "runtime/stream.h"

#include <sys/mman.h>
#include <unistd.h>

/* These bound the mappings and the time that watching costs. Past one, a touch is missed. */
enum { MOST_WATCHES = 256, MOST_UNTOUCHED = 1024, MOST_FAULTS = 64, MOST_MANAGED = 32 };
enum { OPEN = PROT_READ | PROT_WRITE };

typedef struct {
    Buffer *buffer;
    ByteRange pages; /* addresses */
    int protection;
    Stamp stamp;
} Watch;

static VEC(Watch) watches;
static Buffers managed; /* which a kernel may reach through a pointer that it loads */
static atomic_uint untouched_count;
static atomic_bool ever_protected;

static uint64_t page_size(void) { return (uint64_t)sysconf(_SC_PAGESIZE); }

static void protect(ByteRange pages, int protection) {
    if (protection != OPEN) ever_protected = true;
    if (pages.begin < pages.end) protect_pages(pages.begin, pages.end - pages.begin, protection);
}

/* The pages under these bytes that hold nothing but the buffer, or its pool. */
static ByteRange pages_of(const Buffer *buffer, uint64_t offset, uint64_t length) {
    offset += piece_offset(buffer);
    if (buffer->pool) buffer = buffer->pool;
    uint64_t page = page_size();
    uint64_t base = buffer->host_base;
    ByteRange pages = {(base + offset) / page * page, ROUND_UP(base + offset + length, page)};
    if (buffer->slot.owns_pages) return pages;
    return (ByteRange){MAX(pages.begin, ROUND_UP(base, page)),
                       MIN(pages.end, (base + buffer->allocation.size) / page * page)};
}

static ByteRange all_pages(const Buffer *buffer) { return pages_of(buffer, 0, buffer->allocation.size); }

/* Sets the protection of these pages from the watches that remain. */
static void refresh(const Buffer *buffer, ByteRange pages) {
    if (buffer->watch.untouched) return;
    protect(pages, OPEN);
    static const int weakest_first[] = {PROT_READ, PROT_NONE};
    for (size_t i = 0; i < COUNT_OF(weakest_first); i++)
        FOR_EACH (watch, watches)
            if (watch->buffer == buffer && watch->protection == weakest_first[i])
                protect((ByteRange){MAX(pages.begin, watch->pages.begin), MIN(pages.end, watch->pages.end)},
                        watch->protection);
}

static bool is_on_cpu(void) { return runtime.device->kind == DEVICE_CPU; }

/* A GPU's driver protects the pages of managed memory itself. */
static bool can_watch(const Buffer *buffer, unsigned groups) {
    return runtime.checks & groups && (is_on_cpu() ? buffer_is_host_visible(buffer) : buffer_is_on_host(buffer));
}

/* A GPU does not use the host's page tables, and the CPU has a second mapping of all else. */
static bool shares_mapping(const Buffer *buffer) { return buffer->allocation.kind == MEMORY_REGISTERED && is_on_cpu(); }

static bool end_untouched(Buffer *buffer) {
    bool was_untouched = atomic_exchange(&buffer->watch.untouched, false);
    untouched_count -= was_untouched;
    return was_untouched;
}

void watch_until_touched(Buffer *buffer) {
    if (can_watch(buffer, CHECK_RACE) && managed.count < MOST_MANAGED) VEC_ADD(managed, buffer);
    if (!can_watch(buffer, CHECK_INIT | CHECK_API) || !buffer->slot.owns_pages || untouched_count >= MOST_UNTOUCHED ||
        !handlers_stay_in_front())
        return;
    untouched_count++;
    buffer->host_base = buffer->allocation.base;
    buffer->watch.untouched = buffer->watch.used = true;
    if (runtime.checks & CHECK_INIT) init_map_start_unwritten(&buffer->allocation.init, buffer->allocation.size);
    protect(all_pages(buffer), PROT_NONE);
}

static void add_watch(Watch added) {
    Buffer *buffer = added.buffer;
    if (added.pages.begin >= added.pages.end || buffer->watch.mapped) return;
    Watch *same = NULL;
    FOR_EACH (watch, watches)
        if (watch->buffer == buffer && watch->stamp.lane == added.stamp.lane && watch->protection == added.protection &&
            watch->pages.begin == added.pages.begin && watch->pages.end == added.pages.end)
            same = watch;
    if (same) same->stamp = added.stamp;
    bool is_shared = shares_mapping(buffer);
    if (same && !buffer->watch.faults && !is_shared) return;
    if ((!same && watches.count == MOST_WATCHES) || !handlers_stay_in_front() || (is_shared && !queue_settle())) return;
    if (!same) VEC_ADD(watches, added);
    buffer->watch.used = true;
    buffer->watch.faults = 0;
    refresh(buffer, is_shared ? all_pages(buffer) : added.pages);
}

void watch_launch(const Operation *launch) {
    if (!(runtime.checks & CHECK_RACE)) return;
    Buffers given = launch_buffers(launch);
    for (size_t i = 0; i < managed.count && launch->traits->loads_pointers; i++) VEC_ADD(given, managed.items[i]);
    FOR_EACH (buffer, given)
        if (can_watch(*buffer, CHECK_RACE))
            add_watch((Watch){buffer_whole(*buffer), pages_of(*buffer, 0, (*buffer)->allocation.size), PROT_NONE,
                              launch->stamp});
    VEC_FREE(given);
}

void watch_region(const Region *region, Extent extent, bool device_writes, Stamp stamp) {
    Buffer *buffer = region->buffer;
    if (!buffer || buffer->freed || !can_watch(buffer, CHECK_RACE)) return;
    add_watch((Watch){buffer_whole(buffer), pages_of(buffer, region->offset, region_span(region, extent)),
                      device_writes ? PROT_NONE : PROT_READ, stamp});
}

void watch_release(const Clock *host) {
    for (size_t i = watches.count; i-- > 0;) {
        Watch watch = watches.items[i];
        if (!clock_covers(host, watch.stamp)) continue;
        watches.items[i] = watches.items[--watches.count];
        refresh(watch.buffer, watch.pages);
    }
}

static void open_buffer(const Buffer *buffer) {
    for (size_t i = watches.count; i-- > 0;)
        if (watches.items[i].buffer == buffer) watches.items[i] = watches.items[--watches.count];
    if (buffer->watch.used) protect(all_pages(buffer), OPEN);
}

void watch_forget(Buffer *buffer) {
    for (size_t i = managed.count; i-- > 0;)
        if (managed.items[i] == buffer) managed.items[i] = managed.items[--managed.count];
    /* The ledger may yet ask whether it was untouched when an earlier launch ran. */
    untouched_count -= buffer->watch.untouched;
    open_buffer(buffer);
}

void watch_suspend(Buffer *buffer) {
    if (buffer) buffer = buffer_whole(buffer);
    if (buffer && shares_mapping(buffer) && buffer->watch.used) protect(all_pages(buffer), OPEN);
}

void watch_note_mapped(Buffer *buffer) {
    if (shares_mapping(buffer)) watch_give_up(buffer);
}

void watch_give_up(Buffer *buffer) {
    buffer = buffer_whole(buffer);
    if (buffer->watch.mapped) return;
    buffer->watch.mapped = true;
    end_untouched(buffer);
    open_buffer(buffer);
}

static Buffer *watched_buffer(uint64_t address, uint64_t *offset) {
    if (!ever_protected) return NULL;
    Buffer *buffer = buffer_find_whole(address, offset);
    if (!buffer)
        buffer = buffer_find_whole(address / page_size() * page_size(), offset); /* past its end, in its last page */
    if (buffer) *offset += address - (buffer->host_base + *offset);
    return buffer && buffer->watch.used && !buffer->freed ? buffer : NULL;
}

/* The driver has threads of its own. */
static bool is_gpus_touch(void) {
    return !is_on_cpu() && (api_thread.in_host_function || api_thread.in_driver || !site_of_caller().file);
}

/* A host function is part of its stream, and a child of fork has no device. Neither may take the lock. */
static bool open_quietly(Buffer *buffer) {
    bool is_device_thread = queue_is_this_thread();
    if (!is_device_thread && runtime.process == getpid() && !is_gpus_touch()) return false;
    if (end_untouched(buffer) && is_device_thread) ledger_excuse(buffer);
    protect(all_pages(buffer), OPEN);
    return true;
}

static void submit_touch(Buffer *buffer, uint64_t offset, bool is_write) {
    Operation *touch = operation_new(OPERATION_HOST_TOUCH, 0);
    touch->call.at = site_of_caller();
    touch->buffer = buffer;
    touch->offset = offset;
    touch->is_write = is_write;
    host_submit(touch);
}

bool watch_claim_fault(uint64_t address, bool is_write) {
    static _Thread_local uint64_t last_read; /* a second fault there was a write that the processor did not call one */
    uint64_t offset;
    Buffer *buffer = watched_buffer(address, &offset);
    if (!buffer) return false;
    ByteRange page = pages_of(buffer, offset, 1);
    ByteRange whole = all_pages(buffer);
    if (address < whole.begin || address >= whole.end) return false;
    if (open_quietly(buffer)) return true;
    runtime_lock();
    bool is_repeat = last_read == address && buffer->watch.faults;
    last_read = is_write ? 0 : address;
    if (end_untouched(buffer)) refresh(buffer, whole);
    bool is_watched = false;
    FOR_EACH (watch, watches)
        is_watched |= watch->buffer == buffer && address >= watch->pages.begin && address < watch->pages.end;
    if (++buffer->watch.faults > MOST_FAULTS)
        open_buffer(buffer);
    else
        protect(page, is_write || is_repeat || !is_watched ? OPEN : PROT_READ);
    submit_touch(buffer, offset, is_write);
    runtime_unlock();
    return true;
}

void watch_before_system_call(const void *pointer, size_t bytes, bool is_write) {
    uint64_t offset;
    /* The runtime's own files, or a signal handler's, which may have interrupted a change to the index. */
    if (!bytes || !ever_protected || api_thread.depth) return;
    Buffer *buffer = watched_buffer((uintptr_t)pointer, &offset);
    if (!buffer || open_quietly(buffer)) return;
    runtime_lock();
    end_untouched(buffer);
    open_buffer(buffer);
    submit_touch(buffer, offset, is_write);
    runtime_unlock();
}
