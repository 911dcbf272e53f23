// GFLOP/s of products on tensor cores, beside cublasSgemm, which on the CPU is OpenBLAS: products.cu [N]
// Build it with -arch=sm_90a -lcuda -lcublas.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cublas_v2.h>
#include <cuda.h>
#include <mma.h>
#include <vector>

using namespace nvcuda;

// As tutorials begin: a warp for each 16x16 tile, straight from global memory. B is by columns.
__global__ void wmma_plain(const half *a, const half *b, float *c, int n) {
    int row = blockIdx.y * 16, column = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * 16;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 0);
    for (int k = 0; k < n; k += 16) {
        wmma::load_matrix_sync(left, a + row * n + k, n);
        wmma::load_matrix_sync(right, b + column * n + k, n);
        wmma::mma_sync(sum, left, right, sum);
    }
    wmma::store_matrix_sync(c + row * n + column, sum, n, wmma::mem_row_major);
}

__device__ void load_tiles(unsigned *to, const half *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"((unsigned)__cvta_generic_to_shared(row)));
}

// As libraries go on: 128x128 tiles through shared memory, and 64x64 for each of four warps.
__global__ void mma_tiled(const half *a, const half *b, float *c, int n) {
    __shared__ __align__(16) half left[128][40], right[128][40];
    int lane = threadIdx.x % 32, top = threadIdx.x / 64 * 64, side = threadIdx.x / 32 % 2 * 64;
    float sums[4][8][4] = {};
    for (int k = 0; k < n; k += 32) {
        for (int i = threadIdx.x; i < 512; i += 128) {
            *(int4 *)&left[i / 4][i % 4 * 8] = *(const int4 *)&a[(blockIdx.y * 128 + i / 4) * n + k + i % 4 * 8];
            *(int4 *)&right[i / 4][i % 4 * 8] = *(const int4 *)&b[(blockIdx.x * 128 + i / 4) * n + k + i % 4 * 8];
        }
        __syncthreads();
        for (int step = 0; step < 32; step += 16) {
            unsigned x[4][4], y[8][2];
#pragma unroll
            for (int i = 0; i < 4; i++) {
                load_tiles(x[i], &left[top + 16 * i + lane % 16][step + lane / 16 * 8]);
                load_tiles(y[2 * i], &right[side + 16 * i + lane % 8 + lane / 16 * 8][step + lane / 8 % 2 * 8]);
            }
#pragma unroll
            for (int i = 0; i < 32; i++) {
                float *sum = sums[i / 8][i % 8];
                asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                    : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                    : "r"(x[i / 8][0]), "r"(x[i / 8][1]), "r"(x[i / 8][2]), "r"(x[i / 8][3]), "r"(y[i % 8][0]), "r"(y[i % 8][1]));
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 128; i++) {
        int row = blockIdx.y * 128 + top + i / 32 * 16 + i / 2 % 2 * 8 + lane / 4;
        c[row * n + blockIdx.x * 128 + side + i / 4 % 8 * 8 + lane % 4 * 2 + i % 2] = sums[i / 32][i / 4 % 8][i % 4];
    }
}

#define SHARED(pointer) (unsigned)__cvta_generic_to_shared(pointer)
#define PTX(text, ...) asm volatile(text : : __VA_ARGS__ : "memory")
#define SUMS8(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), "+f"(d[i + 4]), "+f"(d[i + 5]), "+f"(d[i + 6]), "+f"(d[i + 7])
#define SUMS SUMS8(0), SUMS8(8), SUMS8(16), SUMS8(24), SUMS8(32), SUMS8(40), SUMS8(48), SUMS8(56)
#define TEN(n) "%" #n "0,%" #n "1,%" #n "2,%" #n "3,%" #n "4,%" #n "5,%" #n "6,%" #n "7,%" #n "8,%" #n "9,"

struct Stages { half left[2][128 * 64], right[2][128 * 64]; uint64_t full[2], empty[2]; };

__device__ void wait_for(uint64_t *barrier, int parity) {
    PTX("{ .reg .pred p; Again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra Again; }", "r"(SHARED(barrier)), "r"(parity));
}

__device__ void fetch(half *to, const CUtensorMap *map, int k, int row, uint64_t *barrier) {
    PTX("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];",
        "r"(SHARED(to)), "l"(map), "r"(k), "r"(row), "r"(SHARED(barrier)));
}

__device__ uint64_t describe(const half *tile) { return SHARED(tile) >> 4 | 1ull << 16 | 64ull << 32 | 1ull << 62; }

// As on Hopper: one warp fetches swizzled 128x64 tiles, and two warpgroups take 64x128 each.
__global__ void wgmma_tiled(const __grid_constant__ CUtensorMap map, float *c, int n) {
    extern __shared__ char dynamic[];
    Stages &s = *(Stages *)(dynamic + -SHARED(dynamic) % 1024);
    int t = threadIdx.x;
    if (t < 2)
        PTX("mbarrier.init.shared.b64 [%0], 1; mbarrier.init.shared.b64 [%1], 256; fence.proxy.async;", "r"(SHARED(s.full + t)), "r"(SHARED(s.empty + t)));
    __syncthreads();
    for (int step = 0; t == 256 && step < n / 64; step++) {
        wait_for(s.empty + step % 2, step / 2 % 2 ^ 1);
        PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 32768;", "r"(SHARED(s.full + step % 2)));
        fetch(s.left[step % 2], &map, step * 64, blockIdx.y * 128, s.full + step % 2);
        fetch(s.right[step % 2], &map, step * 64, n + blockIdx.x * 128, s.full + step % 2);
    }
    if (t >= 256) return;
    float d[64] = {};
    for (int step = 0; step < n / 64; step++) {
        wait_for(s.full + step % 2, step / 2 % 2);
        asm volatile("wgmma.fence.sync.aligned;" : : : "memory");
#pragma unroll
        for (int k = 0; k < 64; k += 16)
            asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) "%60,%61,%62,%63}, %64, %65, 1, 1, 1, 0, 0;"
                         : SUMS : "l"(describe(s.left[step % 2] + t / 128 * 4096 + k)), "l"(describe(s.right[step % 2] + k)));
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" : SUMS : : "memory");
        PTX("mbarrier.arrive.shared.b64 _, [%0];", "r"(SHARED(s.empty + step % 2)));
    }
