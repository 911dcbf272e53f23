"""cuBLAS, cuRAND, cuFFT, cuSPARSE, cuSOLVER, Thrust, CUB and libcu++."""

import cmath
import functools
import re
import unittest
from pathlib import Path

from harness import BUILD, Case, GpuCase, line_of

PROGRAMS = Path(__file__).resolve().parent / "libraries"
MATHS = ["-lcufft", "-lcusparse", "-lcusolver"]

HIP_PROGRAM = """
    #include <cstdio>
    #include <hipblas/hipblas.h>
    #include <hiprand/hiprand.h>
    #include <roctracer/roctx.h>
    int main() {
        float *x, first, sum;
        hipMalloc((void **)&x, 2 * sizeof(float));
        roctxRangePush("draw");
        hiprandGenerator_t generator;
        hiprandCreateGenerator(&generator, HIPRAND_RNG_PSEUDO_XORWOW);
        hiprandSetPseudoRandomGeneratorSeed(generator, 1234);
        hiprandGenerateUniform(generator, x, 2);
        hipblasHandle_t handle;
        hipblasCreate(&handle);
        hipblasStatus_t status = hipblasSasum(handle, COUNT, x, 1, &sum);
        hipMemcpy(&first, x, sizeof first, hipMemcpyDeviceToHost);
        printf("%s %.3f %.3f", hipblasStatusToString(status), first, sum);
        hipblasDestroy(handle);
        hiprandDestroyGenerator(generator);
        hipFree(x);
    }
"""

HIP_MATHS = """
    #include <cstdio>
    #include <hipfft/hipfft.h>
    #include <hipsolver/hipsolver.h>
    #include <hipsparse/hipsparse.h>
    int main(int argc, char **) {
        struct Data { hipfftComplex z[2]; float a[4]; int rows[2], offsets[3], pivots[2], info; };
        Data host = {{{1, 0}, {3, 0}}, {2, 4, 1, 6}, {1, 1}}, *d;
        hipMalloc((void **)&d, sizeof host);
        hipMemcpy(d, &host, sizeof host, hipMemcpyHostToDevice);
        hipfftHandle plan;
        hipfftPlan1d(&plan, 2, HIPFFT_C2C, 1);
        hipfftExecC2C(plan, d->z, d->z, HIPFFT_BACKWARD);
        hipsparseHandle_t sparse;
        hipsparseCreate(&sparse);
        hipsparseXcoo2csr(sparse, d->rows, 2, 2, d->offsets, HIPSPARSE_INDEX_BASE_ZERO);
        hipsolverHandle_t solver;
        int bytes;
        float *work;
        hipsolverCreate(&solver);
        hipsolverSgetrf_bufferSize(solver, 2, 2, d->a, 2, &bytes);
        hipMalloc((void **)&work, bytes);
        hipsolverSgetrf(solver, 2, 2, d->a, 2, work, bytes, d->pivots, &d->info);
        hipMemcpy(&host, d, sizeof host, hipMemcpyDeviceToHost);
        printf("%g %g, %d %d, %g", host.z[0].x, host.z[1].x, host.offsets[1], host.offsets[2], host.a[3]);
        hipFree(work), hipFree(d);
        if (argc > 1) hipsparseCreateCsrilu02Info(nullptr);
    }
"""


def marked_findings(program):
    lines = enumerate(program.read_text().splitlines(), 1)
    return [(found[1], number) for number, line in lines if (found := re.search(r"; +// ([a-z-]+)$", line))]


def rows_agree(*rows):
    """A row is a name, and then real or complex numbers."""
    names, _, texts = zip(*(row.replace("|", "").partition(": ") for row in rows), strict=True)
    got, wanted = ([complex(*map(float, word.split(","))) for word in text.split()] for text in texts)
    near = functools.partial(cmath.isclose, rel_tol=1e-4, abs_tol=1e-4)
    return names[0] == names[1] and len(got) == len(wanted) and all(map(near, got, wanted))


class EitherDevice:
    def assert_clean(self, result, stdout):
        self.assert_prints(result, stdout)
        self.assertEqual(result.findings, [], result.stderr)

    def test_cublas_computes_what_its_manual_defines(self):
        self.assert_clean(self.run_file(PROGRAMS / "blas.cpp", "-lcublas", "-lcublasLt"), "0 wrong of many\n")

    def test_hip_names_reach_the_same_libraries(self):
        result = self.run_source(HIP_PROGRAM, "-DCOUNT=2", "-lhipblas", "-lhiprand", name="program.cpp")
        self.assert_clean(result, "HIPBLAS_STATUS_SUCCESS 0.145 0.966")


class OnGpu(EitherDevice, GpuCase):
    pass


