"""Hints and notes claim only what is so."""

from harness import ROOT, Case

# For each finding of runtime/slips.cu, in order: what it says, and what it must not.
SLIPS = [
    ("never reads blockIdx.x", "grid is"),
    ("`last_pass` last stored", "grid is"),
    ("never reads blockIdx.x", "atomic"),
    ("use an atomic", "blockIdx.x,"),
    ("write `||` in place of `&&`", "spare"),
    ("write `&&` in place of `||`", "spare"),
    ("do not return before __syncthreads()", "garbage"),
    ("starts as garbage", "do not return"),
    ("put __syncwarp()", "__syncthreads"),
    ("put __syncthreads()", "__syncwarp"),
    ("second buffer", "put __sync"),
    ("read, wait, then write", "__syncthreads"),
    ("comes too late", "__syncthreads"),
    ("[4][0] to [4][7] of `tile`; the last valid one is [3][7]", "help: put"),
    ("[1][2][4] of `cube`", "__sync"),
    ("element [4][3] of `a`", "spare"),
    ("likewise any other", "pinned[1]`"),
]


class Hints(Case):
    def test_a_missing_header_or_library_is_the_programs_mistake(self):
        for source, hint in [
            ("int main() { return cuMemFree(0); }", "add `#include <cuda.h>`"),
            ("int main() { cublasHandle_t handle; }", "add `#include <cublas_v2.h>`"),
            ("#include <cuda.h>\nint main() { return cuCtxSynchronize(); }", "add -lcuda"),
            ("#include <helper_cuda.h>", "cuda-samples"),
        ]:
            with self.subTest(source):
                result = self.heddle("cc", self.write("a.cpp", source))
                self.assert_status(result, 65)
                self.assertIn(hint, result.stderr.splitlines()[-1])

    def test_a_buffer_that_nothing_wrote_is_not_said_to_be_partly_written(self):
        source = """
            __global__ void tail(int *v) { if (v[2 + threadIdx.x]) v[0] = 1; }
            int main() { int *v; cudaMalloc(&v, 16); tail<<<1, 2>>>(v); cudaFree(v); }
            """
        result = self.run_source(source, "--check", "init")
        self.assertEqual(result.findings, [("uninitialized-read", 1)])
        self.assertNotIn("only the first", result.stderr)

    def test_each_slip_gets_the_advice_that_mends_it(self):
        result = self.run_file(ROOT / "tests/commands/runtime/slips.cu")
        findings = result.stderr.split("\n\n")[:-1]
        findings = [finding for finding in findings if "[unread-result]" not in finding]
        self.assertEqual(len(findings), len(SLIPS), result.stderr)
        for finding, (said, unsaid) in zip(findings, SLIPS, strict=True):
            self.assertIn(said, finding)
            self.assertNotIn(unsaid, finding)

    def test_working_code_draws_no_warning_and_hip_frees_pinned_memory(self):
        source = """
            #include <hip/hip_runtime.h>
            #include <stdio.h>
            int main(int count, char **) {
                int whole = 1.5, *pinned;
                if (count) if ((float)rand() / RAND_MAX > 2) whole = count << whole + 1; else printf("%d", 4L);
                return hipHostMalloc(&pinned, 4) || hipFree(pinned);
            }
            """
        result = self.run_source(source, name="program.hip")
        self.assert_prints(result, "4")
        self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)
