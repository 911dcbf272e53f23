/* context.h - the checker's state, for the files that make it up. */
#ifndef HEDDLE_CHECK_CPU_CONTEXT_H
#define HEDDLE_CHECK_CPU_CONTEXT_H

#include "base/vectorised.h"
#include "check/conflicts.h"
#include "check/cpu/checker.h"
#include "check/cpu/overflow.h"
#include "options/groups.h"

#include <pthread.h>

/* One warp's access, as its guard describes it. */
typedef struct {
    const Site *site;
    uint32_t site_id, warp, bytes;
    uint32_t follows, repeats; /* the lanes whose address is the previous lane's plus `bytes`, or the same */
    const uint64_t *addresses;
} Access;

/* Of lanes that use one address, the first and the last stand for all, */
static inline uint32_t end_lanes_of(const Access *a, uint32_t lanes) {
    uint32_t copies = lanes & a->repeats & lanes << 1;
    return lanes & ~(copies & copies >> 1);
}

/* except where values or flags matter. */
static inline uint32_t distinct_lanes(const Access *a, uint32_t lanes) {
    return a->site->kind == SITE_LOAD && !may_be_flag(a->site) ? end_lanes_of(a, lanes) : lanes;
}

typedef struct {
    VEC(uint32_t) words;
    uint64_t phase; /* the barrier time that it is for */
    bool is_closed; /* races.c has taken over */
} SharedLog;

/* See meetings.h. */
typedef struct {
    uint64_t barrier, since; /* its address or 0, and the block's barrier time */
    uint32_t arrived[MAX_WARPS], waiting[MAX_WARPS];
    uint32_t test; /* the site at which they last waited */
    bool parity;
} Rendezvous;

typedef struct WorkerChecker WorkerChecker;

enum { LOCAL_TAINT_BYTES = 2 };

struct BlockChecker {
    Checker *checker;
    WorkerChecker *worker;
    Exchange *exchange;
    uint8_t *shared;
    uint64_t number;
    Faults faults;
    size_t recent_fault; /* the index that was last added to */
    uint64_t races_met;
    FaultListener *listener; /* may be NULL */
    void *listener_data;
    bool stored_globally, has_launched;
    bool is_arriving;                    /* when exact: its next atomic is that of a barrier of the grid */
    uint32_t global_warps, global_lanes; /* a bit for each that has used global memory since `barrier_time` */

    struct Route *routes; /* by site */
    SiteLimit *limits;
    uint64_t *limit_tried;       /* by site: the barrier time at which its shared array was last found part written */
    VEC(uint32_t) shared_limits; /* the sites whose limits hold for this block only */
    InitMap shared_init;
    uint32_t *shared_taints, *local_taints; /* by word, and by LOCAL_TAINT_BYTES; under taint tracking */

    struct Tile *shared_tiles;
    struct BlockNameCell *name_cells; /* once dynamic shared memory is watched for aliasing */
    SharedLog shared_log;
    uint64_t *shared_cells;
    uint64_t barrier_time, resume_time; /* accesses before the first are ordered with all that follow */
    struct BlockOrder *order;
    Rendezvous meeting;
    struct Copies *copies;    /* NULL until an asynchronous one has started */
    bool copies_from_written; /* one had its source in a buffer that the kernel may write */
    /* These two are of the accesses since `barrier_time` that the cells had no room for. */
    Table writers; /* (address, warp) to the lanes that stored what others did too */
    Overflow shared_overflow;
    Table race_counts;              /* by shared array, of those that raced in an earlier launch */
    struct ClusterChecker *cluster; /* NULL unless the kernel uses the units of sm_90 */
    uint32_t rank, target_rank;     /* in it; that of the block whose shared memory is being accessed */
};

struct WorkerChecker {
    _Alignas(64) uint64_t now; /* moves on at each barrier, fence and change of block */
    uint64_t grid_time;        /* when exact: when the last barrier of the whole grid opened */
    uint64_t epoch;
    VEC(_Atomic uint64_t *) epoch_tiles; /* that it was the first to use in `epoch` */
    unsigned running_blocks;
    VEC(BlockChecker *) blocks;
    struct ConflictFilter *filter;
    struct SyncGraph *graph;
    struct ShadowCells *cells;
    Object recent; /* the last one looked up */
};

typedef struct {
    uint64_t time, block;
} Turn;

typedef enum { GAP_ORDER, GAP_OVERFLOW, GAP_LARGE_LOCALS, GAP_FACTORS, GAP_ASYNC_COPY, GAP_COUNT } Gap;

struct Checker {
    CheckedKernel kernel;
    const Launch *launch;
    Attempt attempt;
    uint64_t serial, attempts;
    unsigned checks, threads_per_block;
    uint32_t shared_bytes, shared_granule, global_granule, local_units;
    uint32_t roaming_bytes;    /* the widths of the accesses that may reach any buffer, ORed together */
    size_t shared_cell_stride; /* each of a cell's records is in an array of its own, this long */
    bool writes_anywhere, has_global_atomics, guards_shared;
    atomic_bool kept_proved_input;
    Signalling signalling;
    Object *origins;
    SiteLimit *limits;
    WorkerChecker *workers;
    struct Aliasing *aliasing;
    struct EarlyBytes *early;    /* see dependent.c */
    struct Handovers *handovers; /* these three are for cluster_global.c */
    bool watches_global;
    atomic_bool mixes_proxies;

