// A vector that grows in place and then moves. With an argument, it makes one mistake of each kind.
#include "expect.h"

#include <cuda.h>

__global__ void count_up(int *to, size_t from, size_t end) {
    size_t i = from + blockIdx.x * blockDim.x + threadIdx.x;
    if (i < end) to[i] = i; // beyond
}

__global__ void add(const int *all, size_t first, size_t second, int *sum) {
    *sum = all[first] + all[second]; // unwritten or unmapped
}

static int sum_of(CUdeviceptr all, size_t first, size_t second) {
    int *result, sum = 0;
    OK(cudaMalloc(&result, sizeof sum));
    add<<<1, 1>>>((int *)all, first, second, result);
    OK(cudaMemcpy(&sum, result, sizeof sum, cudaMemcpyDeviceToHost));
    OK(cudaFree(result));
    return sum;
}

int main(int argc, char **argv) {
    char mistake = argc > 1 ? *argv[1] : 0;
    CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED};
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle parts[2], found;
    CUdeviceptr first, second;
    size_t step, free_before, free_after, total;
    int is_supported = 0;
    OK(cudaMemGetInfo(&free_before, &total));
    OK(cuDeviceGetAttribute(&is_supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 0));
    EXPECT(is_supported);
    OK(cuMemGetAllocationGranularity(&step, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    GIVES(cuMemCreate(&found, step + 1, &properties, 0), CUDA_ERROR_INVALID_VALUE);
    OK(cuMemAddressReserve(&first, 32ULL << 30, 0, 0, 0));

    size_t n = step / sizeof(int);
    for (size_t i = 0; i < 2; i++) {
        OK(cuMemCreate(&parts[i], step, &properties, 0));
        OK(cuMemMap(first + i * step, step, 0, parts[i], 0));
        OK(cuMemSetAccess(first + i * step, step, &access, 1));
        count_up<<<n / 256 + 1, 256>>>((int *)first, i * n, i ? n + 10 : n + (mistake == 'b'));
    }
    EXPECT(sum_of(first, n - 1, n + 9) == 2 * n + 8);
    GIVES(cuMemMap(first, step, 0, parts[1], 0), CUDA_ERROR_INVALID_VALUE);
    OK(cuMemRetainAllocationHandle(&found, (void *)(first + step + 4)));
    EXPECT(found == parts[1]);
    OK(cuMemRelease(found));
    OK(cuMemUnmap(first, 2 * step));
    if (mistake == 'f') sum_of(first, 0, 1);

    OK(cuMemAddressReserve(&second, 2 * step, 0, 0, 0));
    for (size_t i = 0; i < 2; i++) {
        OK(cuMemMap(second + i * step, step, 0, parts[1 - i], 0));
        OK(cuMemRelease(parts[1 - i]));
    }
    OK(cuMemSetAccess(second, 2 * step, &access, 1));
    EXPECT(sum_of(second, 3, n + 5) == n + 8);
    if (mistake == 'u') sum_of(second, 9, 10);
    OK(cuMemUnmap(second, 2 * step));
    OK(cuMemAddressFree(second, 2 * step));
    OK(cuMemAddressFree(first, 32ULL << 30));
    OK(cudaMemGetInfo(&free_after, &total));
    EXPECT(free_after == free_before);
    return conclude();
}
