"""Gives each array a buffer of its own, so that it has exact bounds and starts unwritten."""

from __future__ import annotations

import ctypes
from collections import Counter
from typing import Any

import cupy

from ..libraries import libheddle

BLOCK_BYTES = 512  # what CuPy's statistics round up to

_allocate = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)(("heddle_array_allocate", libheddle()))
_free = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(("heddle_array_free", libheddle()))


class _Block:
    def __init__(self, address: int, counted: int, device: int, used: Counter[int]) -> None:
        self._address, self._counted, self._device, self._used = address, counted, device, used
        self._free = _free  # the module's names may be gone when Python ends
        used[device] += counted

    def __del__(self) -> None:
        self._free(self._address)
        self._used[self._device] -= self._counted


class MemoryPool(cupy.cuda.MemoryPool):  # type: ignore[misc]
    """Keeps nothing for later, unless the script gives it another source of memory."""

    def __init__(self, allocator: Any = None) -> None:
        super().__init__(allocator)
        self._is_exact = allocator is None
        self._used: Counter[int] = Counter()
        self._captured: list[_Block] = []  # a graph goes on using its temporary arrays

    def malloc(self, size: int) -> Any:
        if not size or not self._is_exact:
            return super().malloc(size)
        device, counted, limit = cupy.cuda.get_device_id(), -(-size // BLOCK_BYTES) * BLOCK_BYTES, self.get_limit()
        address = None if limit and self._used[device] + counted > limit else _allocate(size, device)
        if not address:
            raise cupy.cuda.memory.OutOfMemoryError(counted, self._used[device], limit)
        block = _Block(address, counted, device, self._used)
        if (stream := cupy.cuda.get_current_stream()).ptr and stream.is_capturing():
            self._captured.append(block)
        return cupy.cuda.MemoryPointer(cupy.cuda.UnownedMemory(address, size, block, device), 0)

    def free_all_blocks(self, stream: Any = None) -> None:
        self._captured.clear()
        super().free_all_blocks(stream)

    def used_bytes(self) -> int:
        return int(super().used_bytes()) + self._used[cupy.cuda.get_device_id()]

    def total_bytes(self) -> int:
        return int(super().total_bytes()) + self._used[cupy.cuda.get_device_id()]


def install() -> None:
    cupy.cuda.MemoryPool = MemoryPool
    cupy._default_memory_pool = MemoryPool()
    cupy.cuda.set_allocator(cupy._default_memory_pool.malloc)
