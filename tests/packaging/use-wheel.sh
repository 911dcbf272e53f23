#!/bin/sh
# Uses each library that the wheel brings, and each kind of file that stands for a link, in the virtual environment $1.
# Then runs the programs in the folder $2.
set -eu
PATH=$1/bin:$PATH
export HEDDLE_DEVICE=cpu
# shellcheck source=tests/packaging/expect.sh
. "$(dirname -- "$0")/expect.sh"
cd "$work"

expect 0 'LLVM Exceptions' cat "$1/share/doc/heddle/licences/llvmdev.txt"

expect 0 heddle heddle exec nvidia-smi

# The second Sobol' number of every dimension is a half.
cat >libraries.cu <<'END'
#include <curand.h>
#include <cstdio>
#include <iostream>
#include <omp.h>
#include <random>
#include <thrust/device_vector.h>
__global__ void bend(double *x) { *x = tan(*x); }
int main() {
    thrust::device_vector<double> angle(1, atan(3.0));
    bend<<<1, 1>>>(angle.data().get());
    thrust::device_vector<float> points(2);
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_QUASI_SOBOL32);
    curandGenerateUniform(generator, points.data().get(), 2);
    curandDestroyGenerator(generator);
    int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
    threads++;
    printf("%.1f %.1f %d\n", (double)angle[0], (float)points[1], threads);
}
END
expect 0 '3.0 0.5 3' heddle run -Xcompiler -fopenmp libraries.cu -lcurand
expect 0 '' heddle exec nvcc -c -Xcompiler -fopenmp libraries.cu
expect 0 '' heddle exec g++ libraries.o -L/usr/local/cuda/lib64 -lcurand -lcudart -o linked
expect 0 '3.0 0.5 3' ./linked

cat >heap.cu <<'END'
#include <cstdlib>
int main() { return ((volatile char *)malloc(1))[1]; }
END
expect 1 heap-buffer-overflow heddle run -Xcompiler -fsanitize=address heap.cu

cat >driver.cpp <<'END'
#include <cuda.h>
#include <cstdio>
#include <dlfcn.h>
#include <thrust/version.h>
int main() {
    void *others[] = {dlopen("libcuda.so", RTLD_NOW), dlopen("libcudart.so.12", RTLD_NOW), dlopen("libheddle.so", RTLD_NOW)};
    bool is_one = dlsym(others[0], "cuInit") == cuInit && dlsym(others[1], "cudaFree") == dlsym(others[2], "cudaFree");
    printf("status %d, one copy %d\n", cuInit(0), is_one && dlsym(others[1], "cudaFree"));
}
END
expect 0 '' heddle exec g++ -I/usr/local/cuda/include driver.cpp -l:libcuda.so.1 -ldl -o driver
expect 0 'status 0, one copy 1' heddle exec ./driver

cat >test_module.py <<'END'
import heddle, numpy
x = numpy.zeros(3, numpy.int32)
heddle.compile("__global__ void count(int *x) { x[threadIdx.x] = threadIdx.x; }").count[1, 3](x)
print(x)
END
expect 0 '[0 1 2]' python test_module.py

for source in "$2"/*.cu "$2"/*.hip "$2"/*.cpp; do
    if [ -e "${source%.*}.out" ]; then
        heddle run "$source" >printed
        expect 0 '' diff printed "${source%.*}.out"
    elif [ -e "$source" ]; then
        expect 66 "${source##*/}:$(grep -n -m 1 '// expect:' "$source" | cut -d : -f 1):" heddle run "$source"
    fi
done
