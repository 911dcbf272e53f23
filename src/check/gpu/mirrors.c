/* mirrors.c - the host keeps the true map of an allocation's written bytes. While it has holes, the device has a copy,
 * and each side hands the other only the stretch that it changed. */
#include "check/gpu/context.h"

#include <string.h>

_Static_assert(SURVEYED_BYTES * 8 == INIT_STRETCH_BYTES, "a survey is by stretches");
/* The driver takes longer to allocate and free than a small kernel runs. */
enum { MAX_SPARES = 16, MAX_SPARE_BYTES = 32 << 20 };
enum { MIN_SKIPPED_STRETCHES = 8 };

/* Its bits are followed by a byte for each stretch, for a survey. */
typedef struct {
    GpuChecker *checker;
    uint64_t address, bytes;
    bool is_steady;
} Mirror;

static Mirror *mirror_of(const Allocation *allocation) { return (Mirror *)allocation->shadow; }

void mirrors_give_up_spares(GpuChecker *checker) {
    FOR_EACH (spare, checker->spare_mirrors) VEC_ADD(checker->spent, spare->address);
    checker->spare_mirrors.count = 0;
}

/* A launch that the host gave up waiting for may still use it. */
static void keep_as_spare(GpuChecker *checker, const Mirror *mirror) {
    uint64_t total = mirror->bytes;
    FOR_EACH (spare, checker->spare_mirrors) total += spare->bytes;
    bool is_in_use = false;
    FOR_EACH (each, checker->unheard) is_in_use |= (*each)->table.unwritten != 0;
    if (total > MAX_SPARE_BYTES || checker->spare_mirrors.count == MAX_SPARES) mirrors_give_up_spares(checker);
    if (is_in_use || mirror->bytes > MAX_SPARE_BYTES)
        VEC_ADD(checker->spent, mirror->address);
    else
        VEC_ADD(checker->spare_mirrors, (Workspace){.address = mirror->address, .bytes = mirror->bytes});
}

static Mirror new_mirror(GpuChecker *checker, uint64_t bytes) {
    FOR_EACH (spare, checker->spare_mirrors) {
        if (spare->bytes < bytes || spare->bytes > 2 * bytes) continue;
        Mirror mirror = {.checker = checker, .address = spare->address, .bytes = spare->bytes};
        *spare = checker->spare_mirrors.items[--checker->spare_mirrors.count];
        return mirror;
    }
    return (Mirror){.checker = checker, .address = checker->machine->allocate(bytes), .bytes = bytes};
}

static void release(struct BufferShadow *shadow) {
    Mirror *mirror = (Mirror *)shadow;
    if (!mirror->checker->is_abandoned) keep_as_spare(mirror->checker, mirror);
    free(mirror);
}

static uint64_t word_bytes(uint64_t bytes) { return ROUND_UP(bytes, 64) / 8; }

void mirror_forget_changes(Allocation *allocation) {
    allocation->init.changed_from = 0;
    allocation->init.changed_to = allocation->size;
}

bool mirror_is_steady(const Allocation *allocation) {
    const InitMap *map = &allocation->init;
    return mirror_of(allocation) && mirror_of(allocation)->is_steady && map->is_mirrored && !map->changed_to;
}

uint64_t mirror_update(GpuChecker *checker, Allocation *allocation) {
    InitMap *map = &allocation->init;
    uint64_t bytes = word_bytes(allocation->size) + sizeof(uint64_t);
    if (mirror_of(allocation) && mirror_of(allocation)->checker != checker) {
        release(allocation->shadow);
        allocation->shadow = NULL;
        mirror_forget_changes(allocation);
    }
    if (!mirror_of(allocation)) {
        Mirror made = new_mirror(checker, bytes + allocation->size / INIT_STRETCH_BYTES);
        if (!made.address) return 0;
        allocation->shadow = memcpy(xcalloc(1, sizeof made), &made, sizeof made);
        allocation->release_shadow = release;
    }
    uint64_t address = mirror_of(allocation)->address, first = map->changed_from / 64;
    if (!map->is_mirrored) checker->machine->clear(address, bytes);
    init_map_spell_out(map, map->changed_from, map->changed_to);
    if (map->changed_to)
        checker->machine->upload(address + first * 8, map->bits + first, word_bytes(map->changed_to) - first * 8);
    map->is_mirrored = true;
    map->changed_from = map->changed_to = 0;
    return address;
}

static void download_bits(const GpuChecker *checker, Allocation *allocation, uint64_t from, uint64_t to) {
    if (from >= to) return;
    checker->machine->download(allocation->init.bits + from / 64, mirror_of(allocation)->address + from / 8,
                               word_bytes(to) - from / 8);
    init_map_overwritten(&allocation->init, from, to);
}

/* Most of what a launch writes lies in whole stretches, whose bits need not travel. Gives the start of the rest. */
static uint64_t download_surveyed(const GpuChecker *checker, Allocation *allocation, uint64_t from, uint64_t to) {
    size_t first = from / INIT_STRETCH_BYTES, count = to / INIT_STRETCH_BYTES - first;
    if (count < MIN_SKIPPED_STRETCHES) return from;
    uint64_t bits = mirror_of(allocation)->address, answers = bits + word_bytes(allocation->size) + sizeof(uint64_t);
    uint8_t *is_full = xcalloc(count, 1);
    checker->machine->survey(answers, bits + first * SURVEYED_BYTES, count);
    checker->machine->download(is_full, answers, count);
    for (size_t begin = 0, end; begin < count; begin = end + 1) {
        for (end = begin; end < count && is_full[end];) end++;
        if (end - begin < MIN_SKIPPED_STRETCHES) continue;
        download_bits(checker, allocation, from, (first + begin) * INIT_STRETCH_BYTES);
        init_map_imply(&allocation->init, first + begin, end - begin);
        from = (first + end) * INIT_STRETCH_BYTES;
    }
    free(is_full);
    return from;
}

void mirror_read_back(GpuChecker *checker, Allocation *allocation, const DeviceObject *used) {
    InitMap *map = &allocation->init;
    mirror_of(allocation)->is_steady = !used->past_changed;
    if (!used->past_changed || !map->bits) return;
    uint64_t from = (uint64_t)~used->first_changed << CHANGE_SHIFT;
    uint64_t to = MIN(((uint64_t)used->past_changed << CHANGE_SHIFT) + INIT_STRETCH_BYTES, allocation->size);
    download_bits(checker, allocation, download_surveyed(checker, allocation, from, to), to);
    init_map_settle(map);
}
