"""The proxy in front of NVIDIA's driver, over a driver that runs nothing. test_gpu_clients.py has what needs a GPU."""

import shutil
import textwrap
import unittest

from clients import ClientCase
from harness import BUILD, line_of

PRELUDE = r'''
import ctypes
from cuda.bindings import driver as cu, nvrtc

def ok(result):
    assert not result[0], result
    return result[-1]

def load(source):
    program = ok(nvrtc.nvrtcCreateProgram(source, b"kernels.cu", 0, [], []))
    ok(nvrtc.nvrtcCompileProgram(program, 2, [b"-arch=compute_80", b"-no-cache"]))  # that is the real driver's
    ptx = b" " * ok(nvrtc.nvrtcGetPTXSize(program))
    ok(nvrtc.nvrtcGetPTX(program, ptx))
    return ok(cu.cuModuleLoadData(ptx))

def launch(name, *pointers, threads=32, stream=0, module=None):
    kernel = ok(cu.cuModuleGetFunction(module or kernels, name.encode()))
    arguments = tuple(map(int, pointers)), (ctypes.c_void_p,) * len(pointers)
    return cu.cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, stream, arguments, 0)[0]

ok(cu.cuInit(0))
ok(cu.cuCtxSetCurrent(ok(cu.cuDevicePrimaryCtxRetain(0))))
kernels = load(b"""extern "C" {
__global__ void fill(int *out) { out[threadIdx.x] = 1; }
__global__ void scatter(const int *places, int *out) { out[places[threadIdx.x]] = threadIdx.x; }
__global__ void cupy_fill(int *out) { out[threadIdx.x] = 1; }
}""")
host = bytearray(256)
a, b = ok(cu.cuMemAlloc(128)), ok(cu.cuMemAlloc(128))
'''


class Proxy(ClientCase):
    @classmethod
    def setUpClass(cls):
        if not shutil.which("nvcc"):
            raise unittest.SkipTest("nvcc is not on the PATH")
        super().setUpClass()

    def run_idly(self, text, *options):
        self.device, self.source = "gpu", PRELUDE + textwrap.dedent(text)
        env = {"LD_LIBRARY_PATH": BUILD / "tests/idle", "IDLE_DRIVER_LOG": self.folder}
        result = self.run_script(self.source, *options, env=env)
        self.assertNotIn("Traceback", result.stderr)
        return result

    def assert_findings(self, result, *expected):
        """Each is a kind, and a marker on its line."""
        lines = [(kind, line_of(self.source, marker)) for kind, marker in expected]
        self.assertEqual(result.findings, lines, result.stderr)

    def gaps(self, result):
        return [gap["message"] for gap in result.report.get("unchecked", [])]

    def test_a_users_kernel_gets_guards_unless_it_is_proved(self):
        result = self.run_idly("""
            launch("fill", a)
            launch("scatter", a, b)
        """)
        self.assert_clean(result, "")
        self.assertIn("no findings", result.stderr)
        self.assertEqual([each["kernel"] for each in result.report["launches"]], ["fill", "scatter"])
        proved, guarded = (self.folder / "launches").read_text().split()
        self.assertEqual(proved, "0")
        self.assertIn("heddle_", (self.folder / f"{guarded}.ptx").read_text())

    def test_a_frameworks_kernel_runs_untouched_and_affects_only_its_arguments(self):
        result = self.run_idly("""
            launch("cupy_fill", a)
            cu.cuMemcpyDtoHAsync(host, a, 128, 0)
            cu.cuMemcpyDtoHAsync(host, b, 128, 0)  # blank
        """)
        self.assert_findings(result, ("unwritten-output", "# blank"))
        self.assertEqual((self.folder / "launches").read_text(), "0\n")
        self.assertEqual(self.gaps(result), ["the kernels that come with a framework or with NVIDIA's libraries"])

    def test_an_address_that_is_uploaded_may_be_written_through(self):
        result = self.run_idly("""
            cu.cuMemcpyHtoDAsync(a, int(b).to_bytes(8, "little") * 16, 128, 0)
            launch("cupy_fill", a)
            cu.cuMemcpyDtoHAsync(host, b, 128, 0)
        """)
        self.assert_clean(result, "")
        self.assertNotIn("no findings", result.stderr)

    def test_what_cannot_be_checked_is_named(self):
        result = self.run_idly("""
            launch("sealed", module=ok(cu.cuModuleLoadData(b"no PTX")))
            stream = ok(cu.cuStreamCreateWithPriority(1, 0))
            cu.cuStreamBeginCapture(stream, cu.CUstreamCaptureMode(0))
            launch("fill", a, stream=stream)
            cu.cuStreamEndCapture(stream)
            cu.cuGraphLaunch(ok(cu.cuGraphInstantiate(ok(cu.cuGraphCreate(0)), 0)), stream)
            cu.cuMemcpyDtoHAsync(host, b, 128, stream)
        """)
        self.assert_clean(result, "")
        self.assertEqual(
            self.gaps(result),
            [
                "kernel `sealed`, which has no PTX",
                "kernel `fill`, which is launched while a graph is captured",
                "the CUDA graphs of Python's clients",
            ],
        )

    def test_a_pools_pieces_have_their_own_bounds_and_lives(self):
        result = self.run_idly("""
            from heddle_clients.gpu import library
            library.heddle_proxy_take(b"Pool", int(a), 100, 0)  # taken
            launch("fill", a, threads=25)
            cu.cuMemcpyDtoHAsync(host, a, 100, 0)
            cu.cuMemcpyDtoHAsync(host, a, 104, 0)  # too long
            library.heddle_proxy_return(b"Pool", int(a), True)
            cu.cuMemsetD8Async(a, 0, 100, 0)  # too late
        """)
        self.assert_findings(result, ("bad-copy", "# too long"), ("use-after-free", "# too late"))
        self.assertIn("# taken", result.stderr)

    def test_streams_race_unless_an_event_orders_them(self):
        result = self.run_idly("""
            first, second = (ok(cu.cuStreamCreateWithPriority(1, 0)) for _ in range(2))
            event = ok(cu.cuEventCreate(0))
            launch("fill", a, stream=first)
            cu.cuEventRecord(event, first)
            launch("fill", b, stream=first)
            cu.cuStreamWaitEvent(second, event, 0)
            cu.cuMemsetD8Async(a, 0, 128, second)
            cu.cuMemsetD8Async(b, 0, 128, second)  # unordered
        """)
        self.assert_findings(result, ("stream-race", "# unordered"))
        self.assertIn("the buffer holds 128 bytes", result.stderr)

    def test_a_bad_launch_and_a_second_free_fail_as_usual(self):
        result = self.run_idly("""
            print(launch("fill", a, threads=2048).name)
            cu.cuMemFree(b)
            print(cu.cuMemFree(b)[0].name)  # again
        """)
        self.assert_findings(result, ("launch-config", "return cu.cuLaunchKernel"), ("bad-free", "# again"))
        self.assertEqual(result.stdout, "CUDA_ERROR_INVALID_VALUE\n" * 2)

    def test_each_name_of_the_driver_leads_to_the_proxy(self):
        result = self.run_idly("""
            for name in "libcuda.so.1", "libcuda.so":
                print(hasattr(ctypes.CDLL(name), "heddle_driver_is_proxy"))
        """)
        self.assert_clean(result, "True\nTrue\n")
