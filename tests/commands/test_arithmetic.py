"""`bad-arithmetic`, and `nan` in 16-bit floats and from infinities. Both are checked only on the CPU.

A line that ends in `// finds: WORDS` must get a warning that has those words, and no other line may get one."""

import json

from harness import Case

INTEGERS = r"""
#include <climits>
#include <cstdio>
#define K(name) __global__ void name(const int *in, int *out, const float *f, int n)
#define T threadIdx.x
// in: 0, 1, INT_MAX, INT_MIN, -1, 32, 65536, 7.  f: 0.5, -0.5, 3e20, -3e20, 300, NaN, 2147483520, -2147483648
template <class V> __device__ V twice(V v) { return v + v; } // finds: overflows
__device__ int factorial(int k) { return k < 2 ? 1 : k * factorial(k - 1); } // finds: overflows
K(sum) { out[T] = in[T] + 1; } // finds: overflows
K(difference) { out[T] = in[T] - n; } // finds: overflows
K(negation) { out[T] = -in[T]; } // finds: overflows
K(square) { out[T] = in[T] * in[T]; } // finds: overflows
K(scaling) { out[T] = in[T] * 65536; } // finds: overflows
K(wide) { long long v = in[T]; out[T] = (v * v * v) >> 40; } // finds: overflows
K(helper) { out[T] = twice(in[T]); }
K(recursion) { out[T] = factorial(n + T); }
K(uniform) { out[T] = n * 300000000; } // finds: overflows
K(by_place) { int t = T; out[T] = t * 400000000; } // finds: overflows
K(loop) { int p = 1; for (int i = 0; i < 4 * n; i++) p *= 3; out[T] = p; } // finds: overflows
K(midpoint) { int lo = in[2] - 5, hi = in[2]; if ((lo + hi) / 2 > 0) out[T] = 1; } // finds: overflows
K(through_array) { int a[8]; for (int i = 0; i < 8; i++) a[i] = in[i] + 1; out[T] = a[T]; } // finds: overflows
K(printed) { if (T == 2) printf("%d\n", in[T] + n); } // finds: overflows
K(to_float) { out[T] = __float_as_int((float)(in[T] + n) * 2); } // finds: overflows
K(larger) { out[T] = max(in[T] + n, 0); } // finds: overflows
K(quotient) { out[T] = n / in[T]; } // finds: division
K(least) { out[T] = in[3] / in[4]; } // finds: division
K(modulo) { out[T] = T % (unsigned)(n - 8); } // finds: division
K(left) { out[T] = 1u << in[5]; } // finds: shifts
K(right) { out[T] = n >> in[4]; } // finds: shifts
K(narrow_one) { out[T] = (1 << (T + 25) | 0ull) >> 3; } // finds: shifts
K(by_shape) { out[T] = 1u << 4 * blockDim.x; } // finds: shifts
K(constants) { int most = INT_MAX; out[T] = most + 1; } // finds: overflows
K(whole_width) { int bits = 32; out[T] = n << bits; } // finds: shifts
K(moved_and_clamped) { out[T] = min((int)f[2] + 3, 127); } // finds: converts
K(huge) { out[T] = f[2]; } // finds: converts
K(not_a_number) { out[T] = (long long)(double)f[5]; } // finds: converts
K(byte) { out[T] = (unsigned char)f[4]; } // finds: converts
K(negative) { out[T] = (unsigned)(f[1] - 1); } // finds: converts
K(offset) { out[T] = in[(unsigned)in[6] * in[6] + T]; } // finds: wraps

#define ROTATED(x, n) ((x) << (n) | (x) >> (32 - (n)))
K(rotates) { unsigned v = in[T]; out[T] = ROTATED(v, T) ^ ROTATED((unsigned)in[T], T); }
K(lowest_bits) { int v = 1 << (T + 24); out[T] = (v & (v - 1)) ^ (v & -v) ^ (in[T] & ((1 << (T + 24)) - 1)); }
K(unchosen) { int s = in[T] + 1, q = n / in[T]; out[T] = (in[T] == INT_MAX ? 0 : s) ^ (in[T] ? q : 0); }
K(masked) { unsigned k = T + 25; out[T] = ((1u << k) & -(k < 32)) ^ (n / in[T]) * (in[T] != 0); }
K(clamps) { int v = f[T]; if (v > 255) v = 255; out[T] = (v < 0 ? 0 : v) * (T != 5) + max(min((int)f[T & 3], 9), -9); }
K(moved_inwards) { out[T] = min((int)f[2] - 3, 127); }
K(fits) { out[T] = (unsigned)f[T & 1] ^ (int)f[6] ^ (int)f[7] ^ (short)f[4]; }
K(hashes) {
    unsigned h = in[T] * 1664525u + 1013904223u;
    if (h >= 8) h %= 7;
    out[T] = in[h] ^ (int)(in[T] + 0x7ffffff0u) - 1;
}
K(intrinsics) {
    out[T] = __mul24(in[T], in[T]) ^ __float2int_rz(f[T]) ^ __hadd(in[T], in[T]) ^ abs(in[T]);
    out[T] ^= __funnelshift_lc(1, 2, 40);
}
K(assembly) { asm("add.s32 %0, %1, %1;" : "=r"(out[T]) : "r"(in[T])); }
K(overwritten) { int a[8]; for (int i = 0; i < 8; i++) a[i] = in[i] + 1; a[n - 6] = 0; out[T] = a[T]; }
K(idle_lanes) {
    int v = 250000000 * (T == 7) + 1;
    for (int d = 4; d; d /= 2) v += __shfl_down_sync(255, v, d, 8) * (T + d < 8 ? 1 : 4);
    if (!T) *out = v;
}
K(backwards) { out[T] = in[8u + (unsigned)in[4] * n + T]; }
K(shorts) { short s = in[T]; s += 32767; s++; out[T] = s; }

int main() {
    int h[8] = {0, 1, INT_MAX, INT_MIN, -1, 32, 65536, 7}, *in, *out;
    float g[8] = {0.5f, -0.5f, 3e20f, -3e20f, 300, __builtin_nanf(""), 2147483520.f, -2147483648.f}, *f;
    cudaMalloc(&in, sizeof h), cudaMalloc(&out, sizeof h), cudaMalloc(&f, sizeof g);
    cudaMemcpy(in, h, sizeof h, cudaMemcpyHostToDevice), cudaMemcpy(f, g, sizeof g, cudaMemcpyHostToDevice);
    cudaMemset(out, 0, sizeof h);
    void (*kernels[])(const int *, int *, const float *, int) = {
        sum, difference, negation, square, scaling, wide, helper, recursion, uniform, by_place, loop, midpoint,
        through_array, printed, to_float, larger, quotient, least, modulo, left, right, narrow_one, by_shape, huge,
        not_a_number, byte, negative, offset, rotates, unchosen, masked, clamps, fits, hashes, intrinsics, assembly,
        overwritten, idle_lanes, backwards, shorts, constants, whole_width, moved_and_clamped, moved_inwards,
        lowest_bits};
    for (auto k : kernels)
        k<<<1, 8>>>(in, out, f, 8);
    cudaMemcpy(h, out, sizeof h, cudaMemcpyDeviceToHost);
    cudaFree(in), cudaFree(out), cudaFree(f);
}
"""

