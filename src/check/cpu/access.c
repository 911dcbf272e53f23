/* access.c - a guard's work: find each lane's object, turn away the lanes that are outside it, and pass the others on
 * to the shadows. */
#include "check/cpu/aliasing.h"
#include "check/cpu/cluster_state.h"
#include "check/cpu/copies.h"
#include "check/cpu/doubts.h"
#include "check/cpu/meetings.h"
#include "check/cpu/order.h"
#include "check/cpu/routes.h"
#include "check/cpu/shared_log.h"
#include "check/instrument/instrument.h"

#include <string.h>

VECTORISED static uint32_t classify_lanes(Access *a, uint64_t base, uint64_t size) {
    const uint64_t *restrict addresses = a->addresses;
    uint64_t bytes = a->bytes, limit = size >= bytes ? size - bytes + 1 : 0, steps = 0, sound = 0;
    for (uint64_t i = 0; i < WARP_SIZE; i++) {
        uint64_t step = addresses[i + 1] - addresses[i];
        steps |= ((uint64_t)(step == bytes) | (uint64_t)(step == 0) << WARP_SIZE) << i;
        sound |= (uint64_t)((addresses[i] - base < limit) & ((addresses[i] & (bytes - 1)) == 0)) << i;
    }
    a->follows = (uint32_t)steps << 1;
    a->repeats = (uint32_t)(steps >> WARP_SIZE) << 1;
    return (uint32_t)sound;
}

/* The same, where the compiler expects runs of consecutive addresses and all of them are sound. */
static bool runs_are_in_bounds(Access *a, uint64_t base, uint64_t size, uint32_t lanes) {
    uint32_t run = a->site->run, follows = UINT32_MAX;
    for (uint32_t start = 0; start < WARP_SIZE; start += run) {
        uint32_t active = lanes & UINT32_MAX >> (WARP_SIZE - run) << start;
        follows &= ~(1U << start);
        if (!active) continue;
        uint32_t first = (uint32_t)__builtin_ctz(active), last = WARP_SIZE - 1 - (uint32_t)__builtin_clz(active);
        uint64_t offset = a->addresses[first] - base, length = (uint64_t)(last - first + 1) * a->bytes;
        if (a->addresses[last] - a->addresses[first] + a->bytes != length || offset > size || length > size - offset ||
            a->addresses[first] & (a->bytes - 1))
            return false;
        if (start && lanes >> (start - 1) & 1 && a->addresses[start] == a->addresses[start - 1] + a->bytes)
            follows |= 1U << start;
    }
    a->follows = follows;
    a->repeats = 0;
    return true;
}

uint32_t describe_lanes(Access *a, uint64_t base, uint64_t size, uint32_t lanes) {
    return a->site->run && runs_are_in_bounds(a, base, size, lanes) ? lanes : lanes & classify_lanes(a, base, size);
}

static void record_out_of_bounds(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes) {
    uint32_t by_kind[FAULT_MISALIGNED + 1] = {0}, wrapped_at = 0;
    FOR_EACH_LANE (lane, lanes) {
        int64_t offset = (int64_t)(a->addresses[lane] - object->base);
        by_kind[bounds_fault(offset, a->bytes, object->size)] |= 1U << lane;
        if (!may_have_wrapped(offset)) continue;
        want_trace(b->checker); /* to see whether an index overflowed */
        uint32_t taint = b->checker->attempt.tracks_taint ? b->exchange->address_taints[lane] & TAINT_SITE : 0;
        if (!wrapped_at && !type_is(b->checker->attempt.sites[taint].type, T_FLOAT)) wrapped_at = taint;
    }
    for (FaultKind kind = 0; kind <= FAULT_MISALIGNED; kind++)
        record_fault(b, (Fault){.kind = kind, .site = a->site_id, .other_site = wrapped_at, .object = *object}, a->warp,
                     by_kind[kind], a->addresses);
}

/* Loads from a shared array that cannot race need only be inside bytes that are written. An array is often larger than
 * the part in use, so the limit is that of its first written stretch. */
static void try_shared_limit(BlockChecker *b, const Access *a, const Object *object) {
    if (!a->site->origin || b->limit_tried[a->site_id] == b->barrier_time) return;
    b->limit_tried[a->site_id] = b->barrier_time;
    uint64_t start = object->base - SHARED_WINDOW, end = start + object->size;
    start = init_map_next(&b->shared_init, start, end, true);
    end = init_map_next(&b->shared_init, start, end, false);
    if (end - start < a->bytes) return;
    if (!b->limits[a->site_id].limit) VEC_ADD(b->shared_limits, a->site_id);
    b->limits[a->site_id].base = SHARED_WINDOW + start;
    b->limits[a->site_id].limit = end - start - a->bytes + 1;
}

