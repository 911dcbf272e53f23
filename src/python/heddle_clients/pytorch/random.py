"""Random operators draw from the CPU's generator, seeded for each call by the state of a CUDA generator."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from .tensors import Arguments

STEP = 4  # a CUDA generator's offset is a multiple of this
GOLDEN_RATIO = 0x9E3779B1  # keeps the calls under one seed clear of the seeds next to it


def draw(run: Callable[[Arguments], Any], device: Any, arguments: Arguments, takes_generator: bool) -> Any:
    source = arguments.get("generator") or torch.cuda.default_generators[device.index]
    if source.device.type != "cuda":
        raise RuntimeError(f"Expected a 'cuda' device type for generator but found '{source.device.type}'")
    offset = source.get_offset()
    source.set_offset(offset + STEP)
    seed = (source.initial_seed() + offset // STEP * GOLDEN_RATIO) % 2**64
    if takes_generator:
        return run(arguments | {"generator": torch.Generator().manual_seed(seed)})
    state = torch.default_generator.get_state()
    torch.default_generator.manual_seed(seed)
    try:
        return run(arguments)
    finally:
        torch.default_generator.set_state(state)
