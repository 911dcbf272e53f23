/* cusparse.h - cuSPARSE's generic routines, with their descriptors, conversions and sorts. */
#ifndef HEDDLE_CUSPARSE_H
#define HEDDLE_CUSPARSE_H

#ifdef __HEDDLE__
#pragma GCC system_header
#endif

#define CUSPARSEAPI /* NVIDIA's samples test for it */

#include "cuComplex.h"
#include "cuda_fp16.h"
#include "cuda_runtime_api.h"
#include "heddle/api/sparse_lacking.h"
#include "heddle/api/sparse_types.h"
#include "library_types.h"

#include <stdint.h>
#include <stdio.h>

#define CUSPARSE_VER_MAJOR 12
#define CUSPARSE_VER_MINOR 0
#define CUSPARSE_VER_PATCH 0
#define CUSPARSE_VERSION (CUSPARSE_VER_MAJOR * 1000 + CUSPARSE_VER_MINOR * 100 + CUSPARSE_VER_PATCH)

#define HEDDLE_SPARSE(name) HEDDLE_API cusparseStatus_t cusparse##name

/* clang-format off */
HEDDLE_SPARSE(Create)(cusparseHandle_t *handle);
HEDDLE_SPARSE(Destroy)(cusparseHandle_t handle);
HEDDLE_SPARSE(GetVersion)(cusparseHandle_t handle, int *version);
HEDDLE_SPARSE(GetProperty)(libraryPropertyType type, int *value);
HEDDLE_SPARSE(SetStream)(cusparseHandle_t handle, cudaStream_t stream);
HEDDLE_SPARSE(GetStream)(cusparseHandle_t handle, cudaStream_t *stream);
HEDDLE_SPARSE(SetPointerMode)(cusparseHandle_t handle, cusparsePointerMode_t mode);
HEDDLE_SPARSE(GetPointerMode)(cusparseHandle_t handle, cusparsePointerMode_t *mode);
HEDDLE_API const char *cusparseGetErrorName(cusparseStatus_t status);
HEDDLE_API const char *cusparseGetErrorString(cusparseStatus_t status);

