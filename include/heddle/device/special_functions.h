/* special_functions.h - the functions that CUDA adds to C's maths library. nvcc gives the host most of them too.
 * The float forms are computed in double. */
#ifndef HEDDLE_DEVICE_SPECIAL_FUNCTIONS_H
#define HEDDLE_DEVICE_SPECIAL_FUNCTIONS_H

#include "math.h"

#define HEDDLE_PI 3.14159265358979323846
#define HEDDLE_2_SQRTPI 1.12837916709551257390
#define HEDDLE_SQRT2 1.41421356237309504880

#define HEDDLE_SPECIAL HEDDLE_YIELDING HEDDLE_HOST_DEVICE
#define HEDDLE_FLOAT_FORMS(name)                                                                                       \
    HEDDLE_SPECIAL float name##f(float x) { return (float)name((double)x); }                                           \
    HEDDLE_EXTRA_OVERLOAD(HEDDLE_HOST_DEVICE, name)

HEDDLE_SPECIAL double rsqrt(double x) { return 1 / __builtin_sqrt(x); }
HEDDLE_SPECIAL float rsqrtf(float x) {
#ifdef __CUDA_ARCH__
    return __heddle_flushes() ? __nvvm_rsqrt_approx_ftz_f(x) : __nvvm_rsqrt_approx_f(x);
#else
    return (float)rsqrt((double)x);
#endif
}
HEDDLE_EXTRA_OVERLOAD(HEDDLE_HOST_DEVICE, rsqrt)

HEDDLE_SPECIAL double rcbrt(double x) { return 1 / cbrt(x); }
HEDDLE_FLOAT_FORMS(rcbrt)

#ifndef HEDDLE_BARE
/* The host's sinpi and cospi, unless its C library has them. Taking off the nearest integer is exact. */
HEDDLE_YIELDING static inline double sinpi(double x) {
    double whole = rint(x), sine = sin(HEDDLE_PI * (x - whole));
    return x == whole ? x * 0 : fmod(whole, 2.0) == 0 ? sine : -sine;
}
HEDDLE_YIELDING static inline double cospi(double x) { return sinpi(0.5 - fabs(remainder(x, 2.0))); }
HEDDLE_YIELDING static inline float sinpif(float x) { return (float)sinpi((double)x); }
HEDDLE_YIELDING static inline float cospif(float x) { return (float)cospi((double)x); }
#endif

/* A length can overflow although its reciprocal does not vanish. This factor keeps it in range. */
HEDDLE_DEVICE double __heddle_headroom(double x, double y) { return fmax(fabs(x), fabs(y)) > 0x1p1000 ? 0x1p-32 : 1; }

HEDDLE_DEVICE double rhypot(double x, double y) {
    double scale = __heddle_headroom(x, y);
    return scale / hypot(x * scale, y * scale);
}
HEDDLE_DEVICE float rhypotf(float x, float y) { return (float)rhypot(x, y); }

/* One step of Newton's method wins back what the roundings lost. */
HEDDLE_DEVICE double __heddle_reciprocal_norm(double x, double y, double z, double w) {
    double scale = fmin(__heddle_headroom(x, y), __heddle_headroom(z, w)), shortfall = 1;
    x *= scale, y *= scale, z *= scale, w *= scale;
    double guess = 1 / hypot(hypot(x, y), hypot(z, w));
    if (!(guess > 0 && guess <= __DBL_MAX__)) return guess;
    for (int i = 0; i < 4; i++, x = y, y = z, z = w) {
        double scaled = __dmul_rn(x, guess);
        shortfall = fma(-scaled, scaled, shortfall) - 2 * scaled * fma(x, guess, -scaled);
    }
    return fma(guess / 2, shortfall, guess) * scale;
}

#define HEDDLE_NORMS(Real, f)                                                                                          \
    HEDDLE_DEVICE Real norm3d##f(Real x, Real y, Real z) { return (Real)hypot(hypot(1.0 * x, 1.0 * y), 1.0 * z); }     \
    HEDDLE_DEVICE Real norm4d##f(Real x, Real y, Real z, Real w) {                                                     \
        return (Real)hypot(hypot(1.0 * x, 1.0 * y), hypot(1.0 * z, 1.0 * w));                                          \
    }                                                                                                                  \
    HEDDLE_DEVICE Real norm##f(int count, const Real *values) {                                                        \
        double length = 0;                                                                                             \
        for (int i = 0; i < count; i++) length = hypot(length, 1.0 * values[i]);                                       \
        return (Real)length;                                                                                           \
    }                                                                                                                  \
    HEDDLE_DEVICE Real rnorm3d##f(Real x, Real y, Real z) { return (Real)__heddle_reciprocal_norm(x, y, z, 0); }       \
    HEDDLE_DEVICE Real rnorm4d##f(Real x, Real y, Real z, Real w) {                                                    \
        return (Real)__heddle_reciprocal_norm(x, y, z, w);                                                             \
    }                                                                                                                  \
    HEDDLE_DEVICE Real rnorm##f(int count, const Real *values) {                                                       \
        double scale = 1, length = 0;                                                                                  \
        for (int i = 0; i < count; i++) scale = fmin(scale, __heddle_headroom(values[i], 0));                          \
        for (int i = 0; i < count; i++) length = hypot(length, scale * values[i]);                                     \
        return (Real)(scale / length);                                                                                 \
    }

HEDDLE_NORMS(double, )
HEDDLE_NORMS(float, f)

