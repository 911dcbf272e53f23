/* pools.c - stream-ordered allocation. */
#include "os/i18n.h"
#include "runtime/allocator.h"
#include "runtime/capture.h"
#include "runtime/graph_memory.h"
#include "runtime/memory_pool.h"
#include "runtime/runtime.h"

static const Pool fresh_pool = {.reuse = {0, 1, 1, 1}};
/* What a location has of one kind of memory. The host counts as device 0. */
typedef struct {
    int device;
    MemoryKind kind;
    Pool *usual, *chosen;
} Supply;

static Supply supplies[MAX_DEVICES][3];
static VEC(Pool *) pools;

static Pool **find_made_pool(const Pool *pool) {
    FOR_EACH (entry, pools)
        if (*entry == pool) return entry;
    return NULL;
}

static bool is_pool(const Pool *pool) { return find_made_pool(pool); }

static Pool *new_pool(const Supply *supply) {
    Pool *pool = *VEC_PUSH(pools, xcalloc(1, sizeof(Pool)));
    *pool = fresh_pool;
    pool->device = supply->device;
    pool->kind = supply->kind;
    return pool;
}

static Supply *supply_of(int device, MemoryKind kind) {
    Supply *supply = &supplies[device][kind == MEMORY_DEVICE ? 0 : kind == MEMORY_PINNED ? 1 : 2];
    supply->device = device;
    supply->kind = kind;
    return supply;
}

/* NULL if there is no such place. */
static Supply *supply_at(const cudaMemLocation *location, cudaMemAllocationType type) {
    if (!location || (type != cudaMemAllocationTypePinned && type != cudaMemAllocationTypeManaged)) return NULL;
    bool is_device = location->type == cudaMemLocationTypeDevice;
    if (is_device ? !device_exists(location->id) : location->type > cudaMemLocationTypeHostNumaCurrent) return NULL;
    if (type == cudaMemAllocationTypeManaged) return supply_of(is_device ? location->id : 0, MEMORY_MANAGED);
    return is_device ? supply_of(location->id, MEMORY_DEVICE) : location->type ? supply_of(0, MEMORY_PINNED) : NULL;
}

static Pool *usual_pool(Supply *supply) {
    if (!supply->usual) supply->usual = new_pool(supply);
    return supply->usual;
}

static Pool *chosen_pool(Supply *supply) { return supply->chosen ? supply->chosen : usual_pool(supply); }

static Pool *default_pool(int device) { return usual_pool(supply_of(device, MEMORY_DEVICE)); }

static Pool *current_pool(int device) { return chosen_pool(supply_of(device, MEMORY_DEVICE)); }

static cudaError_t find_pool(Pool **pool, Supply *supply, Pool *(*pick)(Supply *)) {
    return supply ? ANSWER(pool, pick(supply)) : cudaErrorInvalidValue;
}

static void raise_to(Gauge *gauge, uint64_t bytes) {
    gauge->current = MAX(gauge->current, bytes);
    gauge->high = MAX(gauge->high, bytes);
}

static cudaError_t capture_allocation(void **pointer, size_t bytes, Stream *stream) {
    if (!stream->capture) return capture_refuse(stream);
    if (!bytes) return ANSWER(pointer, NULL);
    Buffer *memory;
    cudaError_t status = pointer ? graph_memory_new(&memory, bytes) : cudaErrorInvalidValue;
    if (status) return status;
    graph_memory_hold(memory);
    status = capture_add(stream, (NodeWork){.kind = WORK_ALLOCATE, .memory = memory});
    *pointer = status ? NULL : as_pointer(memory->allocation.base);
    graph_memory_let_go(memory);
    return status;
}

