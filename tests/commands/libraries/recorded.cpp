// Prints what cuFFT, cuSPARSE and cuSOLVER do where their manuals say little. recorded.out is from NVIDIA's libraries
// of CUDA 13.0 on an H100.
#include "arrays.h"

#include <cufftXt.h>
#include <cusolverDn.h>
#include <cusparse.h>

static void print(const Numbers &numbers) {
    printf(" |");
    for (Z z : numbers) z.imag() ? printf(" %.6g,%.6g", z.real(), z.imag()) : printf(" %.6g", z.real());
}
template <class T> void print(const Array<T> &array) { print(array.get()); }
static void print(double number) { printf(" %.6g", number); }

// Each argument is evaluated and printed in turn, as C++17 has it.
struct Row {
    explicit Row(const char *name) { printf("%s:", name); }
    ~Row() { printf("\n"); }
    template <class T> Row &operator,(const T &thing) { return print(thing), *this; }
};
#define ROW(name, ...) (Row(name), __VA_ARGS__)

// Small integers that follow no pattern.
template <class T> Numbers sample(int count, int seed = 0) {
    Numbers numbers;
    for (int i = seed; i < seed + count; i++)
        numbers.push_back(value(make<T>(Z((i * i * 7 + i * 3) % 11 - 5, i * i * i % 7 - 3))));
    return numbers;
}

using C = cufftComplex;

struct Many {
    std::vector<int> n, in;
    int in_stride, in_distance;
    std::vector<int> out;
    int out_stride, out_distance, batch;

    int plan(cufftHandle *plan, cufftType type) {
        return cufftPlanMany(plan, n.size(), n.data(), in.empty() ? nullptr : in.data(), in_stride, in_distance,
                             out.empty() ? nullptr : out.data(), out_stride, out_distance, type, batch);
    }
};

// With `shown` of 0 it is in place. An output's gaps hold 99.
template <class From, class To> void transform(const char *name, cufftType type, Many many, int given, int shown) {
    cufftHandle plan;
    Array<From> from(sample<From>(given));
    Array<To> to(Numbers(shown + 1, 99));
    int status = many.plan(&plan, type);
    if (status) return (void)ROW(name, status);
    status =
        cufftXtExec(plan, from, shown ? (void *)to.data : from.data, type == CUFFT_C2R ? CUFFT_INVERSE : CUFFT_FORWARD);
    ROW(name, 0, status, shown ? to.get() : from.get());
    cufftDestroy(plan);
}

static void fft_layouts() {
    transform<C, C>("interleaved", CUFFT_C2C, {{3}, {3}, 2, 1, {3}, 1, 4, 2}, 6, 8);
    transform<C, C>("strides without embeddings", CUFFT_C2C, {{3}, {}, 2, 1, {}, 2, 1, 2}, 12, 12);
    transform<C, C>("only inembed", CUFFT_C2C, {{3}, {3}, 2, 1, {}, 2, 1, 2}, 12, 12);
    transform<C, C>("only onembed", CUFFT_C2C, {{3}, {}, 2, 1, {3}, 2, 1, 2}, 12, 12);
    transform<C, C>("only inembed, packed", CUFFT_C2C, {{3}, {3}, 1, 3, {}, 1, 3, 2}, 6, 6);
    transform<C, C>("only onembed, packed", CUFFT_C2C, {{3}, {}, 1, 3, {3}, 1, 3, 2}, 6, 6);
    transform<C, C>("last embedding of 0", CUFFT_C2C, {{2, 3}, {2, 0}, 1, 6, {2, 3}, 1, 6, 1}, 12, 6);
    transform<C, C>("odist of 0", CUFFT_C2C, {{3}, {3}, 1, 3, {3}, 1, 0, 1}, 3, 3);
    transform<C, C>("first embedding of 0", CUFFT_C2C, {{3}, {0}, 2, 1, {0}, 1, 3, 2}, 6, 6);
    transform<C, C>("small first embedding", CUFFT_C2C, {{2, 2}, {1, 3}, 1, 6, {1, 2}, 1, 4, 2}, 12, 8);
    transform<C, C>("small last embedding", CUFFT_C2C, {{2, 3}, {2, 2}, 1, 6, {2, 3}, 1, 6, 1}, 12, 6);
    transform<C, C>("idist of 0", CUFFT_C2C, {{3}, {3}, 1, 0, {3}, 1, 3, 2}, 6, 6);
    transform<C, C>("distances of 0 for one", CUFFT_C2C, {{3}, {3}, 1, 0, {3}, 1, 0, 1}, 3, 3);
    transform<C, C>("overlapping windows", CUFFT_C2C, {{4}, {4}, 1, 2, {4}, 1, 4, 2}, 6, 8);
    transform<C, C>("istride of 0", CUFFT_C2C, {{3}, {3}, 0, 3, {3}, 1, 3, 1}, 3, 3);
    transform<C, C>("padded cube", CUFFT_C2C, {{2, 2, 2}, {2, 3, 3}, 1, 18, {2, 2, 3}, 1, 12, 1}, 18, 12);
    transform<C, C>("columns in place", CUFFT_C2C, {{3}, {3}, 2, 1, {3}, 2, 1, 2}, 6, 0);
    transform<C, C>("one point", CUFFT_C2C, {{1}, {}, 1, 1, {}, 1, 1, 2}, 2, 2);
    transform<C, C>("an axis of one", CUFFT_C2C, {{3, 1}, {}, 1, 1, {}, 1, 1, 1}, 3, 3);
    transform<float, C>("real, one point", CUFFT_R2C, {{1}, {}, 1, 1, {}, 1, 1, 2}, 4, 2);
    transform<float, C>("real, last axis of one", CUFFT_R2C, {{4, 1}, {}, 1, 1, {}, 1, 1, 1}, 8, 4);
    transform<float, C>("real, odd", CUFFT_R2C, {{5}, {}, 1, 1, {}, 1, 1, 2}, 12, 6);
    transform<float, C>("real, strided", CUFFT_R2C, {{4}, {4}, 2, 1, {3}, 2, 1, 2}, 8, 6);
    transform<float, C>("real, full output rows", CUFFT_R2C, {{2, 4}, {2, 4}, 1, 8, {2, 4}, 1, 8, 1}, 8, 8);
    transform<float, C>("real, batch in place", CUFFT_R2C, {{4}, {}, 1, 1, {}, 1, 1, 2}, 12, 0);
    transform<float, C>("real, odd batch in place", CUFFT_R2C, {{3}, {}, 1, 1, {}, 1, 1, 2}, 8, 0);
    transform<float, C>("real, plane in place", CUFFT_R2C, {{2, 4}, {}, 1, 1, {}, 1, 1, 1}, 12, 0);
    transform<float, C>("real, embedded in place", CUFFT_R2C, {{2, 4}, {2, 6}, 1, 12, {2, 3}, 1, 6, 2}, 24, 0);
    transform<C, float>("to real, not symmetric", CUFFT_C2R, {{4}, {}, 1, 1, {}, 1, 1, 2}, 6, 8);
    transform<C, float>("to real, odd", CUFFT_C2R, {{5}, {}, 1, 1, {}, 1, 1, 2}, 6, 10);
    transform<C, float>("to real, plane", CUFFT_C2R, {{3, 4}, {}, 1, 1, {}, 1, 1, 1}, 9, 12);
    transform<C, float>("to real, strided", CUFFT_C2R, {{4}, {3}, 2, 1, {4}, 2, 1, 2}, 6, 8);
}

