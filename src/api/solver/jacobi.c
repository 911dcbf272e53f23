/* jacobi.c - what the Jacobi routines tell of their last call. LAPACK's methods make none of Jacobi's sweeps, so the
 * residual is measured from the results, in double precision. */
#include "api/solver/call.h"

#include <complex.h>
#include <math.h>
#include <pthread.h>

typedef struct {
    double residual;
    bool was_batch;
} Outcome;

/* The program may destroy an object while its call is queued. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void keep_outcome(const SolverCall *call, double residual) {
    pthread_mutex_lock(&lock);
    if (handle_is_live(call->jacobi)) *(Outcome *)call->jacobi = (Outcome){residual, call->is_batched};
    pthread_mutex_unlock(&lock);
}

typedef void Gemm(const char *, const char *, const int *, const int *, const int *, const void *, const void *,
                  const int *, const void *, const int *, const void *, void *, const int *);
Gemm dgemm_, zgemm_;

static cudaDataType wide_type(const SolverCall *call) {
    return element_is_complex(call->type) ? CUDA_C_64F : CUDA_R_64F;
}

static Array new_matrix(cudaDataType type, int64_t rows, int64_t columns) {
    return (Array){.data = xcalloc((rows * columns) + 1, element_size(type)),
                   .rows = rows,
                   .columns = columns,
                   .ld = MAX(rows, 1)};
}

/* A Hermitian matrix is made whole from the `part` that holds it. */
static Array copy_as(cudaDataType type, const SolverCall *call, const Array *from, int64_t columns, OperandPart part) {
    Array copy = new_matrix(type, from->rows, columns);
    for (int64_t j = 0; j < columns; j++)
        for (int64_t i = 0; i < from->rows; i++) {
            bool is_mirrored = part == PART_LOWER ? i < j : part == PART_UPPER && i > j;
            Number value = element_load(call->type, from->data, is_mirrored ? j + (i * from->ld) : i + (j * from->ld));
            if (i == j && part != PART_ALL) value = creal(value);
            element_store(type, copy.data, i + (j * copy.ld), is_mirrored ? conj(value) : value);
        }
    return copy;
}

static Array widen(const SolverCall *call, const Array *from, int64_t columns, OperandPart part) {
    return copy_as(wide_type(call), call, from, columns, part);
}

/* Replaces `x` by `a` times it. */
static void apply(const SolverCall *call, const Array *a, Array *x) {
    Array product = new_matrix(wide_type(call), a->rows, x->columns);
    (element_is_complex(call->type) ? zgemm_ : dgemm_)(
        "N", "N", &(int){(int)a->rows}, &(int){(int)x->columns}, &(int){(int)x->rows}, &(Number){1}, a->data,
        &(int){(int)a->ld}, x->data, &(int){(int)x->ld}, &(Number){0}, product.data, &(int){(int)product.ld});
    free(x->data);
    *x = product;
}

/* The Frobenius norm of `left` - `right` diag(values). Frees both. */
static double residual_of(const SolverCall *call, Array left, Array right, const Array *values) {
    double norm = 0;
    for (int64_t at = 0; at < left.rows * left.columns; at++) {
        double value = creal(element_load(element_real_type(call->type), values->data, at / left.rows));
        norm = hypot(norm, cabs(element_load(wide_type(call), left.data, at) -
                                (element_load(wide_type(call), right.data, at) * value)));
    }
    free(left.data);
    free(right.data);
    return norm;
}

/* The problems are A x = w B x, A B x = w x and B A x = w x. Vectors that the caller does not want are made in a copy.
 */
static int measure_eigen(SolverCall *call, double *residual) {
    Array a = widen(call, &call->a, call->n, call->a.read_part),
          b = widen(call, &call->b, call->b.columns, call->b.read_part);
    Array spare =
        call->options[0] == 'N' ? copy_as(call->type, call, &call->a, call->n, call->a.read_part) : (Array){0};
    if (spare.data) call->a = spare;
    call->options[0] = 'V';
    int info = solver_lapack(call);
    Array left = widen(call, &call->a, call->n, PART_ALL), right = widen(call, &call->a, call->n, PART_ALL);
    if (call->problem == CUSOLVER_EIG_TYPE_1) apply(call, &b, &right);
    if (call->problem == CUSOLVER_EIG_TYPE_2) apply(call, &b, &left);
    apply(call, &a, &left);
    if (call->problem == CUSOLVER_EIG_TYPE_3) apply(call, &b, &left);
    *residual = residual_of(call, left, right, &call->c);
    free(spare.data);
    free(b.data);
    free(a.data);
    return info;
}

