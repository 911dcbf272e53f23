"""Holds Python's values against the parameters of a kernel."""

from __future__ import annotations

import numbers
import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import Entry
from .home import _
from .worker import ARRAY_ARGUMENT


class Out:
    """Marks an array as only a result. It starts unwritten, as new memory on a GPU does, and must be filled whole."""

    def __init__(self, array: NDArray[Any]) -> None:
        self.array = array


def _dtype(description: Any) -> np.dtype[Any]:
    if isinstance(description, list):
        return np.dtype((_dtype(description[0]), (description[1],)))
    if isinstance(description, dict):
        return np.dtype({**description, "formats": [_dtype(each) for each in description["formats"]]})  # type: ignore[call-overload,no-any-return]
    return np.dtype(description)  # type: ignore[no-any-return]


def _scalars(dtype: np.dtype[Any], start: int = 0) -> list[tuple[int, np.dtype[Any]]]:
    """The numbers in one element, each with its offset."""
    if dtype.fields:
        return [each for field in dtype.fields.values() for each in _scalars(field[0], start + field[1])]
    if dtype.subdtype or dtype.kind == "c":
        part = dtype.base if dtype.subdtype else np.empty(0, dtype).real.dtype
        return [each for at in range(0, dtype.itemsize, part.itemsize) for each in _scalars(part, start + at)]
    return [(start, dtype)]


class Parameter:
    def __init__(self, function: str, index: int, description: Entry) -> None:
        self.name: str = description["name"] or f"_{index + 1}"
        self.is_pointer: bool = description["is_pointer"]
        self.is_const: bool = description["is_const"]
        self.is_supported = description["dtype"] is not None
        self.dtype = _dtype(description["dtype"]) if description["dtype"] else None
        self._type: str = description["type"]
        self.declaration = f"{self._type}{'' if self._type.endswith('*') else ' '}{description['name']}".strip()
        self._title = _("argument %(number)d of %(function)s, `%(declaration)s`") % {
            "number": index + 1,
            "function": function,
            "declaration": self.declaration,
        }
        self._accepted = {self.dtype}
        self.kind = self.dtype.kind if self.dtype and not self.is_pointer else ""
        size = self.dtype.itemsize if self.dtype else 0
        self._low = -(1 << 8 * size - 1) if self.kind == "i" else 0
        self._high = 1 if self.kind == "b" else self._low + (1 << 8 * size) - 1
        words = {"i": "q", "u": "Q", "b": "Q", "f": {2: "e6x", 4: "f4x", 8: "d"}.get(size)}
        self.format = ARRAY_ARGUMENT if self.is_pointer else words.get(self.kind) or f"{-(-size // 8) * 8}s"

    @property
    def plain_dtype(self) -> np.dtype[Any] | None:
        """Of its numbers, if those are all alike and leave no holes: float32 for a float4."""
        scalars = _scalars(self.dtype) if self.dtype else []
        is_plain = self.dtype and len({each for _at, each in scalars}) == 1
        return (
            scalars[0][1]
            if is_plain and self.dtype and len(scalars) * scalars[0][1].itemsize == self.dtype.itemsize
            else None
        )

    def refusal(self, why: str, kind: type[Exception] = TypeError) -> Exception:
        return kind(f"{self._title}: {why}")

    def _accepts(self, given: np.dtype[Any]) -> bool:
        if given.hasobject or not given.isnative or self.dtype is None:
            return not given.hasobject and given.isnative
        if given.itemsize == self.dtype.itemsize:
            is_opaque = self.dtype.kind == "V" and not self.dtype.fields
            is_text = "char" in self._type and given.itemsize == 1 and given.kind in "iuS"
            is_bfloat = given.name == "bfloat16" and "bfloat16" in self._type
            if is_opaque or is_text or is_bfloat or _scalars(given) == _scalars(self.dtype):
                return True
        return self.plain_dtype is not None and {each for _at, each in _scalars(given)} == {self.plain_dtype}

    def array(self, value: Any) -> NDArray[Any]:
        if type(value) is not np.ndarray:
            if isinstance(value, np.generic) or not hasattr(value, "__array__"):
                raise self.refusal(_("it needs a NumPy array, not %s") % type(value).__name__)
            value = np.asarray(value)
        if value.dtype not in self._accepted:
            if not self._accepts(value.dtype):
                wanted = self.plain_dtype or self.dtype or "numbers"
                raise self.refusal(
                    _("it needs an array of %(wanted)s, not of %(given)s") % {"wanted": wanted, "given": value.dtype}
                )
            self._accepted.add(value.dtype)
        if not self.is_const and not value.flags.writeable:
            raise self.refusal(_("it may be written, but the array is read-only"), ValueError)
        return value  # type: ignore[no-any-return]

    def value(self, value: Any) -> object:
        """What `format` packs."""
        if self.kind in ("i", "u", "b"):
            try:
                number = int(value) if isinstance(value, np.bool_) else operator.index(value)
            except TypeError:
                raise self.refusal(_("it needs an integer, not %s") % type(value).__name__) from None
            if not self._low <= number <= self._high:
                raise self.refusal(_("%d does not fit") % number, OverflowError)
            return number
        if self.kind == "f":
            if type(value) is not float and not isinstance(value, numbers.Real):
                raise self.refusal(_("it needs a number, not %s") % type(value).__name__)
            return value
        try:
            return np.array(value, self.dtype).reshape(self.dtype.shape if self.dtype else ()).tobytes()
        except (TypeError, ValueError):
            raise self.refusal(_("it needs one tuple or record of %s") % self.dtype) from None
