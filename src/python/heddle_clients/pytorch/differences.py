"""What PyTorch does on a GPU and its CPU kernels do not."""

from __future__ import annotations

from typing import Any

import torch

from .tensors import Arguments, Tensor, map_tensors, tensors_in

NARROW = torch.float16, torch.bfloat16
# A GPU sums these in 32 bits. Most processors are also far quicker at that.
PRODUCTS = {"mm", "bmm", "addmm", "baddbmm", "addbmm", "addmv", "dot", "_addmm_activation"}
PRODUCTS |= {"convolution", "_convolution", "convolution_backward", "native_layer_norm_backward"}


def _run_widened(operator: Any, arguments: Arguments, dtype: Any) -> Any:
    """Computes in 32 bits. New results have that type."""
    originals = {}

    def widen(tensor: Tensor) -> Tensor:
        wide = tensor.float() if tensor.dtype in NARROW else tensor
        originals[id(wide)] = tensor
        return wide

    def narrow(wide: Tensor) -> Tensor:
        return originals.get(id(wide), wide.to(dtype) if wide.dtype == torch.float32 else wide)

    widened = {name: map_tensors(widen, value) for name, value in arguments.items()}
    result = operator.on_cpu(widened)
    for name in operator.changed + operator.outputs:
        for wide in tensors_in(widened[name]):
            if name in operator.outputs:
                originals[id(wide)].resize_(wide.shape)
            originals[id(wide)].copy_(wide)
    return map_tensors(narrow, result)


def run_as_on_gpu(operator: Any, types: set[Any], arguments: Arguments) -> Any:
    if types.isdisjoint(NARROW):
        return operator.on_cpu(arguments)
    narrow = next(dtype for dtype in NARROW if dtype in types)
    if arguments.get("half_to_float"):
        return _run_widened(operator, arguments | {"half_to_float": False}, torch.float32)
    if operator.base.removesuffix("_") in PRODUCTS and len(types) == 1:
        return _run_widened(operator, arguments, narrow)
    try:
        return operator.on_cpu(arguments)
    except NotImplementedError:
        return _run_widened(operator, arguments, narrow)
