"""Seeded random kernels give the results of a scalar reference, with no finding. tests/random has the generator."""

import sys

from harness import HEDDLE, ROOT, Case, GpuCase

KERNELS = 200


def compare(case):
    options = ["--heddle", HEDDLE, "--device", case.device, "--count", KERNELS, "--jobs", 2]
    result = case.execute(sys.executable, "-B", ROOT / "tests/random/compare.py", *options, seconds=800)
    case.assert_prints(result, f"{KERNELS} kernels on the {case.device}, 0 problems\n")


class RandomKernels(Case):
    def test_vector_plain_and_checked_runs_agree_with_the_reference(self):
        compare(self)


class RandomKernelsOnGpu(GpuCase):
    def test_a_gpu_agrees_with_the_reference(self):
        compare(self)
