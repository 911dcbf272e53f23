#include "api/blas/call.h"

#include "base/memory.h"
#include "base/text.h"
#include "os/i18n.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_FORTRAN_ARGUMENTS = 13 };

void openblas_set_num_threads(int count); /* the header that has it may be another BLAS's */

/* Every argument of a Fortran routine is a pointer, and a routine ignores those that it does not expect. */
#define P void *
#define CALL_FORTRAN(Result, call, a)                                                                                  \
    ((Result(*)(P, P, P, P, P, P, P, P, P, P, P, P, P))(call)->routine)(a[0], a[1], a[2], a[3], a[4], a[5], a[6],      \
                                                                        a[7], a[8], a[9], a[10], a[11], a[12])

static void call_for_result(const BlasCall *call, void *const *arguments) {
    void *result = call->result.address;
    switch (call->result.type) {
    case CUDA_R_32I: *(int *)result = CALL_FORTRAN(blasint, call, arguments); break;
    case CUDA_R_32F: *(float *)result = CALL_FORTRAN(float, call, arguments); break;
    case CUDA_R_64F: *(double *)result = CALL_FORTRAN(double, call, arguments); break;
    case CUDA_C_32F: *(float complex *)result = CALL_FORTRAN(float complex, call, arguments); break;
    default: *(double complex *)result = CALL_FORTRAN(double complex, call, arguments); break;
    }
}

static void call_routine(BlasCall *call) {
    static const char letters[] = "tTusdmnkxy";
    char options[] = {"NTC"[call->transa], "NTC"[call->transb], "LU"[call->uplo], "LR"[call->side], "NU"[call->diag]};
    void *meanings[] = {&options[0], &options[1], &options[2], &options[3],       &options[4],
                        &call->m,    &call->n,    &call->k,    call->alpha.bytes, call->beta.bytes};
    blasint strides[MAX_OPERANDS];
    void *arguments[MAX_FORTRAN_ARGUMENTS] = {0};
    void **next = arguments;
    for (const char *letter = call->signature; *letter; letter++) {
        const char *known = strchr(letters, *letter);
        if (known) {
            *next++ = meanings[known - letters];
            continue;
        }
        int index = *letter - 'A';
        strides[index] = (blasint)call->operands[index].ld;
        *next++ = call->operands[index].data;
        *next++ = &strides[index];
    }
    if (call->result.is_wanted)
        call_for_result(call, arguments);
    else
        CALL_FORTRAN(void, call, arguments);
}

static bool is_zero(const Scalar *scalar) { return scalar->name && scalar_value(scalar) == 0; }

/* Zero times the product is NaN wherever that is not finite. */
static void multiply_by_zero(BlasCall *call) {
    const Matrix *c = &call->c;
    int64_t span = ((c->columns - 1) * imaxabs(c->ld)) + c->rows;
    BlasCall product = *call;
    product.c.data = xcalloc(span, element_size(c->type));
    element_store(product.alpha.type, product.alpha.bytes, 0, 1);
    call_routine(&product);
    call_routine(call);
    for (int64_t i = 0; i < span; i++)
        if (!isfinite(cabs(element_load(c->type, product.c.data, i))))
            element_store(c->type, c->data, i, __builtin_complex((double)NAN, (double)NAN));
    free(product.c.data);
}

void blas_fortran(BlasCall *call) {
    (call->zero_alpha == ZERO_MULTIPLIES && is_zero(&call->alpha) ? multiply_by_zero : call_routine)(call);
}

/* C's own product of complex numbers would turn some NaNs back into infinities. */
void blas_scale(const Matrix *matrix, Number factor) {
    for (int64_t column = 0; column < matrix->columns; column++)
        for (int64_t at = column * matrix->ld; at < (column * matrix->ld) + matrix->rows; at++) {
            Number value = element_load(matrix->type, matrix->data, at);
            element_store(matrix->type, matrix->data, at,
                          __builtin_complex((creal(factor) * creal(value)) - (cimag(factor) * cimag(value)),
                                            (creal(factor) * cimag(value)) + (cimag(factor) * creal(value))));
        }
}

