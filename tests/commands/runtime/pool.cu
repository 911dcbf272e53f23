// A pool with marked pieces. The first argument picks its memory, and the second a mistake.
#include <cstdio>
#include <cstring>
#include <heddle/pool.h>
#include <string>

enum { N = 64, POOL_BYTES = 1 << 16 };

struct Pool {
    char *base = nullptr;
    size_t used = 0;
    int *take(int count) {
        int *piece = (int *)(base + used);
        used += (count * sizeof(int) + 255) / 256 * 256;
        HEDDLE_POOL_TAKE(piece, count * sizeof(int));
        return piece;
    }
    void give_back(int *piece) { HEDDLE_POOL_RETURN(piece); }
    void reset() {
        HEDDLE_POOL_RESET(base, used);
        used = 0;
    }
};

__global__ void fill(int *out, int value) { out[threadIdx.x] = value; } // fill
__global__ void add(const int *in, int *out) { out[threadIdx.x] += in[threadIdx.x]; } // add
__global__ void follow(int **table) { table[0][threadIdx.x] = 1; } // follow

static Pool pool;
static int host[2 * N];

static int last_of(const int *piece, int count) {
    cudaMemcpy(host, piece, count * sizeof(int), cudaMemcpyDefault); // download
    return host[count - 1];
}

// The same bytes belong to pieces of other sizes before the first kernel has run.
static void reuse_without_waiting() {
    for (int round = 1; round <= 40; round++) {
        pool.reset();
        int *in = pool.take(round * 3), *out = pool.take(round * 3);
        fill<<<1, round * 3>>>(in, round);
        fill<<<1, round * 3>>>(out, 1);
        add<<<1, round * 3>>>(in, out);
        if (round == 40) printf("%d ", last_of(out, round * 3));
    }
}

static void right() {
    reuse_without_waiting();
    pool.reset();
    int *a = pool.take(N), *b = pool.take(N);
    cudaMemset(pool.base, 0, POOL_BYTES);
    fill<<<1, N>>>(a, 5);
    add<<<1, N>>>(a, b);
    cudaLaunchHostFunc(0, [](void *piece) { pool.give_back((int *)piece); }, a);
    cudaDeviceSynchronize();
    pool.give_back(b);
    pool.used = 0;
    printf("%d", last_of(pool.take(2 * N), 2 * N)); // what was written outlives its piece
}

static void wrong(const std::string &mistake) {
    int *a = pool.take(N); // first piece
    int *b = pool.take(N - 10); // second piece
    int **table = (int **)pool.take(2);
    cudaMemcpy(table, &a, sizeof a, cudaMemcpyDefault);
    cudaStream_t other;
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    if (mistake == "unwritten") add<<<1, N - 10>>>(a, b);
    if (mistake != "unwritten") fill<<<1, N - 10>>>(b, 2);
    if (mistake == "neighbour") fill<<<1, N + 1>>>(a, 1);
    if (mistake == "padding") fill<<<1, 1>>>(b + N - 5, 1);
    if (mistake == "stored") follow<<<1, N + 1>>>(table);
    if (mistake == "copy") printf("%d", cudaMemcpy(a, host, sizeof(int) * (N + 1), cudaMemcpyDefault));
    if (mistake == "exhausted") pool.take(POOL_BYTES);
    if (mistake == "inside") pool.give_back(b + 1);
    if (mistake == "callback") cudaLaunchHostFunc(0, [](void *piece) { pool.give_back((int *)piece); }, a);
    if (mistake == "callback") cudaDeviceSynchronize();
    if (mistake != "callback") pool.give_back(a); // returned
    if (mistake == "twice") pool.give_back(a);
    if (mistake == "late kernel" || mistake == "callback") fill<<<1, N>>>(a, 1);
    if (mistake == "late copy") last_of(a, N);
    if (mistake == "other stream") {
        pool.reset();
        fill<<<1, 2 * N, 0, other>>>(b = pool.take(2 * N), 3);
        cudaStreamSynchronize(other);
    }
    if (mistake == "early read") host[0] = *b;
    last_of(b, N - 10);
}

int main(int count, char **words) {
    alignas(4096) static char registered[POOL_BYTES];
    std::string memory = words[1];
    if (memory == "device") cudaMalloc(&pool.base, POOL_BYTES);
    if (memory == "managed") cudaMallocManaged(&pool.base, POOL_BYTES);
    if (memory == "pinned") cudaMallocHost(&pool.base, POOL_BYTES);
    if (memory == "registered") cudaHostRegister(pool.base = registered, POOL_BYTES, 0);
    count > 2 ? wrong(words[2]) : right();
    if (memory == "registered") return cudaHostUnregister(pool.base);
    return memory == "pinned" ? cudaFreeHost(pool.base) : cudaFree(pool.base);
}
