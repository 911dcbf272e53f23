"""What checks cost on a GPU in a training step of a small transformer, with one extension and one Triton kernel.

python3 bench/training_step.py [--heddle build/bin/heddle]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
import triton
import triton.language as tl
from torch import nn
from torch.utils.cpp_extension import load_inline

# Layers, width, tokens in a sequence, sequences. The host's calls bound the first, and the GPU the second.
SIZES = [(4, 256, 128, 16), (6, 512, 512, 16)]
WORDS, HEAD, WARM_STEPS, STEPS = 4096, 64, 20, 60

GELU = r"""
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

__global__ void gelu_kernel(const float *x, const float *gradient, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float v = x[i], below = 0.5f * (1 + erff(v * 0.70710678f));
    y[i] = gradient ? gradient[i] * (below + v * 0.39894228f * expf(-0.5f * v * v)) : v * below;
}

at::Tensor gelu(const at::Tensor &x, const std::optional<at::Tensor> &gradient) {
    at::Tensor y = at::empty_like(x);
    int n = x.numel();
    gelu_kernel<<<(n + 255) / 256, 256, 0, c10::cuda::getCurrentCUDAStream()>>>(
        x.data_ptr<float>(), gradient ? gradient->data_ptr<float>() : nullptr, y.data_ptr<float>(), n);
    return y;
}

TORCH_LIBRARY(bench, library) { library.def("gelu", gelu); }
"""


class Gelu(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(x)
        return torch.ops.bench.gelu(x, None)

    @staticmethod
    def backward(context, gradient):
        return torch.ops.bench.gelu(*context.saved_tensors, gradient.contiguous())


@triton.jit
def rms_norm(x, gradient, y, WIDTH: tl.constexpr):
    places = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    row = tl.load(x + places)
    scale = tl.rsqrt(tl.sum(row * row) / WIDTH + 1e-6)
    result = row * scale
    if gradient is not None:
        slopes = tl.load(gradient + places)
        result = scale * (slopes - result * tl.sum(slopes * result) / WIDTH)
    tl.store(y + places, result)


def normalise(x, gradient):
    y = torch.empty_like(x)
    rms_norm[(x.numel() // x.size(-1),)](x, gradient, y, x.size(-1))
    return y


class Norm(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(x)
        return normalise(x, None)

    @staticmethod
    def backward(context, gradient):
        return normalise(*context.saved_tensors, gradient.contiguous())


class Layer(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.into, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x):
        heads = self.into(Norm.apply(x)).unflatten(2, (3, -1, HEAD)).permute(2, 0, 3, 1, 4)
        attended = nn.functional.scaled_dot_product_attention(*heads, is_causal=True)
        x = x + self.out(attended.transpose(1, 2).flatten(2))
        return x + self.down(Gelu.apply(self.up(Norm.apply(x))))


def train(layers, width, length, batch):
    """The median step in milliseconds, and the last loss."""
    torch.manual_seed(0)
    parts = nn.Embedding(WORDS, width), *(Layer(width) for _ in range(layers)), nn.Linear(width, WORDS)
    model = nn.Sequential(*parts).cuda()
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-5)
    text = torch.randint(WORDS, (batch, length + 1), device="cuda")
    times = []
    for _ in range(WARM_STEPS + STEPS):
        start = time.perf_counter()
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(model(text[:, :-1]).flatten(0, 1), text[:, 1:].flatten())
        loss.backward()
        optimiser.step()
        last = loss.item()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[WARM_STEPS:]), last


def serve():
    """Trains once for each line of input, so that two processes can build together and then take turns."""
    torch.set_float32_matmul_precision("high")
    with tempfile.TemporaryDirectory() as folder:
        options = {"is_python_module": False, "no_implicit_headers": True, "build_directory": folder}
        load_inline("bench_gelu", cpp_sources="", cuda_sources=GELU, extra_cuda_cflags=["-O3"], **options)
        for line in sys.stdin:
            print(*train(*map(int, line.split())), flush=True)


def compare(heddle, rounds):
    prefixes = [], [heddle, "exec", "--device", "gpu"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    sides = [subprocess.Popen([*prefix, sys.executable, __file__, "--serve"], **pipes) for prefix in prefixes]

    def ask(side, size):
        print(*size, file=side.stdin, flush=True)
        return tuple(map(float, side.stdout.readline().split()))

    print("layers, width, tokens, batch: native ms, checked ms, ratio")
    for size in SIZES:
        native, checked = zip(*([ask(side, size) for side in sides] for _ in range(rounds)), strict=True)
        if abs(native[0][1] - checked[0][1]) > 1e-2:
            sys.exit(f"the loss is {checked[0][1]} with checks, and {native[0][1]} without")
        plain, slower = min(native)[0], min(checked)[0]
        print(f"{size}: {plain:.2f} {slower:.2f} {slower / plain:.2f}", flush=True)
    for side in sides:
        side.communicate()
    sys.exit(max(side.returncode for side in sides))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heddle", default=os.fspath(Path(__file__).parents[1] / "build/bin/heddle"))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    serve() if options.serve else compare(options.heddle, options.rounds)
