/* independence.h - whether the lanes of a warp may run one after another from each barrier to the next, with the same
 * result as when they run in step. */
#ifndef HEDDLE_IR_INDEPENDENCE_H
#define HEDDLE_IR_INDEPENDENCE_H

#include "ir/divergence.h"

/* `whole` is the analysis of whole warps under `model`. The origins in `race_free` are known to have no races. */
bool lanes_are_independent(Module *module, const Function *kernel, const WarpModel *model, const Divergence *whole,
                           OriginSet race_free);

#endif