#pragma unroll
    for (int i = 0; i < 64; i++)
        c[(blockIdx.y * 128 + t / 32 * 16 + i / 2 % 2 * 8 + t % 32 / 4) * n + blockIdx.x * 128 + i / 4 * 8 + t % 4 * 2 + i % 2] = d[i];
}

template <class T> T *on_device(const std::vector<T> &host) {
    T *copy;
    cudaMalloc(&copy, host.size() * sizeof(T));
    cudaMemcpy(copy, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice);
    return copy;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 1024, wrong = 0;
    std::vector<float> host(2 * n * n), expected, result(n * n);
    for (float &each : host) each = rand() % 7 - 3; // so that every sum is exact
    float *floats = on_device(host), *c = on_device(result), one = 1, zero = 0;
    half *a = on_device(std::vector<half>(host.begin(), host.end())), *b = a + n * n;
    cublasHandle_t blas;
    cublasCreate(&blas);
    double peer = 0;
    auto measure = [&](const char *name, auto run) {
        double least = 1e9;
        cudaMemset(c, 0, n * n * sizeof(float));
        for (int round = 0; round < 7; round++) {
            auto start = std::chrono::steady_clock::now();
            run(), cudaDeviceSynchronize();
            least = std::min(least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        }
        cudaMemcpy(result.data(), c, n * n * sizeof(float), cudaMemcpyDeviceToHost);
        if (!peer) peer = least, expected = result;
        wrong += result != expected;
        printf("%-11s %6.1f GFLOP/s, %.2f of sgemm%s\n", name, 2e-9 * n * n * n / least, peer / least, result == expected ? "" : ", wrong");
    };
    measure("sgemm", [&] { cublasSgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &one, floats + n * n, n, floats, n, &zero, c, n); });
    measure("wmma_plain", [&] { wmma_plain<<<dim3(n / 64, n / 16), 128>>>(a, b, c, n); });
    measure("mma_tiled", [&] { mma_tiled<<<dim3(n / 128, n / 128), 128>>>(a, b, c, n); });
    CUtensorMap map; // of A, with B below it
    cuuint64_t extents[] = {(cuuint64_t)n, 2ull * n}, pitch = n * sizeof(half);
    cuuint32_t box[] = {64, 128}, steps[] = {1, 1};
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, a, extents, &pitch, box, steps, {}, CU_TENSOR_MAP_SWIZZLE_128B, {}, {});
    cudaFuncSetAttribute(wgmma_tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Stages) + 1024);
    measure("wgmma_tiled", [&] { wgmma_tiled<<<dim3(n / 128, n / 128), 288, sizeof(Stages) + 1024>>>(map, c, n); });
    cublasDestroy(blas), cudaFree(floats), cudaFree(a), cudaFree(c);
    return wrong;
}
