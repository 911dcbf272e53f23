#include "device/cpu/waves.h"

#include "ir/waves.h"
#include "options/groups.h"

typedef struct {
    Resident *r;
    uint32_t first_warp, halves; /* a block's last wavefront may lack its upper half */
    Warp *warps[2];
    uint32_t site, masks[2];
} Wave;

/* 0 while some lanes still run, since they may come to it or to an earlier one. Sites are numbered in block order. */
static uint32_t earliest_site(const Wave *wave) {
    const Compiled *code = wave->r->worker->run->code;
    uint32_t earliest = 0;
    for (uint32_t half = 0; half < wave->halves; half++) {
        FOR_EACH_GROUP (group, wave->warps[half], code->info) {
            if (!group->is_blocked) return 0;
            if (code->sites[group->site].mods & MOD_WAVE && (!earliest || group->site < earliest))
                earliest = group->site;
        }
    }
    return earliest;
}

static void release_groups(Wave *wave) {
    for (uint32_t half = 0; half < wave->halves; half++) {
        FOR_EACH_GROUP (group, wave->warps[half], wave->r->worker->run->code->info) {
            if (group->site != wave->site) continue;
            wave->masks[half] |= group->mask;
            group->is_blocked = false;
        }
    }
}

static void shuffle(const Wave *wave, uint32_t half) {
    Warp *warp = wave->warps[half];
    BlockChecker *checker = wave->r->checker;
    FOR_EACH_LANE (lane, wave->masks[half]) {
        uint32_t source = warp->selectors[lane] % WAVE_SIZE, thread = (wave->first_warp + half) * WARP_SIZE + lane;
        const Warp *from =
            wave->masks[source / WARP_SIZE] >> source % WARP_SIZE & 1 ? wave->warps[source / WARP_SIZE] : NULL;
        warp->results[lane] = from ? (uint32_t)from->values[source % WARP_SIZE] : 0;
        if (checker && warp->selectors[lane] & WAVE_SIZE && wave->r->worker->run->launch->checks & CHECK_SYNC)
            warp->result_taints[lane] = check_absent_source(checker, thread, wave->site, SOURCE_IS_TOO_FAR);
        else if (checker)
            warp->result_taints[lane] =
                from ? from->taints[source % WARP_SIZE] : check_absent_source(checker, thread, wave->site, source);
    }
}

static uint64_t vote(const Wave *wave) {
    uint64_t ayes = 0;
    for (uint32_t half = 0; half < wave->halves; half++)
        FOR_EACH_LANE (lane, wave->masks[half])
            ayes |= (wave->warps[half]->values[lane] & 1) << (half * WARP_SIZE + lane);
    for (uint32_t half = 0; half < wave->halves; half++) {
        FOR_EACH_LANE (lane, wave->masks[half]) {
            wave->warps[half]->results[lane] = (uint32_t)ayes;
            wave->warps[half]->flags[lane] = (uint32_t)(ayes >> WARP_SIZE);
        }
    }
    return ayes;
}

static void order_memory(const Wave *wave) {
    if (wave->masks[0] && wave->masks[1])
        check_partial_barrier(wave->r->checker, UNNUMBERED_BARRIER, 3U << wave->first_warp);
    else
        check_syncwarp(wave->r->checker, wave->first_warp + !wave->masks[0], wave->masks[0] | wave->masks[1]);
}

/* Each lane's `members` is its own half of its mask. */
static void check_masks(const Wave *wave, uint64_t cut_ballot) {
    for (uint32_t half = 0; half < wave->halves; half++) {
        uint32_t faulty = cut_ballot ? wave->masks[half] : 0;
        FOR_EACH_LANE (lane, wave->masks[half]) faulty |= ~wave->warps[half]->members[lane] & 1U << lane;
        if (faulty)
            check_fault(wave->r->checker, FAULT_MASK_OMITS, wave->first_warp + half, faulty, wave->site, 0, cut_ballot,
                        NULL);
    }
}

bool wave_settle(Resident *r, uint32_t first_warp) {
    const Execution *run = r->worker->run;
    Wave wave = {.r = r, .first_warp = first_warp, .halves = first_warp + 1 < run->warps ? 2 : 1};
    wave.warps[0] = resident_warp(r, first_warp);
    wave.warps[1] = resident_warp(r, first_warp + wave.halves - 1);
    wave.site = earliest_site(&wave);
    if (!wave.site) return false;
    release_groups(&wave);
    const Site *site = &run->code->sites[wave.site];
    uint64_t ballot = site->op == OP_VOTE ? vote(&wave) : 0;
    for (uint32_t half = 0; half < wave.halves && site->op == OP_SHFL; half++) shuffle(&wave, half);
    if (r->checker && site->op == OP_SYNCWARP) order_memory(&wave);
    if (r->checker && run->launch->checks & CHECK_SYNC)
        check_masks(&wave, site->index == BALLOT_IS_CUT && ballot >> WARP_SIZE ? ballot : 0);
    return true;
}
