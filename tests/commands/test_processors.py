"""The code for processors other than this one: AArch64 under QEMU, and AVX-512 by its listing.

test_random_kernels.py runs the code for plainer x86-64.
"""

import platform
import re
import shutil
import sys
import unittest

from harness import BUILD, ROOT, Case

sys.path.append(str(ROOT / "tests/random"))
import compare
import kernels

KERNEL_COMPILER = BUILD / "libexec/heddle/heddle-kernelc"
CROSS_COMPILER = "aarch64-linux-gnu-gcc"


def is_one_plain_launch(kernel):
    """What load_kernel.c can stand in for."""
    return kernel.rounds == 1 and not (kernel.has_ballots or kernel.has_contest or kernel.viewed or kernel.note_offset)


SEEDS = [seed for seed in range(1000, 1300) if is_one_plain_launch(kernels.Kernel(seed))][:20]


@unittest.skipUnless(platform.machine() == "x86_64", "these start from an x86-64 machine")
class Processors(Case):
    def checked(self, *argv, **keywords):
        result = self.execute(*argv, **keywords)
        self.assert_status(result, 0)
        return result.stdout

    def write_ptx(self, source):
        words = ["cc", "--device", "cpu", "-w", "-I", compare.HERE, "-ptx", "-o", "kernels.ptx", source]
        self.assert_status(self.heddle(*words), 0)

    def compile_kernel(self, name, processor, block):
        (symbol,) = re.findall(rf"\.entry (_Z\w*?\d{name}P\w+)", (self.folder / "kernels.ptx").read_text())
        self.checked(KERNEL_COMPILER, "kernels.ptx", symbol, *block, *[0] * 8, processor, f"{name}.so")
        return self.folder / f"{name}.so"

    def test_aarch64_agrees_with_the_host(self):
        for program in (CROSS_COMPILER, "qemu-aarch64"):
            if not shutil.which(program):
                self.skipTest(f"{program} is not installed")
        self.write_ptx(self.write("kernels.cu", kernels.program(SEEDS)))
        words = re.split(r"^k\d+\n", "\n".join([*compare.reference_lines(self.folder, "words"), ""]), flags=re.M)
        self.checked(CROSS_COMPILER, f"-I{ROOT}/src", ROOT / "tests/commands/processors/load_kernel.c", "-o", "load")
        compared = 0
        for kernel, wanted in zip(map(kernels.Kernel, SEEDS), words[1:], strict=True):
            if re.search("__match|__reduce", "".join(kernel.source())):
                continue  # the runtime carries these out
            code = self.compile_kernel(kernel.name, "aarch64", kernel.block)
            if b"heddle_block" not in code.read_bytes():
                continue  # it needs the runtime's scheduler
            compared += 1
            with self.subTest(kernel.name):
                emulator = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
                self.assertEqual(self.checked(*emulator, "./load", code, *kernel.grid, kernel.n), wanted)
        self.assertGreaterEqual(compared, 10)

    def test_each_gets_its_own_vectors(self):
        source = "__global__ void add(float *a, float *b, int n) { int i = threadIdx.x; if (i < n) a[i] += b[i]; }"
        self.write_ptx(self.write("add.cu", source))
        for processor, disassembler, instruction in (
            ("x86-64-v4", "objdump", r"vaddps .*%zmm"),
            ("x86-64-v3", "objdump", r"vaddps .*%ymm"),
            ("aarch64", "aarch64-linux-gnu-objdump", r"fadd\sv\d+\.4s"),
        ):
            with self.subTest(processor):
                if not shutil.which(disassembler):
                    self.skipTest(f"{disassembler} is not installed")
                listing = self.checked(disassembler, "-d", self.compile_kernel("add", processor, (256, 1, 1)))
                self.assertRegex(listing, instruction)
                self.assertNotRegex(listing, r"addss|fadd\ss\d")

    @unittest.skipUnless(shutil.which("aarch64-linux-gnu-objdump"), "aarch64-linux-gnu-objdump is not installed")
    def test_aarch64_keeps_accesses_on_their_side_of_a_volatile_one(self):
        source = """
            __global__ void give(int *data, volatile int *flag) { *data = 1; *flag = 1; }
            __global__ void take(int *data, volatile int *flag) { data[1] = *flag ? data[0] : 0; }
            __global__ void plain(int *data, int *flag) { *data = 1; *flag = 1; }
        """
        self.write_ptx(self.write("flags.cu", source))
        for name, has_barrier in (("give", True), ("take", True), ("plain", False)):
            with self.subTest(name):
                code = self.compile_kernel(name, "aarch64", (1, 1, 1))
                self.assertEqual("\tdmb\t" in self.checked("aarch64-linux-gnu-objdump", "-d", code), has_barrier)
