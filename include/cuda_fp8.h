/* cuda_fp8.h - the two 8-bit floating-point formats, for storage. E4M3 has no infinity and one NaN of each sign. */
#ifndef HEDDLE_CUDA_FP8_H
#define HEDDLE_CUDA_FP8_H

#ifdef __HEDDLE__
#pragma GCC system_header
#endif

#include "cuda_bf16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus
#define HEDDLE_FP8_HOW __nv_saturation_t saturation, __nv_fp8_interpretation_t format

HEDDLE_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x, HEDDLE_FP8_HOW) {
    int fraction = format == __NV_E4M3 ? 3 : 2, bias = format == __NV_E4M3 ? 7 : 15,
        greatest = format == __NV_E4M3 ? 0x7e : 0x7b;
    if (x != x) return 0x7f;
    long long bits = __heddle_same_bits<long long>(x);
    double size = __builtin_fmin(__builtin_fabs(x), 0x1p17);
    int exponent = (int)(__heddle_same_bits<long long>(size) >> 52) - 1023;
    if (exponent < 1 - bias) exponent = 1 - bias;
    int code = ((exponent + bias - 1) << fraction) +
               (int)__builtin_rint(size * __heddle_narrow<10>::power_of_two(fraction - exponent));
    return (bits < 0 ? 0x80 : 0) | (code <= greatest ? code : greatest + (saturation == __NV_NOSAT));
}

HEDDLE_HOST_DEVICE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
    if ((x & 0x7f) > (format == __NV_E4M3 ? 0x7e : 0x7c)) return __half_raw{0x7fff};
    if (format == __NV_E5M2) return __half_raw{(unsigned short)(x << 8)};
    return __half(256 * (float)__ushort_as_half((unsigned short)((x & 0x80) << 8 | (x & 0x7f) << 7)));
}

HEDDLE_HOST_DEVICE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x, __nv_fp8_interpretation_t format) {
    return __half2_raw{__nv_cvt_fp8_to_halfraw(x & 0xff, format).x, __nv_cvt_fp8_to_halfraw(x >> 8, format).x};
}

HEDDLE_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_double2_to_fp8x2(double2 x, HEDDLE_FP8_HOW) {
    return __nv_cvt_double_to_fp8(x.x, saturation, format) | __nv_cvt_double_to_fp8(x.y, saturation, format) << 8;
}

#define HEDDLE_FP8_FROM(name, One, Two, Value, Pair)                                                                   \
    HEDDLE_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(One x, HEDDLE_FP8_HOW) {                            \
        return __nv_cvt_double_to_fp8((float)Value(x), saturation, format);                                            \
    }                                                                                                                  \
    HEDDLE_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_##name##2_to_fp8x2(Two x, HEDDLE_FP8_HOW) {                       \
        return __nv_cvt_double2_to_fp8x2(double2{(float)Pair(x).x, (float)Pair(x).y}, saturation, format);             \
    }
HEDDLE_FP8_FROM(float, float, float2, float, float2)
HEDDLE_FP8_FROM(halfraw, __half_raw, __half2_raw, __half, __half2)
HEDDLE_FP8_FROM(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat162_raw, __nv_bfloat16, __nv_bfloat162)

#define HEDDLE_FP8_TYPES(One, Two, Four, format)                                                                       \
    struct One {                                                                                                       \
        __nv_fp8_storage_t __x;                                                                                        \
        One() = default;                                                                                               \
        template <class _T, class = decltype((double)__heddle_std::declval<_T>())>                                     \
        HEDDLE_MEMBER explicit One(_T x) : __x(__nv_cvt_double_to_fp8((double)x, __NV_SATFINITE, format)) {}           \
        HEDDLE_MEMBER explicit operator __half() const { return __nv_cvt_fp8_to_halfraw(__x, format); }                \
        HEDDLE_MEMBER explicit operator __nv_bfloat16() const { return (float)*this; }                                 \
        template <class _T, class = typename __heddle_std::enable_if<__heddle_std::is_arithmetic<_T>::value>::type>    \
        HEDDLE_MEMBER explicit operator _T() const {                                                                   \
            return (_T)__half(__nv_cvt_fp8_to_halfraw(__x, format));                                                   \
        }                                                                                                              \
    };                                                                                                                 \
    struct Two {                                                                                                       \
        __nv_fp8x2_storage_t __x;                                                                                      \
        Two() = default;                                                                                               \
        template <class _T, class = decltype(_T::y)>                                                                   \
        HEDDLE_MEMBER explicit Two(_T a) : __x(One(a.x).__x | One(a.y).__x << 8) {}                                    \
        HEDDLE_MEMBER explicit operator __half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, format); }            \
        HEDDLE_MEMBER explicit operator float2() const {                                                               \
            return __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x, format));                                            \
        }                                                                                                              \
    };                                                                                                                 \
    struct Four {                                                                                                      \
        __nv_fp8x4_storage_t __x;                                                                                      \
        Four() = default;                                                                                              \
        template <class _T>                                                                                            \
        HEDDLE_MEMBER explicit Four(_T low, _T high) : __x(Two(low).__x | (unsigned)Two(high).__x << 16) {}            \
        template <class _T, class = decltype(_T::w)>                                                                   \
        HEDDLE_MEMBER explicit Four(_T a) : Four(double2{a.x, a.y}, double2{a.z, a.w}) {}                              \
        HEDDLE_MEMBER explicit operator float4() const {                                                               \
            __half2 low = __nv_cvt_fp8x2_to_halfraw2(__x & 0xffff, format),                                            \
                    high = __nv_cvt_fp8x2_to_halfraw2(__x >> 16, format);                                              \
            return float4{low.x, low.y, high.x, high.y};                                                               \
        }                                                                                                              \
    };

HEDDLE_FP8_TYPES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3)
HEDDLE_FP8_TYPES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2)
#endif

#endif
