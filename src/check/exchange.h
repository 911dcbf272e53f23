/* exchange.h - what instrumented code and the checker hand each other. */
#ifndef HEDDLE_CHECK_EXCHANGE_H
#define HEDDLE_CHECK_EXCHANGE_H

#include "check/rules.h"
#include "ir/ir.h"

typedef union {
    uint8_t u8[WARP_SIZE];
    uint16_t u16[WARP_SIZE];
    uint32_t u32[WARP_SIZE];
    uint64_t u64[WARP_SIZE];
} LaneValues;

enum { MAX_PRODUCTS = 128 };

/* The operands and results of a hook. */
typedef struct {
    _Alignas(64) uint64_t addresses[WARP_SIZE + 1]; /* one spare, so that each lane has a next */
    _Alignas(64) uint64_t anchors[WARP_SIZE];
    LaneValues values[MAX_ELEMENTS + 1];
    uint32_t taints[MAX_ELEMENTS][WARP_SIZE], address_taints[WARP_SIZE];
    uint64_t private_sums_from, private_sums_bytes;          /* around the sums that wait in the worker's own table */
    _Alignas(64) uint32_t products[MAX_PRODUCTS][WARP_SIZE]; /* of a wgmma, by register */
} Exchange;

/* A guard may pass runs of lanes instead: their length, with this bit if the lanes of each share one address. */
enum { RUNS_REPEAT = 1 << 8 };

/* An access needs no hook if its address less `base` is below `limit`, and is aligned. */
typedef struct {
    uint64_t base, limit;
    uint64_t has_value, value; /* which a store must then store, too */
} SiteLimit;

enum { MAX_BOUNDED_ORIGINS = 32 }; /* whose objects' bounds the compiled code is given */

/* The bits of the exponent of each number that a stored value may be, then 0. A 64-bit integer may hold two floats. */
static inline uint64_t possible_exponent(const Site *store, unsigned i) {
    if (store->flags & SITE_STORES_DOUBLES) return i ? 0 : DOUBLE_EXPONENT;
    if (i >= type_bytes(store->type) / sizeof(float)) return 0;
    return i ? (uint64_t)FLOAT_EXPONENT << 32 : FLOAT_EXPONENT;
}

/* If a store's values may be 16-bit floats: the bits of their exponent. Else 0. A half's are all set in any number that
 * is not finite, so they also serve if the format is not certain. */
static inline uint16_t stored_half_exponent(const Site *store) {
    if (type_bits(store->type) < 16) return 0;
    return store->flags & SITE_STORES_F16 ? F16_EXPONENT : store->flags & SITE_STORES_BF16 ? BF16_EXPONENT : 0;
}

#define FOR_EACH_LANE(lane, mask)                                                                                      \
    for (uint32_t rest_##lane = (mask), lane = 0; rest_##lane && ((lane) = (uint32_t)__builtin_ctz(rest_##lane), 1);   \
         rest_##lane &= rest_##lane - 1)

#endif
