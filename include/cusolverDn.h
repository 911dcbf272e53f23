/* cusolverDn.h - cuSOLVER's dense factorisations. On the CPU they stand on the LAPACK in OpenBLAS. */
#ifndef HEDDLE_CUSOLVER_DN_H
#define HEDDLE_CUSOLVER_DN_H

#ifdef __HEDDLE__
#pragma GCC system_header
#endif

#include "cublas_v2.h"
#include "cusolver_common.h"
#include "heddle/api/solver_lacking.h"
#include "heddle/api/solver_routines.h"

#include <stdio.h>

#define HEDDLE_SOLVER(name) HEDDLE_API cusolverStatus_t cusolverDn##name

/* clang-format off */
HEDDLE_SOLVER(Create)(cusolverDnHandle_t *handle);
HEDDLE_SOLVER(Destroy)(cusolverDnHandle_t handle);
HEDDLE_SOLVER(SetStream)(cusolverDnHandle_t handle, cudaStream_t stream);
HEDDLE_SOLVER(GetStream)(cusolverDnHandle_t handle, cudaStream_t *stream);
HEDDLE_SOLVER(CreateParams)(cusolverDnParams_t *params);
HEDDLE_SOLVER(DestroyParams)(cusolverDnParams_t params);
HEDDLE_SOLVER(SetAdvOptions)(cusolverDnParams_t params, cusolverDnFunction_t function, cusolverAlgMode_t algo);

#define HEDDLE_SOLVER_JACOBI(Name, name) \
    HEDDLE_SOLVER(Create##Name##Info)(name##Info_t *info); \
    HEDDLE_SOLVER(Destroy##Name##Info)(name##Info_t info); \
    HEDDLE_SOLVER(X##name##SetTolerance)(name##Info_t info, double tolerance); \
    HEDDLE_SOLVER(X##name##SetMaxSweeps)(name##Info_t info, int sweeps); \
    HEDDLE_SOLVER(X##name##SetSortEig)(name##Info_t info, int sorts); \
    HEDDLE_SOLVER(X##name##GetResidual)(cusolverDnHandle_t handle, name##Info_t info, double *residual); \
    HEDDLE_SOLVER(X##name##GetSweeps)(cusolverDnHandle_t handle, name##Info_t info, int *sweeps)
HEDDLE_SOLVER_JACOBI(Syevj, syevj);
HEDDLE_SOLVER_JACOBI(Gesvdj, gesvdj);

#define HEDDLE_SOLVER_SIZE(name, ...) HEDDLE_SOLVER(name##_bufferSize)(__VA_ARGS__);
#define HEDDLE_SOLVER_DECLARE(P, T, R, o, s) \
    HEDDLE_SOLVER_SIZES(HEDDLE_SOLVER_SIZE, P, T, R, o, s) \
    HEDDLE_SOLVER(P##getrf)(HEDDLE_SOLVER_GENERAL(T), T *work, int *devIpiv, int *devInfo); \
    HEDDLE_SOLVER(P##getrs)(HEDDLE_SOLVER_GETRS(T), int *devInfo); \
    HEDDLE_SOLVER(P##potrf)(HEDDLE_SOLVER_TRIANGLE(T), HEDDLE_SOLVER_WORK(T)); \
    HEDDLE_SOLVER(P##potri)(HEDDLE_SOLVER_TRIANGLE(T), HEDDLE_SOLVER_WORK(T)); \
    HEDDLE_SOLVER(P##potrs)(HEDDLE_SOLVER_POTRS(const T, T), int *devInfo); \
    HEDDLE_SOLVER(P##potrfBatched)(HEDDLE_SOLVER_TRIANGLE(T *), int *devInfo, int batchSize); \
    HEDDLE_SOLVER(P##potrsBatched)(HEDDLE_SOLVER_POTRS(T *, T *), int *devInfo, int batchSize); \
    HEDDLE_SOLVER(P##geqrf)(HEDDLE_SOLVER_GENERAL(T), T *tau, HEDDLE_SOLVER_WORK(T)); \
    HEDDLE_SOLVER(o##gqr)(HEDDLE_SOLVER_ORGQR(T, T), HEDDLE_SOLVER_WORK(T)); \
    HEDDLE_SOLVER(o##mqr)(HEDDLE_SOLVER_ORMQR(T, T), HEDDLE_SOLVER_WORK(T)); \
    HEDDLE_SOLVER(s##evd)(HEDDLE_SOLVER_SYEV(T, R), HEDDLE_SOLVER_WORK(T)); \
    HEDDLE_SOLVER(s##evj)(HEDDLE_SOLVER_SYEV(T, R), HEDDLE_SOLVER_WORK(T), syevjInfo_t params); \
    HEDDLE_SOLVER(s##evjBatched)(HEDDLE_SOLVER_SYEV(T, R), HEDDLE_SOLVER_WORK(T), syevjInfo_t params, int batchSize); \
    HEDDLE_SOLVER(s##gvd)(HEDDLE_SOLVER_SYGV(T, R), HEDDLE_SOLVER_WORK(T)); \
    HEDDLE_SOLVER(s##gvj)(HEDDLE_SOLVER_SYGV(T, R), HEDDLE_SOLVER_WORK(T), syevjInfo_t params); \
    HEDDLE_SOLVER(P##gesvd)(HEDDLE_SOLVER_GESVD(T, R), T *work, int lwork, R *rwork, int *devInfo); \
    HEDDLE_SOLVER(P##gesvdj)(HEDDLE_SOLVER_GESVDJ(T, R), HEDDLE_SOLVER_WORK(T), gesvdjInfo_t params); \
    HEDDLE_SOLVER(P##gesvdjBatched)(HEDDLE_SOLVER_GESVDJ_BATCHED(T, R), HEDDLE_SOLVER_WORK(T), gesvdjInfo_t params, int batchSize);
HEDDLE_SOLVER_EACH(HEDDLE_SOLVER_DECLARE)

HEDDLE_SOLVER_X_SIZES(HEDDLE_SOLVER_SIZE)
HEDDLE_SOLVER(Xgetrf)(HEDDLE_SOLVER_XGETRF(void), int64_t *devIpiv, HEDDLE_SOLVER_XWORK);
HEDDLE_SOLVER(Xgetrs)(HEDDLE_SOLVER_XGETRS);
HEDDLE_SOLVER(Xpotrf)(HEDDLE_SOLVER_XPOTRF(void), HEDDLE_SOLVER_XWORK);
HEDDLE_SOLVER(Xpotrs)(HEDDLE_SOLVER_XPOTRS);
HEDDLE_SOLVER(Xgeqrf)(HEDDLE_SOLVER_XGEQRF(void), HEDDLE_SOLVER_XWORK);
HEDDLE_SOLVER(Xsyevd)(HEDDLE_SOLVER_XSYEVD(void), HEDDLE_SOLVER_XWORK);
HEDDLE_SOLVER(Xgesvd)(HEDDLE_SOLVER_XGESVD(void), HEDDLE_SOLVER_XWORK);
/* clang-format on */

#define HEDDLE_SOLVER_LACKS(name) HEDDLE_SOLVER(name)(HEDDLE_UNREAD);
HEDDLE_SOLVER_LACKING(HEDDLE_SOLVER_LACKS)

#endif
