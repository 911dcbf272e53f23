/* libdevice.h - the kernel language's library under the names that Triton and Numba call, which NVIDIA's libdevice
 * guide documents. The build compiles it to libdevice.bc. The names that the back end supplies stay undefined. */
#ifndef HEDDLE_DEVICE_LIBDEVICE_H
#define HEDDLE_DEVICE_LIBDEVICE_H

#include "../../cooperative_groups.h"

#define HEDDLE_EXPORT extern "C" __device__ __attribute__((always_inline))

/* The label keeps the name apart from those that all.h gives clang's <complex>. */
#define HEDDLE_NV(Result, name, parameters, value)                                                                     \
    HEDDLE_EXPORT Result __heddle_nv_##name parameters asm("__nv_" #name);                                             \
    HEDDLE_EXPORT Result __heddle_nv_##name parameters { return value; }
#define HEDDLE_NV_1(name, function, X) HEDDLE_NV(decltype(function(X())), name, (X x), function(x))
#define HEDDLE_NV_2(name, function, X, Y) HEDDLE_NV(decltype(function(X(), Y())), name, (X x, Y y), function(x, y))
#define HEDDLE_NV_3(name, function, X, Y, Z)                                                                           \
    HEDDLE_NV(decltype(function(X(), Y(), Z())), name, (X x, Y y, Z z), function(x, y, z))
#define HEDDLE_NV_4(name, function, X) HEDDLE_NV(X, name, (X x, X y, X z, X w), function(x, y, z, w))

#define HEDDLE_SAME(arity, name, ...) HEDDLE_NV_##arity(name, name, __VA_ARGS__)
#define HEDDLE_INTRINSIC(arity, name, ...) HEDDLE_NV_##arity(name, __##name, __VA_ARGS__)
#define HEDDLE_FAST(arity, name, ...) HEDDLE_NV_##arity(fast_##name, __##name, __VA_ARGS__)

HEDDLE_EXPORT bool __heddle_flushes() { return false; }
HEDDLE_EXPORT bool __heddle_has_fast_maths() { return false; }

typedef int *IntPointer;
typedef float *FloatPointer;
typedef double *DoublePointer;
typedef const char *String;
typedef long long Long;
typedef unsigned long long UnsignedLong;

