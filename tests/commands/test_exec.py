"""`heddle exec`: Makefiles, CMake and scripts that know nothing of heddle."""

import json
import os
import shutil
import sys
import unittest

from harness import HEDDLE, Case, GpuCase

OVERRUN = """
    __global__ void fill(int *x) { x[threadIdx.x] = 1; }
    int main(int argc, char **) {
        int *x, host[4];
        cudaMalloc(&x, sizeof host);
        fill<<<1, 3 + argc>>>(x);
        cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost);
        return cudaFree(x);
    }
"""
# Two files whose device code needs the other's, each with a static kernel and variable of the same name.
FIRST_HALF = """
    #include <cstdio>
    extern __device__ int total;
    __device__ int reversed(int x);
    int run_second();
    static __device__ int own = 1;
    __constant__ int scale;
    __managed__ int calls;
    static __global__ void step() { atomicAdd(&total, own * threadIdx.x * reversed(threadIdx.x)); }
    int main() {
        int two = 2, sum = 0;
        calls = 5;
        cudaMemcpyToSymbol(scale, &two, sizeof two);
        step<<<1, 4>>>();
        int second = run_second();
        cudaMemcpyFromSymbol(&sum, total, sizeof sum);
        printf("%d %d %d\\n", sum, second, calls);
    }
"""
SECOND_HALF = """
    extern __constant__ int scale;
    extern __managed__ int calls;
    __device__ int total = 100;
    static __device__ int own = 7;
    __device__ int reversed(int x) {
        __shared__ int cells[4];
        cells[threadIdx.x] = x * scale;
        __syncthreads();
        return cells[3 - threadIdx.x];
    }
    static __global__ void step() { own *= scale; calls++; }
    int run_second() {
        int value = 0;
        step<<<1, 1>>>();
        cudaMemcpyFromSymbol(&value, own, sizeof value);
        return value;
    }
"""
NESTED = "__global__ void again(int n) { if (n) again<<<1, 1>>>(n - 1); }"
BOTH_HALVES = "108 14 6\n"  # 100 + 2 * (0*3 + 1*2 + 2*1 + 3*0)


class Exec(Case):
    def exec(self, *command, options=(), **keywords):
        report = self.folder / "report.json"
        result = self.heddle("exec", "--device", self.device, "--report", report, *options, *command, **keywords)
        result.report = json.loads(report.read_text(encoding="utf-8"))
        return result

    def shell(self, script, **keywords):
        return self.exec("sh", "-ec", script, **keywords)


