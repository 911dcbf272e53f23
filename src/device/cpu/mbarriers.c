/* mbarriers.c - the mbarriers of sm_90. A phase ends when no arrival and no byte is due. All of a cluster runs on one
 * worker, so nothing here is atomic. */
#include "device/cpu/units.h"

/* `mbarrier.pending_count` and the tests of a token read the first member and the last. */
typedef union {
    uint64_t bits;
    struct {
        uint64_t due : MBARRIER_COUNT_BITS, whole : MBARRIER_COUNT_BITS, bytes : 23, parity : 1;
    };
} Mbarrier;

enum { COUNT_MASK = (1 << MBARRIER_COUNT_BITS) - 1, BYTES_MASK = (1 << 23) - 1 };

static uint64_t address_of(const UnitCall *call, uint32_t lanes) { return call->operands[0].u64[__builtin_ctz(lanes)]; }

static Mbarrier *find(const UnitCall *call, unsigned which, uint32_t lanes, uint64_t address) {
    return (Mbarrier *)unit_access(call, which, lanes, address, address, sizeof(Mbarrier));
}

void mbarrier_init(const UnitCall *call, uint32_t lanes) {
    uint64_t count = call->operands[1].u64[__builtin_ctz(lanes)] & COUNT_MASK;
    Mbarrier fresh = {.due = count & COUNT_MASK, .whole = count & COUNT_MASK};
    FOR_EACH_LANE (lane, lanes) {
        call->r->context.exchange->values[0].u32[lane] = (uint32_t)fresh.bits;
        call->r->context.exchange->values[1].u32[lane] = (uint32_t)(fresh.bits >> 32);
    }
    Mbarrier *barrier = find(call, UNIT_SITE_TARGET, lanes, address_of(call, lanes));
    if (barrier) *barrier = fresh;
    call->r->context.changed_memory = true;
}

static void change(Resident *r, Mbarrier *barrier, uint64_t address, uint64_t arrivals, uint64_t bytes,
                   uint64_t drops) {
    barrier->bytes = (barrier->bytes + bytes) & BYTES_MASK;
    barrier->whole = (barrier->whole - drops) & COUNT_MASK;
    barrier->due = (barrier->due - arrivals) & COUNT_MASK;
    r->context.changed_memory = true;
    if (barrier->due || barrier->bytes) return;
    barrier->due = barrier->whole;
    barrier->parity = !barrier->parity;
    r->cluster->events++;
    if (r->checker) check_phase_end(r->checker, address);
}

static Mbarrier *arrive_at(const UnitCall *call, uint32_t lanes, uint64_t address, Ordering ordering) {
    Mbarrier *barrier = find(call, UNIT_SITE_BARRIER, lanes, address);
    if (barrier && call->r->checker) check_phase_arrival(call->r->checker, call->warp, lanes, address, ordering);
    return barrier;
}

void mbarrier_update(const UnitCall *call, uint32_t lanes, uint64_t *results) {
    uint64_t address = address_of(call, lanes);
    Mbarrier *barrier = arrive_at(call, lanes, address, (Ordering)call->operands[4].u64[__builtin_ctz(lanes)]);
    const LaneValues *operands = call->operands;
    FOR_EACH_LANE (lane, barrier ? lanes : 0) {
        results[lane] = barrier->bits;
        change(call->r, barrier, address, operands[1].u64[lane], operands[2].u64[lane], operands[3].u64[lane]);
    }
}

void mbarrier_complete(const UnitCall *call, uint32_t lane, uint64_t barrier, uint32_t bytes, Ordering ordering) {
    Mbarrier *found = arrive_at(call, 1U << lane, barrier, ordering);
    if (found) change(call->r, found, barrier, 0, -(uint64_t)bytes, 0);
}

/* One that is not there holds nobody up. */
void mbarrier_test(const UnitCall *call, uint32_t lanes, uint64_t *results) {
    uint64_t address = address_of(call, lanes);
    const Mbarrier *barrier = find(call, UNIT_SITE_BARRIER, lanes, address);
    uint32_t passed = 0;
    FOR_EACH_LANE (lane, lanes) {
        results[lane] = !barrier || barrier->parity != call->operands[1].u64[lane] % 2;
        passed |= (uint32_t)results[lane] << lane;
    }
    if (barrier && passed && call->r->checker)
        check_phase_seen(call->r->checker, call->warp, passed, address,
                         (Ordering)call->operands[2].u64[__builtin_ctz(lanes)]);
}
