// Four common mistakes in large launches. Prints the milliseconds of each.
// Each launch gets a new output, so that it has to find a race in global memory again.
#include "../bench.h"

const int N = 1 << 22, THREADS = 256, SIDE = 512;

__global__ void stencil_in_place(const float *, float *values)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i && i + 1 < N) values[i] = (values[i - 1] + values[i] + values[i + 1]) / 3;
}

__global__ void sum_without_barriers(const float *in, float *out)
{
    __shared__ float sums[THREADS];
    sums[threadIdx.x] = in[blockIdx.x * THREADS + threadIdx.x];
    for (int half = THREADS / 2; half; half /= 2)
        if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

__global__ void plain_histogram(const float *in, float *bins)
{
    bins[(int)(in[blockIdx.x * THREADS + threadIdx.x] * 255)]++;
}

__global__ void one_row_too_many(const float *in, float *out)
{
    int i = blockIdx.x * THREADS + threadIdx.x, row = i / SIDE, column = i % SIDE;
    const float *b = in + N - SIDE * SIDE;
    float sum = 0;
    for (int k = 0; k <= SIDE; k++) sum += in[row * SIDE + k] * b[k * SIDE + column];
    out[i] = sum;
}

static void measure(const char *name, void (*kernel)(const float *, float *), int threads, float *in, Buffer host)
{
    double best = INFINITY, first = 0;
    for (int turn = 0; turn <= DEFAULT_REPS; turn++) {
        float *out = device_copy<float>(host);
        CHECK(cudaDeviceSynchronize());
        double start = now_ms();
        kernel<<<threads / THREADS, THREADS>>>(in, out);
        CHECK(cudaDeviceSynchronize());
        best = fmin(best, now_ms() - start);
        if (!turn) first = best;
        CHECK(cudaFree(out));
    }
    printf("%s %.3f, at first %.3f\n", name, best, first);
}

int main(int argc, char **argv)
{
    Buffer host = new_buffer(N * sizeof(float));
    for (int i = 0; i < N; i++) ((float *)host.data)[i] = random_bits(7, i) % 1000 / 1000.0f;
    float *in = device_copy<float>(host);
    struct {
        const char *name;
        void (*kernel)(const float *, float *);
        int threads;
    } cases[] = {{"stencil_in_place", stencil_in_place, N},
                 {"sum_without_barriers", sum_without_barriers, N},
                 {"plain_histogram", plain_histogram, N},
                 {"one_row_too_many", one_row_too_many, SIDE * SIDE}};
    for (auto each : cases)
        if (argc < 2 || !strcmp(argv[1], each.name)) measure(each.name, each.kernel, each.threads, in, host);
    CHECK(cudaFree(in));
    free(host.data);
}
