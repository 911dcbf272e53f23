"""Gives the PTX that Numba makes its lines, and the names of its parameters and shared arrays, for any device."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from typing import Any

from . import ptx_notes, versions
from .hooks import after_import

versions.require("numba-cuda", "0.30", "0.30", "numba-cuda")

_SHARED = 3  # LLVM's address space


def element_of(context: Any, dtype: Any, shape: tuple[int, ...] = ()) -> ptx_notes.Element:
    is_record = hasattr(dtype, "fields")
    size = context.get_abi_sizeof(context.get_data_type(dtype))
    return ptx_notes.Element(
        "record" if is_record else str(dtype), size, is_record, shape[1:3] if shape[3:] == () else ()
    )


def assignment_of(builder: Any) -> tuple[str, str, int]:
    """The variable, file and line of the statement that is being lowered."""
    statement, function = builder.heddle_assignment
    target = statement.target
    for block in function.blocks.values():  # `a, b = ...` goes through temporaries
        for later in block.find_insts(type(statement)):
            if target.is_temp and isinstance(later.value, type(target)) and later.value.name == target.name:
                target = later.target
    return "array" if target.is_temp else target.unversioned_name, statement.loc.filename, statement.loc.line


def _argument_notes(context: Any, symbol: str, index: int, name: str, numba_type: Any) -> Iterator[str]:
    """A tuple is passed member by member, and an array as its owners, sizes, data, shape and strides."""
    from numba.cuda import types

    if isinstance(numba_type, types.BaseTuple):
        for position, member in enumerate(numba_type):
            yield from _argument_notes(context, symbol, index, f"{name}[{position}]", member)
            index += _slots(context, member)
    elif isinstance(numba_type, types.Array):
        data = index + context.data_model_manager[numba_type].get_field_position("data")
        yield ptx_notes.pointer(symbol, data, name, element_of(context, numba_type.dtype))
        for axis in range(numba_type.ndim):
            yield ptx_notes.integer(symbol, data + 1 + axis, f"{name}.shape[{axis}]", 8)
    elif isinstance(numba_type, types.CPointer):
        yield ptx_notes.pointer(symbol, index, name, element_of(context, numba_type.dtype))
    elif isinstance(numba_type, types.Integer):
        yield ptx_notes.integer(symbol, index, name, numba_type.bitwidth // 8, numba_type.signed)


def _slots(context: Any, numba_type: Any) -> int:
    return len(context.get_arg_packer([numba_type]).argument_types)


def _kernel_notes(function: Any, compiled: Any) -> Iterator[str]:
    context, symbol, code = compiled.target_context, compiled.fndesc.llvm_func_name, function.__code__
    yield ptx_notes.kernel(symbol, function.__name__, code.co_filename, code.co_firstlineno)
    yield ptx_notes.language(symbol, "numba")
    index = 0
    for name, numba_type in zip(inspect.signature(function).parameters, compiled.signature.args):  # noqa: B905
        yield from _argument_notes(context, symbol, index, name, numba_type)
        index += _slots(context, numba_type)


def notes_of(library: Any) -> str:
    shared = (note for module in library.modules for note in getattr(module, "heddle_notes", []))
    return "".join([*getattr(library, "heddle_notes", []), *shared])


@after_import("numba.cuda.dispatcher")
def _note_kernels(dispatcher: Any) -> None:
    compile_cuda = dispatcher.compile_cuda

    def compile_with_notes(function: Any, *arguments: Any, **options: Any) -> Any:
        compiled = compile_cuda(function, *arguments, **{**options, "lineinfo": not options.get("debug")})
        compiled.library.heddle_notes = list(_kernel_notes(function, compiled))
        return compiled

    dispatcher.compile_cuda = compile_with_notes


@after_import("numba.cuda.debuginfo")
def _admit_unknown_columns(debuginfo: Any) -> None:
    """Numba puts everything in column 1, where a finding would point."""

    def location(self: Any, line: int) -> Any:
        return self.module.add_debug_info("DILocation", {"line": line, "column": 0, "scope": self.subprograms[-1]})

    debuginfo.DIBuilder._di_location = location


@after_import("numba.cuda.cudadrv.devicearray")
def _spare_broadcast_scalars(devicearray: Any) -> None:
    """Before Numba uploads one, it reads the unwritten target back, only to learn its type."""
    import numpy

    array_core = devicearray.array_core

    def core_of(array: Any) -> Any:
        is_scalar = devicearray.is_cuda_ndarray(array) and array.strides and array.size and not any(array.strides)
        return numpy.zeros((), array.dtype) if is_scalar else array_core(array)

    devicearray.array_core = core_of


@after_import("numba.cuda.lowering")
def _remember_assignments(lowering: Any) -> None:
    lower_assign = lowering.Lower.lower_assign

    def remember(self: Any, numba_type: Any, statement: Any) -> Any:
        self.builder.heddle_assignment = statement, self.func_ir
        return lower_assign(self, numba_type, statement)

    lowering.Lower.lower_assign = remember


@after_import("numba.cuda.cudaimpl")
def _note_shared_arrays(cudaimpl: Any) -> None:
    make_array = cudaimpl._generic_array

    def make_noted_array(context: Any, builder: Any, **array: Any) -> Any:
        if array["addrspace"] == _SHARED and hasattr(builder, "heddle_assignment"):
            element = element_of(context, array["dtype"], tuple(array["shape"]))
            note = ptx_notes.variable(array["symbol_name"], *assignment_of(builder), element)
            vars(builder.module).setdefault("heddle_notes", []).append(note)
        return make_array(context, builder, **array)

    cudaimpl._generic_array = make_noted_array


@after_import("numba.cuda.codegen")
def _add_notes(codegen: Any) -> None:
    get_asm_strs, magic_tuple = codegen.CUDACodeLibrary.get_asm_strs, codegen.JITCUDACodegen.magic_tuple

    def noted_ptx(self: Any, cc: Any = None) -> list[str]:
        first, *others = get_asm_strs(self, cc)
        return [f"{first}\n{notes_of(self) if self._module else ''}", *others]

    codegen.CUDACodeLibrary.get_asm_strs = noted_ptx
    codegen.JITCUDACodegen.magic_tuple = lambda self: (*magic_tuple(self), ptx_notes.cache_key(__file__))
