"""What the command says, and how it exits, when it cannot run a program."""

import shutil
import unittest

from harness import BUILD, Case, why_no_gpu

MAIN = "int main() { return 0; }\n"


class Usage(Case):
    def assert_refused(self, result, *phrases):
        self.assert_status(result, 125)
        self.assertEqual(result.stdout, "")
        self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)

    def test_help_and_version(self):
        self.assertRegex(self.heddle("--version").stdout, r"^heddle \d+\.\d+\.\d+\n$")
        for words in [["--help"], ["run", "--help"], ["cc", "-h"]]:
            result = self.heddle(*words)
            self.assert_status(result, 0)
            self.assertIn("heddle run [OPTIONS]", result.stdout)

    def test_each_mistake_gets_one_sentence_that_names_it(self):
        self.write("a.cu", MAIN)
        self.write("notes.txt", "text")
        cases = [
            (["frobnicate"], "unknown command `frobnicate`"),
            (["a.cu"], "try `heddle run a.cu`"),
            (["exec"], "no command was named"),
            (["exec", "no-such-program"], "no program called `no-such-program`"),
            (["exec", "--fast", "make"], "unknown option `--fast`"),
            (["run"], "no file was named"),
            (["run", "absent.cu"], "cannot read absent.cu"),
            (["run", "."], ". is not a file"),
            (["run", "notes.txt"], "what kind of file notes.txt is"),
            (["run", "--no-such-flag", "a.cu"], "unknown flag `--no-such-flag`"),
            (["run", "-fno-such-flag", "a.cu"], "-fno-such-flag"),
            (["run", "--suppress", "out", "a.cu"], "cannot read the suppressions in out"),
            (["run", "--device", "tpu", "a.cu"], "tpu"),
            (["run", "a.cu", "--timeout"], "`--timeout` needs a value"),
            (["run", "a.cu", "-o", "a"], "use `heddle cc`"),
            (["cc", "a.cu", "-I"], "`-I` needs a value"),
            (["cc", "-m32", "a.cu"], "`-m32` is not supported"),
            (["cc", "--default-stream", "mine", "a.cu"], "cannot be `mine`"),
            (["cc", "--check", "all", "a.cu"], "`--check` is an option of a run"),
            (["cc", "a.cu", "-o", "./a.cu"], "would overwrite a.cu"),
            (["cc", "a.cu", "-o", "absent/a"], "cannot write absent/a"),
            (["cc", "--options-file", "absent.rsp"], "cannot read the options in absent.rsp"),
            (["explain", "gremlins"], "no kind of finding called `gremlins`"),
        ]
        for words, phrase in cases:
            with self.subTest(" ".join(words)):
                self.assert_refused(self.heddle(*words), phrase)
        self.assertEqual((self.folder / "a.cu").read_text(), MAIN)

    def test_the_report_is_written_when_nothing_ran(self):
        self.assertEqual(self.run_file("absent.cu").report["outcome"], "cannot-run")
        self.assertEqual(self.run_source("int main() { oops }").report["outcome"], "compile-error")

    def test_a_timeout_stops_the_compiler(self):
        result = self.run_source("#include <regex>\n" + MAIN, "--timeout", "0.05")
        self.assert_status(result, 124)
        self.assertIn("being compiled", result.stderr)
        self.assertEqual(result.report["outcome"], "timeout")

    @unittest.skipIf(why_no_gpu() is None, "there is a GPU")
    def test_asking_for_an_absent_gpu(self):
        self.assert_refused(self.heddle("run", "--device", "gpu", self.write("a.cu", MAIN)), "use `--device cpu`")

    def test_a_build_without_llvm_says_how_to_get_it(self):
        for part in ["bin", "include"]:
            shutil.copytree(BUILD / part, self.folder / "bare" / part)
        result = self.execute(self.folder / "bare/bin/heddle", "run", "--device", "cpu", self.write("a.cu", MAIN))
        self.assert_refused(result, "./dev build")

    def test_an_unusable_cache(self):
        result = self.heddle("run", self.write("a.cu", MAIN), env={"HEDDLE_CACHE": self.folder / "a.cu"})
        self.assert_refused(result, "set HEDDLE_CACHE")

    def test_doctor_lists_what_works_and_what_is_missing(self):
        result = self.heddle("doctor")
        self.assert_status(result, 0)
        self.assertRegex(result.stdout, r"clang +.*clang version \d+")
        self.assertRegex(result.stdout, r"cpu +ready: \d+ core")
        self.assertIn(str(self.cache.resolve()), result.stdout)


