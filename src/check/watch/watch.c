#include "check/watch/watch.h"

#include "check/host/context.h"
#include "core/call_site.h"

enum { FEW_BUFFERS = 32 };

/* A kernel may reach any buffer through a pointer that it loads. So a buffer is watched until the host has waited for
 * one launch of the kernel, and after that if the access history has seen it reached in that way. */
typedef struct Trial {
    const KernelTraits *kernel;
    uint64_t tried_id, trying_id; /* allocations up to these */
    Epoch trial;
} Trial;

WatchClient watcher;
static atomic_bool was_any_enlisted;
static Areas sections;
static _Atomic uint64_t sections_begin = UINT64_MAX, sections_end;
static Touches unseen; /* to submit once the operations that they are about have been */

static bool is_on_cpu(void) { return !watcher.checker->client.is_gpu; }

static ByteRange addresses_of(Buffer *buffer, uint64_t offset, uint64_t length) {
    uint64_t begin = buffer_whole(buffer)->host_base + piece_offset(buffer) + offset;
    return (ByteRange){begin, begin + length};
}

static Area *area_inside(ByteRange addresses, bool is_shared) {
    uint64_t page = page_bytes();
    ByteRange pages = {ROUND_UP(addresses.begin, page), addresses.end / page * page};
    Area *area = xcalloc(1, sizeof *area);
    *area = (Area){.pages = range_overlap(pages, pages), .is_shared = is_shared};
    return area;
}

static Area *section_at(uint64_t address) {
    FOR_EACH (section, sections)
        if (address >= (*section)->pages.begin && address < (*section)->pages.end) return *section;
    return NULL;
}

static bool is_registered(Buffer *buffer) {
    return buffer && buffer_whole(buffer)->allocation.kind == MEMORY_REGISTERED;
}

static bool is_variable(const Buffer *buffer) {
    return buffer->allocation.kind == MEMORY_REGISTERED && buffer_is_managed(buffer);
}

/* A GPU's driver protects the pages of managed memory itself, and a GPU does not use the host's page tables. */
static void watch_enlist(Buffer *buffer) {
    if (!(watcher.checker->checks & CHECK_RACE) ||
        !(is_on_cpu() ? buffer_is_host_visible(buffer) : buffer_is_on_host(buffer)))
        return;
    if (!is_registered(buffer)) buffer->host_base = buffer->allocation.base;
    ByteRange addresses = addresses_of(buffer, 0, buffer->allocation.size);
    areas_lock();
    Area *area = is_variable(buffer) ? section_at(addresses.begin)
                                     : area_inside(buffer->slot.owns_pages ? pages_around(addresses) : addresses,
                                                   is_registered(buffer) && is_on_cpu());
    buffer->watch.area = area;
    was_any_enlisted = true;
    if (area) VEC_ADD(area->buffers, buffer);
    if (area) VEC_ADD(watcher.checker->watchable, buffer);
    areas_unlock();
}

static void forget_area(Area *area) {
    Buffers *all = area->buffers.count ? &watcher.checker->watchable : &area->buffers; /* there may be no checker yet */
    area_retire(area);
    FOR_EACH (buffer, area->buffers) (*buffer)->watch.area = NULL;
    for (size_t i = all->count, left = area->buffers.count; left && i-- > 0;) {
        if (all->items[i]->watch.area) continue;
        all->items[i] = all->items[--all->count];
        left--;
    }
    VEC_FREE(area->buffers);
    VEC_FREE(area->watches);
    free(area);
}

static void watch_forget(Buffer *buffer) {
    if (!buffer->watch.area || is_variable(buffer)) return;
    areas_lock();
    forget_area(buffer->watch.area);
    areas_unlock();
}

static void watch_enlist_section(ByteRange section) {
    areas_lock();
    Area *area = area_inside(section, true);
    if (area->pages.end && !section_at(area->pages.begin)) {
        VEC_ADD(sections, area);
        sections_begin = MIN(sections_begin, area->pages.begin);
        sections_end = MAX(sections_end, area->pages.end);
    } else {
        free(area);
    }
    areas_unlock();
}

static void watch_forget_section(uint64_t address) {
    areas_lock();
    Area *area = section_at(address);
    for (size_t i = sections.count; i-- > 0;)
        if (sections.items[i] == area) sections.items[i] = sections.items[--sections.count];
    if (area) forget_area(area);
    areas_unlock();
}

