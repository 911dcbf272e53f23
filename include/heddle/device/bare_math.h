/* bare_math.h - the overloads that clang's <cmath> for CUDA gives to a source that is not bare. */
#ifndef HEDDLE_DEVICE_BARE_MATH_H
#define HEDDLE_DEVICE_BARE_MATH_H

#include "math.h"

/* clang-format off */
HEDDLE_OVERLOAD_1(float, acos)  HEDDLE_OVERLOAD_1(float, asin)  HEDDLE_OVERLOAD_1(float, atan)
HEDDLE_OVERLOAD_1(float, ceil)  HEDDLE_OVERLOAD_1(float, cos)   HEDDLE_OVERLOAD_1(float, cosh)
HEDDLE_OVERLOAD_1(float, exp)   HEDDLE_OVERLOAD_1(float, fabs)  HEDDLE_OVERLOAD_1(float, floor)
HEDDLE_OVERLOAD_1(float, log)   HEDDLE_OVERLOAD_1(float, log10) HEDDLE_OVERLOAD_1(float, sin)
HEDDLE_OVERLOAD_1(float, sinh)  HEDDLE_OVERLOAD_1(float, sqrt)  HEDDLE_OVERLOAD_1(float, tan)
HEDDLE_OVERLOAD_1(float, tanh)  HEDDLE_OVERLOAD_1(float, j0)    HEDDLE_OVERLOAD_1(float, j1)
HEDDLE_OVERLOAD_1(float, y0)    HEDDLE_OVERLOAD_1(float, y1)
HEDDLE_OVERLOAD_2(atan2, float) HEDDLE_OVERLOAD_2(fmod, float)  HEDDLE_OVERLOAD_2(pow, float)
HEDDLE_OVERLOAD_2(ldexp, int)   HEDDLE_OVERLOAD_2(frexp, int *) HEDDLE_OVERLOAD_2(modf, float *)

HEDDLE_DEVICE float pow(float x, int n) { return powif(x, n); }
/* clang-format on */
HEDDLE_DEVICE double pow(double x, int n) { return powi(x, n); }
HEDDLE_DEVICE double copysign(float x, double y) { return copysign((double)x, y); }
HEDDLE_DEVICE double copysign(double x, float y) { return copysign(x, (double)y); }
HEDDLE_DEVICE long abs(long x) { return labs(x); }
HEDDLE_DEVICE long long abs(long long x) { return llabs(x); }

#define HEDDLE_CLASSIFIERS(Real, f)                                                                                    \
    HEDDLE_DEVICE Real abs(Real x) { return fabs##f(x); }                                                              \
    HEDDLE_DEVICE bool isnan(Real x) { return __isnan##f(x); }                                                         \
    HEDDLE_DEVICE bool isinf(Real x) { return __isinf##f(x); }                                                         \
    HEDDLE_DEVICE bool isfinite(Real x) { return !isnan(x) && !isinf(x); }                                             \
    HEDDLE_DEVICE bool signbit(Real x) { return __builtin_signbit##f(x); }

HEDDLE_CLASSIFIERS(float, f)
HEDDLE_CLASSIFIERS(double, )

#endif
