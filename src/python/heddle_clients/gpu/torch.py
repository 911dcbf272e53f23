"""PyTorch on a GPU. Its caching allocator stays on, and tells the proxy the exact size of each tensor."""

from __future__ import annotations

import ctypes
import hashlib
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from .. import versions
from ..hooks import after_import
from . import IS_ON, PROXY, library

versions.require("PyTorch", "2.11", "2.13", "torch")
os.environ["TORCHINDUCTOR_USE_STATIC_CUDA_LAUNCHER"] = "0"  # that would load cubins without Triton, and drop their PTX

_SOURCE = Path(__file__).with_name("torch_allocator.cpp")


def _tracker(torch: Any) -> Path:
    """Builds it once for each PyTorch, beside the proxy's link in heddle's cache."""
    home = Path(torch.__file__).parent
    key = hashlib.sha256(f"{home} {torch.__version__} {torch.version.git_version} {_SOURCE.read_text()}".encode())
    built = Path(PROXY).with_name(f"torch-{key.hexdigest()[:16]}.so")
    if built.exists():
        return built
    flags = [
        "-std=c++20",
        "-O1",
        "-shared",
        "-fPIC",
        f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
    ]
    folders = [f"-I{home}/include", f"-I{os.environ['HEDDLE_TOOLKIT']}/include", f"-L{home}/lib"]
    with tempfile.TemporaryDirectory(dir=built.parent) as scratch:
        draft = Path(scratch, built.name)
        command = ["g++", *flags, *folders, str(_SOURCE), "-lc10_cuda", "-lc10", "-o", str(draft)]
        subprocess.run(command, check=True, capture_output=True)
        return draft.replace(built)


@after_import("torch")
def _mark_tensors(torch: Any) -> None:
    def attach() -> None:
        if torch.cuda.get_allocator_backend() != "native":
            return  # any other asks the driver for each tensor, or is the user's own
        try:
            ctypes.CDLL(str(_tracker(torch))).attach(library.heddle_proxy_take, library.heddle_proxy_return)
        except (OSError, KeyError, subprocess.CalledProcessError):
            library.heddle_proxy_note_unmarked_tensors()

    if IS_ON:
        torch.cuda._lazy_call(attach)
