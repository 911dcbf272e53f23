"""Accesses that are inside their object but wrong for their name: member arrays, dead locals and aliases.

Each test is one program of many kernels. A line that ends with `// KIND` must be blamed, and no other.
"""

import re

from harness import GPU_EMULATED, Case
from kernel_cases import PRELUDE

MEMBERS = """
template <class T, int N> struct Array {
    T all[N];
    __device__ T &operator[](int i) { return all[i]; }
};
struct Bins { int counts[16]; int limits[16]; int total; };
struct Body { float pos[3]; float mass; };
struct Point { int x, y; };
template <class T, int N> struct Stack {
    T items[N];
    int size;
    __device__ void push(T value) { items[size++] = value; } // out-of-bounds
};
namespace mesh { typedef struct { Point corners[4]; short grid[2][4]; char tag[4]; int last; } Cell; }
struct Inner { int n; int values[4]; };
struct Outer { Inner inner; Array<int, 4> wrapped; int after; };
struct alignas(16) Packet { int n; int data[1]; };
union Views { int few[2]; int many[32]; };
__constant__ Bins table;

__device__ void clear(int *p, int n) { for (int *end = p + n; p != end; p++) *p = 0; } // out-of-bounds
__global__ void in_shared(int *out, int n) {
    __shared__ Bins s;
    int t = threadIdx.x;
    if (t < 16) s.limits[t] = 1;
    __syncthreads();
    if (t <= n) s.counts[t] = 0; // out-of-bounds
    __syncthreads();
    if (t < 16) out[t] = s.limits[t - 1]; // out-of-bounds
}
__global__ void in_global(Bins *bins, const int *keys) { atomicAdd(&bins->counts[keys[id()]], 1); } // out-of-bounds
__global__ void in_constant(int *out) { out[id()] = table.limits[min(id(), 16)]; } // out-of-bounds
__global__ void in_parameter(Body body, int *out, int k) { out[id()] = body.pos[k]; } // out-of-bounds
__global__ void in_local(int *out, int n) {
    Stack<short, 4> stack = {};
    for (int i = 0; i < n; i++) stack.push(i);
    out[id()] = stack.size;
}
__global__ void by_helper(Bins *bins, int n) { clear(bins->counts, n); }
__global__ void nested(mesh::Cell *cell, Outer *outer, int *out, int k) {
    out[0] = cell->corners[k].y; // out-of-bounds
    out[1] = cell->grid[1][k]; // out-of-bounds
    out[2] = cell->tag[4]; // out-of-bounds
    out[3] = outer->inner.values[k]; // out-of-bounds
    out[4] = outer->wrapped[k]; // out-of-bounds
}
__global__ void idioms(Bins *bins, Body *bodies, Packet *packet, mesh::Cell *cell, int *out, int n) {
    __shared__ Bins s;
    __shared__ Views views;
    __shared__ Inner rows[8];
    int t = threadIdx.x;
    for (int i = t; i < sizeof s / 4; i += 32) ((int *)&s)[i] = ((int *)bins)[i];
    views.few[t] = t;
    for (int i = t; i < sizeof rows / 4; i += 32) ((int *)rows)[i] = i;
    __syncthreads();
    int *end = s.limits + n, *either = t % 2 ? s.limits : (int *)&s;
    float4 whole = *(float4 *)bodies[t].pos, next = ((float4 *)bodies->pos)[t];
    Bins copy;
    memcpy(&copy, bins->counts, sizeof copy);
    out[t] = end[-1] + either[t % 2 ? 0 : t] + whole.w + next.w + packet->data[t] + cell->grid[0][t % 8] + copy.total +
             ((char *)&s)[4 * t] + rows[0].values[t] + ((int4 *)s.counts)[t % 8].x + (t < n ? s.counts[t] : 0);
}
int main() {
    int *out = zeros<int>(64), *memory = zeros<int>(256), *keys = ramp<int>(32);
    in_shared<<<1, 32>>>(out, 16);
    in_global<<<1, 16>>>((Bins *)memory, keys);
    in_global<<<1, 17>>>((Bins *)memory, keys);
    in_constant<<<1, 32>>>(out);
    for (int k = 2; k < 4; k++) in_parameter<<<1, 32>>>(Body{}, out, k);
    in_local<<<1, 32>>>(out, 5);
    by_helper<<<1, 1>>>((Bins *)memory, 17);
    nested<<<1, 1>>>((mesh::Cell *)memory, (Outer *)memory, out, 4);
    idioms<<<1, 32>>>((Bins *)memory, (Body *)memory, (Packet *)memory, (mesh::Cell *)memory, out, 16);
    show(out, 64), show(memory, 256), cudaFree(keys);
}
"""

LOCALS = """
struct Span {
    int *data;
    __device__ int &operator[](int i) const { return data[i]; }
};
__device__ Span pair_of(int x) { int both[2] = {x, x}; return {both}; }
__device__ const float &larger(const float &a, const float &b) { return a > b ? a : b; }
__device__ const float &at_least_one(const float &x) { return larger(x, 1.0f); }
__device__ void point_at(int **where, int x) { int kept = x; *where = &kept; }
__device__ auto adder(int x) { return [&](int y) { return x + y; }; } // use-after-free

__global__ void dangling(int *out, float x) {
    int t = threadIdx.x, *p;
    out[t] = pair_of(t)[t % 2]; // use-after-free
    out[t] += at_least_one(x); // use-after-free
    point_at(&p, t);
    out[t] += *p; // use-after-free
    out[t] += adder(t)(1);
}
__device__ int sum_of(int x) {
    int total = 0, parts[2] = {x, 1};
    auto add = [&](int i) { total += parts[i]; };
    for (int i = 0; i < 2; i++) add(i);
    return total + larger(x, 2.0f);
}
__device__ const int &or_zero(const int &x) { int zero = 0; return x < 0 ? zero : x; }
__global__ void sound(int *out) {
    int t = threadIdx.x;
    for (int i = 0; i < 3; i++) out[t] += sum_of(t + i) + or_zero(t);
}
int main() {
    int *out = zeros<int>(32);
    sound<<<1, 32>>>(out);
    for (float x : {2.0f, 0.5f}) dangling<<<1, 32>>>(out, x);
    show(out, 32);
}
"""

