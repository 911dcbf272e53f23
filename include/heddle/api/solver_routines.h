/* solver_routines.h - cuSOLVER's dense routines. HEDDLE_SOLVER_x lists the parameters that the family x shares with its
 * _bufferSize: T is the type of its elements, and R the real type of the same precision. */
#ifndef HEDDLE_API_SOLVER_ROUTINES_H
#define HEDDLE_API_SOLVER_ROUTINES_H

/* clang-format off */
/* Calls X with the precision's letter, T, R, and the first letters of orthogonal and of symmetric routines. */
#define HEDDLE_SOLVER_EACH(X) \
    X(S, float, float, Sor, Ssy) X(D, double, double, Dor, Dsy) \
    X(C, cuComplex, float, Cun, Che) X(Z, cuDoubleComplex, double, Zun, Zhe)

#define HEDDLE_SOLVER_GENERAL(T) cusolverDnHandle_t handle, int m, int n, T *A, int lda
#define HEDDLE_SOLVER_TRIANGLE(T) cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, T *A, int lda
#define HEDDLE_SOLVER_GETRS(T) \
    cusolverDnHandle_t handle, cublasOperation_t trans, int n, int nrhs, const T *A, int lda, const int *devIpiv, T *B, int ldb
#define HEDDLE_SOLVER_POTRS(Factor, T) \
    cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, int nrhs, Factor *A, int lda, T *B, int ldb
#define HEDDLE_SOLVER_ORGQR(T, Tau) cusolverDnHandle_t handle, int m, int n, int k, T *A, int lda, const Tau *tau
#define HEDDLE_SOLVER_ORMQR(T, Product) \
    cusolverDnHandle_t handle, cublasSideMode_t side, cublasOperation_t trans, int m, int n, int k, const T *A, int lda, \
    const T *tau, Product *C, int ldc
#define HEDDLE_SOLVER_SYEV(T, R) cusolverDnHandle_t handle, cusolverEigMode_t jobz, cublasFillMode_t uplo, int n, T *A, int lda, R *W
#define HEDDLE_SOLVER_SYGV(T, R) \
    cusolverDnHandle_t handle, cusolverEigType_t itype, cusolverEigMode_t jobz, cublasFillMode_t uplo, int n, T *A, int lda, \
    T *B, int ldb, R *W
#define HEDDLE_SOLVER_SVD(T, R) int m, int n, T *A, int lda, R *S, T *U, int ldu, T *V, int ldv
#define HEDDLE_SOLVER_GESVD(T, R) cusolverDnHandle_t handle, signed char jobu, signed char jobvt, HEDDLE_SOLVER_SVD(T, R)
#define HEDDLE_SOLVER_GESVDJ(T, R) cusolverDnHandle_t handle, cusolverEigMode_t jobz, int econ, HEDDLE_SOLVER_SVD(T, R)
#define HEDDLE_SOLVER_GESVDJ_BATCHED(T, R) cusolverDnHandle_t handle, cusolverEigMode_t jobz, HEDDLE_SOLVER_SVD(T, R)
#define HEDDLE_SOLVER_WORK(T) T *work, int lwork, int *devInfo

/* Those with 64-bit sizes, which take their types as arguments. */
#define HEDDLE_SOLVER_X cusolverDnHandle_t handle, cusolverDnParams_t params
#define HEDDLE_SOLVER_TYPED(Void, name, ld) cudaDataType dataType##name, Void *name, int64_t ld
#define HEDDLE_SOLVER_XGETRF(Void) HEDDLE_SOLVER_X, int64_t m, int64_t n, HEDDLE_SOLVER_TYPED(Void, A, lda)
#define HEDDLE_SOLVER_XGEQRF(Void) HEDDLE_SOLVER_XGETRF(Void), cudaDataType dataTypeTau, Void *tau
#define HEDDLE_SOLVER_XPOTRF(Void) HEDDLE_SOLVER_X, cublasFillMode_t uplo, int64_t n, HEDDLE_SOLVER_TYPED(Void, A, lda)
#define HEDDLE_SOLVER_XSYEVD(Void) \
    HEDDLE_SOLVER_X, cusolverEigMode_t jobz, cublasFillMode_t uplo, int64_t n, HEDDLE_SOLVER_TYPED(Void, A, lda), \
    cudaDataType dataTypeW, Void *W
