// Measures the errors of the maths functions, in units in the last place (ulp) from the correctly rounded result, and
// fails if one is over the bound in CUDA's Programming Guide. The reference is the host's, in a wider type.
//
//     heddle run --check none -O2 --extended-lambda tests/maths/accuracy.cu -lmvec -lsleef -- STRIDE [NAME...]
//
// It tries every STRIDE-th float, so 1 tries them all. Doubles and pairs get as many seeded samples, up to a limit.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <type_traits>

// name, and the bound for floats and for doubles
// clang-format off
#define LIBRARY(X) \
    X(exp, 2, 1) X(exp2, 2, 1) X(exp10, 2, 1) X(expm1, 1, 1) X(log, 1, 1) X(log2, 1, 1) X(log10, 2, 1) X(log1p, 1, 1) \
    X(cbrt, 1, 1) X(sin, 2, 2) X(cos, 2, 2) X(tan, 4, 2) X(asin, 2, 2) X(acos, 2, 2) X(atan, 2, 2) X(sinh, 3, 2) \
    X(cosh, 2, 1) X(tanh, 2, 1) X(erf, 2, 2) X(erfc, 4, 5)
#define PAIRS(X) X(pow, 4, 2) X(atan2, 3, 2) X(hypot, 3, 2) X(fmod, 0, 0)
#define EXPONENTS(X) X(-2.0) X(-1.0) X(-0.5) X(0.5) X(1.5) X(2.0) X(3.0) X(4.0) X(-0.75)
// clang-format on

constexpr int BATCH = 1 << 18;
constexpr uint64_t MAX_SAMPLES = 1 << 24;
uint64_t stride;
char **chosen;
int failures;

// glibc's vector functions make a sweep take seconds.
#ifdef __x86_64__
typedef double Doubles __attribute__((vector_size(32), aligned(8)));
#define VECTORISED __attribute__((target("avx2")))
#define DEFINE_REFERENCE(name, ...)                                                                                    \
    extern "C" VECTORISED Doubles _ZGVdN4v_##name(Doubles);                                                            \
    VECTORISED void wide_##name(const float *x, const float *, double *out, int count) {                               \
        for (int i = 0; i < count; i += 4)                                                                             \
            *(Doubles *)&out[i] = _ZGVdN4v_##name(Doubles{x[i], x[i + 1], x[i + 2], x[i + 3]});                        \
    }
// It takes large angles one by one, which SLEEF does not.
#define _ZGVdN4v_sin Sleef_sind4_u35avx2
#define _ZGVdN4v_cos Sleef_cosd4_u35avx2
#define _ZGVdN4v_tan Sleef_tand4_u35avx2
LIBRARY(DEFINE_REFERENCE)
#define REFERENCE(name) wide_##name
#else
#define REFERENCE(name) EACH(float, name(x))
#define VECTORISED
#endif

template <class T> using Wide = std::conditional_t<sizeof(T) == 4, double, long double>;
template <class T> using Bits = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
template <class T> using Reference = void (*)(const T *, const T *, Wide<T> *, int);

#define EACH(T, expression)                                                                                            \
    [](const T *xs, const T *ys, Wide<T> *out, int count) {                                                            \
        for (int i = 0; i < count; i++) {                                                                              \
            Wide<T> x = xs[i], y = ys[i];                                                                              \
            out[i] = ((void)y, expression);                                                                            \
        }                                                                                                              \
    }
#define KERNEL(T, expression) [] __device__(T x, T y) { return expression; }

template <class T, class F> __global__ void apply(const T *x, const T *y, T *out, F function) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = function(x[i], y[i]);
}

uint64_t state = 1;
double uniform() { return double((state = state * 6364136223846793005 + 1442695040888963407) >> 11) * 0x1p-53; }

