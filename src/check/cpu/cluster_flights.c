/* cluster_flights.c - when asynchronous accesses end: at the wait for their group, or with a phase of an mbarrier. */
#include "check/cpu/cluster_state.h"

enum { MAX_FLIGHTS = 1 << 22 };

/* Without one, the accesses count as their thread's own, at once. */
static uint32_t add_flight(BlockChecker *b, UnitFlight flight) {
    ClusterChecker *cluster = b->cluster;
    flight.waited_at = flight.written_at = NEVER;
    if (cluster->flights.count == MAX_FLIGHTS) {
        give_up_on(b->checker, GAP_ASYNC_COPY);
        return 0;
    }
    VEC_ADD(cluster->flights, flight);
    return (uint32_t)cluster->flights.count - 1;
}

static FlightQueue *queue_of(const BlockChecker *b, uint32_t thread, GroupQueue queue) {
    return &b->cluster->queues[cluster_thread(b, thread)][queue];
}

static void join_group(BlockChecker *b, uint32_t thread, GroupQueue queue, uint32_t site) {
    FlightQueue *own = queue_of(b, thread, queue);
    const UnitFlight *newest = &b->cluster->flights.items[own->newest];
    if (!own->newest || newest->group != own->commits || newest->tied_at != NEVER || newest->site != site)
        own->newest = add_flight(b, (UnitFlight){cluster_thread(b, thread), .tied_at = NEVER, .group = own->commits,
                                                 .older = own->newest, .site = site, .waits = own->waits});
    b->cluster->flight = own->newest;
    b->cluster->visit_site = 0;
}

void check_flight_in_group(BlockChecker *block, uint32_t thread, GroupQueue queue) {
    join_group(block, thread, queue, 0);
}

uint32_t check_product_start(BlockChecker *block, uint32_t warp, uint32_t site) {
    if (!queue_of(block, warp * WARP_SIZE, QUEUE_PRODUCTS)->has_fence && block->checker->checks & CHECK_RACE)
        record_fault(block, (Fault){.kind = FAULT_PRODUCT_REGISTERS, .site = site}, warp, UINT32_MAX, NULL);
    join_group(block, warp * WARP_SIZE, QUEUE_PRODUCTS, site);
    return block->cluster->flight;
}

void check_flight_in_phase(BlockChecker *block, uint32_t thread, uint64_t barrier) {
    uint32_t mark = cluster_phase_mark(block, barrier);
    UnitFlight flight = {cluster_thread(block, thread), .mark = mark, .tied_at = block->cluster->now};
    if (!mark) give_up_on(block->checker, GAP_ASYNC_COPY);
    block->cluster->flight = mark ? add_flight(block, flight) : 0;
    block->cluster->visit_site = 0;
}

void check_group_commit(BlockChecker *block, uint32_t thread, GroupQueue queue) {
    queue_of(block, thread, queue)->commits++;
}

void check_group_wait(BlockChecker *block, uint32_t thread, GroupQueue queue, uint32_t groups_left,
                      bool only_for_reads) {
    FlightQueue *own = queue_of(block, thread, queue);
    UnitFlight *flights = block->cluster->flights.items;
    own->waits++;
    for (uint32_t i = own->newest; i && (only_for_reads ? flights[i].waited_at : flights[i].written_at) == NEVER;
         i = flights[i].older) {
        if (own->commits - flights[i].group <= groups_left) continue;
        flights[i].waited_at = MIN(flights[i].waited_at, block->cluster->now);
        if (!only_for_reads) flights[i].written_at = block->cluster->now;
    }
}

void check_copies_tied(BlockChecker *block, uint32_t thread, uint64_t barrier) {
    uint32_t mark = cluster_phase_mark(block, barrier);
    UnitFlight *flights = block->cluster->flights.items;
    if (!mark) give_up_on(block->checker, GAP_ASYNC_COPY);
    for (uint32_t i = queue_of(block, thread, QUEUE_COPIES)->newest; i && flights[i].tied_at == NEVER;
         i = flights[i].older) {
        flights[i].mark = mark;
        flights[i].tied_at = block->cluster->now;
        if (!mark) flights[i].waited_at = block->cluster->now;
    }
}

void cluster_order_copies(BlockChecker *b, uint32_t warp, const Site *site, uint32_t lanes) {
    FOR_EACH_LANE (lane, lanes) {
        if (site->op == OP_ASYNC_COMMIT)
            check_group_commit(b, warp * WARP_SIZE + lane, QUEUE_COPIES);
        else
            check_group_wait(b, warp * WARP_SIZE + lane, QUEUE_COPIES, b->exchange->values[0].u32[lane], false);
    }
}
