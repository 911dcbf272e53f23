/* cooperative_groups.h - the block, its cluster, the grid, tiles, and groups of a warp's active lanes. */
#ifndef HEDDLE_COOPERATIVE_GROUPS_H
#define HEDDLE_COOPERATIVE_GROUPS_H

#ifdef __HEDDLE__
#pragma GCC system_header
#endif

#include "cuda_runtime.h"

#ifdef HEDDLE_BARE /* under NVRTC, sources rely on this header for these */
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t, uintptr_t;
#endif

#ifdef HEDDLE_COMPILES_KERNELS
#define HEDDLE_METHOD __device__ HEDDLE_INLINE

namespace cooperative_groups {
namespace details {

HEDDLE_DEVICE unsigned rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
HEDDLE_DEVICE unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
HEDDLE_DEVICE unsigned lane() { return rank_in_block() % warpSize; }

typedef __heddle_mask mask;
HEDDLE_DEVICE unsigned count(mask lanes) { return warpSize == 32 ? __popc((unsigned)lanes) : __popcll(lanes); }

/* The `size` lanes around this one, less any that a short last warp lacks. */
HEDDLE_DEVICE mask tile_lanes(unsigned size) {
    unsigned present = min(size, block_size() - (rank_in_block() & ~(size - 1)));
    return ~(mask)0 >> (warpSize - present) << (lane() & ~(size - 1));
}

/* Moves a value of any type, a word at a time. */
template <class _T, unsigned _Offset = 0, bool = (_Offset < sizeof(_T))> struct words {
    HEDDLE_DEVICE void shuffle(mask lanes, _T &value, unsigned source) {
        constexpr unsigned bytes = sizeof(_T) - _Offset < 4 ? sizeof(_T) - _Offset : 4;
        unsigned word = 0;
        __builtin_memcpy(&word, (char *)&value + _Offset, bytes);
        word = __shfl_sync(lanes, word, source);
        __builtin_memcpy((char *)&value + _Offset, &word, bytes);
        words<_T, _Offset + 4>::shuffle(lanes, value, source);
    }
};
template <class _T, unsigned _Offset> struct words<_T, _Offset, false> {
    HEDDLE_DEVICE void shuffle(mask, _T &, unsigned) {}
};

HEDDLE_DEVICE unsigned long long block_count() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
HEDDLE_DEVICE unsigned long long block_rank() {
    return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

/* For a barrier it must be. The checks are quicker if they know that the block will wait at once. */
enum purpose { to_know, to_arrive, to_sync };
HEDDLE_DEVICE bool is_cooperative(purpose why) {
    unsigned answer;
    asm volatile("heddle.cooperative %0, %1;" : "=r"(answer) : "r"((unsigned)why));
    return answer;
}

/* The blocks' arrivals add up to its top bit, so that each barrier flips it and nothing need be reset. */
HEDDLE_DEVICE unsigned *grid_counter() {
    static __device__ unsigned grid_barrier;
    return &grid_barrier;
}

HEDDLE_DEVICE unsigned arrive_in_grid(purpose why) {
    __syncthreads();
    if (rank_in_block()) return 0;
    is_cooperative(why);
    __threadfence();
    return atomicAdd(grid_counter(), block_rank() ? 1u : 0x80000000u - ((unsigned)block_count() - 1));
}

HEDDLE_DEVICE void wait_for_grid(unsigned before) {
    if (!rank_in_block()) {
        while (!((atomicOr(grid_counter(), 0u) ^ before) >> 31)) {
        }
        __threadfence();
    }
    __syncthreads();
}

HEDDLE_DEVICE void sync_tile(unsigned size) { asm volatile("bar.sync.tile 1, %0;" : : "r"(size) : "memory"); }

} // namespace details

/* Any group: some lanes of a warp, or with no lanes, a run of the block's threads, the whole block, its cluster or
 * the grid. */
class thread_group {
  public:
    enum : unsigned { __whole_block = 0, __whole_cluster = ~1u, __whole_grid = ~0u };