HEDDLE_SPARSE(CreateMatDescr)(cusparseMatDescr_t *descr);
HEDDLE_SPARSE(DestroyMatDescr)(cusparseMatDescr_t descr);
#define HEDDLE_SPARSE_TRAIT(Name, Type) \
    HEDDLE_SPARSE(SetMat##Name)(cusparseMatDescr_t descr, Type value); \
    HEDDLE_API Type cusparseGetMat##Name(cusparseMatDescr_t descr)
HEDDLE_SPARSE_TRAIT(Type, cusparseMatrixType_t);
HEDDLE_SPARSE_TRAIT(FillMode, cusparseFillMode_t);
HEDDLE_SPARSE_TRAIT(DiagType, cusparseDiagType_t);
HEDDLE_SPARSE_TRAIT(IndexBase, cusparseIndexBase_t);

/* Each list of parameters serves both a Create, where `p` is nothing, and a Get, where it is a star. */
#define HEDDLE_SPARSE_ARRAYS(Void, p) int64_t p rows, int64_t p cols, int64_t p nnz, Void *p outer, Void *p inner, Void *p values
#define HEDDLE_SPARSE_Coo(Void, p) \
    HEDDLE_SPARSE_ARRAYS(Void, p), cusparseIndexType_t p innerType, cusparseIndexBase_t p idxBase, cudaDataType p valueType
#define HEDDLE_SPARSE_Csr(Void, p) \
    HEDDLE_SPARSE_ARRAYS(Void, p), cusparseIndexType_t p outerType, cusparseIndexType_t p innerType, \
    cusparseIndexBase_t p idxBase, cudaDataType p valueType
#define HEDDLE_SPARSE_Csc HEDDLE_SPARSE_Csr
#define HEDDLE_SPARSE_SpVec(Void, p) \
    int64_t p size, int64_t p nnz, Void *p indices, Void *p values, cusparseIndexType_t p idxType, cusparseIndexBase_t p idxBase, \
    cudaDataType p valueType
#define HEDDLE_SPARSE_DnVec(Void, p) int64_t p size, Void *p values, cudaDataType p valueType
#define HEDDLE_SPARSE_DnMat(Void, p) \
    int64_t p rows, int64_t p cols, int64_t p ld, Void *p values, cudaDataType p valueType, cusparseOrder_t p order
#define HEDDLE_SPARSE_FORMAT(Format, Kind) \
    HEDDLE_SPARSE(Create##Format)(cusparse##Kind##Descr_t *descr, HEDDLE_SPARSE_##Format(void, )); \
    HEDDLE_SPARSE(CreateConst##Format)(cusparseConst##Kind##Descr_t *descr, HEDDLE_SPARSE_##Format(const void, )); \
    HEDDLE_SPARSE(Format##Get)(cusparse##Kind##Descr_t descr, HEDDLE_SPARSE_##Format(void, *)); \
    HEDDLE_SPARSE(Const##Format##Get)(cusparseConst##Kind##Descr_t descr, HEDDLE_SPARSE_##Format(const void, *))
HEDDLE_SPARSE_FORMAT(Coo, SpMat);
HEDDLE_SPARSE_FORMAT(Csr, SpMat);
HEDDLE_SPARSE_FORMAT(Csc, SpMat);
HEDDLE_SPARSE_FORMAT(SpVec, SpVec);
HEDDLE_SPARSE_FORMAT(DnVec, DnVec);
HEDDLE_SPARSE_FORMAT(DnMat, DnMat);

#define HEDDLE_SPARSE_KIND(Kind) \
    HEDDLE_SPARSE(Destroy##Kind)(cusparseConst##Kind##Descr_t descr); \
    HEDDLE_SPARSE(Kind##SetValues)(cusparse##Kind##Descr_t descr, void *values); \
    HEDDLE_SPARSE(Kind##GetValues)(cusparse##Kind##Descr_t descr, void **values); \
    HEDDLE_SPARSE(Const##Kind##GetValues)(cusparseConst##Kind##Descr_t descr, const void **values)
HEDDLE_SPARSE_KIND(SpMat);
HEDDLE_SPARSE_KIND(SpVec);
HEDDLE_SPARSE_KIND(DnVec);
HEDDLE_SPARSE_KIND(DnMat);

HEDDLE_SPARSE(CooSetPointers)(cusparseSpMatDescr_t descr, void *outer, void *inner, void *values);
HEDDLE_SPARSE(CsrSetPointers)(cusparseSpMatDescr_t descr, void *outer, void *inner, void *values);
HEDDLE_SPARSE(CscSetPointers)(cusparseSpMatDescr_t descr, void *outer, void *inner, void *values);
HEDDLE_SPARSE(SpMatGetSize)(cusparseConstSpMatDescr_t descr, int64_t *rows, int64_t *cols, int64_t *nnz);
HEDDLE_SPARSE(SpMatGetFormat)(cusparseConstSpMatDescr_t descr, cusparseFormat_t *format);
HEDDLE_SPARSE(SpMatGetIndexBase)(cusparseConstSpMatDescr_t descr, cusparseIndexBase_t *idxBase);
HEDDLE_SPARSE(SpVecGetIndexBase)(cusparseConstSpVecDescr_t descr, cusparseIndexBase_t *idxBase);
#define HEDDLE_SPARSE_ATTRIBUTE cusparseSpMatAttribute_t attribute, void *data, size_t dataSize
HEDDLE_SPARSE(SpMatGetAttribute)(cusparseConstSpMatDescr_t descr, HEDDLE_SPARSE_ATTRIBUTE);
HEDDLE_SPARSE(SpMatSetAttribute)(cusparseSpMatDescr_t descr, HEDDLE_SPARSE_ATTRIBUTE);
HEDDLE_SPARSE(SpMatGetStridedBatch)(cusparseConstSpMatDescr_t descr, int *batchCount);
HEDDLE_SPARSE(CooSetStridedBatch)(cusparseSpMatDescr_t descr, int batchCount, int64_t batchStride);
HEDDLE_SPARSE(CsrSetStridedBatch)(cusparseSpMatDescr_t descr, int batchCount, int64_t offsetsStride, int64_t batchStride);
HEDDLE_SPARSE(DnMatSetStridedBatch)(cusparseDnMatDescr_t descr, int batchCount, int64_t batchStride);
HEDDLE_SPARSE(DnMatGetStridedBatch)(cusparseConstDnMatDescr_t descr, int *batchCount, int64_t *batchStride);

#define HEDDLE_SPARSE_SpMV \
    cusparseHandle_t handle, cusparseOperation_t opA, const void *alpha, cusparseConstSpMatDescr_t matA, \
    cusparseConstDnVecDescr_t vecX, const void *beta, cusparseDnVecDescr_t vecY, cudaDataType computeType, cusparseSpMVAlg_t alg
#define HEDDLE_SPARSE_SpMM \
    cusparseHandle_t handle, cusparseOperation_t opA, cusparseOperation_t opB, const void *alpha, cusparseConstSpMatDescr_t matA, \
    cusparseConstDnMatDescr_t matB, const void *beta, cusparseDnMatDescr_t matC, cudaDataType computeType, cusparseSpMMAlg_t alg
#define HEDDLE_SPARSE_SDDMM \
    cusparseHandle_t handle, cusparseOperation_t opA, cusparseOperation_t opB, const void *alpha, cusparseConstDnMatDescr_t matA, \
    cusparseConstDnMatDescr_t matB, const void *beta, cusparseSpMatDescr_t matC, cudaDataType computeType, cusparseSDDMMAlg_t alg
#define HEDDLE_SPARSE_SparseToDense \
    cusparseHandle_t handle, cusparseConstSpMatDescr_t matA, cusparseDnMatDescr_t matB, cusparseSparseToDenseAlg_t alg
#define HEDDLE_SPARSE_DenseToSparse \
    cusparseHandle_t handle, cusparseConstDnMatDescr_t matA, cusparseSpMatDescr_t matB, cusparseDenseToSparseAlg_t alg
#define HEDDLE_SPARSE_Csr2cscEx2 \
    cusparseHandle_t handle, int m, int n, int nnz, const void *csrVal, const int *csrRowPtr, const int *csrColInd, void *cscVal, \
    int *cscColPtr, int *cscRowInd, cudaDataType valType, cusparseAction_t copyValues, cusparseIndexBase_t idxBase, \
    cusparseCsr2CscAlg_t alg
#define HEDDLE_SPARSE_ROUTINE(name, suffix) \
    HEDDLE_SPARSE(name##_bufferSize)(HEDDLE_SPARSE_##name, size_t *bufferSize); \
    HEDDLE_SPARSE(name##suffix)(HEDDLE_SPARSE_##name, void *externalBuffer)
HEDDLE_SPARSE_ROUTINE(SpMV, );
HEDDLE_SPARSE_ROUTINE(SpMM, );
HEDDLE_SPARSE_ROUTINE(SDDMM, );
HEDDLE_SPARSE_ROUTINE(SparseToDense, );
HEDDLE_SPARSE_ROUTINE(DenseToSparse, _convert);
HEDDLE_SPARSE_ROUTINE(Csr2cscEx2, );
HEDDLE_SPARSE(SpMV_preprocess)(HEDDLE_SPARSE_SpMV, void *externalBuffer);
HEDDLE_SPARSE(SpMM_preprocess)(HEDDLE_SPARSE_SpMM, void *externalBuffer);
HEDDLE_SPARSE(SDDMM_preprocess)(HEDDLE_SPARSE_SDDMM, void *externalBuffer);
HEDDLE_SPARSE(DenseToSparse_analysis)(HEDDLE_SPARSE_DenseToSparse, void *externalBuffer);
HEDDLE_SPARSE(Xcoo2csr)(cusparseHandle_t handle, const int *cooRowInd, int nnz, int m, int *csrRowPtr, cusparseIndexBase_t idxBase);
HEDDLE_SPARSE(Xcsr2coo)(cusparseHandle_t handle, const int *csrRowPtr, int nnz, int m, int *cooRowInd, cusparseIndexBase_t idxBase);

#define HEDDLE_SPARSE_SpVV(Void) \
    cusparseHandle_t handle, cusparseOperation_t opX, cusparseConstSpVecDescr_t vecX, cusparseConstDnVecDescr_t vecY, Void *result, \
    cudaDataType computeType
HEDDLE_SPARSE(SpVV_bufferSize)(HEDDLE_SPARSE_SpVV(const void), size_t *bufferSize);
HEDDLE_SPARSE(SpVV)(HEDDLE_SPARSE_SpVV(void), void *externalBuffer);
HEDDLE_SPARSE(Axpby)(cusparseHandle_t handle, const void *alpha, cusparseConstSpVecDescr_t vecX, const void *beta, cusparseDnVecDescr_t vecY);
HEDDLE_SPARSE(Gather)(cusparseHandle_t handle, cusparseConstDnVecDescr_t vecY, cusparseSpVecDescr_t vecX);
HEDDLE_SPARSE(Scatter)(cusparseHandle_t handle, cusparseConstSpVecDescr_t vecX, cusparseDnVecDescr_t vecY);

#define HEDDLE_SPARSE_SpSV \
    cusparseHandle_t handle, cusparseOperation_t opA, const void *alpha, cusparseConstSpMatDescr_t matA, \
    cusparseConstDnVecDescr_t vecX, cusparseDnVecDescr_t vecY, cudaDataType computeType, cusparseSpSVAlg_t alg, cusparseSpSVDescr_t descr
#define HEDDLE_SPARSE_SpSM \
    cusparseHandle_t handle, cusparseOperation_t opA, cusparseOperation_t opB, const void *alpha, cusparseConstSpMatDescr_t matA, \
    cusparseConstDnMatDescr_t matB, cusparseDnMatDescr_t matC, cudaDataType computeType, cusparseSpSMAlg_t alg, cusparseSpSMDescr_t descr
#define HEDDLE_SPARSE_SpGEMM \
    cusparseHandle_t handle, cusparseOperation_t opA, cusparseOperation_t opB, const void *alpha, cusparseConstSpMatDescr_t matA, \
    cusparseConstSpMatDescr_t matB, const void *beta, cusparseSpMatDescr_t matC, cudaDataType computeType, cusparseSpGEMMAlg_t alg, \
    cusparseSpGEMMDescr_t descr
#define HEDDLE_SPARSE_PLAN(name) \
    HEDDLE_SPARSE(name##_createDescr)(cusparse##name##Descr_t *descr); \
    HEDDLE_SPARSE(name##_destroyDescr)(cusparse##name##Descr_t descr)
#define HEDDLE_SPARSE_SOLVER(name) \
    HEDDLE_SPARSE_PLAN(name); \
    HEDDLE_SPARSE_ROUTINE(name, _analysis); \
    HEDDLE_SPARSE(name##_solve)(HEDDLE_SPARSE_##name)
HEDDLE_SPARSE_SOLVER(SpSV);
HEDDLE_SPARSE_SOLVER(SpSM);
HEDDLE_SPARSE_PLAN(SpGEMM);
HEDDLE_SPARSE(SpGEMM_workEstimation)(HEDDLE_SPARSE_SpGEMM, size_t *bufferSize, void *externalBuffer);
HEDDLE_SPARSE(SpGEMM_estimateMemory)(HEDDLE_SPARSE_SpGEMM, float chunkFraction, size_t *bufferSize, void *externalBuffer,
    size_t *computeBufferSize);
HEDDLE_SPARSE(SpGEMM_compute)(HEDDLE_SPARSE_SpGEMM, size_t *bufferSize, void *externalBuffer);
HEDDLE_SPARSE(SpGEMM_copy)(HEDDLE_SPARSE_SpGEMM);

#define HEDDLE_SPARSE_SORT cusparseHandle_t handle, int m, int n, int nnz
HEDDLE_SPARSE(Xcoosort_bufferSizeExt)(HEDDLE_SPARSE_SORT, const int *outer, const int *inner, size_t *bytes);
HEDDLE_SPARSE(Xcsrsort_bufferSizeExt)(HEDDLE_SPARSE_SORT, const int *outer, const int *inner, size_t *bytes);
HEDDLE_SPARSE(Xcscsort_bufferSizeExt)(HEDDLE_SPARSE_SORT, const int *outer, const int *inner, size_t *bytes);
HEDDLE_SPARSE(XcoosortByRow)(HEDDLE_SPARSE_SORT, int *rows, int *cols, int *P, void *pBuffer);
HEDDLE_SPARSE(XcoosortByColumn)(HEDDLE_SPARSE_SORT, int *rows, int *cols, int *P, void *pBuffer);
HEDDLE_SPARSE(Xcsrsort)(HEDDLE_SPARSE_SORT, cusparseMatDescr_t descr, const int *offsets, int *inner, int *P, void *pBuffer);
HEDDLE_SPARSE(Xcscsort)(HEDDLE_SPARSE_SORT, cusparseMatDescr_t descr, const int *offsets, int *inner, int *P, void *pBuffer);
HEDDLE_SPARSE(CreateIdentityPermutation)(cusparseHandle_t handle, int n, int *p);
/* clang-format on */

#define HEDDLE_SPARSE_LACKS(name) HEDDLE_SPARSE(name)(HEDDLE_UNREAD);
HEDDLE_SPARSE_LACKING(HEDDLE_SPARSE_LACKS)

#endif