/* What a zero skips is not read. If it is not written either, it need not exist. */
static void drop_unread(BlasCall *call) {
    bool skips_factors = is_zero(&call->alpha) && call->zero_alpha != ZERO_MULTIPLIES && !call->epilogue;
    bool skipped[] = {skips_factors, call->beta_scales_b ? is_zero(&call->beta) : skips_factors, is_zero(&call->beta)};
    for (size_t i = 0; i < COUNT_OF(skipped); i++) {
        Matrix *matrix = &call->operands[i];
        if (!skipped[i]) continue;
        if (matrix->use & OPERAND_WRITTEN)
            matrix->use = OPERAND_WRITTEN;
        else
            *matrix = (Matrix){.type = matrix->type, .ld = matrix->ld};
    }
    if (skips_factors) call->k = 0;
}

static void *reach_matrix(const BlasCall *call, const Matrix *matrix, int entry) {
    unsigned size = element_size(matrix->type);
    uintptr_t address = matrix->is_list ? ((const uintptr_t *)matrix->data)[entry]
                                        : (uintptr_t)matrix->data + ((uint64_t)matrix->batch_stride * entry * size);
    OperandPart triangle = call->uplo == CUBLAS_FILL_MODE_UPPER ? PART_UPPER : PART_LOWER;
    return heddle_library_operand(&(LibraryOperand){
        .name = matrix->name,
        .stride_name = matrix->ld_name,
        .address = (const void *)address,
        .element_size = size,
        .run_length = (uint64_t)matrix->rows,
        .runs = (uint64_t)matrix->columns,
        .stride = (uint64_t)imaxabs(matrix->ld),
        .part = matrix->is_triangle ? triangle : PART_ALL,
        .skips_diagonal = matrix->is_triangle && call->diag == CUBLAS_DIAG_UNIT,
        .use = matrix->use,
        .batch = call->is_batched ? entry + 1 : 0,
    });
}

static bool reach_shared(BlasCall *call) {
    if (!scalar_fetch(&call->alpha) || !scalar_fetch(&call->beta)) return false;
    drop_unread(call);
    for (Matrix *matrix = call->operands; matrix < call->operands + MAX_OPERANDS; matrix++) {
        if (!matrix->name || !matrix->is_list) continue;
        matrix->data = reach_array(matrix->name, matrix->data, sizeof(void *), call->batch_count, OPERAND_READ);
        if (!matrix->data) return false;
    }
    if (!call->result.is_on_device) return true;
    call->result.address =
        reach_array("result", call->result.address, element_size(call->result.type), 1, OPERAND_WRITTEN);
    return call->result.address;
}

static void work(const void *arguments) {
    static bool has_threads;
    if (!has_threads) openblas_set_num_threads((int)heddle_library_threads());
    has_threads = true;
    BlasCall whole = *(const BlasCall *)arguments;
    if (!reach_shared(&whole)) return;
    for (int entry = 0; entry < (whole.is_batched ? whole.batch_count : 1); entry++) {
        BlasCall call = whole;
        for (Matrix *matrix = call.operands; matrix < call.operands + MAX_OPERANDS; matrix++)
            if (matrix->name && !(matrix->data = reach_matrix(&call, matrix, entry))) return;
        (call.compute ? call.compute : blas_fortran)(&call);
    }
}

cublasStatus_t blas_refuse(const char *name, const BlasCall *call, cublasStatus_t status, const char *why, ...) {
    Text reason = {0};
    TEXT_ADD_FORMATTED(&reason, why);
    report_refusal(name, call, sizeof *call, cublasGetStatusName(status), "%s", text_string(&reason));
    text_free(&reason);
    return status;
}

