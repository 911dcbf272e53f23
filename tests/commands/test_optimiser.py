"""Unrolling, promotion and selects. Each thread's function is also run on the host, whose compiler is the reference."""

import re

from harness import SharedFolderCase, line_of

PROGRAM = r"""
#include <climits>
#include <cstdio>
#include <cstring>
#define CASE(name) __host__ __device__ unsigned name(const int *in, int t)

CASE(taps) {
    const short weights[5] = {1, -4, 6, -4, 1};
    int sum = 0;
    for (int y = 0; y < 3; y++)
        for (int x = -2; x <= 2; x++) sum += weights[y] * weights[x + 2] * in[t + 8 * y + x + 2];
    return sum;
}
CASE(triangle) {
    unsigned a[6], b[6];
    for (int i = 0; i < 6; i++) a[i] = in[t + i];
    for (int i = 0; i < 6; i++) {
        b[i] = 0;
        for (int j = 0; j <= i; j++) b[i] += a[j] * a[i - j];
    }
    unsigned sum = 0;
    for (int i = 32; i; i >>= 1) sum = sum * i + b[i % 6];
    return sum;
}
CASE(mixed_widths) {
    alignas(8) signed char bytes[16];
    for (int i = 0; i < 16; i++) bytes[i] = in[t + i];
    unsigned long long wide;
    memcpy(&wide, bytes + 8, 8);
    wide = wide * 3 + bytes[2];
    memcpy(bytes, &wide, 8);
    short half;
    memcpy(&half, bytes + 6, 2);
    return half + bytes[1] * 5 + bytes[15] + (unsigned)(wide >> 29);
}
CASE(early_exits) {
    int kept[4] = {1, 2, 3, 4}, i = 0;
    for (; i < 4; i++) {
        if (in[t + i] % 5 == 0) break;
        if (in[t + i] % 3 == 0) continue;
        kept[i] = in[t + i];
        if (kept[i] % 7 == 0) return i;
    }
    return kept[0] ^ kept[1] * 3U ^ kept[2] * 5U ^ kept[3] * 7U ^ i;
}
CASE(from_the_thread) {
    unsigned sum = 0;
    for (int i = t; i < 200; i += 72) sum = sum * 3 + in[i];
    for (int i = t - 1; i <= t + 1; i++) sum = sum * 5 + i;
    for (int end = in[t], i = end + 3; i > end; i--) sum = sum * 7 + i;
    return sum;
}
CASE(wrapping_bound) {
    unsigned first = UINT_MAX - t, sum = 0;
    for (unsigned i = first; i < first + 4; i++) sum = sum * 3 + i;
    for (unsigned i = first; i < first + 3 && sum % 11; i += 2) sum = sum * 3 + 1;
    return sum;
}
CASE(choices) {
    int a = in[t], b = in[t + 1], best[2] = {0, 0};
    for (int i = 0; i < 3; i++) {
        int v = in[t + 2 + i];
        if (v > best[0]) best[1] = best[0], best[0] = v;
        else if (v > best[1]) best[1] = v;
        a = v & 1 && b & 2 ? a / 2 + 1 : v & 4 || a < 0 ? a ^ v : b;
        if (a & 8) { int old = a; a = b; b = old; }
    }
    return a + 3U * b + 5U * best[0] + 7U * best[1];
}
CASE(loaded_index) {
    int table[4];
    for (int i = 0; i < 4; i++) table[i] = in[t + i];
    table[in[t] & 3] = 9;
    signed char bytes[7] = {};
    long long wide[3] = {-1, 1LL << 40, 5};
    for (int i = 0; i < (in[t] & 7); i++) bytes[(unsigned)in[t + i] % 7] -= i, wide[in[t + i] & 1] *= 3;
    return table[1] + table[in[t + 1] & 3] + bytes[t % 7] + (unsigned)(wide[t % 3] >> 20);
}
#define TEN(x) x, x + 3, x + 1, x + 4, x + 1, x + 5, x + 9, x + 2, x + 6, x + 5
CASE(tables) {
    const short box[40] = {TEN(1), TEN(70), TEN(200), TEN(33)};
    const double wide[20] = {TEN(0.5), TEN(-8)};
    int steps[3] = {1, 0, -1}, sum = box[(unsigned)in[t] % 40] + (int)(2 * wide[t % 20]);
    for (int i = 0; i < in[299] % 97; i++) sum += in[t + 1 + steps[i]];
    return sum;
}
CASE(changed_table) {
    int box[40] = {TEN(1), TEN(70), TEN(200), TEN(33)}, other[40] = {TEN(2), TEN(3), TEN(5), TEN(7)};
    box[t % 40] = other[t % 40];
    return box[(unsigned)in[t] % 40] + box[t % 40];
}
CASE(invariant_gathers) {
    unsigned sum = 0, turns = in[t] & 3;
    const int *own = turns ? in : nullptr; // a loop with no turns must not load
    for (unsigned i = 0; i < turns; i++) sum = sum * 3 + own[in[t + 1] & 255];
    do sum = sum * 5 + in[in[t + 2] & 127];
    while (sum % 4 == 1 && turns--);
    int cells[40];
    for (int i = 0; i < 40; i++) cells[i] = i;
    for (int i = 0; i < in[299]; i++) sum += cells[in[t] & 31], cells[i % 40]++;
    return sum;
}

template <unsigned (*function)(const int *, int)> __global__ void each(const int *in, unsigned *out) {
    out[threadIdx.x] = function(in, threadIdx.x);
}
__global__ void overruns(const int *in, unsigned *out) {
    int own[4];
    for (int i = 0; i <= 4; i++) own[i] = in[i]; // past the array
    out[threadIdx.x] = own[0] + own[3];
}
__global__ void strays(const int *in, unsigned *out) {
    int t = threadIdx.x;
    for (int i = 0; i < 2; i++) out[32 * i + t + i * (t == 5) * in[299]] = 1; // one lane, in one turn
}

int main(int argc, char **argv) {
    int in[300], *device_in;
    unsigned out[72], *device_out, seed = 1;
    for (int &v : in) v = (int)(seed = seed * 1664525 + 1013904223) >> 12;
    in[299] = 100;
    cudaMalloc(&device_in, sizeof in), cudaMalloc(&device_out, sizeof out);
    cudaMemcpy(device_in, in, sizeof in, cudaMemcpyHostToDevice);
#define COMPARE(name)                                                          \
    if (!strcmp(argv[1], "all") || !strcmp(argv[1], #name)) {                  \
        each<name><<<1, 72>>>(device_in, device_out);                          \
        cudaMemcpy(out, device_out, sizeof out, cudaMemcpyDeviceToHost);       \
        for (int t = 0; t < 72; t++)                                           \
            if (out[t] != name(in, t)) printf(#name " differs at %d\n", t);    \
    }
    COMPARE(taps) COMPARE(triangle) COMPARE(mixed_widths) COMPARE(early_exits) COMPARE(from_the_thread)
    COMPARE(wrapping_bound) COMPARE(choices) COMPARE(loaded_index) COMPARE(tables) COMPARE(changed_table)
    COMPARE(invariant_gathers)
    if (!strcmp(argv[1], "overruns")) overruns<<<1, 32>>>(device_in, device_out);
    if (!strcmp(argv[1], "strays")) strays<<<1, 32>>>(device_in, device_out);
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    cudaFree(device_in), cudaFree(device_out);
}
"""


