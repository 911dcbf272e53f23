/* scheduler.c - runs a block whose warps may split, or that is checked. Each round steps every group of lanes that can
 * go on, then opens the collectives and barriers that are complete. */
#include "device/cpu/waves.h"
#include "options/groups.h"

#include <string.h>
#include <xxhash.h>

/* A block that keeps yielding lets other blocks have a turn, even if it seems to be getting somewhere. */
enum { MAX_YIELDING_ROUNDS = 32 };

typedef struct {
    bool ran, progressed, yielded, has_collectives, has_hidden_state;
    uint32_t site;  /* at which the last group paused */
    bool is_ragged; /* not all the warps ran, stayed whole and paused there */
} Round;

typedef struct {
    uint32_t live, waiting[BARRIER_COUNT];
    uint32_t first_site; /* of the plain barrier */
    bool sites_differ, has_tiles;
} Census;

static const Site *site_of(const Resident *r, const Group *group) { return &r->worker->run->code->sites[group->site]; }

static const KernelInfo *info_of(const Resident *r) { return r->worker->run->code->info; }

static void note_pause(Resident *r, uint32_t warp, Group *group, bool has_moved, Round *round) {
    const Site *site = site_of(r, group);
    round->is_ragged |= (round->site && round->site != group->site) || group->expected;
    round->site = group->site;
    group->is_blocked = site->kind != SITE_WAIT && site->mode != MODE_ARRIVE;
    /* A waiting loop with a wavefront's collective in it never runs long enough to reach its own yield. */
    round->yielded |= site->kind == SITE_WAIT || (site->mods & MOD_WAVE && r->worker->run->code->waits);
    round->has_hidden_state |= site->kind == SITE_WAIT && !(site->flags & SITE_SELF_CONTAINED);
    round->has_collectives |= site->kind == SITE_COLLECTIVE;
    if (site->flags & SITE_ONLY_WAITS && !has_moved) return;
    round->progressed = true;
    if (site->kind != SITE_BARRIER || !group->expected || site->mods & MOD_TILE) return;
    r->arrived[site->index] += (uint32_t)__builtin_popcount(group->mask);
    r->expected[site->index] = group->expected;
    if (r->checker && site->mode == MODE_ARRIVE) check_arrival(r->checker, site->index, warp);
}

static void step_warp(Resident *r, uint32_t index, Round *round) {
    Warp *warp = resident_warp(r, index);
    FOR_EACH_LANE (leader, warp->leaders) {
        Group *group = warp_group(warp, info_of(r), leader);
        uint32_t site = group->site, mask = group->mask;
        round->is_ragged |= group->is_blocked;
        round->has_collectives |= group->is_blocked && site_of(r, group)->kind == SITE_COLLECTIVE;
        if (group->is_blocked) continue;
        uint32_t others = warp->leaders &= ~(1U << leader);
        r->worker->run->code->step(&r->context, index, warp, group, 0);
        round->ran = true;
        round->progressed |= warp->leaders == others;
        FOR_EACH_LANE (paused, warp->leaders & ~others) {
            group = warp_group(warp, info_of(r), paused);
            note_pause(r, index, group, group->site != site || group->mask != mask, round);
        }
    }
    round->is_ragged |= (warp->leaders & (warp->leaders - 1)) != 0;
}

/* Lanes that are at one site with the same uniform values go on as one. */
static void rejoin_groups(const Resident *r, Warp *warp) {
    size_t compared = info_of(r)->group_bytes - offsetof(Group, site);
    FOR_EACH_LANE (later, warp->leaders & (warp->leaders - 1)) {
        Group *group = warp_group(warp, info_of(r), later);
        FOR_EACH_LANE (earlier, warp->leaders & ((1U << later) - 1)) {
            Group *host = warp_group(warp, info_of(r), earlier);
            if (memcmp(&host->site, &group->site, compared) != 0) continue;
            host->mask |= group->mask;
            warp->leaders &= ~(1U << later);
            break;
        }
    }
}

