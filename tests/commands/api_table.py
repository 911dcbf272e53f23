"""Rewrites the table of functions in docs/functions.md from what the built libraries export.

python3 tests/commands/api_table.py
"""

import re
import subprocess
from collections import defaultdict

from harness import BUILD, ROOT

PAGE = ROOT / "docs/functions.md"
HEADING = "| prefix | area | functions |\n"
PREFIXES = ["cuda", "hip", "cu", "nvrtc", "hiprtc", "cublas", "cublasLt", "curand"]
# The first pattern that matches gives the area.
AREAS = {
    "graphs": "Graph|Capture|UserObject",
    "textures and arrays": "Tex|Surf|Array|Channel",
    "copies": "Memcpy|Memset",
    "memory": "Mem|Malloc|Free|Host(Alloc|Reg|Unreg|Get)|Pointer|Symbol|Ipc",
    "streams and events": "Stream|Event",
    "kernels and modules": "Launch|Func|Occupancy|Module|Link|Library|Kernel",
    "devices and errors": "",
}
PRECISIONS = "SDCZH"
UNDOCUMENTED = {"cuGetExportTable"}


def exported_functions():
    libraries = [BUILD / "lib/libheddle.so", *(BUILD / "lib/heddle").glob("lib*.so")]
    binaries = {path.resolve() for path in libraries if path.read_bytes().startswith(b"\x7fELF")}
    listing = subprocess.run(["nm", "-D", "--defined-only", *binaries], capture_output=True, text=True, check=True)
    return {re.sub(r"(_v\d|_pt[ds][sz])+$", "", name) for name in re.findall(r" [TW] (\w+)", listing.stdout)}


def lacking_in_cublas():
    listed = (ROOT / "include/heddle/api/blas_lacking.h").read_text(encoding="utf-8")
    names = re.findall(r" X\((\w+)", listed)
    names += [
        letter + name for letters, name in re.findall(r"HEDDLE_([SDCZ]+)\(X, (\w+)", listed) for letter in letters
    ]
    return {f"cublas{name}" for name in names}


def refused_functions():
    """These are there only so that programs link. A call of one is refused."""
    sources = [path.read_text(encoding="utf-8") for path in (ROOT / "src").rglob("*.c")]
    listed = "".join(
        (ROOT / f"include/heddle/api/{name}lacking.h").read_text(encoding="utf-8") for name in ("", "hip_")
    )
    return (
        UNDOCUMENTED
        | lacking_in_cublas()
        | {f"hip{name}" for name in re.findall(r" X\((\w+)", listed)}
        | set(re.findall(r"\bLACKS\((\w+)", "".join(sources), re.MULTILINE))
    )


def by_prefix(functions):
    groups = defaultdict(set)
    for function in functions:
        match = re.fullmatch(rf"({'|'.join(PREFIXES)})(?!Lt)([A-Z]\w*)", function)
        if match:
            groups[match[1]].add(match[2])
    return groups


def with_precisions_joined(names):
    """Sgemm and Dgemm become [SD]gemm."""
    for name in sorted(names):
        letters = "".join(letter for letter in PRECISIONS if letter + name[1:] in names)
        if name[0] not in letters or len(letters) == 1:
            yield name
        elif name[0] == letters[0]:
            yield f"[{letters}]{name[1:]}"


def table():
    groups = by_prefix(exported_functions() - refused_functions())
    cuda, hip = groups["cuda"], groups["hip"]
    groups["cuda"] = {name if name in hip else name + "†" for name in cuda}
    groups["hip"] = hip - cuda
    groups["cublas"] = set(with_precisions_joined(groups["cublas"]))
    rows = []
    for prefix in PREFIXES:
        left = sorted(groups[prefix])
        for area, pattern in AREAS.items() if prefix in ["cuda", "cu"] else [("", "")]:
            names = [name for name in left if re.search(pattern, name)]
            left = [name for name in left if name not in names]
            rows += [f"| `{prefix}` | {area} | {', '.join(names)} |\n"] if names else []
    return HEADING + "| --- | --- | --- |\n" + "".join(rows)


def current_page():
    return PAGE.read_text(encoding="utf-8").split(HEADING)[0] + table()


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
