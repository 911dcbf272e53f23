/* virtual_memory.c - kernels use adjacent mappings as one array, so each stretch of them that some device may use is
 * one buffer. When a stretch changes, its buffer is replaced. */
#include "api/cuda/virtual_memory.h"

#include "diag/unchecked.h"
#include "os/i18n.h"
#include "runtime/allocator.h"
#include "runtime/handles.h"
#include "runtime/runtime.h"
#include "runtime/stream.h"

#include <pthread.h>
#include <string.h>

struct PhysicalMemory {
    uint64_t memory, size; /* the first is the device's */
    CUmemAllocationProp properties;
    unsigned handles, mappings;
    VEC(ByteRange) unwritten; /* while it is in no buffer */
};

typedef struct {
    uint64_t begin, end;
    PhysicalMemory *memory;
    CallSite made;
    uint8_t access[MAX_DEVICES]; /* cudaMemAccessFlags */
    Buffer *buffer;
} Mapping;

static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER; /* a call lets go of the runtime's lock while it waits */
static Handles memories;
static VEC(ByteRange) reservations;
static VEC(Mapping) mappings; /* by address */

static const VirtualMemory *device(void) { return runtime.device->virtual_memory; }

static bool is_whole(uint64_t bytes) { return bytes && bytes % device()->granularity == 0; }

static Mapping *end_of_mappings(void) { return mappings.items + mappings.count; }

/* The one that holds the address, or else the next. */
static Mapping *mapping_from(uint64_t address) {
    Mapping *mapping = mappings.items;
    while (mapping < end_of_mappings() && mapping->end <= address) mapping++;
    return mapping;
}

static Mapping *mapping_at(uint64_t address) {
    Mapping *mapping = mapping_from(address);
    return mapping < end_of_mappings() && mapping->begin <= address ? mapping : NULL;
}

static bool any_is_mapped(uint64_t address, uint64_t bytes) {
    const Mapping *next = mapping_from(address);
    return next < end_of_mappings() && next->begin < address + bytes;
}

/* How many mappings make up exactly these bytes, or 0. */
static size_t count_mappings(uint64_t address, uint64_t bytes) {
    size_t count = 0;
    uint64_t at = address;
    for (const Mapping *next = mapping_from(at); next < end_of_mappings() && next->begin == at && at - address < bytes;
         next++, count++)
        at = next->end;
    return at - address == bytes ? count : 0;
}

static bool is_usable(const Mapping *mapping) {
    for (int i = 0; i < runtime.device_count; i++)
        if (mapping->access[i]) return true;
    return false;
}

static void keep_unwritten(Mapping *mapping) {
    const Allocation *whole = &mapping->buffer->allocation;
    uint64_t first = mapping->begin - whole->base, end = mapping->end - whole->base;
    for (uint64_t at = first; (at = init_map_next(&whole->init, at, end, false)) < end;) {
        uint64_t hole = at;
        at = init_map_next(&whole->init, hole, end, true);
        if (mapping->memory->mappings == 1) VEC_ADD(mapping->memory->unwritten, (ByteRange){hole - first, at - first});
    }
}

/* Takes away the buffers that hold or adjoin these bytes. The device must be idle. */
static cudaError_t withdraw_buffers(uint64_t address, uint64_t bytes) {
    FOR_EACH (mapping, mappings) {
        Buffer *buffer = mapping->buffer;
        if (!buffer || buffer->allocation.base > address + bytes || buffer_end(buffer) < address) continue;
        keep_unwritten(mapping);
        mapping->buffer = NULL;
        if (mapping->end == buffer_end(buffer)) memory_release(buffer);
    }
    return host_catch_up();
}

static void publish_buffer(Mapping *first, const Mapping *end) {
    Buffer *buffer = memory_adopt_mappings(first->begin, end[-1].end - first->begin, first->made);
    InitMap *written = &buffer->allocation.init;
    buffer->device = first->memory->properties.location.id;
    for (Mapping *mapping = first; mapping < end; mapping++) {
        uint64_t offset = mapping->begin - first->begin, size = mapping->end - mapping->begin;
        mapping->buffer = buffer;
        if (written->bits) init_map_set(written, offset, size);
        FOR_EACH (hole, mapping->memory->unwritten)
            if (written->bits && hole->begin < size)
                init_map_clear(written, offset + hole->begin, MIN(hole->end, size) - hole->begin);
        VEC_FREE(mapping->memory->unwritten);
        for (int i = 0; i < runtime.device_count; i++)
            buffer->is_open_to_peers |= i != buffer->device && mapping->access[i];
        if (mapping->memory->mappings > 1) buffer->changes.are_untracked = true;
    }
}

