"""The budget inside a model that is written in NumPy."""

import ctypes
import os
import weakref
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from ._errors import HsbdiagError
from ._library import CArray, CState, Floats, call
from ._variables import Array

# The fluxes that have plain names, with the quantity of each.
PLAIN_FLUXES = {"heat_flux": "heat", "salt_flux": "salt", "water_flux": "volume"}

# The library takes these as it takes the fluxes.
PARTS_OF_GRID = ("tmask", "tmask_i", "e1e2t")


class Budget:
    """Sums a model's state after each step, and compares its change with the fluxes.

    Arrays have the axes (level, row, column), with the surface first. Those that are contiguous, and all of float32
    or all of float64, are read in place. Any others are copied first. Land and halos may hold anything.

    Args:
        area: That of each column [m2].
        mask: True or 1 in each cell that holds water.
        halo: How many rows and columns at each edge are left out.
        settings: `rho0` [kg/m3] and `cp` [J/kg/K], which are NEMO's by default; `linssh` and `threads`.
    """

    def __init__(self, area: ArrayLike, mask: ArrayLike, halo: int = 0, **settings: float) -> None:
        if np.ndim(mask) != 3:
            raise HsbdiagError(f"the mask has the shape {np.shape(mask)}; give it the axes (level, row, column)")
        levels, rows, columns = np.shape(mask)
        self._plane, self._cells = (rows, columns), (levels, rows, columns)
        self._process_id = os.getpid()
        self._handle = ctypes.c_void_p()
        try:
            call("hsb_create", ctypes.byref(self._handle), columns, rows, levels, int(halo), 1)
        finally:
            weakref.finalize(self, _destroy, self._handle, self._process_id)
        for name, value in settings.items():
            self._call("hsb_set", name.encode(), ctypes.c_double(value))
        for name, quantity in PLAIN_FLUXES.items():
            self._call("hsb_add_input", name.encode(), quantity.encode(), 0)
        for name, array in [("tmask", self._as_float64(np.ma.filled(mask, 0))), ("e1e2t", self._as_float64(area))]:
            self._call("hsb_put", name.encode(), ctypes.byref(_pointer(name, array)))

    def start(
        self, temperature: ArrayLike, salinity: ArrayLike, thickness: ArrayLike, ssh: ArrayLike | None = None
    ) -> None:
        """Takes the first state [degC, psu, m, m]. The thickness may be one number for each level."""
        self._sum("hsb_start", [], [temperature, salinity, thickness, ssh], {})

    def step(
        self, dt: float | np.timedelta64, temperature: ArrayLike, salinity: ArrayLike, thickness: ArrayLike,
        ssh: ArrayLike | None = None, **fluxes: ArrayLike,
    ) -> None:
        """Takes the state after a step of dt seconds, and the mean fluxes of that step.

        The fluxes are `heat_flux` [W/m2], `salt_flux` [g/m2/s] and `water_flux` [kg/m2/s], all positive into the
        ocean, or NEMO's own, such as `qsr` and `emp`. One that has been given must be given at every step.
        """
        for name, flux in fluxes.items():
            if flux is None or name in PARTS_OF_GRID or name.endswith("_ini"):
                raise HsbdiagError(f"{name} is no flux; leave it out")
        seconds = float(dt / np.timedelta64(1, "s") if isinstance(dt, np.timedelta64) else dt)
        self._sum("hsb_step", [ctypes.c_double(seconds)], [temperature, salinity, thickness, ssh], fluxes)

    def __getitem__(self, name: str) -> float:
        """Returns a result, such as "heat_J" or "heat_residual_W_m2". The C header hsb.h lists them."""
        if not isinstance(name, str):
            raise TypeError('a Budget is asked for one result by its name, as in budget["heat_J"]')
        value = ctypes.c_double()
        self._call("hsb_get", name.encode(), ctypes.byref(value))
        return value.value

    def __reduce__(self) -> str:
        raise TypeError("a Budget cannot be copied or sent to another process; make one there")

    def _call(self, function: str, *arguments: object) -> None:
        if os.getpid() != self._process_id:
            raise HsbdiagError("this Budget was made before the process forked; make one in the new process")
        call(function, self._handle, *arguments)

    def _as_float64(self, values: ArrayLike) -> Floats:
        array = _unmasked(values)
        return np.full(self._plane, array, "f8") if array.ndim == 0 else np.ascontiguousarray(array, "f8")

    def _sum(
        self, function: str, dt: list[ctypes.c_double], fields: list[ArrayLike | None], fluxes: dict[str, ArrayLike]
    ) -> None:
        names = ("temperature", "salinity", "e3t", "ssh")
        given = {name: _unmasked(field) for name, field in zip(names, fields) if field is not None}
        for name, array in given.items():
            if name != "ssh" and array.ndim == 3 and array.shape != self._cells:
                raise HsbdiagError(f"{name} has the shape {array.shape}, but the mask has {self._cells}")
        precision = "f4" if all(array.dtype == "f4" for array in given.values()) else "f8"
        arrays = {name: np.ascontiguousarray(array, precision) for name, array in given.items()}
        state = CState(Kmm=1, Kbb=1, **{name: _pointer(name, array) for name, array in arrays.items()})
        planes = {name: self._as_float64(flux) for name, flux in fluxes.items()}
        pointers = {name: _pointer(name, plane) for name, plane in planes.items()}
        # The library keeps the first error for hsb_finish, which reports it and leaves the budget as it was.
        for name, pointer in pointers.items():
            with suppress(HsbdiagError):
                self._call("hsb_put", name.encode(), ctypes.byref(pointer))
        with suppress(HsbdiagError):
            self._call(function, *dt, ctypes.byref(state))
        self._call("hsb_finish")


def _unmasked(values: ArrayLike) -> Array:
    """Puts NaN in the place of masked values, so that one in a wet cell is refused."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        return np.where(np.ma.getmaskarray(values), np.nan, values.data)
    return np.asarray(values)


def _pointer(name: str, array: Floats) -> CArray:
    if array.ndim > 3:  # The library would take a further axis for the time, and sum only its first entry.
        raise HsbdiagError(f"{name} has the shape {array.shape}; give one time, as (level, row, column)")
    return CArray.of(array)


def _destroy(handle: ctypes.c_void_p, process_id: int) -> None:
    if os.getpid() == process_id:
        call("hsb_destroy", handle)
