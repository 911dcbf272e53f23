/* routines.h - what the checker's code on the GPU is written with. link.c puts its routines into a kernel's variant:
 * one whose name starts with `heddle_` stays a call, and any other is inlined. They take and give only integers of 32
 * or 64 bits and pointers, and reach memory only through the macros here, which say how an access is cached.
 *
 * After LOAD_FRESH the lanes of a warp may stay apart. ptxas sees that through one call but not through two, and then
 * runs the kernel's next shuffle without waiting. So a `heddle_` routine that calls another must use LOAD_FRESH too. */
#ifndef HEDDLE_CHECK_GPU_DEVICE_ROUTINES_H
#define HEDDLE_CHECK_GPU_DEVICE_ROUTINES_H

#include "check/gpu/device/layout.h"

#ifdef __CUDACC__
#define ROUTINE extern "C" __device__ __noinline__
#else
#define ROUTINE __attribute__((noinline))
#pragma clang diagnostic ignored "-Wmissing-prototypes" /* routines are called by name */
#endif

enum { MAX_SKIPPED = 1 << 17 }; /* accesses of one thread */

/* link.c defines these for each variant, so that the assembler sees constants. */
ROUTINE uint32_t variant_flags(void);
ROUTINE uint32_t variant_class_bits(void);
ROUTINE uint32_t variant_manner_count(void);
ROUTINE const uint32_t *variant_site_infos(void);
ROUTINE const uint32_t *variant_classes(void);
ROUTINE const uint8_t *variant_conflicts(void);
/* The shared array that starts at the address, or that holds it, with the offset: see OFFSET_BITS. 0: there is none. */
ROUTINE uint64_t variant_shared_at(uint64_t address);
ROUTINE uint64_t variant_shared_around(uint64_t address);

#define TIME_BITS (BLOCK_SHIFT - THREAD_BITS - variant_class_bits())
#define LAST_EPOCH ((1U << TIME_BITS) - (1 << STEP_BITS))

ROUTINE void heddle_gap(Results *results, uint32_t gap);
ROUTINE void heddle_fault(Results *results, ThreadState *state, uint32_t kind, uint32_t site, uint32_t other_site,
                          const DeviceObject *object, uint64_t offset, uint64_t detail, uint64_t other_thread);

/* One instruction as wide as the field: %0 is its result, %1 the field's address, and %2 and %3 are `a` and `b`. */
#define ACCESS(name, operands, field, a, b)                                                                            \
    ({                                                                                                                 \
        uint64_t wide = 0;                                                                                             \
        uint32_t narrow = 0;                                                                                           \
        if (sizeof(field) == sizeof wide)                                                                              \
            __asm__ volatile(name "64 " operands                                                                       \
                             : "=l"(wide)                                                                              \
                             : "l"(&(field)), "l"((uint64_t)(a)), "l"((uint64_t)(b)));                                 \
        else                                                                                                           \
            __asm__ volatile(name "32 " operands                                                                       \
                             : "=r"(narrow)                                                                            \
                             : "l"(&(field)), "r"((uint32_t)(a)), "r"((uint32_t)(b)));                                 \
        (__typeof__(+(field)))(wide | narrow);                                                                         \
    })
#define LOAD_FIXED(field) ACCESS("ld.global.nc.u", "%0, [%1];", field, 0, 0) /* the kernel never changes it */
#define LOAD_CACHED(field) ACCESS("ld.global.u", "%0, [%1];", field, 0, 0)   /* it may be stale */
#define LOAD_FRESH(field) ACCESS("ld.volatile.global.u", "%0, [%1];", field, 0, 0)
#define LOAD_LOCAL(field) ACCESS("ld.local.u", "%0, [%1];", field, 0, 0)
#define STORE(field, value) (void)ACCESS("st.global.u", "[%1], %2;", field, value, 0)
#define STORE_AT_ONCE(field, value) (void)ACCESS("st.volatile.global.u", "[%1], %2;", field, value, 0)
#define STORE_LOCAL(field, value) (void)ACCESS("st.local.u", "[%1], %2;", field, value, 0)
#define REDUCE(operation, field, value) (void)ACCESS("red.global." operation, "[%1], %2;", field, value, 0)
#define ATOMIC(operation, field, value) ACCESS("atom.global." operation, "%0, [%1], %2;", field, value, 0)
#define SWAP_IF(field, expected, value) ACCESS("atom.global.cas.b", "%0, [%1], %2, %3;", field, expected, value)
/* Looking first spares most threads the atomic. */
#define RAISE(field, value) ((value) > LOAD_CACHED(field) ? REDUCE("max.u", field, value) : (void)0)

