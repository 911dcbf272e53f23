"""CuPy on the CPU. Its kernels come from heddle's NVRTC. Importing this sets the hooks; the other modules need CuPy."""

from __future__ import annotations

from typing import Any

from .. import versions
from ..hooks import after_import
from ..libraries import libheddle

versions.require("CuPy", "14.3", "14.3", "cupy", "cupy-cuda13x", "cupy-cuda12x")
versions.require("cuda.bindings", "13.0", "13.5", "cuda-bindings")
libheddle().heddle_tensors_start()


@after_import("cupy")
def _install(cupy: Any) -> None:
    from . import compiling, memory, precompiled

    compiling.install()
    memory.install()
    precompiled.install()
