"""A PyTorch that was built with CUDA keeps its own streams, events and generators, over heddle's runtime."""

from __future__ import annotations

import ctypes
import os
from pathlib import Path
from typing import Any

from ..hooks import after_import
from .runtime import address_of


def _use_exact_allocator(torch: Any) -> None:
    allocator = torch._C._cuda_customAllocator(address_of("heddle_tensor_allocate"), address_of("heddle_tensor_free"))
    torch._C._cuda_changeCurrentAllocator(allocator)


def prepare(home: Path) -> None:
    """The wheel's libraries would prefer NVIDIA's runtime and cuBLAS, but take any that is loaded under that name."""
    for name in "libcudart.so.13", "libcudart.so.12", "libcublas.so.13", "libcublasLt.so.13", "libcurand.so.10":
        ctypes.CDLL(name)
    # ctypes would bind every name at once, and heddle's cuBLAS lacks a few that only the replaced kernels call.
    ctypes.CDLL(None).dlopen(bytes(home / "lib/libtorch_cuda.so"), os.RTLD_LAZY)
    after_import("torch")(_use_exact_allocator)
