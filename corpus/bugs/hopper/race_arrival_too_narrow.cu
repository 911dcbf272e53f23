// flags: -arch=sm_90a
// A block stores into its neighbour and arrives there with the default scope, which is only its own block.
// cpu-only
#include <cstdint>
#include <cuda_runtime.h>

__device__ unsigned sh(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }

__global__ void __cluster_dims__(2) swap(int *out) {
    __shared__ int inbox;
    __shared__ uint64_t full;
    unsigned its_inbox, its_full;
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" :: "r"(sh(&full)) : "memory");
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(its_inbox) : "r"(sh(&inbox)), "r"(blockIdx.x ^ 1));
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(its_full) : "r"(sh(&full)), "r"(blockIdx.x ^ 1));
    asm volatile("st.shared::cluster.u32 [%0], %1;" :: "r"(its_inbox), "r"(blockIdx.x) : "memory"); // expect: data-race
#ifdef FIXED
    asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" :: "r"(its_full) : "memory");
#else
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" :: "r"(its_full) : "memory");
#endif
    asm volatile("{ .reg .pred p; Again: mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%0], 0; @!p bra Again; }"
                 :: "r"(sh(&full)) : "memory");
    out[blockIdx.x] = inbox; // expect: data-race
}

int main() {
    int *out, got[2], wrong = 0;
    cudaMalloc(&out, sizeof got);
    swap<<<2, 1>>>(out);
    cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 2; i++) wrong |= got[i] != 1 - i;
    return cudaFree(out) || wrong;
}
