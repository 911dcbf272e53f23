#!/usr/bin/env python3
"""Five Triton kernels under heddle and under Triton's interpreter: CPU time of a warm launch, on one core."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time

import torch
import triton
import triton.language as tl

INTERPRETED = os.environ.get("TRITON_INTERPRET") == "1"


@triton.jit
def add(left, right, total, n, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = places < n
    tl.store(total + places, tl.load(left + places, mask=inside) + tl.load(right + places, mask=inside), mask=inside)


@triton.jit
def softmax(source, target, width, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    places, inside = tl.program_id(0) * width + columns, columns < width
    row = tl.load(source + places, mask=inside, other=-float("inf"))
    weights = tl.exp(row - tl.max(row, axis=0))
    tl.store(target + places, weights / tl.sum(weights, axis=0), mask=inside)


@triton.jit
def layer_norm(source, weights, biases, target, width, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    places, inside = tl.program_id(0) * width + columns, columns < width
    row = tl.load(source + places, mask=inside, other=0.0)
    centred = tl.where(inside, row - tl.sum(row, axis=0) / width, 0.0)
    normal = centred / tl.sqrt(tl.sum(centred * centred, axis=0) / width + 1e-5)
    scaled = normal * tl.load(weights + columns, mask=inside) + tl.load(biases + columns, mask=inside)
    tl.store(target + places, scaled, mask=inside)


# The loops' bounds are constants, since the interpreter fails on others under NumPy 2.4.
@triton.jit
def matmul(a, b, c, M, N, K: tl.constexpr, TILE: tl.constexpr, STEP: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), dtype=tl.float32)
    for start in range(0, K, STEP):
        depth = start + tl.arange(0, STEP)
        left = tl.load(a + rows * K + depth[None, :], mask=(rows < M) & (depth[None, :] < K), other=0.0)
        right = tl.load(b + depth[:, None] * N + columns, mask=(depth[:, None] < K) & (columns < N), other=0.0)
        total = tl.dot(left, right, total)
    tl.store(c + rows * N + columns, total.to(tl.float16), mask=(rows < M) & (columns < N))


@triton.jit
def attention(queries, keys, values, out, scale, LENGTH: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr):
    tile = tl.arange(0, TILE)[:, None] * WIDTH + tl.arange(0, WIDTH)[None, :]
    own = tl.program_id(0) * TILE * WIDTH + tile
    query = tl.load(queries + own)
    peak = tl.full((TILE,), -float("inf"), tl.float32)
    mass, total = tl.zeros((TILE,), tl.float32), tl.zeros((TILE, WIDTH), tl.float32)
    for start in range(0, LENGTH, TILE):
        scores = tl.dot(query, tl.trans(tl.load(keys + start * WIDTH + tile))) * scale
        higher = tl.maximum(peak, tl.max(scores, axis=1))
        weights, fade = tl.exp(scores - higher[:, None]), tl.exp(peak - higher)
        total = tl.dot(weights.to(tl.float16), tl.load(values + start * WIDTH + tile), total * fade[:, None])
        peak, mass = higher, mass * fade + tl.sum(weights, axis=1)
    tl.store(out + own, (total / mass[:, None]).to(tl.float16))


def problems():
    """Each kernel's name, the kernel with its grid, its inputs, the right result, and its other arguments."""
    x, y = torch.randn(2, 1 << 22)
    yield "add, 4M", add[(4096,)], (x, y), x + y, (1 << 22, 1024)
    x, (weights, biases) = torch.randn(2048, 781), torch.randn(2, 781)
    yield "softmax, 2048 x 781", softmax[(2048,)], (x,), x.softmax(1), (781, 1024)
    normal = torch.layer_norm(x, (781,), weights, biases)
    yield "layer norm, 2048 x 781", layer_norm[(2048,)], (x, weights, biases), normal, (781, 1024)
    a, b = torch.randn(2, 512, 512).half()
    yield "matmul, 512, half", matmul[8, 8], (a, b), (a.float() @ b.float()).half(), (512, 512, 512, 64, 32)
    q, k, v = torch.randn(3, 1024, 64).half()
    attended = ((q.float() @ k.float().T / 8).softmax(1) @ v.float()).half()
    yield "attention, 1024 x 64, half", attention[(16,)], (q, k, v), attended, (1 / 8, 1024, 64, 64)


def measure():
    """Prints the median milliseconds of each kernel. Its inputs are written anew before each launch."""
    device, warming, launches = ("cpu", 0, 3) if INTERPRETED else ("cuda", 40, 21)
    wait = torch.cpu.synchronize if INTERPRETED else torch.cuda.synchronize
    medians = {}
    for name, launch, inputs, expected, others in problems():
        tensors = [torch.empty_like(tensor, device=device) for tensor in (*inputs, expected)]
        times = []
        for _ in range(warming + launches):
            for tensor, source in zip(tensors, inputs, strict=False):
                tensor.copy_(source)
            wait()
            start = time.process_time()
            launch(*tensors, *others)
            wait()
            times.append(1000 * (time.process_time() - start))
        tolerance = 4e-3 if expected.dtype == torch.half else 1e-5
        torch.testing.assert_close(tensors[-1].cpu(), expected, rtol=tolerance, atol=tolerance)
        medians[name] = statistics.median(times[warming:])
    print(json.dumps(medians))


def medians_under(*command, **variables):
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"} | variables
    return json.loads(subprocess.check_output([*command, sys.executable, __file__, "--measure"], env=environment))


def compare(heddle):
    run = heddle, "exec", "--device", "cpu", "--threads", "1", "--fail-on", "warning", "--check"
    interpreted = medians_under(TRITON_INTERPRET="1")
    unchecked, checked = medians_under(*run, "none"), medians_under(*run, "all", HEDDLE_PRECEDENTS="0")
    print(f"{'milliseconds':28}{'interpreter':>12}{'unchecked':>12}{'every check':>12}{'speed-up':>12}")
    for name, slow in interpreted.items():
        print(f"{name:28}{slow:12.0f}{unchecked[name]:12.1f}{checked[name]:12.1f}{slow / checked[name]:12.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heddle", nargs="?", default="heddle")
    parser.add_argument("--measure", action="store_true", help="time the kernels in this process")
    options = parser.parse_args()
    torch.manual_seed(0)
    measure() if options.measure else compare(options.heddle)