/* NULL stands for the current pool of the stream's device. */
static cudaError_t allocate(void **pointer, size_t bytes, Pool *pool, cudaStream_t handle) {
    Stream *stream = stream_find(handle);
    if (!stream) return cudaErrorInvalidResourceHandle;
    if (pool && pool->kind != MEMORY_DEVICE && (runtime.device->kind == DEVICE_GPU || stream->capture))
        return api_lacks(_("heddle has pools of pinned or managed memory only on the CPU, and outside graphs"));
    if (capture_intercepts(stream)) return capture_allocation(pointer, bytes, stream);
    if (!pool) pool = current_pool(stream->device);
    cudaError_t status = capture_check_unsafe_call();
    if (!status && pool->max_size && bytes > pool->max_size - pool->used.current)
        status = api_explain(cudaErrorMemoryAllocation, _("its pool would grow beyond its maxSize"));
    if (!status) status = memory_allocate(pointer, pool->kind, bytes, 0, stream);
    if (status || !bytes) return status;
    Buffer *buffer = buffer_of(allocation_find((uintptr_t)*pointer));
    buffer->memory_pool = pool;
    buffer->device = pool->device;
    buffer->is_open_to_peers = pool->is_open_to_peers;
    pool_catch_up(pool);
    raise_to(&pool->used, pool->used.current + bytes);
    raise_to(&pool->reserved, ROUND_UP(pool->used.current, CHUNK_BYTES));
    return cudaSuccess;
}

static cudaError_t release(const void *pointer, cudaStream_t handle) {
    Stream *stream = stream_find(handle);
    if (!stream) return cudaErrorInvalidResourceHandle;
    if (!capture_intercepts(stream)) {
        cudaError_t status = capture_check_unsafe_call();
        return status ? status : memory_free(pointer, MEMORY_DEVICE, stream);
    }
    if (!stream->capture) return capture_refuse(stream);
    if (!pointer) return cudaSuccess;
    Buffer *memory = graph_memory_at(pointer);
    return memory ? capture_add(stream, (NodeWork){.kind = WORK_FREE, .memory = memory})
                  : api_explain(cudaErrorInvalidValue, _("a graph can free only what a graph allocates"));
}

static cudaError_t choose_pool(Supply *supply, Pool *pool) {
    if (!supply || !is_pool(pool) || pool->device != supply->device || pool->kind != supply->kind)
        return cudaErrorInvalidValue;
    supply->chosen = pool;
    return cudaSuccess;
}

static cudaError_t get_access(cudaMemAccessFlags *flags, const Pool *pool, const cudaMemLocation *location) {
    if (!is_pool(pool) || !supply_at(location, cudaMemAllocationTypePinned)) return cudaErrorInvalidValue;
    bool is_open = pool->kind != MEMORY_DEVICE || (location->type == cudaMemLocationTypeDevice &&
                                                   (location->id == pool->device || pool->is_open_to_peers));
    return ANSWER(flags, is_open ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone);
}

static cudaError_t set_access(Pool *pool, const cudaMemAccessDesc *access, size_t count) {
    if (!is_pool(pool) || (count && !access)) return cudaErrorInvalidValue;
    for (size_t i = 0; i < count; i++) {
        if (!device_exists(access[i].location.id)) return cudaErrorInvalidDevice;
        pool->is_open_to_peers |= access[i].location.id != pool->device && access[i].flags;
    }
    if (pool->is_open_to_peers && runtime.device->kind == DEVICE_GPU)
        return api_unsupported(_("on a GPU, heddle cannot open a pool to another device"));
    Buffers live = buffers_live();
    FOR_EACH (buffer, live)
        if ((*buffer)->memory_pool == pool) (*buffer)->is_open_to_peers = pool->is_open_to_peers;
    VEC_FREE(live);
    return cudaSuccess;
}

static cudaError_t create_pool(Pool **pool, const cudaMemPoolProps *properties) {
    const Supply *supply = pool && properties ? supply_at(&properties->location, properties->allocType) : NULL;
    if (!supply) return cudaErrorInvalidValue;
    *pool = new_pool(supply);
    (*pool)->max_size = ROUND_UP(properties->maxSize, CHUNK_BYTES);
    return cudaSuccess;
}

static cudaError_t destroy_pool(Pool *pool) {
    Pool **entry = find_made_pool(pool);
    Supply *supply = entry ? supply_of(pool->device, pool->kind) : NULL;
    if (!supply || pool == supply->usual) return cudaErrorInvalidValue;
    if (supply->chosen == pool) supply->chosen = NULL;
    *entry = pools.items[--pools.count];
    pool->is_destroyed = true;
    if (!pool->used.current) free(pool); /* else its last allocation does */
    return cudaSuccess;
}

