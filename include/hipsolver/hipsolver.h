/* hipsolver.h - hipSOLVER, as other names for cuSOLVER: NVIDIA's on a GPU, else heddle's. So it is compatible in source
 * only. */
#ifndef HEDDLE_HIPSOLVER_H
#define HEDDLE_HIPSOLVER_H

#ifdef __HEDDLE__
#pragma GCC system_header
#endif

#include "../hip/hip_complex.h"
#include "../hip/hip_runtime_api.h"
#include "../hipblas/hipblas.h"

#include <cusolverDn.h>

#include "../heddle/api/hipsolver_names.h"

#ifdef HEDDLE_SOLVER_LACKING
#define HEDDLE_HIPSOLVER_LACKS(name)                                                                                   \
    HEDDLE_API cusolverStatus_t hipsolverDn##name(HEDDLE_UNREAD) __asm__("cusolverDn" #name);
HEDDLE_SOLVER_LACKING(HEDDLE_HIPSOLVER_LACKS)
#endif

typedef cusolverDnHandle_t hipsolverHandle_t;
typedef cublasOperation_t hipsolverOperation_t;
typedef cublasFillMode_t hipsolverFillMode_t;
typedef cublasSideMode_t hipsolverSideMode_t;
typedef syevjInfo_t hipsolverSyevjInfo_t;
typedef gesvdjInfo_t hipsolverGesvdjInfo_t;

#define HIPSOLVER_OP_N CUBLAS_OP_N
#define HIPSOLVER_OP_T CUBLAS_OP_T
#define HIPSOLVER_OP_C CUBLAS_OP_C
#define HIPSOLVER_FILL_MODE_LOWER CUBLAS_FILL_MODE_LOWER
#define HIPSOLVER_FILL_MODE_UPPER CUBLAS_FILL_MODE_UPPER
#define HIPSOLVER_SIDE_LEFT CUBLAS_SIDE_LEFT
#define HIPSOLVER_SIDE_RIGHT CUBLAS_SIDE_RIGHT

/* cuSOLVER never gives these. */
#define HIPSOLVER_STATUS_HANDLE_IS_NULLPTR ((hipsolverStatus_t)13)
#define HIPSOLVER_STATUS_INVALID_ENUM ((hipsolverStatus_t)14)
#define HIPSOLVER_STATUS_UNKNOWN ((hipsolverStatus_t)15)

/* The rest is hipSOLVER's own interface, which has no Dn in its names. */
#define hipsolverCreate cusolverDnCreate
#define hipsolverDestroy cusolverDnDestroy
#define hipsolverSetStream cusolverDnSetStream
#define hipsolverGetStream cusolverDnGetStream
#define hipsolverCreateSyevjInfo cusolverDnCreateSyevjInfo
#define hipsolverDestroySyevjInfo cusolverDnDestroySyevjInfo
#define hipsolverCreateGesvdjInfo cusolverDnCreateGesvdjInfo
#define hipsolverDestroyGesvdjInfo cusolverDnDestroyGesvdjInfo
#define hipsolverXsyevjSetTolerance cusolverDnXsyevjSetTolerance
#define hipsolverXsyevjSetMaxSweeps cusolverDnXsyevjSetMaxSweeps
#define hipsolverXsyevjSetSortEig cusolverDnXsyevjSetSortEig
#define hipsolverXsyevjGetResidual cusolverDnXsyevjGetResidual
#define hipsolverXsyevjGetSweeps cusolverDnXsyevjGetSweeps
#define hipsolverXgesvdjSetTolerance cusolverDnXgesvdjSetTolerance
#define hipsolverXgesvdjSetMaxSweeps cusolverDnXgesvdjSetMaxSweeps
#define hipsolverXgesvdjSetSortEig cusolverDnXgesvdjSetSortEig
#define hipsolverXgesvdjGetResidual cusolverDnXgesvdjGetResidual
#define hipsolverXgesvdjGetSweeps cusolverDnXgesvdjGetSweeps

#include "../heddle/api/solver_routines.h"

/* Its sizes of workspaces are in bytes, and cuSOLVER's are in elements. */
static inline hipsolverStatus_t heddle_solver_bytes(hipsolverStatus_t status, int *lwork, size_t element_size) {
    if (status == CUSOLVER_STATUS_SUCCESS) *lwork *= (int)element_size;
    return status;
}

/* clang-format off */
#define HEDDLE_UNWRAP(...) __VA_ARGS__
#define HEDDLE_HIPSOLVER(name) static inline hipsolverStatus_t hipsolver##name
#define HEDDLE_HIPSOLVER_ELEMENTS work, lwork / (int)sizeof *work
/* These three take lists in brackets. A `last` one is empty, or begins with a comma. */
#define HEDDLE_HIPSOLVER_SIZE(name, T, parameters, arguments, last_parameters, last_arguments) \
    HEDDLE_HIPSOLVER(name##_bufferSize)(HEDDLE_UNWRAP parameters, int *lwork HEDDLE_UNWRAP last_parameters) { \
        return heddle_solver_bytes(cusolverDn##name##_bufferSize(HEDDLE_UNWRAP arguments, lwork HEDDLE_UNWRAP last_arguments), \
                                   lwork, sizeof(T)); \
    }
#define HEDDLE_HIPSOLVER_BOTH(name, T, parameters, arguments, last_parameters, last_arguments) \
    HEDDLE_HIPSOLVER_SIZE(name, T, parameters, arguments, last_parameters, last_arguments) \
    HEDDLE_HIPSOLVER(name)(HEDDLE_UNWRAP parameters, HEDDLE_SOLVER_WORK(T) HEDDLE_UNWRAP last_parameters) { \
        return cusolverDn##name(HEDDLE_UNWRAP arguments, HEDDLE_HIPSOLVER_ELEMENTS, devInfo HEDDLE_UNWRAP last_arguments); \
    }