static void fft_statuses() {
    cufftHandle plan, bare, real;
    size_t bytes;
    int n[] = {2, 2, 2, 2};
    Array<C> a(sample<C>(16)), b(sample<C>(16));
    float *floats = (float *)a.data;
    ROW("sizes", cufftPlan1d(&plan, 0, CUFFT_C2C, 1), cufftPlan1d(&plan, -4, CUFFT_C2C, 1));
    ROW("batches", cufftPlan1d(&plan, 4, CUFFT_C2C, 0), cufftPlan1d(&plan, 4, CUFFT_C2C, -1));
    ROW("type", cufftPlan1d(&plan, 4, (cufftType)7, 1), cufftEstimate1d(4, (cufftType)7, 1, &bytes));
    ROW("null plan", cufftPlan1d(nullptr, 4, CUFFT_C2C, 1), cufftCreate(nullptr));
    for (int rank : {0, 4}) ROW("rank", cufftPlanMany(&plan, rank, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
    ROW("null sizes", cufftPlanMany(&plan, 1, nullptr, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
    ROW("negative stride", cufftPlanMany(&plan, 1, n, n, -1, 2, n, 1, 2, CUFFT_C2C, 1));
    ROW("negative distance", cufftPlanMany(&plan, 1, n, n, 1, -2, n, 1, 2, CUFFT_C2C, 2));
    ROW("estimate", cufftEstimate1d(0, CUFFT_C2C, 1, &bytes), cufftEstimate1d(4, CUFFT_C2C, 1, nullptr));
    cufftCreate(&bare), cufftPlan1d(&plan, 4, CUFFT_C2C, 1), cufftPlan1d(&real, 4, CUFFT_R2C, 1);
    ROW("not made", cufftExecC2C(bare, a, b, CUFFT_FORWARD), cufftGetSize(bare, &bytes), cufftSetStream(bare, 0));
    ROW("direction", cufftExecC2C(plan, a, b, 0), cufftExecC2C(plan, a, b, 2), cufftXtExec(real, a, b, CUFFT_INVERSE),
        cufftXtExec(real, a, b, 0));
    ROW("misaligned", cufftExecR2C(real, floats + 1, b));
    ROW("made twice", cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &bytes));
    ROW("null work size", cufftGetSize(real, nullptr), cufftMakePlan1d(bare, 4, CUFFT_C2C, 1, nullptr));
    ROW("destroyed", cufftDestroy(plan), cufftDestroy(plan), cufftExecC2C(plan, a, b, CUFFT_FORWARD),
        cufftSetStream(plan, 0), cufftMakePlan1d(plan, 4, CUFFT_C2C, 1, &bytes));
    cufftDestroy(bare), cufftDestroy(real);
}

static cusparseHandle_t sparse;
constexpr auto I32 = CUSPARSE_INDEX_32I, I64 = CUSPARSE_INDEX_64I;
constexpr auto ZERO = CUSPARSE_INDEX_BASE_ZERO;
constexpr auto PLAIN = CUSPARSE_OPERATION_NON_TRANSPOSE, TURNED = CUSPARSE_OPERATION_TRANSPOSE,
               ADJOINT = CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
constexpr auto F = CUDA_R_32F, D = CUDA_R_64F;
constexpr auto BY_COLUMNS = CUSPARSE_ORDER_COL, BY_ROWS = CUSPARSE_ORDER_ROW;

// Two rows and three columns.
template <class T> struct Csr {
    Array<int> offsets, columns;
    Array<T> values;
    cusparseSpMatDescr_t it;
    Csr(cudaDataType type, Numbers starts = {0, 2, 3}, Numbers inner = {0, 2, 1}, int count = 3)
        : offsets(starts), columns(inner), values(sample<T>(inner.size(), 1)) {
        cusparseCreateCsr(&it, 2, 3, count, offsets, columns, values, I32, I32, ZERO, type);
    }
};

template <class T> struct Dense : Array<T> {
    cusparseDnVecDescr_t vector;
    cusparseDnMatDescr_t matrix;
    Dense(cudaDataType type, Numbers numbers) : Array<T>(numbers) {
        cusparseCreateDnVec(&vector, this->count, this->data, type);
    }
    Dense(cudaDataType type, int rows, int columns, int ld, cusparseOrder_t order, int size)
        : Array<T>(sample<T>(size, 4)) {
        cusparseCreateDnMat(&matrix, rows, columns, ld, this->data, type, order);
    }
};

#define WITH_BUFFER(routine, ...)                                                                                      \
    size_t bytes = 0;                                                                                                  \
    if (int status = cusparse##routine##_bufferSize(sparse, __VA_ARGS__, &bytes)) return status;                       \
    Array<char> buffer(bytes + 1);                                                                                     \
    return cusparse##routine(sparse, __VA_ARGS__, buffer)

template <class S>
int spmv(cusparseOperation_t op, S alpha, cusparseSpMatDescr_t a, cusparseDnVecDescr_t x, S beta,
         cusparseDnVecDescr_t y, cudaDataType type, cusparseSpMVAlg_t how = CUSPARSE_SPMV_ALG_DEFAULT) {
    WITH_BUFFER(SpMV, op, &alpha, a, x, &beta, y, type, how);
}
template <class S>
int spmm(cusparseOperation_t op_a, cusparseOperation_t op_b, S alpha, cusparseSpMatDescr_t a, cusparseDnMatDescr_t b,
         S beta, cusparseDnMatDescr_t c, cudaDataType type, cusparseSpMMAlg_t how = CUSPARSE_SPMM_ALG_DEFAULT) {
    WITH_BUFFER(SpMM, op_a, op_b, &alpha, a, b, &beta, c, type, how);
}

static void vector_product(const char *name, cusparseSpMatDescr_t a, float alpha, Numbers x, float beta, Numbers y,
                           cusparseOperation_t op = PLAIN, cusparseSpMVAlg_t how = CUSPARSE_SPMV_ALG_DEFAULT) {
    Dense<float> X(F, x), Y(F, y);
    ROW(name, spmv(op, alpha, a, X.vector, beta, Y.vector, F, how), Y.get());
}

static void sparse_vectors() {
    Csr<float> a(F), repeated(F, {0, 3, 4}, {2, 0, 2, 1}, 4), empty(F, {0, 0, 0}, {0}, 0), hollow(F, {0, 0, 3});
    vector_product("spmv", a.it, 2, {1, 2, 3}, 3, {4, 5});
    vector_product("transposed", a.it, 2, {1, 2}, 3, {4, 5, 6}, TURNED);
    vector_product("real adjoint", a.it, 2, {1, 2}, 3, {4, 5, 6}, ADJOINT);
    vector_product("unknown operation", a.it, 2, {1, 2, 3}, 3, {4, 5}, (cusparseOperation_t)3);
    vector_product("beta of 0", a.it, 2, {1, 2, 3}, 0, {NAN, INFINITY});
    vector_product("alpha of 0", a.it, 0, {NAN, 2, 3}, 3, {4, 5});
    vector_product("an empty row", hollow.it, 1, {1, 2, 3}, 1, {4, 5});
    vector_product("unsorted and repeated", repeated.it, 1, {1, 2, 3}, 0, {4, 5});
    vector_product("no entries", empty.it, 1, {1, 2, 3}, 2, {4, 5});
    vector_product("short x", a.it, 1, {1, 2}, 0, {4, 5});
    vector_product("long x", a.it, 1, {1, 2, 3, 4}, 0, {4, 5});
    vector_product("long y", a.it, 1, {1, 2, 3}, 0, {4, 5, 6});
    Array<int> rows(Numbers{1, 1, 2}), columns(Numbers{1, 3, 2}), starts(Numbers{1, 2, 3, 4});
    cusparseSpMatDescr_t coo, csc;
    cusparseCreateCoo(&coo, 2, 3, 3, rows, columns, a.values, I32, CUSPARSE_INDEX_BASE_ONE, F);
    cusparseCreateCsc(&csc, 2, 3, 3, starts, rows, a.values, I32, I32, CUSPARSE_INDEX_BASE_ONE, F);
    for (int how = 0; how < 7; how++) {
        vector_product("CSR's algorithms", a.it, 1, {1, 2, 3}, 1, {4, 5}, PLAIN, (cusparseSpMVAlg_t)how);
        vector_product("COO's algorithms", coo, 1, {1, 2, 3}, 1, {4, 5}, PLAIN, (cusparseSpMVAlg_t)how);
        vector_product("CSC's algorithms", csc, 1, {1, 2, 3}, 1, {4, 5}, PLAIN, (cusparseSpMVAlg_t)how);
    }
    Csr<C> complex(CUDA_C_32F);
    Csr<double> wide(D);
    Dense<C> z(CUDA_C_32F, sample<C>(2)), w(CUDA_C_32F, sample<C>(3));
    Dense<double> x(D, {1, 2, 3}), y(D, {4, 5});
    Dense<float> u(F, {1, 2, 3}), v(F, {4, 5});
    ROW("adjoint", spmv(ADJOINT, make<C>({1, 2}), complex.it, z.vector, make<C>({0, 1}), w.vector, CUDA_C_32F),
        w.get());
    ROW("real by complex", spmv(PLAIN, make<C>({1, 2}), a.it, w.vector, make<C>(0), z.vector, CUDA_C_32F), z.get());
    ROW("float by double", spmv(PLAIN, 1.0, a.it, x.vector, 0.0, y.vector, D), y.get());
    ROW("odd types", spmv(PLAIN, 1.0, a.it, u.vector, 0.0, v.vector, D),
        spmv(PLAIN, 1.f, wide.it, u.vector, 0.f, v.vector, F), spmv(PLAIN, 1.f, wide.it, x.vector, 0.f, y.vector, F),
        spmv(PLAIN, 1.f, a.it, u.vector, 0.f, y.vector, F));
    ROW("null descriptors", spmv(PLAIN, 1.f, nullptr, u.vector, 0.f, v.vector, F),
        spmv(PLAIN, 1.f, a.it, nullptr, 0.f, v.vector, F));
    float one = 1;
    size_t bytes;
    ROW("null arguments",
        cusparseSpMV_bufferSize(nullptr, PLAIN, &one, a.it, u.vector, &one, v.vector, F, CUSPARSE_SPMV_ALG_DEFAULT,
                                &bytes),
        cusparseSpMV_bufferSize(sparse, PLAIN, nullptr, a.it, u.vector, &one, v.vector, F, CUSPARSE_SPMV_ALG_DEFAULT,
                                &bytes),
        cusparseSpMV_bufferSize(sparse, PLAIN, &one, a.it, u.vector, &one, v.vector, F, CUSPARSE_SPMV_ALG_DEFAULT,
                                nullptr));
}

static void sparse_matrices() {
    Csr<float> a(F), two(F, {0, 2, 3, 0, 1, 3}, {0, 2, 1, 1, 0, 2});
    for (auto order : {BY_COLUMNS, BY_ROWS}) {
        Dense<float> b(F, 3, 2, 4, order, 12), turned(F, 2, 3, 4, order, 12), c(F, 2, 2, 3, BY_COLUMNS, 6);
        ROW("spmm", spmm(PLAIN, PLAIN, 2.f, a.it, b.matrix, 1.f, c.matrix, F), c.get());
        ROW("B transposed", spmm(PLAIN, TURNED, 2.f, a.it, turned.matrix, 0.f, c.matrix, F), c.get());
        ROW("A transposed", spmm(TURNED, PLAIN, 1.f, a.it, c.matrix, 1.f, b.matrix, F), b.get());
        ROW("real adjoints", spmm(ADJOINT, PLAIN, 1.f, a.it, c.matrix, 1.f, b.matrix, F),
            spmm(PLAIN, ADJOINT, 2.f, a.it, turned.matrix, 0.f, c.matrix, F));
        ROW("sizes differ", spmm(PLAIN, PLAIN, 2.f, a.it, turned.matrix, 0.f, c.matrix, F));
    }
    Dense<float> b(F, 3, 2, 3, BY_COLUMNS, 14), c(F, 2, 2, 2, BY_COLUMNS, 10);
    Array<int> rows(Numbers{0, 0, 1});
    cusparseSpMatDescr_t coo;
    cusparseCreateCoo(&coo, 2, 3, 3, rows, a.columns, a.values, I32, ZERO, F);
    for (int how : {1, 2, 3, 4, 5, 6, 12, 13, 15})
        ROW("SpMM's algorithms", how, spmm(PLAIN, PLAIN, 1.f, a.it, b.matrix, 0.f, c.matrix, F, (cusparseSpMMAlg_t)how),
            spmm(PLAIN, PLAIN, 1.f, coo, b.matrix, 0.f, c.matrix, F, (cusparseSpMMAlg_t)how));
    cusparseCsrSetStridedBatch(two.it, 2, 3, 3), cusparseDnMatSetStridedBatch(c.matrix, 2, 5);
    ROW("only C is a batch", spmm(PLAIN, PLAIN, 1.f, a.it, b.matrix, 0.f, c.matrix, F));

    ROW("batch of A", spmm(PLAIN, PLAIN, 1.f, two.it, b.matrix, 0.f, c.matrix, F), c.get());
    cusparseDnMatSetStridedBatch(b.matrix, 2, 7);
    ROW("batch of B", spmm(PLAIN, PLAIN, 1.f, a.it, b.matrix, 0.f, c.matrix, F), c.get());
    cusparseCsrSetStridedBatch(two.it, 2, 0, 3);
    ROW("shared offsets", spmm(PLAIN, PLAIN, 1.f, two.it, b.matrix, 0.f, c.matrix, F), c.get());
    cusparseCsrSetStridedBatch(a.it, 2, 0, 0);
    ROW("shared A", spmm(PLAIN, PLAIN, 1.f, a.it, b.matrix, 0.f, c.matrix, F), c.get());
    cusparseDnMatSetStridedBatch(b.matrix, 2, 0), cusparseCsrSetStridedBatch(a.it, 1, 0, 0);
    ROW("shared B", spmm(PLAIN, PLAIN, 1.f, two.it, b.matrix, 0.f, c.matrix, F), c.get());
    cusparseDnMatSetStridedBatch(c.matrix, 1, 0);
    ROW("C is no batch", spmm(PLAIN, PLAIN, 1.f, two.it, b.matrix, 0.f, c.matrix, F));
    ROW("bad batches", cusparseDnMatSetStridedBatch(c.matrix, 0, 4), cusparseDnMatSetStridedBatch(c.matrix, 2, -1),
        cusparseDnMatSetStridedBatch(c.matrix, 2, 1), cusparseCsrSetStridedBatch(two.it, 0, 3, 3),
        cusparseCsrSetStridedBatch(coo, 2, 3, 3));
    Csr<C> complex(CUDA_C_32F);
    Dense<C> z(CUDA_C_32F, 2, 3, 2, BY_COLUMNS, 6), w(CUDA_C_32F, 2, 2, 2, BY_COLUMNS, 4);
    ROW("adjoint of B", spmm(PLAIN, ADJOINT, make<C>(1), complex.it, z.matrix, make<C>(0), w.matrix, CUDA_C_32F),
        w.get());
    Dense<double> x(D, 3, 2, 3, BY_COLUMNS, 6), y(D, 2, 2, 2, BY_COLUMNS, 4);
    ROW("float by doubles", spmm(PLAIN, PLAIN, 1.0, a.it, x.matrix, 0.0, y.matrix, D));
    Dense<float> unknown(F, Numbers(6, NAN));
    cusparseCreateDnMat(&unknown.matrix, 3, 2, 3, unknown, F, BY_COLUMNS);
    ROW("alpha of 0", spmm(PLAIN, PLAIN, 0.f, a.it, unknown.matrix, 2.f, c.matrix, F), c.get());
    ROW("stride of one matrix", cusparseDnMatSetStridedBatch(c.matrix, 1, 1));
}

static void sparse_descriptors() {
    Csr<float> a(F);
    cusparseSpMatDescr_t s;
    cusparseDnMatDescr_t m;
    cusparseDnVecDescr_t v;
    ROW("CSR's sizes", cusparseCreateCsr(&s, -1, 3, 3, a.offsets, a.columns, a.values, I32, I32, ZERO, F),
        cusparseCreateCsr(&s, 2, 3, -1, a.offsets, a.columns, a.values, I32, I32, ZERO, F),
        cusparseCreateCsr(&s, 2, 3, 7, a.offsets, a.columns, a.values, I32, I32, ZERO, F),
        cusparseCreateCsr(&s, 0, 0, 0, nullptr, nullptr, nullptr, I32, I32, ZERO, F),
        cusparseCreateCsr(&s, 1LL << 31, 3, 3, a.offsets, a.columns, a.values, I32, I32, ZERO, F));
    ROW("CSR's indices", cusparseCreateCsr(&s, 2, 3, 3, a.offsets, a.columns, a.values, I64, I32, ZERO, F),
        cusparseCreateCsr(&s, 2, 3, 3, a.offsets, a.columns, a.values, I32, I64, ZERO, F),
        cusparseCreateCsr(&s, 2, 3, 3, a.offsets, a.columns, a.values, I32, I32, (cusparseIndexBase_t)2, F));
    ROW("CSR's arrays", cusparseCreateCsr(&s, 2, 3, 3, nullptr, a.columns, a.values, I32, I32, ZERO, F),
        cusparseCreateCsr(&s, 2, 3, 3, a.offsets, nullptr, a.values, I32, I32, ZERO, F),
        cusparseCreateCsr(&s, 2, 3, 3, a.offsets, a.columns, nullptr, I32, I32, ZERO, F),
        cusparseCreateCsr(&s, 2, 3, 0, nullptr, nullptr, nullptr, I32, I32, ZERO, F));
    ROW("COO's sizes", cusparseCreateCoo(&s, 2, 3, 7, a.offsets, a.columns, a.values, I32, ZERO, F));
    ROW("dense matrices", cusparseCreateDnMat(&m, 2, 3, 1, a.values, F, BY_COLUMNS),
        cusparseCreateDnMat(&m, 2, 3, 2, a.values, F, BY_ROWS),
        cusparseCreateDnMat(&m, 2, 3, 3, a.values, F, (cusparseOrder_t)0),
        cusparseCreateDnMat(&m, 0, 0, 0, nullptr, F, BY_ROWS), cusparseCreateDnMat(&m, 2, 3, 3, nullptr, F, BY_ROWS));
    ROW("dense vectors", cusparseCreateDnVec(&v, -1, a.values, F), cusparseCreateDnVec(&v, 0, nullptr, F),
        cusparseCreateDnVec(&v, 3, nullptr, F), cusparseCreateDnVec(nullptr, 3, a.values, F));
    ROW("null objects", cusparseDestroySpMat(nullptr), cusparseDestroyDnVec(nullptr), cusparseDestroyDnMat(nullptr),
        cusparseDestroy(nullptr), cusparseSetStream(nullptr, 0), cusparseDestroyMatDescr(nullptr));
    ROW("another format", cusparseCooSetPointers(a.it, a.offsets, a.columns, a.values));
    Array<int> offsets(Numbers(5, 9)), rows(Numbers{1, 1, 3});
    ROW("coo2csr", cusparseXcoo2csr(sparse, rows, 3, 4, offsets, ZERO), offsets.get());
    ROW("coo2csr of nothing", cusparseXcoo2csr(sparse, rows, 0, 4, offsets, CUSPARSE_INDEX_BASE_ONE), offsets.get());
    ROW("coo2csr's sizes", cusparseXcoo2csr(sparse, rows, -1, 4, offsets, ZERO),
        cusparseXcsr2coo(sparse, offsets, 3, -1, rows, ZERO));
}

static cusolverDnHandle_t solver;
constexpr auto LOWER = CUBLAS_FILL_MODE_LOWER, UPPER = CUBLAS_FILL_MODE_UPPER;
constexpr auto VECTORS = CUSOLVER_EIG_MODE_VECTOR, NO_VECTORS = CUSOLVER_EIG_MODE_NOVECTOR;
static const Numbers SYMMETRIC{4, 1, 2, 1, 5, -1, 2, -1, 7}, TALL{1, 4, -2, 3, 2, -1, 5, 1, 0, 3, 1, -4};

// An `info` starts as 77.
struct Scratch {
    Array<double> work{1 << 20}, w{Numbers(3, 99)}, u{Numbers(16, 99)}, v{Numbers(9, 99)};
    Array<int> info{Numbers{77}}, pivots{Numbers(3, 99)};
};
#define WORK s.work, (int)s.work.count, s.info
// Prints the status and `info`, and then the last arguments.
#define SOLVE(name, matrix, call, ...)                                                                                 \
    do {                                                                                                               \
        Scratch s;                                                                                                     \
        Array<double> a(matrix), b(SYMMETRIC);                                                                         \
        ROW(name, cusolverDn##call, s.info, ##__VA_ARGS__);                                                            \
    } while (0)

static void factorisations() {
    const Numbers singular{1, 2, 4, 2, 4, 8, 0, 1, 3}, ties{1, -1, 1, 2, 3, -3, 0, 1, 5},
        indefinite{4, 2, 2, 2, 1, 3, 2, 3, 9};
    SOLVE("LU", TALL, Dgetrf(solver, 4, 3, a, 4, s.work, s.pivots, s.info), s.pivots, a);
    SOLVE("wide LU", TALL, Dgetrf(solver, 2, 3, a, 4, s.work, s.pivots, s.info), s.pivots, a);
    SOLVE("equal pivots", ties, Dgetrf(solver, 3, 3, a, 3, s.work, s.pivots, s.info), s.pivots, a);
    SOLVE("singular", singular, Dgetrf(solver, 3, 3, a, 3, s.work, s.pivots, s.info), s.pivots, a);
    SOLVE("zeroes", Numbers(9), Dgetrf(solver, 3, 3, a, 3, s.work, s.pivots, s.info), s.pivots, a);
    SOLVE("no pivots", ties, Dgetrf(solver, 3, 3, a, 3, s.work, nullptr, s.info), a);
    SOLVE("singular, no pivots", singular, Dgetrf(solver, 3, 3, a, 3, s.work, nullptr, s.info));
    SOLVE("solve with no pivots", ties, Dgetrs(solver, CUBLAS_OP_C, 3, 2, a, 3, nullptr, b, 3, s.info), b);
    SOLVE("Cholesky", SYMMETRIC, Dpotrf(solver, LOWER, 3, a, 3, WORK), a);
    SOLVE("upper Cholesky", SYMMETRIC, Dpotrf(solver, UPPER, 3, a, 3, WORK), a);
    SOLVE("indefinite", indefinite, Dpotrf(solver, LOWER, 3, a, 3, WORK));
    SOLVE("Cholesky of NaN", (Numbers{4, 1, 1, NAN}), Dpotrf(solver, LOWER, 2, a, 2, WORK));
    SOLVE("inverse", SYMMETRIC, Dpotri(solver, UPPER, 3, a, 3, WORK), a);
    SOLVE("QR", TALL, Dgeqrf(solver, 4, 3, a, 4, s.w, WORK), s.w, a);
    SOLVE("square QR", ties, Dgeqrf(solver, 3, 3, a, 3, s.w, WORK), s.w, a);
    SOLVE("QR of a triangle", (Numbers{2, 0, 1, -3}), Dgeqrf(solver, 2, 2, a, 2, s.w, WORK), s.w, a);
    SOLVE("QR from 0", (Numbers{0, 3, 1, 2}), Dgeqrf(solver, 2, 2, a, 2, s.w, WORK), s.w, a);
    Scratch s;
    Array<C> lu(Numbers{{3, 3}, {5, 0}, {1, 2}, {0, 1}}), qr(sample<C>(4, 1)), tau(2);
    ROW("complex pivots", cusolverDnCgetrf(solver, 2, 2, lu, 2, (C *)s.work.data, s.pivots, s.info), s.pivots, lu);
    ROW("complex QR", cusolverDnCgeqrf(solver, 2, 2, qr, 2, tau, (C *)s.work.data, s.work.count, s.info), tau, qr);
}

// No manual fixes the sign of an eigenvector, so each column gets a positive first element.
static Numbers upright(const Array<double> &columns, size_t height) {
    Numbers given = columns.get(), turned;
    for (size_t i = 0; i < given.size(); i++)
        turned.push_back(given[i / height * height].real() < 0 ? -given[i] : given[i]);
    return turned;
}

static void spectra() {
    syevjInfo_t eigen;
    gesvdjInfo_t svd;
    cusolverDnCreateSyevjInfo(&eigen), cusolverDnCreateGesvdjInfo(&svd);
    const Numbers other{3, -2, 1, -2, -1, 4, 1, 4, 2};
    double residual;
    int sweeps;
    for (const Numbers &matrix : {SYMMETRIC, other}) {
        SOLVE("syevd", matrix, Dsyevd(solver, VECTORS, LOWER, 3, a, 3, s.w, WORK), s.w, upright(a, 3));
        SOLVE("upper syevd", matrix, Dsyevd(solver, VECTORS, UPPER, 3, a, 3, s.w, WORK), s.w, upright(a, 3));
        SOLVE("syevj", matrix, Dsyevj(solver, VECTORS, LOWER, 3, a, 3, s.w, WORK, eigen), s.w, upright(a, 3));
        ROW("its residual", cusolverDnXsyevjGetResidual(solver, eigen, &residual), residual < 1e-13,
            cusolverDnXsyevjGetSweeps(solver, eigen, &sweeps));
        SOLVE("square gesvd", matrix,
              Dgesvd(solver, 'S', 'S', 3, 3, a, 3, s.w, s.u, 3, s.v, 3, s.work, s.work.count, nullptr, s.info), s.w,
              s.u, s.v);
    }
    for (auto type : {CUSOLVER_EIG_TYPE_1, CUSOLVER_EIG_TYPE_2, CUSOLVER_EIG_TYPE_3}) {
        SOLVE("sygvd", other, Dsygvd(solver, type, VECTORS, LOWER, 3, a, 3, b, 3, s.w, WORK), s.w, upright(a, 3), b);
        SOLVE("sygvj", other, Dsygvj(solver, type, NO_VECTORS, UPPER, 3, a, 3, b, 3, s.w, WORK, eigen), s.w);
        ROW("its residual", cusolverDnXsyevjGetResidual(solver, eigen, &residual), residual < 1e-12);
    }
    SOLVE("indefinite B", other, Dsygvd(solver, CUSOLVER_EIG_TYPE_1, VECTORS, LOWER, 3, b, 3, a, 3, s.w, WORK));
    SOLVE("batch of one", other, DsyevjBatched(solver, NO_VECTORS, LOWER, 3, a, 3, s.w, WORK, eigen, 1), s.w);
    ROW("its residual", cusolverDnXsyevjGetResidual(solver, eigen, &residual),
        cusolverDnXsyevjGetSweeps(solver, eigen, &sweeps));
    SOLVE("gesvd", TALL,
          Dgesvd(solver, 'A', 'A', 4, 3, a, 4, s.w, s.u, 4, s.v, 3, s.work, s.work.count, nullptr, s.info), s.w, s.u,
          s.v);
    SOLVE("over A", TALL,
          Dgesvd(solver, 'O', 'N', 4, 3, a, 4, s.w, s.u, 4, s.v, 3, s.work, s.work.count, nullptr, s.info), s.w, a);
    SOLVE("V over A", TALL,
          Dgesvd(solver, 'N', 'O', 4, 3, a, 4, s.w, s.u, 4, s.v, 3, s.work, s.work.count, nullptr, s.info), s.w);
    SOLVE("lower case", TALL,
          Dgesvd(solver, 'a', 'n', 4, 3, a, 4, s.w, s.u, 4, s.v, 3, s.work, s.work.count, nullptr, s.info), s.w);
    SOLVE("gesvdj", TALL, Dgesvdj(solver, VECTORS, 1, 4, 3, a, 4, s.w, s.u, 4, s.v, 3, WORK, svd), s.w, upright(s.u, 4),
          upright(s.v, 3));
    ROW("its residual", cusolverDnXgesvdjGetResidual(solver, svd, &residual), residual < 1e-13,
        cusolverDnXgesvdjGetSweeps(solver, svd, &sweeps));
    SOLVE("batch of one", TALL, DgesvdjBatched(solver, NO_VECTORS, 4, 3, a, 4, s.w, s.u, 4, s.v, 3, WORK, svd, 1), s.w);
    ROW("its residual", cusolverDnXgesvdjGetResidual(solver, svd, &residual),
        cusolverDnXgesvdjGetSweeps(solver, svd, &sweeps));
    SOLVE("large batched SVD", Numbers(33 * 3),
          DgesvdjBatched(solver, NO_VECTORS, 33, 3, a, 33, s.w, s.work, 33, s.v, 3, WORK, svd, 1));
    SOLVE("wide batched SVD", Numbers(33 * 3),
          DgesvdjBatched(solver, NO_VECTORS, 3, 33, a, 3, s.w, s.v, 3, s.work, 33, WORK, svd, 1));
    cusolverDnDestroySyevjInfo(eigen), cusolverDnDestroyGesvdjInfo(svd);
}

static void solver_statuses() {
    const auto FULL = CUBLAS_FILL_MODE_FULL;
    const auto LEFT = CUBLAS_SIDE_LEFT;
    int size;
#define GIVEN(call) SOLVE(#call, TALL, call)
    GIVEN(Dgetrf(solver, 3, 3, a, 2, s.work, s.pivots, s.info));
    GIVEN(Dgetrf(solver, 0, 0, a, 1, s.work, s.pivots, s.info));
    GIVEN(Dgetrf(solver, 0, 0, a, 0, s.work, s.pivots, s.info));
    GIVEN(Dgetrf(nullptr, 3, 3, a, 3, s.work, s.pivots, s.info));
    GIVEN(Dgetrs(solver, (cublasOperation_t)7, 3, 1, a, 3, nullptr, b, 3, s.info));
    GIVEN(Dgetrs(solver, CUBLAS_OP_N, 3, -1, a, 3, nullptr, b, 3, s.info));
    GIVEN(Dgetrs(solver, CUBLAS_OP_N, 3, 1, a, 3, nullptr, b, 2, s.info));
    GIVEN(Dgetrs(solver, CUBLAS_OP_N, -1, 1, a, 3, nullptr, b, 3, s.info));
    GIVEN(Dgetrs(solver, CUBLAS_OP_N, 3, 1, a, 2, nullptr, b, 3, s.info));
    GIVEN(Dpotrf(solver, FULL, 3, b, 3, WORK));
    GIVEN(Dpotrf(solver, LOWER, -1, b, 3, WORK));
    GIVEN(Dpotrf(solver, LOWER, 3, b, 2, WORK));
    GIVEN(Dpotrf(solver, LOWER, 0, b, 1, WORK));
    GIVEN(Dpotrs(solver, LOWER, 3, 1, b, 3, a, 2, s.info));
    GIVEN(Dpotri(solver, LOWER, 3, b, 2, WORK));
    GIVEN(Dgeqrf(solver, 4, 3, a, 3, s.w, WORK));
    GIVEN(Dgeqrf(solver, 4, 0, a, 4, s.w, WORK));
    GIVEN(Dorgqr(solver, 2, 3, 2, a, 4, s.w, WORK));
    GIVEN(Dorgqr(solver, 4, 2, 3, a, 4, s.w, WORK));
    GIVEN(Dormqr(solver, LEFT, CUBLAS_OP_N, 2, 3, 3, a, 4, s.w, b, 3, WORK));
    GIVEN(Dormqr(solver, LEFT, CUBLAS_OP_C, 3, 3, 3, a, 4, s.w, b, 3, WORK));
    GIVEN(Dormqr(solver, LEFT, CUBLAS_OP_N, 3, 3, 3, a, 4, s.w, b, 2, WORK));
    GIVEN(Dsyevd(solver, (cusolverEigMode_t)2, LOWER, 3, b, 3, s.w, WORK));
    GIVEN(Dsyevd(solver, VECTORS, FULL, 3, b, 3, s.w, WORK));
    GIVEN(Dsyevd(solver, VECTORS, LOWER, 3, b, 2, s.w, WORK));
    GIVEN(Dsyevd(solver, VECTORS, LOWER, 3, b, 3, s.w, s.work, 0, s.info));
    GIVEN(Dsyevd(solver, VECTORS, LOWER, 0, b, 1, s.w, WORK));
    GIVEN(Dsygvd(solver, (cusolverEigType_t)0, VECTORS, LOWER, 3, a, 3, b, 3, s.w, WORK));
    GIVEN(Dsygvd(solver, CUSOLVER_EIG_TYPE_1, VECTORS, LOWER, 3, a, 3, b, 2, s.w, WORK));
    GIVEN(Dgesvd(solver, 'A', 'X', 4, 3, a, 4, s.w, s.u, 4, s.v, 3, s.work, s.work.count, nullptr, s.info));
    GIVEN(Dgesvd(solver, 'A', 'A', 4, 3, a, 4, s.w, s.u, 4, s.v, 2, s.work, s.work.count, nullptr, s.info));
    GIVEN(Dormqr(solver, (cublasSideMode_t)2, CUBLAS_OP_N, 3, 3, 3, a, 4, s.w, b, 3, WORK));
    GIVEN(Xpotrf(solver, nullptr, LOWER, 3, D, b, 2, D, s.work, s.work.count, nullptr, 0, s.info));
    GIVEN(Xgetrs(solver, nullptr, CUBLAS_OP_N, 3, 1, D, a, 3, nullptr, D, b, 2, s.info));
    GIVEN(Dgesvd(solver, 'A', 'A', 3, 4, a, 3, s.w, s.v, 3, s.u, 4, s.work, s.work.count, nullptr, s.info));
    GIVEN(Dgesvd(solver, 'X', 'A', 4, 3, a, 4, s.w, s.u, 4, s.v, 3, s.work, s.work.count, nullptr, s.info));
    GIVEN(Dgesvd(solver, 'O', 'O', 4, 3, a, 4, s.w, s.u, 4, s.v, 3, s.work, s.work.count, nullptr, s.info));
    GIVEN(Dgesvd(solver, 'A', 'A', 4, 3, a, 4, s.w, s.u, 3, s.v, 3, s.work, s.work.count, nullptr, s.info));
    GIVEN(Dgesvd(solver, 'N', 'N', 4, 3, a, 4, s.w, nullptr, 1, nullptr, 1, s.work, s.work.count, nullptr, s.info));
    GIVEN(Dgetrf_bufferSize(solver, -1, 3, a, 3, &size));
    GIVEN(Dgetrf_bufferSize(solver, 3, 3, a, 2, &size));
    GIVEN(Dpotrf_bufferSize(solver, LOWER, 3, a, 2, &size));
    GIVEN(Dgeqrf_bufferSize(solver, 4, 3, a, 3, &size));
    GIVEN(Dgesvd_bufferSize(solver, 3, 4, &size));
}

int main() {
    cusparseCreate(&sparse), cusolverDnCreate(&solver);
    fft_layouts(), fft_statuses();
    sparse_vectors(), sparse_matrices(), sparse_descriptors();
    factorisations(), spectra(), solver_statuses();
}
