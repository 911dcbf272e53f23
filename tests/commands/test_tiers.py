"""Code that serves many variants, and a launch that goes over to better code, change no result and no finding."""

import re

from harness import Case, line_of
from test_shortcuts import PRELUDE

SWITCHING = {"HEDDLE_HASTY": "2"}
WAYS = [{}, {"HEDDLE_HASTY": "0"}, {"HEDDLE_HASTY": "1"}, SWITCHING]

SHAPES = """
__global__ void locate(int *out) {
    __shared__ int places[1024];
    int threads = blockDim.x * blockDim.y * blockDim.z;
    int own = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    places[own] = threadIdx.x | threadIdx.y << 10 | threadIdx.z << 20;
    __syncthreads();
    out[blockIdx.x * threads + own] += places[threads - 1 - own];
}
int main() {
    int wrong = 0;
    for (dim3 b : SHAPES) {
        int threads = b.x * b.y * b.z, blocks = 40;
        int *out = upload(std::vector<int>(blocks * threads, 1));
        locate<<<blocks, b>>>(out);
        auto got = take(out, blocks * threads);
        for (int i = 0; i < blocks * threads; i++) {
            int other = threads - 1 - i % threads;
            wrong += got[i] != 1 + (other % b.x | other / b.x % b.y << 10 | other / b.x / b.y << 20);
        }
    }
    printf("%d wrong\\n", wrong);
}
"""
MANY_SHAPES = "{dim3(64), dim3(1), dim3(33), dim3(1024), dim3(16, 16), dim3(1, 1024), dim3(3, 5, 64), dim3(341, 3)}"

FAULTS = """
__global__ void shift(const float *in, float *out, int by) {
    out[I] += in[I + by]; // past the end
}
__global__ void spread(int *out, int gap) {
    out[blockIdx.x * gap + threadIdx.x] = I; // overlaps
}
__global__ void say() { if (!threadIdx.x && blockIdx.x % 20 == 0) printf("%d ", blockIdx.x); }
int main() {
    const int n = 1 << 13;
    float *in = upload(std::vector<float>(n, 1)), *out = upload(std::vector<float>(n));
    int *marks = upload(std::vector<int>(n));
    for (int width : {64, 128}) shift<<<n / width, width>>>(in, out, 0);
    auto sums = take(out, n);
    expect("added", n, [&](int i) { return sums[i] == 2; });
    out = upload(sums);
    shift<<<n / 32, 32>>>(in, out, 1);
    for (int width : {64, 128}) spread<<<n / width, width>>>(marks, width - width / 128);
    say<<<64, 32>>>();
    take(in, 1), take(out, 1), take(marks, 1);
}
"""

# Each kernel declares what is numbered through the whole module.
NEIGHBOUR = """
__global__ void k%d(int *out, int at) {
    __shared__ int row%d[4];
    int own%d[4] = {};
    row%d[at %% 4] = own%d[at] + table[at %% 4]; // kernel %d
    *out = row%d[at %% 4];
}
"""

# The steps differ only in their constants, arrays and lines. Lanes part at each, and meet again in the shuffle.
LONG = """
#define STEP(n) { \\
    unsigned own[4] = {x, x + n, x ^ n, x * n}; \\
    row[threadIdx.x] = own[x % 4]; \\
    __syncthreads(); \\
    x = row[(threadIdx.x + n) % 64]; \\
    __syncthreads(); \\
    if (threadIdx.x & 1) x = __shfl_xor_sync(~0u, x + n, 1); else x = __shfl_xor_sync(~0u, x - n, 1); \\
}
#define STEPS(n) STEP(n##1) STEP(n##2) STEP(n##3) STEP(n##4) STEP(n##5) STEP(n##6) STEP(n##7) STEP(n##8)
__global__ void mix(unsigned *values, unsigned *early, unsigned *late) {
    __shared__ unsigned row[64];
    unsigned x = values[threadIdx.x];
    early[threadIdx.x] = x;
    STEPS(1) STEPS(2) STEPS(3)
    late[threadIdx.x] = x; // one too many
    values[threadIdx.x] = x;
}
int main() {
    std::vector<unsigned> x(64), row(64);
    for (int i = 0; i < 64; i++) x[i] = i * i;
    unsigned *values = upload(x), *early = upload(x), *late = upload(std::vector<unsigned>(63));
    mix<<<1, 64>>>(values, early, late);
    for (unsigned n = 11; n < 39; n += n % 10 == 8 ? 3 : 1) {
        for (int i = 0; i < 64; i++) row[i] = std::vector<unsigned>{x[i], x[i] + n, x[i] ^ n, x[i] * n}[x[i] % 4];
        for (int i = 0; i < 64; i++) x[i ^ 1] = row[(i + n) % 64] + (i & 1 ? n : -n);
    }
    auto got = take(values, 64);
    take(early, 1), take(late, 1);
    expect("mixed", 64, [&](int i) { return got[i] == x[i]; });
}
"""


