#include "check/cpu/shadow.h"

#include "check/cpu/single_stores.h"

#include <sched.h>
#include <string.h>
#include <sys/mman.h>

enum { UNWRITTEN_BYTE = 0xcd, WIDEST_SHIFT = 4, HUGE_PAGE = 2 << 20 };

static uint64_t chunk_count(const Allocation *allocation) { return allocation->size / CHUNK_BYTES + 1; }

static uint64_t line_count(const Allocation *allocation) { return ROUND_UP(allocation->size, LINE_BYTES) / LINE_BYTES; }

static void release(BufferShadow *shadow) {
    void *parts[] = {
        (void *)shadow->tiles, (void *)shadow->details,        (void *)shadow->chunks,         shadow->saved,
        shadow->saved_init,    (void *)shadow->epoch_tiles[0], (void *)shadow->epoch_tiles[1], shadow};
    for (size_t i = 0; i < COUNT_OF(parts); i++) free(parts[i]);
}

/* Large blocks from calloc cost nothing until they are touched. */
static BufferShadow *shadow_new(const Allocation *allocation) {
    BufferShadow *shadow = xcalloc(1, sizeof *shadow);
    shadow->tiles = xcalloc(line_count(allocation), sizeof *shadow->tiles);
    shadow->details = xcalloc(line_count(allocation), sizeof *shadow->details);
    shadow->chunks = xcalloc(chunk_count(allocation), sizeof *shadow->chunks);
    shadow->saved = xrealloc(NULL, allocation->size, 1);
    if (allocation->size >= 2ULL * HUGE_PAGE) /* small pages take longer to get than to fill */
        madvise(as_pointer(ROUND_UP((uintptr_t)shadow->saved, HUGE_PAGE)),
                (allocation->size / HUGE_PAGE - 1) * HUGE_PAGE, MADV_HUGEPAGE);
    shadow->saved_init = xrealloc(NULL, line_count(allocation), sizeof *shadow->saved_init);
    shadow->first_chunk = UINT64_MAX;
    return shadow;
}

/* Registered memory may start anywhere. */
static void narrow_granule(const Allocation *allocation, uint8_t shift, uint64_t bytes) {
    allocation->shadow->shift = (uint8_t)__builtin_ctzll(allocation->base | bytes | 1U << shift);
}

BufferShadow *shadow_enlist(Checker *c, Allocation *allocation) {
    BufferShadow *shadow = __atomic_load_n(&allocation->shadow, __ATOMIC_ACQUIRE);
    if (shadow && atomic_load_explicit(&shadow->serial, memory_order_acquire) == c->serial + c->attempts) return shadow;
    pthread_mutex_lock(&c->enlisting);
    if (!allocation->shadow) {
        allocation->release_shadow = release;
        __atomic_store_n(&allocation->shadow, shadow_new(allocation), __ATOMIC_RELEASE);
    }
    shadow = allocation->shadow;
    if (shadow->launch != c->serial) VEC_ADD(c->buffers, allocation);
    shadow->launch = c->serial;
    for (size_t i = 0; i < COUNT_OF(shadow->epoch_tiles) && c->has_epochs; i++)
        if (!shadow->epoch_tiles[i]) shadow->epoch_tiles[i] = xcalloc(line_count(allocation), sizeof *shadow->tiles);
    if (atomic_load(&shadow->serial) != c->serial + c->attempts) {
        shadow->may_write = c->writes_anywhere && allocation->kind != MEMORY_CONSTANT;
        shadow->may_conflict = shadow->may_write;
        shadow->is_tracked = shadow->may_write || (c->checks & CHECK_RACE &&
                                                   (c->launch->concurrent || allocation_is_host_visible(allocation)));
        shadow->is_all_written = init_map_next(&allocation->init, 0, allocation->size, false) == allocation->size;
        shadow->is_only_output = shadow->stores_once = shadow->is_free_to_poll = false;
        narrow_granule(allocation, WIDEST_SHIFT, c->roaming_bytes);
        atomic_store_explicit(&shadow->serial, c->serial + c->attempts, memory_order_release);
    }
    pthread_mutex_unlock(&c->enlisting);
    return shadow;
}

