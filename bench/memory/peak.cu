// Peak memory of the process, to compare with and without checks: peak.cu in-place | contended | bytes | launches [COUNT]
#include <cstdio>
#include <cstring>
#include <sys/resource.h>

__global__ void increment(int *v, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i]++;
}

// Two blocks store one value to each element: no race, but only the exact detector can tell.
__global__ void agree(int *v, int n) { v[(blockIdx.x * blockDim.x + threadIdx.x) % n] = 1; }

// Bytes in place, at indices that no proof can know.
__global__ void add_bytes(unsigned char *v, const int *zero) { v[(blockIdx.x * blockDim.x + threadIdx.x) ^ *zero]++; }

int main(int argc, char **argv) {
    const char *what = argc > 1 ? argv[1] : "in-place";
    const bool many = !strcmp(what, "launches");
    const int n = many ? 1024 : 1 << 26, launches = !many ? 2 : argc > 2 ? atoi(argv[2]) : 100000;
    int *v, *zero, first = 0;
    size_t free_before, free_after, total;
    if (cudaMemGetInfo(&free_before, &total)) return 2;
    if (cudaMalloc(&v, n * sizeof(int)) || cudaMemset(v, 0, n * sizeof(int))) return 2;
    if (cudaMalloc(&zero, sizeof(int)) || cudaMemset(zero, 0, sizeof(int))) return 2;
    for (int i = 0; i < launches; i++) {
        if (!strcmp(what, "contended")) agree<<<2 * n / 256, 256>>>(v, n);
        else if (!strcmp(what, "bytes")) add_bytes<<<n / 64, 256>>>((unsigned char *)v, zero);
        else increment<<<n / 256, 256>>>(v, n);
    }
    if (cudaMemcpy(&first, v, sizeof first, cudaMemcpyDeviceToHost) || cudaMemGetInfo(&free_after, &total)) return 2;
    if (cudaFree(v) || cudaFree(zero) || !first) return 2;
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%s: device %.0f MiB, peak %.0f MiB, taken from the device %.0f MiB\n", what, n * sizeof(int) / 1048576.0,
           usage.ru_maxrss / 1024.0, (free_before - free_after) / 1048576.0);
}
