"""Tensor.copy_, on which .cuda(), .cpu(), .to() and .clone() rest. As on a GPU, only dense bytes cross the bus."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

import torch

from .runtime import check, lasting, library
from .tensors import Tensor, address, stream_of, synchronise

MAX_HELD = 64
# The pinned tensors of copies that may be under way, so that their memory is not handed out again.
_held: deque[tuple[Tensor, object]] = deque()


def _is_dense(tensor: Tensor) -> bool:
    by_stride = sorted(range(tensor.dim()), key=tensor.stride, reverse=True)
    return bool(tensor.is_contiguous() or tensor.permute(by_stride).is_contiguous())


def _layout(tensor: Tensor) -> object:
    strides = [stride for size, stride in zip(tensor.shape, tensor.stride(), strict=True) if size > 1]
    return tensor.dtype, tensor.shape, strides, tensor.is_conj(), tensor.is_neg()


def _hold(tensor: Tensor, device: object) -> None:
    _held.append((tensor.untyped_storage(), torch.cuda.current_stream(device).record_event()))
    if len(_held) > MAX_HELD:
        _held.popleft()[1].synchronize()  # type: ignore[attr-defined]


def _copy_bytes(to: Tensor, source: Tensor, non_blocking: bool) -> None:
    device = source.device if source.is_cuda else to.device
    name = lasting("Tensor.copy_" if to.is_cuda else "the copy to the CPU")
    element = lasting(str(to.dtype).removeprefix("torch.")), to.element_size()
    check(library.heddle_tensor_copy(name, stream_of(device), address(to), address(source), to.numel(), *element))
    if to.is_cuda and source.is_cuda:
        if to.device != source.device:
            torch.cuda.current_stream(to.device).wait_stream(torch.cuda.current_stream(device))
    elif not non_blocking:
        synchronise(device)
    elif (host := source if to.is_cuda else to).is_pinned():
        _hold(host, device)


def copy(to: Tensor, source: Tensor, non_blocking: bool, copy_on_device: Callable[[Tensor, Tensor], object]) -> Tensor:
    if source.is_meta:
        raise NotImplementedError("Cannot copy out of meta tensor; no data!")
    if to.is_meta or not to.numel():
        return to
    if source.layout != torch.strided or to.layout != torch.strided:
        raise RuntimeError("copy_() between dense and sparse Tensors is not implemented!")
    if source._is_zerotensor():
        return to.zero_()
    if to.device == source.device:
        copy_on_device(to, source)
    elif _layout(to) == _layout(source) and _is_dense(to):
        if to.is_cuda and source.is_cuda:
            torch.cuda.current_stream(source.device).wait_stream(torch.cuda.current_stream(to.device))
        _copy_bytes(to, source, non_blocking)
    else:
        near = to if _is_dense(to) and not to.is_conj() and not to.is_neg() else torch.empty_like(to)
        far = torch.empty_like(near, device=source.device).copy_(source)
        copy(near, far, non_blocking and (to.is_cuda or near is to), copy_on_device)
        if near is not to:
            to.copy_(near)
    return to
