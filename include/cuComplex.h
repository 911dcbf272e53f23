/* cuComplex.h - complex numbers as pairs, for the host and the device. The float forms end in f. */
#ifndef HEDDLE_CU_COMPLEX_H
#define HEDDLE_CU_COMPLEX_H

#include "vector_functions.h"

#ifndef HEDDLE_BARE
#include <math.h>
#endif

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

#define HEDDLE_COMPLEX(Pair, Real, f)                                                                                  \
    HEDDLE_HOST_DEVICE Pair make_##Pair(Real real, Real imaginary) { return make_##Real##2(real, imaginary); }         \
    HEDDLE_HOST_DEVICE Real cuCreal##f(Pair a) { return a.x; }                                                         \
    HEDDLE_HOST_DEVICE Real cuCimag##f(Pair a) { return a.y; }                                                         \
    HEDDLE_HOST_DEVICE Real cuCabs##f(Pair a) { return hypot##f(a.x, a.y); }                                           \
    HEDDLE_HOST_DEVICE Pair cuConj##f(Pair a) { return make_##Pair(a.x, -a.y); }                                       \
    HEDDLE_HOST_DEVICE Pair cuCadd##f(Pair a, Pair b) { return make_##Pair(a.x + b.x, a.y + b.y); }                    \
    HEDDLE_HOST_DEVICE Pair cuCsub##f(Pair a, Pair b) { return make_##Pair(a.x - b.x, a.y - b.y); }                    \
    HEDDLE_HOST_DEVICE Pair cuCmul##f(Pair a, Pair b) {                                                                \
        return make_##Pair(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                                              \
    }                                                                                                                  \
    HEDDLE_HOST_DEVICE Pair cuCfma##f(Pair a, Pair b, Pair c) { return cuCadd##f(cuCmul##f(a, b), c); }                \
    HEDDLE_HOST_DEVICE Pair cuCdiv##f(Pair a, Pair b) { /* scaled, so that no square overflows */                      \
        Real scale = fabs##f(b.x) + fabs##f(b.y), x = b.x / scale, y = b.y / scale, square = x * x + y * y;            \
        return cuCmul##f(make_##Pair(a.x / scale, a.y / scale), make_##Pair(x / square, -y / square));                 \
    }

HEDDLE_COMPLEX(cuFloatComplex, float, f)
HEDDLE_COMPLEX(cuDoubleComplex, double, )

HEDDLE_HOST_DEVICE cuComplex make_cuComplex(float real, float imaginary) { return make_float2(real, imaginary); }
HEDDLE_HOST_DEVICE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return make_double2(a.x, a.y); }
HEDDLE_HOST_DEVICE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
    return make_float2((float)a.x, (float)a.y);
}

#endif
