/* guarded_kernel.h - a kernel that can be run with its checks lowered for a GPU, and the variants of it made so far.
 * All of it lives as long as the process. */
#ifndef HEDDLE_CHECK_GPU_GUARDED_KERNEL_H
#define HEDDLE_CHECK_GPU_GUARDED_KERNEL_H

#include "check/following.h"
#include "check/gpu/pace.h"
#include "check/prove/arithmetic.h"
#include "ir/summary.h"

/* A module from ptx_parse, and where the program's own copy of it keeps things, which every variant shares. */
typedef struct {
    Module *ir;
    const uint64_t *variables, *functions; /* addresses by index; 0: unknown */
} LoadedModule;

/* What the code does, beyond the accesses that have sites. */
typedef struct {
    const char *problem;         /* a clause that says why it cannot be checked at all, or NULL */
    VEC(const char *) unchecked; /* what the checks cannot see of it */
    unsigned lost_checks;
    KernelSummary summary;
    bool uses_unassigned; /* a register that may have no value can reach memory */
    bool masks_are_sound; /* each warp operation names the whole warp, and all of it gets there */
    bool waits, talks_to_host, uses_flags, observes_atomics, looks_up, stores_results, syncs_grid;
    /* By instructions that pass through. */
    OriginSet reads, writes;
    bool reads_anywhere, writes_anywhere, writes_shared;
} Features;

/* The kernel for one shape of block, with a site for every access. Each variant numbers its origins as this does. */
typedef struct {
    Dim3 block;
    Module *module;
    Features features;
} PreparedKernel;

typedef struct {
    uint32_t granule_shift;
    uint32_t offset; /* of a shared array's, in the shared memory that the variant adds */
} FilterLayout;

/* See filters.h. */
typedef struct {
    uint32_t is_optimistic;
    OriginSet origins;     /* that have a conflict filter */
    OriginSet marked;      /* of those, whose filter has marks in place of words */
    uint32_t shared_bytes; /* which start with the words that barriers are compared in */
    FilterLayout layouts[8 * sizeof(OriginSet)];
} Filtering;

enum { BARRIER_WORD_BYTES = 16 };

/* For the number of a thread, in a global filter's word. */
static inline unsigned filter_member_bits(Dim3 block) {
    return 32 - (unsigned)__builtin_clz((uint32_t)MAX(dim3_volume(block), WARP_SIZE) - 1);
}

static inline bool site_may_race(const Site *site) { return !(site->flags & (SITE_CANNOT_RACE | SITE_AMONG_ATOMICS)); }

/* In each set, the bit of the unknown origin stands for every pointer that is looked up. */
typedef struct {
    Dim3 block;
    unsigned checks;
    unsigned follows;             /* FOLLOW_* bits, if it is no trace */
    OriginSet proved, unresolved; /* the second point into no allocation, so they are looked up too */
    ProvedProperties partly;
    OriginSet raced, unwritten, sampled, contested, copied; /* which shadows their objects have */
    HazardSet safe_hazards;
    uint32_t least_blocks; /* that must fit on a processor at once, or 0 */
    Filtering filtering;
    bool tracks_taint, interruptible, barriers_agree, uses_slots;
} GuardVariant;

typedef struct {
    GuardVariant variant;
    void *code;          /* the machine's */
    const char *problem; /* instead, if it would not take the PTX */
    Site *sites;
    uint32_t site_count;
} Lowered;

typedef struct {
    const LoadedModule *module;
    Function *function;
    CheckedKernel checked;
    uint32_t *shared_objects; /* by variable index: its number in a table of objects, or 0 */
    uint32_t first_allocation;
    Prover *prover;
    ArithmeticProver *arithmetic_prover;
    HazardSet hazards; /* its own */
    bool callees_have_hazards;
    Pace pace;
    bool is_library_kernel;
    bool is_always_traced; /* since a launch of it could not be waited for */
    FollowHistory followed;
    OriginSet suspects, needs_words; /* so far; the second were suspected by their marks */
    VEC(PreparedKernel *) prepared;
    VEC(Lowered *) variants;
} GuardedKernel;

GuardedKernel *guarded_kernel_new(const LoadedModule *module, Function *function);
const PreparedKernel *guarded_prepared(GuardedKernel *kernel, Dim3 block);
/* A copy that has been through the passes, and so has its checks. */
Module *guarded_copy(const GuardedKernel *kernel, GuardVariant variant, Function **function);

/* features.c */
void analyse_features(const GuardedKernel *kernel, PreparedKernel *prepared, Function *function);
/* For each site, the first that differs from it in nothing, as in the copies of an unrolled loop. The caller frees it.
 */
uint32_t *first_alike_sites(const Module *module);
/* Without its namespace and its template's arguments, and quoted. The caller frees it. */
char *short_kernel_name(const char *name);
/* Says once that this much of the kernel goes unchecked. The format takes its short name. */
void note_unchecked_in_kernel(const char *name, const char *format);

/* lower.c: the PTX, and the values for its array `heddle_variables`. Sets the sites of `lowered`. */
typedef VEC(uint64_t) Addresses;
void lower_kernel(const GuardedKernel *kernel, const PreparedKernel *prepared, Lowered *lowered, Text *ptx,
                  Addresses *variables);

#endif
