"""heddle's own shared libraries, for hooks that call them."""

from __future__ import annotations

import ctypes
import os

HOME = os.path.normpath(os.path.join(os.path.dirname(__file__), "../../../.."))


def libheddle() -> ctypes.CDLL:
    """The runtime."""
    return ctypes.CDLL(f"{HOME}/lib/libheddle.so")
