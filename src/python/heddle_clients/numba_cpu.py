"""Numba on the CPU. heddle-ptxgen takes its LLVM IR in place of NVVM and nvJitLink, with heddle's own libdevice."""

from __future__ import annotations

import functools
import math
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from heddle.home import HOME

from . import numba_notes, ptx_notes
from .hooks import after_import

_LIBEXEC = HOME / "libexec/heddle"
_LOCAL = 5  # LLVM's address space


def _run(*command: str | Path) -> None:
    from numba.cuda.cudadrv.driver import LinkerError

    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise LinkerError(done.stderr)


def _make_ptx(modules: Sequence[str], bitcodes: Sequence[bytes] = (), *options: str) -> str:
    from numba.cuda.cudadrv.nvvm import llvm_replace

    with tempfile.TemporaryDirectory() as folder:
        codes = [*(llvm_replace(module).encode() for module in dict.fromkeys(modules)), *bitcodes]
        inputs = [Path(folder, str(number)) for number in range(len(codes))]
        for number, code in enumerate(codes):
            inputs[number].write_bytes(code)
        output = Path(folder, "ptx")
        _run(_LIBEXEC / "heddle-ptxgen", "--quiet", "--library", _LIBEXEC / "libdevice.bc", *options, output, *inputs)
        return output.read_text()


@functools.cache
def _compile_source(source: bytes, path: str | None) -> bytes:
    import numba.cuda

    folders = [Path(numba.cuda.__file__).with_name("memory_management")]
    folders += filter(None, numba.cuda.config.CUDA_NVRTC_EXTRA_SEARCH_PATHS.split(":"))
    with tempfile.TemporaryDirectory() as folder:
        copy, output = Path(folder, "linked.cu"), Path(folder, "bitcode")
        copy.write_bytes(source)
        flags = ["--device", "cpu", "-ltoir", "-rdc=true", *(f"-I{each}" for each in folders)]
        flags += ["--pre-include=assert.h", "--pre-include=stdio.h"]  # NVRTC has these built in
        _run(HOME / "bin/heddle", "cc", *flags, path or copy, "-o", output)
        return output.read_bytes()


def _bitcode_of(linked: Any) -> bytes:
    """Of a path or a LinkableCode."""
    if isinstance(linked, str) and linked.endswith(".cu"):
        return _compile_source(Path(linked).read_bytes(), linked)
    if getattr(linked, "kind", None) == "cu":
        return _compile_source(linked.data.encode() if isinstance(linked.data, str) else linked.data, None)
    name = getattr(linked, "name", linked)
    raise NotImplementedError(f"on the CPU, heddle links a Numba kernel only with CUDA source, which {name} is not")


class _Nvvm:
    """What Numba asks of NVVM before it compiles."""

    data_layout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"

    def get_version(self) -> tuple[int, int]:
        return 2, 0

    def get_ir_version(self) -> tuple[int, int, int, int]:
        return 2, 0, 3, 1


@after_import("numba.cuda.cudadrv.nvvm")
def _replace_nvvm(nvvm: Any) -> None:
    def compile_ir(modules: str | list[str], **options: Any) -> bytes:
        return _make_ptx([modules] if isinstance(modules, str) else modules, (), "--relocatable").encode()

    nvvm.compile_ir, nvvm.NVVM, nvvm.is_available = compile_ir, _Nvvm, lambda: True


@after_import("numba.cuda.cuda_paths")
def _name_own_tools(paths: Any) -> None:
    paths._get_nvvm_path = lambda: paths._env_path_tuple("heddle", str(_LIBEXEC / "heddle-ptxgen"))
    paths._get_libdevice_path = lambda: paths._env_path_tuple("heddle", str(_LIBEXEC / "libdevice.bc"))


@after_import("numba.cuda.cudadrv.driver")
def _claim_lto(driver: Any) -> None:
    """Everything is linked before it is compiled. Numba's own test would load nvJitLink."""
    driver._have_nvjitlink = lambda: True


def _as_cubin(ptx: str) -> Any:
    from cuda.core import ObjectCode

    return ObjectCode.from_cubin(f"{ptx}\0".encode())


@after_import("numba.cuda.memory_management.nrt")
def _replace_linker_of_runtime(nrt: Any) -> None:
    """It builds the kernels that manage the arrays which other kernels allocate."""

    def compile_module(self: Any) -> None:
        ptx = _make_ptx([], [_bitcode_of(str(Path(nrt.__file__).with_name("memsys.cu")))])
        self._memsys_module = nrt.devices.get_context().create_module_image(_as_cubin(ptx))

    nrt._Runtime._compile_memsys_module = compile_module


@after_import("numba.cuda.codegen")
def _replace_linker(codegen: Any) -> None:
    def get_cubin(self: Any, cc: Any = None) -> Any:
        cc = self._ensure_cc(cc)
        if cc not in self._cubin_cache:
            ptx = _make_ptx(self.llvm_strs, [_bitcode_of(linked) for linked in self._linking_files])
            self._cubin_cache[cc] = _as_cubin(f"{ptx}\n{numba_notes.notes_of(self)}")
            self._linkerinfo_cache[cc] = ""
        return self._cubin_cache[cc]

    library, magic_tuple = codegen.CUDACodeLibrary, codegen.JITCUDACodegen.magic_tuple
    library.get_cubin = get_cubin
    library.get_lto_ptx = library.get_sass = library.get_asm_str
    codegen.JITCUDACodegen.magic_tuple = lambda self: (*magic_tuple(self), "heddle-cpu")


@after_import("numba.cuda.cudaimpl")
def _mark_local_arrays(cudaimpl: Any) -> None:
    """In PTX all locals share one depot, so a note gives each array its bounds."""
    from llvmlite import ir

    make_array = cudaimpl._generic_array

    def make_marked_array(context: Any, builder: Any, **array: Any) -> Any:
        value = make_array(context, builder, **array)
        if array["addrspace"] != _LOCAL or not hasattr(builder, "heddle_assignment"):
            return value
        shape = tuple(array["shape"])
        element = numba_notes.element_of(context, array["dtype"], shape)
        name, _, line = numba_notes.assignment_of(builder)
        note = ptx_notes.local(math.prod(shape) * element.size, name, line, element).replace('"', r"\22")
        view = context.make_array(cudaimpl.types.Array(array["dtype"], len(shape), "C"))(context, builder, value)
        signature = ir.FunctionType(view.data.type, [view.data.type])
        view.data = builder.asm(signature, f"mov.u64 $0, $1; {note}", "=l,l", [view.data], side_effect=True)
        return view._getvalue()

    cudaimpl._generic_array = make_marked_array
