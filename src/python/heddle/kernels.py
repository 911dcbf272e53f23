"""heddle.compile, and the kernels and functions that it gives."""

from __future__ import annotations

import operator
import os
import struct
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Union

import numpy as np
from numpy.typing import NDArray

from .arguments import Out, Parameter
from .errors import Entry, Error
from .home import _
from .worker import REQUEST, Worker

Extent = Union[int, Sequence[int]]  # noqa: UP007 (Python 3.9)
Shape = tuple[int, ...]  # the dynamic shared bytes, the grid and the block, as a request has them
_NO_LAUNCH = (0,) * 7
_PACKAGE = os.path.dirname(__file__)
_ALIGNMENT = 64


def compile(source: str | os.PathLike[str], *flags: str | os.PathLike[str], timeout: float | None = None) -> Module:
    """Builds a CUDA or HIP file, or source text. It needs no main().

    `flags` are those of `heddle run`, such as "-DTILE=16", "--check=memory" or more files. `timeout` is the most
    seconds that one call may take.
    """
    __tracebackhide__ = True
    is_text = isinstance(source, str) and any(mark in source for mark in "\n{;")
    path = "-" if is_text else os.path.join(".", source)
    strictness = [] if os.environ.get("HEDDLE_FAIL_ON") else ["--fail-on=warning"]
    return Module([path, *strictness, *map(str, flags)], str(source) if is_text else None, timeout)


class Module:
    """A compiled file. Its kernels and host functions are its attributes, and also its items."""

    def __init__(self, words: list[str], text: str | None, timeout: float | None) -> None:
        __tracebackhide__ = True
        self._words, self._text, self._timeout, self._folder = words, text, timeout, os.getcwd()
        self._lock = threading.Lock()
        self._worker = Worker(words, text, self._folder)
        self._exports = self._worker.exports

    def _running(self) -> Worker:
        """A call that ends the process, or spoils its device, leaves a new one to the next."""
        if not self._worker.is_usable or self._worker.owner != os.getpid():
            self._worker.close()
            self._worker = Worker(self._words, self._text, self._folder)
            if self._worker.exports != self._exports:
                self._worker.close()
                raise Error(_("the source has changed since it was compiled; compile it again"))
        return self._worker

    def _with_every_check(self) -> Module:
        is_limited = os.environ.get("HEDDLE_CHECK") or any(word.startswith("--check") for word in self._words)
        return Module([*self._words, "--check=all"], self._text, self._timeout) if is_limited else self

    def close(self) -> None:
        """Ends its process, and so writes any --report. A later call starts another."""
        self._worker.close()

    def __enter__(self) -> Module:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __dir__(self) -> list[str]:
        return sorted({export["name"].partition("<")[0] for export in self._exports})

    def __getitem__(self, name: str) -> Function:
        __tracebackhide__ = True
        overloads = [
            Overload(index, export)
            for index, export in enumerate(self._exports)
            if name.replace(" ", "") in (export["name"].replace(" ", ""), export["name"].partition("<")[0])
        ]
        if overloads:
            return Function(self, name, overloads)
        raise AttributeError(
            _(
                "the source has no kernel or function `%(name)s`; it has: %(names)s. "
                "A template needs an instance, and a static kernel a use"
            )
            % {"name": name, "names": ", ".join(dir(self)) or "-"}
        )

    def __getattr__(self, name: str) -> Function:
        __tracebackhide__ = True
        if name.startswith("__") or "_exports" not in vars(self):
            raise AttributeError(name)
        function = vars(self)[name] = self[name]
        return function

    def __repr__(self) -> str:
        return f"<heddle.Module with {', '.join(dir(self))}>"


