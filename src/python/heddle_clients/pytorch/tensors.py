"""A CUDA tensor as the checks see it, and as a CPU tensor over the same bytes."""

from __future__ import annotations

import functools
from array import array
from collections.abc import Callable
from typing import Any

import torch

from . import runtime
from .runtime import Operand, check, library

Tensor = Any
Arguments = dict[str, Any]  # of an operator, by name
CPU = torch.device("cpu")
SEQUENCES = list, tuple
_offset = functools.cache(lambda: library.heddle_tensors_offset())


def stream_of(device: Any) -> int:
    return int(torch._C._cuda_getCurrentRawStream(device.index))


def synchronise(device: Any) -> None:
    check(library.cudaStreamSynchronize(stream_of(device)))


def address(tensor: Tensor) -> int:
    if not (pointer := tensor.data_ptr()):
        size = tensor.untyped_storage().nbytes()
        raise torch.OutOfMemoryError(f"CUDA out of memory. Tried to allocate {size / 2**30:.2f} GiB.")
    return int(pointer)


def operand(name: str, tensor: Tensor, use: int, used: Tensor = None, unwritten: Tensor = None) -> Operand:
    """`used` and `unwritten` are contiguous masks of the tensor's shape."""
    made = Operand(
        name.encode(),
        address(tensor),
        tensor.element_size(),
        tensor.dim(),
        array("q", tensor.shape).tobytes(),
        array("q", tensor.stride()).tobytes(),
        use,
        None if used is None else used.data_ptr(),
        None if unwritten is None else unwritten.data_ptr(),
    )
    made.masks = used, unwritten
    return made


def enter(name: str, device: Any, operands: list[Operand]) -> None:
    """Puts an operator in the device's current stream. It may then use those tensors through their aliases."""
    count = len(operands)
    check(library.heddle_operator_enter(runtime.lasting(name), stream_of(device), (Operand * count)(*operands), count))


def has_unwritten(tensor: Tensor, flags: Tensor = None) -> bool:
    pointer = None if flags is None else flags.data_ptr()
    return tensor.is_cuda and tensor.numel() and library.heddle_tensor_unwritten(operand("", tensor, 0), pointer)  # type: ignore[no-any-return]


class Aliases:
    """Makes CPU tensors over the bytes of CUDA tensors. They share a storage if those do, so overlaps still show."""

    def __init__(self) -> None:
        self._storages: dict[int, Any] = {}

    def __call__(self, tensor: Tensor) -> Tensor:
        if not tensor.is_cuda:
            return tensor
        storage = tensor.untyped_storage()
        base = address(tensor) - tensor.storage_offset() * tensor.element_size() if tensor.numel() else 0
        if base not in self._storages:
            reached = (base + _offset()) % 2**64 if base else 0
            self._storages[base] = torch._C._construct_storage_from_data_pointer(reached, CPU, storage.nbytes())
        alias = torch.empty(0, dtype=tensor.dtype, device=CPU)
        alias.set_(self._storages[base], tensor.storage_offset(), tensor.shape, tensor.stride())
        if tensor.is_conj():
            torch._C._set_conj(alias, True)
        if tensor.is_neg():
            torch._C._set_neg(alias, True)
        return alias


def tensors_in(value: Any) -> list[Tensor]:
    if isinstance(value, SEQUENCES):
        return [item for item in value if isinstance(item, torch.Tensor)]
    return [value] if isinstance(value, torch.Tensor) else []


def map_tensors(function: Callable[[Tensor], Any], value: Any) -> Any:
    if isinstance(value, SEQUENCES):
        return type(value)(map_tensors(function, item) for item in value)
    return function(value) if isinstance(value, torch.Tensor) else value
