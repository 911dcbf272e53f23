"""Links LLVM's shared library anew, with only what heddle and clang call. That halves it."""

import platform
import re
import tempfile
from pathlib import Path

from conda_tools import Tools
from elf import Binutils

BACK_ENDS = ("NVPTX", {"x86_64": "X86", "aarch64": "AArch64"}.get(platform.machine()))
BACK_END_START = re.compile(r"LLVMInitialize(\w+?)(TargetInfo|TargetMCA?|Target|AsmPrinter|AsmParser|Disassembler)")


def link_llvm(path: Path, users: list[Path], tools: Tools) -> list[Path]:
    """Returns the archives that it took from."""
    binutils, libraries = Binutils(tools), tools.prefix / "lib"
    imports = binutils.run("nm", "--dynamic", "--undefined-only", *users)
    version = re.findall(r"@(LLVM_\S+)", imports)[0]
    names = sorted(set(re.findall(rf"(\S+)@{version}", imports)))
    # clang starts every back end. For those that are left out, that does nothing.
    idle = [name for name in names if (start := BACK_END_START.fullmatch(name)) and start[1] not in BACK_ENDS]
    archives = sorted(libraries.glob("libLLVM*.a"))
    with tempfile.TemporaryDirectory() as scratch:
        source, roots, exports = (Path(scratch, name) for name in ("idle.c", "roots", "exports"))
        source.write_text("".join(f"void {name}(void) {{}}\n" for name in idle))
        roots.write_text("".join(f"--require-defined={name}\n" for name in names))
        exports.write_text(f"{version} {{ global: *; }};\n")
        binutils.run(
            *("gcc", "-shared", "-s", "-o", path, source, f"-Wl,@{roots},--version-script={exports}"),
            f"-Wl,-soname,{path.name},-Bsymbolic-functions,--no-undefined,--as-needed,-z,nodelete",
            *("-Wl,--start-group", *archives, "-Wl,--end-group"),
            *(libraries / name for name in ("libstdc++.so.6", "libz.so.1", "libzstd.so.1")),
            *("-lm", "-ldl", "-lrt", "-pthread"),
        )
    binutils.search_in(path, [path.parent])
    return archives
