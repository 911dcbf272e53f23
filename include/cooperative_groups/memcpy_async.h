/* memcpy_async.h - a copy that a group shares. Each call is one stage for wait_prior. */
#ifndef HEDDLE_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H
#define HEDDLE_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H

#include "../cooperative_groups.h"
#include "../heddle/device/async_copy.h"

#ifdef HEDDLE_COMPILES_KERNELS
namespace cooperative_groups {

template <class _Group> HEDDLE_DEVICE void memcpy_async(const _Group &group, void *dst, const void *src, size_t bytes) {
    __heddle_copy_async<16>(dst, src, bytes, group.thread_rank(), group.size());
    __heddle_commit_copies();
}

template <class _Group, class _T>
HEDDLE_DEVICE void memcpy_async(const _Group &group, _T *dst, size_t dst_count, const _T *src, size_t src_count) {
    memcpy_async(group, dst, src, min(dst_count, src_count) * sizeof(_T));
}

template <unsigned _Stage, class _Group> HEDDLE_DEVICE void wait_prior(const _Group &group) {
    __heddle_wait_for_copies(_Stage);
    group.sync();
}
template <class _Group> HEDDLE_DEVICE void wait(const _Group &group) { wait_prior<0>(group); }

} // namespace cooperative_groups
#endif

#endif
