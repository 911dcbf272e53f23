"""The kernel language's library. Expected values come from the CUDA and C specifications, or from Python's maths."""

import math
import statistics
import struct
from fractions import Fraction

from harness import BUILD, Case, GpuCase

# Values go through v(), which the compiler cannot see through, so that the kernel really computes each result.
TABLE_PROGRAM = """
#include <cstdio>
%(prelude)s
template <class T> __device__ T v(T x) { volatile T copy = x; return copy; }
__global__ void evaluate(double *out) {
    int lane = threadIdx.x, n = 0;
    %(rows)s
}
int main() {
    double out[%(count)d], *d;
    cudaMalloc(&d, sizeof out);
    evaluate<<<1, 32>>>(d);
    if (cudaMemcpy(out, d, sizeof out, cudaMemcpyDeviceToHost)) return 1;
    for (double value : out) printf("%%a\\n", value);
    cudaFree(d);
}
"""
LANE = 5  # whose results are kept
ALL = "0xffffffff"


def single(x):
    return struct.unpack("f", struct.pack("f", x))[0]


INTEGERS = {
    "__viaddmax_s32_relu(v(-5), 2, -1) + __vimin3_u32(v(9), 4, 7)": 4,
    "__vimax3_s16x2(v(0xffff0001u), 0x80000002, 0xfffe0000)": 0xFFFF0002,
    "__vaddus4(v(0x80ff0102u), 0x80010304)": 0xFFFF0406,
    "__vcmplts2(v(0x80000005u), 0x00010004)": 0xFFFF0000,
    "__vabsss4(v(0x80ff7f01u))": 0x7F017F01,
    "__vsads4(v(0x80ff0001u), 0x7f010003)": 255 + 2 + 0 + 2,
    "__vhaddu2(v(0xffff0003u), 0xffff0004)": 0xFFFF0003,
    "__popc(v(0xf0f0u))": 8,
    "__popcll(v(~0ull))": 64,
    "__clz(v(0))": 32,
    "__clzll(v(1ll))": 63,
    "__ffs(v(0))": 0,
    "__ffs(v(40))": 4,
    "__ffsll(v(1ll << 40))": 41,
    "__brev(v(1u))": 1 << 31,
    "__fns(v(0xb4u), 0, 3)": 5,
    "__mulhi(v(-2), v(1 << 30))": -1,
    "__umul64hi(v(1ull << 63), v(6ull))": 3,
    "__mul24(v(0x1000003), v(-2))": -6,
    "__hadd(v(2147483647), v(2147483645))": 2147483646,
    "__rhadd(v(-3), v(0))": -1,
    "__sad(v(-3), v(4), 10)": 17,
    "__byte_perm(v(0x33221100u), v(0x77665544u), v(0x0d72u))": 0x00557722,
    "__funnelshift_l(v(0x80000000u), v(1u), v(33u))": 3,
    "__funnelshift_rc(v(1u), v(7u), v(40u))": 7,
    "__dp4a(v(0x01ff02fe), v(0x01020304), 100)": 100 + 1 - 2 + 6 - 8,
    "min(v(-1), v(1u))": 1,
    "max(v(-1ll), v(-2ll))": -1,
    "abs(v(-7))": 7,
}
EXACT_REALS = {
    "__float2int_rn(v(2.5f))": 2,
    "__float2int_rd(v(-0.5f))": -1,
    "__float2uint_ru(v(0.1f))": 1,
    "__double2float_rz(v(0.1))": single(0.1) - 2**-27,
    "__int2float_ru(v(16777217))": 16777218,
    "__fadd_ru(v(1.0f), v(1e-20f))": 1 + 2**-23,
    "__float_as_int(v(1.0f))": 0x3F800000,
    "__hiloint2double(v(0x40000000), 0)": 2,
    "__saturatef(v(1.5f))": 1,
    "max(v(NAN), v(2.0f))": 2,
    "round(v(-2.5))": -3,
    "roundf(v(0.49999997f))": 0,
    "lrint(v(2.5))": 2,
    "lroundf(v(2.5f))": 3,
    "ldexp(v(3.0), v(-1075))": math.ldexp(3, -1075),
    "ldexp(v(5e-324), v(2000))": math.ldexp(5e-324, 2000),
    "ldexpf(v(1.5f), v(-149))": 2**-148,
    "ilogb(v(1e-310))": math.frexp(1e-310)[1] - 1,
    "logbf(v(0.3f))": -2,
    "[] { int e; double m = frexp(v(-48.0), &e); return m * 1000 + e; }()": -750 + 6,
    "[] { float whole, part = modff(v(-2.25f), &whole); return part * 100 + whole; }()": -27,
    "[] { int q; double left = remquo(v(-29.0), v(3.0), &q); return left * 100 + q % 8; }()": 100 - 2,
    "fdim(v(1.0), v(3.0))": 0,
    "pow(v(3.0f), 2)": 9,
    "isinf(v(-INFINITY)) + 2 * isnan(v(1.0)) + 4 * signbit(v(-0.0f))": 5,
    "sizeof(sqrt(v(2.0f))) + sizeof(std::exp(v(1))) + sizeof(rsqrt(v(2.0f))) + sizeof(fmax(v(1.0f), 2))": 24,
}
NORMAL = statistics.NormalDist()
NEAR_DOUBLES = {
    "sinpi(v(1e12 + 0.25))": math.sqrt(0.5),
    "cospif(v(9443631.0f))": -1,
    "rnorm3d(v(2e-200), 3e-200, 6e-200)": 1e200 / 7,
    "cyl_bessel_i1(v(-600.0))": -float(
        sum(Fraction(300 ** (2 * k + 1), math.factorial(k) * math.factorial(k + 1)) for k in range(700))
    ),
    "std::log2(v(10))": math.log2(10),
    "rsqrt(v(3.0))": 3**-0.5,
    "rcbrt(v(-8.0))": -0.5,
    "norm3d(v(2.0), 3, 6)": 7,
    "erfinv(v(0.3))": NORMAL.inv_cdf(0.65) / math.sqrt(2),
    "erfinv(v(-0.75))": NORMAL.inv_cdf(0.125) / math.sqrt(2),
    "erfcinv(v(1e-200))": -NORMAL.inv_cdf(0.5e-200) / math.sqrt(2),
    "erfcx(v(22.0))": math.exp(484) * math.erfc(22),
    "normcdf(v(-3.0))": math.erfc(3 / math.sqrt(2)) / 2,
    "normcdfinv(v(0.975))": NORMAL.inv_cdf(0.975),
    "jn(5, v(2.0))": sum((-1) ** k / (math.factorial(k) * math.factorial(k + 5)) for k in range(20)),
    "cyl_bessel_i1(v(2.0))": sum(1 / (math.factorial(k) * math.factorial(k + 1)) for k in range(20)),
}
NEAR_FLOATS = {
    "__expf(v(1.5f))": math.exp(1.5),
    "__logf(v(10.0f))": math.log(10),
    "__powf(v(2.0f), v(0.5f))": math.sqrt(2),
    "__tanf(v(1.0f))": math.tan(1),
    "__fdividef(v(1.0f), v(3.0f))": 1 / 3,
    "rsqrtf(v(2.0f))": 2**-0.5,
    "[] { float s, c; sincosf(v(1.0f), &s, &c); return s / c; }()": math.tan(1),
}
WARPS = {
    f"__shfl_sync({ALL}, lane * 1.5, 2, 4)": 9,
    f"__shfl_up_sync({ALL}, lane, 2, 4)": LANE,
    f"__shfl_down_sync({ALL}, (long long)lane << 33, 3)": 8 << 33,
    f"__shfl_xor_sync({ALL}, (short)lane, 16)": 21,
    f"__ballot_sync({ALL}, lane % 8 == 0)": 0x01010101,
    f"__all_sync({ALL}, lane < 31) + 2 * __any_sync({ALL}, lane == 31)": 2,
    f"__match_any_sync({ALL}, lane / 4)": 0xF0,
    f"__reduce_add_sync({ALL}, lane)": sum(range(32)),
    f"__reduce_min_sync({ALL}, lane - 9)": -9,
    "__syncthreads_count(lane < 10)": 10,
    "dim3(blockDim).x + uint3(threadIdx).x": 32 + LANE,
}
ATOMICS_PRELUDE = """
template <class T, class F> __device__ T after(T start, F apply) {
    __shared__ T cell;
    __syncthreads();
    if (threadIdx.x == 0) cell = start;
    __syncthreads();
    apply(&cell);
    __syncthreads();
    return cell;
}
#define AFTER(start, call) after(start, [&](auto *p) { call; })
"""
ATOMICS = {
    "AFTER(0.5, atomicAdd(p, 0.25))": 8.5,
    "AFTER(100, atomicSub_block(p, lane))": 100 - sum(range(32)),
    "AFTER(0u, atomicInc(p, 9))": 2,
    "AFTER(0u, atomicDec(p, 9))": 8,
    "AFTER(0ll, atomicMin(p, -(long long)lane))": -31,
    "AFTER(0u, atomicXor(p, 1u << lane))": 2**32 - 1,
    "AFTER(0ull, atomicCAS(p, 0, 7))": 7,
    "AFTER(0.0f, atomicExch(p, 2.5f))": 2.5,
}
HIP = {
    "__shfl_down(lane, 1)": LANE + 1,
    "sizeof(__ballot(1)) * 100 + __popcll(__ballot(lane < 3))": 803,
    "__any(lane == 9) + __lane_id()": 1 + LANE,
    "(make_float4(1, 2, 3, v(4)) * 2 + make_float4(0, 0, 0, 1)).w": 9,
    "[] { int2 a = {7, v(9)}; a %= 4; return -a == make_int2(-3, -1); }()": 1,
    "__bitinsert_u32(v(0xffffu), __bitextract_u32(0x1234, 4, 8), 4, 8)": 0xF23F,
    "hipCsqabsf(hipCmulf(make_hipComplex(1, v(2)), make_hipComplex(3, 4)))": 125,
    "AFTER(-1.0f, atomicMax(p, lane / 2.0f))": 15.5,
    "AFTER((size_t)1, atomicAdd(p, 2))": 65,
}
OWN_NUMBER = """
#include <cuda_fp16.h>
struct Own { float x; __device__ operator float() const { return x; } };
"""
HALVES = {
    "(float)half(Own{v(2049.0f)}) + (float)(half() = Own{0.5f})": 2048.5,
    "(float)__float2half(v(0.1f))": struct.unpack("e", struct.pack("e", 0.1))[0],
    "__half_as_ushort(__float2half_rz(v(65535.0f)))": 0x7BFF,
    "__half2float(__hfma(half(v(3.0f)), half(0.5f), half(1.0f)))": 2.5,
    "(float)(half(v(2048.0f)) + half(1.0f))": 2048,
    "__high2float(__hmul2(__floats2half2_rn(1, v(3.0f)), __float2half2_rn(2)))": 6,
    "__half2int_rn(half(v(2.5f))) + (half(v(1.0f)) < half(2.0f))": 3,
    "[] { half h = v(1.5f); return (float)++h; }()": 2.5,
    "__hgt2_mask(__floats2half2_rn(1, v(3.0f)), __float2half2_rn(2))": 0xFFFF0000,
    "(float)AFTER(half(1.0f), atomicAdd(p, half(0.5f)))": 17,
}
COMPLEX = {
    "cuCimagf(cuCmulf(make_cuComplex(1, v(2)), cuConjf(make_cuComplex(3, 4))))": ((1 + 2j) * (3 - 4j)).imag,
    "cuCreal(cuCdiv(make_cuDoubleComplex(v(1e300), 2e300), make_cuDoubleComplex(3e300, 4e300)))": 11 / 25,
    "cuCabsf(cuCsubf(make_cuFloatComplex(v(4), 6), make_cuFloatComplex(1, 2)))": 5,
}
GROUPS_PRELUDE = """
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
#define TILE(size) cg::tiled_partition<size>(cg::this_thread_block())
"""
GROUPS = {
    "cg::this_thread_block().thread_rank() + cg::this_grid().size()": LANE + 32,
    "TILE(4).thread_rank() + 10 * TILE(4).meta_group_rank() + 100 * TILE(4).meta_group_size()": 811,
    "TILE(4).shfl(lane, 3)": 7,
    "TILE(4).ballot(lane % 2)": 0b1010,
    "cg::reduce(TILE(8), lane, cg::plus<int>())": sum(range(8)),
    "cg::reduce(TILE(16), lane * 0.5f, cg::greater<float>())": 7.5,
    "cg::exclusive_scan(TILE(32), lane)": sum(range(LANE)),
    "cg::tiled_partition(cg::this_thread_block(), 2).thread_rank()": 1,
    "cg::inclusive_scan(cg::binary_partition(TILE(32), lane % 2), lane)": 1 + 3 + 5,
    "cg::reduce(cg::labeled_partition(TILE(32), lane % 3), lane, cg::plus<int>())": sum(range(2, 32, 3)),
}


