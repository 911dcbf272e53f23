#!/bin/sh
# A user's first steps with the heddle that is installed under the prefix $1. It needs nothing but heddle's own needs.
set -eu
PATH=$1/bin:$PATH
examples=$1/share/doc/heddle/examples
# shellcheck source=tests/packaging/expect.sh
. "$(dirname -- "$0")/expect.sh"

cd /
expect 0 '1000 of 1000 sums are right' heddle run --device cpu "$examples/vector_add.cu"

cd "$work"
cat >overrun.cu <<'END'
__global__ void fill(float *x) { x[threadIdx.x] = sinf(threadIdx.x); }
int main() { float *x; cudaMalloc(&x, 16); fill<<<1, 5>>>(x); return cudaFree(x); }
END
expect 66 'overrun.cu:1:' heddle run --device cpu overrun.cu
heddle exec --device cpu nvcc overrun.cu -o overrun
expect 66 'error[out-of-bounds]' heddle run ./overrun

cat >host.cpp <<'END'
#include <cuda_runtime.h>
#include <cstdio>
int main() { void *x; puts(cudaGetErrorName(cudaMalloc(&x, 4))); return cudaFree(x); }
END
expect 0 '' heddle exec --device cpu "$(command -v g++ || command -v clang++-19)" host.cpp -lcudart -o host
expect 0 cudaSuccess heddle run --device cpu ./host

# The parts that a build can lack.
if [ -e "$1/lib/heddle/lib/heddle/libcublas.so" ]; then
    cat >dot.cpp <<'END'
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cstdio>
int main() {
    float *x, dot;
    cudaMallocManaged(&x, 2 * sizeof *x);
    x[0] = 3, x[1] = 4;
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSdot(handle, 2, x, 1, x, 1, &dot);
    printf("dot is %g\n", dot);
}
END
    expect 0 'dot is 25' heddle run --device cpu dot.cpp -lcublas
fi
if [ -e "$1/lib/heddle/share/locale" ]; then expect 0 越界 heddle explain out-of-bounds --lang zh; fi
