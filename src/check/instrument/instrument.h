/* instrument.h - puts the checks into a function whose blocks are ordered. It adds instructions, never blocks, and
 * leaves the lowering of OP_GUARD and OP_USE to each back end.
 *
 * A guard comes before each access. Its first result says which lanes may go on, and with taint tracking a load's guard
 * also gives the taint of each element. OP_USE reports the lanes whose taint says undefined. If it is also given a
 * value and an address, it is for one element of the store at its site, and any taint counts. */
#ifndef HEDDLE_CHECK_INSTRUMENT_INSTRUMENT_H
#define HEDDLE_CHECK_INSTRUMENT_INSTRUMENT_H

#include "check/exchange.h"
#include "check/following.h"
#include "check/instrument/pipeline.h"

/* A guard's sources. */
enum {
    GUARD_ADDRESS,
    GUARD_ANCHOR, /* an address in the object that the pointer came from */
    GUARD_ADDRESS_TAINT,
    GUARD_VALUES, /* from here on, each value stored and then its taint */
};

/* A shuffle's `index`, and its site's. */
enum {
    SHUFFLE_NAMES_WARP = 1,    /* its mask is always all 32 lanes */
    SHUFFLE_TAINTS_ABSENT = 2, /* with no trace, it taints what comes from a lane that took no part */
};

static inline bool names_whole_warp(const Inst *collective) {
    return !collective->sources[0].reg && (uint32_t)collective->sources[0].bits == UINT32_MAX;
}

/* Anything below is a size or an offset; no allocation lies so low. */
#define MIN_POINTER (1ULL << 36)

/* A GPU looks at stored values in the guard, so there a proved store keeps one, with SITE_IS_PROVED, if its value could
 * be tainted. What a proved access loads is untainted. */
void instrument(Module *module, Function *function, const PassOptions *options);
/* For the prover: only gives the accesses their sites, with the flags that bear on races. */
void describe_accesses(Module *module, Function *function);

#endif
