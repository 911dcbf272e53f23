#include "check/cpu/meetings.h"

static bool has_whole_block(const BlockChecker *b) {
    unsigned threads = 0;
    for (unsigned warp = 0; warp < MAX_WARPS; warp++)
        threads += (unsigned)__builtin_popcount(b->meeting.arrived[warp] & b->meeting.waiting[warp]);
    return threads == b->checker->threads_per_block;
}

bool waits_again(const BlockChecker *b, uint32_t warp, uint32_t site, uint32_t lanes) {
    const Rendezvous *meeting = &b->meeting;
    if (site != meeting->test || lanes & ~(meeting->waiting[warp] & meeting->arrived[warp]) ||
        meeting->since != b->barrier_time || b->checker->attempt.tracks_taint)
        return false;
    uint64_t differences = 0;
    FOR_EACH_LANE (lane, lanes) differences |= b->exchange->addresses[lane] ^ meeting->barrier;
    return !differences && mbarrier_parity(b, meeting->barrier) == meeting->parity;
}

void follow_meeting(BlockChecker *b, const Access *a, uint32_t lanes) {
    Rendezvous *meeting = &b->meeting;
    uint64_t barrier = a->addresses[__builtin_ctz(lanes)];
    FOR_EACH_LANE (lane, end_lanes_of(a, lanes))
        if (a->addresses[lane] != barrier) return;
    bool parity = mbarrier_parity(b, barrier);
    bool is_same = meeting->barrier == barrier && meeting->since == b->barrier_time;
    if (a->site->kind == SITE_ATOMIC) {
        if (!is_same || meeting->parity != parity) *meeting = (Rendezvous){barrier, b->barrier_time, .parity = parity};
        meeting->arrived[a->warp] |= lanes;
    } else if (is_same && a->site->flags & SITE_POLLS) {
        meeting->waiting[a->warp] |= lanes & meeting->arrived[a->warp];
        meeting->test = a->site_id;
        if (meeting->parity == parity) return;
        if (has_whole_block(b)) check_barrier(b);
        meeting->barrier = 0;
    }
}
