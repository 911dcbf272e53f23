/* waves.h - collectives over AMD's wavefronts of 64 lanes, which are marked MOD_WAVE. Warps 2k and 2k + 1 make one.
 * Lanes always stop at such a collective, and the scheduler completes the earliest at which a wavefront waits.
 * A shuffle's selector is a lane of the wavefront, plus WAVE_SIZE if its delta or XOR mask was that or more. A ballot's
 * second result is its upper half. */
#ifndef HEDDLE_IR_WAVES_H
#define HEDDLE_IR_WAVES_H

#include "ir/ir.h"

enum { WAVE_SIZE = 2 * WARP_SIZE };
enum { BALLOT_IS_CUT = 1 }; /* the index of a ballot whose upper half the program drops */

/* Once the blocks are ordered: marks the ballots that are cut, and makes a wavefront meet at the end of each turn of a
 * loop with a collective in it, so that "earliest" never compares different turns. false: `error` says why not. */
bool prepare_waves(Module *module, Function *function, Text *error);

#endif
