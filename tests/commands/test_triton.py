"""Triton on the CPU."""

from clients import CPU_ONLY
from harness import Case
from kernel_languages import LanguageCase


class StockTorch(LanguageCase):
    def test_the_corpus(self):
        self.score("^triton_")

    def test_each_mistake_is_told_in_tritons_terms(self):
        self.assert_faulty(
            "triton_faulty.py",
            "reads elements 400 to 427 of `matrix`",
            "`matrix` holds 400 `float32` elements",
            "| row_sums[(4,)](",
            "kernel `clear` writes `target` while",
            "give this access a `mask`",
            "put tl.debug_barrier() between",
        )


class RepeatedLoads(Case):
    def test_only_a_loop_that_may_be_waiting_is_left_to_every_thread(self):
        source = r"""
            __global__ void k(int *x, int count) {
                asm volatile("{ .reg .pred p, q; .reg .b32 t, v, n; mov.u32 t, %%tid.x; setp.eq.u32 p, t, 0;"
                             "mov.b32 n, %1; again: ld.global.b32 v, [%0]; sub.s32 n, n, 1; setp.gt.s32 q, END, 0;"
                             "@q bra again; @p st.global.b32 [%0+4], v; }" :: "l"(x), "r"(count));
            }
            int main() { int *x; cudaMalloc(&x, 8), cudaMemset(x, 0, 8), k<<<1, 64>>>(x, 3), cudaFree(x); }
        """
        printing = {"HEDDLE_PRINT_IR": "skip_repeated_loads"}
        for end, is_skipped in ("n", True), ("v", False):
            result = self.run_source(source.replace("END", end), "--check", "none", env=printing)
            self.assertIn("ld.global", result.stderr)
            self.assertEqual("and.b32" in result.stderr, is_skipped, result.stderr)


class CpuOnlyTorch(LanguageCase):
    """The stock wheel itself maps NVIDIA's libraries, so only this one can show that heddle does not."""

    python = CPU_ONLY

    def test_the_corpus(self):
        self.score("^triton_")

    def test_right_kernels_need_nothing_of_nvidias(self):
        self.assert_sound("triton_sound.py", "pid (0, 0, 0) idx () value: 42\n" * 32)