class CompileErrors(Case):
    def compile(self, source, *flags, name="a.cu"):
        return self.heddle("cc", "--device", "cpu", *flags, self.write(name, source))

    def test_an_error_or_a_warning_is_shown_once_without_colour(self):
        for status, body, message in [(65, "*x = y;", "undeclared identifier 'y'"), (0, "*x == 1;", "result unused")]:
            result = self.compile(f"__global__ void k(int *x) {{ {body} }}\n" + MAIN)
            self.assert_status(result, status)
            self.assertEqual(result.stderr.count(message), 1, result.stderr)
            self.assertNotIn("\033", result.stderr)

    def test_an_error_that_only_the_host_sees(self):
        result = self.compile("#ifndef __CUDA_ARCH__\n#error host only\n#endif\n")
        self.assert_status(result, 65)
        self.assertIn("a.cu:2:2: error: host only", result.stderr)

    def test_undefined_functions_are_named_with_their_line(self):
        result = self.compile("__device__ int helper(int);\n__global__ void k(int *x) {\n*x = helper(1); }\n" + MAIN)
        self.assert_status(result, 65)
        self.assertRegex(result.stderr, r"a\.cu:3:\d+: error: device function 'helper\(int\)'")
        result = self.compile("int helper(int);\nint main() { return helper(1); }")
        self.assert_status(result, 65)
        self.assertIn("helper(int)", result.stderr)

    def test_first_mistakes_get_a_hint(self):
        cases = [
            ("__global__ int k() { return 1; }", "a kernel cannot return a value"),
            ('__global__ void k() { printf("hello"); }', "add `#include <stdio.h>`"),
            ("#define N 256\n__global__ void k(float *x, int N) {}", "`#define N` on line 1 replaces every `N`"),
            ("#define N 256;\nint x[N];", "the `;` that ends `#define N`"),
            ("__global__ void k() {}\nvoid f() { k(); }", "kernel<<<blocks, threads>>>"),
            ("void k() {}\nvoid f() { k<<<1, 1>>>(); }", "only a function declared `__global__`"),
            ("int f() { return 1; }\n__global__ void k() { f(); }", "only functions declared `__device__`"),
            ("int f() { return threadIdx.x; }", "exist only on the device"),
            ("int n;\n__global__ void k(int *x) { *x = n; }", "pass the value as an argument"),
            ("#include <iostream>\n__global__ void k() { std::cout << 1; }", "use printf"),
            ("__global__ void k(int n) { __shared__ float s[n]; }", "extern __shared__"),
            ("__global__ void k() {}", "starts at `int main()`"),
        ]
        for source, hint in cases:
            with self.subTest(source):
                result = self.compile(source)
                self.assert_status(result, 65)
                self.assertTrue(result.stderr.splitlines()[-1].startswith("help: "), result.stderr)
                self.assertIn(hint, result.stderr.splitlines()[-1])

    def test_what_heddle_lacks_is_named_with_its_line(self):
        cases = [
            ("#include <cudnn.h>", "<cudnn.h>"),
            ("#include <rocblas/rocblas.h>", "<rocblas/rocblas.h>"),
            ("void f() { cudaGLSetGLDevice(0); }", "`cudaGLSetGLDevice`"),
            ("void f() { cuGraphicsGLRegisterBuffer(0, 0, 0); }", "`cuGraphicsGLRegisterBuffer`"),
        ]
        for line, feature in cases:
            with self.subTest(line):
                result = self.compile(f"#include <cuda.h>\n{line}\n" + MAIN)
                self.assert_status(result, 125)
                self.assertIn(f"a.cu:2: error: heddle does not support {feature}", result.stderr)

    def test_a_misspelt_call_is_the_programs_mistake(self):
        result = self.compile("int main() { cudaDeviceSyncronize(); }")
        self.assert_status(result, 65)
        self.assertIn("cudaDeviceSynchronize", result.stderr)

    def test_a_toolkits_headers_are_never_used_on_the_cpu(self):
        self.write("toolkit/crt/host_config.h", "")
        self.write("toolkit/cuda_runtime.h", "#error the toolkit's header was read\n")
        self.assert_status(self.compile("#include <cuda_runtime.h>\n", "-c", "-Itoolkit"), 0)
        result = self.compile('#include "toolkit/crt/host_config.h"\n', "-c")
        self.assert_status(result, 125)
        self.assertIn("NVIDIA's own", result.stderr)
