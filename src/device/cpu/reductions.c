/* reductions.c - the arithmetic of copies that combine their bytes with those at the target. */
#include "device/cpu/units.h"

#include <math.h>
#include <string.h>

typedef union {
    uint64_t bits;
    _Float16 f16;
    float f32;
    double f64;
} Number;

static double value_of(uint64_t bits, Type type) {
    Number number = {type == TY_BF16 ? bits << 16 : bits};
    return type == TY_F16 ? (double)number.f16 : type == TY_F64 ? number.f64 : (double)number.f32;
}

static uint64_t bits_of(double value, Type type) {
    Number number = {0};
    if (type == TY_F16)
        number.f16 = (_Float16)value;
    else if (type == TY_F64)
        number.f64 = value;
    else
        number.f32 = (float)value;
    if (type != TY_BF16) return number.bits;
    return isnan(value) ? INT16_MAX : (number.bits + INT16_MAX + (number.bits >> 16 & 1)) >> 16;
}

static uint64_t combined(uint64_t old, uint64_t term, Mode mode, Type type) {
    if (type_is(type, T_HALF | T_FLOAT)) {
        double a = value_of(old, type), b = value_of(term, type);
        return bits_of(mode == MODE_MIN ? fmin(a, b) : mode == MODE_MAX ? fmax(a, b) : a + b, type);
    }
    uint64_t sign = (uint64_t)type_is_signed(type) << (type_bits(type) - 1);
    switch (mode) {
    case MODE_ADD: return old + term;
    case MODE_AND: return old & term;
    case MODE_OR: return old | term;
    case MODE_XOR: return old ^ term;
    case MODE_INC: return old >= term ? 0 : old + 1;
    case MODE_DEC: return !old || old > term ? term : old - 1;
    default: return ((term ^ sign) < (old ^ sign)) == (mode == MODE_MIN) ? term : old;
    }
}

#define REDUCE(Word)                                                                                                   \
    for (Word old = __atomic_load_n((Word *)element, __ATOMIC_RELAXED); !__atomic_compare_exchange_n(                  \
             (Word *)element, &old, (Word)combined(old, term, mode, type), true, __ATOMIC_RELAXED, __ATOMIC_RELAXED);) \
    continue

void reduce_into(uint8_t *target, const uint8_t *terms, uint32_t bytes, Mode mode, Type type) {
    unsigned size = type_bytes(type);
    for (uint32_t at = 0; at < bytes; at += size) {
        void *element = target + at;
        uint64_t term = 0;
        memcpy(&term, terms + at, size);
        if (size == sizeof(uint16_t)) REDUCE(uint16_t);
        if (size == sizeof(uint32_t)) REDUCE(uint32_t);
        if (size == sizeof(uint64_t)) REDUCE(uint64_t);
    }
}
