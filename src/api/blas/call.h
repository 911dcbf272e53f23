/* call.h - one description of any cuBLAS call, from which its arguments are validated, its operands checked and its
 * batch walked. Each public function only fills one in. */
#ifndef HEDDLE_SRC_API_BLAS_CALL_H
#define HEDDLE_SRC_API_BLAS_CALL_H

#include "api/maths/calls.h"
#include "cublas_api.h"

#include <f77blas.h>

/* Stored by columns. A vector is one row, whose increment is `ld`. With no name, the call has no such operand. */
typedef struct {
    const char *name, *ld_name;
    void *data;
    cudaDataType type;
    int64_t rows, columns, ld, batch_stride;
    OperandUse use;
    bool is_vector;
    bool is_triangle; /* the one that the call's `uplo` and `diag` say */
    bool is_list;     /* `data` is the device's array of pointers to the batch's entries */
} Matrix;

/* The BLAS skips what a zero `alpha` scales. Many of cuBLAS's routines read it all the same, and so keep its NaNs. */
typedef enum {
    ZERO_SKIPS,
    ZERO_MULTIPLIES,
    ZERO_MULTIPLIES_FROM_DEVICE, /* in the real forms, if the scalars are on the device */
} ZeroAlpha;

typedef void (*FortranRoutine)(void);
enum { MAX_OPERANDS = 6 };

typedef struct BlasCall {
    /* Does one entry of the batch, with each operand's `data` where the host can reach it. NULL: blas_fortran. */
    void (*compute)(struct BlasCall *call);
    FortranRoutine routine;
    const char *signature; /* a letter for each parameter of the routine: see blas_fortran */
    cublasOperation_t transa, transb;
    cublasFillMode_t uplo;
    cublasSideMode_t side;
    cublasDiagType_t diag;
    int m, n, k;
    bool is_batched;
    int batch_count;
    bool allows_zero_increments, allows_zero_ld;
    ZeroAlpha zero_alpha;
    Scalar alpha, beta;
    union {
        struct {
            Matrix a, b; /* alpha scales them */
            Matrix c;    /* beta scales it, if there is one */
            Matrix d, bias, auxiliary;
        };
        Matrix operands[MAX_OPERANDS];
    };
    bool beta_scales_b;
    struct {
        bool is_wanted, is_on_device;
        void *address;
        cudaDataType type;
    } result;
    cudaDataType compute_type; /* of a product of mixed types */
    bool c_by_rows, d_by_rows;
    unsigned epilogue;
} BlasCall;

struct cublasContext {
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math_mode;
    cublasAtomicsMode_t atomics_mode;
};

/* blas_submit does this too. */
cublasStatus_t blas_validate(const char *name, const BlasCall *call);
cublasStatus_t blas_submit(cublasHandle_t handle, const char *name, BlasCall *call);
/* For a handle that has no stream or pointer mode of its own. */
cublasStatus_t blas_submit_with(const struct cublasContext *settings, const char *name, BlasCall *call);
/* Reports why, and returns the status. */
cublasStatus_t blas_refuse(const char *name, const BlasCall *call, cublasStatus_t status, const char *why, ...)
    __attribute__((format(printf, 4, 5)));
cublasStatus_t blas_refuse_handle(const char *name, const BlasCall *call);
/* Calls the routine. In its signature t and T stand for transa and transb; u, s and d for uplo, side and diag; m, n and
 * k for those; x and y for alpha and beta; A, B and C for an operand followed by its `ld`. */
void blas_fortran(BlasCall *call);
void blas_scale(const Matrix *matrix, Number factor);

/* These give members of an initialiser. */
#define MATRIX(pointer, leading, element, height, width, how)                                                          \
    .name = #pointer, .ld_name = #leading, .data = (void *)(pointer), .type = (element), .rows = (int64_t)(height),    \
    .columns = (int64_t)(width), .ld = (int64_t)(leading), .use = (OperandUse)(how)
#define VECTOR(pointer, increment, element, length, how)                                                               \
    MATRIX(pointer, increment, element, 1, length, how), .is_vector = true
/* A matrix that is read, and has this shape once `trans` is applied. */
#define FACTOR(pointer, leading, element, trans, height, width)                                                        \
    MATRIX(pointer, leading, element, (trans) ? (width) : (height), (trans) ? (height) : (width), OPERAND_READ)
#define FORTRAN(name, letters) .routine = (FortranRoutine)name##_, .signature = (letters)
#define ALPHA(T) .alpha = SCALAR(alpha, TYPE_OF(T))
#define BETA(T) .beta = SCALAR(beta, TYPE_OF(T))
/* Members of an operand of a batch. */
#define SINGLE(name) .batch_stride = 0
#define LISTED(name) .is_list = true
#define STRIDED(name) .batch_stride = stride##name
#define BATCH(count) .is_batched = true, .batch_count = (count)

/* Defines the function cublas<name><suffix>. */
#define ROUTINE(name, suffix, parameters, ...)                                                                         \
    cublasStatus_t cublas##name##suffix parameters {                                                                   \
        return blas_submit(handle, "cublas" #name, &(BlasCall){__VA_ARGS__});                                          \
    }

#endif