/* clang-format off */
#define HEDDLE_REALS(Real, Pointer, f)                                                                                 \
    HEDDLE_SAME(1, ceil##f, Real)          HEDDLE_SAME(1, floor##f, Real)         HEDDLE_SAME(1, trunc##f, Real)       \
    HEDDLE_SAME(1, round##f, Real)         HEDDLE_SAME(1, rint##f, Real)          HEDDLE_SAME(1, nearbyint##f, Real)   \
    HEDDLE_SAME(1, llrint##f, Real)        HEDDLE_SAME(1, llround##f, Real)       HEDDLE_SAME(1, fabs##f, Real)        \
    HEDDLE_SAME(1, sqrt##f, Real)          HEDDLE_SAME(1, rsqrt##f, Real)         HEDDLE_SAME(1, rcbrt##f, Real)       \
    HEDDLE_SAME(1, sinpi##f, Real)         HEDDLE_SAME(1, cospi##f, Real)         HEDDLE_SAME(1, nan##f, String)       \
    HEDDLE_SAME(1, ilogb##f, Real)         HEDDLE_SAME(1, logb##f, Real)          HEDDLE_SAME(1, erfcx##f, Real)       \
    HEDDLE_SAME(1, erfinv##f, Real)        HEDDLE_SAME(1, erfcinv##f, Real)       HEDDLE_SAME(1, normcdf##f, Real)     \
    HEDDLE_SAME(1, normcdfinv##f, Real)    HEDDLE_SAME(1, cyl_bessel_i0##f, Real)                                      \
    HEDDLE_SAME(1, cyl_bessel_i1##f, Real)                                                                             \
    HEDDLE_SAME(2, copysign##f, Real, Real)           HEDDLE_SAME(2, fdim##f, Real, Real)                              \
    HEDDLE_SAME(2, fmax##f, Real, Real)               HEDDLE_SAME(2, fmin##f, Real, Real)                              \
    HEDDLE_SAME(2, rhypot##f, Real, Real)             HEDDLE_SAME(2, powi##f, Real, int)                               \
    HEDDLE_SAME(2, ldexp##f, Real, int)               HEDDLE_SAME(2, scalbn##f, Real, int)                             \
    HEDDLE_SAME(2, jn##f, int, Real)                  HEDDLE_SAME(2, yn##f, int, Real)                                 \
    HEDDLE_SAME(2, frexp##f, Real, IntPointer)        HEDDLE_SAME(2, modf##f, Real, Pointer)                           \
    HEDDLE_SAME(3, fma##f, Real, Real, Real)          HEDDLE_SAME(3, remquo##f, Real, Real, IntPointer)                \
    HEDDLE_SAME(3, sincos##f, Real, Pointer, Pointer) HEDDLE_SAME(3, sincospi##f, Real, Pointer, Pointer)              \
    HEDDLE_SAME(3, norm3d##f, Real, Real, Real)       HEDDLE_SAME(3, rnorm3d##f, Real, Real, Real)                     \
    HEDDLE_SAME(4, norm4d##f, Real)                   HEDDLE_SAME(4, rnorm4d##f, Real)
HEDDLE_REALS(double, DoublePointer, )
HEDDLE_REALS(float, FloatPointer, f)

#define HEDDLE_WITH_ROUNDING(mode)                                                                                     \
    HEDDLE_INTRINSIC(2, fadd_##mode, float, float)          HEDDLE_INTRINSIC(2, dadd_##mode, double, double)           \
    HEDDLE_INTRINSIC(2, fsub_##mode, float, float)          HEDDLE_INTRINSIC(2, dsub_##mode, double, double)           \
    HEDDLE_INTRINSIC(2, fmul_##mode, float, float)          HEDDLE_INTRINSIC(2, dmul_##mode, double, double)           \
    HEDDLE_INTRINSIC(2, fdiv_##mode, float, float)          HEDDLE_INTRINSIC(2, ddiv_##mode, double, double)           \
    HEDDLE_INTRINSIC(3, fmaf_##mode, float, float, float)   HEDDLE_INTRINSIC(3, fma_##mode, double, double, double)    \
    HEDDLE_INTRINSIC(1, frcp_##mode, float)                 HEDDLE_INTRINSIC(1, drcp_##mode, double)                   \
    HEDDLE_INTRINSIC(1, fsqrt_##mode, float)                HEDDLE_INTRINSIC(1, dsqrt_##mode, double)                  \
    HEDDLE_INTRINSIC(1, float2int_##mode, float)            HEDDLE_INTRINSIC(1, double2int_##mode, double)             \
    HEDDLE_INTRINSIC(1, float2uint_##mode, float)           HEDDLE_INTRINSIC(1, double2uint_##mode, double)            \
    HEDDLE_INTRINSIC(1, float2ll_##mode, float)             HEDDLE_INTRINSIC(1, double2ll_##mode, double)              \
    HEDDLE_INTRINSIC(1, float2ull_##mode, float)            HEDDLE_INTRINSIC(1, double2ull_##mode, double)             \
    HEDDLE_INTRINSIC(1, int2float_##mode, int)              HEDDLE_INTRINSIC(1, uint2float_##mode, unsigned)           \
    HEDDLE_INTRINSIC(1, ll2float_##mode, Long)              HEDDLE_INTRINSIC(1, ll2double_##mode, Long)                \
    HEDDLE_INTRINSIC(1, ull2float_##mode, UnsignedLong)     HEDDLE_INTRINSIC(1, ull2double_##mode, UnsignedLong)       \
    HEDDLE_INTRINSIC(1, double2float_##mode, double)        HEDDLE_INTRINSIC(3, fmaf_ieee_##mode, float, float, float)
HEDDLE_WITH_ROUNDING(rn) HEDDLE_WITH_ROUNDING(rz) HEDDLE_WITH_ROUNDING(ru) HEDDLE_WITH_ROUNDING(rd)

HEDDLE_FAST(1, sinf, float)   HEDDLE_FAST(1, cosf, float)   HEDDLE_FAST(1, tanf, float)   HEDDLE_FAST(1, tanhf, float)
HEDDLE_FAST(1, logf, float)   HEDDLE_FAST(1, log2f, float)  HEDDLE_FAST(1, log10f, float)
HEDDLE_FAST(2, fdividef, float, float)              HEDDLE_FAST(3, sincosf, float, FloatPointer, FloatPointer)
HEDDLE_INTRINSIC(1, frsqrt_rn, float)               HEDDLE_INTRINSIC(1, saturatef, float)

HEDDLE_INTRINSIC(1, isnanf, float)                  HEDDLE_NV_1(isnand, __isnan, double)
HEDDLE_INTRINSIC(1, isinff, float)                  HEDDLE_NV_1(isinfd, __isinf, double)
HEDDLE_INTRINSIC(1, finitef, float)                 HEDDLE_INTRINSIC(1, isfinited, double)
HEDDLE_INTRINSIC(1, signbitf, float)                HEDDLE_INTRINSIC(1, signbitd, double)

HEDDLE_INTRINSIC(1, int2double_rn, int)             HEDDLE_INTRINSIC(1, uint2double_rn, unsigned)
HEDDLE_INTRINSIC(1, float_as_int, float)            HEDDLE_INTRINSIC(1, int_as_float, int)
HEDDLE_INTRINSIC(1, float_as_uint, float)           HEDDLE_INTRINSIC(1, uint_as_float, unsigned)
HEDDLE_INTRINSIC(1, double_as_longlong, double)     HEDDLE_INTRINSIC(1, longlong_as_double, Long)
HEDDLE_INTRINSIC(1, double2hiint, double)           HEDDLE_INTRINSIC(1, double2loint, double)
HEDDLE_INTRINSIC(2, hiloint2double, int, int)

HEDDLE_SAME(1, abs, int)                            HEDDLE_SAME(1, llabs, Long)
HEDDLE_SAME(2, min, int, int)                       HEDDLE_SAME(2, max, int, int)
HEDDLE_SAME(2, umin, unsigned, unsigned)            HEDDLE_SAME(2, umax, unsigned, unsigned)
HEDDLE_SAME(2, llmin, Long, Long)                   HEDDLE_SAME(2, llmax, Long, Long)
HEDDLE_SAME(2, ullmin, UnsignedLong, UnsignedLong)  HEDDLE_SAME(2, ullmax, UnsignedLong, UnsignedLong)
HEDDLE_INTRINSIC(1, brev, unsigned)                 HEDDLE_INTRINSIC(1, brevll, UnsignedLong)
HEDDLE_INTRINSIC(1, popc, unsigned)                 HEDDLE_INTRINSIC(1, popcll, UnsignedLong)
HEDDLE_INTRINSIC(1, clz, int)                       HEDDLE_INTRINSIC(1, clzll, Long)
HEDDLE_INTRINSIC(1, ffs, int)                       HEDDLE_INTRINSIC(1, ffsll, Long)
HEDDLE_INTRINSIC(2, mulhi, int, int)                HEDDLE_INTRINSIC(2, umulhi, unsigned, unsigned)
HEDDLE_INTRINSIC(2, mul64hi, Long, Long)            HEDDLE_INTRINSIC(2, umul64hi, UnsignedLong, UnsignedLong)
HEDDLE_INTRINSIC(2, mul24, int, int)                HEDDLE_INTRINSIC(2, umul24, unsigned, unsigned)
HEDDLE_INTRINSIC(2, hadd, int, int)                 HEDDLE_INTRINSIC(2, uhadd, unsigned, unsigned)
HEDDLE_INTRINSIC(2, rhadd, int, int)                HEDDLE_INTRINSIC(2, urhadd, unsigned, unsigned)
HEDDLE_INTRINSIC(3, sad, int, int, unsigned)        HEDDLE_INTRINSIC(3, usad, unsigned, unsigned, unsigned)
HEDDLE_INTRINSIC(3, byte_perm, unsigned, unsigned, unsigned)
    /* clang-format on */

    /* The headers have no function of these types. */
    HEDDLE_DEVICE double __rcp64h(double x) {
    asm("rcp.approx.ftz.f64 %0, %0;" : "+d"(x));
    return x;
}
HEDDLE_INTRINSIC(1, rcp64h, double)
HEDDLE_NV(unsigned short, float2half_rn, (float x), __builtin_bit_cast(unsigned short, (_Float16)x))
HEDDLE_NV(float, half2float, (unsigned short x), __builtin_bit_cast(_Float16, x))

/* Numba's barrier of the grid. */
HEDDLE_EXPORT UnsignedLong cudaCGGetIntrinsicHandle(int) { return 0; }
HEDDLE_EXPORT int cudaCGSynchronize(UnsignedLong, unsigned) {
    cooperative_groups::this_grid().sync();
    return 0;
}

#endif
