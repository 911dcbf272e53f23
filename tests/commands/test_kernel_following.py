"""Following one kind of taint with no trace hides no mistake, and a right kernel never gets as far as a trace."""

from harness import GPU_EMULATED
from kernel_cases import KernelCase, program


class Following(KernelCase):
    def expect_no_trace(self):
        """A trace is the only code that is not optimised."""
        result = self.run_program("-DFIXED", env={"HEDDLE_PRINT_IR": "optimise,instrument", "HEDDLE_HASTY": "0"})
        self.assertEqual(result.stderr.count("; after instrument"), result.stderr.count("; after optimise"))
        self.assertIn("; after optimise", result.stderr)

    @program("""
        __global__ void tree(float *out, int reader) {
            float v = out[id()];
            if (threadIdx.x >= 8) return;
            for (int d = 4; d; d /= 2) v += __shfl_down_sync(0xff, v, d); // here
            if (threadIdx.x == reader) out[id()] = v;
        }
        MAIN {
            float *out = ramp<float>(256);
            for (int i = 0; i < 4; i++) tree<<<4, 64>>>(out, i < 3 ? 0 : BUG(1, 0));
            show(out, 256);
        }
    """)
    def test_absent_lane_that_matters_only_in_a_later_launch(self):
        self.expect("warp-mask", twin=4 * 28)
        self.expect_no_trace()

    @program("""
        __global__ void least(float *out, int reader) {
            __shared__ float values[32];
            int t = threadIdx.x, where = t;
            if (t < 8) values[t] = 9 - t % 5;
            __syncthreads();
            float v = values[t]; // here
            for (int d = 4; d; d /= 2) {
                float other = __shfl_down_sync(~0u, v, d);
                int place = __shfl_down_sync(~0u, where, d);
                if (other < v || (other == v && place < where)) where = place;
                v = other < v ? other : v;
            }
            if (t == reader) *out = where;
        }
        MAIN {
            float *out = fresh<float>(1);
            least<<<1, 32>>>(out, BUG(1, 0));
            show(out, 1);
        }
    """)
    def test_garbage_that_chooses_between_values_matters_only_where_the_choice_does(self):
        self.expect("uninitialized-read", twin=4)
        self.expect_no_trace()
        self.assertEqual(self.run_program("-DFIXED", env=GPU_EMULATED).findings, [])
        self.assertEqual(self.run_program(env=GPU_EMULATED).findings, [("uninitialized-read", self.line("// here"))])

    @program("""
        __global__ void wide_tree(const float *in, float *out, int reader) {
            float v = in[id()];
            if (threadIdx.x >= 8) return;
            for (int d = 4; d; d /= 2) v += __shfl_down_sync(0xff, v, d); // here
            if (threadIdx.x == (blockIdx.x == 77 ? reader : 0)) out[blockIdx.x] = v;
        }
        MAIN {
            const int blocks = 1 << 13;
            float *in = zeros<float>(blocks * 1024), *out = fresh<float>(blocks);
            for (int reader = 0; reader < 2; reader++) wide_tree<<<blocks, 1024>>>(in, out, reader);
            cudaFree(in), show(out, blocks);
        }
    """)
    def test_absent_lane_in_a_launch_that_a_gpu_does_not_trace_at_first(self):
        result = self.run_program(env={**GPU_EMULATED, "HEDDLE_PRINT_IR": "instrument"})
        self.assertEqual(result.findings, [("warp-mask", self.line("// here"))], result.stderr)
        self.assertEqual(result.stderr.count("; after instrument"), 3, "for its features, untraced, and traced")

    @program("""
        __global__ void halves(int *out) {
            if (threadIdx.x >= 48) return;
            int next = __shfl_down_sync(~0u, (int)threadIdx.x, 1); // here
            if (threadIdx.x < BUG(48, 47) && next > 0) out[id()] = 1;
        }
        MAIN { int *out = zeros<int>(128); halves<<<2, 64>>>(out); show(out, 128, 46); }
    """)
    def test_lane_that_has_returned_decides_a_branch(self):
        self.expect("warp-mask", twin=1)
        self.expect_no_trace()

    @program("""
        __global__ void as_bits(const double *in, long long *out) {
            out[id()] = __double_as_longlong(0x1.000007f800000p0 / (in[id()] + BUG(0, 1))); // here
        }
        MAIN {
            double *in = zeros<double>(32);
            long long *out = fresh<long long>(32);
            as_bits<<<1, 32>>>(in, out);
            cudaFree(in), show(out, 32);
        }
    """)
    def test_the_bits_of_a_double_are_not_taken_for_two_floats(self):
        """The low word of the right quotient would be an infinite float, and the high word of the wrong one a NaN."""
        for settings in {}, GPU_EMULATED:
            result = self.run_program(env=settings)
            self.assertEqual(result.findings, [("nan", self.line("// here"))])
            self.assertIn("infinity", result.stderr)
        result = self.run_program("-DFIXED", env={"HEDDLE_PRINT_IR": "instrument", "HEDDLE_HASTY": "0"})
        self.assertEqual(result.stderr.count("; after instrument"), 1)

    @program("""
        __global__ void masked(const float *in, float *out, float scale) {
            float v = scale / in[id()]; // here
            out[id()] = id() < BUG(0, 1) || id() > 40 ? -INFINITY : v;
        }
        MAIN {
            float *in = ramp<float>(64), *out = fresh<float>(64);
            masked<<<2, 32>>>(in, out, 6);
            cudaFree(in), show(out, 64, 3);
        }
    """)
    def test_new_infinity_among_those_of_a_mask(self):
        self.expect("nan", "division", twin=2, first=(0, 0), count=1)
        self.expect_no_trace()

    @program("""
        __global__ void path(const float *start, float *out, float step) {
            float length = start[id()];
            for (int i = 0; i < 100; i++) length += step; // here
            out[id()] = length;
        }
        MAIN {
            float host[64], *start = fresh<float>(64), *out = fresh<float>(64);
            for (int i = 0; i < 64; i++) host[i] = i % 4 ? INFINITY : 0;
            cudaMemcpy(start, host, sizeof host, cudaMemcpyHostToDevice);
            for (int i = 0; i < 3; i++) path<<<2, 32>>>(start, out, i < 2 ? 1 : BUG(1e37f, 2));
            cudaFree(start), show(out, 64);
        }
    """)
    def test_running_sum_that_overflows_among_infinite_ones(self):
        self.expect("nan", twin=200, first=(0, 0), count=16)
        self.expect_no_trace()

    @program("""
        __global__ void halo(const int *in, int *out, int n) {
            int next = in[id() + 1]; // here
            out[id()] = in[id()] + (id() + BUG(0, 1) < n ? next : 0);
        }
        MAIN {
            int *in = fresh<int>(65), *out = fresh<int>(64);
            cudaMemset(in, 0, 64 * sizeof(int));
            halo<<<2, 32>>>(in, out, 64);
            cudaFree(in), show(out, 64, 63);
        }
    """)
    def test_unwritten_halo(self):
        self.expect("uninitialized-read", twin=0, first=(1, 31), count=1)
        self.expect_no_trace()

    @program("""
        __global__ void staged(const int *in, int *out, int n) {
            __shared__ int tile[64];
            for (int turn = 0; turn < 2; turn++) {
                tile[threadIdx.x] = in[turn * 64 + threadIdx.x]; // here
                __syncthreads();
                int mirrored = tile[63 - threadIdx.x];
                if (turn * 64 + 63 - threadIdx.x < n) out[threadIdx.x] += mirrored + 1;
                __syncthreads();
            }
        }
        MAIN {
            int *in = fresh<int>(128), *out = zeros<int>(64);
            cudaMemset(in, 0, 100 * sizeof(int));
            staged<<<1, 64>>>(in, out, BUG(101, 100));
            cudaFree(in), show(out, 64, 63);
        }
    """)
    def test_unwritten_bytes_copied_into_a_tile_that_was_whole(self):
        self.expect("uninitialized-read", twin=2)
        self.expect_no_trace()

    @program("""
        __global__ void move(const int4 *from, int4 *to) { to[id()] = from[id()]; }
        __global__ void total(const int4 *in, int *out) {
            int4 v = in[id()]; // here
            out[id()] = v.x + v.z + BUG(v.w, 0) + 1;
        }
        MAIN {
            int4 *a = fresh<int4>(64), *b = fresh<int4>(64);
            int *out = fresh<int>(64);
            cudaMemset2D(a, sizeof(int4), 0, 3 * sizeof(int), 64);
            for (int i = 0; i < 3; i++) move<<<2, 32>>>(a, b);
            total<<<2, 32>>>(b, out);
            cudaFree(a), cudaFree(b), show(out, 64);
        }
    """)
    def test_padding_stays_unwritten_in_a_copy(self):
        self.expect("uninitialized-read", twin=1, count=64)
        self.expect_no_trace()
