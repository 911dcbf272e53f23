/* transfer.h - checks a copy or a memset, enqueues it, and waits as far as CUDA promises to. */
#ifndef HEDDLE_RUNTIME_TRANSFER_H
#define HEDDLE_RUNTIME_TRANSFER_H

#include "check/host/calls.h"
#include "runtime/stream.h"

/* A call that is given one succeeds, whatever its other arguments are. */
static inline bool extent_is_empty(Extent extent) { return !extent.width || !extent.height || !extent.depth; }

/* Enqueues it, or captures it. */
cudaError_t transfer_request(TransferRequest request);
cudaError_t transfer_in_stream(TransferRequest request, Stream *stream);
/* For an allocating call. CUDA 12's guide lists those as implicit synchronisation, and programs rely on it this far:
 * an earlier cudaMemcpy from pageable memory has arrived. */
void transfer_settle_uploads(void);
/* Only checks it, for a node of a graph, and fills in `kept`. */
cudaError_t transfer_validate(TransferRequest *request);

#endif
