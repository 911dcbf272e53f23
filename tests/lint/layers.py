"""Fails if a file of src/ includes from a higher layer, if folders include each other in a circle, or if a folder's
CMakeLists.txt names a file of another folder. docs/architecture.md says what each layer is for.

    python3 tests/lint/layers.py [FOLDER]
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

LAYERS = [
    ["base", "os"],
    ["ir", "ptx", "diag", "options", "cache"],
    ["core"],
    ["check", "observe"],
    ["device", "codegen"],
    ["runtime"],
    ["api", "tools"],
    ["cli", "build", "front", "supervise", "formats", "libheddle", "action", "python"],
]
LAYER_OF = {folder: number for number, folders in enumerate(LAYERS) for folder in folders}


def includes(root: Path) -> Iterator[tuple[Path, Path]]:
    """Each file and a header of the project that it includes, both relative to the root."""
    for file in sorted(root.rglob("*.[ch]")):
        for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', file.read_text(encoding="utf-8"), re.MULTILINE):
            for header in (file.parent / name, root / name):
                if header.is_file() and header.resolve().is_relative_to(root):
                    yield file.relative_to(root), header.resolve().relative_to(root)
                    break


def parting(a: Path, b: Path) -> tuple[Path, Path]:
    """The two folders at which the paths of two files part. A folder's own files count as one more subfolder."""
    depth = 1
    while a.parent.parts[:depth] == b.parent.parts[:depth]:
        depth += 1
    return Path(*a.parent.parts[:depth]), Path(*b.parent.parts[:depth])


def include_problems(root: Path) -> Iterator[str]:
    uses: dict[Path, dict[Path, str]] = defaultdict(dict)
    for file, header in includes(root):
        said = f"{file} includes {header}"
        if LAYER_OF.get(header.parts[0], 0) > LAYER_OF.get(file.parts[0], len(LAYERS)):
            yield f"{said}, from a higher layer"
        elif file.parent != header.parent:
            user, used = parting(file, header)
            uses[user].setdefault(used, said)
    while True:
        try:
            graphlib.TopologicalSorter(uses).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            yield "a circle: " + "; ".join(uses[a][b] for a, b in zip(circle, circle[1:], strict=False))
            del uses[circle[0]][circle[1]]


def folder_problems(root: Path) -> Iterator[str]:
    for folder in sorted(root.iterdir()):
        if folder.name not in LAYER_OF:
            yield f"{folder.name} is in no layer"
    for folder in sorted({file.parent for file in root.rglob("*.c")}):
        if not (folder / "CMakeLists.txt").exists():
            yield f"{folder.relative_to(root)} has no CMakeLists.txt"
    for lists in sorted(root.rglob("CMakeLists.txt")):
        code = re.sub(r"#.*", "", lists.read_text(encoding="utf-8"))
        for name in re.findall(r"\.\./[^\s)]*|\S*SOURCE_DIR}/src/[^\s)]*|[\w/]+/[\w*]+\.c\b", code):
            yield f"{lists.relative_to(root)} names {name}, of another folder"


def main() -> int:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[2] / "src").resolve()
    problems = [*folder_problems(root), *include_problems(root)]
    for problem in problems:
        print(problem, file=sys.stderr)
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
