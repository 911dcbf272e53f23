"""Triton on the CPU."""

from clients import CPU_ONLY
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


class CpuOnlyTorch(LanguageCase):
    """The stock wheel itself maps NVIDIA's libraries, so only this one can show that heddle does not."""

    python = CPU_ONLY

    def test_the_corpus(self):
        self.score("^triton_")

    def test_right_kernels_need_nothing_of_nvidias(self):
        self.assert_sound("triton_sound.py", "pid (0, 0, 0) idx () value: 42\n" * 32)
