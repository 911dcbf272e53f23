"""heddle.compile, as pytest runs it for test_numpy_calls.py."""

import os
import signal
import threading
from pathlib import Path

import heddle
import numpy as np
import pytest

SOURCE = Path(__file__).with_name("kernels.cu")
FILL = 'extern "C" __global__ void fill(int *v) { v[threadIdx.x] = VALUE; }'


def ramp(n=100):
    return np.arange(n, dtype=np.float32)


def assert_still_works(kernels):
    out = np.empty(100, np.float32)
    kernels.add[2, 64](ramp(), ramp(), out, 100)
    assert (out == 2 * ramp()).all()


@pytest.mark.parametrize("n", [0, 1, 1000, 3_000_000, 5])
def test_arrays_go_in_and_come_back(kernels, n):
    a, b, out = ramp(n), ramp(n)[::-1], np.empty(n, np.float32)
    kernels.add[n // 256 + 1, 256](a, b, out, n)
    assert (out == n - 1).all()


def test_a_view_is_seen_in_the_order_of_its_indices(kernels):
    a, whole = ramp(12).reshape(3, 4), np.zeros((4, 6), np.float32)
    kernels.add[1, 32](a.T, np.zeros(12, np.float32), out=whole[:, ::2], n=12)
    assert (whole[:, ::2] == a.T).all() and not whole[:, 1::2].any()


def test_each_kind_of_parameter(kernels):
    points = np.array([(0, [1, 2, 3]), (0, [4, 5, 6])], np.dtype([("w", "f4"), ("p", "i2", 3)], align=True))
    out = np.empty(13)
    arrays = ramp(8).reshape(2, 4), np.float16([1, 1.5]), points
    more = np.int32([[1, 2], [3, 4]]), np.int64([-7]), 2**40, -128, True, 0.1, 0.25, 2, None
    kernels.mixed[1, 1](heddle.Out(out), *arrays, (0.5, [7, 8, 9]), *more)
    assert out.tolist() == [5, 1.5, 6, 8.5, 4, -7, 2**40, -128, 1, 0.1, 0.25, 2, 1]


def test_an_instance_is_chosen_by_its_arguments_or_its_name(kernels):
    floats, ints = ramp(4), np.int32([1, 2])
    kernels.scale[1, 4](floats, 0.5)
    kernels["scale<int>"][1, 2](ints, 3)
    assert floats.tolist() == [0, 0.5, 1, 1.5] and ints.tolist() == [3, 6]


def test_dynamic_shared_memory(kernels):
    v = np.int32([1, 2, 3])
    kernels.reverse[(1, 1), [3], 12](v)
    assert v.tolist() == [3, 2, 1]


def test_an_array_that_is_given_twice_is_one_buffer(kernels):
    v = np.zeros(4, np.int32)
    kernels.same[1, 1](v, v[:])
    assert v[0] == 1
    with pytest.raises(ValueError, match="overlaps"):
        kernels.same[1, 1](v, v[1:])


def test_host_functions(kernels):
    out = np.empty(100, np.float32)
    kernels.solve(ramp(), ramp(), out, 100)
    assert (out == 2 * ramp()).all()
    values = [at - 7 + at % 2 / 2 if at % 2 else at - 7 for at in range(20)]
    assert kernels.weigh(*values) == sum(at * value for at, value in enumerate(values))
    assert kernels.negate(5) == -5


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda k: k.add[1, 1](ramp(), ramp(), ramp()), TypeError, r"float \*out, int n\) takes 4 arguments, not 3"),
        (
            lambda k: k.add[1, 1](np.zeros(1), ramp(), ramp(), 1),
            TypeError,
            r"`const float \*a`.*float32, not of float64",
        ),
        (lambda k: k.add[1, 1](ramp().astype(">f4"), ramp(), ramp(), 1), TypeError, "not of >f4"),
        (lambda k: k.add[1, 1](ramp(), [1.0], ramp(), 1), TypeError, "argument 2 .*NumPy array, not list"),
        (lambda k: k.add[1, 1](ramp(), ramp(), ramp(), 1.0), TypeError, "`int n`: it needs an integer, not float"),
        (lambda k: k.add[1, 1](ramp(), ramp(), ramp(), 2**31), OverflowError, "2147483648 does not fit"),
        (lambda k: k.add[1, 1](ramp(), ramp(), np.broadcast_to(ramp(), 100), 1), ValueError, "read-only"),
        (lambda k: k.add[1, 1](ramp(), ramp(), ramp(), m=1), TypeError, "no parameter `m`"),
        (lambda k: k.add[100 / 64, 64], TypeError, "whole number"),
        (lambda k: k.add[-1, 64], TypeError, "whole number"),
        (lambda k: k.add(ramp(), ramp(), ramp(), 1), TypeError, r"add\[blocks, threads\]"),
        (lambda k: k.negate[1, 1](1), TypeError, "host function"),
        (lambda k: k.scale[1, 1](np.zeros(1), 1), TypeError, "(?s)float32.*int32"),
        (lambda k: k.rows[1, 1](ramp()), TypeError, "NumPy has no such type"),
        (lambda k: k.by_value((0, [0, 0, 0])), TypeError, "cannot be called from Python"),
        (lambda k: k.ad, AttributeError, "no kernel or function `ad`; it has: add, "),
        (lambda k: heddle.compile("int x = ;"), heddle.CompileError, "input.cu:1:9: error: expected expression"),
        (lambda k: heddle.compile("absent.cu"), heddle.Error, "cannot read ./absent.cu"),
    ],
)
def test_a_wrong_call_is_refused(kernels, call, kind, words):
    with pytest.raises(kind, match=words):
        call(kernels)


