/* abi.h - what compiled kernels and the runtime agree on. */
#ifndef HEDDLE_CODEGEN_ABI_H
#define HEDDLE_CODEGEN_ABI_H

#include "check/exchange.h"
#include "ir/hazards.h"

#include <stdatomic.h>

/* All that a compiled kernel is specialised for. */
typedef struct {
    Dim3 block;      /* an extent of 0 stands for any; then so is x */
    uint32_t checks; /* CHECK_* bits */
    uint32_t flags;
    OriginSet proved; /* see check/prove/proof.h */
    ProvedProperties partly;
    HazardSet safe_hazards; /* see check/prove/arithmetic.h */
} Variant;

enum {
    VARIANT_TAINT = 1, /* follows suspect values from where they arise to where they matter */
    VARIANT_INTERRUPTIBLE = 2,
    VARIANT_HUGE = 4,
    VARIANT_PLAIN = 8,
    VARIANT_BASELINE = 16,        /* quick to compile, and several times slower to run */
    VARIANT_STRESSED = 32,        /* takes every optional path that is right, whatever it costs */
    VARIANT_MASKED = 64,          /* its guards turn faulty lanes away, because the kernel has had some */
    VARIANT_ALIASED = 1 << 10,    /* two of its pointer arguments may lead to one allocation */
    VARIANT_NO_MARGINS = 1 << 11, /* the program has registered memory, beside which nothing need be mapped */
    VARIANT_RACY = 1 << 14,       /* its proof excuses races, so lanes must stay together as without one */
    VARIANT_ANY_PROOF = 1 << 20,  /* each guard first looks whether the launch's proof covers it */
    VARIANT_PROBED = 1 << 12,     /* shows the observer each access; see check/instrument/probes.h */
    VARIANT_PROFILED = 1 << 13,   /* and each line */
};

enum { VARIANT_FOLLOWS_SHIFT = 24 }; /* the flags end with the FOLLOW_* bits of code that is no trace */

static inline unsigned variant_follows(Variant variant) { return variant.flags >> VARIANT_FOLLOWS_SHIFT; }
static inline bool guards_some_accesses(Variant variant) { return variant.checks && variant.proved != ALL_ORIGINS; }
static inline bool guards_every_access(Variant variant) { return variant.checks && !variant.proved; }
/* See check/instrument/optimistic.h. */
static inline bool is_optimistic(Variant variant) {
    return variant.checks && !(variant.flags & (VARIANT_MASKED | VARIANT_TAINT | VARIANT_PLAIN | VARIANT_PROBED));
}
static inline bool masks_every_access(Variant variant) {
    return guards_every_access(variant) && !is_optimistic(variant);
}

/* The symbols of a compiled kernel. */
#define INFO_SYMBOL "heddle_info"
#define SITES_SYMBOL "heddle_sites"
#define ORIGINS_SYMBOL "heddle_origins"
#define STEP_SYMBOL "heddle_step"   /* a StepFunction, if the kernel is scheduled */
#define BLOCK_SYMBOL "heddle_block" /* else a BlockFunction */

typedef struct {
    uint32_t site_count, origin_count;
    uint32_t warp_bytes, group_bytes;
    uint32_t frame_bytes;
    uint32_t splits, has_calls, has_pauses;
    uint32_t longest_path;     /* the most instructions that a warp can run, if nothing loops or calls out; else 0 */
    uint32_t has_shadows;      /* the checker follows some accesses, and so must hear what orders them */
    uint32_t takes_neighbours; /* one call can run several blocks */
    uint32_t flushes_to_zero;  /* it must run in the processor's flush mode, which then does the work of `.ftz` */
} KernelInfo;

/* Lanes of one warp that stopped together. The uniform values that they need follow it. */
typedef struct {
    uint32_t mask;
    uint32_t site;     /* where they stopped; 0: they have not started */
    uint32_t expected; /* at a barrier: the threads that it waits for, or 0 for all */
    uint32_t is_blocked;
} Group;

/* Groups follow it, then the varying values that they need. */
typedef struct {
    _Alignas(64) uint32_t leaders; /* a bit for each group in use */
    /* A collective's operands and results, when the runtime carries it out. */
    _Alignas(64) uint32_t members[WARP_SIZE], selectors[WARP_SIZE], clamps[WARP_SIZE], taints[WARP_SIZE];
    uint64_t values[WARP_SIZE];
    uint32_t results[WARP_SIZE], flags[WARP_SIZE], result_taints[WARP_SIZE];
    uint32_t awaited[WARP_SIZE]; /* the live members that each lane found elsewhere when it arrived */
    uint32_t leaving;            /* of the lanes elsewhere, those on their way to an early return */
} Warp;

