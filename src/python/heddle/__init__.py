"""Runs CUDA and HIP kernels on NumPy arrays, with every check.

    kernels = heddle.compile("add.cu")
    kernels.add[blocks, threads](a, b, out, n)
    heddle.verify(kernels.add, lambda a, b: a + b)

In a notebook, `%load_ext heddle` adds the `%%heddle` magic.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from .errors import CompileError, Error, Finding, FindingWarning, Mismatch

if TYPE_CHECKING:
    from .arguments import Out
    from .kernels import Function, Module, compile
    from .magic import load_ipython_extension
    from .verification import verify

__all__ = [
    "CompileError",
    "Error",
    "Finding",
    "FindingWarning",
    "Function",
    "Mismatch",
    "Module",
    "Out",
    "compile",
    "load_ipython_extension",
    "verify",
]

# pytest imports this package in every run, and should not wait for NumPy.
_LAZY = {
    "Out": "arguments",
    "Function": "kernels",
    "Module": "kernels",
    "compile": "kernels",
    "load_ipython_extension": "magic",
    "verify": "verification",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'heddle' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f".{_LAZY[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
