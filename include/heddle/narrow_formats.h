/* narrow_formats.h - converts to and from a 16-bit floating-point format. */
#ifndef HEDDLE_NARROW_FORMATS_H
#define HEDDLE_NARROW_FORMATS_H

#include "qualifiers.h"
#include "traits.h"

enum __heddle_rounding { __heddle_rn, __heddle_rz, __heddle_ru, __heddle_rd };

template <class _To, class _From> HEDDLE_HOST_DEVICE _To __heddle_same_bits(_From from) {
    _To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

/* A double that rounds to a narrow format as x does. Bits that it cannot hold leave its last one set. */
template <class _Number> HEDDLE_HOST_DEVICE double __heddle_widened(_Number x) { return (double)x; }
#if defined(__CUDA_ARCH__) && defined(HEDDLE_COMPILES_KERNELS)
/* -ftz does not apply to a bfloat16, so there it is computed in doubles, which keep its subnormals. */
#define HEDDLE_AVOIDS_FLOATS (HEDDLE_FRACTION_BITS == 7 && __heddle_flushes())
HEDDLE_HOST_DEVICE double __heddle_widened(float x) {
    double wide;
    asm("cvt.f64.f32 %0, %1;" : "=d"(wide) : "f"(x));
    return wide;
}
#else
#define HEDDLE_AVOIDS_FLOATS false
#endif
#define HEDDLE_WIDENED(Integer)                                                                                        \
    HEDDLE_HOST_DEVICE double __heddle_widened(Integer x) {                                                            \
        return (double)(x / (1ll << 53) ? (Integer)((x | ((x & 0x7ffull) + 0x7ff)) & ~0x7ffull) : x);                  \
    }
HEDDLE_WIDENED(long)
HEDDLE_WIDENED(long long)
HEDDLE_WIDENED(unsigned long)
HEDDLE_WIDENED(unsigned long long)

#define HEDDLE_NARROW_BUILTINS(Real, f)                                                                                \
    HEDDLE_HOST_DEVICE Real __heddle_fabs(Real x) { return __builtin_fabs##f(x); }                                     \
    HEDDLE_HOST_DEVICE Real __heddle_fmin(Real x, Real y) { return __builtin_fmin##f(x, y); }                          \
    HEDDLE_HOST_DEVICE Real __heddle_fmax(Real x, Real y) { return __builtin_fmax##f(x, y); }
HEDDLE_NARROW_BUILTINS(float, f)
HEDDLE_NARROW_BUILTINS(double, )

/* A narrow value saturates to every type of integer, where a float does only to those of 32 bits and more. */
template <class _T, bool = __heddle_std::is_integral<_T>::value && !__heddle_std::is_same<_T, bool>::value>
struct __heddle_is_short : __heddle_std::false_type {};
template <class _T> struct __heddle_is_short<_T, true> : __heddle_std::integral_constant<bool, (sizeof(_T) < 4)> {};
template <class _Integer> HEDDLE_HOST_DEVICE _Integer __heddle_saturated(float x) {
    constexpr int end = 1 << (8 * sizeof(_Integer) - __heddle_std::is_signed<_Integer>::value),
                  least = __heddle_std::is_signed<_Integer>::value ? -end : 0;
    return (_Integer)(x >= end ? end - 1 : x <= least ? least : x == x ? (int)x : 0);
}

template <int _Fraction> struct __heddle_narrow {
    enum { bias = (1 << (14 - _Fraction)) - 1, infinity = 0x7fff >> _Fraction << _Fraction, nan = 0x7fff };

    HEDDLE_HOST_DEVICE double power_of_two(int n) { return __heddle_same_bits<double>((long long)(n + 1023) << 52); }

    /* Scales the value until its last kept bit is the units digit. A carry out of the fraction raises the exponent. */
    HEDDLE_HOST_DEVICE unsigned short encode(double x, __heddle_rounding mode = __heddle_rn) {
        long long bits = __heddle_same_bits<long long>(x);
        int sign = bits < 0 ? 0x8000 : 0, exponent = (int)(bits >> 52 & 0x7ff) - 1023;
        if (exponent == 1024) return x == x ? sign | infinity : nan;
        bool away = mode == (sign ? __heddle_rd : __heddle_ru);
        if (exponent > bias) return sign | (mode == __heddle_rn || away ? infinity : infinity - 1);
        if (exponent < 1 - bias) exponent = 1 - bias;
        double scaled = __builtin_fabs(x) * power_of_two(_Fraction - exponent);
        double whole = mode == __heddle_rn ? __builtin_rint(scaled) : away ? __builtin_ceil(scaled) : scaled;
        return sign | (((exponent + bias - 1) << _Fraction) + (int)whole);
    }

    /* The product is exact, and may be a tie that only an addend too small for a double decides. */
    HEDDLE_HOST_DEVICE double fused(double x, double y, double z) {
        double sum = __builtin_fma(x, y, z);
        if (_Fraction == 10) return sum;
        return sum * ((sum != x * y) | (z == 0) ? 1 : (sum < 0) == (z < 0) ? 1 + 0x1p-40 : 1 - 0x1p-40);
    }

#if defined(__CUDA_ARCH__) && defined(HEDDLE_COMPILES_KERNELS)
#define HEDDLE_NARROW_CVT(before, after, result, source)                                                               \
    if (_Fraction == 10)                                                                                               \
        asm(before "f16" after " %0, %1;" : result : source);                                                          \
    else                                                                                                               \
        asm(before "bf16" after " %0, %1;" : result : source)

    template <class _Number> HEDDLE_HOST_DEVICE unsigned short nearest(_Number x) {
        unsigned short bits;
        if (sizeof x < 4 || __is_same(_Number, float)) {
            HEDDLE_NARROW_CVT("cvt.rn.", ".f32", "=h"(bits), "f"((float)x));
        } else {
            HEDDLE_NARROW_CVT("cvt.rn.NaN.", ".f64", "=h"(bits), "d"(__heddle_widened(x)));
        }
        return bits;
    }

    HEDDLE_HOST_DEVICE float decode(unsigned short bits) {
        float value;
        HEDDLE_NARROW_CVT("cvt.f32.", "", "=f"(value), "h"(bits));
        return value;
    }
#else
    template <class _Number> HEDDLE_HOST_DEVICE unsigned short nearest(_Number x) {
        return encode(__heddle_widened(x));
    }

    /* In a float's bits the value is right but for the bias. */
    HEDDLE_HOST_DEVICE float decode(unsigned short bits) {
        unsigned magnitude = bits & 0x7fffu, moved = (bits & 0x8000u) << 16 | magnitude << (23 - _Fraction);
        if (magnitude >= infinity) return __heddle_same_bits<float>(moved | 0x7f800000u);
        return __heddle_same_bits<float>(moved) * (float)power_of_two(127 - bias);
    }
#endif
};

#endif
