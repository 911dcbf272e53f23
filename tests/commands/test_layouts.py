"""Random kernels over arrays of structs, and over grids with edges, give the bytes that the host's compiler does.

LAYOUT_SEEDS=100:140 tries other kernels."""

import os
import platform
import random
import unittest

from harness import Case

PRELUDE = r"""
#include <cstdio>
#include <vector>
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
__constant__ int sizes[2];
#ifdef __CUDA_ARCH__
#define FROM_CONSTANTS(w, h) const int &w = sizes[0], &h = sizes[1]
#else
#define FROM_CONSTANTS(w, h)
#endif
struct Place { int x, y, columns; };
#define THREAD static __host__ __device__ void thread(Place at, u8 *in, u8 *out, const int *order, int w, int h)
template <class T> __host__ __device__ T least(T a, T b) { return a < b ? a : b; }
template <class T> __host__ __device__ T greatest(T a, T b) { return a > b ? a : b; }
template <class K> __global__ void kernel(u8 *in, u8 *out, const int *order, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    K::thread(Place{x, y, int(gridDim.x * blockDim.x)}, in, out, order, w, h);
}
template <class T> T *upload(const std::vector<T> &host) {
    T *device;
    cudaMalloc(&device, host.size() * sizeof(T));
    cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice);
    return device;
}
template <class K> void check(int seed, dim3 grid, dim3 block, int w, int h, int bytes, bool in_place) {
    std::vector<u8> in(w * h * bytes), out(in.size()), got(in.size());
    std::vector<int> order(w * h);
    u32 state = seed;
    for (size_t i = 0; i < in.size(); i++) in[i] = (state = state * 1664525 + 1013904223) >> 24, out[i] = state >> 16;
    for (int i = 0; i < w * h; i++) order[i] = i * 7919 % (w * h);
    u8 *to = upload(out), *from = in_place ? to : upload(in);
    int both[] = {w, h};
    cudaMemcpyToSymbol(sizes, both, sizeof both);
    kernel<K><<<grid, block>>>(from, to, upload(order), w, h);
    cudaMemcpy(got.data(), to, got.size(), cudaMemcpyDeviceToHost);
    for (int y = 0, columns = grid.x * block.x; y < grid.y * block.y; y++)
        for (int x = 0; x < columns; x++)
            K::thread(Place{x, y, columns}, (in_place ? out : in).data(), out.data(), order.data(), w, h);
    printf("%d %s\n", seed, got == out ? "right" : "wrong");
}
"""

SIZES = {"u8": 1, "u16": 2, "u32": 4, "u64": 8}
BLOCKS = [(64, 1), (32, 4), (16, 16), (8, 8), (48, 2), (10, 7)]


