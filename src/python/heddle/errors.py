"""What heddle raises and warns of."""

from __future__ import annotations

import json
from typing import Any

Entry = dict[str, Any]


class Error(Exception):
    """The code did not run to its end. After `verify`, `sizes` has the smallest sizes that fail."""

    __module__ = "heddle"
    sizes: dict[str, int] | None = None


class CompileError(Error):
    """The source does not compile or link."""

    __module__ = "heddle"


class Mismatch(Error, AssertionError):
    """A result is not the reference's."""

    __module__ = "heddle"


class Finding(Error):
    """The checks found a mistake. `findings` has the entries of the JSON report; the rest describes the first."""

    __module__ = "heddle"

    def __init__(self, message: str, findings: list[Entry] | None = None) -> None:
        super().__init__(message)
        self.findings = findings or []
        first = self.findings[0] if self.findings else {}
        self.kind: str = first.get("kind", "unchecked")
        self.file: str = first.get("file", "")
        self.line: int = first.get("line", 0)
        self.kernel: str | None = first.get("kernel")


class FindingWarning(UserWarning):
    """A finding or a gap that --fail-on does not name."""

    __module__ = "heddle"


def read_inbox(lines: bytes) -> tuple[Finding | None, list[FindingWarning]]:
    """See src/diag/inbox.h."""
    failures: list[Entry] = []
    texts: list[str] = []
    warnings = []
    for entry in map(json.loads, lines.splitlines()):
        text = entry.pop("text").rstrip()
        if entry.pop("fails"):
            failures.append(entry)
            texts.append(text)
        else:
            warnings.append(FindingWarning(text))
    return Finding("\n\n".join(texts), failures) if failures else None, warnings
