"""Local variables that are used before they are set. Only the CPU has this check."""

import re

from harness import SharedFolderCase, line_of

PRELUDE = r"""
#include <cstdio>
#include <mma.h>
using namespace nvcuda;
#define KERNEL(name) __global__ void name(const int *in, int *out, int n)
#define T ((int)threadIdx.x)
struct Padded { char tag; double value; };
struct Bits { unsigned low : 3, high : 9, flag : 1; };
struct List { int count, items[6]; };
__device__ __noinline__ bool find(int key, int &place) { if (key % 3) return false; place = key; return true; }
__device__ __noinline__ List listed(int n) { List l; for (l.count = 0; l.count < n % 5;) l.items[l.count++] = n;
    return l; }
__device__ int deep(int n, int ignored, int *place) { if (n) return deep(n - 1, ignored, place) + 1; *place = 5;
    return 0; }
"""

# Each kernel gets 64 threads, in = 0, 1, 2, ..., a new `out` of 256 ints, and n = 8. It prints the sum of the first 64.
MAIN = r"""
int main() {
    int host[256], *in, *out;
    for (int i = 0; i < 256; i++) host[i] = i;
    cudaMalloc(&in, sizeof host), cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
    for (auto kernel : {KERNELS}) {
        cudaMalloc(&out, sizeof host);
        kernel<<<1, 64>>>(in, out, 8);
        cudaMemcpy(host, out, 64 * sizeof(int), cudaMemcpyDeviceToHost), cudaFree(out);
        long sum = 0;
        for (int i = 0; i < 64; i++) sum += host[i];
        printf("%ld\n", sum);
    }
    cudaFree(in);
}
"""

FAULTY = r"""
KERNEL(sum) { float total;
    for (int i = 0; i < n; i++) total += in[i]; // uses total
    out[T] = total / 2; }
KERNEL(one_way) { int x; if (T < 60) x = in[T];
    int y = x * 3; // uses x
    out[T] = y + 1; }
KERNEL(greatest) { int best;
    for (int i = 0; i < n; i++) if (in[i + T] > best) best = in[i + T]; // uses best
    out[T] = best; }
KERNEL(each_turn) { out[T] = 0;
    for (int i = 0; i < n; i++) { int step; if (i == 0) step = 1;
        out[T] += step; } } // uses step
KERNEL(counter) { out[T] = 0;
    for (int i; i < n; i++) out[T] += in[i]; } // uses i
KERNEL(index) { int at; if (n > 9) at = T;
    out[T] = in[at]; } // uses at
KERNEL(flag) { bool done; out[T] = 0;
    if (done) out[T] = 1; } // uses done
KERNEL(mask) { unsigned seen;
    for (int i = 0; i < n; i++) seen |= 1u << in[i]; // uses seen
    out[T] = seen; }
KERNEL(one_bit_left) { unsigned word;
    for (int i = 0; i < 23 + n; i++) word = (word & ~(1u << i)) | (T & 1u << i);
    out[T] = (word >> 31) + 1; } // uses word
KERNEL(histogram) { int bins[40];
    for (int i = 0; i < n; i++) bins[in[T + i] % 40]++; // uses bins
    out[T] = bins[T % 40]; }
KERNEL(short_clear) { float taps[4]; for (int i = 0; i < 3; i++) taps[i] = T;
    out[T] = taps[0] + taps[3]; } // uses taps
KERNEL(member) { Padded p; p.tag = T;
    out[T] = p.tag + p.value; } // uses p
KERNEL(vector) { float4 v; v.x = v.y = v.z = T;
    out[T] = v.x * v.w; } // uses v
KERNEL(by_index) { float4 v; for (int i = 0; i < n / 3; i++) ((float *)&v)[i] = T;
    out[T] = v.x + v.w; } // uses v
KERNEL(stashed) { int a[4] = {1, 2, 3, 4}, x; a[T % 4] = x * 2; // uses x
    out[T] = a[n % 4]; }
KERNEL(bit_field) { Bits b; b.low = T; b.flag = 1;
    out[T] = b.high + b.low; } // uses b
KERNEL(out_parameter) { int place; find(T, place);
    out[T] = place + 1; } // uses place
KERNEL(past_the_count) { List mine = listed(T);
    out[T] = mine.items[mine.count] + 1; } // uses l
KERNEL(shuffled) { int part; if (T % 32 < 20) part = T;
    part += __shfl_down_sync(~0u, part, 16); // uses part
    out[T] = part; }
KERNEL(through_shared) { __shared__ int tile[64]; int own; if (T) own = T; tile[T] = own; __syncthreads();
    out[T] = tile[63 - T] + 1; } // uses own
KERNEL(atomic) { int term; out[T] = 0;
    atomicAdd(&out[T], term); } // uses term
KERNEL(printed) { int shown; out[T] = 0;
    if (T == 0) printf("%d\n", shown); } // uses shown
KERNEL(second_test) { int x; if (T % 2) x = T; out[T] = 0;
    if (x > 0 && T < 4) out[T] = 1; } // uses x
KERNEL(factor) { wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
    wmma::fill_fragment(a, 1.0f), wmma::fill_fragment(c, 0.0f);
    wmma::mma_sync(c, a, b, c); // uses b
    out[T] = c.x[0]; }
"""

