// Asynchronous copies. With an argument, each kernel makes one mistake, on the line that is marked.
#include <cooperative_groups/memcpy_async.h>
#include <cstdio>
#include <cuda/pipeline>

namespace cg = cooperative_groups;
constexpr int B = 64, ROWS = 9;
#define T threadIdx.x
#define KERNEL(name) __global__ void name(int *in, int *out, bool bug)

// `in` counts from 0.
__device__ void expect(int *out, int got, int wanted) { out[blockIdx.x * B + T] |= got != wanted; }
__device__ void fetch(int *to, const int *from) { __pipeline_memcpy_async(to, from, 4); }

KERNEL(own_element) {
    __shared__ int tile[B];
    fetch(&tile[T], &in[T]);
    if (!bug) __pipeline_commit();
    __pipeline_wait_prior(0);
    expect(out, tile[T], T); // in flight
}

KERNEL(barrier_before_wait) {
    __shared__ int tile[B];
    __pipeline_memcpy_async(&tile[T], &in[T], 4); // races
    __pipeline_commit();
    __syncthreads();
    __pipeline_wait_prior(0);
    if (!bug) __syncthreads();
    expect(out, tile[T ^ 1], T ^ 1);
}

KERNEL(last_stage) {
    __shared__ int tile[3][B];
    for (int row = 0; row < 2; row++) fetch(&tile[row][T], &in[row * B + T]), __pipeline_commit();
    for (int row = 0; row < ROWS; row++) {
        __pipeline_wait_prior(1);
        __syncthreads();
        if (row + 2 < ROWS) fetch(&tile[(row + 2) % 3][T], &in[(row + 2) * B + T]);
        if (row + 2 < ROWS || !bug) __pipeline_commit();
        expect(out, tile[row % 3][B - 1 - T], row * B + B - 1 - T); // in flight
    }
}

KERNEL(only_one_waits) {
    __shared__ int tile[B];
    fetch(&tile[T], &in[T]);
    if (T == 0 || !bug) asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
    expect(out, tile[5], 5); // in flight
}

KERNEL(producers_return) {
    __shared__ int tile[32];
    if (T >= 32) {
        fetch(&tile[T - 32], &in[T]);
        if (!bug) asm volatile("cp.async.wait_all;" ::: "memory");
        return;
    }
    __syncthreads();
    expect(out, tile[T], T + 32); // in flight
}

KERNEL(reused_for_output) {
    __shared__ int tile[B];
    fetch(&tile[T], &in[T]);
    __pipeline_commit();
    __pipeline_wait_prior(bug);
    __syncthreads();
    tile[T] = -1; // in flight
}

KERNEL(source_changed) {
    __shared__ int tile[B];
    int *own = &out[blockIdx.x * B + T];
    fetch(&tile[T], own);
    __pipeline_commit();
    if (!bug) __pipeline_wait_prior(0);
    *own = 1; // in flight
    __pipeline_wait_prior(0);
    *own = tile[T];
}

KERNEL(cut_short) {
    __shared__ __align__(16) int tile[B][4];
    unsigned to = __cvta_generic_to_shared(tile[T]);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(in + 4 * T), "r"(T % 5 * 4) : "memory");
    if (!bug) asm volatile("cp.async.wait_all;" ::: "memory");
    expect(out, tile[T][2], T % 5 > 2 ? 4 * T + 2 : 0); // in flight
}

KERNEL(group_stages) {
    __shared__ int tile[2][B];
    auto block = cg::this_thread_block();
    cg::memcpy_async(block, tile[0], in, sizeof tile[0]);
    cg::memcpy_async(block, tile[1], B, in + B + 1, B);
    cg::wait_prior<1>(block);
    expect(out, tile[0][T], T);
    if (!bug) cg::wait(block);
    expect(out, tile[1][T], B + 1 + T); // in flight
}

KERNEL(thread_pipeline) {
    __shared__ int tile[2][B];
    auto pipe = cuda::make_pipeline();
    for (int row = 0; row < 2; row++) {
        pipe.producer_acquire();
        cuda::memcpy_async(&tile[row][T], &in[row * B + T], sizeof(int), pipe);
        pipe.producer_commit();
    }
    pipe.consumer_wait();
    expect(out, tile[0][T], T);
    pipe.consumer_release();
    if (!bug) pipe.consumer_wait();
    expect(out, tile[1][T], B + T); // in flight
}

KERNEL(block_pipeline) {
    __shared__ int tile[2][B];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto block = cg::this_thread_block();
    auto pipe = cuda::make_pipeline(block, &state);
    for (int row = 0, next = 0; row < ROWS; row++) {
        for (; next < ROWS && next < row + 2; next++) {
            pipe.producer_acquire();
            cuda::memcpy_async(block, tile[next % 2], in + next * B, sizeof tile[0], pipe);
            pipe.producer_commit();
        }
        bug ? block.sync() : pipe.consumer_wait();
        expect(out, tile[row % 2][B - 1 - T], row * B + B - 1 - T); // in flight
        pipe.consumer_release();
    }
}

KERNEL(with_barrier) {
    __shared__ int tile[B];
    __shared__ cuda::barrier<cuda::thread_scope_block> ready;
    auto block = cg::this_thread_block();
    if (T == 0) init(&ready, B);
    block.sync();
    cuda::memcpy_async(block, tile, in, sizeof tile, ready);
    bug ? block.sync() : ready.arrive_and_wait();
    expect(out, tile[B - 1 - T], B - 1 - T); // in flight
}

KERNEL(arrival_is_not_tied) {
    __shared__ int tile[B];
    __shared__ __mbarrier_t ready;
    if (T == 0) __mbarrier_init(&ready, B);
    __syncthreads();
    fetch(&tile[T], &in[T]);
    if (!bug) __pipeline_arrive_on(&ready);
    for (auto token = __mbarrier_arrive(&ready); !__mbarrier_test_wait(&ready, token);) {
    }
    expect(out, tile[B - 1 - T], B - 1 - T); // in flight
}

// Right either way: threads fetch one value to one place, and a copy that nobody needs is never waited for.
KERNEL(harmless) {
    __shared__ int scale, spare[B];
    fetch(&scale, &in[7]);
    __pipeline_commit();
    fetch(&spare[T], &in[T]);
    __syncthreads();
    __pipeline_wait_prior(0);
    expect(out, scale, 7);
}

int main(int arguments, char **) {
    int values[(ROWS + 1) * B], *in, *out, wrong = 0;
    for (int i = 0; i < (ROWS + 1) * B; i++) values[i] = i;
    cudaMalloc(&in, sizeof values), cudaMalloc(&out, 2 * B * sizeof(int));
    cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
    for (auto kernel : {own_element, barrier_before_wait, last_stage, only_one_waits, producers_return,
                        reused_for_output, source_changed, cut_short, group_stages, thread_pipeline, block_pipeline,
                        with_barrier, arrival_is_not_tied, harmless}) {
        cudaMemset(out, 0, 2 * B * sizeof(int));
        kernel<<<2, B>>>(in, out, arguments > 1);
        cudaMemcpy(values, out, 2 * B * sizeof(int), cudaMemcpyDeviceToHost);
        for (int i = 0; i < 2 * B; i++) wrong += values[i];
    }
    cudaFree(in), cudaFree(out);
    printf("%d wrong\n", wrong);
}
