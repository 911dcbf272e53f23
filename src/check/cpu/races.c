/* races.c - judges accesses against the earlier ones to the same bytes: always in shared memory, and in global memory
 * where it is watched. Each granule keeps the records of two writes and two reads by different threads. */
#include "check/cpu/doubts.h"
#include "check/cpu/order.h"
#include "check/cpu/precedent.h"
#include "check/cpu/shadow.h"
#include "check/cpu/shadow_cells.h"
#include "check/cpu/strict.h"

#include <string.h>

/* An access record is a time, a site and a thread of the block that ran at that time. 0 is none. */
typedef uint64_t AccessRecord;
enum { SITE_BITS = 18, TIME_SHIFT = THREAD_BITS + SITE_BITS + 2, THREAD_MASK = MAX_THREADS - 1 };
/* Marks in records. */
enum {
    READS_BACK = 1 << (THREAD_BITS + SITE_BITS), /* of a load: its thread had stored there */
    LOST_OTHERS = READS_BACK << 1,               /* of FIRST_READ or OTHER_WRITE: more were forgotten */
};
enum { LAST_WRITE, OTHER_WRITE, FIRST_READ, OTHER_READ };

typedef struct {
    AccessRecord *records;
    size_t stride; /* between the four */
} ShadowCell;

/* One lane's part in an access. */
typedef struct {
    BlockChecker *block;
    const Access *access;
    const Object *object;
    uint32_t lanes, lane, thread;
    AccessRecord record;
    ShadowCell cell;
    uint64_t address; /* of the cell's granule */
} Visit;

static AccessRecord record_of(const BlockChecker *b, const Access *a, uint32_t lane) {
    return b->worker->now << TIME_SHIFT | (AccessRecord)(a->site_id % (1U << SITE_BITS)) << THREAD_BITS |
           (a->warp * WARP_SIZE + lane);
}

static uint32_t record_site(AccessRecord record) { return (uint32_t)(record >> THREAD_BITS) % (1U << SITE_BITS); }

static const Site *site_of(const Visit *v, AccessRecord record) {
    return &v->block->checker->attempt.sites[record_site(record)];
}

/* Whether only this block's accesses since its last barrier matter. Unless the attempt is exact, the conflict filter
 * makes sure that no other block conflicts with them. */
static bool is_blocks_own(const Visit *v) {
    return v->object->kind == OBJECT_SHARED || !v->block->checker->attempt.exact;
}

static ThreadId record_thread(const Visit *v, AccessRecord record) {
    const BlockChecker *b = v->block;
    uint64_t time = record >> TIME_SHIFT;
    if (is_blocks_own(v) || time >= b->resume_time) return thread_id(b, record & THREAD_MASK);
    const Turn *turns = b->checker->turns.items;
    size_t low = 0;
    for (size_t high = b->checker->turns.count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        if (turns[middle].time <= time)
            low = middle;
        else
            high = middle;
    }
    return turns[low].block << THREAD_BITS | (record & THREAD_MASK);
}

bool stores_same_value(const BlockChecker *b, const Access *a, const Object *object, uint32_t lanes, uint32_t lane) {
    const LaneValues *values = b->exchange->values;
    uint64_t address = a->addresses[lane];
    size_t size = a->bytes / a->site->elements;
    int previous = (int)lane - 1;
    while (previous >= 0 && !(lanes >> previous & 1 && a->addresses[previous] == address)) previous--;
    const uint8_t *memory =
        object->kind == OBJECT_SHARED ? b->shared + (address - SHARED_WINDOW) : device_bytes(address);
    for (size_t i = 0; i < a->site->elements; i++) {
        const uint8_t *stored = (const uint8_t *)&values[i];
        if (memcmp(stored + lane * size, previous >= 0 ? stored + (size_t)previous * size : memory + i * size, size) !=
            0)
            return false;
    }
    return true;
}

static bool changes_nothing(const Visit *v) {
    return stores_same_value(v->block, v->access, v->object, v->lanes, v->lane);
}

static bool is_current(const Visit *v, AccessRecord record) {
    return record && (!is_blocks_own(v) || record >> TIME_SHIFT >= v->block->barrier_time);
}

