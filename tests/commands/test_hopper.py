"""-arch, and what sm_90 adds. Expected values are from NVIDIA's manuals, and those of corpus/ from a GPU."""

import re
from pathlib import Path

from harness import Case
from test_corpus import CORPUS, Scored

HELPERS = r"""
#include <cooperative_groups.h>
#include <cuda.h>
#include <cuda_fp8.h>
#include <cuda_pipeline.h>
#include <stdint.h>
#include <stdio.h>
namespace cg = cooperative_groups;
#define PTX(text, ...) asm volatile(text : : __VA_ARGS__ : "memory")
__device__ unsigned sh(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }
__device__ void wait(uint64_t *b) { while (!__mbarrier_test_wait(b, 0)) {} }
template <class T> T *managed(size_t count) {
    T *p;
    cudaMallocManaged(&p, count * sizeof(T));
    cudaMemset(p, 0, count * sizeof(T));
    cudaDeviceSynchronize();
    return p;
}
"""

SOUND = r"""
__global__ void __cluster_dims__(2) through_global(int *v) {
    if (blockIdx.x == 0) v[threadIdx.x] = threadIdx.x;
    cg::this_cluster().sync();
    if (blockIdx.x == 1) v[31 - threadIdx.x] *= 2;
}
__global__ void tied(int *v) {
    __shared__ int tile[32];
    __shared__ uint64_t full;
    if (!threadIdx.x) __mbarrier_init(&full, 32);
    __syncthreads();
    __pipeline_memcpy_async(tile + threadIdx.x, v + threadIdx.x, 4);
    __pipeline_arrive_on(&full);
    __mbarrier_arrive(&full);
    wait(&full);
    v[threadIdx.x] = tile[31 - threadIdx.x];
}
__global__ void least(int *v) {
    __shared__ alignas(16) int terms[4];
    for (int i = 0; i < 4; i++) terms[i] = 61 - 40 * i;
    PTX("fence.proxy.async; cp.reduce.async.bulk.global.shared::cta.bulk_group.min.s32 [%0], [%1], 16;"
        "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;", "l"(v), "r"(sh(terms)));
}
__global__ void every_other_row(CUtensorMap *map, int *v) {
    __shared__ alignas(128) int box[2][4];
    __shared__ uint64_t full;
    __mbarrier_init(&full, 1);
    PTX("tensormap.replace.tile.global_dim.global.b1024.b32 [%0], 0, 3;"
        "fence.proxy.tensormap::generic.release.gpu; fence.proxy.tensormap::generic.acquire.gpu [%0], 128;"
        "mbarrier.arrive.expect_tx.shared.b64 _, [%2], 32;"
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%0, {0, 1}], [%2];",
        "l"(map), "r"(sh(box)), "r"(sh(&full)));
    wait(&full);
    for (int i = 0; i < 8; i++) v[i] = box[i / 4][i % 4];
}
template <class T> __device__ int differs(float x, unsigned short narrow, unsigned wide) {
    __half back = __ushort_as_half(wide);
    return x == x ? narrow != (0x100 | T(x).__x) || (float)back != (float)T(x) : narrow != 0x17f || back == back;
}
__global__ void bytes(int *v) {
    float x = __ushort_as_half(blockIdx.x * 256 + threadIdx.x), sums[2];
    unsigned short a, b;
    unsigned wide_a, wide_b;
    asm("cvt.rn.satfinite.e4m3x2.f32 %0, 0f3b000000, %4; cvt.rn.f16x2.e4m3x2 %2, %0;"
        "cvt.rn.satfinite.e5m2x2.f32 %1, 0f37800000, %4; cvt.rn.f16x2.e5m2x2 %3, %1;"
        : "=&h"(a), "=&h"(b), "=&r"(wide_a), "=&r"(wide_b) : "f"(x));
    atomicAdd(v + 2, differs<__nv_fp8_e4m3>(x, a, wide_a) + differs<__nv_fp8_e5m2>(x, b, wide_b));
    asm volatile("atom.add.v2.f32 {%0, %1}, [%2], {0f3f800000, 0f40000000};" : "=f"(sums[0]), "=f"(sums[1]) : "l"(v));
    atomicAdd((float2 *)v, float2{1, 1});
}
void show(const int *v) {
    cudaDeviceSynchronize();
    for (int i = 0; i < 8; i++) printf("%d%c", v[i], i < 7 ? ' ' : '\n');
}
int main() {
    int *v = managed<int>(32);
    through_global<<<2, 32>>>(v), show(v);
    tied<<<1, 32>>>(v), show(v);
    least<<<1, 1>>>(v), show(v);
    CUtensorMap *map = managed<CUtensorMap>(1);
    cuuint64_t extents[] = {4, 8}, pitch = 16;
    cuuint32_t box[] = {4, 4}, steps[] = {1, 2};
    cuTensorMapEncodeTiled(map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, v, extents, &pitch, box, steps, {}, {}, {}, {});
    every_other_row<<<1, 1>>>(map, v), show(v);
    cudaMemset(v, 0, 12), bytes<<<256, 256>>>(v), cudaDeviceSynchronize();
    printf("%g %g %d\n", ((float *)v)[0], ((float *)v)[1], v[2]);
    through_global<<<3, 32>>>(v);
    printf("%s\n", cudaGetErrorName(cudaGetLastError()));
    return cudaFree(v) + cudaFree(map);
}
"""

