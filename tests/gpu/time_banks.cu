// Times shared-memory accesses on a real GPU: nvcc -arch=native time_banks.cu && ./a.out < patterns
// A pattern is a line: `ld` or `st`, the bytes, and each lane's element (-1: inactive). It is printed after its cycles.
#include <cstdio>

constexpr int WARPS = 32, TURNS = 32, UNROLLED = 16;

struct Pattern {
    int element[32];
};

template <int bytes, bool stores> __device__ unsigned access(unsigned at) {
    unsigned a = 0, b, c, d;
    if (stores && bytes == 4) asm volatile("st.volatile.shared.b32 [%0], %0;" ::"r"(at));
    if (stores && bytes == 8) asm volatile("st.volatile.shared.v2.b32 [%0], {%0, %0};" ::"r"(at));
    if (stores && bytes == 16) asm volatile("st.volatile.shared.v4.b32 [%0], {%0, %0, %0, %0};" ::"r"(at));
    if (!stores && bytes == 4) asm volatile("ld.volatile.shared.b32 %0, [%1];" : "=r"(a) : "r"(at));
    if (!stores && bytes == 8) asm volatile("ld.volatile.shared.v2.b32 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : "r"(at));
    if (!stores && bytes == 16)
        asm volatile("ld.volatile.shared.v4.b32 {%0, %1, %2, %3}, [%4];" : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "r"(at));
    return a;
}

template <int bytes, bool stores> __global__ void __launch_bounds__(1024) repeat(Pattern pattern, long long *out) {
    __shared__ __align__(128) char memory[32768];
    int element = pattern.element[threadIdx.x % 32];
    unsigned at = (unsigned)__cvta_generic_to_shared(memory) + element * bytes, sum = 0;
    __syncthreads();
    long long start = clock64();
    if (element >= 0)
        for (int turn = 0; turn < TURNS; turn++)
#pragma unroll
            for (int i = 0; i < UNROLLED; i++) sum ^= access<bytes, stores>(at);
    if (sum == 0x12345678) out[1] = 0;
    __syncthreads();
    if (threadIdx.x == 0) out[0] = clock64() - start;
}

int main() {
    void (*kernels[][2])(Pattern, long long *) = {
        {repeat<4, false>, repeat<4, true>}, {repeat<8, false>, repeat<8, true>}, {repeat<16, false>, repeat<16, true>}};
    long long *out, cycles;
    cudaMalloc(&out, 2 * sizeof *out);
    char op[3];
    for (int bytes; scanf("%2s %d", op, &bytes) == 2;) {
        Pattern pattern;
        for (int &element : pattern.element)
            if (scanf("%d", &element) != 1) return 1;
        for (int run = 0; run < 2; run++) kernels[bytes / 8][op[0] == 's']<<<1, 32 * WARPS>>>(pattern, out);
        if (cudaMemcpy(&cycles, out, sizeof cycles, cudaMemcpyDeviceToHost)) return 1;
        printf("%.2f %s %d", (double)cycles / (WARPS * TURNS * UNROLLED), op, bytes);
        for (int element : pattern.element) printf(" %d", element);
        puts("");
    }
}
