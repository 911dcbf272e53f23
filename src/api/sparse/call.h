/* call.h - one description of any cuSPARSE call. It holds copies of its descriptors, which the program may then change.
 */
#ifndef HEDDLE_SRC_API_SPARSE_CALL_H
#define HEDDLE_SRC_API_SPARSE_CALL_H

#include "api/maths/calls.h"
#include "cusparse.h"
#include "os/i18n.h"

/* What every generic descriptor points to. A dense vector is a matrix of one column. */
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
} Descriptor;

/* Of a sparse matrix. */
typedef enum { ARRAY_OUTER = 1, ARRAY_INNER = 2, ARRAY_VALUES = 4, ARRAYS_ALL = 7 } Arrays;

typedef struct SparseCall {
    void (*compute)(struct SparseCall *call);
    Descriptor a, b, c; /* a product is c = alpha a b + beta c; a conversion is from a to c */
    cusparseOperation_t op_a, op_b;
    Scalar alpha, beta;
    Arrays arrays;  /* that a conversion writes */
    int64_t *count; /* of the entries that a conversion found, on the caller's stack */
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

/* false if it is not live. */
bool descriptor_copy(const void *given, const char *name, Descriptor *copy);
/* Each passes on a `status` that is a failure. */
cusparseStatus_t sparse_submit(cusparseStatus_t status, cusparseHandle_t handle, const char *name, SparseCall *call);
cusparseStatus_t sparse_buffer_size(cusparseStatus_t status, cusparseHandle_t handle, size_t *bytes);

static inline int64_t dense_position(const Descriptor *dense, int64_t row, int64_t column) {
    return dense->is_by_rows ? (row * dense->ld) + column : row + (column * dense->ld);
}

#endif
