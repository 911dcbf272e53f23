/* library_work.h - the runtime's own side of library.h. */
#ifndef HEDDLE_RUNTIME_LIBRARY_WORK_H
#define HEDDLE_RUNTIME_LIBRARY_WORK_H

#include "core/operation.h"
#include "runtime/library.h"

/* Needs the lock. */
cudaError_t library_submit(const LibraryCall *call);
/* Runs an OPERATION_LIBRARY on the device's thread. The result is a sticky error. */
cudaError_t library_run(const Operation *operation);

#endif
