#include "check/cpu/relay.h"

#include "check/cpu/context.h"
#include "os/clock.h"

#include <sched.h>
#include <string.h>

/* Each block has its own stretch of the clock, so that a record's time tells its block, and later blocks are later. */
enum { CLOCK_BITS = 30, MAX_BLOCKS = 1 << 18 };
enum { SPINS_BEFORE_YIELDING = 1 << 12, GRACE_NANOSECONDS = 2000000 };

typedef struct {
    _Alignas(64) _Atomic uint64_t block; /* the lowest that it may yet run */
    _Alignas(64) uint64_t busy_since;
    bool has_turn;
} Runner;

struct Relay {
    void (*stop_if_asked)(void);
    unsigned workers;
    uint64_t started;
    atomic_bool was_given_up;
    _Alignas(64) _Atomic uint64_t busy;
    WorkerChecker *holder; /* of the records */
    Runner runners[];
};

/* Without flags to follow, atomics would not wait their turn. */
bool relay_is_possible(const Checker *checker, const Site *sites, uint32_t site_count) {
    const Checker *c = checker;
    if (c->is_irrevocable || c->launch->cooperative || !(c->checks & CHECK_RACE) ||
        dim3_volume(c->launch->grid) > MAX_BLOCKS)
        return false;
    for (const Site *site = sites; site < sites + site_count; site++)
        if (site->op == OP_FENCE || site->mods & MOD_RELEASE) return true;
    return false;
}

Relay *relay_new(unsigned workers, void (*stop_if_asked)(void)) {
    size_t size = sizeof(Relay) + workers * sizeof(Runner);
    Relay *relay = aligned_alloc(_Alignof(Relay), size);
    if (!relay) out_of_memory();
    memset(relay, 0, size);
    relay->stop_if_asked = stop_if_asked;
    relay->workers = workers;
    relay->started = clock_nanoseconds();
    for (unsigned i = 0; i < workers; i++) relay->runners[i].block = UINT64_MAX;
    return relay;
}

void relay_move_on(Relay *relay, unsigned worker, uint64_t block) { relay->runners[worker].block = block; }

bool relay_was_given_up(const Relay *relay) { return relay->was_given_up; }

uint64_t relay_busy_nanoseconds(const Relay *relay) { return relay->busy; }

void relay_give_up(Checker *c) { c->attempt.relay->was_given_up = c->is_superseded = true; }

static Runner *runner_of(const BlockChecker *b) {
    return &b->checker->attempt.relay->runners[b->worker - b->checker->workers];
}

static uint64_t first_time(const Checker *c, uint64_t block) {
    return block * ((1ULL << CLOCK_BITS) / dim3_volume(c->launch->grid));
}

void relay_start_block(BlockChecker *b) {
    Runner *own = runner_of(b);
    own->block = b->number;
    own->has_turn = false;
    own->busy_since = clock_nanoseconds();
    b->worker->now = MAX(b->worker->now, first_time(b->checker, b->number));
}

static void wait_for_earlier_blocks(BlockChecker *b, Relay *relay, Runner *own) {
    relay->busy += clock_nanoseconds() - own->busy_since;
    for (unsigned i = 0; i < relay->workers; i++) {
        for (unsigned spins = 0; relay->runners[i].block < b->number; spins++) {
            if (spins < SPINS_BEFORE_YIELDING) continue;
            if (clock_nanoseconds() - relay->started > 2 * relay->busy + GRACE_NANOSECONDS) relay_give_up(b->checker);
            relay->stop_if_asked();
            sched_yield();
        }
    }
    relay->stop_if_asked();
    own->busy_since = clock_nanoseconds();
}

void relay_wait(BlockChecker *b) {
    Relay *relay = b->checker->attempt.relay;
    Runner *own = runner_of(b);
    if (own->has_turn) return;
    wait_for_earlier_blocks(b, relay, own);
    own->has_turn = true;
    VEC_ADD(b->checker->turns, (Turn){b->resume_time, b->number});
    WorkerChecker *from = relay->holder, *to = relay->holder = b->worker;
    if (!from || from == to) return;
    to->graph = from->graph;
    to->cells = from->cells;
    from->graph = NULL;
    from->cells = NULL;
}

void relay_pause_block(BlockChecker *b, bool finished) {
    Checker *c = b->checker;
    c->attempt.relay->busy += clock_nanoseconds() - runner_of(b)->busy_since;
    if (!finished || b->faults.count || b->worker->now >= first_time(c, b->number + 1)) relay_give_up(c);
}
