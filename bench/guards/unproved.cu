// Kernels whose accesses no proof covers, so that checks cost what their guards do. Prints the milliseconds of each.
// The last needs no guards as long as its division is proved.
#include "../bench.h"

const int N = 1 << 23, WIDTH = 1000;

__global__ void scatter(const int *keys, int *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[keys[i]] = i;
}

__global__ void count(const int *keys, int *bins)
{
    atomicAdd(&bins[keys[blockIdx.x * blockDim.x + threadIdx.x] % WIDTH], 1);
}

__global__ void by_row_and_column(const int *keys, int *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, row = i / WIDTH, column = i % WIDTH;
    if (row < N / WIDTH) out[row * WIDTH + column] = keys[i] + keys[column];
}

static void measure(const char *name, void (*kernel)(const int *, int *), const int *keys, int *out)
{
    double best = INFINITY;
    for (int turn = 0; turn <= DEFAULT_REPS; turn++) {
        double start = now_ms();
        kernel<<<N / 256, 256>>>(keys, out);
        CHECK(cudaDeviceSynchronize());
        best = fmin(best, now_ms() - start);
    }
    printf("%s %.3f\n", name, best);
}

int main()
{
    Buffer host = new_buffer(N * sizeof(int));
    for (unsigned i = 0; i < N; i++) ((int *)host.data)[i] = (i & ~4095) | (i * 1237 & 4095); // each index once
    int *keys = device_copy<int>(host), *out = device_alloc<int>(host);
    measure("scatter", scatter, keys, out);
    measure("count", count, keys, out);
    measure("by_row_and_column", by_row_and_column, keys, out);
    CHECK(cudaMemcpy(host.data, out, host.bytes, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(keys));
    CHECK(cudaFree(out));
    free(host.data);
}