FAULTY = r"""
__global__ void __cluster_dims__(2) too_soon() {
    __shared__ int inbox;
    *cg::this_cluster().map_shared_rank(&inbox, blockIdx.x ^ 1) = 1;
    cg::this_cluster().sync();
}
__global__ void __cluster_dims__(2) one_slot() {
    __shared__ int inbox;
    cg::this_cluster().sync();
    *cg::this_cluster().map_shared_rank(&inbox, 0) = blockIdx.x;
    cg::this_cluster().sync();
}
__global__ void refilled_early(float *out) {
    __shared__ alignas(128) unsigned tile[512];
    for (int i = threadIdx.x; i < 512; i += 128) tile[i] = 0;
    asm volatile("fence.proxy.async;" : : : "memory");
    __syncthreads();
    float d[4];
    uint64_t operand = sh(tile) >> 4 | 8ull << 16 | 16ull << 32;
    asm volatile("wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4,"
                 "0, 1, 1, 0, 0; wgmma.commit_group.sync.aligned;"
                 : "=f"(d[0]), "=f"(d[1]), "=f"(d[2]), "=f"(d[3]) : "l"(operand) : "memory");
    __syncthreads();
    tile[threadIdx.x] = 1;
    asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(d[0]) : : "memory");
    out[threadIdx.x] = d[0];
}
__global__ void unannounced() {
    __shared__ uint64_t full;
    if (!threadIdx.x) __mbarrier_init(&full, 64);
    __mbarrier_arrive(&full);
}
int main() {
    too_soon<<<2, 1>>>();
    one_slot<<<2, 1>>>();
    float *out = managed<float>(128);
    refilled_early<<<1, 128>>>(out);
    unannounced<<<1, 64>>>();
    return cudaFree(out);
}
"""

DEVICE = r"""
#include <stdio.h>
__global__ void tell() {
#ifdef __CUDA_ARCH__
    printf("%d\n", __CUDA_ARCH__);
#endif
}
int main() {
    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, 0);
    printf("%d.%d %zu %d %d ", p.major, p.minor, p.sharedMemPerBlockOptin, p.maxThreadsPerMultiProcessor,
           p.clusterLaunch);
    tell<<<1, 1>>>();
    return cudaDeviceSynchronize();
}
"""

# As in CuTe: once all is inlined, the kernel has more than 8,192 locals.
TEMPLATES = r"""
#include <stdio.h>
struct Pair { int low, high; };
template <int N> __device__ int leaves(const Pair &p) {
    if constexpr (N == 0) return p.high;
    else return leaves<N - 1>({p.high, p.low}), leaves<N - 1>({p.low, p.low});
}
__global__ void count(int first, int past) {
    int kept[2] = {leaves<13>({first, 7}), 0};
    printf("%d\n", kept[0]);
    kept[past] = 1;
}
int main(int argc, char **) {
    unsigned first = argc;
    count<<<1, 1>>>(first, 2);
    return cudaDeviceSynchronize();
}
"""


