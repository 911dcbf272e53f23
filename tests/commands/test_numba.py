"""Numba on the CPU."""

from kernel_languages import LanguageCase


class Numba(LanguageCase):
    def test_the_corpus(self):
        self.score("^numba_")

    def test_right_kernels_need_nothing_of_nvidias(self):
        self.assert_sound("numba_sound.py", "drawn 6400\n")

    def test_each_mistake_is_told_in_numbas_terms(self):
        self.assert_faulty(
            "numba_faulty.py",
            "writes elements 56 to 63 of `image`",
            "race on `tile` in shared memory",
            "`near` holds 3 `float32` elements",
            "| fill[1, (8, 8)](",
            "under `if (i < values.shape[0])`",
            "put cuda.syncthreads() between",
            "such as cuda.atomic.add",
        )
