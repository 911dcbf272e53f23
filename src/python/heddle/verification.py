"""heddle.verify: holds a kernel against a NumPy reference at the sizes that break kernels."""

from __future__ import annotations

import contextlib
import inspect
import io
import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arguments import Out, Parameter
from .errors import Error, Finding, Mismatch
from .home import _
from .kernels import Extent, Function

Sizes = dict[str, int]
Array = NDArray[Any]

_WARP = 32
_PRIMES = (2, 3, 7, 13, 97, 1009, 65537)
_MOST_ELEMENTS = 1 << 19  # in one input
_MOST_POINTS = 1 << 22  # the product of a case's sizes
_SCANNED = 1100  # a failure shrinks by trying every size up to this, and by halving beyond
_RTOL = {2: 1e-2, 4: 1e-4, 8: 1e-10}  # by the bytes of a float
_PERTURBATIONS = 4


def verify(
    function: Function,
    reference: Callable[..., Any],
    *,
    threads: Extent = 256,
    blocks: Extent | Callable[..., Extent] | None = None,
    shared: int | Callable[..., int] = 0,
    shapes: Mapping[str, Any] | None = None,
    values: Mapping[str, Any] | None = None,
    sizes: Iterable[int | Mapping[str, int]] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    seed: int = 0,
) -> list[Sizes]:
    """Calls the function with every check at many sizes, and returns those. Raises the failure at the smallest.

    Its integer parameters are the sizes. The reference takes the inputs, by the parameters' names, and returns what
    the other pointers should hold. `shapes` gives an input's shape, such as ("m", "k"), and `values` any parameter's
    value. Those, `blocks` and `shared` may be functions that take sizes by name.
    """
    __tracebackhide__ = True
    if len(function.overloads) > 1:
        raise TypeError(_('these all fit; name one, as in kernels["f<float>"]:\n%s') % function)
    checked = function.module._with_every_check()[function.name]
    trial = _Trial(checked, reference, shapes or {}, values or {}, (threads, blocks, shared), (rtol, atol), seed)
    if sizes is None:
        cases = _awkward_cases(trial.size_names, np.atleast_1d(threads).tolist(), seed)
        cases = [case for case in cases if trial.most_elements(case) <= _MOST_ELEMENTS]
    else:
        cases = [dict(each) if isinstance(each, Mapping) else dict.fromkeys(trial.size_names, each) for each in sizes]
    for case in cases:
        if failure := trial.failure(case):
            failure = _shrink(trial, case, failure, None if sizes is None else cases)
            where = ", ".join(f"{name} = {size}" for name, size in (failure.sizes or {}).items())
            heading = _("%(function)s fails for %(sizes)s:") if where else _("%(function)s fails:")
            failure.args = (f"{heading % {'function': function.name, 'sizes': where}}\n{failure}",)
            raise failure.with_traceback(None)
    return cases


def _awkward_cases(names: list[str], block: list[int], seed: int) -> list[Sizes]:
    """Each size takes each awkward value, once with the others alike if that is not too large, and once not."""
    edges = {_WARP, 2 * _WARP, 1024, math.prod(block), 2 * math.prod(block), *block, *(2 * each for each in block)}
    awkward = sorted({1, *_PRIMES, *(edge + step for edge in edges for step in (-1, 0, 1))} - {0})
    random = np.random.default_rng(seed)
    cases = []
    for size in awkward:
        cases.append(dict.fromkeys(names, size))
        for name in names:
            cases.append(
                {
                    **{
                        other: int(random.choice([each for each in awkward if each <= 2 * _WARP + 1]))
                        for other in names
                    },
                    name: size,
                }
            )
    distinct = {tuple(case.values()): case for case in cases if math.prod(case.values()) <= _MOST_POINTS}
    return sorted(distinct.values(), key=lambda case: math.prod(case.values()))


def _shrink(trial: _Trial, case: Sizes, failure: Error, only: list[Sizes] | None) -> Error:
    """Lowers one size at a time, until none can be. Sizes that the user chose may be all that the kernel takes."""
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        settled: set[str] = set()
        while unsettled := [name for name in case if name not in settled]:
            name = unsettled[0]
            chosen = sorted({each[name] for each in only or [] if each[name] < case[name]})
            smaller: Sequence[int] = chosen if only else range(1, case[name])
            low, high, found = 0, len(smaller), None
            while low < high:
                middle = low if low < _SCANNED else (low + high) // 2
                if attempt := trial.failure({**case, name: smaller[middle]}):
                    high, found = middle, attempt
                else:
                    low = middle + 1
            if found:
                case, failure, settled = {**case, name: smaller[high]}, found, set()
            settled.add(name)
    failure.sizes = case
    return failure


