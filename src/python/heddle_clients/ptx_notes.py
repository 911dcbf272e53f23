"""Spells the notes of docs/ptx-notes.md, which give findings the names and types in a client's kernel."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import NamedTuple


class Element(NamedTuple):
    name: str = ""
    size: int = 0
    is_padded: bool = False
    rows: tuple[int, ...] = ()

    def __str__(self) -> str:
        density = "padded" if self.is_padded else "dense"
        return " ".join([quoted(self.name), str(self.size), density, *map(str, self.rows)])


def cache_key(writer: str) -> str:
    """For a client's cache, which must not keep the notes of another version of the module at `writer`."""
    return "heddle-" + hashlib.sha256(Path(writer).read_bytes() + Path(__file__).read_bytes()).hexdigest()


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "?") + '"'


def kernel(symbol: str, name: str, file: str, line: int) -> str:
    return f"//@ kernel {symbol} {quoted(name)} {quoted(file)} {line}\n"


def language(symbol: str, name: str) -> str:
    return f"//@ language {symbol} {name}\n"


def pointer(symbol: str, index: int, name: str, element: Element) -> str:
    return f"//@ param {symbol} {index} 0 {quoted(name)} pointer {element}\n"


def integer(symbol: str, index: int, name: str, size: int, is_signed: bool = True) -> str:
    return f"//@ param {symbol} {index} 0 {quoted(name)} {'signed' if is_signed else 'unsigned'} {size}\n"


def variable(symbol: str, name: str, file: str, line: int, element: Element) -> str:
    return f"//@ variable {symbol} {quoted(name)} {quoted(file)} {line} {element}\n"


def local(size: int, name: str, line: int, element: Element) -> str:
    return f"//@ local {size} {quoted(name)} {line} {element}"
