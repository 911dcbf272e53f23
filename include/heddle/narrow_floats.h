/* narrow_floats.h - a 16-bit floating-point type, its pair, and their functions. cuda_fp16.h and cuda_bf16.h each
 * include it, with the types' names in HEDDLE_ONE and HEDDLE_TWO, and HEDDLE_NAMED(__float2, _rn) as a function's.
 * Arithmetic is done in float, or fused in double, and rounded once more, which gives the correctly rounded result. */

typedef struct __align__(2) HEDDLE_ONE_RAW {
    unsigned short x;
} HEDDLE_ONE_RAW;

typedef struct __align__(4) HEDDLE_TWO_RAW {
    unsigned short x, y;
} HEDDLE_TWO_RAW;

#ifdef __cplusplus
#include "narrow_formats.h"

#define HEDDLE_FORMAT __heddle_narrow<HEDDLE_FRACTION_BITS>
#define HEDDLE_MEMBER __host__ __device__ HEDDLE_INLINE

struct __align__(2) HEDDLE_ONE {
    typedef HEDDLE_FORMAT __narrow_format;
    unsigned short __x;

    HEDDLE_ONE() = default;
    HEDDLE_MEMBER constexpr HEDDLE_ONE(HEDDLE_ONE_RAW raw) : __x(raw.x) {}
    template <class _Number,
              class = typename __heddle_std::enable_if<__heddle_std::is_arithmetic<_Number>::value>::type>
    HEDDLE_MEMBER HEDDLE_ONE(_Number value) : __x(HEDDLE_FORMAT::nearest(value)) {}
    template <class _Other, class = typename _Other::__narrow_format,
              class = typename __heddle_std::enable_if<!__heddle_std::is_same<_Other, HEDDLE_ONE>::value>::type>
    HEDDLE_MEMBER explicit HEDDLE_ONE(_Other value) : __x(HEDDLE_FORMAT::nearest((float)value)) {}
    /* From a library's own number, such as cutlass::half_t. heddle's types have two such operators, so do not match. */
    template <class _Class, class = decltype(&_Class::operator float)>
    HEDDLE_MEMBER explicit HEDDLE_ONE(const _Class &value) : __x(HEDDLE_FORMAT::nearest((float)value)) {}
    template <class _Class, class = decltype(&_Class::operator float)>
    HEDDLE_MEMBER HEDDLE_ONE &operator=(const _Class &value) {
        return *this = HEDDLE_ONE(value);
    }
    template <class = void> HEDDLE_MEMBER HEDDLE_ONE(const volatile HEDDLE_ONE &other) : __x(other.__x) {}
    template <class = void> HEDDLE_MEMBER void operator=(HEDDLE_ONE other) volatile { __x = other.__x; }
    HEDDLE_MEMBER operator HEDDLE_ONE_RAW() const { return HEDDLE_ONE_RAW{__x}; }
    HEDDLE_MEMBER operator float() const { return HEDDLE_FORMAT::decode(__x); }
    HEDDLE_MEMBER operator float() const volatile { return HEDDLE_FORMAT::decode(__x); }
    template <class _Integer, class = typename __heddle_std::enable_if<__heddle_is_short<_Integer>::value>::type>
    HEDDLE_MEMBER operator _Integer() const {
        return __heddle_saturated<_Integer>(HEDDLE_FORMAT::decode(__x));
    }
    /* For a call by name, as in `x.operator int()`. */
    template <class _Integer, typename __heddle_std::enable_if<__heddle_std::is_integral<_Integer>::value &&
                                                               !__heddle_is_short<_Integer>::value>::type * = nullptr>
    HEDDLE_MEMBER explicit operator _Integer() const {
        return (_Integer)HEDDLE_FORMAT::decode(__x);
    }
};

struct __align__(4) HEDDLE_TWO {
    HEDDLE_ONE x, y;

    HEDDLE_TWO() = default;
    HEDDLE_MEMBER constexpr HEDDLE_TWO(HEDDLE_ONE low, HEDDLE_ONE high) : x(low), y(high) {}
    HEDDLE_MEMBER constexpr HEDDLE_TWO(HEDDLE_TWO_RAW raw) : x(HEDDLE_ONE_RAW{raw.x}), y(HEDDLE_ONE_RAW{raw.y}) {}
    HEDDLE_MEMBER operator HEDDLE_TWO_RAW() const { return HEDDLE_TWO_RAW{x.__x, y.__x}; }
};