static bool precedes(const Visit *v, AccessRecord record) {
    ThreadId other = record_thread(v, record);
    return other == thread_id(v->block, v->thread) ||
           happened_before(v->block, v->access->site, v->thread, other, record >> TIME_SHIFT);
}

/* An atomic whose effect this thread has seen is over, fence or no fence: the last block may reset a ticket counter. */
static bool was_observed(const Visit *v, AccessRecord atomic) {
    const Site *sites = v->block->checker->attempt.sites;
    if (v->access->site->flags & SITE_UNCONDITIONAL) return false;
    for (size_t i = 0; i < RECORDS_PER_CELL && sites[record_site(atomic)].kind == SITE_ATOMIC; i++) {
        AccessRecord observer = v->cell.records[i * v->cell.stride];
        bool is_later = i != OTHER_WRITE && observer != atomic && observer >> TIME_SHIFT >= atomic >> TIME_SHIFT;
        if (is_later && sites[record_site(observer)].flags & (SITE_OBSERVES | SITE_POLLS) && precedes(v, observer))
            return true;
    }
    return false;
}

static void record_race(const Visit *v, AccessRecord record, ThreadId other, Excuse excuse) {
    const Access *a = v->access;
    v->block->races_met++;
    if (excuse)
        record_fault(
            v->block,
            (Fault){FAULT_RACE, a->site_id, record_site(record), *v->object, .other_thread = other, .excuse = excuse},
            a->warp, 1U << v->lane, a->addresses);
    else
        record_race_of_lane(v->block, a, v->lane, v->object, record_site(record), other);
    if (v->object->kind == OBJECT_SHARED)
        note_shared_race(v->block, v->object);
    else
        note_race(v->block->checker, v->object->allocation);
}

/* In Thrust's and CUB's `unique`, a block reads the last item of the block before, and does not wait for it.
 * If that block stores there, nothing has been dropped so far, and the item stays as it is but for its padding. */
static bool peeks_at_kept_item(const Meeting *m) {
    if (!(m->site->flags & m->earlier->flags & SITE_IS_LIBRARYS)) return false;
    uint64_t own = m->block->number, other = m->other >> THREAD_BITS;
    bool peeks = m->site->kind == SITE_LOAD ? own == other + 1 : m->earlier->kind == SITE_LOAD && other == own + 1;
    const char *kernel = m->block->checker->kernel.function->symbol;
    return peeks && (strstr(kernel, "Unique") || strstr(kernel, "DeviceSelect"));
}

/* Reports a race with the earlier access if there is one. Returns whether the two are unordered, so that later accesses
 * must still be judged against it. */
static bool judge(const Visit *v, AccessRecord record) {
    BlockChecker *b = v->block;
    if (!is_current(v, record)) return false;
    ThreadId other = record_thread(v, record);
    if (other == thread_id(b, v->thread)) return false;
    const Site *site = v->access->site, *earlier = &b->checker->attempt.sites[record_site(record)];
    Meeting meeting = {b, site, earlier, v->thread, other, record >> TIME_SHIFT};
    bool overlaps = may_overlap(site, earlier, other >> THREAD_BITS == b->number);
    Excuse excuse = overlaps && is_strict(&meeting) ? excuse_for_overlap(&meeting) : EXCUSE_NONE;
    if (overlaps && !excuse) return true;
    bool is_ordered = happened_before(b, site, v->thread, other, meeting.time) || was_observed(v, record);
    if (!is_ordered && b->checker->checks & CHECK_STRICT) is_ordered = is_ordered_enough(&meeting, &excuse);
    if (is_ordered && !(is_strict(&meeting) && lock_lacks_fence(&meeting))) return overlaps;
    if (peeks_at_kept_item(&meeting)) return true;
    if (is_ordered) excuse = EXCUSE_NO_FENCE;
    if (!excuse && site->kind == SITE_STORE && (earlier->kind == SITE_STORE || record & READS_BACK) &&
        changes_nothing(v)) {
        note_equal_stores(b->checker, site, earlier);
        if (!minds_equal_stores(&meeting)) return true;
        excuse = EXCUSE_EQUAL_STORES;
    }
    record_race(v, record, other, excuse);
    return true;
}

