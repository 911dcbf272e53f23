"""Numba on a GPU. It links as it always does, and the proxy is shown the PTX of each kernel."""

from __future__ import annotations

from typing import Any

from .. import numba_notes  # noqa: F401
from ..hooks import after_import
from . import keep_ptx


@after_import("numba.cuda.codegen")
def _keep_ptx(codegen: Any) -> None:
    get_cubin = codegen.CUDACodeLibrary.get_cubin

    def get_and_keep(self: Any, cc: Any = None) -> Any:
        cubin = get_cubin(self, cc)
        keep_ptx(bytes(cubin.code), self.get_asm_strs(cc)[0])
        return cubin

    codegen.CUDACodeLibrary.get_cubin = get_and_keep