# The comment is what thread t stores.
RIGHT = r"""
KERNEL(both_tests) { int x; if (T % 2) x = T; out[T] = T % 2 ? x : 0; } // t % 2 * t
KERNEL(dropped) { int x; if (T < 9) x = T; x = x > 3 ? x * 2 : 0;
    out[T] = T < 9 ? x : 1; } // (t > 3) * 2 * t if t < 9 else 1
KERNEL(tested_first) { int x; if (T < 9) x = T; out[T] = 0; if (x > 4 && T < 9) out[T] = 1; } // 4 < t < 9
KERNEL(kept_first) { int x; if (T < 9) x = T; bool big = x > 4 && T < 9; out[T] = big; } // 4 < t < 9
KERNEL(first_turn) { int low; for (int i = 0; i < n; i++) if (in[T + i] < low || i == 0) low = in[T + i];
    out[T] = low; } // t
KERNEL(inserted) { unsigned w; for (int i = 0; i < n; i++) w = (w & ~(15u << 4 * i)) | 1u << 4 * i;
    out[T] = w; } // 0x11111111
KERNEL(shifted_out) { unsigned w; for (int i = 0; i < n / 2; i++) w = w << 8 | 1; out[T] = w + T; } // 0x1010101 + t
KERNEL(low_half) { unsigned w; w = (w & ~0xffffu) | T; out[T] = (w + 1) & 0xffff; } // t + 1
KERNEL(bit_fields) { Bits b; b.low = T; b.flag = 1; out[T] = b.flag ? b.low + 1 : 0; } // t % 8 + 1
KERNEL(bits_stored) { Bits b; b.low = 1; b.high = T; b.flag = 0; ((Bits *)out)[64 + T] = b;
    out[T] = ((Bits *)out)[64 + T].high; } // t
KERNEL(bytes) { unsigned char c[8]; for (int i = 0; i < n - 5; i++) c[i] = T;
    out[T] = (*(unsigned short *)c >> 8) + c[n % 3]; } // 2 * t
KERNEL(padding) { Padded p[2]; p[n % 2].tag = 1, p[n % 2].value = T; Padded q = p[0];
    out[T] = q.tag + q.value; } // t + 1
KERNEL(vector) { int4 v; v.x = v.y = v.z = 1; if (T < 16) ((int4 *)out)[T] = v; __syncthreads();
    if (T % 4 == 3) out[T] = 1; } // 1
KERNEL(out_parameter) { int place; out[T] = find(T, place) ? place : 0; } // (t % 3 == 0) * t
KERNEL(list) { List l = listed(T); int s = 0; for (int i = 0; i < l.count; i++) s += l.items[i];
    out[T] = s; } // t % 5 * t
KERNEL(stack) { int s[100], top = 0; while (top <= T) s[top] = top, top++; out[T] = s[top - 1]; } // t
KERNEL(swapped) { int a[4], b[4], *p = a, *q = b; a[0] = T; for (int i = 0; i < n; i++) { q[0] = p[0] + 1;
    int *r = p; p = q, q = r; } out[T] = p[0]; } // t + 8
KERNEL(broadcast) { double d; if (T % 32 == 0) d = T; out[T] = __shfl_sync(~0u, d, 0) + 1; } // t // 32 * 32 + 1
KERNEL(lanes_ignored) { int x; if (T % 32 < 4) x = 1; for (int d = 2; d; d /= 2) x += __shfl_down_sync(~0u, x, d);
    out[T] = T % 32 ? 0 : x; } // 4 * (t % 32 == 0)
KERNEL(slots_ignored) { __shared__ int tile[64]; int x; if (T < n) x = T; tile[T] = x + 1; __syncthreads();
    out[T] = tile[T % n]; } // t % 8 + 1
KERNEL(votes_ignored) { int x; if (T % 32 < n) x = T % 32; out[T] = __ballot_sync(~0u, x > 2) & 255; } // 248
KERNEL(clamped) { int a[4]; for (int i = 0; i < n / 4; i++) a[i] = T;
    for (int i = 0; i < n / 2; i++) if (a[i] < 5) a[i] = 5;
    out[T] = a[T % 2]; } // max(t, 5)
KERNEL(pattern) { int a[40]; for (int i = 0; i < n; i++) a[i] = 0xcdcdcdcd; out[T] = a[T % n] & 7; } // 5
KERNEL(times_zero) { int x; if (T < n) x = 2; out[T] = x * (T < n); } // 2 * (t < 8)
KERNEL(recursion) { int place, ignored; int depth = deep(n, ignored, &place); out[T] = depth + place; } // 13
"""