static void track(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes) {
    const Site *site = a->site;
    bool seeks_races = b->checker->checks & CHECK_RACE;
    bool filters = false, may_route = true;
    uint32_t ends = end_lanes_of(a, lanes), distinct = distinct_lanes(a, lanes);
    if (site->kind != SITE_LOAD && b->checker->attempt.tracks_taint) track_stored_values(b, a, object, lanes);
    if (seeks_races && !b->cluster && (b->copies || site->mods & MOD_ASYNC)) follow_copies(b, a, object, lanes);
    if (object->kind == OBJECT_GLOBAL) {
        BufferShadow *shadow = object->allocation->shadow;
        b->stored_globally |= site->kind == SITE_STORE;
        b->global_warps |= 1U << a->warp;
        b->global_lanes |= lanes;
        if (b->has_launched) b->checker->may_race_children = true;
        if (site->kind != SITE_STORE && !shadow->was_read) shadow->was_read = true;
        remember_object(b, a, object);
        const Doubt *doubt = shadow->doubt;
        filters = site->kind != SITE_LOAD || (shadow->is_tracked && !cannot_race(site, shadow));
        if (filters) {
            if (doubt && doubt->comparison)
                compare_access(b, a, object->allocation, site->kind == SITE_STORE ? lanes : ends);
            else
                conflict_filter_access(b, a, object->allocation, ends);
        }
        if (seeks_races) detect_global_races(b, a, object, distinct);
        if (is_known_to_race(b->checker, object->allocation)) {
            Settling settling = settle_racing(b, a, object->allocation);
            may_route = settling != SETTLES_LATER;
            filters &= settling != SETTLED;
        }
        if (seeks_races && b->cluster && cluster_watch_global(b, a, object, lanes)) may_route = false;
        if (b->checker->launch->overlapped) {
            note_early_access(b, a, object->allocation, lanes);
            may_route = false;
        }
    } else if (object->kind == OBJECT_SHARED && b->cluster) {
        cluster_track(b, a, object, lanes);
        may_route = false;
    } else if (object->kind == OBJECT_SHARED) {
        /* CUB's threads all throw what they do not need into one slot. No user could mend a race there. */
        filters = seeks_races && !(site->flags & (SITE_CANNOT_RACE | SITE_IS_LIBRARYS));
        if (filters && seeks_shared_races(b, object)) {
            if (!shared_log_takes(b, a, lanes)) detect_shared_races(b, a, object, distinct);
        } else if (site->kind == SITE_LOAD) {
            try_shared_limit(b, a, object);
        }
    }
    if (b->cluster && object->kind != OBJECT_LOCAL) cluster_use_flag(b, a, lanes);
    if (b->checker->aliasing && b->target_rank == b->rank && watch_aliases(b, a, object, lanes)) may_route = false;
    if (seeks_races && site->mods & MOD_MBARRIER && object->kind == OBJECT_SHARED)
        follow_meeting(b, a, lanes);
    else if (object->kind != OBJECT_LOCAL)
        leave_meeting(b, a->warp, lanes);
    bool may_get_holes = b->checker->attempt.follows & FOLLOW_COPIES && object->kind == OBJECT_GLOBAL &&
                         object->allocation->init.bits && object->allocation->shadow->is_all_written;
    if (may_route && !may_get_holes) route_open(b, a, object, filters); /* a route would take it to stay written */
    if (b->checker->attempt.tracks_taint && site->kind == SITE_ATOMIC)
        FOR_EACH_LANE (lane, lanes) b->exchange->taints[0][lane] = 0;
    track_definedness(b, a, object, follows_unwritten(b->checker) ? lanes : ends);
}

/* Without the memory checks, an out-of-bounds access goes ahead and does what it would on a GPU. */
static uint32_t access_object(BlockChecker *b, Access *a, const Object *object, uint32_t lanes) {
    bool protects = b->checker->checks & CHECK_MEMORY;
    if (object->kind >= OBJECT_FREED) {
        FaultKind kind = object->kind == OBJECT_FREED  ? FAULT_FREED
                         : object->kind == OBJECT_HOST ? FAULT_HOST_POINTER
                                                       : FAULT_INVALID_POINTER;
        if (protects)
            record_fault(b, (Fault){.kind = kind, .site = a->site_id, .object = *object}, a->warp, lanes, a->addresses);
        return protects ? 0 : lanes;
    }
    uint32_t sound = describe_lanes(a, object->base, object->size, lanes);
    if (sound != lanes && protects) record_out_of_bounds(b, a, object, lanes & ~sound);
    if (protects && a->site->kind != SITE_LOAD && object->kind == OBJECT_GLOBAL &&
        object->allocation->kind == MEMORY_CONSTANT)
        record_fault(b, (Fault){.kind = FAULT_INVALID_POINTER, .site = a->site_id, .object = *object}, a->warp, sound,
                     a->addresses);
    if (sound && object->kind != OBJECT_ARGUMENT) track(b, a, object, sound);
    return protects ? sound : lanes;
}