typedef enum {
    HOOK_GUARD, /* returns the lanes that may make the access */
    HOOK_USE,   /* of the values tainted in taints[0] */
    HOOK_FENCE,
    HOOK_COPIES,      /* a commit of asynchronous copies, or a wait that leaves as many groups as values[0] says */
    HOOK_COLLECTIVE,  /* `extra` is the lanes that wait in other branches. Returns 0 if these lanes must stop */
    HOOK_SERVICE,     /* arguments in `values`; the result in values[0]. `extra` is the site of its accesses */
    HOOK_ROUNDED,     /* likewise; `extra` is the rounding, and the source type above 8 bits */
    HOOK_PRIVATE_SUM, /* an atomic sum that can wait: addresses, and the terms in values[0] */
    HOOK_SETTLE,      /* the sums that wait, if any is for the `extra` bytes at these addresses */
    HOOK_FLUSH,       /* turns the flush mode on or off, as `extra` says */
    HOOK_CLOCK,
    HOOK_PROBE,
    HOOK_BARRIER, /* all the block's warps have come to it, in code that needs no scheduler */
    HOOK_RETRY,   /* optimistic code has met a faulty access. Does not return */
    HOOK_STOP,    /* a trap, an interrupt, or a call with no stack left. Does not return */
    HOOK_COUNT,
} Hook;

/* What a kernel notes as it goes, for the runtime to act on when its block stops. */
enum { ALERT_MISALIGNED = 1, ALERT_STORED_NONFINITE = 2, ALERT_HAZARD = 4 };

/* Kernels may load this many bytes before and after any buffer or shared array, and must not use them. */
enum { READABLE_MARGIN = 4096 };

enum { BARRIER_COUNT = 16, MULTIPROCESSORS = 16 };

typedef struct {
    uint32_t ayes, all;
} Votes;

typedef struct BlockContext BlockContext;
typedef uint64_t HookFunction(BlockContext *block, uint32_t warp, uint32_t site, uint32_t mask, uint32_t extra);
typedef void StepFunction(BlockContext *block, uint32_t warp_index, Warp *warp, Group *group, uint32_t neighbour);
typedef void BlockFunction(BlockContext *block);

struct BlockContext {
    /* Kernels may assume that these do not change during a call. */
    const uint8_t *arguments;
    const uint64_t *variables; /* addresses, by index */
    uint64_t device_offset;
    /* A bit for each 8 bytes of the arguments: pointers to more than the caches hold, and to sums that may wait.
     */
    uint64_t large_buffers, privatised_buffers;
    Dim3 grid, index, block;
    uint32_t threads;
    OriginSet proved;
    uint32_t dynamic_shared, multiprocessor;
    uint32_t neighbours; /* how many blocks to run, from `index` on in x */
    uint8_t *shared, *warps;
    /* Word W of lane L of a warp's local memory is at 4 * (W * 32 + L), so that a uniform index is one vector. */
    uint8_t *locals;
    uint64_t local_stride, stack_bytes; /* between warps; for each thread */
    HookFunction *const *hooks;
    const SiteLimit *limits;
    Exchange *exchange;
    const atomic_int *interrupt;
    SiteLimit bounds[MAX_BOUNDED_ORIGINS]; /* by origin, for an access of one byte */

    uint32_t changed_memory; /* by an atomic, in a kernel with a waiting loop */
    uint32_t alerts;         /* ALERT_* bits */
    Votes votes[BARRIER_COUNT], counted_votes[BARRIER_COUNT];
};

static inline uint64_t argument_bit(uint32_t offset) { return offset / 8 < 64 ? 1ULL << offset / 8 : 0; }

static inline Group *warp_group(Warp *warp, const KernelInfo *info, unsigned leader) {
    return (Group *)((uint8_t *)(warp + 1) + (size_t)leader * info->group_bytes);
}

static inline uint32_t warp_initial_mask(uint32_t threads, uint32_t warp) {
    uint32_t left = threads - warp * WARP_SIZE;
    return left >= WARP_SIZE ? UINT32_MAX : (1U << left) - 1;
}

#endif
