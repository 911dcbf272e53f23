#!/usr/bin/env python3
"""What compiling costs as programs grow, from an empty cache: many block widths, many kernels, and deep inlining."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MAIN = """
int main() {{
    int n = {elements};
    float *in, *out, first;
    cudaMalloc(&in, n * sizeof(float)), cudaMemset(in, 0, n * sizeof(float));
    cudaMalloc(&out, n * sizeof(float)), cudaMemset(out, 0, n * sizeof(float));
    {launches}
    cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost);
    cudaFree(in), cudaFree(out);
    return first == 0;
}}
"""
SCALE = """
__global__ void scale{0}(const float *in, float *out, int n) {{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] += in[i] * {0} + 1;
}}
"""
CHAIN = """
template <int N> __device__ float step(float x) {{
    if constexpr (N) return step<N - 1>(x + N) * 0.5f + 1;
    return x;
}}
__global__ void chain(const float *in, float *out) {{ out[threadIdx.x] = step<{0}>(in[threadIdx.x]); }}
"""


def widths(count):
    launch = f"for (int w = 32; w <= 32 * {count}; w += 32) scale2<<<(n + w - 1) / w, w>>>(in, out, n);"
    return SCALE.format(2) + MAIN.format(elements=1 << 16, launches=launch)


def kernels(count):
    launches = "\n".join(f"scale{i}<<<n / 256, 256>>>(in, out, n);" for i in range(count))
    return "".join(map(SCALE.format, range(count))) + MAIN.format(elements=4096, launches=launches)


def depth(count):
    return CHAIN.format(count) + MAIN.format(elements=32, launches="chain<<<1, 32>>>(in, out);")


def cost(folder, *command):
    """Seconds, and the megabytes of its largest process."""
    env = os.environ | {"HEDDLE_CACHE": f"{folder}/cache"}
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.PIPE, text=True)
    said = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed: {said}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def measure(options, source):
    """The costs of building it, and of its first run, in which the kernels are compiled."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program.cu").write_text(source)
        build = cost(folder, options.heddle, "cc", "program.cu", "-o", "program")
        checks = ["--check", options.check] if options.check else []
        return build, cost(folder, options.heddle, "exec", *checks, "./program")


def compare(options, program, few, many):
    (build, run), (big_build, big_run) = ([part[0] for part in measure(options, program(n))] for n in (few, many))
    print(
        f"{many} {program.__name__} against {few}: {(big_build + big_run) / (build + run):.1f} times "
        f"({big_build + big_run:.2f} s), the first run alone {big_run / run:.1f} times ({big_run:.2f} s)"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--heddle", type=os.path.abspath, default=Path(__file__).resolve().parents[1] / "build/bin/heddle"
    )
    parser.add_argument("--check", help="as for heddle run")
    parser.add_argument("--only", choices=["widths", "kernels", "depth"])
    options = parser.parse_args()
    if options.only in (None, "widths"):
        compare(options, widths, 1, 32)
    if options.only in (None, "kernels"):
        compare(options, kernels, 50, 500)
    if options.only in (None, "depth"):
        seconds, megabytes = zip(*measure(options, depth(1000)), strict=True)
        print(f"a template 1000 deep: {max(megabytes):.0f} MB, {sum(seconds):.2f} s")


if __name__ == "__main__":
    main()
