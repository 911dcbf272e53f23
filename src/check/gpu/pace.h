/* pace.h - what a kernel's launches have cost the host so far. A GPU runs a small launch in a few microseconds, so its
 * proof, or a wait to learn whether it needs a trace, can take far longer than the checks that it would save.
 * Whichever way is chosen, the findings are the same. */
#ifndef HEDDLE_CHECK_GPU_PACE_H
#define HEDDLE_CHECK_GPU_PACE_H

#include "check/prove/proof.h"

/* Times are in nanoseconds. */
typedef struct {
    uint64_t all_proofs, recent_proof;
    double steps_per_thread; /* by the latest proof, or 0 if it could not tell */
    unsigned unproved;       /* launches since that proof */
    uint64_t started;        /* the launch that may be repeated */
    unsigned brief_launches;
    uint64_t brief_threads; /* the most that one of those had */
} Pace;

/* As prove_launch, but NULL if guards would take less time. */
const Proof *pace_prove(Pace *pace, Prover *prover, const Launch *launch);

/* Around a launch that may be repeated. */
void pace_note_start(Pace *pace);
void pace_note_end(Pace *pace, const Launch *launch);
/* Whether many launches of this size were over as soon as the host could hear of it. */
bool pace_is_brisk(const Pace *pace, const Launch *launch);

#endif
