"""Triton kernels with one mistake each, at the marked line."""

import torch
import triton
import triton.language as tl


@triton.jit
def row_sums(matrix, sums, width, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    row = tl.load(matrix + tl.program_id(0) * width + columns)  # expect: out-of-bounds
    tl.store(sums + tl.program_id(0), tl.sum(tl.where(columns < width, row, 0)))


@triton.jit
def accumulate(values, total, BLOCK: tl.constexpr):
    part = tl.sum(tl.load(values + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)))
    tl.store(total, tl.load(total) + part)  # expect: data-race


@triton.jit
def shift(values, BLOCK: tl.constexpr):
    places = tl.arange(0, BLOCK)
    tl.store(values + places + 1, tl.load(values + places))  # expect: data-race


@triton.jit
def fill_once(flag, values, BLOCK: tl.constexpr):
    if tl.load(flag) == 0:
        tl.store(values + tl.arange(0, BLOCK), 1)
        tl.store(flag, 1)  # expect: data-race


@triton.jit
def add_to(values, total, BLOCK: tl.constexpr):
    places = tl.arange(0, BLOCK)
    old = tl.load(total + places)  # expect: uninitialized-read
    tl.store(total + places, old + tl.load(values + places))


@triton.jit
def unstable_softmax(values, BLOCK: tl.constexpr):
    places = tl.arange(0, BLOCK)
    weights = tl.exp(tl.load(values + places))  # expect: nan
    tl.store(values + places, weights / tl.sum(weights))


@triton.jit
def clear(target):
    tl.store(target, 0)


def numbers(count):
    return torch.arange(float(count), device="cuda")


unstable_softmax[(1,)](numbers(128), 128)  # after an error, NaNs are not reported
row_sums[(4,)](numbers(4 * 100), numbers(4), 100, 128)
accumulate[(4,)](numbers(4 * 128), numbers(1), 128)
shift[(1,)](numbers(129), 128)
fill_once[(1,)](numbers(1), numbers(128), 128)
add_to[(1,)](numbers(16), torch.empty(16, device="cuda"), 16)
busy = numbers(1)
with torch.cuda.stream(torch.cuda.Stream()):
    clear[(1,)](busy)  # expect: stream-race
torch.cuda.synchronize()
