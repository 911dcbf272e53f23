"""Where the rest of heddle is, and its messages in the user's language."""

from __future__ import annotations

import gettext
import os
from pathlib import Path

# heddle's home holds this package, in libexec/heddle/python. pip puts the two side by side, under Python's prefix.
_candidates = (folder / home for folder in Path(__file__).resolve().parents for home in (".", "lib/heddle"))
HOME = next((folder for folder in _candidates if (folder / "libexec/heddle").is_dir()), Path())
if not HOME.is_absolute():
    raise ImportError("heddle's compilers are not where pip puts them: install heddle-gpu again, without --target")
COMMAND = str(HOME / "bin" / "heddle")

_chosen = os.environ.get("HEDDLE_LANG")
_languages = ["zh_CN" if _chosen.startswith("zh") else "C"] if _chosen else None
_ = gettext.translation("heddle", HOME / "share" / "locale", _languages, fallback=True).gettext
