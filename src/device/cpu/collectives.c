/* collectives.c - the warp operations that compiled code hands over: those whose lanes come from different branches or
 * at different times, those with a doubtful mask, and the rarer kinds. */
#include "base/vectorised.h"
#include "device/cpu/run.h"
#include "options/groups.h"

#include <string.h>

VECTORISED static uint32_t lanes_holding(const Warp *warp, uint32_t lanes, uint64_t value) {
    uint32_t found = 0;
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) found |= (uint32_t)(warp->values[lane] == value) << lane;
    return found & lanes;
}

static uint32_t reduced(const Warp *warp, const Site *site, uint32_t lanes) {
    uint32_t flip = type_is_signed(site->type) ? 1U << 31 : 0, result = (uint32_t)warp->values[__builtin_ctz(lanes)];
    FOR_EACH_LANE (lane, lanes & (lanes - 1)) {
        uint32_t value = (uint32_t)warp->values[lane];
        switch (site->mode) {
        case MODE_ADD: result += value; break;
        case MODE_AND: result &= value; break;
        case MODE_OR: result |= value; break;
        case MODE_XOR: result ^= value; break;
        default: result = ((value ^ flip) < (result ^ flip)) == (site->mode == MODE_MIN) ? value : result;
        }
    }
    return result;
}

static uint32_t voted(Mode mode, uint32_t ayes, uint32_t voters) {
    if (mode == MODE_BALLOT) return ayes;
    return mode == MODE_ANY ? ayes != 0 : ayes == voters || (mode == MODE_UNI && !ayes);
}

static void shuffle(Resident *r, uint32_t index, uint32_t site, uint32_t lane, uint32_t mask, uint32_t present) {
    Warp *warp = resident_warp(r, index);
    Mode mode = r->worker->run->code->sites[site].mode;
    int wanted = shuffle_source(mode, lane, warp->selectors[lane], warp->clamps[lane]);
    uint32_t source = wanted < 0 ? lane : (uint32_t)wanted;
    warp->results[lane] = present >> source & 1 ? (uint32_t)warp->values[source] : 0;
    warp->flags[lane] = wanted >= 0;
    bool took_part = source == lane || (present & warp->members[lane]) >> source & 1;
    /* A lane that came by another shuffle may bring a kind of taint that this one does not follow. */
    if (r->worker->run->follows && took_part && !(mask >> source & 1) && warp->taints[source])
        checker_ask_to_follow(r->worker->run->checker, FOLLOW_ALL);
    if (!r->checker) return;
    uint32_t thread = index * WARP_SIZE + lane;
    if (mode != MODE_IDX && warp->selectors[lane] >= WARP_SIZE && r->worker->run->launch->checks & CHECK_SYNC)
        warp->result_taints[lane] = check_absent_source(r->checker, thread, site, SOURCE_IS_TOO_FAR);
    else
        warp->result_taints[lane] =
            took_part ? warp->taints[source] : check_absent_source(r->checker, thread, site, source);
}

static void check_masks(Resident *r, uint32_t index, uint32_t site, uint32_t mask, uint32_t present) {
    const Warp *warp = resident_warp(r, index);
    uint32_t omitted = 0, let_down = 0;
    FOR_EACH_LANE (lane, mask) {
        omitted |= ~warp->members[lane] & 1U << lane;
        let_down |= (uint32_t)((warp->awaited[lane] & ~present) != 0) << lane;
    }
    let_down &= ~omitted;
    if (omitted)
        check_fault(r->checker, FAULT_MASK_OMITS, index, omitted, site, 0, warp->members[__builtin_ctz(omitted)], NULL);
    if (!let_down) return;
    uint64_t first = (uint64_t)__builtin_ctz(let_down), absentees = warp->awaited[first] & ~present;
    check_fault(r->checker, FAULT_MASK_ABSENTEE, index, let_down, site, 0,
                warp->members[first] | absentees << WARP_SIZE, NULL);
}

/* For the lanes in `mask`, with those in `present` taking part. */
static void complete(Resident *r, uint32_t index, uint32_t site_id, uint32_t mask, uint32_t present) {
    Warp *warp = resident_warp(r, index);
    const Site *site = &r->worker->run->code->sites[site_id];
    if (r->checker && r->worker->run->launch->checks & CHECK_SYNC) check_masks(r, index, site_id, mask, present);
    uint32_t ayes = site->op == OP_VOTE ? lanes_holding(warp, present, true) : 0, synced = 0;
    FOR_EACH_LANE (lane, mask) {
        uint32_t named = warp->members[lane] & present, members = named | 1U << lane;
        switch (site->op) {
        case OP_SHFL: shuffle(r, index, site_id, lane, mask, present); break;
        case OP_VOTE: warp->results[lane] = voted(site->mode, ayes & named, named); break;
        case OP_REDUX: warp->results[lane] = reduced(warp, site, members); break;
        case OP_MATCH: {
            uint32_t alike = lanes_holding(warp, members, warp->values[lane]);
            warp->flags[lane] = alike == members;
            warp->results[lane] = site->mode == MODE_ANY || alike == members ? alike : 0;
            break;
        }
        default: /* lanes that have returned, like those of a barrier, count as having come */
            if (r->checker && !(synced >> lane & 1))
                check_syncwarp(r->checker, index, (warp->members[lane] & ~warp->awaited[lane]) | members);
            synced |= members;
        }
    }
}

