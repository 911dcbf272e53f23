/* conversions.c - from one format to another. Each reads the entries of `a`, and writes them to `c`. */
#include "api/sparse/entries.h"

static bool find_entries(const Descriptor *dense, Entries *entries) {
    *entries = (Entries){.values = reach_dense(dense, NULL, OPERAND_READ)};
    for (int64_t row = 0; entries->values && row < dense->rows; row++)
        for (int64_t column = 0; column < dense->columns; column++) {
            int64_t at = dense_position(dense, row, column);
            if (element_load(dense->type, entries->values, at) != 0) VEC_ADD(entries->list, (Entry){row, column, at});
        }
    return entries->values;
}

static void spread_entries(const Descriptor *dense, const Entries *entries) {
    void *values = reach_dense(dense, NULL, OPERAND_WRITTEN);
    if (!values) return;
    for (int64_t row = 0; row < dense->rows; row++)
        for (int64_t column = 0; column < dense->columns; column++)
            element_store(dense->type, values, dense_position(dense, row, column), 0);
    FOR_EACH (entry, entries->list)
        element_store(dense->type, values, dense_position(dense, entry->row, entry->column),
                      element_load(dense->type, entries->values, entry->position));
}

static void convert(SparseCall *call) {
    Entries entries;
    bool is_sound = call->a.format ? entries_read(&call->a, call->arrays, &entries) : find_entries(&call->a, &entries);
    if (call->count) *call->count = (int64_t)entries.list.count;
    if (is_sound && !call->c.format) spread_entries(&call->c, &entries);
    if (is_sound && call->c.format && call->arrays) entries_write(&call->c, call->arrays, &entries);
    VEC_FREE(entries.list);
}

/* There is one algorithm, whose number is 0. */
static cusparseStatus_t describe(const char *name, SparseCall *call, const void *from, const void *to,
                                 unsigned algorithm) {
    *call = (SparseCall){convert, .arrays = ARRAYS_ALL, .buffer = call->buffer};
    if (!descriptor_copy(to, "matB", &call->c) || !descriptor_copy(from, "matA", &call->a)) return REFUSE_DESCRIPTOR();
    if (algorithm) return REFUSE(INVALID_VALUE, _("`%s` is not one that it takes"), "alg");
    if (call->a.type != call->c.type) return REFUSE_TYPES();
    if (call->a.rows != call->c.rows || call->a.columns != call->c.columns) return REFUSE_SIZES();
    return CUSPARSE_STATUS_SUCCESS;
}

#define CONVERSION(Name, suffix)                                                                                       \
    cusparseStatus_t cusparse##Name##_bufferSize(HEDDLE_SPARSE_##Name, size_t *bufferSize) {                           \
        return sparse_buffer_size(describe(__func__, &(SparseCall){0}, matA, matB, alg), handle, bufferSize);          \
    }                                                                                                                  \
    cusparseStatus_t cusparse##Name##suffix(HEDDLE_SPARSE_##Name, void *externalBuffer) {                              \
        SparseCall call = {.buffer = externalBuffer};                                                                  \
        return sparse_submit(describe(__func__, &call, matA, matB, alg), handle, __func__, &call);                     \
    }

CONVERSION(SparseToDense, )
CONVERSION(DenseToSparse, _convert)

/* Counts the entries, and writes the offsets if there are any yet. */
cusparseStatus_t cusparseDenseToSparse_analysis(HEDDLE_SPARSE_DenseToSparse, void *externalBuffer) {
    SparseCall call = {.buffer = externalBuffer};
    cusparseStatus_t status = describe(__func__, &call, matA, matB, alg);
    call.arrays = call.c.format != CUSPARSE_FORMAT_COO && call.c.outer ? ARRAY_OUTER : 0;
    return sparse_submit_count(status, handle, __func__, &call, matB);
}

cusparseStatus_t validate_plain(const char *name, const SparseCall *call) {
    int least = (int)MIN(MIN(call->a.rows, call->a.columns), call->a.nnz);
    if (least < 0) return REFUSE(INVALID_VALUE, _("a size is %d"), least);
    if (call->a.base > CUSPARSE_INDEX_BASE_ONE)
        return REFUSE(INVALID_VALUE, _("`%s` is not one that it takes"), "idxBase");
    if (!element_size(call->a.type)) heddle_library_unsupported(name, _("that type of elements"));
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseXcoo2csr(cusparseHandle_t handle, const int *cooRowInd, int nnz, int m, int *csrRowPtr,
                                  cusparseIndexBase_t idxBase) {
    SparseCall call = {convert, .a = PLAIN(COO, 1, idxBase, cooRowInd, ), .c = PLAIN(CSR, 1, idxBase, csrRowPtr, ),
                       .arrays = ARRAY_OUTER};
    return sparse_submit(validate_plain(__func__, &call), handle, __func__, &call);
}

cusparseStatus_t cusparseXcsr2coo(cusparseHandle_t handle, const int *csrRowPtr, int nnz, int m, int *cooRowInd,
                                  cusparseIndexBase_t idxBase) {
    SparseCall call = {convert, .a = PLAIN(CSR, 1, idxBase, csrRowPtr, ), .c = PLAIN(COO, 1, idxBase, cooRowInd, ),
                       .arrays = ARRAY_OUTER};
    return sparse_submit(validate_plain(__func__, &call), handle, __func__, &call);
}

#define TRANSPOSITION                                                                                                  \
    convert,                                                                                                           \
        .a = PLAIN(CSR, n, idxBase, csrRowPtr, .inner = (void *)csrColInd, .values = (void *)csrVal, .type = valType), \
        .c = PLAIN(CSC, n, idxBase, cscColPtr, .inner = cscRowInd, .values = cscVal, .type = valType),                 \
        .arrays = copyValues ? ARRAYS_ALL : ARRAY_OUTER | ARRAY_INNER

cusparseStatus_t cusparseCsr2cscEx2_bufferSize(HEDDLE_SPARSE_Csr2cscEx2, size_t *bufferSize) {
    (void)alg;
    return sparse_buffer_size(validate_plain(__func__, &(SparseCall){TRANSPOSITION}), handle, bufferSize);
}

cusparseStatus_t cusparseCsr2cscEx2(HEDDLE_SPARSE_Csr2cscEx2, void *externalBuffer) {
    (void)alg;
    SparseCall call = {TRANSPOSITION, .buffer = externalBuffer};
    return sparse_submit(validate_plain(__func__, &call), handle, __func__, &call);
}
