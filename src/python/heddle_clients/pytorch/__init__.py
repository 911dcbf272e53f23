"""Gives PyTorch a "cuda" device on the CPU. Importing this sets the hooks; most other modules need torch itself."""

from __future__ import annotations

import importlib.machinery
from pathlib import Path
from types import ModuleType

from .. import versions
from ..hooks import after_import
from . import cpu_only, extensions, inductor, stock  # noqa: F401
from .runtime import library

versions.require("PyTorch", "2.11", "2.13", "torch")
_spec = importlib.machinery.PathFinder.find_spec("torch")
_home = Path(_spec.origin).parent if _spec and _spec.origin else Path()
library.heddle_tensors_start()
(stock if (_home / "lib/libtorch_cuda.so").exists() else cpu_only).prepare(_home)


@after_import("torch")
def _install(torch: ModuleType) -> None:
    from . import gpu_only, memory, operators

    torch.cuda._device_count_nvml = lambda: -1
    torch.autograd.set_multithreading_enabled(False)  # so that a backward pass has the script's line
    memory.install()
    operators.install("aten")
    gpu_only.install()


@after_import("torchvision.extension")
def _install_vision(_: ModuleType) -> None:
    from . import operators

    operators.install("torchvision")
