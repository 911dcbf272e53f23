"""Past each limit in docs/limits.md comes a refusal or CUDA's own error. Every run has a cap on memory and CPU time."""

from pathlib import Path

from harness import HEDDLE, ROOT, SharedFolderCase

PROGRAM = Path(__file__).resolve().parent / "runtime/limits.cu"
MIB = 1 << 20
STEP = "add.u32 x, x, 1;\n"


def nested_loops(depth):
    heads = "".join(f"L{n}: {STEP}" for n in range(depth))
    return heads + "".join(f"setp.eq.u32 q, x, 0; @q bra L{n};\n" for n in reversed(range(depth)))


class Limits(SharedFolderCase):
    def capped(self, *command, mebibytes=2048, **keywords):
        return self.execute("prlimit", f"--as={mebibytes * MIB}", "--cpu=30", *command, **keywords)

    def reach(self, *arguments, checks="all", threads=2, **keywords):
        if not (self.folder / "limits").exists():
            self.assert_status(self.heddle("cc", "--device", "cpu", PROGRAM, "-lcuda", "-o", "limits"), 0)
        options = ["--check", checks, "--threads", threads, "--fail-on", "none"]
        return self.capped(HEDDLE, "run", *options, "./limits", "--", *arguments, **keywords)

    def run_ptx(self, body):
        start = ".version 8.0\n.target sm_80\n.address_size 64\n.entry k(.param .u64 p) {\n"
        registers = ".reg .u64 a; .reg .u32 x; .reg .pred q; ld.param.u64 a, [p]; mov.u32 x, 0;\n"
        (self.folder / "k.ptx").write_text(f"{start}{registers}{body}st.u32 [a], x; ret; }}\n")
        return self.reach("ptx", "k.ptx")

    def test_ptx_that_is_too_large_or_deep_does_not_load(self):
        self.assert_prints(self.run_ptx("{" * 1023 + STEP + "}" * 1023), "1")
        for body, reason in [
            (" " * (256 * MIB), "at most 256 MiB of PTX"),
            ("{" * 10**6 + STEP * 1000 + "}" * 10**6, "nested more than 1024 deep"),
            (".local .b8 stack[524289];", "at most 512 KiB of local memory"),
        ]:
            with self.subTest(reason):
                self.assert_prints(result := self.run_ptx(body), "CUDA_ERROR_INVALID_PTX")
                self.assertIn(reason, result.stderr)

    def test_a_kernel_that_is_too_large_or_deep_is_refused(self):
        self.assert_prints(self.run_ptx(nested_loops(20)), "20")
        for body, reason in [
            (STEP * 500001, "instructions, and the limit is 500000"),
            ("".join(f"@q bra L{n}; L{n}:\n" for n in range(50001)), "basic blocks, and the limit is 50000"),
            (nested_loops(1025), "nests loops 1025 deep, and the limit is 1024"),
        ]:
            with self.subTest(reason):
                self.assert_status(result := self.run_ptx(body), 125)
                self.assertIn(reason, result.stderr)

    def test_the_stack(self):
        self.assert_prints(self.reach("stack", 500), "500")
        self.assert_prints(result := self.reach("stack", 10**9), "cudaErrorIllegalAddress")
        self.assertIn("runs out of stack", result.stderr)
        self.assert_prints(self.reach("stack", 5500, 32768), "500")
        self.assert_prints(self.reach("stack", 10**9, 524288), "cudaErrorIllegalAddress")
        self.assert_prints(self.reach("stack", 1, 524289), "cudaErrorInvalidValue")

    def test_the_kernels_heap(self):
        self.assert_prints(self.reach("heap", 8 * MIB), "1")
        self.assert_prints(self.reach("heap", 8 * MIB + 1), "0")
        self.assert_prints(self.reach("heap", 9 * MIB, 16 * MIB), "1")

    def test_printf_keeps_as_much_for_any_number_of_workers(self):
        result = self.reach("printf", 200, threads=4, checks="none")
        self.assertEqual((result.status, len(result.stdout) // MIB), (0, 64))
        self.assertEqual(result.stderr.count("printed over 64 MiB"), 1)

    def test_findings_of_one_kind(self):
        result = self.run_source("int main() { int x;\n" + "cudaFree(&x + __LINE__);\n" * 250 + "}")
        self.assertEqual((result.status, len(result.findings)), (66, 200))
        self.assertIn("later ones are left out", result.stderr)

    def exhaust(self, piece, **keywords):
        self.assert_status(result := self.reach("memory", piece, **keywords), 0)
        status, last, taken, left, total = result.stdout.split()
        self.assertEqual((status, last), ("cudaErrorMemoryAllocation", "1" if piece >= MIB else "0"))
        self.assertLessEqual(int(taken), int(left))
        return int(taken), int(total), result.stderr

    def test_all_device_memory_can_be_used_under_ulimit_v(self):
        for checks, least in [("none", 100), ("all", 40)]:
            with self.subTest(checks):
                taken, total, messages = self.exhaust(4 * MIB, checks=checks, mebibytes=400)
                self.assertGreater(taken, max(least * MIB, total - 5 * MIB))
                self.assertEqual("the checks need the rest" in messages, checks == "all")
                self.exhaust(4, checks=checks, mebibytes=400)

    def test_device_memory_can_be_chosen(self):
        self.assertEqual(self.exhaust(4 * MIB, env={"HEDDLE_DEVICE_MEMORY": "10M"})[:2], (8 * MIB, 10 * MIB))
        for wrong in ["lots", "-1", "0", "1.5G", "99999999999T"]:
            self.assert_status(result := self.reach("memory", MIB, env={"HEDDLE_DEVICE_MEMORY": wrong}), 125)
            self.assertIn(f"not `{wrong}`", result.stderr)

    def test_a_compiler_with_too_few_addresses_says_so(self):
        fresh = {"HEDDLE_CACHE": self.folder / "fresh"}
        example = [HEDDLE, "run", "--device", "cpu", ROOT / "examples/vector_add.cu"]
        for result in [
            self.capped(*example, mebibytes=100, env=fresh),
            self.reach("stack", 1, mebibytes=100, env=fresh),
        ]:
            self.assert_status(result, 125)
            self.assertIn("ulimit -v", result.stderr)
        self.assert_prints(self.capped(*example, mebibytes=600, env=fresh), "1000 of 1000 sums are right\n")
