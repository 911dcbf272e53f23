/* call.h - one description of any cuSOLVER call, from which its arguments are validated, its operands checked, its
 * batch walked and LAPACK called. */
#ifndef HEDDLE_SRC_API_SOLVER_CALL_H
#define HEDDLE_SRC_API_SOLVER_CALL_H

#include "api/maths/calls.h"
#include "cusolverDn.h"

/* Stored by columns; a vector is one column. With no name, the call has no such operand. A batch's entries follow each
 * other, unless `data` is the device's array of pointers to them. */
typedef struct {
    const char *name, *ld_name;
    void *data;
    unsigned element_size;
    int64_t rows, columns, ld;
    OperandUse use;
    OperandPart read_part, written_part;
    bool reads_reflectors; /* only what is below the diagonal of the first `k` columns */
    bool is_list, is_shared;
} Array;

/* One routine in each precision, by cudaDataType. */
typedef void (*Lapack[CUDA_C_64F + 1])(void);

enum { MAX_ARRAYS = 6, BAD_OPTION = '?' };

/* How a bad argument is told: `devInfo` gets its place among LAPACK's arguments, negated. */
typedef enum { BY_STATUS_AND_INFO, BY_STATUS_ALONE, LD_BY_INFO_ALONE } Telling;

typedef struct SolverCall {
    /* Does one entry of the batch, with each array where the host can reach it, and returns its `info`. */
    int (*compute)(struct SolverCall *call);
    const Lapack *routine;
    const char *signature; /* see solver_lapack */
    cudaDataType type;
    bool has_odd_types;
    char misfit; /* the letter of a size that does not fit the others, or BAD_OPTION */
    Telling telling;
    char options[2];
    bool lacks_second_option; /* among cuSOLVER's own arguments */
    int64_t m, n, k;
    int problem; /* a cusolverEigType_t */
    bool is_batched;
    int batch_count;
    const void *given_pivots; /* on the device */
    void *jacobi;             /* the object that keeps the outcome */
    union {
        struct {
            Array a, b, c, d, work, info;
        };
        Array arrays[MAX_ARRAYS];
    };
} SolverCall;

struct cusolverDnContext {
    cudaStream_t stream;
};

cusolverStatus_t solver_submit(cusolverDnHandle_t handle, const char *name, const SolverCall *call);
/* Calls the routine. In its signature 1 and 2 stand for the options; m, n, k and p for the sizes and the problem; a to
 * d for an array, and A to D for one with its `ld`; w, r and i for a workspace of elements, reals or integers with its
 * size, and R for gesvd's reals. Only complex routines have the reals. `info` comes last. */
int solver_lapack(SolverCall *call);
/* These two are a `compute`. */
int jacobi_eigen(SolverCall *call);
int jacobi_svd(SolverCall *call);

#endif
