/* events.c - enters a block's accesses and barriers in the order that they happen. Those of a loop whose turns were
 * followed all at once are repeated here, each moved along by its slope. */
#include "check/prove/analysis.h"
#include "check/prove/ranges.h"

enum { MIN_UNTIDY = 1024, EVENTS_PER_STEP = 4, MAX_UNJOINED = 4096 };

static bool is_written(const InitMap *map, ByteRange bytes) {
    return init_map_next(map, bytes.begin, bytes.end, false) == bytes.end;
}

static void follow_definedness(Analysis *analysis, TrackedObject *object, const Event *event) {
    const RangeAccess *access = &event->access;
    ByteRange bytes = access->bytes;
    if (access->op == OP_ST && access->certainty == ACCESS_CERTAIN)
        init_map_set(&object->written_so_far, bytes.begin, bytes.end - bytes.begin);
    if (access->op == OP_ST || is_written(&object->written_by_barrier, bytes)) return;
    object->relies_on_order = true;
    if (!is_written(&object->written_so_far, bytes))
        doubt(analysis, object->origins, PROPERTY_WRITTEN, (Reason){"a load may come first", event->facts->place});
}

static void enter_access(Analysis *analysis, const Event *event) {
    TrackedObject *object = &analysis->objects.items[event->object];
    Pattern *pattern = &object->patterns.items[event->pattern];
    RangeAccess access = event->access;
    if (!is_worth_listing(analysis, object)) return;
    access.order = ++analysis->order;
    access.phase = analysis->phase;
    access.warp_phase = analysis->warp_phases[access.thread / WARP_SIZE];
    if (object->space == SPACE_SHARED) follow_definedness(analysis, object, event);
    if (MAX(pattern->accesses.count, pattern->loaded.count) > MAX_RANGES) {
        doubt(analysis, object->origins, PROPERTY_RACES, (Reason){"too many pieces", event->facts->place});
        doubt(analysis, object->origins, PROPERTY_WRITTEN, (Reason){"too many pieces", event->facts->place});
    }
    if (event->is_async)
        VEC_ADD(analysis->in_flight, (InFlight){event->object, event->pattern, analysis->commits, access});
    if (object->may_be_written) {
        VEC_ADD(pattern->accesses, access);
        return;
    }
    ranges_append(&pattern->loaded, access.bytes);
    if (pattern->loaded.count < 2 * pattern->tidy_count + MIN_UNTIDY) return;
    ranges_tidy(&pattern->loaded);
    pattern->tidy_count = pattern->loaded.count;
}

/* A copy is entered again in each phase that it reaches, as lasting from its start until now. */
static void enter_again(Analysis *analysis, const InFlight *copy) {
    TrackedObject *object = &analysis->objects.items[copy->object];
    RangeAccess access = copy->access;
    access.until = analysis->order;
    access.phase = analysis->phase;
    access.warp_phase = analysis->warp_phases[access.thread / WARP_SIZE];
    if (!is_doubted(analysis, object, PROPERTY_RACES)) VEC_ADD(object->patterns.items[copy->pattern].accesses, access);
}

void end_copies(Analysis *analysis, uint32_t before_group) {
    size_t kept = 0;
    FOR_EACH (copy, analysis->in_flight) {
        if (copy->group < before_group)
            enter_again(analysis, copy);
        else if (!is_doubted(analysis, &analysis->objects.items[copy->object], PROPERTY_RACES))
            analysis->in_flight.items[kept++] = *copy;
    }
    analysis->in_flight.count = kept;
}

static void end_phase(Analysis *analysis) {
    FOR_EACH (copy, analysis->in_flight)
        if (copy->access.op == OP_ST) enter_again(analysis, copy);
    FOR_EACH (object, analysis->objects)
        if (object->space == SPACE_SHARED) judge_shared_phase(analysis, object);
    analysis->phase++;
}

void add_event(Analysis *analysis, const Event *event) {
    if (analysis->open_loops) {
        VEC_ADD(analysis->events, *event);
        return;
    }
    switch (event->kind) {
    case EVENT_ACCESS: enter_access(analysis, event); break;
    case EVENT_INPUT: widen_input(&analysis->objects.items[event->object], event->access.bytes); break;
    case EVENT_BARRIER: end_phase(analysis); break;
    case EVENT_SYNCWARP: analysis->warp_phases[event->access.thread / WARP_SIZE]++; break;
    case EVENT_COMMIT: analysis->commits++; break;
    case EVENT_WAIT: end_copies(analysis, analysis->commits - MIN(event->groups_left, analysis->commits)); break;
    }
}

