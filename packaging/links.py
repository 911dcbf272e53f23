"""Replaces symbolic links, which a wheel cannot hold, by files that do the same."""

import os
import shutil
from pathlib import Path

from elf import Binutils, is_elf


def replace_links(root: Path, home: Path, binutils: Binutils) -> None:
    for link, target in _take_links(home / "include"):  # despite `#pragma once`, a copy would be read again
        link.write_text(f'#include "{os.path.relpath(target, link.parent)}"\n')
    for link, target in _take_links(root):
        if not is_elf(target):
            shutil.copy(target, link)
        elif binutils.dynamic(target, "SONAME") in ([], [link.name]):
            _copy_binary(target, link, binutils)  # the loader takes one library of a name
        else:
            binutils.make_forwarder(link, target)


def _take_links(root: Path) -> list[tuple[Path, Path]]:
    """Removes every link, and returns the path and the target of each file that was reached through one."""
    while folders := [link for link in _links(root) if link.is_dir()]:
        for link in folders:
            _spread(link)
    links = [(link, link.resolve(strict=True)) for link in _links(root)]
    for link, _ in links:
        link.unlink()
    return links


def _links(root: Path) -> list[Path]:
    paths = (Path(folder, name) for folder, folders, files in os.walk(root) for name in folders + files)
    return [path for path in paths if path.is_symlink()]


def _spread(link: Path) -> None:
    """A link to a folder becomes a folder of links."""
    target = link.resolve()
    link.unlink()
    link.mkdir()
    for child in target.iterdir():
        (link / child.name).symlink_to(child)


def _copy_binary(source: Path, path: Path, binutils: Binutils) -> None:
    shutil.copy(source, path)
    folders = [folder for folders in binutils.dynamic(source, "RPATH") for folder in folders.split(":") if folder]
    binutils.search_in(path, [Path(folder.replace("$ORIGIN", str(source.parent))).resolve() for folder in folders])
