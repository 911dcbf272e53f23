/* lacking.c - a library that build files find in place of NVIDIA's NCCL, and that refuses each call by name. */
#include "api/maths/calls.h"
#include "nccl.h"

#define LACKS_IN_NCCL(name) LIBRARY_LACKS(nccl##name, ncclInvalidUsage)
HEDDLE_NCCL_LACKING(LACKS_IN_NCCL)

const char *ncclGetErrorString(ncclResult_t result) {
    return result == ncclSuccess ? "no error" : "heddle does not have NCCL";
}

const char *ncclGetLastError(ncclComm_t comm) {
    (void)comm;
    return ncclGetErrorString(ncclInvalidUsage);
}
