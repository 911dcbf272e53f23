/* factor.c - batches of LU factorisations, solving and inverting with them, and least squares. Without pivots, `b` has
 * no name. */
#include "api/blas/call.h"
#include "api/maths/lu.h"
#include "base/memory.h"
#include "os/i18n.h"

typedef int (*Getrf)(blasint *m, blasint *n, void *a, blasint *lda, void *pivots, void *info);
typedef int (*Getrs)(char *trans, blasint *n, blasint *count, void *a, blasint *lda, void *pivots, void *b,
                     blasint *ldb, blasint *info);

static Number entry(const Matrix *matrix, int64_t row, int64_t column) {
    return element_load(matrix->type, matrix->data, row + (column * matrix->ld));
}

static void set_entry(const Matrix *matrix, int64_t row, int64_t column, Number value) {
    element_store(matrix->type, matrix->data, row + (column * matrix->ld), value);
}

static void report_first_zero(const BlasCall *call) {
    int at = 0;
    while (at < call->n && entry(&call->a, at, at) != 0) at++;
    if (call->d.name) *(int *)call->d.data = at < call->n ? at + 1 : 0;
}

static void factor(BlasCall *call) {
    blasint lda = (blasint)call->a.ld;
    blasint info;
    if (call->b.name)
        ((Getrf)call->routine)(&call->n, &call->n, call->a.data, &lda, call->b.data, &info);
    else
        lu_without_pivots(call->a.type, call->a.data, call->n, call->n, lda);
    report_first_zero(call);
}

static void solve(BlasCall *call) {
    blasint *pivots = xcalloc(call->n + 1, sizeof *pivots);
    for (int row = 0; row < call->n; row++) { /* LAPACK would follow a wrong one out of the matrix */
        int given = call->b.name ? ((const int *)call->b.data)[row] : 0;
        pivots[row] = given >= 1 && given <= call->n ? given : row + 1;
    }
    char trans = (element_is_complex(call->a.type) ? "NTC" : "NTT")[call->transa];
    blasint lda = (blasint)call->a.ld;
    blasint ldc = (blasint)call->c.ld;
    blasint info;
    ((Getrs)call->routine)(&trans, &call->n, &call->k, call->a.data, &lda, pivots, call->c.data, &ldc, &info);
    free(pivots);
}

static void invert(BlasCall *call) {
    for (int column = 0; column < call->n; column++)
        for (int row = 0; row < call->n; row++) set_entry(&call->c, row, column, row == column);
    solve(call);
    report_first_zero(call);
}

static Matrix integers(const char *name, const int *data, int count, OperandUse use) {
    if (!data) return (Matrix){0};
    return (Matrix){.name = name,
                    .data = (void *)data,
                    .type = CUDA_R_32I,
                    .rows = count,
                    .columns = 1,
                    .ld = MAX(count, 1),
                    .batch_stride = count,
                    .use = use};
}

/* Minus the place of a call's first invalid argument after its handle, or 0. */
static int first_of(const bool *is_invalid, int count) {
    for (int place = 0; place < count; place++)
        if (is_invalid[place]) return -place;
    return 0;
}

static int first_invalid(cublasOperation_t trans, int n, int nrhs, int lda, int ldb) {
    const bool is_invalid[] = {
        [1] = trans > CUBLAS_OP_C, [2] = n < 0, [3] = nrhs < 0, [5] = lda < MAX(n, 1), [8] = ldb < MAX(n, 1)};
    return first_of(is_invalid, COUNT_OF(is_invalid));
}

