"""--profile against counts worked out from the rules in NVIDIA's programming and best-practices guides.

A warp's global access moves each 32-byte sector that it touches. Shared memory has 32 banks of 4-byte words, and lanes
that want one word are served together. An 8-byte access conflicts only within a half-warp, and a 16-byte one within a
quarter. A load whose lanes pair up goes by parts twice as large: see tests/unit/observe/test_traffic.c.
"""

import json

from harness import Case, line_of

# A statement for one warp, with t from 0 to 31; then the sectors used and the sectors moved.
GLOBAL = [
    ("sum += floats[t];", 4, 4),
    ("sum += floats[t ^ 21];", 4, 4),  # the order within the warp does not matter
    ("sum += floats[t + 1];", 4, 5),
    ("sum += floats[t + 8];", 4, 4),
    ("sum += floats[2 * t];", 4, 8),
    ("sum += floats[8 * t];", 4, 32),
    ("sum += floats[100 * t];", 4, 32),
    ("sum += floats[7];", 1, 1),
    ("sum += floats[t / 16 * 64];", 1, 2),
    ("sum += ((char *)floats)[t];", 1, 1),
    ("sum += ((short *)floats)[t + 1];", 2, 3),
    ("sum += ((double *)floats)[t];", 8, 8),
    ("sum += ((double *)floats)[t + 1];", 8, 9),
    ("sum += ((double *)floats)[3 * t];", 8, 24),
    ("v = ((float4 *)floats)[t]; sum += ALL(v);", 16, 16),
    ("v = ((float4 *)floats)[2 * t]; sum += ALL(v);", 16, 32),
    ("v = ((float4 *)floats)[1]; sum += ALL(v);", 1, 1),
    ("if (t < 9) sum += floats[t];", 2, 2),
    ("out[32 + 4 * t] = sum;", 4, 16),
    ("atomicAdd(&out[200], sum);", 1, 1),
    ("sum += table[t];", 0, 0),  # constant memory
    ("sum += own[t % 4];", 0, 0),  # local memory
    ("sum += argument.x[t % 4];", 0, 0),
]
# Then the extra passes, and the most words that one bank serves in turn.
SHARED = [
    ("sum += words[t];", 0, 1),
    ("sum += words[t ^ 21];", 0, 1),
    ("sum += words[2 * t];", 1, 2),
    ("sum += words[3 * t];", 0, 1),
    ("sum += words[8 * t];", 7, 8),
    ("sum += words[32 * t];", 31, 32),  # a column of a 32x32 tile
    ("sum += words[33 * t];", 0, 1),  # and of a padded one
    ("sum += words[5];", 0, 1),  # broadcast
    ("sum += words[t / 4];", 0, 1),  # several broadcasts
    ("sum += words[t % 2 * 32];", 1, 2),  # two broadcasts from one bank
    ("if (t < 3) sum += words[32 * t];", 2, 3),
    ("sum += ((char *)words)[t];", 0, 1),  # bytes of one word
    ("sum += ((char *)words)[128 * (t % 4) + t / 8];", 3, 4),
    ("sum += ((double *)words)[t];", 0, 1),
    ("sum += ((double *)words)[t % 16 + t / 16 * 64];", 0, 1),  # the halves share banks
    ("sum += ((double *)words)[2 * t];", 2, 2),
    ("sum += ((double *)words)[16 * t];", 30, 16),
    ("sum += ((double *)words)[3];", 0, 1),
    ("v = ((float4 *)words)[t]; sum += ALL(v);", 0, 1),
    ("v = ((float4 *)words)[2 * t]; sum += ALL(v);", 4, 2),
    ("v = ((float4 *)words)[8 * t]; sum += ALL(v);", 28, 8),
    ("v = ((float4 *)words)[t / 8 * 8]; sum += ALL(v);", 2, 2),  # broadcasts, of one bank in each half
    ("sum += ((double *)words)[t / 16 * 16];", 1, 2),
    ("sum += ((double *)words)[t / 2];", 0, 1),
    ("words[4 * t + 1] = sum;", 3, 4),
]
STATEMENTS = "\n    ".join(f"{row[0]} // case {n}." for n, row in enumerate(GLOBAL + SHARED))

