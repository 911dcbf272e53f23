"""Hatchling's hook: builds heddle, and makes the wheel install it under Python's prefix as CMake would."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

sys.path.insert(0, str(Path(__file__).parent))

from bundle import Bundle
from conda_tools import GLIBC, SUBDIR, Tools
from elf import Binutils
from links import replace_links


def install(source: Path, build: Path, prefix: Path, tools: Tools) -> None:
    settings = {
        "HEDDLE_BUNDLED": "ON",
        "HEDDLE_LLVM_CONFIG": tools.program("llvm-config"),
        "HEDDLE_CCCL": tools.prefix / "include",
        "HEDDLE_JOE_KUO": tools.find("lib/**/_sobol_direction_numbers.npz"),
        "CMAKE_C_COMPILER": tools.program("gcc"),
        "CMAKE_MAKE_PROGRAM": tools.program("ninja"),
        "CMAKE_PREFIX_PATH": tools.prefix,
        "CMAKE_BUILD_TYPE": "None",
        "CMAKE_C_FLAGS": f'-O2 -DNDEBUG "-ffile-prefix-map={source}/="',
        "CMAKE_SHARED_LINKER_FLAGS": "-Wl,--no-undefined",  # a newer glibc's function would be missed only in use
    }
    # The user's flags are meant for the system's compiler.
    environment = {name: value for name, value in os.environ.items() if not name.endswith(("FLAGS", "_PATH", "CPATH"))}
    steps: list[list[object]] = [
        ["-S", source, "-B", build, "-G", "Ninja", *(f"-D{name}={value}" for name, value in settings.items())],
        ["--build", build, "--target", "heddle_product"],
        ["--install", build, "--prefix", prefix],
    ]
    for arguments in steps:
        subprocess.run([tools.program("cmake"), *map(str, arguments)], check=True, env=environment)


def add_licences(folder: Path, files: set[Path], tools: Tools) -> None:
    for name in ("GPL-3", "LGPL-2.1"):  # GCC's packages hold only the exception to these
        shutil.copy(f"/usr/share/common-licenses/{name}", folder / f"{name}.txt")
    for package, text in tools.licences(files):
        (folder / f"{package}.txt").write_text(text)


class WheelHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if sys.platform != "linux" or not SUBDIR:
            raise SystemExit("heddle needs Linux on x86-64 or AArch64: use WSL on Windows, or a Linux machine on a Mac")
        if not Path("/etc/debian_version").exists():
            raise SystemExit("heddle's wheel can be built only on Debian or Ubuntu; one that was built there runs here")
        if not shutil.which("g++"):
            raise SystemExit("building heddle needs the system's C++ compiler: install it with `sudo apt install g++`")
        source = Path(self.root).resolve()
        work = Path(os.environ.get("HEDDLE_BUILD", source / "build"), "wheel").resolve()
        prefix = work / "prefix"
        home = prefix / "lib/heddle"
        tools = Tools(work)
        shutil.rmtree(prefix, ignore_errors=True)
        install(source, work / "build", prefix, tools)

        bundle = Bundle(home, tools)
        bundle.fill()
        replace_links(prefix, home, Binutils(tools))
        licences = shutil.copytree(source / "packaging/licences", prefix / "share/doc/heddle/licences")
        add_licences(licences, bundle.sources | {tools.prefix / "include/xxhash.h"}, tools)

        build_data["shared_scripts"] = {str(prefix / "bin/heddle"): "heddle"}
        build_data["shared_data"] = {str(prefix / folder): folder for folder in ("lib", "share")}
        build_data["tag"] = f"py3-none-manylinux_{GLIBC.replace('.', '_')}_{platform.machine()}"
        build_data["pure_python"] = False
