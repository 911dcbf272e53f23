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

static void test_sparse() {
    OK(cusparseCreate(&sparse));
    for (auto format : {CUSPARSE_FORMAT_CSR, CUSPARSE_FORMAT_CSC, CUSPARSE_FORMAT_COO}) {
        sparse_routines<float, int>(CUDA_R_32F, format, CUSPARSE_INDEX_BASE_ZERO);
        sparse_routines<cuDoubleComplex, int64_t>(CUDA_C_64F, format, CUSPARSE_INDEX_BASE_ONE);
    }
    plain_conversions();
    OK(cusparseDestroy(sparse));
}
