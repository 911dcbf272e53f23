"""CuPy on a GPU: the PTX of the user's kernels, and the exact size of each array in a memory pool."""

from __future__ import annotations

import functools
import inspect
import re
from typing import Any

from .. import versions
from ..hooks import after_import
from . import IS_ON, keep_ptx, library

versions.require("CuPy", "14.2", "14.3", "cupy", "cupy-cuda13x", "cupy-cuda12x")

_OWN_KERNEL = re.compile(r"\bvoid\s+cupyx?_")


@after_import("cupy.cuda.compiler")
def _keep_ptx(compiler: Any) -> None:
    compile_cached, compile_program = compiler._compile_with_cache_cuda, compiler._NVRTCProgram.compile
    signature = inspect.signature(compile_cached)

    def compile_users_afresh(*arguments: Any, **options: Any) -> Any:  # CuPy's cache holds no PTX
        call = signature.bind(*arguments, **options)
        if call.arguments.get("backend", "nvrtc") == "nvrtc" and not _OWN_KERNEL.search(call.arguments["source"]):
            call.arguments["cache_in_memory"] = True
        return compile_cached(*call.args, **call.kwargs)

    def compile_and_keep(self: Any, options: tuple[str, ...] = (), log_stream: Any = None) -> Any:
        if _OWN_KERNEL.search(self.src) or self.method == "lto":
            return compile_program(self, options, log_stream)
        has_lines = {"-G", "--device-debug", "-lineinfo", "--generate-line-info"}.intersection(options)
        image, names = compile_program(self, options if has_lines else (*options, "-lineinfo"), log_stream)
        keep_ptx(image, compiler.nvrtc.getPTX(self.ptr), self.name, self.src)
        return image, names

    compiler._compile_with_cache_cuda, compiler._NVRTCProgram.compile = compile_users_afresh, compile_and_keep


@after_import("cupy")
def _mark_arrays(cupy: Any) -> None:
    held: dict[int, Any] = {}
    set_allocator = cupy.cuda.set_allocator

    def take(allocate: Any, size: int, device: int) -> int:
        pointer = allocate(size)
        held[pointer.ptr] = pointer
        library.heddle_proxy_take(b"CuPy", pointer.ptr, size, device)
        return int(pointer.ptr)

    def give_back(address: int, device: int, mark: Any = library.heddle_proxy_return) -> None:  # also as Python ends
        mark(b"CuPy", address, False)
        held.pop(address, None)

    @functools.wraps(set_allocator)
    def set_marking_allocator(allocator: Any = None) -> None:
        if isinstance(getattr(allocator, "__self__", None), cupy.cuda.MemoryPool):
            allocator = cupy.cuda.PythonFunctionAllocator(functools.partial(take, allocator), give_back).malloc
        set_allocator(allocator)

    if IS_ON:
        cupy.cuda.set_allocator = cupy.cuda.memory.set_allocator = set_marking_allocator
        set_marking_allocator(cupy.cuda.get_allocator())
