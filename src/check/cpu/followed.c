/* followed.c - the taints of values that are loaded and stored outside a trace. See check/following.h. */
#include "check/cpu/shadow.h"

VECTORISED static void taint_elements(uint32_t *restrict taints, const uint32_t *restrict missing, uint32_t first,
                                      uint32_t size, uint32_t taint) {
    uint32_t all = (1U << size) - 1;
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
        uint32_t own = missing[lane] >> first & all;
        taints[lane] |= own ? taint_with_bytes(taint, own, all) : 0;
    }
}

/* Shared memory keeps the taints of what was copied there, and an atomic uses what it reads. */
uint32_t taint_followed_load(BlockChecker *b, const Access *a, const Object *object, const uint64_t *bits,
                             uint64_t base, uint32_t lanes) {
    if (object->kind != OBJECT_GLOBAL || a->site->kind != SITE_LOAD || base % a->bytes) return lanes;
    uint32_t missing[WARP_SIZE] = {0}, size = a->bytes / a->site->elements;
    FOR_EACH_LANE (lane, lanes) {
        uint64_t offset = a->addresses[lane] - base;
        missing[lane] =
            (uint32_t)(~__atomic_load_n(&bits[offset / LINE_BYTES], __ATOMIC_RELAXED) >> offset % LINE_BYTES);
    }
    for (uint32_t i = 0; i < a->site->elements; i++)
        taint_elements(b->exchange->taints[i], missing, i * size, size, TAINT_UNDEFINED | (a->site_id & TAINT_SITE));
    return 0;
}

VECTORISED static uint32_t lanes_with_taint(const uint32_t *taints, uint32_t taint) {
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) lanes |= (uint32_t)(taints[lane] == taint) << lane;
    return lanes;
}

void check_used_hazards(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t mask) {
    const uint32_t *taints = block->exchange->taints[0];
    while (mask) {
        uint32_t taint = taints[__builtin_ctz(mask)], lanes = mask & lanes_with_taint(taints, taint);
        check_fault(block, FAULT_ARITHMETIC, warp, lanes, taint & TAINT_SITE, site, 0, NULL);
        mask &= ~lanes;
    }
}

static Holding stored_in_lane(const Site *store, const LaneValues *values, uint32_t lane) {
    unsigned size = type_bytes(store->type), exponent = stored_half_exponent(store);
    if (size < sizeof(float) && !exponent) return HOLDS_NEITHER;
    uint64_t bits = size == sizeof(double)  ? values->u64[lane]
                    : size == sizeof(float) ? values->u32[lane]
                                            : values->u16[lane];
    return nonfinite_held(bits, store->flags & SITE_STORES_DOUBLES, exponent);
}

void store_nonfinite(BlockChecker *b, const Access *a, uint32_t element, uint32_t taint, uint32_t lanes) {
    Checker *c = b->checker;
    if (taint != TAINT_OF_SUM && !type_is(c->attempt.sites[taint & TAINT_SITE].type, T_FLOAT | T_HALF)) return;
    uint32_t found[HOLDS_NEITHER + 1] = {0};
    FOR_EACH_LANE (lane, lanes) found[stored_in_lane(a->site, &b->exchange->values[element], lane)] |= 1U << lane;
    for (Holding held = HOLDS_INFINITY; held < HOLDS_NEITHER; held++) {
        if (!found[held]) continue;
        if (taint == TAINT_OF_SUM)
            want_to_follow(c, FOLLOW_SUMS);
        else
            check_fault(b, FAULT_NONFINITE, a->warp, found[held], taint & TAINT_SITE, a->site_id, held == HOLDS_NAN,
                        NULL);
    }
}

/* false: it takes a trace to judge. */
static bool store_undefined(BlockChecker *b, const Access *a, const Object *object, uint32_t taint, uint32_t lanes) {
    Checker *c = b->checker;
    bool is_shared = object->kind == OBJECT_SHARED;
    if (a->site->kind != SITE_STORE || b->faults.count || (!is_shared && object->kind != OBJECT_GLOBAL) ||
        !store_passes_on(taint, c->attempt.sites[taint & TAINT_SITE].kind == SITE_COLLECTIVE, is_shared))
        return false;
    if (!is_shared && !object->allocation->init.bits) return true;
    want_to_follow(c, FOLLOW_UNWRITTEN | FOLLOW_COPIES);
    if (c->attempt.follows & FOLLOW_COPIES && follows_unwritten(c)) leave_unwritten(b, a, object, 0, taint, lanes);
    return true;
}

VECTORISED static uint32_t lanes_inside(const Access *a, const Object *object) {
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
        lanes |= (uint32_t)(a->addresses[lane] - object->base < object->size) << lane;
    return lanes;
}

void check_stored_taints(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t mask) {
    Checker *c = block->checker;
    const Site *store = &c->attempt.sites[site];
    Access a = {store, site, warp, store->bytes, .addresses = block->exchange->addresses};
    while (mask) {
        uint32_t first = (uint32_t)__builtin_ctz(mask), taint = block->exchange->taints[0][first];
        Object object = c->origins[store->origin];
        if (!object.kind) object = object_holding(block, a.addresses[first]);
        uint32_t lanes = mask & lanes_with_taint(block->exchange->taints[0], taint) & lanes_inside(&a, &object);
        if (!lanes || object.kind == OBJECT_LOCAL ||
            (taint & TAINT_UNDEFINED && !store_undefined(block, &a, &object, taint, lanes))) {
            want_trace(c);
            return;
        }
        if (!(taint & TAINT_UNDEFINED)) store_nonfinite(block, &a, 0, taint, lanes);
        mask &= ~lanes;
    }
}