class OnCpu(EitherDevice, Case):
    def test_curand_gives_nvidias_numbers(self):
        self.assert_clean(self.run_file(PROGRAMS / "random.cu", "-lcurand"), (PROGRAMS / "random.out").read_text())

    def test_the_checks_see_through_library_calls(self):
        result = self.run_file(PROGRAMS / "mistakes.cu", "-lcublas", "-lcurand")
        self.assertEqual(result.stdout, "7 1\n")
        self.assertCountEqual(result.findings, marked_findings(PROGRAMS / "mistakes.cu"), result.stderr)

    def test_cufft_cusparse_and_cusolver_compute_what_their_manuals_define(self):
        self.assert_clean(self.run_file(PROGRAMS / "maths.cpp", "-O0", "--threads", "3", *MATHS), "0 wrong of many\n")

    def test_they_answer_as_nvidias_do(self):
        result = self.run_file(PROGRAMS / "recorded.cpp", "-O0", "--check", "none", *MATHS)
        self.assert_status(result, 0)
        rows = zip(result.stdout.splitlines(), (PROGRAMS / "recorded.out").read_text().splitlines(), strict=True)
        self.assertEqual([(got, wanted) for got, wanted in rows if not rows_agree(got, wanted)], [])

    def test_the_checks_see_through_cufft_cusparse_and_cusolver(self):
        result = self.run_file(PROGRAMS / "maths_mistakes.c", *MATHS)
        self.assertEqual(result.stdout, "4 8 3 0\n", result.stderr)
        self.assertCountEqual(result.findings, marked_findings(PROGRAMS / "maths_mistakes.c"), result.stderr)

    def test_hip_names_reach_them_and_what_they_lack_is_refused_when_called(self):
        libraries = [flag.replace("cu", "hip") for flag in MATHS]
        self.assert_clean(self.run_source(HIP_MATHS, *libraries, name="program.cpp"), "4 -2, 0 2, -2")
        result = self.run_source(HIP_MATHS.replace("argc > 1", "argc"), *libraries, name="program.cpp")
        self.assert_status(result, 125)
        self.assertRegex(result.stderr, rf"program.cpp:{line_of(HIP_MATHS, 'Csrilu')}\b.*hipsparseCreateCsrilu02Info")

    def test_nvidias_profiling_library_is_no_gap_though_its_other_libraries_are(self):
        library = "int cuGetExportTable(void *, void *);\nint ask(void) { return cuGetExportTable(0, 0) + 1; }\n"
        self.write("asks.c", library)
        self.write("main.c", "int ask(void);\nint main(void) { ask(); }\n")
        for name in "libcupti.so.13", "libcudnn.so.9":
            script = f"cc -shared -fPIC asks.c -lcuda -o {name} && cc main.c ./{name} && ./a.out"
            result = self.heddle("exec", "--device", "cpu", "sh", "-c", script)
            self.assert_status(result, 125 if "cudnn" in name else 0)
            self.assertEqual(f"the kernels of {name}" in result.stderr, "cudnn" in name, result.stderr)

    def test_a_finding_uses_the_name_that_a_hip_program_called(self):
        result = self.run_source(HIP_PROGRAM, "-DCOUNT=3", "-lhipblas", "-lhiprand", name="program.cpp")
        self.assertEqual(result.findings, [("out-of-bounds", line_of(HIP_PROGRAM, "hipblasSasum"))])
        self.assertIn("hipblasSasum", result.report["findings"][0]["message"])

    def test_unchecked_a_host_pointer_is_a_sticky_fault_even_through_the_oldest_interface(self):
        source = """
            #include <cublas.h>
            #include <stdio.h>
            int main(void) {
                float host[] = {3, 4}, *x;
                cublasInit();
                cublasAlloc(2, sizeof(float), (void **)&x);
                cublasSetVector(2, sizeof(float), host, 1, x, 1);
                printf("%g ", cublasSnrm2(2, x, 1));
                cublasSnrm2(2, host, 1);
                printf("%d ", cublasGetError());
                printf("%d", cudaDeviceSynchronize());
            }
        """
        self.assert_prints(self.run_source(source, "--check", "none", "-lcublas", name="program.c"), "5 13 700")

    def test_a_captured_call_runs_at_each_launch_of_its_graph(self):
        source = """
            #include <cublas_v2.h>
            #include <stdio.h>
            int main(void) {
                float value = 1, factor = 3, *x;
                cudaStream_t stream;
                cudaGraph_t graph;
                cudaGraphExec_t ready;
                cublasHandle_t handle;
                cudaMalloc((void **)&x, sizeof value);
                cublasSetVector(1, sizeof value, &value, 1, x, 1);
                cudaStreamCreate(&stream);
                cublasCreate(&handle);
                cublasSetStream(handle, stream);
                cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
                cublasSscal(handle, 1, &factor, x, 1);
                cudaStreamEndCapture(stream, &graph);
                factor = 0;
                cudaGraphInstantiate(&ready, graph, 0);
                cudaGraphLaunch(ready, stream);
                cudaGraphLaunch(ready, stream);
                cublasGetVector(1, sizeof value, x, 1, &value, 1);
                cudaFree(x);
                printf("%g", value);
            }
        """
        self.assert_clean(self.run_source(source, "-lcublas", name="program.c"), "9")

    def test_only_cublas_loads_openblas(self):
        for library, loads in (("libheddle.so", False), ("heddle/libcurand.so", False), ("heddle/libcublas.so", True)):
            self.assertEqual("openblas" in self.execute("ldd", BUILD / "lib" / library).stdout, loads, library)


