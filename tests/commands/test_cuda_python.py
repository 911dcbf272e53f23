"""cuda.bindings, cuda.core, CuPy and PyCUDA on the CPU."""

import re
import shutil
import unittest

from clients import STOCK, ClientCase
from harness import HEDDLE, ROOT, line_of

TOOLKIT = re.compile(r'"([^"]*(?:-packages/nvidia/|/usr/local/cuda)[^"]*)".* = \d')


class TracedCase(ClientCase):
    def run_traced(self, source):
        """Also asserts that nothing of NVIDIA's toolkit was opened or run."""
        trace = self.folder / "trace"
        strace = ["strace", "-fz", "--seccomp-bpf", "-s500", "-e", "trace=openat,execve", "-o", trace]
        result = self.run_script(source, under=strace)
        calls = trace.read_text(errors="replace")
        self.assertIn("heddle-ptxgen", calls, result.stderr)
        self.assertEqual(TOOLKIT.findall(calls), [])
        return result


class Bindings(TracedCase):
    def test_the_corpus(self):
        self.score("^(bindings|core)_")

    def test_the_runtime_and_the_compiler_are_heddles(self):
        source = """
            import numpy as np
            from cuda.bindings import runtime
            from cuda.core import Device, LaunchConfig, Program, launch
            from cuda.pathfinder import DynamicLibNotFoundError, find_nvidia_header_directory, load_nvidia_dynamic_lib

            device = Device()
            device.set_current()
            stream = device.create_stream()
            text = '#include <cuda_fp16.h>\\nextern "C" __global__ void k(float *p) { *p += (float)__half(2); }'
            kernel = Program(text, "c++").compile("cubin").get_kernel("k")
            _, memory = runtime.cudaMalloc(4)
            runtime.cudaMemset(memory, 0, 4)
            runtime.cudaDeviceSynchronize()
            builder = device.create_graph_builder().begin_building()
            launch(builder, LaunchConfig(grid=1, block=1), kernel, memory)
            graph = builder.end_building().complete()
            graph.launch(stream), graph.launch(stream), stream.sync()
            out = np.zeros(1, np.float32)
            runtime.cudaMemcpy(out, memory, 4, runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost)
            runtime.cudaFree(memory)
            print(out, "heddle" in find_nvidia_header_directory("cudart"))
            try:
                load_nvidia_dynamic_lib("nvJitLink")
            except DynamicLibNotFoundError as error:
                print(error)
        """
        refusal = "heddle has no nvJitLink, and may not run NVIDIA's on the CPU"
        self.assert_clean(self.run_traced(source), f"[4.] True\n{refusal}\n")


class CuPy(TracedCase):
    def test_the_corpus(self):
        self.score("^cupy_")

    def test_arrays_libraries_and_refusals(self):
        source = """
            import cupy as cp, numpy as np

            host = np.array([[3, np.nan, 1], [2, 5, 4]], np.float32)
            x = cp.asarray(host)
            print(cp.asnumpy(cp.sort(x, descending=True)).tolist(), cp.argsort(x).get().tolist())
            square = cp.asarray(np.array([[1, 2], [3, 4]], np.float32))
            print((square @ square).get().tolist(), cp.get_default_memory_pool().used_bytes())
            with cp.cuda.Stream() as stream:
                stream.begin_capture()
                result = cp.negative(cp.negative(square))
                stream.end_capture().launch()
                print(result.get().tolist())
            text = '#include <type_traits>\\nextern "C" __global__ void k(float *p) { *p += std::is_signed<int>(); }'
            cp.RawKernel(text, "k", jitify=True)((1,), (1,), (square,))
            print(square.get()[0, 0])
            print(cp.fft.rfft(square).get().real.tolist(), cp.linalg.solve(square, square[1]).get().round(3).tolist())
            from cuda.pathfinder import load_nvidia_dynamic_lib as load
            from cupy_backends.cuda.libs.cusparse import createCsrilu02Info
            for call in cp.random.default_rng, lambda: load("nccl"), createCsrilu02Info, lambda: cp.empty(1 << 45):
                try:
                    call()
                except Exception as error:
                    print(str(error).split(",")[0])
        """
        expected = """\
[[3.0, 1.0, nan], [5.0, 4.0, 2.0]] [[2, 0, 1], [0, 2, 1]]
[[7.0, 10.0], [15.0, 22.0]] 1024
[[1.0, 2.0], [3.0, 4.0]]
2.0
[[4.0, 0.0], [7.0, -1.0]] [2.0, -0.5]
heddle cannot run cupy.random.default_rng on the CPU
heddle has no nccl
CUSPARSE_STATUS_NOT_SUPPORTED: operation not supported
Out of memory allocating 281
"""
        self.assert_clean(self.run_traced(source), expected)

    def test_a_second_run_still_quotes_the_kernel(self):
        source = """
            import cupy as cp
            twice = cp.RawKernel('extern "C" __global__ void twice(float *y) { y[threadIdx.x] *= 2; }', "twice")
            y = cp.empty(32, cp.float32)
            twice((1,), (32,), (y,))
            y.get()
        """
        for _ in range(2):
            result = self.run_script(source)
            self.assertEqual([kind for kind, _ in result.findings], ["uninitialized-read"])
            self.assertRegex(result.stderr, r"\| .*y\[threadIdx.x\] \*= 2")
            self.assertRegex(result.stderr, rf"`y` holds 32 floats.*script.py:{line_of(source, 'cp.empty')}")
            shutil.rmtree(self.cache / "sources")


class PyCuda(ClientCase):
    def test_the_corpus(self):
        if not any(STOCK.parents[1].glob("lib/*/site-packages/pycuda")):
            raise unittest.SkipTest("PyCUDA is not installed; ./dev test installs it")
        self.score("^pycuda_")

    def test_the_names_that_it_is_built_with(self):
        script = ROOT / "corpus/clients/driver_names_for_pycuda.sh"
        self.assert_status(self.execute("sh", script, env={"HEDDLE": HEDDLE}), 0)
