"""torch.compile's kernels give what PyTorch's own operators do, forwards and backwards."""

import torch


def loss(x, weights):
    return torch.nn.functional.gelu(x @ weights).softmax(1).square().sum()


x, weights = torch.randn(5, 33).cuda(), torch.randn(33, 17).cuda().requires_grad_()
results = []
for function in loss, torch.compile(loss, mode="reduce-overhead"):
    value = function(x, weights)
    results.append((value, torch.autograd.grad(value, weights)))
torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)
print("done")