static Area *area_of_buffer_at(uint64_t address) {
    uint64_t offset;
    const Buffer *buffer = buffer_find_whole(address / page_bytes() * page_bytes(), &offset);
    return buffer ? buffer->watch.area : NULL;
}

bool watch_may_hold(uint64_t address) {
    return was_any_enlisted && ((address >= sections_begin && address < sections_end) || area_of_buffer_at(address));
}

Area *watch_area_at(uint64_t address) {
    Area *area = section_at(address);
    if (!area) area = area_of_buffer_at(address);
    return area && address >= area->pages.begin && address < area->pages.end ? area : NULL;
}

void watch_add_touches(Touches *touches, const Area *area, ByteRange addresses, bool is_write, bool is_unseen) {
    FOR_EACH (buffer, area->buffers) {
        ByteRange own = range_overlap(addresses, addresses_of(*buffer, 0, (*buffer)->allocation.size));
        if (!own.end) continue;
        Operation *touch = *VEC_PUSH(*touches, operation_new(OPERATION_HOST_TOUCH, 0));
        touch->call.at = is_unseen ? (SrcLoc){0} : caller_location();
        touch->buffer = *buffer;
        touch->offset = own.begin - (*buffer)->host_base;
        touch->length = own.end - own.begin;
        touch->is_write = is_write;
        touch->is_unseen = is_unseen;
    }
}

/* The host could now touch these addresses of the area unseen. */
static void lose_sight(const Area *area, ByteRange addresses) {
    watch_add_touches(&unseen, area, addresses, true, true);
}

static void watch_bytes(Buffer *buffer, uint64_t offset, uint64_t length, int protection, Epoch epoch) {
    Area *area = buffer_whole(buffer)->watch.area;
    if (!area) return;
    ByteRange addresses = addresses_of(buffer, offset, length),
              pages = range_overlap(pages_around(addresses), area->pages);
    if (!watcher.handler_is_in_front()) pages = (ByteRange){0};
    if (addresses.begin < pages.begin) lose_sight(area, (ByteRange){addresses.begin, pages.begin});
    if (addresses.end > pages.end) lose_sight(area, (ByteRange){MAX(addresses.begin, pages.end), addresses.end});
    if (!pages.end) return;
    areas_lock();
    if (area->is_shared) areas_suspend(true);
    area_watch(area, (Watch){pages, protection, epoch});
    areas_unlock();
}

static void watch_buffer(Buffer *buffer, Epoch epoch) {
    if (buffer_whole(buffer)->watch.area) buffer_whole(buffer)->watch.last_launch = epoch.number;
    watch_bytes(buffer, 0, buffer->allocation.size, PROT_NONE, epoch);
}

static void suspend_shared(void) {
    if (!areas_are_watched()) return;
    areas_lock();
    areas_suspend(true);
    areas_unlock();
}

static Trial *trial_of(const Operation *launch) {
    Trial *trial = NULL;
    FOR_EACH (known, watcher.checker->trials)
        if (known->kernel == launch->traits) trial = known;
    if (!trial) trial = VEC_PUSH(watcher.checker->trials, (Trial){.kernel = launch->traits});
    if (!clock_covers(&launch->known, trial->trial)) return trial;
    trial->tried_id = trial->trying_id;
    trial->trial = launch->epoch;
    FOR_EACH (buffer, watcher.checker->watchable) trial->trying_id = MAX(trial->trying_id, (*buffer)->allocation.id);
    return trial;
}

static bool may_reach(const Operation *launch, const Trial *trial, const Buffer *buffer) {
    if (is_variable(buffer) || buffer->watch.is_reached) return true;
    bool is_managed = buffer_is_managed(buffer), is_untried = buffer->allocation.id > trial->tried_id;
    if (!launch->traits->loads_pointers) return false;
    if (buffer->allocation.kind == MEMORY_REGISTERED && !buffer->watch.mapped) return false;
    return is_untried || (is_managed && watcher.checker->watchable.count <= FEW_BUFFERS);
}

static void watch_launch(const Operation *launch) {
    if (!watcher.checker->watchable.count) return;
    suspend_shared();
    Buffers given = launch_buffers(launch);
    FOR_EACH (buffer, given) {
        buffer_whole(*buffer)->watch.last_given = launch->epoch.number;
        watch_buffer(*buffer, launch->epoch);
    }
    VEC_FREE(given);
    const Trial *trial = trial_of(launch);
    FOR_EACH (buffer, watcher.checker->watchable) {
        bool is_watched = (*buffer)->watch.last_launch == launch->epoch.number && !(*buffer)->has_pieces[VIEW_HOST];
        if (!is_watched && may_reach(launch, trial, *buffer)) watch_buffer(*buffer, launch->epoch);
    }
}

