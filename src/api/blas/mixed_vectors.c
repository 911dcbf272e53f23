/* mixed_vectors.c - the routines on vectors that take their types as arguments. Sums are kept in double precision. */
#include "api/blas/call.h"
#include "base/memory.h"
#include "os/i18n.h"

#include <complex.h>
#include <math.h>

/* A vector with a negative increment starts at its far end. */
static int64_t position(const Matrix *vector, int64_t i) {
    return (vector->ld < 0 ? i + 1 - vector->columns : i) * vector->ld;
}

static Number item(const Matrix *vector, int64_t i) {
    return element_load(vector->type, vector->data, position(vector, i));
}

static void dot(BlasCall *call) {
    Number sum = 0;
    for (int i = 0; i < call->n; i++)
        sum += (call->transa ? conj(item(&call->a, i)) : item(&call->a, i)) * item(&call->b, i);
    element_store(call->result.type, call->result.address, 0, sum);
}

static void norm(BlasCall *call) {
    long double squares = 0; /* which do not overflow */
    for (int i = 0; i < call->n; i++) {
        long double size = cabs(item(&call->a, i));
        squares += size * size;
    }
    element_store(call->result.type, call->result.address, 0, (double)sqrtl(squares));
}

static void scale(BlasCall *call) { blas_scale(&call->a, scalar_value(&call->alpha)); }

static void add_multiple(BlasCall *call) {
    Number alpha = scalar_value(&call->alpha);
    for (int i = 0; i < call->n && alpha != 0; i++)
        element_store(call->c.type, call->c.data, position(&call->c, i),
                      (alpha * item(&call->a, i)) + item(&call->c, i));
}

/* 16-bit floats are computed with as floats. */
static bool is_computed_as(cudaDataType type, cudaDataType execution) {
    if (type == CUDA_R_16F || type == CUDA_R_16BF) return execution == CUDA_R_32F;
    return (type == CUDA_R_32F || type == CUDA_R_64F || element_is_complex(type)) && execution == type;
}

static cublasStatus_t submit(cublasHandle_t handle, const char *name, bool has_fitting_types, BlasCall *call) {
    call->allows_zero_increments = true;
    if (has_fitting_types) return blas_submit(handle, name, call);
    return blas_refuse(name, call, CUBLAS_STATUS_NOT_SUPPORTED, "%s",
                       _("the types of its operands do not go together"));
}

#define RESULT .result = {.is_wanted = true, .address = result, .type = resultType}
#define DOT(name, trans)                                                                                               \
    cublasStatus_t cublas##name HEDDLE_BLAS_DOT_EX {                                                                   \
        n = MAX(n, 0);                                                                                                 \
        return submit(handle, __func__, is_computed_as(xtype, executionType) && ytype == xtype && resultType == xtype, \
                      &(BlasCall){dot, .transa = (trans), .n = n, .a = {VECTOR(x, incx, xtype, n, OPERAND_READ)},      \
                                  .b = {VECTOR(y, incy, ytype, n, OPERAND_READ)}, RESULT});                            \
    }

DOT(DotEx, CUBLAS_OP_N)
DOT(DotcEx, CUBLAS_OP_C)

cublasStatus_t cublasNrm2Ex HEDDLE_BLAS_NRM2_EX {
    cudaDataType real = element_real_type(xtype);
    n = incx > 0 ? MAX(n, 0) : 0;
    return submit(handle, __func__, is_computed_as(real, element_real_type(executionType)) && resultType == real,
                  &(BlasCall){norm, .n = n, .a = {VECTOR(x, incx, xtype, n, OPERAND_READ)}, RESULT});
}

cublasStatus_t cublasScalEx HEDDLE_BLAS_SCAL_EX {
    n = incx > 0 ? MAX(n, 0) : 0;
    return submit(handle, __func__,
                  is_computed_as(xtype, executionType) &&
                      element_real_type(alphaType) == element_real_type(executionType) &&
                      element_size(alphaType) <= element_size(executionType),
                  &(BlasCall){scale, .n = n, .zero_alpha = ZERO_MULTIPLIES, .alpha = SCALAR(alpha, alphaType),
                              .a = {VECTOR(x, incx, xtype, n, OPERAND_UPDATED)}});
}

cublasStatus_t cublasAxpyEx HEDDLE_BLAS_AXPY_EX {
    n = MAX(n, 0);
    return submit(
        handle, __func__, is_computed_as(xtype, executionType) && ytype == xtype && alphaType == executionType,
        &(BlasCall){add_multiple, .n = n, .alpha = SCALAR(alpha, alphaType),
                    .a = {VECTOR(x, incx, xtype, n, OPERAND_READ)}, .c = {VECTOR(y, incy, ytype, n, OPERAND_UPDATED)}});
}
