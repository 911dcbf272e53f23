/* cublas_api.h - cuBLAS's functions, by the names of their symbols. */
#ifndef HEDDLE_CUBLAS_API_H
#define HEDDLE_CUBLAS_API_H

#ifdef __HEDDLE__
#pragma GCC system_header
#endif

#define CUBLAS_API_H_ /* NVIDIA's samples test for it */

#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "heddle/api/blas_lacking.h"
#include "heddle/api/blas_routines.h"

#include <stdint.h>

#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 0
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION (CUBLAS_VER_MAJOR * 10000 + CUBLAS_VER_MINOR * 100 + CUBLAS_VER_PATCH)

#define HEDDLE_BLAS(name) HEDDLE_API cublasStatus_t cublas##name

HEDDLE_BLAS(Create_v2)(cublasHandle_t *handle);
HEDDLE_BLAS(Destroy_v2)(cublasHandle_t handle);
HEDDLE_BLAS(GetVersion_v2)(cublasHandle_t handle, int *version);
HEDDLE_BLAS(GetProperty)(libraryPropertyType type, int *value);
HEDDLE_BLAS(SetStream_v2)(cublasHandle_t handle, cudaStream_t stream);
HEDDLE_BLAS(GetStream_v2)(cublasHandle_t handle, cudaStream_t *stream);
HEDDLE_BLAS(SetPointerMode_v2)(cublasHandle_t handle, cublasPointerMode_t mode);
HEDDLE_BLAS(GetPointerMode_v2)(cublasHandle_t handle, cublasPointerMode_t *mode);
HEDDLE_BLAS(SetMathMode)(cublasHandle_t handle, cublasMath_t mode);
HEDDLE_BLAS(GetMathMode)(cublasHandle_t handle, cublasMath_t *mode);
HEDDLE_BLAS(SetAtomicsMode)(cublasHandle_t handle, cublasAtomicsMode_t mode);
HEDDLE_BLAS(GetAtomicsMode)(cublasHandle_t handle, cublasAtomicsMode_t *mode);
HEDDLE_BLAS(SetWorkspace_v2)(cublasHandle_t handle, void *workspace, size_t bytes);
HEDDLE_API const char *cublasGetStatusName(cublasStatus_t status);
HEDDLE_API const char *cublasGetStatusString(cublasStatus_t status);

#define HEDDLE_BLAS_MOVE_VECTOR int n, int elemSize, const void *x, int incx, void *y, int incy
#define HEDDLE_BLAS_MOVE_MATRIX int rows, int cols, int elemSize, const void *A, int lda, void *B, int ldb
HEDDLE_BLAS(SetVector)(HEDDLE_BLAS_MOVE_VECTOR);
HEDDLE_BLAS(GetVector)(HEDDLE_BLAS_MOVE_VECTOR);
HEDDLE_BLAS(SetMatrix)(HEDDLE_BLAS_MOVE_MATRIX);
HEDDLE_BLAS(GetMatrix)(HEDDLE_BLAS_MOVE_MATRIX);
HEDDLE_BLAS(SetVectorAsync)(HEDDLE_BLAS_MOVE_VECTOR, cudaStream_t stream);
HEDDLE_BLAS(GetVectorAsync)(HEDDLE_BLAS_MOVE_VECTOR, cudaStream_t stream);
HEDDLE_BLAS(SetMatrixAsync)(HEDDLE_BLAS_MOVE_MATRIX, cudaStream_t stream);
HEDDLE_BLAS(GetMatrixAsync)(HEDDLE_BLAS_MOVE_MATRIX, cudaStream_t stream);

#define HEDDLE_DECLARE_AMAX(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_AMAX(T, R);
#define HEDDLE_DECLARE_NORM(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_NORM(T, R);
#define HEDDLE_DECLARE_DOT(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_DOT(T, R);
#define HEDDLE_DECLARE_AXPY(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_AXPY(T, R);
#define HEDDLE_DECLARE_COPY(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_COPY(T, R);
#define HEDDLE_DECLARE_SWAP(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_SWAP(T, R);
#define HEDDLE_DECLARE_SCAL(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_SCAL(T, R);
#define HEDDLE_DECLARE_ROT(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_ROT(T, R);
#define HEDDLE_DECLARE_GEMV(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_GEMV(T, R);
#define HEDDLE_DECLARE_GER(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_GER(T, R);
#define HEDDLE_DECLARE_SYMV(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_SYMV(T, R);
#define HEDDLE_DECLARE_SYR(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_SYR(T, R);
#define HEDDLE_DECLARE_SYR2(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_SYR2(T, R);
#define HEDDLE_DECLARE_TRMV(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_TRMV(T, R);
#define HEDDLE_DECLARE_GEMM(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_GEMM(T, R);
#define HEDDLE_DECLARE_SYMM(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_SYMM(T, R);
#define HEDDLE_DECLARE_SYRK(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_SYRK(T, R);
#define HEDDLE_DECLARE_SYR2K(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_SYR2K(T, R);
#define HEDDLE_DECLARE_TRSM(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_TRSM(T, R);
#define HEDDLE_DECLARE_TRMM(name, fortran, T, R) HEDDLE_BLAS(name##_v2) HEDDLE_BLAS_TRMM(T, R);