/* Conversions */

#define HEDDLE_ROUNDED_FROM(name, Number, mode)                                                                        \
    HEDDLE_HOST_DEVICE HEDDLE_ONE HEDDLE_NAMED(__##name##2, _##mode)(Number x) {                                       \
        if (__heddle_##mode == __heddle_rn) return x;                                                                  \
        return HEDDLE_ONE_RAW{HEDDLE_FORMAT::encode(__heddle_widened(x), __heddle_##mode)};                            \
    }
#define HEDDLE_ALL_ROUNDED_FROM(mode)                                                                                  \
    HEDDLE_ROUNDED_FROM(float, float, mode)                                                                            \
    HEDDLE_ROUNDED_FROM(short, short, mode)                                                                            \
    HEDDLE_ROUNDED_FROM(ushort, unsigned short, mode)                                                                  \
    HEDDLE_ROUNDED_FROM(int, int, mode)                                                                                \
    HEDDLE_ROUNDED_FROM(uint, unsigned, mode)                                                                          \
    HEDDLE_ROUNDED_FROM(ll, long long, mode)                                                                           \
    HEDDLE_ROUNDED_FROM(ull, unsigned long long, mode)

HEDDLE_ALL_ROUNDED_FROM(rn)
HEDDLE_ALL_ROUNDED_FROM(rz)
HEDDLE_ALL_ROUNDED_FROM(ru)
HEDDLE_ALL_ROUNDED_FROM(rd)

HEDDLE_HOST_DEVICE HEDDLE_ONE HEDDLE_NAMED(__float2, )(float x) { return x; }
HEDDLE_HOST_DEVICE HEDDLE_ONE HEDDLE_NAMED(__double2, )(double x) { return x; }
HEDDLE_HOST_DEVICE float HEDDLE_NAMED(__, 2float)(HEDDLE_ONE x) { return x; }
HEDDLE_HOST_DEVICE short HEDDLE_NAMED(__, _as_short)(HEDDLE_ONE x) { return (short)x.__x; }
HEDDLE_HOST_DEVICE unsigned short HEDDLE_NAMED(__, _as_ushort)(HEDDLE_ONE x) { return x.__x; }
HEDDLE_HOST_DEVICE HEDDLE_ONE HEDDLE_NAMED(__short_as_, )(short x) { return HEDDLE_ONE_RAW{(unsigned short)x}; }
HEDDLE_HOST_DEVICE HEDDLE_ONE HEDDLE_NAMED(__ushort_as_, )(unsigned short x) { return HEDDLE_ONE_RAW{x}; }

HEDDLE_HOST_DEVICE HEDDLE_TWO HEDDLE_NAMED(make_, 2)(HEDDLE_ONE x, HEDDLE_ONE y) { return HEDDLE_TWO(x, y); }
HEDDLE_HOST_DEVICE HEDDLE_TWO HEDDLE_NAMED(__float2, 2_rn)(float x) { return HEDDLE_TWO(x, x); }
HEDDLE_HOST_DEVICE HEDDLE_TWO HEDDLE_NAMED(__floats2, 2_rn)(float x, float y) { return HEDDLE_TWO(x, y); }
HEDDLE_HOST_DEVICE HEDDLE_TWO HEDDLE_NAMED(__float22, 2_rn)(float2 a) { return HEDDLE_TWO(a.x, a.y); }
HEDDLE_HOST_DEVICE float2 HEDDLE_NAMED(__, 22float2)(HEDDLE_TWO a) { return make_float2(a.x, a.y); }
HEDDLE_HOST_DEVICE float __low2float(HEDDLE_TWO a) { return a.x; }
HEDDLE_HOST_DEVICE float __high2float(HEDDLE_TWO a) { return a.y; }
HEDDLE_HOST_DEVICE HEDDLE_ONE HEDDLE_NAMED(__low2, )(HEDDLE_TWO a) { return a.x; }
HEDDLE_HOST_DEVICE HEDDLE_ONE HEDDLE_NAMED(__high2, )(HEDDLE_TWO a) { return a.y; }
HEDDLE_HOST_DEVICE HEDDLE_TWO HEDDLE_NAMED(__low2, 2)(HEDDLE_TWO a) { return HEDDLE_TWO(a.x, a.x); }
HEDDLE_HOST_DEVICE HEDDLE_TWO HEDDLE_NAMED(__high2, 2)(HEDDLE_TWO a) { return HEDDLE_TWO(a.y, a.y); }
HEDDLE_HOST_DEVICE HEDDLE_TWO HEDDLE_NAMED(__lows2, 2)(HEDDLE_TWO a, HEDDLE_TWO b) { return HEDDLE_TWO(a.x, b.x); }
HEDDLE_HOST_DEVICE HEDDLE_TWO HEDDLE_NAMED(__highs2, 2)(HEDDLE_TWO a, HEDDLE_TWO b) { return HEDDLE_TWO(a.y, b.y); }
HEDDLE_HOST_DEVICE HEDDLE_TWO __lowhigh2highlow(HEDDLE_TWO a) { return HEDDLE_TWO(a.y, a.x); }

/* Arithmetic. Each result is an expression of the widened x, y and z. */

#define HEDDLE_NARROW_RETURN(a, b, result)                                                                             \
    if (HEDDLE_AVOIDS_FLOATS) {                                                                                        \
        __attribute__((unused)) double x = __heddle_widened((float)a), y = __heddle_widened((float)b);                 \
        return result;                                                                                                 \
    }                                                                                                                  \
    __attribute__((unused)) float x = a, y = b;                                                                        \
    return result
#define HEDDLE_NARROW_1(where, one, two, result)                                                                       \
    where HEDDLE_ONE one(HEDDLE_ONE a) { HEDDLE_NARROW_RETURN(a, a, result); }                                         \
    where HEDDLE_TWO two(HEDDLE_TWO a) { return HEDDLE_TWO(one(a.x), one(a.y)); }
#define HEDDLE_NARROW_2(one, two, result)                                                                              \
    HEDDLE_HOST_DEVICE HEDDLE_ONE one(HEDDLE_ONE a, HEDDLE_ONE b) { HEDDLE_NARROW_RETURN(a, b, result); }              \
    HEDDLE_HOST_DEVICE HEDDLE_TWO two(HEDDLE_TWO a, HEDDLE_TWO b) { return HEDDLE_TWO(one(a.x, b.x), one(a.y, b.y)); }
#define HEDDLE_NARROW_3(one, two, result)                                                                              \
    HEDDLE_HOST_DEVICE HEDDLE_ONE one(HEDDLE_ONE a, HEDDLE_ONE b, HEDDLE_ONE c) {                                      \
        double x = __heddle_widened((float)a), y = __heddle_widened((float)b), z = __heddle_widened((float)c);         \
        return result;                                                                                                 \
    }                                                                                                                  \
    HEDDLE_HOST_DEVICE HEDDLE_TWO two(HEDDLE_TWO a, HEDDLE_TWO b, HEDDLE_TWO c) {                                      \
        return HEDDLE_TWO(one(a.x, b.x, c.x), one(a.y, b.y, c.y));                                                     \
    }
#define HEDDLE_SATURATED(value) ((value) > 0 ? (value) < 1 ? (value) : 1 : 0)
#define HEDDLE_NARROW_ASSIGNMENT(Type, plain, assigning)                                                               \
    HEDDLE_HOST_DEVICE Type &operator assigning(Type & a, Type b) { return a = operator plain(a, b); }
#define HEDDLE_NARROW_ARITHMETIC(name, plain)                                                                          \
    HEDDLE_NARROW_2(__h##name, __h##name##2, x plain y)                                                                \
    HEDDLE_NARROW_2(__h##name##_rn, __h##name##2_rn, x plain y)                                                        \
    HEDDLE_NARROW_2(__h##name##_sat, __h##name##2_sat, HEDDLE_SATURATED(x plain y))
#define HEDDLE_NARROW_OPERATOR(plain, assigning)                                                                       \
    HEDDLE_NARROW_2(operator plain, operator plain, x plain y)                                                         \
    HEDDLE_NARROW_ASSIGNMENT(HEDDLE_ONE, plain, assigning)                                                             \
    HEDDLE_NARROW_ASSIGNMENT(HEDDLE_TWO, plain, assigning)

HEDDLE_NARROW_ARITHMETIC(add, +)
HEDDLE_NARROW_ARITHMETIC(sub, -)
HEDDLE_NARROW_ARITHMETIC(mul, *)
HEDDLE_NARROW_2(__hdiv, __h2div, x / y)
HEDDLE_NARROW_1(HEDDLE_HOST_DEVICE, __hneg, __hneg2, -x)
HEDDLE_NARROW_1(HEDDLE_HOST_DEVICE, __habs, __habs2, __heddle_fabs(x))
HEDDLE_NARROW_2(__hmin, __hmin2, __heddle_fmin(x, y))
HEDDLE_NARROW_2(__hmax, __hmax2, __heddle_fmax(x, y))
HEDDLE_NARROW_2(__hmin_nan, __hmin2_nan, x != x ? x : y != y ? y : __heddle_fmin(x, y))
HEDDLE_NARROW_2(__hmax_nan, __hmax2_nan, x != x ? x : y != y ? y : __heddle_fmax(x, y))
#if HEDDLE_FRACTION_BITS == 10 && defined(__CUDA_ARCH__) && defined(HEDDLE_COMPILES_KERNELS)
/* The instruction needs no doubles. */
HEDDLE_HOST_DEVICE HEDDLE_ONE __hfma(HEDDLE_ONE a, HEDDLE_ONE b, HEDDLE_ONE c) {
    asm("fma.rn.f16 %0, %1, %2, %3;" : "=h"(a.__x) : "h"(a.__x), "h"(b.__x), "h"(c.__x));
    return a;
}
HEDDLE_HOST_DEVICE HEDDLE_TWO __hfma2(HEDDLE_TWO a, HEDDLE_TWO b, HEDDLE_TWO c) {
    return HEDDLE_TWO(__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y));
}
#else
HEDDLE_NARROW_3(__hfma, __hfma2, HEDDLE_FORMAT::fused(x, y, z))
#endif
HEDDLE_NARROW_3(__hfma_sat, __hfma2_sat, HEDDLE_SATURATED(HEDDLE_FORMAT::fused(x, y, z)))
HEDDLE_NARROW_3(__hfma_relu, __hfma2_relu, HEDDLE_FORMAT::fused(x, y, z) <= 0 ? 0 : HEDDLE_FORMAT::fused(x, y, z))

HEDDLE_HOST_DEVICE HEDDLE_TWO __hcmadd(HEDDLE_TWO a, HEDDLE_TWO b, HEDDLE_TWO c) {
    return HEDDLE_TWO(__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y)));
}

/* Comparisons. Those that end in u are also true for a NaN. */

#define HEDDLE_NARROW_TEST(name, result)                                                                               \
    HEDDLE_HOST_DEVICE bool __h##name(HEDDLE_ONE a, HEDDLE_ONE b) { HEDDLE_NARROW_RETURN(a, b, result); }              \
    HEDDLE_HOST_DEVICE HEDDLE_TWO __h##name##2(HEDDLE_TWO a, HEDDLE_TWO b) {                                           \
        return HEDDLE_TWO(__h##name(a.x, b.x), __h##name(a.y, b.y));                                                   \
    }                                                                                                                  \
    HEDDLE_HOST_DEVICE unsigned __h##name##2_mask(HEDDLE_TWO a, HEDDLE_TWO b) {                                        \
        return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u;                                      \
    }                                                                                                                  \
    HEDDLE_HOST_DEVICE bool __hb##name##2(HEDDLE_TWO a, HEDDLE_TWO b) {                                                \
        return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                                             \
    }
#define HEDDLE_NARROW_COMPARISON(name, relation)                                                                       \
    HEDDLE_NARROW_TEST(name, x relation y &&x == x && y == y)                                                          \
    HEDDLE_NARROW_TEST(name##u, x relation y || x != x || y != y)
#define HEDDLE_NARROW_RELATION(relation)                                                                               \
    HEDDLE_HOST_DEVICE bool operator relation(HEDDLE_ONE a, HEDDLE_ONE b) {                                            \
        HEDDLE_NARROW_RETURN(a, b, x relation y);                                                                      \
    }                                                                                                                  \
    HEDDLE_HOST_DEVICE bool operator relation(HEDDLE_TWO a, HEDDLE_TWO b) {                                            \
        return operator relation(a.x, b.x) && operator relation(a.y, b.y);                                             \
    }

HEDDLE_NARROW_COMPARISON(eq, ==)
HEDDLE_NARROW_COMPARISON(ne, !=)
HEDDLE_NARROW_COMPARISON(lt, <)
HEDDLE_NARROW_COMPARISON(le, <=)
HEDDLE_NARROW_COMPARISON(gt, >)
HEDDLE_NARROW_COMPARISON(ge, >=)
HEDDLE_HOST_DEVICE bool __hisnan(HEDDLE_ONE a) { return (a.__x & 0x7fff) > HEDDLE_FORMAT::infinity; }
HEDDLE_HOST_DEVICE HEDDLE_TWO __hisnan2(HEDDLE_TWO a) { return HEDDLE_TWO(__hisnan(a.x), __hisnan(a.y)); }
HEDDLE_HOST_DEVICE int __hisinf(HEDDLE_ONE a) {
    return (a.__x & 0x7fff) != HEDDLE_FORMAT::infinity ? 0 : a.__x >> 15 ? -1 : 1;
}

#define HEDDLE_NARROW_STEP(Type, step, plain, one)                                                                     \
    HEDDLE_HOST_DEVICE Type &operator step(Type & a) { return a = operator plain(a, one); }                            \
    HEDDLE_HOST_DEVICE Type operator step(Type &a, int) {                                                              \
        Type before = a;                                                                                               \
        operator step(a);                                                                                              \
        return before;                                                                                                 \
    }

#ifndef HEDDLE_NO_OPERATORS
HEDDLE_NARROW_OPERATOR(+, +=)
HEDDLE_NARROW_OPERATOR(-, -=)
HEDDLE_NARROW_OPERATOR(*, *=)
HEDDLE_NARROW_OPERATOR(/, /=)
HEDDLE_NARROW_1(HEDDLE_HOST_DEVICE, operator-, operator-, -x)
HEDDLE_NARROW_1(HEDDLE_HOST_DEVICE, operator+, operator+, x)
HEDDLE_NARROW_STEP(HEDDLE_ONE, ++, +, HEDDLE_ONE(1))
HEDDLE_NARROW_STEP(HEDDLE_ONE, --, -, HEDDLE_ONE(1))
HEDDLE_NARROW_STEP(HEDDLE_TWO, ++, +, HEDDLE_TWO(1, 1))
HEDDLE_NARROW_STEP(HEDDLE_TWO, --, -, HEDDLE_TWO(1, 1))
HEDDLE_NARROW_RELATION(==)
HEDDLE_NARROW_RELATION(!=)
HEDDLE_NARROW_RELATION(<)
HEDDLE_NARROW_RELATION(<=)
HEDDLE_NARROW_RELATION(>)
HEDDLE_NARROW_RELATION(>=)
#endif

#ifdef HEDDLE_COMPILES_KERNELS
#define HEDDLE_NARROW_MATHS(name, result) HEDDLE_NARROW_1(HEDDLE_DEVICE, h##name, h2##name, result)
HEDDLE_NARROW_MATHS(sqrt, sqrt(x))
HEDDLE_NARROW_MATHS(rsqrt, rsqrt(x))
HEDDLE_NARROW_MATHS(rcp, 1 / x)
HEDDLE_NARROW_MATHS(exp, exp(x))
HEDDLE_NARROW_MATHS(exp2, exp2(x))
HEDDLE_NARROW_MATHS(exp10, exp10(x))
HEDDLE_NARROW_MATHS(log, log(x))
HEDDLE_NARROW_MATHS(log2, log2(x))
HEDDLE_NARROW_MATHS(log10, log10(x))
HEDDLE_NARROW_MATHS(sin, sin(x))
HEDDLE_NARROW_MATHS(cos, cos(x))
HEDDLE_NARROW_MATHS(tanh, tanh(x))
HEDDLE_NARROW_MATHS(tanh_approx, tanh(x))
HEDDLE_NARROW_MATHS(floor, floor(x))
HEDDLE_NARROW_MATHS(ceil, ceil(x))
HEDDLE_NARROW_MATHS(trunc, trunc(x))
HEDDLE_NARROW_MATHS(rint, rint(x))

/* A float that rounds to the same integers as x, and that -ftz leaves alone. */
HEDDLE_DEVICE float __heddle_normal(HEDDLE_ONE x) {
    if (HEDDLE_AVOIDS_FLOATS) x.__x |= (x.__x & 0x7fff) && !(x.__x & 0x7f80) ? 0x80 : 0;
    return x;
}
#define HEDDLE_ROUNDED_TO(mode)                                                                                        \
    HEDDLE_DEVICE int HEDDLE_NAMED(__, 2int_##mode)(HEDDLE_ONE x) { return __float2int_##mode(__heddle_normal(x)); }   \
    HEDDLE_DEVICE unsigned HEDDLE_NAMED(__, 2uint_##mode)(HEDDLE_ONE x) {                                              \
        return __float2uint_##mode(__heddle_normal(x));                                                                \
    }                                                                                                                  \
    HEDDLE_DEVICE long long HEDDLE_NAMED(__, 2ll_##mode)(HEDDLE_ONE x) {                                               \
        return __float2ll_##mode(__heddle_normal(x));                                                                  \
    }                                                                                                                  \
    HEDDLE_DEVICE unsigned long long HEDDLE_NAMED(__, 2ull_##mode)(HEDDLE_ONE x) {                                     \
        return __float2ull_##mode(__heddle_normal(x));                                                                 \
    }                                                                                                                  \
    HEDDLE_DEVICE unsigned short HEDDLE_NAMED(__, 2ushort_##mode)(HEDDLE_ONE x) {                                      \
        return (unsigned short)min(__float2uint_##mode(__heddle_normal(x)), 65535u);                                   \
    }                                                                                                                  \
    HEDDLE_DEVICE short HEDDLE_NAMED(__, 2short_##mode)(HEDDLE_ONE x) {                                                \
        return (short)max(-32768, min(__float2int_##mode(__heddle_normal(x)), 32767));                                 \
    }
HEDDLE_ROUNDED_TO(rn)
HEDDLE_ROUNDED_TO(rz)
HEDDLE_ROUNDED_TO(ru)
HEDDLE_ROUNDED_TO(rd)
HEDDLE_DEVICE signed char HEDDLE_NAMED(__, 2char_rz)(HEDDLE_ONE x) { return (signed char)x; }
HEDDLE_DEVICE unsigned char HEDDLE_NAMED(__, 2uchar_rz)(HEDDLE_ONE x) { return (unsigned char)x; }

#define HEDDLE_NARROW_SHUFFLE(name, Lane)                                                                              \
    HEDDLE_DEVICE HEDDLE_ONE name(__heddle_mask mask, HEDDLE_ONE value, Lane lane, int width = warpSize) {             \
        return HEDDLE_ONE_RAW{(unsigned short)name(mask, (unsigned)value.__x, lane, width)};                           \
    }                                                                                                                  \
    HEDDLE_DEVICE HEDDLE_TWO name(__heddle_mask mask, HEDDLE_TWO value, Lane lane, int width = warpSize) {             \
        return __heddle_same_bits<HEDDLE_TWO>(name(mask, __heddle_same_bits<unsigned>(value), lane, width));           \
    }
HEDDLE_NARROW_SHUFFLE(__shfl_sync, int)
HEDDLE_NARROW_SHUFFLE(__shfl_up_sync, unsigned)
HEDDLE_NARROW_SHUFFLE(__shfl_down_sync, unsigned)
HEDDLE_NARROW_SHUFFLE(__shfl_xor_sync, int)

/* The first guess is no plain load, which would race with the other threads' atomics. */
#define HEDDLE_NARROW_ATOMIC(Type, Bits, add)                                                                          \
    HEDDLE_YIELDING HEDDLE_DEVICE Type atomicAdd(Type *address, Type value) {                                          \
        for (Bits expected = 0, seen;; expected = seen) {                                                              \
            Type old = __heddle_same_bits<Type>(expected);                                                             \
            seen = atomicCAS((Bits *)address, expected, __heddle_same_bits<Bits>(add(old, value)));                    \
            if (seen == expected) return old;                                                                          \
        }                                                                                                              \
    }
HEDDLE_NARROW_ATOMIC(HEDDLE_ONE, unsigned short, __hadd)
HEDDLE_NARROW_ATOMIC(HEDDLE_TWO, unsigned, __hadd2)
#endif
#endif

#undef HEDDLE_ONE
#undef HEDDLE_TWO
#undef HEDDLE_ONE_RAW
#undef HEDDLE_TWO_RAW
#undef HEDDLE_NAMED
#undef HEDDLE_NO_OPERATORS
#undef HEDDLE_FRACTION_BITS
