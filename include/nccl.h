/* nccl.h - NCCL's names. heddle lacks the library: a program can be built with it, and a call ends the run. */
#ifndef HEDDLE_NCCL_H
#define HEDDLE_NCCL_H

#ifdef __HEDDLE__
#pragma GCC system_header
#endif

#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "cuda_runtime.h"

#define NCCL_MAJOR 2
#define NCCL_MINOR 12
#define NCCL_PATCH 0
#define NCCL_VERSION(major, minor, patch)                                                                              \
    ((major) * ((major) <= 2 && (minor) <= 8 ? 1000 : 10000) + (minor) * 100 + (patch))
#define NCCL_VERSION_CODE NCCL_VERSION(NCCL_MAJOR, NCCL_MINOR, NCCL_PATCH)
#define NCCL_UNIQUE_ID_BYTES 128

typedef struct ncclComm *ncclComm_t;

typedef struct {
    char internal[NCCL_UNIQUE_ID_BYTES];
} ncclUniqueId;

typedef enum {
    ncclSuccess,
    ncclUnhandledCudaError,
    ncclSystemError,
    ncclInternalError,
    ncclInvalidArgument,
    ncclInvalidUsage,
    ncclRemoteError,
    ncclInProgress,
    ncclNumResults
} ncclResult_t;

typedef enum { ncclSum, ncclProd, ncclMax, ncclMin, ncclAvg, ncclNumOps } ncclRedOp_t;
typedef enum { ncclScalarDevice, ncclScalarHostImmediate } ncclScalarResidence_t;

typedef enum {
    ncclInt8,
    ncclUint8,
    ncclInt32,
    ncclUint32,
    ncclInt64,
    ncclUint64,
    ncclFloat16,
    ncclFloat32,
    ncclFloat64,
    ncclBfloat16,
    ncclNumTypes,
    ncclChar = ncclInt8,
    ncclInt = ncclInt32,
    ncclHalf = ncclFloat16,
    ncclFloat = ncclFloat32,
    ncclDouble = ncclFloat64
} ncclDataType_t;

HEDDLE_API const char *ncclGetErrorString(ncclResult_t result);
HEDDLE_API const char *ncclGetLastError(ncclComm_t comm);

/* clang-format off */
#define HEDDLE_NCCL_LACKING(X) \
    X(AllGather) X(AllReduce) X(Bcast) X(Broadcast) X(CommAbort) X(CommCount) X(CommCuDevice) X(CommDestroy) \
    X(CommFinalize) X(CommGetAsyncError) X(CommInitAll) X(CommInitRank) X(CommUserRank) X(GetUniqueId) X(GetVersion) \
    X(GroupEnd) X(GroupStart) X(Recv) X(RedOpCreatePreMulSum) X(RedOpDestroy) X(Reduce) X(ReduceScatter) X(Send)
/* clang-format on */

#define HEDDLE_NCCL_LACKS(name) HEDDLE_API ncclResult_t nccl##name(HEDDLE_UNREAD);
HEDDLE_NCCL_LACKING(HEDDLE_NCCL_LACKS)

#endif