PROGRAM = f"""
#include <cstdlib>
#define ALL(v) (v.x + v.y + v.z + v.w)
struct Four {{ float x[4]; }};
__constant__ float table[32];
__global__ void memory(float *floats, float *out, Four argument) {{
    __shared__ __align__(16) float words[1056];
    int t = threadIdx.x;
    float sum = 0, own[4] = {{1, 2, 3, (float)t}};
    float4 v;
    for (int i = t; i < 1056; i += 32) words[i] = i;
    __syncthreads();
    {STATEMENTS.replace("words[4 * t + 1] =", "__syncthreads(); words[4 * t + 1] =")}
    out[t] = sum;
}}
__global__ void branches(int *out) {{
    int t = threadIdx.x;
    out[t] = 0; // everyone
    if (t % 2)
        out[t] += 1; // odd
    else
        out[t] += 2; // even
    if (t < 32)
        out[t] += 3; // whole warp
    for (int i = 0; i < t % 4; i++)
        out[t] += i; // loop
    if (t >= 4) return;
    out[t] += 5; // the rest have gone
}}
__global__ void racy(int *out) {{
    out[threadIdx.x] = blockIdx.x; // races
}}
int main(int argc, char **) {{
    float *floats, *out;
    int *numbers;
    cudaMalloc(&floats, 4096 * sizeof(float));
    cudaMalloc(&out, 256 * sizeof(float));
    cudaMalloc(&numbers, 64 * sizeof(int));
    cudaMemset(floats, 0, 4096 * sizeof(float));
    cudaMemset(out, 0, 256 * sizeof(float));
    memory<<<1, 32>>>(floats, out, Four{{}});
    for (int i = 0; i < 3; i++) branches<<<1, 40>>>(numbers);
    racy<<<50, 64>>>(numbers);
    cudaDeviceSynchronize();
    abort();
}}
"""


