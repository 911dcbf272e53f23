"""Pieces of a pool that heddle/pool.h marks are checked like allocations."""

import shutil
import unittest
from pathlib import Path

from harness import ROOT, GpuCase, SharedFolderCase, line_of

PROGRAM = Path(__file__).resolve().parent / "runtime/pool.cu"


def line(marker):
    return line_of(PROGRAM.read_text(), marker)


class EitherDevice:
    memories = ("device", "managed", "pinned", "registered")

    def assert_finds(self, mistake, kind, blamed, *related, memory="device"):
        result = self.run_file(PROGRAM, arguments=[memory, mistake])
        self.assertEqual(result.findings, [(kind, line(blamed))], result.stderr)
        for marker in related:
            self.assertIn(line(marker), [note["line"] for note in result.report["findings"][0]["related"]])
        return result

    def test_right_use_has_no_finding(self):
        for memory in self.memories:
            with self.subTest(memory):
                result = self.run_file(PROGRAM, arguments=[memory])
                self.assert_prints(result, "41 5")
                self.assertEqual(result.findings, [], result.stderr)

    def test_a_copy_into_a_neighbour_is_found_and_still_succeeds(self):
        result = self.assert_finds("copy", "bad-copy", '"copy"', "// first piece")
        self.assertIn("there is room for 256 bytes", result.stderr)
        self.assertEqual(result.stdout, "0")

    def test_a_copy_from_a_returned_piece(self):
        self.assert_finds("late copy", "use-after-free", "// download", "// first piece", "// returned")

    def test_mistakes_of_the_allocator(self):
        self.assert_finds("twice", "bad-free", '"twice"', "// returned")
        self.assert_finds("inside", "bad-free", '"inside"', "// second piece")
        self.assert_finds("exhausted", "out-of-bounds", '"exhausted"', "cudaMalloc(")

    def test_a_kernel_overruns_into_a_neighbour(self):
        for memory in self.memories:
            with self.subTest(memory):
                result = self.assert_finds("neighbour", "out-of-bounds", "// fill", "// first piece", memory=memory)
                self.assertIn("past the end of a 64-element buffer", result.stderr)

    def test_a_kernel_overruns_a_pointer_that_it_loads(self):
        self.assert_finds("stored", "out-of-bounds", "// follow", "// first piece")

    def test_a_kernel_is_given_the_padding_after_a_piece(self):
        self.assert_finds("padding", "out-of-bounds", "// fill")

    def test_a_kernel_uses_a_returned_piece(self):
        self.assert_finds("late kernel", "use-after-free", "// fill", "// first piece", "// returned")
        self.assert_finds("callback", "use-after-free", "// fill", "// first piece")


class OnGpu(EitherDevice, GpuCase):
    memories = ("device", "pinned", "registered")  # managed memory is not for a card that others share


class OnCpu(EitherDevice, SharedFolderCase):
    def test_the_other_checks_still_see_a_pool(self):
        self.assert_finds("unwritten", "uninitialized-read", "// add")
        self.assert_finds("other stream", "stream-race", "other>>>")
        self.assert_finds("early read", "missing-sync", '"early read"', memory="managed")

    def test_unchecked_the_marks_do_nothing(self):
        self.assert_prints(self.run_file(PROGRAM, "--check", "none", arguments=["device"]), "41 5")

    def test_the_line_is_the_first_outside_the_allocators_header(self):
        self.write(
            "arena.h",
            """
            #include <heddle/pool.h>
            static inline char *carve(char *at, int bytes) { HEDDLE_POOL_TAKE(at, bytes); return at; }
            static inline char *allocate(char *base, int bytes) { return carve(base, bytes); }
            """,
        )
        source = """
            #include <cuda_runtime_api.h>
            #include "arena.h"
            int main(void) {
                void *base;
                cudaMalloc(&base, 100);
                char *piece = allocate(base, 10);
                cudaMemset(piece, 0, 11);
                return cudaFree(base);
            }
        """
        for level in ["-O0", "-O2"]:
            (finding,) = self.run_source(source, level, name="user.c").report["findings"]
            places = [(note["file"], note["line"]) for note in finding["related"]]
            self.assertEqual(places, [("user.c", line_of(source, "allocate("))])


class WithoutHeddle(SharedFolderCase):
    SOURCE = """
        #include "pool.h"
        void marks(char *base, unsigned bytes) {
            HEDDLE_POOL_TAKE(base, bytes);
            HEDDLE_POOL_RETURN(base);
            HEDDLE_POOL_RESET(base, bytes);
        }
        int main(void) { char pool[8] = {0}; marks(pool, 8); return 0; }
    """

    def symbols(self, name, *compiler):
        shutil.copy(ROOT / "include/heddle/pool.h", self.folder)
        self.assert_status(self.execute(*compiler, "-c", self.write(name, self.SOURCE), "-o", "marks.o"), 0)
        return self.execute("nm", "marks.o").stdout

    def test_the_marks_are_nothing_in_strict_c(self):
        strict = ["cc", "-std=c89", "-pedantic", "-Wall", "-Wextra", "-Werror"]
        self.assertNotIn("heddle", self.symbols("marks.c", *strict))
        self.assertIn("heddle_pool_take", self.symbols("marks.c", *strict, "-DHEDDLE_POOL_MARKS"))
        self.assert_status(self.execute("cc", "marks.o", "-o", "marks"), 0)
        self.assert_prints(self.execute("./marks"), "")

    @unittest.skipUnless(shutil.which("nvcc"), "nvcc is not on the PATH")
    def test_the_marks_are_nothing_under_nvcc(self):
        self.assertNotIn("heddle", self.symbols("marks.cu", shutil.which("nvcc"), "-Werror", "all-warnings"))
