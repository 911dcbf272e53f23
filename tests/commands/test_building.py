"""Programs of several files and languages, and nvcc's flags and habits."""

import os
import shutil
import unittest

from harness import BUILD, ROOT, Case, GpuCase

DOUBLER = """
    __global__ void twice(int *x) { *x *= 2; }
    extern "C" int doubled(int x) {
        int *d;
        cudaMalloc(&d, sizeof x);
        cudaMemcpy(d, &x, sizeof x, cudaMemcpyHostToDevice);
        twice<<<1, 1>>>(d);
        cudaMemcpy(&x, d, sizeof x, cudaMemcpyDeviceToHost);
        cudaFree(d);
        return x;
    }
"""
CALLER_IN_C = """
    #include <cuda_runtime.h>
    #include <stdio.h>
    int doubled(int x);
    int main(void) {
        int new = doubled(21); /* not C++ */
        printf("%d %s\\n", new, cudaGetErrorName(cudaGetLastError()));
    }
"""


class Building(Case):
    def cc(self, *words):
        self.assert_status(self.heddle("cc", "--device", self.device, *words), 0)

    def test_a_built_program_runs_alone_and_under_heddle(self):
        self.cc("-o", "double", self.write("main.c", CALLER_IN_C), self.write("twice.cu", DOUBLER))
        alone = self.execute("./double")
        self.assert_prints(alone, "42 cudaSuccess\n")
        self.assertEqual(alone.stderr, "")
        self.assert_prints(self.run_file("double"), "42 cudaSuccess\n")

    def test_objects_and_archives(self):
        self.cc("-c", self.write("main.c", CALLER_IN_C), self.write("src/twice.cu", DOUBLER))
        self.assert_status(self.execute("ar", "rcs", "libtwice.a", "twice.o"), 0)
        self.cc("main.o", "-L.", "-ltwice", "-lcudart")
        self.assert_prints(self.execute("./a.out"), "42 cudaSuccess\n")

    def test_a_cpp_file_with_hip_kernels(self):
        source = """
            #include <hip/hip_runtime.h>
            __global__ void greet(int n) { printf("%d\\n", n + hipThreadIdx_x); }
            int main() {
                hipLaunchKernelGGL(greet, 1, 1, 0, 0, 7);
                return hipDeviceSynchronize();
            }
        """
        self.assert_prints(self.run_source(source, name="greet.cpp"), "7\n")

    def test_the_usual_flags(self):
        self.write("headers/base.h", "#define BASE 40\n")
        source = """
            #include <cstdio>
            #include "base.h"
            int main() { printf("%d %s %ld\\n", BASE + EXTRA, NAME, __cplusplus); }
        """
        flags = "-I headers -DEXTRA=2 -O3 -std=c++14 -arch=sm_35 -gencode arch=compute_70,code=sm_70 -lineinfo -g -lm"
        flags += " -Xcompiler -Wall,-fPIC -Wextra -Werror -pthread --use_fast_math -rdc=true -Xptxas -O3"
        self.assert_prints(self.run_source(source, *flags.split(), '-DNAME="x"'), "42 x 201402\n")


class BuildingForGpu(GpuCase, Building):
    pass


@unittest.skipUnless(shutil.which("nvcc"), "nvcc is not on the PATH")
class BuildingForAnAbsentGpu(Case):
    def cc(self, *words):
        return self.heddle("cc", "--device", "gpu", "-arch=sm_80", *words, env={"PATH": os.environ["PATH"]})

    def test_hip_builds_on_nvidias_headers_with_its_ptx_readable(self):
        self.assert_status(self.cc(ROOT / "examples/plus_one.hip", "-Wall", "-Werror", "-o", "program"), 0)
        self.assertIn(b".entry _Z8plus_onePii", (self.folder / "program").read_bytes())
        self.assertNotIn("cudart", self.execute("readelf", "-d", "program").stdout)

    def test_a_call_that_the_runtime_lacks_is_named_with_its_line(self):
        source = 'extern "C" int cudaOfALaterRelease(); int main() {\n    return cudaOfALaterRelease();\n}\n'
        result = self.cc(self.write("a.cu", source))
        self.assert_status(result, 125)
        self.assertIn("a.cu:2", result.stderr)
        self.assertIn("heddle does not support `cudaOfALaterRelease`", result.stderr)

    def test_a_documented_call_builds_even_if_it_will_be_refused(self):
        self.assert_status(self.cc(self.write("a.cu", "int main() { return cudaGraphicsUnregisterResource(0); }")), 0)

    def test_a_name_that_nvcc_would_hand_to_a_shell(self):
        result = self.cc("-c", self.write("$HOME.cu", ""))
        self.assert_status(result, 125)
        self.assertIn("rename it", result.stderr)


class Running(Case):
    def test_arguments_input_and_status_belong_to_the_program(self):
        source = """
            #include <cstdio>
            int main(int argc, char **argv) {
                for (int i = 1; i < argc; i++) printf("[%s]", argv[i]);
                printf("%c", getchar());
                return 3;
            }
        """
        result = self.run_source(source, arguments=["--check", "a b", "$(x)", ""], stdin="!")
        self.assert_status(result, 3)
        self.assertEqual(result.stdout, "[--check][a b][$(x)][]!")

    def test_a_moved_build_folder_and_awkward_paths(self):
        home = self.folder / "moved, build"
        for part in ["bin", "lib", "libexec", "include"]:
            shutil.copytree(BUILD / part, home / part)
        sources = [self.write("我的 $x;'/main.c", CALLER_IN_C), self.write("我的 $x;'/tw\"ice.cu", DOUBLER)]
        result = self.execute(home / "bin/heddle", "run", *sources, env={"HEDDLE_CACHE": self.folder / "my cache"})
        self.assert_prints(result, "42 cudaSuccess\n")

    def test_habits_that_nvcc_accepts(self):
        self.write("launch.cuh", "inline void launch(int n) { show<int> << <1, 1 >> > (n >> 1); }\n")
        source = """
            #include <stdio.h>
            int host_only(int x) { return x + 1; }
            __host__ __device__ int wrapper(int x) { return host_only(x); }
            struct Box { __host__ __device__ Box(int x); int value; };
            Box::Box(int x) : value(x) {}
            template <class T> __global__ void show(T x) {
                __device__ __shared__ T cell;
                #pragma unroll
                cell = Box(x).value;
                register T y = cell;
                printf("%d\\n", y);
            }
            #include "launch.cuh"
            main(int argc, char **) {
                size_t n = argc + 2;
                int row[n] = {0}, square[n][n] = {{0}}, narrowed[] = {n};
                launch(max(narrowed[0], atoi("10")) + row[2] + square[2][2]);
                cudaDeviceSynchronize();
                printf("<< < %d\\n", wrapper(1));
            }
        """
        self.assert_prints(self.run_source(source), "5\n<< < 2\n")
