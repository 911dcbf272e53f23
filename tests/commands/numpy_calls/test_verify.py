"""heddle.verify, as pytest runs it for test_numpy_calls.py."""

from pathlib import Path

import heddle
import numpy as np
import pytest

PRODUCT = {
    "shapes": {"a": ("m", "k"), "b": lambda k, n: (k, n)},
    "threads": (8, 8),
    "blocks": lambda m, n: ((n + 7) // 8, (m + 7) // 8),
}


def failure(kind, function, reference, **settings):
    with pytest.raises(kind) as raised:
        heddle.verify(function, reference, **settings)
    return raised.value


def test_a_right_kernel_is_tried_at_the_awkward_sizes(kernels):
    tried = {sizes["n"] for sizes in heddle.verify(kernels.add, np.add, threads=96)}
    assert tried >= {1, 7, 31, 32, 33, 95, 96, 97, 1009}
    assert heddle.verify(kernels.solve, lambda x, y: x + y, sizes=[5, 70]) == [{"n": 5}, {"n": 70}]


def test_a_failure_shrinks_to_its_smallest_size(kernels):
    assert failure(heddle.Finding, kernels.unguarded, lambda a: a).sizes == {"n": 1}
    assert failure(heddle.Finding, kernels.one_block, lambda a: a).sizes == {"n": 257}
    assert failure(heddle.Mismatch, kernels.wrong_from_5000, lambda a: a).sizes == {"n": 5000}
    said = str(failure(heddle.Mismatch, kernels.wrong_from_777, lambda a: a))
    assert "fails for n = 777:\nout[776] is " in said and "1 of 777 elements differ" in said


def test_a_long_sum_may_round_but_not_lose_a_term(kernels):
    for seed in range(5):
        heddle.verify(kernels.total, lambda a: a.sum(), values={"sum": 0, "drops_last": False}, seed=seed)
    lost = failure(heddle.Mismatch, kernels.total, lambda a: a.sum(), values={"sum": 0, "drops_last": True})
    assert lost.sizes == {"n": 2001}


@pytest.mark.filterwarnings("ignore:invalid value")
def test_in_place_and_with_the_nans_of_the_reference(kernels):
    heddle.verify(kernels.root, lambda v: np.sqrt(v))
    assert failure(heddle.Finding, kernels.root, lambda v: np.sqrt(abs(v))).kind == "nan"


def test_several_sizes_differ_and_shrink_together(kernels):
    def reference(a, b, scale):
        return scale * (a @ b)

    heddle.verify(kernels.product, reference, values={"stride_is_m": 0}, **PRODUCT)
    wrong = failure(heddle.Mismatch, kernels.product, reference, values={"stride_is_m": 1}, **PRODUCT)
    assert wrong.sizes == {"m": 2, "n": 1, "k": 3}


def test_every_check_runs_whatever_the_module_has():
    with heddle.compile(Path(__file__).with_name("kernels.cu"), "--check=none") as unchecked:
        assert failure(heddle.Finding, unchecked.unguarded, lambda a: a).kind == "out-of-bounds"


def test_what_it_cannot_guess_is_asked_for(kernels):
    assert "give its shape" in str(failure(TypeError, kernels.product, np.matmul, values={"stride_is_m": 0}))
    assert "should return out" in str(failure(TypeError, kernels.add, lambda a, b: None))
    assert "no parameter `c`" in str(failure(TypeError, kernels.add, np.add, shapes={"c": 1}))