static bool is_attribute(const Pool *pool, cudaMemPoolAttr attribute, const void *value) {
    return is_pool(pool) && value && attribute >= cudaMemPoolReuseFollowEventDependencies &&
           attribute <= cudaMemPoolAttrUsedMemHigh;
}

static bool is_high_mark(cudaMemPoolAttr attribute) {
    return attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh;
}

static Gauge *gauge_of(Pool *pool, cudaMemPoolAttr attribute) {
    return attribute >= cudaMemPoolAttrUsedMemCurrent ? &pool->used : &pool->reserved;
}

static cudaError_t set_attribute(Pool *pool, cudaMemPoolAttr attribute, void *value) {
    if (!is_attribute(pool, attribute, value)) return cudaErrorInvalidValue;
    pool_catch_up(pool);
    Gauge *gauge = gauge_of(pool, attribute);
    if (attribute < cudaMemPoolAttrReleaseThreshold)
        pool->reuse[attribute] = *(int *)value;
    else if (attribute == cudaMemPoolAttrReleaseThreshold)
        pool->release_threshold = *(uint64_t *)value;
    else if (is_high_mark(attribute) && !*(uint64_t *)value)
        gauge->high = gauge->current;
    else
        return cudaErrorInvalidValue;
    return runtime.device->set_pool_attribute ? runtime.device->set_pool_attribute(attribute, value) : cudaSuccess;
}

static cudaError_t get_attribute(Pool *pool, cudaMemPoolAttr attribute, void *value) {
    if (!is_attribute(pool, attribute, value)) return cudaErrorInvalidValue;
    pool_catch_up(pool);
    const Gauge *gauge = gauge_of(pool, attribute);
    if (attribute < cudaMemPoolAttrReleaseThreshold)
        *(int *)value = pool->reuse[attribute];
    else if (attribute == cudaMemPoolAttrReleaseThreshold)
        *(uint64_t *)value = pool->release_threshold;
    else
        *(uint64_t *)value = is_high_mark(attribute) ? gauge->high : gauge->current;
    return cudaSuccess;
}

static cudaError_t trim_to(Pool *pool, size_t bytes) {
    if (!is_pool(pool)) return cudaErrorInvalidValue;
    if (host_knows(&pool->frees)) pool_trim(pool, bytes);
    return cudaSuccess;
}

cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream) {
    return API(allocate(pointer, bytes, NULL, stream));
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
    return API(is_pool(pool) ? allocate(pointer, bytes, pool, stream) : cudaErrorInvalidValue);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) { return API(release(pointer, stream)); }

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
    return API(device_exists(device) ? ANSWER(pool, default_pool(device)) : cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device) {
    return API(device_exists(device) ? ANSWER(pool, current_pool(device)) : cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
    return API(device_exists(device) ? choose_pool(supply_of(device, MEMORY_DEVICE), pool) : cudaErrorInvalidDevice);
}

cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t *pool, cudaMemLocation *location, cudaMemAllocationType type) {
    return API(find_pool(pool, supply_at(location, type), usual_pool));
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t *pool, cudaMemLocation *location, cudaMemAllocationType type) {
    return API(find_pool(pool, supply_at(location, type), chosen_pool));
}

cudaError_t cudaMemSetMemPool(cudaMemLocation *location, cudaMemAllocationType type, cudaMemPool_t pool) {
    return API(choose_pool(supply_at(location, type), pool));
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags *flags, cudaMemPool_t pool, cudaMemLocation *location) {
    return API(get_access(flags, pool, location));
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc *access, size_t count) {
    return API(set_access(pool, access, count));
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *properties) {
    return API_UNCAPTURED(create_pool(pool, properties));
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) { return API(destroy_pool(pool)); }

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value) {
    return API_UNCAPTURED(set_attribute(pool, attribute, value));
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value) {
    return API_UNCAPTURED(get_attribute(pool, attribute, value));
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes) { return API_UNCAPTURED(trim_to(pool, bytes)); }
