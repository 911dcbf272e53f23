// Kernels and host functions for the tests of heddle.compile and heddle.verify. It has a main(), which must not run.
#include <cassert>
#include <cstdio>
#include <cuda_fp16.h>

#define ID (int)(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void add(const float *a, const float *b, float *out, int n) {
    if (ID < n) out[ID] = a[ID] + b[ID];
}

__global__ void unguarded(const float *a, float *out, int n) {
    out[ID] = a[min(ID, n - 1)]; // overruns
}

__global__ void one_block(const float *a, float *out, int n) {
    if (threadIdx.x < n && !blockIdx.x) out[threadIdx.x] = a[threadIdx.x];
}

__global__ void wrong_from_777(const float *a, float *out, int n) {
    if (ID < n) out[ID] = a[ID] + (ID == 776);
}

__global__ void wrong_from_5000(const float *a, float *out, int n) {
    if (ID < n) out[ID] = a[ID] + (ID == 4999);
}

__global__ void total(const float *a, float *sum, int n, bool drops_last) {
    if (ID < n - (drops_last && n > 2000)) atomicAdd(sum, a[ID]);
}

__global__ void root(float *v, int n) {
    if (ID < n) v[ID] = sqrtf(v[ID]);
}

__global__ void product(const float *a, const float *b, float *c, int m, int n, int k, float scale, int stride_is_m) {
    int row = blockIdx.y * 8 + threadIdx.y, column = blockIdx.x * 8 + threadIdx.x;
    if (row >= m || column >= n) return;
    float sum = 0;
    for (int i = 0; i < k; i++) sum += a[row * (stride_is_m ? min(m, k) : k) + i] * b[i * n + column];
    c[row * n + column] = scale * sum;
}

struct Point { float weight; short place[3]; };
enum class Mode : char { twice = 2 };

extern "C" __global__ void mixed(double *out, const float4 *quads, const half *halves, const Point *points, Point point,
                                 const int (*rows)[2], const void *any, size_t big, signed char small, bool flag,
                                 double fine, half coarse, Mode mode, const int *absent) {
    double values[] = {quads[1].y, __half2float(halves[1]), (double)points[1].place[2], point.weight + point.place[1],
                       (double)rows[1][1], (double)*(const long *)any, (double)big, (double)small, (double)flag, fine,
                       __half2float(coarse), (double)mode, (double)!absent};
    for (double value : values) *out++ = value;
}

template <class T> __global__ void scale(T *v, T by) { v[ID] *= by; }
template __global__ void scale(float *, float);
template __global__ void scale(int *, int);

__global__ void reverse(int *v) {
    extern __shared__ int kept[];
    kept[threadIdx.x] = v[threadIdx.x];
    __syncthreads();
    v[threadIdx.x] = kept[blockDim.x - 1 - threadIdx.x];
}

__global__ void racy(int *v, bool in_shared) {
    __shared__ int kept;
    (in_shared ? kept : *v) = threadIdx.x;
    __syncthreads();
    if (in_shared && !threadIdx.x) *v = kept;
}

__global__ void same(const int *a, int *b) { *b = a == b; }
__global__ void rows(float **) {}
__global__ void greet() { printf("thread %d\n", threadIdx.x); }
__global__ void wait_for(volatile int *flag) { while (!*flag); }
__global__ void count(unsigned *v) { for (;;) atomicAdd(v, 1); }
__global__ void insist(int truth) { assert(truth); }

extern "C" void solve(const float *a, const float *b, float *out, int n) { add<<<(n + 63) / 64, 64>>>(a, b, out, n); }

// More of each kind than there are registers.
extern "C" float weigh(int a, float b, long c, double d, short e, float f, int g, float h, int i, float j, int k, float l,
                       int m, float n, int o, float p, int q, float r, int s, double t) {
    double all[] = {1. * a, b, 1. * c, d, 1. * e, f, 1. * g, h, 1. * i, j, 1. * k, l, 1. * m, n, 1. * o, p, 1. * q, r, 1. * s, t};
    double sum = 0;
    for (int at = 0; at < 20; at++) sum += at * all[at];
    return sum;
}

short negate(short x) { return -x; }
extern "C" int peek(const int *v) { return *v; }
extern "C" void leave(int status) { puts("leaving"), exit(status); }
extern "C" void leak() { cudaMalloc(new void *, 64); }
extern "C" void by_value(Point) {}

int main() { abort(); }