@unittest.skipUnless((BUILD / "include/thrust/version.h").exists(), "this heddle was built without Thrust")
class Templates(Case):
    def test_libcudacxx_and_cub_in_a_programs_kernel(self):
        result = self.run_file(PROGRAMS / "libcudacxx.cu")
        whole, lower_halves = sum(range(320)), sum(n for n in range(320) if n % 64 < 32)
        self.assert_prints(result, f"{whole} {lower_halves} {sum(range(64))} 10\n")
        self.assertEqual(result.findings, [], result.stderr)

    def test_a_fault_in_one_of_thrusts_kernels_is_blamed_on_the_call(self):
        source = """
            #include <cstdio>
            #include <thrust/device_vector.h>
            #include <thrust/execution_policy.h>
            #include <thrust/scan.h>
            #include <thrust/sequence.h>
            int main() {
                thrust::device_vector<int> numbers(100);
                thrust::sequence(numbers.begin(), numbers.end() + 1);
                thrust::inclusive_scan(numbers.begin(), numbers.end(), numbers.begin()); // leaves scratch unread
                printf("%d", (int)numbers.back());
            }
        """
        result = self.run_source(source)
        self.assertEqual(result.stdout, "4950")
        self.assertEqual(result.findings, [("out-of-bounds", line_of(source, "+ 1"))], result.stderr)

    def test_a_selection_in_place_is_no_race_but_one_in_its_predicate_is(self):
        source = """
            #include <cstdio>
            #include <thrust/device_vector.h>
            #include <thrust/remove.h>
            #include <thrust/sequence.h>
            struct IsOdd {
                volatile int *calls;
                __device__ bool operator()(int n) const {
                    if (calls) *calls = *calls + 1; // races
                    return n % 2;
                }
            };
            int main() {
                thrust::device_vector<int> numbers(20000), calls(1);
                for (int *counter : {(int *)nullptr, calls.data().get()}) {
                    thrust::sequence(numbers.begin(), numbers.end());
                    auto end = thrust::remove_if(numbers.begin(), numbers.end(), IsOdd{counter});
                    printf("%d ", (int)*(end - 1));
                }
            }
        """
        result = self.run_source(source)
        self.assertEqual(result.stdout, "19998 19998 ")
        self.assertEqual(result.findings, [("data-race", line_of(source, "// races"))], result.stderr)

    def test_habits_of_the_algorithms_are_no_findings_but_their_misuse_is(self):
        source = PROGRAMS / "algorithms.cu"
        result = self.run_file(source)
        text = source.read_text(encoding="utf-8")
        self.assertEqual(result.stdout, "1500 2000 1000\n")
        wanted = [("data-race", line_of(text, "// overlaps")), ("uninitialized-read", line_of(text, "// unwritten"))]
        self.assertEqual(result.findings, wanted, result.stderr)

    def test_hipcub_sorts_and_returns_hips_statuses(self):
        source = """
            #include <cstdio>
            #include <hipcub/hipcub.hpp>
            int main() {
                int *keys;
                void *scratch;
                size_t bytes;
                hipMallocManaged(&keys, 200 * sizeof(int));
                for (int i = 0; i < 100; i++) keys[i] = i * 37 % 100 - 50;
                hipcub::DeviceRadixSort::SortKeys(NULL, bytes, keys, keys + 100, 100);
                hipMalloc(&scratch, bytes);
                hipError_t status = hipcub::DeviceRadixSort::SortKeys(scratch, bytes, keys, keys + 100, 100);
                hipFree(scratch);
                printf("%s %d %d %d", hipGetErrorName(status), keys[100], keys[101], keys[199]);
                hipFree(keys);
            }
        """
        self.assert_prints(result := self.run_source(source, name="program.hip"), "hipSuccess -50 -49 49")
        self.assertEqual(result.findings, [], result.stderr)
