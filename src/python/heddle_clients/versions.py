"""The versions of a client that its hooks are written for."""

from __future__ import annotations

import ctypes
import importlib.metadata
import re

from .libraries import libheddle


def _numbers(version: str) -> list[int]:
    release = re.match(r"[\d.]*", version)
    return [int(number) for number in re.findall(r"\d+", release[0] if release else "")]


def check(client: str, version: str, oldest: str, newest: str) -> None:
    """Refuses an older version with an ImportError. A newer one may well work, so it is tried, after one sentence.

    `newest` covers all that begins with it: "14.3" stands for 14.3.1 too.
    """
    found, last = _numbers(version), _numbers(newest)
    is_too_old = found < _numbers(oldest)
    if not is_too_old and found[: len(last)] <= last:
        return
    word = libheddle().heddle_note_client_version
    word.restype = ctypes.c_char_p
    sentence = word(client.encode(), version.encode(), oldest.encode(), newest.encode(), is_too_old)
    if is_too_old:
        raise ImportError(sentence.decode())


def require(client: str, oldest: str, newest: str, *distributions: str) -> None:
    """`check`, before the client is imported: `require("PyTorch", "2.11", "2.13", "torch")` opens its module here.

    `distributions` are the names under which pip may have installed it. A copy that nothing installed is tried.
    """
    for distribution in distributions:
        try:
            version = importlib.metadata.version(distribution)
        except importlib.metadata.PackageNotFoundError:
            continue
        check(client, version, oldest, newest)
        return
