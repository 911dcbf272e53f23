# A vector add built with load_inline, on tensors made with device="cuda".
import torch
from torch.utils.cpp_extension import load_inline

KERNEL = r"""
#include <torch/extension.h>
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAException.h>

__global__ void add_kernel(const float *a, const float *b, float *sum, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) sum[i] = a[i] + b[i];
}

torch::Tensor add(torch::Tensor a, torch::Tensor b) {
    TORCH_CHECK(a.is_cuda() && b.is_cuda(), "both must be CUDA tensors");
    auto sum = torch::empty_like(a);
    int n = a.numel();
    add_kernel<<<(n + 127) / 128, 128, 0, at::cuda::getCurrentCUDAStream()>>>(
        a.data_ptr<float>(), b.data_ptr<float>(), sum.data_ptr<float>(), n);
    C10_CUDA_KERNEL_LAUNCH_CHECK();
    return sum;
}
"""

ops = load_inline(
    "inline_add",
    cpp_sources="torch::Tensor add(torch::Tensor a, torch::Tensor b);",
    cuda_sources=KERNEL,
    functions=["add"],
)
a = torch.arange(1000, dtype=torch.float32, device="cuda")
b = torch.ones(1000).cuda()
total = ops.add(a, b)
torch.cuda.synchronize()
print(total.device, total.is_cuda, total[:3].tolist(), total.sum().item())
print("matches torch:", torch.equal(total, a + b))
