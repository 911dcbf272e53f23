/* library.h - the parts of the C library that kernels may call, and loads and stores with cache hints.
 * printf comes with <stdio.h>. */
#ifndef HEDDLE_DEVICE_LIBRARY_H
#define HEDDLE_DEVICE_LIBRARY_H

#include "../qualifiers.h"

#include <stddef.h>

extern "C" {
__device__ void *malloc(size_t bytes) __attribute__((nothrow, malloc));
__device__ void free(void *pointer) __attribute__((nothrow));
__device__ void __assertfail(const char *condition, const char *file, unsigned line, const char *function,
                             size_t character_size);
/* An abstract class's table of functions refers to it. */
__device__ __attribute__((weak, nodebug)) void __cxa_pure_virtual() { asm volatile("trap;"); }
}

/* What the C library's assert calls. It may return: under checks the kernel's other threads go on. */
HEDDLE_DEVICE void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
    __assertfail(condition, file, line, function, sizeof(char));
}

#if _GLIBCXX_RELEASE >= 14
/* What the C++ library's own assertions call: the first while a constant is worked out, the second if they are on. */
namespace std {
HEDDLE_DEVICE void __glibcxx_assert_fail() {}
HEDDLE_DEVICE void __glibcxx_assert_fail(const char *file, int line, const char *function, const char *condition) {
    __assert_fail(condition, file, line, function);
}
} // namespace std
#endif

HEDDLE_DEVICE void *memcpy(void *dst, const void *src, size_t bytes) { return __builtin_memcpy(dst, src, bytes); }
HEDDLE_DEVICE void *memset(void *dst, int byte, size_t bytes) { return __builtin_memset(dst, byte, bytes); }

/* The hints are about a GPU's caches. Those that bypass a cache must see other threads' writes, as plain accesses
 * do on a CPU. */
#define HEDDLE_HINTED_LOAD(name)                                                                                       \
    template <class _T> HEDDLE_DEVICE _T name(const _T *address) { return *address; }
#define HEDDLE_HINTED_STORE(name)                                                                                      \
    template <class _T, class _Value = _T> HEDDLE_DEVICE void name(_T *address, _Value value) { *address = value; }

/* The notes tell the checks that the kernel must not have changed what it loads. */
template <class _T> HEDDLE_DEVICE _T __ldg(const _T *address) {
    asm volatile("//@ read_only begin");
    _T value = *address;
    asm volatile("//@ read_only end");
    return value;
}
HEDDLE_HINTED_LOAD(__ldca)
HEDDLE_HINTED_LOAD(__ldcg)
HEDDLE_HINTED_LOAD(__ldcs)
HEDDLE_HINTED_LOAD(__ldlu)
HEDDLE_HINTED_LOAD(__ldcv)
HEDDLE_HINTED_STORE(__stwb)
HEDDLE_HINTED_STORE(__stcg)
HEDDLE_HINTED_STORE(__stcs)
HEDDLE_HINTED_STORE(__stwt)

HEDDLE_DEVICE unsigned __isGlobal(const void *address) { return __nvvm_isspacep_global(address); }
HEDDLE_DEVICE unsigned __isShared(const void *address) { return __nvvm_isspacep_shared(address); }
HEDDLE_DEVICE unsigned __isConstant(const void *address) { return __nvvm_isspacep_const(address); }
HEDDLE_DEVICE unsigned __isLocal(const void *address) { return __nvvm_isspacep_local(address); }

#define HEDDLE_ADDRESS_SPACE(name, number)                                                                             \
    HEDDLE_DEVICE size_t __cvta_generic_to_##name(const void *address) {                                               \
        return (size_t)(const __attribute__((address_space(number))) void *)address;                                   \
    }                                                                                                                  \
    HEDDLE_DEVICE void *__cvta_##name##_to_generic(size_t address) {                                                   \
        return (void *)(__attribute__((address_space(number))) void *)address;                                         \
    }

HEDDLE_ADDRESS_SPACE(global, 1)
HEDDLE_ADDRESS_SPACE(shared, 3)
HEDDLE_ADDRESS_SPACE(constant, 4)
HEDDLE_ADDRESS_SPACE(local, 5)

#endif
