"""heddle's own shared libraries, for hooks that call them."""

from __future__ import annotations

import ctypes

from heddle.home import HOME


def libheddle() -> ctypes.CDLL:
    """The runtime."""
    return ctypes.CDLL(f"{HOME}/lib/libheddle.so")
