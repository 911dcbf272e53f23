"""Accesses through different arguments may pass each other, but only in launches whose buffers differ."""

from harness import Case

PROGRAM = r"""
#include <cstdio>
#include <cstring>
enum { THREADS = 256, ROW = 9, WORDS = THREADS * ROW };
__host__ __device__ void fold(unsigned *sums, const unsigned *terms, const unsigned *turns, int t) {
    for (unsigned k = 0; k < turns[t * ROW + 8] % 7 + 20; k++) {
        sums[t * ROW] += terms[t * ROW + k % 3] * 3;
        sums[t * ROW + 8] += k < 5;
    }
}
__global__ void kernel(unsigned *sums, const unsigned *terms, const unsigned *turns) {
    fold(sums, terms, turns, threadIdx.x);
}
int main() {
    static unsigned host[3][WORDS], got[WORDS];
    unsigned *device[3];
    for (int i = 0; i < 3; i++) {
        for (int w = 0; w < WORDS; w++) host[i][w] = (w + i) * 2654435761u >> 7;
        cudaMalloc(&device[i], sizeof got);
        cudaMemcpy(device[i], host[i], sizeof got, cudaMemcpyHostToDevice);
    }
    for (int round = 0; round < 4; round++) {
        int terms = round & 1 ? 0 : 1, turns = round & 2 ? 0 : 2;
        kernel<<<1, THREADS>>>(device[0], device[terms], device[turns]);
        for (int t = 0; t < THREADS; t++) fold(host[0], host[terms], host[turns], t);
        cudaMemcpy(got, device[0], sizeof got, cudaMemcpyDeviceToHost);
        puts(memcmp(got, host[0], sizeof got) ? "differs" : "same");
    }
    cudaDeviceReset();
}
"""


class Aliases(Case):
    def test_a_loop_sees_its_own_stores_through_another_argument(self):
        source = self.write("fold.cu", PROGRAM)
        for check in ("none", "all"):
            with self.subTest(check):
                result = self.heddle("run", "--device", "cpu", "--check", check, source)
                self.assert_status(result, 0)
                self.assertEqual(result.stdout, "same\n" * 4)
