/* precedents.h - a guarded launch, as the proof that later ones which must make the same accesses have nothing new to
 * find. Solvers and sparse codes launch a kernel on the same index arrays again and again, and timing loops on the very
 * same input. */
#ifndef HEDDLE_CHECK_PROVE_PRECEDENTS_H
#define HEDDLE_CHECK_PROVE_PRECEDENTS_H

#include "check/prove/proof.h"
#include "core/changes.h"

/* Those of one kernel. */
typedef struct Precedents Precedents;

Precedents *precedents_new(const CheckedKernel *kernel, Hasher *hasher);
void precedents_free(Precedents *precedents);
Precedents *prover_precedents(Prover *prover);
/* Before a launch is planned. */
void precedents_note_start(LaunchResult *result);
/* Keeps a guarded launch if it can serve. `nanoseconds` is what it took, or 0 if that is not known. */
void precedents_add(Precedents *precedents, const Launch *launch, const LaunchResult *result, uint64_t nanoseconds);

/* A proof of the whole launch, or NULL. It is good until the next call, and only for memory as it is
 * now. */
const Proof *prove_by_precedent(Precedents *precedents, const Launch *launch);
/* Likewise, if it must also compute the same values as one that followed the suspect among them. It then needs no
 * checks of values. */
const Proof *prove_by_identical(Precedents *precedents, const Launch *launch);

#endif
