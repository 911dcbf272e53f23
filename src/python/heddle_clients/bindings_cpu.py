"""cuda.bindings on the CPU. It has NVIDIA's runtime built in, which its users call through one table of Cython's."""

from __future__ import annotations

import ctypes
import sys
from typing import Any

from . import versions
from .hooks import after_import, before_import
from .libraries import libheddle

versions.require("cuda.bindings", "11.8", "13.5", "cuda-bindings")


@before_import("cuda.core")
def _check_core() -> None:
    versions.require("cuda.core", "0.3", "1.3", "cuda-core")


@after_import("cuda.bindings.cyruntime")
def _replace_runtime(table: Any) -> None:
    if not sys.modules["cuda.bindings"].__version__.startswith("13."):
        return  # its calls have other parameters than heddle's. NVIDIA's runtime says so, if it is ever used
    prototype = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_void_p)
    set_pointer, runtime = prototype(("PyCapsule_SetPointer", ctypes.pythonapi)), libheddle()
    for name, capsule in table.__pyx_capi__.items():
        if own := getattr(runtime, "cudaRuntimeGetVersion" if name == "getLocalRuntimeVersion" else name, None):
            set_pointer(capsule, own)
