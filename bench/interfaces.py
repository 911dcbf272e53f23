"""What each way to run a kernel costs, on a tiny and a large input, with a warm cache and every check.

PYTHONPATH=build/libexec/heddle/python build/python/stock/bin/python bench/interfaces.py
"""

import contextlib
import io
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import heddle
import numpy as np
from heddle.home import COMMAND
from IPython.core.interactiveshell import InteractiveShell

SOURCE = """
#include <vector>
__global__ void add(const float *a, const float *b, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = a[i] + b[i];
}
__global__ void nothing(const float *, const float *, float *, int) {}
int main(int, char **argv) {
    int n = atoi(argv[1]);
    std::vector<float> host(n, 1);
    float *v[3];
    for (float *&each : v) cudaMalloc(&each, 4 * n), cudaMemcpy(each, host.data(), 4 * n, cudaMemcpyHostToDevice);
    add<<<(n + 255) / 256, 256>>>(v[0], v[1], v[2], n);
    cudaMemcpy(host.data(), v[2], 4 * n, cudaMemcpyDeviceToHost);
    for (float *each : v) cudaFree(each);
    return host.back() != 2;
}
"""
TESTS = 20


def least(run: Callable[[], object], number: int = 1) -> float:
    """Milliseconds, after one run that fills the caches."""
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return min(timeit.repeat(run, number=number, repeat=4)[1:]) / number * 1e3


def measure(n: int, folder: Path, shell: InteractiveShell) -> dict[str, float]:
    def command(*words: str) -> Callable[[], object]:
        return lambda: subprocess.run(words, cwd=folder, capture_output=True, check=True)

    def magic(options: str) -> Callable[[], object]:
        return lambda: shell.run_cell_magic("heddle", f"{options} -- {n}", SOURCE)

    (folder / "test_add.py").write_text(
        f"import pytest, subprocess\n@pytest.mark.parametrize('i', range({TESTS}))\n"
        f"def test_add(i): subprocess.run(['./add', '{n}'], check=True)\n"
    )
    kernels, (a, b, out) = heddle.compile(SOURCE), (np.ones(n, np.float32) for _ in range(3))
    calls, blocks, pytest = max(1, 2**20 // n), (n + 255) // 256, [sys.executable, "-m", "pytest"]
    return {
        "heddle run": least(command(COMMAND, "run", "add.cu", "--", str(n))),
        "%%heddle --no-page": least(magic("--no-page")),
        "%%heddle": least(magic("")),
        "heddle.compile": least(lambda: heddle.compile(SOURCE).close()),
        "a launch from Python": least(lambda: kernels.add[blocks, 256](a, b, out, n), calls),
        "the same, of an empty kernel on no arrays": least(lambda: kernels.nothing[1, 1](None, None, None, n), 1000),
        "np.add": least(lambda: np.add(a, b, out), calls),
        f"{TESTS} tests, unchecked and with no plug-in": least(command(*pytest)),
        f"{TESTS} tests under heddle exec": least(command(COMMAND, "exec", *pytest)),
    }


def main() -> None:
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "heddle")
    with tempfile.TemporaryDirectory() as name:
        Path(name, "add.cu").write_text(SOURCE)
        subprocess.run([COMMAND, "cc", "add.cu", "-o", "add"], cwd=name, check=True)
        tiny, large = (measure(n, Path(name), shell) for n in (1000, 2**24))
    for way, milliseconds in tiny.items():
        print(f"{way:45} {milliseconds:10.3f} {large[way]:10.3f}")


if __name__ == "__main__":
    main()
