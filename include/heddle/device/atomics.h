/* atomics.h - the atomic functions, each for the device, for the block (_block) and for the system (_system). */
#ifndef HEDDLE_DEVICE_ATOMICS_H
#define HEDDLE_DEVICE_ATOMICS_H

#include "instruction.h"

#define HEDDLE_ATOMIC(name, text, type, operand)                                                                       \
    HEDDLE_YIELDING HEDDLE_DEVICE HEDDLE_TYPE_##type name(HEDDLE_TYPE_##type *address, HEDDLE_TYPE_##type value) {     \
        HEDDLE_TYPE_##type old;                                                                                        \
        asm volatile(text " %0, [%1], %2;"                                                                             \
                     : "=" HEDDLE_REGISTER_##type(old)                                                                 \
                     : "l"(address), HEDDLE_REGISTER_##type(operand)                                                   \
                     : "memory");                                                                                      \
        return old;                                                                                                    \
    }

#define HEDDLE_COMPARE_AND_SWAP(name, text, type)                                                                      \
    HEDDLE_YIELDING HEDDLE_DEVICE HEDDLE_TYPE_##type name(HEDDLE_TYPE_##type *address, HEDDLE_TYPE_##type expected,    \
                                                          HEDDLE_TYPE_##type value) {                                  \
        HEDDLE_TYPE_##type old;                                                                                        \
        asm volatile(text " %0, [%1], %2, %3;"                                                                         \
                     : "=" HEDDLE_REGISTER_##type(old)                                                                 \
                     : "l"(address), HEDDLE_REGISTER_##type(expected), HEDDLE_REGISTER_##type(value)                   \
                     : "memory");                                                                                      \
        return old;                                                                                                    \
    }

#define HEDDLE_ATOMIC_ON_BITS(name, text)                                                                              \
    HEDDLE_ATOMIC(name, text ".b32", s32, value)                                                                       \
    HEDDLE_ATOMIC(name, text ".b32", u32, value)                                                                       \
    HEDDLE_ATOMIC(name, text ".b64", s64, value)                                                                       \
    HEDDLE_ATOMIC(name, text ".b64", u64, value)

#define HEDDLE_ATOMIC_ON_INTEGERS(name, text)                                                                          \
    HEDDLE_ATOMIC(name, text ".s32", s32, value)                                                                       \
    HEDDLE_ATOMIC(name, text ".u32", u32, value)                                                                       \
    HEDDLE_ATOMIC(name, text ".s64", s64, value)                                                                       \
    HEDDLE_ATOMIC(name, text ".u64", u64, value)

#define HEDDLE_ATOMICS(scope, atom)                                                                                    \
    HEDDLE_ATOMIC(atomicAdd##scope, atom ".add.s32", s32, value)                                                       \
    HEDDLE_ATOMIC(atomicAdd##scope, atom ".add.u32", u32, value)                                                       \
    HEDDLE_ATOMIC(atomicAdd##scope, atom ".add.u64", u64, value)                                                       \
    HEDDLE_ATOMIC(atomicAdd##scope, atom ".add.f32", f32, value)                                                       \
    HEDDLE_ATOMIC(atomicAdd##scope, atom ".add.f64", f64, value)                                                       \
    HEDDLE_ATOMIC(atomicSub##scope, atom ".add.s32", s32, 0u - value)                                                  \
    HEDDLE_ATOMIC(atomicSub##scope, atom ".add.u32", u32, 0u - value)                                                  \
    HEDDLE_ATOMIC(atomicInc##scope, atom ".inc.u32", u32, value)                                                       \
    HEDDLE_ATOMIC(atomicDec##scope, atom ".dec.u32", u32, value)                                                       \
    HEDDLE_ATOMIC(atomicExch##scope, atom ".exch.b32", f32, value)                                                     \
    HEDDLE_ATOMIC_ON_BITS(atomicExch##scope, atom ".exch")                                                             \
    HEDDLE_ATOMIC_ON_BITS(atomicAnd##scope, atom ".and")                                                               \
    HEDDLE_ATOMIC_ON_BITS(atomicOr##scope, atom ".or")                                                                 \
    HEDDLE_ATOMIC_ON_BITS(atomicXor##scope, atom ".xor")                                                               \
    HEDDLE_ATOMIC_ON_INTEGERS(atomicMin##scope, atom ".min")                                                           \
    HEDDLE_ATOMIC_ON_INTEGERS(atomicMax##scope, atom ".max")                                                           \
    HEDDLE_COMPARE_AND_SWAP(atomicCAS##scope, atom ".cas.b16", u16)                                                    \
    HEDDLE_COMPARE_AND_SWAP(atomicCAS##scope, atom ".cas.b32", s32)                                                    \
    HEDDLE_COMPARE_AND_SWAP(atomicCAS##scope, atom ".cas.b32", u32)                                                    \
    HEDDLE_COMPARE_AND_SWAP(atomicCAS##scope, atom ".cas.b64", u64)

HEDDLE_ATOMICS(, "atom")
HEDDLE_ATOMICS(_block, "atom.cta")
HEDDLE_ATOMICS(_system, "atom.sys")

/* From sm_90 on. Each element is added on its own. */
#define HEDDLE_VECTOR_SUMS(name)                                                                                       \
    HEDDLE_YIELDING HEDDLE_DEVICE float2 name(float2 *address, float2 value) {                                         \
        return {name(&address->x, value.x), name(&address->y, value.y)};                                               \
    }                                                                                                                  \
    HEDDLE_YIELDING HEDDLE_DEVICE float4 name(float4 *address, float4 value) {                                         \
        return {name(&address->x, value.x), name(&address->y, value.y), name(&address->z, value.z),                    \
                name(&address->w, value.w)};                                                                           \
    }
#if __CUDA_ARCH_LIST__ >= 900
HEDDLE_VECTOR_SUMS(atomicAdd)
HEDDLE_VECTOR_SUMS(atomicAdd_block)
HEDDLE_VECTOR_SUMS(atomicAdd_system)
#endif

#endif
