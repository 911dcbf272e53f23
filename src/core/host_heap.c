/* Blocks are sorted into levels by size. A level cuts memory into granules that are no larger than its blocks, so at
 * most one of them starts in each, and a block's start is at most REACH granules before any of its bytes. */
#include "core/host_heap.h"

#include "base/memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum { LEVEL_BITS = 5, REACH = 1 << LEVEL_BITS, LEVELS = 8, ADDRESS_BITS = 48 };
enum { NODE_BITS = 15, NODE_SIZE = 1 << NODE_BITS, ROOT_SIZE = 1 << (ADDRESS_BITS - LEVEL_BITS - (2 * NODE_BITS)) };
enum { CALLER_BITS = 12, CALLER_PROBES = 4, SMALLEST_PAGE = 4096 };
enum { EMPTY, FREED, LIVE, WATCHED };
enum { STATE_BITS = 2, STATE_MASK = 3 };
/* An entry starts with a tag: a state and the number of a caller. Small blocks are many, and glibc's lie at least a
 * granule apart, so in level 0 the tag also holds the offset in the granule and the size. */
enum { OFFSET_SHIFT = STATE_BITS + CALLER_BITS, SIZE_SHIFT = OFFSET_SHIFT + LEVEL_BITS };

typedef _Atomic uint32_t Tag;
typedef struct {
    Tag tag;
    _Atomic uint64_t base, size;
} LargeEntry;
typedef _Atomic(void *) Link;

static Link roots[LEVELS][ROOT_SIZE];
static _Atomic uintptr_t callers[1 << CALLER_BITS];
static void (*_Atomic watcher)(uint64_t base);

#define LOAD(place) atomic_load_explicit(&(place), memory_order_relaxed)
#define STORE(place, value) atomic_store_explicit(&(place), value, memory_order_relaxed)

static unsigned granule_bits(unsigned level) { return (level + 1) * LEVEL_BITS; }

/* NULL if there is no memory for it; those blocks then go unnoted. */
__attribute__((cold, noinline)) static void *make_node(Link *link, size_t bytes) {
    int error = errno;
    void *node = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *other = NULL;
    errno = error;
    if (node == MAP_FAILED) return NULL;
    if (atomic_compare_exchange_strong(link, &other, node)) return node;
    munmap(node, bytes);
    return other;
}

static inline void *follow(Link *link, size_t item_bytes, bool creates) {
    void *node = atomic_load_explicit(link, memory_order_acquire);
    return node || !creates ? node : make_node(link, NODE_SIZE * item_bytes);
}

static inline Tag *entry_at(unsigned level, uint64_t granule, bool creates) {
    size_t entry_bytes = level ? sizeof(LargeEntry) : sizeof(Tag);
    if (granule >> 2 * NODE_BITS >= ROOT_SIZE) return NULL;
    Link *middle = follow(&roots[level][granule >> 2 * NODE_BITS], sizeof(Link), creates);
    char *leaf = middle ? follow(&middle[(granule >> NODE_BITS) % NODE_SIZE], entry_bytes, creates) : NULL;
    return leaf ? (Tag *)(leaf + (granule % NODE_SIZE * entry_bytes)) : NULL;
}

/* 0, for an unknown caller, once its places in the table are taken. */
static uint32_t number_of(uintptr_t caller) {
    uint32_t first = (uint32_t)(caller * 0x9e3779b97f4a7c15U >> (64 - CALLER_BITS));
    for (uint32_t i = 0; i < CALLER_PROBES; i++) {
        uint32_t number = MAX(first ^ i, 1);
        uintptr_t held = LOAD(callers[number]);
        if (held == caller || (!held && atomic_compare_exchange_strong(&callers[number], &held, caller))) return number;
    }
    return 0;
}

static inline HeapBlock read_entry(unsigned level, uint64_t granule, Tag *entry) {
    uint32_t tag = LOAD(*entry);
    LargeEntry *large = (LargeEntry *)entry;
    return (HeapBlock){.base = level ? LOAD(large->base) : (granule << LEVEL_BITS) + ((tag >> OFFSET_SHIFT) % REACH),
                       .size = level ? LOAD(large->size) : tag >> SIZE_SHIFT,
                       .caller = LOAD(callers[(tag >> STATE_BITS) % COUNT_OF(callers)]),
                       .is_freed = (tag & STATE_MASK) == FREED,
                       .is_watched = (tag & STATE_MASK) == WATCHED};
}

