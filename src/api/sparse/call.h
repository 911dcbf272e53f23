/* call.h - one description of any cuSPARSE call. It holds copies of its descriptors, which the program may then change.
 */
#ifndef HEDDLE_SRC_API_SPARSE_CALL_H
#define HEDDLE_SRC_API_SPARSE_CALL_H

#include "api/maths/calls.h"
#include "cusparse.h"
#include "os/i18n.h"

/* A sparse vector is like COO without the columns. No format has this number. */
#define CUSPARSE_FORMAT_VECTOR ((cusparseFormat_t)4)

/* What every generic descriptor points to. A vector is a matrix of one column. */
typedef struct {
    const char *name;        /* of a dense one, as a call's parameter */
    cusparseFormat_t format; /* 0 if dense */
    int64_t rows, columns;
    cudaDataType type;
    void *values;
    int batch_count;
    int64_t batch_stride;
    /* If dense. */
    int64_t ld;
    bool is_by_rows;
    /* If sparse. `outer` has the offsets, or COO's rows; `inner` has the other indices. */
    int64_t nnz, offsets_stride;
    void *outer, *inner;
    cusparseIndexType_t outer_type, inner_type;
    cusparseIndexBase_t base;
    uint32_t attributes[CUSPARSE_SPMAT_DIAG_TYPE + 1];
} Descriptor;

/* Of a sparse matrix. */
typedef enum { ARRAY_OUTER = 1, ARRAY_INNER = 2, ARRAY_VALUES = 4, ARRAYS_ALL = 7 } Arrays;

typedef struct SparseCall {
    void (*compute)(struct SparseCall *call);
    Descriptor a, b, c; /* a product is c = alpha a b + beta c; a conversion is from a to c */
    cusparseOperation_t op_a, op_b;
    Scalar alpha, beta;
    Arrays arrays;  /* that a conversion writes */
    int64_t *count; /* of the entries that the call found, on the caller's stack */
    void *result;   /* a dot product or a permutation */
    bool waits;     /* for something that it leaves in the host's memory */
    void *buffer;
} SparseCall;

struct cusparseContext {
    cudaStream_t stream;
    cusparsePointerMode_t pointer_mode;
};

/* These need the variables `name` and `call`. */
#define REFUSE(status, ...)                                                                                            \
    (report_refusal(name, call, sizeof *call, "CUSPARSE_STATUS_" #status, __VA_ARGS__), CUSPARSE_STATUS_##status)
#define REFUSE_DESCRIPTOR() REFUSE(INVALID_VALUE, "%s", _("a descriptor was never created, or was destroyed"))
#define REFUSE_TYPES() REFUSE(NOT_SUPPORTED, "%s", _("the types of its operands do not go together"))
#define REFUSE_SIZES() REFUSE(INVALID_VALUE, "%s", _("the sizes of its operands differ"))

/* For a routine that takes arrays of int, and no descriptors. Needs `m` and `nnz`. */
#define PLAIN(FORMAT, width, index_base, outer_array, ...)                                                             \
    {.format = CUSPARSE_FORMAT_##FORMAT,                                                                               \
     .rows = m,                                                                                                        \
     .columns = (width),                                                                                               \
     .nnz = nnz,                                                                                                       \
     .outer = (void *)(outer_array),                                                                                   \
     .outer_type = CUSPARSE_INDEX_32I,                                                                                 \
     .inner_type = CUSPARSE_INDEX_32I,                                                                                 \
     .base = (index_base),                                                                                             \
     __VA_ARGS__}
cusparseStatus_t validate_plain(const char *name, const SparseCall *call);

/* Defines the functions that make and destroy the descriptor of a routine with several steps. */
#define PLAN(Name)                                                                                                     \
    cusparseStatus_t cusparse##Name##_createDescr(cusparse##Name##Descr_t *descr) {                                    \
        return plan_create((void **)descr);                                                                            \
    }                                                                                                                  \
    cusparseStatus_t cusparse##Name##_destroyDescr(cusparse##Name##Descr_t descr) { return plan_destroy(descr); }
cusparseStatus_t plan_create(void **plan);
cusparseStatus_t plan_destroy(void *plan);
typedef enum { STEP_QUERY, STEP_PREPARE, STEP_LAST } Step;
/* Refuses the last step if none has prepared it, as `preparation` does. Passes on a `status` that is a failure. */
cusparseStatus_t plan_advance(cusparseStatus_t status, void *plan, Step step, const char *preparation, const char *name,
                              const SparseCall *call);

/* false if it is not live. */
bool descriptor_copy(const void *given, const char *name, Descriptor *copy);
/* Each passes on a `status` that is a failure. */
cusparseStatus_t sparse_submit(cusparseStatus_t status, cusparseHandle_t handle, const char *name, SparseCall *call);
cusparseStatus_t sparse_buffer_size(cusparseStatus_t status, cusparseHandle_t handle, size_t *bytes);
/* Waits for the call, and makes its count the number of entries of the descriptor `counted`. */
cusparseStatus_t sparse_submit_count(cusparseStatus_t status, cusparseHandle_t handle, const char *name,
                                     const SparseCall *call, void *counted);
/* For a step that does nothing here, but must have its buffer. */
cusparseStatus_t sparse_use_buffer(cusparseStatus_t status, cusparseHandle_t handle, const char *name, void *buffer);

static inline int64_t dense_position(const Descriptor *dense, int64_t row, int64_t column) {
    return dense->is_by_rows ? (row * dense->ld) + column : row + (column * dense->ld);
}

#endif