    pthread_mutex_t enlisting;
    VEC(Allocation *) buffers; /* those that the launch uses */
    atomic_uint wants_trace;   /* FOLLOW_* bits */
    unsigned needless_kinds;   /* likewise */
    atomic_bool contended, may_race_children;
    atomic_bool met_undefined_address;
    _Atomic OriginSet equal_stores; /* see Conduct */
    atomic_bool is_superseded;      /* a conflict has shown that this attempt cannot count */
    bool is_irrevocable, watches_all;
    bool has_flags, follows_flags; /* fences and flags only take races away, so they wait until there is one */
    atomic_bool needs_flags;
    _Atomic uint64_t shared_races;
    Table race_counts;  /* when exact: by shared array */
    bool orders_finely; /* by flags, or by barriers for part of a block */
    atomic_uint gaps;   /* a bit for each Gap */
    Overflow global_overflow;
    VEC(Turn) turns; /* when exact: which block ran from each time on */

    bool has_epochs;
    atomic_bool splits_grid_barrier;
    _Atomic uint64_t grid_arrivals, epoch;
    uint64_t grid_counter; /* when exact: the address at which the blocks meet */
};

static inline ThreadId thread_id(const BlockChecker *b, uint32_t thread) { return b->number << THREAD_BITS | thread; }

static inline Scene scene_of(const Checker *c) {
    return (Scene){&c->kernel, c->launch, c->attempt.sites, c->attempt.origins, c->attempt.site_count};
}

static inline void want_to_follow(Checker *c, unsigned kinds) {
    kinds &= ~(c->attempt.follows | c->needless_kinds);
    if (kinds && !c->attempt.tracks_taint) atomic_fetch_or_explicit(&c->wants_trace, kinds, memory_order_relaxed);
}
static inline void want_trace(Checker *c) { want_to_follow(c, FOLLOW_ALL); }
static inline bool follows_unwritten(const Checker *c) {
    return c->attempt.tracks_taint || c->attempt.follows & FOLLOW_UNWRITTEN;
}

static inline void forget_shared_limits(BlockChecker *b) {
    FOR_EACH (site, b->shared_limits) b->limits[*site].limit = 0;
    b->shared_limits.count = 0;
}

static inline void give_up_on(Checker *c, Gap gap) {
    if (!(c->gaps >> gap & 1)) atomic_fetch_or(&c->gaps, 1U << gap);
}

/* access.c: fills in `follows` and `repeats`, and returns the lanes that are inside these bytes and aligned */
uint32_t describe_lanes(Access *a, uint64_t base, uint64_t size, uint32_t lanes);

/* gaps.c */
void note_gaps(const Checker *c);

/* objects.c */
void resolve_origins(Checker *c);
Object object_holding(BlockChecker *b, uint64_t address); /* OBJECT_UNKNOWN if none does */
/* For a site whose pointer is loaded, so that the compiled code can test its next accesses itself. */
void remember_object(BlockChecker *b, const Access *a, const Object *object);
Object object_missed(const BlockChecker *b, uint64_t address);

/* fault_lists.c */
Fault *record_fault(BlockChecker *b, Fault fault, uint32_t warp, uint32_t mask, const uint64_t *addresses);
/* For one lane. Races come by the million, so this is quicker than the above. */
void record_race_of_lane(BlockChecker *b, const Access *a, uint32_t lane, const Object *object, uint32_t other_site,
                         ThreadId other_thread);
Faults merge_faults(Checker *c);

/* definedness.c */
void track_definedness(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes);
void track_stored_values(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes);
/* One element of a store has copied undefined bytes, with the same taint in all these lanes. */
void leave_unwritten(BlockChecker *b, const Access *a, const Object *object, uint32_t element, uint32_t taint,
                     uint32_t lanes);
/* Returns the lanes whose values are undefined. */
uint32_t use_taints(BlockChecker *b, uint32_t warp, uint32_t lanes, const uint32_t *taints, uint32_t site);

/* followed.c: for an access that reads unwritten bytes. Returns the lanes that are still to be given their taints. */
uint32_t taint_followed_load(BlockChecker *b, const Access *a, const Object *object, const uint64_t *bits,
                             uint64_t base, uint32_t lanes);
/* Also in a trace: reports the lanes, all with this taint, whose element is an infinity or a NaN. */
void store_nonfinite(BlockChecker *b, const Access *a, uint32_t element, uint32_t taint, uint32_t lanes);

/* races.c */
void detect_shared_races(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes);
void detect_global_races(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes);
/* Whether the lane, one of these, stores what is in memory when its turn comes. */
bool stores_same_value(const BlockChecker *b, const Access *a, const Object *object, uint32_t lanes, uint32_t lane);
enum { RECORDS_PER_CELL = 4 };

/* proved.c */
void restore_proved_input(Checker *c);

#endif
