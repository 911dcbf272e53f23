"""Triton on a GPU. It compiles as it always does, and the proxy is shown the PTX behind each cubin."""

from __future__ import annotations

from typing import Any

from .. import triton_notes  # noqa: F401
from ..hooks import after_import
from . import keep_ptx


@after_import("triton.compiler.compiler")
def _keep_ptx(compiler: Any) -> None:
    load = compiler.CompiledKernel._init_handles

    def keep_and_load(self: Any) -> None:
        if self.module is None and "ptx" in self.asm:
            keep_ptx(self.kernel, self.asm["ptx"])
        load(self)

    compiler.CompiledKernel._init_handles = keep_and_load
