"""The driver API and NVRTC, as a Python client finds them under `heddle exec`."""

import json
import sys
from pathlib import Path

from harness import BUILD, Case, line_of

CLIENT = Path(__file__).resolve().parent / "runtime" / "client.py"
PRINTS = """\
CUDA_ERROR_NOT_INITIALIZED
CUDA_ERROR_INVALID_CONTEXT
6 True
_Z4fillIiEvPT_s
CUDA_ERROR_INVALID_IMAGE
CUDA_ERROR_NOT_FOUND
100 106 112 118
1000 1006 1012 1018
"""


class Client(Case):
    def run_client(self, threads):
        result = self.heddle("exec", "--device", "cpu", "--report", "report.json", sys.executable, CLIENT, threads)
        self.assertEqual(result.stdout, PRINTS, result.stderr)
        result.report = json.loads((self.folder / "report.json").read_text(encoding="utf-8"))
        return result

    def test_it_compiles_loads_and_launches(self):
        self.assert_status(result := self.run_client(4), 0)
        self.assertEqual(result.findings, [])

    def test_a_finding_quotes_the_kernel_and_points_into_the_client(self):
        self.assert_status(result := self.run_client(5), 66)
        self.assertEqual(result.findings, [("out-of-bounds", 4)])
        self.assertIn("out[threadIdx.x] = base", result.stderr)
        places = {(Path(note["file"]).name, note["line"]) for note in result.report["findings"][0]["related"]}
        self.assertIn(("client.py", line_of(CLIENT.read_text(encoding="utf-8"), "status := function")), places)

    def test_a_source_gets_the_c_library_only_by_including_it(self):
        """NVIDIA's NVRTC of CUDA 13.0 has and lacks the same names."""
        sources = {
            "__device__ int64_t x;": 6,
            "#include <cuda_fp16.h>\n__device__ float f() { return INFINITY; }": 6,
            "#include <mma.h>\n#if defined M_PI || defined __GLIBC__\n#error\n#endif\ntypedef long long int64_t;": 0,
            "#include <cooperative_groups.h>\n__device__ uint32_t f(float x) { return copysign(x, 1.); }": 0,
            "#include <cmath>\n__device__ float f(int x) { return std::sqrt(x) * M_PI; }": 0,
        }
        script = """
            import ctypes as c, sys
            nvrtc, program = c.CDLL("libnvrtc.so.12"), c.c_void_p()
            for source in sys.argv[1:]:
                nvrtc.nvrtcCreateProgram(c.byref(program), source.encode(), b"k.cu", 0, None, None)
                print(nvrtc.nvrtcCompileProgram(program, 0, None))
        """
        result = self.heddle("exec", "--device", "cpu", sys.executable, self.write("compile.py", script), *sources)
        self.assert_prints(result, "".join(f"{status}\n" for status in sources.values()))

    def test_heddles_own_driver_is_no_gpu(self):
        program = self.write("empty.c", "int main(void) {}")
        result = self.heddle("run", "--device", "gpu", program, env={"LD_LIBRARY_PATH": BUILD / "lib" / "heddle"})
        self.assert_status(result, 125)
        self.assertIn("no NVIDIA driver is installed", result.stderr)
