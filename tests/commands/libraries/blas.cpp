// Each family of cuBLAS against its definition. The data are small integers, so every result is exact.
#include <cmath>
#include <complex>
#include <cstdio>
#include <cublasLt.h>
#include <cublasXt.h>
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <functional>
#include <vector>

using Z = std::complex<double>;
using Formula = std::function<Z(int, int)>;
constexpr int M = 8, N = 4, K = 12, LD = 16; // every matrix is the top left of an LD by LD one
static cublasHandle_t h;
static int wrong, checked;

static Z value(float x) { return x; }
static Z value(double x) { return x; }
static Z value(int x) { return x; }
static Z value(signed char x) { return x; }
static Z value(__half x) { return __half2float(x); }
static Z value(__nv_bfloat16 x) { return __bfloat162float(x); }
static Z value(cuComplex x) { return {x.x, x.y}; }
static Z value(cuDoubleComplex x) { return {x.x, x.y}; }
template <class T> T make(Z z) { return T((float)z.real()); }
template <> cuComplex make(Z z) { return make_cuComplex(z.real(), z.imag()); }
template <> cuDoubleComplex make(Z z) { return make_cuDoubleComplex(z.real(), z.imag()); }

template <class T> struct Matrix {
    std::vector<T> first;
    T *data;
    explicit Matrix(int seed) {
        for (int i = 0; i < LD * LD; i++)
            first.push_back(make<T>(Z((i * i + seed * i / 3) % 5 - 2, (i + seed) % 3 - 1)));
        cudaMalloc((void **)&data, LD * LD * sizeof(T));
        reset();
    }
    ~Matrix() { cudaFree(data); }
    void reset() { cublasSetMatrix(LD, LD, sizeof(T), first.data(), LD, data, LD); }
    operator T *() { return data; }
    Z operator()(int row, int column = 0) const { return value(first[row + column * LD]); }
    // Outside the rows and columns given, nothing may change.
    void expect(int line, cublasStatus_t status, int rows, int columns, Formula want, double slack = 0) {
        std::vector<T> now(LD * LD);
        cublasGetVector(LD * LD, sizeof(T), data, 1, now.data(), 1);
        bool good = status == CUBLAS_STATUS_SUCCESS;
        for (int i = 0; i < LD; i++)
            for (int j = 0; j < LD; j++)
                good &= abs(value(now[i + j * LD]) - (i < rows && j < columns ? want(i, j) : (*this)(i, j))) <= slack;
        checked++;
        if (!good) wrong++, printf("line %d, %zu-byte elements: status %d\n", line, sizeof(T), (int)status);
        reset();
    }
};

