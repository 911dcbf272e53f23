"""The compilers and libraries that the wheel is made of. They are conda-forge's, which are built for an old glibc."""

import asyncio
import json
import platform
from collections.abc import Iterator
from pathlib import Path

import rattler

GLIBC = "2.28"
LLVM = "19"
SUBDIR = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}.get(platform.machine())
TOOLS = [
    *("cmake", "ninja", "patchelf", "gettext-tools", f"gcc_impl_{SUBDIR}=14", f"sysroot_{SUBDIR}={GLIBC}"),
    *(f"llvmdev={LLVM}", f"clang-{LLVM}", f"compiler-rt={LLVM}", f"llvm-openmp={LLVM}"),
    *("cccl=2.8", "jansson", "libutf8proc", "openblas", "sleef", "xxhash"),
]
# SciPy has the Sobol' numbers, and nothing of it is run.
DATA = "scipy"


async def _install(prefix: Path, cache: Path) -> None:
    gateway = rattler.Gateway(cache_dir=cache)
    system = rattler.VirtualPackage.detect(rattler.VirtualPackageOverrides(libc=rattler.Override.string(GLIBC)))
    tools = await rattler.solve(["conda-forge"], TOOLS, gateway, virtual_packages=system)
    data = await rattler.solve(["conda-forge"], [DATA], gateway, virtual_packages=system)
    records = tools + [record for record in data if record.name.normalized == DATA]
    await rattler.install(records, prefix, cache, show_progress=False)


class Tools:
    """An environment with all of them, made in `folder` unless it is there."""

    def __init__(self, folder: Path) -> None:
        self.prefix = folder / "tools"
        stamp, wanted = self.prefix / "wanted.txt", repr(TOOLS)
        if not stamp.exists() or stamp.read_text() != wanted:
            asyncio.run(_install(self.prefix, folder / "downloads"))
            (self.prefix / "include/iconv.h").unlink(missing_ok=True)  # it would hide the C library's
            stamp.write_text(wanted)

    def program(self, name: str) -> Path:
        """The C compiler and binutils have the target's name in front."""
        targeted = self.prefix / f"bin/{platform.machine()}-conda-linux-gnu-{name}"
        return targeted if targeted.exists() else self.prefix / "bin" / name

    def find(self, pattern: str) -> Path:
        return next(self.prefix.glob(pattern))

    def licences(self, files: set[Path]) -> Iterator[tuple[str, str]]:
        """The name and the licences of each package that one of the files came from."""
        names = {str(file.resolve().relative_to(self.prefix)) for file in files}
        for record in self.prefix.glob("conda-meta/*.json"):
            package = json.loads(record.read_text())
            if names.isdisjoint(package["files"]):
                continue
            unpacked = Path(package["extracted_package_dir"])
            paths = [*unpacked.glob("info/licenses/**/*"), *unpacked.glob("share/licenses/**/*")]
            texts = [path.read_text(errors="replace") for path in sorted(paths) if path.is_file()]
            if not texts:
                raise RuntimeError(f"{package['name']} has no licence file, so it cannot go into the wheel")
            heading = f"{package['name']} {package['version']} ({package['license']}), as built by conda-forge."
            yield package["name"], "\n\n".join([heading, *texts])
