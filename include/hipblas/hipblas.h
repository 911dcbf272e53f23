/* hipblas.h - hipBLAS, as other names for cuBLAS: NVIDIA's on a GPU, else heddle's. So it is compatible in source only.
 */
#ifndef HEDDLE_HIPBLAS_H
#define HEDDLE_HIPBLAS_H

#ifdef __HEDDLE__
#pragma GCC system_header
#endif

#include "../hip/hip_runtime_api.h"
#include "../hip/library_types.h"

#include <cublas_v2.h>

#include "../heddle/api/hipblas_names.h"

typedef cudaDataType hipblasDatatype_t;
typedef uint16_t hipblasHalf;
typedef cuComplex hipblasComplex;
typedef cuDoubleComplex hipblasDoubleComplex;

#define HIPBLAS_R_16F CUDA_R_16F
#define HIPBLAS_R_32F CUDA_R_32F
#define HIPBLAS_R_64F CUDA_R_64F
#define HIPBLAS_C_32F CUDA_C_32F
#define HIPBLAS_C_64F CUDA_C_64F
#define HIPBLAS_R_8I CUDA_R_8I
#define HIPBLAS_R_32I CUDA_R_32I
#define HIPBLAS_R_16B CUDA_R_16BF

/* cuBLAS never gives these. */
#define HIPBLAS_STATUS_HANDLE_IS_NULLPTR ((hipblasStatus_t)9)
#define HIPBLAS_STATUS_INVALID_ENUM ((hipblasStatus_t)10)
#define HIPBLAS_STATUS_UNKNOWN ((hipblasStatus_t)12)

#define hipblasGemmEx_v2 cublasGemmEx
#define hipblasGemmBatchedEx_v2 cublasGemmBatchedEx
#define hipblasGemmStridedBatchedEx_v2 cublasGemmStridedBatchedEx

/* Programs pass either hipblasHalf or __half. */
#define HEDDLE_HALVES(pointer) ((struct __half *)(pointer))
#define hipblasHgemm(handle, transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc)                             \
    cublasHgemm(handle, transa, transb, m, n, k, HEDDLE_HALVES(alpha), HEDDLE_HALVES(A), lda, HEDDLE_HALVES(B), ldb,   \
                HEDDLE_HALVES(beta), HEDDLE_HALVES(C), ldc)
#define hipblasHgemmStridedBatched(handle, transa, transb, m, n, k, alpha, A, lda, strideA, B, ldb, strideB, beta, C,  \
                                   ldc, strideC, count)                                                                \
    cublasHgemmStridedBatched(handle, transa, transb, m, n, k, HEDDLE_HALVES(alpha), HEDDLE_HALVES(A), lda, strideA,   \
                              HEDDLE_HALVES(B), ldb, strideB, HEDDLE_HALVES(beta), HEDDLE_HALVES(C), ldc, strideC,     \
                              count)

#ifdef HEDDLE_BLAS_LACKING
#define HEDDLE_HIPBLAS_LACKS(name) HEDDLE_API cublasStatus_t hipblas##name(HEDDLE_UNREAD) __asm__("cublas" #name);
HEDDLE_BLAS_LACKING(HEDDLE_HIPBLAS_LACKS)
#endif

static inline const char *hipblasStatusToString(hipblasStatus_t status) {
    switch (status) {
#define HEDDLE_STATUS(name)                                                                                            \
    case CUBLAS_STATUS_##name: return "HIPBLAS_STATUS_" #name
        HEDDLE_STATUS(SUCCESS);
        HEDDLE_STATUS(NOT_INITIALIZED);
        HEDDLE_STATUS(ALLOC_FAILED);
        HEDDLE_STATUS(INVALID_VALUE);
        HEDDLE_STATUS(ARCH_MISMATCH);
        HEDDLE_STATUS(MAPPING_ERROR);
        HEDDLE_STATUS(EXECUTION_FAILED);
        HEDDLE_STATUS(INTERNAL_ERROR);
        HEDDLE_STATUS(NOT_SUPPORTED);
#undef HEDDLE_STATUS
    default: return "HIPBLAS_STATUS_UNKNOWN";
    }
}

#endif
