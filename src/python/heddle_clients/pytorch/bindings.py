"""The part of torch._C that torch.cuda rests on, for a PyTorch that was built without it."""

from __future__ import annotations

import ctypes
import os
import sys
import uuid
from ctypes import byref, c_float, c_int, c_size_t, c_void_p
from types import SimpleNamespace
from typing import Any

from .runtime import check, library

C: Any = sys.modules["torch._C"]  # torch itself is still being imported
CUDA = 1  # c10::DeviceType
# By their names in PyTorch, the numbers that cudaDeviceGetAttribute knows them by.
ATTRIBUTES = {
    "major": 75,
    "minor": 76,
    "multi_processor_count": 16,
    "max_threads_per_block": 1,
    "max_threads_per_multi_processor": 39,
    "regs_per_multiprocessor": 82,
    "shared_memory_per_block": 8,
    "shared_memory_per_block_optin": 97,
    "shared_memory_per_multiprocessor": 81,
    "warp_size": 10,
    "L2_cache_size": 38,
    "clock_rate": 13,
    "memory_clock_rate": 36,
    "memory_bus_width": 37,
    "is_integrated": 18,
    "is_multi_gpu_board": 84,
    "pci_bus_id": 33,
    "pci_device_id": 34,
    "pci_domain_id": 50,
}


def _ask(function: str, *arguments: int) -> int:
    answer = c_int()
    check(getattr(library, function)(byref(answer), *arguments))
    return answer.value


def _current_device() -> int:
    return _ask("cudaGetDevice")


def _exchange_device(device: int) -> int:
    old = -1 if device < 0 else _current_device()
    if device != old:
        check(library.cudaSetDevice(device))
    return old


def _memory_info(device: int) -> tuple[int, int]:
    free, total, old = c_size_t(), c_size_t(), _exchange_device(device)
    check(library.cudaMemGetInfo(byref(free), byref(total)))
    _exchange_device(old)
    return free.value, total.value


class _CudaDeviceProperties:
    def __init__(self, device: int) -> None:
        start = ctypes.create_string_buffer(4096)  # a cudaDeviceProp begins with the name and the UUID
        check(library.cudaGetDeviceProperties(start, device))
        self.name = self.gcnArchName = start.value.decode()
        self.uuid = uuid.UUID(bytes=start.raw[256:272])
        self.total_memory = _memory_info(device)[1]
        vars(self).update({name: _ask("cudaDeviceGetAttribute", number, device) for name, number in ATTRIBUTES.items()})

    def __repr__(self) -> str:
        shown = "name", "major", "minor", "total_memory", "multi_processor_count"
        return f"_CudaDeviceProperties({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"


class _CudaStreamBase(C.Stream):  # type: ignore[misc]
    """A stream's id is its handle."""

    def __new__(cls, priority: int = 0, stream_ptr: int | None = None, **identity: int) -> Any:
        if stream_ptr is not None:
            identity = {"stream_id": stream_ptr, "device_index": _current_device(), "device_type": CUDA}
        return super().__new__(cls, **identity) if identity else super().__new__(cls, "cuda", priority=priority)

    @property
    def cuda_stream(self) -> int:
        return int(self.stream_id)

    @property
    def priority(self) -> int:
        priority = c_int()
        check(library.cudaStreamGetPriority(c_void_p(self.stream_id), byref(priority)))
        return priority.value

    @staticmethod
    def priority_range() -> tuple[int, int]:
        least, greatest = c_int(), c_int()
        check(library.cudaDeviceGetStreamPriorityRange(byref(least), byref(greatest)))
        return least.value, greatest.value


class _CudaEventBase(C.Event):  # type: ignore[misc]
    def __new__(cls, external: bool = False, **flags: bool) -> Any:
        return super().__new__(cls, "cuda", **flags)

    @property
    def cuda_event(self) -> int:
        return int(self.event_id)

    def elapsed_time(self, end: Any) -> float:
        milliseconds = c_float()
        check(library.cudaEventElapsedTime(byref(milliseconds), c_void_p(self.event_id), c_void_p(end.event_id)))
        return milliseconds.value


class _CUDAGraph:
    def __new__(cls, *_: object) -> Any:
        raise NotImplementedError("heddle does not support torch.cuda.CUDAGraph with a PyTorch built without CUDA")


def _current_stream(device: int) -> int:
    return int(C._accelerator_getStream(device).stream_id)


def _is_capturing() -> bool:
    status = c_int()
    check(library.cudaStreamIsCapturing(c_void_p(_current_stream(_current_device())), byref(status)))
    return bool(status.value)


def add_to(module: Any, backend: ctypes.CDLL) -> None:
    started_in: list[int] = []

    def start() -> None:
        cuda: Any = sys.modules["torch.cuda"]
        devices = range(_ask("cudaGetDeviceCount"))
        cuda.default_generators = tuple(C.Generator(f"cuda:{device}") for device in devices)
        for generator in cuda.default_generators:
            backend.heddle_share_default_generator(c_void_p(generator._cdata))
        cuda._get_device_properties = [_CudaDeviceProperties(device) for device in devices].__getitem__
        started_in.append(os.getpid())

    def ignore(*_: object) -> None:
        """For what only tunes or annotates work on a GPU."""

    vars(module).update(
        _has_cuda=True,
        _CudaDeviceProperties=_CudaDeviceProperties,
        _CudaStreamBase=_CudaStreamBase,
        _CudaEventBase=_CudaEventBase,
        _CUDAGraph=_CUDAGraph,
        _graph_pool_handle=_CUDAGraph,
        _cudart=SimpleNamespace(cudaMemGetInfo=_memory_info, cudaProfilerStart=int, cudaProfilerStop=int),
        _nvtx=SimpleNamespace(**dict.fromkeys(("rangePushA", "rangePop", "rangeStartA", "rangeEnd", "markA"), ignore)),
        _cuda_init=start,
        _cuda_isInBadFork=lambda: bool(started_in) and os.getpid() not in started_in,
        _cuda_getCompiledVersion=lambda: _ask("cudaRuntimeGetVersion"),
        _cuda_getArchFlags=lambda: "sm_80",
        _cuda_getDeviceCount=lambda: _ask("cudaGetDeviceCount"),
        _cuda_getDevice=_current_device,
        _cuda_setDevice=_exchange_device,
        _cuda_exchangeDevice=_exchange_device,
        _cuda_maybeExchangeDevice=lambda device: _exchange_device(device),  # torch.compile tells the two apart
        _cuda_canDeviceAccessPeer=lambda device, peer: bool(_ask("cudaDeviceCanAccessPeer", device, peer)),
        _cuda_hasPrimaryContext=lambda _: True,
        _cuda_synchronize=lambda: check(library.cudaDeviceSynchronize()),
        _cuda_getCurrentRawStream=_current_stream,
        _cuda_getCurrentStream=lambda device: (_current_stream(device), device, CUDA),
        _cuda_getDefaultStream=lambda device: (0, device, CUDA),
        _cuda_getStreamFromExternal=lambda handle, device: (handle, device, CUDA),
        _cuda_setStream=lambda **identity: C._accelerator_setStream(C.Stream(**identity)),
        _cuda_isCurrentStreamCapturing=_is_capturing,
        _cuda_cudaCachingAllocator_is_enabled=lambda: True,
        _cuda_getAllocatorBackend=lambda: "pluggable",
        **dict.fromkeys(("_cuda_emptyCache", "_host_emptyCache", "_cuda_ipc_collect", "_cuda_sleep"), ignore),
        _cuda_clearCublasWorkspaces=ignore,
    )
