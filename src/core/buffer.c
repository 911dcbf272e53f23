#include "core/buffer.h"

#include "core/index.h"
#include "diag/journal.h"
#include "os/i18n.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>

static const uint64_t huge_bytes = 1ULL << 31;

uint64_t device_window_offset;
_Thread_local View thread_view;

static struct {
    pthread_mutex_t lock;
    Index wholes, pieces[VIEW_COUNT];
    Buffers spare;
    uint64_t last_id;
    atomic_uint huge;
    atomic_bool has_registered;
    SrcLoc failed_at;
    char *failure;
} table = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The host lets go of a piece before the device does, so only the device's view recycles one. */
static void replace(Index *index, uint64_t begin, uint64_t size, Buffer *buffer) {
    Stretch stretch = index_overlapping(index, begin, size);
    for (size_t i = stretch.first; i < stretch.last && index != &table.pieces[VIEW_HOST]; i++)
        if (index->entries[i].buffer->retired) VEC_ADD(table.spare, index->entries[i].buffer);
    index_replace(index, stretch, buffer);
}

Buffer *buffer_new(MemoryKind kind, uint64_t size, CallSite made) {
    pthread_mutex_lock(&table.lock);
    Buffer *buffer = table.spare.count ? table.spare.items[--table.spare.count] : xcalloc(1, sizeof *buffer);
    *buffer = (Buffer){.allocation = {.id = ++table.last_id, .size = size, .kind = kind}, .made = made};
    pthread_mutex_unlock(&table.lock);
    return buffer;
}

void buffer_discard(Buffer *buffer) {
    pthread_mutex_lock(&table.lock);
    VEC_ADD(table.spare, buffer);
    pthread_mutex_unlock(&table.lock);
}

static bool can_leak(const Buffer *buffer) {
    return !buffer->pool && (buffer->made.name || buffer->allocation.kind == MEMORY_HEAP) &&
           !buffer_is_on_host(buffer) && !buffer->proxy.is_adopted;
}

void buffer_publish(Buffer *buffer) {
    if (can_leak(buffer)) journal_change_backlog(BACKLOG_ALLOCATED, 1);
    if (!buffer->host_base) buffer->host_base = buffer->allocation.base;
    if (!buffer->slot.size) {
        buffer->slot.begin = buffer->allocation.base;
        buffer->slot.size = MAX(buffer->allocation.size, 1);
    }
    pthread_mutex_lock(&table.lock);
    replace(&table.wholes, buffer->slot.begin, buffer->slot.size, buffer);
    if (buffer->allocation.kind == MEMORY_REGISTERED) table.has_registered = true;
    table.huge += buffer->allocation.size >= huge_bytes;
    pthread_mutex_unlock(&table.lock);
}

void buffer_retire(Buffer *buffer) {
    Allocation *allocation = &buffer->allocation;
    if (can_leak(buffer)) journal_change_backlog(BACKLOG_ALLOCATED, -1);
    if (allocation->shadow) allocation->release_shadow(allocation->shadow);
    allocation->shadow = NULL;
    init_map_fill(&allocation->init);
    pthread_mutex_lock(&table.lock);
    buffer->retired = true;
    table.huge -= !buffer->pool && allocation->size >= huge_bytes;
    /* Memory that was only registered is the program's own again. */
    if (allocation->kind == MEMORY_REGISTERED && index_neighbours(&table.wholes, allocation->base).below == buffer)
        replace(&table.wholes, allocation->base, 1, NULL);
    pthread_mutex_unlock(&table.lock);
}

void buffers_forget(uint64_t base, uint64_t size) {
    pthread_mutex_lock(&table.lock);
    replace(&table.wholes, base, size, NULL);
    pthread_mutex_unlock(&table.lock);
}

