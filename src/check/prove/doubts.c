/* doubts.c - what could not be shown of each object and why, and the proof that is left. */
#include "check/prove/analysis.h"

#include <stdio.h>

void doubt(Analysis *analysis, OriginSet origins, Property property, Reason reason) {
    OriginSet fresh = origins & ~analysis->doubts.of[property];
    if (!fresh) return;
    FOR_EACH (object, analysis->objects)
        if (object->origins & fresh) object->reasons[property] = reason;
    analysis->doubts.of[property] |= origins;
}

void doubt_all(Analysis *analysis, OriginSet origins, Reason reason) {
    for (Property property = 0; property < PROPERTY_COUNT; property++) doubt(analysis, origins, property, reason);
}

static bool explains(void) {
    static atomic_int is_asked = -1;
    if (is_asked < 0) is_asked = switch_is_on("HEDDLE_PRINT_PROOFS");
    return is_asked;
}

const Proof *no_proof(const CheckedKernel *kernel, const char *why) {
    if (explains()) fprintf(stderr, "proof of %s: none, %s\n", kernel->function->name, why);
    return NULL;
}

static const char *origin_name(const Analysis *analysis, uint32_t number) {
    Origin origin = analysis->slice->module->origins.items[number];
    if (origin.kind == ORIGIN_VARIABLE) return analysis->kernel->module->variables.items[origin.index].name;
    if (origin.kind == ORIGIN_LOCAL) return analysis->slice->module->local_arrays.items[origin.index].name;
    FOR_EACH (note, analysis->kernel->function->notes)
        if (origin.kind == ORIGIN_ARGUMENT && note->offset == origin.index) return note->name;
    return origin.kind == ORIGIN_UNKNOWN ? "(other pointers)" : NULL;
}

static void explain(const Analysis *analysis, const Doubts *doubts, const Proof *proof) {
    static const char *const names[] = {"bounds", "races", "written bytes", "footprint"};
    const char *kernel = analysis->kernel->function->name;
    if (proof->origins == ALL_ORIGINS) fprintf(stderr, "proof of %s: whole\n", kernel);
    for (uint32_t origin = 0; origin < analysis->slice->module->origins.count; origin++) {
        const TrackedObject *object = &analysis->objects.items[analysis->object_of[origin]];
        const char *name = origin_name(analysis, origin), *last = NULL;
        for (Property property = 0; property < PROPERTY_COUNT; property++) {
            Reason reason = object->reasons[property];
            if (!is_doubted(analysis, object, property))
                reason = (Reason){.why = property == PROPERTY_WRITTEN ? "not all that it needs is known to be written"
                                                                      : "as of an object that it depends on"};
            if (doubts->of[property] & origin_bit(origin) && reason.why != last)
                fprintf(stderr, "proof of %s: %s of %s: %s (line %u)\n", kernel, names[property],
                        name ? name : "an object", last = reason.why, reason.place.line);
        }
    }
}

static bool has_its_input(const TrackedObject *object) {
    InitMap *map = &object->use.allocation->init;
    if (!object->input.end) return true;
    return init_map_next(map, object->input.begin, object->input.end, false) == object->input.end;
}

static void spread_doubts(const Analysis *analysis, Doubts *doubts) {
    OriginSet *of = doubts->of, chosen = analysis->slice->chosen;
    for (Doubts before = {0}; memcmp(&before, doubts, sizeof before) != 0;) {
        before = *doubts;
        FOR_EACH (object, analysis->objects) {
            /* Such a guard goes to the shadows, which must see all of an object's accesses or none. */
            if (of[PROPERTY_BOUNDS] & object->origins & chosen) of[PROPERTY_FOOTPRINT] |= object->origins;
            if (of[PROPERTY_RACES] & object->value_origins) of[PROPERTY_RACES] |= object->origins;
            if (of[PROPERTY_RACES] & object->origins && (object->relies_on_order || object->space == SPACE_GLOBAL))
                of[PROPERTY_WRITTEN] |= object->origins;
        }
        FOR_EACH (origins, analysis->linked)
            for (Property property = 0; property < PROPERTY_COUNT; property++)
                of[property] |= of[property] & *origins ? *origins : 0;
    }
}

void conclude(const Analysis *analysis, Proof *proof) {
    Doubts doubts = analysis->doubts;
    OriginSet *of = doubts.of, shadowed = 0, listed_exactly = 0;
    FOR_EACH (object, analysis->objects) {
        if (object->space == SPACE_GLOBAL && !has_its_input(object)) of[PROPERTY_WRITTEN] |= object->origins;
        if (object->space & (SPACE_GLOBAL | SPACE_SHARED)) shadowed |= object->origins;
        if (object->is_shared_with_others) listed_exactly |= object->origins;
    }
    spread_doubts(analysis, &doubts);
    OriginSet unaccounted = of[PROPERTY_RACES] | of[PROPERTY_WRITTEN] | of[PROPERTY_FOOTPRINT];
    OriginSet guarded = unaccounted | of[PROPERTY_BOUNDS], partly = guarded & shadowed;
    proof->origins = ~guarded;
    /* A load that cannot race is left out of the footprint. */
    proof->partly = (ProvedProperties){.in_bounds = partly & ~of[PROPERTY_BOUNDS],
                                       .race_free = partly & ~of[PROPERTY_RACES] & ~listed_exactly,
                                       .reads_written = partly & ~of[PROPERTY_WRITTEN],
                                       .accounted = partly & ~unaccounted};
    proof->buffers.count = 0;
    FOR_EACH (object, analysis->objects)
        if (object->space == SPACE_GLOBAL && !(unaccounted & object->origins)) VEC_ADD(proof->buffers, &object->use);
    if (explains()) explain(analysis, &doubts, proof);
}
