"""Finds which elements an operator that only moves them reads and writes, by running it on the elements' numbers.

An unwritten element may be moved, and is then unwritten in its new place.
"""

from __future__ import annotations

from typing import Any

import torch

from .runtime import library
from .tensors import CPU, Arguments, Tensor, enter, has_unwritten, map_tensors, tensors_in

# For each such operator, the parameters whose elements it moves. Those of the first table move them all.
COPYING = {"copy": ("src",), "cat": ("tensors",), "flip": ("self",), "roll": ("self",)}
CHOOSING = {
    **dict.fromkeys(("index", "index_select", "gather", "take", "masked_select", "tril", "triu"), ("self",)),
    "where": ("self", "other"),
    "_index_put_impl": ("self", "values"),
    "scatter": ("self", "src", "value"),
    **dict.fromkeys(("index_copy", "masked_scatter", "put"), ("self", "source")),
    **dict.fromkeys(("index_fill", "masked_fill"), ("self", "value")),
}


def sources(base: str, arguments: Arguments) -> tuple[str, ...]:
    if arguments.get("accumulate") or "reduce" in arguments:
        return ()
    base = base.removesuffix("_")
    return COPYING.get(base) or CHOOSING.get(base, ())


class Trace:
    """Empty unless some check needs more than whole tensors."""

    def __init__(
        self, operator: Any, device: Any, moving: tuple[str, ...], arguments: Arguments, staged: Arguments
    ) -> None:
        self.unwritten: Tensor = None  # of the output
        self._masks: dict[tuple[str, int], tuple[Tensor, Tensor]] = {}
        if not moving:
            return
        names = [name for name in moving if name in arguments]
        moved = {(name, i): tensor for name in names for i, tensor in enumerate(tensors_in(arguments[name]))}
        may_race = moved and operator.base.removesuffix("_") in CHOOSING and library.heddle_operators_may_race()
        if may_race or any(map(has_unwritten, moved.values())):
            enter(operator.name, device, [])  # indices and masks may still be on their way
            self._follow(operator, moved, staged | dict.fromkeys(names, 0))

    def masks(self, name: str, index: int) -> tuple[Tensor, ...]:
        """Of an argument: the elements that are used, and those that become unwritten."""
        return self._masks.get((name, index), ())

    def _follow(self, operator: Any, moved: dict[tuple[str, int], Tensor], staged: Arguments) -> None:
        """Number 0 stands for a constant."""
        counts = [1, *(tensor.numel() for tensor in moved.values())]
        numbers = torch.arange(sum(counts), device=CPU)
        unwritten, used = torch.zeros(2, len(numbers), dtype=torch.bool, device=CPU)
        parts = zip(moved.items(), *(flat.split(counts)[1:] for flat in (numbers, unwritten, used)), strict=True)
        for ((name, index), tensor), own_numbers, own_unwritten, own_used in parts:
            has_unwritten(tensor, own_unwritten)
            self._masks[name, index] = own_used, None
            given = own_numbers.view(tensor.shape)
            staged[name] = [*(staged[name] or ()), given] if name == "tensors" else given
        for name in operator.outputs:
            staged[name] = map_tensors(lambda _: numbers.new_empty(0), staged[name])
        before: Tensor = staged.get("self")
        if operator.changed:
            before = before if ("self", 0) in moved else torch.full(before.shape, -1, device=CPU)
            staged["self"] = before.clone()
        after = operator.on_cpu(staged).contiguous()
        if operator.changed:
            changed = after != before
            used[after[changed]] = True
            self._masks["self", 0] = changed, unwritten[after] & changed
        else:
            used[after] = True
            self.unwritten = unwritten[after]
