// cuSOLVER against the identities that define its results.
#include <cusolverDn.h>

static cusolverDnHandle_t solver;
constexpr auto LOWER = CUBLAS_FILL_MODE_LOWER, UPPER = CUBLAS_FILL_MODE_UPPER;
constexpr auto VECTORS = CUSOLVER_EIG_MODE_VECTOR;

static Matrix diagonal(int rows, int columns, const Numbers &d) { return MATRIX(rows, columns, i == j ? d[i] : 0); }
static Matrix identity(int n) { return diagonal(n, n, Numbers(n, 1)); }

template <class T> struct Problem {
    static constexpr int M = 6, N = 4;
    Matrix tall{M, N, draw<T>(M *N)}, x{N, 2, draw<T>(N * 2)}, gram = adjoint(tall) * tall;
    Matrix positive = MATRIX(N, N, gram(i, j) + Z(i == j));
    Matrix square = MATRIX(N, N, tall(i, j) + Z(5 * (i == (j + 1) % N))); // needs pivots
    Array<T> work{1 << 20};
    Array<int> info{Numbers{7}};
    void same(int line, const Matrix &got, const Matrix &want) {
        expect(line, is_near(got.at, want.at, slack<T>()) && info.get()[0] == Z(0));
    }
};

#define SAME(...) p.same(__LINE__, __VA_ARGS__)
#define WORK p.work, (int)p.work.count, p.info
#define SOLVERS(P, T, R, o, s)                                                                                         \
    {                                                                                                                  \
        Problem<T> p;                                                                                                  \
        const int M = p.M, N = p.N;                                                                                    \
        Array<T> lu(p.square.at), b((adjoint(p.square) * p.x).at);                                                     \
        Array<int> pivots(N);                                                                                          \
        OK(cusolverDn##P##getrf(solver, N, N, lu, N, p.work, pivots, p.info));                                         \
        OK(cusolverDn##P##getrs(solver, is_complex<T>() ? CUBLAS_OP_C : CUBLAS_OP_T, N, 2, lu, N, pivots, b, N,        \
                                p.info));                                                                              \
        SAME({N, 2, b.get()}, p.x);                                                                                    \
        Array<T> plain(p.positive.at);                                                                                 \
        OK(cusolverDn##P##getrf(solver, N, N, plain, N, p.work, nullptr, p.info));                                     \
        Matrix f{N, N, plain.get()};                                                                                   \
        SAME(MATRIX(N, N, i > j ? f(i, j) : Z(i == j)) * MATRIX(N, N, i > j ? 0 : f(i, j)), p.positive);               \
        Array<T> half(MATRIX(N, N, i > j ? NAN : p.positive(i, j)).at), c((p.positive * p.x).at);                      \
        OK(cusolverDn##P##potrf(solver, UPPER, N, half, N, WORK));                                                     \
        OK(cusolverDn##P##potrs(solver, UPPER, N, 2, half, N, c, N, p.info));                                          \
        SAME({N, 2, c.get()}, p.x);                                                                                    \
        OK(cusolverDn##P##potri(solver, UPPER, N, half, N, WORK));                                                     \
        f.at = half.get();                                                                                             \
        SAME(MATRIX(N, N, i > j ? conj(f(j, i)) : f(i, j)) * p.positive, identity(N));                                 \
        Array<T> qr(p.tall.at), tau(N), rotated(p.tall.at);                                                            \
        OK(cusolverDn##P##geqrf(solver, M, N, qr, M, tau, WORK));                                                      \
        OK(cusolverDn##o##mqr(solver, CUBLAS_SIDE_LEFT, is_complex<T>() ? CUBLAS_OP_C : CUBLAS_OP_T, M, N, N, qr, M,   \
                              tau, rotated, M, WORK));                                                                 \
        Matrix r{M, N, qr.get()};                                                                                      \
        SAME({M, N, rotated.get()}, MATRIX(M, N, i > j ? 0 : r(i, j)));                                                \
        OK(cusolverDn##o##gqr(solver, M, N, N, qr, M, tau, WORK));                                                     \
        SAME(Matrix{M, N, qr.get()} * MATRIX(N, N, i > j ? 0 : r(i, j)), p.tall);                                      \
        Array<T> vectors(p.gram.at), pair(p.gram.at), weight(p.positive.at);                                           \
        Array<R> w(N);                                                                                                 \
        OK(cusolverDn##s##evd(solver, VECTORS, LOWER, N, vectors, N, w, WORK));                                        \
        f.at = vectors.get();                                                                                          \
        SAME(f *diagonal(N, N, w.get()) * adjoint(f), p.gram);                                                         \
        OK(cusolverDn##s##gvd(solver, CUSOLVER_EIG_TYPE_1, VECTORS, LOWER, N, pair, N, weight, N, w, WORK));           \
        f.at = pair.get();                                                                                             \
        SAME(adjoint(f) * p.gram * f, diagonal(N, N, w.get())), SAME(adjoint(f) * p.positive * f, identity(N));        \
        Array<T> a(p.tall.at), wide(adjoint(p.tall).at), u(M *M), vt(N *N), v(M *N);                                   \
        OK(cusolverDn##P##gesvd(solver, 'A', 'A', M, N, a, M, w, u, M, vt, N, p.work, p.work.count, nullptr, p.info)); \
        SAME(Matrix{M, M, u.get()} * diagonal(M, N, w.get()) * Matrix{N, N, vt.get()}, p.tall);                        \
        OK(cusolverDn##P##gesvdj(solver, VECTORS, 1, N, M, wide, N, w, vt, N, v, M, WORK, jacobi));                    \
        SAME(Matrix{N, N, vt.get()} * diagonal(N, N, w.get()) * adjoint({M, N, v.get()}), adjoint(p.tall));            \
    }

static void wide_sizes_and_batches() {
    Problem<double> p;
    const int N = p.N;
    const auto D = CUDA_R_64F;
    cusolverDnParams_t params;
    size_t on_device, on_host;
    Array<double> a(p.square.at), b((p.square * p.x).at);
    Array<int64_t> pivots(N);
    OK(cusolverDnCreateParams(&params));
    OK(cusolverDnXgetrf_bufferSize(solver, params, N, N, D, a, N, D, &on_device, &on_host));
    std::vector<char> host(on_host);
    OK(cusolverDnXgetrf(solver, params, N, N, D, a, N, pivots, D, p.work, on_device, host.data(), on_host, p.info));
    OK(cusolverDnXgetrs(solver, params, CUBLAS_OP_N, N, 2, D, a, N, pivots, D, b, N, p.info));
    SAME({N, 2, b.get()}, p.x);
    OK(cusolverDnDestroyParams(params));

    syevjInfo_t options;
    Array<double> two(Numbers{2, 1, 1, 2, 0, 3, 3, 0}), w(4), good(Numbers{4, 2, 2, 10}), bad(Numbers{1, 2, 2, 1});
    Array<int> infos(2);
    OK(cusolverDnCreateSyevjInfo(&options));
    OK(cusolverDnDsyevjBatched(solver, VECTORS, LOWER, 2, two, 2, w, p.work, p.work.count, infos, options, 2));
    NEAR(w.get(), {1, 3, -3, 3}, 1e-9);
    OK(cusolverDnDestroySyevjInfo(options));
    Array<uintptr_t> list(Numbers{(double)(uintptr_t)good.data, (double)(uintptr_t)bad.data});
    OK(cusolverDnDpotrfBatched(solver, LOWER, 2, (double **)list.data, 2, infos, 2));
    NEAR(infos.get(), {0, 2}, 0), NEAR({good.get()[1], good.get()[3]}, {1, 3}, 1e-12);
}

// In single precision it is far enough from 0 to be compared with one computed here.
static void jacobi_residuals() {
    Problem<cuComplex> p;
    const int M = p.M, N = p.N;
    syevjInfo_t eigen;
    gesvdjInfo_t svd;
    double told;
    auto is_norm_of = [&](const Matrix &a, const Matrix &b) {
        double sum = 0;
        for (size_t i = 0; i < a.at.size(); i++) sum += norm(a.at[i] - b.at[i]);
        return told > 0 && fabs(told / sqrt(sum) - 1) < 1e-3;
    };
    Array<cuComplex> x(p.gram.at), a(p.tall.at), again(p.tall.at), u(M * N), v(N * N);
    Array<float> w(N);
    cusolverDnCreateSyevjInfo(&eigen), cusolverDnCreateGesvdjInfo(&svd);
    OK(cusolverDnCheevj(solver, VECTORS, UPPER, N, x, N, w, WORK, eigen));
    OK(cusolverDnXsyevjGetResidual(solver, eigen, &told));
    expect(__LINE__, is_norm_of(p.gram * Matrix{N, N, x.get()}, Matrix{N, N, x.get()} * diagonal(N, N, w.get())));
    OK(cusolverDnCgesvdj(solver, VECTORS, 1, M, N, a, M, w, u, M, v, N, WORK, svd));
    OK(cusolverDnCgesvdj(solver, CUSOLVER_EIG_MODE_NOVECTOR, 1, M, N, again, M, w, u, M, v, N, WORK, svd));
    OK(cusolverDnXgesvdjGetResidual(solver, svd, &told));
    expect(__LINE__, is_norm_of(p.tall * Matrix{N, N, v.get()}, Matrix{M, N, u.get()} * diagonal(N, N, w.get())));
    cusolverDnDestroySyevjInfo(eigen), cusolverDnDestroyGesvdjInfo(svd);
}

static void test_solver() {
    gesvdjInfo_t jacobi;
    OK(cusolverDnCreate(&solver)), OK(cusolverDnCreateGesvdjInfo(&jacobi));
    SOLVERS(S, float, float, Sor, Ssy)
    SOLVERS(D, double, double, Dor, Dsy)
    SOLVERS(C, cuComplex, float, Cun, Che)
    SOLVERS(Z, cuDoubleComplex, double, Zun, Zhe)
    wide_sizes_and_batches();
    jacobi_residuals();
    OK(cusolverDnDestroyGesvdjInfo(jacobi)), OK(cusolverDnDestroy(solver));
}
