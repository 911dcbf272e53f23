"""The maths functions keep CUDA's bounds, and a result depends on nothing but its arguments."""

import platform
from pathlib import Path

from harness import Case

ACCURACY = Path(__file__).parents[1] / "maths" / "accuracy.cu"
IS_X86 = platform.machine() == "x86_64"

# Prints a digest of the results. Each is computed among usual neighbours, among rare ones, and as a uniform value.
FORMS = r"""
    #include <cstdio>
    #include <cstring>
    template <class T> __device__ void all(T x, T y, T *out) {
        T results[] = {exp(x), log(x), log1p(x), sin(x), pow(x, y), tanh(x), atan2(x, y), cbrt(x), __powf(x, y)};
        for (T result : results) *out++ = result == result ? result : 7;
    }
    enum { N = 64, RESULTS = 9 };
    template <class T> __global__ void varying(const T *x, int step, T *out) {
        int i = threadIdx.x * step % N;
        all(x[i], x[(i + 5) % N], out + i * RESULTS);
    }
    template <class T> __global__ void uniform(const T *x, T *out) {
        all(x[blockIdx.x], x[(blockIdx.x + 5) % N], out + blockIdx.x * RESULTS);
    }
    template <class T> void compare() {
        T *x, (*out)[N * RESULTS], rare[] = {0, -1, T(1e-40), T(1e30), -INFINITY, NAN};
        cudaMallocManaged(&x, N * sizeof(T)), cudaMallocManaged(&out, 3 * sizeof *out);
        for (int i = 0; i < N; i++) x[i] = i >= 40 && i < 46 ? rare[i - 40] : T(i + 1) / 7;
        varying<<<1, N>>>(x, 1, out[0]), varying<<<1, N>>>(x, 11, out[1]), uniform<<<N, 32>>>(x, out[2]);
        cudaDeviceSynchronize();
        unsigned digest = 0;
        for (size_t i = 0; i < sizeof *out; i++) digest = digest * 31 + ((unsigned char *)out)[i];
        printf("%d %d %x\n", memcmp(out[0], out[1], sizeof *out), memcmp(out[0], out[2], sizeof *out), digest);
    }
    int main() { compare<float>(), compare<double>(); }
"""

# Every expected value is a product of integers that the type holds exactly.
EXACT = r"""
    #include <cstdio>
    #define SAME(got, wanted) if ((got) != (wanted)) printf("%s: %d %d %a\n", #got, (int)sizeof(T), k, (double)(got))
    template <class T> __global__ void exact(T zero, int digits, int range) {
        int k = threadIdx.x;
        for (int n = k - range; n <= range; n += blockDim.x) {
            T power = ldexp(T(1), n);
            SAME(exp2(T(n)), power);
            SAME(pow(zero + 2, T(n)), power);
            SAME(log2(power), n);
        }
        T power = 1, base = k + 2;
        for (int n = 0; power < ldexp(T(1), digits); n++, power *= base) {
            SAME(pow(base, T(n)), power);
            SAME(pow(-base, T(n)), n % 2 ? -power : power);
            if (base == 10) SAME(log10(power), n);
            if (base == 10) SAME(exp10(T(n)), power);
        }
        SAME(pow(base * base, zero + T(0.5)), base);
        SAME(cbrt(base * base * base), base);
        SAME(hypot(3 * base, 4 * base), 5 * base);
        SAME(pow(base / 7, T(2)), base / 7 * (base / 7));
        SAME(exp(zero) * cos(zero) * cosh(zero) * __expf(zero) * __cosf(zero), 1);
        SAME(log(zero + 1) + acos(zero + 1) + __logf(zero + 1), 0);
    }
    int main() {
        exact<<<1, 250>>>(0.0f, 24, 127), exact<<<1, 250>>>(0.0, 53, 1023);
        return cudaDeviceSynchronize();
    }
"""