def launch(seed, threads, block, sizes, element, in_place=False):
    grid = ", ".join(str(-(-count // extent)) for count, extent in zip(threads, block, strict=True))
    return f"check<K{seed}>({seed}, dim3({grid}), dim3{block}, {sizes[0]}, {sizes[1]}, {element}, {int(in_place)});"


def record_kernel(seed):
    """Each thread reads and writes some fields of its own record, in any order."""
    r = random.Random(seed)
    types = r.sample(list(SIZES), r.choice([1, 1, 2, 4]))
    fields = [r.choice(types) for _ in range(r.choice([1, 2, 3, 3, 4, 4, 6, 9]))]
    in_place = r.random() < 0.25
    own = r.choice(["i", "i", "i", "order[i]", "w * h - 1 - i"])
    other = own if in_place else r.choice(["i", "i", "order[i]", "order[i] / 2"])
    is_flat = len(types) == 1 and r.random() < 0.4

    def field(buffer, index, n):
        if is_flat:
            return f"(({fields[0]} *){buffer})[{len(fields)} * {index} + {n}]"
        return f"((Record *){buffer})[{index}].f{n}"

    def some():
        chosen = [n for n in range(len(fields)) if r.random() < 0.85]
        return r.choice([chosen, chosen[::-1], r.sample(chosen, len(chosen))])

    loads = [f"sum = sum * 31 + {field(r.choice(['in', 'in', 'in', 'out']), '@', n)};" for n in some()]
    loads = [line.replace("@", "own" if "out" in line else "other") for line in loads]
    stores = [f"{field('out', 'own', n)} {r.choice(['=', '=', '=', '+='])} sum + {n};" for n in some() + some()[:1]]
    steps = loads + stores
    is_vector = len(types) == 1 and len(fields) in (2, 4) and r.random() < 0.6
    if is_vector:  # aligned, so that it moves by one instruction
        steps.append("Record r = ((Record *)in)[other]; r.f1 += r.f0 + sum; ((Record *)out)[own] = r;")
    alignment = f"alignas({min(16, len(fields) * SIZES[fields[0]])}) " if is_vector else ""
    if r.random() < 0.4:
        r.shuffle(steps)
    skipped = r.choice(["false", "false", "i % 3 == 1", "order[i] % 8", "at.x % 32 < 19"])
    source = f"""struct K{seed} {{
        struct {alignment}Record {{ {" ".join(f"{kind} f{n};" for n, kind in enumerate(fields))} }};
        THREAD {{
            int i = at.y * w + at.x;
            if (at.x >= w || at.y >= h || {skipped}) return;
            int own = {own}, other = {other};
            u64 sum = i;
            {" ".join(steps)}
        }}
    }};"""
    sizes = (r.choice([64, 101]), 9)
    return source, launch(seed, sizes, r.choice(BLOCKS), sizes, f"sizeof(K{seed}::Record)", in_place)


def edge_kernel(seed):
    """A weighted sum of neighbours, which each axis clamps, wraps or skips in its own way."""
    r = random.Random(seed)
    sizes = (r.choice([5, 64, 131, 200]), r.choice([3, 41]))
    kind, block = r.choice(["int", "int", "long long"]), r.choice(BLOCKS)
    threads, opening = sizes, f"if ({kind} x = at.x, y = at.y; x < w && y < h)"
    if r.random() < 0.5:
        threads, block = (sizes[0] * sizes[1], 1), (block[0] * block[1], 1)
        opening = f"if ({r.choice([kind, 'u32', 'u64'])} i = at.x; i < w * h)"
        if r.random() < 0.5:
            threads, opening = (300, 1), f"for ({kind} i = at.x; i < w * h; i += at.columns)"
        opening += f" if ({kind} y = i / w, x = {r.choice(['i % w', 'i - y * w'])}; true)"
    loops, steps = [], []
    for axis, size in ("yh", "xw"):
        reach, v = r.choice(["1", "2", "h % 3"]), axis * 2
        loops.append(
            r.choice(
                [
                    f"for (int d{axis} = -({reach}); d{axis} <= {reach}; d{axis}++)",
                    f"for (int d{axis} = {reach}; d{axis} > -2; d{axis} -= 2)",
                    f"for (int d{axis} = -1; d{axis} < {reach}; d{axis}++)",
                    f"if (int d{axis} = {r.choice([-1, 1])})",
                ]
            )
        )
        treatments = [
            f"{v} = least<{kind}>(greatest<{kind}>({v}, 0), {size} - 1);",
            f"{v} = {v} < 0 ? -{v} : {v} >= {size} ? 2 * {size} - 1 - {v} : {v};",
            f"if ({v} < 0) {v} += {size}; if ({v} > {size} - 1) {v} -= {size};",
            f"{v} = ({v} + {size}) % {size};",
            f"if ({v} < 0 || {v} >= {size}) continue;",
            f"if ((u32){v} >= (u32){size}) continue;",
            f"if ({axis} <= 1 || {size} - 2 <= {axis}) {v} = {axis};",
            f"if ({axis} == 0 || {axis} == 1 || {axis} == {size} - 1 || {axis} + 2 == {size}) {v} = {axis};",
        ]
        steps.append(f"{kind} {v} = {axis} {r.choice('+-')} d{axis}; {r.choice(treatments)}")
    element = r.choice(["u8", "u32"])
    source = f"""struct K{seed} {{
        THREAD {{
            {opening} {{
                {r.choice(["", "", "FROM_CONSTANTS(w, h);"])}
                u32 sum = 0, last = 0;
                {" ".join(loops)} do {{
                    {" ".join(steps)}
                    sum = sum * 31 + (({element} *)in)[yy * w + xx], last = xx;
                }} while (false);
                ((u32 *)out)[y * w + x] = sum + last;
            }}
        }}
    }};"""
    return source, launch(seed, threads, block, sizes, 4)


class Layouts(Case):
    def compare(self, make, seeds, *options, **variables):
        if "LAYOUT_SEEDS" in os.environ:
            seeds = range(*map(int, os.environ["LAYOUT_SEEDS"].split(":")))
        sources, launches = zip(*map(make, seeds), strict=True)
        source = "\n".join([PRELUDE, *sources, "int main() {", *launches, "}"])
        result = self.run_source(source, "-std=c++17", "-w", *options, env={"HEDDLE_HASTY": "0", **variables})
        self.assert_prints(result, "".join(f"{seed} right\n" for seed in seeds))

    def test_records(self):
        self.compare(record_kernel, range(24), "--check", "none")

    def test_records_with_guards(self):
        self.compare(record_kernel, range(24, 34))

    @unittest.skipUnless(platform.machine() == "x86_64", "this is no x86-64 processor")
    def test_records_as_with_mask_registers(self):
        self.compare(record_kernel, range(34, 44), "--check", "none", HEDDLE_PROCESSOR="like-avx512")

    def test_lanes_keep_in_step_where_their_records_overlap(self):
        source = r"""
            #include <cstdio>
            __global__ void k(int *a) {
                int *own = a + 2 * threadIdx.x;
                own[0] += own[1];
                own[1] = own[2];
            }
            int main() {
                int *a;
                cudaMallocManaged(&a, 66 * sizeof(int));
                for (int i = 0; i < 66; i++) a[i] = i;
                k<<<1, 32>>>(a);
                cudaDeviceSynchronize();
                printf("%d %d %d", a[0], a[1], a[61]);
            }
        """
        self.assert_prints(self.run_source(source, "--check", "none"), f"{0 + 1} {2 + 3} {62 + 63}")

    def test_nothing_is_loaded_beside_registered_memory(self):
        source = r"""
            #include <cstdio>
            #include <sys/mman.h>
            #include <unistd.h>
            __global__ void k(const float3 *in, float *out) {
                float3 v = in[threadIdx.x];
                out[threadIdx.x] = v.x + v.y + v.z;
            }
            int main() {
                long page = getpagesize();
                char *start = (char *)mmap(0, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                mprotect(start + page, page, PROT_NONE);
                float3 *in = (float3 *)(start + page) - 32;
                in[31] = {1, 2, 4};
                float *out;
                cudaMallocManaged(&out, 32 * sizeof(float));
                cudaHostRegister(start, page, cudaHostRegisterMapped);
                k<<<1, 32>>>(in, out);
                cudaDeviceSynchronize();
                printf("%g", out[31]);
            }
        """
        self.assert_prints(self.run_source(source, "--check", "none"), "7")

    def test_one_divisor_for_all_lanes(self):
        source = r"""
            #include <cstdio>
            template <class T> __global__ void k(const T *a, T b, T *q) { q[threadIdx.x] = a[threadIdx.x] / b; }
            template <class T> int wrong(T top) {
                T *a, *q;
                cudaMallocManaged(&a, 64 * sizeof(T)), cudaMallocManaged(&q, 64 * sizeof(T));
                int count = 0;
                for (T b = 1; b < top / 2; b += b / 8 + 1) {
                    for (int i = 0; i < 64; i++)
                        a[i] = ((top / b >> i / 4) * b - i % 2) * (i & 2 && top > T(-1) ? -1 : 1);
                    k<<<1, 64>>>(a, b, q);
                    cudaDeviceSynchronize();
                    for (int i = 0; i < 64; i++) count += q[i] != a[i] / b;
                }
                return count;
            }
            int main() { printf("%d %d %d", wrong<int>(~0u >> 1), wrong(~0u), wrong(1ULL << 38)); }
        """
        self.assert_prints(self.run_source(source, "--check", "none"), "0 0 0")

    def test_edges(self):
        self.compare(edge_kernel, range(20), "--check", "none")

    def test_edges_with_checks(self):
        self.compare(edge_kernel, range(20, 28), HEDDLE_STRESS="1")
