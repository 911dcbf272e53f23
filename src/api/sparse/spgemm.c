/* spgemm.c - the product of two sparse matrices. `_compute` counts its entries, and `_copy` works them out. */
#include "api/sparse/products.h"

typedef struct {
    Entries entries;
    VEC(Number) sums; /* by the entries' positions */
} Product;

/* Gustavson's method. The entries of both factors are in the order of their rows. */
static Product multiply_entries(const SparseCall *call, const Entries *a, const Entries *b) {
    Product product = {0};
    int64_t *starts = entries_offsets(&call->b, b);
    size_t *latest = xcalloc(call->b.columns + 1, sizeof *latest); /* each column's last entry, counted from 1 */
    FOR_EACH (left, a->list)
        for (int64_t i = starts[left->column]; i < starts[left->column + 1]; i++) {
            const Entry *right = &b->list.items[i];
            size_t *found = &latest[right->column];
            if (!*found || product.entries.list.items[*found - 1].row != left->row) {
                VEC_ADD(product.entries.list, (Entry){left->row, right->column, (int64_t)product.sums.count});
                VEC_ADD(product.sums, 0);
                *found = product.sums.count;
            }
            product.sums.items[*found - 1] += times(call, element_load(call->a.type, a->values, left->position),
                                                    element_load(call->b.type, b->values, right->position));
        }
    free(starts);
    free(latest);
    return product;
}

/* With a beta, `c` must have the product's pattern already. */
static void store_product(const SparseCall *call, Product *product) {
    void *result = reach_values(&call->c, &product->entries, result_use(call));
    entries_sort(&product->entries);
    entries_write(&call->c, ARRAY_OUTER | ARRAY_INNER, &product->entries);
    for (size_t i = 0; result && i < product->sums.count; i++)
        store_result(call, result, (int64_t)i, product->sums.items[product->entries.list.items[i].position]);
}

static void multiply(SparseCall *call) {
    Entries a, b = {0};
    if (entries_read(&call->a, ARRAYS_ALL, &a) && entries_read(&call->b, ARRAYS_ALL, &b)) {
        Product product = multiply_entries(call, &a, &b);
        if (call->count)
            *call->count = (int64_t)product.sums.count;
        else
            store_product(call, &product);
        VEC_FREE(product.entries.list);
        VEC_FREE(product.sums);
    }
    VEC_FREE(a.list);
    VEC_FREE(b.list);
}

static cusparseStatus_t describe(const char *name, SparseCall *call, Step step, HEDDLE_SPARSE_SpGEMM) {
    (void)handle, (void)alg;
    *call = (SparseCall){multiply, .alpha = SCALAR(alpha, computeType), .beta = SCALAR(beta, computeType)};
    if (opA || opB) return REFUSE(NOT_SUPPORTED, _("`%s` is not one that it takes"), opA ? "opA" : "opB");
    cusparseStatus_t status = describe_product(name, call, matA, matB, matC);
    if (status) return status;
    if (call->a.format != CUSPARSE_FORMAT_CSR || call->b.format != CUSPARSE_FORMAT_CSR ||
        call->c.format != CUSPARSE_FORMAT_CSR)
        return REFUSE(NOT_SUPPORTED, _("`%s` is not one that it takes"), "format");
    return plan_advance(status, descr, step, "SpGEMM_compute", name, call);
}

#define DESCRIBE(call, step)                                                                                           \
    describe(__func__, call, step, handle, opA, opB, alpha, matA, matB, beta, matC, computeType, alg, descr)

PLAN(SpGEMM)

/* Without its buffer, each step only gives the size of one. */
cusparseStatus_t cusparseSpGEMM_workEstimation(HEDDLE_SPARSE_SpGEMM, size_t *bufferSize, void *externalBuffer) {
    cusparseStatus_t status = DESCRIBE(&(SparseCall){0}, STEP_QUERY);
    return externalBuffer ? sparse_use_buffer(status, handle, __func__, externalBuffer)
                          : sparse_buffer_size(status, handle, bufferSize);
}

cusparseStatus_t cusparseSpGEMM_estimateMemory(HEDDLE_SPARSE_SpGEMM, float chunkFraction, size_t *bufferSize,
                                               void *externalBuffer, size_t *computeBufferSize) {
    (void)chunkFraction;
    cusparseStatus_t status = DESCRIBE(&(SparseCall){0}, STEP_QUERY);
    if (externalBuffer) status = sparse_use_buffer(status, handle, __func__, externalBuffer);
    return sparse_buffer_size(status, handle, externalBuffer ? computeBufferSize : bufferSize);
}

cusparseStatus_t cusparseSpGEMM_compute(HEDDLE_SPARSE_SpGEMM, size_t *bufferSize, void *externalBuffer) {
    SparseCall call;
    cusparseStatus_t status = DESCRIBE(&call, externalBuffer ? STEP_PREPARE : STEP_QUERY);
    if (!externalBuffer) return sparse_buffer_size(status, handle, bufferSize);
    call.buffer = externalBuffer;
    return sparse_submit_count(status, handle, __func__, &call, matC);
}

cusparseStatus_t cusparseSpGEMM_copy(HEDDLE_SPARSE_SpGEMM) {
    SparseCall call;
    return sparse_submit(DESCRIBE(&call, STEP_LAST), handle, __func__, &call);
}
