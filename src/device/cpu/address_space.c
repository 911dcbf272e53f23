#include "device/cpu/address_space.h"

#include "base/sanitizers.h"
#include "codegen/abi.h"
#include "device/cpu/debugger.h"
#include "os/capacity.h"
#include "os/system.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

const CpuDebugger *cpu_debugger;

/* Clear of what ASan, the executable and the libraries use, and so is the offset, where a null pointer leads. If they
 * are taken, the system chooses. */
static const uint64_t preferred_window = 0x200000000000, preferred_offset = 0x110000000000;
static const uint64_t largest_zone = 1ULL << 40, smallest_zone = 1ULL << 26;
/* ThreadSanitizer leaves a program little room, and ends it for a mapping elsewhere. */
static const uint64_t largest_sanitized_zone = 1ULL << 35;

enum {
    HUGE_PAGE = 2 << 20,
    ALIGNMENT = 512,          /* as on a GPU, which promises 256 */
    MARGIN = READABLE_MARGIN, /* mapped on both sides of every buffer; it also keeps a small overrun silent */
    MIN_GAP = 64 << 10,
    /* A gap costs the rest of the buffer's last page, so only this many small buffers get a wide one. */
    MAX_WIDE_GAPS = 8192,
    QUARANTINE_SLOTS = 2048,
    SHARE_OF_GAPS = 32,
    RECORD_BYTES = 512,
    CACHE_COLOURS = 32,
    SIZE_CLASSES = 4 * 64,
};

/* Small buffers come last, so that the many of them are added at the end of the index. */
typedef enum { ZONE_LARGE, ZONE_SHARED, ZONE_SMALL, ZONE_COUNT } ZoneKind;

typedef struct {
    uint64_t begin, next, mapped_end;
    VEC(uint64_t) free_slots[2][SIZE_CLASSES]; /* by whether they own their pages */
} Zone;

typedef struct {
    uint64_t begin, size;
    ZoneKind zone;
    bool owns_pages;
} Slot;

static struct {
    pthread_mutex_t lock;
    uint64_t zone_size, page;
    uint64_t capacity, used, cost;
    bool spacious, is_debugged;
    bool is_reserved; /* else its pages are mapped only as they are needed */
    unsigned wide_gaps, max_wide_gaps, quarantine_slots, next_colour;
    Zone zones[ZONE_COUNT];
    Slot quarantine[QUARANTINE_SLOTS];
    unsigned oldest_quarantined;
    VEC(Slot) set_aside;
} space = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void *behind(uint64_t address) { return as_pointer(address + device_window_offset); }

