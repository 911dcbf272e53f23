// A faulty program, which should be told so quickly: every thread adds to the same two million floats.
// With checks it reports a race. Each launch gets a new buffer, so that it has to find the race again.
#include "../bench.h"

__global__ void lost_updates(const float *in, float *sums, int n)
{
    for (int i = 0; i < n; i++) sums[i] += in[i];
}

int main(int argc, char **argv)
{
    Bench bench = bench_args("lost_updates", argc, argv);
    Problem p = new_problem(by_scale(bench.scale, 1 << 10, 1 << 21, 1 << 21), 0, NULL);
    add_random_floats(&p, p.n, 0, 1);
    p.out = new_buffer(p.n * sizeof(float));
    float *in = device_copy<float>(p.in[0]);

    while (bench_more(&bench)) {
        float *sums = device_alloc<float>(p.out);
        CHECK(cudaMemset(sums, 0, p.out.bytes));
        CHECK(cudaDeviceSynchronize());
        bench_start(&bench);
        lost_updates<<<1, 256>>>(in, sums, p.n);
        CHECK(cudaGetLastError());
        CHECK(cudaDeviceSynchronize());
        bench_stop(&bench);
        CHECK(cudaMemcpy(p.out.data, sums, p.out.bytes, cudaMemcpyDeviceToHost));
        CHECK(cudaFree(sums));
    }

    CHECK(cudaFree(in));
    return bench_finish(&bench, &p);
}
