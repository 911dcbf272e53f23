// cuSPARSE against dense products.
#include <cusparse.h>

static cusparseHandle_t sparse;

struct Compressed {
    Numbers offsets, outer, inner, values;
};

static Compressed by_rows(const Matrix &a, double base) {
    Compressed made{{base}, {}, {}, {}};
    for (int i = 0; i < a.rows; i++) {
        for (int j = 0; j < a.columns; j++)
            if (a(i, j) != Z(0))
                made.outer.push_back(i + base), made.inner.push_back(j + base), made.values.push_back(a(i, j));
        made.offsets.push_back(made.values.size() + base);
    }
    return made;
}

#define WITH_BUFFER(routine, suffix, ...)                                                                              \
    do {                                                                                                               \
        size_t bytes;                                                                                                  \
        OK(cusparse##routine##_bufferSize(sparse, __VA_ARGS__, &bytes));                                               \
        Array<char> buffer(bytes + 1);                                                                                 \
        OK(cusparse##routine##suffix(sparse, __VA_ARGS__, buffer));                                                    \
    } while (0)

template <class T, class Index>
void sparse_routines(cudaDataType type, cusparseFormat_t format, cusparseIndexBase_t base) {
    const int M = 5, K = 7, N = 3;
    const auto index = sizeof(Index) == 8 ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
    Matrix full{M, K, draw<T>(M * K)}, a = MATRIX(M, K, i != 2 && (i + j * j) % 3 ? full(i, j) : 0);
    Compressed host = by_rows(format == CUSPARSE_FORMAT_CSC ? transpose(a) : a, base);
    const Numbers &host_outer = format == CUSPARSE_FORMAT_COO ? host.outer : host.offsets;
    Array<Index> outer(host_outer.size()), inner(host.inner.size());
    Array<T> values(host.values.size()), dense(a.at), again(M * K);
    cusparseSpMatDescr_t A;
    cusparseDnMatDescr_t B, C;
    if (format == CUSPARSE_FORMAT_COO)
        OK(cusparseCreateCoo(&A, M, K, 0, outer, inner, values, index, base, type));
    else
        OK((format == CUSPARSE_FORMAT_CSR ? cusparseCreateCsr : cusparseCreateCsc)(&A, M, K, 0, outer, inner, values,
                                                                                   index, index, base, type));
    cusparseCreateDnMat(&B, M, K, M, dense, type, CUSPARSE_ORDER_COL),
        cusparseCreateDnMat(&C, M, K, K, again, type, CUSPARSE_ORDER_ROW);
    WITH_BUFFER(DenseToSparse, _analysis, B, A, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT);
    WITH_BUFFER(DenseToSparse, _convert, B, A, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT);
    NEAR(outer.get(), host_outer, 0), NEAR(inner.get(), host.inner, 0), NEAR(values.get(), host.values, 0);
    WITH_BUFFER(SparseToDense, , A, C, CUSPARSE_SPARSETODENSE_ALG_DEFAULT);
    NEAR(again.get(), transpose(a).at, 0);
    cusparseDestroyDnMat(B), cusparseDestroyDnMat(C);

    T alpha = make<T>({2, 1}), beta = make<T>({-1, 3}), zero = make<T>(0);
    for (int turn = 0; turn < 2 + is_complex<T>(); turn++) {
        auto op = (cusparseOperation_t)turn;
        Matrix left = turn == 0 ? a : turn == 1 ? transpose(a) : adjoint(a);
        int m = left.rows, k = left.columns;
        Matrix b{k, N, draw<T>(k * N)}, c{m, N, draw<T>(m * N)}, product = left * b;
        Array<T> x(b.at), y(m), result(transpose(c).at);
        cusparseDnVecDescr_t X, Y;
        cusparseCreateDnVec(&X, k, x, type), cusparseCreateDnVec(&Y, m, y, type);
        WITH_BUFFER(SpMV, , op, &alpha, A, X, &zero, Y, type, CUSPARSE_SPMV_ALG_DEFAULT);
        NEAR(y.get(), MATRIX(m, 1, value(alpha) * product(i, j)).at, slack<T>());
        auto op_b = turn ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE;
        cusparseCreateDnMat(&B, turn ? N : k, turn ? k : N, k, x, type, turn ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
        cusparseCreateDnMat(&C, m, N, N, result, type, CUSPARSE_ORDER_ROW);
        WITH_BUFFER(SpMM, , op, op_b, &alpha, A, B, &beta, C, type, CUSPARSE_SPMM_ALG_DEFAULT);
        NEAR(result.get(), MATRIX(N, m, value(alpha) * product(j, i) + value(beta) * c(j, i)).at, slack<T>());
        cusparseDestroyDnVec(X), cusparseDestroyDnVec(Y), cusparseDestroyDnMat(B), cusparseDestroyDnMat(C);
    }
    OK(cusparseDestroySpMat(A));
}

static void plain_conversions() {
    Matrix a{3, 4, {1, 0, 2, 0, 0, 0, 3, 0, 4, 0, 0, 5}};
    const auto base = CUSPARSE_INDEX_BASE_ONE;
    Compressed csr = by_rows(a, base), csc = by_rows(transpose(a), base);
    Array<int> rows(csr.outer), columns(csr.inner), offsets(4), back(5), column_offsets(5);
    Array<float> values(csr.values), moved(5);
    OK(cusparseXcoo2csr(sparse, rows, 5, 3, offsets, base)), OK(cusparseXcsr2coo(sparse, offsets, 5, 3, back, base));
    NEAR(offsets.get(), csr.offsets, 0), NEAR(back.get(), csr.outer, 0);
    WITH_BUFFER(Csr2cscEx2, , 3, 4, 5, values, offsets, columns, moved, column_offsets, back, CUDA_R_32F,
                CUSPARSE_ACTION_NUMERIC, base, CUSPARSE_CSR2CSC_ALG1);
    NEAR(column_offsets.get(), csc.offsets, 0), NEAR(back.get(), csc.inner, 0), NEAR(moved.get(), csc.values, 0);
}

template <class T> struct Csr {
    Compressed host;
    Array<int> offsets, columns;
    Array<T> values;
    cusparseSpMatDescr_t descr;
    Csr(const Matrix &a, cudaDataType type)
        : host(by_rows(a, 1)), offsets(host.offsets), columns(host.inner), values(host.values) {
        OK(cusparseCreateCsr(&descr, a.rows, a.columns, values.count, offsets, columns, values, CUSPARSE_INDEX_32I,
                             CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ONE, type));
    }
    ~Csr() { cusparseDestroySpMat(descr); }
};

static const auto AS_IS = CUSPARSE_OPERATION_NON_TRANSPOSE;

template <class T> void sparse_vectors(cudaDataType type) {
    Numbers x = draw<T>(2), y = draw<T>(4);
    Array<int64_t> indices(Numbers{4, 2});
    Array<T> values(x), dense(y);
    cusparseSpVecDescr_t X;
    cusparseDnVecDescr_t Y;
    OK(cusparseCreateSpVec(&X, 4, 2, indices, values, CUSPARSE_INDEX_64I, CUSPARSE_INDEX_BASE_ONE, type));
    cusparseCreateDnVec(&Y, 4, dense, type);
    T dot, two = make<T>(2), three = make<T>(3);
    WITH_BUFFER(SpVV, , is_complex<T>() ? CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE : AS_IS, X, Y, &dot, type);
    NEAR({value(dot)}, {conj(x[0]) * y[3] + conj(x[1]) * y[1]}, slack<T>());
    OK(cusparseAxpby(sparse, &two, X, &three, Y)), OK(cusparseGather(sparse, Y, X));
    NEAR(values.get(), {2.0 * x[0] + 3.0 * y[3], 2.0 * x[1] + 3.0 * y[1]}, 0);
    Array<T> again(x);
    OK(cusparseSpVecSetValues(X, again)), OK(cusparseScatter(sparse, X, Y));
    NEAR(dense.get(), {3.0 * y[0], x[1], 3.0 * y[2], x[0]}, 0);
    OK(cusparseDestroySpVec(X)), cusparseDestroyDnVec(Y);
}

template <class T> void triangular_systems(cudaDataType type) {
    const int M = 5, N = 2;
    Matrix full{M, M, draw<T>(M * M)}, a = MATRIX(M, M, i == j ? 4.0 + full(i, j) : (i + j) % 3 ? full(i, j) : 0);
    Matrix b{M, N, draw<T>(M * N)};
    Csr<T> A(a, type);
    T alpha = make<T>({2, 1});
    for (int turn = 0; turn < 4 * (2 + is_complex<T>()); turn++) {
        int is_upper = turn & 1, is_unit = turn >> 1 & 1;
        auto op = (cusparseOperation_t)(turn / 4);
        OK(cusparseSpMatSetAttribute(A.descr, CUSPARSE_SPMAT_FILL_MODE, &is_upper, sizeof is_upper));
        OK(cusparseSpMatSetAttribute(A.descr, CUSPARSE_SPMAT_DIAG_TYPE, &is_unit, sizeof is_unit));
        Matrix part = MATRIX(M, M, i == j && is_unit ? 1 : i == j || (j > i) == is_upper ? a(i, j) : 0);
        Matrix left = op == 0 ? part : op == 1 ? transpose(part) : adjoint(part);
        Array<T> sides(b.at), solved(M * N);
        cusparseDnMatDescr_t B, C;
        cusparseCreateDnMat(&B, N, M, M, sides, type, CUSPARSE_ORDER_ROW);
        cusparseCreateDnMat(&C, M, N, M, solved, type, CUSPARSE_ORDER_COL);
        cusparseSpSMDescr_t many;
        OK(cusparseSpSM_createDescr(&many));
#define SYSTEM op, CUSPARSE_OPERATION_TRANSPOSE, &alpha, A.descr, B, C, type, CUSPARSE_SPSM_ALG_DEFAULT, many
        WITH_BUFFER(SpSM, _analysis, SYSTEM);
        OK(cusparseSpSM_solve(sparse, SYSTEM));
        NEAR((left * Matrix{M, N, solved.get()}).at, MATRIX(M, N, value(alpha) * b(i, j)).at, slack<T>());
        cusparseDnVecDescr_t X; // solved in place
        cusparseCreateDnVec(&X, M, sides, type);
        cusparseSpSVDescr_t one;
        OK(cusparseSpSV_createDescr(&one));
#define IN_PLACE op, &alpha, A.descr, X, X, type, CUSPARSE_SPSV_ALG_DEFAULT, one
        WITH_BUFFER(SpSV, _analysis, IN_PLACE);
        OK(cusparseSpSV_solve(sparse, IN_PLACE));
        NEAR((left * Matrix{M, 1, sides.get()}).at, MATRIX(M, 1, value(alpha) * b(i, j)).at, slack<T>());
        OK(cusparseSpSM_destroyDescr(many)), OK(cusparseSpSV_destroyDescr(one));
        cusparseDestroyDnMat(B), cusparseDestroyDnMat(C), cusparseDestroyDnVec(X);
    }
}

template <class T> void sparse_results(cudaDataType type) {
    const int M = 4, K = 6, N = 5;
    Matrix full{K, K, draw<T>(K * K)}; // the factors are positive, so that no sum cancels
    Matrix a = MATRIX(M, K, i != 1 && (i + j) % 3 == 0 ? 2.0 + full(i, j) : 0);
    Matrix b = MATRIX(K, N, (i + j) % 4 == 0 ? 2.0 + full(i, j) : 0), product = a * b;
    T alpha = make<T>({2, 1}), beta = make<T>({-1, 3}), zero = make<T>(0);
    Csr<T> A(a, type), B(b, type);
    cusparseSpMatDescr_t C;
    cusparseCreateCsr(&C, M, N, 0, 0, 0, 0, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ONE, type);
    cusparseSpGEMMDescr_t plan;
    OK(cusparseSpGEMM_createDescr(&plan));
#define FACTORS sparse, AS_IS, AS_IS, &alpha, A.descr, B.descr, &zero, C, type, CUSPARSE_SPGEMM_DEFAULT, plan
    size_t bytes;
    OK(cusparseSpGEMM_workEstimation(FACTORS, &bytes, nullptr));
    Array<char> first(bytes);
    OK(cusparseSpGEMM_workEstimation(FACTORS, &bytes, first)), OK(cusparseSpGEMM_compute(FACTORS, &bytes, nullptr));
    Array<char> second(bytes);
    OK(cusparseSpGEMM_compute(FACTORS, &bytes, second));
    int64_t rows, columns, count;
    cusparseSpMatGetSize(C, &rows, &columns, &count);
    Array<int> offsets(M + 1), inner(count);
    Array<T> values(count);
    cusparseCsrSetPointers(C, offsets, inner, values);
    OK(cusparseSpGEMM_copy(FACTORS)), OK(cusparseSpGEMM_destroyDescr(plan)), cusparseDestroySpMat(C);
    Compressed wanted = by_rows(MATRIX(M, N, value(alpha) * product(i, j)), 1);
    NEAR(offsets.get(), wanted.offsets, 0), NEAR(inner.get(), wanted.inner, 0),
        NEAR(values.get(), wanted.values, slack<T>());

    Matrix left{N, M, draw<T>(N * M)}, right{N, K, draw<T>(N * K)}, dense = transpose(left) * right;
    Array<T> x(left.at), y(right.at);
    cusparseDnMatDescr_t X, Y;
    cusparseCreateDnMat(&X, N, M, N, x, type, CUSPARSE_ORDER_COL),
        cusparseCreateDnMat(&Y, N, K, N, y, type, CUSPARSE_ORDER_COL);
    WITH_BUFFER(SDDMM, , CUSPARSE_OPERATION_TRANSPOSE, AS_IS, &alpha, X, Y, &beta, A.descr, type,
                CUSPARSE_SDDMM_ALG_DEFAULT);
    Matrix sampled = MATRIX(M, K, a(i, j) == Z(0) ? 0 : value(alpha) * dense(i, j) + value(beta) * a(i, j));
    NEAR(A.values.get(), by_rows(sampled, 1).values, slack<T>());
    cusparseDestroyDnMat(X), cusparseDestroyDnMat(Y);
}

static void sorts() {
    Array<int> rows(Numbers{2, 0, 2, 0}), columns(Numbers{1, 3, 0, 2}), order(4), offsets(Numbers{0, 2, 2, 4});
    size_t bytes;
    OK(cusparseXcoosort_bufferSizeExt(sparse, 3, 4, 4, rows, columns, &bytes));
    Array<char> buffer(bytes);
    OK(cusparseCreateIdentityPermutation(sparse, 4, order));
    OK(cusparseXcoosortByRow(sparse, 3, 4, 4, rows, columns, order, buffer));
    NEAR(rows.get(), {0, 0, 2, 2}, 0), NEAR(columns.get(), {2, 3, 0, 1}, 0), NEAR(order.get(), {3, 1, 2, 0}, 0);
    OK(cusparseXcoosortByColumn(sparse, 3, 4, 4, rows, columns, order, buffer));
    NEAR(rows.get(), {2, 2, 0, 0}, 0), NEAR(columns.get(), {0, 1, 2, 3}, 0), NEAR(order.get(), {2, 0, 3, 1}, 0);
    cusparseMatDescr_t descr;
    cusparseCreateMatDescr(&descr);
    for (bool by_columns : {false, true}) {
        Array<int> inner(Numbers{3, 1, 0, 2}), moved(Numbers{10, 11, 12, 13});
        OK((by_columns ? cusparseXcscsort : cusparseXcsrsort)(sparse, 3 + by_columns, 4 - by_columns, 4, descr, offsets,
                                                              inner, moved, buffer));
        NEAR(inner.get(), {1, 3, 0, 2}, 0), NEAR(moved.get(), {11, 10, 12, 13}, 0);
    }
    cusparseDestroyMatDescr(descr);
}

// Large enough for several workers. Every third row is empty, and the others have two entries.
static void shared_among_workers(cusparseOperation_t op) {
    const int N = 60000;
    Numbers offsets{0}, columns, x = draw<float>(N), want(N);
    for (int row = 0; row < N; row++) {
        for (int column : {row / 2, N - 1 - row / 3}) {
            if (row % 3 == 0) continue;
            columns.push_back(column);
            want[op ? column : row] += x[op ? row : column];
        }
        offsets.push_back(columns.size());
    }
    Array<int> outer(offsets), inner(columns);
    Array<float> values(Numbers(columns.size(), 1)), from(x), to(N);
    cusparseSpMatDescr_t A;
    cusparseDnVecDescr_t X, Y;
    float one = 1, zero = 0;
    cusparseCreateCsr(&A, N, N, columns.size(), outer, inner, values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    cusparseCreateDnVec(&X, N, from, CUDA_R_32F), cusparseCreateDnVec(&Y, N, to, CUDA_R_32F);
    WITH_BUFFER(SpMV, , op, &one, A, X, &zero, Y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT);
    NEAR(to.get(), want, 0);
    cusparseDestroySpMat(A), cusparseDestroyDnVec(X), cusparseDestroyDnVec(Y);
}

static void test_sparse() {
    OK(cusparseCreate(&sparse));
    for (auto format : {CUSPARSE_FORMAT_CSR, CUSPARSE_FORMAT_CSC, CUSPARSE_FORMAT_COO}) {
        sparse_routines<float, int>(CUDA_R_32F, format, CUSPARSE_INDEX_BASE_ZERO);
        sparse_routines<cuDoubleComplex, int64_t>(CUDA_C_64F, format, CUSPARSE_INDEX_BASE_ONE);
    }
    plain_conversions();
    sorts();
    sparse_vectors<float>(CUDA_R_32F), sparse_vectors<cuDoubleComplex>(CUDA_C_64F);
    triangular_systems<float>(CUDA_R_32F), triangular_systems<cuDoubleComplex>(CUDA_C_64F);
    sparse_results<float>(CUDA_R_32F), sparse_results<cuDoubleComplex>(CUDA_C_64F);
    shared_among_workers(CUSPARSE_OPERATION_NON_TRANSPOSE), shared_among_workers(CUSPARSE_OPERATION_TRANSPOSE);
    OK(cusparseDestroy(sparse));
}
