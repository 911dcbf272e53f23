/* scoped_atomics.h - atomics that take an order and a scope. Each is a relaxed access between the fences that its order
 * needs. Both clang and nvcc compile it. */
#ifndef HEDDLE_DEVICE_SCOPED_ATOMICS_H
#define HEDDLE_DEVICE_SCOPED_ATOMICS_H

#include "../inline.h"

#define HEDDLE_SCOPE_BLOCK 3
#define HEDDLE_SCOPE_DEVICE 4

namespace __heddle_scoped {

template <class _T> struct _Plain {
    typedef _T _Type;
};
template <class _T> struct _Plain<const _T> : _Plain<_T> {};
template <class _T> struct _Plain<volatile _T> : _Plain<_T> {};
template <class _T> struct _Plain<const volatile _T> : _Plain<_T> {};
#define HEDDLE_PLAIN typename _Plain<_T>::_Type

template <class _To, class _From> HEDDLE_DEVICE _To __same_bits(_From from) {
    _To to = _To();
    memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

/* PTX has no scope that is narrower than a block. */
#define HEDDLE_BY_SCOPE(block, device, system)                                                                         \
    if (scope <= HEDDLE_SCOPE_BLOCK)                                                                                   \
        block;                                                                                                         \
    else if (scope == HEDDLE_SCOPE_DEVICE)                                                                             \
        device;                                                                                                        \
    else                                                                                                               \
        system
#define HEDDLE_SCOPED_CALL(name, ...)                                                                                  \
    HEDDLE_BY_SCOPE(old = name##_block(__VA_ARGS__), old = name(__VA_ARGS__), old = name##_system(__VA_ARGS__))
#define HEDDLE_SCOPED_ASM(before, after, ...)                                                                          \
    HEDDLE_BY_SCOPE(asm volatile(before ".cta" after __VA_ARGS__), asm volatile(before ".gpu" after __VA_ARGS__),      \
                    asm volatile(before ".sys" after __VA_ARGS__))

HEDDLE_YIELDING HEDDLE_DEVICE void __fence_unless(int order, int other_side, int scope) {
    if (order == __ATOMIC_RELAXED || (order == __ATOMIC_CONSUME ? __ATOMIC_ACQUIRE : order) == other_side) return;
    HEDDLE_BY_SCOPE(__threadfence_block(), __threadfence(), __threadfence_system());
}
#define HEDDLE_RELEASE(order) __fence_unless(order, __ATOMIC_ACQUIRE, scope)
#define HEDDLE_ACQUIRE(order) __fence_unless(order, __ATOMIC_RELEASE, scope)

template <int _Bytes> struct _Word;
#define HEDDLE_SCOPED_WORD(bytes, Bits, type, held_in)                                                                 \
    template <> struct _Word<bytes> {                                                                                  \
        typedef Bits _Bits;                                                                                            \
        HEDDLE_YIELDING HEDDLE_DEVICE Bits __load(const volatile void *address, int scope) {                           \
            Bits bits;                                                                                                 \
            HEDDLE_SCOPED_ASM("ld.relaxed", type " %0, [%1];", : "=" held_in(bits) : "l"(address) : "memory");         \
            return bits;                                                                                               \
        }                                                                                                              \
        HEDDLE_YIELDING HEDDLE_DEVICE void __store(volatile void *address, Bits bits, int scope) {                     \
            HEDDLE_SCOPED_ASM("st.relaxed", type " [%0], %1;", : : "l"(address), held_in(bits) : "memory");            \
        }                                                                                                              \
    };
HEDDLE_SCOPED_WORD(1, unsigned short, ".b8", "h")
HEDDLE_SCOPED_WORD(2, unsigned short, ".b16", "h")
HEDDLE_SCOPED_WORD(4, unsigned, ".b32", "r")
HEDDLE_SCOPED_WORD(8, unsigned long long, ".b64", "l")

template <class _T> HEDDLE_DEVICE HEDDLE_PLAIN __load(_T *address, int order, int scope) {
    typename _Word<sizeof(_T)>::_Bits bits = _Word<sizeof(_T)>::__load(address, scope);
    HEDDLE_ACQUIRE(order);
    return __same_bits<HEDDLE_PLAIN>(bits);
}

template <class _T> HEDDLE_DEVICE void __store(_T *address, HEDDLE_PLAIN value, int order, int scope) {
    HEDDLE_RELEASE(order);
    _Word<sizeof(_T)>::__store(address, __same_bits<typename _Word<sizeof(_T)>::_Bits>(value), scope);
}

/* The types in which CUDA's functions copy, add and compare a value. */
template <class _T> struct _Forms {
    static_assert(sizeof(_T) == 4 || sizeof(_T) == 8, "heddle has atomic updates only for 32 and 64 bits");
    typedef typename _Word<sizeof(_T)>::_Bits _Bits, _Sum, _Ordered;
};
#define HEDDLE_SCOPED_FORMS(Type, Sum, Ordered)                                                                        \
    template <> struct _Forms<Type> {                                                                                  \
        typedef _Word<sizeof(Type)>::_Bits _Bits;                                                                      \
        typedef Sum _Sum;                                                                                              \
        typedef Ordered _Ordered;                                                                                      \
    };
HEDDLE_SCOPED_FORMS(int, unsigned, int)
HEDDLE_SCOPED_FORMS(long, unsigned long long, long long)
HEDDLE_SCOPED_FORMS(long long, unsigned long long, long long)
HEDDLE_SCOPED_FORMS(float, float, float)
HEDDLE_SCOPED_FORMS(double, double, double)

template <class _T>
HEDDLE_DEVICE bool __compare_exchange(_T *address, HEDDLE_PLAIN *expected, HEDDLE_PLAIN value, int order,
                                      int if_failing, int scope) {
    typedef typename _Forms<HEDDLE_PLAIN>::_Bits _Bits;
    _Bits wanted = __same_bits<_Bits>(*expected), old;
    HEDDLE_RELEASE(order);
    HEDDLE_SCOPED_CALL(atomicCAS, (_Bits *)address, wanted, __same_bits<_Bits>(value));
    HEDDLE_ACQUIRE(if_failing == __ATOMIC_RELAXED ? order : if_failing);
    if (old != wanted) *expected = __same_bits<HEDDLE_PLAIN>(old);
    return old == wanted;
}

#define HEDDLE_SCOPED_UPDATE(name, function, Form, operand)                                                            \
    template <class _T> HEDDLE_DEVICE HEDDLE_PLAIN name(_T *address, HEDDLE_PLAIN value, int order, int scope) {       \
        typedef typename _Forms<HEDDLE_PLAIN>::Form _Form;                                                             \
        _Form given = __same_bits<_Form>(value), old;                                                                  \
        HEDDLE_RELEASE(order);                                                                                         \
        HEDDLE_SCOPED_CALL(function, (_Form *)address, operand);                                                       \
        HEDDLE_ACQUIRE(order);                                                                                         \
        return __same_bits<HEDDLE_PLAIN>(old);                                                                         \
    }
HEDDLE_SCOPED_UPDATE(__exchange, atomicExch, _Bits, given)
HEDDLE_SCOPED_UPDATE(__add, atomicAdd, _Sum, given)
HEDDLE_SCOPED_UPDATE(__sub, atomicAdd, _Sum, -given)
HEDDLE_SCOPED_UPDATE(__bit_and, atomicAnd, _Bits, given)
HEDDLE_SCOPED_UPDATE(__bit_or, atomicOr, _Bits, given)
HEDDLE_SCOPED_UPDATE(__bit_xor, atomicXor, _Bits, given)
HEDDLE_SCOPED_UPDATE(__least, atomicMin, _Ordered, given)
HEDDLE_SCOPED_UPDATE(__greatest, atomicMax, _Ordered, given)

} // namespace __heddle_scoped

#endif