/* clang-format off */
HEDDLE_BLAS_AMAX_ALL(HEDDLE_DECLARE_AMAX)
HEDDLE_BLAS_NORM_ALL(HEDDLE_DECLARE_NORM)
HEDDLE_BLAS_DOT_ALL(HEDDLE_DECLARE_DOT)
HEDDLE_BLAS_AXPY_ALL(HEDDLE_DECLARE_AXPY)
HEDDLE_BLAS_COPY_ALL(HEDDLE_DECLARE_COPY)
HEDDLE_BLAS_SWAP_ALL(HEDDLE_DECLARE_SWAP)
HEDDLE_BLAS_SCAL_ALL(HEDDLE_DECLARE_SCAL)
HEDDLE_BLAS_ROT_ALL(HEDDLE_DECLARE_ROT)
HEDDLE_BLAS_GEMV_ALL(HEDDLE_DECLARE_GEMV)
HEDDLE_BLAS_GER_ALL(HEDDLE_DECLARE_GER)
HEDDLE_BLAS_SYMV_ALL(HEDDLE_DECLARE_SYMV)
HEDDLE_BLAS_SYR_ALL(HEDDLE_DECLARE_SYR)
HEDDLE_BLAS_SYR2_ALL(HEDDLE_DECLARE_SYR2)
HEDDLE_BLAS_TRMV_ALL(HEDDLE_DECLARE_TRMV)
HEDDLE_BLAS_GEMM_ALL(HEDDLE_DECLARE_GEMM)
HEDDLE_BLAS_SYMM_ALL(HEDDLE_DECLARE_SYMM)
HEDDLE_BLAS_SYRK_ALL(HEDDLE_DECLARE_SYRK)
HEDDLE_BLAS_SYR2K_ALL(HEDDLE_DECLARE_SYR2K)
HEDDLE_BLAS_TRSM_ALL(HEDDLE_DECLARE_TRSM)
HEDDLE_BLAS_TRMM_ALL(HEDDLE_DECLARE_TRMM)
/* clang-format on */

#define HEDDLE_DECLARE_EXTENSIONS(P, p, T, R)                                                                          \
    HEDDLE_BLAS(P##gemvBatched) HEDDLE_BLAS_GEMV_BATCHED(T);                                                           \
    HEDDLE_BLAS(P##gemvStridedBatched) HEDDLE_BLAS_GEMV_STRIDED(T);                                                    \
    HEDDLE_BLAS(P##gemmBatched) HEDDLE_BLAS_GEMM_BATCHED(T);                                                           \
    HEDDLE_BLAS(P##gemmStridedBatched) HEDDLE_BLAS_GEMM_STRIDED(T);                                                    \
    HEDDLE_BLAS(P##trsmBatched) HEDDLE_BLAS_TRSM_BATCHED(T);                                                           \
    HEDDLE_BLAS(P##geam) HEDDLE_BLAS_GEAM(T);                                                                          \
    HEDDLE_BLAS(P##dgmm) HEDDLE_BLAS_DGMM(T);                                                                          \
    HEDDLE_BLAS(P##gelsBatched) HEDDLE_BLAS_GELS(T);                                                                   \
    HEDDLE_BLAS(P##getrfBatched) HEDDLE_BLAS_GETRF(T);                                                                 \
    HEDDLE_BLAS(P##getrsBatched) HEDDLE_BLAS_GETRS(T);                                                                 \
    HEDDLE_BLAS(P##getriBatched) HEDDLE_BLAS_GETRI(T);
HEDDLE_BLAS_EACH(HEDDLE_DECLARE_EXTENSIONS, )

HEDDLE_BLAS(Cgemm3m) HEDDLE_BLAS_GEMM(cuComplex, );
HEDDLE_BLAS(Zgemm3m) HEDDLE_BLAS_GEMM(cuDoubleComplex, );
HEDDLE_BLAS(Hgemm) HEDDLE_BLAS_GEMM(struct __half, );
HEDDLE_BLAS(HgemmBatched) HEDDLE_BLAS_GEMM_BATCHED(struct __half);
HEDDLE_BLAS(HgemmStridedBatched) HEDDLE_BLAS_GEMM_STRIDED(struct __half);
HEDDLE_BLAS(DotEx) HEDDLE_BLAS_DOT_EX;
HEDDLE_BLAS(DotcEx) HEDDLE_BLAS_DOT_EX;
HEDDLE_BLAS(Nrm2Ex) HEDDLE_BLAS_NRM2_EX;
HEDDLE_BLAS(ScalEx) HEDDLE_BLAS_SCAL_EX;
HEDDLE_BLAS(AxpyEx) HEDDLE_BLAS_AXPY_EX;
HEDDLE_BLAS(SgemmEx) HEDDLE_BLAS_SGEMM_EX;
HEDDLE_BLAS(GemmEx) HEDDLE_BLAS_GEMM_EX(cublasComputeType_t);
HEDDLE_BLAS(GemmBatchedEx) HEDDLE_BLAS_GEMM_BATCHED_EX(cublasComputeType_t);
HEDDLE_BLAS(GemmStridedBatchedEx) HEDDLE_BLAS_GEMM_STRIDED_EX(cublasComputeType_t);

#ifdef __cplusplus
/* The same functions, which tell the two enumerations apart by their values. */
cublasStatus_t cublasGemmEx HEDDLE_BLAS_GEMM_EX(cudaDataType) __asm__("heddle_cublasGemmEx");
cublasStatus_t cublasGemmBatchedEx HEDDLE_BLAS_GEMM_BATCHED_EX(cudaDataType) __asm__("heddle_cublasGemmBatchedEx");
cublasStatus_t
    cublasGemmStridedBatchedEx HEDDLE_BLAS_GEMM_STRIDED_EX(cudaDataType) __asm__("heddle_cublasGemmStridedBatchedEx");
#endif

#define HEDDLE_BLAS_LACKS(name) HEDDLE_BLAS(name)(HEDDLE_UNREAD);
HEDDLE_BLAS_LACKING(HEDDLE_BLAS_LACKS)
HEDDLE_BLAS_LACKING_ALONE(HEDDLE_BLAS_LACKS)

#endif
