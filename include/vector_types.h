/* vector_types.h - char1 to double4, with the alignments in the CUDA programming guide. */
#ifndef HEDDLE_VECTOR_TYPES_H
#define HEDDLE_VECTOR_TYPES_H

#include "heddle/api/common.h"
#include "heddle/qualifiers.h"

/* Every family but uint, whose uint3 comes with dim3. */
#define HEDDLE_OTHER_VECTORS(X)                                                                                        \
    X(char, signed char)                                                                                               \
    X(uchar, unsigned char)                                                                                            \
    X(short, short)                                                                                                    \
    X(ushort, unsigned short)                                                                                          \
    X(int, int)                                                                                                        \
    X(long, long)                                                                                                      \
    X(ulong, unsigned long)                                                                                            \
    X(longlong, long long)                                                                                             \
    X(ulonglong, unsigned long long)                                                                                   \
    X(float, float)                                                                                                    \
    X(double, double)

/* In HIP a vector has constructors, and one value goes to every member. */
#if defined(__HIPCC__) && defined(HEDDLE_COMPILES_KERNELS) && __cplusplus >= 201103L
#define HEDDLE_MAKES(name, ...) __host__ __device__ __attribute__((always_inline, nodebug)) constexpr name(__VA_ARGS__)
#define HEDDLE_CONSTRUCTORS_1(name, type)                                                                              \
    name() = default;                                                                                                  \
    HEDDLE_MAKES(name, type __x) : x(__x) {}
#define HEDDLE_CONSTRUCTORS_2(name, type)                                                                              \
    name() = default;                                                                                                  \
    HEDDLE_MAKES(name, type __x) : x(__x), y(__x) {}                                                                   \
    HEDDLE_MAKES(name, type __x, type __y) : x(__x), y(__y) {}
#define HEDDLE_CONSTRUCTORS_3(name, type)                                                                              \
    name() = default;                                                                                                  \
    HEDDLE_MAKES(name, type __x) : x(__x), y(__x), z(__x) {}                                                           \
    HEDDLE_MAKES(name, type __x, type __y, type __z = 0) : x(__x), y(__y), z(__z) {}
#define HEDDLE_CONSTRUCTORS_4(name, type)                                                                              \
    name() = default;                                                                                                  \
    HEDDLE_MAKES(name, type __x) : x(__x), y(__x), z(__x), w(__x) {}                                                   \
    HEDDLE_MAKES(name, type __x, type __y, type __z = 0, type __w = 0) : x(__x), y(__y), z(__z), w(__w) {}
#define HEDDLE_CONSTRUCTORS(count, name, type) HEDDLE_CONSTRUCTORS_##count(name, type)
#else
#define HEDDLE_CONSTRUCTORS(count, name, type)
#endif

#define HEDDLE_VECTOR(name, count, alignment, type, ...)                                                               \
    typedef struct __align__(alignment) name {                                                                         \
        type __VA_ARGS__;                                                                                              \
        HEDDLE_CONSTRUCTORS(count, name, type)                                                                         \
    } name;
#define HEDDLE_VECTORS_1_2_4(family, type)                                                                             \
    HEDDLE_VECTOR(family##1, 1, sizeof(type), type, x)                                                                 \
    HEDDLE_VECTOR(family##2, 2, 2 * sizeof(type), type, x, y)                                                          \
    HEDDLE_VECTOR(family##4, 4, sizeof(type) > 4 ? 16 : 4 * sizeof(type), type, x, y, z, w)
#define HEDDLE_VECTOR_3(family, type) HEDDLE_VECTOR(family##3, 3, sizeof(type), type, x, y, z)

HEDDLE_OTHER_VECTORS(HEDDLE_VECTORS_1_2_4)
HEDDLE_OTHER_VECTORS(HEDDLE_VECTOR_3)
HEDDLE_VECTORS_1_2_4(uint, unsigned int)

#endif
