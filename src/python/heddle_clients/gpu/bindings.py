"""cuda.bindings, and all that is built on it. They take NVRTC's functions from one table of Cython's."""

from __future__ import annotations

import ctypes
from typing import Any

from ..hooks import after_import
from . import IS_ON, library


def _python_function(name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, ctypes.py_object, *parameters)((name, ctypes.pythonapi))


@after_import("cuda.bindings.cynvrtc")
def _keep_ptx(nvrtc: Any) -> None:
    name_of = _python_function("PyCapsule_GetName", ctypes.c_char_p)
    pointer_of = _python_function("PyCapsule_GetPointer", ctypes.c_void_p, ctypes.c_char_p)
    set_pointer = _python_function("PyCapsule_SetPointer", ctypes.c_int, ctypes.c_void_p)
    stand_in = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(("heddle_proxy_nvrtc", library))
    for name, capsule in nvrtc.__pyx_capi__.items() if IS_ON else ():
        set_pointer(capsule, stand_in(name.encode(), pointer_of(capsule, name_of(capsule))))