# The host is the reference. Each block has operands of one size, and `b[blockIdx.x]` is a uniform divisor.
INTEGERS = r"""
    #include <cstdio>
    #include <random>
    enum { BLOCKS = 4096, N = 64 * BLOCKS };
    template <class T> __host__ __device__ void results(T a, T b, T common, T *out) {
        out[0] = a / b, out[1] = a % b, out[2] = a / common, out[3] = a % common, out[5] = a % T(1000000007);
    #ifdef __CUDA_ARCH__
        out[4] = T(-1) < 0 ? __mul64hi(a, b) : __umul64hi(a, b);
    #else
        out[4] = (unsigned __int128)a * b >> 64;
    #endif
    }
    template <class T> __global__ void divide(const T *a, const T *b, T *out) {
        int i = blockIdx.x * 64 + threadIdx.x;
        results(a[i], b[i], b[blockIdx.x * 64], out + 6 * i);
    }
    template <class T> void compare() {
        std::mt19937_64 random;
        T *a, *b, *out, wanted[6];
        cudaMallocManaged(&a, 8 * N * sizeof(T)), b = a + N, out = b + N;
        for (int i = 0; i < N; i++) {
            int bits = 8 * sizeof(T), block = i / 64;
            b[i] = (random() % 4 ? T(random()) : T(-1ULL << (bits - 1)) + T(random() % 3)) >> block % bits;
            if (b[i] == 0 || b[i] == T(-1)) b[i] = 1;
            a[i] = T(random()) >> block / bits % bits;
            if (T(-1) < 0 && block % 3) a[i] = a[i] < 0 ? ~a[i] : a[i];
            if (i % 2) a[i] = (unsigned long long)(a[i] - a[i] % b[i % 4 == 1 ? i : block * 64]) - random() % 2;
        }
        divide<<<BLOCKS, 64>>>(a, b, out), cudaDeviceSynchronize();
        int wrong = 0;
        for (int i = 0; i < N; i++) {
            results(a[i], b[i], b[i / 64 * 64], wanted);
            for (int k = 0; k < 6; k++) wrong += out[6 * i + k] != wanted[k];
        }
        printf("%d ", wrong);
    }
    int main() { compare<int>(), compare<unsigned>(), compare<long long>(), compare<unsigned long long>(); }
"""

# Short mantissas put many products on a tie, which only the addend breaks.
HALVES = r"""
    #include <cstdio>
    #include <cuda_fp16.h>
    #include <random>
    enum { N = 1 << 20 };
    __global__ void fuse(half *x) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        x[3 * N + i] = __hfma(x[i], x[N + i], x[2 * N + i]);
    }
    int main() {
        std::mt19937 random;
        unsigned short *bits;
        cudaMallocManaged(&bits, 4 * N * sizeof *bits);
        for (int i = 0; i < 3 * N; i++) bits[i] = random() & (i % 2 ? 0xffff : 0xfff0);
        fuse<<<N / 256, 256>>>((half *)bits), cudaDeviceSynchronize();
        auto x = [&](int i) { return __builtin_bit_cast(_Float16, bits[i]); };
        int wrong = 0;
        for (int i = 0; i < N; i++) {
            _Float16 wanted = (double)x(i) * (double)x(N + i) + (double)x(2 * N + i);
            wrong += bits[3 * N + i] != (wanted == wanted ? __builtin_bit_cast(unsigned short, wanted) : 0x7fff);
        }
        printf("%d", wrong);
    }
"""


class Arithmetic(Case):
    def test_quotients_remainders_and_high_products(self):
        self.assert_prints(self.run_source(INTEGERS, "--check", "none", env={"HEDDLE_HASTY": 0}), "0 0 0 0 ")

    def test_a_fused_product_of_halves_rounds_once(self):
        self.assert_prints(self.run_source(HALVES, "--check", "none"), "0")


class Maths(Case):
    def test_errors_are_within_cudas_bounds(self):
        options = ["--check", "none", "-O2", "--extended-lambda", *["-lmvec", "-lsleef"] * IS_X86]
        result = self.run_file(ACCURACY, *options, arguments=["16411"], seconds=600)
        self.assertEqual([line for line in result.stdout.splitlines() if "FAILS" in line], [])
        self.assert_status(result, 0)
        self.assertIn("__tanhf", result.stdout)

    def test_results_that_a_type_can_hold_are_exact(self):
        self.assert_prints(self.run_source(EXACT, "--check", "none"), "")

    def test_neighbours_tiers_and_widths_change_no_bit(self):
        modes = [{"HEDDLE_HASTY": 0}, {"HEDDLE_HASTY": 1}, {"HEDDLE_PLAIN": 1}, {"HEDDLE_STRESS": 1}]
        printed = {self.run_source(FORMS, "--check", "none", env=env).stdout for env in modes}
        self.assertEqual(len(printed), 1, printed)
        self.assertRegex(printed.pop(), r"^(0 0 \w+\n){2}$")
