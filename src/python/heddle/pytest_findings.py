"""Under `heddle exec`, a finding fails the test that caused it, in pytest's process or in one that the test started."""

from __future__ import annotations

import contextlib
import ctypes
import os
import tempfile
import warnings
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from .errors import Finding, read_inbox
from .home import HOME

_VARIABLE = "HEDDLE_INBOX"


class _Inbox:
    """Each test has a file of its own, since a mistake is reported once to each."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="heddle-pytest-")
        self._count = 0
        self._path = Path()
        self._read = 0

    def renew(self) -> None:
        self._count += 1
        self._path, self._read = Path(self._folder.name, str(self._count)), 0
        self._path.touch()
        os.environ[_VARIABLE] = str(self._path)

    def take(self) -> Finding | None:
        """What has been found since the last call, once the queued work has run. Lesser findings become warnings."""
        with contextlib.suppress(OSError):  # no kernel has run in this process
            ctypes.CDLL(str(HOME / "lib" / "libheddle.so"), os.RTLD_NOLOAD).heddle_settle()
        lines = self._path.read_bytes()
        finding, lesser = read_inbox(lines[self._read :])
        self._read = len(lines)
        for warning in lesser:
            warnings.warn(warning, stacklevel=1)
        return finding

    def close(self) -> None:
        del os.environ[_VARIABLE]
        self._path.unlink()


class _Plugin:
    def __init__(self) -> None:
        self._inbox = _Inbox()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self) -> Generator[None, Any, None]:
        self._inbox.renew()
        yield
        self._inbox.close()

    def _judge(self) -> Generator[None, Any, None]:
        outcome = yield
        if finding := self._inbox.take():
            cause = f"\n\n{outcome.excinfo[0].__name__}: {outcome.excinfo[1]}" if outcome.excinfo else ""
            outcome.force_exception(pytest.fail.Exception(f"{finding}{cause}", pytrace=False))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_setup(self) -> Generator[None, Any, None]:
        yield from self._judge()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self) -> Generator[None, Any, None]:
        yield from self._judge()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_teardown(self) -> Generator[None, Any, None]:
        yield from self._judge()


def pytest_configure(config: pytest.Config) -> None:
    if "HEDDLE_JOURNAL" in os.environ:
        config.pluginmanager.register(_Plugin(), "heddle-findings")
