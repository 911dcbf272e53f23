/* host_side.h - the side of a copy that lies in the host's heap, stack or static storage. Needs the runtime's lock. */
#ifndef HEDDLE_RUNTIME_HOST_SIDE_H
#define HEDDLE_RUNTIME_HOST_SIDE_H

#include "check/host/calls.h"

/* Side 0 is the destination. true if its object is gone or too small: that is then reported, and the request is cut
 * down to what does the host no harm. */
bool host_side_check(TransferRequest *request, unsigned side, bool is_for_later);
/* For a copy whose call does not wait. CUDA has read a pageable source by then, unless a graph replays the copy. */
void host_side_note_queued(const Operation *copy, bool is_replayed);

#endif
