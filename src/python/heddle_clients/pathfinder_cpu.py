"""cuda.pathfinder on the CPU. NVIDIA's packages find the toolkit through it, and it would prefer their own wheels."""

from __future__ import annotations

import ctypes
import functools
import os
import shutil
from typing import Any

from heddle.home import HOME

from .hooks import after_import

_TOOLKIT = f"{HOME}/libexec/heddle/toolkit"
_LIBRARIES = {"cudart": "libheddle.so"} | {
    name: f"lib{name}.so" for name in "cuda nvrtc cublas cublasLt curand cufft cusparse cusolver".split()
}
_HEADERS = {*_LIBRARIES, "cccl", "nvcc", "profiler"}


@after_import("cuda.pathfinder")
def _find_only_heddles(pathfinder: Any) -> None:
    @functools.cache
    def load(name: str) -> Any:
        if name not in _LIBRARIES:
            raise pathfinder.DynamicLibNotFoundError(f"heddle has no {name}, and may not run NVIDIA's on the CPU")
        path = f"{HOME}/lib/heddle/{_LIBRARIES[name]}"
        return pathfinder.LoadedDL(path, False, ctypes.CDLL(path, os.RTLD_GLOBAL)._handle, "CUDA_PATH")

    def find_headers(name: str) -> str | None:
        return f"{_TOOLKIT}/include" if name in _HEADERS else None

    def locate_headers(name: str) -> Any:
        return find_headers(name) and pathfinder.LocatedHeaderDir(find_headers(name), "CUDA_PATH")

    pathfinder.load_nvidia_dynamic_lib = load
    pathfinder.find_nvidia_header_directory, pathfinder.locate_nvidia_header_directory = find_headers, locate_headers
    pathfinder.find_nvidia_binary_utility = functools.partial(shutil.which, path=f"{_TOOLKIT}/bin")
