/* cuda_pipeline.h - asynchronous copies to shared memory. */
#ifndef HEDDLE_CUDA_PIPELINE_H
#define HEDDLE_CUDA_PIPELINE_H

#ifdef __HEDDLE__
#pragma GCC system_header
#endif

#include "cuda_awbarrier_primitives.h"
#include "heddle/device/async_copy.h"

#ifdef HEDDLE_COMPILES_KERNELS
#define HEDDLE_COPY_ASYNC(bytes)                                                                                       \
    if (size == bytes && !zeroes)                                                                                      \
        asm volatile("cp.async.ca.shared.global [%0], [%1], " #bytes ";" : : "l"(shared), "l"(from) : "memory");       \
    if (size == bytes && zeroes)                                                                                       \
    asm volatile("cp.async.ca.shared.global [%0], [%1], " #bytes ", %2;"                                               \
                 :                                                                                                     \
                 : "l"(shared), "l"(from), "r"((unsigned)(size - zeroes))                                              \
                 : "memory")

HEDDLE_DEVICE void __pipeline_memcpy_async(void *to, const void *from, size_t size, size_t zeroes = 0) {
    size_t shared = __cvta_generic_to_shared(to);
    if (size != 4 && size != 8 && size != 16) __trap();
    HEDDLE_COPY_ASYNC(4);
    HEDDLE_COPY_ASYNC(8);
    HEDDLE_COPY_ASYNC(16);
}
HEDDLE_DEVICE void __pipeline_commit() { __heddle_commit_copies(); }
HEDDLE_DEVICE void __pipeline_wait_prior(size_t groups) { __heddle_wait_for_copies(groups); }
HEDDLE_DEVICE void __pipeline_arrive_on(__mbarrier_t *barrier) { __heddle_tie_copies(barrier); }
#endif

#endif
