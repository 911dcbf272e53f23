/* lt_objects.h - what cuBLASLt's descriptors hold. Members have the sizes of their attributes. */
#ifndef HEDDLE_SRC_API_BLAS_LT_OBJECTS_H
#define HEDDLE_SRC_API_BLAS_LT_OBJECTS_H

#include "cublasLt.h"

/* The descriptor, or NULL unless it is live. One that lies in the program's memory is known by its `seal`, since it
 * may be copied and is never destroyed. */
void *lt_object(void *given);

typedef struct {
    uint32_t seal;
    cudaDataType type;
    cublasLtOrder_t order;
    uint64_t rows, columns;
    int64_t ld, batch_stride;
    int32_t batch_count;
} LtMatrixLayout;

enum { TYPE_OF_OUTPUT = -1 };

typedef struct {
    uint32_t seal;
    cublasComputeType_t compute_type;
    cudaDataType scale_type;
    cublasLtPointerMode_t pointer_mode;
    cublasOperation_t transa, transb, transc;
    cublasLtEpilogue_t epilogue;
    void *bias, *auxiliary;
    int64_t bias_stride, auxiliary_ld, auxiliary_stride;
    int32_t bias_type, auxiliary_type; /* or TYPE_OF_OUTPUT */
    int32_t multiprocessors;
    int8_t accumulates_fast;
} LtMatmulDesc;

/* Kept only to be read back: there is one algorithm. */
typedef struct {
    uint32_t seal;
    uint32_t search_mode, reduction_schemes, alignments[4];
    uint64_t workspace_bytes, implementations;
    float waves;
} LtMatmulPreference;

#endif
