"""Warps that run as a loop over parts. HEDDLE_STRESS splits every warp that may be split."""

from harness import SharedFolderCase, line_of

PROGRAM = r"""
#include <cstdio>
#include <cstring>
#include <initializer_list>

// Each of these gives another answer if a warp's lanes do not run in step.
__global__ void volatile_sum(int *out) {
    __shared__ volatile int s[64];
    int t = threadIdx.x;
    s[t] = t, s[t + 32] = 0;
    for (int step = 16; step; step /= 2) s[t] += s[t + step];
    out[t] = s[0];
}
__global__ void reverse_shared(int *out) {
    __shared__ int s[32];
    s[threadIdx.x] = threadIdx.x;
    out[threadIdx.x] = s[31 - threadIdx.x];
}
__global__ void reverse_in_place(int *out) { out[threadIdx.x] = out[31 - threadIdx.x]; }
__global__ void broadcast(int *out) {
    __shared__ int s;
    if (threadIdx.x == 31) s = 7;
    out[threadIdx.x] = s;
}
__global__ void shift_fields(int2 *out) {
    int t = threadIdx.x;
    if (t < 15) out[t + 1].x = out[t].x;
}
__global__ void lost_updates(int *out) { out[out[64 + threadIdx.x] / 100] += 1; }
__global__ void tickets(int *out) {
    int sum = 0;
    for (int turn = 0; turn < out[33] - 31; turn++) sum += atomicAdd(&out[32], 1) - 32;
    __syncthreads();
    out[threadIdx.x] = sum;
}

// Values of each kind cross barriers: by thread, by row, by block, and in a local array. Some threads leave early.
__global__ void relay(const int *in, int *out, int active, int rounds) {
    __shared__ int s[96];
    int t = threadIdx.y * blockDim.x + threadIdx.x, row = in[threadIdx.y], own[4] = {t, 1, 2, 3};
    if (t >= active) return;
    double wide = in[t];
    for (int r = 0; r < rounds; r++) {
        s[t] = own[in[t + r] & 3];
        row += __syncthreads_count(t % 3 == r);
        wide += s[active - 1 - t];
        own[in[t] & 3] += row;
        __syncthreads();
    }
    out[t] = (int)wide + row;
}
void relay_on_host(const int *in, int *out, int width, int active, int rounds) {
    int s[96], row[96], own[96][4];
    for (int t = 0; t < active; t++)
        row[t] = in[t / width], out[t] = in[t], own[t][0] = t, own[t][1] = 1, own[t][2] = 2, own[t][3] = 3;
    for (int r = 0; r < rounds; r++) {
        int votes = 0;
        for (int t = 0; t < active; t++) s[t] = own[t][in[t + r] & 3], votes += t % 3 == r;
        for (int t = 0; t < active; t++) out[t] += s[active - 1 - t], own[t][in[t] & 3] += row[t] += votes;
    }
    for (int t = 0; t < active; t++) out[t] += row[t];
}
// The values of its loop are handed on, so LLVM is asked to unroll it. The turns are no multiple of that.
__host__ __device__ int churn(unsigned a, int turns) {
    unsigned b = 1, c = 2, d = 3, e = 4;
    for (int i = 0; i < turns; i++) {
        unsigned next = (a << 5 | a >> 27) + (b ^ d) + e * c;
        e = d, d = c, c = b, b = a, a = next;
    }
    return a ^ e;
}
__global__ void churns(const int *in, int *out) { out[threadIdx.x] = churn(threadIdx.x, in[23]); }
__global__ void strays(const int *in, int *out) {
    out[threadIdx.x] = in[threadIdx.x + (threadIdx.x % 9 == 8) * in[99] * 10]; // a lane in most parts
}

int main(int argc, char **argv) {
    int numbers[100], got[100], want[100], *in, *out;
    for (int i = 0; i < 100; i++) numbers[i] = i;
    cudaMalloc(&in, sizeof numbers), cudaMalloc(&out, sizeof numbers);
    cudaMemcpy(in, numbers, sizeof numbers, cudaMemcpyHostToDevice);
#define SHOW(kernel, type, a, b)                                  \
    cudaMemcpy(out, in, sizeof got, cudaMemcpyDeviceToDevice);    \
    kernel<<<1, 32>>>((type *)out);                               \
    cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);     \
    printf(#kernel " %d %d\n", got[a], got[b]);
    if (!strcmp(argv[1], "in-step")) {
        SHOW(volatile_sum, int, 0, 31) SHOW(reverse_shared, int, 0, 31) SHOW(reverse_in_place, int, 0, 31)
        SHOW(broadcast, int, 0, 31) SHOW(shift_fields, int2, 16, 18) SHOW(lost_updates, int, 0, 1)
        SHOW(tickets, int, 0, 31)
    } else if (!strcmp(argv[1], "strays")) {
        strays<<<1, 64>>>(in, out);
    } else if (!strcmp(argv[1], "churns")) {
        churns<<<1, 40>>>(in, out);
        cudaMemcpy(got, out, 40 * sizeof(int), cudaMemcpyDeviceToHost);
        for (int t = 0; t < 40; t++) want[t] = churn(t, 23);
        puts(memcmp(got, want, 40 * sizeof(int)) ? "differs" : "agrees");
    } else {
        for (dim3 block : {dim3(75), dim3(24, 4)}) {
            relay<<<1, block>>>(in, out, 69, 3);
            cudaMemcpy(got, out, 69 * sizeof(int), cudaMemcpyDeviceToHost);
            relay_on_host(numbers, want, block.x, 69, 3);
            puts(memcmp(got, want, 69 * sizeof(int)) ? "differs" : "agrees");
        }
    }
    cudaDeviceSynchronize();
    cudaFree(in), cudaFree(out);
}
"""


class Parts(SharedFolderCase):
    def run_case(self, name, check, **variables):
        if not (self.folder / "parts.cu").exists():
            self.write("parts.cu", PROGRAM)
        env = {"HEDDLE_STRESS": "1", "HEDDLE_HASTY": "0", **variables}
        return self.run_file("parts.cu", "--check", check, arguments=[name], env=env)

    def test_lanes_that_rely_on_each_other_stay_in_step(self):
        self.assert_prints(
            self.run_case("in-step", "none"),
            "volatile_sum 496 496\nreverse_shared 31 0\nreverse_in_place 31 0\nbroadcast 7 7\n"
            "shift_fields 14 16\nlost_updates 1 1\ntickets 32 94\n",
        )

    def test_values_cross_barriers(self):
        for check, processor in [("none", "native"), ("all", "native"), ("none", "like-avx512")]:
            with self.subTest(check=check, processor=processor):
                result = self.run_case("relay", check, HEDDLE_PROCESSOR=processor)
                self.assert_prints(result, "agrees\nagrees\n")
                self.assertEqual(result.findings, [])

    def test_values_that_are_handed_on(self):
        self.assert_prints(self.run_case("churns", "none"), "agrees\n")

    def test_a_finding_is_the_same_as_in_plain_mode(self):
        in_parts, plain = self.run_case("strays", "all"), self.run_case("strays", "all", HEDDLE_PLAIN="1")
        self.assertEqual(in_parts.findings, [("out-of-bounds", line_of(PROGRAM, "a lane in most parts"))])
        self.assertEqual(in_parts.report["findings"], plain.report["findings"])
