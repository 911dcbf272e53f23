"""Triton on the CPU. Its own open LLVM makes the PTX, which stands for the cubin. It never sees the ptxas, libdevice or
cuda.h that come in its wheel."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from heddle.home import HOME

from . import triton_notes  # noqa: F401
from .hooks import after_import

_LIBEXEC = HOME / "libexec/heddle"


@after_import("triton.knobs")
def _hide_tools(knobs: Any) -> None:
    """Triton would run each for its version, which decides that of the PTX. heddle's toolkit has none of them."""
    tool = knobs.NvidiaTool
    tool.from_path = staticmethod(lambda path: tool(str(_LIBEXEC / "toolkit/bin" / Path(path).name), "12.0"))


@after_import("triton.backends.nvidia.compiler")
def _skip_ptxas(compiler: Any) -> None:
    compiler.get_ptxas_version = lambda *arch: "heddle"
    backend = compiler.CUDABackend
    backend.make_cubin = lambda self, ptx, *rest: ptx.encode() + b"\0"
    parse_options = backend.parse_options

    def with_own_libdevice(self: Any, given: dict[str, Any]) -> Any:
        libraries = {**dict(given.get("extern_libs") or {}), "libdevice": str(_LIBEXEC / "libdevice.bc")}
        return parse_options(self, {**given, "extern_libs": libraries, "enable_reflect_ftz": False})

    backend.parse_options = with_own_libdevice


@after_import("triton.compiler.compiler")
def _show_ptx_as_sass(compiler: Any) -> None:
    compiler.get_sass = lambda cubin: cubin.rstrip(b"\0").decode()


@after_import("triton.compiler.code_generator")
def _inline_everything(code_generator: Any) -> None:
    """A function that stays a call can have no barrier, and keeps its kernel from being proved."""
    code_generator.CodeGenerator.noinline = property(lambda self: False, lambda self, wanted: None)


@after_import("triton.runtime.build")
def _keep_launchers_apart(build: Any) -> None:
    """They are linked with heddle, and Triton's cache also serves runs on a GPU."""
    platform_key = build.platform_key
    build.platform_key = lambda: f"{platform_key()},{_LIBEXEC}"


def _time_once(driver: Any, run: Callable[[], object], quantiles: Sequence[float] | None = None, **_: object) -> Any:
    """One launch checks a configuration. Its time says nothing about a GPU's, but favours what is quick to compile."""
    start = time.perf_counter()
    run()
    driver.get_device_interface().synchronize()
    milliseconds = 1000 * (time.perf_counter() - start)
    return [milliseconds] * len(quantiles) if quantiles else milliseconds


@after_import("triton.backends.nvidia.driver")
def _use_heddles_driver(driver: Any) -> None:
    driver.include_dirs[:] = [str(_LIBEXEC / "toolkit/include")]
    driver.libcuda_dirs = lambda: [str(_LIBEXEC / "toolkit/lib64")]

    def small_cache(self: Any) -> Any:  # a benchmark would clear 256 MB before each launch
        import torch

        return torch.empty(1, dtype=torch.int, device="cuda")

    driver.CudaDriver.get_empty_cache_for_benchmark = small_cache
    driver.CudaDriver.get_benchmarker = lambda self: functools.partial(_time_once, self)
