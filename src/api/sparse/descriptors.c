/* descriptors.c - the descriptors of sparse and dense matrices and vectors. */
#include "api/sparse/call.h"

#include <inttypes.h>
#include <string.h>

bool descriptor_copy(const void *given, const char *name, Descriptor *copy) {
    if (!handle_is_live(given)) return false;
    *copy = *(const Descriptor *)given;
    copy->name = name;
    return true;
}

static bool is_index_type(cusparseIndexType_t type) { return type == CUSPARSE_INDEX_32I || type == CUSPARSE_INDEX_64I; }

static cusparseStatus_t validate(const char *name, const Descriptor *call) {
    int64_t least = MIN(MIN(call->rows, call->columns), call->nnz);
    if (least < 0) return REFUSE(INVALID_VALUE, _("a size is %d"), (int)least);
    if (!element_size(call->type) || call->type == CUDA_R_8U)
        heddle_library_unsupported(name, _("that type of elements"));
    if (call->format) {
        if (!is_index_type(call->outer_type) || !is_index_type(call->inner_type) ||
            call->base > CUSPARSE_INDEX_BASE_ONE)
            return REFUSE(INVALID_VALUE, "%s", _("the type or the base of its indices is not one that it takes"));
        if (call->outer_type != call->inner_type)
            return REFUSE(NOT_SUPPORTED, "%s", _("the types of its operands do not go together"));
        if (call->inner_type == CUSPARSE_INDEX_32I &&
            MAX(MAX(call->rows, call->columns), call->nnz) > INT32_MAX - (int)call->base)
            return REFUSE(INVALID_VALUE, "%s", _("its sizes are too large"));
        if ((double)call->nnz > (double)call->rows * (double)call->columns)
            return REFUSE(INVALID_VALUE, "%s", _("`nnz` is more than the matrix has elements"));
        return CUSPARSE_STATUS_SUCCESS;
    }
    int64_t run = call->is_by_rows ? call->columns : call->rows, runs = call->is_by_rows ? call->rows : call->columns;
    if (call->ld < run)
        return REFUSE(INVALID_VALUE, _("`ld` is %" PRId64 ", but in this order it must be at least %" PRId64), call->ld,
                      run);
    if ((double)call->ld * (double)runs > MAX_SPAN) return REFUSE(INVALID_VALUE, "%s", _("its sizes are too large"));
    return CUSPARSE_STATUS_SUCCESS;
}

static cusparseStatus_t create(const char *name, void **descr, bool has_order, const Descriptor *call) {
    if (!descr) return REFUSE(INVALID_VALUE, _("`%s` is a null pointer"), "descr");
    if (!has_order) return REFUSE(INVALID_VALUE, _("`%s` is not one that it takes"), "order");
    cusparseStatus_t status = validate(name, call);
    if (status) return status;
    Descriptor *made = *descr = handle_new(sizeof *made);
    *made = *call;
    made->batch_count = 1;
    return CUSPARSE_STATUS_SUCCESS;
}

#define CREATE_AS(Name, Type, parameters, has_order, ...)                                                              \
    cusparseStatus_t cusparseCreate##Name(Type *descr, parameters) {                                                   \
        return create(__func__, (void **)descr, has_order,                                                             \
                      &(Descriptor){.values = (void *)values, .type = valueType, __VA_ARGS__});                        \
    }