void shadow_allow_writes(Allocation *allocation) {
    allocation->shadow->may_write = allocation->shadow->is_tracked = true;
}

/* Whether what a thread does could depend on the schedule. */
static bool may_vary(const Checker *c, const Site *site) {
    const Object *object = &c->origins[site->origin];
    if (site->flags & SITE_OBSERVES || site->mods & (MOD_VOLATILE | MOD_ATOMIC)) return true;
    return site->kind == SITE_LOAD && site->spaces & SPACE_GLOBAL && !(site->flags & SITE_IS_PROVED) &&
           (!object->kind || (object->kind == OBJECT_GLOBAL && object->allocation->shadow->may_write));
}

void shadow_plan(Checker *c) {
    bool repeats = !c->attempt.summary->reads_clock && !c->attempt.summary->reads_processor &&
                   !c->attempt.summary->launches && !c->attempt.origins[0].is_read;
    c->roaming_bytes = 0;
    for (const Site *site = c->attempt.sites; site < c->attempt.sites + c->attempt.site_count; site++) {
        const Object *object = &c->origins[site->origin];
        if (!site->elements) continue;
        repeats &= !may_vary(c, site);
        if (!(site->spaces & SPACE_GLOBAL) || site->flags & SITE_IS_PROVED) continue;
        if (object->kind == OBJECT_GLOBAL)
            narrow_granule(object->allocation, object->allocation->shadow->shift, site->bytes);
        if (!object->kind || site->flags & SITE_HAS_ANCHOR) c->roaming_bytes |= site->bytes;
    }
    for (const Object *object = c->origins; object < c->origins + c->attempt.origin_count; object++) {
        if (object->kind != OBJECT_GLOBAL) continue;
        BufferShadow *shadow = object->allocation->shadow;
        narrow_granule(object->allocation, shadow->shift, c->roaming_bytes);
        shadow->is_only_output = repeats && !shadow->was_read && object->allocation->kind == MEMORY_DEVICE;
    }
    single_stores_plan(c);
}

static void widen_range(BufferShadow *shadow, uint64_t chunk) {
    uint64_t first = atomic_load(&shadow->first_chunk), end = atomic_load(&shadow->end_chunk);
    while (chunk < first && !atomic_compare_exchange_weak(&shadow->first_chunk, &first, chunk)) {
    }
    while (chunk >= end && !atomic_compare_exchange_weak(&shadow->end_chunk, &end, chunk + 1)) {
    }
}

static uint8_t save_chunk(Allocation *allocation, uint64_t chunk) {
    BufferShadow *shadow = allocation->shadow;
    uint64_t start = chunk * CHUNK_BYTES, end = MIN(start + CHUNK_BYTES, allocation->size);
    const uint64_t *init = allocation->init.bits;
    if (init && allocation->kind == MEMORY_DEVICE && init_map_next(&allocation->init, start, end, true) == end)
        return CHUNK_SAVED | CHUNK_WAS_UNWRITTEN;
    bool is_written =
        shadow->is_all_written || init_map_next(&(InitMap){.bits = allocation->init.bits}, start, end, false) == end;
    if (!is_written || !shadow->is_only_output)
        memcpy(shadow->saved + start, device_bytes(allocation->base) + start, end - start);
    if (is_written || !init) return CHUNK_SAVED | CHUNK_WAS_WRITTEN;
    memcpy(shadow->saved_init + start / LINE_BYTES, init + start / LINE_BYTES, ROUND_UP(end - start, LINE_BYTES) / 8);
    return CHUNK_SAVED;
}