// Any bits, a moderate size, a number close to 1, or a small integer.
template <class T> T sample() {
    double kind = uniform(), centred = 2 * uniform() - 1;
    if (kind < 0.1) return uniform(), __builtin_bit_cast(T, Bits<T>(state >> (64 - 8 * sizeof(T))));
    if (kind < 0.7) return T(centred * exp2(uniform() < 0.8 ? 4 * uniform() - 1 : 40 * uniform() - 8));
    return T(kind < 0.9 ? 1 + centred * exp2(-20 * uniform() * uniform()) : rint(20 * centred));
}

// Every other y spreads the powers of x over the whole range of the type.
template <class T> void fill_samples(T *x, T *y) {
    for (int i = 0; i < BATCH; i++) {
        x[i] = sample<T>();
        y[i] =
            i % 2 ? sample<T>() : T((2.2 * uniform() - 1.15) * std::numeric_limits<T>::max_exponent / log2(fabs(x[i])));
    }
}

// The steps between two numbers. A NaN, and a zero of the wrong sign, are far from everything.
template <class T> inline uint32_t distance(T got, T wanted) {
    auto a = __builtin_bit_cast(std::make_unsigned_t<Bits<T>>, got), b = __builtin_bit_cast(decltype(a), wanted);
    decltype(a) steps = a > b ? a - b : b - a;
    bool is_nan = got != got, wants_nan = wanted != wanted;
    return is_nan && wants_nan ? 0 : is_nan || wants_nan || steps > UINT32_MAX ? UINT32_MAX : uint32_t(steps);
}

// Most floats overflow or are outside a domain, where the reference is slow. Neighbours between equal results share
// them.
template <class T> bool fill_if_flat(const T *x, const T *y, Wide<T> *wanted, Reference<T> reference) {
    T probes[] = {x[0], x[BATCH / 3], x[BATCH / 2], x[BATCH - 1]};
    reference(probes, y, wanted, 4);
    for (int i = 1; i < 4; i++)
        if (distance(T(wanted[i]), T(wanted[0]))) return false;
    std::fill(wanted + 1, wanted + BATCH, wanted[0]);
    return true;
}

struct Ulps {
    template <class T> uint32_t operator()(T, T got, Wide<T> wanted) const { return distance(got, T(wanted)); }
};

bool is_chosen(const char *name) {
    for (char **word = chosen; *word; word++)
        if (!strcmp(*word, name)) return true;
    return !*chosen;
}

template <class T, class F, class Error = Ulps>
VECTORISED void measure(const char *name, bool has_pairs, uint32_t bound, F function, Reference<T> reference,
                        Error error = {}) {
    if (!is_chosen(name)) return;
    static Wide<T> wanted[BATCH];
    T *x, worst_x = 0, worst_y = 0;
    cudaMallocHost(&x, 3 * BATCH * sizeof(T));
    T *y = x + BATCH, *got = y + BATCH;
    memset(y, 0, BATCH * sizeof(T));
    bool sweeps = sizeof(T) == 4 && !has_pairs;
    uint64_t count = (1ULL << 32) / stride;
    uint32_t worst = 0;
    state = 1;
    for (uint64_t first = 0; first < (sweeps || count < MAX_SAMPLES ? count : MAX_SAMPLES); first += BATCH) {
        if (sweeps)
            for (int i = 0; i < BATCH; i++) x[i] = __builtin_bit_cast(float, uint32_t(first + i) * uint32_t(stride));
        else
            fill_samples(x, y);
        apply<<<BATCH / 256, 256>>>(x, y, got, function);
        failures += cudaDeviceSynchronize() != cudaSuccess;
        if (!sweeps || stride > 1 || !fill_if_flat(x, y, wanted, reference)) reference(x, y, wanted, BATCH);
        uint32_t most = 0;
        for (int i = 0; i < BATCH; i++) {
            uint32_t own = error(x[i], got[i], wanted[i]);
            most = own > most ? own : most;
        }
        for (int i = 0; most > worst; i++)
            if (error(x[i], got[i], wanted[i]) == most) worst = most, worst_x = x[i], worst_y = y[i];
    }
    cudaFreeHost(x);
    printf("%-12s %u of %u%s at %a, %a\n", name, worst, bound, worst > bound ? " FAILS" : "", (double)worst_x,
           (double)worst_y);
    fflush(stdout);
    failures += worst > bound;
}

