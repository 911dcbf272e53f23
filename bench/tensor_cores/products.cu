// GFLOP/s of products on tensor cores, beside cublasSgemm, which on the CPU is OpenBLAS: products.cu [N]
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cublas_v2.h>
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
        printf("%-10s %6.1f GFLOP/s, %.2f of sgemm%s\n", name, 2e-9 * n * n * n / least, peer / least, result == expected ? "" : ", wrong");
    };
    measure("sgemm", [&] { cublasSgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &one, floats + n * n, n, floats, n, &zero, c, n); });
    measure("wmma_plain", [&] { wmma_plain<<<dim3(n / 64, n / 16), 128>>>(a, b, c, n); });
    measure("mma_tiled", [&] { mma_tiled<<<dim3(n / 128, n / 128), 128>>>(a, b, c, n); });
    cublasDestroy(blas), cudaFree(floats), cudaFree(a), cudaFree(c);
    return wrong;
}
