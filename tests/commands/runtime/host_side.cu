// Copies whose side on the host is wrong, each on a line marked with its kind, among right ones that look like them.
// It has no kernel, so that g++ can compile it too.
#include <array>
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <thread>
#include <vector>

#define CASE __attribute__((noinline)) static void
#define EXPECT(condition) ((condition) || printf("line %d fails\n", __LINE__))
const cudaMemcpyKind down = cudaMemcpyDeviceToHost, up = cudaMemcpyHostToDevice;
static char *d;
static cudaStream_t stream;

struct Particle {
    float x, y[3];
    int id;
};

static void download(void *to, size_t bytes) {
    cudaMemcpy(to, d, bytes, down); // bad-copy
}

CASE blocks() {
    char *small = (char *)malloc(20), *next = (char *)calloc(1, 20);
    cudaMemcpy(small, d, 20, down);
    cudaMemcpy(small, d, 21, down);      // bad-copy
    cudaMemcpy(small + 8, d, 400, down); // bad-copy
    cudaMemcpy(d + 64, small + 20, 1, up); // bad-copy
    EXPECT(!next[0] && !next[19] && small[19] == 1);
    small = (char *)realloc(small, 5000);
    cudaMemcpy(small, d, 5000, down);
    cudaMemcpy2D(small, 1000, d, 100, 100, 5, down);
    cudaMemcpy2D(small, 1000, d, 100, 100, 6, down); // bad-copy
    cudaMemcpy(next, d, malloc_usable_size(next), down);
    std::vector<float> values(100000);
    cudaMemcpy(&values[99990], d, 40, down);
    cudaMemcpyAsync(d, &values[99990], 44, up, stream); // bad-copy
    double *few = new double[3];
    cublasGetVector(3, sizeof *few, d, 1, few, 1);
    cublasGetVector(3, sizeof *few, d, 1, few, 2); // bad-copy
    cuMemcpyDtoH(few, (CUdeviceptr)d, 32);         // bad-copy
    delete[] few;
    free(next);
    free(small);
    cudaMemcpy(small, d, 8, down); // use-after-free
}

