/* bare.h - what NVRTC has built in, for a source that is compiled without the C and C++ libraries. */
#ifndef HEDDLE_DEVICE_BARE_H
#define HEDDLE_DEVICE_BARE_H

#include "library.h"

#include <stdarg.h>

typedef long clock_t;

#define HEDDLE_DEVICE_PRINTF
extern "C" __device__ __attribute__((format(printf, 1, 2))) int printf(const char *format, ...);

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif

__device__ inline void *operator new(size_t bytes) { return malloc(bytes); }
__device__ inline void *operator new[](size_t bytes) { return malloc(bytes); }
__device__ inline void *operator new(size_t, void *place) noexcept { return place; }
__device__ inline void *operator new[](size_t, void *place) noexcept { return place; }
__device__ inline void operator delete(void *pointer) noexcept { free(pointer); }
__device__ inline void operator delete[](void *pointer) noexcept { free(pointer); }
__device__ inline void operator delete(void *pointer, size_t) noexcept { free(pointer); }
__device__ inline void operator delete[](void *pointer, size_t) noexcept { free(pointer); }

namespace std {
#ifndef HEDDLE_NO_MOVE_FORWARD
template <class _T> constexpr __remove_reference_t(_T) &&move(_T &&value) noexcept {
    return static_cast<__remove_reference_t(_T) &&>(value);
}
template <class _T> constexpr _T &&forward(__remove_reference_t(_T) &value) noexcept {
    return static_cast<_T &&>(value);
}
#endif

#ifndef HEDDLE_NO_INITIALIZER_LIST
template <class _T> class initializer_list {
    const _T *__first = nullptr;
    size_t __count = 0;

  public:
    constexpr size_t size() const noexcept { return __count; }
    constexpr const _T *begin() const noexcept { return __first; }
    constexpr const _T *end() const noexcept { return __first + __count; }
};
#endif
} // namespace std

#endif
