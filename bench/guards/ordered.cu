// Right kernels whose blocks are ordered by fences, locks and barriers of the grid. Prints the milliseconds of each.
#include "../bench.h"
#include <cooperative_groups.h>

const int N = 1 << 22, THREADS = 256, STEPS = 8;

__device__ unsigned arrivals, lock;

__device__ int block_sum(int value)
{
    __shared__ int sums[THREADS];
    sums[threadIdx.x] = value;
    __syncthreads();
    for (int half = THREADS / 2; half; half /= 2) {
        if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
        __syncthreads();
    }
    return sums[0];
}

__device__ int sum_of_share(const int *in)
{
    int sum = 0;
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < N; i += gridDim.x * THREADS) sum += in[i];
    return block_sum(sum);
}

__global__ void last_block(int *in, int *out, int *partial)
{
    __shared__ bool is_last;
    int sum = sum_of_share(in);
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = sum;
        __threadfence();
        is_last = atomicInc(&arrivals, gridDim.x - 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (!is_last) return;
    sum = 0;
    for (int i = threadIdx.x; i < gridDim.x; i += THREADS) sum += partial[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0) *out = sum;
}

__global__ void spin_lock(int *in, int *out, int *total)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    int sum = block_sum(out[i] = in[i] * 3);
    if (threadIdx.x) return;
    while (atomicCAS(&lock, 0, 1)) {}
    __threadfence();
    *total += sum;
    __threadfence();
    atomicExch(&lock, 0);
}

// Each block adds the total of those before it. `chain` has their totals, and then their flags.
__global__ void look_back(int *in, int *out, int *chain)
{
    __shared__ int before;
    int i = blockIdx.x * THREADS + threadIdx.x, sum = block_sum(in[i]), *flags = chain + gridDim.x;
    if (threadIdx.x == 0) {
        while (blockIdx.x && !atomicAdd(&flags[blockIdx.x - 1], 0)) {}
        before = blockIdx.x ? chain[blockIdx.x - 1] : 0;
        chain[blockIdx.x] = before + sum;
        __threadfence();
        atomicExch(&flags[blockIdx.x], 1);
    }
    __syncthreads();
    out[i] = in[i] + before;
}

__global__ void grid_barrier(int *a, int *b, int *)
{
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    for (int step = 0; step < STEPS; step++) {
        int *from = step % 2 ? b : a, *to = step % 2 ? a : b;
        for (int i = grid.thread_rank(); i < N / STEPS; i += grid.size())
            to[i] = i && i + 1 < N / STEPS ? (from[i - 1] + from[i] + from[i + 1]) / 3 : 0;
        grid.sync();
    }
}

static void measure(const char *name, void (*kernel)(int *, int *, int *), int blocks, int **buffers)
{
    void *arguments[] = {&buffers[0], &buffers[1], &buffers[2]};
    double best = INFINITY;
    for (int turn = 0; turn <= DEFAULT_REPS; turn++) {
        CHECK(cudaMemset(buffers[2], 0, 2 * blocks * sizeof(int)));
        CHECK(cudaDeviceSynchronize());
        double start = now_ms();
        if (kernel == grid_barrier)
            CHECK(cudaLaunchCooperativeKernel((void *)kernel, blocks, THREADS, arguments));
        else
            CHECK(cudaLaunchKernel((void *)kernel, blocks, THREADS, arguments));
        CHECK(cudaDeviceSynchronize());
        best = fmin(best, now_ms() - start);
    }
    printf("%s %.3f\n", name, best);
}

int main(int argc, char **argv)
{
    Buffer host = new_buffer(N * sizeof(int));
    for (int i = 0; i < N; i++) ((int *)host.data)[i] = i % 7;
    int *buffers[] = {device_copy<int>(host), device_copy<int>(host), device_alloc<int>(host)};
    struct {
        const char *name;
        void (*kernel)(int *, int *, int *);
        int blocks;
    } cases[] = {{"last_block", last_block, 64},
                 {"spin_lock", spin_lock, N / THREADS},
                 {"look_back", look_back, N / THREADS},
                 {"grid_barrier", grid_barrier, 64}};
    for (auto each : cases)
        if (argc < 2 || !strcmp(argv[1], each.name)) measure(each.name, each.kernel, each.blocks, buffers);
    for (int *buffer : buffers) CHECK(cudaFree(buffer));
    free(host.data);
}
