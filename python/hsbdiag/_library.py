"""Loads libhsb, whose interface is in hsb.h. It has no HDF5 in it."""

import ctypes
import functools
import os

import numpy as np
from numpy.typing import NDArray

from ._errors import HsbdiagError
from ._process import NATIVE


class CArray(ctypes.Structure):
    """An hsb_array."""

    _fields_ = [("values", ctypes.c_void_p), ("precision", ctypes.c_int), ("shape", ctypes.c_int * 5)]

    @classmethod
    def of(cls, array: NDArray[np.floating]) -> "CArray":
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
    """Loads a copy of the library for one process, since Go's threads do not survive a fork."""
    descriptor = os.memfd_create("libhsb")  # It stays open, so that no later copy has its path.
    with open(descriptor, "wb", closefd=False) as copy:
        copy.write((NATIVE / "lib" / "libhsb.so").read_bytes())
    library = ctypes.CDLL(f"/proc/{process_id}/fd/{descriptor}")
    library.hsb_message.restype = ctypes.c_char_p
    return library


def call(function: str, *arguments: object) -> None:
    """Calls a function of the library, and raises its error."""
    library = library_of(os.getpid())
    if library[function](*arguments) != 0:
        raise HsbdiagError(library.hsb_message().decode(errors="replace"))