#define HEDDLE_HIPSOLVER_NO_WORK(name, T, parameters, arguments) \
    HEDDLE_HIPSOLVER(name##_bufferSize)(HEDDLE_UNWRAP parameters, int *lwork) { return *lwork = 0, CUSOLVER_STATUS_SUCCESS; } \
    HEDDLE_HIPSOLVER(name)(HEDDLE_UNWRAP parameters, HEDDLE_SOLVER_WORK(T)) { \
        return cusolverDn##name(HEDDLE_UNWRAP arguments, devInfo); \
    }

#define HEDDLE_HIPSOLVER_ROUTINES(P, T, R, o, s) \
    HEDDLE_HIPSOLVER_SIZE(P##getrf, T, (HEDDLE_SOLVER_GENERAL(T)), (handle, m, n, A, lda), (), ()) \
    HEDDLE_HIPSOLVER(P##getrf)(HEDDLE_SOLVER_GENERAL(T), T *work, int lwork, int *devIpiv, int *devInfo) { \
        return cusolverDn##P##getrf(handle, m, n, A, lda, work, devIpiv, devInfo); \
    } \
    HEDDLE_HIPSOLVER_SIZE(P##geqrf, T, (HEDDLE_SOLVER_GENERAL(T)), (handle, m, n, A, lda), (), ()) \
    HEDDLE_HIPSOLVER(P##geqrf)(HEDDLE_SOLVER_GENERAL(T), T *tau, HEDDLE_SOLVER_WORK(T)) { \
        return cusolverDn##P##geqrf(handle, m, n, A, lda, tau, HEDDLE_HIPSOLVER_ELEMENTS, devInfo); \
    } \
    HEDDLE_HIPSOLVER_SIZE(P##gesvd, T, (hipsolverHandle_t handle, signed char jobu, signed char jobvt, int m, int n), \
                          (handle, m, n), (), ()) \
    HEDDLE_HIPSOLVER(P##gesvd)(HEDDLE_SOLVER_GESVD(T, R), T *work, int lwork, R *rwork, int *devInfo) { \
        return cusolverDn##P##gesvd(handle, jobu, jobvt, m, n, A, lda, S, U, ldu, V, ldv, HEDDLE_HIPSOLVER_ELEMENTS, rwork, devInfo); \
    } \
    HEDDLE_HIPSOLVER_NO_WORK(P##getrs, T, (HEDDLE_SOLVER_GETRS(T)), (handle, trans, n, nrhs, A, lda, devIpiv, B, ldb)) \
    HEDDLE_HIPSOLVER_NO_WORK(P##potrs, T, (HEDDLE_SOLVER_POTRS(T, T)), (handle, uplo, n, nrhs, A, lda, B, ldb)) \
    HEDDLE_HIPSOLVER_BOTH(P##potrf, T, (HEDDLE_SOLVER_TRIANGLE(T)), (handle, uplo, n, A, lda), (), ()) \
    HEDDLE_HIPSOLVER_BOTH(P##potri, T, (HEDDLE_SOLVER_TRIANGLE(T)), (handle, uplo, n, A, lda), (), ()) \
    HEDDLE_HIPSOLVER_BOTH(o##gqr, T, (HEDDLE_SOLVER_ORGQR(T, T)), (handle, m, n, k, A, lda, tau), (), ()) \
    HEDDLE_HIPSOLVER_BOTH(o##mqr, T, (HEDDLE_SOLVER_ORMQR(T, T)), (handle, side, trans, m, n, k, A, lda, tau, C, ldc), (), ()) \
    HEDDLE_HIPSOLVER_BOTH(s##evd, T, (HEDDLE_SOLVER_SYEV(T, R)), (handle, jobz, uplo, n, A, lda, W), (), ()) \
    HEDDLE_HIPSOLVER_BOTH(s##evj, T, (HEDDLE_SOLVER_SYEV(T, R)), (handle, jobz, uplo, n, A, lda, W), \
                          (, syevjInfo_t params), (, params)) \
    HEDDLE_HIPSOLVER_BOTH(s##evjBatched, T, (HEDDLE_SOLVER_SYEV(T, R)), (handle, jobz, uplo, n, A, lda, W), \
                          (, syevjInfo_t params, int count), (, params, count)) \
    HEDDLE_HIPSOLVER_BOTH(s##gvd, T, (HEDDLE_SOLVER_SYGV(T, R)), (handle, itype, jobz, uplo, n, A, lda, B, ldb, W), (), ()) \
    HEDDLE_HIPSOLVER_BOTH(s##gvj, T, (HEDDLE_SOLVER_SYGV(T, R)), (handle, itype, jobz, uplo, n, A, lda, B, ldb, W), \
                          (, syevjInfo_t params), (, params)) \
    HEDDLE_HIPSOLVER_BOTH(P##gesvdj, T, (HEDDLE_SOLVER_GESVDJ(T, R)), (handle, jobz, econ, m, n, A, lda, S, U, ldu, V, ldv), \
                          (, gesvdjInfo_t params), (, params))
/* hipSOLVER's routines take sizes and workspaces that cuSOLVER's do without. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
HEDDLE_SOLVER_EACH(HEDDLE_HIPSOLVER_ROUTINES)
#pragma GCC diagnostic pop
/* clang-format on */

#endif
