// Arrays on the device, and the comparison with plain references, for the tests of the maths libraries.
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <cuComplex.h>
#include <cuda_runtime.h>
#include <functional>
#include <library_types.h>
#include <vector>

using Z = std::complex<double>;
using Numbers = std::vector<Z>;
static int wrong, checked;

template <class T> Z value(T x) { return (double)x; }
static Z value(cuComplex x) { return {x.x, x.y}; }
static Z value(cuDoubleComplex x) { return {x.x, x.y}; }
template <class T> T make(Z z) { return (T)z.real(); }
template <> cuComplex make(Z z) { return make_cuComplex(z.real(), z.imag()); }
template <> cuDoubleComplex make(Z z) { return make_cuDoubleComplex(z.real(), z.imag()); }
template <class T> bool is_complex() { return value(make<T>(Z(0, 1))) != Z(0); }
template <class T> double slack() { return value(make<T>(0.1)) == 0.1 ? 1e-11 : 2e-4; }

// Multiples of 1/64 from -1 to 1, which every type holds exactly.
template <class T> Numbers draw(size_t count) {
    Numbers numbers(count);
    for (Z &z : numbers) z = value(make<T>(Z(rand() % 129 - 64, rand() % 129 - 64) / 64.0));
    return numbers;
}

template <class T> struct Array {
    T *data;
    size_t count;
    explicit Array(size_t size) : count(size) { cudaMalloc((void **)&data, size * sizeof(T)); }
    Array(const Numbers &numbers) : Array(numbers.size()) {
        std::vector<T> host;
        for (Z z : numbers) host.push_back(make<T>(z));
        cudaMemcpy(data, host.data(), count * sizeof(T), cudaMemcpyHostToDevice);
    }
    Array(const Array &) = delete;
    ~Array() { cudaFree(data); }
    operator T *() { return data; }
    Numbers get() const {
        std::vector<T> host(count);
        cudaMemcpy(host.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost);
        Numbers numbers;
        for (T x : host) numbers.push_back(value(x));
        return numbers;
    }
};

static void expect(int line, bool is_right) {
    checked++;
    if (!is_right) wrong++, printf("line %d, check %d\n", line, checked);
}

static bool is_near(const Numbers &got, const Numbers &want, double most) {
    bool near = got.size() == want.size();
    for (size_t i = 0; near && i < got.size(); i++) near = abs(got[i] - want[i]) <= most;
    return near;
}

#define OK(...) expect(__LINE__, (__VA_ARGS__) == 0)
#define NEAR(...) expect(__LINE__, is_near(__VA_ARGS__))

// By columns, without padding.
struct Matrix {
    int rows, columns;
    Numbers at;
    Z operator()(int i, int j) const { return at[i + j * rows]; }
};

static Matrix tabulate(int rows, int columns, std::function<Z(int, int)> entry) {
    Matrix made{rows, columns, {}};
    for (int i = 0; i < rows * columns; i++) made.at.push_back(entry(i % rows, i / rows));
    return made;
}

#define MATRIX(rows, columns, ...) tabulate(rows, columns, [&](int i, int j) -> Z { return __VA_ARGS__; })

inline Matrix adjoint(const Matrix &a) { return MATRIX(a.columns, a.rows, conj(a(j, i))); }
inline Matrix transpose(const Matrix &a) { return MATRIX(a.columns, a.rows, a(j, i)); }
inline Matrix operator*(const Matrix &a, const Matrix &b) {
    return tabulate(a.rows, b.columns, [&](int i, int j) {
        Z sum;
        for (int l = 0; l < a.columns; l++) sum += a(i, l) * b(l, j);
        return sum;
    });
}
