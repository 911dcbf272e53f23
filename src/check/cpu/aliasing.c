#include "check/cpu/aliasing.h"

typedef struct {
    const Allocation *allocation;
    uint32_t *last_stores; /* a site for each granule */
} Watched;

typedef struct Aliasing {
    VEC(Watched) buffers;
    bool watches_shared;
} Aliasing;

typedef struct BlockNameCell {
    uint64_t block; /* one more than the number of the block that it is for */
    NameCell names;
} BlockNameCell;

static bool is_dynamic_shared(const Object *object) {
    return object->kind == OBJECT_SHARED && object->variable && object->variable->is_extern;
}

static const Watched *find_watched(const Aliasing *aliasing, const Allocation *allocation) {
    FOR_EACH (buffer, aliasing->buffers)
        if (buffer->allocation == allocation) return buffer;
    return NULL;
}

static void watch(Checker *c, const Object *object) {
    if (!c->aliasing) c->aliasing = xcalloc(1, sizeof *c->aliasing);
    c->aliasing->watches_shared |= is_dynamic_shared(object);
    if (object->allocation && !find_watched(c->aliasing, object->allocation))
        VEC_ADD(c->aliasing->buffers,
                (Watched){object->allocation, xcalloc(object->size / c->global_granule + 1, sizeof(uint32_t))});
}

void aliasing_begin(Checker *c) {
    aliasing_end(c);
    if (!(c->checks & CHECK_MEMORY)) return;
    for (const Site *site = c->attempt.sites; site < c->attempt.sites + c->attempt.site_count; site++) {
        if (!site->rivals || site->flags & (SITE_IS_PROVED | SITE_NEEDS_ONLY_BOUNDS)) continue;
        FOR_EACH_LANE (own, site->origins) {
            const Object *object = &c->origins[own];
            if (object->kind != OBJECT_GLOBAL && !is_dynamic_shared(object)) continue;
            FOR_EACH_LANE (rival, site->rivals)
                if (c->origins[rival].base == object->base) watch(c, object);
        }
    }
}

void aliasing_end(Checker *c) {
    if (!c->aliasing) return;
    FOR_EACH (buffer, c->aliasing->buffers) free(buffer->last_stores);
    VEC_FREE(c->aliasing->buffers);
    free(c->aliasing);
    c->aliasing = NULL;
}

/* These two take one granule, and give the site of the store that makes the access a fault, or 0. */
static uint32_t touch_buffer(const Checker *c, const Access *a, uint32_t *last_store) {
    if (a->site->kind != SITE_LOAD) {
        __atomic_store_n(last_store, a->site_id, __ATOMIC_RELAXED);
        return 0;
    }
    uint32_t store = __atomic_load_n(last_store, __ATOMIC_RELAXED);
    return store && !(c->attempt.sites[store].origins & ~a->site->rivals) ? store : 0;
}

/* A pointer that may have come from several names gets the benefit of the doubt. */
static uint32_t touch_shared(const BlockChecker *b, const Access *a, BlockNameCell *kept) {
    OriginSet name = a->site->origin ? origin_bit(a->site->origin) & ~origin_bit(0) : 0;
    if (kept->block != b->number + 1) *kept = (BlockNameCell){.block = b->number + 1};
    NameCell *cell = &kept->names;
    if (a->site->kind != SITE_STORE) cell->readers |= name ? name : ALL_ORIGINS;
    if (a->site->kind == SITE_LOAD) return cell->robbed & name ? cell->robbed_at : 0;
    store_under_name(cell, name, a->site_id);
    return 0;
}

bool watches_shared_aliases(const Checker *c) { return c->aliasing && c->aliasing->watches_shared; }

bool watch_aliases(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes) {
    const Checker *c = b->checker;
    const Watched *buffer = find_watched(c->aliasing, object->allocation);
    if (!buffer && !(c->aliasing->watches_shared && is_dynamic_shared(object))) return false;
    b->limits[a->site_id].limit = 0;
    if (buffer && a->site->kind == SITE_LOAD && !a->site->rivals) return true;
    unsigned shift = (unsigned)__builtin_ctz(buffer ? c->global_granule : c->shared_granule);
    if (!buffer && !b->name_cells) b->name_cells = xcalloc((object->size >> shift) + 1, sizeof *b->name_cells);
    uint32_t faulty = 0, first_store = 0;
    FOR_EACH_LANE (lane, lanes) {
        uint64_t offset = a->addresses[lane] - object->base;
        for (uint64_t i = offset >> shift; i << shift < offset + a->bytes; i++) {
            uint32_t store =
                buffer ? touch_buffer(c, a, &buffer->last_stores[i]) : touch_shared(b, a, &b->name_cells[i]);
            faulty |= (uint32_t)(store != 0) << lane;
            if (!first_store) first_store = store;
        }
    }
    if (faulty)
        record_fault(b,
                     (Fault){.kind = FAULT_ALIASING, .site = a->site_id, .other_site = first_store, .object = *object},
                     a->warp, faulty, a->addresses);
    return true;
}
