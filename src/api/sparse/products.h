/* products.h - what the routines that multiply have in common. They work in double precision. */
#ifndef HEDDLE_SRC_API_SPARSE_PRODUCTS_H
#define HEDDLE_SRC_API_SPARSE_PRODUCTS_H

#include "api/sparse/entries.h"

#include <complex.h>

/* Copies the descriptors into a call that has its scalars, operations and the names of `b` and `c`, and tests that
 * op(a) op(b) fits c. It leaves `b` transposed if op_b says so. */
cusparseStatus_t describe_product(const char *name, SparseCall *call, const void *a, const void *b, const void *c);

static inline void transpose_dense(Descriptor *dense) {
    int64_t rows = dense->rows;
    dense->rows = dense->columns;
    dense->columns = rows;
    dense->is_by_rows = !dense->is_by_rows;
}

static inline Number load_factor(cudaDataType type, const void *values, int64_t position, cusparseOperation_t op) {
    if (type == CUDA_R_32F) return ((const float *)values)[position];
    if (type == CUDA_R_64F) return ((const double *)values)[position];
    Number value = element_load(type, values, position);
    return op == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE ? conj(value) : value;
}

/* A real product has no imaginary part, even where a factor is infinite. */
static inline Number times(const SparseCall *call, Number a, Number b) {
    return element_is_complex(call->alpha.type) ? a * b : creal(a) * creal(b);
}

static inline OperandUse result_use(const SparseCall *call) {
    return scalar_value(&call->beta) == 0 ? OPERAND_WRITTEN : OPERAND_UPDATED;
}

/* Makes that element of `c` alpha times the sum, plus beta times what it was. */
static inline void store_result(const SparseCall *call, void *result, int64_t position, Number sum) {
    Number beta = scalar_value(&call->beta);
    Number kept = beta == 0 ? 0 : times(call, beta, element_load(call->c.type, result, position));
    element_store(call->c.type, result, position, times(call, scalar_value(&call->alpha), sum) + kept);
}

#endif
