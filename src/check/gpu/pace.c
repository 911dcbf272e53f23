#include "check/gpu/pace.h"

#include "check/gpu/device/layout.h"
#include "os/clock.h"

/* Each other way needs another variant, which the driver must compile. */
enum { MIN_PROVING_NANOSECONDS = 50000000, MIN_BRIEF_LAUNCHES = 64 };
enum { LAUNCHES_PER_PROOF = 64, BRIEF_NANOSECONDS = 40000 };
/* What a launch takes with all its guards. */
enum { GUARDED_NANOSECONDS = 30000, GUARDED_STEPS_PER_NANOSECOND = 100 };

static uint64_t threads_of(const Launch *launch) { return dim3_volume(launch->grid) * dim3_volume(launch->block); }

/* Only a proof tells other streams the exact bytes, and tells any number of blocks apart. */
static bool guards_are_quicker(const Pace *pace, const Launch *launch) {
    if (pace->all_proofs < MIN_PROVING_NANOSECONDS || !pace->steps_per_thread || launch->concurrent ||
        dim3_volume(launch->grid) >> MAX_BLOCK_BITS)
        return false;
    double steps = pace->steps_per_thread * (double)threads_of(launch);
    return 2 * (GUARDED_NANOSECONDS + steps / GUARDED_STEPS_PER_NANOSECOND) < (double)pace->recent_proof;
}

const Proof *pace_prove(Pace *pace, Prover *prover, const Launch *launch) {
    if (guards_are_quicker(pace, launch) && ++pace->unproved < LAUNCHES_PER_PROOF) return NULL;
    uint64_t start = clock_nanoseconds();
    const Proof *proof = prove_launch(prover, launch);
    uint64_t taken = clock_nanoseconds() - start;
    /* One slow proof says little, since the next launch may well reuse it. */
    pace->recent_proof = MIN(taken, 2 * pace->recent_proof + GUARDED_NANOSECONDS / 8);
    pace->all_proofs += pace->recent_proof;
    pace->steps_per_thread = proof && proof->is_brief ? proof->work / (double)threads_of(launch) : 0;
    pace->unproved = 0;
    return proof;
}

void pace_note_start(Pace *pace) { pace->started = clock_nanoseconds(); }

void pace_note_end(Pace *pace, const Launch *launch) {
    if (clock_nanoseconds() - pace->started < BRIEF_NANOSECONDS) {
        pace->brief_launches = MIN(pace->brief_launches + 1, MIN_BRIEF_LAUNCHES);
        pace->brief_threads = MAX(pace->brief_threads, threads_of(launch));
    } else if (pace->brief_launches && threads_of(launch) <= pace->brief_threads) {
        pace->brief_launches--;
    }
}

bool pace_is_brisk(const Pace *pace, const Launch *launch) {
    return pace->brief_launches == MIN_BRIEF_LAUNCHES && threads_of(launch) <= pace->brief_threads;
}
