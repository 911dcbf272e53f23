"""PyCUDA on a GPU. Each source that it compiles to a cubin is also compiled to PTX."""

from __future__ import annotations

from typing import Any

from ..hooks import after_import
from ..pycuda_mends import mended
from . import keep_ptx


@after_import("pycuda.compiler")
def _keep_ptx(compiler: Any) -> None:
    compile_plain = compiler.compile_plain

    def compile_and_keep(source: str, options: Any, keep: bool, nvcc: str, cache: Any, target: str = "cubin") -> Any:
        source = mended(source)
        image = compile_plain(source, options, keep, nvcc, cache, target)
        if target == "cubin":
            keep_ptx(image, compile_plain(source, options, False, nvcc, cache, "ptx"), "kernel.cu", source)
        return image

    compiler.compile_plain = compile_and_keep
