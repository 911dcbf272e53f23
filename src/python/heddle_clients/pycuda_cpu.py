"""PyCUDA on the CPU. It is built against heddle's driver, and runs heddle's stand-in for nvcc."""

from __future__ import annotations

import ctypes
import os
from typing import Any

from .hooks import after_import
from .libraries import libheddle
from .pycuda_mends import mended


def _kept(source: str) -> str:
    prototype = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_char_p, use_errno=True)
    if path := prototype(("heddle_keep_source", libheddle()))(source.encode()):
        return os.fsdecode(path)
    raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), "heddle's cache")


@after_import("pycuda.compiler")
def _keep_sources(compiler: Any) -> None:
    compile_plain = compiler.compile_plain

    def compile_kept(
        source: str, options: list[str], keep: bool, _nvcc: str, _cache: Any, target: str = "cubin"
    ) -> Any:
        return compile_plain(f'#include "{_kept(mended(source))}"\n', options, keep, "nvcc", False, target)

    compiler.compile_plain = compile_kept