class Library(Case):
    def assert_table(self, table, tolerance=0.0, prelude=""):
        rows = "\n".join(f"{{ double r = {row}; if (lane == {LANE}) out[n] = r; n++; }}" for row in table)
        result = self.run_source(TABLE_PROGRAM % {"prelude": prelude, "rows": rows, "count": len(table)})
        self.assert_status(result, 0)
        for (row, expected), printed in zip(table.items(), result.stdout.split(), strict=True):
            with self.subTest(row):
                self.assertAlmostEqual(float.fromhex(printed), expected, delta=abs(expected) * tolerance)

    def test_integers(self):
        self.assert_table(INTEGERS)

    def test_conversions_and_exact_maths(self):
        self.assert_table(EXACT_REALS)

    def test_special_functions(self):
        self.assert_table(NEAR_DOUBLES, tolerance=1e-14)

    def test_fast_functions(self):
        self.assert_table(NEAR_FLOATS, tolerance=2e-6)

    def test_warps(self):
        self.assert_table(WARPS)

    def test_atomics(self):
        self.assert_table(ATOMICS, prelude=ATOMICS_PRELUDE)

    def test_hip(self):
        self.assert_table(HIP, prelude="#include <hip/hip_complex.h>" + ATOMICS_PRELUDE)

    def test_halves(self):
        self.assert_table(HALVES, prelude=OWN_NUMBER + ATOMICS_PRELUDE)

    def test_complex_numbers(self):
        self.assert_table(COMPLEX, tolerance=1e-6, prelude="#include <cuComplex.h>")

    def test_cooperative_groups(self):
        self.assert_table(GROUPS, prelude=GROUPS_PRELUDE)