class Commands(Exec):
    def test_every_process_is_checked_into_one_report(self):
        self.write("src/fill.cu", OVERRUN)
        built = self.shell("cd src; nvcc -arch=sm_13 -o fill fill.cu")
        self.assert_status(built, 0)
        self.assertEqual(built.report["checks"], [])
        self.assertEqual(built.stderr, "")
        self.assertIn("nothing was checked", self.shell("true").stderr)

        # Python closes its descriptors before it starts a program.
        script = "import subprocess as s; s.run(['src/fill']); s.run(['src/fill', 'one more'])"
        result = self.exec(sys.executable, "-c", script)
        self.assert_status(result, 66)
        self.assertEqual(result.findings, [("out-of-bounds", 1)])
        self.assertIn("x[threadIdx.x] = 1;", result.stderr)
        self.assertEqual([launch["block"][0] for launch in result.report["launches"]], [4, 5])

    def test_exit_statuses(self):
        self.write("bad.c", "oops")
        cases = [
            ("exit 7", 7),
            ("nvcc -c bad.c || exit 2", 65),
            ("nvcc -c bad.c || true", 0),
            ("nvcc --no-such-flag bad.c || exit 2", 125),
        ]
        for script, status in cases:
            with self.subTest(script):
                result = self.shell(script)
                self.assert_status(result, status)
        self.assertIn("unknown flag `--no-such-flag`", result.stderr)

    def test_a_timeout_ends_all_that_the_command_started(self):
        result = self.shell("sleep 100 & echo $!; wait", options=["--timeout", "1"])
        self.assert_status(result, 124)
        self.assertRaises(ProcessLookupError, os.kill, int(result.stdout), 0)

    def test_a_makefile_that_spells_out_where_cuda_and_rocm_are(self):
        self.write("twice.cu", '#include "my size.h"\n__global__ void k() {}\nint size() { return SIZE; }\n')
        self.write("my size.h", "#define SIZE 4\n")
        self.write("wave.cpp", "#include <hip/hip_runtime.h>\nint lanes() { return hipSuccess + 2; }\n")
        host = """
            #include <hip/hip_runtime_api.h>
            #include <cstdio>
            #ifndef HEDDLE_CUDA_RUNTIME_H
            #error the wrong header
            #endif
            int size(), lanes();
            int main() { printf("%d%d %d\\n", size(), lanes(), cudaDeviceSynchronize()); }
        """
        self.write("main.cpp", host)
        makefile = """
            CUDA := /usr/local/cuda
            app: main.cpp twice.cu_o wave.o
            \tg++ -isystem $(CUDA)/bin/../include -I$(CUDA)/include $^ -L$(CUDA)/lib64 -lcudart -o $@
            twice.cu_o: twice.cu
            \t$(wildcard $(CUDA)-9.1/bin/nvcc) -ccbin g++ -MMD -MP -gencode arch=compute_20,code=sm_20 -c $< -o $@
            wave.o: wave.cpp
            \t/opt/rocm/bin/hipcc --offload-arch=gfx90a -c $<
        """
        self.write("Makefile", makefile)
        self.assert_status(self.exec("make"), 0)
        self.assert_prints(self.execute("./app"), "42 0\n")
        rules = (self.folder / "twice.d").read_text()
        self.assertEqual(rules, "twice.cu_o : twice.cu \\\n    my\\ size.h\n\nmy\\ size.h:\n")

    def test_preprocessing_and_options_in_a_file(self):
        self.write("a.c", "int x = VALUE;\n")
        self.write("flags.rsp", "-D'VALUE=1 + 2'\n-E\n")
        self.assertIn("int x = 1 + 2;", self.shell("nvcc --options-file flags.rsp a.c").stdout)
        self.assert_prints(self.shell("nvcc -MM -MT all a.c"), "all : a.c\n")

    def test_a_source_for_both_languages_with_flags_from_elsewhere(self):
        source = """
            #ifdef __HIPCC__
            #include <hip/hip_runtime.h>
            #error nvcc is not hipcc
            #endif
            #include <cstdio>
            #include <ranks.h>
            int main(int, char **argv) { printf("%d %d %s\\n", RANKS, EXTRA, argv[2]); }
        """
        self.write("a.cu", source)
        self.write("mpi/ranks.h", "#define RANKS 3\n")
        (self.folder / self.write("mpicxx", "#!/bin/sh\necho g++ -Impi -pthread\n")).chmod(0o755)
        result = self.shell("NVCC_APPEND_FLAGS=-DEXTRA=4 nvcc -ccbin ./mpicxx a.cu -run --run-args x,y")
        self.assert_prints(result, "3 4 y\n")

    def test_openmp_on_the_host(self):
        source = """
            #include <cstdio>
            #include <omp.h>
            int main() {
                int sum = 0;
                #pragma omp parallel num_threads(3) reduction(+ : sum)
                sum += 1 + omp_get_thread_num() + cudaSetDevice(0);
                printf("%d\\n", sum);
            }
        """
        self.write("a.cu", source)
        script = "nvcc -Xcompiler -fopenmp -c a.cu; nvcc a.o -lgomp; ./a.out; g++ -fopenmp a.o -lcudart; ./a.out"
        self.assert_prints(self.shell(script), "6\n6\n")