static uint32_t lanes_in_range(const uint64_t *values, uint32_t lanes, uint64_t start, uint64_t length) {
    uint32_t found = 0;
    FOR_EACH_LANE (lane, lanes) found |= (uint32_t)(values[lane] - start < length) << lane;
    return found;
}

/* The object of the first of these lanes, and in `lanes` those that share it. */
static Object first_object(BlockChecker *b, const Access *a, uint32_t *lanes) {
    uint32_t first = (uint32_t)__builtin_ctz(*lanes);
    Object object = b->checker->origins[a->site->origin];
    if (a->site->flags & SITE_HAS_ANCHOR) {
        uint64_t anchor = b->exchange->anchors[first];
        *lanes = lanes_in_range(b->exchange->anchors, *lanes, anchor, 1);
        if (object.kind == OBJECT_LOCAL)
            object.base = anchor;
        else if (anchor > ANCHOR_MIXED)
            object = object_holding(b, anchor);
        /* Shared arrays lie back to back, so a pointer that was stored may be the end of the one before. */
        if (object.kind == OBJECT_SHARED && anchor != object.base) object.kind = OBJECT_UNKNOWN;
        if (object.kind) return object;
    }
    uint64_t address = a->addresses[first];
    object = object_holding(b, address);
    if (!object.kind) object = object_missed(b, address);
    if (object.size)
        *lanes =
            lanes_in_range(a->addresses, *lanes, object.base, object.variable || object.allocation ? object.size : 0) |
            1U << first;
    else
        *lanes = lanes_in_range(a->addresses, *lanes, address - CHUNK_BYTES, 2ULL * CHUNK_BYTES);
    return object;
}

/* An address that is undefined is a use of it, and leads nowhere. */
static uint32_t start_taint_access(BlockChecker *b, const Access *a, uint32_t mask) {
    if (a->site->kind == SITE_LOAD) memset(b->exchange->taints, 0, a->site->elements * sizeof *b->exchange->taints);
    uint32_t undefined = use_taints(b, a->warp, mask, b->exchange->address_taints, a->site_id);
    if (undefined && !b->checker->met_undefined_address) b->checker->met_undefined_address = true;
    return mask & ~undefined;
}

static uint32_t access_objects(BlockChecker *b, Access *a, uint32_t mask) {
    uint32_t allowed = 0;
    while (mask) {
        uint32_t lanes = mask;
        Object object = first_object(b, a, &lanes);
        allowed |= access_object(b, a, &object, lanes);
        mask &= ~lanes;
    }
    return allowed;
}

/* The block makes the access, with the other's memory and its shadows in place of its own. */
static uint32_t access_peer(BlockChecker *b, Access *a, const BlockChecker *peer, uint32_t lanes) {
    uint8_t *shared = b->shared;
    InitMap init = b->shared_init;
    uint32_t *taints = b->shared_taints;
    b->shared = peer->shared, b->shared_init = peer->shared_init, b->shared_taints = peer->shared_taints;
    b->target_rank = peer->rank;
    uint32_t allowed = access_objects(b, a, lanes);
    b->shared = shared, b->shared_init = init, b->shared_taints = taints;
    b->target_rank = b->rank;
    return allowed;
}

/* Takes out of `mask` the lanes whose addresses name a block of the cluster. */
static uint32_t access_peers(BlockChecker *b, Access *a, uint32_t *mask) {
    uint32_t allowed = 0, size = a->site->spaces & SPACE_SHARED && b->cluster->size > 1 ? b->cluster->size : 0;
    for (uint32_t rank = 0; rank < size && *mask; rank++) {
        uint64_t shift = (rank + 1ULL) << RANK_SHIFT;
        uint32_t lanes = lanes_in_range(a->addresses, *mask, SHARED_WINDOW + shift, 1U << RANK_SHIFT);
        if (!lanes) continue;
        FOR_EACH_LANE (lane, lanes) {
            b->exchange->addresses[lane] -= shift;
            if (rank_tag(b->exchange->anchors[lane]) == rank + 1) b->exchange->anchors[lane] -= shift;
        }
        *mask &= ~lanes;
        allowed |=
            cluster_visit_peer(b, a, rank, lanes) ? access_peer(b, a, b->cluster->members[rank].checker, lanes) : lanes;
    }
    return allowed;
}

uint32_t check_access(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t mask) {
    const Checker *c = block->checker;
    if (route_lanes(block, warp, site, mask)) return mask;
    Access a = {
        .site = &c->attempt.sites[site], .site_id = site, .warp = warp, .addresses = block->exchange->addresses};
    a.bytes = a.site->bytes;
    if (c->attempt.tracks_taint) mask = start_taint_access(block, &a, mask);
    const Object *fixed = &c->origins[a.site->origin];
    if (fixed->kind && !(a.site->flags & SITE_HAS_ANCHOR)) return access_object(block, &a, fixed, mask);
    uint32_t allowed = block->cluster ? access_peers(block, &a, &mask) : 0;
    return allowed | access_objects(block, &a, mask);
}