#define FACTORS(T, how) .n = n, BATCH(batchSize), .a = {MATRIX(A, lda, TYPE_OF(T), n, n, how), LISTED(A)}
#define LU(Prefix, p, T, R)                                                                                            \
    ROUTINE(Prefix##getrfBatched, , HEDDLE_BLAS_GETRF(T), .compute = factor, FORTRAN(p##getrf, NULL),                  \
            .allows_zero_ld = true, FACTORS(T, OPERAND_UPDATED), .b = integers("P", P, n, OPERAND_WRITTEN),            \
            .d = integers("info", info, 1, OPERAND_WRITTEN))                                                           \
    ROUTINE(Prefix##getriBatched, , HEDDLE_BLAS_GETRI(T), .compute = invert, FORTRAN(p##getrs, NULL),                  \
            FACTORS(T, OPERAND_READ), .k = n, .b = integers("P", P, n, OPERAND_READ),                                  \
            .c = {MATRIX(C, ldc, TYPE_OF(T), n, n, OPERAND_WRITTEN), LISTED(C)},                                       \
            .d = integers("info", info, 1, OPERAND_WRITTEN))                                                           \
    cublasStatus_t cublas##Prefix##getrsBatched HEDDLE_BLAS_GETRS(T) {                                                 \
        if (info) *info = first_invalid(trans, n, nrhs, lda, ldb);                                                     \
        if (batchSize < 0 && !first_invalid(trans, n, nrhs, lda, ldb) && handle_is_live(handle))                       \
            return n ? blas_refuse(__func__, NULL, CUBLAS_STATUS_INTERNAL_ERROR, _("a size is %d"), batchSize)         \
                     : CUBLAS_STATUS_SUCCESS;                                                                          \
        return blas_submit(handle, __func__,                                                                           \
                           &(BlasCall){.compute = solve,                                                               \
                                       FORTRAN(p##getrs, NULL),                                                        \
                                       FACTORS(T, OPERAND_READ),                                                       \
                                       .transa = trans,                                                                \
                                       .k = nrhs,                                                                      \
                                       .b = integers("P", P, n, OPERAND_READ),                                         \
                                       .c = {MATRIX(B, ldb, TYPE_OF(T), n, nrhs, OPERAND_UPDATED), LISTED(B)}});       \
    }

HEDDLE_BLAS_EACH(LU, )

typedef void Gels(const char *trans, blasint *m, blasint *n, blasint *count, void *a, blasint *lda, void *b,
                  blasint *ldb, void *work, blasint *work_size, blasint *info, size_t trans_length);
Gels sgels_, dgels_, cgels_, zgels_;

static void fit(BlasCall *call) {
    blasint lda = (blasint)call->a.ld, ldc = (blasint)call->c.ld, size = call->n + MAX(call->n, call->k) + 1, info;
    void *work = xcalloc(size, element_size(call->a.type));
    ((Gels *)call->routine)("N", &call->m, &call->n, &call->k, call->a.data, &lda, call->c.data, &ldc, work, &size,
                            &info, 1);
    free(work);
    report_first_zero(call);
}

static cublasStatus_t submit_fit(cublasHandle_t handle, const char *name, int *info, BlasCall *call) {
    const bool is_invalid[] = {[1] = call->transa > CUBLAS_OP_C,
                               [2] = call->m < 0,
                               [3] = call->n < 0,
                               [4] = call->k < 0,
                               [6] = call->a.ld < MAX(call->m, 1),
                               [8] = call->c.ld < MAX(call->m, 1)};
    if (info) *info = first_of(is_invalid, COUNT_OF(is_invalid));
    if (!first_of(is_invalid, COUNT_OF(is_invalid)) && (call->transa || call->m < call->n))
        return blas_refuse(name, call, CUBLAS_STATUS_NOT_SUPPORTED, "%s",
                           _("a mode is not one that it takes, or the matrix has fewer rows than it needs"));
    return blas_submit(handle, name, call);
}

#define LEAST_SQUARES(Prefix, p, T, R)                                                                                 \
    cublasStatus_t cublas##Prefix##gelsBatched HEDDLE_BLAS_GELS(T) {                                                   \
        return submit_fit(handle, __func__, info,                                                                      \
                          &(BlasCall){.compute = fit,                                                                  \
                                      FORTRAN(p##gels, NULL),                                                          \
                                      .transa = trans,                                                                 \
                                      .m = m,                                                                          \
                                      .n = n,                                                                          \
                                      .k = nrhs,                                                                       \
                                      BATCH(batchSize),                                                                \
                                      .a = {MATRIX(A, lda, TYPE_OF(T), m, n, OPERAND_UPDATED), LISTED(A)},             \
                                      .c = {MATRIX(C, ldc, TYPE_OF(T), m, nrhs, OPERAND_UPDATED), LISTED(C)},          \
                                      .d = integers("devInfoArray", devInfoArray, 1, OPERAND_WRITTEN)});               \
    }

HEDDLE_BLAS_EACH(LEAST_SQUARES, )
