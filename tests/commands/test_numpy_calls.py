"""`import heddle`: calls on NumPy arrays, the notebook's magic, and the plug-in for pytest."""

import json
import os
import re
import shutil
import sys
import unittest
from pathlib import Path

from clients import ClientCase
from harness import BUILD, HEDDLE, ROOT

MODULE = {"PYTHONPATH": BUILD / "libexec/heddle/python", "HEDDLE_DEVICE": "cpu"}
KERNELS = Path(__file__).with_name("numpy_calls") / "kernels.cu"
PYTEST = ["-B", "-m", "pytest", "-p", "no:cacheprovider"]


class Module(ClientCase):
    def test_compile_and_verify(self):
        self.assert_status(self.execute(self.python, *PYTEST, KERNELS.parent, env=MODULE, seconds=600), 0)

    @unittest.skipUnless(shutil.which("nvcc"), "nvcc is not on the PATH")
    def test_parameters_keep_their_names_under_nvcc(self):
        script = "import heddle, sys; k = heddle.compile(sys.argv[1], '--device=gpu'); print(k.product, k.scale)"
        idle = {"PATH": os.environ["PATH"], "LD_LIBRARY_PATH": BUILD / "tests/idle", "IDLE_DRIVER_LOG": self.folder}
        result = self.execute(self.python, "-c", script, KERNELS, env={**MODULE, **idle})
        self.assertIn("float *c, int m, int n, int k, float scale, int stride_is_m)", result.stdout, result.stderr)
        self.assertIn("scale<int>(int *v, int by)", result.stdout)

    def test_messages_are_translated(self):
        script = "import heddle; heddle.compile('__global__ void k(int n) {}').k[1, 1]()"
        result = self.execute(self.python, "-c", script, env={**MODULE, "HEDDLE_LANG": "zh"})
        self.assertIn("k(int n) 需要 1 个参数", result.stderr)


class Notebook(ClientCase):
    def test_the_example_runs_in_a_jupyter_kernel(self):
        script = """
            import json, sys, jupyter_client, nbclient, nbformat
            notebook = nbformat.read(sys.argv[1], as_version=4)
            notebook.cells.append(nbformat.v4.new_code_cell("%%heddle\\nint main() { return x; }"))
            notebook.cells[-1].metadata.tags = ["raises-exception"]
            nbclient.execute(notebook, timeout=300, km=jupyter_client.AsyncKernelManager(transport="ipc"))
            print(json.dumps([cell.outputs for cell in notebook.cells if cell.cell_type == "code"]))
        """
        words = [self.write("run.py", script), ROOT / "examples/tutorial.ipynb"]
        result = self.execute(self.python, *words, env={**MODULE, "HOME": self.folder}, seconds=600)
        self.assert_status(result, 0)
        _, hello, square, _, total, _, verified, broken = json.loads(result.stdout)

        def text(outputs, stream):
            return "".join(each["text"] for each in outputs if each.get("name") == stream)

        self.assertIn("block 1, thread 1: number 3\n", text(hello, "stdout"))
        self.assertIn("no findings", text(hello, "stderr"))
        self.assertRegex(text(square, "stderr"), r"(?s)error\[out-of-bounds\].*input.cu:6:5")
        page, error = square[-2:]
        self.assertRegex(page["data"]["text/html"], r'<details open>.*<iframe sandbox="allow-scripts" srcdoc="&lt;')
        self.assertEqual(error["traceback"], ["heddle: exit status 66"])
        self.assertEqual(text(total, "stdout"), "5050\n")
        self.assertIn("15, 16, 17, 31, 32, 33", text(verified, "stdout"))
        self.assertIn("input.cu:2:21: error", text(broken, "stderr"))


