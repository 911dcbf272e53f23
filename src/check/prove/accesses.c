/* accesses.c - checks an access's bounds for a whole part, and lists the bytes that its threads access. */
#include "check/prove/analysis.h"
#include "check/prove/ranges.h"

#include <string.h>

enum { ACCESSES_PER_STEP = 4, MAX_LISTED_PLACES = 256, FIELD_BITS = 64 };
/* Another attempt needs a copy of all that may be changed, which guards would take only of what is. */
enum { MAX_COPIED_PER_THREAD = 64, ALWAYS_COPIED = 64 << 10 };

typedef struct {
    Analysis *analysis;
    TrackedObject *object;
    const Scope *scope;
    const Symbolic *address;
    unsigned size;
    Event event;
} Recording;

void start_partition(Analysis *analysis) {
    FOR_EACH (object, analysis->objects) {
        FOR_EACH (pattern, object->patterns) {
            VEC_FREE(pattern->accesses);
            VEC_FREE(pattern->loaded);
        }
        object->patterns.count = 0;
        if (object->space != SPACE_SHARED) continue;
        init_map_start_unwritten(&object->written_so_far, object->size);
        init_map_start_unwritten(&object->written_by_barrier, object->size);
    }
    VEC_FREE(analysis->events);
    VEC_FREE(analysis->in_flight);
    analysis->steps = analysis->order = analysis->phase = analysis->commits = 0;
    analysis->steps_saved = 0;
}

/* The guards will see an access that could go anywhere, and must then see all that it could conflict with. */
static void note_untracked(Analysis *analysis, const Inst *access) {
    Reason reason = {"a pointer that is not followed may lead to it", access->place};
    FOR_EACH (object, analysis->objects) {
        bool could_conflict = access->op != OP_LD || object->may_be_written || object->is_shared_with_others;
        if (!could_conflict || !(object->space & access->spaces & (SPACE_GLOBAL | SPACE_SHARED))) continue;
        if (analysis->may_assume_apart && object->space == SPACE_GLOBAL &&
            !(object->origins & (access_origins(access) | origin_bit(0))))
            analysis->assumed_apart |= object->origins;
        else
            doubt_all(analysis, object->origins, reason);
    }
}

static bool may_be_untracked(const Analysis *analysis, OriginSet origins) {
    FOR_EACH (object, analysis->objects)
        if (object->origins & origins && !object->space) return true;
    return false;
}

static void link_origins(Analysis *analysis, OriginSet origins) {
    FOR_EACH (known, analysis->linked)
        if (*known == origins) return;
    VEC_ADD(analysis->linked, origins);
}

/* NULL if it could be any of several. */
static TrackedObject *object_accessed(Analysis *analysis, const Inst *access, const Symbolic *address) {
    const AccessFacts *facts = facts_of(analysis->slice, access);
    OriginSet origins = access_origins(access);
    uint32_t origin = facts->origin ? facts->origin : address->is_known ? address->origin : 0;
    TrackedObject *object = &analysis->objects.items[analysis->object_of[origin]];
    if (origins & (origins - 1)) link_origins(analysis, origins);
    if (object->space && object->origins & origins) return object;
    doubt_all(analysis, origins, (Reason){"a pointer's object is not known", access->place});
    if (may_be_untracked(analysis, origins) || origins & (origins - 1)) note_untracked(analysis, access);
    return NULL;
}

static uint32_t pattern_with(TrackedObject *object, const int64_t *slopes) {
    for (uint32_t i = 0; i < object->patterns.count; i++)
        if (memcmp(object->patterns.items[i].slopes, slopes, MAX_AXES * sizeof *slopes) == 0) return i;
    memcpy(VEC_PUSH(object->patterns, (Pattern){0})->slopes, slopes, MAX_AXES * sizeof *slopes);
    return (uint32_t)object->patterns.count - 1;
}

/* The distance that all the addresses are multiples of apart. */
static int64_t period_of(const Recording *r, int64_t first) {
    int64_t period = r->address->spread ? r->address->stride : 0;
    for (unsigned i = 0; i < ALL_AXES; i++) period = common_divisor(llabs(r->address->slopes[i]), period);
    for (unsigned t = 0; t < r->scope->threads && r->address->varies && (!period || period > r->size); t++)
        if (r->scope->active[t]) period = common_divisor(llabs(r->address->at[t] - first), period);
    return period;
}

