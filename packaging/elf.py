"""Reads and changes programs and shared libraries."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from conda_tools import Tools


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


class Binutils:
    def __init__(self, tools: Tools) -> None:
        self._tools = tools

    def run(self, program: str, *arguments: object) -> str:
        command = [str(word) for word in (self._tools.program(program), *arguments)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def dynamic(self, path: Path, tag: str) -> list[str]:
        """The values of a tag such as NEEDED or SONAME."""
        return re.findall(rf"\({tag}\).*\[(.*)\]", self.run("readelf", "--dynamic", path))

    def search_in(self, path: Path, folders: Iterable[Path]) -> None:
        """As an RPATH, which unlike a RUNPATH comes before the user's LD_LIBRARY_PATH."""
        relative = ":".join(f"$ORIGIN/{os.path.relpath(folder, path.parent)}" for folder in folders)
        self.run("patchelf", "--force-rpath", "--set-rpath", relative, path)

    def make_forwarder(self, path: Path, library: Path) -> None:
        """Makes a library that does what a link to `library` would: however it is loaded, there is one copy of that.

        The linker reads its table of symbols, and finds the library's functions there. The loader reads its hash table,
        which is empty, and so goes on to the library itself.
        """
        names = re.findall(r"^(\w+) [TWi] ", self.run("nm", "--dynamic", "--portability", library), re.MULTILINE)
        with tempfile.TemporaryDirectory() as scratch:
            source, zeros = Path(scratch, "names.s"), Path(scratch, "zeros")
            source.write_text("".join(f".globl {name}\n.type {name}, %function\n{name}: nop\n" for name in names))
            zeros.write_bytes(bytes(8))  # no buckets and no chains
            flags = f"-Wl,-soname,{path.name},--hash-style=sysv,--no-as-needed,-z,noexecstack"
            self.run("gcc", "-shared", "-nostdlib", "-s", flags, source, library, "-o", path)
            self.search_in(path, [library.parent])
            self.run("objcopy", f"--update-section=.hash={zeros}", path)