static bool is_plain_store(const Visit *v, AccessRecord record) {
    return record && site_of(v, record)->kind == SITE_STORE && !site_is_atomic(site_of(v, record));
}

/* Whether this block made the access, since its last barrier. */
static bool is_of_phase(const Visit *v, AccessRecord record) {
    return record >> TIME_SHIFT >= v->block->barrier_time &&
           record_thread(v, record) >> THREAD_BITS == v->block->number;
}

static void remember_writer(const Visit *v, AccessRecord store) {
    if (!is_plain_store(v, store) || !is_of_phase(v, store)) return;
    Table *writers = &v->block->writers;
    uint64_t warp = (store & THREAD_MASK) / WARP_SIZE;
    table_set(writers, v->address, warp, table_get(writers, v->address, warp) | 1U << store % WARP_SIZE);
}

/* Unordered stores that were no race gave one value, and a thread that made one of them reads that value whichever
 * came last. */
static bool reads_back(const Visit *v, AccessRecord last, AccessRecord other) {
    if (!is_plain_store(v, last) || (is_current(v, other) && !is_plain_store(v, other))) return false;
    if ((last & THREAD_MASK) == v->thread && is_of_phase(v, last)) return true;
    if (!is_current(v, other)) return false;
    return ((other & THREAD_MASK) == v->thread && is_of_phase(v, other)) ||
           table_get(&v->block->writers, v->address, v->thread / WARP_SIZE) >> v->lane & 1;
}

/* The same, for reads that the usual case recorded while their thread was the only writer. */
static void mark_reads_back(const Visit *v, AccessRecord store) {
    for (size_t i = FIRST_READ; i <= OTHER_READ && is_blocks_own(v); i++) {
        AccessRecord *read = &v->cell.records[i * v->cell.stride];
        if (*read > store && !((*read ^ store) & THREAD_MASK) && is_plain_store(v, store)) *read |= READS_BACK;
    }
}

/* Whether, beside `own`, `a` is the better of two current records to keep. A __syncwarp orders only one warp, and only
 * its earlier accesses, so the pair to keep is of two warps, or else the latest. With bits, to become vector code. */
static inline uint64_t is_better_kept(AccessRecord a, AccessRecord b, AccessRecord own) {
    uint64_t a_differs = (a ^ own) & THREAD_MASK, b_differs = (b ^ own) & THREAD_MASK;
    return (a_differs != 0) & (b_differs < WARP_SIZE) &
           ((a_differs >= WARP_SIZE) | (a >> TIME_SHIFT > b >> TIME_SHIFT));
}

static Overflow *overflow_of(const Visit *v) {
    return is_blocks_own(v) ? &v->block->shared_overflow : &v->block->checker->global_overflow;
}

/* A flag, or a barrier for part of a block or of a warp, may order an access after the two in the cell, and not after a
 * third. */
static bool keep_evicted(const Visit *v, AccessRecord record, bool is_update) {
    BlockChecker *b = v->block;
    if (!b->checker->orders_finely || !is_current(v, record)) return true;
    const Site *site = site_of(v, record);
    if (is_update ? may_be_flag(site) && !(site->flags & SITE_ACCUMULATES) : site_is_atomic(site)) return true;
    ThreadId owner = record_thread(v, record);
    if (owner == thread_id(b, v->thread) || (owner >> THREAD_BITS == b->number && !is_of_phase(v, record))) return true;
    return overflow_add(overflow_of(v), 2 * v->address + is_update, record & ~(AccessRecord)LOST_OTHERS);
}

/* Only the first access that can conflict with them is judged against them all. */
static void judge_evicted(const Visit *v, AccessRecord marked, bool are_updates) {
    Checker *c = v->block->checker;
    if (!c->orders_finely || !marked || (are_updates && may_be_flag(v->access->site))) return;
    if (marked & LOST_OTHERS && is_current(v, marked)) give_up_on(c, GAP_OVERFLOW);
    for (Evicted evicted; overflow_take(overflow_of(v), 2 * v->address + are_updates, &evicted);)
        FOR_EACH_LANE (lane, evicted.lanes) judge(v, evicted.record + lane);
}