static void publish_buffers(void) {
    for (Mapping *first = mappings.items, *end; first < end_of_mappings(); first = end) {
        end = first + 1;
        if (first->buffer || !is_usable(first)) continue;
        while (end < end_of_mappings() && end->begin == end[-1].end && is_usable(end)) end++;
        publish_buffer(first, end);
    }
}

static cudaError_t reserve(void **address, size_t bytes, size_t alignment, uint64_t flags) {
    if (!address || !is_whole(bytes) || alignment & (alignment - 1) || flags) return cudaErrorInvalidValue;
    uint64_t base;
    if (!device()->reserve(&base, bytes, MAX(alignment, device()->granularity))) return cudaErrorMemoryAllocation;
    VEC_ADD(reservations, (ByteRange){base, base + bytes});
    return ANSWER(address, as_pointer(base));
}

static cudaError_t unreserve(uint64_t address, size_t bytes) {
    FOR_EACH (range, reservations) {
        if (range->begin != address || range->end - address != bytes) continue;
        if (any_is_mapped(address, bytes)) return api_explain(cudaErrorInvalidValue, _("some of it is still mapped"));
        device()->unreserve(address);
        *range = reservations.items[--reservations.count];
        return cudaSuccess;
    }
    return cudaErrorInvalidValue;
}

static cudaError_t check_properties(const CUmemAllocationProp *properties) {
    if (!properties || properties->type != CU_MEM_ALLOCATION_TYPE_PINNED || !properties->location.type)
        return cudaErrorInvalidValue;
    if (properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE)
        return api_lacks(_("heddle maps only a device's own memory"));
    return device_exists(properties->location.id) ? cudaSuccess : cudaErrorInvalidDevice;
}

static cudaError_t create(PhysicalMemory **made, size_t bytes, const CUmemAllocationProp *properties, uint64_t flags) {
    cudaError_t status = made && is_whole(bytes) && !flags ? check_properties(properties) : cudaErrorInvalidValue;
    if (status) return status;
    PhysicalMemory memory = {.size = bytes, .properties = *properties, .handles = 1};
    if (!device()->create(&memory.memory, bytes)) return cudaErrorMemoryAllocation;
    VEC_ADD(memory.unwritten, (ByteRange){0, bytes});
    *made = memcpy(xcalloc(1, sizeof memory), &memory, sizeof memory);
    handles_add(&memories, *made);
    return cudaSuccess;
}

static bool is_held(const PhysicalMemory *memory) { return handles_hold(&memories, memory) && memory->handles; }

static void free_if_unused(PhysicalMemory *memory) {
    if (memory->handles || memory->mappings) return;
    device()->release(memory->memory, memory->size);
    handles_remove(&memories, memory);
    VEC_FREE(memory->unwritten);
    free(memory);
}

static cudaError_t release(PhysicalMemory *memory) {
    if (!is_held(memory)) return cudaErrorInvalidValue;
    memory->handles--;
    free_if_unused(memory);
    return cudaSuccess;
}

static cudaError_t retain(PhysicalMemory **memory, const Mapping *mapping) {
    if (!memory || !mapping) return cudaErrorInvalidValue;
    mapping->memory->handles++;
    return ANSWER(memory, mapping->memory);
}

/* Either address may write the memory, unknown to the other. */
static void note_alias(PhysicalMemory *memory) {
    host_catch_up();
    if (runtime.checks) unchecked_note(NULL, _("races and unwritten bytes in memory that is mapped at two addresses"));
    VEC_FREE(memory->unwritten);
    FOR_EACH (mapping, mappings) {
        if (mapping->memory != memory || !mapping->buffer) continue;
        mapping->buffer->changes.are_untracked = true;
        init_map_fill(&mapping->buffer->allocation.init);
    }
}

static cudaError_t map(uint64_t address, size_t bytes, size_t offset, PhysicalMemory *memory, uint64_t flags) {
    bool is_reserved = false;
    FOR_EACH (range, reservations)
        is_reserved |= address >= range->begin && address < range->end && bytes <= range->end - address;
    if (!is_held(memory) || !is_whole(address) || !is_whole(bytes) || bytes > memory->size || offset || flags ||
        !is_reserved || any_is_mapped(address, bytes))
        return cudaErrorInvalidValue;
    if (!device()->map(address, bytes, memory->memory)) return cudaErrorMemoryAllocation;
    if (memory->mappings++) note_alias(memory);
    size_t index = (size_t)(mapping_from(address) - mappings.items);
    VEC_ADD(mappings, (Mapping){0});
    memmove(mappings.items + index + 1, mappings.items + index, (mappings.count - 1 - index) * sizeof(Mapping));
    mappings.items[index] = (Mapping){address, address + bytes, memory, .made = api_call()};
    return cudaSuccess;
}

