"""Loops and kernels that run one thread at a time give what they give as vectors."""

from harness import Case, line_of

# Each kernel is plain C++ too, so the host runs it for the expected result.
WALKS = """
#include <climits>
#include <cstdio>
#include <cstring>
#include <vector>
#define WALK(name) \\
    __host__ __device__ inline void name##_thread(int i, const int *in, int *out, int width); \\
    __global__ void name(const int *in, int *out, int width) { \\
        name##_thread(blockIdx.x * blockDim.x + threadIdx.x, in, out, width); \\
    } \\
    __host__ __device__ inline void name##_thread(int i, const int *in, int *out, int width)
WALK(rows) {
    int sum = 0;
    for (int j = in[i], end = j + in[i + 1] % 9; j < end; j++) sum += in[j] * in[in[j + 1]];
    out[i] = sum;
}
WALK(chunks) {
    for (int j = i * width, sum = 0; j < (i + 1) * width; j++) out[j] = sum += in[j];
}
// These stay vectors, and take several turns at once. Each count of turns that can be left over occurs.
WALK(even_rows) {
    unsigned sum = 0;
    for (int length = 0; length < 2 * width; length++)
        for (int j = 0; j < length; j++) sum = sum * 3 + in[i * width + j];
    for (int j = i * width; j <= i * width + i % 11; j++) sum = sum * 5 + (int)(0.5f * ((const short *)in)[j]);
    for (const int *p = in + i * width, *end = p + width; p != end; p++) sum = sum * 7 + *p;
    for (int j = INT_MAX - width; INT_MAX > j; j++) sum = sum * 9 + in[i * width + (INT_MAX - width - j) * -1];
    for (size_t j = 0; j < width; j++) out[i * width + j] = sum = sum * 11 + in[i * width + j];
}
WALK(trees) {
    long long stack[24];
    char depths[24];
    int top = 1, sum = 0;
    stack[0] = 1, depths[0] = 0;
    while (top--) {
        long long node = stack[top];
        int depth = depths[top];
        sum += node >> 1;
        for (int side = 0; side < 2 && depth < width; side++)
            if ((in[node * 2 + side] ^ in[i]) & 3) stack[top] = node * 2 + side, depths[top++] = depth + 1;
    }
    out[i] = sum;
}
WALK(exits) {
    int j = i * width;
    for (; j < (i + 1) * width; j++) {
        if (in[j] % 11 == 0) return;
        if (in[j] % 7 == 0) break;
        out[j] = in[in[j]];
    }
    out[i * width] = -j;
}
// The loop has vector code on both sides, and lanes that wait elsewhere keep their values.
__global__ void between(const int *in, int *out, int width) {
    __shared__ int sums[128];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t, sum = -t;
    if (t % 5)
        for (int j = in[i], end = j + in[i + 1] % 9; j < end; j++) sum += in[j] * in[in[j + 1]];
    sums[t] = sum;
    __syncthreads();
    if (t == 0)
        for (int k = 1; k < blockDim.x; k++) sums[k] += sums[in[k] % k];
    __syncthreads();
    out[i] = sums[t];
}
void between_thread(int i, const int *in, int *out, int width, int block) {
    int t = i % block, sum = -t;
    if (t % 5)
        for (int j = in[i], end = j + in[i + 1] % 9; j < end; j++) sum += in[j] * in[in[j + 1]];
    out[i] = sum + (t ? out[i - t + in[t] % t] : 0);
}
__global__ void strays(const int *in, int *out, int reach) {
    int sum = 0;
    for (int j = in[threadIdx.x], end = j + in[threadIdx.x + 1] % 9; j < end; j++)
        sum += in[j] * in[in[j + 1] + reach]; // beyond
    out[threadIdx.x] = sum;
}
int main(int argc, char **argv) {
    enum { N = 4096, WIDTH = 6 };
    std::vector<int> host(N), got(N), wanted(N);
    for (unsigned i = 0, bits = 1; i < N; i++) host[i] = (bits = bits * 1664525 + 1013904223) >> 21;
    int *in, *out;
    cudaMalloc(&in, 4 * N), cudaMalloc(&out, 4 * N);
    cudaMemcpy(in, host.data(), 4 * N, cudaMemcpyHostToDevice);
#define TRY(name, block, ...) \\
    cudaMemset(out, 0, 4 * N), wanted.assign(N, 0); \\
    name<<<3, block>>>(in, out, WIDTH); \\
    cudaMemcpy(got.data(), out, 4 * N, cudaMemcpyDeviceToHost); \\
    for (int i = 0; i < 3 * block; i++) name##_thread(i, host.data(), wanted.data(), WIDTH, ##__VA_ARGS__); \\
    printf(#name " %s\\n", got == wanted ? "right" : "wrong");
    if (argc == 1) {
        TRY(rows, 100) TRY(chunks, 64) TRY(even_rows, 96) TRY(trees, 64) TRY(exits, 1) TRY(between, 70, 70)
    } else {
        bool is_misaligned = !strcmp(argv[1], "misaligned");
        if (is_misaligned) rows<<<1, 64>>>(in, (int *)((char *)out + 2), WIDTH);
        else strays<<<1, 64>>>(in, out, N);
        puts(cudaGetErrorName(cudaDeviceSynchronize()));
    }
    cudaFree(in), cudaFree(out);
}
"""