void shadow_touch_chunk(Allocation *allocation, uint64_t chunk, bool will_write) {
    _Atomic uint8_t *state = &allocation->shadow->chunks[chunk];
    uint8_t before = atomic_fetch_or(state, CHUNK_TOUCHED | (will_write ? CHUNK_SAVING : 0));
    if (!(before & CHUNK_TOUCHED)) widen_range(allocation->shadow, chunk);
    if (!will_write) return;
    if (!(before & CHUNK_SAVING)) atomic_fetch_or(state, save_chunk(allocation, chunk));
    while (!(atomic_load(state) & CHUNK_SAVED)) sched_yield();
}

#define FOR_EACH_TOUCHED_CHUNK(chunk, shadow)                                                                          \
    for (uint64_t chunk = (shadow)->first_chunk; (chunk) < (shadow)->end_chunk; (chunk)++)                             \
        if ((shadow)->chunks[chunk] & CHUNK_TOUCHED)

static uint64_t first_tile(const Allocation *allocation, uint64_t chunk) {
    uint64_t tile_bytes = (uint64_t)TILE_GRANULES << allocation->shadow->shift;
    return (MIN(chunk * CHUNK_BYTES, allocation->size) + tile_bytes - 1) / TILE_GRANULES >> allocation->shadow->shift;
}

static uint64_t touched(const BufferShadow *shadow, uint64_t tile, Touch touch) {
    return atomic_load_explicit(&shadow->tiles[tile][touch], memory_order_relaxed);
}

/* The bytes of these granules that lie in this line of their tile. */
static uint64_t bytes_in_line(const BufferShadow *shadow, uint64_t granules, uint64_t line) {
    uint64_t count = TILE_GRANULES >> shadow->shift, all = UINT64_MAX >> (TILE_GRANULES - count);
    uint64_t bits = granules >> (line * count % TILE_GRANULES) & all;
    if (!bits || bits == all) return bits ? UINT64_MAX : 0;
    for (unsigned i = 0; i < shadow->shift; i++) bits = each_bit_twice(bits);
    return bits;
}

void shadow_mark_written(Allocation *allocation, uint64_t tile, uint64_t granules) {
    const BufferShadow *shadow = allocation->shadow;
    for (uint64_t line = tile << shadow->shift; line < (tile + 1) << shadow->shift; line++) {
        uint64_t bits = bytes_in_line(shadow, granules, line);
        if (bits) set_written(&allocation->init.bits[line], bits, false);
    }
}

static void undo_line(Allocation *allocation, uint64_t line, uint8_t state) {
    const BufferShadow *shadow = allocation->shadow;
    uint64_t tile = line >> shadow->shift, start = line * LINE_BYTES;
    uint64_t bits =
        bytes_in_line(shadow, touched(shadow, tile, TOUCH_WRITE) | touched(shadow, tile, TOUCH_ATOMIC), line);
    uint8_t *bytes = device_bytes(allocation->base);
    if (allocation->init.bits)
        allocation->init.bits[line] = state & CHUNK_WAS_UNWRITTEN ? 0
                                      : state & CHUNK_WAS_WRITTEN ? UINT64_MAX
                                                                  : shadow->saved_init[line];
    if (state & CHUNK_WAS_WRITTEN && shadow->is_only_output) return;
    if (bits == UINT64_MAX && state & CHUNK_WAS_UNWRITTEN)
        memset(bytes + start, UNWRITTEN_BYTE, LINE_BYTES);
    else if (bits == UINT64_MAX)
        memcpy(bytes + start, shadow->saved + start, LINE_BYTES);
    for (; bits && bits != UINT64_MAX; bits &= bits - 1) {
        uint64_t at = start + (uint64_t)__builtin_ctzll(bits);
        bytes[at] = state & CHUNK_WAS_UNWRITTEN ? UNWRITTEN_BYTE : shadow->saved[at];
    }
}

/* Only the bytes that the kernel wrote are put back, since the host may be using their neighbours. */
void shadow_undo(Allocation *allocation) {
    FOR_EACH_TOUCHED_CHUNK (chunk, allocation->shadow) {
        uint8_t state = allocation->shadow->chunks[chunk];
        uint64_t end = state & CHUNK_SAVED ? MIN((chunk + 1) * CHUNK_LINES, line_count(allocation)) : 0;
        for (uint64_t line = chunk * CHUNK_LINES; line < end; line++) undo_line(allocation, line, state);
    }
}

