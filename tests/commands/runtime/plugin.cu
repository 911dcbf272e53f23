// A library for loader.c. VALUE tells two builds apart.
#include <cstdio>

__device__ int value = VALUE;
__global__ void store(int *out) { *out = value; }

static struct Scratch {
    int *memory;
    ~Scratch() { cudaFree(memory); }
} scratch;

extern "C" int compute() {
    if (!scratch.memory) cudaMallocManaged(&scratch.memory, sizeof(int));
    store<<<1, 1>>>(scratch.memory);
    cudaDeviceSynchronize();
    return *scratch.memory;
}

extern "C" void *allocate() {
    void *memory;
#if VALUE == 1
    cudaMalloc(&memory, 4); // first
#else
    cudaMalloc(&memory, 4); // second
#endif
    return memory;
}

extern "C" void release(void *memory) { cudaFree(memory); }
