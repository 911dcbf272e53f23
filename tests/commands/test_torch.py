"""PyTorch on the CPU's device: its own operators, torch.compile and extensions. The scripts are in pytorch/."""

import re
import shutil
from pathlib import Path

from clients import CPU_ONLY, ClientCase

SCRIPTS = Path(__file__).with_name("pytorch")
SETUP = """
    from setuptools import setup
    from torch.utils.cpp_extension import BuildExtension, CUDAExtension
    setup(name="sums", ext_modules=[CUDAExtension("sums", ["sums.cu"])], cmdclass={"build_ext": BuildExtension})
"""
USE = """
    import glob, torch
    torch.ops.load_library(*glob.glob("installed/sums*.so"))
    x = torch.arange(8.0, device="cuda")
    torch.ops.sums.triple(x)
    print(torch.ops.sums.total_of(x).item(), torch.ops.sums.total_of(x.half()).item())
"""


class EitherKind:
    def test_ordinary_scripts_get_the_cpus_results_and_no_finding(self):
        self.assert_clean(self.run_python(SCRIPTS / "ordinary.py"), "done\n")

    def test_mistakes_with_tensors_are_blamed_on_their_lines(self):
        script = SCRIPTS / "mistakes.py"
        marks = [re.search(r"  # ([a-z-]+)$", line) for line in script.read_text().splitlines()]
        result = self.run_python(script)
        self.assert_status(result, 66)
        self.assertEqual(result.findings, [(mark[1], line) for line, mark in enumerate(marks, 1) if mark])
        self.assertEqual({finding["file"] for finding in result.report["findings"]}, {str(script)})


class Stock(EitherKind, ClientCase):
    def test_inline_extensions(self):
        self.score("^torch_inline")

    def test_a_graph_keeps_its_tensors_and_refuses_operators(self):
        source = """
            import ctypes, torch
            runtime, graph = ctypes.CDLL("libcudart.so"), torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                scratch = torch.empty(4, device="cuda")
                runtime.cudaMemsetAsync(ctypes.c_void_p(scratch.data_ptr()), 0, 16, torch.cuda.current_stream())
            del scratch
            graph.replay()
            torch.cuda.synchronize()
            print("replayed")
            with torch.cuda.graph(torch.cuda.CUDAGraph()):
                torch.ones(4, device="cuda")
        """
        result = self.run_script(source)
        self.assertEqual(result.stdout, "replayed\n")
        self.assertNotIn("use-after-free", result.stderr)
        self.assertIn("a graph cannot capture PyTorch's own operators", result.stderr)


class CpuOnly(EitherKind, ClientCase):
    python = CPU_ONLY

    def test_compiled_functions(self):
        result = self.run_python(SCRIPTS / "compiled.py")
        self.assert_clean(result, "done\n")
        self.assertGreater(len(result.report["launches"]), 1)

    def test_an_extension_installs_with_pip(self):
        self.write("setup.py", SETUP)
        shutil.copy(SCRIPTS / "sums.cu", self.folder)
        options = "--no-build-isolation", "--no-index", "--no-deps", "--target", "installed"
        self.assert_status(self.run_python("-m", "pip", "install", *options, "."), 0)
        self.assert_clean(self.run_script(USE), "84.0 84.0\n")
