/* vectors.c - the routines of a sparse vector, which is `a`, and a dense one, which is `c`. */
#include "api/sparse/products.h"

#include <string.h>

/* Only the elements of the dense vector that the sparse one has. */
static void *reach_indexed(const SparseCall *call, const Entries *entries, OperandUse use) {
    bool *is_used = entries_used_rows(entries, call->c.rows);
    void *dense = reach_dense(&call->c, is_used, use);
    free(is_used);
    return dense;
}

static void move_entries(const SparseCall *call, bool gathers) {
    Entries entries;
    if (entries_read(&call->a, ARRAY_OUTER, &entries)) {
        char *values = reach_values(&call->a, &entries, gathers ? OPERAND_WRITTEN : OPERAND_READ | OPERAND_MOVED);
        char *dense = reach_indexed(call, &entries, gathers ? OPERAND_READ | OPERAND_MOVED : OPERAND_WRITTEN);
        unsigned size = element_size(call->a.type);
        for (size_t i = 0; dense && i < entries.list.count; i++) {
            char *value = values + (i * size), *element = dense + (entries.list.items[i].row * size);
            memmove(gathers ? value : element, gathers ? element : value, size);
        }
    }
    VEC_FREE(entries.list);
}

static void gather(SparseCall *call) { move_entries(call, true); }
static void scatter(SparseCall *call) { move_entries(call, false); }

static void add(SparseCall *call) {
    Entries entries;
    bool is_sound = entries_read(&call->a, ARRAY_OUTER | ARRAY_VALUES, &entries);
    void *result = is_sound ? reach_dense(&call->c, NULL, result_use(call)) : NULL;
    if (result) {
        Number *terms = xcalloc(call->c.rows + 1, sizeof *terms);
        FOR_EACH (entry, entries.list) terms[entry->row] += element_load(call->a.type, entries.values, entry->position);
        for (int64_t row = 0; row < call->c.rows; row++) store_result(call, result, row, terms[row]);
        free(terms);
    }
    VEC_FREE(entries.list);
}

static void dot(SparseCall *call) {
    Entries entries;
    bool is_sound = entries_read(&call->a, ARRAY_OUTER | ARRAY_VALUES, &entries);
    const void *dense = is_sound ? reach_indexed(call, &entries, OPERAND_READ) : NULL;
    void *result = call->waits
                       ? call->result
                       : reach_array("result", call->result, element_size(call->alpha.type), 1, OPERAND_WRITTEN);
    if (dense && result) {
        Number sum = 0;
        FOR_EACH (entry, entries.list)
            sum += times(call, load_factor(call->a.type, entries.values, entry->position, call->op_a),
                         element_load(call->c.type, dense, entry->row));
        element_store(call->alpha.type, result, 0, sum);
    }
    VEC_FREE(entries.list);
}

static cusparseStatus_t describe(const char *name, SparseCall *call, const void *x, const void *y) {
    if (!descriptor_copy(y, "vecY", &call->c) || !descriptor_copy(x, "vecX", &call->a)) return REFUSE_DESCRIPTOR();
    if (call->a.type != call->c.type) return REFUSE_TYPES();
    /* The dense vector may be the longer, so it alone limits the indices. */
    call->a.rows = call->c.rows;
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseGather(cusparseHandle_t handle, cusparseConstDnVecDescr_t vecY, cusparseSpVecDescr_t vecX) {
    SparseCall call = {.compute = gather};
    return sparse_submit(describe(__func__, &call, vecX, vecY), handle, __func__, &call);
}

cusparseStatus_t cusparseScatter(cusparseHandle_t handle, cusparseConstSpVecDescr_t vecX, cusparseDnVecDescr_t vecY) {
    SparseCall call = {.compute = scatter};
    return sparse_submit(describe(__func__, &call, vecX, vecY), handle, __func__, &call);
}

static cudaDataType type_of_sums(cudaDataType type) { return element_size(type) < sizeof(float) ? CUDA_R_32F : type; }

cusparseStatus_t cusparseAxpby(cusparseHandle_t handle, const void *alpha, cusparseConstSpVecDescr_t vecX,
                               const void *beta, cusparseDnVecDescr_t vecY) {
    const char *name = __func__;
    SparseCall *call = &(SparseCall){.compute = add};
    cusparseStatus_t status = describe(name, call, vecX, vecY);
    if (!status && (!alpha || !beta))
        return REFUSE(INVALID_VALUE, _("`%s` is a null pointer"), alpha ? "beta" : "alpha");
    call->alpha = (Scalar)SCALAR(alpha, type_of_sums(call->c.type));
    call->beta = (Scalar)SCALAR(beta, call->alpha.type);
    return sparse_submit(status, handle, name, call);
}

static cusparseStatus_t describe_dot(const char *name, SparseCall *call, const void *x, const void *y) {
    cusparseStatus_t status = describe(name, call, x, y);
    if (status) return status;
    if (call->op_a > CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE)
        return REFUSE(INVALID_VALUE, _("`%s` is not one that it takes"), "opX");
    bool sums_integers = call->a.type == CUDA_R_8I && call->alpha.type == CUDA_R_32I;
    if (call->alpha.type != type_of_sums(call->a.type) && !sums_integers) return REFUSE_TYPES();
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpVV_bufferSize(HEDDLE_SPARSE_SpVV(const void), size_t *bufferSize) {
    (void)result;
    SparseCall call = {.op_a = opX, .alpha.type = computeType};
    return sparse_buffer_size(describe_dot(__func__, &call, vecX, vecY), handle, bufferSize);
}

cusparseStatus_t cusparseSpVV(HEDDLE_SPARSE_SpVV(void), void *externalBuffer) {
    const char *name = __func__;
    SparseCall *call =
        &(SparseCall){dot, .op_a = opX, .alpha.type = computeType, .result = result, .buffer = externalBuffer};
    if (!result) return REFUSE(INVALID_VALUE, _("`%s` is a null pointer"), "result");
    call->waits = handle_is_live(handle) && handle->pointer_mode == CUSPARSE_POINTER_MODE_HOST;
    return sparse_submit(describe_dot(name, call, vecX, vecY), handle, name, call);
}
