// Goes to one of the limits, which the first argument names. The second is how far.
#include <cstdio>
#include <cuda.h>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

__device__ __noinline__ int descend(int depth) { return depth ? descend(depth - 1) % 1000 + 1 : 0; }
__global__ void recurse(int *out, int depth) { *out = descend(depth); }
__global__ void shout() {
    for (int i = 0; i < 1024; i++) printf("%1023d\n", i);
}
__global__ void take_heap(int *out, size_t bytes) {
    void *block = malloc(bytes);
    *out = block != nullptr;
    free(block);
}
__global__ void bump(int *values, size_t count) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += 1 << 16) values[i + values[i] % 1] += 1;
}

static void finish(int *result) {
    cudaError_t status = cudaDeviceSynchronize();
    status ? printf("%s", cudaGetErrorName(status)) : printf("%d", *result);
}

// Takes all the memory that there is, and changes it in a kernel, which is what costs the checks most.
static void exhaust(size_t piece) {
    size_t left, total, taken = 0;
    cudaMemGetInfo(&left, &total);
    std::vector<int *> pieces;
    cudaError_t status;
    for (int *memory; !(status = cudaMalloc(&memory, piece)); taken += piece) {
        pieces.push_back(memory);
        cudaMemset(memory, 0, piece);
        if (piece >> 20) bump<<<256, 256>>>(memory, piece / sizeof(int));
    }
    int last = 0;
    cudaMemcpy(&last, pieces.back(), sizeof last, cudaMemcpyDeviceToHost);
    for (int *memory : pieces) cudaFree(memory);
    printf("%s %d %zu %zu %zu", cudaGetErrorName(status), last, taken, left, total);
}

static void run_ptx(const char *path, int *result) {
    std::stringstream text;
    text << std::ifstream(path).rdbuf();
    CUmodule module;
    CUfunction kernel;
    void *arguments[] = {&result};
    const char *name;
    CUresult status = cuModuleLoadData(&module, text.str().c_str());
    if (!status) status = cuModuleGetFunction(&kernel, module, "k");
    if (!status) status = cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, arguments, nullptr);
    cuGetErrorName(status, &name);
    status ? (void)printf("%s", name) : finish(result);
}

int main(int count, char **words) {
    std::string limit = words[1];
    size_t amount = strtoull(words[2], nullptr, 10);
    int *result;
    if (cudaError_t status = cudaMallocHost(&result, sizeof(int))) return printf("%s", cudaGetErrorName(status)), 0;
    if (count > 3 && cudaDeviceSetLimit(limit == "stack" ? cudaLimitStackSize : cudaLimitMallocHeapSize, atoi(words[3])))
        return printf("%s", cudaGetErrorName(cudaGetLastError())), 0;
    if (limit == "stack") recurse<<<1, 1>>>(result, amount), finish(result);
    if (limit == "heap") take_heap<<<1, 1>>>(result, amount), finish(result);
    if (limit == "printf") shout<<<amount, 1>>>(), cudaDeviceSynchronize();
    if (limit == "memory") exhaust(amount);
    if (limit == "ptx") run_ptx(words[2], result);
}
