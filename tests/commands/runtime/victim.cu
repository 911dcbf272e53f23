// Uses each kind of memory, and stops at the first call that fails. With an argument, it also overruns a buffer.
#include <cstdio>

enum { N = 1 << 14, LARGE = 2 << 20 };

#define OK(call)                                                                                                       \
    if (cudaError_t status = (call)) return puts(cudaGetErrorName(status)), 3

__device__ int bias = 2;

__global__ void gather(const int *keys, int *sums) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&sums[keys[i]], bias); // gather
    if (i == 0) printf("%s ", "kernel");
}

int main(int words, char **) {
    int *keys, *pinned, *sums;
    cudaStream_t stream;
    cudaEvent_t done;
    OK(cudaMalloc(&keys, LARGE));
    OK(cudaMallocHost(&pinned, N * sizeof(int)));
    OK(cudaMallocManaged(&sums, 2 * sizeof(int)));
    OK(cudaStreamCreate(&stream));
    OK(cudaEventCreate(&done));
    for (int i = 0; i < N; i++) pinned[i] = i % 2;
    if (words > 1) pinned[0] = 2;
    sums[0] = sums[1] = 0;
    OK(cudaMemcpyAsync(keys, pinned, N * sizeof(int), cudaMemcpyDefault, stream));
    gather<<<N / 256, 256, 0, stream>>>(keys, sums);
    OK(cudaGetLastError());
    OK(cudaEventRecord(done, stream));
    OK(cudaEventSynchronize(done));
    printf("%d ", sums[1]);
    OK(cudaFree(keys));
    OK(cudaFreeHost(pinned));
    OK(cudaFree(sums));
}