class Tiers(Case):
    def compiled(self):
        return len(list((self.folder / "cache").glob("kernels/*.so")))

    def run_with_own_cache(self, name, check, env=None):
        return self.run_file(name, "--check", check, env={"HEDDLE_CACHE": self.folder / "cache"} | (env or {}))

    def test_every_shape_gets_its_own_indices(self):
        name = self.write("shapes.cu", PRELUDE + SHAPES.replace("SHAPES", MANY_SHAPES))
        for check, env in [("none", {}), ("all", {}), ("none", SWITCHING), ("all", {"HEDDLE_HASTY": "1"})]:
            with self.subTest(check, **env):
                result = self.run_file(name, "--check", check, "--threads", "2", env=env)
                self.assert_prints(result, "0 wrong\n")
                self.assertEqual(result.findings, [])

    def test_one_version_serves_all_widths(self):
        widths = "{" + ", ".join(f"dim3({width}), dim3({width}, 7)" for width in range(1, 33)) + "}"
        name = self.write("widths.cu", PRELUDE + SHAPES.replace("SHAPES", widths))
        self.assert_prints(self.run_with_own_cache(name, "all", {"HEDDLE_HASTY": "1"}), "0 wrong\n")
        self.assertEqual(self.compiled(), 2)  # one for single rows

    def test_findings_and_output_are_the_same_in_each_tier(self):
        source = PRELUDE + FAULTS
        name = self.write("faults.cu", source)
        expected = [
            ("out-of-bounds", line_of(source, "// past the end")),
            ("data-race", line_of(source, "// overlaps")),
        ]
        reports = set()
        for env in WAYS:
            with self.subTest(**env):
                result = self.run_file(name, "--threads", "2", env=env)
                self.assertEqual(result.stdout, "added right\n0 20 40 60 ")
                self.assertEqual(result.findings, expected)
                reports.add(result.stderr)
        self.assertEqual(len(reports), 1)

    def test_each_block_runs_once_however_the_workers_share_them(self):
        source = """
            __global__ void count(int *runs, int turns) {
                for (int i = 0; i < turns; i++) runs[I]++;
            }
            int main() {
                const int most = 700;
                int *runs = upload(std::vector<int>(most * 32));
                for (int blocks = 1; blocks <= most; blocks++) count<<<blocks, 32>>>(runs, 1);
                auto got = take(runs, most * 32);
                expect("counted", most * 32, [&](int i) { return got[i] == most - i / 32; });
            }
        """
        self.assert_prints(self.run_source(PRELUDE + source, "--check", "none", "--threads", "5"), "counted right\n")

    def test_a_pointer_aligned_by_the_shape_keeps_its_buffer(self):
        source = (
            PRELUDE
            + """
            __global__ void align(char *bytes, long far) {
                ((char *)((size_t)bytes & -(size_t)blockDim.x))[far] = 1; // in another
            }
            int main() {
                char *one = upload(std::vector<char>(256)), *other = upload(std::vector<char>(256));
                align<<<1, 1>>>(one, other - one);
                take(one, 1), take(other, 1);
            }
            """
        )
        result = self.run_source(source, env={"HEDDLE_HASTY": "1"})
        self.assertEqual(result.findings, [("out-of-bounds", line_of(source, "// in another"))])

    def test_a_kernel_is_compiled_without_its_neighbours(self):
        def program(factor):
            kernels = "__constant__ int table[4] = {1, 2, 3, 4};" + "".join(NEIGHBOUR % ((i,) * 7) for i in range(3))
            other = f"__global__ void other(int *out) {{ *out = {factor}; }}"
            main = "int main() { int *out = upload(std::vector<int>(1)); k1<<<1, 1>>>(out, 4); take(out, 1); }"
            return f"{PRELUDE}{kernels}{other}\n{main}"

        counts = []
        for factor in (3, 5):
            result = self.run_with_own_cache(self.write("many.cu", program(factor)), "all")
            self.assertEqual(result.findings, [("out-of-bounds", line_of(program(factor), "// kernel 1"))])
            self.assertIn("`own1`", result.stderr)
            counts.append(self.compiled())
        self.assertEqual(counts[0], counts[1])

    def test_a_long_chain_of_calls_is_inlined_to_its_end(self):
        source = """
            template <int N> __device__ int down(int x) {
                if constexpr (N) return down<N - 1>(x + N);
                __syncthreads();
                return x;
            }
            __global__ void sum(int *out) { *out = down<300>(*out); }
            int main() { int *out = upload(std::vector<int>(1)); sum<<<1, 1>>>(out); printf("%d", take(out, 1)[0]); }
        """
        self.assert_prints(self.run_source(PRELUDE + source), str(300 * 301 // 2))

    def test_operations_that_share_their_code_keep_their_own_values_and_lines(self):
        source = PRELUDE + LONG
        result = self.run_source(source)
        self.assertEqual(result.stdout, "mixed right\n", result.stderr)
        self.assertEqual(result.findings, [("out-of-bounds", line_of(source, "// one too many"))])

    def test_only_the_first_of_many_brief_kernels_are_optimised(self):
        source = """
            template <int N> __global__ void add(int *sum) { *sum += N; }
            template <int N> void add_up_to(int *sum) {
                if constexpr (N) add<N><<<1, 1>>>(sum), add_up_to<N - 1>(sum);
            }
            int main() { int *sum = upload(std::vector<int>(1)); add_up_to<20>(sum); printf("%d", take(sum, 1)[0]); }
        """
        result = self.run_source(
            PRELUDE + source, env={"HEDDLE_PRINT_IR": "optimise,shorten", "HEDDLE_FEW_KERNELS": None}
        )
        self.assert_prints(result, "210")
        self.assertEqual(re.findall("after (optimise|shorten)", result.stderr), ["optimise"] * 16 + ["shorten"] * 4)
