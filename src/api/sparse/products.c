/* products.c - SpMV, SpMM and SDDMM. Sums are kept in double precision. */
#include "api/sparse/products.h"

#include <inttypes.h>

/* The entries are those of op(A). */
static void multiply_entries(const SparseCall *call, const Entries *a, const Descriptor *b, const Descriptor *c) {
    bool *is_used = entries_used_columns(a, b->rows);
    const void *factor = reach_dense(b, is_used, OPERAND_READ);
    void *result = reach_dense(c, NULL, result_use(call));
    free(is_used);
    if (!result) return;
    Number *sums = xcalloc((c->rows * c->columns) + 1, sizeof *sums);
    FOR_EACH (entry, a->list) {
        Number value = load_factor(call->a.type, a->values, entry->position, call->op_a),
               *row = sums + (entry->row * c->columns);
        for (int64_t column = 0; column < c->columns; column++)
            row[column] +=
                times(call, value, load_factor(b->type, factor, dense_position(b, entry->column, column), call->op_b));
    }
    for (int64_t row = 0; row < c->rows; row++)
        for (int64_t column = 0; column < c->columns; column++)
            store_result(call, result, dense_position(c, row, column), sums[(row * c->columns) + column]);
    free(sums);
}

static void multiply(SparseCall *call) {
    for (int i = 0; i < call->c.batch_count; i++) {
        Descriptor a = batch_entry(&call->a, i), b = batch_entry(&call->b, i), c = batch_entry(&call->c, i);
        Entries entries;
        if (entries_read(&a, ARRAYS_ALL, &entries)) {
            if (call->op_a) entries_transpose(&entries);
            multiply_entries(call, &entries, &b, &c);
        }
        VEC_FREE(entries.list);
    }
}

/* Only the entries that `c` has are computed. */
static void sample_entries(const SparseCall *call, const Descriptor *a, const Descriptor *b_transposed,
                           const Descriptor *c, const Entries *entries) {
    bool *used_rows = entries_used_rows(entries, c->rows), *used_columns = entries_used_columns(entries, c->columns);
    const void *left = reach_dense(a, used_rows, OPERAND_READ);
    const void *right = reach_dense(b_transposed, used_columns, OPERAND_READ);
    void *result = reach_values(c, entries, result_use(call));
    free(used_rows);
    free(used_columns);
    if (!result) return;
    FOR_EACH (entry, entries->list) {
        Number sum = 0;
        for (int64_t k = 0; k < a->columns; k++)
            sum += times(
                call, load_factor(a->type, left, dense_position(a, entry->row, k), call->op_a),
                load_factor(b_transposed->type, right, dense_position(b_transposed, entry->column, k), call->op_b));
        store_result(call, result, entry->position, sum);
    }
}

static void sample(SparseCall *call) {
    if (call->op_a) transpose_dense(&call->a);
    transpose_dense(&call->b);
    for (int i = 0; i < call->c.batch_count; i++) {
        Descriptor a = batch_entry(&call->a, i), b = batch_entry(&call->b, i), c = batch_entry(&call->c, i);
        Entries entries;
        if (entries_read(&c, ARRAY_OUTER | ARRAY_INNER, &entries)) sample_entries(call, &a, &b, &c, &entries);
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

cusparseStatus_t describe_product(const char *name, SparseCall *call, const void *a, const void *b, const void *c) {
    if (!descriptor_copy(c, call->c.name, &call->c) || !descriptor_copy(b, call->b.name, &call->b) ||
        !descriptor_copy(a, "matA", &call->a))
        return REFUSE_DESCRIPTOR();
    if (!call->alpha.address || (call->beta.name && !call->beta.address))
        return REFUSE(INVALID_VALUE, _("`%s` is a null pointer"), call->alpha.address ? "beta" : "alpha");
    if (MAX(call->op_a, call->op_b) > CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE)
        return REFUSE(INVALID_VALUE, _("`%s` is not one that it takes"), call->op_a > call->op_b ? "opA" : "opB");
    if (!has_fitting_types(call)) return REFUSE_TYPES();
    if (call->op_b) transpose_dense(&call->b);
    int64_t rows = call->op_a ? call->a.columns : call->a.rows, depth = call->op_a ? call->a.rows : call->a.columns;
    if (rows != call->c.rows || depth != call->b.rows || call->b.columns != call->c.columns)
        return REFUSE(INVALID_VALUE,
                      _("the factors are %" PRId64 " by %" PRId64 " and %" PRId64 " by %" PRId64
                        ", and the result is %" PRId64 " by %" PRId64),
                      rows, depth, call->b.rows, call->b.columns, call->c.rows, call->c.columns);
    if (!fits_batch(&call->a, &call->c) || !fits_batch(&call->b, &call->c)) return REFUSE_SIZES();
    return CUSPARSE_STATUS_SUCCESS;
}

/* Every algorithm gives the same here, and none has anything to prepare. */
#define STEP(Name, Routine, last, result, work, B, C, op, ...)                                                         \
    cusparseStatus_t cusparse##Name(HEDDLE_SPARSE_##Routine, last) {                                                   \
        (void)alg;                                                                                                     \
        SparseCall call = {work,                                                                                       \
                           .b.name = #B,                                                                               \
                           .c.name = #C,                                                                               \
                           .op_a = opA,                                                                                \
                           .op_b = op,                                                                                 \
                           .alpha = SCALAR(alpha, computeType),                                                        \
                           .beta = SCALAR(beta, computeType),                                                          \
                           __VA_ARGS__};                                                                               \
        cusparseStatus_t status = describe_product(__func__, &call, matA, B, C);                                       \
        return result;                                                                                                 \
    }
#define PRODUCT(Name, work, B, C, op)                                                                                  \
    STEP(Name##_bufferSize, Name, size_t *bufferSize, sparse_buffer_size(status, handle, bufferSize), work, B, C,      \
         op, )                                                                                                         \
    STEP(Name##_preprocess, Name, void *externalBuffer, sparse_buffer_size(status, handle, &(size_t){0}), work, B, C,  \
         op, .buffer = externalBuffer)                                                                                 \
    STEP(Name, Name, void *externalBuffer, sparse_submit(status, handle, __func__, &call), work, B, C, op,             \
         .buffer = externalBuffer)

PRODUCT(SpMV, multiply, vecX, vecY, CUSPARSE_OPERATION_NON_TRANSPOSE)
PRODUCT(SpMM, multiply, matB, matC, opB)
PRODUCT(SDDMM, sample, matB, matC, opB)