class Adopted(Scored):
    def test_outputs(self):
        self.score("outputs", CORPUS / "conformance/hopper", "--check", "all")

    def test_unchecked_outputs(self):
        self.score("outputs", CORPUS / "conformance/hopper", "--only", "cluster_multicast|gemm")

    def test_bugs(self):
        self.score("bugs", CORPUS / "bugs/hopper")


class Hopper(Case):
    def test_arch_chooses_the_device(self):
        for flag, expected in [("-arch=sm_86", "8.6 101376 1536 0 860"), ("-arch=sm_90a", "9.0 232448 2048 1 900")]:
            with self.subTest(flag):
                self.assertEqual(self.run_source(DEVICE, flag).stdout, expected + "\n")

    def test_sound_kernels(self):
        result = self.run_source(HELPERS + SOUND, "-arch=sm_90a", "-lcuda")
        expected = [
            "0 2 4 6 8 10 12 14",
            "62 60 58 56 54 52 50 48",
            "61 21 -19 -59 54 52 50 48",
            "54 52 50 0 38 36 34 0",
            "131072 196608 0",
            "cudaErrorInvalidClusterSize",
        ]
        self.assertEqual(result.stdout.splitlines(), expected, result.stderr)
        self.assertNotIn("data-race", result.stderr)

    def test_faulty_kernels(self):
        result = self.run_source(HELPERS + FAULTY, "-arch=sm_90a")
        for finding in [
            r"invalid-pointer\]: kernel `too_soon` writes the shared memory of a block that may not have started",
            r"data-race\]: .*`one_slot`",
            r"data-race\]: in kernel `refilled_early`, an ordinary access writes `tile` while wgmma may still",
            r"data-race\]: in kernel `unannounced`, an operation on an mbarrier",
        ]:
            self.assertRegex(result.stderr, finding)

    def test_template_library_with_the_flags_of_cutlass(self):
        result = self.run_source(TEMPLATES, "-Xcompiler=-Wconversion")
        self.assertEqual(result.stdout, "1\n", result.stderr)
        self.assertRegex(result.stderr, r"out-of-bounds\].*`count`")
        self.assertNotIn("sign-conversion", result.stderr)

    def assert_only_faults(self, stderr, expected):
        errors = re.findall(r"^error\[.*", stderr, re.MULTILINE)
        self.assertEqual(len(errors), len(expected), stderr)
        for error, (kernel, words) in zip(errors, expected.items(), strict=True):
            self.assertRegex(error, rf"data-race\]: .*`{kernel}_faulty`.*{words}")

    def test_waits_and_fences(self):
        source = (Path(__file__).parent / "order/hopper.cu").read_text()
        early_sum, early_factor = "uses the accumulators", "changes the A registers"
        no_fence, in_flight, weak = "no proxy fence", "asynchronous copy may still", "too weak an arrival"
        expected = {
            "older_sum": early_sum,
            "older_sum_in_array": early_sum,
            "uncommitted": early_sum,
            "factor": early_factor,
            "factor_in_array": early_factor,
            "first_product": "no wgmma.fence",
            "source_changed": in_flight,
            "target_handed_on": in_flight,
            "stored_then_copied": no_fence,
            "stored_elsewhere": no_fence,
            "map_changed": no_fence,
            "relaxed_in_block": weak,
            "relaxed_in_cluster": weak,
        }
        self.assert_only_faults(self.run_source(source, "-arch=sm_90a", "-lcuda").stderr, expected)
        strict = self.run_source(source, "-arch=sm_90a", "-lcuda", "--strict", arguments=["strict"])
        self.assert_only_faults(strict.stderr, {"loaded": no_fence, "copied": no_fence, "narrow_wait": weak})