#define EXPECT(matrix, call, rows, columns, formula, ...)                                                              \
    matrix.expect(__LINE__, call, rows, columns, [&](int i, int j) -> Z { return formula; }, ##__VA_ARGS__)
#define SUM(count, term)                                                                                               \
    [&] {                                                                                                              \
        Z sum;                                                                                                         \
        for (int l = 0; l < count; l++) sum += term;                                                                   \
        return sum;                                                                                                    \
    }()
#define SAME(a, b) (checked++, Z(a) == Z(b) ? 0 : (wrong++, printf("line %d\n", __LINE__)))

constexpr auto OP_N = CUBLAS_OP_N, OP_T = CUBLAS_OP_T, OP_C = CUBLAS_OP_C;
constexpr auto UPPER = CUBLAS_FILL_MODE_UPPER, LOWER = CUBLAS_FILL_MODE_LOWER;

template <class T> struct List {
    T **data;
    List(std::vector<T *> entries) {
        cudaMalloc((void **)&data, entries.size() * sizeof(T *));
        cudaMemcpy(data, entries.data(), entries.size() * sizeof(T *), cudaMemcpyHostToDevice);
    }
    ~List() { cudaFree(data); }
};

#define FAMILIES(P, T, sy, dot, ger)                                                                                   \
    {                                                                                                                  \
        Matrix<T> a(1), b(2), c(3);                                                                                    \
        T alpha = make<T>({2, 1}), beta = make<T>({-1, 3}), zero = make<T>(0), one = make<T>(1), result;               \
        Z x = value(alpha), y = value(beta);                                                                           \
        auto mirrored = [&](int i, int j) { return i == j ? Z(a(i, i).real()) : i < j ? a(i, j) : conj(a(j, i)); };    \
        auto unit_lower = [&](int i, int j) { return i == j ? Z(1) : i > j ? a(i, j) : Z(0); };                        \
        EXPECT(c, cublas##P##axpy(h, M, &alpha, a, -2, c, 1), M, 1, x *a(2 * (M - 1 - i)) + c(i));                     \
        EXPECT(c, cublas##P##copy(h, N, a, 1, c, LD), 1, N, a(j));                                                     \
        EXPECT(c, cublas##P##scal(h, M, &alpha, c, 1), M, 1, x *c(i));                                                 \
        cublas##P##dot(h, K, a, 1, b, LD, &result);                                                                    \
        SAME(value(result), SUM(K, conj(a(l)) * b(0, l)));                                                             \
        EXPECT(c, cublas##P##gemv(h, OP_C, K, M, &alpha, a, LD, b, 1, &beta, c, 1), M, 1,                              \
               x *SUM(K, conj(a(l, i)) * b(l)) + y * c(i));                                                            \
        EXPECT(c, cublas##P##ger(h, M, N, &alpha, a, 1, b, 1, c, LD), M, N, x *a(i) * b(j) + c(i, j));                 \
        EXPECT(c, cublas##P##sy##mv(h, UPPER, M, &alpha, a, LD, b, 1, &beta, c, 1), M, 1,                              \
               x *SUM(M, mirrored(i, l) * b(l)) + y * c(i));                                                           \
        EXPECT(c, cublas##P##trmv(h, LOWER, OP_N, CUBLAS_DIAG_UNIT, M, a, LD, c, 1), M, 1,                             \
               SUM(M, unit_lower(i, l) * c(l)));                                                                       \
        EXPECT(c, cublas##P##gemm(h, OP_C, OP_T, M, N, K, &alpha, a, LD, b, LD, &beta, c, LD), M, N,                   \
               x *SUM(K, conj(a(l, i)) * b(j, l)) + y * c(i, j));                                                      \
        EXPECT(c,                                                                                                      \
               cublas##P##gemmStridedBatched(h, OP_N, OP_N, M, 1, K, &one, a, LD, 0, b, LD, LD, &zero, c, LD, LD, N),  \
               M, N, SUM(K, a(i, l) * b(l, j)));                                                                       \
        List<T> as({a, a}), bs({b, b.data + N * LD}), cs({c, c.data + N * LD});                                        \
        EXPECT(c,                                                                                                      \
               cublas##P##gemmBatched(h, OP_N, OP_N, M, N, K, &one, as.data, LD, bs.data, LD, &zero, cs.data, LD, 2),  \
               M, 2 * N, SUM(K, a(i, l) * b(l, j)));                                                                   \
        EXPECT(c, cublas##P##sy##mm(h, CUBLAS_SIDE_RIGHT, UPPER, M, N, &alpha, a, LD, b, LD, &beta, c, LD), M, N,      \
               x *SUM(N, b(i, l) * mirrored(l, j)) + y * c(i, j));                                                     \
        EXPECT(c, cublas##P##syrk(h, LOWER, OP_T, M, K, &alpha, a, LD, &beta, c, LD), M, M,                            \
               i < j ? c(i, j) : x * SUM(K, a(l, i) * a(l, j)) + y * c(i, j));                                         \
        EXPECT(c, cublas##P##syr2k(h, UPPER, OP_N, M, K, &alpha, a, LD, b, LD, &beta, c, LD), M, M,                    \
               i > j ? c(i, j) : x * SUM(K, a(i, l) * b(j, l) + b(i, l) * a(j, l)) + y * c(i, j));                     \
        auto times = [&] {                                                                                             \
            return cublas##P##trmm(h, CUBLAS_SIDE_LEFT, LOWER, OP_N, CUBLAS_DIAG_UNIT, M, N, &one, a, LD, b, LD, c,    \
                                   LD);                                                                                \
        };                                                                                                             \
        EXPECT(c, times(), M, N, SUM(M, unit_lower(i, l) * b(l, j)));                                                  \
        times();                                                                                                       \
        EXPECT(c, cublas##P##trsm(h, CUBLAS_SIDE_LEFT, LOWER, OP_N, CUBLAS_DIAG_UNIT, M, N, &alpha, a, LD, c, LD), M,  \
               N, x *b(i, j));                                                                                         \
        EXPECT(c, cublas##P##geam(h, OP_C, OP_N, M, N, &alpha, a, LD, &zero, nullptr, LD, c, LD), M, N,                \
               x *conj(a(j, i)));                                                                                      \
        EXPECT(c, cublas##P##dgmm(h, CUBLAS_SIDE_RIGHT, M, N, a, LD, b, 2, c, LD), M, N, a(i, j) * b(2 * j));          \
    }

#define UPDATES_AND_SOLVERS(P, T, R, syr, herk, rot)                                                                   \
    {                                                                                                                  \
        Matrix<T> a(1), b(2), c(3);                                                                                    \
        Matrix<int> integers(0);                                                                                       \
        T one = make<T>(1), zero = make<T>(0);                                                                         \
        R two = 2, three = 3;                                                                                          \
        int info;                                                                                                      \
        auto hermitian = [&](int i, int j, Z z) { return i > j ? c(i, j) : i == j ? Z(z.real()) : z; };                \
        EXPECT(c, cublas##P##syr(h, UPPER, M, &two, a, 1, c, LD), M, M,                                                \
               hermitian(i, j, 2.0 * a(i) * conj(a(j)) + c(i, j)));                                                    \
        EXPECT(c, cublas##P##herk(h, UPPER, OP_N, M, K, &two, a, LD, &three, c, LD), M, M,                             \
               hermitian(i, j, 2.0 * SUM(K, a(i, l) * conj(a(j, l))) + 3.0 * c(i, j)));                                \
        EXPECT(c, cublas##P##rot(h, M, c, 1, c.data + LD, 1, &two, &three), M, 2,                                      \
               2.0 * c(i, j) + (j ? -3.0 : 3.0) * c(i, 1 - j));                                                        \
        EXPECT(c, cublas##P##swap(h, M, c, 1, c.data + LD, -1), M, 2, c(M - 1 - i, 1 - j));                            \
        List<T> as({a, a}), bs({b, b.data + LD}), cs({c, c.data + LD});                                                \
        EXPECT(c, cublas##P##gemvBatched(h, OP_N, M, K, &one, as.data, LD, bs.data, 1, &zero, cs.data, 1, 2), M, 2,    \
               SUM(K, a(i, l) * b(l, j)));                                                                             \
        EXPECT(c, cublas##P##gemvStridedBatched(h, OP_T, K, M, &one, a, LD, 0, b, 1, LD, &one, c, 1, LD, N), M, N,     \
               SUM(K, a(l, i) * b(l, j)) + c(i, j));                                                                   \
        cublas##P##trmm(h, CUBLAS_SIDE_LEFT, UPPER, OP_C, CUBLAS_DIAG_UNIT, N, 1, &one, a, LD, b, LD, c, LD);          \
        EXPECT(c, cublas##P##trsv(h, UPPER, OP_C, CUBLAS_DIAG_UNIT, N, a, LD, c, 1), N, 1, b(i));                      \
        cublas##P##trmm(h, CUBLAS_SIDE_LEFT, LOWER, OP_N, CUBLAS_DIAG_UNIT, N, 2, &one, a, LD, b, LD, c, LD);          \
        EXPECT(c,                                                                                                      \
               cublas##P##trsmBatched(h, CUBLAS_SIDE_LEFT, LOWER, OP_N, CUBLAS_DIAG_UNIT, N, 1, &one, as.data, LD,     \
                                      cs.data, LD, 2),                                                                 \
               N, 2, b(i, j));                                                                                         \
        const T given[] = {zero, make<T>(2), one, make<T>({4, 1}), one, one};                                          \
        auto pose = [&](int rows) {                                                                                    \
            cublasSetMatrix(3, 2, sizeof(T), given, 3, a, LD);                                                         \
            cublas##P##gemm(h, OP_N, OP_N, rows, 2, 2, &one, a, LD, b, LD, &zero, c, LD);                              \
        };                                                                                                             \
        pose(2), cublas##P##getrfBatched(h, 2, as.data, LD, integers, integers.data + 2, 1);                           \
        EXPECT(c, cublas##P##getrsBatched(h, OP_N, 2, 2, as.data, LD, integers, cs.data, LD, &info, 1), 2, 2, b(i, j), \
               1e-5);                                                                                                  \
        pose(3); /* what follows the solution is the residual */                                                       \
        EXPECT(c, cublas##P##gelsBatched(h, OP_N, 3, 2, 2, as.data, LD, cs.data, LD, &info, integers, 1), 3, 2,        \
               i < 2 ? b(i, j) : 0, 1e-5);                                                                             \
        SAME(info, 0);                                                                                                 \
    }

template <class T, class Scalar> void mixed_vectors(cudaDataType type, cudaDataType execution) {
    Matrix<T> a(1), b(2), c(3);
    Scalar alpha = make<Scalar>({2, 1});
    T result;
    cublasDotEx(h, M, a, type, -1, b, type, 2, &result, type, execution);
    SAME(value(result), SUM(M, a(M - 1 - l) * b(2 * l)));
    cublasDotcEx(h, M, a, type, 1, b, type, 1, &result, type, execution);
    SAME(value(result), SUM(M, conj(a(l)) * b(l)));
    EXPECT(c, cublasScalEx(h, M, &alpha, execution, c, type, 1, execution), M, 1, value(alpha) * c(i));
    EXPECT(c, cublasAxpyEx(h, M, &alpha, execution, a, type, 2, c, type, 1, execution), M, 1,
           value(alpha) * a(2 * i) + c(i));
}

static void results_and_pointer_modes() {
    Matrix<float> a(1), c(3);
    const float sides[] = {1, -4, 2, 2};
    cublasSetVector(4, sizeof(float), sides, 1, a, 2);
    int most, least;
    float sum, norm;
    cublasIsamax(h, 4, a, 2, &most), cublasIsamin(h, 4, a, 2, &least), cublasSasum(h, 4, a, 2, &sum);
    cublasSnrm2(h, 4, a, 2, &norm);
    SAME(most, 2), SAME(least, 1), SAME(sum, 9), SAME(norm, 5);
    cublasNrm2Ex(h, 4, a, CUDA_R_32F, 2, &sum, CUDA_R_32F, CUDA_R_32F);
    SAME(sum, 5);
    cublasSasum(h, -1, a, 1, &sum);
    SAME(sum, 0);
    cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);
    cublasSasum(h, 4, a, 2, a.data + 1);
    EXPECT(c, cublasSscal(h, M, a.data + 1, c, 1), M, 1, 9.0 * c(i));
    cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST);
}

static void inverse() {
    Matrix<double> a(1), c(3);
    Matrix<int> integers(0);
    const double given[] = {0, 2, 4, 1}, inverted[] = {-0.125, 0.25, 0.5, 0};
    cublasSetMatrix(2, 2, sizeof(double), given, 2, a, LD);
    List<double> as({a}), cs({c});
    EXPECT(integers, cublasDgetrfBatched(h, 2, as.data, LD, integers, integers.data + 2, 1), 3, 1, i < 2 ? 2 : 0);
    cublasSetMatrix(2, 2, sizeof(double), given, 2, a, LD);
    cublasDgetrfBatched(h, 2, as.data, LD, integers, integers.data + 2, 1);
    EXPECT(c, cublasDgetriBatched(h, 2, as.data, LD, integers, cs.data, LD, integers.data + 2, 1), 2, 2,
           inverted[i + 2 * j]);
}

template <class In, class Out, class Scale, class Compute>
void mixed(cudaDataType in, cudaDataType out, Compute compute) {
    Matrix<In> a(1), b(2);
    Matrix<Out> c(3);
    Scale alpha = make<Scale>(2), beta = make<Scale>(1);
    EXPECT(c,
           cublasGemmEx(h, OP_T, OP_N, M, N, K, &alpha, a, in, LD, b, in, LD, &beta, c, out, LD, compute,
                        CUBLAS_GEMM_DEFAULT),
           M, N, 2.0 * SUM(K, a(l, i) * b(l, j)) + c(i, j));
}

static double gelu(double x) { return x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))); }

static void light() {
    Matrix<float> a(1), b(2), c(3), d(4), bias(5), aux(6);
    const size_t room = 32 << 20;
    void *workspace;
    cublasLtHandle_t lt;
    cublasLtMatmulPreference_t preference;
    cudaMalloc(&workspace, room);
    cublasLtCreate(&lt);
    cublasLtMatmulPreferenceCreate(&preference);
    cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &room, sizeof room);
    auto product = [&](int i, int j) { return SUM(K, a(i, l) * b(l, j)).real(); };
    auto run = [&](cublasLtEpilogue_t epilogue, cublasLtOrder_t order = CUBLASLT_ORDER_COL) {
        cublasLtMatmulDesc_t desc;
        cublasLtMatrixLayout_t layouts[3];
        const int shapes[3][2] = {{M, K}, {K, N}, {M, N}};
        for (int i = 0; i < 3; i++) {
            cublasLtMatrixLayoutCreate(&layouts[i], CUDA_R_32F, shapes[i][0], shapes[i][1], LD);
            cublasLtMatrixLayoutSetAttribute(layouts[i], CUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order);
        }
        const int64_t ld = LD;
        const float one = 1;
        cublasLtMatmulDescCreate(&desc, CUBLAS_COMPUTE_32F, CUDA_R_32F);
        cublasLtMatmulDescSetAttribute(desc, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue);
        if (epilogue & (CUBLASLT_EPILOGUE_BIAS | CUBLASLT_EPILOGUE_BGRADA | CUBLASLT_EPILOGUE_BGRADB))
            cublasLtMatmulDescSetAttribute(desc, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias.data, sizeof bias.data);
        if (epilogue == CUBLASLT_EPILOGUE_GELU_AUX || epilogue == CUBLASLT_EPILOGUE_DGELU) {
            cublasLtMatmulDescSetAttribute(desc, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, &aux.data, sizeof aux.data);
            cublasLtMatmulDescSetAttribute(desc, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, &ld, sizeof ld);
        }
        cublasLtMatmulHeuristicResult_t best;
        int found;
        auto status = cublasLtMatmulAlgoGetHeuristic(lt, desc, layouts[0], layouts[1], layouts[2], layouts[2],
                                                     preference, 1, &best, &found);
        if (status == CUBLAS_STATUS_SUCCESS)
            status = cublasLtMatmul(lt, desc, &one, a, layouts[0], b, layouts[1], &one, c, layouts[2], d, layouts[2],
                                    &best.algo, workspace, room, nullptr);
        cublasLtMatmulDescDestroy(desc);
        for (auto layout : layouts) cublasLtMatrixLayoutDestroy(layout);
        return status;
    };
    auto linear = [&](int i, int j) { return product(i, j) + c(i, j).real(); };
    EXPECT(d, run(CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_ORDER_ROW), N, M, SUM(K, a(l, j) * b(i, l)) + c(i, j));
    EXPECT(d, run(CUBLASLT_EPILOGUE_RELU_BIAS), M, N, fmax(linear(i, j) + bias(i).real(), 0));
    EXPECT(d, run(CUBLASLT_EPILOGUE_GELU_BIAS), M, N, gelu(linear(i, j) + bias(i).real()), 1e-2);
#ifndef __HEDDLE_GPU__ // a GPU has these for only some types and sizes
    EXPECT(aux, run(CUBLASLT_EPILOGUE_GELU_AUX), M, N, linear(i, j));
    EXPECT(d, run(CUBLASLT_EPILOGUE_DGELU), M, N,
           linear(i, j) * (gelu(aux(i, j).real() + 1e-6) - gelu(aux(i, j).real() - 1e-6)) / 2e-6, 1e-4);
    EXPECT(bias, run(CUBLASLT_EPILOGUE_BGRADA), M, 1, SUM(K, a(i, l)));
    EXPECT(bias, run(CUBLASLT_EPILOGUE_BGRADB), N, 1, SUM(K, b(l, i)));
#endif
    cublasLtMatmulPreferenceDestroy(preference);

    // Descriptors in the program's own memory.
    cublasLtMatmulDescOpaque_t desc = {};
    cublasLtMatrixLayoutOpaque_t left, right, result;
    cublasLtMatmulPreferenceOpaque_t wishes;
    cublasLtMatmulDescInit(&desc, CUBLAS_COMPUTE_32F, CUDA_R_32F), cublasLtMatmulPreferenceInit(&wishes);
    cublasLtMatrixLayoutInit(&left, CUDA_R_32F, M, K, LD), cublasLtMatrixLayoutInit(&right, CUDA_R_32F, K, N, LD);
    cublasLtMatrixLayoutInit(&result, CUDA_R_32F, M, N, LD);
    cublasLtMatmulPreferenceSetAttribute(&wishes, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &room, sizeof room);
    cublasLtMatmulHeuristicResult_t best;
    int found = 0;
    cublasLtMatmulAlgoGetHeuristic(lt, &desc, &left, &right, &result, &result, &wishes, 1, &best, &found);
    SAME(found, 1);
    const float one = 1;
    EXPECT(d,
           cublasLtMatmul(lt, &desc, &one, a, &left, b, &right, &one, c, &result, d, &result, &best.algo, workspace,
                          room, nullptr),
           M, N, linear(i, j));
    cublasLtDestroy(lt);
    cudaFree(workspace);
}