CASE memory_that_is_not_a_block() {
    free(memset(malloc(40 << 20), 0, 1));
    void *mapped = mmap(NULL, 40 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cudaMemcpy((char *)mapped + 8192, d, 4096, down);
    munmap(mapped, 40 << 20);
    cudaMemcpy(d, "text", 5, up);
}

static int table[4][4];

CASE loader_keeps_its_error() {
    EXPECT(!dlopen("/no/such.so", RTLD_NOW));
    void *volatile first_of_its_kind = valloc(1);
    EXPECT(dlerror());
    free(first_of_its_kind);
}

CASE statics() {
    static Particle one;
    cudaMemcpy(&table[0][0], d, sizeof table, down);
    cudaMemcpy(table[1], d, sizeof table, down); // bad-copy
    cudaMemcpy(&one.x, d, sizeof one, down);
    cudaMemcpy(d, &one, 2 * sizeof one, up); // bad-copy
}

CASE locals() {
    int grid[4][4], helped[6];
    float sum, *pointer = (float *)malloc(64), *before = pointer;
    Particle one;
    cudaMemcpy(&grid[0][0], d, sizeof grid, down);
    cudaMemcpy(grid, d, sizeof grid + 4, down); // bad-copy
    cudaMemcpy(&one.x, d, sizeof one, down);
    if (cudaMemcpy(&one.id, d, 8, down)) exit(1); // bad-copy
    cudaMemcpy(&sum, d, sizeof(double), down); // bad-copy
    cudaMemcpy(&pointer, d, 64, down); // bad-copy
    EXPECT(pointer == before);
    free(pointer);
    download(helped, sizeof helped + 1);
}

CASE variable_length(int count) {
    char bytes[count];
    cudaMemcpy(bytes, d, count, down);
    cudaMemcpy(bytes, d, 4096, down); // bad-copy
}

// Optimised, these share one place.
CASE shared_places() {
    int later;
    cudaMemcpy(d, std::array<int, 16>{1, 2, 3}.data(), 64, up);
    {
        char little[8];
        cudaMemcpy(little, d, sizeof little, down);
    }
    {
        char much[800];
        cudaMemcpy2D(much, 100, d, 100, 100, 8, down);
    }
    cudaMemcpy(&later, d, sizeof later, down);
}

__attribute__((noinline)) static std::array<int, 64> made() { return {(int)(size_t)d}; }

// So do a variable and a temporary on different paths.
CASE other_branch(bool is_little) {
    int little[2];
    if (is_little) {
        cudaMemcpy(little, d, sizeof little, down);
        return;
    }
    cudaMemcpy(d + 4096, made().data(), 256, up);
}

CASE either(bool is_little) {
    int little[2];
    cudaMemcpy(is_little ? little : made().data(), d, is_little ? 8 : 256, down);
}

CASE capture_local() {
    int local[4] = {};
    cudaMemcpyAsync(d, local, sizeof local, up, stream); // use-after-free
}

CASE graphs() {
    int lasting[4] = {};
    int *gone = new int[4](), *hasty = new int[4](), *patient = new int[4]();
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    capture_local();
    cudaMemcpyAsync(d, lasting, 16, up, stream);
    cudaMemcpyAsync(d, patient, 16, up, stream);
    cudaMemcpyAsync(d, gone, 16, up, stream);  // use-after-free
    cudaMemcpyAsync(d, hasty, 16, up, stream); // use-after-free
    cudaStreamEndCapture(stream, &graph);
    delete[] gone;
    std::vector<int> successor(4);
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    cudaGraphLaunch(executable, stream);
    EXPECT(malloc_usable_size(patient) >= 16);
    delete[] hasty;
    cudaStreamSynchronize(stream);
    delete[] patient;
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
}

CASE staged_upload() {
    std::vector<char> values(100);
    cudaMemcpyAsync(d, values.data(), values.size(), up, stream);
}

CASE memsets() {
    for (int value : {-128, -1, 255, 0x3f3f3f3f, 0xffff, (int)0x80808080}) cudaMemset(d, value, 16);
    cudaMemset(d, 256, 16);                              // bad-copy
    cudaMemset2DAsync(d, 16, 0x7fffffff, 16, 2, stream); // bad-copy
    unsigned char *bytes;
    int *words;
    cudaMalloc(&bytes, 16), cudaMalloc(&words, 16);
    cudaMemset(bytes, 0x1234, 16);
    cudaMemset(words, 0x1234, 16); // bad-copy
    cudaFree(bytes), cudaFree(words);
}

CASE times() {
    cudaEvent_t start, stop;
    float time;
    cudaEventCreate(&start), cudaEventCreate(&stop);
    cudaEventRecord(start), cudaEventRecord(stop);
    cudaEventElapsedTime(&time, start, stop); // missing-sync
    cudaEventRecord(stop);
    cudaMemcpy(&time, d, sizeof time, down);
    cudaEventElapsedTime(&time, start, stop);
    cudaEventRecord(stop);
    while (cudaEventElapsedTime(&time, start, stop) == cudaErrorNotReady) {}
    cudaEventDestroy(start), cudaEventDestroy(stop);
}

int main(int count, char **) {
    cudaMalloc((void **)&d, 8192);
    cudaMemset(d, 1, 8192);
    cudaStreamCreate(&stream);
    blocks(), memory_that_is_not_a_block(), statics(), variable_length(count + 9), shared_places();
    other_branch(!count), either(!count);
    std::thread(locals).join();
    graphs(), staged_upload(), memsets(), times(), loader_keeps_its_error();
    cudaStreamDestroy(stream);
    cudaFree(d);
    puts("done");
}
