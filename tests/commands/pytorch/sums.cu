// An extension with PyTorch's half type, atomics and cuBLAS handle.
#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <ATen/cuda/Atomic.cuh>
#include <ATen/cuda/CUDAContextLight.h>
#include <ATen/cuda/Exceptions.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

template <typename T> __global__ void add_up(const T *x, T *total) { gpuAtomicAdd(total, x[threadIdx.x]); }

static at::Tensor total_of(const at::Tensor &x) {
    at::Tensor total = x.new_zeros({});
    AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "total_of", [&] {
        add_up<<<1, x.numel(), 0, at::cuda::getCurrentCUDAStream()>>>(x.const_data_ptr<scalar_t>(),
                                                                      total.mutable_data_ptr<scalar_t>());
    });
    return total;
}

static void triple(at::Tensor x) {
    const float factor = 3;
    TORCH_CUDABLAS_CHECK(cublasSscal(at::cuda::getCurrentCUDABlasHandle(), x.numel(), &factor, x.data_ptr<float>(), 1));
}

TORCH_LIBRARY(sums, library) { library.def("total_of", total_of).def("triple", triple); }
