"""Proved launches that work in place share one copy of their input, and a retry must still change no result."""

from harness import Case, line_of

PROGRAM = r"""
#include <cstdio>
#include <cstring>
#include <vector>
enum { N = 1 << 14, STEPS = 70 };
typedef std::vector<float> Floats;
__host__ __device__ void advance(float *x, const float *force, float *seen, int i, int divisor) {
    float step = force[i] / (i == 9 ? divisor : 1); // divides
    x[i] += step;
    seen[i] = i == 9 ? 0 : x[i] + 1;
}
__host__ __device__ void push(float *force, const float *seen, int i) { force[i] = (int)seen[N - 1 - i] % 5 + 1; }
__global__ void advance_all(float *x, const float *force, float *seen, int divisor) {
    advance(x, force, seen, blockIdx.x * blockDim.x + threadIdx.x, divisor);
}
__global__ void push_all(float *force, const float *seen) { push(force, seen, blockIdx.x * blockDim.x + threadIdx.x); }
int main(int, char **argv) {
    int fails_at = atoi(argv[1]), uploads_at = atoi(argv[2]);
    Floats host[3] = {Floats(N, 0), Floats(N, 1), Floats(N, 0)}, got(N);
    float *device[3];
    for (int b = 0; b < 3; b++) cudaMalloc(&device[b], N * 4);
    for (int b = 0; b < 3; b++) cudaMemcpy(device[b], host[b].data(), N * 4, cudaMemcpyDefault);
    for (int step = 0; step < STEPS; step++) {
        if (step == uploads_at) cudaMemcpy(device[1] + 3, &(host[1][3] = 77), 4, cudaMemcpyDefault);
        advance_all<<<N / 256, 256>>>(device[0], device[1], device[2], step != fails_at);
        push_all<<<N / 256, 256>>>(device[1], device[2]);
        for (int i = 0; i < N; i++) advance(host[0].data(), host[1].data(), host[2].data(), i, step != fails_at);
        for (int i = 0; i < N; i++) push(host[1].data(), host[2].data(), i);
    }
    for (int b = 0; b < 3; b++) {
        cudaMemcpy(got.data(), device[b], N * 4, cudaMemcpyDefault);
        puts(got == host[b] ? "same" : "differs");
    }
    cudaDeviceReset();
}
"""


class Checkpoints(Case):
    def test_a_retry_late_in_a_series_finds_the_cause_and_changes_no_result(self):
        for fails_at, uploads_at in ((0, -1), (1, -1), (20, -1), (50, -1), (69, -1), (20, 17), (20, 20)):
            with self.subTest(fails_at=fails_at, uploads_at=uploads_at):
                result = self.run_source(PROGRAM, arguments=[fails_at, uploads_at], env={"HEDDLE_HASTY": "0"})
                self.assertEqual(result.stdout, "same\n" * 3)
                self.assertEqual([line for _, line in result.findings], [line_of(PROGRAM, "// divides")])