static Census take_census(const Resident *r) {
    Census census = {0};
    for (uint32_t index = 0; index < r->worker->run->warps; index++) {
        Warp *warp = resident_warp(r, index);
        if (warp->leaders & (warp->leaders - 1)) rejoin_groups(r, warp);
        FOR_EACH_GROUP (group, warp, info_of(r)) {
            uint32_t lanes = (uint32_t)__builtin_popcount(group->mask);
            const Site *site = site_of(r, group);
            census.live += lanes;
            census.has_tiles |= (site->mods & MOD_TILE) != 0;
            if (site->kind != SITE_BARRIER || !group->is_blocked || site->mods & MOD_TILE) continue;
            census.waiting[site->index] += lanes;
            if (site->index || group->expected) continue;
            if (!census.first_site) census.first_site = group->site;
            census.sites_differ |= group->site != census.first_site;
        }
    }
    return census;
}

static uint32_t all_warps(const Resident *r) { return (uint32_t)truncate_bits(UINT32_MAX, r->worker->run->warps); }

static void order_warps(const Resident *r, uint32_t barrier, uint32_t warps) {
    if (r->checker && warps == all_warps(r))
        check_barrier(r->checker);
    else if (r->checker)
        check_partial_barrier(r->checker, barrier, warps);
}

/* One that counts no threads is the whole block's, whoever has returned. */
static void pass_barrier(Resident *r, uint32_t barrier, uint32_t warps) {
    order_warps(r, barrier, r->arrived[barrier] ? warps : all_warps(r));
    r->arrived[barrier] = 0;
    r->context.counted_votes[barrier] = r->context.votes[barrier];
    r->context.votes[barrier] = (Votes){0};
}

static void open_barrier(Resident *r, uint32_t barrier, const Census *census) {
    bool reports = r->checker && r->worker->run->launch->checks & CHECK_SYNC && barrier == 0 && census->sites_differ &&
                   !r->has_diverged;
    r->has_diverged |= reports;
    uint32_t warps = 0;
    for (uint32_t index = 0; index < r->worker->run->warps; index++) {
        Warp *warp = resident_warp(r, index);
        FOR_EACH_GROUP (group, warp, info_of(r)) {
            const Site *site = site_of(r, group);
            if (site->kind != SITE_BARRIER || site->index != barrier || site->mods & MOD_TILE) continue;
            warps |= group->is_blocked ? 1U << index : 0;
            group->is_blocked = false;
            if (reports)
                check_fault(r->checker, FAULT_BARRIER, index, group->mask, group->site, census->first_site, 0, NULL);
        }
    }
    pass_barrier(r, barrier, warps);
}

/* The tile of cooperative groups that this warp waits for, if all of it has come. */
static bool open_tile(Resident *r, uint32_t index) {
    Warp *own = resident_warp(r, index);
    uint32_t threads = own->leaders ? warp_group(own, info_of(r), (unsigned)__builtin_ctz(own->leaders))->expected : 0;
    uint32_t warps = MAX(threads / WARP_SIZE, 1), first = index - index % warps,
             end = MIN(first + warps, r->worker->run->warps);
    for (uint32_t i = first; i < end && threads; i++)
        FOR_EACH_GROUP (group, resident_warp(r, i), info_of(r))
            if (!group->is_blocked || !(site_of(r, group)->mods & MOD_TILE) || group->expected != threads) return false;
    for (uint32_t i = first; i < end && threads; i++)
        FOR_EACH_GROUP (group, resident_warp(r, i), info_of(r)) group->is_blocked = false;
    if (threads) order_warps(r, UNNUMBERED_BARRIER, (uint32_t)truncate_bits(UINT32_MAX, end - first) << first);
    return threads != 0;
}

/* Threads that have returned hold up no barrier. */
static bool open_barriers(Resident *r, const Census *census) {
    if (census->waiting[0] == census->live && !r->arrived[0]) {
        open_barrier(r, 0, census);
        return true;
    }
    bool opened = false;
    for (uint32_t index = 0; census->has_tiles && index < r->worker->run->warps; index++) opened |= open_tile(r, index);
    for (uint32_t barrier = 0; barrier < BARRIER_COUNT; barrier++) {
        if (census->waiting[barrier] != census->live &&
            !(r->arrived[barrier] && r->arrived[barrier] >= r->expected[barrier]))
            continue;
        open_barrier(r, barrier, census);
        opened = true;
    }
    return opened;
}

