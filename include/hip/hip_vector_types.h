/* hip_vector_types.h - HIP's vector types are CUDA's, with arithmetic on each member. */
#ifndef HEDDLE_HIP_VECTOR_TYPES_H
#define HEDDLE_HIP_VECTOR_TYPES_H

#include "hip_runtime_api.h"

#ifdef __cplusplus
/* The operators are templates, so that a program's own come first. This says which types they are for. */
template <class _V> struct __hip_vector {};

#define HEDDLE_HIP_VECTOR(name, Member, ...)                                                                           \
    template <> struct __hip_vector<name> {                                                                            \
        typedef name type;                                                                                             \
        typedef Member member;                                                                                         \
        template <class _Action> HEDDLE_HOST_DEVICE void each(name &a, const name &b, _Action act) { __VA_ARGS__; }    \
    };
#define HEDDLE_HIP_VECTORS(family, Member)                                                                             \
    HEDDLE_HIP_VECTOR(family##1, Member, act(a.x, b.x))                                                                \
    HEDDLE_HIP_VECTOR(family##2, Member, act(a.x, b.x), act(a.y, b.y))                                                 \
    HEDDLE_HIP_VECTOR(family##3, Member, act(a.x, b.x), act(a.y, b.y), act(a.z, b.z))                                  \
    HEDDLE_HIP_VECTOR(family##4, Member, act(a.x, b.x), act(a.y, b.y), act(a.z, b.z), act(a.w, b.w))

#ifdef __HEDDLE_GPU__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1215, 1444 /* CUDA 13 deprecates the 32-byte vectors that HIP still has */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif
HEDDLE_HIP_VECTORS(char, signed char)
HEDDLE_HIP_VECTORS(uchar, unsigned char)
HEDDLE_HIP_VECTORS(short, short)
HEDDLE_HIP_VECTORS(ushort, unsigned short)
HEDDLE_HIP_VECTORS(int, int)
HEDDLE_HIP_VECTORS(uint, unsigned)
HEDDLE_HIP_VECTORS(long, long)
HEDDLE_HIP_VECTORS(ulong, unsigned long)
HEDDLE_HIP_VECTORS(longlong, long long)
HEDDLE_HIP_VECTORS(ulonglong, unsigned long long)
HEDDLE_HIP_VECTORS(float, float)
HEDDLE_HIP_VECTORS(double, double)
#ifdef __HEDDLE_GPU__
#pragma GCC diagnostic pop
#pragma nv_diagnostic pop
#endif

#define HEDDLE_HIP_OPERATOR template <class _V, class _Member = typename __hip_vector<_V>::member> HEDDLE_HOST_DEVICE
#define HEDDLE_HIP_SCALAR typename __hip_vector<_V>::member

HEDDLE_HIP_OPERATOR _V __hip_splat(HEDDLE_HIP_SCALAR value) {
    _V all = {};
    __hip_vector<_V>::each(all, all, [value](_Member &member, _Member) { member = value; });
    return all;
}

#define HEDDLE_HIP_ARITHMETIC(plain, assigning)                                                                        \
    HEDDLE_HIP_OPERATOR _V operator plain(_V a, _V b) {                                                                \
        __hip_vector<_V>::each(a, b, [](_Member &x, _Member y) { x assigning y; });                                    \
        return a;                                                                                                      \
    }                                                                                                                  \
    HEDDLE_HIP_OPERATOR _V operator plain(_V a, HEDDLE_HIP_SCALAR b) { return a plain __hip_splat<_V>(b); }            \
    HEDDLE_HIP_OPERATOR _V operator plain(HEDDLE_HIP_SCALAR a, _V b) { return __hip_splat<_V>(a) plain b; }            \
    HEDDLE_HIP_OPERATOR _V &operator assigning(_V & a, _V b) { return a = a plain b; }                                 \
    HEDDLE_HIP_OPERATOR _V &operator assigning(_V & a, HEDDLE_HIP_SCALAR b) { return a = a plain b; }

HEDDLE_HIP_ARITHMETIC(+, +=)
HEDDLE_HIP_ARITHMETIC(-, -=)
HEDDLE_HIP_ARITHMETIC(*, *=)
HEDDLE_HIP_ARITHMETIC(/, /=)
HEDDLE_HIP_ARITHMETIC(%, %=)
HEDDLE_HIP_ARITHMETIC(&, &=)
HEDDLE_HIP_ARITHMETIC(|, |=)
HEDDLE_HIP_ARITHMETIC(^, ^=)
HEDDLE_HIP_ARITHMETIC(<<, <<=)
HEDDLE_HIP_ARITHMETIC(>>, >>=)

HEDDLE_HIP_OPERATOR _V operator-(_V a) {
    __hip_vector<_V>::each(a, a, [](_Member &x, _Member y) { x = -y; });
    return a;
}
HEDDLE_HIP_OPERATOR _V operator~(_V a) {
    __hip_vector<_V>::each(a, a, [](_Member &x, _Member y) { x = ~y; });
    return a;
}
#define HEDDLE_HIP_STEP(step, assigning)                                                                               \
    HEDDLE_HIP_OPERATOR _V &operator step(_V & a) { return a assigning __hip_splat<_V>(1); }                           \
    HEDDLE_HIP_OPERATOR _V operator step(_V &a, int) {                                                                 \
        _V before = a;                                                                                                 \
        step a;                                                                                                        \
        return before;                                                                                                 \
    }
HEDDLE_HIP_STEP(++, +=)
HEDDLE_HIP_STEP(--, -=)

HEDDLE_HIP_OPERATOR bool operator==(_V a, _V b) {
    bool same = true;
    __hip_vector<_V>::each(a, b, [&same](_Member x, _Member y) { same = same && x == y; });
    return same;
}
HEDDLE_HIP_OPERATOR bool operator!=(_V a, _V b) { return !(a == b); }
#endif

#endif
