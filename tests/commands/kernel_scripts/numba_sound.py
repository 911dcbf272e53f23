"""Right Numba programs, each compared with NumPy or Python. None may draw a finding."""

import math
from pathlib import Path

import numpy as np
from numba import cuda, float32, guvectorize, vectorize
from numba.cuda.cuda_paths import get_cuda_paths
from numba.cuda.random import create_xoroshiro128p_states, xoroshiro128p_uniform_float32
from numpy.testing import assert_allclose, assert_array_equal

ALL, TILE = 0xFFFFFFFF, 8


@cuda.jit
def multiply(a, b, c):
    left, right = cuda.shared.array((TILE, TILE), float32), cuda.shared.array((TILE, TILE), float32)
    (x, y), tx, ty = cuda.grid(2), cuda.threadIdx.x, cuda.threadIdx.y
    total = float32(0)
    for start in range(0, a.shape[1], TILE):
        left[ty, tx] = a[y, start + tx] if y < a.shape[0] and start + tx < a.shape[1] else 0
        right[ty, tx] = b[start + ty, x] if x < b.shape[1] and start + ty < b.shape[0] else 0
        cuda.syncthreads()
        for k in range(TILE):
            total += left[ty, k] * right[k, tx]
        cuda.syncthreads()
    if y < c.shape[0] and x < c.shape[1]:
        c[y, x] = total


def tiles_and_streams():
    a, b = np.arange(13 * 20, dtype=np.float32).reshape(13, 20) % 7, np.ones((20, 11), np.float32, order="F")
    stream = cuda.stream()
    with cuda.pinned(a):
        c = cuda.device_array((13, 11), np.float32, stream=stream)
        multiply[(2, 2), (TILE, TILE), stream](cuda.to_device(a, stream), cuda.to_device(b, stream), c)
        result = c.copy_to_host(stream=stream)
        stream.synchronize()
    assert_array_equal(result, a @ b)


@cuda.jit
def exchange(out):
    lane = cuda.laneid
    out[0, lane] = cuda.shfl_sync(ALL, lane, 3)
    out[1, lane] = cuda.shfl_up_sync(ALL, lane, 1)
    out[2, lane] = cuda.shfl_down_sync(ALL, lane * 1.0, 1)
    out[3, lane] = cuda.shfl_xor_sync(ALL, lane, 1)
    out[4, lane] = cuda.ballot_sync(ALL, lane < 3)
    out[5, lane] = 4 * cuda.all_sync(ALL, lane < 3) + 2 * cuda.any_sync(ALL, lane < 3) + cuda.eq_sync(ALL, lane > 40)
    out[6, lane] = cuda.match_any_sync(ALL, lane // 4) >> (lane & ~3) & 15
    out[7, lane] = cuda.match_all_sync(ALL, 5)[1] + cuda.syncthreads_count(lane % 2)


def warps():
    out, lanes = np.zeros((8, 32), np.int64), np.arange(32)
    exchange[1, 32](out)
    rows = 3, np.maximum(lanes - 1, 0), np.minimum(lanes + 1, 31), lanes ^ 1, 7, 3, 15, 17
    assert_array_equal(out, np.broadcast_arrays(*rows))


@cuda.jit(device=True)
def polar(x, y):
    return math.hypot(x, y), math.atan2(y, x)


@cuda.jit
def functions(x, out):
    i, digits = cuda.grid(1), cuda.local.array(2, np.float64)
    digits[0], digits[1] = polar(x[i], 2.0)
    out[i] = digits[i % 2] + math.erf(x[i]) + math.gamma(x[i]) + x[i] ** 2.5 + abs(complex(x[i], 1) ** 2)


def maths():
    x, out = np.linspace(0.5, 3, 32), np.zeros(32)
    functions[1, 32](x, out)
    parts = [(math.hypot(v, 2), math.atan2(2, v))[i % 2] + math.erf(v) + math.gamma(v) for i, v in enumerate(x)]
    assert_allclose(out, parts + x**2.5 + x**2 + 1, rtol=1e-13)


@cuda.jit
def halve(x):
    i = cuda.grid(1)
    x[i] = cuda.fp16.hsqrt(x[i]) + cuda.fp16.hsqrt(x[i] * x[i]) if i else x[i]


def halves():
    x = np.array([7, 4, 9, 16], np.float16)
    halve[1, 4](x)
    assert_array_equal(x, [7, 6, 12, 20])


def ufuncs():
    @vectorize(["float32(float32, float32)"], target="cuda")
    def add(a, b):
        return a + b

    @guvectorize(["void(float32[:], float32[:])"], "(n)->()", target="cuda")
    def peak(row, out):
        out[0] = row[0]
        for value in row:
            out[0] = max(out[0], value)

    x = np.arange(300, dtype=np.float32)
    assert_array_equal(add(cuda.to_device(x), np.float32(2)).copy_to_host(), x + 2)  # a scalar is broadcast
    assert_array_equal(peak(x.reshape(3, 100)), [99, 199, 299])
    assert cuda.reduce(lambda a, b: a + b)(x) == x.sum()


@cuda.jit
def histogram(states, bins, total):
    for _ in range(100):
        cuda.atomic.add(bins, int(4 * xoroshiro128p_uniform_float32(states, cuda.grid(1))), 1)
    cuda.cg.this_grid().sync()
    if cuda.grid(1) == 0:
        total[0] = bins[0] + bins[1] + bins[2] + bins[3]
        print("drawn", total[0])


def random_numbers():
    bins, total = np.zeros(4), cuda.managed_array(1, np.int64)
    histogram[2, 32](create_xoroshiro128p_states(64, seed=1), bins, total)
    assert total[0] == 6400
    assert_allclose(bins, 1600, rtol=0.1)


def linked_source():
    assert Path(get_cuda_paths()["include_dir"].info, "cuda_fp16.h").exists()
    source = 'extern "C" __device__ int triple(int *result, int x) { assert(x); *result = 3 * x; return 0; }'
    triple = cuda.declare_device("triple", "int32(int32)", link=cuda.CUSource(source))

    @cuda.jit
    def call(x):
        x[0] = triple(x[0])

    x = np.array([14], np.int32)
    call[1, 1](x)
    assert x[0] == 42


def arrays_in_kernels():
    cuda.config.CUDA_ENABLE_NRT = True

    @cuda.jit
    def average(x, out):
        out[0] = np.mean(x)

    out = np.zeros(1)
    average[1, 1](np.arange(5.0), out)
    assert out[0] == 2


for case in tiles_and_streams, warps, maths, halves, ufuncs, random_numbers, linked_source, arrays_in_kernels:
    case()
