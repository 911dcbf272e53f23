"""Hooks for a real GPU. Importing this puts heddle's proxy in front of NVIDIA's driver, before a client can load it."""

from __future__ import annotations

import ctypes
import os

from ..libraries import libheddle

PROXY = os.environ.get("HEDDLE_PROXY", "")
library = libheddle()
library.heddle_proxy_start.restype = ctypes.c_bool
library.heddle_proxy_keep_ptx.argtypes = [ctypes.c_char_p] * 4
library.heddle_proxy_take.argtypes = ctypes.c_char_p, ctypes.c_uint64, ctypes.c_uint64, ctypes.c_int
library.heddle_proxy_return.argtypes = ctypes.c_char_p, ctypes.c_uint64, ctypes.c_bool

# Without it the script runs unchecked, and the closing line says so.
IS_ON: bool = os.path.exists(PROXY) and library.heddle_proxy_start(os.fsencode(PROXY))


def keep_ptx(cubin: bytes, ptx: str | bytes, name: str | None = None, source: str | None = None) -> None:
    """Tells the proxy what the cubin was made from, with the text of a source that is no file."""
    library.heddle_proxy_keep_ptx(
        *(text.encode() if isinstance(text, str) else text for text in (cubin, ptx, name, source))
    )