    HEDDLE_METHOD explicit thread_group(details::mask lanes, unsigned span = __whole_block)
        : __lanes(lanes), __span(span) {}
    HEDDLE_METHOD void sync() const {
        if (__lanes)
            __syncwarp(__lanes);
        else if (__span == __whole_block)
            __syncthreads();
        else if (__span == __whole_grid)
            details::wait_for_grid(details::arrive_in_grid(details::to_sync));
#if __CUDA_ARCH__ >= 900
        else if (__span == __whole_cluster)
            __cluster_barrier_arrive(), __cluster_barrier_wait();
#endif
        else
            details::sync_tile(__span);
    }
    HEDDLE_METHOD unsigned size() const {
        if (__lanes) return details::count(__lanes);
        if (__span == __whole_grid) return details::block_size() * (unsigned)details::block_count();
#if __CUDA_ARCH__ >= 900
        if (__span == __whole_cluster) return details::block_size() * __clusterSizeInBlocks();
#endif
        return __span == __whole_block ? details::block_size() : __span;
    }
    HEDDLE_METHOD unsigned num_threads() const { return size(); }
    HEDDLE_METHOD unsigned thread_rank() const {
        if (__lanes) return details::count(__lanes & (((details::mask)1 << details::lane()) - 1));
        if (__span == __whole_grid)
            return details::block_size() * (unsigned)details::block_rank() + details::rank_in_block();
#if __CUDA_ARCH__ >= 900
        if (__span == __whole_cluster)
            return details::block_size() * __clusterRelativeBlockRank() + details::rank_in_block();
#endif
        return details::rank_in_block() & (__span - 1);
    }
    HEDDLE_DEVICE bool is_valid() { return true; }