/* The first access that leaves gaps decides what counts as a record. Any size would be sound. */
static uint64_t fields_accessed(const Recording *r) {
    TrackedObject *object = r->object;
    if (!r->address->is_known || !object->may_be_written) return UINT64_MAX;
    const uint8_t *thread = memchr(r->scope->active, true, r->scope->threads);
    int64_t first = symbolic_at(r->address, (unsigned)(thread - r->scope->active)), period = period_of(r, first);
    if (!object->record && period > r->size) object->record = (uint64_t)period;
    int64_t record = (int64_t)object->record, unit = ROUND_UP(record, FIELD_BITS) / FIELD_BITS;
    if (!record || period % record || (period && period <= r->size)) return UINT64_MAX;
    int64_t offset = ((first - (int64_t)object->base) % record + record) % record, last = offset + r->size - 1;
    return last < record ? UINT64_MAX << offset / unit & UINT64_MAX >> (FIELD_BITS - 1 - last / unit) : UINT64_MAX;
}

static void add_access(Recording *r, uint64_t begin, uint64_t length, uint32_t step, unsigned thread) {
    RangeAccess *access = &r->event.access;
    access->bytes = (ByteRange){begin, begin + length};
    access->step = step;
    access->thread = (uint16_t)thread;
    add_event(r->analysis, &r->event);
}

/* Joins neighbouring threads that access consecutive bytes, or the same ones. With a spread, each thread is taken to
 * access every place that it might. */
static void add_by_thread(Recording *r, const uint8_t *certainty) {
    const Scope *s = r->scope;
    const Symbolic *address = r->address;
    uint64_t stride = (uint64_t)address->stride, spread = (uint64_t)address->spread, places = 1;
    uint32_t bytes = r->size + (uint32_t)spread, added = 0;
    if (spread && stride > r->size && spread / stride < MAX_LISTED_PLACES && r->event.access.fields == UINT64_MAX) {
        places += spread / stride;
        bytes = r->size;
    }
    for (unsigned t = 0, next = 1; t < s->threads; t = next++) {
        if (!s->active[t]) continue;
        int64_t first = symbolic_at(address, t);
        unsigned end = r->analysis->slice->syncs_warps ? MIN(ROUND_UP(next, WARP_SIZE), s->threads) : s->threads;
        uint32_t step = next < end && s->active[next] && symbolic_at(address, next) == first ? 0 : bytes;
        while (next < end && s->active[next] && certainty[next] == certainty[t] &&
               symbolic_at(address, next) == first + (int64_t)(next - t) * step)
            next++;
        r->event.access.certainty = spread ? ACCESS_POSSIBLE : certainty[t];
        for (uint64_t i = 0; i < places; i++, added++)
            add_access(r, (uint64_t)first - r->object->base + i * stride, (uint64_t)(next - t - 1) * step + bytes,
                       next - t == 1 ? bytes : step, t);
    }
    r->analysis->steps += added / ACCESSES_PER_STEP;
}

/* A thread that is alone, as after `if (threadIdx.x == 0)`, cannot meet itself wherever it goes. */
static void add_anywhere(Recording *r, ByteRange around) {
    const uint8_t *active = r->scope->active, *first = memchr(active, true, r->scope->threads);
    unsigned thread = (unsigned)(first - active);
    uint64_t length = around.end - around.begin;
    if (length <= UINT32_MAX && !memchr(first + 1, true, r->scope->threads - thread - 1))
        add_access(r, around.begin, length, (uint32_t)length, thread);
    else
        add_access(r, around.begin, length, 0, MAX_BLOCK_THREADS - 1);
}

/* Sets the bytes of the object that it may access, and says whether it accesses no others. */
static bool is_in_bounds(const Recording *r, ByteRange *around) {
    const TrackedObject *object = r->object;
    *around = (ByteRange){0, object->size};
    if (!r->address->is_known) return false;
    Interval starts = symbolic_interval(r->scope, r->address);
    int64_t begin = starts.low - (int64_t)object->base, end = starts.high - (int64_t)object->base + r->size;
    if (end > 0 && begin < (int64_t)object->size)
        *around = (ByteRange){(uint64_t)MAX(begin, 0), MIN((uint64_t)end, object->size)};
    return begin >= 0 && end <= (int64_t)object->size && symbolic_is_aligned(r->scope, r->address, r->size);
}