static unsigned level_of(uint64_t size) {
    unsigned level = 0;
    while (level < LEVELS && size >> granule_bits(level + 1)) level++;
    return level;
}

static void add_large(uint64_t base, uint64_t size, uint32_t tag) {
    unsigned level = level_of(size);
    LargeEntry *entry = level < LEVELS ? (LargeEntry *)entry_at(level, base >> granule_bits(level), true) : NULL;
    if (!entry) return;
    STORE(entry->base, base);
    STORE(entry->size, size);
    STORE(entry->tag, tag);
}

void host_heap_add(uint64_t base, uint64_t size, uintptr_t caller, bool is_watched) {
    uint32_t tag = (is_watched ? WATCHED : LIVE) | number_of(caller) << STATE_BITS;
    if (size >> granule_bits(1)) {
        add_large(base, size, tag);
        return;
    }
    Tag *entry = entry_at(0, base >> granule_bits(0), true);
    if (entry) STORE(*entry, tag | (uint32_t)(base % REACH << OFFSET_SHIFT | size << SIZE_SHIFT));
}

static inline Tag *live_entry(uint64_t base, HeapBlock *block) {
    for (unsigned level = 0; level < LEVELS; level++) {
        uint64_t granule = base >> granule_bits(level);
        Tag *entry = entry_at(level, granule, false);
        if (!entry || (LOAD(*entry) & STATE_MASK) < LIVE) continue;
        *block = read_entry(level, granule, entry);
        if (block->base == base) return entry;
    }
    return NULL;
}

static void set_state(Tag *entry, uint32_t state) { STORE(*entry, (LOAD(*entry) & ~(uint32_t)STATE_MASK) | state); }

__attribute__((noinline)) static void remove_any(uint64_t base, HeapBlock *was) {
    HeapBlock block;
    Tag *entry = live_entry(base, &block);
    if (!entry) return;
    if (block.is_watched) watcher(base);
    set_state(entry, FREED);
    if (was) *was = block;
}

void host_heap_remove(uint64_t base, HeapBlock *was) {
    Tag *small = was ? NULL : entry_at(0, base >> granule_bits(0), false);
    uint32_t tag = small ? LOAD(*small) : EMPTY;
    if ((tag & STATE_MASK) == LIVE && (tag >> OFFSET_SHIFT) % REACH == base % REACH)
        STORE(*small, tag ^ LIVE ^ FREED);
    else
        remove_any(base, was);
}

void host_heap_widen(uint64_t base, uint64_t size) {
    HeapBlock was;
    Tag *entry = live_entry(base, &was);
    if (!entry) return;
    host_heap_add(base, size, was.caller, was.is_watched);
    if (level_of(size) != level_of(was.size)) STORE(*entry, EMPTY);
}

void host_heap_watch(uint64_t base, void (*on_free)(uint64_t base)) {
    Tag *entry = live_entry(base, &(HeapBlock){0});
    watcher = on_free;
    if (entry) set_state(entry, WATCHED);
}

/* A header lies between two blocks, so the byte behind one belongs to no other, unless a mapping ends there. */
static bool leads_into(uint64_t address, const HeapBlock *block) {
    return address - block->base < block->size + (!block->is_freed && address % SMALLEST_PAGE);
}

/* An entry that another thread is replacing may be read half old and half new, so the most generous one counts. */
static bool is_better(const HeapBlock *seen, const HeapBlock *best) {
    return !seen->is_freed && (best->is_freed || seen->base + seen->size > best->base + best->size);
}

bool host_heap_find(uint64_t address, HeapBlock *block) {
    bool found = false;
    for (unsigned level = 0; level < LEVELS; level++) {
        uint64_t last = address >> granule_bits(level);
        for (uint64_t back = 0; back <= MIN(last, REACH); back++) {
            Tag *entry = entry_at(level, last - back, false);
            if (!entry || !LOAD(*entry)) continue;
            HeapBlock seen = read_entry(level, last - back, entry);
            if (!leads_into(address, &seen)) continue;
            if (!found || is_better(&seen, block)) *block = seen;
            found = true;
        }
    }
    return found;
}
