/* math.h - the C maths library for kernels. Each function has a double form, a float form that ends in f, and an
 * overload for float. None makes an infinity or a NaN on the way to a finite result, which a check would report. */
#ifndef HEDDLE_DEVICE_MATH_H
#define HEDDLE_DEVICE_MATH_H

#include "conversions.h"
#include "floats.h"
#include "integers.h"

/* What the back end supplies. */
#define HEDDLE_SUPPLIED_1_AS(name, float_result)                                                                       \
    extern "C" __device__ __attribute__((const)) double __nv_##name(double);                                           \
    extern "C" __device__ __attribute__((const)) float __nv_##name##f(float);                                          \
    HEDDLE_DEVICE double name(double x) { return __nv_##name(x); }                                                     \
    HEDDLE_DEVICE float name##f(float x) { return float_result; }
#define HEDDLE_SUPPLIED_1(name) HEDDLE_SUPPLIED_1_AS(name, __nv_##name##f(x))
/* --use_fast_math turns the float form into its intrinsic. */
#define HEDDLE_WITH_FAST(name)                                                                                         \
    HEDDLE_SUPPLIED_1_AS(name, __heddle_has_fast_maths() ? __##name##f(x) : __nv_##name##f(x))
#define HEDDLE_SUPPLIED_2_AS(name, float_name)                                                                         \
    extern "C" __device__ __attribute__((const)) double __nv_##name(double, double);                                   \
    extern "C" __device__ __attribute__((const)) float __nv_##name##f(float, float);                                   \
    HEDDLE_DEVICE double name(double x, double y) { return __nv_##name(x, y); }                                        \
    HEDDLE_DEVICE float float_name(float x, float y) { return __nv_##name##f(x, y); }
#define HEDDLE_SUPPLIED_2(name) HEDDLE_SUPPLIED_2_AS(name, name##f)

/* The back end gives up on large arguments, so whole periods come off first, which is exact. `zero` has the sign that
 * the function's zeros are documented to have. */
#define HEDDLE_PERIODIC_FORM(Real, name, f, zero)                                                                      \
    extern "C" __device__ __attribute__((const)) Real __nv_reduced_##name##f(Real);                                    \
    HEDDLE_DEVICE Real name##f(Real x) {                                                                               \
        Real result = __nv_reduced_##name##f(__builtin_copysign##f(x - 2 * __builtin_trunc##f(x / 2), x));             \
        return result == 0 ? zero : result;                                                                            \
    }
#define HEDDLE_PERIODIC(name, zero)                                                                                    \
    HEDDLE_PERIODIC_FORM(double, name, , zero) HEDDLE_PERIODIC_FORM(float, name, f, zero)

/* What LLVM turns into instructions. */
#define HEDDLE_BUILTIN_1(name)                                                                                         \
    HEDDLE_DEVICE double name(double x) { return __builtin_##name(x); }                                                \
    HEDDLE_DEVICE float name##f(float x) { return __builtin_##name##f(x); }
#define HEDDLE_BUILTIN_2(name)                                                                                         \
    HEDDLE_DEVICE double name(double x, double y) { return __builtin_##name(x, y); }                                   \
    HEDDLE_DEVICE float name##f(float x, float y) { return __builtin_##name##f(x, y); }

/* clang-format off */
HEDDLE_WITH_FAST(sin)     HEDDLE_WITH_FAST(cos)     HEDDLE_WITH_FAST(tan)     HEDDLE_SUPPLIED_1(asin)
HEDDLE_SUPPLIED_1(acos)   HEDDLE_SUPPLIED_1(atan)   HEDDLE_SUPPLIED_1(sinh)   HEDDLE_SUPPLIED_1(cosh)
HEDDLE_SUPPLIED_1(tanh)   HEDDLE_SUPPLIED_1(asinh)  HEDDLE_SUPPLIED_1(acosh)  HEDDLE_SUPPLIED_1(atanh)
HEDDLE_WITH_FAST(exp)     HEDDLE_SUPPLIED_1(exp2)   HEDDLE_WITH_FAST(exp10)   HEDDLE_SUPPLIED_1(expm1)
HEDDLE_WITH_FAST(log)     HEDDLE_WITH_FAST(log2)    HEDDLE_WITH_FAST(log10)   HEDDLE_SUPPLIED_1(log1p)
HEDDLE_SUPPLIED_1(cbrt)   HEDDLE_SUPPLIED_1(erf)    HEDDLE_SUPPLIED_1(erfc)   HEDDLE_SUPPLIED_1(tgamma)
HEDDLE_SUPPLIED_1(lgamma) HEDDLE_SUPPLIED_1(j0)     HEDDLE_SUPPLIED_1(j1)     HEDDLE_SUPPLIED_1(y0)
HEDDLE_SUPPLIED_1(y1)     HEDDLE_PERIODIC(sinpi, x * 0)                       HEDDLE_PERIODIC(cospi, 0)
HEDDLE_SUPPLIED_2(atan2)  HEDDLE_SUPPLIED_2(hypot)  HEDDLE_SUPPLIED_2(fmod)   HEDDLE_SUPPLIED_2(remainder)
HEDDLE_SUPPLIED_2_AS(nextafter, __heddle_nextafterf) HEDDLE_SUPPLIED_2_AS(pow, __heddle_powf)

HEDDLE_BUILTIN_1(fabs)    HEDDLE_BUILTIN_1(sqrt)    HEDDLE_BUILTIN_1(floor)   HEDDLE_BUILTIN_1(ceil)
HEDDLE_BUILTIN_1(trunc)   HEDDLE_BUILTIN_1(round)   HEDDLE_BUILTIN_1(rint)    HEDDLE_BUILTIN_1(nearbyint)
HEDDLE_BUILTIN_2(fmin)    HEDDLE_BUILTIN_2(fmax)    HEDDLE_BUILTIN_2(copysign)

HEDDLE_DEVICE double fma(double x, double y, double z) { return __builtin_fma(x, y, z); }
/* clang-format on */
HEDDLE_DEVICE float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
HEDDLE_DEVICE double nan(const char *) { return __builtin_nan(""); }
HEDDLE_DEVICE float nanf(const char *) { return __builtin_nanf(""); }
HEDDLE_DEVICE double fdivide(double x, double y) { return x / y; }
HEDDLE_DEVICE float fdividef(float x, float y) { return x / y; }
HEDDLE_DEVICE float powf(float x, float y) { return __heddle_has_fast_maths() ? __powf(x, y) : __heddle_powf(x, y); }

HEDDLE_DEVICE float nextafterf(float x, float y) {
    if (__heddle_flushes())
        if (x == 0 && fabsf(y) > 0) return copysignf(__FLT_MIN__, y);
    return __heddle_nextafterf(x, y);
}

/* A large n is even as a float. */
HEDDLE_DEVICE double powi(double x, int n) { return n == 2 ? x * x : pow(x, (double)n); }
HEDDLE_DEVICE float powif(float x, int n) {
    return n == 2 ? x * x : copysignf(__heddle_powf(fabsf(x), (float)n), n & 1 ? x : 1);
}

/* The names by which clang's <cmath> overloads classify a value. */
HEDDLE_DEVICE int __isnanf(float x) { return x != x; }
HEDDLE_DEVICE int __isnan(double x) { return x != x; }
HEDDLE_DEVICE int __isinff(float x) { return fabsf(x) > __FLT_MAX__; }
HEDDLE_DEVICE int __isinf(double x) { return fabs(x) > __DBL_MAX__; }
HEDDLE_DEVICE int __finitef(float x) { return fabsf(x) <= __FLT_MAX__; }
HEDDLE_DEVICE int __isfinited(double x) { return fabs(x) <= __DBL_MAX__; }
HEDDLE_DEVICE int __signbitf(float x) { return __float_as_int(x) < 0; }
HEDDLE_DEVICE int __signbitd(double x) { return __double_as_longlong(x) < 0; }

/* 2 to the power n, for n from -1022 to 1023. */
HEDDLE_DEVICE double __heddle_power_of_two(int n) { return __longlong_as_double((long long)(n + 1023) << 52); }

/* Far scalings take steps. Those downwards stop 53 bits short, so that only the last one rounds. */
HEDDLE_DEVICE double ldexp(double x, int n) {
    n = max(-2200, min(n, 2200));
    for (; n > 1023; n -= 1023) x *= __heddle_power_of_two(1023);
    for (; n < -1022; n += 1022 - 53) x *= __heddle_power_of_two(53 - 1022);
    return x * __heddle_power_of_two(n);
}
HEDDLE_DEVICE float ldexpf(float x, int n) { return (float)(x * __heddle_power_of_two(max(-300, min(n, 300)))); }

HEDDLE_DEVICE int ilogb(double x) {
    if (x == 0 || __isnan(x)) return -__INT_MAX__ - 1;
    if (__isinf(x)) return __INT_MAX__;
    long long magnitude = __double_as_longlong(fabs(x));
    return magnitude >> 52 ? (int)(magnitude >> 52) - 1023 : -1011 - __clzll(magnitude);
}
HEDDLE_DEVICE int ilogbf(float x) { return ilogb((double)x); }

/* The same text serves both widths: f is the ending of the float forms. */
#define HEDDLE_DERIVED(Real, f, whole)                                                                                 \
    HEDDLE_DEVICE long long llrint##f(Real x) { return whole##_rn(x); }                                                \
    HEDDLE_DEVICE long lrint##f(Real x) { return whole##_rn(x); }                                                      \
    HEDDLE_DEVICE long long llround##f(Real x) { return whole##_rz(round##f(x)); }                                     \
    HEDDLE_DEVICE long lround##f(Real x) { return whole##_rz(round##f(x)); }                                           \
    HEDDLE_DEVICE Real fdim##f(Real x, Real y) { return x <= y ? 0 : x - y; }                                          \
    HEDDLE_DEVICE Real scalbn##f(Real x, int n) { return ldexp##f(x, n); }                                             \
    HEDDLE_DEVICE Real scalbln##f(Real x, long n) { return ldexp##f(x, (int)max(-9999L, min(n, 9999L))); }             \
    HEDDLE_DEVICE Real logb##f(Real x) {                                                                               \
        return x == 0 ? -(Real)__builtin_inf() : __isfinited(x) ? (Real)ilogb##f(x) : fabs##f(x);                      \
    }                                                                                                                  \
    HEDDLE_DEVICE Real frexp##f(Real x, int *exponent) {                                                               \
        int n = x == 0 || !__isfinited(x) ? 0 : ilogb##f(x) + 1;                                                       \
        *exponent = n;                                                                                                 \
        return ldexp##f(x, -n);                                                                                        \
    }                                                                                                                  \
    HEDDLE_DEVICE Real modf##f(Real x, Real *whole_part) {                                                             \
        *whole_part = trunc##f(x);                                                                                     \
        return copysign##f(__isinf(x) ? 0 : x - trunc##f(x), x);                                                       \
    }                                                                                                                  \
    HEDDLE_DEVICE void sincos##f(Real x, Real *sine, Real *cosine) {                                                   \
        *sine = sin##f(x);                                                                                             \
        *cosine = cos##f(x);                                                                                           \
    }                                                                                                                  \
    HEDDLE_DEVICE void sincospi##f(Real x, Real *sine, Real *cosine) {                                                 \
        *sine = sinpi##f(x);                                                                                           \
        *cosine = cospi##f(x);                                                                                         \
    }

