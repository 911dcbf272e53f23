/* blas_routines.h - cuBLAS's routines. HEDDLE_BLAS_x lists the parameters of the family x: T is the type of its
 * elements, and a second type is that of a scalar or result that is always real. HEDDLE_BLAS_x_ALL(X) calls X for each
 * member, with its name less "cublas", its name in the Fortran BLAS, and those types. */
#ifndef HEDDLE_API_BLAS_ROUTINES_H
#define HEDDLE_API_BLAS_ROUTINES_H

#include "../../cuComplex.h"
#include "blas_types.h"
#include "common.h"

struct __half;

/* clang-format off */
#define HEDDLE_BLAS_REAL(X, name) X(S##name, s##name, float, float) X(D##name, d##name, double, double)
#define HEDDLE_BLAS_COMPLEX(X, name) X(C##name, c##name, cuComplex, float) X(Z##name, z##name, cuDoubleComplex, double)
#define HEDDLE_BLAS_EACH(X, name) HEDDLE_BLAS_REAL(X, name) HEDDLE_BLAS_COMPLEX(X, name)
/* For a family whose complex members have a real scalar, or not. */
#define HEDDLE_BLAS_SAME(X, name) \
    HEDDLE_BLAS_REAL(X, name) X(C##name, c##name, cuComplex, cuComplex) X(Z##name, z##name, cuDoubleComplex, cuDoubleComplex)

#define HEDDLE_BLAS_X(T) const T *x, int incx
#define HEDDLE_BLAS_Y(T) const T *y, int incy
#define HEDDLE_BLAS_A(T) const T *A, int lda
#define HEDDLE_BLAS_B(T) const T *B, int ldb
#define HEDDLE_BLAS_TRIANGLE cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag
#define HEDDLE_BLAS_PRODUCT cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k

#define HEDDLE_BLAS_AMAX(T, R) (cublasHandle_t handle, int n, HEDDLE_BLAS_X(T), int *result)
#define HEDDLE_BLAS_AMAX_ALL(X) \
    X(Isamax, isamax, float, float) X(Idamax, idamax, double, double) \
    X(Icamax, icamax, cuComplex, float) X(Izamax, izamax, cuDoubleComplex, double) \
    X(Isamin, isamin, float, float) X(Idamin, idamin, double, double) \
    X(Icamin, icamin, cuComplex, float) X(Izamin, izamin, cuDoubleComplex, double)
#define HEDDLE_BLAS_NORM(T, R) (cublasHandle_t handle, int n, HEDDLE_BLAS_X(T), R *result)
#define HEDDLE_BLAS_NORM_ALL(X) \
    HEDDLE_BLAS_REAL(X, asum) X(Scasum, scasum, cuComplex, float) X(Dzasum, dzasum, cuDoubleComplex, double) \
    HEDDLE_BLAS_REAL(X, nrm2) X(Scnrm2, scnrm2, cuComplex, float) X(Dznrm2, dznrm2, cuDoubleComplex, double)
#define HEDDLE_BLAS_DOT(T, R) (cublasHandle_t handle, int n, HEDDLE_BLAS_X(T), HEDDLE_BLAS_Y(T), T *result)
#define HEDDLE_BLAS_DOT_ALL(X) HEDDLE_BLAS_REAL(X, dot) HEDDLE_BLAS_COMPLEX(X, dotu) HEDDLE_BLAS_COMPLEX(X, dotc)
#define HEDDLE_BLAS_AXPY(T, R) (cublasHandle_t handle, int n, const T *alpha, HEDDLE_BLAS_X(T), T *y, int incy)
#define HEDDLE_BLAS_AXPY_ALL(X) HEDDLE_BLAS_EACH(X, axpy)
#define HEDDLE_BLAS_COPY(T, R) (cublasHandle_t handle, int n, HEDDLE_BLAS_X(T), T *y, int incy)
#define HEDDLE_BLAS_COPY_ALL(X) HEDDLE_BLAS_EACH(X, copy)
#define HEDDLE_BLAS_SWAP(T, R) (cublasHandle_t handle, int n, T *x, int incx, T *y, int incy)
#define HEDDLE_BLAS_SWAP_ALL(X) HEDDLE_BLAS_EACH(X, swap)
#define HEDDLE_BLAS_SCAL(T, R) (cublasHandle_t handle, int n, const R *alpha, T *x, int incx)
#define HEDDLE_BLAS_SCAL_ALL(X) \
    HEDDLE_BLAS_SAME(X, scal) X(Csscal, csscal, cuComplex, float) X(Zdscal, zdscal, cuDoubleComplex, double)
#define HEDDLE_BLAS_ROT(T, R) (cublasHandle_t handle, int n, T *x, int incx, T *y, int incy, const R *c, const R *s)
#define HEDDLE_BLAS_ROT_ALL(X) \
    HEDDLE_BLAS_REAL(X, rot) X(Csrot, csrot, cuComplex, float) X(Zdrot, zdrot, cuDoubleComplex, double)

#define HEDDLE_BLAS_GEMV(T, R) \
    (cublasHandle_t handle, cublasOperation_t trans, int m, int n, const T *alpha, HEDDLE_BLAS_A(T), HEDDLE_BLAS_X(T), \
     const T *beta, T *y, int incy)
#define HEDDLE_BLAS_GEMV_ALL(X) HEDDLE_BLAS_EACH(X, gemv)
#define HEDDLE_BLAS_GER(T, R) \
    (cublasHandle_t handle, int m, int n, const T *alpha, HEDDLE_BLAS_X(T), HEDDLE_BLAS_Y(T), T *A, int lda)
#define HEDDLE_BLAS_GER_ALL(X) HEDDLE_BLAS_REAL(X, ger) HEDDLE_BLAS_COMPLEX(X, geru) HEDDLE_BLAS_COMPLEX(X, gerc)
#define HEDDLE_BLAS_SYMV(T, R) \
    (cublasHandle_t handle, cublasFillMode_t uplo, int n, const T *alpha, HEDDLE_BLAS_A(T), HEDDLE_BLAS_X(T), \
     const T *beta, T *y, int incy)
#define HEDDLE_BLAS_SYMV_ALL(X) HEDDLE_BLAS_REAL(X, symv) HEDDLE_BLAS_COMPLEX(X, hemv)
#define HEDDLE_BLAS_SYR(T, R) \
    (cublasHandle_t handle, cublasFillMode_t uplo, int n, const R *alpha, HEDDLE_BLAS_X(T), T *A, int lda)
#define HEDDLE_BLAS_SYR_ALL(X) HEDDLE_BLAS_REAL(X, syr) HEDDLE_BLAS_COMPLEX(X, her)
#define HEDDLE_BLAS_SYR2(T, R) \
    (cublasHandle_t handle, cublasFillMode_t uplo, int n, const T *alpha, HEDDLE_BLAS_X(T), HEDDLE_BLAS_Y(T), T *A, int lda)
#define HEDDLE_BLAS_SYR2_ALL(X) HEDDLE_BLAS_REAL(X, syr2) HEDDLE_BLAS_COMPLEX(X, her2)
#define HEDDLE_BLAS_TRMV(T, R) (cublasHandle_t handle, HEDDLE_BLAS_TRIANGLE, int n, HEDDLE_BLAS_A(T), T *x, int incx)
#define HEDDLE_BLAS_TRMV_ALL(X) HEDDLE_BLAS_EACH(X, trmv) HEDDLE_BLAS_EACH(X, trsv)

#define HEDDLE_BLAS_GEMM(T, R) \
    (HEDDLE_BLAS_PRODUCT, const T *alpha, HEDDLE_BLAS_A(T), HEDDLE_BLAS_B(T), const T *beta, T *C, int ldc)
#define HEDDLE_BLAS_GEMM_ALL(X) HEDDLE_BLAS_EACH(X, gemm)
#define HEDDLE_BLAS_SYMM(T, R) \
    (cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, int m, int n, const T *alpha, \
     HEDDLE_BLAS_A(T), HEDDLE_BLAS_B(T), const T *beta, T *C, int ldc)
#define HEDDLE_BLAS_SYMM_ALL(X) HEDDLE_BLAS_EACH(X, symm) HEDDLE_BLAS_COMPLEX(X, hemm)
#define HEDDLE_BLAS_SYRK(T, R) \
    (cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k, const R *alpha, \
     HEDDLE_BLAS_A(T), const R *beta, T *C, int ldc)
#define HEDDLE_BLAS_SYRK_ALL(X) HEDDLE_BLAS_SAME(X, syrk) HEDDLE_BLAS_COMPLEX(X, herk)
#define HEDDLE_BLAS_SYR2K(T, R) \
    (cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k, const T *alpha, \
     HEDDLE_BLAS_A(T), HEDDLE_BLAS_B(T), const R *beta, T *C, int ldc)
#define HEDDLE_BLAS_SYR2K_ALL(X) HEDDLE_BLAS_SAME(X, syr2k) HEDDLE_BLAS_COMPLEX(X, her2k)
#define HEDDLE_BLAS_SOLVE(T) cublasHandle_t handle, cublasSideMode_t side, HEDDLE_BLAS_TRIANGLE, int m, int n, const T *alpha
#define HEDDLE_BLAS_TRSM(T, R) (HEDDLE_BLAS_SOLVE(T), HEDDLE_BLAS_A(T), T *B, int ldb)
#define HEDDLE_BLAS_TRSM_ALL(X) HEDDLE_BLAS_EACH(X, trsm)
#define HEDDLE_BLAS_TRMM(T, R) (HEDDLE_BLAS_SOLVE(T), HEDDLE_BLAS_A(T), HEDDLE_BLAS_B(T), T *C, int ldc)
#define HEDDLE_BLAS_TRMM_ALL(X) HEDDLE_BLAS_EACH(X, trmm)

/* The rest have no _v2 in their symbols. */

#define HEDDLE_BLAS_LIST(T, name, ld) const T *const name[], int ld
#define HEDDLE_BLAS_GEMV_BATCHED(T) \
    (cublasHandle_t handle, cublasOperation_t trans, int m, int n, const T *alpha, HEDDLE_BLAS_LIST(T, A, lda), \
     HEDDLE_BLAS_LIST(T, x, incx), const T *beta, T *const y[], int incy, int batchCount)
#define HEDDLE_BLAS_GEMV_STRIDED(T) \
    (cublasHandle_t handle, cublasOperation_t trans, int m, int n, const T *alpha, HEDDLE_BLAS_A(T), long long strideA, \
     HEDDLE_BLAS_X(T), long long stridex, const T *beta, T *y, int incy, long long stridey, int batchCount)
#define HEDDLE_BLAS_GEMM_BATCHED(T) \
    (HEDDLE_BLAS_PRODUCT, const T *alpha, HEDDLE_BLAS_LIST(T, A, lda), HEDDLE_BLAS_LIST(T, B, ldb), const T *beta, \
     T *const C[], int ldc, int batchCount)
#define HEDDLE_BLAS_GEMM_STRIDED(T) \
    (HEDDLE_BLAS_PRODUCT, const T *alpha, HEDDLE_BLAS_A(T), long long strideA, HEDDLE_BLAS_B(T), long long strideB, \
     const T *beta, T *C, int ldc, long long strideC, int batchCount)
#define HEDDLE_BLAS_TRSM_BATCHED(T) (HEDDLE_BLAS_SOLVE(T), HEDDLE_BLAS_LIST(T, A, lda), T *const B[], int ldb, int batchCount)
#define HEDDLE_BLAS_GEAM(T) \
    (cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, const T *alpha, \
     HEDDLE_BLAS_A(T), const T *beta, HEDDLE_BLAS_B(T), T *C, int ldc)
#define HEDDLE_BLAS_DGMM(T) \
    (cublasHandle_t handle, cublasSideMode_t side, int m, int n, HEDDLE_BLAS_A(T), HEDDLE_BLAS_X(T), T *C, int ldc)
#define HEDDLE_BLAS_GETRF(T) (cublasHandle_t handle, int n, T *const A[], int lda, int *P, int *info, int batchSize)
#define HEDDLE_BLAS_GETRS(T) \
    (cublasHandle_t handle, cublasOperation_t trans, int n, int nrhs, HEDDLE_BLAS_LIST(T, A, lda), const int *P, \
     T *const B[], int ldb, int *info, int batchSize)
#define HEDDLE_BLAS_GETRI(T) \
    (cublasHandle_t handle, int n, HEDDLE_BLAS_LIST(T, A, lda), const int *P, T *const C[], int ldc, int *info, int batchSize)
#define HEDDLE_BLAS_GELS(T) \
    (cublasHandle_t handle, cublasOperation_t trans, int m, int n, int nrhs, T *const A[], int lda, T *const C[], int ldc, \
     int *info, int *devInfoArray, int batchSize)

/* Those that take their types as arguments. Compute is cublasComputeType_t, or cudaDataType as it was before CUDA 11. */
#define HEDDLE_BLAS_TYPED(Pointer, name, ld) Pointer name, cudaDataType name##type, int ld
#define HEDDLE_BLAS_X_EX cublasHandle_t handle, int n, HEDDLE_BLAS_TYPED(const void *, x, incx)
#define HEDDLE_BLAS_RESULT_EX void *result, cudaDataType resultType, cudaDataType executionType
#define HEDDLE_BLAS_ALPHA_EX cublasHandle_t handle, int n, const void *alpha, cudaDataType alphaType
#define HEDDLE_BLAS_DOT_EX (HEDDLE_BLAS_X_EX, HEDDLE_BLAS_TYPED(const void *, y, incy), HEDDLE_BLAS_RESULT_EX)
#define HEDDLE_BLAS_NRM2_EX (HEDDLE_BLAS_X_EX, HEDDLE_BLAS_RESULT_EX)
#define HEDDLE_BLAS_SCAL_EX (HEDDLE_BLAS_ALPHA_EX, HEDDLE_BLAS_TYPED(void *, x, incx), cudaDataType executionType)
#define HEDDLE_BLAS_AXPY_EX \
    (HEDDLE_BLAS_ALPHA_EX, HEDDLE_BLAS_TYPED(const void *, x, incx), HEDDLE_BLAS_TYPED(void *, y, incy), \
     cudaDataType executionType)
#define HEDDLE_BLAS_SGEMM_EX \
    (HEDDLE_BLAS_PRODUCT, const float *alpha, HEDDLE_BLAS_TYPED(const void *, A, lda), \
     HEDDLE_BLAS_TYPED(const void *, B, ldb), const float *beta, HEDDLE_BLAS_TYPED(void *, C, ldc))
#define HEDDLE_BLAS_GEMM_EX(Compute) \
    (HEDDLE_BLAS_PRODUCT, const void *alpha, HEDDLE_BLAS_TYPED(const void *, A, lda), \
     HEDDLE_BLAS_TYPED(const void *, B, ldb), const void *beta, HEDDLE_BLAS_TYPED(void *, C, ldc), \
     Compute computeType, cublasGemmAlgo_t algo)
#define HEDDLE_BLAS_GEMM_BATCHED_EX(Compute) \
    (HEDDLE_BLAS_PRODUCT, const void *alpha, HEDDLE_BLAS_TYPED(const void *const *, A, lda), \
     HEDDLE_BLAS_TYPED(const void *const *, B, ldb), const void *beta, HEDDLE_BLAS_TYPED(void *const *, C, ldc), \
     int batchCount, Compute computeType, cublasGemmAlgo_t algo)
#define HEDDLE_BLAS_GEMM_STRIDED_EX(Compute) \
    (HEDDLE_BLAS_PRODUCT, const void *alpha, HEDDLE_BLAS_TYPED(const void *, A, lda), long long strideA, \
     HEDDLE_BLAS_TYPED(const void *, B, ldb), long long strideB, const void *beta, HEDDLE_BLAS_TYPED(void *, C, ldc), \
     long long strideC, int batchCount, Compute computeType, cublasGemmAlgo_t algo)
/* clang-format on */

#endif