cublasStatus_t blas_refuse_handle(const char *name, const BlasCall *call) {
    return blas_refuse(name, call, CUBLAS_STATUS_NOT_INITIALIZED, "%s", DEAD_HANDLE);
}

#define INVALID(...) blas_refuse(name, call, CUBLAS_STATUS_INVALID_VALUE, __VA_ARGS__)

static cublasStatus_t validate_matrix(const char *name, const BlasCall *call, const Matrix *matrix) {
    if (matrix->is_vector && !matrix->ld && !call->allows_zero_increments)
        return INVALID(_("`%s` is 0"), matrix->ld_name);
    if (matrix->is_vector || matrix->ld >= MAX(matrix->rows, !call->allows_zero_ld)) return CUBLAS_STATUS_SUCCESS;
    return INVALID(
        _("`%s` is %" PRId64 ", but each column of `%s` has %" PRId64 " elements; matrices are stored by columns"),
        matrix->ld_name, matrix->ld, matrix->name, matrix->rows);
}

cublasStatus_t blas_validate(const char *name, const BlasCall *call) {
    if (call->transa > CUBLAS_OP_C || call->transb > CUBLAS_OP_C || call->uplo > CUBLAS_FILL_MODE_UPPER ||
        call->side > CUBLAS_SIDE_RIGHT || call->diag > CUBLAS_DIAG_UNIT)
        return INVALID("%s", _("an operation, fill mode, side or diagonal is not one that it takes"));
    int least = MIN(MIN(call->m, call->n), MIN(call->k, call->batch_count));
    if (least < 0) return INVALID(_("a size is %d"), least);
    for (const Matrix *matrix = call->operands; matrix < call->operands + MAX_OPERANDS; matrix++) {
        cublasStatus_t status = matrix->name ? validate_matrix(name, call, matrix) : CUBLAS_STATUS_SUCCESS;
        if (status) return status;
    }
    const char *missing = call->result.is_wanted && !call->result.address ? "result" : NULL;
    if (call->beta.name && !call->beta.address) missing = call->beta.name;
    if (call->alpha.name && !call->alpha.address) missing = call->alpha.name;
    return missing ? INVALID(_("`%s` is a null pointer"), missing) : CUBLAS_STATUS_SUCCESS;
}

static bool has_effect(const BlasCall *call) {
    bool writes = call->result.is_wanted;
    for (const Matrix *matrix = call->operands; matrix < call->operands + MAX_OPERANDS; matrix++)
        writes |= (matrix->use & OPERAND_WRITTEN) && matrix->rows && matrix->columns;
    return writes && (!call->is_batched || call->batch_count);
}

cublasStatus_t blas_submit_with(const struct cublasContext *settings, const char *name, BlasCall *call) {
    cublasStatus_t status = blas_validate(name, call);
    if (status || !has_effect(call)) return status;
    bool is_on_host = settings->pointer_mode == CUBLAS_POINTER_MODE_HOST;
    void *result = is_on_host ? call->result.address : NULL;
    Number kept = 0; /* the caller's own variable may be on a page that is being watched */
    if (is_on_host) {
        scalar_take_from_host(&call->alpha);
        scalar_take_from_host(&call->beta);
    }
    if (!is_on_host && call->zero_alpha == ZERO_MULTIPLIES_FROM_DEVICE && !element_is_complex(call->c.type))
        call->zero_alpha = ZERO_MULTIPLIES;
    if (result) call->result.address = &kept;
    call->result.is_on_device = call->result.is_wanted && !is_on_host;
    cudaError_t failure = heddle_library_submit(
        &(LibraryCall){name, settings->stream, work, call, sizeof *call, .waits = result != NULL});
    if (result && !failure) memcpy(result, &kept, element_size(call->result.type));
    call->result.address = NULL;
    return failure ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t blas_submit(cublasHandle_t handle, const char *name, BlasCall *call) {
    return handle_is_live(handle) ? blas_submit_with(handle, name, call) : blas_refuse_handle(name, call);
}
