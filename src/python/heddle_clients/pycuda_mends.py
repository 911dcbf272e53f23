"""What PyCUDA's own kernels get wrong, and users cannot mend. For any device."""

from __future__ import annotations

import re

from . import versions

versions.require("PyCUDA", "2025.1", "2026.1", "pycuda")

# A step of gpuarray's reduction in which the lanes of a warp race.
_RACING_STEP = re.compile(r"if \((BLOCK_SIZE >= \d+)\) +(smem\[tid\] = REDUCE\(smem\[tid\], smem\[tid \+ (\d+)\]\);)")


def mended(source: str) -> str:
    if "Fermi compatibility guide" not in source:
        return source
    return _RACING_STEP.sub(r"if (\1 && tid < \3) \2 __syncwarp();", source)
