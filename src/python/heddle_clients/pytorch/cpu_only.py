"""A PyTorch that was built without CUDA gets libtorch_cuda.cpp in place of its CUDA libraries."""

from __future__ import annotations

import ctypes
import fcntl
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from heddle.home import HOME

from ..hooks import after_import
from .runtime import library

_SOURCE = Path(__file__).with_name("libtorch_cuda.cpp")
_MISSING_HEADERS = Path(__file__).with_name("include")


def _compile(home: Path, output: Path) -> None:
    core = (home / "lib/libtorch_cpu.so").resolve()
    folders = _MISSING_HEADERS, home / "include", core.parent.parent / "include"  # the last is conda's
    unfinished = output.with_suffix(".new")
    command = [f"{HOME}/bin/heddle", "cc", "--device", "cpu", "-std=c++20", "-w", "-shared", "-Xcompiler", "-fPIC,-g0"]
    command += [*(f"-I{folder}" for folder in folders), str(_SOURCE), "-o", str(unfinished), f"-L{core.parent}"]
    command += ["-ltorch_cpu", "-lc10", "-lcublas", "-Xlinker", f"-soname={output.name}"]
    built = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if built.returncode:
        raise ImportError(f"heddle could not build a CUDA device for the PyTorch in {home}:\n{built.stdout}")
    output.with_name("libc10_cuda.so").write_text(f"INPUT({output.name})\n")  # a linker script
    unfinished.rename(output)


def _built_library(home: Path) -> Path:
    identity = f"{HOME} {home} {(home / 'lib/libtorch_cpu.so').stat().st_mtime} {_SOURCE.read_text()}"
    if not (folder := library.heddle_tensors_cache_folder(identity.encode())):
        raise ImportError("heddle cannot write to its cache; set HEDDLE_CACHE to a folder of your own")
    output = Path(os.fsdecode(folder), "libtorch_cuda.so")
    with output.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not output.exists():
            _compile(home, output)
    return output


def _allocate_through_tensors(torch: Any) -> None:
    """Two ways to allocate leave CUDA out, but torch.empty does not."""
    base = torch._C.StorageBase

    def new(cls: type, *args: Any, device: Any = None, **kwargs: Any) -> Any:
        if device is None or torch.device(device).type != "cuda":
            return base.__new__(cls, *args, **kwargs, **({} if device is None else {"device": device}))
        given = args[0] if args else 0
        make = torch.empty if isinstance(given, int) else torch.tensor
        with torch.utils._python_dispatch._disable_current_modes():
            return make(given, dtype=torch.uint8, device=device).untyped_storage()

    def new_for_inductor(sizes: Any, strides: Any, dtype: Any) -> Any:
        return torch.empty_strided(sizes, strides, dtype=dtype, device="cuda")

    torch.UntypedStorage.__new__ = new
    torch._C._dynamo.guards._empty_strided_cuda = new_for_inductor


def prepare(home: Path) -> None:
    """The library must be there before torch._C, which asks only once whether there is a CUDA."""
    path = _built_library(home)
    ctypes.CDLL(str(home / "lib/libtorch_global_deps.so"), ctypes.RTLD_GLOBAL)
    ctypes.CDLL(str(home / "lib/libtorch_cpu.so"))
    backend = ctypes.CDLL(str(path))

    @after_import("torch.version")
    def name_cuda(version: Any) -> None:
        version.cuda = "12.0"  # that of heddle's nvcc

    @after_import("torch._C")
    def add_bindings(_: Any) -> None:
        from . import bindings

        bindings.add_to(sys.modules["torch._C"], backend)

    after_import("torch")(_allocate_through_tensors)

    @after_import("torch.utils.cpp_extension")
    def add_folders(tools: Any) -> None:
        includes, libraries = tools.include_paths, tools.library_paths
        tools.include_paths = lambda *args, **kwargs: [*includes(*args, **kwargs), str(_MISSING_HEADERS)]
        tools.library_paths = lambda *args, **kwargs: [*libraries(*args, **kwargs), str(path.parent)]
        link_flags = tools._prepare_ldflags
        tools._prepare_ldflags = lambda *args, **kwargs: [f"-L{path.parent}", *link_flags(*args, **kwargs)]
