/* solver_types.h - cuSOLVER's handles and enumerations. */
#ifndef HEDDLE_API_SOLVER_TYPES_H
#define HEDDLE_API_SOLVER_TYPES_H

typedef int cusolver_int_t;
typedef struct cusolverDnContext *cusolverDnHandle_t;
typedef struct cusolverDnParams *cusolverDnParams_t;
typedef struct syevjInfo *syevjInfo_t;
typedef struct gesvdjInfo *gesvdjInfo_t;

typedef enum {
    CUSOLVER_STATUS_SUCCESS,
    CUSOLVER_STATUS_NOT_INITIALIZED,
    CUSOLVER_STATUS_ALLOC_FAILED,
    CUSOLVER_STATUS_INVALID_VALUE,
    CUSOLVER_STATUS_ARCH_MISMATCH,
    CUSOLVER_STATUS_MAPPING_ERROR,
    CUSOLVER_STATUS_EXECUTION_FAILED,
    CUSOLVER_STATUS_INTERNAL_ERROR,
    CUSOLVER_STATUS_MATRIX_TYPE_NOT_SUPPORTED,
    CUSOLVER_STATUS_NOT_SUPPORTED,
    CUSOLVER_STATUS_ZERO_PIVOT,
    CUSOLVER_STATUS_INVALID_LICENSE,
    CUSOLVER_STATUS_INVALID_WORKSPACE = 31
} cusolverStatus_t;

typedef enum { CUSOLVER_EIG_TYPE_1 = 1, CUSOLVER_EIG_TYPE_2, CUSOLVER_EIG_TYPE_3 } cusolverEigType_t;
typedef enum { CUSOLVER_EIG_MODE_NOVECTOR, CUSOLVER_EIG_MODE_VECTOR } cusolverEigMode_t;
typedef enum { CUSOLVER_EIG_RANGE_ALL = 1001, CUSOLVER_EIG_RANGE_I, CUSOLVER_EIG_RANGE_V } cusolverEigRange_t;
typedef enum { CUSOLVER_ALG_0, CUSOLVER_ALG_1, CUSOLVER_ALG_2 } cusolverAlgMode_t;
typedef enum { CUSOLVERDN_GETRF, CUSOLVERDN_POTRF } cusolverDnFunction_t;

/* The rest serve only iterative refinement, which heddle lacks, so that a program which names them still builds. */
typedef struct cusolverDnIRSParams *cusolverDnIRSParams_t;
typedef struct cusolverDnIRSInfos *cusolverDnIRSInfos_t;

typedef enum {
    CUSOLVER_IRS_REFINE_NOT_SET = 1100,
    CUSOLVER_IRS_REFINE_NONE,
    CUSOLVER_IRS_REFINE_CLASSICAL,
    CUSOLVER_IRS_REFINE_CLASSICAL_GMRES,
    CUSOLVER_IRS_REFINE_GMRES,
    CUSOLVER_IRS_REFINE_GMRES_GMRES
} cusolverIRSRefinement_t;

typedef enum {
    CUSOLVER_R_64F = 1203,
    CUSOLVER_R_32F,
    CUSOLVER_R_16F,
    CUSOLVER_R_16BF,
    CUSOLVER_R_TF32,
    CUSOLVER_C_64F = 1213,
    CUSOLVER_C_32F,
    CUSOLVER_C_16F,
    CUSOLVER_C_16BF,
    CUSOLVER_C_TF32
} cusolverPrecType_t;

#endif