class Pytest(ClientCase):
    KERNELS = """
        __global__ void fill(int *v) { v[threadIdx.x] = 1; }
        extern "C" void launch(int threads, bool crashes) {
            static int *v;
            if (!v) cudaMalloc(&v, 32 * sizeof(int));
            fill<<<1, threads>>>(v);
            if (crashes) cudaDeviceSynchronize(), abort();
        }
        int main(int count, char **) { launch(31 + count, false), cudaDeviceReset(); }
    """
    TESTS = """
        import ctypes, subprocess, pytest
        launch = ctypes.CDLL("./kernels.so").launch

        @pytest.fixture
        def spoilt(): launch(33, False)

        def test_right(): launch(32, False)
        def test_wrong(): launch(33, False)
        def test_right_again(): launch(32, False)
        def test_wrong_again(): launch(33, False); assert 1 == 2
        def test_fixture(spoilt): pass
        def test_right_child(): subprocess.run(["./program"])
        def test_wrong_child(): subprocess.run(["./program", "more"], capture_output=True)
        def test_own_run(): assert subprocess.run([HEDDLE, "run", "./program", "--", "more"]).returncode == 66
        def test_crash(): launch(34, True)
    """

    def setUp(self):
        super().setUp()
        self.write("test_kernels.py", self.TESTS.replace("HEDDLE", repr(str(HEDDLE))))
        build = ["cc", "--device", "cpu", self.write("kernels.cu", self.KERNELS), "-o"]
        self.assert_status(self.heddle(*build, "kernels.so", "-shared", "-Xcompiler", "-fPIC"), 0)
        self.assert_status(self.heddle(*build, "program"), 0)

    def assert_judged(self, result):
        self.assert_status(result, 66)
        failed = re.findall(r"^(FAILED|ERROR) test_kernels.py::(\w+)", result.stdout, re.MULTILINE)
        wrong = [("FAILED", name) for name in ("test_wrong", "test_wrong_again", "test_wrong_child")]
        self.assertEqual(failed, [*wrong, ("ERROR", "test_fixture")], result.stdout)
        self.assertEqual(len(re.findall(r"^error\[out-of-bounds\]", result.stdout, re.MULTILINE)), 4)
        self.assertIn("AssertionError: assert 1 == 2", result.stdout)
        self.assertNotIn("out-of-bounds", result.stderr)

    def test_a_finding_fails_the_test_that_caused_it(self):
        self.assert_judged(self.run_python(*PYTEST, "-k", "not crash"))
        flags = ["-p", "heddle.pytest_plugin", "--heddle", "-k", "not crash"]
        self.assert_judged(self.execute(self.python, *PYTEST, *flags, env=MODULE))

    def test_a_finding_outlives_pytest_and_can_be_only_a_warning(self):
        self.assertIn("error[out-of-bounds]", self.run_python(*PYTEST, "-k", "crash").stderr)
        lenient = self.run_python(*PYTEST, "-k", "test_wrong_child", options=["--fail-on", "none"])
        self.assert_status(lenient, 0)
        self.assertIn("FindingWarning: error[out-of-bounds]", lenient.stdout)


class OnGpu(ClientCase):
    device = "gpu"
    python = Path(sys.executable)

    def test_a_kernel_and_a_host_function(self):
        script = """
            import heddle, numpy as np, sys
            kernels = heddle.compile(sys.argv[1])
            a, out = np.arange(100, dtype=np.float32), np.empty(100, np.float32)
            kernels.solve(a, a, out, 100)
            kernels.scale[1, 100](out, 0.5)
            print((out == a).all(), len(heddle.verify(kernels.add, np.add)) > 20)
            try:
                heddle.verify(kernels.unguarded, lambda a: a)
            except heddle.Finding as finding:
                print(finding.kind, finding.sizes)
        """
        words = [self.write("run.py", script), KERNELS]
        result = self.execute(self.python, *words, env={**MODULE, "HEDDLE_DEVICE": "gpu"})
        self.assert_prints(result, "True True\nout-of-bounds {'n': 1}\n")
