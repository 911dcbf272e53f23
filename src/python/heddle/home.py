"""Where the rest of heddle is, and its messages in the user's language."""

from __future__ import annotations

import gettext
import os
from pathlib import Path

_package = Path(__file__).resolve().parent
# A wheel holds the installed tree. Elsewhere the tree holds this package, in libexec/heddle/python.
HOME = _package / "home" if (_package / "home").is_dir() else _package.parents[3]
COMMAND = str(HOME / "bin" / "heddle")

_chosen = os.environ.get("HEDDLE_LANG")
_languages = ["zh_CN" if _chosen.startswith("zh") else "C"] if _chosen else None
_ = gettext.translation("heddle", HOME / "share" / "locale", _languages, fallback=True).gettext
