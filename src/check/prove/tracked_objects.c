/* tracked_objects.c - the object that each origin points into, in one launch. */
#include "check/prove/analysis.h"
#include "options/groups.h"

/* Local and parameter memory differ from thread to thread, or from launch to launch, and any address will do. */
#define ANY_PLACE (1ULL << 20)

uint64_t origin_address(const Analysis *analysis, uint32_t origin) {
    Origin source = analysis->slice->module->origins.items[origin];
    if (source.kind == ORIGIN_ARGUMENT) return launch_argument(analysis->launch, source.index);
    if (source.kind != ORIGIN_VARIABLE) return ANY_PLACE;
    unsigned space = analysis->kernel->module->variables.items[source.index].space;
    if (space == SPACE_SHARED) return analysis->kernel->shared_offsets[source.index];
    return space & (SPACE_LOCAL | SPACE_PARAM) ? ANY_PLACE : analysis->kernel->variables[source.index];
}

Allocation *origin_allocation(const Analysis *analysis, uint32_t origin) {
    Allocation *allocation = allocation_find(origin_address(analysis, origin));
    return allocation && !allocation_is_freed(allocation) ? allocation : NULL;
}

static TrackedObject object_for(const Analysis *analysis, uint32_t origin) {
    const Module *module = analysis->slice->module;
    const Launch *launch = analysis->launch;
    Origin source = module->origins.items[origin];
    uint64_t address = origin_address(analysis, origin);
    const Variable *variable =
        source.kind == ORIGIN_VARIABLE ? &analysis->kernel->module->variables.items[source.index] : NULL;
    if (source.kind == ORIGIN_UNKNOWN || (variable && variable->space == SPACE_LOCAL)) return (TrackedObject){0};
    if (source.kind == ORIGIN_LOCAL)
        return (TrackedObject){
            .space = SPACE_LOCAL, .base = address, .size = module->local_arrays.items[source.index].size};
    if (variable && variable->space == SPACE_PARAM)
        return (TrackedObject){.space = SPACE_PARAM, .base = address, .size = variable->size};
    if (variable && variable->space == SPACE_SHARED)
        return (TrackedObject){.space = SPACE_SHARED,
                               .base = SHARED_WINDOW + address,
                               .size = variable->is_extern ? launch->dynamic_shared : variable->size};
    Allocation *allocation = origin_allocation(analysis, origin);
    if (!allocation || (allocation->kind == MEMORY_CONSTANT && origin_bit(origin) & analysis->slice->written))
        return (TrackedObject){0};
    return (TrackedObject){.space = SPACE_GLOBAL,
                           .base = allocation->base,
                           .size = allocation->size,
                           .is_shared_with_others = (launch->checks & CHECK_RACE && launch->concurrent) ||
                                                    allocation_is_host_visible(allocation),
                           .use.allocation = allocation};
}

static bool is_same_object(const TrackedObject *a, const TrackedObject *b) {
    return a->space & (SPACE_GLOBAL | SPACE_SHARED) && a->space == b->space && a->base == b->base && a->size == b->size;
}

void doubt_contested(Analysis *analysis, unsigned spaces, Reason reason) {
    FOR_EACH (object, analysis->objects)
        if (object->is_contested && object->space & spaces) doubt_all(analysis, object->origins, reason);
}

static void find_contested(Analysis *analysis) {
    FOR_EACH_INST (inst, analysis->slice->function) {
        OriginSet rivals = inst_is(inst, ACCESS) ? facts_of(analysis->slice, inst)->rivals : 0;
        FOR_EACH (object, analysis->objects)
            object->is_contested |= object->origins & rivals && object->origins & access_origins(inst);
    }
    doubt_contested(analysis, SPACE_SHARED, (Reason){.why = "it is stored under two names"});
}

void find_objects(Analysis *analysis) {
    size_t count = analysis->slice->module->origins.count;
    analysis->object_of = xcalloc(count, sizeof *analysis->object_of);
    for (uint32_t origin = 0; origin < count; origin++) {
        TrackedObject found = object_for(analysis, origin);
        uint32_t index = 0;
        while (index < analysis->objects.count && !is_same_object(&analysis->objects.items[index], &found)) index++;
        TrackedObject *object =
            index < analysis->objects.count ? &analysis->objects.items[index] : VEC_PUSH(analysis->objects, found);
        analysis->object_of[origin] = index;
        object->origins |= origin_bit(origin);
        object->may_be_written = object->origins & analysis->slice->written;
    }
    FOR_EACH (object, analysis->objects) VEC_ADD(analysis->linked, object->origins);
    if (analysis->launch->checks & CHECK_MEMORY) find_contested(analysis);
}

void free_objects(Analysis *analysis) {
    start_partition(analysis);
    FOR_EACH (object, analysis->objects) {
        VEC_FREE(object->patterns);
        VEC_FREE(object->use.read);
        VEC_FREE(object->use.changed);
        VEC_FREE(object->read_in_claims);
        VEC_FREE(object->maybe_updated);
        VEC_FREE(object->use.written);
        VEC_FREE(object->use.updated);
        strided_set_free(&object->use.all_read);
        strided_set_free(&object->use.all_written);
        strided_set_free(&object->use.all_updated);
        init_map_fill(&object->written_so_far);
        init_map_fill(&object->written_by_barrier);
    }
    VEC_FREE(analysis->objects);
    VEC_FREE(analysis->linked);
    free(analysis->object_of);
}
