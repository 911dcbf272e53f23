/* products.c - SpMV and SpMM. Sums are kept in double precision. */
#include "api/sparse/entries.h"

#include <complex.h>
#include <inttypes.h>

static void transpose_dense(Descriptor *dense) {
    int64_t rows = dense->rows;
    dense->rows = dense->columns;
    dense->columns = rows;
    dense->is_by_rows = !dense->is_by_rows;
}

static Number load(cudaDataType type, const void *values, int64_t position, cusparseOperation_t op) {
    Number value = element_load(type, values, position);
    return op == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE ? conj(value) : value;
}

/* A real product has no imaginary part, even where a factor is infinite. */
static Number times(const SparseCall *call, Number a, Number b) {
    return element_is_complex(call->alpha.type) ? a * b : creal(a) * creal(b);
}

/* The entries are those of op(A). */
static void multiply_entries(const SparseCall *call, const Entries *a, const Descriptor *b, const Descriptor *c) {
    bool *is_used = xcalloc(b->rows + 1, sizeof *is_used);
    FOR_EACH (entry, a->list) is_used[entry->column] = true;
    Number alpha = scalar_value(&call->alpha), beta = scalar_value(&call->beta);
    const void *factor = reach_dense(b, is_used, OPERAND_READ);
    void *result = reach_dense(c, NULL, beta == 0 ? OPERAND_WRITTEN : OPERAND_UPDATED);
    free(is_used);
    if (!result) return;
    Number *sums = xcalloc((c->rows * c->columns) + 1, sizeof *sums);
    FOR_EACH (entry, a->list) {
        Number value = load(call->a.type, a->values, entry->position, call->op_a),
               *row = sums + (entry->row * c->columns);
        for (int64_t column = 0; column < c->columns; column++)
            row[column] +=
                times(call, value, load(b->type, factor, dense_position(b, entry->column, column), call->op_b));
    }
    for (int64_t row = 0; row < c->rows; row++)
        for (int64_t column = 0; column < c->columns; column++) {
            int64_t at = dense_position(c, row, column);
            Number kept = beta == 0 ? 0 : times(call, beta, element_load(c->type, result, at));
            element_store(c->type, result, at, times(call, alpha, sums[(row * c->columns) + column]) + kept);
        }
    free(sums);
}

static void multiply(SparseCall *call) {
    for (int i = 0; i < call->c.batch_count; i++) {
        Descriptor a = batch_entry(&call->a, i), b = batch_entry(&call->b, i), c = batch_entry(&call->c, i);
        Entries entries;
        if (entries_read(&a, ARRAYS_ALL, &entries)) {
            FOR_EACH (entry, entries.list)
                if (call->op_a) *entry = (Entry){entry->column, entry->row, entry->position};
            multiply_entries(call, &entries, &b, &c);
        }
        VEC_FREE(entries.list);
    }
}

/* Narrow factors go with wide sums, and a narrower matrix with wider vectors. */
static bool has_fitting_types(const SparseCall *call) {
    cudaDataType a = call->a.type, b = call->b.type, c = call->c.type, sums = call->alpha.type;
    if (element_size(b) < sizeof(float))
        return a == b && element_size(sums) && element_size(sums) <= sizeof(float) && (c == b || c == sums);
    return b == sums && c == sums && (a == b || element_size(a) < element_size(b));
}

static bool fits_batch(const Descriptor *factor, const Descriptor *result) {
    return factor->batch_count == 1 || factor->batch_count == result->batch_count;
}

static cusparseStatus_t describe(const char *name, SparseCall *call, const void *a, const void *b, const void *c) {
    if (!descriptor_copy(c, call->c.name, &call->c) || !descriptor_copy(b, call->b.name, &call->b) ||
        !descriptor_copy(a, NULL, &call->a))
        return REFUSE_DESCRIPTOR();
    if (!call->alpha.address || !call->beta.address)
        return REFUSE(INVALID_VALUE, _("`%s` is a null pointer"), call->alpha.address ? "beta" : "alpha");
    if (MAX(call->op_a, call->op_b) > CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE)
        return REFUSE(INVALID_VALUE, _("`%s` is not one that it takes"), call->op_a > call->op_b ? "opA" : "opB");
    if (!has_fitting_types(call)) return REFUSE(NOT_SUPPORTED, "%s", _("the types of its operands do not go together"));
    if (call->op_b) transpose_dense(&call->b);
    int64_t rows = call->op_a ? call->a.columns : call->a.rows, depth = call->op_a ? call->a.rows : call->a.columns;
    if (rows != call->c.rows || depth != call->b.rows || call->b.columns != call->c.columns)
        return REFUSE(INVALID_VALUE,
                      _("the factors are %" PRId64 " by %" PRId64 " and %" PRId64 " by %" PRId64
                        ", and the result is %" PRId64 " by %" PRId64),
                      rows, depth, call->b.rows, call->b.columns, call->c.rows, call->c.columns);
    if (!fits_batch(&call->a, &call->c) || !fits_batch(&call->b, &call->c))
        return REFUSE(INVALID_VALUE, "%s", _("the sizes of its operands differ"));
    return CUSPARSE_STATUS_SUCCESS;
}

/* Every algorithm gives the same here, and none has anything to prepare. */
#define STEP(Name, Routine, last, result, B, C, op, ...)                                                               \
    cusparseStatus_t cusparse##Name(HEDDLE_SPARSE_##Routine, last) {                                                   \
        (void)alg;                                                                                                     \
        SparseCall call = {multiply,                                                                                   \
                           .b.name = #B,                                                                               \
                           .c.name = #C,                                                                               \
                           .op_a = opA,                                                                                \
                           .op_b = op,                                                                                 \
                           .alpha = SCALAR(alpha, computeType),                                                        \
                           .beta = SCALAR(beta, computeType),                                                          \
                           __VA_ARGS__};                                                                               \
        cusparseStatus_t status = describe(__func__, &call, matA, B, C);                                               \
        return result;                                                                                                 \
    }
#define PRODUCT(Name, B, C, op)                                                                                        \
    STEP(Name##_bufferSize, Name, size_t *bufferSize, sparse_buffer_size(status, handle, bufferSize), B, C, op, )      \
    STEP(Name##_preprocess, Name, void *externalBuffer, sparse_buffer_size(status, handle, &(size_t){0}), B, C, op,    \
         .buffer = externalBuffer)                                                                                     \
    STEP(Name, Name, void *externalBuffer, sparse_submit(status, handle, __func__, &call), B, C, op,                   \
         .buffer = externalBuffer)

PRODUCT(SpMV, vecX, vecY, CUSPARSE_OPERATION_NON_TRANSPOSE)
PRODUCT(SpMM, matB, matC, opB)