# The first launches are safe by the ranges of their arguments. The last is not, and works in place.
GROWING = r"""
#include <cstdio>
__global__ void add_rows(int *sums, int rows, int width) {
    for (int row = 0; row < rows && sums[32] == 0; row++)
        sums[threadIdx.x] += (row * width) % 2 + 1; // finds: overflows
}
int main() {
    int h, *sums;
    cudaMalloc(&sums, 33 * sizeof h), cudaMemset(sums, 0, 33 * sizeof h);
    for (int width : {4, 1 << 20, 1 << 29}) add_rows<<<1, 32>>>(sums, 4, width);
    add_rows<<<1, 32>>>(sums, 5, 1 << 29);
    cudaMemcpy(&h, sums, sizeof h, cudaMemcpyDeviceToHost), cudaFree(sums);
    printf("%d\n", h);
}
"""

FLOATS = r"""
#include <cmath>
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define K(name) __global__ void name(const float *f, float *out, half *h, int n)
#define T threadIdx.x
// f: 0, 2, 300, 65519, 65520, 3.4e38, -inf, NaN
K(narrowed) { h[T] = f[T % 5]; } // finds: half precision
K(from_double) { h[T] = __double2half(f[2] * 1e3); } // finds: half precision
K(from_integer) { h[T] = __int2half_rn(n << 13); } // finds: half precision
K(brain) { ((nv_bfloat16 *)h)[T] = f[5]; } // finds: bfloat16
K(brain_to_half) { h[T] = half(nv_bfloat16(f[2] * f[2])); } // finds: half precision
K(product) { half v = f[2]; h[T] = v * v; } // finds: 65504
K(half_quotient) { h[T] = half(f[0]) / half(f[0]); } // finds: division
K(half_exponential) { h[T] = hexp(half(f[1] * 6)); } // finds: half precision
K(upper_of_pair) { ((half2 *)h)[T] = __floats2half2_rn(f[1], f[4]); } // finds: half precision
K(lower_of_word) { half2 v = __floats2half2_rn(f[4], f[1]); ((unsigned *)h)[T] = *(unsigned *)&v; } // finds: half
K(one_of_eight) {
    union { half all[8]; int4 whole; } v;
    for (int i = 0; i < 8; i++) v.all[i] = f[i == 4 ? 4 : 1]; // finds: half precision
    if (!T) *(int4 *)h = v.whole;
}
K(shuffled) {
    half2 v = __float2half2_rn(f[2] * 40);
    for (int d = 4; d; d /= 2) v += __shfl_xor_sync(255, v, d); // finds: half precision
    out[T] = __high2float(v);
}
K(in_array) {
    half sums[4] = {};
    for (int i = 0; i < n; i++) sums[i / n + T % 2 * 2] += half(f[2] * 40); // finds: half precision
    sums[T % 2 * 2 + 1] = 1;
    h[T] = sums[T % 4];
}
K(floats_in_array) {
    float sums[4] = {};
    for (int i = 0; i < n; i++) sums[i / n + T % 2 * 2] += f[5]; // finds: arithmetic
    out[T] = sums[T % 4];
}
K(atomic) { atomicAdd(h + 16, half(f[2] * 40)); } // finds: half precision
K(assembly) {
    unsigned v = 0x7bff3c00 - n;
    asm("add.f16x2 %0, %0, %0;" : "+r"(v)); // finds: half precision
    ((unsigned *)h)[T] = v;
}
K(overflow_first) {
    float e = expf(f[2]); // finds: exp
    h[T] = e / e;
}
K(masked_row) { out[T] = expf(f[6] - fmaxf(f[6], -INFINITY)); } // finds: turns an infinity
K(mask_as_factor) { out[T] = f[1] + f[0] * f[6]; } // finds: turns an infinity
K(in_double) { ((double *)out)[T] = sin((double)f[6]); } // finds: turns an infinity
K(in_half) { half m = f[6]; h[T] = m - m; } // finds: turns an infinity
K(opposite_terms) { float s = 0; for (int i = 0; i < n; i++) s += i % 2 ? f[6] : -f[6]; out[T] = s; } // finds: turns an

K(passed_on) { h[T] = f[6 + T % 2] * 2; h[8 + T] = half(f[7]) + half(f[6]); out[T] = f[7] - f[6] * f[1]; }
K(written_masks) { h[T] = T % 2 ? half(-INFINITY) : half(f[1]); h[8 + T] = half(-1e9f); }
K(just_fits) { h[T] = f[3]; h[8 + T] = __float2half_rz(f[5]); ((nv_bfloat16 *)h)[24 + T] = f[4] * f[4]; }
K(clamped) { half v = f[2]; h[T] = __hmin(v * v, 65504); h[8 + T] = __hmul_sat(v, v); out[T] = half(1) / (v * v); }
K(tested) { half v = -f[4]; ((int *)out)[T] = __hisinf(v); h[T] = __hisinf(v) ? half(f[6]) : v; }
K(other_of_pair) { half2 v = __floats2half2_rn(f[1], f[4]); h[T] = __shfl_xor_sync(255, v, 1).x; }
K(guarded_row) { float top = f[6], e = expf(f[6] - top); out[T] = top == -INFINITY ? 0 : e; h[T] = fmaxf(e, 0); }
K(replaced_in_array) {
    half all[4] = {};
    all[T % 4] = f[4];
    all[(T + n) % 4] = f[6];
    h[T] = all[T % 4];
}
K(cancelling_atomics) { h[24 + T] = -60000; __syncwarp(255); atomicAdd(h + 24 + T, half(f[3])); }
K(lost_swap) { half v = f[4]; atomicCAS((unsigned short *)h + 17, 1, __half_as_ushort(v)); }

int main() {
    float g[8] = {0, 2, 300, 65519, 65520, 3.4e38f, -INFINITY, NAN}, *f, *out;
    half *h;
    cudaMalloc(&f, sizeof g), cudaMalloc(&out, 64), cudaMalloc(&h, 64);
    cudaMemcpy(f, g, sizeof g, cudaMemcpyHostToDevice), cudaMemset(out, 0, 64), cudaMemset(h, 0, 64);
    void (*kernels[])(const float *, float *, half *, int) = {
        narrowed, from_double, from_integer, brain, brain_to_half, product, half_quotient, half_exponential,
        upper_of_pair, lower_of_word, one_of_eight, shuffled, in_array, floats_in_array, atomic, assembly,
        overflow_first, masked_row, mask_as_factor, in_double, in_half, opposite_terms, passed_on, written_masks,
        just_fits, clamped, tested, other_of_pair, guarded_row, replaced_in_array, cancelling_atomics, lost_swap};
    for (auto k : kernels)
        k<<<1, 8>>>(f, out, h, 8);
    cudaMemcpy(g, out, sizeof g, cudaMemcpyDeviceToHost), cudaMemcpy(g, h, sizeof g, cudaMemcpyDeviceToHost);
    cudaFree(f), cudaFree(out), cudaFree(h);
}
"""


class Arithmetic(Case):
    def assert_marked_lines_warn(self, kind, source, env=None):
        result = self.run_source(source, env=env)
        self.assert_status(result, 0)
        lines = enumerate(source.lstrip("\n").splitlines(), 1)
        marks = {number: line.split("// finds: ")[1] for number, line in lines if "// finds: " in line}
        self.assertEqual(sorted(result.findings), [(kind, number) for number in marks], result.stderr)
        for finding in result.report["findings"]:
            self.assertIn(marks[finding["line"]], json.dumps(finding))
        return result

    def test_integers(self):
        self.assert_marked_lines_warn("bad-arithmetic", INTEGERS)

    def test_halves_and_infinities(self):
        self.assert_marked_lines_warn("nan", FLOATS)

    def test_a_larger_argument_brings_a_test_back(self):
        for env in ({}, {"HEDDLE_HASTY": "1"}, {"HEDDLE_PLAIN": "1"}):
            with self.subTest(env):
                result = self.assert_marked_lines_warn("bad-arithmetic", GROWING, env)
                self.assertEqual(result.stdout, "17\n")
