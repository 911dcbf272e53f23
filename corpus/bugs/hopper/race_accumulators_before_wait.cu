// flags: -arch=sm_90a
// The accumulators of a wgmma are stored after its commit, but before its wait.
// cpu-only
#include <cstdint>
#include <cuda_runtime.h>

__device__ unsigned sh(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }

__global__ void ones(int *out) {
    __shared__ alignas(128) unsigned tile[512];
    for (int i = threadIdx.x; i < 512; i += 128) tile[i] = 0x3c003c00;
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    float d[4] = {};
    uint64_t operand = sh(tile) >> 4 | 8ull << 16 | 16ull << 32;
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;" // expect: data-race
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(operand));
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
#ifdef FIXED
    asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) :: "memory");
#endif
    for (int i = 0; i < 4; i++) out[4 * threadIdx.x + i] = d[i]; // expect: data-race
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
}

int main() {
    int *out, got[512], wrong = 0;
    cudaMalloc(&out, sizeof got);
    ones<<<1, 128>>>(out);
    cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 512; i++) wrong |= got[i] != 16;
    return cudaFree(out) || wrong;
}
