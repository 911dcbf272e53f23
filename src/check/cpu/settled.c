/* settled.c - lets the compiled code pass, with no hook, the accesses that can tell the checker nothing new. */
#include "check/cpu/doubts.h"
#include "check/cpu/routes.h"
#include "check/signals.h"

/* A buffer is given up whole once its guards have cost about as much as a copy of it. */
enum { BYTES_PER_GUARD = 1024 };

static bool may_settle(const Checker *c, const Site *site, const Allocation *allocation) {
    return c->origins[site->origin].allocation == allocation && !(site->flags & SITE_HAS_ANCHOR) &&
           allocation->kind != MEMORY_CONSTANT && !c->attempt.tracks_taint && !(c->attempt.follows & FOLLOW_COPIES) &&
           !c->attempt.summary->launches && !c->signalling.waits && !may_order(c, site) &&
           !site_is_signal(site, c->signalling);
}

void settle_equal_store(BlockChecker *b, const Access *a, Allocation *allocation, uint32_t lanes) {
    uint32_t lane = (uint32_t)__builtin_ctz(lanes), last = WARP_SIZE - 1 - (uint32_t)__builtin_clz(lanes);
    if (lane == last || a->addresses[lane] != a->addresses[last]) return;
    if (a->site->elements > 1 || a->bytes > sizeof(uint64_t) || !may_settle(b->checker, a->site, allocation)) return;
    uint64_t value = lane_value(b->exchange->values, a->bytes, lane);
    note_conflict(b->checker, allocation, a->addresses[lane] - allocation->base);
    b->limits[a->site_id] = (SiteLimit){a->addresses[lane], 1, true, value};
}

/* Any of it may now be written, so all of it must be put back before another attempt. */
static void give_up_buffer(Allocation *allocation) {
    BufferShadow *shadow = allocation->shadow;
    uint64_t granules = allocation->size >> shadow->shift;
    for (uint64_t tile = 0; tile * TILE_GRANULES < granules; tile++) {
        shadow_prepare_tile(allocation, tile, true);
        shadow->tiles[tile][TOUCH_WRITE] |=
            truncate_bits(UINT64_MAX, MIN(granules - tile * TILE_GRANULES, TILE_GRANULES));
    }
    shadow->was_read = shadow->was_changed = true;
}

/* Races with other streams and the host are judged by the very bytes, so those must still be recorded. */
Settling settle_racing(BlockChecker *b, const Access *a, Allocation *allocation) {
    Checker *c = b->checker;
    if (!may_settle(c, a->site, allocation) || !allocation->shadow->is_all_written || c->launch->concurrent ||
        allocation_is_host_visible(allocation))
        return SETTLES_NEVER;
    Doubt *doubt = doubt_of(c, allocation);
    if (!doubt->is_given_up) {
        if (doubt->guards++ != allocation->size / BYTES_PER_GUARD) return SETTLES_LATER;
        give_up_buffer(allocation);
        doubt->is_given_up = true;
    }
    b->limits[a->site_id] = (SiteLimit){.base = allocation->base, .limit = allocation->size - a->bytes + 1};
    return SETTLED;
}

void settle_shared(BlockChecker *b) {
    const Checker *c = b->checker;
    if (!c->attempt.proof || c->aliasing || !(b->race_counts.count | c->race_counts.count)) return;
    for (uint32_t i = 0; i < c->attempt.site_count; i++) {
        const Site *site = &c->attempt.sites[i];
        const Object *object = &c->origins[site->origin];
        if (!(site->flags & SITE_READS_WRITTEN) || !site->elements || object->kind != OBJECT_SHARED ||
            site->flags & SITE_HAS_ANCHOR || object->size < site->bytes || site->mods & MOD_ASYNC || may_order(c, site))
            continue;
        bool is_spent = shared_budget_is_spent(b, object);
        b->limits[i] = (SiteLimit){.base = object->base, .limit = is_spent ? object->size - site->bytes + 1 : 0};
        if (is_spent && b->shared_init.bits) init_map_set(&b->shared_init, object->base - SHARED_WINDOW, object->size);
    }
}

void settle_footprint(Footprint *footprint) {
    const Doubt *doubt = footprint->allocation->shadow->doubt;
    if (!doubt || !doubt->is_given_up) return;
    strided_set_free(&footprint->written);
    footprint->may_write = true;
}
