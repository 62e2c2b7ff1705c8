"""Loads libhsb, whose interface is in hsb.h. It has no HDF5 in it."""

import ctypes
import functools
import os
import shutil
import tempfile
import threading

import numpy as np
from numpy.typing import NDArray

from ._errors import HsbdiagError
from ._process import NATIVE

Floats = NDArray[np.float32 | np.float64]

# Each process has its own, as it may have been forked while another thread held its parent's.
_loading_locks: dict[int, "threading.RLock"] = {}


class CArray(ctypes.Structure):
    """An hsb_array."""

    _fields_ = [("values", ctypes.c_void_p), ("precision", ctypes.c_int), ("shape", ctypes.c_int * 5)]

    @classmethod
    def of(cls, array: Floats) -> "CArray":
        """Points at a contiguous array, which must outlive the call that it is for."""
        return cls(array.ctypes.data, array.itemsize, (ctypes.c_int * 5)(*array.shape[::-1]))


class CState(ctypes.Structure):
    """An hsb_state."""

    _fields_ = [
        *((name, CArray) for name in ("e3t", "ts", "temperature", "salinity", "ssh", "ww")),
        ("Kmm", ctypes.c_int), ("Kbb", ctypes.c_int),
    ]


@functools.cache
def library_of(process_id: int) -> ctypes.CDLL:
    """Loads the library for one process. A forked one needs a new copy, since Go's threads do not survive a fork."""
    path = NATIVE / "lib" / "libhsb.so"
    if library_of.cache_info().currsize == 0:
        library = ctypes.CDLL(str(path))
    else:
        with tempfile.TemporaryDirectory() as folder:
            library = ctypes.CDLL(shutil.copy(path, folder))
    library.hsb_message.restype = ctypes.c_char_p
    return library


def call(function: str, *arguments: object) -> None:
    """Calls a function of the library, and raises its error."""
    with _loading_locks.setdefault(os.getpid(), threading.RLock()):
        library = library_of(os.getpid())
    if library[function](*arguments) != 0:
        raise HsbdiagError(library.hsb_message().decode(errors="replace"))
