/* mirrors.c - the host keeps the true map of an allocation's written bytes. While it has holes, the device has a copy,
 * and each side hands the other only the stretch that it changed. */
#include "check/gpu/context.h"

typedef struct {
    GpuChecker *checker;
    uint64_t address;
    bool is_steady;
} Mirror;

static Mirror *mirror_of(const Allocation *allocation) { return (Mirror *)allocation->shadow; }

static void release(struct BufferShadow *shadow) {
    Mirror *mirror = (Mirror *)shadow;
    if (!mirror->checker->is_abandoned) VEC_ADD(mirror->checker->spent, mirror->address);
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
        uint64_t address = checker->machine->allocate(bytes);
        if (!address) return 0;
        Mirror *mirror = xcalloc(1, sizeof *mirror);
        *mirror = (Mirror){.checker = checker, .address = address};
        allocation->shadow = (struct BufferShadow *)mirror;
        allocation->release_shadow = release;
    }
    uint64_t address = mirror_of(allocation)->address, first = map->changed_from / 64;
    if (!map->is_mirrored) checker->machine->clear(address, bytes);
    if (map->changed_to)
        checker->machine->upload(address + first * 8, map->bits + first, word_bytes(map->changed_to) - first * 8);
    map->is_mirrored = true;
    map->changed_from = map->changed_to = 0;
    return address;
}

void mirror_read_back(GpuChecker *checker, Allocation *allocation, const DeviceObject *used) {
    InitMap *map = &allocation->init;
    mirror_of(allocation)->is_steady = !used->past_changed;
    if (!used->past_changed || !map->bits) return;
    uint64_t from = (uint64_t)~used->first_changed << CHANGE_SHIFT;
    uint64_t to = MIN(((uint64_t)used->past_changed << CHANGE_SHIFT) + 64, allocation->size);
    checker->machine->download(map->bits + from / 64, mirror_of(allocation)->address + from / 8,
                               word_bytes(to) - from / 8);
    init_map_overwritten(map, from, to);
    init_map_settle(map);
}