ALIASES = """
#define RESTRICT(type) type *__restrict__
__global__ void running_sum(RESTRICT(const int) in, RESTRICT(int) out, int n) {
    for (int i = id() * n + 1; i < id() * n + n; i++) out[i] = in[i - 1] + 1; // aliasing
}
__global__ void in_place(RESTRICT(const int) in, RESTRICT(int) out, int n) {
    for (int i = id(); i < n; i += gridDim.x * blockDim.x) out[i] = in[i] + 1, out[i] += 1;
}
__global__ void same_place(RESTRICT(const int) in, RESTRICT(int) out, int n) {
    for (int i = 0; i < n; i++) out[id()] = in[id()] + i; // aliasing
}
struct Buffers { RESTRICT(const int) in; int *out; };
__global__ void gather(Buffers b, const int *places) {
    b.out[id()] = 1;
    __syncthreads();
    b.out[128 + id()] = b.in[places[id()]]; // aliasing
}
__global__ void cached(int4 *v, int *out, int shift) {
    v[id()] = {1, 2, 3, 4};
    __syncthreads();
    out[id()] = __ldg(&v[id() + 32]).y + v[0].x;
    out[id()] += __ldg(&v[shift].z); // aliasing
}
__global__ void by_assembly(int *v) {
    int seen;
    v[id()] = 1;
    asm volatile("ld.global.nc.s32 %0, [%1];" : "=r"(seen) : "l"(v + id())); // aliasing
    v[id()] = seen;
}
extern __shared__ float sums[];
extern __shared__ char flags[];
__global__ void two_names(int *out) {
    sums[threadIdx.x] = 1;
    __syncthreads();
    flags[threadIdx.x] = 0;
    __syncthreads();
    out[id()] = sums[threadIdx.x]; // aliasing
}
__global__ void carved_and_reused(int *out) {
    int t = threadIdx.x;
    sums[t] = 1, flags[128 + t] = 1;
    __syncthreads();
    flags[4 * t] += 1, flags[4 * t] = 0;
    __syncthreads();
    out[id()] = sums[t] + flags[128 + t];
    __syncthreads();
    flags[t] = 2;
    __syncthreads();
    sums[t] = 3;
    out[id()] += sums[t];
}
int main() {
    int *a = zeros<int>(1 << 16), *b = zeros<int>(1 << 16), *places = ramp<int>(64);
    running_sum<<<1, 2>>>(a, b, 8192);
    running_sum<<<1, 2>>>(a, a + (1 << 15), 8192);
    in_place<<<4, 64>>>(a, a, 1 << 16);
    same_place<<<1, 32>>>(a, a, 1);
    gather<<<1, 32>>>({a, a}, places + 32);
    cached<<<1, 32>>>((int4 *)a, b, 32);
    carved_and_reused<<<3, 32, 160>>>(b);
    if (getenv("FAULTY")) {
        running_sum<<<1, 2>>>(a, a, 8192);
        same_place<<<1, 32>>>(a, a, 100);
        gather<<<1, 32>>>({a, a}, places + 1);
        cached<<<1, 32>>>((int4 *)a, b, 31);
        by_assembly<<<1, 32>>>(a);
        two_names<<<3, 32, 128>>>(b);
    }
    show(a, 1), show(b, 1), cudaFree(places);
}
"""


class Names(Case):
    def expect_marks(self, program, **keywords):
        source = PRELUDE + program
        marks = [re.search(r"; *}? *}? *// ([a-z-]+)$", line) for line in source.splitlines()]
        result = self.run_source(source, **keywords)
        expected = [(mark[1], number) for number, mark in enumerate(marks, 1) if mark]
        self.assertEqual(sorted(result.findings), sorted(expected), result.stderr)
        return result.stderr

    def test_member_arrays(self):
        report = self.expect_marks(MEMBERS)
        self.assertIn("writes element 16 of `counts`; the last valid one is 15", report)
        self.assertIn("reads before the start of `limits`", report)

    def test_locals_of_functions_that_have_returned(self):
        report = self.expect_marks(LOCALS)
        self.assertIn("`kept` lasts only until `point_at` returns", report)

    def test_aliases(self):
        report = self.expect_marks(ALIASES, env={"FAULTY": "1"})
        self.assertIn("reads through `in`, which is `__restrict__`, what it stored through `out`", report)
        self.assertIn("`flags` overwrites `sums`", report)
        result = self.run_source(PRELUDE + ALIASES, env={"HEDDLE_PRINT_PROOFS": "1"})
        self.assertEqual(result.findings, [], result.stderr)
        self.assertIn("proof of in_place: whole", result.stderr)

    def test_a_gpus_checker_ignores_the_notes(self):
        result = self.run_source(PRELUDE + LOCALS, env=GPU_EMULATED)
        self.assertEqual(result.findings, [], result.stderr)