static void on_the_host() {
    cublasXtHandle_t xt;
    int device = 0;
    float row[] = {1, 2}, column[] = {3, 4}, one = 1, sum = 100;
    cublasXtCreate(&xt), cublasXtDeviceSelect(xt, 1, &device);
    cublasXtSgemm(xt, OP_N, OP_N, 1, 1, 2, &one, row, 1, column, 2, &one, &sum, 1);
    cublasXtDestroy(xt);
    SAME(sum, 111);
}

int main() {
    cublasCreate(&h);
    FAMILIES(S, float, sy, dot, ger)
    FAMILIES(Z, cuDoubleComplex, he, dotc, geru)
#ifndef __HEDDLE_GPU__ // to keep the run short
    FAMILIES(D, double, sy, dot, ger)
    FAMILIES(C, cuComplex, he, dotc, geru)
#endif
    UPDATES_AND_SOLVERS(S, float, float, syr, syrk, rot)
    UPDATES_AND_SOLVERS(Z, cuDoubleComplex, double, her, herk, drot)
    mixed_vectors<__half, float>(CUDA_R_16F, CUDA_R_32F);
    mixed_vectors<cuComplex, cuComplex>(CUDA_C_32F, CUDA_C_32F);
    results_and_pointer_modes();
    inverse();
    mixed<__half, __half, __half>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F);
    mixed<__half, float, float>(CUDA_R_16F, CUDA_R_32F, CUDA_R_32F);
    mixed<__nv_bfloat16, __nv_bfloat16, float>(CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
    mixed<signed char, int, int>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
    light();
    on_the_host();
    cublasDestroy(h);
    printf("%d wrong of %s\n", wrong, checked > 50 ? "many" : "too few");
}
