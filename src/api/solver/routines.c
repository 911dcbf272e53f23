/* routines.c - cuSOLVER's dense routines. Each family has one function that describes its call, for every precision and
 * for the 64-bit form. */
#include "api/maths/lu.h"
#include "api/solver/call.h"

#include <complex.h>
#include <math.h>
#include <string.h>

#define LAPACK(real_name, complex_name)                                                                                \
    void s##real_name##_(void), d##real_name##_(void), c##complex_name##_(void), z##complex_name##_(void);             \
    static const Lapack real_name = {[CUDA_R_32F] = s##real_name##_,                                                   \
                                     [CUDA_R_64F] = d##real_name##_,                                                   \
                                     [CUDA_C_32F] = c##complex_name##_,                                                \
                                     [CUDA_C_64F] = z##complex_name##_}

LAPACK(getrf, getrf);
LAPACK(getrs, getrs);
LAPACK(potrf, potrf);
LAPACK(potrs, potrs);
LAPACK(potri, potri);
LAPACK(geqrf, geqrf);
LAPACK(orgqr, ungqr);
LAPACK(ormqr, unmqr);
LAPACK(syevd, heevd);
LAPACK(sygvd, hegvd);
LAPACK(gesvd, gesvd);

/* These give members of an Array's initialiser. The first needs the variable `type`. */
#define MATRIX(pointer, leading, height, width, how)                                                                   \
    .name = #pointer, .ld_name = #leading, .data = (void *)(pointer), .element_size = element_size(type),              \
    .rows = (height), .columns = (width), .ld = (leading), .use = (how)
#define VECTOR(pointer, size, length, how)                                                                             \
    .name = #pointer, .data = (void *)(pointer), .element_size = (size), .rows = (length), .columns = 1,               \
    .ld = (length), .use = (how)
#define TRIANGLE(pointer, leading, how)                                                                                \
    MATRIX(pointer, leading, n, n, how), .read_part = part_of(uplo), .written_part = part_of(uplo)
#define REAL_SIZE element_size(element_real_type(type))

/* LAPACK's letter for a value of an enumeration. */
static char letter(const char *letters, unsigned value) {
    return (char)(value < strlen(letters) ? letters[value] : BAD_OPTION);
}

static OperandPart part_of(cublasFillMode_t uplo) { return uplo == CUBLAS_FILL_MODE_UPPER ? PART_UPPER : PART_LOWER; }

static int factor(SolverCall *call) {
    if (!call->b.name) return lu_without_pivots(call->type, call->a.data, call->m, call->n, call->a.ld);
    Array given = call->b;
    int *pivots = call->b.data = xcalloc(given.rows + 1, sizeof *pivots);
    int info = solver_lapack(call);
    for (int64_t i = 0; i < given.rows; i++)
        if (given.element_size == sizeof(int))
            ((int *)given.data)[i] = pivots[i];
        else
            ((int64_t *)given.data)[i] = pivots[i];
    free(pivots);
    return info;
}

static int solve(SolverCall *call) {
    Array given = call->b;
    int *pivots = call->b.data = xcalloc(call->n + 1, sizeof *pivots);
    int64_t i = 0;
    for (; i < call->n; i++) {
        int64_t row = !given.name                         ? i + 1
                      : given.element_size == sizeof(int) ? ((const int *)given.data)[i]
                                                          : ((const int64_t *)given.data)[i];
        if (row < 1 || row > call->n) {
            heddle_library_bad_index(&(BadIndex){given.name, call->given_pivots, i, row, 1, call->n});
            break;
        }
        pivots[i] = (int)row;
    }
    int info = i == call->n ? solver_lapack(call) : 0;
    free(pivots);
    return info;
}

static Array pivots_if_any(const void *devIpiv, unsigned size, int64_t count, OperandUse use) {
    return devIpiv ? (Array){VECTOR(devIpiv, size, count, use)} : (Array){0};
}

static SolverCall lu(cudaDataType type, int64_t m, int64_t n, void *A, int64_t lda, void *pivots, unsigned pivot_size) {
    return (SolverCall){factor,
                        &getrf,
                        "mnAb",
                        type,
                        .telling = pivot_size == sizeof(int) ? LD_BY_INFO_ALONE : BY_STATUS_AND_INFO,
                        .m = m,
                        .n = n,
                        .a = {MATRIX(A, lda, m, n, OPERAND_UPDATED)},
                        .b = pivots_if_any(pivots, pivot_size, MIN(m, n), OPERAND_WRITTEN)};
}

static SolverCall lu_solve(cudaDataType type, cublasOperation_t trans, int64_t n, int64_t nrhs, const void *A,
                           int64_t lda, const void *pivots, unsigned pivot_size, void *B, int64_t ldb) {
    return (SolverCall){solve,
                        &getrs,
                        "1nkAbC",
                        type,
                        .telling = BY_STATUS_ALONE,
                        .options = {letter(element_is_complex(type) ? "NTC" : "NTT", trans)},
                        .n = n,
                        .k = nrhs,
                        .given_pivots = pivots,
                        .a = {MATRIX(A, lda, n, n, OPERAND_READ)},
                        .b = pivots_if_any(pivots, pivot_size, n, OPERAND_READ),
                        .c = {MATRIX(B, ldb, n, nrhs, OPERAND_UPDATED)}};
}

/* OpenBLAS takes a NaN for a positive pivot. */
static int factor_positive(SolverCall *call) {
    int info = solver_lapack(call);
    for (int i = 0; i < (info ? info : call->n); i++)
        if (isnan(creal(element_load(call->type, call->a.data, i * (call->a.ld + 1))))) return i + 1;
    return info;
}

/* The factorisation, or the inverse from it. */
static SolverCall cholesky(const Lapack *routine, cudaDataType type, cublasFillMode_t uplo, int64_t n, void *A,
                           int64_t lda) {
    return (SolverCall){
        routine == &potrf ? factor_positive : NULL, routine, "1nA", type, .options = {letter("LU", uplo)}, .n = n,
        .a = {TRIANGLE(A, lda, OPERAND_UPDATED)}};
}

static SolverCall cholesky_solve(cudaDataType type, cublasFillMode_t uplo, int64_t n, int64_t nrhs, const void *A,
                                 int64_t lda, void *B, int64_t ldb) {
    return (SolverCall){NULL,
                        &potrs,
                        "1nkAB",
                        type,
                        .options = {letter("LU", uplo)},
                        .n = n,
                        .k = nrhs,
                        .a = {TRIANGLE(A, lda, OPERAND_READ)},
                        .b = {MATRIX(B, ldb, n, nrhs, OPERAND_UPDATED)}};
}

static SolverCall qr(cudaDataType type, int64_t m, int64_t n, void *A, int64_t lda, void *tau) {
    return (SolverCall){NULL,
                        &geqrf,
                        "mnAbw",
                        type,
                        .m = m,
                        .n = n,
                        .a = {MATRIX(A, lda, m, n, OPERAND_UPDATED)},
                        .b = {VECTOR(tau, element_size(type), MIN(m, n), OPERAND_WRITTEN)}};
}

static SolverCall form_q(cudaDataType type, int m, int n, int k, void *A, int lda, const void *tau) {
    return (SolverCall){NULL,
                        &orgqr,
                        "mnkAbw",
                        type,
                        .misfit = (char)(n > m   ? 'n'
                                         : k > n ? 'k'
                                                 : 0),
                        .m = m,
                        .n = n,
                        .k = k,
                        .a = {MATRIX(A, lda, m, n, OPERAND_UPDATED), .reads_reflectors = true},
                        .b = {VECTOR(tau, element_size(type), k, OPERAND_READ)}};
}

static SolverCall apply_q(cudaDataType type, cublasSideMode_t side, cublasOperation_t trans, int m, int n, int k,
                          const void *A, int lda, const void *tau, void *C, int ldc) {
    int order = side == CUBLAS_SIDE_LEFT ? m : n;
    return (SolverCall){NULL,
                        &ormqr,
                        "12mnkAbCw",
                        type,
                        .misfit = k > order ? 'k' : 0,
                        .options = {letter("LR", side), letter(element_is_complex(type) ? "N?C" : "NT", trans)},
                        .m = m,
                        .n = n,
                        .k = k,
                        .a = {MATRIX(A, lda, order, k, OPERAND_READ), .reads_reflectors = true},
                        .b = {VECTOR(tau, element_size(type), k, OPERAND_READ)},
                        .c = {MATRIX(C, ldc, m, n, OPERAND_UPDATED)}};
}

static SolverCall eigen(cudaDataType type, cusolverEigMode_t jobz, cublasFillMode_t uplo, int64_t n, void *A,
                        int64_t lda, void *W) {
    SolverCall call = {NULL,
                       &syevd,
                       "12nAcwri",
                       type,
                       .options = {letter("NV", jobz), letter("LU", uplo)},
                       .n = n,
                       .a = {TRIANGLE(A, lda, OPERAND_UPDATED)},
                       .c = {VECTOR(W, REAL_SIZE, n, OPERAND_WRITTEN)}};
    if (jobz) call.a.written_part = PART_ALL;
    return call;
}

static SolverCall eigen_of_pair(cudaDataType type, cusolverEigType_t itype, cusolverEigMode_t jobz,
                                cublasFillMode_t uplo, int n, void *A, int lda, void *B, int ldb, void *W) {
    SolverCall call = eigen(type, jobz, uplo, n, A, lda, W);
    call.routine = &sygvd;
    call.signature = "p12nABcwri";
    call.problem = (int)itype;
    call.b = (Array){TRIANGLE(B, ldb, OPERAND_UPDATED)};
    return call;
}

static bool has_own_array(char job) { return job == 'A' || job == 'S'; }

/* With no right vectors yet. */
static SolverCall any_svd(cudaDataType type, char jobu, char jobvt, int64_t m, int64_t n, void *A, int64_t lda, void *S,
                          void *U, int64_t ldu) {
    SolverCall call = {NULL,
                       &gesvd,
                       "12mnAbCDwR",
                       type,
                       .options = {jobu, jobvt},
                       .m = m,
                       .n = n,
                       .a = {MATRIX(A, lda, m, n, OPERAND_UPDATED)},
                       .b = {VECTOR(S, REAL_SIZE, MIN(m, n), OPERAND_WRITTEN)}};
    if (has_own_array(jobu)) call.c = (Array){MATRIX(U, ldu, m, jobu == 'A' ? m : MIN(m, n), OPERAND_WRITTEN)};
    return call;
}

/* Unlike LAPACK, cuSOLVER takes no wide matrix here. */
static SolverCall svd(cudaDataType type, signed char jobu, signed char jobvt, int64_t m, int64_t n, void *A,
                      int64_t lda, void *S, void *U, int64_t ldu, void *VT, int64_t ldvt) {
    SolverCall call = any_svd(type, (char)jobu, (char)jobvt, m, n, A, lda, S, U, ldu);
    if (has_own_array((char)jobvt)) call.d = (Array){MATRIX(VT, ldvt, n, n, OPERAND_WRITTEN)};
    if (!jobu || !strchr("ASON", jobu)) call.options[0] = BAD_OPTION;
    if (!jobvt || !strchr(jobu == 'O' ? "ASN" : "ASON", jobvt)) call.options[1] = BAD_OPTION;
    if (m < n) call.misfit = BAD_OPTION;
    return call;
}

static SolverCall by_jacobi(int (*compute)(SolverCall *), void *params, SolverCall call) {
    call.compute = compute;
    call.jacobi = params;
    return call;
}

static SolverCall svd_with_v(cudaDataType type, cusolverEigMode_t jobz, int econ, int m, int n, void *A, int lda,
                             void *S, void *U, int ldu, void *V, int ldv) {
    char job = letter(econ ? "NS" : "NA", jobz);
    SolverCall call = any_svd(type, job, job, m, n, A, lda, S, U, ldu);
    if (has_own_array(job)) call.d = (Array){MATRIX(V, ldv, n, econ ? MIN(m, n) : n, OPERAND_WRITTEN)};
    return call;
}

static SolverCall batch(int count, SolverCall call) {
    call.is_batched = true;
    call.batch_count = count;
    return call;
}

static SolverCall small_svds(int count, SolverCall call) {
    enum { MAX_SIZE = 32 };
    call.misfit = (char)(call.m > MAX_SIZE ? 'm' : call.n > MAX_SIZE ? 'n' : 0);
    call.lacks_second_option = true;
    return batch(count, call);
}

/* A batch by arrays of pointers. One that solves has a single `devInfo`. */
static SolverCall listed(int count, SolverCall call) {
    call.a.is_list = true;
    call.b.is_list = call.info.is_shared = call.b.name != NULL;
    return batch(count, call);
}

/* `has_even_types` is false if the operands' types do not all follow from A's. */
static SolverCall typed(bool has_even_types, SolverCall call) {
    call.has_odd_types = !has_even_types || call.type > CUDA_C_64F || !gesvd[call.type];
    return call;
}

static cusolverStatus_t submit(cusolverDnHandle_t handle, const char *name, SolverCall call, Array work, int *devInfo) {
    call.work = work;
    if (devInfo)
        call.info = (Array){VECTOR(devInfo, sizeof(int), 1, OPERAND_WRITTEN), .is_shared = call.info.is_shared};
    return solver_submit(handle, name, &call);
}

#define NO_WORK (Array){0}
#define WORK_OF(pointer, size, count)                                                                                  \
    (Array) { VECTOR(pointer, size, count, OPERAND_WRITTEN), .is_shared = true }
#define WORK WORK_OF(work, sizeof *work, lwork)
#define X_WORK WORK_OF(bufferOnDevice, 1, (int64_t)bytesOnDevice)
#define ROUTINE(name, parameters, workspace, call)                                                                     \
    cusolverStatus_t cusolverDn##name parameters { return submit(handle, __func__, call, workspace, devInfo); }

/* Options of algorithms, and workspaces on the host, mean nothing to LAPACK. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
/* clang-format off */
#define ROUTINES(P, T, R, o, s) \
    ROUTINE(P##getrf, (HEDDLE_SOLVER_GENERAL(T), T *work, int *devIpiv, int *devInfo), \
            WORK_OF(work, sizeof *work, MIN((int64_t)m * n, WORKSPACE_SIZE)), lu(TYPE_OF(T), m, n, A, lda, devIpiv, sizeof(int))) \
    ROUTINE(P##getrs, (HEDDLE_SOLVER_GETRS(T), int *devInfo), NO_WORK, \
            lu_solve(TYPE_OF(T), trans, n, nrhs, A, lda, devIpiv, sizeof(int), B, ldb)) \
    ROUTINE(P##potrf, (HEDDLE_SOLVER_TRIANGLE(T), HEDDLE_SOLVER_WORK(T)), WORK, cholesky(&potrf, TYPE_OF(T), uplo, n, A, lda)) \
    ROUTINE(P##potri, (HEDDLE_SOLVER_TRIANGLE(T), HEDDLE_SOLVER_WORK(T)), WORK, cholesky(&potri, TYPE_OF(T), uplo, n, A, lda)) \
    ROUTINE(P##potrs, (HEDDLE_SOLVER_POTRS(const T, T), int *devInfo), NO_WORK, \
            cholesky_solve(TYPE_OF(T), uplo, n, nrhs, A, lda, B, ldb)) \
    ROUTINE(P##potrfBatched, (HEDDLE_SOLVER_TRIANGLE(T *), int *devInfo, int batchSize), NO_WORK, \
            listed(batchSize, cholesky(&potrf, TYPE_OF(T), uplo, n, A, lda))) \
    ROUTINE(P##potrsBatched, (HEDDLE_SOLVER_POTRS(T *, T *), int *devInfo, int batchSize), NO_WORK, \
            listed(batchSize, cholesky_solve(TYPE_OF(T), uplo, n, nrhs, A, lda, B, ldb))) \
    ROUTINE(P##geqrf, (HEDDLE_SOLVER_GENERAL(T), T *tau, HEDDLE_SOLVER_WORK(T)), WORK, qr(TYPE_OF(T), m, n, A, lda, tau)) \
    ROUTINE(o##gqr, (HEDDLE_SOLVER_ORGQR(T, T), HEDDLE_SOLVER_WORK(T)), WORK, form_q(TYPE_OF(T), m, n, k, A, lda, tau)) \
    ROUTINE(o##mqr, (HEDDLE_SOLVER_ORMQR(T, T), HEDDLE_SOLVER_WORK(T)), WORK, \
            apply_q(TYPE_OF(T), side, trans, m, n, k, A, lda, tau, C, ldc)) \
    ROUTINE(s##evd, (HEDDLE_SOLVER_SYEV(T, R), HEDDLE_SOLVER_WORK(T)), WORK, eigen(TYPE_OF(T), jobz, uplo, n, A, lda, W)) \
    ROUTINE(s##evj, (HEDDLE_SOLVER_SYEV(T, R), HEDDLE_SOLVER_WORK(T), syevjInfo_t params), WORK, \
            by_jacobi(jacobi_eigen, params, eigen(TYPE_OF(T), jobz, uplo, n, A, lda, W))) \
    ROUTINE(s##evjBatched, (HEDDLE_SOLVER_SYEV(T, R), HEDDLE_SOLVER_WORK(T), syevjInfo_t params, int batchSize), WORK, \
            by_jacobi(jacobi_eigen, params, batch(batchSize, eigen(TYPE_OF(T), jobz, uplo, n, A, lda, W)))) \
    ROUTINE(s##gvd, (HEDDLE_SOLVER_SYGV(T, R), HEDDLE_SOLVER_WORK(T)), WORK, \
            eigen_of_pair(TYPE_OF(T), itype, jobz, uplo, n, A, lda, B, ldb, W)) \
    ROUTINE(s##gvj, (HEDDLE_SOLVER_SYGV(T, R), HEDDLE_SOLVER_WORK(T), syevjInfo_t params), WORK, \
            by_jacobi(jacobi_eigen, params, eigen_of_pair(TYPE_OF(T), itype, jobz, uplo, n, A, lda, B, ldb, W))) \
    ROUTINE(P##gesvd, (HEDDLE_SOLVER_GESVD(T, R), T *work, int lwork, R *rwork, int *devInfo), WORK, \
            svd(TYPE_OF(T), jobu, jobvt, m, n, A, lda, S, U, ldu, V, ldv)) \
    ROUTINE(P##gesvdj, (HEDDLE_SOLVER_GESVDJ(T, R), HEDDLE_SOLVER_WORK(T), gesvdjInfo_t params), WORK, \
            by_jacobi(jacobi_svd, params, svd_with_v(TYPE_OF(T), jobz, econ, m, n, A, lda, S, U, ldu, V, ldv))) \
    ROUTINE(P##gesvdjBatched, (HEDDLE_SOLVER_GESVDJ_BATCHED(T, R), HEDDLE_SOLVER_WORK(T), gesvdjInfo_t params, int batchSize), \
            WORK, by_jacobi(jacobi_svd, params, \
                            small_svds(batchSize, svd_with_v(TYPE_OF(T), jobz, false, m, n, A, lda, S, U, ldu, V, ldv))))

HEDDLE_SOLVER_EACH(ROUTINES)

#define IS_EVEN (computeType == dataTypeA)
ROUTINE(Xgetrf, (HEDDLE_SOLVER_XGETRF(void), int64_t *devIpiv, HEDDLE_SOLVER_XWORK), X_WORK,
        typed(IS_EVEN, lu(dataTypeA, m, n, A, lda, devIpiv, sizeof(int64_t))))
ROUTINE(Xgetrs, (HEDDLE_SOLVER_XGETRS), NO_WORK,
        typed(dataTypeB == dataTypeA, lu_solve(dataTypeA, trans, n, nrhs, A, lda, devIpiv, sizeof(int64_t), B, ldb)))
ROUTINE(Xpotrf, (HEDDLE_SOLVER_XPOTRF(void), HEDDLE_SOLVER_XWORK), X_WORK,
        typed(IS_EVEN, cholesky(&potrf, dataTypeA, uplo, n, A, lda)))
ROUTINE(Xpotrs, (HEDDLE_SOLVER_XPOTRS), NO_WORK,
        typed(dataTypeB == dataTypeA, cholesky_solve(dataTypeA, uplo, n, nrhs, A, lda, B, ldb)))
ROUTINE(Xgeqrf, (HEDDLE_SOLVER_XGEQRF(void), HEDDLE_SOLVER_XWORK), X_WORK,
        typed(IS_EVEN && dataTypeTau == dataTypeA, qr(dataTypeA, m, n, A, lda, tau)))
ROUTINE(Xsyevd, (HEDDLE_SOLVER_XSYEVD(void), HEDDLE_SOLVER_XWORK), X_WORK,
        typed(IS_EVEN && dataTypeW == element_real_type(dataTypeA), eigen(dataTypeA, jobz, uplo, n, A, lda, W)))
ROUTINE(Xgesvd, (HEDDLE_SOLVER_XGESVD(void), HEDDLE_SOLVER_XWORK), X_WORK,
        typed(IS_EVEN && dataTypeS == element_real_type(dataTypeA) && dataTypeU == dataTypeA && dataTypeV == dataTypeA,
              svd(dataTypeA, jobu, jobvt, m, n, A, lda, S, U, ldu, V, ldv)))
/* clang-format on */
/* NOLINTEND(misc-unused-parameters) */
