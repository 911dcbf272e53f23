/* convergence.c - barriers and the masks of warp operations, checked so that neither can hang.
 *
 * Lanes that are not together where they should be wait at a reconvergence point for the whole warp. Every live lane
 * comes to one sooner or later: at a warp operation, a barrier, a turn of a loop that may wait, or by exiting. Each
 * says what it waits for. Those whose partners are there go on; if none can, the operations go on without the lanes
 * that they lack.
 *
 * Guards part lanes that the program's own code would keep together, so `activemask` is answered here too. Lanes wait
 * for their turn there, and at the end of each loop around it. As on the CPU, the earliest place in the code goes
 * first. */
#include "check/gpu/device/routines.h"

#define WARP UINT32_MAX
enum { MAX_SPINS = 1024 }; /* turns of a waiting loop, before the lanes past it go on */

INLINE uint32_t read_lane(uint32_t value, uint32_t lane) {
    return PTX("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;", "r"(value), "r"(lane));
}

typedef struct {
    uint32_t purpose, wanted; /* a PURPOSE_*, and the lanes to wait for */
    uint32_t bypassed, bit;   /* the warp operations that a leaving lane went round; the one that it is at */
    uint32_t may_wait;
    uint32_t together, absent; /* the lanes that came for the same, and those that should have */
} Arrival;

/* Holds back a lane whose turn has not come, but not for ever behind a loop that may be waiting for it. Returns twice
 * the new count of spins, plus one if the lane may go. It is left out of a kernel that has no turns. */
ROUTINE uint32_t take_turn(uint32_t rank, uint32_t live, uint32_t together, uint32_t may_wait, uint32_t spins) {
    uint32_t least = 0, earlier = live;
    do {
        least = read_lane(rank, last_lane(earlier));
        earlier = ballot(WARP, rank < least);
    } while (earlier);
    spins += ballot(WARP, rank == least && may_wait) != 0;
    uint32_t starved = ballot(WARP, spins > MAX_SPINS) & together;
    return 2 * spins + (rank == least || starved);
}

/* All lanes take the same steps here, wherever they are in the kernel. */
INLINE void reconverge(Arrival *me) {
    uint64_t key = (uint64_t)me->wanted << 32 | me->purpose;
    for (uint32_t turn = 0;;) {
        me->together = PTX("match.any.sync.b64 %0, %1, 0xffffffff;", "l"(key));
        uint32_t live = ballot(WARP, true), missing = me->wanted & live & ~me->together;
        bool has_place = me->purpose >= PURPOSE_TURN;
        uint32_t rank = has_place ? me->purpose : missing ? UINT32_MAX : 0;
        turn = take_turn(rank, live, me->together, me->may_wait, turn / 2);
        bool is_ready = has_place ? turn % 2 : !missing;
        bool any_moves = ballot(WARP, is_ready);
        /* A lane that went round this operation and did more work was running elsewhere, though it now exits. */
        uint32_t leaving = ballot(WARP, me->purpose == PURPOSE_LEAVING) & me->wanted;
        if (read_lane(me->bypassed, last_lane(leaving ? leaving : live)) & me->bit) me->absent |= leaving;
        bool gives_up = !is_ready && !any_moves && me->purpose != PURPOSE_BARRIER;
        if (gives_up) me->absent |= missing;
        if (is_ready || gives_up) return;
    }
}

/* Returns the lanes that came for the same purpose. */
ROUTINE uint32_t converge(uint32_t purpose, uint32_t bypassed, uint32_t may_wait) {
    Arrival me = {purpose, purpose == PURPOSE_BARRIER ? WARP : 0, bypassed, 0, may_wait, active_lanes(), 0};
    if (me.together != WARP) reconverge(&me);
    return me.together;
}

/* Returns the mask that the operation can safely have. */
ROUTINE uint32_t check_mask(Results *results, ThreadState *state, uint32_t site, uint32_t purpose, uint32_t mask,
                            uint32_t is_constant, uint32_t bit) {
    uint32_t active = active_lanes(), own = is_constant && mask == WARP ? 1 : mask & SPECIAL("lanemask_eq");
    Arrival me = {purpose, mask, 0, bit, false, is_constant ? active & mask : lanes_matching(active, mask), 0};
    if (me.together == mask && own) return mask;
    reconverge(&me);
    if (variant_flags() & VARIANT_CHECKS_MASKS && (!own || me.absent))
        heddle_fault(results, state, own ? FAULT_MASK_ABSENTEE : FAULT_MASK_OMITS, site, 0, NULL, 0,
                     (uint64_t)(own ? me.absent : 0) << 32 | mask, 0);
    return me.together;
}

/* Outside a trace, lanes that come to a shuffle from elsewhere may have no taints to exchange. */
ROUTINE uint32_t lanes_here(Results *results, uint32_t together) {
    uint32_t here = active_lanes() & together;
    if (here != together) STORE(results->setup.wants_trace, 1);
    return here;
}

/* Before a shuffle. If its source lane is not `present`, or is beyond the warp, returns the taint of its result. */
ROUTINE uint32_t check_source(Results *results, ThreadState *state, uint32_t site, uint32_t mode, uint32_t present,
                              uint32_t selector, uint32_t clamp, uint32_t is_followed) {
    uint32_t lane = SPECIAL("laneid");
    int source = shuffle_source((Mode)mode, lane, selector, clamp);
    if (mode != MODE_IDX && selector >= 32)
        source = SOURCE_IS_TOO_FAR;
    else if (source < 0 || (uint32_t)source == lane || present >> source & 1)
        return 0;
    if (variant_flags() & VARIANT_TAINT)
        heddle_fault(results, state, FAULT_ABSENT_SOURCE, site, 0, NULL, 0, (uint64_t)source, 0);
    else if (!is_followed)
        STORE(results->setup.wants_trace, 1);
    return site | TAINT_UNDEFINED;
}

/* Unlike __syncthreads, this barrier counts threads wherever they wait. */
ROUTINE uint32_t count_in_block(uint32_t vote) {
    return PTX("{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.popc.u32 %0, 0, p; }", "r"(vote));
}

ROUTINE void wait_in_block(void) { sync_block(); }

/* Each barrier of the kernel has a number. These compare it, a bit at a time, and hold the block as the barrier would.
 */
ROUTINE uint32_t compare_barrier_bit(uint32_t differs, uint32_t bit) { return differs | (count_in_block(bit) && !bit); }

ROUTINE uint32_t judge_barrier(Results *results, ThreadState *state, uint32_t site, uint32_t differs) {
    if (!count_in_block(differs)) return false;
    heddle_fault(results, state, FAULT_BARRIER, site, 0, NULL, 0, 0, 0);
    return true;
}
