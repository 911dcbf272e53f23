// Microseconds for each node of a graph of 100 small kernels, when their launches can be proved and when they cannot.
#include <chrono>
#include <cstdio>

constexpr int N = 4096, NODES = 100, REPLAYS = 300;

__global__ void proved(int *to, const int *from) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = from[i] + 1;
}

__global__ void guarded(int *to, const int *from) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = from[(i + from[i]) % N] + 1;
}

static bool measure(const char *name, void (*kernel)(int *, const int *)) {
    int *v[2], last = 0;
    for (int *&each : v) cudaMalloc(&each, N * sizeof(int)), cudaMemset(each, 0, N * sizeof(int));
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < NODES; i++) kernel<<<N / 256, 256, 0, stream>>>(v[~i & 1], v[i & 1]);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph);
    std::chrono::duration<double, std::micro> taken{};
    for (int round = 0; round < 2; round++) {
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < REPLAYS; i++) cudaGraphLaunch(executable, stream);
        cudaStreamSynchronize(stream);
        taken = std::chrono::steady_clock::now() - start;
    }
    cudaMemcpy(&last, v[0] + N - 1, sizeof last, cudaMemcpyDeviceToHost);
    bool is_right = last == 2 * REPLAYS * NODES;
    printf("%s %.2f %s\n", name, taken.count() / (REPLAYS * NODES), is_right ? "ok" : "wrong");
    cudaGraphExecDestroy(executable), cudaGraphDestroy(graph), cudaStreamDestroy(stream);
    for (int *each : v) cudaFree(each);
    return is_right;
}

int main() { return !(measure("proved", proved) && measure("guarded", guarded)); }