static void visit_to_read(const Visit *v) {
    ShadowCell cell = v->cell;
    AccessRecord last = cell.records[LAST_WRITE * cell.stride], other = cell.records[OTHER_WRITE * cell.stride];
    bool is_own = reads_back(v, last, other);
    if (!is_own) {
        judge(v, last);
        judge(v, other);
        judge_evicted(v, other, true);
    }
    AccessRecord first = cell.records[FIRST_READ * cell.stride], record = v->record | (is_own ? READS_BACK : 0);
    ThreadId reader = first ? record_thread(v, first) : 0;
    bool is_spent = !first || first >> TIME_SHIFT < v->block->worker->grid_time ||
                    reader == thread_id(v->block, v->thread) ||
                    (reader >> THREAD_BITS == v->block->number && first >> TIME_SHIFT < v->block->barrier_time);
    if (is_spent) {
        cell.records[FIRST_READ * cell.stride] = record | (is_current(v, first) ? first & LOST_OTHERS : 0);
        return;
    }
    AccessRecord evicted = cell.records[OTHER_READ * cell.stride];
    if (is_better_kept(evicted, first, record) && is_of_phase(v, first) && is_of_phase(v, evicted)) {
        cell.records[FIRST_READ * cell.stride] = evicted | (first & LOST_OTHERS);
        evicted = first;
    }
    if (!keep_evicted(v, evicted, false)) cell.records[FIRST_READ * cell.stride] |= LOST_OTHERS;
    cell.records[OTHER_READ * cell.stride] = record;
}

/* A plain store may be ordered before this atomic and still race with another thread's, which this one cannot show. */
static bool outlives_atomic(const Visit *v, AccessRecord record) {
    return is_current(v, record) && site_is_atomic(v->access->site) &&
           (!may_be_flag(site_of(v, record)) || wipes_out(site_of(v, record), v->access->site));
}

/* A thread's store stands for its own earlier load, except against stores of the same value. So that load is kept. */
static bool keeps_read(const Visit *v, AccessRecord read, AccessRecord last) {
    if (!is_current(v, read)) return false;
    ThreadId reader = record_thread(v, read);
    if (reader == thread_id(v->block, v->thread)) return true;
    bool is_covered = !is_blocks_own(v) && is_plain_store(v, last) && record_thread(v, last) == reader &&
                      last >> TIME_SHIFT >= read >> TIME_SHIFT && !precedes(v, last) &&
                      !(v->access->site->kind == SITE_STORE && changes_nothing(v));
    return !is_covered && judge(v, read);
}

static void visit_to_write(const Visit *v) {
    ShadowCell cell = v->cell;
    AccessRecord *last = &cell.records[LAST_WRITE * cell.stride], *other = &cell.records[OTHER_WRITE * cell.stride];
    bool keep_last = judge(v, *last), keep_other = judge(v, *other);
    if (keep_last) mark_reads_back(v, *last);
    judge_evicted(v, cell.records[FIRST_READ * cell.stride], false);
    /* One more store of the same value leaves them for whatever comes next. */
    if (!keep_last || !is_plain_store(v, *last)) judge_evicted(v, *other, true);
    bool outlives_last = outlives_atomic(v, *last), outlives_other = outlives_atomic(v, *other);
    for (size_t read = FIRST_READ; read <= OTHER_READ; read++)
        if (!keeps_read(v, cell.records[read * cell.stride], *last) && !site_is_atomic(v->access->site))
            cell.records[read * cell.stride] = 0;
    /* Of two, the one from another block is the less likely to be ordered by what comes next. */
    bool other_is_of_other_block = keep_other && !is_blocks_own(v) && *other >> TIME_SHIFT < v->block->resume_time;
    bool last_is_of_other_block = !is_blocks_own(v) && *last >> TIME_SHIFT < v->block->resume_time;
    bool other_is_better = other_is_of_other_block || (keep_other && is_better_kept(*other, *last, v->record));
    bool moves_last = outlives_last || (!outlives_other && keep_last && (last_is_of_other_block || !other_is_better));
    AccessRecord evicted = moves_last ? *other : *last, lost = is_current(v, *other) ? *other & LOST_OTHERS : 0;
    if (keep_last && keep_other) {
        remember_writer(v, evicted);
        if (!keep_evicted(v, evicted, true)) lost = LOST_OTHERS;
    }
    if (moves_last)
        *other = *last;
    else if (!keep_other && !outlives_other)
        *other = 0;
    if (*other) *other |= lost;
    *last = v->record;
}