class Profile(Case):
    def profile(self, *options):
        result = self.run_source(PROGRAM, "--profile", *options)
        self.assertEqual(result.report["program_status"], 134, result.stderr)  # a crash loses no count
        return result, {entry["line"]: entry for entry in result.report["profile"]}

    def counts(self, lines, marker, *names):
        entry = lines[line_of(PROGRAM, marker)]
        return tuple(entry[name] for name in names)

    def test_sectors_and_bank_conflicts(self):
        _, lines = self.profile("--check", "none")
        for n, (statement, *expected) in enumerate(GLOBAL + SHARED):
            names = ["sectors_used", "sectors_moved", "global_requests", "shared_requests"]
            if n >= len(GLOBAL):
                names = ["bank_conflicts", "worst_conflict_ways", "shared_requests", "global_requests"]
            with self.subTest(statement):
                self.assertEqual(self.counts(lines, f"// case {n}.", *names), (*expected, int(expected[1] > 0), 0))

    def test_tensor_cores_load_by_tiles(self):
        """The conflicts are those that Nsight Compute counted on an H100."""
        cases = {(16, 16): 4, (16, 24): 0, (16, 32): 12, (16, 64): 28, (8, 16): 2, (8, 72): 0}
        launches = "".join(f"load<{rows}, {stride}><<<1, 32>>>(out);" for rows, stride in cases)
        source = f"""
            #include <mma.h>
            using namespace nvcuda::wmma;
            template <int ROWS, int STRIDE> __global__ void load(half *out) {{
                __shared__ __align__(32) half tile[16 * STRIDE];
                fragment<matrix_a, ROWS, 256 / ROWS, 16, half, row_major> a;
                load_matrix_sync(a, tile, STRIDE);
                for (int i = 0; i < a.num_elements; i++) out[32 * i + threadIdx.x] = a.x[i];
            }}
            int main() {{ half *out; cudaMalloc(&out, 1024); {launches} cudaFree(out); }}
        """
        result = self.run_source(source, "--profile", "--check", "none")
        got = {line["kernel"]: line["bank_conflicts"] for line in result.report["profile"] if line["shared_requests"]}
        self.assertEqual(got, {f"load<{rows}, {stride}>": count for (rows, stride), count in cases.items()})

    def test_idle_lanes(self):
        """A block of 40 threads is a warp of 32 and one of 8. The 24 lanes that hold no thread do not count."""
        _, lines = self.profile("--check", "none")
        cases = [("everyone", 40, 0), ("odd", 20, 20), ("even", 20, 20), ("whole warp", 32, 0)]
        cases += [("loop", 30 + 20 + 10, 10 + 20 + 30), ("the rest have gone", 4, 28)]
        for marker, active, idle in cases:
            with self.subTest(marker):
                counts = self.counts(lines, f"// {marker}", "lanes_active", "lanes_idle")
                self.assertEqual(counts, (3 * active, 3 * idle))

    def test_checks_and_their_retries_change_no_count(self):
        checked, lines = self.profile()
        self.assertEqual(checked.findings, [("data-race", line_of(PROGRAM, "// races"))])
        self.assertEqual(self.counts(lines, "// races", "global_requests", "sectors_moved"), (100, 400))
        self.assertEqual(lines, self.profile("--check", "none", "--threads", "1")[1])

    def test_the_terminal_shows_counts_and_no_times(self):
        result, _ = self.profile("--check", "none")
        self.assertIn("these are counts, not times", result.stderr)
        self.assertRegex(result.stderr, r"program.cu:\d+ +4 / 32 +13% +- +0% \| sum \+= floats\[8 \* t\];")
        self.assertRegex(result.stderr, r"program.cu:\d+ +- +31 \(up to 32-way\) +0% \| sum \+= words\[32 \* t\];")
        self.assertRegex(result.stderr, r"- +50% \| out\[t\] \+= 1;")

    def test_launches_and_copies(self):
        """An A100 has 108 multiprocessors, each for 2,048 threads, 32 blocks and 164 KiB, with 1 KiB more a block."""
        source = """
            #include <cublas_v2.h>
            __global__ void nothing() {}
            int main() {
                nothing<<<1, 1>>>(); // one
                for (int i = 0; i < 3; i++) nothing<<<4096, 256>>>(); // full
                nothing<<<dim3(9, 6), dim3(32, 32)>>>(); // few
                nothing<<<4096, 32>>>(); // small
                nothing<<<512, 256, 48 << 10>>>(); // shared
                char host[100] = {}, *device;
                cudaMalloc(&device, 100);
                for (int i = 0; i < 2; i++) cudaMemcpy(device, host, 100, cudaMemcpyHostToDevice);
                cudaMemset(device, 0, 30);
                cudaMemcpy(host, device, 10, cudaMemcpyDeviceToHost);
                cublasHandle_t blas;
                float two = 2;
                cublasCreate(&blas);
                cublasSscal(blas, 4, &two, (float *)device, 1);
                cudaDeviceSynchronize();
            }
            """
        result = self.run_source(source, "--profile", "--check", "none", "-lcublas")
        launches = {row["line"]: row for row in result.report["profile_launches"]}
        cases = [("one", 1, 1, 1, "grid"), ("full", 3, 108, 108 * 2048, None), ("few", 1, 54, 54 * 1024, "grid")]
        cases += [("small", 1, 108, 108 * 32 * 32, "block"), ("shared", 1, 108, 108 * 3 * 256, "shared")]
        for marker, count, processors, threads, limit in cases:
            row = launches[line_of(source, f"// {marker}")]
            self.assertEqual((row["count"], row["multiprocessors"], row["limit"]), (count, processors, limit), marker)
            self.assertAlmostEqual(row["fill"] * 108 * 2048, threads, msg=marker)
        self.assertRegex(result.stderr, r"nothing +program.cu:4 +1 +1 +1 +0 +1 / 108 +<1% +few blocks")
        self.assertRegex(result.stderr, r"program.cu:6 +1 +9x6 +32x32 +0 +54 / 108 +25%")

        def copies(report):
            return [
                (row.get("from"), row.get("to"), row["count"], row.get("bytes", 0)) for row in report["profile_copies"]
            ]

        expected = [("host", "device", 2, 200), (None, "device", 1, 30), ("device", "host", 1, 10), (None, None, 1, 0)]
        self.assertEqual(copies(result.report), expected)
        self.write("again.json", json.dumps(result.report))
        self.assert_status(self.heddle("merge", "report.json", "again.json", "--report", "both.json"), 0)
        both = json.loads((self.folder / "both.json").read_text())
        self.assertEqual(copies(both), [(source, to, 2 * count, 2 * size) for source, to, count, size in expected])

    def test_a_built_program_takes_it_from_the_environment_and_a_gpu_refuses(self):
        self.assert_status(self.heddle("cc", "--device", "cpu", "-o", "built", self.write("program.cu", PROGRAM)), 0)
        self.assertIn("kernel `branches`", self.execute("./built", env={"HEDDLE_PROFILE": "1"}).stderr)
        refused = self.heddle("run", "--device", "gpu", "--profile", "--report", "r.json", "./built")
        self.assert_status(refused, 125)
        self.assertRegex(refused.stderr, "--profile .* --device cpu")
        self.assertNotIn("profile", json.loads((self.folder / "r.json").read_text()))
