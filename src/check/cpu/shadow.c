#include "check/cpu/shadow.h"

#include <sched.h>
#include <string.h>

enum { UNWRITTEN_BYTE = 0xcd };

static uint64_t chunk_count(const Allocation *allocation) { return allocation->size / CHUNK_BYTES + 1; }

static uint64_t line_count(const Allocation *allocation) { return ROUND_UP(allocation->size, LINE_BYTES) / LINE_BYTES; }

static void release(BufferShadow *shadow) {
    void *parts[] = {(void *)shadow->lines, (void *)shadow->signals, (void *)shadow->chunks,
                     shadow->saved,         shadow->saved_init,      shadow};
    for (size_t i = 0; i < COUNT_OF(parts); i++) free(parts[i]);
}

/* Large blocks from calloc cost nothing until they are touched. */
static BufferShadow *shadow_new(const Allocation *allocation) {
    BufferShadow *shadow = xcalloc(1, sizeof *shadow);
    shadow->lines = xcalloc(line_count(allocation), sizeof *shadow->lines);
    shadow->signals = xcalloc(line_count(allocation), sizeof *shadow->signals);
    shadow->chunks = xcalloc(chunk_count(allocation), sizeof *shadow->chunks);
    shadow->saved = xrealloc(NULL, allocation->size, 1);
    shadow->saved_init = xrealloc(NULL, line_count(allocation), sizeof *shadow->saved_init);
    shadow->first_chunk = UINT64_MAX;
    return shadow;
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
    if (atomic_load(&shadow->serial) != c->serial + c->attempts) {
        shadow->may_write = c->writes_anywhere && allocation->kind != MEMORY_CONSTANT;
        shadow->may_conflict = shadow->may_write;
        shadow->is_tracked = shadow->may_write || (c->checks & CHECK_RACE &&
                                                   (c->launch->concurrent || allocation_is_host_visible(allocation)));
        atomic_store_explicit(&shadow->serial, c->serial + c->attempts, memory_order_release);
    }
    pthread_mutex_unlock(&c->enlisting);
    return shadow;
}