static void visit_lane(Visit *v, uint32_t lane, ShadowCell cell, uint32_t granule) {
    const Access *a = v->access;
    v->lane = lane;
    v->thread = a->warp * WARP_SIZE + lane;
    v->record = record_of(v->block, a, lane);
    for (uint32_t done = 0; cell.records && done < a->bytes;
         done += granule, cell.records += cell.stride == 1 ? RECORDS_PER_CELL : 1) {
        v->cell = cell;
        v->address = a->addresses[lane] + done;
        if (a->site->kind == SITE_LOAD)
            visit_to_read(v);
        else
            visit_to_write(v);
    }
    if (v->block->checker->follows_flags && may_be_flag(a->site))
        order_by_flag(v->block, a->site, v->thread, a->addresses[lane]);
}

static inline uint64_t is_conflict(AccessRecord record, AccessRecord own, AccessRecord floor) {
    return (record >= floor) & (((record ^ own) & THREAD_MASK) != 0);
}

/* With bits instead of a condition, so that the loops below become vector code. */
static inline AccessRecord blend(uint64_t bit, AccessRecord if_set, AccessRecord if_clear) {
    return if_clear ^ ((if_set ^ if_clear) & -bit);
}

/* The usual case: since the last barrier, no other thread has touched these cells in a way that matters. The cells have
 * a margin for the lanes that are off. */
VECTORISED static bool store_unless_conflicting(AccessRecord *restrict last_writes,
                                                const AccessRecord *restrict other_writes,
                                                AccessRecord *restrict first_reads, AccessRecord *restrict other_reads,
                                                AccessRecord first, AccessRecord floor, uint64_t count, bool writes,
                                                bool minds_readers) {
    uint64_t conflicts = 0;
    for (uint64_t i = 0; i < WARP_SIZE; i++)
        conflicts |= (i < count) & (is_conflict(last_writes[i], first + i, floor) | (other_writes[i] >= floor));
    if (minds_readers)
        for (uint64_t i = 0; i < WARP_SIZE; i++)
            conflicts |= (i < count) & ((writes & is_conflict(first_reads[i], first + i, floor)) |
                                        is_conflict(other_reads[i], first + i, floor));
    if (conflicts) return false;
    if (writes) {
        for (uint64_t i = 0; i < WARP_SIZE; i++) last_writes[i] = blend(i < count, first + i, last_writes[i]);
        return true;
    }
    for (uint64_t i = 0; i < WARP_SIZE; i++) {
        uint64_t is_on = i < count, is_second = is_conflict(first_reads[i], first + i, floor);
        uint64_t moves = (other_reads[i] >= floor) & is_better_kept(other_reads[i], first_reads[i], first + i);
        first_reads[i] =
            blend(is_on & (~is_second | moves), blend(is_second, other_reads[i], first + i), first_reads[i]);
        other_reads[i] = blend(is_on & is_second, first + i, other_reads[i]);
    }
    return true;
}

/* The least records that are since the block's last barrier, and since the warp's last __syncwarp too. */
typedef struct {
    AccessRecord block, warp;
} Floors;

static Floors floors_of(const BlockChecker *b, const Access *a) {
    uint64_t warp_time = b->checker->orders_finely ? 0 : last_syncwarp(b, a->warp);
    return (Floors){b->barrier_time << TIME_SHIFT, MAX(b->barrier_time, warp_time) << TIME_SHIFT};
}

static inline uint64_t is_unordered(AccessRecord record, AccessRecord own, Floors floors) {
    uint64_t differs = (record ^ own) & THREAD_MASK;
    return (differs != 0) & (record >= blend(differs < WARP_SIZE, floors.warp, floors.block));
}

