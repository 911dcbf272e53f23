"""Calls a client's hooks around the imports of its modules. A script that uses no client loads nothing else."""

from __future__ import annotations

import importlib
import os
import sys

TYPE_CHECKING = False  # importing typing would slow the start of every Python
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

    Hook = Callable[[ModuleType], None]

# For each device: the packages whose first import loads a module of this package.
CLIENTS: dict[str, dict[str, str]] = {
    "cpu": {
        "cuda.bindings": "bindings_cpu",
        "cuda.pathfinder": "pathfinder_cpu",
        "cupy": "cupy_cpu",
        "numba.cuda": "numba_cpu",
        "pycuda": "pycuda_cpu",
        "triton": "triton_cpu",
        "torch": "pytorch",
    },
    "gpu": {
        "cuda.bindings": "gpu.bindings",
        "cupy": "gpu.cupy",
        "numba.cuda": "gpu.numba",
        "pycuda": "gpu.pycuda",
        "torch": "gpu.torch",
        "triton": "gpu.triton",
    },
}

_before: dict[str, list[Callable[[], None]]] = {}
_after: dict[str, list[Hook]] = {}


def before_import(name: str) -> Callable[[Callable[[], None]], Callable[[], None]]:
    """Runs the function once the module is found, before any of its code or its shared library is loaded."""

    def register(hook: Callable[[], None]) -> Callable[[], None]:
        _before.setdefault(name, []).append(hook)
        return hook

    return register


def after_import(name: str) -> Callable[[Hook], Hook]:
    """Hands the module to the function, before the import that asked for it returns."""

    def register(hook: Hook) -> Hook:
        _after.setdefault(name, []).append(hook)
        return hook

    return register


class _Loader:
    """Stands in for a module's loader until the module is really loaded, since some callers only look for it."""

    def __init__(self, spec: ModuleSpec, client: str | None) -> None:
        self._spec, self._client = spec, client
        assert spec.loader
        self._loader = spec.loader

    def __getattr__(self, name: str) -> object:
        return getattr(self._loader, name)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        if self._client:
            importlib.import_module(f"{__package__}.{self._client}")
        for hook in _before.pop(spec.name, []):
            hook()
        return self._loader.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        for hook in _after.get(self._spec.name, []):
            hook(sys.modules.get(self._spec.name, module))


class _Finder:
    def __init__(self, clients: dict[str, str]) -> None:
        self._clients = clients

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self._clients and name not in _before and name not in _after:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if spec := finder.find_spec(name, path, target):
                if spec.loader and not isinstance(spec.loader, _Loader):  # a finder may ask all finders again
                    spec.loader = _Loader(spec, self._clients.get(name))  # type: ignore[assignment]
                return spec
        return None


@before_import("_pytest.config")
def _name_plugin() -> None:
    """Only a wheel has an entry point for it."""
    os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, [os.environ.get("PYTEST_PLUGINS"), "heddle.pytest_findings"]))


def install() -> None:
    sys.meta_path.insert(0, _Finder(CLIENTS.get(os.environ.get("HEDDLE_DEVICE", ""), {})))
