/* threads.h - a thread's place in the grid, barriers, fences, time and traps. */
#ifndef HEDDLE_DEVICE_THREADS_H
#define HEDDLE_DEVICE_THREADS_H

#include "../../vector_types.h"

#ifndef HEDDLE_BARE
#include <time.h>
#include <utility>
#endif

/* Reading a member reads the special register. The object itself is empty, and is never defined. */
#define HEDDLE_COORDINATE(axis, special)                                                                               \
    __declspec(property(get = __get_##axis)) unsigned int axis;                                                        \
    HEDDLE_DEVICE unsigned int __get_##axis() { return __nvvm_read_ptx_sreg_##special##_##axis(); }
#define HEDDLE_BUILT_IN(name, special)                                                                                 \
    struct __builtin_##name {                                                                                          \
        HEDDLE_COORDINATE(x, special)                                                                                  \
        HEDDLE_COORDINATE(y, special)                                                                                  \
        HEDDLE_COORDINATE(z, special)                                                                                  \
        template <int _I> HEDDLE_DEVICE unsigned int get() {                                                           \
            return _I == 0 ? __get_x() : _I == 1 ? __get_y() : __get_z();                                              \
        }                                                                                                              \
        __device__ HEDDLE_INLINE operator uint3() const { return uint3{x, y, z}; }                                     \
        __device__ HEDDLE_INLINE operator dim3() const { return dim3(x, y, z); }                                       \
    };                                                                                                                 \
    extern const __device__ __attribute__((weak)) __builtin_##name name;

HEDDLE_BUILT_IN(threadIdx, tid)
HEDDLE_BUILT_IN(blockIdx, ctaid)
HEDDLE_BUILT_IN(blockDim, ntid)
HEDDLE_BUILT_IN(gridDim, nctaid)

/* For `auto [x, y, z] = threadIdx`. */
#if !defined(HEDDLE_BARE) && __cplusplus >= 201103L
#define HEDDLE_THREE_PARTS(name)                                                                                       \
    template <> struct tuple_size<__builtin_##name> : integral_constant<size_t, 3> {};                                 \
    template <size_t _I> struct tuple_element<_I, __builtin_##name> {                                                  \
        typedef unsigned int type;                                                                                     \
    };
namespace std {
HEDDLE_THREE_PARTS(threadIdx)
HEDDLE_THREE_PARTS(blockIdx)
HEDDLE_THREE_PARTS(blockDim)
HEDDLE_THREE_PARTS(gridDim)
} // namespace std
#endif

#if HEDDLE_WARP_SIZE == 64
typedef unsigned long long __heddle_mask;
#else
#define HEDDLE_WARP_SIZE 32
typedef unsigned __heddle_mask;
#endif
__device__ const int warpSize = HEDDLE_WARP_SIZE;

HEDDLE_DEVICE unsigned __heddle_lane() {
    unsigned lane = __nvvm_read_ptx_sreg_laneid();
    return warpSize == 32 ? lane : (__nvvm_read_ptx_sreg_warpid() & 1) * 32 + lane;
}

/* clang has __syncthreads itself. */
HEDDLE_DEVICE void __barrier_sync(unsigned number) { asm volatile("barrier.sync %0;" : : "r"(number) : "memory"); }
HEDDLE_DEVICE void __barrier_sync_count(unsigned number, unsigned threads) {
    asm volatile("barrier.sync %0, %1;" : : "r"(number), "r"(threads) : "memory");
}
HEDDLE_DEVICE int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
HEDDLE_DEVICE int __syncthreads_and(int predicate) { return __nvvm_bar0_and(predicate); }
HEDDLE_DEVICE int __syncthreads_or(int predicate) { return __nvvm_bar0_or(predicate); }

HEDDLE_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
HEDDLE_DEVICE void __threadfence() { __nvvm_membar_gl(); }
HEDDLE_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }

HEDDLE_DEVICE clock_t clock() { return __nvvm_read_ptx_sreg_clock64(); }
HEDDLE_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
HEDDLE_DEVICE void __nanosleep(unsigned nanoseconds) { asm volatile("nanosleep.u32 %0;" : : "r"(nanoseconds)); }

HEDDLE_DEVICE void __trap() { asm volatile("trap;"); }
HEDDLE_DEVICE void __brkpt() { asm volatile("brkpt;"); }

#endif