# These walk their own rows too, but what they give shows the order of their lanes.
IN_STEP = """
#include <cstdio>
#define ROW for (int j = threadIdx.x * width; j < (threadIdx.x + 1) * width; j++)
__global__ void prints(int *data, int width) {
    ROW if (data[data[j]] + threadIdx.x < 2) printf("%d ", j);
}
__global__ void relays(int *data, int width) {
    __shared__ int ring[32];
    ring[threadIdx.x] = threadIdx.x;
    __syncthreads();
    ROW ring[threadIdx.x] = ring[(threadIdx.x + 1 + data[data[j]]) % 32];
    __syncthreads();
    data[200 + threadIdx.x] = ring[threadIdx.x];
}
__global__ void waits(int *data, int width) {
    int sum = 0;
    for (int j = threadIdx.x * width; atomicAdd(&data[300], 0) != 31 - threadIdx.x; j++) sum += data[data[j % 96]];
    atomicAdd(&data[300], 1 + sum);
}
int main() {
    int *data, got[301];
    cudaMalloc(&data, sizeof got), cudaMemset(data, 0, sizeof got);
    prints<<<1, 32>>>(data, 3);
    relays<<<1, 32>>>(data, 3);
    waits<<<1, 32>>>(data, 3);
    cudaMemcpy(got, data, sizeof got, cudaMemcpyDeviceToHost);
    printf("%d %d %d\\n", got[200], got[231], got[300]);
    cudaFree(data);
}
"""

SERVICES = """\
#include <cstdio>
__global__ void alone(int thread, int count) {
    if (threadIdx.x != thread) return;
    for (int k = 0; k < count; k++) {
        int *own = (int *)malloc(sizeof(int));
        *own = 10 * thread + k;
        printf("%d ", *own);
        free(own);
    }
}
int main() {
    alone<<<1, 1>>>(0, 2);
    alone<<<1, 64>>>(37, 2);
    cudaDeviceSynchronize();
}
"""

OPTIMISED = {"HEDDLE_HASTY": "0"}


class OneThreadAtATime(Case):
    def test_results(self):
        name = self.write("walks.cu", WALKS)
        for check, env in (("none", OPTIMISED), ("all", OPTIMISED), ("none", OPTIMISED | {"HEDDLE_STRESS": "1"})):
            with self.subTest(check, **env):
                result = self.run_file(name, "--check", check, env=env)
                self.assert_prints(
                    result, "rows right\nchunks right\neven_rows right\ntrees right\nexits right\nbetween right\n"
                )
                self.assertEqual(result.findings, [])

    def test_faults(self):
        name = self.write("walks.cu", WALKS)
        result = self.run_file(name, "--check", "none", env=OPTIMISED, arguments=["misaligned"])
        self.assertEqual(result.stdout, "cudaErrorMisalignedAddress\n")
        result = self.run_file(name, env=OPTIMISED, arguments=["strays"])
        self.assertEqual(result.findings, [("out-of-bounds", line_of(WALKS, "// beyond"))])

    def test_lanes_stay_in_step_where_it_shows(self):
        result = self.run_file(self.write("in_step.cu", IN_STEP), "--check", "none", env=OPTIMISED)
        self.assert_prints(result, "0 3 1 4 2 5 3 2 32\n")

    def test_any_lane_alone_can_call_the_runtime(self):
        name = self.write("services.cu", SERVICES)
        for env in (OPTIMISED, OPTIMISED | {"HEDDLE_STRESS": "1"}):
            with self.subTest(**env):
                self.assert_prints(self.run_file(name, "--check", "none", env=env), "0 1 370 371 ")