/* These three are the usual case for one lane, and return false if it is not. */
static inline bool enter_load(const Site *sites, AccessRecord *cell, size_t stride, AccessRecord own, Floors floors,
                              bool minds_readers) {
    AccessRecord last = cell[LAST_WRITE * stride], other = cell[OTHER_WRITE * stride];
    AccessRecord *reader = &cell[FIRST_READ * stride], second = cell[OTHER_READ * stride];
    if (is_unordered(last, own, floors) || (minds_readers && is_conflict(second, own, floors.block))) return false;
    if (other >= floors.block && (is_unordered(other, own, floors) || sites[record_site(last)].kind != SITE_ATOMIC))
        return false;
    bool has_reader = is_conflict(*reader, own, floors.block);
    if (has_reader && second >= floors.block && is_better_kept(second, *reader, own)) *reader = second;
    cell[(has_reader ? OTHER_READ : FIRST_READ) * stride] = own;
    return true;
}

static inline bool enter_store(AccessRecord *cell, size_t stride, AccessRecord own, Floors floors, bool minds_others) {
    uint64_t is_usual = !minds_others || cell[OTHER_WRITE * stride] < floors.block;
    for (size_t i = 0; i < RECORDS_PER_CELL; i++) is_usual &= !is_unordered(cell[i * stride], own, floors);
    if (!is_usual) return false;
    cell[LAST_WRITE * stride] = own;
    cell[OTHER_WRITE * stride] = 0;
    for (size_t i = FIRST_READ; i <= OTHER_READ; i++)
        if (is_conflict(cell[i * stride], own, floors.block)) cell[i * stride] = 0;
    return true;
}

/* A plain store stays in the cell, since the next atomic may not be ordered after it. */
static inline bool enter_atomic(const Site *sites, AccessRecord *cell, size_t stride, AccessRecord own, Floors floors) {
    bool is_store[2];
    for (size_t i = LAST_WRITE; i <= OTHER_WRITE; i++) {
        const Site *site = &sites[record_site(cell[i * stride])];
        is_store[i] = cell[i * stride] >= floors.block && site->kind != SITE_ATOMIC;
        if (is_store[i] && (may_be_flag(site) || is_unordered(cell[i * stride], own, floors))) return false;
    }
    if (is_unordered(cell[FIRST_READ * stride], own, floors) | is_unordered(cell[OTHER_READ * stride], own, floors))
        return false;
    AccessRecord last = cell[LAST_WRITE * stride], other = cell[OTHER_WRITE * stride];
    if (is_store[LAST_WRITE] || (!is_store[OTHER_WRITE] && is_conflict(last, own, floors.block) &&
                                 (other < floors.block || !is_better_kept(other, last, own))))
        cell[OTHER_WRITE * stride] = last;
    cell[LAST_WRITE * stride] = own;
    return true;
}

static bool has_usual_case(const Checker *c, const Access *a, uint32_t granule) {
    return a->bytes == granule && !(may_be_flag(a->site) && (c->follows_flags || c->orders_finely)) &&
           !(a->site->kind == SITE_STORE && site_is_atomic(a->site));
}

__attribute__((always_inline)) static inline bool enter_lane(const Checker *c, SiteKind kind, AccessRecord *cell,
                                                             size_t stride, AccessRecord own, Floors floors) {
    return kind == SITE_LOAD    ? enter_load(c->attempt.sites, cell, stride, own, floors, c->orders_finely)
           : kind == SITE_STORE ? enter_store(cell, stride, own, floors, c->orders_finely)
                                : enter_atomic(c->attempt.sites, cell, stride, own, floors);
}

/* As in `found = false`, by every thread. */
static bool is_one_store(const BlockChecker *b, const Access *a, uint32_t lanes) {
    if (!a->repeats || a->site->kind != SITE_STORE || site_is_atomic(a->site) || a->site->elements > 1 ||
        a->bytes > sizeof(uint64_t) || __builtin_popcount(lanes) <= RECORDS_PER_CELL || b->checker->orders_finely ||
        b->checker->checks & CHECK_STRICT)
        return false;
    uint32_t lead = (uint32_t)__builtin_ctz(lanes);
    uint64_t value = lane_value(b->exchange->values, a->bytes, lead), differences = 0;
    FOR_EACH_LANE (lane, lanes)
        differences |=
            (a->addresses[lane] ^ a->addresses[lead]) | (lane_value(b->exchange->values, a->bytes, lane) ^ value);
    return !differences;
}

/* If its first two lanes race with nothing, nor do the others. Those before the last would only be evicted. Returns
 * the lanes that are left. */
