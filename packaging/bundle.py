"""Copies clang, and every library that heddle needs but glibc's, into heddle's home."""

import platform
import shutil
from pathlib import Path

from conda_tools import LLVM, Tools
from elf import Binutils, is_elf
from small_llvm import link_llvm

SANITIZERS = ("asan", "asan_cxx", "asan_static", "asan-preinit", "lsan", "ubsan_standalone", "ubsan_standalone_cxx")


class Bundle:
    """The calls of heddle_run_time_path in src/ name the same folders."""

    def __init__(self, home: Path, tools: Tools) -> None:
        self._home, self._tools, self._binutils = home, tools, Binutils(tools)
        # Only the compilers search this folder, so no program of the user's gets their C++ library.
        self._compilers = home / "llvm/lib"
        self._libraries = home / "lib/bundled"
        self.sources: set[Path] = set()

    def fill(self) -> None:
        own = [path for path in self._home.rglob("*") if path.is_file() and not path.is_symlink() and is_elf(path)]
        self._add_llvm(own)
        for path in own:
            self._serve(path)
        self._add_clang()
        self._add_library("libsleef.so.3", self._libraries)
        self._add_library("libomp.so", self._home / "lib")
        (self._home / "lib/heddle/libomp.so").symlink_to("../libomp.so")

    def _serve(self, path: Path) -> None:
        needed = self._binutils.dynamic(path, "NEEDED")
        folders = {path.parent}
        for name in needed:
            is_llvm = name.startswith("libLLVM")
            found = next((folder for folder in ("lib", "lib/heddle") if (self._home / folder / name).exists()), None)
            folder = self._home / found if found else self._compilers if is_llvm else self._libraries
            if found or self._add_library(name, folder):
                folders.add(folder)
        self._binutils.search_in(path, sorted(folders))

    def _add_library(self, name: str, folder: Path) -> bool:
        """False for the system's own. Each of conda's looks for the others beside itself."""
        source = self._tools.prefix / "lib" / name
        if not source.exists() or (name == "libgcc_s.so.1" and folder != self._compilers):
            return False  # a process must have one unwinder
        if not (folder / name).exists():
            self._add_binary(source, folder / name, folder)
        return True

    def _add_binary(self, source: Path, path: Path, libraries: Path) -> None:
        self._copy(source, path)
        self._binutils.run("strip", "--strip-unneeded", path)
        for name in self._binutils.dynamic(path, "NEEDED"):
            self._add_library(name, libraries)

    def _add_llvm(self, own: list[Path]) -> None:
        path = self._compilers / self._tools.find("lib/libLLVM.so.*").name
        path.parent.mkdir(parents=True)
        clang = [self._tools.program(f"clang-{LLVM}"), self._tools.find("lib/libclang-cpp.so.*")]
        self.sources.update(link_llvm(path, own + clang, self._tools))
        for name in self._binutils.dynamic(path, "NEEDED"):
            self._add_library(name, self._compilers)

    def _add_clang(self) -> None:
        self._add_binary(self._tools.prefix / f"bin/clang-{LLVM}", self._home / "llvm/bin/clang++", self._compilers)
        source, resources = self._tools.prefix / f"lib/clang/{LLVM}", self._compilers / f"clang/{LLVM}"
        for header in [*source.glob("include/**/*"), *source.glob("share/*")]:
            if header.is_file():
                self._copy(header, resources / header.relative_to(source))
        for name in SANITIZERS:
            for file in source.glob(f"lib/linux/libclang_rt.{name}-{platform.machine()}.a*"):
                self._copy(file, resources / file.relative_to(source))
                if file.suffix == ".a":
                    self._binutils.run("strip", "--strip-debug", resources / file.relative_to(source))

    def _copy(self, source: Path, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, path)
        self.sources.add(source)
