"""How CuPy compiles with heddle's NVRTC, and what it may keep of that."""

from __future__ import annotations

import ctypes
import os
import re
from typing import Any

from cupy.cuda import compiler
from heddle.home import HOME

from ..libraries import libheddle

_OWN_KERNEL = re.compile(r"\bvoid\s+cupyx?_")


class _Cache(compiler._DiskKernelCacheBackend):  # type: ignore[misc]
    """Has only CuPy's own kernels. Compiling the user's is what saves their source for findings to quote."""

    def save(self, name: str, cubin: bytes, source: str) -> None:
        if _OWN_KERNEL.search(source):
            super().save(name, cubin, source)


class _Program(compiler._NVRTCProgram):  # type: ignore[misc]
    def __init__(self, source: str, _hash: str = "", *arguments: Any, **options: Any) -> None:
        super().__init__(source, "kernel.cu", *arguments, **options)

    def compile(self, options: tuple[str, ...] = (), log_stream: Any = None) -> Any:
        """CuPy's copy of CCCL has no settings for heddle. Under clang, cupyx.jit needs the tuples it has for nvcc."""
        options = tuple(option for option in options if "/_cccl/" not in option)
        return super().compile((*options, "-DCUPY_JIT_NVCC"), log_stream)


def _without_jitify(_source: str, options: tuple[str, ...], _path: str) -> tuple[object, ...]:
    """Jitify stands in for the standard headers, which heddle's NVRTC has."""
    return (*(option for option in options if option != "-DCUPY_USE_JITIFY"), "-default-device"), (), ()


def install() -> None:
    compiler._jitify_prep = _without_jitify
    compiler._NVRTCProgram = _Program
    compiler._get_cudadevrt_path = lambda: f"{HOME}/lib/heddle/libcudadevrt.a"
    folder_for = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_char_p)(("heddle_tensors_cache_folder", libheddle()))
    if folder := folder_for(f"CuPy {os.stat(f'{HOME}/libexec/heddle/heddle-ptxgen').st_mtime_ns}".encode()):
        compiler._set_kernel_cache_backend(_Cache(os.fsdecode(folder)))
