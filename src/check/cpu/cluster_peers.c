/* cluster_peers.c - whether a block is there while another uses its shared memory. */
#include "check/cpu/cluster_state.h"

static void report_absence(BlockChecker *b, uint32_t site, uint32_t thread, uint32_t rank, bool is_early) {
    Fault fault = {FAULT_PEER_ABSENT, site, .other_thread = b->cluster->members[rank].number << THREAD_BITS,
                   .detail = is_early};
    if (b->checker->checks & CHECK_MEMORY) record_fault(b, fault, thread / WARP_SIZE, 1U << thread % WARP_SIZE, NULL);
}

bool cluster_visit_peer(BlockChecker *b, const Access *a, uint32_t rank, uint32_t lanes) {
    ClusterChecker *cluster = b->cluster;
    Member *peer = &cluster->members[rank];
    FOR_EACH_LANE (lane, rank == b->rank ? 0 : lanes) {
        uint32_t own = a->warp * WARP_SIZE + lane, thread = cluster_thread(b, own);
        bool is_early = !cluster->known[thread]->times[mark_place(cluster, MARK_STARTED + rank)];
        if (is_early || !peer->checker) report_absence(b, a->site_id, own, rank, is_early);
        if (!is_early) peer->visits[thread] = (PeerVisit){a->site_id, cluster->now};
    }
    return peer->checker;
}

/* The fault is the visitor's, whose own checker may be gone. */
void cluster_judge_exit(BlockChecker *b) {
    const ClusterChecker *cluster = b->cluster;
    const Member *own = &cluster->members[b->rank];
    const uint32_t *times = cluster->known[cluster_thread(b, 0)]->times;
    for (uint32_t thread = 0; thread < cluster->threads; thread++) {
        if (!own->visits[thread].site || own->visits[thread].time < times[thread]) continue;
        b->number = cluster->members[thread / cluster->block_threads].number;
        report_absence(b, own->visits[thread].site, thread % cluster->block_threads, b->rank, false);
    }
    b->number = own->number;
}