def _is_expected_nan(failure: Error, expected: Mapping[str, Array]) -> bool:
    """The random inputs may lie outside a function's domain."""
    is_nan = isinstance(failure, Finding) and {each.get("kind") for each in failure.findings} == {"nan"}
    return is_nan and not all(np.isfinite(each).all() for each in expected.values())


def _parameter_names(function: Callable[..., Any]) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # one of NumPy's own
        return []
    return [each.name for each in parameters if each.default is each.empty]


def _given(setting: Any, known: Mapping[str, Any]) -> Any:
    if not callable(setting):
        return setting
    for name in set(_parameter_names(setting)) - known.keys():
        raise TypeError(
            _("a function takes `%(name)s`, but only these are known: %(names)s")
            % {"name": name, "names": ", ".join(known)}
        )
    return setting(*[known[name] for name in _parameter_names(setting)])


class _Trial:
    def __init__(
        self,
        function: Function,
        reference: Callable[..., Any],
        shapes: Mapping[str, Any],
        values: Mapping[str, Any],
        launch: tuple[Extent, Any, Any],
        tolerances: tuple[float | None, float | None],
        seed: int,
    ) -> None:
        self._function, self._reference, self._shapes, self._values = function, reference, shapes, values
        self._launch, self._tolerances, self._seed = launch, tolerances, seed
        self._parameters = {each.name: each for each in function.overloads[0].parameters}
        for name in (shapes.keys() | values.keys()) - self._parameters.keys():
            raise TypeError(_("%(signature)s has no parameter `%(name)s` left") % {"signature": function, "name": name})
        self.size_names = [
            name for name, each in self._parameters.items() if each.kind in ("i", "u") and name not in values
        ]
        pointers = [each for each in self._parameters.values() if each.is_pointer]
        writable = [each.name for each in pointers if not each.is_const]
        self._inputs = _parameter_names(reference)
        if not self._inputs or set(self._inputs) - self._parameters.keys():
            self._inputs = (
                [each.name for each in pointers if each.is_const] or [each.name for each in pointers[:-1]] or writable
            )
        self._outputs = [name for name in writable if name not in self._inputs] or writable

    def _shape(self, name: str, sizes: Sizes) -> tuple[int, ...]:
        given = _given(self._shapes.get(name, tuple(sizes)), sizes)
        return tuple(sizes.get(each, each) for each in (given if np.ndim(given) else [given]))

    def most_elements(self, sizes: Sizes) -> int:
        return max((math.prod(self._shape(name, sizes)) for name in self._shapes), default=0)

    def _random(self, parameter: Parameter, sizes: Sizes, random: np.random.Generator) -> Any:
        dtype = parameter.plain_dtype
        if dtype is None or parameter.dtype is None:
            raise parameter.refusal(_("heddle cannot make up its value; give it in `values`"))
        shape: tuple[int, ...] = ()
        if parameter.is_pointer:
            if parameter.name not in self._shapes and len(sizes) != 1:
                raise parameter.refusal(_('give its shape in `shapes`, such as ("m", "n")'))
            shape = self._shape(parameter.name, sizes)
            shape += (parameter.dtype.itemsize // dtype.itemsize,) * (parameter.dtype.itemsize > dtype.itemsize)
        numbers = (
            random.uniform(-1, 1, shape)
            if dtype.kind == "f"
            else random.integers(0, 2 if dtype.kind == "b" else 100, shape)
        )
        return numbers.astype(dtype) if parameter.is_pointer else dtype.type(numbers)

    def _expected(self, known: Mapping[str, Any]) -> dict[str, Array]:
        result = self._reference(
            *[np.copy(known[name]) if self._parameters[name].is_pointer else known[name] for name in self._inputs]
        )
        if not isinstance(result, Mapping):
            results = result if isinstance(result, tuple) else (result,)
            if result is None or len(results) != len(self._outputs):
                raise TypeError(_("the reference should return %s, or a dictionary by name") % ", ".join(self._outputs))
            result = dict(zip(self._outputs, results))
        return {name: np.atleast_1d(each) for name, each in result.items()}

    def _run(self, known: dict[str, Any], sizes: Sizes) -> None:
        arguments = [known[name] for name in self._parameters]
        if not self._function.overloads[0].is_kernel:
            self._function(*arguments)
            return
        threads, blocks, shared = self._launch
        if blocks is None and (len(sizes) != 1 or np.size(threads) != 1):
            raise TypeError(_("give `blocks`, such as lambda m, n: ((n + 15) // 16, (m + 15) // 16)"))
        blocks = -(-next(iter(sizes.values())) // int(np.prod(threads))) if blocks is None else _given(blocks, sizes)
        self._function[blocks, threads, _given(shared, sizes)](*arguments)

    def _allowance(self, name: str, expected: Array, known: dict[str, Any], rtol: float) -> Array:
        """How far the result moves when the inputs move by rtol. A long sum that cancels can be no more exact."""
        random = np.random.default_rng(self._seed)
        allowance = np.zeros(expected.shape)
        for _round in range(_PERTURBATIONS):
            moved = {
                key: (value * random.uniform(1 - rtol, 1 + rtol, value.shape)).astype(value.dtype)
                for key, value in known.items()
                if isinstance(value, np.ndarray) and value.dtype.kind == "f"
            }
            allowance = np.fmax(allowance, np.abs(self._expected({**known, **moved})[name] - expected))
        return np.where(np.isfinite(allowance), allowance, 0)

    def _mismatch(self, name: str, got: Array, expected: Array, known: dict[str, Any]) -> Mismatch | None:
        if got.size != expected.size:
            counts = {"name": name, "got": got.size, "expected": expected.size}
            raise TypeError(_("`%(name)s` has %(got)d elements, but the reference gives %(expected)d") % counts)
        got = got.reshape(expected.shape)
        wrong = got != expected
        if got.dtype.kind == "f" and wrong.any():
            rtol, atol = self._tolerances
            rtol = _RTOL[got.itemsize] if rtol is None else rtol
            wrong = ~np.isclose(got, expected, rtol, atol or float(np.finfo(got.dtype).tiny), equal_nan=True)
            if atol is None and wrong.any():
                wrong &= ~(
                    np.abs(got - expected) <= self._allowance(name, expected, known, rtol) + rtol * np.abs(expected)
                ) | ~np.isfinite(expected)
        if not wrong.any():
            return None
        first = tuple(np.argwhere(wrong)[0].tolist())
        facts = {
            "element": f"{name}{list(first)}",
            "got": got[first],
            "expected": expected[first],
            "wrong": wrong.sum(),
            "all": wrong.size,
        }
        return Mismatch(
            _("%(element)s is %(got)s, but should be %(expected)s; %(wrong)d of %(all)d elements differ") % facts
        )

    def failure(self, sizes: Sizes) -> Error | None:
        random = np.random.default_rng([self._seed, *sizes.values()])
        known: dict[str, Any] = dict(sizes)
        for name, parameter in self._parameters.items():
            if name in self._values:
                value = _given(self._values[name], {**sizes, "rng": random})
                known[name] = (
                    np.array(value, parameter.plain_dtype, ndmin=1)
                    if parameter.is_pointer and value is not None
                    else value
                )
            elif name not in sizes and (name in self._inputs or parameter.is_const or not parameter.is_pointer):
                known[name] = self._random(parameter, sizes, random)
        expected = self._expected(known)
        arguments: dict[str, Any] = {
            name: np.copy(each) if isinstance(each, np.ndarray) else each for name, each in known.items()
        }
        for name in self._parameters.keys() - known.keys():
            parameter = self._parameters[name]
            fresh = (
                np.empty(expected[name].shape, parameter.plain_dtype or expected[name].dtype)
                if name in expected
                else None
            )
            arguments[name] = self._random(parameter, sizes, random) if fresh is None else Out(fresh)
        try:
            self._run(arguments, sizes)
        except Error as failure:
            if not _is_expected_nan(failure, expected):
                return failure
        for name, wanted in expected.items():
            got = arguments[name].array if isinstance(arguments[name], Out) else arguments[name]
            if mismatch := self._mismatch(name, got, wanted, known):
                return mismatch
        return None