#define CREATE(Format, Kind, ...)                                                                                      \
    CREATE_AS(Format, cusparse##Kind##Descr_t, HEDDLE_SPARSE_##Format(void, ), __VA_ARGS__)                            \
    CREATE_AS(Const##Format, cusparseConst##Kind##Descr_t, HEDDLE_SPARSE_##Format(const void, ), __VA_ARGS__)
#define SPARSE(FORMAT, outer_index)                                                                                    \
    .format = CUSPARSE_FORMAT_##FORMAT, .rows = rows, .columns = cols, .nnz = nnz, .outer = (void *)outer,             \
    .inner = (void *)inner, .outer_type = outer_index, .inner_type = innerType, .base = idxBase

CREATE(Coo, SpMat, true, SPARSE(COO, innerType))
CREATE(Csr, SpMat, true, SPARSE(CSR, outerType))
CREATE(Csc, SpMat, true, SPARSE(CSC, outerType))
CREATE(SpVec, SpVec, true, .format = CUSPARSE_FORMAT_VECTOR, .rows = size, .columns = 1, .nnz = nnz,
       .outer = (void *)indices, .outer_type = idxType, .inner_type = idxType, .base = idxBase)
CREATE(DnVec, DnVec, true, .rows = size, .columns = 1, .ld = size)
CREATE(DnMat, DnMat, order == CUSPARSE_ORDER_COL || order == CUSPARSE_ORDER_ROW, .rows = rows, .columns = cols,
       .ld = ld, .is_by_rows = order == CUSPARSE_ORDER_ROW)

/* Defines a function that evaluates its last arguments, with the descriptor as `it`, if that is live and `is_valid`. */
#define ACCESS(Name, parameters, is_valid, ...)                                                                        \
    cusparseStatus_t cusparse##Name parameters {                                                                       \
        Descriptor *it = (Descriptor *)descr;                                                                          \
        if (!handle_is_live(it) || !(is_valid)) return CUSPARSE_STATUS_INVALID_VALUE;                                  \
        __VA_ARGS__;                                                                                                   \
        return CUSPARSE_STATUS_SUCCESS;                                                                                \
    }
#define GIVE(pointer, value) ((pointer) ? (void)(*(pointer) = (value)) : (void)0)
#define IS(FORMAT) (it->format == CUSPARSE_FORMAT_##FORMAT)

#define GET(Format, Kind, is_valid, ...)                                                                               \
    ACCESS(Format##Get, (cusparse##Kind##Descr_t descr, HEDDLE_SPARSE_##Format(void, *)), is_valid,                    \
           GIVE(values, it->values), GIVE(valueType, it->type), __VA_ARGS__)                                           \
    ACCESS(Const##Format##Get, (cusparseConst##Kind##Descr_t descr, HEDDLE_SPARSE_##Format(const void, *)), is_valid,  \
           GIVE(values, it->values), GIVE(valueType, it->type), __VA_ARGS__)
#define GIVE_SIZES GIVE(rows, it->rows), GIVE(cols, it->columns)
#define GIVE_SPARSE                                                                                                    \
    GIVE_SIZES, GIVE(nnz, it->nnz), GIVE(outer, it->outer), GIVE(inner, it->inner), GIVE(innerType, it->inner_type),   \
        GIVE(idxBase, it->base)

GET(Coo, SpMat, IS(COO), GIVE_SPARSE)
GET(Csr, SpMat, IS(CSR), GIVE_SPARSE, GIVE(outerType, it->outer_type))
GET(Csc, SpMat, IS(CSC), GIVE_SPARSE, GIVE(outerType, it->outer_type))
GET(SpVec, SpVec, true, GIVE(size, it->rows), GIVE(nnz, it->nnz), GIVE(indices, it->outer),
    GIVE(idxType, it->outer_type), GIVE(idxBase, it->base))
GET(DnVec, DnVec, true, GIVE(size, it->rows))
GET(DnMat, DnMat, true, GIVE_SIZES, GIVE(ld, it->ld),
    GIVE(order, it->is_by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL))

#define KIND(Kind)                                                                                                     \
    cusparseStatus_t cusparseDestroy##Kind(cusparseConst##Kind##Descr_t descr) {                                       \
        return !descr || handle_free((void *)descr) ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_INVALID_VALUE;         \
    }                                                                                                                  \
    ACCESS(Kind##SetValues, (cusparse##Kind##Descr_t descr, void *values), true, it->values = values)                  \
    ACCESS(Kind##GetValues, (cusparse##Kind##Descr_t descr, void **values), values, *values = it->values)              \
    ACCESS(Const##Kind##GetValues, (cusparseConst##Kind##Descr_t descr, const void **values), values,                  \
           *values = it->values)

KIND(SpMat)
KIND(SpVec)
KIND(DnVec)
KIND(DnMat)

#define SET_POINTERS(Format, FORMAT)                                                                                   \
    ACCESS(Format##SetPointers, (cusparseSpMatDescr_t descr, void *outer, void *inner, void *values), IS(FORMAT),      \
           it->outer = outer, it->inner = inner, it->values = values)

SET_POINTERS(Coo, COO)
SET_POINTERS(Csr, CSR)
SET_POINTERS(Csc, CSC)

#define IS_BATCH (batchCount > 0 && batchStride >= 0)
#define SET_BATCH it->batch_count = batchCount, it->batch_stride = batchStride
#define IS_ATTRIBUTE (attribute < COUNT_OF(it->attributes) && data && dataSize == sizeof *it->attributes)

/* clang-format off */
ACCESS(SpMatGetSize, (cusparseConstSpMatDescr_t descr, int64_t *rows, int64_t *cols, int64_t *nnz), true,
       GIVE_SIZES, GIVE(nnz, it->nnz))
ACCESS(SpMatGetFormat, (cusparseConstSpMatDescr_t descr, cusparseFormat_t *format), format, *format = it->format)
ACCESS(SpMatGetIndexBase, (cusparseConstSpMatDescr_t descr, cusparseIndexBase_t *idxBase), idxBase, *idxBase = it->base)
ACCESS(SpVecGetIndexBase, (cusparseConstSpVecDescr_t descr, cusparseIndexBase_t *idxBase), idxBase, *idxBase = it->base)
ACCESS(SpMatGetAttribute, (cusparseConstSpMatDescr_t descr, HEDDLE_SPARSE_ATTRIBUTE), IS_ATTRIBUTE,
       memcpy(data, &it->attributes[attribute], dataSize))
ACCESS(SpMatSetAttribute, (cusparseSpMatDescr_t descr, HEDDLE_SPARSE_ATTRIBUTE), IS_ATTRIBUTE && *(uint32_t *)data <= 1,
       memcpy(&it->attributes[attribute], data, dataSize))
ACCESS(SpMatGetStridedBatch, (cusparseConstSpMatDescr_t descr, int *batchCount), true, GIVE(batchCount, it->batch_count))
ACCESS(DnMatGetStridedBatch, (cusparseConstDnMatDescr_t descr, int *batchCount, int64_t *batchStride), true,
       GIVE(batchCount, it->batch_count), GIVE(batchStride, it->batch_stride))
ACCESS(DnMatSetStridedBatch, (cusparseDnMatDescr_t descr, int batchCount, int64_t batchStride),
       IS_BATCH && (batchCount == 1 || !batchStride || batchStride >= it->ld * (it->is_by_rows ? it->rows : it->columns)), SET_BATCH)
ACCESS(CooSetStridedBatch, (cusparseSpMatDescr_t descr, int batchCount, int64_t batchStride), IS(COO) && IS_BATCH,
       SET_BATCH, it->offsets_stride = batchStride)
ACCESS(CsrSetStridedBatch, (cusparseSpMatDescr_t descr, int batchCount, int64_t offsetsStride, int64_t batchStride),
       IS(CSR) && IS_BATCH && offsetsStride >= 0, SET_BATCH, it->offsets_stride = offsetsStride)
/* clang-format on */
