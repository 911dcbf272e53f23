"""Gives the PTX that Triton makes the names of its parameters and exact places, for any device."""

from __future__ import annotations

import ast
import re
from typing import Any

from . import ptx_notes, versions
from .hooks import after_import

versions.require("Triton", "3.6", "3.6", "triton", "pytorch-triton")

# As in `%x: !tt.ptr<f32>`. Constants and arguments that equal 1 are no parameters by now.
_PARAMETER = re.compile(r"%([\w.$-]+): (!tt\.ptr<)?(\w*)")
_KINDS = {"i": "int", "f": "float", "bf": "bfloat"}


def _parameter_note(symbol: str, index: int, name: str, is_pointer: bool, type_name: str) -> str:
    number = re.match(r"(i|f|bf)(\d+)", type_name)
    kind, bits = (number[1], int(number[2])) if number else ("", 0)
    size = (bits + 7) // 8
    if is_pointer:
        element = "bool" if bits == 1 else f"{_KINDS.get(kind)}{bits}"
        return ptx_notes.pointer(symbol, index, name, ptx_notes.Element(element, size))
    return ptx_notes.integer(symbol, index, name, size) if kind == "i" and bits > 1 else ""


def _notes(ttgir: str) -> str:
    heading = re.search(r"tt\.func public @(\w+)\((.*)", ttgir)
    if not heading:
        return ""
    return ptx_notes.language(heading[1], "triton") + "".join(
        _parameter_note(heading[1], index, name, bool(pointer), type_name)
        for index, (name, pointer, type_name) in enumerate(_PARAMETER.findall(heading[2]))
    )


@after_import("triton.backends.nvidia.compiler")
def _add_notes(compiler: Any) -> None:
    backend = compiler.CUDABackend
    make_llir, make_ptx, backend_hash = backend.make_llir, backend.make_ptx, backend.hash

    def noting_llir(self: Any, module: Any, metadata: dict[str, Any], *rest: Any) -> Any:
        metadata["heddle_notes"] = _notes(str(module))
        return make_llir(self, module, metadata, *rest)

    def noted_ptx(self: Any, llir: str, metadata: dict[str, Any], *rest: Any) -> str:
        return f"{make_ptx(self, llir, metadata, *rest)}\n{metadata.pop('heddle_notes', '')}"

    backend.make_llir, backend.make_ptx = noting_llir, noted_ptx
    key = ptx_notes.cache_key(__file__)
    backend.hash = lambda self: f"{backend_hash(self)}-{key}"


@after_import("triton.compiler.code_generator")
def _place_operations(code_generator: Any) -> None:
    """Triton leaves an operation at its last operand, and counts columns from 0 in source without its indentation."""
    generator = code_generator.CodeGenerator
    visit = generator.visit

    def visit_and_return(self: Any, node: ast.AST | None) -> Any:
        parent = getattr(self, "heddle_node", None)
        self.heddle_node = node
        try:
            return visit(self, node)
        finally:
            self.heddle_node = parent
            if isinstance(parent, ast.expr):
                first_line = self.jit_fn.raw_src[0]
                column = len(first_line) - len(first_line.lstrip()) + parent.col_offset + 1
                self.builder.set_loc(self.file_name, self.begin_line + parent.lineno, column)

    generator.visit = visit_and_return