typedef struct {
    Analysis *analysis;
    VEC(Event) events;
    unsigned axis;
    uint32_t turns;
} Repetition;

static void add_turn(const Repetition *r, Event event, uint32_t turn) {
    event.access.bytes.begin += (uint64_t)event.slopes[r->axis] * turn;
    event.access.bytes.end += (uint64_t)event.slopes[r->axis] * turn;
    event.slopes[r->axis] = 0;
    add_event(r->analysis, &event);
}

/* Makes one access of all its turns, if the same threads go on to the neighbouring bytes in each. */
static bool join_turns(const Repetition *r, Event *event) {
    RangeAccess *access = &event->access;
    int64_t slope = event->slopes[r->axis];
    uint64_t length = access->bytes.end - access->bytes.begin, more = length * (r->turns - 1);
    if ((uint64_t)llabs(slope) != length || (access->step && access->step != length) || length + more > UINT32_MAX)
        return false;
    *(slope < 0 ? &access->bytes.begin : &access->bytes.end) += slope < 0 ? -more : more;
    if (access->step) access->step += (uint32_t)more;
    event->slopes[r->axis] = 0;
    return true;
}

/* With no barrier between turns, what stays in place is entered once. A joined store must come after all loads, or it
 * would seem to supply those of earlier turns. Leaves the events that move, and after `count` the joined stores. */
static size_t join_what_can_be(Repetition *r) {
    bool has_stores = false;
    FOR_EACH (event, r->events) has_stores |= event->kind == EVENT_ACCESS && event->access.op == OP_ST;
    bool joins = !has_stores || r->events.count * r->turns > MAX_UNJOINED;
    VEC(Event) last = {0};
    size_t kept = 0;
    FOR_EACH (event, r->events) {
        bool is_joined = joins && event->slopes[r->axis] && join_turns(r, event);
        if (is_joined && event->access.op == OP_ST) {
            VEC_ADD(last, *event);
            continue;
        }
        add_turn(r, *event, 0);
        if (event->slopes[r->axis]) r->events.items[kept++] = *event;
    }
    r->events.count = kept;
    FOR_EACH (event, last) VEC_ADD(r->events, *event);
    VEC_FREE(last);
    return kept;
}

/* The objects that are accessed at other bytes in each turn, less those for which that makes too many pieces. */
static OriginSet moving_objects(const Repetition *r, size_t count) {
    Analysis *analysis = r->analysis;
    OriginSet moving = 0;
    for (const Event *event = r->events.items; event < r->events.items + count; event++) {
        const TrackedObject *object = &analysis->objects.items[event->object];
        if (!event->slopes[r->axis] || !is_worth_listing(analysis, object)) continue;
        Reason reason = {"too many turns", event->facts->place};
        if (count * r->turns + analysis->events.count <= MAX_RANGES) {
            moving |= object->origins;
            continue;
        }
        doubt(analysis, object->origins, PROPERTY_RACES, reason);
        doubt(analysis, object->origins, PROPERTY_WRITTEN, reason);
    }
    return moving;
}

/* Where each turn makes the same accesses, the first two and the last meet all that any turn can. */
void repeat_events(Analysis *analysis, size_t first, uint32_t turns) {
    Repetition r = {analysis, .axis = --analysis->open_loops, .turns = turns};
    bool has_barriers = false;
    for (size_t i = first; i < analysis->events.count; i++) {
        const Event *event = VEC_PUSH(r.events, analysis->events.items[i]);
        has_barriers |= event->kind >= EVENT_BARRIER || event->is_async;    /* so their order counts */
        has_barriers |= event->kind == EVENT_ACCESS && event->access.names; /* their order matters as much */
    }
    analysis->events.count = first;
    size_t count = has_barriers ? r.events.count : join_what_can_be(&r), added = 0;
    OriginSet moving = moving_objects(&r, count);
    for (uint32_t turn = !has_barriers; turn < turns && (moving || has_barriers); turn++) {
        if (!moving && turn > 1) turn = turns - 1;
        for (const Event *event = r.events.items; event < r.events.items + count; event++) {
            bool is_needed = turn < 2 || turn == turns - 1 || event->kind >= EVENT_BARRIER ||
                             moving & analysis->objects.items[event->object].origins;
            if (is_needed) add_turn(&r, *event, turn);
            added += is_needed;
        }
    }
    for (size_t i = count; i < r.events.count; i++) add_event(analysis, &r.events.items[i]);
    analysis->steps += added / EVENTS_PER_STEP;
    VEC_FREE(r.events);
}
