/* cluster_state.h - what the files behind cluster.h share, and what the rest of the checker tells them. */
#ifndef HEDDLE_CHECK_CPU_CLUSTER_STATE_H
#define HEDDLE_CHECK_CPU_CLUSTER_STATE_H

#include "check/cpu/cluster.h"
#include "check/cpu/context.h"

/* Each access before a time here is over. There is a time for each thread; then one for each, before which its stores
 * have also passed a proxy fence; then the marks below. Threads that know the same share one of these. */
typedef struct {
    uint32_t users;
    uint32_t times[];
} Knowledge;

/* The grid that this one depends on is over; a block has started; a phase of an mbarrier has ended. */
enum { MARK_GRID = 0, MARK_STARTED = 1, MARK_PHASES = MARK_STARTED + MAX_CLUSTER_BLOCKS, PHASE_MARKS_PER_BLOCK = 96 };

typedef struct {
    uint32_t *arrived, *ended; /* the times that all arrivals brought, and those up to the end of the last phase */
    uint32_t mark;             /* its place among the times, once a flight has been tied to it */
} Phases;

#define NEVER UINT32_MAX

typedef struct {
    uint32_t thread, waited_at;
    uint32_t mark, tied_at;
    uint32_t group, older; /* in its thread's queue */
} UnitFlight;

typedef struct {
    uint32_t newest, commits;
} FlightQueue;

/* Some lanes of a warp used some bytes of a piece of shared memory. */
typedef struct {
    uint32_t site, lanes, time, flight;
    uint16_t warp, bytes;
} PieceUse;
typedef VEC(PieceUse) PieceUses;

typedef struct {
    uint32_t site, time;
} PeerVisit;

typedef struct {
    BlockChecker *checker; /* NULL once it has exited */
    uint64_t number;
    PieceUses *pieces;
    PeerVisit *visits; /* the last by each thread of the cluster */
} Member;

/* Threads and warps are numbered through the cluster. */
typedef struct ClusterChecker {
    Member members[MAX_CLUSTER_BLOCKS];
    uint32_t size, running, block_threads, threads, piece_count;
    uint32_t now, width, marks;
    Knowledge **known;
    Table barrier_numbers;
    VEC(Phases) barriers;
    VEC(UnitFlight) flights; /* the first is unused */
    FlightQueue (*queues)[QUEUE_COUNT];
    uint32_t flight; /* of the accesses that come next */
    bool has_fences;
} ClusterChecker;

static inline uint32_t cluster_thread(const BlockChecker *b, uint32_t thread) {
    return b->rank * b->cluster->block_threads + thread;
}
static inline ThreadId cluster_thread_id(const ClusterChecker *cluster, uint32_t thread) {
    return cluster->members[thread / cluster->block_threads].number << THREAD_BITS | thread % cluster->block_threads;
}
static inline uint32_t mark_place(const ClusterChecker *cluster, uint32_t mark) { return 2 * cluster->threads + mark; }

/* cluster_order.c */
void cluster_leave(BlockChecker *b, bool has_finished);
void cluster_meet_in_block(BlockChecker *b);
void cluster_meet_in_warp(BlockChecker *b, uint32_t warp, uint32_t lanes);
void cluster_arrive_at_numbered(BlockChecker *b, uint32_t barrier, uint32_t warp);
void cluster_pass_numbered(BlockChecker *b, uint32_t barrier, uint32_t warps);
void cluster_use_flag(BlockChecker *b, const Access *a, uint32_t lanes);
uint32_t cluster_phase_mark(BlockChecker *b, uint64_t barrier); /* 0: there are too many */

/* cluster_flights.c */
void cluster_order_copies(BlockChecker *b, uint32_t warp, const Site *site, uint32_t lanes);

/* cluster_races.c */
void cluster_track_shared(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes);
/* For lanes that use the memory of the block of that rank. false: it has exited. */
bool cluster_visit_peer(BlockChecker *b, const Access *a, uint32_t rank, uint32_t lanes);
void cluster_judge_exit(BlockChecker *b);

/* dependent.c */
void note_early_access(BlockChecker *b, const Access *a, Allocation *allocation, uint32_t lanes);
void take_early_accesses(Checker *c, LaunchResult *result);

#endif
