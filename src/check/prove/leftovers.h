/* leftovers.h - what can still be shown of single buffers, where following a block has fallen short. */
#ifndef HEDDLE_CHECK_PROVE_LEFTOVERS_H
#define HEDDLE_CHECK_PROVE_LEFTOVERS_H

#include "check/prove/analysis.h"

/* Completes an analysis that would cost too much: a buffer that the kernel only loads needs nothing but its bounds
 * tested, and all else is in doubt. false: not even that is known. */
bool settle_for_inputs(Analysis *analysis);
/* Of a complete analysis: judges by its strides alone each buffer in which threads were not shown to stay apart. */
void reconsider_buffers(Analysis *analysis);

#endif
