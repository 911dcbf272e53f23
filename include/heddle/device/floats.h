/* floats.h - arithmetic with a rounding mode, and the fast approximate functions. */
#ifndef HEDDLE_DEVICE_FLOATS_H
#define HEDDLE_DEVICE_FLOATS_H

#include "instruction.h"

#define HEDDLE_ROUNDED(mode, text)                                                                                     \
    HEDDLE_INSTRUCTION_2(__fadd_##mode, "add" text ".f32", f32)                                                        \
    HEDDLE_INSTRUCTION_2(__fsub_##mode, "sub" text ".f32", f32)                                                        \
    HEDDLE_INSTRUCTION_2(__fmul_##mode, "mul" text ".f32", f32)                                                        \
    HEDDLE_INSTRUCTION_2(__fdiv_##mode, "div" text ".f32", f32)                                                        \
    HEDDLE_INSTRUCTION_3(__fmaf_##mode, "fma" text ".f32", f32)                                                        \
    HEDDLE_INSTRUCTION_1(__frcp_##mode, "rcp" text ".f32", f32, f32)                                                   \
    HEDDLE_INSTRUCTION_1(__fsqrt_##mode, "sqrt" text ".f32", f32, f32)                                                 \
    HEDDLE_INSTRUCTION_2(__dadd_##mode, "add" text ".f64", f64)                                                        \
    HEDDLE_INSTRUCTION_2(__dsub_##mode, "sub" text ".f64", f64)                                                        \
    HEDDLE_INSTRUCTION_2(__dmul_##mode, "mul" text ".f64", f64)                                                        \
    HEDDLE_INSTRUCTION_2(__ddiv_##mode, "div" text ".f64", f64)                                                        \
    HEDDLE_INSTRUCTION_3(__fma_##mode, "fma" text ".f64", f64)                                                         \
    HEDDLE_INSTRUCTION_1(__drcp_##mode, "rcp" text ".f64", f64, f64)                                                   \
    HEDDLE_INSTRUCTION_1(__dsqrt_##mode, "sqrt" text ".f64", f64, f64)

HEDDLE_ROUNDED(rn, ".rn")
HEDDLE_ROUNDED(rz, ".rz")
HEDDLE_ROUNDED(ru, ".rp")
HEDDLE_ROUNDED(rd, ".rm")

/* These ignore -ftz. */
#define HEDDLE_UNFLUSHED(mode, text)                                                                                   \
    HEDDLE_DEVICE float __fmaf_ieee_##mode(float x, float y, float z) {                                                \
        asm("fma." #text ".f32 %0, %0, %1, %2;" : "+f"(x) : "f"(y), "f"(z));                                           \
        return x;                                                                                                      \
    }
HEDDLE_UNFLUSHED(rn, rn)
HEDDLE_UNFLUSHED(rz, rz)
HEDDLE_UNFLUSHED(ru, rp)
HEDDLE_UNFLUSHED(rd, rm)

HEDDLE_DEVICE float __frsqrt_rn(float x) { return (float)(1.0 / __builtin_sqrt(x)); }

HEDDLE_INSTRUCTION_1(__saturatef, "cvt.sat.f32.f32", f32, f32)
HEDDLE_INSTRUCTION_2(__fdividef, "div.approx.f32", f32)
HEDDLE_INSTRUCTION_1(__sinf, "sin.approx.f32", f32, f32)
HEDDLE_INSTRUCTION_1(__cosf, "cos.approx.f32", f32, f32)
HEDDLE_INSTRUCTION_1(__log2f, "lg2.approx.f32", f32, f32)
HEDDLE_INSTRUCTION_1(__heddle_exp2f, "ex2.approx.f32", f32, f32)

HEDDLE_DEVICE float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
HEDDLE_DEVICE float __logf(float x) { return __log2f(x) * 0.693147180559945309f; }
HEDDLE_DEVICE float __log10f(float x) { return __log2f(x) * 0.301029995663981195f; }

/* A GPU does these in steps. Here each is one, so that no step makes an infinity for a check to report. */
extern "C" __device__ __attribute__((const)) float __nv_fast_expf(float), __nv_fast_exp10f(float),
    __nv_fast_powf(float, float);
HEDDLE_DEVICE float __expf(float x) { return __nv_fast_expf(x); }
HEDDLE_DEVICE float __exp10f(float x) { return __nv_fast_exp10f(x); }
HEDDLE_DEVICE float __powf(float x, float y) { return __nv_fast_powf(x, y); }

/* This instruction has no .ftz. */
HEDDLE_DEVICE float __tanhf(float x) {
    asm("tanh.approx.f32 %0, %0;" : "+f"(x));
    return x;
}

HEDDLE_DEVICE void __sincosf(float x, float *sine, float *cosine) {
    *sine = __sinf(x);
    *cosine = __cosf(x);
}

#endif