def test_a_finding_is_raised_each_time_and_blames_both_lines(kernels):
    line = next(n for n, text in enumerate(SOURCE.read_text().splitlines(), 1) if "// overruns" in text)
    for _ in range(210):
        with pytest.raises(
            heddle.Finding, match=r"launched with 1 block of 128 threads.* at .*test_calls.py"
        ) as raised:
            kernels.unguarded[1, 128](ramp(), ramp(), 100)
        assert (raised.value.kind, raised.value.line, raised.value.kernel) == ("out-of-bounds", line, "unguarded")
    assert raised.value.findings[0]["count"] == 28
    assert_still_works(kernels)


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        (lambda k: k.add[1, 64](ramp(), ramp(), heddle.Out(ramp()), 100), "unwritten-output"),
        (lambda k: k.total[1, 1](ramp(), heddle.Out(ramp(1)), 1, False), "uninitialized-read"),
        (lambda k: k.root[1, 1](-ramp() - 1, 1), "nan"),
        (lambda k: k.racy[1, 64](np.int32([0]), False), "data-race"),
        (lambda k: k.racy[1, 64](np.int32([0]), True), "data-race"),
        (lambda k: k.add[1, 2048](ramp(), ramp(), ramp(), 1), "launch-config"),
        (lambda k: k.wait_for[1, 1](np.int32([0])), "deadlock"),
        (lambda k: k.insist[1, 1](0), "assert"),
        (lambda k: k.peek(np.int32([0])), "device-pointer"),
    ],
)
def test_python_outlives_a_finding(kernels, call, kind):
    for _ in range(2):
        with pytest.raises(heddle.Finding) as raised:
            call(kernels)
        assert raised.value.kind == kind
    assert_still_works(kernels)


def test_output_goes_through_python_and_exit_ends_only_the_call(kernels, capsys):
    kernels.greet[1, 2]()
    with pytest.raises(heddle.Error, match="status 3"):
        kernels.leave(3)
    assert capsys.readouterr().out == "thread 0\nthread 1\nleaving\n"
    assert_still_works(kernels)


def test_a_leak_is_shown_at_the_end(kernels, capsys):
    kernels.leak()
    kernels.close()
    assert "warning[leak]" in capsys.readouterr().err


def test_a_kernel_that_never_ends_can_be_stopped(kernels):
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        kernels.count[1, 1](np.uint32([0]))
    assert_still_works(kernels)
    with heddle.compile(SOURCE, timeout=1) as limited, pytest.raises(heddle.Error, match="did not end in 1 seconds"):
        limited.count[1, 1](np.uint32([0]))


def test_flags_and_options():
    v = np.zeros(2, np.int32)
    heddle.compile(FILL, "-DVALUE=7").fill[1, 2](v)
    assert v.tolist() == [7, 7]
    with pytest.warns(heddle.FindingWarning, match="out-of-bounds"):
        heddle.compile(FILL, "-DVALUE=7", "--fail-on", "none").fill[1, 3](v)


def test_a_fork_has_a_process_of_its_own(kernels):
    if not (child := os.fork()):
        try:
            os._exit(kernels.negate(-42))
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 42
    assert_still_works(kernels)
