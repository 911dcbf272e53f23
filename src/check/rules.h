/* rules.h - the rules by which both checkers judge an access or a value. The GPU's checker compiles this for the
 * device, with clang as C or with nvcc as C++, so it uses no library. */
#ifndef HEDDLE_CHECK_RULES_H
#define HEDDLE_CHECK_RULES_H

#include "ir/opcodes.h"

#ifdef __CUDACC__
#define INLINE static __device__ __forceinline__
#else
#define INLINE static inline __attribute__((always_inline))
#endif

typedef enum {
    FAULT_PAST_END,
    FAULT_BEFORE_START,
    FAULT_MISALIGNED,
    FAULT_HOST_POINTER,
    FAULT_INVALID_POINTER,
    FAULT_FREED,
    FAULT_STACK_OVERFLOW,
    FAULT_BAD_FREE,
    FAULT_ASSERT,
    FAULT_TRAP,
    FAULT_BARRIER,       /* `other_site` is where others waited */
    FAULT_MASK_OMITS,    /* `detail` is the mask */
    FAULT_MASK_ABSENTEE, /* `detail` is the mask, and above 32 bits the live lanes that did not come */
    FAULT_DEADLOCK,
    FAULT_RACE,              /* `detail` may be RACE_WITH_COPY_IN_FLIGHT */
    FAULT_NO_PROXY_FENCE,    /* an asynchronous access, after the ordinary one at `other_site` */
    FAULT_WEAK_ARRIVAL,      /* only an arrival that does not release comes after the access at `other_site` */
    FAULT_PRODUCT_REGISTERS, /* of the wgmma at `other_site`; or else of the one at `site`, which has no fence */
    FAULT_PEER_ABSENT,       /* the block of `other_thread` may have exited; or with `detail`, not have started */
    FAULT_ALIASING,          /* `other_site` is the store */
    FAULT_UNDEFINED_USE,     /* at `other_site`, of a value from `site` */
    FAULT_NONFINITE,         /* likewise stored; `detail` says whether it is a NaN */
    FAULT_ARITHMETIC,        /* likewise used; the site is that of a hazard */
    FAULT_UNWRITTEN,         /* these two are no fault until the value is used */
    FAULT_ABSENT_SOURCE,
} FaultKind;

enum { RACE_WITH_COPY_IN_FLIGHT = 1 }; /* the asynchronous one at `other_site` */

/* Anchors that name no object. */
enum { ANCHOR_NONE, ANCHOR_MIXED };

/* Under taint tracking each suspect value has a taint, which names the site that it came from; 0 is a sound value.
 * Without TAINT_UNDEFINED, that site made an infinity or a NaN, or overflowed an index. */
#define TAINT_UNDEFINED 0x80000000U /* from memory that nothing wrote, or from a lane that took no part */
#define TAINT_COMPUTED 0x40000000U  /* and no longer a mere copy */
#define TAINT_BYTES 0x0ff00000U     /* if only some of its bytes are undefined: which */
#define TAINT_BYTES_SHIFT 20
#define TAINT_SITE 0x000fffffU
#define TAINT_OF_SUM TAINT_SITE /* a running sum is not finite, and its terms were not followed */

#define F16_EXPONENT 0x7c00U
#define BF16_EXPONENT 0x7f80U
#define FLOAT_EXPONENT 0x7f800000U
#define DOUBLE_EXPONENT 0x7ff0000000000000ULL

/* Of an access that its object's bounds do not allow. */
INLINE FaultKind bounds_fault(int64_t offset, uint32_t bytes, uint64_t size) {
    return offset < 0 ? FAULT_BEFORE_START : (uint64_t)offset + bytes > size ? FAULT_PAST_END : FAULT_MISALIGNED;
}

/* So far out, an index may have overflowed, and its taint says where. */
INLINE bool may_have_wrapped(int64_t offset) { return (uint64_t)offset > INT32_MAX; }

/* `missing` and `all` have a bit for each byte of an element. */
INLINE uint32_t taint_with_bytes(uint32_t taint, uint32_t missing, uint32_t all) {
    return (taint & ~TAINT_BYTES) | (missing == all ? 0 : missing << TAINT_BYTES_SHIFT);
}
INLINE uint32_t undefined_bytes(uint32_t taint, uint32_t all) {
    return taint & TAINT_BYTES ? (taint & TAINT_BYTES) >> TAINT_BYTES_SHIFT & all : all;
}

/* A mere copy of undefined bytes leaves the place that it goes to unwritten. So does any result in shared memory, since
 * a tile's margin is often computed from garbage and then dropped. Any other store uses them. */
INLINE bool store_passes_on(uint32_t taint, bool is_from_collective, bool is_shared) {
    return taint & TAINT_UNDEFINED && !is_from_collective && (!(taint & TAINT_COMPUTED) || is_shared);
}

/* Stored bits that are not known to be a double may be one, or two floats. */
INLINE uint32_t greater_half(uint64_t bits) {
    uint32_t low = (uint32_t)bits & INT32_MAX, high = (uint32_t)(bits >> 32) & INT32_MAX;
    return low > high ? low : high;
}

typedef enum { HOLDS_INFINITY, HOLDS_NAN, HOLDS_NEITHER } Holding;

/* With the bits of a 16-bit float's exponent, they are up to four of those. */
INLINE Holding nonfinite_held(uint64_t bits, bool is_double, uint32_t half_exponent) {
    if (!half_exponent) {
        if (is_double ? (bits & DOUBLE_EXPONENT) != DOUBLE_EXPONENT : greater_half(bits) < FLOAT_EXPONENT)
            return HOLDS_NEITHER;
        return (bits & INT64_MAX) == DOUBLE_EXPONENT || greater_half(bits) == FLOAT_EXPONENT ? HOLDS_INFINITY
                                                                                             : HOLDS_NAN;
    }
    uint32_t greatest = 0;
    for (; bits; bits >>= 16)
        if ((bits & INT16_MAX) > greatest) greatest = (uint32_t)bits & INT16_MAX;
    return greatest < half_exponent ? HOLDS_NEITHER : greatest > half_exponent ? HOLDS_NAN : HOLDS_INFINITY;
}

/* A granule of dynamic shared memory. The sets are of origins, which are its names. */
typedef struct {
    uint32_t holder, readers; /* of its value */
    uint32_t robbed;          /* their values were overwritten by a name that had not read them */
    uint32_t robbed_at;       /* the site of that store */
} NameCell;

INLINE void store_under_name(NameCell *cell, uint32_t name, uint32_t site) {
    if (cell->holder & ~name && !(cell->readers & name)) cell->robbed |= cell->holder, cell->robbed_at = site;
    cell->robbed = name ? cell->robbed & ~name : 0;
    cell->holder = name, cell->readers = 0;
}

/* In place of a shuffle's source lane: its delta or XOR mask is the warp's size or more. */
enum { SOURCE_IS_TOO_FAR = 1 << 8 };

/* The lane that a shuffle reads, as the PTX manual has it; negative if that is out of range. */
INLINE int shuffle_source(Mode mode, uint32_t lane, uint32_t selector, uint32_t clamp) {
    uint32_t step = selector & 31, segment = clamp >> 8 & 31;
    int limit = (int)((lane & segment) | (clamp & 31 & ~segment));
    int wanted = (int)(mode == MODE_UP     ? lane - step
                       : mode == MODE_DOWN ? lane + step
                       : mode == MODE_BFLY ? lane ^ step
                                           : (lane & segment) | (step & ~segment));
    return (mode == MODE_UP ? wanted >= limit : wanted <= limit) ? wanted : -1;
}

#endif
