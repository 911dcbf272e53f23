"""Numba kernels with one mistake each, at the marked line."""

import math

import numpy as np
from numba import cuda, float32


@cuda.jit
def fill(image):
    x, y = cuda.grid(2)
    image[y, x] = 1  # expect: out-of-bounds


@cuda.jit
def reverse(values):
    tile, t = cuda.shared.array(64, float32), cuda.threadIdx.x
    tile[t] = values[t]  # expect: data-race
    values[t] = tile[63 - t]


@cuda.jit
def double(values):
    i = cuda.grid(1)
    values[i] = i  # expect: out-of-bounds


@cuda.jit
def count(values, total):
    total[0] += values[cuda.grid(1)]  # expect: data-race


@cuda.jit
def window(values):
    near = cuda.local.array(3, float32)
    for k in range(4):
        near[k] = k  # expect: out-of-bounds
    values[cuda.grid(1)] = near[cuda.grid(1) % 3]


@cuda.jit
def add_to(total):
    total[cuda.grid(1)] += 1  # expect: uninitialized-read


@cuda.jit
def roots(values):
    values[cuda.grid(1)] = math.sqrt(values[cuda.grid(1)] - 2)  # expect: nan


@cuda.jit
def wait_in_one_arm(values):
    if cuda.threadIdx.x < 32:
        cuda.syncthreads()  # expect: barrier-divergence
    else:
        values[cuda.threadIdx.x] = 0
    cuda.syncthreads()


def numbers(*shape):
    return cuda.to_device(np.arange(math.prod(shape), dtype=np.float32).reshape(shape))


roots[1, 64](numbers(64))  # after an error, NaNs are not reported
fill[1, (8, 8)](numbers(7, 8))
reverse[1, 64](numbers(64))
double[1, 64](numbers(60))
count[1, 64](numbers(64), numbers(1))
window[1, 64](numbers(64))
add_to[1, 64](cuda.device_array(64))
wait_in_one_arm[1, 64](numbers(64))
cuda.synchronize()
