/* hip_bfloat16.h - HIP's older bfloat16, which does its arithmetic as a float. */
#ifndef HEDDLE_HIP_BFLOAT16_H
#define HEDDLE_HIP_BFLOAT16_H

#include "hip_bf16.h"

#ifndef __cplusplus
typedef struct {
    unsigned short data;
} hip_bfloat16;
#else
#define HEDDLE_MEMBER __host__ __device__ HEDDLE_INLINE
#define HEDDLE_ARITHMETIC(plain, assigning)                                                                            \
    friend HEDDLE_MEMBER hip_bfloat16 operator plain(hip_bfloat16 a, hip_bfloat16 b) {                                 \
        return hip_bfloat16(float(a) plain float(b));                                                                  \
    }                                                                                                                  \
    HEDDLE_MEMBER hip_bfloat16 &operator assigning(hip_bfloat16 other) { return *this = *this plain other; }

struct hip_bfloat16 {
    unsigned short data;
    enum truncate_t { truncate };

    hip_bfloat16() = default;
    HEDDLE_MEMBER explicit hip_bfloat16(float value) : data(__nv_bfloat16_raw(__float2bfloat16(value)).x) {}
    HEDDLE_MEMBER hip_bfloat16(float value, truncate_t) : data(__nv_bfloat16_raw(__float2bfloat16_rz(value)).x) {}
    HEDDLE_MEMBER hip_bfloat16(__nv_bfloat16 value) : data(__nv_bfloat16_raw(value).x) {}
    HEDDLE_MEMBER hip_bfloat16 &operator=(float value) { return *this = hip_bfloat16(value); }
    HEDDLE_MEMBER operator float() const { return __bfloat162float(__nv_bfloat16_raw{data}); }
    HEDDLE_MEMBER hip_bfloat16 operator-() const { return hip_bfloat16(-float(*this)); }
    static HEDDLE_MEMBER hip_bfloat16 round_to_bfloat16(float value) { return hip_bfloat16(value); }
    static HEDDLE_MEMBER hip_bfloat16 round_to_bfloat16(float value, truncate_t) { return {value, truncate}; }

    HEDDLE_ARITHMETIC(+, +=)
    HEDDLE_ARITHMETIC(-, -=)
    HEDDLE_ARITHMETIC(*, *=)
    HEDDLE_ARITHMETIC(/, /=)
};

#undef HEDDLE_ARITHMETIC
#undef HEDDLE_MEMBER
#endif

#endif