int jacobi_eigen(SolverCall *call) {
    double residual = 0;
    int info = call->is_batched ? solver_lapack(call) : measure_eigen(call, &residual);
    keep_outcome(call, residual);
    return info;
}

/* LAPACK gives the conjugate transpose of V. */
static int svd_with_v(SolverCall *call) {
    Array v = call->d;
    call->d = new_matrix(call->type, v.columns, v.rows);
    int info = solver_lapack(call);
    for (int64_t column = 0; column < v.columns; column++)
        for (int64_t row = 0; row < v.rows; row++)
            element_store(call->type, v.data, row + (column * v.ld),
                          conj(element_load(call->type, call->d.data, column + (row * v.columns))));
    free(call->d.data);
    call->d = v;
    return info;
}

static int measure_svd(SolverCall *call, double *residual) {
    int64_t count = MIN(call->m, call->n);
    bool wants_vectors = call->options[0] != 'N';
    Array a = widen(call, &call->a, call->n, PART_ALL);
    if (!wants_vectors) {
        call->options[0] = call->options[1] = 'S';
        call->c = new_matrix(call->type, call->m, count);
        call->d = new_matrix(call->type, call->n, count);
    }
    int info = svd_with_v(call);
    Array left = widen(call, &call->d, count, PART_ALL);
    apply(call, &a, &left);
    *residual = residual_of(call, left, widen(call, &call->c, count, PART_ALL), &call->b);
    if (!wants_vectors) free(call->c.data), free(call->d.data);
    free(a.data);
    return info;
}

int jacobi_svd(SolverCall *call) {
    double residual = 0;
    int info = call->is_batched ? svd_with_v(call) : measure_svd(call, &residual);
    keep_outcome(call, residual);
    return info;
}

static void do_nothing(const void *arguments) { (void)arguments; }

/* Waits for the handle's stream. A batch has no outcome. */
static cusolverStatus_t read_outcome(const char *name, cusolverDnHandle_t handle, const Outcome *outcome,
                                     const void *result) {
    if (!handle_is_live(handle) || !handle_is_live(outcome)) return CUSOLVER_STATUS_NOT_INITIALIZED;
    if (!result) return CUSOLVER_STATUS_INVALID_VALUE;
    if (heddle_library_submit(&(LibraryCall){name, handle->stream, do_nothing, "", .waits = true}))
        return CUSOLVER_STATUS_EXECUTION_FAILED;
    return outcome->was_batch ? CUSOLVER_STATUS_NOT_SUPPORTED : CUSOLVER_STATUS_SUCCESS;
}

static cusolverStatus_t destroy(void *outcome) {
    pthread_mutex_lock(&lock);
    bool was_live = handle_free(outcome);
    pthread_mutex_unlock(&lock);
    return was_live ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_NOT_INITIALIZED;
}

#define TELL(name, Name, Type, pointer, value)                                                                         \
    cusolverStatus_t cusolverDnX##name##Get##Name(cusolverDnHandle_t handle, name##Info_t info, Type *pointer) {       \
        const Outcome *outcome = (const Outcome *)info;                                                                \
        cusolverStatus_t status = read_outcome(__func__, handle, outcome, pointer);                                    \
        if (!status) *(pointer) = (value);                                                                             \
        return status;                                                                                                 \
    }
#define JACOBI(Name, name)                                                                                             \
    cusolverStatus_t cusolverDnCreate##Name##Info(name##Info_t *info) {                                                \
        if (info) *info = handle_new(sizeof(Outcome));                                                                 \
        return info ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_INVALID_VALUE;                                         \
    }                                                                                                                  \
    cusolverStatus_t cusolverDnDestroy##Name##Info(name##Info_t info) { return destroy(info); }                        \
    TELL(name, Sweeps, int, sweeps, 0)                                                                                 \
    TELL(name, Residual, double, residual, outcome->residual)

JACOBI(Syevj, syevj)
JACOBI(Gesvdj, gesvdj)