void watch_library(const Operation *call, const Buffers *given, bool is_awaited) {
    suspend_shared();
    FOR_EACH (buffer, *given)
        if (!is_awaited) watch_buffer(*buffer, call->epoch);
}

static void before_submitting(const Operation *operation) {
    if (operation->kind == OPERATION_LAUNCH) watch_launch(operation);
    if (operation->kind == OPERATION_HOST_FUNCTION) watcher.checker->last_waiter = operation->epoch.number;
    bool is_transfer = operation->kind == OPERATION_COPY || operation->kind == OPERATION_SET;
    if (is_transfer && (is_registered(operation->destination.buffer) || is_registered(operation->source.buffer)))
        suspend_shared();
}

static void watch_region(const Region *region, Extent extent, bool device_writes, Epoch epoch) {
    Buffer *buffer = region->buffer;
    if (!buffer || buffer->freed || !buffer_is_host_visible(buffer) || !(watcher.checker->checks & CHECK_RACE)) return;
    uint64_t span = region_span(region, extent);
    if (buffer_whole(buffer)->watch.area) {
        watch_bytes(buffer, region->offset, span, device_writes ? PROT_NONE : PROT_READ, epoch);
    } else {
        Buffer *whole = buffer_whole(buffer);
        lose_sight(&(Area){.buffers = {&whole, 1, 1}}, addresses_of(buffer, region->offset, span));
    }
}

static Area *watched_shared_area(void) {
    FOR_EACH (area, *areas_watched())
        if ((*area)->is_shared) return *area;
    return NULL;
}

static void resume_shared(void) {
    areas_lock();
    bool is_needed = watched_shared_area();
    areas_unlock();
    bool is_idle = !is_needed || watcher.catch_up(&watcher.checker->last_waiter);
    areas_lock();
    for (Area *area; !is_idle && (area = watched_shared_area());) {
        lose_sight(area, area->pages);
        area_release(area);
    }
    areas_suspend(false);
    areas_unlock();
}

static void watch_resume(void) {
    if (areas_are_suspended()) resume_shared();
    while (unseen.count) watcher.checker->client.submit(unseen.items[--unseen.count]);
}

static void watch_release(const Clock *host) {
    if (!areas_are_watched()) return;
    areas_lock();
    areas_release(host);
    areas_unlock();
}

void watch_give_up(Buffer *buffer, bool for_good) {
    buffer = buffer_whole(buffer);
    Area *area = buffer->watch.area;
    if (!area) return;
    areas_lock();
    if (area->watches.count) lose_sight(area, area->pages);
    area_release(area);
    areas_unlock();
    if (for_good && is_variable(buffer)) watch_forget_section(buffer->host_base);
    if (for_good) watch_forget(buffer);
    watch_resume();
}

void watch_notify(void *unused, const ProgramEvent *event) {
    (void)unused;
    const Operation *operation = event->operation;
    switch (event->kind) {
    case EVENT_MODULE_LOADED: watch_enlist_section((ByteRange){event->address, event->address + event->bytes}); break;
    case EVENT_MODULE_UNLOADED: watch_forget_section(event->address); break;
    case EVENT_ALLOCATED: watch_enlist(event->buffer); break;
    case EVENT_MAPPED: buffer_whole(event->buffer)->watch.mapped = true; break;
    case EVENT_FREED: watch_forget(event->buffer); break;
    case EVENT_SUBMITTING: before_submitting(operation); break;
    case EVENT_COPY_PENDING:
        watch_region(&operation->destination, operation->extent, true, operation->epoch);
        watch_region(&operation->source, operation->extent, false, operation->epoch);
        break;
    case EVENT_WAITED: watch_release(event->clock); break;
    case EVENT_CALL_RETURNING: watch_resume(); break;
    case EVENT_HOST_FUNCTION_BEGAN:
        watch_release(event->clock);
        if (is_on_cpu()) watch_begin_host_function(event->clock);
        break;
    case EVENT_HOST_FUNCTION_ENDED: watch_end_host_function(); break;
    default: break;
    }
}