#define HEDDLE_SOLVER_XGESVD(Void) \
    HEDDLE_SOLVER_X, signed char jobu, signed char jobvt, int64_t m, int64_t n, HEDDLE_SOLVER_TYPED(Void, A, lda), \
    cudaDataType dataTypeS, Void *S, HEDDLE_SOLVER_TYPED(Void, U, ldu), HEDDLE_SOLVER_TYPED(Void, V, ldv)
#define HEDDLE_SOLVER_XGETRS \
    HEDDLE_SOLVER_X, cublasOperation_t trans, int64_t n, int64_t nrhs, HEDDLE_SOLVER_TYPED(const void, A, lda), \
    const int64_t *devIpiv, HEDDLE_SOLVER_TYPED(void, B, ldb), int *devInfo
#define HEDDLE_SOLVER_XPOTRS \
    HEDDLE_SOLVER_X, cublasFillMode_t uplo, int64_t n, int64_t nrhs, HEDDLE_SOLVER_TYPED(const void, A, lda), \
    HEDDLE_SOLVER_TYPED(void, B, ldb), int *devInfo
#define HEDDLE_SOLVER_XSIZES cudaDataType computeType, size_t *bytesOnDevice, size_t *bytesOnHost
#define HEDDLE_SOLVER_XWORK \
    cudaDataType computeType, void *bufferOnDevice, size_t bytesOnDevice, void *bufferOnHost, size_t bytesOnHost, int *devInfo

/* These call X with the name and the parameters of each function that tells the size of a workspace. */
#define HEDDLE_SOLVER_SIZES(X, P, T, R, o, s) \
    X(P##getrf, HEDDLE_SOLVER_GENERAL(T), int *lwork) X(P##geqrf, HEDDLE_SOLVER_GENERAL(T), int *lwork) \
    X(P##potrf, HEDDLE_SOLVER_TRIANGLE(T), int *lwork) X(P##potri, HEDDLE_SOLVER_TRIANGLE(T), int *lwork) \
    X(o##gqr, HEDDLE_SOLVER_ORGQR(T const, T), int *lwork) X(o##mqr, HEDDLE_SOLVER_ORMQR(T, T const), int *lwork) \
    X(s##evd, HEDDLE_SOLVER_SYEV(T const, R const), int *lwork) \
    X(s##evj, HEDDLE_SOLVER_SYEV(T const, R const), int *lwork, syevjInfo_t params) \
    X(s##evjBatched, HEDDLE_SOLVER_SYEV(T const, R const), int *lwork, syevjInfo_t params, int batchSize) \
    X(s##gvd, HEDDLE_SOLVER_SYGV(T const, R const), int *lwork) \
    X(s##gvj, HEDDLE_SOLVER_SYGV(T const, R const), int *lwork, syevjInfo_t params) \
    X(P##gesvd, cusolverDnHandle_t handle, int m, int n, int *lwork) \
    X(P##gesvdj, HEDDLE_SOLVER_GESVDJ(T const, R const), int *lwork, gesvdjInfo_t params) \
    X(P##gesvdjBatched, HEDDLE_SOLVER_GESVDJ_BATCHED(T const, R const), int *lwork, gesvdjInfo_t params, int batchSize)
#define HEDDLE_SOLVER_X_SIZES(X) \
    X(Xgetrf, HEDDLE_SOLVER_XGETRF(const void), HEDDLE_SOLVER_XSIZES) X(Xgeqrf, HEDDLE_SOLVER_XGEQRF(const void), HEDDLE_SOLVER_XSIZES) \
    X(Xpotrf, HEDDLE_SOLVER_XPOTRF(const void), HEDDLE_SOLVER_XSIZES) X(Xsyevd, HEDDLE_SOLVER_XSYEVD(const void), HEDDLE_SOLVER_XSIZES) \
    X(Xgesvd, HEDDLE_SOLVER_XGESVD(const void), HEDDLE_SOLVER_XSIZES)
/* clang-format on */

#endif