/* exp(x * x) * erfc(x). For large x, where the factors overflow and vanish, the asymptotic series. */
HEDDLE_SPECIAL double erfcx(double x) {
    if (x < -27) return __builtin_inf();
    if (x < 20) {
        double square = x * x;
        return exp(square) * erfc(x) * (1 + fma(x, x, -square));
    }
    double step = 0.5 / x / x, sum = 1;
    for (int k = 19; k > 0; k -= 2) sum = 1 - k * step * sum;
    return sum * (HEDDLE_2_SQRTPI / 2) / x;
}
HEDDLE_FLOAT_FORMS(erfcx)

/* Halley's method on erf, for |y| <= 0.5. */
HEDDLE_SPECIAL double __heddle_erfinv_centre(double y) {
    double x = y / HEDDLE_2_SQRTPI;
    for (int i = 0; i < 3; i++) {
        double excess = erf(x) - y;
        x -= excess / (HEDDLE_2_SQRTPI * exp(-x * x) + x * excess);
    }
    return x;
}

/* Newton's method on log(erfc), which cannot underflow, for y <= 0.5. */
HEDDLE_SPECIAL double __heddle_erfcinv_tail(double y) {
    if (y == 0) return __builtin_inf();
    double logarithm = log(y), x = __builtin_sqrt(-logarithm);
    for (int i = 0; i < 6; i++) {
        double scaled = erfcx(x);
        x += (log(scaled) - x * x - logarithm) * scaled / HEDDLE_2_SQRTPI;
    }
    return x;
}

HEDDLE_SPECIAL double erfinv(double y) {
    return fabs(y) <= 0.5 ? __heddle_erfinv_centre(y) : copysign(__heddle_erfcinv_tail(1 - fabs(y)), y);
}
HEDDLE_SPECIAL double erfcinv(double y) { return y < 0.5 ? __heddle_erfcinv_tail(y) : erfinv(1 - y); }
HEDDLE_SPECIAL double normcdfinv(double y) { return 0 - HEDDLE_SQRT2 * erfcinv(2 * y); }
HEDDLE_FLOAT_FORMS(erfinv)
HEDDLE_FLOAT_FORMS(erfcinv)
HEDDLE_FLOAT_FORMS(normcdfinv)

/* In the lower tail erfc magnifies the rounding of its argument, so that is corrected for. */
HEDDLE_SPECIAL double normcdf(double x) {
    double scaled = -x * (HEDDLE_SQRT2 / 2), result = 0.5 * erfc(scaled);
    if (!(x < -1 && x > -40)) return result;
    double lost = fma(-x, (HEDDLE_SQRT2 / 2), -scaled) + x * 4.8336466567264565e-17;
    return result - result * 2 * scaled * lost;
}
HEDDLE_FLOAT_FORMS(normcdf)

/* The recurrence is stable upwards for yn, and for jn while n < x. Beyond, jn takes its ratios from far above. */
HEDDLE_DEVICE double __heddle_bessel_upwards(int n, double x, double previous, double current) {
    for (int k = 1; k < n && __isfinited(current); k++) {
        double next = 2 * k / x * current - previous;
        previous = current;
        current = next;
    }
    return n < 0 ? __builtin_nan("") : n == 0 ? previous : current;
}
/* At and very near zero, these give what a GPU gives, which is not the functions' value. */
HEDDLE_DEVICE double yn(int n, double x) {
    return n >= 2 && x == 0 ? -1 / x : __heddle_bessel_upwards(n, x, y0(x), y1(x));
}
HEDDLE_DEVICE double jn(int n, double x) {
    if (n < 2 || !(fabs(x) < n)) return __heddle_bessel_upwards(n, x, j0(x), j1(x));
    if (fabs(x) <= ldexp(1.0, -128)) return __builtin_nan("");
    int start = (int)fabs(x);
    double ratio = 0, product = 1;
    for (int k = n + 20 + (int)sqrt(160.0 * n); k > start; k--) {
        ratio = x / (2 * k - x * ratio);
        if (k <= n) product *= ratio;
    }
    return product * __heddle_bessel_upwards(start, x, j0(x), j1(x));
}
HEDDLE_DEVICE float ynf(int n, float x) { return (float)yn(n, x == 0 ? 0.0 : (double)x); }
HEDDLE_DEVICE float jnf(int n, float x) { return (float)jn(n, n >= 2 && fabsf(x) <= ldexpf(1, -55) ? 0.0 : (double)x); }

/* The power series, corrected for the rounding of x * x. For large x, the asymptotic one. */
HEDDLE_DEVICE double __heddle_bessel_i(int order, double x) {
    double size = fabs(x), sum = 1;
    if (size < 20) {
        double square = __dmul_rn(x, x), slope = 0;
        for (int k = 40; k > 0; k--) {
            slope = fma(slope, square, sum) / (4.0 * k * (k + order));
            sum = 1 + sum * square / (4.0 * k * (k + order));
        }
        return fma(slope, fma(x, x, -square), sum) * (order ? x / 2 : 1);
    }
    size = size > 800 ? 800 : size; /* it overflows before that */
    for (int k = 36; k > 0; k--) sum = 1 + sum * ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * size);
    double root = exp(size / 2);
    return root * (sum / sqrt(2 * HEDDLE_PI * size)) * (order ? copysign(root, x) : root);
}
HEDDLE_DEVICE double cyl_bessel_i0(double x) { return __heddle_bessel_i(0, x); }
HEDDLE_DEVICE double cyl_bessel_i1(double x) { return __heddle_bessel_i(1, x); }
HEDDLE_DEVICE float cyl_bessel_i0f(float x) { return (float)cyl_bessel_i0(x); }
HEDDLE_DEVICE float cyl_bessel_i1f(float x) { return (float)cyl_bessel_i1(x); }

#endif