static uint32_t enter_one_store(Visit *v, uint32_t lanes, ShadowCell cell, uint32_t granule) {
    BlockChecker *b = v->block;
    uint64_t address = v->access->addresses[__builtin_ctz(lanes)], races = b->races_met;
    for (int i = 0; i < 2; i++, lanes &= lanes - 1) visit_lane(v, (uint32_t)__builtin_ctz(lanes), cell, granule);
    if (b->races_met != races) return lanes;
    for (uint64_t at = address; at < address + v->access->bytes; at += granule)
        table_set(&b->writers, at, v->access->warp, table_get(&b->writers, at, v->access->warp) | lanes);
    return 1U << (WARP_SIZE - 1 - __builtin_clz(lanes));
}

void detect_shared_races(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes) {
    const Checker *c = b->checker;
    Visit v = {.block = b, .access = a, .object = object, .lanes = lanes};
    uint32_t granule = c->shared_granule, shift = (uint32_t)__builtin_ctz(granule);
    size_t stride = c->shared_cell_stride;
    SiteKind kind = a->site->kind;
    bool is_usual = has_usual_case(c, a, granule), has_spans = is_usual && a->site->run && kind != SITE_ATOMIC;
    Floors floors = floors_of(b, a);
    AccessRecord first = record_of(b, a, 0);
    if (!has_spans && is_one_store(b, a, lanes)) {
        AccessRecord *cell = b->shared_cells + ((a->addresses[__builtin_ctz(lanes)] - SHARED_WINDOW) >> shift);
        lanes = enter_one_store(&v, lanes, (ShadowCell){cell, stride}, granule);
    }
    while (lanes) {
        uint32_t taken = lanes;
        Span span = has_spans ? take_span(&lanes, a->follows) : (Span){0};
        AccessRecord *cells = b->shared_cells + ((a->addresses[span.lane] - SHARED_WINDOW) >> shift);
        if (span.count > 1 &&
            store_unless_conflicting(cells, cells + OTHER_WRITE * stride, cells + FIRST_READ * stride,
                                     cells + OTHER_READ * stride, first + span.lane, floors.block, span.count,
                                     kind != SITE_LOAD, kind != SITE_LOAD || c->orders_finely))
            continue;
        if (!has_spans) lanes = 0;
        FOR_EACH_LANE (lane, taken & ~lanes) {
            AccessRecord *cell = b->shared_cells + ((a->addresses[lane] - SHARED_WINDOW) >> shift);
            if (!is_usual || !enter_lane(c, kind, cell, stride, first + lane, floors))
                visit_lane(&v, lane, (ShadowCell){cell, stride}, granule);
        }
    }
}

static AccessRecord *global_cells(BlockChecker *b, const Allocation *allocation, uint64_t address) {
    if (!is_watched(b->checker, allocation, (address - allocation->base) / CHUNK_BYTES)) return NULL;
    return shadow_cells_at(b, allocation, address >> __builtin_ctz(b->checker->global_granule));
}

void detect_global_races(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes) {
    Checker *c = b->checker;
    bool needs_cells = may_be_watched(c, object->allocation) && object->allocation->shadow->may_write &&
                       !cannot_race(a->site, object->allocation->shadow);
    if (!needs_cells && !(c->follows_flags && may_be_flag(a->site))) return;
    Visit v = {.block = b, .access = a, .object = object, .lanes = lanes};
    bool is_usual = !c->attempt.exact && has_usual_case(c, a, c->global_granule);
    Floors floors = floors_of(b, a);
    AccessRecord first = record_of(b, a, 0);
    if (needs_cells && !may_be_flag(a->site) && is_one_store(b, a, lanes)) {
        AccessRecord *cell = global_cells(b, object->allocation, a->addresses[__builtin_ctz(lanes)]);
        if (cell) lanes = enter_one_store(&v, lanes, (ShadowCell){cell, 1}, c->global_granule);
    }
    FOR_EACH_LANE (lane, lanes) {
        AccessRecord *cell = needs_cells ? global_cells(b, object->allocation, a->addresses[lane]) : NULL;
        if (!cell || !is_usual || !enter_lane(c, a->site->kind, cell, 1, first + lane, floors))
            visit_lane(&v, lane, (ShadowCell){cell, 1}, c->global_granule);
    }
}