/* For tiles that all have these granules. */
static void add_tiles(StridedSet *set, const BufferShadow *shadow, uint64_t first, uint64_t end, uint64_t granules) {
    if (!granules) return;
    uint64_t count = TILE_GRANULES >> shadow->shift;
    first <<= shadow->shift;
    end <<= shadow->shift;
    if (!shadow->shift || granules == (granules >> count | granules << (TILE_GRANULES - count)))
        strided_set_add_lines(set, first * LINE_BYTES, end - first, bytes_in_line(shadow, granules, 0));
    else
        for (uint64_t line = first; line < end; line++)
            strided_set_add_line(set, line * LINE_BYTES, bytes_in_line(shadow, granules, line));
}

static uint64_t detail(const BufferShadow *shadow, uint64_t tile, Detail which) {
    return shadow->has_details ? shadow->details[tile][which] : 0;
}

static void add_to_footprint(Footprint *footprint, const BufferShadow *shadow, uint64_t tile, uint64_t end) {
    uint64_t polled = detail(shadow, tile, DETAIL_POLLED), signalled = detail(shadow, tile, DETAIL_SIGNALLED);
    uint64_t mixed = detail(shadow, tile, DETAIL_MIXED), plain = ~(polled | signalled);
    uint64_t atomic = (touched(shadow, tile, TOUCH_ATOMIC) | mixed) & plain;
    uint64_t read = ((touched(shadow, tile, TOUCH_READ) | mixed) & plain) | (shadow->was_changed ? 0 : atomic);
    add_tiles(&footprint->read, shadow, tile, end, read);
    add_tiles(&footprint->written, shadow, tile, end, touched(shadow, tile, TOUCH_WRITE) & ~(signalled | mixed));
    add_tiles(&footprint->updated, shadow, tile, end, shadow->was_changed ? atomic : 0);
    add_tiles(&footprint->polled, shadow, tile, end, polled);
    add_tiles(&footprint->signalled, shadow, tile, end, signalled);
}

static bool is_like_previous(const BufferShadow *shadow, uint64_t tile) {
    return !memcmp((const void *)shadow->tiles[tile], (const void *)shadow->tiles[tile - 1], sizeof *shadow->tiles);
}

Footprint shadow_footprint(Allocation *allocation) {
    BufferShadow *shadow = allocation->shadow;
    Footprint footprint = {.allocation = allocation, .may_read = shadow->was_read};
    bool has_details = shadow->has_details;
    FOR_EACH_TOUCHED_CHUNK (chunk, shadow) {
        for (uint64_t tile = first_tile(allocation, chunk), end = first_tile(allocation, chunk + 1), next; tile < end;
             tile = next) {
            for (next = tile + 1; next < end && !has_details && is_like_previous(shadow, next);) next++;
            add_to_footprint(&footprint, shadow, tile, next);
        }
    }
    return footprint;
}

void shadow_clear(Allocation *allocation, bool launch_is_over) {
    BufferShadow *shadow = allocation->shadow;
    FOR_EACH_TOUCHED_CHUNK (chunk, shadow) {
        uint64_t first = first_tile(allocation, chunk), count = first_tile(allocation, chunk + 1) - first;
        memset((void *)shadow->tiles[first], 0, count * sizeof *shadow->tiles);
        if (shadow->has_details) memset((void *)shadow->details[first], 0, count * sizeof *shadow->details);
        atomic_store_explicit(&shadow->chunks[chunk], 0, memory_order_relaxed);
    }
    shadow->was_read = shadow->was_changed = shadow->has_details = false;
    if (!launch_is_over) return;
    shadow->stored_twice = false;
    shadow->first_chunk = UINT64_MAX;
    shadow->end_chunk = 0;
}