Buffer *buffer_overlapping(uint64_t base, uint64_t size) {
    Stretch stretch = index_overlapping(&table.wholes, base, size);
    for (size_t i = stretch.first; i < stretch.last; i++)
        if (!table.wholes.entries[i].buffer->retired) return table.wholes.entries[i].buffer;
    return NULL;
}

void piece_publish(Buffer *piece, View view) {
    pthread_mutex_lock(&table.lock);
    replace(&table.pieces[view], piece->allocation.base, piece->allocation.size, piece);
    piece->pool->has_pieces[view] = true;
    pthread_mutex_unlock(&table.lock);
}

void pieces_forget(Buffer *pool, View view) {
    if (!atomic_exchange(&pool->has_pieces[view], false)) return;
    pthread_mutex_lock(&table.lock);
    replace(&table.pieces[view], pool->allocation.base, pool->allocation.size, NULL);
    pthread_mutex_unlock(&table.lock);
}

Buffers pieces_live(View view, uint64_t base, uint64_t size) {
    Buffers live = {0};
    Stretch stretch = index_overlapping(&table.pieces[view], base, size);
    for (size_t i = stretch.first; i < stretch.last; i++) {
        Buffer *piece = table.pieces[view].entries[i].buffer;
        if (view == VIEW_HOST ? !piece->freed : !piece->retired) VEC_ADD(live, piece);
    }
    return live;
}

static Buffer *holder_of(const Index *index, uint64_t address) {
    Buffer *below = index_neighbours(index, address).below;
    return below && address <= buffer_end(below) ? below : NULL;
}

/* The index that has this buffer's pieces, as the calling thread sees them. NULL if it has none. */
static const Index *pieces_of(const Buffer *buffer) {
    if (!buffer || !(buffer->has_pieces[VIEW_HOST] || buffer->has_pieces[VIEW_DEVICE])) return NULL;
    return buffer->has_pieces[thread_view] ? &table.pieces[thread_view] : NULL;
}

Allocation *allocation_find(uint64_t address) {
    Buffer *buffer = holder_of(&table.wholes, address);
    const Index *pieces = pieces_of(buffer);
    if (pieces) buffer = holder_of(pieces, address);
    return buffer ? &buffer->allocation : NULL;
}

static Buffer *nearest_to(const Index *index, uint64_t address) {
    static const uint64_t reach = 1ULL << 36; /* what a 32-bit index of 16-byte elements can add */
    Neighbours near = index_neighbours(index, address);
    uint64_t past = near.below ? address - MIN(address, buffer_end(near.below)) : UINT64_MAX;
    uint64_t before = near.above ? near.above->allocation.base - address : UINT64_MAX;
    Buffer *nearest = past <= before ? near.below : near.above;
    return nearest && MIN(past, before) <= reach + nearest->allocation.size ? nearest : NULL;
}

Allocation *allocation_nearest(uint64_t address) {
    Buffer *buffer = nearest_to(&table.wholes, address);
    const Index *pieces = pieces_of(buffer);
    if (pieces) buffer = nearest_to(pieces, address);
    return buffer ? &buffer->allocation : NULL;
}

Buffer *buffer_find_whole(uint64_t address, uint64_t *offset) {
    Buffer *buffer = holder_of(&table.wholes, address);
    if (!buffer) {
        address -= device_offset();
        buffer = holder_of(&table.wholes, address);
        if (buffer && buffer->allocation.kind != MEMORY_REGISTERED) return NULL;
    }
    if (!buffer) return NULL;
    *offset = address - buffer->allocation.base;
    /* What follows host memory may be any other host memory. */
    return buffer_is_on_host(buffer) && *offset == buffer->allocation.size && !buffer->slot.owns_pages ? NULL : buffer;
}

Buffer *buffer_find(uint64_t address, uint64_t *offset) {
    Buffer *buffer = buffer_find_whole(address, offset);
    const Index *pieces = pieces_of(buffer);
    if (!pieces) return buffer;
    address = buffer->allocation.base + *offset;
    buffer = holder_of(pieces, address);
    if (buffer) *offset = address - buffer->allocation.base;
    return buffer;
}