    details::mask __lanes;
    unsigned __span;
};

/* Older GPUs need this for large tiles. */
template <unsigned _MaxBlockSize = 1024> struct block_tile_memory {};

class thread_block : public thread_group {
  public:
    HEDDLE_METHOD thread_block() : thread_group(0) {}
    struct arrival_token {};
    HEDDLE_DEVICE void sync() { __syncthreads(); }
    HEDDLE_DEVICE arrival_token barrier_arrive() { return {}; }
    HEDDLE_DEVICE void barrier_wait(arrival_token) { __syncthreads(); }
    HEDDLE_DEVICE unsigned size() { return details::block_size(); }
    HEDDLE_DEVICE unsigned num_threads() { return size(); }
    HEDDLE_DEVICE unsigned thread_rank() { return details::rank_in_block(); }
    HEDDLE_DEVICE dim3 group_index() { return blockIdx; }
    HEDDLE_DEVICE dim3 thread_index() { return threadIdx; }
    HEDDLE_DEVICE dim3 group_dim() { return blockDim; }
    HEDDLE_DEVICE dim3 dim_threads() { return blockDim; }
};

class cluster_group : public thread_group {
  public:
    struct arrival_token {};
    HEDDLE_METHOD cluster_group() : thread_group(0, __whole_cluster) {}
    HEDDLE_DEVICE arrival_token barrier_arrive() { return __cluster_barrier_arrive(), arrival_token{}; }
    HEDDLE_DEVICE void barrier_wait(arrival_token = {}) { __cluster_barrier_wait(); }
    HEDDLE_DEVICE void sync() { barrier_wait(barrier_arrive()); }
    HEDDLE_DEVICE unsigned num_blocks() { return __clusterSizeInBlocks(); }
    HEDDLE_DEVICE unsigned block_rank() { return __clusterRelativeBlockRank(); }
    HEDDLE_DEVICE unsigned size() { return num_blocks() * thread_block::size(); }
    HEDDLE_DEVICE unsigned num_threads() { return size(); }
    HEDDLE_DEVICE unsigned thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
    HEDDLE_DEVICE dim3 dim_blocks() { return __clusterDim(); }
    HEDDLE_DEVICE dim3 block_index() { return __clusterRelativeBlockIdx(); }
    HEDDLE_DEVICE dim3 dim_threads() {
        dim3 blocks = dim_blocks();
        return dim3(blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z);
    }
    HEDDLE_DEVICE dim3 thread_index() {
        dim3 at = block_index();
        return dim3(at.x * blockDim.x + threadIdx.x, at.y * blockDim.y + threadIdx.y, at.z * blockDim.z + threadIdx.z);
    }
    HEDDLE_DEVICE unsigned query_shared_rank(const void *address) { return __cluster_query_shared_rank(address); }
    template <class _T> HEDDLE_DEVICE _T *map_shared_rank(_T *address, int rank) {
        return (_T *)__cluster_map_shared_rank((const void *)address, rank);
    }
};

class grid_group : public thread_group {
  public:
    typedef unsigned arrival_token;
    HEDDLE_METHOD grid_group() : thread_group(0, __whole_grid) {}
    HEDDLE_DEVICE arrival_token barrier_arrive() { return details::arrive_in_grid(details::to_arrive); }
    HEDDLE_DEVICE void barrier_wait(arrival_token token) { details::wait_for_grid(token); }
    HEDDLE_DEVICE void sync() { barrier_wait(details::arrive_in_grid(details::to_sync)); }
    HEDDLE_DEVICE bool is_valid() { return details::is_cooperative(details::to_know); } /* whether it can synchronise */
    HEDDLE_DEVICE unsigned long long num_blocks() { return details::block_count(); }
    HEDDLE_DEVICE unsigned long long block_rank() { return details::block_rank(); }
    HEDDLE_DEVICE unsigned long long size() { return num_blocks() * thread_block::size(); }
    HEDDLE_DEVICE unsigned long long num_threads() { return size(); }
    HEDDLE_DEVICE unsigned long long thread_rank() {
        return block_rank() * thread_block::size() + thread_block::thread_rank();
    }
    HEDDLE_DEVICE dim3 dim_clusters() { return __clusterGridDimInClusters(); }
    HEDDLE_DEVICE dim3 cluster_index() { return __clusterIdx(); }
    HEDDLE_DEVICE unsigned long long num_clusters() { return num_blocks() / __clusterSizeInBlocks(); }
    HEDDLE_DEVICE unsigned long long cluster_rank() {
        dim3 at = cluster_index(), count = dim_clusters();
        return (1ull * at.z * count.y + at.y) * count.x + at.x;
    }
    HEDDLE_DEVICE dim3 group_dim() { return gridDim; }
    HEDDLE_DEVICE dim3 dim_blocks() { return gridDim; }
    HEDDLE_DEVICE dim3 block_index() { return blockIdx; }
    HEDDLE_DEVICE dim3 dim_threads() {
        return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
    }
    HEDDLE_DEVICE dim3 thread_index() {
        return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                    blockIdx.z * blockDim.z + threadIdx.z);
    }
};

namespace details {

/* What groups within a warp share. _Group maps between its ranks and the warp's lanes. */
template <class _Group> class warp_group : public thread_group {
  public:
    HEDDLE_METHOD warp_group(mask lanes, unsigned rank, unsigned count)
        : thread_group(lanes), __meta_rank(rank), __meta_size(count) {}
    HEDDLE_METHOD void sync() const { __syncwarp(__lanes); }
    HEDDLE_METHOD unsigned meta_group_rank() const { return __meta_rank; }
    HEDDLE_METHOD unsigned meta_group_size() const { return __meta_size; }

    template <class _T> HEDDLE_METHOD _T shfl(_T value, unsigned rank) const {
        words<_T>::shuffle(__lanes, value, self().__source_lane(rank));
        return value;
    }
    template <class _T> HEDDLE_METHOD _T shfl_up(_T value, unsigned distance) const {
        unsigned rank = self().thread_rank();
        return shfl(value, rank < distance ? rank : rank - distance);
    }
    template <class _T> HEDDLE_METHOD _T shfl_down(_T value, unsigned distance) const {
        unsigned rank = self().thread_rank();
        return shfl(value, rank + distance < self().size() ? rank + distance : rank);
    }
    HEDDLE_METHOD int any(int predicate) const { return __any_sync(__lanes, predicate); }
    HEDDLE_METHOD int all(int predicate) const { return __all_sync(__lanes, predicate); }
    HEDDLE_METHOD mask ballot(int predicate) const { return self().__ranks_of(__ballot_sync(__lanes, predicate)); }
    template <class _T> HEDDLE_METHOD mask match_any(_T value) const {
        return self().__ranks_of(__match_any_sync(__lanes, value));
    }
    template <class _T> HEDDLE_METHOD mask match_all(_T value, int &all_same) const {
        return self().__ranks_of(__match_all_sync(__lanes, value, &all_same));
    }

  private:
    HEDDLE_METHOD const _Group &self() const { return static_cast<const _Group &>(*this); }
    unsigned __meta_rank, __meta_size;
};

/* A tile within a warp. */
template <unsigned _Size, bool = (_Size > HEDDLE_WARP_SIZE)> class tile : public warp_group<tile<_Size>> {
  public:
    HEDDLE_METHOD tile(unsigned rank, unsigned count) : warp_group<tile>(tile_lanes(_Size), rank, count) {}
    HEDDLE_DEVICE constexpr unsigned size() { return _Size; }
    HEDDLE_DEVICE unsigned thread_rank() { return rank_in_block() % _Size; }
    template <class _T> HEDDLE_METHOD _T shfl_xor(_T value, unsigned bits) const {
        return this->shfl(value, thread_rank() ^ bits);
    }
    HEDDLE_DEVICE unsigned __lane_of(unsigned rank) { return (lane() & ~(_Size - 1)) + rank; }
    HEDDLE_DEVICE unsigned __source_lane(unsigned rank) { return __lane_of(rank % _Size); }
    HEDDLE_METHOD mask __ranks_of(mask lanes) const { return (lanes & this->__lanes) >> __lane_of(0); }
};

/* A tile of several warps, which talk through shared memory. */
template <unsigned _Size> class tile<_Size, true> : public thread_group {
  public:
    HEDDLE_METHOD tile(unsigned rank, unsigned count) : thread_group(0, _Size), __meta_rank(rank), __meta_size(count) {}
    HEDDLE_DEVICE void sync() { sync_tile(_Size); }
    HEDDLE_DEVICE constexpr unsigned size() { return _Size; }
    HEDDLE_DEVICE unsigned thread_rank() { return rank_in_block() % _Size; }
    HEDDLE_METHOD unsigned meta_group_rank() const { return __meta_rank; }
    HEDDLE_METHOD unsigned meta_group_size() const { return __meta_size; }

    /* Each run of as many lanes as the tile has warps gets the values that lane `source` of those warps offers. */
    typedef tile<_Size / HEDDLE_WARP_SIZE> __warps;
    template <class _T> HEDDLE_DEVICE _T __gather(_T value, unsigned source) {
        __shared__ __align__(16) char tile_exchange[1024 / warpSize * sizeof(_T)];
        _T *slots = (_T *)tile_exchange + (rank_in_block() - thread_rank()) / warpSize;
        if (lane() == source) slots[thread_rank() / warpSize] = value;
        sync();
        _T result = slots[__warps::thread_rank()];
        sync();
        return result;
    }

    template <class _T> HEDDLE_DEVICE _T shfl(_T value, unsigned rank) {
        return __warps(0, 1).shfl(__gather(value, rank % warpSize), rank / warpSize);
    }
    HEDDLE_DEVICE int any(int predicate) { return __any_sync(~(mask)0, __gather(__any_sync(~(mask)0, predicate), 0)); }
    HEDDLE_DEVICE int all(int predicate) { return !any(!predicate); }

  private:
    unsigned __meta_rank, __meta_size;
};

} // namespace details

class coalesced_group : public details::warp_group<coalesced_group> {
  public:
    HEDDLE_METHOD explicit coalesced_group(details::mask lanes, unsigned rank = 0, unsigned count = 1)
        : warp_group(lanes, rank, count) {}
    HEDDLE_METHOD unsigned size() const { return details::count(__lanes); }
    HEDDLE_METHOD unsigned __lane_of(unsigned rank) const {
        unsigned low = __popc((unsigned)__lanes);
        if (warpSize == 32 || rank < low) return __fns((unsigned)__lanes, 0, rank + 1);
        return 32 + __fns((unsigned)((unsigned long long)__lanes >> 32), 0, rank - low + 1);
    }
    /* As on a GPU, only a whole warp wraps a rank. Any other group takes one that it lacks as the warp's last lane. */
    HEDDLE_METHOD unsigned __source_lane(unsigned rank) const {
        return rank < size() ? __lane_of(rank) : (int)size() == warpSize ? rank % warpSize : warpSize - 1;
    }
    HEDDLE_METHOD details::mask __ranks_of(details::mask lanes) const {
        details::mask ranks = 0;
        for (details::mask left = __lanes, bit = 1; left; left &= left - 1, bit <<= 1)
            ranks |= lanes & left & -left ? bit : 0;
        return ranks;
    }
};

/* The parent's type is only part of the name. */
template <unsigned _Size, class _Parent = void> class thread_block_tile : public thread_block_tile<_Size, void> {
  public:
    HEDDLE_METHOD thread_block_tile(const thread_block_tile<_Size, void> &tile)
        : thread_block_tile<_Size, void>(tile) {}
};

template <unsigned _Size> class thread_block_tile<_Size, void> : public details::tile<_Size> {
    static_assert(_Size && !(_Size & (_Size - 1)) && _Size <= 1024, "a tile's size must be a power of two, up to 1024");

  public:
    HEDDLE_METHOD thread_block_tile(unsigned rank, unsigned count) : details::tile<_Size>(rank, count) {}
    HEDDLE_DEVICE constexpr unsigned num_threads() { return _Size; }
};

template <unsigned _Size> HEDDLE_DEVICE thread_block this_thread_block(block_tile_memory<_Size> &) {
    return thread_block();
}
HEDDLE_DEVICE thread_block this_thread_block() { return thread_block(); }
HEDDLE_DEVICE cluster_group this_cluster() { return cluster_group(); }
HEDDLE_DEVICE grid_group this_grid() { return grid_group(); }
HEDDLE_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
HEDDLE_DEVICE thread_block_tile<1> this_thread() { return {0, 1}; }

template <unsigned _Size, class _Parent>
HEDDLE_DEVICE thread_block_tile<_Size, _Parent> tiled_partition(const _Parent &parent) {
    return thread_block_tile<_Size>(parent.thread_rank() / _Size, (parent.size() + _Size - 1) / _Size);
}

HEDDLE_DEVICE coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
    unsigned tile = parent.thread_rank() / size;
    details::mask lanes = parent.__lanes ? __match_any_sync(parent.__lanes, tile) : details::tile_lanes(size);
    return coalesced_group(lanes, tile, (parent.size() + size - 1) / size);
}

