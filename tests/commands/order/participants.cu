// Barriers order only those who take part, and shuffles stay within a warp. With an argument, each kernel makes one
// mistake, on the line that is marked.
#include <cooperative_groups.h>
#include <cstdio>
#include <cuda_awbarrier_primitives.h>

namespace cg = cooperative_groups;
constexpr int B = 128;
#define T threadIdx.x
#define KERNEL(name) __global__ void name(int *out, bool bug)
#define MEET(number, threads) asm volatile("bar.sync " #number ", " #threads ";" ::: "memory")
#define ARRIVE(number, threads) asm volatile("bar.arrive " #number ", " #threads ";" ::: "memory")

__device__ void expect(int *out, int got, int wanted) { out[T] |= got != wanted; }
__device__ void await(__mbarrier_t *barrier, __mbarrier_token_t token) {
    while (!__mbarrier_test_wait(barrier, token)) {
    }
}

KERNEL(arrival_learns_nothing) {
    __shared__ int slot[B];
    slot[T] = T; // races
    if (T < 64 && bug) ARRIVE(1, 128);
    if (T >= 64 || !bug) MEET(1, 128);
    expect(out, slot[T ^ 64], T ^ 64);
}

KERNEL(store_after_arrival) {
    __shared__ int slot[64];
    if (T < 64) {
        if (bug) ARRIVE(1, 128);
        slot[T] = T; // races
        if (!bug) ARRIVE(1, 128);
    } else {
        MEET(1, 128);
        expect(out, slot[T - 64], T - 64);
    }
}

// The first pair is long done with the number when the second uses it.
KERNEL(number_used_again) {
    __shared__ int slot[64];
    if (T < 64) {
        slot[T] = T; // races
        MEET(1, 64);
    }
    if (!bug) __syncthreads();
    if (T >= 64) {
        MEET(2, 64);
        MEET(2, 64);
        MEET(1, 64);
        expect(out, slot[T - 64], T - 64);
    }
}

KERNEL(small_tile) {
    __shared__ int slot[B];
    slot[T] = T; // races
    cg::tiled_partition<8>(cg::this_thread_block()).sync();
    int other = T ^ (bug ? 8 : 4);
    expect(out, slot[other], other);
}

KERNEL(large_tile) {
    __shared__ int slot[B];
    slot[T] = T; // races
    cg::tiled_partition<64>(cg::this_thread_block()).sync();
    int other = T ^ (bug ? 64 : 32);
    expect(out, slot[other], other);
}

KERNEL(next_phase) {
    __shared__ int slot[B];
    __shared__ __mbarrier_t barrier;
    if (T == 0) __mbarrier_init(&barrier, B);
    __syncthreads();
    for (int turn = 0; turn < 2; turn++) {
        slot[T] = turn + T; // races
        await(&barrier, __mbarrier_arrive(&barrier));
        if (T == 0) expect(out, slot[B - 1], turn + B - 1);
        if (!bug) await(&barrier, __mbarrier_arrive(&barrier));
    }
}

KERNEL(store_between_arrival_and_wait) {
    __shared__ int slot[B];
    __shared__ __mbarrier_t barrier;
    if (T == 0) __mbarrier_init(&barrier, B);
    __syncthreads();
    if (!bug) slot[T] = T;
    auto token = __mbarrier_arrive(&barrier);
    if (bug) slot[T] = T; // races
    await(&barrier, token);
    expect(out, slot[T ^ 32], T ^ 32);
}

KERNEL(not_a_member) {
    __shared__ int slot[B];
    __shared__ __mbarrier_t barrier;
    if (T == 0) __mbarrier_init(&barrier, 64);
    __syncthreads();
    slot[T] = T; // races
    if (T < 64) return;
    await(&barrier, __mbarrier_arrive(&barrier));
    int other = T ^ (bug ? 64 : 32);
    expect(out, slot[other], other);
}

// The second pair of warps has not seen the flag, and the first pair's barrier does not tell it.
KERNEL(flag_and_numbered_barrier) {
    __shared__ int value;
    __shared__ __mbarrier_t barrier;
    if (T == 0) __mbarrier_init(&barrier, 2);
    __syncthreads();
    if (T == 127) value = 7, __mbarrier_arrive(&barrier); // races
    if (T == 0) await(&barrier, __mbarrier_arrive(&barrier));
    if (T < 64) MEET(1, 64);
    if (T >= 64 && T < 96)
        for (int turn = 0; turn < 8; turn++) MEET(2, 32);
    if (T == (bug ? 64 : 32)) expect(out, value, 7);
}

// One warp fences for another, which it met at a barrier of their own, and a third warp waits for the flag.
KERNEL(fence_for_a_partner) {
    __shared__ int value, flag;
    if (T == 0) flag = 0;
    __syncthreads();
    if (T == (bug ? 96 : 32)) value = 7; // races
    if (T < 64) MEET(1, 64);
    if (T == 0) __threadfence_block(), atomicExch(&flag, 1);
    if (T != 64) return;
    while (!atomicAdd(&flag, 0)) {
    }
    expect(out, value, 7);
}

KERNEL(sum_of_64) {
    int sum = 1;
    for (int delta = bug ? 32 : 16; delta; delta /= 2) sum += __shfl_down_sync(~0u, sum, delta); // too far
    if (T % 32 == 0) expect(out, sum, 32);
}

// Right either way: the step of 32 is dropped, and a source lane wraps.
KERNEL(scan) {
    int sum = 1;
    for (int delta = 1; delta <= 32; delta *= 2) {
        int before = __shfl_up_sync(~0u, sum, delta);
        if (T % 32 >= delta) sum += before;
    }
    expect(out, __shfl_sync(~0u, sum, T + 33), (T + 1) % 32 + 1);
}

int main(int arguments, char **) {
    int values[B], *out, wrong = 0;
    cudaMalloc(&out, sizeof values);
    cudaMemset(out, 0, sizeof values);
    for (auto kernel : {arrival_learns_nothing, store_after_arrival, number_used_again, small_tile, large_tile,
                        next_phase, store_between_arrival_and_wait, not_a_member, flag_and_numbered_barrier, fence_for_a_partner, sum_of_64, scan})
        kernel<<<1, B>>>(out, arguments > 1);
    cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
    for (int value : values) wrong += value;
    cudaFree(out);
    printf("%d wrong\n", wrong);
}
