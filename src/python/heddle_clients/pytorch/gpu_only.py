"""Keeps PyTorch from the operators that have only code for a GPU, or makes them of others."""

from __future__ import annotations

import warnings
from typing import Any

import torch

from .tensors import Tensor

_library = torch.library.Library("aten", "IMPL")


def _with_bias(gates: Tensor, bias: Tensor) -> Tensor:
    return gates if bias is None else gates + bias


def _lstm_cell(given: Tensor, hidden: Tensor, cell: Tensor, bias: Tensor = None, hidden_bias: Tensor = None) -> Any:
    admit, forget, new, output = (_with_bias(given, bias) + _with_bias(hidden, hidden_bias)).chunk(4, 1)
    cell = forget.sigmoid() * cell + admit.sigmoid() * new.tanh()
    return output.sigmoid() * cell.tanh(), cell, cell.new_empty(0)


def _gru_cell(given: Tensor, hidden: Tensor, state: Tensor, bias: Tensor = None, hidden_bias: Tensor = None) -> Any:
    given, hidden = _with_bias(given, bias).chunk(3, 1), _with_bias(hidden, hidden_bias).chunk(3, 1)
    reset, keep = (given[0] + hidden[0]).sigmoid(), (given[1] + hidden[1]).sigmoid()
    new = (given[2] + reset * hidden[2]).tanh()
    return new + keep * (state - new), state.new_empty(0)


def _product_as(product: Any) -> Any:
    """For `out_dtype`, which is the last of the positional arguments."""
    return lambda *args, **kwargs: product(*(tensor.to(args[-1]) for tensor in args[:-1]), **kwargs)


# Autograd follows the operators within these, so they need no backward ones.
COMPOSITES = {
    "_thnn_fused_lstm_cell": _lstm_cell,
    "_thnn_fused_gru_cell": _gru_cell,
    "_fused_rms_norm": torch.ops.aten._fused_rms_norm.default.decompose,
    **{f"_use_{maker}_ctc_loss{form}": lambda *_: False for maker in ("cudnn", "miopen") for form in ("", ".Tensor")},
    **{f"{name}.dtype": _product_as(getattr(torch, name)) for name in ("mm", "bmm", "addmm", "baddbmm")},
}


def install() -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that kernels are replaced
        for name, composite in COMPOSITES.items():
            for key in torch._C.DispatchKey.CUDA, torch._C.DispatchKey.AutogradCUDA:
                _library.m.impl(f"aten::{name}", key, composite, False)
    # These stay as they are set here, whatever a script asks for.
    for switch in "cudnn_enabled", "sdp_use_flash", "sdp_use_mem_efficient", "sdp_use_cudnn", "sdp_use_math":
        getattr(torch._C, f"_set_{switch}")(switch == "sdp_use_math")
        setattr(torch._C, f"_set_{switch}", lambda _: None)
    torch.backends.mha.set_fastpath_enabled(False)  # it makes nested tensors
