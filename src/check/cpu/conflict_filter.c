/* conflict_filter.c - notices, cheaply and in any order, whether two threads might have raced in global memory.
 * A worker lists the lines that its block touches, with the thread that touched each byte since the last barrier, and
 * adds them to the allocations' shadows when the block ends. It knows nothing of fences or values: whatever it
 * notices, races.c judges. */
#include "check/cpu/doubts.h"
#include "check/cpu/shadow.h"
#include "check/signals.h"

#include <string.h>

enum { FIRST_CAPACITY = 256, MIN_LIMIT = 1 << 13, TOTAL_LIMIT = 1 << 17, MANY_THREADS = MAX_THREADS };

typedef struct {
    uint64_t address;
    Allocation *allocation;
    uint64_t by_block[TOUCH_COUNT], by_phase[TOUCH_COUNT], time;
    /* While one formula gives each byte's thread, (address - start) / step, no table is needed. Else `step` is 0. */
    uint64_t start;
    uint32_t step, slot;
} Line;

typedef struct ConflictFilter {
    Line *lines;
    uint16_t (*threads)[LINE_BYTES];
    uint32_t *slots; /* a hash table of indices plus one */
    uint32_t count, capacity;
} ConflictFilter;

void conflict_filter_free(ConflictFilter *filter) {
    if (!filter) return;
    free(filter->lines);
    free(filter->threads);
    free(filter->slots);
    free(filter);
}

static uint32_t *find_slot(const ConflictFilter *s, uint64_t address) {
    uint32_t mask = 4 * s->capacity - 1, slot = (uint32_t)(address * 0x9e3779b97f4a7c15ULL >> 38) & mask;
    while (s->slots[slot] && s->lines[s->slots[slot] - 1].address != address) slot = (slot + 1) & mask;
    return &s->slots[slot];
}

static void enter_line(ConflictFilter *s, uint32_t *slot, uint32_t index) {
    *slot = index + 1;
    s->lines[index].slot = (uint32_t)(slot - s->slots);
}

static void note_contention(Checker *c, const Line *line) {
    note_conflict(c, line->allocation, line->address - line->allocation->base);
}

static void retire_lines(Checker *c, ConflictFilter *s, uint32_t count) {
    for (uint32_t i = 0; i < s->count; i++) s->slots[s->lines[i].slot] = 0;
    for (const Line *line = s->lines; line < s->lines + count; line++)
        if (shadow_merge_line(line->allocation->shadow, (line->address - line->allocation->base) / LINE_BYTES,
                              line->by_block))
            note_contention(c, line);
    s->count -= count;
}

void conflict_filter_flush(Checker *c, WorkerChecker *worker) {
    if (worker->filter) retire_lines(c, worker->filter, worker->filter->count);
}

/* A block that outgrows the list retires its older half. To touch those lines again then looks like contention, which
 * costs time and nothing else. */
static void make_room(Checker *c, ConflictFilter *s) {
    if (s->capacity >= MAX(MIN_LIMIT, TOTAL_LIMIT / c->attempt.workers / 2 + 1)) {
        uint32_t half = s->count / 2;
        retire_lines(c, s, half);
        memcpy(s->lines, s->lines + half, s->count * sizeof *s->lines);
        memcpy(s->threads, s->threads + half, s->count * sizeof *s->threads);
    } else {
        s->capacity = MAX(2 * s->capacity, FIRST_CAPACITY);
        s->lines = xrealloc(s->lines, s->capacity, sizeof *s->lines);
        s->threads = xrealloc(s->threads, s->capacity, sizeof *s->threads);
        free(s->slots);
        s->slots = xcalloc(4 * (size_t)s->capacity, sizeof *s->slots);
    }
    for (uint32_t i = 0; i < s->count; i++) enter_line(s, find_slot(s, s->lines[i].address), i);
}

static Line *line_at(Checker *c, ConflictFilter *s, Allocation *allocation, uint64_t address) {
    if (s->count == s->capacity) make_room(c, s);
    uint32_t *slot = find_slot(s, address);
    if (*slot) return &s->lines[*slot - 1];
    Line *line = &s->lines[s->count];
    line->address = address;
    line->allocation = allocation;
    line->time = line->by_block[TOUCH_READ] = line->by_block[TOUCH_WRITE] = line->by_block[TOUCH_ATOMIC] = 0;
    enter_line(s, slot, s->count++);
    __builtin_prefetch((const void *)allocation->shadow->lines[(address - allocation->base) / LINE_BYTES], 1);
    return line;
}

