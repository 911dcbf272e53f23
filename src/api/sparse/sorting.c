/* sorting.c - sorts the indices of `a` in place, and a permutation along with them. */
#include "api/sparse/entries.h"

#include <string.h>

static void permute(int *permutation, const Entries *entries) {
    int *moved = xcalloc(entries->list.count + 1, sizeof *moved);
    FOR_EACH (entry, entries->list) moved[entry - entries->list.items] = permutation[entry->position];
    memcpy(permutation, moved, entries->list.count * sizeof *moved);
    free(moved);
}

/* A transposing op_a sorts by columns. */
static void sort(SparseCall *call) {
    Entries entries;
    if (entries_read(&call->a, ARRAY_OUTER | ARRAY_INNER, &entries)) {
        int *permutation = reach_array("P", call->result, sizeof(int), call->result ? call->a.nnz : 0,
                                       OPERAND_UPDATED | OPERAND_MOVED);
        if (call->op_a) entries_transpose(&entries);
        entries_sort(&entries);
        if (call->op_a) entries_transpose(&entries);
        entries_write(&call->a, call->a.format == CUSPARSE_FORMAT_COO ? ARRAY_OUTER | ARRAY_INNER : ARRAY_INNER,
                      &entries);
        if (permutation && call->result) permute(permutation, &entries);
    }
    VEC_FREE(entries.list);
}

static cusparseStatus_t submit(cusparseHandle_t handle, const char *name, Descriptor matrix, bool by_columns,
                               int *permutation, void *buffer) {
    SparseCall call = {sort, matrix, .op_a = by_columns, .result = permutation, .buffer = buffer};
    cusparseStatus_t status = validate_plain(name, &call);
    /* No base is given, so the indices may count from 1. */
    if (matrix.format == CUSPARSE_FORMAT_COO) call.a.rows++, call.a.columns++;
    return sparse_submit(status, handle, name, &call);
}

#define BUFFER_SIZE(format)                                                                                            \
    cusparseStatus_t cusparseX##format##sort_bufferSizeExt(HEDDLE_SPARSE_SORT, const int *outer, const int *inner,     \
                                                           size_t *bytes) {                                            \
        SparseCall call = {.a = PLAIN(COO, n, 0, outer, .inner = (void *)inner)};                                      \
        return sparse_buffer_size(validate_plain(__func__, &call), handle, bytes);                                     \
    }
#define SORT_COO(Line, by_columns)                                                                                     \
    cusparseStatus_t cusparseXcoosortBy##Line(HEDDLE_SPARSE_SORT, int *rows, int *cols, int *P, void *pBuffer) {       \
        return submit(handle, __func__, (Descriptor)PLAIN(COO, n, 0, rows, .inner = cols), by_columns, P, pBuffer);    \
    }
#define SORT_COMPRESSED(format, FORMAT, by_columns)                                                                    \
    cusparseStatus_t cusparseX##format##sort(HEDDLE_SPARSE_SORT, cusparseMatDescr_t descr, const int *offsets,         \
                                             int *inner, int *P, void *pBuffer) {                                      \
        Descriptor matrix = PLAIN(FORMAT, n, cusparseGetMatIndexBase(descr), offsets, .inner = inner);                 \
        return submit(handle, __func__, matrix, by_columns, P, pBuffer);                                               \
    }

BUFFER_SIZE(coo)
BUFFER_SIZE(csr)
BUFFER_SIZE(csc)
SORT_COO(Row, false)
SORT_COO(Column, true)
SORT_COMPRESSED(csr, CSR, false)
SORT_COMPRESSED(csc, CSC, true)

static void number(SparseCall *call) {
    int *permutation = reach_array("p", call->result, sizeof(int), call->a.nnz, OPERAND_WRITTEN);
    for (int i = 0; permutation && i < call->a.nnz; i++) permutation[i] = i;
}

cusparseStatus_t cusparseCreateIdentityPermutation(cusparseHandle_t handle, int n, int *p) {
    SparseCall call = {number, .a.nnz = n, .result = p};
    return sparse_submit(validate_plain(__func__, &call), handle, __func__, &call);
}