template <class _Parent, class _Label>
HEDDLE_DEVICE coalesced_group labeled_partition(const _Parent &parent, _Label label) {
    details::mask lanes = __match_any_sync(parent.__lanes, (unsigned long long)label), first = lanes & -lanes;
    details::mask leaders =
        __ballot_sync(parent.__lanes, first == (details::mask)1 << details::lane()) & parent.__lanes;
    return coalesced_group(lanes, details::count(leaders & (first - 1)), details::count(leaders));
}

template <class _Parent> HEDDLE_DEVICE coalesced_group binary_partition(const _Parent &parent, bool side) {
    details::mask lanes = __match_any_sync(parent.__lanes, (int)side);
    bool splits = lanes != parent.__lanes;
    return coalesced_group(lanes, splits && side, 1 + splits);
}

template <class _Group> HEDDLE_DEVICE void sync(const _Group &group) { group.sync(); }
template <class _Group> HEDDLE_DEVICE void synchronize(const _Group &group) { group.sync(); }
template <class _Group> HEDDLE_DEVICE auto thread_rank(const _Group &group) -> decltype(group.thread_rank()) {
    return group.thread_rank();
}
template <class _Group> HEDDLE_DEVICE auto group_size(const _Group &group) -> decltype(group.size()) {
    return group.size();
}

template <class _Group, class _Function, class... _Arguments>
HEDDLE_DEVICE void invoke_one(const _Group &group, _Function &&function, _Arguments &&...arguments) {
    if (!group.thread_rank()) function(static_cast<_Arguments &&>(arguments)...);
}
template <class _Group, class _Function, class... _Arguments>
HEDDLE_DEVICE auto invoke_one_broadcast(const _Group &group, _Function &&function, _Arguments &&...arguments)
    -> decltype(function(static_cast<_Arguments &&>(arguments)...)) {
    decltype(function(static_cast<_Arguments &&>(arguments)...)) result = {};
    if (!group.thread_rank()) result = function(static_cast<_Arguments &&>(arguments)...);
    return group.shfl(result, 0);
}

} // namespace cooperative_groups
#endif

#endif
