/* shuffles.h - a shuffle for every type, from the includer's HEDDLE_SHUFFLE_32(name, Lane, how, type). */
#ifndef HEDDLE_DEVICE_SHUFFLES_H
#define HEDDLE_DEVICE_SHUFFLES_H

#define HEDDLE_SHUFFLE_64(name, Lane, type)                                                                            \
    HEDDLE_DEVICE type name(__heddle_mask mask, type value, Lane lane, int width = warpSize) {                         \
        unsigned long long bits = __builtin_bit_cast(unsigned long long, value);                                       \
        unsigned low = name(mask, (unsigned)bits, lane, width);                                                        \
        unsigned high = name(mask, (unsigned)(bits >> 32), lane, width);                                               \
        asm("mov.b64 %0, {%1, %2};" : "=l"(bits) : "r"(low), "r"(high)); /* a shift would hide an undefined half */    \
        return __builtin_bit_cast(type, bits);                                                                         \
    }
#define HEDDLE_SHUFFLE(name, Lane, how)                                                                                \
    HEDDLE_SHUFFLE_32(name, Lane, how, int)                                                                            \
    HEDDLE_SHUFFLE_32(name, Lane, how, unsigned)                                                                       \
    HEDDLE_SHUFFLE_32(name, Lane, how, float)                                                                          \
    HEDDLE_SHUFFLE_64(name, Lane, long)                                                                                \
    HEDDLE_SHUFFLE_64(name, Lane, unsigned long)                                                                       \
    HEDDLE_SHUFFLE_64(name, Lane, long long)                                                                           \
    HEDDLE_SHUFFLE_64(name, Lane, unsigned long long)                                                                  \
    HEDDLE_SHUFFLE_64(name, Lane, double)

#endif
