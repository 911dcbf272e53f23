// Algorithms whose own code has harmless races or reads garbage, and then two wrong calls.
#include <cstdio>
#include <cub/device/device_run_length_encode.cuh>
#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/set_operations.h>
#include <thrust/unique.h>

struct Padded {
    char key;
    double value;
    __host__ __device__ bool operator==(const Padded &other) const { return key == other.key; }
};

constexpr int N = 2000;
__managed__ Padded items[N];
__managed__ int numbers[N + 1], halves[N], out[N], lengths[N], runs;

int main() {
    memset(items, 0x55, sizeof items);
    for (int i = 0; i < N; i++) items[i].key = i < N / 2 ? i : i / 2, numbers[i] = i, halves[i] = i / 2;
    long kept = thrust::unique(thrust::device, items, items + N) - items;
    long common = thrust::set_intersection(thrust::device, halves, halves + N, halves, halves + N, out) - out;

    size_t bytes;
    int *scratch;
    cub::DeviceRunLengthEncode::NonTrivialRuns(nullptr, bytes, halves, out, lengths, &runs, N);
    cudaMalloc(&scratch, bytes);
    cub::DeviceRunLengthEncode::NonTrivialRuns(scratch, bytes, halves, out, lengths, &runs, N);
    cudaFree(scratch);
    printf("%ld %ld %d\n", kept, common, runs);

    thrust::inclusive_scan(thrust::device, numbers, numbers + N, numbers + 1); // overlaps
    cudaMalloc(&scratch, N * sizeof(int));
    thrust::inclusive_scan(thrust::device, scratch, scratch + N, out); // unwritten
    cudaFree(scratch);
}
