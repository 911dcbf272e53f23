/* objects.c - finds what a pointer points into: once for the launch if its origin is fixed, else at the access. */

#include "check/cpu/shadow.h"
#include "check/prove/proof.h"

static Object enlisted(Checker *c, Object object) {
    if (object.kind == OBJECT_GLOBAL) shadow_enlist(c, object.allocation);
    return object;
}

static Object whole_stack(const Checker *c) {
    return (Object){OBJECT_LOCAL, LOCAL_WINDOW, c->attempt.stack_bytes, NULL, NULL};
}

static Object origin_object(Checker *c, Origin origin) {
    Scene scene = scene_of(c);
    const Variable *variable = origin.kind == ORIGIN_VARIABLE ? &c->kernel.module->variables.items[origin.index] : NULL;
    if (variable && variable->space == SPACE_LOCAL) return whole_stack(c);
    Object object = enlisted(c, object_of_origin(&scene, origin));
    if (variable && object.kind == OBJECT_ARGUMENT)
        object.base = (uintptr_t)c->launch->arguments - device_offset() + variable->offset;
    return object;
}

static bool writes_anywhere(const Checker *c) {
    for (uint32_t i = 0; i < c->attempt.origin_count; i++) {
        Origin origin = c->attempt.origins[i];
        if (!origin.is_written) continue;
        uint64_t value = origin.kind == ORIGIN_ARGUMENT ? launch_argument(c->launch, origin.index) : 0;
        if (origin.kind == ORIGIN_UNKNOWN || (value && !allocation_find(value))) return true;
    }
    return false;
}

/* A load from a buffer that is all written, and that the kernel cannot write, needs only its bounds checked. */
static SiteLimit limit_for(const Checker *c, const Site *site, const Object *object) {
    SiteLimit limit = {.base = object->base};
    bool is_plain = object->kind == OBJECT_GLOBAL ? !object->allocation->shadow->is_tracked &&
                                                        !object->allocation->init.bits && !c->launch->overlapped
                                                  : object->kind == OBJECT_ARGUMENT;
    if (site->kind == SITE_LOAD && is_plain && object->size >= site->bytes)
        limit.limit = object->size - site->bytes + 1;
    return limit;
}

void remember_object(BlockChecker *b, const Access *a, const Object *object) {
    if (b->checker->origins[a->site->origin].kind || object->allocation->kind == MEMORY_HEAP) return;
    SiteLimit limit = limit_for(b->checker, a->site, object);
    if (limit.limit) b->limits[a->site_id] = limit;
}

static void find_conflicting(const Checker *c) {
    for (const Site *site = c->attempt.sites; site < c->attempt.sites + c->attempt.site_count; site++) {
        if (!site->elements || !(site->spaces & SPACE_GLOBAL) || is_plain_atomic(site)) continue;
        const Object *own = &c->origins[site->origin];
        for (const Object *object = c->origins; object < c->origins + c->attempt.origin_count; object++)
            if (object->kind == OBJECT_GLOBAL && (object == own || !own->kind))
                object->allocation->shadow->may_conflict = object->allocation->shadow->may_write;
    }
}

/* Flags that are only stored, as in a graph's colouring, may be polled at any time. Who else polls matters only to the
 * host, to other streams, and to a thread that has seen an atomic's effect. */
static void find_free_polls(const Checker *c) {
    bool may_be_free = !c->launch->concurrent && !(c->checks & CHECK_STRICT);
    for (const Object *object = c->origins; object < c->origins + c->attempt.origin_count; object++)
        if (object->kind == OBJECT_GLOBAL)
            object->allocation->shadow->is_free_to_poll =
                may_be_free && !allocation_is_host_visible(object->allocation);
    for (const Site *site = c->attempt.sites; site < c->attempt.sites + c->attempt.site_count; site++) {
        if (!site->elements || !(site->spaces & SPACE_GLOBAL) || site->kind == SITE_LOAD ||
            (site->kind == SITE_STORE && may_be_flag(site) && !(site->mods & MOD_BLOCK_SCOPE)))
            continue;
        const Object *own = &c->origins[site->origin];
        for (const Object *object = c->origins; object < c->origins + c->attempt.origin_count; object++)
            if (object->kind == OBJECT_GLOBAL && (object == own || !own->kind))
                object->allocation->shadow->is_free_to_poll = false;
    }
}

void resolve_origins(Checker *c) {
    const Attempt *attempt = &c->attempt;
    c->writes_anywhere = writes_anywhere(c);
    c->origins = xrealloc(c->origins, attempt->origin_count, sizeof *c->origins);
    for (uint32_t i = 0; i < attempt->origin_count; i++) {
        Origin origin = attempt->origins[i];
        Object object = c->origins[i] = origin_object(c, origin);
        if (object.kind != OBJECT_GLOBAL) continue;
        if (origin.is_written) shadow_allow_writes(object.allocation);
        if (origin.is_read) {
            object.allocation->shadow->was_read = true;
            init_map_settle(&object.allocation->init);
        }
    }
    find_conflicting(c);
    find_free_polls(c);
    c->limits = xrealloc(c->limits, attempt->site_count, sizeof *c->limits);
    for (uint32_t i = 0; i < attempt->site_count; i++)
        c->limits[i] = limit_for(c, &attempt->sites[i], &c->origins[attempt->sites[i].origin]);
}

void checker_bounds(const Checker *checker, SiteLimit bounds[MAX_BOUNDED_ORIGINS]) {
    for (uint32_t i = 0; i < MIN(checker->attempt.origin_count, MAX_BOUNDED_ORIGINS); i++) {
        const Object *object = &checker->origins[i];
        bounds[i] =
            (SiteLimit){.base = object->base, .limit = object->kind && object->kind < OBJECT_FREED ? object->size : 0};
    }
}

static Object shared_object_at(const Checker *c, uint64_t address) {
    Object nearest = {OBJECT_SHARED, SHARED_WINDOW, c->shared_bytes, NULL, NULL};
    for (size_t i = 0; i < c->kernel.module->variables.count; i++) {
        if (c->kernel.shared_offsets[i] == UINT32_MAX) continue;
        Scene scene = scene_of(c);
        Object object = object_of_shared(&scene, i);
        if (address - object.base < object.size) return object;
        if (address == object.base) nearest = object; /* dynamic, and launched with no bytes */
    }
    return nearest;
}

/* If the proof counts on no such pointer leading there, the access is not made. */
static Object looked_up(Checker *c, Object object) {
    const Proof *proof = c->attempt.proof;
    FOR_EACH_LANE (origin, proof && object.allocation ? proof->assumed_apart : 0) {
        if (c->origins[origin].allocation != object.allocation) continue;
        *proof->pointers_meet = true;
        return (Object){.kind = OBJECT_NOTHING};
    }
    return enlisted(c, object);
}

Object object_holding(BlockChecker *b, uint64_t address) {
    Checker *c = b->checker;
    Object *recent = &b->worker->recent;
    if (address - recent->base < recent->size && !(recent->allocation && recent->allocation->kind == MEMORY_HEAP))
        return *recent;
    if (address >> WINDOW_SHIFT == LOCAL_WINDOW >> WINDOW_SHIFT) return whole_stack(c);
    if (address >> WINDOW_SHIFT == SHARED_WINDOW >> WINDOW_SHIFT) return shared_object_at(c, address);
    Object object = looked_up(c, object_of_allocation(allocation_find(address)));
    if (object.kind) *recent = object;
    return object;
}

Object object_missed(const BlockChecker *b, uint64_t address) { return looked_up(b->checker, object_near(address)); }