typedef struct {
    uint64_t first, second;
} Pair;

#define LOAD_PAIR(name, field)                                                                                         \
    ({                                                                                                                 \
        Pair pair;                                                                                                     \
        __asm__ volatile(name ".v2.u64 {%0, %1}, [%2];" : "=l"(pair.first), "=l"(pair.second) : "l"(&(field)));        \
        pair;                                                                                                          \
    })
#define LOAD_FIXED_PAIR(field) LOAD_PAIR("ld.global.nc", field)
#define LOAD_FRESH_PAIR(field) LOAD_PAIR("ld.volatile.global", field)

/* Any other instruction, whose result %0 has 32 bits. */
#define PTX(text, ...)                                                                                                 \
    ({                                                                                                                 \
        uint32_t result;                                                                                               \
        __asm__ volatile(text : "=r"(result) : __VA_ARGS__);                                                           \
        result;                                                                                                        \
    })
#define SPECIAL(name) PTX("mov.u32 %0, %%" name ";")
#define IS_IN(space, address) PTX("{ .reg .pred p; isspacep." space " p, %1; selp.u32 %0, 1, 0, p; }", "l"(address))

INLINE void exit_thread(void) { __asm__ volatile("exit;"); }
INLINE void sync_block(void) { __asm__ volatile("barrier.sync 0;"); }
INLINE uint32_t active_lanes(void) { return PTX("activemask.b32 %0;"); }
INLINE uint32_t count_bits(uint32_t bits) { return PTX("popc.b32 %0, %1;", "r"(bits)); }
INLINE uint32_t last_lane(uint32_t lanes) { return PTX("bfind.u32 %0, %1;", "r"(lanes)); }
INLINE bool is_first_of(uint32_t lanes) { return !(lanes & SPECIAL("lanemask_lt")); }
INLINE uint32_t lanes_matching(uint32_t lanes, uint32_t value) {
    return PTX("match.any.sync.b32 %0, %1, %2;", "r"(value), "r"(lanes));
}
INLINE uint32_t ballot(uint32_t lanes, bool vote) {
    return PTX("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }", "r"((uint32_t)vote),
               "r"(lanes));
}

INLINE uint32_t thread_number(void) {
    uint32_t z = SPECIAL("tid.z") * (SPECIAL("ntid.z") > 1), y = SPECIAL("tid.y") * (SPECIAL("ntid.y") > 1); /* folds */
    return (z * SPECIAL("ntid.y") + y) * SPECIAL("ntid.x") + SPECIAL("tid.x");
}
INLINE uint64_t block_number(void) {
    uint32_t row = SPECIAL("ctaid.z") * SPECIAL("nctaid.y") + SPECIAL("ctaid.y");
    return (uint64_t)row * SPECIAL("nctaid.x") + SPECIAL("ctaid.x");
}

INLINE uint32_t site_info(uint32_t taint) {
    const uint32_t *infos = variant_site_infos();
    return LOAD_FIXED(infos[taint & TAINT_SITE]);
}
INLINE Signals *signals_of(Results *results) { return (Signals *)LOAD_FIXED(results->setup.signals); }
INLINE DeviceObject *objects_of(Results *results) { return (DeviceObject *)LOAD_FIXED(results->setup.objects); }

#endif