static uint64_t reserve(uint64_t address, uint64_t size, int flags) {
    void *start =
        mmap(as_pointer(address), size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
    return start == MAP_FAILED ? 0 : (uintptr_t)start;
}

static bool is_vacant(uint64_t address, uint64_t size) {
    uint64_t start = reserve(address, size, 0);
    if (start) munmap(as_pointer(start), size);
    return start == address;
}

/* `ulimit -v` counts addresses that are only reserved. But under it, the system's own choices never get this far. */
static bool claim_preferred_windows(void) {
    uint64_t size = ZONE_COUNT * largest_zone, back_window = preferred_window + preferred_offset;
    space.zone_size = largest_zone;
    device_window_offset = preferred_offset;
    if (addresses_left() < 4 * size) return is_vacant(preferred_window, HUGE_PAGE) && is_vacant(back_window, HUGE_PAGE);
    uint64_t front = reserve(preferred_window, size, 0), back = reserve(back_window, size, 0);
    if (front == preferred_window && back == back_window) return space.is_reserved = true;
    if (front) munmap(as_pointer(front), size);
    if (back) munmap(as_pointer(back), size);
    return false;
}

/* Returns the start of the first window, or 0. */
static uint64_t reserve_windows(void) {
    bool is_cramped = thread_sanitizer_is_loaded();
    if (!is_cramped && claim_preferred_windows()) return preferred_window;
    space.is_reserved = true;
    uint64_t most = is_cramped ? largest_sanitized_zone : addresses_left() / 2 / (2ULL * ZONE_COUNT);
    for (space.zone_size = largest_zone; space.zone_size >= smallest_zone; space.zone_size /= 2) {
        device_window_offset = ZONE_COUNT * space.zone_size;
        uint64_t front = space.zone_size <= most ? reserve(0, (2 * device_window_offset) + HUGE_PAGE, 0) : 0;
        if (front) return ROUND_UP(front, HUGE_PAGE);
    }
    errno = ENOMEM;
    return 0;
}

static bool open_pages(uint64_t begin, uint64_t size) {
    if (space.is_reserved) return mprotect(behind(begin), size, PROT_READ | PROT_WRITE) == 0;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    return mmap(behind(begin), size, PROT_READ | PROT_WRITE, flags, -1, 0) == behind(begin);
}

static void close_pages(uint64_t begin, uint64_t size) {
    if (space.is_reserved)
        reserve(begin + device_window_offset, size, MAP_FIXED);
    else
        munmap(behind(begin), size);
}

bool address_space_reserve(uint64_t capacity, bool spacious) {
    uint64_t window = reserve_windows();
    if (!window) return false;
    space.capacity = capacity;
    space.spacious = spacious;
    /* Gaps and quarantined slots take no memory, but they count against `ulimit -v`. */
    uint64_t spare_slots = MAX(addresses_left() / SHARE_OF_GAPS / (3ULL * MIN_GAP), 1);
    space.max_wide_gaps = (unsigned)MIN(MAX_WIDE_GAPS, spare_slots);
    space.quarantine_slots = (unsigned)MIN(QUARANTINE_SLOTS, spare_slots);
    space.is_debugged = cpu_is_debugged();
    space.page = (uint64_t)sysconf(_SC_PAGESIZE);
    for (ZoneKind kind = 0; kind < ZONE_COUNT; kind++) {
        uint64_t begin = window + (kind * space.zone_size);
        /* An index that overflows reaches far below its buffer, and should still be in the window. */
        uint64_t first = begin + (space.zone_size / 8);
        space.zones[kind] = (Zone){.begin = begin, .next = first + HUGE_PAGE, .mapped_end = first};
    }
    return true;
}

static bool map_twice(uint64_t begin, uint64_t size) {
    int flags = MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    if (mmap(behind(begin), size, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED) return false;
    madvise(behind(begin), size, MADV_HUGEPAGE);
    if (mremap(behind(begin), 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, as_pointer(begin)) != MAP_FAILED) return true;
    close_pages(begin, size);
    return false;
}

/* A debugger can read pages that the program cannot, so it sees device memory at the device's own addresses. */
static bool is_mapped_twice(ZoneKind kind) { return kind == ZONE_SHARED || space.is_debugged; }

/* Small and shared buffers lie in memory that is mapped in long stretches, so that they need few mappings. */
static bool extend(ZoneKind kind, uint64_t end) {
    Zone *zone = &space.zones[kind];
    if (end + (2ULL * HUGE_PAGE) > zone->begin + space.zone_size) return false;
    if (kind == ZONE_LARGE || end + MARGIN <= zone->mapped_end) return true;
    uint64_t size = ROUND_UP(end + MARGIN - zone->mapped_end, HUGE_PAGE);
    if (!(is_mapped_twice(kind) ? map_twice : open_pages)(zone->mapped_end, size)) return false;
    if (kind != ZONE_SHARED && is_mapped_twice(kind)) protect_pages(zone->mapped_end, size, PROT_NONE);
    if (kind == ZONE_SMALL && space.spacious) madvise(behind(zone->mapped_end), size, MADV_NOHUGEPAGE);
    zone->mapped_end += size;
    return true;
}

/* Sizes go up in steps of a quarter of a power of two, so that freed slots can be used again. */
static uint64_t class_step(uint64_t size) { return (1ULL << (63 - __builtin_clzll(size))) / 4; }

static unsigned class_of(uint64_t size) {
    return (4U * (unsigned)(63 - __builtin_clzll(size))) + (unsigned)(size / class_step(size) % 4);
}

static bool take_slot(Slot *slot, uint64_t unit) {
    Zone *zone = &space.zones[slot->zone];
    slot->size = ROUND_UP(slot->size, MAX(class_step(slot->size), unit));
    __typeof__(&zone->free_slots[0][0]) spare = &zone->free_slots[slot->owns_pages][class_of(slot->size)];
    if (spare->count) {
        slot->begin = spare->items[--spare->count];
        return true;
    }
    slot->begin = ROUND_UP(zone->next, unit);
    if (!extend(slot->zone, slot->begin + slot->size)) return false;
    zone->next = slot->begin + slot->size;
    return true;
}

static void return_slot(Slot slot) {
    VEC_ADD(space.zones[slot.zone].free_slots[slot.owns_pages][class_of(slot.size)], slot.begin);
}

static ZoneKind zone_for(const Buffer *buffer) {
    if (buffer_is_host_visible(buffer)) return ZONE_SHARED;
    return buffer->allocation.size >= LARGE_BUFFER_BYTES && !space.is_debugged ? ZONE_LARGE : ZONE_SMALL;
}

static bool map_large(uint64_t base, uint64_t size) {
    uint64_t begin = base / HUGE_PAGE * HUGE_PAGE;
    uint64_t length = ROUND_UP(base + size + MARGIN, space.page) - begin;
    if (!open_pages(begin, length)) return false;
    madvise(behind(begin), length, MADV_HUGEPAGE);
    return true;
}

/* The C library's free reads just before its pointer. If that faults, the mistake gets a finding instead of an abort.
 */
static void protect_lead(const Buffer *buffer, int protection) {
    if (space.spacious && buffer->slot.owns_pages && buffer_is_host_visible(buffer))
        protect_pages(buffer->allocation.base - space.page, space.page, protection);
}

static bool place(Buffer *buffer) {
    uint64_t size = MAX(buffer->allocation.size, 1);
    bool is_large = size >= LARGE_BUFFER_BYTES;
    Slot slot = {.zone = zone_for(buffer),
                 .owns_pages = is_large || (space.spacious && space.wide_gaps < space.max_wide_gaps)};
    uint64_t unit = slot.owns_pages ? space.page : ALIGNMENT;
    if (slot.zone == ZONE_LARGE) unit = HUGE_PAGE;
    /* Each slot ends with the gap that also serves the next one; the lead makes it at least the buffer's own size. */
    uint64_t gap = space.spacious ? MAX(size, slot.owns_pages ? MIN_GAP : ALIGNMENT) : 0;
    uint64_t lead = slot.owns_pages ? ROUND_UP(gap, unit) : 0;
    /* Arrays that start at the same place in a huge page would fight for the same cache sets. */
    if (slot.zone == ZONE_LARGE)
        lead += MARGIN + ((uint64_t)(space.next_colour++ % CACHE_COLOURS) * (MARGIN + ALIGNMENT));
    slot.size = MAX(lead + size + gap + (is_large ? MARGIN : 0), ALIGNMENT);
    if (!take_slot(&slot, unit)) return false;
    if (slot.zone == ZONE_LARGE && !map_large(slot.begin + lead, size)) {
        return_slot(slot);
        return false;
    }
    space.wide_gaps += slot.owns_pages && !is_large;
    buffer->allocation.base = slot.begin + lead;
    buffer->slot.begin = slot.begin;
    buffer->slot.size = slot.size;
    buffer->slot.owns_pages = slot.owns_pages;
    protect_lead(buffer, PROT_NONE);
    return true;
}

/* What a buffer takes from the machine. For a small one, that is mostly its slot and its records. */
static uint64_t cost_of(const Buffer *buffer) {
    uint64_t size = buffer->allocation.size;
    if (size >= LARGE_BUFFER_BYTES) return size;
    return (buffer->slot.owns_pages ? ROUND_UP(size, space.page) : buffer->slot.size) + RECORD_BYTES;
}

static uint64_t room_left(void) { return space.capacity - MIN(space.capacity, space.cost); }

bool address_space_place(Buffer *buffer) {
    pthread_mutex_lock(&space.lock);
    bool placed = MAX(buffer->allocation.size, 1) <= room_left() && place(buffer);
    if (placed) space.cost += cost_of(buffer);
    if (placed) space.used += buffer->allocation.size;
    pthread_mutex_unlock(&space.lock);
    return placed;
}

void address_space_release(const Buffer *buffer) {
    Slot slot = {buffer->slot.begin, buffer->slot.size, zone_for(buffer), buffer->slot.owns_pages};
    protect_lead(buffer, PROT_READ | PROT_WRITE);
    if (slot.zone == ZONE_LARGE)
        close_pages(slot.begin, slot.size);
    else if (slot.owns_pages)
        madvise(behind(slot.begin), slot.size, is_mapped_twice(slot.zone) ? MADV_REMOVE : MADV_DONTNEED);
    pthread_mutex_lock(&space.lock);
    space.used -= buffer->allocation.size;
    space.cost -= cost_of(buffer);
    space.wide_gaps -= slot.owns_pages && buffer->allocation.size < LARGE_BUFFER_BYTES;
    /* The quarantine must leave the zone room, so a vast slot skips it. */
    uint64_t max_quarantined =
        space.is_reserved || slot.zone == ZONE_LARGE ? space.zone_size / QUARANTINE_SLOTS / 2 : 4ULL * MIN_GAP;
    if (space.spacious && slot.size <= max_quarantined) {
        Slot *oldest = &space.quarantine[space.oldest_quarantined++ % space.quarantine_slots];
        Slot evicted = *oldest;
        *oldest = slot;
        slot = evicted;
    }
    if (slot.size) return_slot(slot);
    pthread_mutex_unlock(&space.lock);
}

uint64_t address_space_set_aside(uint64_t size, uint64_t alignment) {
    if (size > space.zone_size || alignment > space.zone_size) return 0;
    Slot slot = {.size = size + alignment + (2ULL * HUGE_PAGE), .zone = ZONE_LARGE, .owns_pages = true};
    pthread_mutex_lock(&space.lock);
    bool is_taken = take_slot(&slot, HUGE_PAGE), is_open = is_taken && open_pages(slot.begin, slot.size);
    if (is_open) VEC_ADD(space.set_aside, slot);
    if (is_taken && !is_open) return_slot(slot);
    pthread_mutex_unlock(&space.lock);
    return is_open ? ROUND_UP(slot.begin + HUGE_PAGE, alignment) : 0;
}

void address_space_give_back(uint64_t address) {
    pthread_mutex_lock(&space.lock);
    Slot *slot = space.set_aside.items;
    while (address - slot->begin >= slot->size) slot++;
    close_pages(slot->begin, slot->size);
    return_slot(*slot);
    *slot = space.set_aside.items[--space.set_aside.count];
    pthread_mutex_unlock(&space.lock);
}

bool address_space_charge(int64_t size) {
    pthread_mutex_lock(&space.lock);
    bool fits = size < 0 || (uint64_t)size <= room_left();
    if (fits) space.cost += (uint64_t)size;
    if (fits) space.used += (uint64_t)size;
    pthread_mutex_unlock(&space.lock);
    return fits;
}

uint64_t address_space_available(void) {
    pthread_mutex_lock(&space.lock);
    uint64_t available = room_left();
    pthread_mutex_unlock(&space.lock);
    return available;
}

uint64_t address_space_used(void) {
    pthread_mutex_lock(&space.lock);
    uint64_t used = space.used;
    pthread_mutex_unlock(&space.lock);
    return used;
}
