"""The parts of CuPy that come as machine code for a GPU: each is done another way, or refused by name."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import cupy
import numpy as np


def _array_at(address: int, dtype: Any, shape: Sequence[int]) -> Any:
    memory = cupy.cuda.UnownedMemory(address, math.prod(shape) * np.dtype(dtype).itemsize, None)
    return cupy.ndarray(shape, dtype, cupy.cuda.MemoryPointer(memory, 0))


def _order(values: Any, descending: bool) -> Any:
    """Stable, with NaNs last either way."""
    if descending:
        values = -values if values.dtype.kind in "fc" else ~values
    return np.argsort(values, kind="stable")


def _sort(dtype: Any, data: int, _keys: int, shape: Sequence[int], descending: bool = False) -> None:
    array = _array_at(data, dtype, shape)
    values = array.get()
    array.set(np.take_along_axis(values, _order(values, descending), -1))


def _argsort(dtype: Any, indices: int, data: int, _keys: int, shape: Sequence[int], descending: bool = False) -> None:
    _array_at(indices, np.intp, shape).set(_order(_array_at(data, dtype, shape).get(), descending))


def _lexsort(dtype: Any, indices: int, keys: int, key_count: int, length: int) -> None:
    _array_at(indices, np.intp, [length]).set(np.lexsort(_array_at(keys, dtype, [key_count, length]).get()))


def _refusal(what: str, advice: str) -> Callable[..., NoReturn]:
    def refuse(*_arguments: Any, **_options: Any) -> NoReturn:
        raise NotImplementedError(f"heddle cannot run {what} on the CPU, since CuPy has it only for a GPU; {advice}")

    return refuse


def install() -> None:
    from cupy.cuda import cub, thrust

    thrust.sort, thrust.argsort, thrust.lexsort = _sort, _argsort, _lexsort
    cupy._core.set_routine_accelerators([])
    cupy._core.set_reduction_accelerators([])
    for name in [name for name in vars(cub) if name.startswith(("cub_", "device_"))]:
        setattr(cub, name, _refusal(f"cupy.cuda.cub.{name}", "leave CuPy's accelerators off"))
    for name in "Generator", "XORWOW", "MRG32k3a", "Philox4x3210", "default_rng":
        setattr(cupy.random, name, _refusal(f"cupy.random.{name}", "use cupy.random.RandomState or cupy.random.rand"))