static uint32_t paused_lanes(const Resident *r, Warp *warp) {
    uint32_t lanes = 0;
    FOR_EACH_GROUP (group, warp, r->worker->run->code->info) lanes |= group->mask;
    return lanes;
}

static bool all_name_all(const Warp *warp) {
    uint32_t named = UINT32_MAX;
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) named &= warp->members[lane];
    return named == UINT32_MAX;
}

bool collective_arrive(Resident *r, uint32_t warp_index, uint32_t site, uint32_t mask, uint32_t elsewhere) {
    if (r->worker->run->code->sites[site].mods & MOD_WAVE) return false;
    Warp *warp = resident_warp(r, warp_index);
    if (r->worker->run->code->sites[site].op == OP_SYNCWARP && mask == UINT32_MAX && all_name_all(warp)) {
        if (r->checker) check_syncwarp(r->checker, warp_index, UINT32_MAX);
        return true;
    }
    uint32_t named = 0;
    FOR_EACH_LANE (lane, mask) {
        warp->awaited[lane] = warp->members[lane] & elsewhere & ~warp->leaving;
        named |= warp->members[lane];
    }
    if (r->worker->run->code->sites[site].flags & SITE_MAY_PAUSE && named & (elsewhere | paused_lanes(r, warp)))
        return false;
    complete(r, warp_index, site, mask, mask);
    return true;
}

static bool waits_in(const Resident *r, const Group *group, Op op) {
    const Site *site = &r->worker->run->code->sites[group->site];
    return group->is_blocked && site->kind == SITE_COLLECTIVE && site->op == op && !(site->mods & MOD_WAVE);
}

/* The waiting lanes whose members all wait too, with the same mask. One with another mask is at an earlier call. */
static uint32_t agreeing_lanes(const Warp *warp, uint32_t waiting, uint32_t live) {
    uint32_t ready = 0;
    for (uint32_t left = waiting; left;) {
        uint32_t members = warp->members[__builtin_ctz(left)], alike = 0;
        FOR_EACH_LANE (lane, left) alike |= (uint32_t)(warp->members[lane] == members) << lane;
        if (!(members & live & ~alike)) ready |= alike;
        left &= ~alike;
    }
    return ready;
}

/* For masks that disagree: the greatest set of waiting lanes that holds every live lane that one of them names. */
static uint32_t closed_lanes(const Warp *warp, uint32_t waiting, uint32_t live) {
    for (uint32_t before = 0; waiting != before;) {
        before = waiting;
        FOR_EACH_LANE (lane, before)
            if (warp->members[lane] & live & ~waiting) waiting &= ~(1U << lane);
    }
    return waiting;
}

static uint32_t ready_lanes(const Resident *r, Warp *warp, Op op, bool regardless) {
    uint32_t live = paused_lanes(r, warp), waiting = 0;
    FOR_EACH_GROUP (group, warp, r->worker->run->code->info) waiting |= waits_in(r, group, op) ? group->mask : 0;
    if (regardless) {
        FOR_EACH_LANE (lane, waiting) warp->awaited[lane] |= warp->members[lane] & live & ~waiting;
        return waiting;
    }
    uint32_t ready = agreeing_lanes(warp, waiting, live);
    return ready ? ready : closed_lanes(warp, waiting, live);
}

/* Afterwards each group lies wholly among those lanes, or wholly outside them. */
static void split_groups(Warp *warp, const KernelInfo *info, uint32_t lanes) {
    FOR_EACH_LANE (leader, warp->leaders) {
        Group *group = warp_group(warp, info, leader);
        uint32_t parting = group->mask & (lanes >> leader & 1 ? ~lanes : lanes);
        if (!parting) continue;
        unsigned first = (unsigned)__builtin_ctz(parting);
        Group *other = memcpy(warp_group(warp, info, first), group, info->group_bytes);
        other->mask = parting;
        group->mask &= ~parting;
        warp->leaders |= 1U << first;
    }
}

bool collectives_settle(Resident *r, uint32_t warp_index, bool regardless) {
    const KernelInfo *info = r->worker->run->code->info;
    Warp *warp = resident_warp(r, warp_index);
    bool settled = false;
    for (Op op = OP_SYNCWARP; op <= OP_REDUX && !(regardless && settled); op++) {
        uint32_t ready = ready_lanes(r, warp, op, regardless);
        if (!ready) continue;
        split_groups(warp, info, ready);
        FOR_EACH_GROUP (group, warp, info) {
            if (!(group->mask & ready)) continue;
            complete(r, warp_index, group->site, group->mask, ready);
            group->is_blocked = false;
        }
        settled = true;
    }
    return settled;
}
