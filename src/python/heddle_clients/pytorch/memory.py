"""torch.cuda's figures of memory. Nothing is cached, so what is reserved is what is allocated."""

from __future__ import annotations

from typing import Any

import torch

from .runtime import Usage, library

FIGURES = [name for name, *_ in Usage._fields_]
BYTES = "allocated_bytes", "reserved_bytes", "active_bytes", "requested_bytes"
UNCOUNTED = "allocation", "segment", "active", "inactive_split", "inactive_split_bytes"


def _statistics(device: int) -> dict[str, Any]:
    usage = library.heddle_tensor_usage(device).contents
    counted, zeroes = {name: getattr(usage, name) for name in FIGURES}, dict.fromkeys(FIGURES, 0)
    return {
        **{name: {"all": counted, "large_pool": counted, "small_pool": zeroes} for name in BYTES},
        **{name: dict.fromkeys(("all", "large_pool", "small_pool"), zeroes) for name in UNCOUNTED},
        **dict.fromkeys(("oversize_allocations", "oversize_segments"), zeroes),
        **dict.fromkeys(("num_alloc_retries", "num_ooms"), 0),
    }


def _reset_peak(device: int) -> None:
    usage = library.heddle_tensor_usage(device).contents
    usage.peak = usage.current


def _reset_totals(device: int) -> None:
    usage = library.heddle_tensor_usage(device).contents
    usage.allocated = usage.freed = 0


def install() -> None:
    bindings = torch._C
    bindings._cuda_memoryStats = bindings._accelerator_getDeviceStats = _statistics
    bindings._cuda_resetPeakMemoryStats = bindings._accelerator_resetPeakStats = _reset_peak
    bindings._cuda_resetAccumulatedMemoryStats = bindings._accelerator_resetAccumulatedStats = _reset_totals
    bindings._accelerator_isAllocatorInitialized = lambda: True
    bindings._cuda_setMemoryFraction = lambda fraction, device: None
