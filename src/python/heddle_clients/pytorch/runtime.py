"""The functions of libheddle.so that PyTorch's hooks call. src/api/tensors/tensors.h explains them."""

from __future__ import annotations

import ctypes
import functools
import sys
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint32, c_uint64, c_void_p

from ..libraries import libheddle

READ, WRITTEN, MOVED = 1, 2, 4


class Operand(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("address", c_void_p),
        ("element_size", c_uint32),
        ("rank", c_uint32),
        ("sizes", c_char_p),
        ("strides", c_char_p),
        ("use", c_uint32),
        ("used", c_void_p),
        ("unwritten", c_void_p),
    )


class Usage(ctypes.Structure):
    _fields_ = (("current", c_int64), ("peak", c_int64), ("allocated", c_int64), ("freed", c_int64))


library = libheddle()
for _name, _result, *_parameters in (
    ("heddle_tensors_cache_folder", c_char_p, c_char_p),
    ("heddle_tensors_offset", c_uint64),
    ("heddle_tensor_usage", POINTER(Usage), c_int),
    ("heddle_operator_enter", c_int, c_void_p, c_void_p, c_void_p, c_size_t),
    ("heddle_tensor_unwritten", c_bool, POINTER(Operand), c_void_p),
    ("heddle_operators_may_race", c_bool),
    ("heddle_tensor_copy", c_int, c_void_p, c_void_p, c_void_p, c_void_p, c_size_t, c_void_p, c_uint32),
    ("cudaStreamSynchronize", c_int, c_void_p),
    ("cudaGetErrorString", c_char_p, c_int),
    ("strdup", c_void_p, c_char_p),
):
    getattr(library, _name).restype, getattr(library, _name).argtypes = _result, _parameters


def check(status: int) -> None:
    if status:
        library.cudaGetLastError()
        raise sys.modules["torch"].AcceleratorError(f"CUDA error: {library.cudaGetErrorString(status).decode()}")


@functools.cache
def lasting(text: str) -> int:
    """A C string that outlives Python, since findings may be made as the process ends."""
    return int(library.strdup(text.encode()))


def address_of(function: str) -> int:
    return ctypes.cast(getattr(library, function), c_void_p).value or 0