Buffers buffers_in_arguments(const void *arguments, size_t bytes) {
    Buffers found = {0};
    for (size_t at = 0; at + sizeof(uint64_t) <= bytes; at += sizeof(uint64_t)) {
        uint64_t word;
        uint64_t offset;
        memcpy(&word, (const uint8_t *)arguments + at, sizeof word);
        Buffer *buffer = word ? buffer_find(word, &offset) : NULL;
        if (buffer && !buffer->retired) VEC_ADD(found, buffer);
    }
    return found;
}

bool buffer_overlaps(uint64_t address, uint64_t size) {
    uint64_t starts[] = {address, address - device_offset()};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        const Buffer *below = index_neighbours(&table.wholes, starts[i] + size - 1).below;
        if (below && !below->freed && buffer_end(below) > starts[i]) return true;
    }
    return false;
}

static int compare_ages(const void *a, const void *b) {
    uint64_t first = (*(Buffer *const *)a)->allocation.id;
    uint64_t second = (*(Buffer *const *)b)->allocation.id;
    return (first > second) - (first < second);
}

Buffers buffers_live(void) {
    Buffers live = {0};
    pthread_mutex_lock(&table.lock);
    for (size_t i = 0; i < table.wholes.count; i++)
        if (!table.wholes.entries[i].buffer->freed) VEC_ADD(live, table.wholes.entries[i].buffer);
    pthread_mutex_unlock(&table.lock);
    if (live.count) qsort((void *)live.items, live.count, sizeof(Buffer *), compare_ages);
    return live;
}

Allocations allocations_live(void) {
    Allocations all = {0};
    pthread_mutex_lock(&table.lock);
    for (size_t i = 0; i < table.wholes.count; i++) {
        Buffer *buffer = table.wholes.entries[i].buffer;
        if (!allocation_is_freed(&buffer->allocation) && !buffer->has_pieces[VIEW_DEVICE])
            VEC_ADD(all, &buffer->allocation);
    }
    pthread_mutex_unlock(&table.lock);
    Buffers pieces = pieces_live(VIEW_DEVICE, 0, UINT64_MAX);
    FOR_EACH (piece, pieces) VEC_ADD(all, &(*piece)->allocation);
    VEC_FREE(pieces);
    return all;
}

bool buffers_include_huge(void) { return table.huge > 0; }

bool buffers_were_registered(void) { return table.has_registered; }

void buffers_freeze(void) { pthread_mutex_lock(&table.lock); }

void buffers_thaw(void) { pthread_mutex_unlock(&table.lock); }

bool allocation_is_freed(const Allocation *allocation) {
    const Buffer *buffer = (const Buffer *)allocation;
    return buffer->retired || buffer->graph.is_dormant || (allocation->kind == MEMORY_HEAP && buffer->freed);
}

SrcLoc allocation_made_at(const Allocation *allocation) { return ((const Buffer *)allocation)->made.at; }

SrcLoc allocation_freed_at(const Allocation *allocation) { return ((const Buffer *)allocation)->release.at; }

void buffer_note_failure(CallSite call, uint64_t size, const char *reason) {
    pthread_mutex_lock(&table.lock);
    free(table.failure);
    table.failure =
        format_string((int64_t)size < 0 ? _("%s of %" PRIu64 " bytes (a negative number, converted) failed with \"%s\"")
                                        : _("%s of %" PRIu64 " bytes failed with \"%s\""),
                      call.name, size, reason);
    table.failed_at = call.at;
    pthread_mutex_unlock(&table.lock);
}

bool allocation_last_failure(SrcLoc *at, Text *what) {
    pthread_mutex_lock(&table.lock);
    bool any = table.failure != NULL;
    if (any) {
        *at = table.failed_at;
        text_printf(what, "%s", table.failure);
    }
    pthread_mutex_unlock(&table.lock);
    return any;
}
