"""-ftz=true flushes floats, and nothing else. The expected values are exact in IEEE 754."""

from harness import Case

# With the loop the kernel runs in the processor's flush mode, and without it heddle flushes in software.
SOURCE = """
    #include <cstdio>
    #include <cuda_bf16.h>
    __global__ void show(float tiny, float least, double wide, int turns) {
        float x = 1;
    #ifdef LOOP
        for (int i = 0; i < turns; i++)
            for (int j = 0; j < turns; j++)
                for (int k = 0; k < turns; k++) x = x * 0.5f + 0.5f;
    #endif
        float one = 1, kept;
        printf("%a %a %a %d %a %a %a\\n", least * 0.5f * x, tiny * one, -tiny + -0.0f, tiny > 0, fmaxf(tiny, -1),
               expf(-100 * x), __fmul_ru(least, 0.5f));
        asm("add.f32 %0, %1, %1;" : "=f"(kept) : "f"(tiny));
        printf("%x %a %a %d\\n", __float_as_uint(kept), wide, wide * 0.5, wide > 0);
        double small = least, shrinking = least;
        for (int i = 0; i < turns + 4; i++) shrinking *= small * 0.125;
        printf("%a %a %a %a\\n", small * small * 0.5, small * 0x1p-900, shrinking,
               (float)(small * 0.5));
        __shared__ float sums[2];
        __shared__ double wide_sum;
        sums[0] = least, sums[1] = tiny, wide_sum = wide;
        atomicAdd(sums, __uint_as_float(0x80000001)), atomicAdd(sums + 1, least), atomicAdd(&wide_sum, -3 * wide);
        printf("%x %x %a\\n", __float_as_uint(sums[0]), __float_as_uint(sums[1]), wide_sum);
        half h = __ushort_as_half(turns);
        nv_bfloat16 b = __ushort_as_bfloat16(turns);
        printf("%x %x %x %d %d %x\\n", __half_as_ushort(h + h), __bfloat16_as_ushort(b + b),
               __bfloat16_as_ushort(__hfma(b, 2, b)), b > nv_bfloat16(0), __bfloat162int_ru(b),
               __bfloat16_as_ushort(__float2bfloat16_ru(tiny)));
    }
    int main() {
        show<<<1, 1>>>(0x1p-130f, 0x1p-126f, 0x1p-1030, 3);
        cudaDeviceSynchronize();
        volatile float tiny = 0x1p-130f;
        printf("%a\\n", tiny * 2);
    }
"""
PRINTED = """\
0x0p+0 0x0p+0 -0x0p+0 0 0x0p+0 0x0p+0 0x0p+0
100000 0x0.01p-1022 0x0.008p-1022 1
0x1p-253 0x0.1p-1022 0x0.02p-1022 0x0p+0
7fffff 880000 -0x0.02p-1022
6 6 9 1 1 8
0x1p-129
"""


class Flushing(Case):
    def test_only_floats_are_flushed(self):
        for loop in ([], ["-DLOOP"]):
            for env in ({"HEDDLE_HASTY": 1}, {"HEDDLE_HASTY": 0}):
                with self.subTest(loop=loop, env=env):
                    self.assert_prints(self.run_source(SOURCE, "-ftz=true", *loop, env=env), PRINTED)