// The intrinsics' bounds depend on the argument. These count what is over the part that does.
auto growing(float slope) {
    return [=](float x, float got, double wanted) {
        uint32_t steps = distance(got, float(wanted)), allowed = fabsf(x) < 200 ? uint32_t(fabsf(slope * x)) : 0;
        return steps > allowed ? steps - allowed : 0;
    };
}

auto absolute_near_one(double limit) {
    return [=](float x, float got, double wanted) {
        return x >= 0.5f && x <= 2 ? (fabs(got - wanted) <= limit ? 0 : UINT32_MAX) : distance(got, float(wanted));
    };
}

auto absolute_within_pi(double limit) {
    return [=](float x, float got, double wanted) -> uint32_t {
        return fabsf(x) <= float(M_PI) ? !(fabs(got - wanted) <= limit) : std::isfinite(x) != (fabsf(got) <= 1);
    };
}

int main(int count, char **words) {
    if (count < 2 || !(stride = strtoull(words[1], nullptr, 10))) return puts("usage: STRIDE [NAME...]"), 2;
    chosen = words + 2;
#define MEASURE(name, of_float, of_double)                                                                             \
    measure<float>(#name "f", false, of_float, KERNEL(float, name##f(x)), REFERENCE(name));                            \
    measure<double>(#name, false, of_double, KERNEL(double, name(x)), EACH(double, name##l(x)));
#define MEASURE_PAIR(name, of_float, of_double)                                                                        \
    measure<float>(#name "f", true, of_float, KERNEL(float, name##f(x, y)), EACH(float, name(x, y)));                  \
    measure<double>(#name, true, of_double, KERNEL(double, name(x, y)), EACH(double, name##l(x, y)));
    LIBRARY(MEASURE)
    PAIRS(MEASURE_PAIR)
#define MEASURE_POWER(n)                                                                                               \
    measure<float>(                                                                                                    \
        "powf " #n, false, 4, [] __device__(float x, float) { return powf(x, n); }, EACH(float, pow(x, n)));           \
    measure<double>(                                                                                                   \
        "pow " #n, false, 2, [] __device__(double x, double) { return pow(x, n); }, EACH(double, powl(x, n)));
    EXPONENTS(MEASURE_POWER)
    measure<float>("rsqrtf", false, 2, KERNEL(float, rsqrtf(x)), EACH(float, 1 / sqrt(x)));
    measure<double>("rsqrt", false, 1, KERNEL(double, rsqrt(x)), EACH(double, 1 / sqrtl(x)));
    measure<float>("ex2.approx", false, 2, KERNEL(float, __heddle_exp2f(x)), REFERENCE(exp2));
    measure<float>("__expf", false, 2, KERNEL(float, __expf(x)), REFERENCE(exp), growing(1.173f));
    measure<float>("__exp10f", false, 2, KERNEL(float, __exp10f(x)), REFERENCE(exp10), growing(2.97f));
    measure<float>("__logf", false, 3, KERNEL(float, __logf(x)), REFERENCE(log), absolute_near_one(exp2(-21.41)));
    measure<float>("__log2f", false, 2, KERNEL(float, __log2f(x)), REFERENCE(log2), absolute_near_one(exp2(-22)));
    measure<float>("__log10f", false, 3, KERNEL(float, __log10f(x)), REFERENCE(log10), absolute_near_one(exp2(-24)));
    measure<float>("__sinf", false, 0, KERNEL(float, __sinf(x)), REFERENCE(sin), absolute_within_pi(exp2(-21.41)));
    measure<float>("__cosf", false, 0, KERNEL(float, __cosf(x)), REFERENCE(cos), absolute_within_pi(exp2(-21.19)));
    measure<float>("__tanhf", false, 1 << 12, KERNEL(float, __tanhf(x)), REFERENCE(tanh));
    return failures != 0;
}
