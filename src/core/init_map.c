#include "core/init_map.h"

#include "base/memory.h"

#include <string.h>
#include <sys/mman.h>

/* A pool is seldom all written, and each launch asks about it. */
enum { MIN_STRETCHES = 8 };
enum { STRETCH_IS_FULL = 1, STRETCH_IS_IMPLIED };
/* Fresh pages cost nothing until they are touched, and those of most large maps never are. */
static size_t min_mapped_bytes = 2 << 20;

void init_maps_expect_little_use(void) { min_mapped_bytes = 128 << 10; }

/* The spare word lets a reader take an unaligned word that starts at any byte's bit. */
static size_t word_count(uint64_t size) { return ((size + 63) / 64) + 1; }

static size_t stretch_count(uint64_t size) {
    return size / INIT_STRETCH_BYTES < MIN_STRETCHES ? 0 : size / INIT_STRETCH_BYTES + 1;
}

static size_t byte_count(uint64_t size) { return word_count(size) * sizeof(uint64_t) + stretch_count(size); }

static uint64_t *new_bits(uint64_t size) {
    if (byte_count(size) < min_mapped_bytes) return xcalloc(byte_count(size), 1);
    void *bits = mmap(NULL, byte_count(size), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bits == MAP_FAILED) out_of_memory();
    return bits;
}

static void free_bits(const InitMap *map) {
    if (map->bits && byte_count(map->size) >= min_mapped_bytes)
        munmap(map->bits, byte_count(map->size));
    else
        free(map->bits);
}

void init_map_start_unwritten(InitMap *map, uint64_t size) {
    free_bits(map);
    *map = (InitMap){.bits = new_bits(size), .size = size, .clearings = map->clearings + 1};
    if (stretch_count(size)) map->full = (uint8_t *)(map->bits + word_count(size));
}

void init_map_fill(InitMap *map) {
    free_bits(map);
    *map = (InitMap){.size = map->size, .clearings = map->clearings};
}

bool init_map_settle(InitMap *map) {
    if (init_map_next(map, 0, map->size, false) < map->size) return false;
    init_map_fill(map);
    return true;
}

void init_map_expand(InitMap *map, uint64_t size) {
    if (map->bits) return;
    init_map_start_unwritten(map, size);
    memset(map->bits, 0xFF, word_count(size) * sizeof *map->bits);
    map->changed_to = size;
}

static void assign(InitMap *map, uint64_t from, uint64_t to, bool written) {
    if (from >= to) return;
    map->changed_from = map->changed_to ? MIN(map->changed_from, from) : from;
    map->changed_to = MAX(map->changed_to, to);
    while (from < to) {
        uint64_t *word = &map->bits[from / 64];
        if (from % 64 == 0 && to - from >= 64) {
            uint64_t words = (to - from) / 64;
            memset(word, written ? 0xFF : 0, words * sizeof *word);
            from += words * 64;
            continue;
        }
        uint64_t count = MIN(to - from, 64 - (from % 64));
        uint64_t mask = (UINT64_MAX >> (64 - count)) << (from % 64);
        *word = written ? *word | mask : *word & ~mask;
        from += count;
    }
}

void init_map_set(InitMap *map, uint64_t offset, uint64_t length) {
    uint64_t end = MIN(offset + length, map->size);
    if (map->bits && map->full && !offset && end == map->size) init_map_fill(map);
    if (map->bits) assign(map, init_map_next(map, offset, end, false), end, true);
}

void init_map_imply(InitMap *map, uint64_t first, uint64_t count) {
    memset(map->full + first, STRETCH_IS_IMPLIED, count);
}

void init_map_spell_out(InitMap *map, uint64_t from, uint64_t to) {
    for (uint64_t i = from / INIT_STRETCH_BYTES; map->full && i * INIT_STRETCH_BYTES < to; i++) {
        if (map->full[i] != STRETCH_IS_IMPLIED) continue;
        memset(map->bits + i * (INIT_STRETCH_BYTES / 64), 0xFF, INIT_STRETCH_BYTES / 8);
        map->full[i] = STRETCH_IS_FULL;
    }
}

void init_map_clear(InitMap *map, uint64_t offset, uint64_t length) {
    init_map_spell_out(map, offset, MIN(offset + length, map->size));
    assign(map, offset, MIN(offset + length, map->size), false);
    init_map_overwritten(map, offset, MIN(offset + length, map->size));
}

void init_map_overwritten(InitMap *map, uint64_t from, uint64_t to) {
    map->clearings++;
    if (map->full && from < to)
        memset(map->full + from / INIT_STRETCH_BYTES, 0, (to - 1) / INIT_STRETCH_BYTES - from / INIT_STRETCH_BYTES + 1);
}

static uint64_t search(const uint64_t *bits, uint64_t from, uint64_t to, bool written) {
    for (uint64_t at = from; at < to; at = (at | 63) + 1) {
        uint64_t word = written ? bits[at / 64] : ~bits[at / 64];
        word >>= at % 64;
        if (word) return MIN(at + (uint64_t)__builtin_ctzll(word), to);
    }
    return to;
}

uint64_t init_map_next(const InitMap *map, uint64_t from, uint64_t to, bool written) {
    if (!map->bits) return written ? MIN(from, to) : to;
    if (!map->full) return search(map->bits, from, to, written);
    for (uint64_t at = from, end; at < to; at = end) {
        end = MIN((at | (INIT_STRETCH_BYTES - 1)) + 1, to);
        uint8_t *full = &map->full[at / INIT_STRETCH_BYTES];
        if (*full == STRETCH_IS_IMPLIED && written) return at;
        uint64_t found = *full && !written ? end : search(map->bits, at, end, written);
        if (found < end) return found;
        if (!written && !*full && end - at == INIT_STRETCH_BYTES) *full = STRETCH_IS_FULL;
    }
    return to;
}