class LibraryOnGpu(GpuCase, Library):
    """NVIDIA's own headers must give the same answers."""


class Declarations(Case):
    def test_vector_types_have_the_programming_guides_alignments(self):
        table = {"char3": 1, "uchar4": 4, "short2": 4, "ushort4": 8, "int2": 8, "uint3": 4, "uint4": 16, "float3": 4}
        table |= {"float4": 16, "long2": 16, "longlong4": 16, "double1": 8, "double2": 16, "double4": 16}
        source = "".join(f'static_assert(alignof({name}) == {size}, "");\n' for name, size in table.items())
        self.assert_status(self.heddle("cc", "-c", self.write("a.cu", source)), 0)

    def test_every_half_and_every_tie_between_two(self):
        source = """
            #include <cstdio>
            #include <cuda_fp16.h>
            int main() {
                for (unsigned short bits = 0; bits < 0x7c00; bits++) {
                    float low = __ushort_as_half(bits);
                    float high = bits < 0x7bff ? (float)__ushort_as_half(bits + 1) : 65536;
                    float tie = (low + high) / 2;
                    printf("%a %d %d %d\\n", low, __half_as_ushort(__float2half(tie)),
                           __half_as_ushort(__float2half_rz(tie)), __half_as_ushort(__float2half_rd(-tie)));
                }
            }
        """
        result = self.run_source(source)
        self.assert_status(result, 0)
        for bits, line in zip(range(0x7C00), result.stdout.splitlines(), strict=True):
            value, *rounded = line.split()
            self.assertEqual(float.fromhex(value), struct.unpack("e", struct.pack("H", bits))[0])
            self.assertEqual([int(word) for word in rounded], [bits + bits % 2, bits, 0x8000 + bits + 1])

    def test_every_header_stands_alone_in_plain_c(self):
        include = BUILD / "include"
        headers = [*include.glob("*.h"), *include.glob("hip/*.h")]
        self.assertIn(include / "cuda_runtime.h", headers)
        flags = ["-x", "c", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", f"-I{include}"]
        sources = [
            self.write(f"{number}.c", f"#include <{header.relative_to(include)}>\nint not_empty;\n")
            for number, header in enumerate(headers)
        ]
        self.assert_status(self.execute("gcc", *flags, *sources), 0)

    def test_a_gcc_user_is_told_what_to_run(self):
        self.write("a.cu", "#include <cuda_runtime.h>\n__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n")
        result = self.execute("g++", "-x", "c++", f"-I{BUILD / 'include'}", "a.cu")
        self.assertNotEqual(result.status, 0)
        self.assertIn("run `heddle run FILE`", result.stderr.splitlines()[0])

    def test_a_program_may_define_its_own_min_and_atomics(self):
        source = """
            #include <algorithm>
            using namespace std;
            inline int min(int a, int b) { return a < b ? a : b; }
            __device__ double atomicAdd(double *address, double value) { return *address += value; }
            __global__ void k(double *x, int n) { atomicAdd(x, max(n, 1) + max(*x, 1.0f)); }
            int f(size_t n) { return min(1, 2) + max(n, n) + std::max(1, 2) + rsqrtf(4); }
        """
        self.assert_status(self.heddle("cc", "-c", self.write("a.cu", source)), 0)