void shadow_allow_writes(Allocation *allocation) {
    allocation->shadow->may_write = allocation->shadow->is_tracked = true;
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
    memcpy(shadow->saved + start, device_bytes(allocation->base) + start, end - start);
    if (init)
        memcpy(shadow->saved_init + start / LINE_BYTES, init + start / LINE_BYTES,
               ROUND_UP(end - start, LINE_BYTES) / 8);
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

/* Each byte is entered under one kind of touch, and the other kinds are read afterwards, so that of two blocks that
 * finish at once at least one sees the other. */
bool shadow_merge_line(BufferShadow *shadow, uint64_t line, const uint64_t touches[TOUCH_COUNT]) {
    _Atomic uint64_t *all = shadow->lines[line];
    uint64_t write = touches[TOUCH_WRITE] | (touches[TOUCH_READ] & touches[TOUCH_ATOMIC]);
    uint64_t read = touches[TOUCH_READ] & ~write, atomic = touches[TOUCH_ATOMIC] & ~write, conflict = 0;
    if (write) conflict = atomic_fetch_or(&all[TOUCH_WRITE], write) & write;
    if (read & ~atomic_load(&all[TOUCH_READ])) atomic_fetch_or(&all[TOUCH_READ], read);
    if (atomic & ~atomic_load(&all[TOUCH_ATOMIC])) atomic_fetch_or(&all[TOUCH_ATOMIC], atomic);
    return conflict || atomic_load(&all[TOUCH_WRITE]) & (read | atomic) ||
           atomic_load(&all[TOUCH_READ]) & (write | atomic) || atomic_load(&all[TOUCH_ATOMIC]) & (write | read);
}

#define FOR_EACH_TOUCHED_CHUNK(chunk, shadow)                                                                          \
    for (uint64_t chunk = (shadow)->first_chunk; (chunk) < (shadow)->end_chunk; (chunk)++)                             \
        if ((shadow)->chunks[chunk] & CHUNK_TOUCHED)

static uint64_t end_line(const Allocation *allocation, uint64_t chunk) {
    return MIN((chunk + 1) * CHUNK_LINES, line_count(allocation));
}

static uint64_t touched(const BufferShadow *shadow, uint64_t line, Touch touch) {
    return atomic_load_explicit(&shadow->lines[line][touch], memory_order_relaxed);
}

/* Only the bytes that the kernel wrote are put back, since the host may be using their neighbours. */
void shadow_undo(Allocation *allocation) {
    BufferShadow *shadow = allocation->shadow;
    uint8_t *bytes = device_bytes(allocation->base);
    FOR_EACH_TOUCHED_CHUNK (chunk, shadow) {
        uint8_t state = shadow->chunks[chunk];
        for (uint64_t line = chunk * CHUNK_LINES; state & CHUNK_SAVED && line < end_line(allocation, chunk); line++) {
            for (uint64_t bits = touched(shadow, line, TOUCH_WRITE) | touched(shadow, line, TOUCH_ATOMIC); bits;
                 bits &= bits - 1) {
                uint64_t at = line * LINE_BYTES + (uint64_t)__builtin_ctzll(bits);
                bytes[at] = state & CHUNK_WAS_UNWRITTEN ? UNWRITTEN_BYTE : shadow->saved[at];
            }
            if (allocation->init.bits)
                allocation->init.bits[line] = state & CHUNK_WAS_UNWRITTEN ? 0 : shadow->saved_init[line];
        }
    }
}

Footprint shadow_footprint(Allocation *allocation) {
    BufferShadow *shadow = allocation->shadow;
    Footprint footprint = {.allocation = allocation, .may_read = shadow->was_read};
    bool was_changed = shadow->was_changed, has_signals = shadow->has_signals;
    FOR_EACH_TOUCHED_CHUNK (chunk, shadow) {
        for (uint64_t line = chunk * CHUNK_LINES, end = end_line(allocation, chunk); line < end; line++) {
            uint64_t polled = has_signals ? shadow->signals[line][TOUCH_READ] : 0;
            uint64_t signalled = has_signals ? shadow->signals[line][TOUCH_WRITE] : 0;
            uint64_t atomic = touched(shadow, line, TOUCH_ATOMIC) & ~(polled | signalled);
            uint64_t read = (touched(shadow, line, TOUCH_READ) & ~(polled | signalled)) | (was_changed ? 0 : atomic);
            uint64_t written = touched(shadow, line, TOUCH_WRITE) & ~signalled, offset = line * LINE_BYTES;
            if (read) strided_set_add_line(&footprint.read, offset, read);
            if (written) strided_set_add_line(&footprint.written, offset, written);
            if (atomic && was_changed) strided_set_add_line(&footprint.updated, offset, atomic);
            if (polled) strided_set_add_line(&footprint.polled, offset, polled);
            if (signalled) strided_set_add_line(&footprint.signalled, offset, signalled);
        }
    }
    return footprint;
}

void shadow_clear(Allocation *allocation, bool launch_is_over) {
    BufferShadow *shadow = allocation->shadow;
    for (uint64_t chunk = shadow->first_chunk; chunk < shadow->end_chunk; chunk++) {
        uint8_t state = atomic_load_explicit(&shadow->chunks[chunk], memory_order_relaxed);
        uint64_t first = chunk * CHUNK_LINES;
        if (state & CHUNK_TOUCHED)
            memset((void *)shadow->lines[first], 0, (end_line(allocation, chunk) - first) * sizeof *shadow->lines);
        if (state & CHUNK_TOUCHED && shadow->has_signals)
            memset((void *)shadow->signals[first], 0, (end_line(allocation, chunk) - first) * sizeof *shadow->signals);
        atomic_store_explicit(&shadow->chunks[chunk], 0, memory_order_relaxed);
    }
    shadow->was_read = shadow->was_changed = shadow->has_signals = false;
    if (!launch_is_over) return;
    shadow->first_chunk = UINT64_MAX;
    shadow->end_chunk = 0;
}