CERTAIN = r"""
KERNEL(both_ways) { int x; if (n) x = 1; else x = in[T]; Padded p; p.tag = x, p.value = n; ((Padded *)out)[T] = p; }
KERNEL(cleared) { float a[8][8];
    for (int i = 0; i < 8; i++) for (int j = 0; j < 8; j++) a[i][j] = n > j ? in[i] : 0;
    out[T] = a[n][T]; }
KERNEL(each_turn) { for (int k = 0; k < n; k++) { int a[9];
    for (int i = 0; i < 5; i++) { if (in[i]) a[2 * i] = k; else a[2 * i] = i; }
    for (int i = 0; i < 5; i++) out[T] += a[2 * i]; } }
"""


def program(kernels):
    return PRELUDE + kernels + MAIN.replace("KERNELS", ", ".join(re.findall(r"KERNEL\((\w+)\)", kernels)))


class Unset(SharedFolderCase):
    def test_the_first_use_is_blamed(self):
        source = program(FAULTY)
        lines = enumerate(source.lstrip("\n").splitlines(), 1)
        marks = [(number, line.split()[-1]) for number, line in lines if "// uses " in line]
        result = self.run_source(source, name="faulty.cu")
        self.assertEqual(result.findings, [("uninitialized-read", number) for number, _ in marks], result.stderr)
        for finding, (_, name) in zip(result.report["findings"], marks, strict=True):
            self.assertIn(f"uses `{name}` before it is set", finding["message"])

    def test_garbage_that_decides_nothing_is_not_reported(self):
        stored = re.findall(r"\} // (.*)", RIGHT)
        sums = "".join(f"{sum(eval(value, {'t': t}) for t in range(64))}\n" for value in stored)
        for env in ({}, {"HEDDLE_PLAIN": "1"}):
            result = self.run_source(program(RIGHT), "--fail-on", "warning", name="right.cu", env=env)
            self.assert_prints(result, sums)

    def test_a_copy_leaves_its_place_unwritten_and_garbage_is_not_zero(self):
        source = program(
            "KERNEL(copy) { int x, a[50]; if (T < 60) x = a[T % 50] = 0; out[T] = T % 2 ? x : a[T % 50]; }"
        )
        checked = self.run_source(source, name="copy.cu")
        self.assertEqual(checked.findings, [("unwritten-output", line_of(source, "DeviceToHost"))], checked.stderr)
        unchecked = self.run_source(source, "--check", "none", name="copy.cu")
        self.assert_prints(unchecked, checked.stdout)
        self.assertNotEqual(unchecked.stdout, "0\n")

    def test_what_is_certainly_set_gets_no_garbage(self):
        result = self.heddle("cc", "-ptx", "-o", "certain.ptx", self.write("certain.cu", program(CERTAIN)))
        self.assert_status(result, 0)
        self.assertNotIn("//@ unset", (self.folder / "certain.ptx").read_text(encoding="utf-8"))