def loops_in(text):
    """The printed instructions of each loop."""
    blocks = re.findall(r"^b\d+:\n((?: .*\n)+)", text, re.M)
    jumps = [(int(to), index) for index, block in enumerate(blocks) for to in re.findall(r"jump b(\d+)", block)]
    return ["".join(blocks[to : index + 1]) for to, index in jumps if to <= index]


class Optimiser(SharedFolderCase):
    def run_case(self, name, check, **variables):
        if not (self.folder / "loops.cu").exists():
            self.write("loops.cu", PROGRAM)
        return self.run_file("loops.cu", "--check", check, arguments=[name], env={"HEDDLE_HASTY": "0", **variables})

    def optimised(self, name):
        result = self.run_case(name, "none", HEDDLE_PRINT_IR="optimise")
        self.assertIn("; after optimise", result.stderr)
        return result.stderr

    def test_answers_are_the_hosts(self):
        for check in ("none", "all"):
            with self.subTest(check):
                result = self.run_case("all", check)
                self.assert_prints(result, "cudaSuccess\n")
                self.assertEqual(result.findings, [])

    def test_counted_loops_and_their_arrays_are_gone(self):
        for name in ("taps", "triangle", "mixed_widths", "early_exits", "from_the_thread"):
            with self.subTest(name):
                text = self.optimised(name)
                self.assertNotRegex(text, r"(ld|st)\.local")
                self.assertEqual(loops_in(text), [])

    def test_a_gather_leaves_the_loop_that_cannot_change_it(self):
        first, second, *_, last = loops_in(self.optimised("invariant_gathers"))
        self.assertNotRegex(first + second, r"%\d+ = ld\.")
        self.assertIn("ld.local", last)

    def test_short_branches_on_data_become_selects(self):
        self.assertNotIn("branch", self.optimised("choices"))

    def test_an_array_that_never_changes_is_not_copied(self):
        self.assertNotRegex(self.optimised("tables"), r"(ld|st)\.local")

    def test_an_array_with_a_loaded_index_stays(self):
        self.assertIn("ld.local", self.optimised("loaded_index"))

    def test_each_copy_of_an_access_is_checked(self):
        for name, marker in (("overruns", "past the array"), ("strays", "one lane, in one turn")):
            with self.subTest(name):
                result = self.run_case(name, "all")
                self.assertEqual(result.findings, [("out-of-bounds", line_of(PROGRAM, marker))])
