/* cluster_state.h - what the files behind cluster.h share, and what the rest of the checker tells them. */
#ifndef HEDDLE_CHECK_CPU_CLUSTER_STATE_H
#define HEDDLE_CHECK_CPU_CLUSTER_STATE_H

#include "check/cpu/cluster.h"
#include "check/cpu/context.h"

/* A row has a time for each thread, and then for each of the marks below. It says of the accesses before these: */
typedef enum {
    ROW_OVER,         /* they have been made */
    ROW_RELEASED,     /* arrivals that release have passed them on, which is enough within a block */
    ROW_PUBLISHED,    /* they have been released to the whole cluster */
    ROW_SHARED_PROXY, /* they have passed a proxy fence */
    ROW_GLOBAL_PROXY, /* from here on, only while global memory is watched */
    ROW_MAP_RELEASED,
    ROW_MAP_ACQUIRED,
    ROW_COUNT,
} Row;

/* The rows of a thread. Threads that know the same share one of these. */
typedef struct {
    uint32_t users;
    uint32_t times[];
} Knowledge;

/* The grid that this one depends on is over; a fence has covered the launch's handovers up to a number; a block has
 * started; a phase of an mbarrier has ended. */
enum { MARK_GRID, MARK_GLOBAL_PROXY, MARK_MAP, MARK_STARTED };
enum { MARK_PHASES = MARK_STARTED + MAX_CLUSTER_BLOCKS, PHASE_MARKS_PER_BLOCK = 96 };

typedef struct {
    uint32_t *arrived, *ended; /* the times that all arrivals brought, and those up to the end of the last phase */
    uint32_t mark;             /* its place among the times, once a flight has been tied to it */
} Phases;

#define NEVER UINT32_MAX

typedef struct {
    uint32_t thread, waited_at;
    uint32_t mark, tied_at;
    uint32_t group, older; /* in its thread's queue */
    uint32_t written_at;   /* a wait may cover only the reads */
    uint32_t site, waits;  /* of a wgmma; the waits that its queue had seen by then */
} UnitFlight;

typedef struct {
    uint32_t newest, commits, waits;
    bool has_fence;
} FlightQueue;

/* Some lanes of a warp used some bytes of a piece of memory. */
typedef struct {
    uint32_t site, lanes, time, flight;
    uint16_t warp, bytes;
} PieceUse;
typedef VEC(PieceUse) PieceUses;

/* The pieces of a tile are all used alike, and share one of these. */
typedef struct History {
    uint32_t users;
    uint64_t visit; /* the last in which a piece went on from here, and where to */
    struct History *next;
    PieceUses uses;
} History;

typedef struct {
    uint32_t index; /* among the launch's */
    PieceUse use;
} OwnHandover;

typedef struct {
    uint32_t site, time;
} PeerVisit;

typedef struct {
    BlockChecker *checker; /* NULL once it has exited */
    uint64_t number;
    History **pieces;
    PeerVisit *visits; /* the last by each thread of the cluster */
} Member;

/* Threads and warps are numbered through the cluster. */
typedef struct ClusterChecker {
    Member members[MAX_CLUSTER_BLOCKS];
    uint32_t size, running, block_threads, threads, piece_count;
    uint32_t now, width, row_width, rows, marks;
    Knowledge **known;
    Table barrier_numbers;
    VEC(Phases) barriers;
    VEC(UnitFlight) flights; /* the first is unused */
    FlightQueue (*queues)[QUEUE_COUNT];
    uint32_t flight; /* of the accesses that come next */
    bool has_fences, has_block_fences, raises_flags;

    uint64_t visit;      /* counts the asynchronous accesses of many pieces */
    uint32_t visit_site; /* of the current one, or 0 */
    Table registers;     /* see cluster_products.c */

    /* See cluster_global.c. */
    Table global_numbers;
    VEC(PieceUses) global_pieces;
    VEC(OwnHandover) handovers;
    uint64_t handover_steps;
} ClusterChecker;

static inline uint32_t cluster_thread(const BlockChecker *b, uint32_t thread) {
    return b->rank * b->cluster->block_threads + thread;
}
static inline ThreadId cluster_thread_id(const ClusterChecker *cluster, uint32_t thread) {
    return cluster->members[thread / cluster->block_threads].number << THREAD_BITS | thread % cluster->block_threads;
}
static inline uint32_t mark_place(const ClusterChecker *cluster, uint32_t mark) { return cluster->threads + mark; }
static inline const uint32_t *known_row(const ClusterChecker *cluster, uint32_t thread, Row row) {
    return cluster->known[thread]->times + (size_t)row * cluster->row_width;
}

static inline bool is_in_async_proxy(const Site *site) { return site->mods & MOD_UNIT && site->bytes == PIECE_BYTES; }

/* cluster_order.c */
void cluster_leave(BlockChecker *b, bool has_finished);
void cluster_meet_in_block(BlockChecker *b);
void cluster_meet_in_warp(BlockChecker *b, uint32_t warp, uint32_t lanes);
void cluster_arrive_at_numbered(BlockChecker *b, uint32_t barrier, uint32_t warp);
void cluster_pass_numbered(BlockChecker *b, uint32_t barrier, uint32_t warps);
void cluster_use_flag(BlockChecker *b, const Access *a, uint32_t lanes);
void cluster_fence(BlockChecker *b, uint32_t warp, const Site *site, uint32_t lanes);
uint32_t cluster_phase_mark(BlockChecker *b, uint64_t barrier); /* 0: there are too many */

/* cluster_flights.c */
void cluster_order_copies(BlockChecker *b, uint32_t warp, const Site *site, uint32_t lanes);

/* cluster_races.c */
void history_release(History *history);
/* The lanes of the earlier use that this thread's row does not cover. */
uint32_t lanes_outside_row(const BlockChecker *b, uint32_t thread, Row row, const PieceUse *earlier);
void cluster_track(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes);

/* cluster_global.c */
bool needs_global_watch(const Checker *c);
/* Returns whether the site's later accesses must come here too. */
bool cluster_watch_global(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes);
PieceUses *global_piece(BlockChecker *b, uint64_t address); /* NULL: there are too many */
void hand_over(BlockChecker *b, const Access *a, const Object *object, const PieceUse *use, uint64_t address);
uint32_t handovers_so_far(Checker *c);
void handovers_free(Checker *c);

/* cluster_peers.c */
/* For lanes that use the memory of the block of that rank. false: it has exited. */
bool cluster_visit_peer(BlockChecker *b, const Access *a, uint32_t rank, uint32_t lanes);
void cluster_judge_exit(BlockChecker *b);

/* dependent.c */
void note_early_access(BlockChecker *b, const Access *a, Allocation *allocation, uint32_t lanes);
void take_early_accesses(Checker *c, LaunchResult *result);

#endif
