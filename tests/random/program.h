/* program.h - what surrounds the generated kernels: their buffers, and one line of digests for each launch. With an
 * argument, the program prints every word instead. REFERENCE makes it plain C++. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;

const u32 INPUT = 1 << 17, MOST_THREADS = 2048, NOTES = 4, CELLS = 8;

struct alignas(16) Quad {
    u32 x, y, z, w;
};

/* Each field is changed by one commutative operation, so the order of threads does not matter. */
struct Totals {
    u32 add[CELLS], max[CELLS], any[CELLS], odd[CELLS], swapped[CELLS];
    i32 min[CELLS];
    u64 wide[CELLS];
    float real[CELLS];
    u32 tickets, ticket_sum, lock, locked;
};

struct Buffer {
    const char *name;
    size_t bytes;
    void *data;
};

static Buffer buffers[] = {{"input", INPUT * sizeof(u64)},
                           {"out", MOST_THREADS * sizeof(u32)},
                           {"notes", MOST_THREADS *NOTES * sizeof(u64)},
                           {"board", MOST_THREADS * 2 * sizeof(u64)},
                           {"totals", sizeof(Totals)}};
static u32 words[INPUT * 2];
static bool prints_words;

#define ARGUMENTS(Input, Note, Cell, n)                                                                                \
    (const Input *)buffers[0].data, (u32 *)buffers[1].data, (Note *)buffers[2].data, (Cell *)buffers[3].data,          \
        (Totals *)buffers[4].data, n

#ifdef REFERENCE
#include "reference.h"
#else
#define DYNAMIC_SHARED(name) extern __shared__ u64 name[]
#define LAUNCH(kernel, grid, block, shared, ...) kernel<<<grid, block, shared>>>(__VA_ARGS__)

static void require(cudaError_t status) {
    if (status) printf("%s\n", cudaGetErrorName(status)), exit(1);
}
static void allocate(Buffer &buffer) { require(cudaMalloc(&buffer.data, buffer.bytes)); }
static void release(Buffer &buffer) { require(cudaFree(buffer.data)); }
static void copy(void *to, const void *from, size_t bytes) {
    require(cudaGetLastError());
    require(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}
#endif

static void clear_results() {
    memset(words, 0, buffers[2].bytes);
    for (Buffer &buffer : buffers)
        if (&buffer != buffers) copy(buffer.data, words, buffer.bytes);
}

static void print_results(const char *kernel) {
    printf("%s", kernel);
    for (Buffer &buffer : buffers) {
        if (&buffer == buffers) continue;
        copy(words, buffer.data, buffer.bytes);
        u64 digest = 0;
        for (size_t i = 0; i < buffer.bytes / sizeof *words; i++) {
            digest = (digest ^ digest >> 29 ^ words[i]) * 0x9e3779b97f4a7c15;
            if (prints_words && words[i]) printf("\n%s[%zu] %x", buffer.name, i, words[i]);
        }
        if (!prints_words) printf(" %s=%llx", buffer.name, digest);
    }
    printf("\n");
    fflush(stdout);
}

#define RUN(kernel, ...) (clear_results(), LAUNCH(kernel, __VA_ARGS__), print_results(#kernel))

static void run_kernels();

int main(int argc, char **) {
    prints_words = argc > 1;
    for (Buffer &buffer : buffers) allocate(buffer);
    for (u32 i = 0; i < INPUT * 2; i++) words[i] = (i * 2654435761u) ^ (i * 40503u >> 5);
    copy(buffers[0].data, words, buffers[0].bytes);
    run_kernels();
    for (Buffer &buffer : buffers) release(buffer);
}