HEDDLE_DERIVED(double, , __double2ll)
HEDDLE_DERIVED(float, f, __float2ll)

/* Only the quotient's sign and last three bits are promised, and those survive taking x modulo 8y. */
HEDDLE_DEVICE double remquo(double x, double y, int *quotient) {
    double size = fabs(y), reduced = size < __DBL_MAX__ / 8 ? fmod(fabs(x), 8 * size) : fabs(x);
    int bits = __double2int_rn(reduced / size - remainder(reduced, size) / size) & 7;
    *quotient = __signbitd(x) == __signbitd(y) ? bits : -bits;
    return remainder(x, y);
}
HEDDLE_DEVICE float remquof(float x, float y, int *quotient) { return (float)remquo((double)x, (double)y, quotient); }

/* The overloads for float that clang's <cmath> for CUDA leaves to the toolkit. */
#define HEDDLE_OVERLOAD_1(Result, name)                                                                                \
    HEDDLE_DEVICE Result name(float x) { return name##f(x); }
#define HEDDLE_OVERLOAD_2(name, Second)                                                                                \
    HEDDLE_DEVICE float name(float x, Second y) { return name##f(x, y); }

/* clang-format off */
HEDDLE_OVERLOAD_1(float, acosh)  HEDDLE_OVERLOAD_1(float, asinh)  HEDDLE_OVERLOAD_1(float, atanh)
HEDDLE_OVERLOAD_1(float, cbrt)   HEDDLE_OVERLOAD_1(float, erf)    HEDDLE_OVERLOAD_1(float, erfc)
HEDDLE_OVERLOAD_1(float, exp2)   HEDDLE_OVERLOAD_1(float, expm1)  HEDDLE_OVERLOAD_1(float, lgamma)
HEDDLE_OVERLOAD_1(float, log1p)  HEDDLE_OVERLOAD_1(float, log2)   HEDDLE_OVERLOAD_1(float, logb)
HEDDLE_OVERLOAD_1(float, rint)   HEDDLE_OVERLOAD_1(float, round)  HEDDLE_OVERLOAD_1(float, nearbyint)
HEDDLE_OVERLOAD_1(float, tgamma) HEDDLE_OVERLOAD_1(float, trunc)  HEDDLE_OVERLOAD_1(int, ilogb)
HEDDLE_OVERLOAD_1(long, lrint)   HEDDLE_OVERLOAD_1(long, lround)  HEDDLE_OVERLOAD_1(long long, llrint)
HEDDLE_OVERLOAD_1(long long, llround)
HEDDLE_OVERLOAD_2(copysign, float)  HEDDLE_OVERLOAD_2(fdim, float)  HEDDLE_OVERLOAD_2(fmax, float)
HEDDLE_OVERLOAD_2(fmin, float)      HEDDLE_OVERLOAD_2(hypot, float) HEDDLE_OVERLOAD_2(nextafter, float)
HEDDLE_OVERLOAD_2(remainder, float) HEDDLE_OVERLOAD_2(scalbn, int)  HEDDLE_OVERLOAD_2(scalbln, long)

HEDDLE_DEVICE float fma(float x, float y, float z) { return fmaf(x, y, z); }
/* clang-format on */
HEDDLE_DEVICE float remquo(float x, float y, int *quotient) { return remquof(x, y, quotient); }

/* Functions that <cmath> does not know. As templates these do not make a call with an integer ambiguous. */
#define HEDDLE_EXTRA_OVERLOAD(where, name)                                                                             \
    template <class _T> where __heddle_if_float<_T> name(_T x) { return name##f(x); }
template <class _T> struct __heddle_is_float {};
template <> struct __heddle_is_float<float> {
    typedef float type;
};
template <class _T> using __heddle_if_float = typename __heddle_is_float<_T>::type;

HEDDLE_EXTRA_OVERLOAD(HEDDLE_DEVICE, exp10)
HEDDLE_EXTRA_OVERLOAD(HEDDLE_DEVICE, sinpi)
HEDDLE_EXTRA_OVERLOAD(HEDDLE_DEVICE, cospi)
HEDDLE_DEVICE void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
HEDDLE_DEVICE void sincospi(float x, float *sine, float *cosine) { sincospif(x, sine, cosine); }

#endif