class Overload:
    def __init__(self, index: int, export: Entry) -> None:
        self.index, self.is_kernel = index, export["is_kernel"]
        self.parameters = [Parameter(export["name"], *each) for each in enumerate(export["parameters"])]
        self.signature = f"{export['name']}({', '.join(each.declaration for each in self.parameters)})"
        self.request = struct.Struct(REQUEST + "".join(each.format for each in self.parameters))
        self.result: str | None = export["result"]["dtype"] if export["result"]["type"] != "void" else None
        self._is_callable = export["is_callable"]
        self._unsupported = [each for each in self.parameters if not each.is_supported]

    def bind(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        __tracebackhide__ = True
        if not self._is_callable:
            why = _(
                "%s cannot be called from Python: a host function may take only pointers and numbers, "
                "up to 32, and return a number"
            )
            raise TypeError(why % self.signature)
        if self._unsupported:
            raise self._unsupported[0].refusal(
                _("NumPy has no such type, as for a pointer inside an array or a struct")
            )
        rest = [each.name for each in self.parameters[len(arguments) :]] if named else []
        for name in named.keys() - rest:
            raise TypeError(
                _("%(signature)s has no parameter `%(name)s` left") % {"signature": self.signature, "name": name}
            )
        given = len(arguments) + len(named)
        if given != len(self.parameters):
            counts = {"signature": self.signature, "wanted": len(self.parameters), "given": given}
            raise TypeError(_("%(signature)s takes %(wanted)d arguments, not %(given)d") % counts)
        return arguments + tuple(named[name] for name in rest) if named else arguments

    def lay_out(self, arguments: tuple[Any, ...]) -> tuple[list[object], list[_Staged], int]:
        """The values of the request, the arrays with their places in the staging file, and its size."""
        __tracebackhide__ = True
        values: list[object] = []
        staged: list[_Staged] = []
        end = 0
        for parameter, argument in zip(self.parameters, arguments):
            if not parameter.is_pointer:
                values.append(parameter.value(argument))
            elif argument is None:
                values += (0, 0, 0)
            else:
                is_unwritten = type(argument) is Out
                array = parameter.array(argument.array if is_unwritten else argument)
                entry = _shared_entry(staged, parameter, array) if staged else None
                if not entry:
                    staged.append(entry := _Staged(array, end, is_unwritten))
                    end += array.nbytes + -array.nbytes % _ALIGNMENT
                entry.may_change |= not parameter.is_const
                values += (entry.offset, array.nbytes, is_unwritten)
        return values, staged, end


class _Staged:
    __slots__ = ("array", "is_unwritten", "may_change", "offset")

    def __init__(self, array: NDArray[Any], offset: int, is_unwritten: bool) -> None:
        self.array, self.offset, self.is_unwritten, self.may_change = array, offset, is_unwritten, False


def _shared_entry(staged: list[_Staged], parameter: Parameter, array: NDArray[Any]) -> _Staged | None:
    """An array that is given twice is one buffer. Two copies of a part would each lose the other's stores."""
    __tracebackhide__ = True
    for entry in staged:
        other = entry.array
        if other is array:
            return entry
        if (array.base is None and other.base is None) or not np.shares_memory(array, other):
            continue
        if (
            array.flags.c_contiguous
            and other.flags.c_contiguous
            and (array.ctypes.data, array.nbytes) == (other.ctypes.data, other.nbytes)
        ):
            entry.array = other if other.flags.writeable else array
            return entry
        if entry.may_change or not parameter.is_const:
            raise parameter.refusal(
                _("it overlaps part of another array; pass the whole array, and an offset"), ValueError
            )
    return None


def _extent(given: Extent) -> Shape:
    __tracebackhide__ = True
    if type(given) is int and not given >> 32:
        return given, 1, 1
    try:
        sizes = [operator.index(each) for each in (given if isinstance(given, Sequence) else np.atleast_1d(given))]
    except TypeError:
        sizes = []
    if not 1 <= len(sizes) <= 3 or min(sizes) < 0 or max(sizes) >> 32:
        raise TypeError(_("blocks and threads are each a whole number, or up to three of them, not %r") % (given,))
    return (*sizes, 1, 1)[:3]


class Function:
    """A host function, or a kernel: `f[blocks, threads](...)` or `f[blocks, threads, shared_bytes](...)`."""

    def __init__(self, module: Module, name: str, overloads: list[Overload]) -> None:
        self.module, self.name, self.overloads = module, name, overloads

    def __repr__(self) -> str:
        return "\n".join(overload.signature for overload in self.overloads)

    def __getitem__(self, launch: tuple[Extent, ...]) -> Callable[..., Any]:
        __tracebackhide__ = True
        if type(launch) is not tuple or len(launch) not in (2, 3):
            raise TypeError(_("launch it as %s[blocks, threads](...)") % self.name)
        return partial(
            self._call, (_extent(launch[2])[0] if launch[2:] else 0, *_extent(launch[0]), *_extent(launch[1]))
        )

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        __tracebackhide__ = True
        return self._call(_NO_LAUNCH, *arguments, **named)

    def _choose(
        self, shape: Shape, arguments: tuple[Any, ...], named: dict[str, Any]
    ) -> tuple[Overload, list[object], list[_Staged], int]:
        __tracebackhide__ = True
        refusals: list[Exception] = []
        fitting = []
        for overload in self.overloads:
            try:
                if overload.is_kernel and shape is _NO_LAUNCH:
                    raise TypeError(_("launch it as %s[blocks, threads](...)") % self.name)
                if not overload.is_kernel and shape is not _NO_LAUNCH:
                    raise TypeError(_("%s is a host function, so it takes no [blocks, threads]") % self.name)
                fitting.append((overload, *overload.lay_out(overload.bind(arguments, named))))
            except TypeError as refusal:
                refusals.append(refusal)
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise TypeError(
                _('these all fit; name one, as in kernels["f<float>"]:\n%s')
                % "\n".join(each[0].signature for each in fitting)
            )
        raise TypeError("\n".join(map(str, refusals)))

    def _call(self, shape: Shape, /, *arguments: Any, **named: Any) -> Any:
        __tracebackhide__ = True
        overload, values, staged, size = self._choose(shape, arguments, named)
        caller = sys._getframe(1)
        while caller.f_back and caller.f_code.co_filename.startswith(_PACKAGE):
            caller = caller.f_back
        with self.module._lock:
            worker = self.module._running()
            if size > len(worker.staging):
                worker.make_room(size)
            views: list[NDArray[Any]] = [
                np.ndarray(each.array.shape, each.array.dtype, worker.staging, each.offset) for each in staged
            ]
            for entry, view in zip(staged, views):
                if not entry.is_unwritten:
                    view[...] = entry.array
            request = overload.request.pack(overload.index, caller.f_lineno, len(worker.staging), *shape, *values)
            result, has_news = worker.call(request + os.fsencode(caller.f_code.co_filename), self.module._timeout)
            for entry, view in zip(staged, views if result else ()):
                if entry.may_change:
                    entry.array[...] = view
            worker.report(has_news)
        return np.frombuffer(result, overload.result)[0].item() if result and overload.result else None
