"""Gives PyTorch a "cuda" device on the CPU. Importing this sets the hooks; the other modules need torch itself."""

from __future__ import annotations

import ctypes
import importlib.util
import os
from pathlib import Path
from types import ModuleType

from .. import versions
from ..hooks import after_import, before_import
from .runtime import address_of, library

versions.require("PyTorch", "2.11", "2.13", "torch")
_spec = importlib.machinery.PathFinder.find_spec("torch")
HOME = Path(_spec.origin).parent if _spec and _spec.origin else Path()


@before_import("torch")
def load_libraries() -> None:
    """The wheel's libraries would prefer NVIDIA's runtime and cuBLAS, but take any that is loaded under that name."""
    library.heddle_tensors_start()
    for name in "libcudart.so.13", "libcudart.so.12", "libcublas.so.13", "libcublasLt.so.13", "libcurand.so.10":
        ctypes.CDLL(name)
    # ctypes would bind every name at once, and heddle's cuBLAS lacks a few that only the replaced kernels call.
    ctypes.CDLL(None).dlopen(bytes(HOME / "lib/libtorch_cuda.so"), os.RTLD_LAZY)


@after_import("torch")
def install(torch: ModuleType) -> None:
    from . import operators

    allocator = torch._C._cuda_customAllocator(address_of("heddle_tensor_allocate"), address_of("heddle_tensor_free"))
    torch._C._cuda_changeCurrentAllocator(allocator)
    torch.cuda._device_count_nvml = lambda: -1
    torch.autograd.set_multithreading_enabled(False)  # so that a backward pass has the script's line
    operators.install()