static cudaError_t unmap(uint64_t address, size_t bytes) {
    size_t count = count_mappings(address, bytes);
    if (!count) return cudaErrorInvalidValue;
    Goal idle = device_goal();
    cudaError_t status = host_wait(&idle);
    if (!status) status = withdraw_buffers(address, bytes);
    if (status) return status;
    device()->unmap(address, bytes);
    Mapping *first = mapping_from(address);
    for (Mapping *mapping = first; mapping < first + count; mapping++) {
        mapping->memory->mappings--;
        free_if_unused(mapping->memory);
    }
    memmove(first, first + count, (size_t)(end_of_mappings() - first - count) * sizeof *first);
    mappings.count -= count;
    publish_buffers();
    return cudaSuccess;
}

static bool is_device(const cudaMemLocation *location) {
    return location && location->type == cudaMemLocationTypeDevice && device_exists(location->id);
}

static cudaError_t set_access(uint64_t address, size_t bytes, const cudaMemAccessDesc *access, size_t access_count) {
    size_t count = count_mappings(address, bytes);
    if (!count || !access || !access_count) return cudaErrorInvalidValue;
    for (size_t i = 0; i < access_count; i++)
        if (!is_device(&access[i].location) || access[i].flags > cudaMemAccessFlagsProtReadWrite)
            return cudaErrorInvalidValue;
    cudaError_t status = host_catch_up();
    if (!status) status = withdraw_buffers(address, bytes);
    if (status) return status;
    Mapping *first = mapping_from(address);
    for (size_t i = 0; i < access_count; i++) {
        for (size_t k = 0; k < count; k++) first[k].access[access[i].location.id] = (uint8_t)access[i].flags;
        if (access[i].flags == cudaMemAccessFlagsProtRead && runtime.checks)
            unchecked_note(NULL, _("writes to memory that is mapped only for reading"));
    }
    publish_buffers();
    return cudaSuccess;
}

static cudaError_t give_granularity(size_t *bytes, const CUmemAllocationProp *properties) {
    cudaError_t status = check_properties(properties);
    return status ? status : ANSWER(bytes, device()->granularity);
}

static cudaError_t get_access(unsigned long long *flags, const cudaMemLocation *location, const Mapping *mapping) {
    return mapping && is_device(location) ? ANSWER(flags, mapping->access[location->id]) : cudaErrorInvalidValue;
}

static cudaError_t unlocking(cudaError_t status) {
    pthread_mutex_unlock(&changing);
    return status;
}

#define CALL(status)                                                                                                   \
    (pthread_mutex_lock(&changing),                                                                                    \
     unlocking(API(device() ? (status) : api_lacks(_("heddle has virtual memory management only on the CPU")))))

cudaError_t heddle_mem_address_reserve(void **address, size_t bytes, size_t alignment, uint64_t flags) {
    return CALL(reserve(address, bytes, alignment, flags));
}

cudaError_t heddle_mem_address_free(const void *address, size_t bytes) {
    return CALL(unreserve((uintptr_t)address, bytes));
}

cudaError_t heddle_mem_create(PhysicalMemory **memory, size_t bytes, const CUmemAllocationProp *properties,
                              uint64_t flags) {
    return CALL(create(memory, bytes, properties, flags));
}

cudaError_t heddle_mem_release(PhysicalMemory *memory) { return CALL(release(memory)); }

cudaError_t heddle_mem_retain(PhysicalMemory **memory, const void *address) {
    return CALL(retain(memory, mapping_at((uintptr_t)address)));
}

cudaError_t heddle_mem_properties(CUmemAllocationProp *properties, const PhysicalMemory *memory) {
    return CALL(is_held(memory) ? ANSWER(properties, memory->properties) : cudaErrorInvalidValue);
}

cudaError_t heddle_mem_granularity(size_t *bytes, const CUmemAllocationProp *properties) {
    return CALL(give_granularity(bytes, properties));
}

cudaError_t heddle_mem_map(const void *address, size_t bytes, size_t offset, PhysicalMemory *memory, uint64_t flags) {
    return CALL(map((uintptr_t)address, bytes, offset, memory, flags));
}

cudaError_t heddle_mem_unmap(const void *address, size_t bytes) { return CALL(unmap((uintptr_t)address, bytes)); }

cudaError_t heddle_mem_set_access(const void *address, size_t bytes, const cudaMemAccessDesc *access, size_t count) {
    return CALL(set_access((uintptr_t)address, bytes, access, count));
}

cudaError_t heddle_mem_get_access(unsigned long long *flags, const cudaMemLocation *location, const void *address) {
    return CALL(get_access(flags, location, mapping_at((uintptr_t)address)));
}
