#include "api/maths/elements.h"

#include <complex.h>
#include <math.h>
#include <string.h>

enum { HALF_FRACTION_BITS = 10, BFLOAT_FRACTION_BITS = 7, NARROW_SIGN = 0x8000, NARROW_NAN = 0x7fff };

unsigned element_size(cudaDataType type) {
    static const unsigned char sizes[] = {
        [CUDA_R_8I] = 1,  [CUDA_R_8U] = 1,  [CUDA_R_16F] = 2, [CUDA_R_16BF] = 2, [CUDA_R_32F] = 4,
        [CUDA_R_32I] = 4, [CUDA_R_64F] = 8, [CUDA_C_32F] = 8, [CUDA_C_64F] = 16};
    return (unsigned)type < sizeof sizes ? sizes[type] : 0;
}

static float float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static float widen_half(uint16_t half) {
    uint32_t bits = (uint32_t)(half & NARROW_SIGN) << 16 | (uint32_t)(half & ~NARROW_SIGN) << 13;
    return (half & 0x7c00) == 0x7c00 ? float_of_bits(bits | 0x7f800000) : float_of_bits(bits) * 0x1p112F;
}

static uint16_t narrow(double value, int fraction_bits) {
    if (isnan(value)) return NARROW_NAN;
    int bias = (1 << (14 - fraction_bits)) - 1;
    int sign = signbit(value) ? NARROW_SIGN : 0;
    int exponent = value == 0 ? -bias : ilogb(value);
    if (exponent > bias) return (uint16_t)(sign | NARROW_NAN >> fraction_bits << fraction_bits);
    if (exponent < 1 - bias) exponent = 1 - bias;
    int significand = (int)rint(ldexp(fabs(value), fraction_bits - exponent)); /* a carry raises the exponent */
    return (uint16_t)(sign | (((exponent + bias - 1) << fraction_bits) + significand));
}

Number element_load(cudaDataType type, const void *array, int64_t index) {
    switch (type) {
    case CUDA_R_32F: return ((const float *)array)[index];
    case CUDA_R_64F: return ((const double *)array)[index];
    case CUDA_C_32F: return ((const float complex *)array)[index];
    case CUDA_C_64F: return ((const double complex *)array)[index];
    case CUDA_R_16F: return widen_half(((const uint16_t *)array)[index]);
    case CUDA_R_16BF: return float_of_bits((uint32_t)((const uint16_t *)array)[index] << 16);
    case CUDA_R_8I: return ((const int8_t *)array)[index];
    default: return ((const int32_t *)array)[index];
    }
}

void element_store(cudaDataType type, void *array, int64_t index, Number value) {
    double real = creal(value);
    switch (type) {
    case CUDA_R_32F: ((float *)array)[index] = (float)real; break;
    case CUDA_R_64F: ((double *)array)[index] = real; break;
    case CUDA_C_32F: ((float complex *)array)[index] = (float complex)value; break;
    case CUDA_C_64F: ((double complex *)array)[index] = value; break;
    case CUDA_R_16F: ((uint16_t *)array)[index] = narrow(real, HALF_FRACTION_BITS); break;
    case CUDA_R_16BF: ((uint16_t *)array)[index] = narrow(real, BFLOAT_FRACTION_BITS); break;
    case CUDA_R_8I: ((int8_t *)array)[index] = (int8_t)lrint(fmin(fmax(real, INT8_MIN), INT8_MAX)); break;
    default: ((uint32_t *)array)[index] = (uint32_t)llrint(real); break;
    }
}
