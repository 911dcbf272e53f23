"""Lets torch.utils.cpp_extension build with heddle's nvcc."""

from __future__ import annotations

import functools
import os
import re
from pathlib import Path
from typing import Any

from ..hooks import after_import

_HEDDLE = "$nvcc -forward-unknown-to-host-compiler -gline-tables-only"
# The flags that mean the same to g++ and to heddle.
_PLAIN = re.compile(
    r"-([DUIO]|isystem|std=|g\d?$|W[^,]*$|pthread$|f(no-)?(PIC|wrapv|strict-|stack-prot|visibility))|[^-]"
)


def _precompile_host_sources(write: Any) -> Any:
    """g++ would parse PyTorch's headers anew for each extension, and heddle keeps them precompiled."""

    @functools.wraps(write)
    def write_for_heddle(path: str, cflags: list[str], post_cflags: list[str] | None, **rest: Any) -> None:
        write(path, cflags, post_cflags, **rest)
        flags = " ".join([*cflags, *(post_cflags or ())]).split()
        if rest["with_cuda"] and "CXX" not in os.environ and all(map(_PLAIN.match, flags)):
            rules = Path(path)
            rules.write_text(rules.read_text().replace("$cxx -MMD", f"{_HEDDLE} -MMD"))

    return write_for_heddle


@after_import("torch.utils.cpp_extension")
def _adapt(tools: Any) -> None:
    tools._check_cuda_version = lambda *_: None  # heddle's runtime serves every version
    tools._write_ninja_file = _precompile_host_sources(tools._write_ninja_file)