const char *special_role(const Analysis *analysis, const TrackedObject *object, const Inst *access) {
    const AccessFacts *facts = facts_of(analysis->slice, access);
    if (access->mods & MOD_BLOCK_SCOPE && object->space == SPACE_GLOBAL) return "an atomic has the scope of a block";
    if (facts->is_signal && object->is_shared_with_others) return "it may hold a signal";
    return facts->is_flag ? "it may hold a flag" : NULL;
}

static void judge_footprint(const Recording *r, bool is_vague, ByteRange around) {
    Analysis *analysis = r->analysis;
    const Launch *launch = analysis->launch;
    uint64_t threads = dim3_volume(launch->grid) * dim3_volume(launch->block);
    bool changes = r->event.access.op != OP_LD, is_wide = !r->address->is_known || r->address->spread;
    const char *why = NULL;
    if (is_vague && r->object->is_shared_with_others) why = "others may use it, and an access depends on data";
    if (changes && is_wide && around.end - around.begin > ALWAYS_COPIED + threads * MAX_COPIED_PER_THREAD)
        why = "it may change too much to copy";
    if (r->event.access.op == OP_ST && analysis->slice->waits) why = "its stores tell a wait from a deadlock";
    if (why) doubt(analysis, r->object->origins, PROPERTY_FOOTPRINT, (Reason){why, r->event.facts->place});
}

static void note_change(TrackedObject *object, const AccessFacts *facts, uint64_t fields) {
    object->changed_fields |= fields;
    if (facts->op != OP_ST) return;
    object->stores_differ |= !facts->is_same_in_grid || (object->only_value && object->only_value != facts->value);
    object->only_value = facts->value;
}

void note_access(Analysis *analysis, const Scope *scope, const Inst *access, const Symbolic *address,
                 const uint8_t *certainty) {
    static const int64_t level[ALL_AXES];
    const AccessFacts *facts = facts_of(analysis->slice, access);
    TrackedObject *object = object_accessed(analysis, access, address);
    if (!object || (is_doubted(analysis, object, PROPERTY_BOUNDS) && !is_worth_listing(analysis, object))) return;
    Recording r = {analysis,
                   object,
                   scope,
                   address,
                   access_bytes(access),
                   {.object = (uint32_t)(object - analysis->objects.items), .facts = facts}};
    ByteRange around;
    bool is_inside = is_in_bounds(&r, &around);
    if (!is_inside)
        doubt(analysis, access_origins(access), PROPERTY_BOUNDS, (Reason){"an index may be outside", access->place});
    if (object->space & (SPACE_LOCAL | SPACE_PARAM) || !around.end) return;
    const char *role = special_role(analysis, object, access);
    if (role) doubt_all(analysis, access_origins(access), (Reason){role, access->place});
    if (!is_worth_listing(analysis, object)) return;
    bool is_global = object->space == SPACE_GLOBAL;
    if (is_global && !object->may_be_written) {
        add_event(analysis, &(Event){EVENT_INPUT, r.event.object, .access.bytes = around});
        if (!object->is_shared_with_others) return;
    }
    bool is_by_thread =
        is_inside && address->spread < INT32_MAX && (is_global || slopes_are_level(address->slopes, MAX_AXES));
    bool is_vague = !is_by_thread || address->spread;
    for (unsigned t = 0; t < scope->threads; t++) is_vague |= scope->active[t] & !certainty[t];
    analysis->vague_accesses += is_vague;
    r.event.access = (RangeAccess){.fields = fields_accessed(&r), .value = facts->value, .op = facts->op};
    r.event.is_async = stays_in_flight(object, access);
    r.event.access.names = !object->is_contested ? 0 : facts->op == OP_LD ? facts->rivals : access_origins(access);
    if (facts->op != OP_LD) note_change(object, facts, r.event.access.fields);
    if (is_global) judge_footprint(&r, is_vague, around);
    r.event.pattern = pattern_with(object, is_by_thread ? address->slopes : level);
    if (is_by_thread) {
        memcpy(r.event.slopes, address->slopes + MAX_AXES, sizeof r.event.slopes);
        add_by_thread(&r, certainty);
    } else {
        add_anywhere(&r, around);
    }
}
