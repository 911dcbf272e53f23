/* nv_atomics.h - the __nv_atomic builtins of nvcc. */
#ifndef HEDDLE_DEVICE_NV_ATOMICS_H
#define HEDDLE_DEVICE_NV_ATOMICS_H

#include "scoped_atomics.h"

enum {
    __NV_ATOMIC_RELAXED = __ATOMIC_RELAXED,
    __NV_ATOMIC_CONSUME,
    __NV_ATOMIC_ACQUIRE,
    __NV_ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL,
    __NV_ATOMIC_SEQ_CST
};
enum {
    __NV_THREAD_SCOPE_THREAD,
    __NV_THREAD_SCOPE_BLOCK,
    __NV_THREAD_SCOPE_CLUSTER,
    __NV_THREAD_SCOPE_DEVICE = HEDDLE_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM
};

#define HEDDLE_ORDER_AND_SCOPE int order, int scope = __NV_THREAD_SCOPE_SYSTEM
#define HEDDLE_NV_UPDATE(name, update)                                                                                 \
    template <class _T, class _Value>                                                                                  \
    HEDDLE_DEVICE _T __nv_atomic_fetch_##name(_T *address, _Value value, HEDDLE_ORDER_AND_SCOPE) {                     \
        return __heddle_scoped::update(address, value, order, scope);                                                  \
    }                                                                                                                  \
    template <class _T, class _Value>                                                                                  \
    HEDDLE_DEVICE void __nv_atomic_##name(_T *address, _Value value, HEDDLE_ORDER_AND_SCOPE) {                         \
        __heddle_scoped::update(address, value, order, scope);                                                         \
    }
HEDDLE_NV_UPDATE(add, __add)
HEDDLE_NV_UPDATE(sub, __sub)
HEDDLE_NV_UPDATE(and, __bit_and)
HEDDLE_NV_UPDATE(or, __bit_or)
HEDDLE_NV_UPDATE(xor, __bit_xor)
HEDDLE_NV_UPDATE(min, __least)
HEDDLE_NV_UPDATE(max, __greatest)

template <class _T> HEDDLE_DEVICE _T __nv_atomic_load_n(const _T *address, HEDDLE_ORDER_AND_SCOPE) {
    return __heddle_scoped::__load(address, order, scope);
}
template <class _T> HEDDLE_DEVICE void __nv_atomic_load(const _T *address, _T *value, HEDDLE_ORDER_AND_SCOPE) {
    *value = __heddle_scoped::__load(address, order, scope);
}
template <class _T, class _Value>
HEDDLE_DEVICE void __nv_atomic_store_n(_T *address, _Value value, HEDDLE_ORDER_AND_SCOPE) {
    __heddle_scoped::__store(address, value, order, scope);
}
template <class _T> HEDDLE_DEVICE void __nv_atomic_store(_T *address, const _T *value, HEDDLE_ORDER_AND_SCOPE) {
    __heddle_scoped::__store(address, *value, order, scope);
}
template <class _T, class _Value>
HEDDLE_DEVICE _T __nv_atomic_exchange_n(_T *address, _Value value, HEDDLE_ORDER_AND_SCOPE) {
    return __heddle_scoped::__exchange(address, value, order, scope);
}
template <class _T>
HEDDLE_DEVICE void __nv_atomic_exchange(_T *address, const _T *value, _T *old, HEDDLE_ORDER_AND_SCOPE) {
    *old = __heddle_scoped::__exchange(address, *value, order, scope);
}
template <class _T, class _Value>
HEDDLE_DEVICE bool __nv_atomic_compare_exchange_n(_T *address, _T *expected, _Value value, bool, int order,
                                                  int if_failing, int scope = __NV_THREAD_SCOPE_SYSTEM) {
    return __heddle_scoped::__compare_exchange(address, expected, value, order, if_failing, scope);
}
template <class _T>
HEDDLE_DEVICE bool __nv_atomic_compare_exchange(_T *address, _T *expected, const _T *value, bool, int order,
                                                int if_failing, int scope = __NV_THREAD_SCOPE_SYSTEM) {
    return __heddle_scoped::__compare_exchange(address, expected, *value, order, if_failing, scope);
}
HEDDLE_DEVICE void __nv_atomic_thread_fence(HEDDLE_ORDER_AND_SCOPE) {
    __heddle_scoped::__fence_unless(order, __NV_ATOMIC_RELAXED, scope);
}

#endif
