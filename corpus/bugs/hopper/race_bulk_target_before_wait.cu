// flags: -arch=sm_90a
// The block reads what a bulk store writes, after a wait that covers only the reads of that store.
// cpu-only
#include <cstdint>
#include <cuda_runtime.h>

__device__ unsigned sh(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }

__global__ void mirror(int *out) {
    __shared__ alignas(16) int tile[64];
    int t = threadIdx.x;
    tile[t] = t;
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    if (t == 0) {
        asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 256;" :: "l"(out), "r"(sh(tile)) : "memory"); // expect: data-race
        asm volatile("cp.async.bulk.commit_group;" ::: "memory");
#ifdef FIXED
        asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
#else
        asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
#endif
    }
    __syncthreads();
    out[64 + t] = out[t] + 64; // expect: data-race
}

int main() {
    int *out, got[128], wrong = 0;
    cudaMalloc(&out, sizeof got);
    mirror<<<1, 64>>>(out);
    cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 128; i++) wrong |= got[i] != i;
    return cudaFree(out) || wrong;
}