#define FOR_EACH_GRANULE(byte, bits, granule_starts)                                                                   \
    for (uint64_t rest = (bits) & (granule_starts), byte = 0; rest && ((byte) = (uint64_t)__builtin_ctzll(rest), 1);   \
         rest &= rest - 1)

/* Returns the bytes that another thread has touched too. */
static uint64_t claim_bytes(const Checker *c, ConflictFilter *s, Line *line, uint64_t bits, uint64_t start,
                            uint32_t step) {
    uint64_t starts = UINT64_MAX / ((1ULL << c->global_granule) - 1), others = 0;
    uint64_t known = line->by_phase[TOUCH_READ] | line->by_phase[TOUCH_WRITE] | line->by_phase[TOUCH_ATOMIC];
    uint16_t *threads = s->threads[line - s->lines];
    if (line->step)
        FOR_EACH_GRANULE (byte, known, starts)
            threads[byte] = (uint16_t)((line->address + byte - line->start) >> __builtin_ctz(line->step));
    line->step = 0;
    FOR_EACH_GRANULE (byte, bits, starts) {
        uint16_t thread = (uint16_t)((line->address + byte - start) >> __builtin_ctz(step));
        bool is_shared = known >> byte & 1 && threads[byte] != thread;
        threads[byte] = is_shared ? MANY_THREADS : thread;
        others |= (uint64_t)is_shared << byte;
    }
    return others;
}

static void touch_line(BlockChecker *b, Line *line, Touch touch, uint64_t bits, uint64_t start, uint32_t step) {
    uint64_t *phase = line->by_phase;
    if (line->time < b->barrier_time) {
        line->time = b->barrier_time;
        line->start = start;
        line->step = step;
        phase[TOUCH_READ] = phase[TOUCH_WRITE] = phase[TOUCH_ATOMIC] = 0;
    } else if (line->start != start || line->step != step) {
        uint64_t opposed = phase[TOUCH_WRITE] | (touch != TOUCH_READ ? phase[TOUCH_READ] : 0) |
                           (touch != TOUCH_ATOMIC ? phase[TOUCH_ATOMIC] : 0);
        if (claim_bytes(b->checker, b->worker->filter, line, bits, start, step) & opposed)
            note_contention(b->checker, line);
    }
    phase[touch] |= bits;
}

static void note_signal(const Access *a, Allocation *allocation, uint32_t lanes) {
    BufferShadow *shadow = allocation->shadow;
    if (!shadow->has_signals) shadow->has_signals = true;
    for (LineWalk w = {a, allocation->base, .lanes = lanes}; walk_lines(&w);) {
        _Atomic uint64_t *known = shadow->signals[w.line];
        if (a->site->kind != SITE_STORE && w.bits & ~known[TOUCH_READ]) known[TOUCH_READ] |= w.bits;
        if (a->site->kind != SITE_LOAD && w.bits & ~known[TOUCH_WRITE]) known[TOUCH_WRITE] |= w.bits;
    }
}

void conflict_filter_access(BlockChecker *b, const Access *a, Allocation *allocation, uint32_t lanes) {
    if (!b->worker->filter) b->worker->filter = xcalloc(1, sizeof(ConflictFilter));
    BufferShadow *shadow = allocation->shadow;
    bool writes = a->site->kind != SITE_LOAD;
    Touch touch = site_is_atomic(a->site) ? TOUCH_ATOMIC : writes ? TOUCH_WRITE : TOUCH_READ;
    Touch to_other_blocks = a->site->mods & MOD_BLOCK_SCOPE ? (writes ? TOUCH_WRITE : TOUCH_READ) : touch;
    uint8_t ready = writes ? CHUNK_SAVED : CHUNK_TOUCHED;
    if (writes && !shadow->was_changed) shadow->was_changed = true;
    if (site_is_signal(a->site, b->checker->signalling)) note_signal(a, allocation, lanes);
    for (LineWalk w = {a, allocation->base, .lanes = lanes}; walk_lines(&w);) {
        if (!(shadow->chunks[w.line / CHUNK_LINES] & ready))
            shadow_touch_chunk(allocation, w.line / CHUNK_LINES, writes);
        _Atomic uint64_t *touched = &shadow->lines[w.line][touch];
        if (!shadow->may_conflict) {
            if (w.bits & ~atomic_load_explicit(touched, memory_order_relaxed)) atomic_fetch_or(touched, w.bits);
            continue;
        }
        Line *line = line_at(b->checker, b->worker->filter, allocation, allocation->base + w.line * LINE_BYTES);
        line->by_block[to_other_blocks] |= w.bits;
        touch_line(b, line, touch, w.bits, a->addresses[w.lane] - (uint64_t)(a->warp * WARP_SIZE + w.lane) * a->bytes,
                   a->bytes);
    }
}