class SeparateCompilation(Exec):
    def test_device_code_spans_files_archives_and_shared_libraries(self):
        self.write("first.cu", FIRST_HALF)
        self.write("second.cu", SECOND_HALF)
        script = """
            nvcc -dc -Xcompiler -fPIC first.cu second.cu
            nvcc -lib second.o -o libsecond.a
            nvcc first.o -L. -lsecond && ./a.out
            nvcc -dlink -Xcompiler -fPIC first.o libsecond.a -o link.o
            g++ first.o link.o libsecond.a -lcudart && ./a.out
            nvcc -shared first.o second.o link.o -o libboth.so
            g++ -L. -lboth && LD_LIBRARY_PATH=.:$LD_LIBRARY_PATH ./a.out
        """
        result = self.shell(script)
        self.assert_prints(result, BOTH_HALVES * 3)
        self.assertEqual(result.findings, [])
        if self.device == "cpu":
            self.assertRegex(self.shell("nvcc first.o").stderr, r"first\.cu:8:\d+: error: .*'reversed\(int\)'")


class CMake(Exec):
    def project(self, lists):
        self.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\n" + lists.replace("\n    ", "\n"))
        return self.shell("cmake -S . -B 'my out' >&2; cmake --build 'my out' >&2; cd 'my out'; ctest -V")

    def test_the_cuda_language_and_toolkit(self):
        self.write("first.cu", FIRST_HALF)
        self.write("second.cu", SECOND_HALF)
        result = self.project("""
            project(halves CXX CUDA)
            find_package(CUDAToolkit 11 REQUIRED)
            set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
            add_library(second STATIC second.cu)
            add_executable(first first.cu)
            target_link_libraries(first second CUDA::cudart CUDA::cufft)
            enable_testing()
            add_test(halves first)
        """)
        self.assert_status(result, 0)
        self.assertIn(BOTH_HALVES, result.stdout)
        self.assertEqual(len(result.report["launches"]), 2)

    def test_the_old_cuda_module_and_the_hip_language(self):
        self.write("fill.cu", OVERRUN)
        self.write("fill.hip", "#include <hip/hip_runtime.h>\n" + OVERRUN.replace("cuda", "hip"))
        result = self.project("""
            project(old CXX HIP)
            find_package(CUDA REQUIRED)
            find_package(hip REQUIRED)
            cuda_add_executable(old fill.cu)
            add_executable(wave fill.hip)
            target_link_libraries(wave hip::host)
            enable_testing()
            add_test(old old)
            add_test(wave wave one_more)
        """)
        self.assert_status(result, 66)
        self.assertEqual(result.findings, [("out-of-bounds", 3)])
        self.assertEqual(len(result.report["launches"]), 2)

    def test_hip_is_not_taken_for_nvcc_by_a_newer_cmake(self):
        source = self.write("CMakeHIPCompilerId.hip", "#if defined __NVCC__ || !defined __HIP__\n#error\n#endif\n")
        self.assert_status(self.heddle("exec", "--device", "cpu", "amdclang++", "-c", source), 0)


class ExecOnGpu(GpuCase, Exec):
    def test_a_makefile_with_relocatable_code(self):
        self.write("first.cu", FIRST_HALF.replace("__managed__", "__device__").replace("calls = 5;", "int calls = 6;"))
        self.write("second.cu", SECOND_HALF.replace("__managed__", "__device__"))
        self.write("Makefile", "all:\n\t/usr/local/cuda/bin/nvcc -arch=sm_35 -rdc=true first.cu second.cu\n\t./a.out\n")
        result = self.exec("make", "-s")
        self.assert_prints(result, BOTH_HALVES)
        self.assertEqual(result.report["device"], "gpu")


@unittest.skipUnless(shutil.which("nvcc"), "nvcc is not on the PATH")
class ForAnAbsentGpu(Case):
    def test_relocatable_code_links(self):
        files = [self.write("first.cu", FIRST_HALF), self.write("second.cu", SECOND_HALF + NESTED)]
        words = ["cc", "--device", "gpu", "-arch=sm_80", "-rdc=true", *files]
        self.assert_status(self.execute(HEDDLE, *words, env={"PATH": os.environ["PATH"]}), 0)
        self.assertNotIn("cudart", self.execute("readelf", "-d", "a.out").stdout)