/* The usual end of a round, which needs no census. */
static bool open_plain_barrier(Resident *r, const Round *round) {
    const Site *site = &r->worker->run->code->sites[round->site];
    if (round->is_ragged || !round->site || site->kind != SITE_BARRIER || site->index || site->mode == MODE_ARRIVE ||
        site->mods || r->arrived[0])
        return false;
    for (uint32_t index = 0; index < r->worker->run->warps; index++)
        FOR_EACH_GROUP (group, resident_warp(r, index), info_of(r)) group->is_blocked = false;
    pass_barrier(r, 0, all_warps(r));
    return true;
}

static bool settle_collectives(Resident *r, bool regardless) {
    bool settled = false;
    for (uint32_t index = 0; index < r->worker->run->warps; index++)
        settled |= collectives_settle(r, index, regardless);
    for (uint32_t index = 0; index < r->worker->run->warps; index += 2) settled |= wave_settle(r, index);
    return settled;
}

/* Where warps stay whole, they stop only at the plain barrier, and each round ends with all of them there. */
static void run_in_step(Resident *r) {
    const Execution *run = r->worker->run;
    for (;;) {
        Census census = {0};
        for (uint32_t index = 0; index < run->warps; index++) {
            Warp *warp = resident_warp(r, index);
            Group *group = (Group *)(warp + 1);
            if (!warp->leaders) continue;
            warp->leaders = 0;
            run->code->step(&r->context, index, warp, group, 0);
            if (!warp->leaders) continue;
            if (!census.first_site) census.first_site = group->site;
            census.sites_differ |= group->site != census.first_site;
        }
        if (!census.first_site) return;
        if (census.sites_differ)
            open_barrier(r, 0, &census);
        else
            pass_barrier(r, 0, all_warps(r));
    }
}

/* A block whose registers and shared memory are as they once were, with nothing else changed, goes round for ever. */
static bool goes_round(Resident *r, uint64_t changes) {
    const Execution *run = r->worker->run;
    if (r->cycle.changes != changes) r->cycle = (Cycle){.changes = changes};
    if (r->cycle.is_found) return true;
    uint64_t digest = XXH3_64bits(r->context.warps, (size_t)run->warps * run->code->info->warp_bytes);
    digest = XXH3_64bits_withSeed(r->context.shared, run->kernel->dynamic_offset + run->launch->dynamic_shared, digest);
    r->cycle.is_found = r->cycle.turns && digest == r->cycle.digest;
    if (!(r->cycle.turns & (r->cycle.turns + 1))) r->cycle.digest = digest;
    r->cycle.turns++;
    return r->cycle.is_found;
}

BlockState schedule_block(Resident *r) {
    if (!info_of(r)->splits) {
        run_in_step(r);
        return BLOCK_FINISHED;
    }
    uint64_t changes = r->worker->run->changes;
    bool progressed = false, is_opaque = !r->checker; /* only the checker sees plain stores */
    for (unsigned yielding_rounds = 0;;) {
        Round round = {0};
        r->context.changed_memory = false;
        for (uint32_t index = 0; index < r->worker->run->warps; index++) step_warp(r, index, &round);
        if (open_plain_barrier(r, &round)) {
            progressed = true;
            is_opaque |= r->context.changed_memory;
            continue;
        }
        bool opened = round.has_collectives && settle_collectives(r, false);
        Census census = take_census(r);
        if (!census.live) return BLOCK_FINISHED;
        opened |= open_barriers(r, &census);
        if (!round.ran && !opened) opened = settle_collectives(r, true);
        bool moved = round.progressed || opened || r->context.changed_memory;
        progressed |= moved;
        is_opaque |= round.has_hidden_state || r->context.changed_memory;
        if (moved && !(round.yielded && ++yielding_rounds == MAX_YIELDING_ROUNDS)) continue;
        if (!progressed) return BLOCK_ONLY_WAITS;
        if (is_opaque || check_block_stored(r->checker)) return BLOCK_WAITS;
        return goes_round(r, changes) ? BLOCK_ONLY_WAITS : BLOCK_SPINS;
    }
}

void report_deadlock(Resident *r) {
    for (uint32_t index = 0; index < r->worker->run->warps; index++) {
        Warp *warp = resident_warp(r, index);
        FOR_EACH_GROUP (group, warp, info_of(r))
            check_fault(r->checker, FAULT_DEADLOCK, index, group->mask, group->site, 0,
                        r->worker->run->block_count - MIN(r->worker->run->next_block, r->worker->run->block_count),
                        NULL);
    }
}
