#include "core/index.h"

#include <sched.h>

/* How many entries have a base at or below `address`. */
static size_t rank(const IndexEntry *entries, size_t count, uint64_t address) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (entries[middle].base <= address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

Neighbours index_neighbours(const Index *index, uint64_t address) {
    for (;;) {
        unsigned version = index->version;
        size_t count = index->count; /* before the array, which is at least this long */
        const IndexEntry *entries = index->entries;
        size_t at = rank(entries, count, address);
        Neighbours found = {at ? entries[at - 1].buffer : NULL, at < count ? entries[at].buffer : NULL};
        if (version % 2 == 0 && version == index->version) return found;
        sched_yield();
    }
}

Stretch index_overlapping(const Index *index, uint64_t begin, uint64_t size) {
    Stretch found = {rank(index->entries, index->count, begin - 1),
                     rank(index->entries, index->count, begin + size - 1)};
    if (found.first && buffer_end(index->entries[found.first - 1].buffer) > begin) found.first--;
    return found;
}

static void set_entry(IndexEntry *entry, uint64_t base, Buffer *buffer) {
    atomic_store_explicit(&entry->base, base, memory_order_release);
    atomic_store_explicit(&entry->buffer, buffer, memory_order_release);
}

static void copy_entry(IndexEntry *to, const IndexEntry *from) { set_entry(to, from->base, from->buffer); }

static void grow(Index *index) {
    index->capacity = (2 * index->capacity) + 64;
    IndexEntry *entries = xcalloc(index->capacity, sizeof *entries);
    for (size_t i = 0; i < index->count; i++) copy_entry(&entries[i], &index->entries[i]);
    VEC_ADD(index->outgrown, index->entries);
    index->entries = entries;
}

void index_replace(Index *index, Stretch stretch, Buffer *buffer) {
    if (index->count == index->capacity) grow(index);
    IndexEntry *entries = index->entries;
    size_t count = index->count, last = stretch.last, rest = stretch.first + (buffer != NULL);
    index->version++;
    if (rest > last)
        for (size_t i = count; i > last; i--) copy_entry(&entries[i], &entries[i - 1]);
    if (rest < last)
        for (size_t i = last; i < count; i++) copy_entry(&entries[i - last + rest], &entries[i]);
    if (buffer) set_entry(&entries[stretch.first], buffer->allocation.base, buffer);
    index->count = count - last + rest;
    index->version++;
}
